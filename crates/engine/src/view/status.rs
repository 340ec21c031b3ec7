//! The state of each of the engine's features in one session. The host's crate words it, and says how to mend it.

use warrant_authority::Tier;
use warrant_authority::task::Enforce;
use warrant_policy::Rules;

use crate::{Engine, Session, Settings, TaskLookup};

#[derive(Debug)]
pub struct Status<'a> {
    pub settings: &'a Settings,
    pub has_auto_tier: bool,
    pub tier: Tier,
    /// Whether the person chose "Allow this task" in this turn. `None` if that choice is switched off.
    pub has_grant: Option<bool>,
    /// `None` if no call is held to a task.
    pub task: Option<(Enforce, TaskLookup)>,
    pub rules: Rules,
    /// The allow rules that can never apply, each as a sentence.
    pub idle_rules: Vec<String>,
    pub audit_failure: Option<&'a str>,
    pub has_snapshots: bool,
    pub snapshot_failure: Option<&'a str>,
}

impl<'a> Status<'a> {
    pub fn of(engine: &'a Engine, session: &Session) -> Self {
        let reader = &engine.reader;
        let rules = reader.rule_book.in_force(&session.workspace);
        Self {
            settings: &reader.settings,
            has_auto_tier: reader.has_auto_tier,
            tier: reader.permissions(session).tier,
            has_grant: engine.grants.as_ref().map(|grants| grants.cover(&session.id, session.turn)),
            task: reader.governance.enforced(&session.workspace),
            idle_rules: engine.never_applying(&rules),
            rules,
            audit_failure: engine.audit.failure(),
            has_snapshots: engine.snapshotting.snapshots.is_some(),
            snapshot_failure: engine.snapshotting.failure.as_deref(),
        }
    }
}
