//! Why a gate decided as it did, in the audit's words.

/// Who made a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decider {
    Rule,
    Classifier,
    Memory,
    TaskGrant,
    Person,
    Governance,
}

impl Decider {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Classifier => "classifier",
            Self::Memory => "memory",
            Self::TaskGrant => "task-grant",
            Self::Person => "person",
            Self::Governance => "governance",
        }
    }
}

/// Why a call was allowed, denied or put to the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A governed task forbids it.
    Task,
    /// The task forbids it, but it may undo a change that COMPLETE named.
    Undo,
    /// A rule in the user's or the project's file.
    DenyRule,
    AskRule,
    AllowRule,
    /// One of those files cannot be used.
    RulesBroken,
    OwnRights,
    WarrantFiles,
    /// It may change a path that `protect` lists.
    Protected,
    /// The person allowed a protected edit, and the store or the log did not take that.
    ApprovalUnrecorded,
    Dangerous,
    Malformed,
    Fault,
    /// Gate 1 had a question, and another plugin kept it from the person.
    NotAsked,
    /// What the call would do changed while it waited.
    Changed,
    NotAnEscalation,
    HostAuto,
    JustApproved,
    /// The person chose "Allow this task".
    TaskAllowed,
    /// That choice covers a later request.
    TaskGrant,
    OtherPreset,
    LongMessage,
    Routine,
    Remembered,
    TooLongToClassify,
    ClassifierApproved,
    ClassifierDeclined,
    ClassifierFailed,
    /// It would have been allowed, had the audit taken the record.
    Unrecorded,
}

impl Cause {
    /// Part of the audit's format: never change one.
    pub fn as_str(self) -> &'static str {
        self.entry().0
    }

    pub fn decider(self) -> Decider {
        self.entry().1
    }

    pub fn in_words(self) -> &'static str {
        self.entry().2
    }

    fn entry(self) -> (&'static str, Decider, &'static str) {
        use Decider::{Classifier, Memory, Person, Rule, TaskGrant};
        match self {
            Self::OwnRights => ("own-rights", Rule, "an agent may not change its own permissions"),
            Self::Task => ("task", Decider::Governance, "the task forbids it"),
            Self::Undo => ("undo", Decider::Governance, "it may undo a change outside the task's scope"),
            Self::DenyRule => ("deny-rule", Rule, "a rule denies it"),
            Self::AskRule => ("ask-rule", Rule, "a rule asks about it"),
            Self::AllowRule => ("allow-rule", Rule, "the user's rules allow it"),
            Self::RulesBroken => ("rules-broken", Rule, "a rules file is broken"),
            Self::WarrantFiles => ("warrant-files", Rule, "it changes dsh-warrant's own files"),
            Self::Protected => ("protected", Rule, "it changes a protected path"),
            Self::ApprovalUnrecorded => {
                ("approval-unrecorded", Rule, "the user's approval of a protected edit could not be recorded")
            }
            Self::Dangerous => ("dangerous", Rule, "dangerous"),
            Self::Malformed => ("malformed", Rule, "the call cannot be read"),
            Self::Fault => ("fault", Rule, "the check failed"),
            Self::NotAsked => {
                ("not-asked", Rule, "it needs the user's approval, and another plugin skipped the question")
            }
            Self::Changed => ("changed", Rule, "a script, path or setting changed while it waited"),
            Self::NotAnEscalation => ("not-an-escalation", Rule, "not the sandbox escalation of a known call"),
            Self::HostAuto => ("host-auto", Rule, "the host's own reviewer is on"),
            Self::JustApproved => ("just-approved", Person, "the user has just approved this call and its escalation"),
            Self::TaskAllowed => ("task-allowed", Person, "the user allowed this call and the rest of its turn"),
            Self::TaskGrant => ("task-grant", TaskGrant, "the user allowed this task earlier in the turn"),
            Self::OtherPreset => ("other-preset", Rule, "the session is not in the Auto tier"),
            Self::LongMessage => {
                ("long-message", Rule, "the user's newest message is too long to judge a call against")
            }
            Self::Routine => ("routine", Rule, "routine work"),
            Self::Remembered => ("remembered", Memory, "the identical call was approved earlier in this session"),
            Self::TooLongToClassify => ("too-long-to-classify", Rule, "the call is too long to show to the classifier"),
            Self::ClassifierApproved => ("classifier-approved", Classifier, "the classifier approved"),
            Self::ClassifierDeclined => ("classifier-declined", Classifier, "the classifier did not approve"),
            Self::ClassifierFailed => ("classifier-failed", Classifier, "the classifier gave no verdict"),
            Self::Unrecorded => ("unrecorded", Rule, "the audit could not record an automatic approval"),
        }
    }
}
