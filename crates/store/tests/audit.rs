//! Searching, verifying and pruning.

use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rusqlite::Connection;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use warrant_store::{AuditEntry, Fault, Filter, Pruned, Record, Store};

/// Two blocks of the index, and some records after them.
const RECORDS: i64 = 600;

const SESSIONS: [&str; 5] = ["a", "b", "c", "d", "e"];
const WORKSPACES: [&str; 2] = ["/one", "/two"];
const RISKS: [&str; 3] = ["routine", "unknown", "dangerous"];
const OUTCOMES: [&str; 4] = ["allowed", "denied", "asked", "rejected"];
const DECIDERS: [&str; 2] = ["rule", "person"];

struct Audit {
    home: TempDir,
    store: Store,
}

impl Audit {
    /// Each record's time is its `seq`.
    fn of(records: i64) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut store = Store::at(home.path());
        for time in 1..=records {
            let dice = Sha256::digest(time.to_le_bytes());
            let pick = |die: usize, words: &[&str]| words[dice[die] as usize % words.len()].to_owned();
            let entry = AuditEntry {
                time,
                session: pick(0, &SESSIONS),
                root_session: pick(1, &SESSIONS),
                workspace: pick(2, &WORKSPACES),
                risk: pick(3, &RISKS),
                outcome: pick(4, &OUTCOMES),
                decided_by: (dice[5] > 50).then(|| pick(6, &DECIDERS)),
                ..AuditEntry::default()
            };
            store.append(entry).unwrap();
        }
        Self { home, store }
    }

    /// As the file's owner can, with any SQLite client.
    fn tamper(&self, sql: &str) -> Connection {
        let connection = Connection::open(self.home.path().join("warrant/warrant.db")).unwrap();
        let unlock =
            "DROP TRIGGER IF EXISTS audit_is_never_edited; DROP TRIGGER IF EXISTS audit_shrinks_from_its_start";
        connection.execute_batch(&format!("{unlock}; {sql}")).unwrap();
        connection
    }

    fn fault(&self) -> Option<Fault> {
        self.store.verify(None).unwrap().fault
    }
}

fn filters() -> impl Strategy<Value = Filter> {
    let words = |all: &[&str]| subsequence(all.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>(), 0..=2);
    let place = || prop::option::weighted(0.3, 0..RECORDS + 10);
    let lists = (words(&SESSIONS), words(&WORKSPACES), words(&RISKS), words(&OUTCOMES), words(&DECIDERS));
    (place(), place(), place(), prop::option::of(0..300_u32), lists).prop_map(
        |(since, until, after, newest, (mut sessions, workspaces, risks, outcomes, deciders))| Filter {
            since,
            until,
            after,
            session: sessions.pop(),
            workspaces,
            risks,
            outcomes,
            deciders,
            newest,
        },
    )
}

fn by_hand(records: &[Record], filter: &Filter) -> Vec<i64> {
    let among = |words: &[String], word: &String| words.is_empty() || words.contains(word);
    let fits = |Record { seq, entry, .. }: &&Record| {
        filter.since.is_none_or(|since| entry.time >= since)
            && filter.until.is_none_or(|until| entry.time < until)
            && filter.after.is_none_or(|after| *seq > after)
            && filter.session.as_ref().is_none_or(|it| *it == entry.session || *it == entry.root_session)
            && among(&filter.workspaces, &entry.workspace)
            && among(&filter.risks, &entry.risk)
            && among(&filter.outcomes, &entry.outcome)
            && among(&filter.deciders, &entry.decided_by.clone().unwrap_or_default())
    };
    let found: Vec<_> = records.iter().filter(fits).map(|record| record.seq).collect();
    found[found.len().saturating_sub(filter.newest.map_or(usize::MAX, |newest| newest as usize))..].to_vec()
}

