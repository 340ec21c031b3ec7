//! Whether each feature is at work in a session, and if not, why and how to mend it. For the panel and `/warrant`.

mod approvals;
mod health;
mod host;
mod protect;
mod sandbox;

use serde::Serialize;
use warrant_authority::explanation::Language;
use warrant_authority::task::Enforce;
use warrant_authority::wording::code_span;
use warrant_authority::words;
use warrant_engine::{Engine, Session, SharedApprovals, ShownTask, Status, TaskLookup};
use warrant_policy::UserRule;

use self::health::{Feature, FeatureState, Health, code};
pub use self::host::{HostFacts, Seam};
pub use self::sandbox::describe as describe_runner;

/// The cause of a held task ends with the way out, so it is not cut as short as other text.
const MAX_TASK_CHARS: usize = 2000;

#[derive(Debug, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// Of the guard as a whole: unavailable if any feature is, and otherwise the state of the check for danger.
    pub state: FeatureState,
    pub features: Vec<Feature>,
    pub task: Option<ShownTask>,
    /// Why there is no task to show, where there is none.
    pub task_health: Health,
    /// The person chose "Allow this task" in this turn.
    pub has_grant: bool,
}

impl Overview {
    /// `exact` is `None` while its row is off.
    pub fn of(engine: &Engine, exact: Option<&SharedApprovals>, session: &Session, host: &HostFacts) -> Self {
        let status = &Status::of(engine, session);
        let (audit, rules, card) = (audit_health(status), rules_health(status), approvals::card_health(session, host));
        // Nothing is allowed automatically unless both work.
        let broken_rules = rules.passed_on("rules", "规则").filter(|_| !status.rules.faults().is_empty());
        let halted = audit.passed_on("audit", "审计").or(broken_rules);
        let tier = approvals::tier_health(status, session, host, halted.clone());
        let in_tier = |health: Health| tier.passed_on("Auto tier", "Auto 档").unwrap_or(health);
        let danger = approvals::danger_health(status, session);
        let features = [
            (words!("Dangerous calls", "危险操作"), danger.clone()),
            (words!("Undo", "撤销"), undo_health(status)),
            (words!("Sandbox", "沙箱"), sandbox::sandbox_health(status, session)),
            (words!("Secrets", "机密"), sandbox::secrets_health(status)),
            (words!("Auto tier", "Auto 档"), tier.clone()),
            (words!("Narrow approvals", "最小范围批准"), in_tier(sandbox::narrowing_health(status))),
            (words!("Classifier", "分类器"), in_tier(approvals::classifier_health(host))),
            (words!("Approval card", "审批卡片"), card.clone()),
            (words!("Task grants", "本轮授权"), approvals::grants_health(status, &card, halted)),
            (words!("Governed tasks", "受管任务"), task_health(status)),
            (words!("Rules", "规则"), rules),
            (words!("Protected paths", "受保护路径"), protect::protection_health(exact, session)),
            (words!("Exact approvals", "精确批准"), protect::approvals_health(exact)),
            (words!("Audit", "审计"), audit),
        ];
        let has_fault = features.iter().any(|(_, health)| health.state == FeatureState::Unavailable);
        Self {
            state: if has_fault { FeatureState::Unavailable } else { danger.state },
            features: features.map(|(name, health)| Feature { name, health }).into(),
            task: status.task.as_ref().and_then(|(_, lookup)| ShownTask::of(lookup)),
            task_health: task_health(status),
            has_grant: status.has_grant == Some(true),
        }
    }

    /// The text of `/warrant`.
    pub fn text(self, language: Language) -> String {
        let heading = words!("dsh-warrant in this session:", "dsh-warrant 在本会话中的状态：").into_text(language);
        let lines: Vec<_> = self.features.into_iter().map(|feature| feature.line(language)).collect();
        format!("{heading}\n\n{}", lines.join("\n"))
    }
}

