//! Reads and writes one domain's bindings, and holds back the changes that could not be stored yet.

use std::collections::BTreeMap;

use warrant_authority::exact::{Binding, Decision, Identity, LedgerLine};
use warrant_store::{Bindings, Error, Problem, Store};

#[derive(Debug)]
pub(super) struct BindingStore {
    store: Store,
    domain: String,
    /// The bindings that were denied, revoked or invalidated and are not stored yet, by sequence. They take effect at
    /// once, even while the store cannot be written.
    withdrawn: BTreeMap<i64, Binding>,
}

impl BindingStore {
    pub fn new(store: Store, domain: &str) -> Self {
        Self { store, domain: domain.to_owned(), withdrawn: BTreeMap::new() }
    }

    pub fn prepare(&mut self) -> Result<(), Error> {
        self.store.prepare()
    }

    pub fn last_sequence(&mut self) -> Result<i64, Error> {
        self.store.read_bindings(&self.domain, |stored| stored.last_sequence())
    }

    pub fn get(&mut self, sequence: i64) -> Result<Option<Binding>, Error> {
        Ok(self.read(|stored| stored.get(sequence))?.pop())
    }

    pub fn newest(&mut self, limit: u32) -> Result<Vec<Binding>, Error> {
        self.read(|stored| stored.newest(limit))
    }

    pub fn find(&mut self, identity: &Identity, ring: u32) -> Result<Option<Binding>, Error> {
        Ok(self.read(|stored| stored.find(&identity.path, &identity.fingerprint, ring))?.pop())
    }

    pub fn of_path(&mut self, path: &str) -> Result<Vec<Binding>, Error> {
        self.read(|stored| stored.of_path(path))
    }

    /// Stores what `make` makes of the next sequence.
    pub fn add(&mut self, make: impl FnOnce(i64) -> (Binding, LedgerLine)) -> Result<(Binding, LedgerLine), Error> {
        self.write(|stored| {
            let (binding, event) = make(stored.last_sequence()?.saturating_add(1));
            stored.insert(binding.sequence, &binding.identity.path, &binding.identity.fingerprint, &binding)?;
            Ok((binding, event))
        })
    }

    /// Stores an approval, unless the binding is no longer pending or `record` fails. Returns whether it did.
    pub fn approve(&mut self, approved: &Binding, record: impl FnOnce() -> Result<(), String>) -> Result<bool, String> {
        let stored = self.write(|stored| {
            // Another process may have decided since it was read.
            let present = stored.get::<Binding>(approved.sequence)?;
            let Some(pending) = present.filter(|it| it.decision == Decision::Pending) else { return Ok(Ok(false)) };
            // The line comes last, so that it is not written for an approval that the store refuses.
            stored.update(approved.sequence, approved)?;
            let recorded = record();
            if recorded.is_err() {
                stored.update(pending.sequence, &pending)?;
            }
            Ok(recorded.map(|()| true))
        });
        stored.map_err(|error| error.to_string())?
    }

    /// Holds in this process from now on, and in the others once [`Self::catch_up`] has succeeded.
    pub fn withdraw(&mut self, binding: Binding) {
        self.withdrawn.insert(binding.sequence, binding);
    }

    pub fn catch_up(&mut self) -> Result<(), Error> {
        if self.withdrawn.is_empty() { Ok(()) } else { self.write(|_| Ok(())) }
    }

    fn read<Found: Default + IntoIterator<Item = Binding>>(
        &mut self,
        query: impl FnOnce(&Bindings) -> Result<Found, Problem>,
    ) -> Result<Vec<Binding>, Error> {
        let found = self.store.read_bindings(&self.domain, query)?.into_iter();
        Ok(found.map(|binding| self.withdrawn.get(&binding.sequence).cloned().unwrap_or(binding)).collect())
    }

    fn write<T>(&mut self, change: impl FnOnce(&Bindings) -> Result<T, Problem>) -> Result<T, Error> {
        let result = self.store.write_bindings(&self.domain, |stored| {
            self.withdrawn.iter().try_for_each(|(sequence, binding)| stored.update(*sequence, binding))?;
            change(stored)
        })?;
        self.withdrawn.clear();
        Ok(result)
    }
}
