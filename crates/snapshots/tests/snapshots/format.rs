//! What a released version stored can still be undone. A fixture is never written again.

use std::fs;
use std::path::Path;

use warrant_snapshots::{Error, Limits, Selection};

use crate::project::{ALL, Project, request};

/// The fixture's paths are absolute, so it can be opened only here.
const HOME: &str = "/tmp/dsh-warrant-snapshots-format-1";
const FOR_EVER: Limits = Limits { file_bytes: 1 << 20, total_bytes: 1 << 30, age_ms: i64::MAX };

#[test]
fn format_1_brings_back_a_deleted_workspace() {
    let home = Path::new(HOME);
    let turn = fs::File::create(home.with_extension("lock")).unwrap();
    turn.lock().unwrap();
    crate::project::remove(home);
    fs::create_dir_all(home.join("store")).unwrap();
    fs::write(home.join("store/snapshots.db"), include_bytes!("../fixtures/format-1.db")).unwrap();
    let project = Project::at(home, FOR_EVER);

    let lost: Vec<_> = project.changes().into_iter().map(|change| change.lost).collect();
    assert_eq!(lost, [vec![".git", "README.md", "草稿.txt"], vec!["branch side"]]);
    assert_eq!(project.undo(ALL).refs, ["branch side"]);
    assert_eq!(
        ["README.md", "草稿.txt", "link"].map(|path| project.read(path)),
        ["committed\n", "draft\r\n", "committed\n"]
    );
    assert_eq!(project.git("log --format=%s side"), "side\nfirst");
    project.git("fsck --full");
    crate::project::remove(home);
}

#[test]
fn a_newer_format_is_left_alone() {
    let project = Project::new();
    project.call(|| project.write("a", "first"));
    rusqlite::Connection::open(project.home.join("store/snapshots.db"))
        .unwrap()
        .pragma_update(None, "user_version", 2)
        .unwrap();

    assert!(matches!(project.try_undo(&request(Selection::Turn)), Err(Error::Newer(2))));
}
