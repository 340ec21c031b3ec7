//! `ctx.workspaceApprove`. The store is asked at every call, so all processes agree.

use std::cell::{RefCell, RefMut};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;
use warrant_authority::exact::{ABSENT, Binding, BindingAction, Candidate, Check, Decision, Identity, LedgerLine};
use warrant_authority::wording;
use warrant_policy::ConfigError;
use warrant_store::{Error, Store};

use super::binding_store::BindingStore;
use super::config::ExactConfig;
use super::ledger::Ledger;
use crate::Log;

/// Stands for the path in a ledger line where there is none to name.
const NO_PATH: &str = "unknown";
/// The sequence of a binding that could not be stored. Its id names nothing.
const UNSTORED: i64 = 0;
const MAX_WARNING_CHARS: usize = 1000;

/// The service, for its row and the gates to share.
#[derive(Clone, Debug)]
pub struct SharedApprovals(Rc<RefCell<ExactApprovals>>);

impl SharedApprovals {
    pub fn new(approvals: ExactApprovals) -> Self {
        Self(Rc::new(RefCell::new(approvals)))
    }

    /// Only the logger is called while this is held, so no two borrows overlap unless the logger calls the service.
    pub fn get(&self) -> RefMut<'_, ExactApprovals> {
        self.0.borrow_mut()
    }
}

#[derive(Debug)]
pub struct ExactApprovals {
    home: PathBuf,
    dsh_home: PathBuf,
    config: ExactConfig,
    is_configured: bool,
    /// What was wrong with the newest config, if it was not taken.
    refused_config: Option<String>,
    store: BindingStore,
    ledger: Ledger,
    /// The file versions that the host has reported, and that have not been compared with the bindings yet.
    observations: Vec<(String, Option<String>)>,
}

impl ExactApprovals {
    /// Touches no file until it is configured.
    pub fn new(home: &Path, dsh_home: &Path, lines: Log, warnings: Log) -> Self {
        let config = ExactConfig::default();
        Self {
            home: home.to_owned(),
            dsh_home: dsh_home.to_owned(),
            store: BindingStore::new(Store::in_memory(), &config.domain),
            config,
            is_configured: false,
            refused_config: None,
            ledger: Ledger::new(lines, warnings),
            observations: Vec::new(),
        }
    }

    pub fn config(&self) -> &ExactConfig {
        &self.config
    }

    /// Bindings stay as they are, unless `enabled` or `domain` changes. Bad config only adds to what is protected.
    pub fn configure(&mut self, config: &Value, has_gates: bool) -> Result<(), ConfigError> {
        let parsed = ExactConfig::parse(config, has_gates);
        self.refused_config = parsed.as_ref().err().map(ToString::to_string);
        let config = parsed.inspect_err(|error| {
            if let Some(meant) = ExactConfig::protection_despite(config, error) {
                let before = self.config.protection.take();
                self.config.protection = Some(Arc::new(before.iter().fold(meant, |all, before| all.with(before))));
            }
        })?;
        if let Some(protection) = config.protection.as_deref()
            && let Some(fault) = protection.fault().filter(|it| Some(*it) != self.fault_of_protection())
        {
            let guess = protection.entries().join(", ");
            let warning = format!("{fault}. Until that is mended, these paths are protected: {guess}");
            self.ledger.warnings.write(&wording::visible(&warning, MAX_WARNING_CHARS));
        }
        self.settle();
        self.ledger.file = config.log.then(|| match Path::new(&config.log_file).strip_prefix("~") {
            Ok(relative) => self.home.join(relative),
            Err(_) => PathBuf::from(&config.log_file),
        });
        let old = std::mem::replace(&mut self.config, config);
        let is_first = !std::mem::replace(&mut self.is_configured, true);
        if is_first || old.enabled != self.config.enabled || old.domain != self.config.domain {
            self.open();
        } else {
            self.note_capped(old.max_bindings, 0);
        }
        Ok(())
    }

    pub fn bind(&mut self, candidate: Candidate) -> Binding {
        self.settle();
        let requires_constraints = self.config.require_constraints;
        let make = |sequence| Binding::new(sequence, candidate.clone(), requires_constraints);
        match self.store.add(make) {
            Ok((binding, event)) => {
                self.ledger.note(&event);
                self.note_capped(self.config.max_bindings, 1);
                binding
            }
            Err(error) => {
                self.ledger.fail(&candidate.identity.path, &error.to_string());
                Binding { decision: Decision::Rejected, ..make(UNSTORED).0 }
            }
        }
    }

    /// An approval is given only with its record and its line. Any other verdict holds regardless.
    pub fn decide(&mut self, id: &str, action: BindingAction, who: &str) -> Option<Binding> {
        let Some(present) = self.binding(id) else {
            self.ledger.note(&LedgerLine::unknown(id));
            return None;
        };
        let mut decided = present.clone();
        let event = decided.decide(action, who);
        if decided == present || decided.decision != Decision::Approved {
            self.ledger.note(&event);
            if decided != present {
                self.store.withdraw(decided.clone());
                self.catch_up(&decided.identity.path);
            }
            return Some(decided);
        }
        match self.store.approve(&decided, || self.ledger.append(&event)) {
            Ok(true) => {
                self.ledger.announce(&event);
                Some(decided)
            }
            // It is no longer pending, so this is refused.
            Ok(false) => self.decide(id, action, who),
            Err(problem) => {
                self.ledger.fail(&present.identity.path, &problem);
                Some(present)
            }
        }
    }

