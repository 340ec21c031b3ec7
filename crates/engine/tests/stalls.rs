//! One test in a process of its own, as other tests' work would count as its own.
#![cfg(test)]

use std::cell::Cell;
use std::time::{Duration, Instant};

use serde_json::json;
use warrant_dsh::DSH;
use warrant_engine::{Assessor, Context, Settings};
use warrant_policy::{FileKind, Files, Risk};

const PAST_THE_DEADLINE: Duration = Duration::from_millis(200);

/// An empty disk on which the first lookups of a file lose time.
struct SlowDisk {
    slow_lookups: Cell<usize>,
    lose_time: fn(),
}

impl Files for SlowDisk {
    fn kind(&self, path: &str) -> Option<FileKind> {
        if path == "/slow" && self.slow_lookups.replace(self.slow_lookups.get().saturating_sub(1)) > 0 {
            (self.lose_time)();
        }
        None
    }

    fn text(&self, _: &str, _: usize) -> Option<String> {
        None
    }

    fn names(&self, _: &str, _: usize) -> Vec<String> {
        Vec::new()
    }
}

fn risk(command: &str, slow_lookups: usize, lose_time: fn()) -> Risk {
    let context = Context::new(&DSH, "/home/dev/project", "/home/dev");
    let disk = SlowDisk { slow_lookups: slow_lookups.into(), lose_time };
    Assessor::new(&Settings::default())
        .unwrap()
        .assess_on(&disk, &warrant_dsh::decode("bash", json!({ "command": command })), &context)
        .risk()
}

fn stall() {
    std::thread::sleep(PAST_THE_DEADLINE);
}

fn work() {
    let (began, worked) = (Instant::now(), cpu_time::ProcessTime::now());
    while began.elapsed() < PAST_THE_DEADLINE || worked.elapsed() < PAST_THE_DEADLINE / 4 {}
}

#[test]
fn only_a_passing_stall_is_forgiven() {
    assert_eq!(risk("cat /slow; ls", 1, stall), Risk::Routine);
    assert_eq!(risk("cat /slow; rm -rf ~/a", 1, stall), Risk::Dangerous);
    assert_eq!(risk("cat /slow; ls", usize::MAX, stall), Risk::Dangerous);
    assert_eq!(risk("cat /slow; ls", 1, work), Risk::Dangerous);
}
