//! Retention, and the space that a prune gives back.

use std::path::Path;

use rusqlite::Connection;
use tempfile::TempDir;
use warrant_store::{AuditEntry, Fault, Pruned, Store};

const RECORDS: i64 = 600;

/// Each record's time is its `seq`. Nothing has the store open.
fn filled_home() -> TempDir {
    let home = tempfile::tempdir().unwrap();
    let mut store = Store::at(home.path());
    for time in 1..=RECORDS {
        store.append(AuditEntry { time, why: "word ".repeat(600), ..AuditEntry::default() }).unwrap();
    }
    home
}

fn run(home: &Path, sql: &str) {
    Connection::open(home.join("warrant/warrant.db")).unwrap().execute_batch(sql).unwrap();
}

fn size(home: &Path) -> u64 {
    home.join("warrant/warrant.db").metadata().unwrap().len()
}

/// As a running DSH has it.
fn in_use(home: &Path) -> Store {
    let mut store = Store::at(home);
    store.append(AuditEntry { time: 1000, ..AuditEntry::default() }).unwrap();
    store
}

fn prune_and_shrink(home: &Path, before: i64) -> bool {
    let mut store = Store::at(home);
    assert!(matches!(store.prune(before, 1000, false).unwrap(), Pruned::Records(_)));
    store.shrink().unwrap()
}

fn assert_works(mut store: Store) {
    store.append(AuditEntry { time: 1000, ..AuditEntry::default() }).unwrap();
    assert!(store.verify(None).unwrap().is_sound());
}

#[test]
fn the_file_shrinks_while_another_writer_has_it_open() {
    let home = filled_home();
    let (writer, full) = (in_use(home.path()), size(home.path()));

    assert!(prune_and_shrink(home.path(), RECORDS - 10));
    assert!(size(home.path()) < full / 10);
    assert_works(writer);
}

#[test]
fn a_store_of_an_earlier_release_is_rebuilt_only_while_nothing_else_has_it_open() {
    let home = filled_home();
    run(home.path(), "PRAGMA auto_vacuum = NONE; VACUUM");
    let (writer, full) = (in_use(home.path()), size(home.path()));

    assert!(!prune_and_shrink(home.path(), RECORDS / 2));
    assert!(size(home.path()) >= full);
    assert_works(writer);

    assert!(prune_and_shrink(home.path(), 0));
    assert!(size(home.path()) < full * 6 / 10);

    let writer = in_use(home.path());
    assert!(prune_and_shrink(home.path(), RECORDS - 10), "it needs no second rebuild");
    assert!(size(home.path()) < full / 10);
    assert_works(writer);
}

#[test]
fn records_expire_only_once_the_oldest_is_due() {
    let home = filled_home();
    let full = size(home.path());

    assert_eq!(Store::at(home.path()).expire(RECORDS, 1, 1000).unwrap(), Pruned::Records(0));
    assert_eq!(Store::at(home.path()).expire(RECORDS, 2, 1000).unwrap(), Pruned::Records(RECORDS - 1));
    assert!(size(home.path()) < full / 10);
    assert_works(Store::at(home.path()));
}

#[test]
fn expiry_hides_no_fault() {
    let home = filled_home();
    run(home.path(), "DROP TRIGGER audit_is_never_edited; UPDATE audit SET hash = 'x' WHERE seq = 2");

    assert_eq!(Store::at(home.path()).expire(100, 50, 1000).unwrap(), Pruned::Refused(Fault::Edited(2)));
}
