//! What the classifier is told, and what counts as its approval.

use serde::Deserialize;
use serde_json::{Value, json};
use warrant_policy::Assessment;

use crate::AgentCall;

pub const PROMPT: &str = include_str!("classifier-prompt.txt");

const MAX_MESSAGE_BYTES: usize = 128 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Approve,
    Decline,
    /// An error, a timeout, or a reply that is no verdict.
    Failed,
    /// The call is no longer the one that was judged.
    Stale,
}

/// What came back from the model, reasoning left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ClassifierReply", optional_fields)]
pub struct Reply {
    pub text: String,
    pub called_tool: bool,
    /// Why the stream did not finish normally, if it did not.
    pub failure: Option<String>,
}

impl Reply {
    /// The text is matched, not parsed: a JSON parser would also take escapes and repeated keys.
    pub fn verdict(&self) -> Verdict {
        let says = |verdict: &str| {
            ["{", r#""verdict""#, ":", verdict, "}"]
                .into_iter()
                .try_fold(self.text.as_str(), |rest, token| rest.trim_start().strip_prefix(token))
                .is_some_and(|rest| rest.trim().is_empty())
        };
        if self.called_tool || self.failure.is_some() {
            Verdict::Failed
        } else if says(r#""approve""#) {
            Verdict::Approve
        } else if says(r#""ask""#) {
            Verdict::Decline
        } else {
            Verdict::Failed
        }
    }
}

/// What the classifier is sent about a call's escalation. `places` are all that it could write outside the workspace,
/// if it is kept in the sandbox. `None` if that is too long to send whole, since a verdict on
/// part of a call would be worthless.
pub fn message(
    call: &AgentCall,
    assessment: &Assessment,
    workspace: &str,
    places: Option<&[String]>,
    user_message: Option<&str>,
) -> Option<Value> {
    let escalation = call.escalation.as_ref()?;
    if call.digest().bytes + escalation.justification.len() > MAX_MESSAGE_BYTES {
        return None;
    }
    let effects = assessment.effects.iter();
    let effects: Vec<_> = effects.map(|it| json!({ "kind": it.kind, "target": it.target, "zone": it.zone })).collect();
    let concerns: Vec<_> = assessment.reasons.iter().map(|reason| &reason.message).collect();
    let message = json!({
        "toolName": call.tool(),
        "command": call.command(),
        "toolArguments": call.decoded.arguments,
        "justification": escalation.justification,
        "targetSandboxMode": escalation.mode,
        "writablePlaces": places,
        "workspacePath": workspace,
        "effects": effects,
        "concerns": concerns,
        "latestUserMessage": user_message,
    });
    Some(message).filter(|message| message.to_string().len() <= MAX_MESSAGE_BYTES)
}
