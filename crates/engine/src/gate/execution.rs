//! One run of one tool call, from the first sight of it to its result.

use warrant_authority::{AgentCall, Attempt, CallHash};
use warrant_policy::bounds::Writable;
use warrant_policy::{Assessment, Reason};

use super::reader::{CallReader, Reading};
use super::snapshots::Slot;
use crate::Session;
use crate::protect::ProtectedEdit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Unscreened,
    /// Gate 1 had no opinion.
    Passed,
    /// Gate 1 has a question for the person. `about` is the call's hash at that moment.
    Questioned {
        question: String,
        about: CallHash,
    },
    Approved(CallHash),
    /// The refusal is already in the audit.
    Denied(String),
    /// The guard let it run. The tool may now ask for its escalation, which needs no second question if the person
    /// approved this hash at gate 1.
    Running {
        approved: Option<CallHash>,
    },
    /// The escalation has been raised. A call has only one.
    Escalated,
}

#[derive(Debug)]
pub(crate) struct Execution {
    pub session: String,
    /// The session's, when the call was first seen.
    pub has_full_access: bool,
    pub call: AgentCall,
    pub stage: Stage,
    pub reading: Reading,
    /// The dangers in the reason that it gave for its escalation.
    pub reason_dangers: Vec<Reason>,
    /// The place that it needs and that only the person can open.
    pub obstacle: Option<Reason>,
    /// The person allowed it at gate 1, or answered its escalation.
    pub is_approved: bool,
    /// Set once its escalation has been allowed within the sandbox.
    pub opened: Option<Vec<Writable>>,
    /// For the model, if the call ends in a refusal whose cause the host does not know.
    pub feedback: Option<String>,
    /// Empty unless the person was asked about an edit of a protected file.
    pub protected_edit: ProtectedEdit,
    /// What it is seen to destroy that no snapshot can hold.
    pub uncopied: Vec<String>,
    pub snapshot: Slot,
}

impl Execution {
    pub fn new(call: AgentCall, session: &Session, reader: &CallReader) -> Self {
        Self {
            session: session.id.clone(),
            has_full_access: session.full_access,
            reading: reader.read(&call, session),
            call,
            stage: Stage::Unscreened,
            reason_dangers: Vec::new(),
            obstacle: None,
            is_approved: false,
            opened: None,
            feedback: None,
            protected_edit: ProtectedEdit::default(),
            uncopied: Vec::new(),
            snapshot: Slot::default(),
        }
    }

    /// Scripts, links and the branch can change while a call waits.
    pub fn reread(&mut self, session: &Session, reader: &CallReader) {
        self.reading = reader.read(&self.call, session);
        if !self.uncopied.is_empty() {
            self.reading.assessment.reasons.insert(0, Reason::uncopied(&self.uncopied));
        }
    }

    /// The assessment of the call and of its reason together.
    pub fn assessment(&self) -> Assessment {
        let mut assessment = self.reading.assessment.clone();
        assessment.reasons.splice(..0, self.reason_dangers.iter().chain(&self.obstacle).cloned());
        assessment
    }

    pub fn hash(&self) -> CallHash {
        CallHash::of(&self.call, &self.reading.context, &self.reading.assessment)
    }

    pub fn attempt(&self) -> Attempt {
        Attempt::of(&self.call, &self.reading.assessment, &self.reading.context.workspace)
    }

    /// It ran, and no escalation took it out of the sandbox.
    pub fn is_in_sandbox(&self) -> bool {
        self.opened.is_some() || matches!(self.stage, Stage::Running { .. })
    }

    pub fn has_started(&self) -> bool {
        matches!(self.stage, Stage::Running { .. } | Stage::Escalated)
    }
}
