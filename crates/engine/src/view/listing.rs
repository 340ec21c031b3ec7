//! The audit as people count it: a question, its answer and the escalation that the answer covers are one decision.

use std::collections::HashSet;

use warrant_authority::Cause;
use warrant_store::{Error, Filter, Record, Store};

/// A command can take 1 MiB, so records are read a few at a time.
const PAGE_RECORDS: usize = 128;
const MAX_RECORDS_PER_DECISION: u32 = 3;

/// The decisions that match a filter, newest first. An answer stands for its question, as it repeats all of it.
#[derive(Debug)]
pub struct Decisions<'a> {
    store: &'a Store,
    /// Both oldest first.
    unread: Vec<i64>,
    page: Vec<Record>,
    answered: HashSet<i64>,
    remaining: usize,
}

impl<'a> Decisions<'a> {
    /// The filter's `newest` counts decisions.
    pub fn find(store: &'a Store, filter: &Filter) -> Result<Self, Error> {
        let newest = filter.newest.map(|count| count.saturating_mul(MAX_RECORDS_PER_DECISION));
        let unread = store.search(&Filter { newest, ..filter.clone() })?;
        let remaining = filter.newest.map_or(usize::MAX, |count| count as usize);
        Ok(Self { store, unread, page: Vec::new(), answered: HashSet::new(), remaining })
    }

    fn try_next(&mut self) -> Result<Option<Record>, Error> {
        while self.remaining > 0 {
            match self.page.pop() {
                Some(record) => {
                    self.answered.extend(record.entry.answers);
                    if !self.answered.remove(&record.seq) && record.entry.cause != Cause::JustApproved.into_str() {
                        self.remaining -= 1;
                        return Ok(Some(record));
                    }
                }
                None if self.unread.is_empty() => break,
                None => {
                    let seqs = self.unread.split_off(self.unread.len().saturating_sub(PAGE_RECORDS));
                    self.page = self.store.records_at(&seqs)?;
                }
            }
        }
        Ok(None)
    }
}

impl Iterator for Decisions<'_> {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.try_next().transpose()
    }
}
