//! The file format, and what happens when the file cannot be used.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use warrant_store::{AuditEntry, Filter, Problem, Store};

fn scratch() -> (TempDir, PathBuf, Store) {
    let home = tempfile::tempdir().unwrap();
    let (path, store) = (home.path().join("warrant/warrant.db"), Store::at(home.path()));
    (home, path, store)
}

fn entry(session: &str, root: &str) -> AuditEntry {
    AuditEntry { session: session.to_owned(), root_session: root.to_owned(), ..AuditEntry::default() }
}

fn seqs(store: &Store, filter: Filter) -> Vec<i64> {
    store.records(&filter).unwrap().iter().map(|record| record.seq).collect()
}

/// Stores in use hold this text. If this test must change, they need a migration.
#[test]
fn the_text_of_a_record() {
    let (_home, path, mut store) = scratch();
    let time = 1_700_000_000_000;
    store.append(AuditEntry { time, turn: Some(2), rules: vec!["a.b".to_owned()], ..entry("s", "r") }).unwrap();

    let query = "SELECT body, hash, time FROM audit";
    let row = Connection::open(path).unwrap().query_row(query, [], |row| <(String, String, i64)>::try_from(row));
    let body = concat!(
        r#"{"seq":1,"prev":"0000000000000000000000000000000000000000000000000000000000000000","time":1700000000000,"#,
        r#""session":"s","rootSession":"r","turn":2,"call":"","workspace":"","tool":"","command":"","sha256":"","#,
        r#""escalation":null,"gate":"","risk":"","rules":["a.b"],"outcome":"","decidedBy":null,"cause":"","why":"","#,
        r#""answers":null}"#
    );
    assert_eq!(row.unwrap(), (body.to_owned(), hex::encode(Sha256::digest(body)), time));
}

#[test]
fn fields_and_words_of_a_later_release_do_not_stop_a_reader() {
    let (_home, path, mut store) = scratch();
    store.prepare().unwrap();
    let body = r#"{"seq":1,"prev":"","outcome":"new-word","newField":true}"#;
    Connection::open(path).unwrap().execute("INSERT INTO audit VALUES (1, ?1, 'abc')", [body]).unwrap();
    store.append(AuditEntry::default()).unwrap();

    let records = store.records(&Filter::default()).unwrap();
    assert_eq!((records[0].entry.outcome.as_str(), records[1].prev.as_str()), ("new-word", "abc"));
}

#[test]
fn rival_writers_make_one_chain_in_counter_order() {
    let (home, _, mut store) = scratch();
    store.prepare().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let mut store = Store::at(home.path());
                for time in (0..40).rev() {
                    // On a busy machine, a writer can run out of patience.
                    assert!((0..100_000).any(|_| store.append(AuditEntry { time, ..AuditEntry::default() }).is_ok()));
                }
            });
        }
    });

    assert_eq!(seqs(&store, Filter::default()), (1..=120).collect::<Vec<_>>());
    assert!(store.records(&Filter::default()).unwrap().windows(2).all(|pair| pair[1].prev == pair[0].hash));
}

#[test]
fn a_session_has_its_own_records_and_its_childrens() {
    let (_home, _, mut store) = scratch();
    for (session, root) in [("a", "a"), ("b", "b"), ("child", "a"), ("a", "a")] {
        store.append(entry(session, root)).unwrap();
    }
    let of =
        |session: &str, newest| seqs(&store, Filter { session: Some(session.to_owned()), newest, ..Filter::default() });

    assert_eq!(of("a", None), [1, 3, 4]);
    assert_eq!(of("a", Some(2)), [3, 4]);
    assert_eq!(of("child", None), [3]);
}

#[test]
fn records_can_only_be_dropped_from_the_start() {
    let (_home, path, mut store) = scratch();
    (0..4).for_each(|_| _ = store.append(AuditEntry::default()).unwrap());
    let other = Connection::open(path).unwrap();

    for change in ["UPDATE audit SET body = '{}'", "DELETE FROM audit WHERE seq = 2", "DELETE FROM audit"] {
        assert!(other.execute(change, []).is_err(), "{change}");
    }
    other.execute("DELETE FROM audit WHERE seq < 4", []).unwrap();
    assert_eq!(store.append(AuditEntry::default()).unwrap(), 5);
}

