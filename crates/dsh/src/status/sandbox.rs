//! What `/warrant` and `doctor` say of the sandbox and of secrets.

use warrant_authority::explanation::Words;
use warrant_authority::words;
use warrant_engine::{Runner, Session, Status};

use super::approvals::another_preset;
use super::health::{Health, code};

const NO_RUNNER: &str = "DSH's sandbox here takes no bounds from a plugin";
const NO_RUNNER_ZH: &str = "此处 DSH 的沙箱不接受插件设定的边界";

/// One sentence on what a runner enforces.
pub fn describe(runner: Option<&Runner>) -> String {
    description(runner).en
}

fn description(runner: Option<&Runner>) -> Words {
    let Some(runner) = runner else {
        return words!(
            "{NO_RUNNER}, so an automatic approval is full access, and no command is kept from credentials.",
            "{NO_RUNNER_ZH}，因此自动批准即是完全访问，凭据也不会对命令隐藏。"
        );
    };
    let (hides, hides_zh) = match runner.can_hide() {
        true => ("hides credentials", "隐藏凭据"),
        false => ("hides nothing, as `warrant-hide` is missing", "因缺少 `warrant-hide` 而无法隐藏凭据"),
    };
    let (keeps, keeps_zh) = if runner.can_keep_read_only() { ("keeps", "并") } else { ("cannot keep", "无法") };
    let name = runner.name();
    words!(
        "The runner is {name}. It narrows automatic approvals, {hides}, and {keeps} git's hooks and protected paths \
         read-only. The network stays open.",
        "沙箱运行器是 {name}。它会收窄自动批准的范围，{hides_zh}，{keeps_zh}让 git 钩子和受保护路径保持只读。网络不受限制。"
    )
}

fn another_runner() -> Words {
    words!(
        "Use Linux, with bwrap or Landlock, or macOS, and leave the `runnerCommand` of DSH's sandbox unset.",
        "请使用带 bwrap 或 Landlock 的 Linux，或使用 macOS，并且不要设置 DSH 沙箱的 `runnerCommand`。"
    )
}

pub(super) fn narrowing_health(status: &Status) -> Health {
    match status.runner {
        _ if !status.settings.narrow_escalations => Health::off(
            words!("An automatic approval gives full access.", "自动批准会给予完全访问权限。"),
            words!(
                "Remove `narrowEscalations: false` from the `auto-approve` row.",
                "从 `auto-approve` 行删除 `narrowEscalations: false`。"
            ),
        ),
        None => Health::unavailable(
            words!(
                "{NO_RUNNER}, so builds and installs go to the classifier.",
                "{NO_RUNNER_ZH}，因此构建和安装会交给分类器。"
            ),
            another_runner(),
        ),
        Some(_) => Health::working(words!(
            "An automatic approval opens only the places that the call needs.",
            "自动批准只开放调用所需的位置。"
        )),
    }
}

pub(super) fn sandbox_health(status: &Status, session: &Session) -> Health {
    let description = description(status.runner);
    match status.runner {
        _ if session.full_access => {
            Health::off(words!("This preset has no sandbox.", "当前预设没有沙箱。"), another_preset())
        }
        None => Health::unavailable(description, another_runner()),
        Some(runner) if !runner.can_hide() => {
            Health::unavailable(description, words!("Install dsh-warrant again.", "请重新安装 dsh-warrant。"))
        }
        Some(_) if !status.exposed.is_empty() => {
            let (Words { en, zh }, exposed) = (description, code(&status.exposed.join(", ")));
            Health::unavailable(
                words!(
                    "{en} It cannot hide {exposed}, as the folder around is writable.",
                    "{zh}由于所在文件夹可写，它无法隐藏 {exposed}。"
                ),
                words!(
                    "Open a project's folder as the workspace, or install bwrap.",
                    "把项目文件夹作为工作区打开，或安装 bwrap。"
                ),
            )
        }
        Some(_) => Health::working(description),
    }
}

pub(super) fn secrets_health(status: &Status) -> Health {
    if !status.secrets.mask_secrets {
        Health::off(
            words!("Results are not masked.", "工具结果不做遮蔽。"),
            words!("Remove `maskSecrets: false` from the `warrant` row.", "从 `warrant` 行删除 `maskSecrets: false`。"),
        )
    } else if status.is_survey_partial {
        Health::unavailable(
            words!(
                "The workspace has over 20,000 folders, and credential files in the deepest are not found.",
                "工作区的文件夹超过 20,000 个，最深处的凭据文件不会被发现。"
            ),
            words!("Open a smaller folder as the workspace.", "把较小的文件夹作为工作区打开。"),
        )
    } else {
        Health::working(words!(
            "The values in credential files are masked in results, and are not committed or sent unasked.",
            "凭据文件中的值会在结果中被遮蔽，未经询问不会被提交或发送。"
        ))
    }
}
