//! Puts a past call to the two gates, as in the Auto tier with the default config. Nothing is recorded or remembered.

use serde::Serialize;
use warrant_authority::{
    AgentCall, ApprovalFacts, ApprovalRuling, CallRuling, Cause, Narrowing, SessionPermissions, Start, Tier, TierRules,
    approval_gate, call_gate, classifier,
};
use warrant_engine::{Assessor, Folders, Session, Settings, Shells, ThisMachine};
use warrant_policy::{Assessment, ConfigError, Context, Cwd, FileKind, Files, Heads, Rules, ToolCall};

use super::past::{PastCall, Prompt};
use crate::logs::Ending;
use crate::{DSH, is_completed};

/// What would become of a call. Mildest first, so `max` picks the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub(super) enum Fate {
    /// It runs, with no model call and no question.
    Rule,
    Classifier,
    Ask,
    Deny,
}

#[derive(Debug)]
pub(super) struct Replayed<'a> {
    pub fate: Fate,
    /// `None` for a prompt that belongs to no call.
    pub read: Option<(&'a AgentCall, Assessment)>,
}

#[derive(Debug)]
pub(crate) struct DryRun {
    folders: Folders,
    assessor: Assessor,
    rules: Rules,
    shells: Shells,
}

impl DryRun {
    pub fn new(folders: &Folders) -> Result<Self, ConfigError> {
        let assessor = Assessor::new(&Settings::default())?;
        Ok(Self { folders: folders.clone(), assessor, rules: Rules::default(), shells: Shells::default() })
    }

    /// Starts afresh, under these rules.
    pub fn begin(&mut self, rules: Rules) {
        (self.rules, self.shells) = (rules, Shells::default());
    }

    pub(super) fn judge<'a>(&mut self, past: &'a PastCall) -> Replayed<'a> {
        let Some(call) = &past.call else { return Replayed { fate: Fate::Ask, read: None } };
        let context = self.context(&past.session, self.shells.cwd(&past.session, call.start));
        let mut assessment = self.assessor.assess_call(&PastDisk, call, &context);
        let fate = match call_gate(&assessment, permissions(&past.session), TierRules::default()) {
            CallRuling::Deny(_) => Fate::Deny,
            CallRuling::Ask(_) => Fate::Ask,
            CallRuling::Pass => self.judge_prompts(past, call, &context, &mut assessment),
        };

        // Whatever would be decided now, the later calls were made where this one left the shell. That directory may
        // have been deleted since, so the disk is not asked.
        if call.start == Start::PersistentShell && past.ending != Some(Ending::Refused) {
            let completed = matches!(&past.ending, Some(Ending::Completed(output)) if is_completed(Some(output)));
            self.shells.move_to(&past.session.id, assessment.ends_in.clone().filter(|_| completed));
        }
        Replayed { fate, read: Some((call, assessment)) }
    }

    /// What the policy makes of a call that was never made.
    pub fn assess(&self, call: &ToolCall, session: &Session) -> Assessment {
        self.assessor.assess(call, &self.context(session, self.shells.cwd(session, Start::Session)))
    }

    /// The same for one that was made, before the disk came to be as it is now.
    pub fn assess_past(&self, call: &ToolCall, session: &Session) -> Assessment {
        self.assessor.assess_on(&PastDisk, call, &self.context(session, Cwd::Workspace))
    }

    fn context(&self, session: &Session, cwd: Cwd) -> Context {
        Context { rules: self.rules.clone(), ..session.context(&DSH, &self.folders, cwd) }
    }

    /// Gate 2. It adds the dangers in the escalation's reason to `assessment`.
    fn judge_prompts(&self, past: &PastCall, call: &AgentCall, context: &Context, assessment: &mut Assessment) -> Fate {
        // Gate 1 no longer has the question that it had then, so the call would go on to its escalation.
        let is_own = |prompt: &Prompt| {
            prompt.is_from_gate_1 || call.escalation.as_ref().is_some_and(|it| it.reason == prompt.reason)
        };
        let mut fate = if past.prompts.iter().all(is_own) { Fate::Rule } else { Fate::Ask };
        if let Some(escalation) = call.escalation.as_ref().filter(|_| past.prompts.iter().any(is_own)) {
            assessment.reasons.splice(..0, self.assessor.assess_reason(&PastDisk, &escalation.reason, context));
            let user_message = past.user_message.as_deref();
            let facts = ApprovalFacts {
                permissions: permissions(&past.session),
                escalation: Some(assessment),
                just_approved: false,
                to_full_access: escalation.is_to_full_access,
                // What the host could do then, and which places were there, is not in its log.
                narrowing: if assessment.needs.full_access {
                    Narrowing::Refused(Cause::FullAccess)
                } else {
                    Narrowing::Possible
                },
                granted: false,
                user_message,
                remembered: None,
                verdict: None,
            };
            let fits = || classifier::message(call, assessment, &context.workspace, None, user_message).is_some();
            fate = fate.max(match approval_gate(&facts, TierRules::default()) {
                _ if !past.session.can_ask => Fate::Deny,
                ApprovalRuling::Allow(_) | ApprovalRuling::Narrow(_) => Fate::Rule,
                ApprovalRuling::Classify if fits() => Fate::Classifier,
                ApprovalRuling::Classify | ApprovalRuling::Ask(_) => Fate::Ask,
            });
        }
        if fate == Fate::Ask && !past.session.can_ask { Fate::Deny } else { fate }
    }
}

fn permissions(session: &Session) -> SessionPermissions {
    SessionPermissions { tier: Tier::Auto, full_access: false, can_ask: session.can_ask, child: session.child }
}

/// Today's disk stands for the session's, except in what is uncommitted: a tree may be clean because of the very call.
struct PastDisk;

impl Files for PastDisk {
    fn kind(&self, path: &str) -> Option<FileKind> {
        ThisMachine.kind(path)
    }

    fn text(&self, path: &str, max_bytes: usize) -> Option<String> {
        ThisMachine.text(path, max_bytes)
    }

    fn names(&self, directory: &str, limit: usize) -> Vec<String> {
        ThisMachine.names(directory, limit)
    }

    fn is_ignored(&self, workspace: &str, path: &str) -> Option<bool> {
        ThisMachine.is_ignored(workspace, path)
    }

    fn heads(&self, repository: &str) -> Option<Heads> {
        ThisMachine.heads(repository)
    }

    fn differing(&self, repository: &str, from: &str, to: &str) -> Option<Vec<String>> {
        ThisMachine.differing(repository, from, to)
    }
}
