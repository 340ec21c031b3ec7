//! A tool call with all that the gates need to know of it, and what makes two calls the same.

use std::cell::OnceCell;

use serde_json::json;
use sha2::{Digest, Sha256};
use warrant_policy::{Assessment, Context, Cwd, ToolCall};

use crate::{NamedFiles, Unreadable};

/// The crate that knows the host fills this in, once for each call.
#[derive(Debug)]
pub struct AgentCall {
    /// The model chooses it, so two calls may share one.
    pub id: String,
    /// What the policy assesses.
    pub decoded: ToolCall,
    /// Set if the arguments could not be had. The call is then decoded as one with none.
    pub unreadable: Option<Unreadable>,
    pub start: Start,
    /// The directory that it asks to run in.
    pub directory: Option<String>,
    pub files: NamedFiles,
    /// It goes on running after its result.
    pub is_background: bool,
    pub escalation: Option<Escalation>,
    /// What the agent says that the call is for.
    pub explanation: Option<String>,
    /// The arguments that hold such words. Two calls that differ only in these are the same call.
    pub explaining_arguments: &'static [&'static str],
    /// For a program that makes one tool call and does nothing else, that call.
    pub only_call: Option<ToolCall>,
    /// Added to a task's denial, to tell the model how this tool can still be used.
    pub task_hint: &'static str,
    /// Starts empty. Arguments can run to megabytes, so they are serialised once at most.
    pub cached_digest: OnceCell<ArgumentsDigest>,
}

/// Where a call's relative paths start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// In the workspace, or in the directory that the session has moved to.
    Session,
    /// Wherever the session's last command left its shell.
    PersistentShell,
    Unknown,
}

/// A request to run one call with a wider sandbox.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Escalation {
    /// The host's name for the wider sandbox.
    pub mode: String,
    /// That mode has no sandbox at all.
    pub is_to_full_access: bool,
    pub justification: String,
    /// The exact reason that the host will give when it asks for this escalation.
    pub reason: String,
}

/// Of the arguments as compact JSON with sorted keys, less those that only explain the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgumentsDigest {
    pub sha256: [u8; 32],
    pub bytes: usize,
}

impl AgentCall {
    pub fn tool(&self) -> &str {
        &self.decoded.tool
    }

    /// The text that a shell tool runs.
    pub fn command(&self) -> Option<&str> {
        self.decoded.command()
    }

    /// What the audit keeps. Of a file tool that is only its paths, as no masking could make content safe to keep.
    pub fn recorded_text(&self) -> String {
        match (&self.files, self.command()) {
            (_, Some(command)) => command.to_owned(),
            (NamedFiles::None, None) => self.decoded.arguments.to_string(),
            (files, None) => files.all().iter().map(|file| file.path.as_str()).collect::<Vec<_>>().join(", "),
        }
    }

    pub fn digest(&self) -> ArgumentsDigest {
        *self.cached_digest.get_or_init(|| {
            let mut arguments = self.decoded.arguments.clone();
            if let Some(named) = arguments.as_object_mut() {
                named.retain(|name, _| !self.explaining_arguments.contains(&name.as_str()));
            }
            let json = arguments.to_string();
            ArgumentsDigest { sha256: Sha256::digest(&json).into(), bytes: json.len() }
        })
    }
}

/// A hash of all that an approval depends on: the call, where it runs, the scripts that it names, and what the policy
/// found against it. If any of that changes, the approval no longer applies.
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
        let rules: Vec<_> = assessment.rules.objections().map(|it| (&it.rule.id, it.effect().into_str())).collect();
        let facts = json!([call.tool(), context.workspace, cwd, scripts, reasons, rules]);
        Self(Sha256::new_with_prefix(call.digest().sha256).chain_update(facts.to_string()).finalize().into())
    }
}
