//! What `/warrant` says of exact approvals and of `protect`.

use warrant_authority::words;
use warrant_engine::{ProtectedPaths, Session, SharedApprovals};

use super::health::{Health, code};

const ROW: &str = "hook-dsh-workspace-approve";

pub(super) fn approvals_health(approvals: Option<&SharedApprovals>) -> Health {
    trouble(approvals).unwrap_or_else(|| match approvals.map(|exact| exact.get().config().clone()) {
        Some(config) if config.enabled => {
            let domain = code(&config.domain);
            Health::working(words!("Bindings are stored in {domain}.", "绑定记录保存在 {domain}。"))
        }
        _ => Health::off(
            words!("Bindings are kept in memory only.", "绑定记录只保存在内存中。"),
            words!("Set `enabled: true` on the `{ROW}` row.", "在 `{ROW}` 行设置 `enabled: true`。"),
        ),
    })
}

pub(super) fn protection_health(approvals: Option<&SharedApprovals>, session: &Session) -> Health {
    trouble(approvals).unwrap_or_else(|| {
        let Some(protection) = approvals.and_then(ProtectedPaths::list) else {
            return Health::off(
                words!("No path is listed.", "未列出任何路径。"),
                words!("Set `protect` on the `{ROW}` row.", "在 `{ROW}` 行设置 `protect`。"),
            );
        };
        let paths = code(&protection.entries().join(", "));
        let in_force = match session.can_ask {
            true => words!("A change to {paths} is put to you.", "改动 {paths} 会先询问你。"),
            false => words!(
                "A change to {paths} is denied, as this session cannot ask.",
                "本会话无法询问，因此改动 {paths} 会被禁止。"
            ),
        };
        let Some(fault) = protection.fault().map(code) else { return Health::working(in_force) };
        let (en, zh) = (in_force.en, in_force.zh);
        Health::unavailable(
            words!(
                "The list has a fault, so what it means is guessed: {fault}. {en}",
                "列表有误，其含义只能推测：{fault}。{zh}"
            ),
            words!(
                "Mend `protect` on the `{ROW}` row, or in DSH's settings.",
                "在 `{ROW}` 行或 DSH 的设置中修正 `protect`。"
            ),
        )
    })
}

/// What keeps both features from working.
fn trouble(approvals: Option<&SharedApprovals>) -> Option<Health> {
    let Some(exact) = approvals else { return Some(Health::row_is_off(ROW)) };
    let mut exact = exact.get();
    if let Some(problem) = exact.refused_config().map(code) {
        let why = words!(
            "The newest settings were refused, and the ones before still hold: {problem}.",
            "最新的设置未被接受，之前的设置仍然有效：{problem}。"
        );
        return Some(Health::unavailable(
            why,
            words!("Mend `{ROW}` in DSH's settings.", "在 DSH 的设置中修正 `{ROW}`。"),
        ));
    }
    let failure = code(&exact.failure()?);
    Some(Health::unavailable(
        words!(
            "No approval can be given, so no protected edit runs: {failure}.",
            "无法给出批准，因此受保护的改动都不会执行：{failure}。"
        ),
        words!("Make that file writable.", "请让该文件可写。"),
    ))
}
