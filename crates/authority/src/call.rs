//! A tool call, the escalation that it carries, and what makes two calls the same.

use std::cell::OnceCell;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use warrant_policy::{Assessment, Context, Cwd};

#[derive(Clone, Debug)]
pub struct AgentCall {
    tool: String,
    arguments: Value,
    /// Arguments can run to megabytes, so they are serialised once at most.
    digest: OnceCell<ArgumentsDigest>,
}

/// The arguments as compact JSON with sorted keys, less the model's own account of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgumentsDigest {
    pub sha256: [u8; 32],
    pub bytes: usize,
}

impl AgentCall {
    pub fn new(tool: String, arguments: Value) -> Self {
        Self { tool, arguments, digest: OnceCell::new() }
    }

    pub fn tool(&self) -> &str {
        &self.tool
    }

    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    pub fn is_shell(&self) -> bool {
        is_shell(&self.tool)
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

    pub fn digest(&self) -> ArgumentsDigest {
        *self.digest.get_or_init(|| {
            let mut arguments = self.arguments.clone();
            if let Some(named) = arguments.as_object_mut() {
                named.retain(|name, _| name != "justification" && !(name == "description" && self.is_shell()));
            }
            let json = arguments.to_string();
            ArgumentsDigest { sha256: Sha256::digest(&json).into(), bytes: json.len() }
        })
    }
}

pub fn is_shell(tool: &str) -> bool {
    matches!(tool, "bash" | "pwsh")
}

/// A request to run one call with a wider sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Escalation<'a> {
    pub mode: &'a str,
    pub justification: &'a str,
}

impl Escalation<'_> {
    const MODES: [&'static str; 2] = ["workspace-write", "danger-full-access"];

    pub fn is_to_full_access(&self) -> bool {
        self.mode == "danger-full-access"
    }

    /// The reason, to the letter, that the host gives when it asks for this escalation.
    pub fn reason(&self) -> String {
        format!("escalate sandbox to {}: {}", self.mode, self.justification)
    }
}

/// All that an approval rests on: the call with its target mode, where it runs, the scripts it names, and what the
/// policy held against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallHash([u8; 32]);

impl CallHash {
    pub fn of(call: &AgentCall, context: &Context, assessment: &Assessment) -> Self {
        let cwd = match &context.cwd {
            Cwd::Workspace => Some(&context.workspace),
            Cwd::At(directory) => Some(directory),
            Cwd::Lost => None,
        };
        let scripts: Vec<_> = assessment.scripts.iter().map(|script| (&script.path, &script.text)).collect();
        let objections = assessment.reasons.iter().chain(&assessment.violations);
        let reasons: Vec<_> = objections.map(|reason| (reason.rule, &reason.subject)).collect();
        let rules: Vec<_> = assessment.rules.objections().map(|it| (&it.rule.id, it.effect().as_str())).collect();
        let facts = json!([call.tool, context.workspace, cwd, scripts, reasons, rules]);
        Self(Sha256::new_with_prefix(call.digest().sha256).chain_update(facts.to_string()).finalize().into())
    }
}
