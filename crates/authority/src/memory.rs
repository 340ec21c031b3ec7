//! The calls of one session that the classifier approved, or that the person asked to have remembered.

use std::collections::VecDeque;

use crate::CallHash;

const CAPACITY: usize = 256;

/// Whose approval is remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approver {
    /// Its verdict holds for a limited time.
    Classifier,
    /// Their choice holds for the session.
    Person,
}

/// Times are in milliseconds. When it is full, the oldest approval goes.
#[derive(Debug, Default)]
pub struct Memory {
    approvals: VecDeque<(CallHash, Approver, i64)>,
}

impl Memory {
    pub fn remember(&mut self, call: CallHash, approver: Approver, now: i64) {
        self.forget(call);
        if self.approvals.len() == CAPACITY {
            self.approvals.pop_front();
        }
        self.approvals.push_back((call, approver, now));
    }

    pub fn forget(&mut self, call: CallHash) {
        self.approvals.retain(|(approved, ..)| *approved != call);
    }

    /// Using a verdict does not prolong it. One that lies in the future, as after a clock change, does not count.
    pub fn recall(&self, call: CallHash, now: i64, ttl_ms: u64) -> Option<Approver> {
        let &(_, approver, time) = self.approvals.iter().find(|(approved, ..)| *approved == call)?;
        let is_live = u64::try_from(now.saturating_sub(time)).is_ok_and(|age| age < ttl_ms);
        (is_live || approver == Approver::Person).then_some(approver)
    }
}
