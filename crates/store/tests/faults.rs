//! Real processes that compete, die and run out of room, and files that get damaged.
#![cfg(unix)]

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use tempfile::TempDir;
use warrant_store::{AuditEntry, Filter, Store};

const PAGE_BYTES: u64 = 4096;

fn entry(call: &str) -> AuditEntry {
    AuditEntry { call: call.to_owned(), command: "make test ".repeat(40), ..AuditEntry::default() }
}

/// As a search of the folder does. Each close drops the POSIX locks that this process has on that file.
fn read_every_file(home: &Path) {
    for entry in fs::read_dir(home.join("warrant")).into_iter().flatten().flatten() {
        _ = fs::File::open(entry.path()).and_then(|mut file| file.read(&mut [0; 64]));
    }
    thread::sleep(Duration::from_micros(50));
}

/// Says `begin` before each append, and then `stored <seq> <call>` or `failed <why>`.
#[test]
#[ignore = "the other tests run this as a process"]
fn writer() {
    let Ok(attempts) = env::var("WRITER_ATTEMPTS") else { return };
    let mut store = Store::at(Path::new(&env::var("WRITER_HOME").unwrap()));
    if env::var("WRITER_READS_ITS_FOLDER").is_ok() {
        let home = PathBuf::from(env::var("WRITER_HOME").unwrap());
        thread::spawn(move || {
            loop {
                read_every_file(&home);
            }
        });
    }
    for attempt in 0..attempts.parse::<u32>().unwrap() {
        let call = format!("{}-{attempt}", std::process::id());
        eprintln!("begin");
        let said = match store.append(entry(&call)) {
            Ok(seq) => format!("stored {seq} {call}\n"),
            Err(error) => {
                // Like DSH, which comes back with its next call.
                thread::sleep(Duration::from_millis(2));
                format!("failed {error}\n")
            }
        };
        // In one piece, so that a kill cannot tear it.
        eprint!("{said}");
    }
}

