//! DSH's log says how a prompt was answered, but not by whom. Where this plugin answered, the audit says so.

use std::collections::HashMap;

use warrant_authority::{Cause, Decider};
use warrant_engine::Outcome;
use warrant_store::{AuditEntry, Error, Filter, Store};

use super::past::PastCall;

const RECORDS_PER_PAGE: usize = 500;

/// For each turn and call of one session, in order: whether an answer to its prompt was automatic.
#[derive(Debug, Default)]
pub(super) struct AutomaticAnswers(HashMap<(Option<u32>, String), Vec<bool>>);

impl AutomaticAnswers {
    pub fn of(store: &Store, session: &str) -> Result<Self, Error> {
        let mut answers = Self::default();
        let records = store.search(&Filter { session: Some(session.to_owned()), ..Filter::default() })?;
        for page in records.chunks(RECORDS_PER_PAGE) {
            for entry in store.records_at(page)?.into_iter().map(|record| record.entry) {
                let is_answer = entry.answers.is_some() || entry.outcome == Outcome::Allowed.into_str();
                if is_answer && entry.session == session {
                    let is_automatic = !is_by_person(&entry);
                    answers.0.entry((entry.turn, entry.call)).or_default().push(is_automatic);
                }
            }
        }
        Ok(answers)
    }

    pub fn identify(&mut self, past: &mut PastCall) {
        let call = past.call.as_ref().map(|call| call.id.clone()).unwrap_or_default();
        let Some(answers) = self.0.get_mut(&(past.session.turn, call)) else { return };
        let own = answers.drain(..past.prompts.len().min(answers.len()));
        past.prompts.iter_mut().zip(own).for_each(|(prompt, is_automatic)| prompt.is_automatic |= is_automatic);
    }
}

/// One answer covers a call and its escalation, which DSH logs as two prompts.
fn is_by_person(entry: &AuditEntry) -> bool {
    entry.decided_by.as_deref() == Some(Decider::Person.into_str()) && entry.cause != Cause::JustApproved.into_str()
}