#[test]
fn the_log_of_a_lone_writer_does_not_grow() {
    let (_home, path, mut store) = scratch();
    (0..500).for_each(|_| _ = store.append(AuditEntry::default()).unwrap());
    // SQLite starts it afresh after 1,000 pages, and each record writes at least five.
    assert!(fs::metadata(path.with_extension("db-wal")).unwrap().len() < 1100 * 4096);
}

#[test]
fn reading_creates_nothing() {
    let (home, _, store) = scratch();
    assert_eq!(store.records(&Filter::default()).unwrap(), []);
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn only_the_owner_has_access() {
    use std::os::unix::fs::PermissionsExt;
    let (_home, path, mut store) = scratch();
    store.append(AuditEntry::default()).unwrap();
    let mode = |path: PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o777;

    assert_eq!(mode(path.parent().unwrap().to_owned()), 0o700);
    assert_eq!(["db", "db-wal", "db-shm"].map(|extension| mode(path.with_extension(extension))), [0o600; 3]);
}

#[test]
fn a_lock_is_waited_for_once_and_its_release_is_noticed() {
    let (_home, path, mut store) = scratch();
    store.append(AuditEntry::default()).unwrap();
    let rival = Connection::open(path).unwrap();
    rival.execute_batch("BEGIN EXCLUSIVE").unwrap();

    let start = Instant::now();
    assert!((0..20).all(|_| store.append(AuditEntry::default()).is_err()));
    assert!(start.elapsed() < Duration::from_secs(1), "twenty waits would take two seconds");
    drop(rival);
    assert_eq!(store.append(AuditEntry::default()).unwrap(), 2);
}

#[test]
fn a_newer_schema_is_refused_by_name_even_while_open() {
    let (_home, path, mut store) = scratch();
    store.prepare().unwrap();
    Connection::open(path).unwrap().pragma_update(None, "user_version", 7).unwrap();

    for error in [store.append(AuditEntry::default()).unwrap_err(), store.records(&Filter::default()).unwrap_err()] {
        assert!(error.to_string().contains("schema version 7"), "{error}");
    }
}

#[test]
fn a_damaged_or_foreign_file_is_left_as_it_is() {
    let (_home, path, mut store) = scratch();
    fs::create_dir(path.parent().unwrap()).unwrap();
    Connection::open(&path).unwrap().execute_batch("CREATE TABLE theirs (x)").unwrap();
    assert!(matches!(store.prepare().unwrap_err().problem, Problem::Foreign));

    for content in [fs::read(&path).unwrap(), b"Not a database.\n".repeat(100)] {
        fs::write(&path, &content).unwrap();
        assert!(store.append(AuditEntry::default()).is_err());
        assert_eq!(fs::read(&path).unwrap(), content);
    }
    fs::remove_file(&path).unwrap();
    assert_eq!(store.append(AuditEntry::default()).unwrap(), 1);
}

#[cfg(unix)]
#[test]
fn a_reader_follows_the_file_that_is_there_now() {
    let (home, path, reader) = scratch();
    let mut writer = Store::at(home.path());
    for expected in [vec![1], vec![1, 2]] {
        writer.append(AuditEntry::default()).unwrap();
        assert_eq!(seqs(&reader, Filter::default()), expected);
    }
    drop(writer);

    fs::remove_dir_all(path.parent().unwrap()).unwrap();
    Store::at(home.path()).append(AuditEntry::default()).unwrap();
    assert_eq!(seqs(&reader, Filter::default()), [1]);
    fs::write(&path, b"Not a database.\n".repeat(100)).unwrap();
    assert!(reader.records(&Filter::default()).is_err());
}

#[cfg(unix)]
#[test]
fn records_do_not_vanish_into_a_deleted_file() {
    for whole_folder in [true, false] {
        let (_home, path, mut store) = scratch();
        store.append(entry("old", "old")).unwrap();
        if whole_folder { fs::remove_dir_all(path.parent().unwrap()) } else { fs::remove_file(&path) }.unwrap();
        store.append(entry("new", "new")).unwrap();

        let records = store.records(&Filter::default()).unwrap();
        assert_eq!(records.iter().map(|record| &record.entry.session).collect::<Vec<_>>(), ["new"]);
    }
}
