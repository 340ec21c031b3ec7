//! Drives an engine through a past call, as the host would today.

use serde::Serialize;
use serde_json::Value;
use warrant_authority::{AgentCall, wording};
use warrant_dsh::logs::Ending;
use warrant_policy::{Assessment, ConfigError, Rules};

use super::past::PastCall;
use crate::audit::Audit;
use crate::gate::execution::Stage;
use crate::{Engine, Folders, Log, RawCall, Request, Screening, Session, Step, ThisMachine};

/// What would become of a call. Mildest first, so `max` picks the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Fate {
    /// It runs, with no model call and no question.
    Rule,
    Classifier,
    Ask,
    Deny,
}

#[derive(Debug)]
pub(super) struct Replayed {
    pub fate: Fate,
    /// `None` for a prompt that belongs to no call.
    pub read: Option<(AgentCall, Assessment)>,
}

#[derive(Debug)]
pub(super) struct DryRun(Engine);

impl DryRun {
    pub fn new(folders: &Folders) -> Result<Self, ConfigError> {
        let mut engine = Engine::in_memory(folders.clone(), Box::new(ThisMachine), Log::default())?;
        engine.enable_auto_tier(&Value::Null, &[])?;
        engine.audit = Audit::keeping_nothing();
        Ok(Self(engine))
    }

    /// Starts afresh, under these rules.
    pub fn begin(&mut self, rules: Rules) {
        self.0.reader.replayed_rules = Some(rules);
        self.0.reader.shells.clear();
    }

    pub fn judge(&mut self, past: &PastCall) -> Replayed {
        let Some(call) = &past.call else { return Replayed { fate: Fate::Ask, read: None } };
        let fate = match self.0.screen(call.clone(), &past.session) {
            Screening::Deny(_) => Fate::Deny,
            Screening::Ask(_) => Fate::Ask,
            Screening::Pass if self.0.guard(call.clone(), &past.session).is_some() => Fate::Deny,
            Screening::Pass => self.put_prompts(call, past),
        };

        // Whatever would be decided now, the later calls were made where this one left the shell.
        let read = self.0.executions.get_mut(&call.execution).map(|execution| {
            let ran = past.ending != Some(Ending::Refused);
            execution.stage = if ran { Stage::Escalated } else { Stage::Unscreened };
            (execution.call.clone(), execution.assessment())
        });
        let output = match &past.ending {
            Some(Ending::Completed(output)) => Some(output.as_str()),
            _ => None,
        };
        self.0.finish(call.execution, output);
        self.0.pending.clear();
        Replayed { fate, read }
    }

    /// What the policy makes of a call that was never made.
    pub fn assess(&mut self, call: RawCall, session: &Session) -> Option<Assessment> {
        let execution = call.execution;
        _ = self.0.screen(call, session);
        self.0.executions.remove(&execution).map(|execution| execution.reading.assessment)
    }

    /// Gate 2. No verdict of the classifier is made up, so nothing is remembered either.
    fn put_prompts(&mut self, call: &RawCall, past: &PastCall) -> Fate {
        let escalation = self.0.executions.get(&call.execution).and_then(|it| Some(it.call.escalation()?.reason()));
        let reasons = past.prompts.iter().map(|prompt| &prompt.reason);
        // Gate 1 no longer has the question that it had then. The call would go on to its escalation.
        let mut reasons: Vec<_> =
            reasons.filter_map(|it| if wording::is_question(it) { escalation.as_ref() } else { Some(it) }).collect();
        reasons.dedup();

        let fates = reasons.into_iter().map(|reason| {
            let request = Request {
                call: Some(call.id.clone()),
                tool: call.tool.clone(),
                reason: reason.clone(),
                user_message: past.user_message.as_deref().map(str::to_owned),
            };
            match self.0.request(request, &past.session) {
                _ if !past.session.can_ask => Fate::Deny,
                Step::Allow => Fate::Rule,
                Step::Classify { .. } => Fate::Classifier,
                Step::Ask { .. } => Fate::Ask,
            }
        });
        fates.max().unwrap_or(Fate::Rule)
    }
}
