//! The engine's state, and its config.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use warrant_authority::{Grants, Memory};
use warrant_policy::ConfigError;
use warrant_store::Store;

use super::approvals::{Pending, Ticket};
use super::assessor::Assessor;
use super::away::Away;
use super::execution::Execution;
use super::reader::CallReader;
use super::refusals::Refusals;
use super::sandbox::Sandbox;
use super::settings::Settings;
use super::shells::Shells;
use super::snapshots::Snapshotting;
use crate::audit::Audit;
use crate::protect::ProtectedPaths;
use crate::secrets::Surveys;
use crate::{ExecutionId, Folders, Governance, Log, Machine, RuleBook, Runtime};

/// Where an engine keeps what it records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Disk,
    Memory,
}

/// One per DSH process.
#[derive(Debug)]
pub struct Engine {
    pub(crate) reader: CallReader,
    pub(crate) audit: Audit,
    /// The calls that have started and have no result yet, oldest first.
    pub(crate) executions: BTreeMap<ExecutionId, Execution>,
    /// The requests that wait for the classifier or the person.
    pub(crate) pending: HashMap<Ticket, Pending>,
    pub(crate) last_ticket: Ticket,
    pub(crate) memories: HashMap<String, Memory>,
    /// `None` while "Allow this task" is switched off.
    pub(crate) grants: Option<Grants>,
    pub(crate) snapshotting: Snapshotting,
    pub(crate) refusals: Refusals,
    pub(crate) away: Away,
}

impl Engine {
    /// Starts with no Auto tier. A store that cannot be opened is a warning, not an error.
    pub fn new(
        runtime: &'static Runtime,
        folders: Folders,
        storage: Storage,
        machine: Box<dyn Machine>,
        warnings: Log,
    ) -> Result<Self, ConfigError> {
        let (on_disk, dsh_home) = (storage == Storage::Disk, PathBuf::from(&folders.dsh_home));
        let store = || if on_disk { Store::at(&dsh_home) } else { Store::in_memory() };
        let rule_book = RuleBook::new(runtime.host, &folders.home, &folders.dsh_home);
        let rule_book = if on_disk { rule_book.keeping_copies() } else { rule_book };
        let settings = Settings::default();
        let assessor = Assessor::new(&settings)?;
        let surveys = Surveys::default();
        Ok(Self {
            audit: Audit::open(store(), warnings).masking(surveys.clone()),
            reader: CallReader {
                machine,
                assessor,
                settings,
                host: runtime.host,
                governance: Governance::new(runtime, store()),
                rule_book,
                protected: None,
                shells: Shells::default(),
                sandbox: Sandbox::default(),
                surveys,
                folders,
                has_auto_tier: false,
            },
            executions: BTreeMap::new(),
            pending: HashMap::new(),
            last_ticket: 0,
            memories: HashMap::new(),
            grants: None,
            snapshotting: Snapshotting::default(),
            refusals: Refusals::default(),
            away: Away::default(),
        })
    }

    /// The tasks that gate 1 holds calls to.
    pub fn governance(&self) -> Governance {
        self.reader.governance.clone()
    }

    /// Gate 1 asks before a change to these paths from now on. With `None`, nothing is protected.
    pub fn protect_with(&mut self, paths: Option<Box<dyn ProtectedPaths>>) {
        self.reader.protected = paths;
    }

    /// Whether anything tells the gates which paths are protected.
    pub fn has_protected_paths(&self) -> bool {
        self.reader.protected.is_some()
    }

    /// Settings that the policy refuses change nothing.
    pub fn enable_auto_tier(&mut self, settings: Settings) -> Result<(), ConfigError> {
        self.configure(settings, true)
    }

    pub fn disable_auto_tier(&mut self) -> Result<(), ConfigError> {
        self.configure(Settings::default(), false)
    }

    /// Drops what is held for a session whose agent is gone.
    pub fn end_session(&mut self, session: &str) {
        self.executions.retain(|_, execution| execution.session != session);
        self.memories.remove(session);
        self.refusals.take(session);
        self.reader.sandbox.open_to_jobs.retain(|(owner, _)| owner != session);
        self.snapshotting.turns.remove(session);
        self.end_turn(session);
        self.reader.shells.forget(session);
    }

    /// How many calls have been stopped since this engine was made.
    pub fn stopped_calls(&self) -> u32 {
        self.audit.stopped
    }

    /// Writes to the host's log.
    pub fn warn(&self, warning: String) {
        self.audit.warn(warning);
    }

    fn configure(&mut self, settings: Settings, has_auto_tier: bool) -> Result<(), ConfigError> {
        self.reader.assessor = Assessor::new(&settings)?;
        self.reader.settings = settings;
        self.reader.has_auto_tier = has_auto_tier;
        // The remembered approvals were given under other settings.
        self.memories.clear();
        Ok(())
    }

    /// `None` if `step` panics. Allowing is the last thing that any step does, so one that is cut short allows nothing.
    pub(crate) fn contain<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| step(self)));
        if let Err(panic) = &result {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            self.audit.warn(format!("a check failed, and allowed nothing: {}", message.unwrap_or("no message")));
        }
        result.ok()
    }
}
