//! Prunes the audit to `auditMaxDays`, on a thread that nothing waits for. A prune that is cut short does no harm.

use std::thread::{self, JoinHandle};

use warrant_store::{Error, Pruned};

use super::Audit;

const DAY_MS: i64 = 86_400_000;

#[derive(Debug, Default)]
pub(super) struct Retention {
    began: Option<i64>,
    running: Option<JoinHandle<Result<Pruned, Error>>>,
}

impl Audit {
    /// Starts a prune, unless one began within the last day.
    pub fn keep_within(&mut self, days: u64, now: i64) {
        if let Some(ended) = self.retention.running.take_if(|prune| prune.is_finished()) {
            let problem = match ended.join() {
                Ok(Ok(Pruned::Records(_))) => None,
                Ok(Ok(Pruned::Refused(fault))) => Some(format!("that would hide that {fault}")),
                Ok(Err(error)) => Some(error.to_string()),
                Err(_) => Some("the prune failed".to_owned()),
            };
            if let Some(problem) = problem {
                self.warn(format!("the audit was not pruned to auditMaxDays: {problem}. Run `dsh-warrant doctor`."));
            }
        }
        let is_recent = self.retention.began.is_some_and(|began| (0..DAY_MS).contains(&now.saturating_sub(began)));
        if is_recent || self.retention.running.is_some() {
            return;
        }
        let Some(mut store) = self.store.reopened() else { return };
        let before = now.saturating_sub(days.cast_signed().saturating_mul(DAY_MS));
        // A prune reads the whole chain, so each short run of DSH must not begin one for a few records.
        let prune = move || store.expire(before, before.saturating_sub(DAY_MS), now);
        let running = thread::Builder::new().name("warrant-prune".to_owned()).spawn(prune).ok();
        self.retention = Retention { began: Some(now), running };
    }
}