fn undo_health(status: &Status) -> Health {
    match status.snapshot_failure.map(code) {
        _ if !status.has_snapshots => Health::off(
            words!("No snapshots are taken.", "不保存快照。"),
            words!("Remove `snapshots: false` from the `warrant` row.", "从 `warrant` 行删除 `snapshots: false`。"),
        ),
        None => Health::working(words!(
            "`dsh-warrant undo` lists what calls changed, and takes it back.",
            "`dsh-warrant undo` 会列出各调用的改动，并可撤销。"
        )),
        Some(failure) => Health::unavailable(
            words!("The last snapshot failed: {failure}.", "上一次快照失败：{failure}。"),
            words!(
                "Mend that cause. To start afresh, delete the folder `warrant/snapshots` in DSH's home.",
                "请排除该原因。若要重新开始，删除 DSH 主目录中的 `warrant/snapshots` 文件夹。"
            ),
        ),
    }
}

fn audit_health(status: &Status) -> Health {
    match status.audit_failure.map(code) {
        None => Health::working(words!(
            "`/auto-report` lists this session's decisions.", "`/auto-report` 会列出本会话的决定。"
        )),
        Some(failure) => Health::unavailable(
            words!("Nothing is recorded or allowed automatically: {failure}.", "不会记录，也不会自动放行：{failure}。"),
            words!(
                "Run `dsh-warrant doctor`. The store is tried again at the next decision.",
                "运行 `dsh-warrant doctor`。下一次作决定时会重试写入。"
            ),
        ),
    }
}

fn task_health(status: &Status) -> Health {
    match &status.task {
        None => Health::row_is_off("governed-workflow-guard"),
        Some((_, TaskLookup::Governed(_, task))) => {
            let (id, stage) = (code_span(&task.authority.task_id, MAX_TASK_CHARS), task.stage());
            let in_chinese = stage.in_chinese();
            Health::working(words!("Task {id} is {stage}.", "任务 {id} 的状态：{in_chinese}。"))
        }
        Some((_, TaskLookup::Unauthorised(cause))) => {
            let cause = code_span(cause, MAX_TASK_CHARS);
            Health::unavailable(
                words!(
                    "The task has no authority, so the agent can only read: {cause}.",
                    "任务没有授权依据，因此智能体只能读取：{cause}。"
                ),
                words!(
                    "Mend the task's source, or end it with `dsh-warrant task close`.",
                    "修复任务的来源，或用 `dsh-warrant task close` 结束任务。"
                ),
            )
        }
        Some((Enforce::Always, TaskLookup::NoTask)) => Health::working(words!(
            "This workspace has no task, so the agent can only read.",
            "此工作区没有任务，因此智能体只能读取。"
        )),
        Some((Enforce::WhenTasked, TaskLookup::NoTask)) => {
            Health::working(words!("This workspace has no task.", "此工作区没有任务。"))
        }
    }
}

fn rules_health(Status { rules, idle_rules, .. }: &Status) -> Health {
    let listed = |notices: &[String]| notices.iter().map(|notice| code(notice)).collect::<Vec<_>>().join("; ");
    let removed: Vec<_> = rules.removed().filter_map(UserRule::remark).collect();
    let removed = if removed.is_empty() { String::new() } else { format!(" {}.", listed(&removed)) };
    let (count, faults, idle) = (rules.iter().len(), listed(rules.faults()), listed(idle_rules));
    if !faults.is_empty() {
        Health::unavailable(
            words!(
                "Nothing is allowed automatically, as a file is broken: {faults}.{removed}",
                "规则文件有误，因此不会自动放行：{faults}。{removed}"
            ),
            words!(
                "Mend it, and see `dsh-warrant rules check`. Until then what it may cover is put to you.",
                "请修复该文件，并运行 `dsh-warrant rules check`。在此之前，它可能涵盖的调用都会询问你。"
            ),
        )
    } else if !idle.is_empty() {
        Health::unavailable(
            words!("The other rules hold, but not {idle}.{removed}", "其他规则有效，但 {idle} 无效。{removed}"),
            words!("Remove that rule. Only you can allow a dangerous call.", "删除该规则。危险操作只能由你批准。"),
        )
    } else {
        Health::working(words!(
            "Yours and the project's: {count} in force.{removed}",
            "你和项目的规则共有 {count} 条生效。{removed}"
        ))
    }
}
