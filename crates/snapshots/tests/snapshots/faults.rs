//! Kills, full disks and damage. Nothing that was saved is lost, and no file is left half written.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use warrant_snapshots::{Error, Limits, Selection};

use crate::project::{ALL, Project, act, destroying, noise, request};

const FILES: u64 = 40;
const BYTES: usize = 300_000;

/// Not a test by itself: [`start`] runs it in a process of its own.
#[test]
#[ignore = "the other process of the tests here"]
fn other_process() {
    let (Some(home), Ok(job)) = (std::env::var_os("SNAPSHOTS_HOME"), std::env::var("SNAPSHOTS_JOB")) else { return };
    let project = Project::at(Path::new(&home), Limits::default());
    match job.as_str() {
        "undo" => drop(project.undo(ALL)),
        "uncopied" => assert_eq!(project.snapshots.uncopied(&project.root, &[destroying(&project.path("0"))]), ["0"]),
        _ => drop(project.call(|| ())),
    }
}

/// `limit` is in blocks of 512 bytes. Writing past it fails, as on a full disk.
fn start(project: &Project, job: &str, limit: &str) -> Child {
    let script = format!("trap '' XFSZ; ulimit -f {limit}; exec \"$0\" faults::other_process --exact --ignored");
    let mut command = Command::new("sh");
    command.args(["-c", &script]).arg(std::env::current_exe().unwrap()).stdout(Stdio::null()).stderr(Stdio::null());
    command.env("SNAPSHOTS_HOME", &project.home).env("SNAPSHOTS_JOB", job).spawn().unwrap()
}

fn fill(project: &Project, version: u64) {
    (0..FILES).for_each(|index| project.write(&index.to_string(), noise(version * FILES + index, BYTES)));
}

/// How many files have each version. Any other content fails.
fn census<const N: usize>(project: &Project, versions: [u64; N]) -> [u64; N] {
    let mut counts = [0; N];
    for index in 0..FILES {
        let bytes = fs::read(project.path(&index.to_string())).unwrap();
        counts[versions.iter().position(|version| bytes == noise(version * FILES + index, BYTES)).unwrap()] += 1;
    }
    counts
}

fn kill_when(mut child: Child, is_due: impl Fn() -> bool) {
    while !is_due() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(100));
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

/// A file named `earlier` was deleted by the call whose number this returns.
fn with_earlier_change() -> (Project, Selection) {
    let project = Project::new();
    project.write("earlier", "saved");
    let number = project.call(|| project.remove("earlier")).unwrap().number;
    (project, Selection::Change(number))
}

#[test]
fn a_kill_in_the_middle_of_a_snapshot_loses_nothing() {
    let (project, earlier) = with_earlier_change();
    let size = |name| fs::metadata(project.home.join("store").join(name)).unwrap().len();
    let mut interrupted = 0;
    for version in 1..=3 {
        fill(&project, version);
        let due = size("snapshots.db") + version * 1_000_000;
        kill_when(start(&project, "call", "unlimited"), || size("snapshots.db") > due);
        interrupted += u32::from(size("snapshots.db-journal") > 0);
        project.call(|| ());
    }

    assert!(interrupted > 0);
    project.undo(earlier);
    assert_eq!((project.read("earlier"), census(&project, [3])), ("saved".to_owned(), [FILES]));
}

#[test]
fn a_kill_in_the_middle_of_an_undo_leaves_whole_files_and_the_next_finishes() {
    let project = Project::new();
    fill(&project, 0);
    let before = project.picture();
    project.call(|| fill(&project, 1));

    let first = noise(0, BYTES);
    kill_when(start(&project, "undo", "unlimited"), || fs::read(project.path("0")).unwrap() == first);
    assert!(census(&project, [0, 1])[0] > 0);
    project.undo(ALL);
    assert!(project.picture() == before);
    assert_eq!(fs::read_dir(project.home.join("store/running")).unwrap().count(), 0);
    assert!(!project.home.join("store/tmp").exists());
}

#[test]
fn a_call_whose_process_died_can_be_undone() {
    let project = Project::new();
    ["a", "b"].iter().for_each(|path| project.write(path, "first"));
    let running = project.snapshots.begin(&project.root, &act("session")).unwrap().running;
    project.remove("a");
    assert!(matches!(project.try_undo(&request(Selection::Change(running.number))), Err(Error::StillRunning(_))));
    project.remove("b");
    drop(running);
    project.write("later", "the user's");

    Project::at(&project.home, Limits::default()).undo(ALL);
    assert_eq!(["a", "b", "later"].map(|path| project.read(path)), ["first", "first", "the user's"]);
}

#[test]
fn with_no_room_to_write_a_snapshot_fails_says_what_is_at_stake_and_loses_nothing() {
    let (project, earlier) = with_earlier_change();
    fill(&project, 0);

    assert!(!start(&project, "call", "1000").wait().unwrap().success());
    assert!(start(&project, "uncopied", "1000").wait().unwrap().success());
    project.undo(earlier);
    assert_eq!(project.read("earlier"), "saved");

    project.call(|| fill(&project, 1));
    assert!(!start(&project, "undo", "100").wait().unwrap().success());
    assert_eq!(census(&project, [1]), [FILES]);
}

#[test]
fn a_copy_that_does_not_match_its_hash_changes_no_file() {
    let project = Project::new();
    project.write("a", "sound");
    project.write("z", "to be damaged");
    project.call(|| ["a", "z"].map(|path| project.remove(path)));
    let database = rusqlite::Connection::open(project.home.join("store/snapshots.db")).unwrap();
    assert_eq!(database.execute("UPDATE contents SET bytes = x'00' WHERE bytes = ?1", [b"to be damaged"]), Ok(1));

    assert!(matches!(project.try_undo(&request(ALL)), Err(Error::Damaged(path)) if path == project.path("z")));
    assert_eq!(project.read("a"), "(missing)");
}
