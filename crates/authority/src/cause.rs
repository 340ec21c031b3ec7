//! Why a gate decided as it did, in the audit's words.

/// Who made a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Decider {
    Rule,
    Classifier,
    Memory,
    TaskGrant,
    Person,
    Governance,
}

/// Why a call was allowed, denied or put to the person. The names are part of the audit's format: never change one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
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
    /// It destroys unsaved work that no snapshot can hold.
    Uncopied,
    /// It did destroy unsaved work.
    WorkLost,
    /// The person took a change back.
    Undone,
    /// It would write a marker in place of a secret, or needs a credential that it may not see.
    LacksSecret,
    /// It asks to run with no sandbox, or cannot be kept in one.
    FullAccess,
    /// It needs a place that is never opened automatically.
    GuardedPlace,
    Dangerous,
    Malformed,
    Fault,
    /// Gate 1 had a question, and another plugin kept it from the person.
    NotAsked,
    /// What the call would do changed while it waited.
    Changed,
    /// The same thing has been put to the person twice in this turn, in vain.
    Repeated,
    /// The host refused an escalation by itself, as it does for a child agent.
    CannotAsk,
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
    pub fn decider(self) -> Decider {
        self.entry().0
    }

    pub fn in_words(self) -> &'static str {
        self.entry().1
    }

    fn entry(self) -> (Decider, &'static str) {
        use Decider::{Classifier, Memory, Person, Rule, TaskGrant};
        match self {
            Self::OwnRights => (Rule, "an agent may not change its own permissions"),
            Self::Task => (Decider::Governance, "the task forbids it"),
            Self::Undo => (Decider::Governance, "it may undo a change outside the task's scope"),
            Self::DenyRule => (Rule, "a rule denies it"),
            Self::AskRule => (Rule, "a rule asks about it"),
            Self::AllowRule => (Rule, "the user's rules allow it"),
            Self::RulesBroken => (Rule, "a rules file is broken"),
            Self::WarrantFiles => (Rule, "it changes dsh-warrant's own files"),
            Self::Protected => (Rule, "it changes a protected path"),
            Self::ApprovalUnrecorded => (Rule, "the user's approval of a protected edit could not be recorded"),
            Self::Uncopied => (Rule, "it could not be undone"),
            Self::WorkLost => (Rule, "it destroyed unsaved work"),
            Self::Undone => (Person, "the user took changes back"),
            Self::LacksSecret => (Rule, "it would go wrong without a secret that it cannot see"),
            Self::FullAccess => (Rule, "only the user gives full access"),
            Self::GuardedPlace => (Rule, "only the user opens that place"),
            Self::Dangerous => (Rule, "dangerous"),
            Self::Malformed => (Rule, "the call cannot be read"),
            Self::Fault => (Rule, "the check failed"),
            Self::NotAsked => (Rule, "it needs the user's approval, and another plugin skipped the question"),
            Self::Changed => (Rule, "a script, path or setting changed while it waited"),
            Self::Repeated => (Rule, "the same thing was already refused twice in this turn"),
            Self::CannotAsk => (Rule, "it asks to leave the sandbox, and this session cannot ask the user"),
            Self::NotAnEscalation => (Rule, "not the sandbox escalation of a known call"),
            Self::HostAuto => (Rule, "the host's own reviewer is on"),
            Self::JustApproved => (Person, "the user has just approved this call and its escalation"),
            Self::TaskAllowed => (Person, "the user allowed this call and the rest of its turn"),
            Self::TaskGrant => (TaskGrant, "the user allowed this task earlier in the turn"),
            Self::OtherPreset => (Rule, "the session is not in the Auto tier"),
            Self::LongMessage => (Rule, "the user's newest message is too long to judge a call against"),
            Self::Routine => (Rule, "routine work"),
            Self::Remembered => (Memory, "the identical call was approved earlier in this session"),
            Self::TooLongToClassify => (Rule, "the call is too long to show to the classifier"),
            Self::ClassifierApproved => (Classifier, "the classifier approved"),
            Self::ClassifierDeclined => (Classifier, "the classifier did not approve"),
            Self::ClassifierFailed => (Classifier, "the classifier gave no verdict"),
            Self::Unrecorded => (Rule, "the audit could not record an automatic approval"),
        }
    }
}
