//! One run of one tool call, from the first sight of it to its result.

use std::time::{Duration, Instant};

use serde_json::Value;
use warrant_authority::task::State;
use warrant_authority::{AgentCall, CallHash, ENGINE_FAILED, is_shell};
use warrant_policy::{Assessment, Context, Protection, Reason};

use crate::gate::engine::CallReader;
use crate::protect::BoundEdit;
use crate::{RawCall, Session, Unreadable};

/// The steps of a call can follow each other without yielding to the event loop. So a reading that took this long…
const SLOW_READING: Duration = Duration::from_millis(30);
/// …is not repeated until it is this old, the call has waited, or the task has moved.
const FRESH_READING: Duration = Duration::from_millis(250);

/// Where a call's relative paths start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    /// Or the directory that the session has moved to.
    Workspace,
    PersistentShell,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Unscreened,
    /// Gate 1 had no opinion.
    Passed,
    /// Gate 1 wants this put to the person, about the call as it then was.
    Questioned {
        question: String,
        about: CallHash,
    },
    Approved(CallHash),
    /// The refusal is already in the audit.
    Denied(String),
    /// Past the guard. The tool may now raise its escalation, which an approval at gate 1 covers.
    Running {
        approved: Option<CallHash>,
    },
    /// The escalation has been raised. A call has only one.
    Escalated,
}

#[derive(Debug)]
pub(crate) struct Execution {
    pub session: String,
    pub id: String,
    pub call: AgentCall,
    pub start: Start,
    pub stage: Stage,
    pub reading: Reading,
    /// The dangers in the reason that it gave for its escalation.
    pub reason_dangers: Vec<Reason>,
    /// For the model, if the call ends in a refusal that the host does not explain.
    pub feedback: Option<String>,
    pub unreadable: Option<Unreadable>,
    /// The files of a protected edit, once the person is asked about it.
    pub bound_edits: Vec<BoundEdit>,
}

/// What the policy made of a call, at one moment.
#[derive(Debug)]
pub(crate) struct Reading {
    pub context: Context,
    pub assessment: Assessment,
    task_state: Option<State>,
    /// Set for a slow reading, which stands in for the next ones until then.
    reusable_until: Option<Instant>,
}

impl Execution {
    pub fn new(call: RawCall, session: &Session, reader: &CallReader) -> Self {
        let RawCall { id, tool, arguments, parameters, .. } = call;
        let unreadable = arguments.as_ref().err().cloned();
        let mut arguments = arguments.unwrap_or(Value::Null);

        // A tool ignores these where its schema lacks them, so they must not sway the decision either.
        let lacks = |name: &str| parameters.as_ref().is_some_and(|known| !known.iter().any(|known| known == name));
        let start = match parameters {
            _ if !is_shell(&tool) => Start::Workspace,
            None => Start::Unknown,
            Some(_) if lacks("workdir") => Start::PersistentShell,
            Some(_) => Start::Workspace,
        };
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|name, _| !(matches!(name.as_str(), "workdir" | "sandbox_permissions") && lacks(name)));
        }

        let call = AgentCall::new(tool, arguments);
        let reading = Reading::take(&call, unreadable.as_ref(), reader.context(session, start), reader);
        Self {
            session: session.id.clone(),
            id,
            call,
            start,
            stage: Stage::Unscreened,
            reading,
            reason_dangers: Vec::new(),
            feedback: None,
            unreadable,
            bound_edits: Vec::new(),
        }
    }

    /// The person or the classifier has taken a turn, so the next reading is a new one however slow it is.
    pub fn note_wait(&mut self) {
        self.reading.reusable_until = None;
    }

    /// Reads the call again, as scripts, links and the branch can change while it waits.
    pub fn reread(&mut self, session: &Session, reader: &CallReader) {
        if !reader.is_replay() && !self.reading.is_reusable(session, reader) {
            let context = reader.context(session, self.start);
            self.reading = Reading::take(&self.call, self.unreadable.as_ref(), context, reader);
        }
    }

    /// The assessment of the call and of its reason together.
    pub fn assessment(&self) -> Assessment {
        let mut assessment = self.reading.assessment.clone();
        assessment.reasons.splice(..0, self.reason_dangers.iter().cloned());
        assessment
    }

    pub fn hash(&self) -> CallHash {
        CallHash::of(&self.call, &self.reading.context, &self.reading.assessment)
    }

    pub fn has_started(&self) -> bool {
        matches!(self.stage, Stage::Running { .. } | Stage::Escalated)
    }
}

impl Reading {
    fn take(call: &AgentCall, unreadable: Option<&Unreadable>, mut context: Context, reader: &CallReader) -> Self {
        let began = Instant::now();
        let limits = reader.governance.limits(&context.workspace);
        context.scope = limits.as_ref().and_then(|limits| limits.scope());
        let task_state = limits.as_ref().and_then(|limits| limits.state());
        context.rules = reader.replayed_rules.clone().unwrap_or_else(|| reader.rule_book.in_force(&context.workspace));
        let mut assessment = match unreadable {
            Some(problem) => problem.assessment_of(call.tool(), &context),
            None => reader.assessor.assess_on(&*reader.machine, call.tool(), call.arguments(), &context),
        };
        if context.protection.is_some() && (unreadable.is_some() || assessment.reasons.iter().any(is_fault)) {
            assessment.reasons.push(Protection::against_unread(call.tool()));
        }
        if let Some(limits) = limits {
            limits.hold(call, &mut assessment);
        }
        // A script that is too large to read must still void an approval when it changes.
        for script in assessment.scripts.iter_mut().filter(|script| script.text.is_none()) {
            script.text = reader.machine.stamp(&script.path);
        }
        let reusable_until = (began.elapsed() >= SLOW_READING).then(|| Instant::now() + FRESH_READING);
        Self { context, assessment, task_state, reusable_until }
    }

    fn is_reusable(&self, session: &Session, reader: &CallReader) -> bool {
        self.reusable_until.is_some_and(|until| Instant::now() <= until)
            && self.task_state == reader.governance.limits(&session.workspace).and_then(|it| it.state())
    }
}

fn is_fault(reason: &Reason) -> bool {
    reason.rule == ENGINE_FAILED
}
