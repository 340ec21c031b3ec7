//! A tool call, the escalation that it carries, and what makes two calls the same.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use warrant_policy::{Assessment, Context, Cwd};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolCall {
    pub tool: String,
    pub arguments: Value,
}

impl ToolCall {
    pub fn is_shell(&self) -> bool {
        matches!(self.tool.as_str(), "bash" | "pwsh")
    }

    /// The text that a shell tool runs.
    pub fn command(&self) -> Option<&str> {
        self.text("command").filter(|_| self.is_shell())
    }

    pub fn escalation(&self) -> Option<Escalation<'_>> {
        let mode = self.text("sandbox_permissions").filter(|mode| Escalation::MODES.contains(mode))?;
        Some(Escalation { mode, justification: self.text("justification")? })
    }

    pub fn text(&self, argument: &str) -> Option<&str> {
        self.arguments.get(argument)?.as_str()
    }

    /// The model's own account of the call, which changes nothing that it does.
    fn is_wording(&self, argument: &str) -> bool {
        argument == "justification" || (argument == "description" && self.is_shell())
    }
}

/// A request to run one call with a wider sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Escalation<'a> {
    pub mode: &'a str,
    pub justification: &'a str,
}

impl Escalation<'_> {
    const MODES: [&'static str; 2] = ["workspace-write", "danger-full-access"];

    /// The reason, to the letter, that the host gives when it asks for this escalation.
    pub fn reason(&self) -> String {
        format!("escalate sandbox to {}: {}", self.mode, self.justification)
    }
}

/// All that an approval rests on: the call with its target mode, where it runs, the scripts it names, and what the
/// policy held against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub fn of(call: &ToolCall, context: &Context, assessment: &Assessment) -> Self {
        let arguments = match call.arguments.as_object() {
            Some(arguments) => json!(arguments.iter().filter(|(name, _)| !call.is_wording(name)).collect::<Vec<_>>()),
            None => json!({ "value": call.arguments }),
        };
        let cwd = match &context.cwd {
            Cwd::Workspace => Some(&context.workspace),
            Cwd::At(directory) => Some(directory),
            Cwd::Lost => None,
        };
        let scripts: Vec<_> = assessment.scripts.iter().map(|script| (&script.path, &script.text)).collect();
        let reasons: Vec<_> = assessment.reasons.iter().map(|reason| (reason.rule, &reason.subject)).collect();
        let facts = json!([call.tool, arguments, context.workspace, cwd, scripts, reasons]);
        Self(Sha256::digest(facts.to_string()).into())
    }
}
