//! Reads a recorded call again. The audit keeps what was decided, but not where in a command the reason lay.

use std::collections::HashMap;

use serde_json::json;
use warrant_engine::{Folders, Preset, RuleBook, Session};
use warrant_policy::{Assessment, ConfigError, EffectKind, Span, ToolCall};
use warrant_store::AuditEntry;

use super::excerpt;
use crate::replay::dry_run::DryRun;
use crate::{DSH, decode};

#[derive(Debug)]
pub struct RecordReader {
    pub(super) dry_run: DryRun,
    rule_book: RuleBook,
    /// The one whose rules the dry run has.
    workspace: Option<String>,
    /// By the command's hash, the outcome and the reasons. An agent repeats itself.
    excerpts: HashMap<[String; 3], String>,
}

impl RecordReader {
    pub fn new(folders: &Folders) -> Result<Self, ConfigError> {
        let rule_book = RuleBook::new(&DSH, &folders.home, &folders.dsh_home);
        Ok(Self { dry_run: DryRun::new(folders)?, rule_book, workspace: None, excerpts: HashMap::new() })
    }

    /// The command on one bounded line: all of a short one, and of any other the part that the record is about.
    pub fn excerpt(&mut self, entry: &AuditEntry) -> String {
        if excerpt::is_short(&entry.command)
            || !is_shell(&entry.tool)
            || entry.rules.is_empty() && entry.paths.is_none()
        {
            return excerpt::opening(&entry.command);
        }
        let key = [&entry.sha256, &entry.outcome, &entry.why].map(String::clone);
        if let Some(known) = self.excerpts.get(&key) {
            return known.clone();
        }
        let read = self.read(&entry.workspace, &entry.tool, &entry.command);
        let text = match read.and_then(|(.., assessment)| span_of(entry, &assessment)) {
            Some(span) => excerpt::around(&entry.command, span),
            None => excerpt::opening(&entry.command),
        };
        self.excerpts.entry(key).or_insert(text).clone()
    }

    /// Under today's rules. `None` for a tool whose call cannot be made out from its record.
    pub(super) fn read(
        &mut self,
        workspace: &str,
        tool: &str,
        command: &str,
    ) -> Option<(Session, ToolCall, Assessment)> {
        let call = match tool {
            _ if is_shell(tool) => DSH.shell_call(tool, command),
            "write" | "edit" => decode("write", json!({ "file_path": command, "content": "" })),
            _ => return None,
        };
        if self.workspace.as_deref() != Some(workspace) {
            self.dry_run.begin(self.rule_book.in_force(workspace));
            self.workspace = Some(workspace.to_owned());
        }
        let session = session_in(workspace);
        let assessment = self.dry_run.assess_past(&call, &session);
        Some((session, call, assessment))
    }
}

fn is_shell(tool: &str) -> bool {
    DSH.shells.iter().any(|(name, _)| *name == tool)
}

/// For a loss, what changes a lost path. Otherwise the first of the record's rules that still matches or, as a task's
/// and `protect`'s rules are not tried again, what changes a path that the record names.
fn span_of(entry: &AuditEntry, assessment: &Assessment) -> Option<Span> {
    let of_rule = |id: &String| {
        let of_users = assessment.rules.matches.iter().find(|found| found.rule.id == *id).and_then(|found| found.span);
        of_users.or_else(|| assessment.reasons.iter().find(|reason| reason.rule == id)?.span)
    };
    let of_paths = || {
        let changes = assessment.effects.iter().filter(|it| matches!(it.kind, EffectKind::Write | EffectKind::Delete));
        let is_named = |target: &str| {
            let relative = target.strip_prefix(&entry.workspace).unwrap_or(target).trim_start_matches(['/', '\\']);
            !relative.is_empty() && entry.why.contains(relative)
        };
        changes.filter(|effect| is_named(&effect.target)).find_map(|effect| effect.span)
    };
    let first = if entry.paths.is_some() { None } else { entry.rules.first().and_then(of_rule) };
    first.or_else(of_paths).or_else(|| entry.rules.iter().find_map(of_rule))
}

fn session_in(workspace: &str) -> Session {
    Session {
        id: String::new(),
        root: String::new(),
        child: false,
        turn: None,
        workspace: workspace.to_owned(),
        cwd: None,
        preset: Preset::Unknown,
        full_access: false,
        can_ask: true,
        root_can_ask: true,
        host_port: None,
    }
}
