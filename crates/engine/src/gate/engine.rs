//! The engine's state, and its config.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use serde_json::Value;
use warrant_authority::{Grants, Memory, SessionPermissions, Tier};
use warrant_policy::{ConfigError, Context, Cwd, Rules};
use warrant_store::Store;

use crate::audit::Audit;
use crate::gate::approvals::{Pending, Ticket};
use crate::gate::execution::{Execution, Start};
use crate::{Assessor, ExecutionId, Folders, Governance, Log, Machine, Preset, RuleBook, Session, Settings};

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
    /// `None` while the `turn-approval` row is not loaded.
    pub(crate) grants: Option<Grants>,
}

/// All that it takes to read a call.
#[derive(Debug)]
pub(crate) struct CallReader {
    pub machine: Box<dyn Machine>,
    pub assessor: Assessor,
    pub settings: Settings,
    pub governance: Governance,
    pub rule_book: RuleBook,
    /// `None` while the `hook-dsh-workspace-approve` row is off.
    pub exact: Option<crate::SharedApprovals>,
    /// Set in a replay. They take the place of the rule book's.
    pub replayed_rules: Option<Rules>,
    /// Where each session's persistent shell stands, once it has run a command.
    pub shells: HashMap<String, Cwd>,
    folders: Folders,
    pub has_auto_tier: bool,
}

impl Engine {
    /// Starts with no Auto tier. A store that cannot be opened is a warning, not an error.
    pub fn new(folders: Folders, machine: Box<dyn Machine>, warnings: Log) -> Result<Self, ConfigError> {
        let dsh_home = PathBuf::from(&folders.dsh_home);
        let rule_book = RuleBook::new(&folders.home, &folders.dsh_home).keeping_copies();
        Self::on(|| Store::at(&dsh_home), rule_book, folders, machine, warnings)
    }

    /// An engine that leaves nothing on disk.
    pub fn in_memory(folders: Folders, machine: Box<dyn Machine>, warnings: Log) -> Result<Self, ConfigError> {
        Self::on(Store::in_memory, RuleBook::new(&folders.home, &folders.dsh_home), folders, machine, warnings)
    }

    fn on(
        store: impl Fn() -> Store,
        rule_book: RuleBook,
        folders: Folders,
        machine: Box<dyn Machine>,
        warnings: Log,
    ) -> Result<Self, ConfigError> {
        let (governance, shells) = (Governance::new(store()), HashMap::new());
        let settings = Settings::default();
        let assessor = Assessor::new(&settings)?;
        Ok(Self {
            audit: Audit::open(store(), warnings),
            reader: CallReader {
                machine,
                assessor,
                settings,
                governance,
                rule_book,
                exact: None,
                replayed_rules: None,
                shells,
                folders,
                has_auto_tier: false,
            },
            executions: BTreeMap::new(),
            pending: HashMap::new(),
            last_ticket: 0,
            memories: HashMap::new(),
            grants: None,
        })
    }

    /// The tasks that gate 1 holds calls to.
    pub fn governance(&self) -> Governance {
        self.reader.governance.clone()
    }

    /// Turns the Auto tier on, given the presets in the user's table. Bad config changes nothing.
    pub fn enable_auto_tier(&mut self, config: &Value, presets: &[String]) -> Result<(), ConfigError> {
        let mut settings = Settings::parse(config)?;
        let notices = settings.adapt(presets);
        self.configure(settings, true)?;
        notices.into_iter().for_each(|notice| self.audit.warn(notice));
        Ok(())
    }

    pub fn disable_auto_tier(&mut self) -> Result<(), ConfigError> {
        self.configure(Settings::default(), false)
    }

    /// Drops what is held for a session whose agent is gone.
    pub fn end_session(&mut self, session: &str) {
        self.executions.retain(|_, execution| execution.session != session);
        self.memories.remove(session);
        self.end_turn(session);
        self.reader.shells.remove(session);
    }

    /// The text of `/auto-report`.
    pub fn report(&self, session: &str) -> Result<String, warrant_store::Error> {
        crate::view::report::of_session(self.audit.store(), session)
    }

    fn configure(&mut self, settings: Settings, has_auto_tier: bool) -> Result<(), ConfigError> {
        self.reader.assessor = Assessor::new(&settings)?;
        self.reader.settings = settings;
        self.reader.has_auto_tier = has_auto_tier;
        // They were given under other rules.
        self.memories.clear();
        Ok(())
    }

    /// `None` if `step` panics. Each step grants last, so one that is cut short leaves nothing granted.
    pub(crate) fn contain<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| step(self)));
        if let Err(panic) = &result {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            self.audit.warn(format!("a check failed, and allowed nothing: {}", message.unwrap_or("no message")));
        }
        result.ok()
    }
}

impl CallReader {
    /// The calls are long over, so the disk says nothing of what changed while they ran.
    pub fn is_replay(&self) -> bool {
        self.replayed_rules.is_some()
    }

    pub fn permissions(&self, session: &Session) -> SessionPermissions {
        let tier = match &session.preset {
            Preset::HostAuto => Tier::HostAuto,
            Preset::Named(name) if self.has_auto_tier && *name == self.settings.preset_name => Tier::Auto,
            Preset::Unknown if self.has_auto_tier => Tier::Unknown,
            _ if session.full_access && !session.root_can_ask => Tier::Unwatched,
            _ => Tier::Other,
        };
        SessionPermissions { tier, full_access: session.full_access, can_ask: session.can_ask, child: session.child }
    }

    pub fn context(&self, session: &Session, start: Start) -> Context {
        let own = || session.cwd.clone().map_or(Cwd::Workspace, Cwd::At);
        Context {
            host: &warrant_dsh::DSH,
            scope: None,
            rules: Default::default(),
            protection: self.exact.as_ref().and_then(|exact| exact.get().config().protection.clone()),
            workspace: session.workspace.clone(),
            home: self.folders.home.clone(),
            cwd: match start {
                Start::Workspace => own(),
                Start::PersistentShell => self.shells.get(&session.id).cloned().unwrap_or_else(own),
                Start::Unknown => Cwd::Lost,
            },
            branch: None,
            dsh_home: Some(self.folders.dsh_home.clone()),
            temp: Some(self.folders.temp.clone()),
            host_port: session.host_port,
        }
    }
}