    pub fn check(&mut self, identity: &Identity) -> Check {
        let ring = self.config.max_bindings;
        let newest = self.read(&identity.path, |store| store.find(identity, ring));
        let check = Check::of(newest.as_ref(), &identity.version);
        self.ledger.note(&LedgerLine::checked(&identity.path, check.decision()));
        check
    }

    pub fn binding(&mut self, id: &str) -> Option<Binding> {
        let sequence = Binding::sequence_of(id)?;
        self.read(id, |store| store.get(sequence))
    }

    /// Newest first, and at most `maxBindings`.
    pub fn bindings(&mut self, limit: Option<u32>) -> Vec<Binding> {
        let limit = limit.unwrap_or(u32::MAX).min(self.config.max_bindings);
        self.read(NO_PATH, |store| store.newest(limit))
    }

    /// How many bindings have ever been made. Every one keeps its record.
    pub fn last_sequence(&mut self) -> i64 {
        self.read(NO_PATH, BindingStore::last_sequence)
    }

    /// Takes the `displayPath` and the observation of an `fs/observed` event. It does no I/O: the next call acts on it.
    /// Returns whether it was taken.
    pub fn observe(&mut self, path: &Value, observation: &Value) -> bool {
        let text = |key| observation.get(key).and_then(Value::as_str);
        let version = match text("kind") {
            _ if !self.config.enabled => return false,
            // No binding has the empty version, so one that cannot be read counts as another.
            Some("present") => Some(text("version").unwrap_or_default()),
            Some("absent") => Some(ABSENT),
            _ => None,
        };
        let version = version.filter(|_| path.is_string()).map(str::to_owned);
        self.observations.push((path.as_str().unwrap_or(NO_PATH).to_owned(), version));
        true
    }

    /// Acts on what has been observed, and stores what could not be stored before. What fails is tried again.
    pub fn settle(&mut self) {
        for (path, version) in std::mem::take(&mut self.observations) {
            match version {
                Some(version) => self.invalidate(path, version),
                None => self.ledger.note(&LedgerLine::failed(&path, "malformed event")),
            }
        }
        self.catch_up(NO_PATH);
    }

    pub fn refused_config(&self) -> Option<&str> {
        self.refused_config.as_deref()
    }

    fn fault_of_protection(&self) -> Option<&str> {
        self.config.protection.as_deref()?.fault()
    }

    /// Why no approval can be given now.
    pub fn failure(&mut self) -> Option<String> {
        self.store.prepare().err().map(|error| error.to_string()).or_else(|| self.ledger.probe().err())
    }

    pub(super) fn invalidate(&mut self, path: String, version: String) {
        match self.store.of_path(&path) {
            Ok(bindings) => {
                for mut binding in bindings {
                    if let Some(event) = binding.observe(&version) {
                        self.ledger.note(&event);
                        self.store.withdraw(binding);
                    }
                }
            }
            Err(error) => {
                self.ledger.warn(&error.to_string());
                let observation = (path, Some(version));
                if !self.observations.contains(&observation) {
                    self.observations.push(observation);
                }
            }
        }
    }

    fn open(&mut self) {
        let ExactConfig { enabled, domain, .. } = &self.config;
        self.store = BindingStore::new(if *enabled { Store::at(&self.dsh_home) } else { Store::in_memory() }, domain);
        if !enabled {
            return self.ledger.note(&LedgerLine::disabled());
        }
        self.ledger.note(&LedgerLine::activated(domain));
        if let Err(error) = self.store.prepare() {
            self.ledger.warn(&error.to_string());
            self.ledger.note(&LedgerLine::storage_failed(&error.to_string()));
        }
    }

    /// Logs each binding that is no longer among the newest `maxBindings`. `before` is that limit as it was, and
    /// `added` is how many bindings are new.
    fn note_capped(&mut self, before: u32, added: i64) {
        let (last, ring) = (self.last_sequence(), self.config.max_bindings);
        for sequence in (last - added - i64::from(before)).max(0) + 1..=last - i64::from(ring) {
            self.ledger.note(&LedgerLine::capped(&Binding::id_of(sequence), ring));
        }
    }

    fn catch_up(&mut self, path: &str) {
        if let Err(error) = self.store.catch_up() {
            self.ledger.fail(path, &error.to_string());
        }
    }

    /// If the store cannot be read, this logs the failure and finds no binding.
    fn read<T: Default>(&mut self, path: &str, query: impl FnOnce(&mut BindingStore) -> Result<T, Error>) -> T {
        self.settle();
        query(&mut self.store).inspect_err(|error| self.ledger.fail(path, &error.to_string())).unwrap_or_default()
    }
}
