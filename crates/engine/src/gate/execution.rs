//! One run of one tool call, from the first sight of it to its result.

use warrant_authority::{AgentCall, CallHash};
use warrant_policy::{Assessment, Reason};

use super::reader::{CallReader, Reading};
use crate::Session;
use crate::protect::ProtectedEdit;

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
    pub call: AgentCall,
    pub stage: Stage,
    pub reading: Reading,
    /// The dangers in the reason that it gave for its escalation.
    pub reason_dangers: Vec<Reason>,
    /// For the model, if the call ends in a refusal that the host does not explain.
    pub feedback: Option<String>,
    /// Empty unless the person was asked about an edit of a protected file.
    pub protected_edit: ProtectedEdit,
}

impl Execution {
    pub fn new(call: AgentCall, session: &Session, reader: &CallReader) -> Self {
        Self {
            session: session.id.clone(),
            reading: reader.read(&call, session),
            call,
            stage: Stage::Unscreened,
            reason_dangers: Vec::new(),
            feedback: None,
            protected_edit: ProtectedEdit::default(),
        }
    }

    /// Scripts, links and the branch can change while a call waits.
    pub fn reread(&mut self, session: &Session, reader: &CallReader) {
        self.reading = reader.read(&self.call, session);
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
