//! What the audit holds. Vocabularies are plain strings here, so that words added by a later release still load.

use serde::{Deserialize, Serialize};
use warrant_secrets::{mask, mask_command, secrets_in};

use crate::chain::hash_of;

const MAX_NAME_BYTES: usize = 256;
const MAX_TEXT_BYTES: usize = 4096;
/// A longer command is not read, and so never runs unasked.
const MAX_COMMAND_BYTES: usize = 1 << 20;
const MAX_RULES: usize = 32;
const MAX_PATHS: usize = 1000;

/// One decision, as it is handed to the store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase", default)]
pub struct AuditEntry {
    /// Milliseconds since the Unix epoch.
    pub time: i64,
    pub session: String,
    /// The session that a child agent works for; otherwise the same as `session`.
    pub root_session: String,
    pub turn: Option<u32>,
    pub call: String,
    pub workspace: String,
    pub tool: String,
    /// The command, a file tool's path or another tool's arguments. It is stored with its secrets masked.
    pub command: String,
    /// Of the whole command. If it held a secret, of the masked one, as a hash lets a weak password be guessed.
    pub sha256: String,
    /// The sandbox mode that the call asks for.
    pub escalation: Option<String>,
    /// For an escalation that was allowed within the sandbox: what was writable besides the workspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub places: Option<Vec<String>>,
    /// `call` is the gate that sees every tool call, and `approval` the one that sees approval requests.
    /// `snapshot` is for what a call turned out to destroy, and for an undo.
    pub gate: String,
    pub risk: String,
    pub rules: Vec<String>,
    pub outcome: String,
    /// For the outcome `asked`, who sent the call to the person. Null where nobody answered.
    pub decided_by: Option<String>,
    /// Why the gate decided so, such as `routine`.
    pub cause: String,
    /// The reasons, in words.
    pub why: String,
    /// For an answer, the `seq` of its question.
    pub answers: Option<i64>,
    /// For the outcomes `destroyed` and `undone`: the first 1,000 paths.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub paths: Option<Vec<String>>,
    /// For the same outcomes: the number that `dsh-warrant undo` takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub change: Option<i64>,
    /// Only in the record of a prune: the `seq` up to which it removes records.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub pruned: Option<i64>,
}

impl AuditEntry {
    /// Masks secrets, and bounds all text that a model can choose.
    pub(crate) fn fit_to_keep(mut self) -> Self {
        self.rules.truncate(MAX_RULES);
        self.paths.iter_mut().chain(&mut self.places).for_each(|paths| paths.truncate(MAX_PATHS));
        let command = mask_command(&self.command, MAX_COMMAND_BYTES, &[]);
        if command != self.command {
            self.sha256 = hash_of(command.as_bytes());
        }
        Self {
            session: clip(&self.session, MAX_NAME_BYTES),
            root_session: clip(&self.root_session, MAX_NAME_BYTES),
            call: clip(&self.call, MAX_NAME_BYTES),
            workspace: clip(&self.workspace, MAX_TEXT_BYTES),
            tool: clip(&self.tool, MAX_NAME_BYTES),
            command,
            escalation: self.escalation.as_deref().map(|mode| clip(mode, MAX_NAME_BYTES)),
            // A message can quote a password without the words around it that give it away.
            why: mask(&self.why, MAX_TEXT_BYTES, &secrets_in(&self.command, MAX_COMMAND_BYTES)),
            ..self
        }
    }
}

/// An entry in its place in the chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
pub struct Record {
    pub seq: i64,
    /// The hash of the record before; 64 zeros for the first.
    pub prev: String,
    #[serde(flatten)]
    pub entry: AuditEntry,
    /// SHA-256 of the stored JSON text of the other fields.
    #[serde(skip)]
    pub hash: String,
}

/// The first `max_bytes` of `text`.
pub(crate) fn clip(text: &str, max_bytes: usize) -> String {
    match text.split_at_checked(text.floor_char_boundary(max_bytes)) {
        Some((kept, rest)) if !rest.is_empty() => format!("{kept}…"),
        _ => text.to_owned(),
    }
}
