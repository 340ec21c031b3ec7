//! What `/warrant` says of who allows a call: the person, the Auto tier, its classifier and a grant.

use warrant_authority::explanation::Words;
use warrant_authority::{Tier, words};
use warrant_engine::{DEFAULT_PRESET, Preset, Session, Status};

use super::health::{Health, code};
use super::host::{HostFacts, Seam, other_host};

pub(super) fn another_preset() -> Words {
    words!("Choose another preset with `/permission`.", "用 `/permission` 选择其他权限预设。")
}

pub(super) fn danger_health(status: &Status, session: &Session) -> Health {
    if status.tier == Tier::Unwatched {
        Health::off(
            words!("This preset has no sandbox and never asks.", "当前预设没有沙箱，也从不询问。"),
            another_preset(),
        )
    } else if !status.settings.check_sandboxed {
        Health::off(
            words!("Only those that ask to leave the sandbox are put to you.", "只有请求离开沙箱的才会询问你。"),
            words!(
                "Remove `checkSandboxed: false` from the `auto-approve` row.",
                "从 `auto-approve` 行删除 `checkSandboxed: false`。"
            ),
        )
    } else if session.can_ask {
        Health::working(words!("They are put to you.", "它们会先询问你。"))
    } else {
        Health::working(words!("They are denied, as you cannot be asked.", "由于无法询问你，它们会被禁止。"))
    }
}

pub(super) fn card_health(session: &Session, host: &HostFacts) -> Health {
    match host.without(Seam::Approval).or_else(|| host.without(Seam::Route)) {
        Some(missing) => missing,
        None if !host.has_page => Health::off(
            words!("This profile has no web page.", "此 profile 没有网页界面。"),
            words!("Use `dsh --profile web`.", "请使用 `dsh --profile web`。"),
        ),
        None if !session.root_can_ask => {
            Health::off(words!("This preset never asks.", "当前预设从不询问。"), another_preset())
        }
        None => Health::working(words!("It says what a call would do.", "它会说明调用将做什么。")),
    }
}

pub(super) fn tier_health(status: &Status, session: &Session, host: &HostFacts, halted: Option<Health>) -> Health {
    let wanted = &status.settings.preset_name;
    let (command, preset) = (code(&format!("/permission {wanted}")), host.preset(wanted));
    let select = words!("Run {command}, or choose it in the menu.", "运行 {command}，或在菜单中选择。");
    if !status.has_auto_tier {
        return Health::row_is_off("auto-approve");
    }
    if let Some(missing) = host.without(Seam::Presets).or_else(|| host.without(Seam::Approval)) {
        return missing;
    }
    match &session.preset {
        _ if !host.presets.contains(wanted) => missing_preset(wanted, &host.presets),
        Preset::HostAuto => Health::off(
            words!(
                "DSH's own Auto is on. It reviews calls itself, with no sandbox.",
                "DSH 自带的 Auto 已开启。它自行审查调用，且没有沙箱。"
            ),
            select,
        ),
        Preset::Unknown => Health::unavailable(
            words!(
                "This session's preset cannot be read, so nothing is allowed automatically.",
                "无法读取本会话的权限预设，因此不会自动放行。"
            ),
            words!(
                "Start a new session. If that does not help, use a DSH version that docs/hosts.md lists.",
                "请新建会话。若仍无效，改用 docs/hosts.md 列出的 DSH 版本。"
            ),
        ),
        Preset::Named(name) if name != wanted => {
            let current = host.preset(name);
            let why = words!(
                "Its preset, {preset}, is not selected: this session is in {current}.",
                "未选择它的预设 {preset}：本会话使用 {current}。"
            );
            Health::off(why, select)
        }
        Preset::Named(_) => {
            halted.unwrap_or_else(|| Health::working(words!("The preset is {preset}.", "当前预设为 {preset}。")))
        }
    }
}

pub(super) fn grants_health(status: &Status, card: &Health, halted: Option<Health>) -> Health {
    match (status.has_grant, status.tier) {
        (None, _) => Health::row_is_off("turn-approval"),
        (_, Tier::HostAuto) => Health::off(
            words!(
                "DSH's own Auto is on, and its requests are left alone.",
                "DSH 自带的 Auto 已开启，其请求不受干预。"
            ),
            another_preset(),
        ),
        (_, Tier::Unknown) => Health::unavailable(
            words!("This session's preset cannot be read.", "无法读取本会话的权限预设。"),
            other_host(),
        ),
        (Some(is_given), Tier::Auto | Tier::Unwatched | Tier::Other) => {
            let how = match is_given {
                true => words!("This turn has one.", "本轮已有授权。"),
                false => words!("This turn has none.", "本轮没有授权。"),
            };
            card.passed_on("approval card", "审批卡片").or(halted).unwrap_or(Health::working(how))
        }
    }
}

pub(super) fn classifier_health(host: &HostFacts) -> Health {
    host.without(Seam::Model).unwrap_or_else(|| match host.model.as_deref().map(code) {
        Some(model) => Health::working(words!("It uses {model}.", "它使用 {model}。")),
        None => Health::unavailable(
            words!(
                "No model is configured, so what is not routine is put to you.",
                "未配置模型，因此非常规操作都会询问你。"
            ),
            words!(
                "Choose a default model in DSH, or set `provider` and `model` on the `auto-approve` row.",
                "在 DSH 中选择默认模型，或在 `auto-approve` 行设置 `provider` 和 `model`。"
            ),
        ),
    })
}

fn missing_preset(wanted: &str, presets: &[String]) -> Health {
    let (name, all) = (code(wanted), code(&presets.join(", ")));
    if wanted == DEFAULT_PRESET {
        Health::unavailable(
            words!(
                "There is no preset {name} among {all}. Another bundle, or your own patch, replaced the preset table.",
                "{all} 中没有预设 {name}。其他 bundle 或你自己的 patch 替换了预设表。"
            ),
            words!(
                "Run `dsh-warrant doctor`, which names it. Add the preset to that table, as docs/hosts.md shows.",
                "运行 `dsh-warrant doctor` 可查明来源。按 docs/hosts.md 的说明，把该预设加入那张表。"
            ),
        )
    } else {
        Health::unavailable(
            words!("There is no preset {name} among {all}.", "{all} 中没有预设 {name}。"),
            words!(
                "Set `presetName` on the `auto-approve` row to one of them, or remove the key.",
                "把 `auto-approve` 行的 `presetName` 设为其中之一，或删除该键。"
            ),
        )
    }
}
