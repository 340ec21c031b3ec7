//! What `/warrant` says of exact approvals and of `protect`.

use warrant_engine::{ProtectedPaths, Session, SharedApprovals};

use super::health::{Health, code};

const ROW: &str = "hook-dsh-workspace-approve";

pub(super) fn approvals_health(approvals: Option<&SharedApprovals>) -> Health {
    trouble(approvals).unwrap_or_else(|| match approvals.map(|exact| exact.get().config().clone()) {
        Some(config) if config.enabled => Health::working(format!("Bindings are stored in {}.", code(&config.domain))),
        _ => Health::off("Bindings are kept in memory only.", format!("Set `enabled: true` on the `{ROW}` row.")),
    })
}

pub(super) fn protection_health(approvals: Option<&SharedApprovals>, session: &Session) -> Health {
    trouble(approvals).unwrap_or_else(|| {
        let Some(protection) = approvals.and_then(ProtectedPaths::list) else {
            return Health::off("No path is listed.", format!("Set `protect` on the `{ROW}` row."));
        };
        let fate = if session.can_ask { "put to you" } else { "denied, as this session cannot ask" };
        let in_force = format!("A change to {} is {fate}.", code(&protection.entries().join(", ")));
        match protection.fault() {
            None => Health::working(in_force),
            Some(fault) => Health::unavailable(
                format!("The list has a fault, so what it means is guessed: {}. {in_force}", code(fault)),
                format!("Mend `protect` on the `{ROW}` row, or in DSH's settings."),
            ),
        }
    })
}

/// What keeps both features from working.
fn trouble(approvals: Option<&SharedApprovals>) -> Option<Health> {
    let Some(exact) = approvals else { return Some(Health::row_is_off(ROW)) };
    let mut exact = exact.get();
    if let Some(problem) = exact.refused_config() {
        let why = format!("The newest settings were refused, and the ones before still hold: {}.", code(problem));
        return Some(Health::unavailable(why, format!("Mend `{ROW}` in DSH's settings.")));
    }
    let why = format!("No approval can be given, so no protected edit runs: {}.", code(&exact.failure()?));
    Some(Health::unavailable(why, "Make that file writable."))
}
