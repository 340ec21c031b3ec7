//! The calls that the classifier or the person approved in one session.

use std::collections::VecDeque;

use crate::CallHash;

const CAPACITY: usize = 256;

/// Times are in milliseconds. When it is full, the oldest approval goes.
#[derive(Debug, Default)]
pub struct Memory {
    approvals: VecDeque<(CallHash, i64)>,
}

impl Memory {
    pub fn remember(&mut self, call: CallHash, now: i64) {
        self.forget(call);
        if self.approvals.len() == CAPACITY {
            self.approvals.pop_front();
        }
        self.approvals.push_back((call, now));
    }

    pub fn forget(&mut self, call: CallHash) {
        self.approvals.retain(|(approved, _)| *approved != call);
    }

    /// Using an approval does not prolong it. One that lies in the future, as after a clock change, does not count.
    pub fn recalls(&self, call: CallHash, now: i64, ttl_ms: u64) -> bool {
        let is_live = |time: i64| u64::try_from(now.saturating_sub(time)).is_ok_and(|age| age < ttl_ms);
        self.approvals.iter().any(|&(approved, time)| approved == call && is_live(time))
    }
}