#[test]
fn a_search_finds_what_reading_every_record_would() {
    let mut audit = Audit::of(RECORDS);
    let check = |store: &Store| {
        let records = store.records_at(&(1..=RECORDS + 1).collect::<Vec<_>>()).unwrap();
        let config = Config { cases: 50, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let agrees = |filter: Filter| {
            prop_assert_eq!(store.search(&filter).unwrap(), by_hand(&records, &filter));
            Ok(())
        };
        TestRunner::new(config).run(&filters(), agrees).unwrap();
    };

    check(&audit.store);
    // As after an upgrade, while the index is not built.
    audit.tamper("DELETE FROM audit_index");
    check(&audit.store);
    audit.store.complete_index().unwrap();
    assert_eq!(audit.store.prune(100, 1000, false).unwrap(), Pruned::Records(99));
    check(&audit.store);
}

#[test]
fn the_first_bad_record_is_named() {
    let swap = "UPDATE audit SET seq = -seq WHERE seq IN (4, 6); UPDATE audit SET seq = 10 + seq WHERE seq < 0";
    for (change, fault) in [
        ("UPDATE audit SET body = json_set(body, '$.why', 'x') WHERE seq IN (3, 7)", Fault::Edited(3)),
        ("UPDATE audit SET hash = 'x' WHERE seq = 9", Fault::Edited(9)),
        ("UPDATE audit SET body = '[]' WHERE seq = 1", Fault::Edited(1)),
        ("DELETE FROM audit WHERE seq = 5", Fault::Removed { from: 5, to: 5 }),
        ("DELETE FROM audit WHERE seq < 3", Fault::Removed { from: 1, to: 2 }),
        ("DELETE FROM audit WHERE seq > 7", Fault::Removed { from: 8, to: 9 }),
        ("DELETE FROM audit", Fault::Removed { from: 1, to: 9 }),
        (swap, Fault::Reordered { seq: 4, written_as: 6 }),
        ("UPDATE audit_head SET seq = 8", Fault::PastTheHead(9)),
    ] {
        let mut audit = Audit::of(9);
        assert_eq!(audit.fault(), None);
        audit.tamper(change);
        assert_eq!(audit.fault(), Some(fault.clone()), "{change}");

        if !matches!(fault, Fault::PastTheHead(_)) {
            audit.store.append(AuditEntry::default()).unwrap();
            assert_eq!(audit.fault(), Some(fault), "a later record hid it: {change}");
        }
    }
}

#[test]
fn an_edit_is_found_although_its_hash_was_renewed() {
    for seq in [4, 9] {
        let audit = Audit::of(9);
        let owner = audit.tamper(&format!("UPDATE audit SET body = json_set(body, '$.why', 'x') WHERE seq = {seq}"));
        let body: String = owner.query_row("SELECT body FROM audit WHERE seq = ?1", [seq], |row| row.get(0)).unwrap();
        owner.execute("UPDATE audit SET hash = ?2 WHERE seq = ?1", (seq, hex::encode(Sha256::digest(body)))).unwrap();
        assert_eq!(audit.fault(), Some(Fault::Edited(seq)));
    }
}

#[test]
fn a_kept_hash_shows_a_cut_that_the_file_cannot() {
    let audit = Audit::of(9);
    let head = audit.store.verify(None).unwrap().head;
    assert!(audit.store.verify(head.as_deref()).unwrap().is_sound());

    audit.tamper(
        "DELETE FROM audit WHERE seq = 9; REPLACE INTO audit_head SELECT 1, seq, hash FROM audit WHERE seq = 8",
    );
    assert_eq!(audit.fault(), None);
    assert!(!audit.store.verify(head.as_deref()).unwrap().is_sound());
}

#[test]
fn a_record_cannot_be_hidden_from_searches_by_way_of_the_index() {
    for change in ["DELETE FROM audit_index WHERE last = 256", "UPDATE audit_index SET keys = x'0000'"] {
        let audit = Audit::of(RECORDS);
        audit.tamper(change);
        assert_eq!(audit.fault(), Some(Fault::Misindexed(1)), "{change}");
    }
}

#[test]
fn a_pruned_chain_verifies_and_still_shows_what_else_is_removed() {
    let mut audit = Audit::of(RECORDS);
    for (before, removed, left) in [(1, 0, 600), (301, 300, 301), (601, 300, 2), (5000, 2, 1)] {
        assert_eq!(audit.store.prune(before, 1000, false).unwrap(), Pruned::Records(removed));
        let found = audit.store.verify(None).unwrap();
        assert_eq!((found.fault, found.records), (None, left));
    }

    let mut audit = Audit::of(9);
    assert_eq!(audit.store.prune(4, 1000, false).unwrap(), Pruned::Records(3));
    audit.tamper("DELETE FROM audit WHERE seq = 4");
    assert_eq!(audit.fault(), Some(Fault::Removed { from: 4, to: 4 }));
}

#[test]
fn a_prune_keeps_newer_records_when_the_clock_was_set_back() {
    let mut audit = Audit::of(5);
    audit.store.append(AuditEntry { time: 0, ..AuditEntry::default() }).unwrap();
    assert_eq!(audit.store.prune(3, 1000, false).unwrap(), Pruned::Records(2));
    assert_eq!(audit.store.search(&Filter::default()).unwrap(), [3, 4, 5, 6, 7]);
}

#[test]
fn a_prune_hides_no_fault() {
    let mut audit = Audit::of(9);
    audit.tamper("UPDATE audit SET hash = 'x' WHERE seq = 2");
    assert_eq!(audit.store.prune(5, 1000, false).unwrap(), Pruned::Refused(Fault::Edited(2)));
    assert_eq!(audit.store.prune(5, 1000, true).unwrap(), Pruned::Records(4));
    assert!(audit.store.records_at(&[10]).unwrap()[0].entry.why.ends_with("although record 2 was edited"));
}
