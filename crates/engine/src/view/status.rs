//! The state of each of the engine's features in one session. The host's crate words it, and says how to mend it.

use std::path::Path;

use warrant_authority::Tier;
use warrant_authority::task::Enforce;
use warrant_policy::Rules;

use crate::{Engine, Runner, SecretSettings, Session, Settings, TaskLookup};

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
    /// `None` if the host's sandbox takes no bounds.
    pub runner: Option<&'a Runner>,
    pub secrets: &'a SecretSettings,
    /// The names of the credentials that lie where the runner cannot hide them.
    pub exposed: Vec<String>,
    /// The workspace has more folders than are searched for credential files.
    pub is_survey_partial: bool,
}

impl<'a> Status<'a> {
    pub fn of(engine: &'a Engine, session: &Session) -> Self {
        let reader = &engine.reader;
        let rules = reader.rule_book.in_force(&session.workspace);
        let survey = reader.surveys.of(&session.workspace);
        let is_landlock = matches!(reader.sandbox.runner, Some(Runner::Landlock(_)));
        let is_writable = |path: &str| [&*session.workspace, "/tmp"].iter().any(|it| Path::new(path).starts_with(it));
        let exposed = survey.credentials.iter().filter(|it| is_landlock && is_writable(&it.path));
        Self {
            runner: reader.sandbox.runner.as_ref(),
            secrets: &reader.sandbox.settings,
            exposed: exposed.map(|credential| credential.name.clone()).collect(),
            is_survey_partial: survey.is_partial,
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
