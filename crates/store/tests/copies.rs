//! Backups, copies that were made by hand, and folders that are shared over a network.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tempfile::TempDir;
use warrant_store::{AuditEntry, Filter, Problem, Store};

fn file(home: &Path, name: &str) -> PathBuf {
    home.join("warrant").join(name)
}

/// A store that is in use, with 20 records in its log.
fn in_use() -> (TempDir, Store) {
    let home = tempfile::tempdir().unwrap();
    let mut store = Store::at(home.path());
    store.prepare().unwrap();
    (0..20).for_each(|_| _ = store.append(AuditEntry::default()).unwrap());
    (home, store)
}

fn copy_of(home: &Path, names: &[&str]) -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    fs::create_dir(copy.path().join("warrant")).unwrap();
    names.iter().for_each(|name| _ = fs::copy(file(home, name), file(copy.path(), name)).unwrap());
    copy
}

fn verified(home: &Path) -> Result<i64, Problem> {
    let found = Store::at(home).verify(None).map_err(|error| error.problem)?;
    assert!(found.is_sound());
    Ok(found.records)
}

#[test]
fn the_main_file_alone_verifies_only_if_it_is_whole() {
    let (home, mut store) = in_use();
    let alone = || verified(copy_of(home.path(), &["warrant.db"]).path());
    assert!(matches!(alone(), Err(Problem::PartedFromLog)));
    assert_eq!(verified(copy_of(home.path(), &["warrant.db", "warrant.db-wal"]).path()).unwrap(), 20);

    // Another writer comes and goes, and this one goes on.
    Store::at(home.path()).append(AuditEntry::default()).unwrap();
    assert_eq!(alone().unwrap(), 21);
    store.append(AuditEntry::default()).unwrap();
    store.append(AuditEntry::default()).unwrap();
    assert!(matches!(alone(), Err(Problem::PartedFromLog)));

    drop(store);
    assert_eq!(alone().unwrap(), 23);
}

#[test]
fn a_backup_of_a_store_in_use_is_whole_and_can_be_restored() {
    let (home, store) = in_use();
    let backup = tempfile::tempdir().unwrap();
    assert_eq!(store.back_up(backup.path()).unwrap(), store.verify(None).unwrap());
    assert!(store.back_up(backup.path()).unwrap_err().to_string().contains("replaces nothing"));
    assert!(store.back_up(home.path()).is_err());

    let restored = copy_of(backup.path(), &["warrant.db"]);
    assert_eq!(Store::at(restored.path()).append(AuditEntry::default()).unwrap(), 21);
    assert_eq!(verified(restored.path()).unwrap(), 21);
}

#[test]
fn there_is_no_backup_of_no_store_or_of_half_a_one() {
    let ((home, _store), backup) = (in_use(), tempfile::tempdir().unwrap());
    for names in [&[][..], &["warrant.db"]] {
        assert!(Store::at(copy_of(home.path(), names).path()).back_up(backup.path()).is_err());
        assert!(!file(backup.path(), "warrant.db").exists());
    }
}

#[test]
fn a_folder_that_any_machine_reaches_over_a_network_has_no_log() {
    let (home, store) = in_use();
    let earlier = copy_of(home.path(), &["warrant.db", "warrant.db-wal"]);
    drop(store);
    fs::write(file(earlier.path(), "warrant.network"), "").unwrap();

    let mut writers = [(); 2].map(|()| Store::at(earlier.path()));
    for seq in 21..=24 {
        assert_eq!(writers[seq % 2].append(AuditEntry::default()).unwrap(), seq as i64);
    }
    assert!(["warrant.db-wal", "warrant.db-shm"].iter().all(|name| !file(earlier.path(), name).exists()));
    assert_eq!(verified(earlier.path()).unwrap(), 24);
    assert_eq!(verified(copy_of(earlier.path(), &["warrant.db"]).path()).unwrap(), 24);
}

#[cfg(unix)]
#[test]
fn records_do_not_vanish_into_a_deleted_log() {
    for name in ["warrant.db-wal", "warrant.db-shm"] {
        let (home, mut store) = in_use();
        let reader = Store::at(home.path());
        assert!(reader.verify(None).unwrap().is_sound());
        fs::remove_file(file(home.path(), name)).unwrap();
        assert!(store.append(AuditEntry::default()).is_err());

        drop(reader);
        let seq = store.append(AuditEntry { call: "after".to_owned(), ..AuditEntry::default() }).unwrap();
        let copy = copy_of(home.path(), &["warrant.db", "warrant.db-wal"]);
        let newest = Store::at(copy.path()).records(&Filter::default()).unwrap().pop().unwrap();
        assert_eq!((newest.seq, &*newest.entry.call), (seq, "after"));
    }
}

#[test]
fn a_copy_that_sqlite_made_verifies() {
    let ((home, _store), copy) = (in_use(), copy_of(Path::new(""), &[]));
    let other = Connection::open(file(home.path(), "warrant.db")).unwrap();
    other.execute("VACUUM INTO ?1", [file(copy.path(), "warrant.db").to_str()]).unwrap();
    assert_eq!(verified(copy.path()).unwrap(), 20);
}