/// `limits` is shell text that runs first.
fn start_writer(home: &Path, attempts: u32, limits: &str) -> Child {
    Command::new("sh")
        .args(["-c", &format!(r#"{limits} exec "$0" faults::writer --exact --ignored --nocapture"#)])
        .arg(env::current_exe().unwrap())
        .env("WRITER_HOME", home)
        .env("WRITER_ATTEMPTS", attempts.to_string())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn said_by(writer: Child) -> String {
    let output = writer.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    said
}

/// Checks the chain, and that it has every record that was acknowledged. Returns how many those are.
fn assert_nothing_lost(home: &Path, said: &str) -> usize {
    let store = Store::at(home);
    assert_eq!(store.verify(None).unwrap().fault, None);
    let records = store.records(&Filter::default()).unwrap();
    let calls: HashMap<_, _> = records.iter().map(|record| (record.seq.to_string(), &*record.entry.call)).collect();
    let acknowledged: Vec<_> = said.lines().filter_map(|line| line.strip_prefix("stored ")?.split_once(' ')).collect();
    for (seq, call) in &acknowledged {
        assert_eq!(calls.get(*seq), Some(call), "record {seq}");
    }
    println!("{} acknowledged, {} stored, {} refused", acknowledged.len(), calls.len(), said.matches("failed").count());
    acknowledged.len()
}

#[test]
fn four_processes_create_and_share_one_chain() {
    let home = tempfile::tempdir().unwrap();
    let writers = [(); 4].map(|()| start_writer(home.path(), 500, ""));
    let said = writers.map(said_by).concat();

    // A writer that is kept waiting gives up, and says so.
    assert!(said.lines().filter(|line| line.starts_with("failed")).all(|line| line.contains("locked")), "{said}");
    let acknowledged = assert_nothing_lost(home.path(), &said);
    assert!(acknowledged >= 500);
    assert_eq!(Store::at(home.path()).search(&Filter::default()).unwrap().len(), acknowledged);
}

#[test]
fn two_writers_lose_nothing_while_their_own_processes_or_a_third_read_every_file() {
    let own = "export WRITER_READS_ITS_FOLDER=1;";
    for (limits, is_network) in [("", false), (own, false), (own, true)] {
        let home = tempfile::tempdir().unwrap();
        if is_network {
            fs::create_dir(home.path().join("warrant")).unwrap();
            fs::write(home.path().join("warrant/warrant.network"), "").unwrap();
        }
        let (path, attempts) = (home.path(), if is_network { 10 } else { 100 });
        let said = thread::scope(|scope| {
            // One stays, and the other comes and goes.
            let writers = [
                scope.spawn(move || said_by(start_writer(path, 6 * attempts, limits))),
                scope.spawn(move || (0..6).map(|_| said_by(start_writer(path, attempts, limits))).collect()),
            ];
            while !writers.iter().all(|writer| writer.is_finished()) {
                read_every_file(path);
            }
            writers.map(|writer| writer.join().unwrap()).concat()
        });

        assert!(said.lines().filter(|line| line.starts_with("failed")).all(|line| line.contains("locked")), "{said}");
        assert!(assert_nothing_lost(path, &said) >= attempts as usize);
    }
}

/// Any SQLite that takes itself for the last to close a database deletes the log.
#[test]
#[ignore = "another test runs this as a process"]
fn other_program() {
    let Ok(path) = env::var("OTHER_PROGRAM_OPENS") else { return };
    rusqlite::Connection::open(path).unwrap().query_row("SELECT count(*) FROM audit", [], |_| Ok(())).unwrap();
}

#[test]
fn a_writer_that_has_read_its_own_folder_keeps_its_log_from_other_programs() {
    let home = tempfile::tempdir().unwrap();
    let (mut store, mut said) = (Store::at(home.path()), String::new());
    for round in 0..5 {
        said += &format!("stored {} {round}\n", store.append(entry(&round.to_string())).unwrap());
        read_every_file(home.path());
        said += &said_by(start_writer(home.path(), 2, ""));

        let mut other = Command::new(env::current_exe().unwrap());
        other.args(["faults::other_program", "--exact", "--ignored"]);
        other.env("OTHER_PROGRAM_OPENS", home.path().join("warrant/warrant.db"));
        assert!(other.output().unwrap().status.success());
        assert!(home.path().join("warrant/warrant.db-wal").exists());
    }
    assert_eq!(assert_nothing_lost(home.path(), &said), 15);
}

#[test]
fn a_hundred_kills_in_the_middle_of_writes() {
    let home = tempfile::tempdir().unwrap();
    let (mut said, mut kills, mut in_mid_write) = (String::new(), 0, 0);
    while in_mid_write < 100 {
        assert!(kills < 2000, "too few kills hit a write");
        let mut writer = start_writer(home.path(), u32::MAX, "");
        let mut lines = BufReader::new(writer.stderr.take().unwrap());
        // Some die while they open the store and recover from the kill before, the others later.
        for _ in 0..=kills % 20 {
            lines.read_line(&mut said).unwrap();
        }
        thread::sleep(Duration::from_micros(kills * 37 % 500));
        writer.kill().unwrap();
        writer.wait().unwrap();
        lines.read_to_string(&mut said).unwrap();
        kills += 1;
        in_mid_write += u32::from(said.ends_with("begin\n"));
    }

    println!("{kills} kills, {in_mid_write} in the middle of a write");
    assert!(!said.contains("failed"), "{said}");
    assert!(assert_nothing_lost(home.path(), &said) >= 100);
}

/// A limit on the size of files stands in for the disk, as mounting a small one takes privileges.
#[test]
fn a_full_disk_refuses_records_and_loses_none() {
    for blocks in [0, 10, 100, 500] {
        let home = tempfile::tempdir().unwrap();
        let said = said_by(start_writer(home.path(), 100, &format!("trap '' XFSZ; ulimit -f {blocks};")));
        assert!(said.contains("failed cannot use the audit store"), "{said}");

        let with_room = said_by(start_writer(home.path(), 5, ""));
        assert!(!with_room.contains("failed"), "{with_room}");
        assert_nothing_lost(home.path(), &(said + &with_room));
    }
}

#[test]
fn damage_to_any_page_is_reported_or_harms_no_record() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("warrant/warrant.db");
    said_by(start_writer(home.path(), 300, ""));
    let whole = fs::read(&path).unwrap();
    let records = Store::at(home.path()).records(&Filter::default()).unwrap();

    let (pages, mut reported) = (whole.len() as u64 / PAGE_BYTES, 0);
    for page in 0..pages {
        fs::write(&path, &whole).unwrap();
        let file = OpenOptions::new().write(true).open(&path).unwrap();
        file.write_all_at(&[0xa5; PAGE_BYTES as usize], page * PAGE_BYTES).unwrap();
        let damaged = fs::read(&path).unwrap();

        let store = Store::at(home.path());
        if store.verify(None).is_ok_and(|found| found.is_sound()) {
            assert_eq!(store.records(&Filter::default()).unwrap(), records, "page {page}");
        } else {
            reported += 1;
        }
        assert_eq!(fs::read(&path).unwrap(), damaged);
    }
    println!("{reported} of {pages} damaged pages reported");
    assert_eq!(reported, pages);
}

/// Damages a store that is in use, with records in its log.
fn damaged_in_use(damage: impl Fn(Vec<u8>) -> Vec<u8>) -> (TempDir, Store, Vec<u8>) {
    let home = tempfile::Builder::new().prefix("50% #1?").tempdir().unwrap();
    let path = home.path().join("warrant/warrant.db");
    said_by(start_writer(home.path(), 100, ""));
    let mut store = Store::at(home.path());
    (0..10).for_each(|_| _ = store.append(entry("before")).unwrap());
    let damaged = damage(fs::read(&path).unwrap());
    fs::write(&path, &damaged).unwrap();
    (home, store, damaged)
}

#[test]
fn a_file_that_is_emptied_or_overwritten_while_in_use_is_left_as_it_is() {
    for content in [Vec::new(), b"Not a database.\n".repeat(1000)] {
        let (home, mut store, damaged) = damaged_in_use(|_| content.clone());
        assert!(store.append(entry("after")).is_err() && store.verify(None).is_err());
        drop(store);
        assert!(fs::read(home.path().join("warrant/warrant.db")).unwrap() == damaged);
    }
}

#[test]
fn a_file_that_is_cut_short_while_in_use_never_verifies_again() {
    let (home, mut store, _) = damaged_in_use(|whole| whole[..whole.len() / 2].to_vec());
    // It succeeds if the log has every page that it needs.
    _ = store.append(entry("after"));
    drop(store);
    assert!(!Store::at(home.path()).verify(None).is_ok_and(|found| found.is_sound()));
}
