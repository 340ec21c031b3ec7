//! Puts the true cause of a refusal in the place of DSH's own sentence.

use warrant_engine::{Engine, ExecutionId, Session};

/// DSH also says this when a session cannot ask, and then makes no request.
const ESCALATION_REJECTED: &str = "the user rejected escalating this ";

/// The text for a call that failed with the text `said`. `None` leaves that as it is.
pub fn explain_refusal(engine: &mut Engine, id: ExecutionId, said: &str, session: &Session) -> Option<String> {
    if without_label(said).starts_with(ESCALATION_REJECTED) {
        engine.refused_by_host(id, session);
    }
    let ours = format!("Error: {}", engine.feedback(id)?);
    // Other plugins may have added lines.
    let others = said.lines().filter(|line| !is_refusal(without_label(line)));
    Some([ours.as_str()].into_iter().chain(others).collect::<Vec<_>>().join("\n"))
}

fn is_refusal(line: &str) -> bool {
    line.starts_with(ESCALATION_REJECTED)
        || line.starts_with("the user rejected tool ")
        || line.ends_with("requires approval, but no approval channel is available")
}

fn without_label(text: &str) -> &str {
    text.strip_prefix("Error: ").unwrap_or(text)
}
