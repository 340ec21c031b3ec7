//! Snapshots stay within their limits, and say what they do not cover.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use warrant_snapshots::{Act, Error, Hindrance, Limits, Selection};

use crate::project::{ALL, Project, act, destroying, left, noise, request};

const SMALL: Limits = Limits { file_bytes: 100_000, total_bytes: 1_000_000, age_ms: 60_000 };

#[test]
fn a_file_that_is_too_large_is_named_before_it_goes_unless_it_is_committed() {
    let project = Project::within(SMALL);
    project.write("data/committed", noise(1, 200_000));
    project.git("init -q");
    project.commit("first");
    ["data/large", "other/large"].iter().for_each(|path| project.write(path, noise(2, 200_000)));
    project.write("data/small", "small");
    let uncopied = |path| project.snapshots.uncopied(&project.root, &[destroying(&project.path(path))]);

    assert_eq!(uncopied("data"), ["data/large"]);
    assert_eq!(uncopied("**/large"), ["data/large", "other/large"]);
    assert_eq!([uncopied("data/small"), uncopied("**/*.pyc")].concat(), [""; 0]);

    let change = project.call(|| project.remove("data")).unwrap();
    assert_eq!((change.lost.len(), change.lost_for_good), (2, vec!["data/large".to_owned()]));
    assert_eq!(left(&project.undo(ALL)), [("data/committed", Hindrance::NoCopy), ("data/large", Hindrance::NoCopy)]);
    assert_eq!(project.read("data/small"), "small");
}

#[test]
fn the_oldest_go_first() {
    let project = Project::within(SMALL);
    let numbers: Vec<_> =
        (0..40).map(|round| project.call(|| project.write("a", noise(round, 90_000))).unwrap().number).collect();

    assert!(project.store_bytes() < SMALL.total_bytes * 11 / 10, "{}", project.store_bytes());
    assert!(matches!(project.try_undo(&request(Selection::Change(numbers[0]))), Err(Error::Expired(_))));
    assert!(matches!(project.try_undo(&request(ALL)), Err(Error::PartlyExpired)));
    project.undo(Selection::Change(numbers[39]));
    assert_eq!(fs::read(project.path("a")).unwrap(), noise(38, 90_000));
}

#[test]
fn old_changes_go_with_their_contents() {
    let project = Project::within(Limits { age_ms: 200, ..SMALL });
    project.write("secret", noise(0, 90_000));
    let number = project.call(|| project.remove("secret")).unwrap().number;
    let before = project.store_bytes();
    std::thread::sleep(Duration::from_millis(250));

    project.call(|| ());
    assert!(project.store_bytes() < before - 80_000);
    assert!(matches!(project.try_undo(&request(Selection::Change(number))), Err(Error::Expired(_))));
}

#[test]
fn of_a_workspace_that_is_too_large_what_a_call_names_is_saved() {
    for is_home in [false, true] {
        let mut project = Project::within(SMALL);
        (0..20).for_each(|index| project.write(&format!("bulk/{index}"), noise(index, 90_000)));
        project.write("notes/a", "first");
        let [bulk, notes] = ["bulk", "notes"].map(|path| project.path(path));
        if is_home {
            project.root = project.home.clone();
        }

        let begun = project
            .snapshots
            .begin(&project.root, &Act { places: vec![destroying(&notes)], ..act("session") })
            .unwrap();
        assert_eq!((begun.uncopied.len(), begun.not_covered), (0, vec![project.root.display().to_string()]));
        fs::remove_dir_all(&notes).unwrap();
        project.snapshots.end(begun.running).unwrap();
        project.undo(ALL);
        assert_eq!(fs::read(notes.join("a")).unwrap(), b"first");
        assert_eq!(project.snapshots.uncopied(&project.root, &[destroying(&bulk)]).len(), 1);
        assert!(project.store_bytes() < 200_000);
    }
}

#[test]
fn a_call_that_makes_too_much_still_has_its_deletions_seen() {
    let project = Project::within(SMALL);
    project.write("a", "first");
    project.call(|| {
        project.remove("a");
        (0..20).for_each(|index| project.write(&format!("bulk/{index}"), noise(index, 90_000)));
    });

    assert_eq!(left(&project.undo(ALL)), [("bulk", Hindrance::NotSaved)]);
    assert_eq!(project.read("a"), "first");
}

#[test]
fn only_its_owner_can_read_the_store() {
    let project = Project::new();
    project.call(|| project.write("a", "first"));

    let mode = |path| fs::metadata(project.home.join(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!(["store", "store/snapshots.db", "store/large"].map(mode), [0o700, 0o600, 0o700]);
}

#[test]
fn a_workspace_that_has_outgrown_the_limit_keeps_its_recent_changes() {
    let project = Project::within(SMALL);
    project.write("notes", "first");
    for round in 0..3 {
        project.call(|| {
            (0..5).for_each(|index| project.write(&format!("{round}/{index}"), noise(round * 5 + index, 90_000)))
        });
    }
    let number = project.call(|| project.remove("notes")).unwrap().number;
    project.call(|| ());

    assert!(!project.snapshots.history(&project.root, 0, 1).unwrap().not_covered.is_empty());
    project.undo(Selection::Change(number));
    assert_eq!(project.read("notes"), "first");
}

#[test]
fn a_named_file_is_saved_even_if_a_named_folder_around_it_is_too_large() {
    let project = Project::within(SMALL);
    (0..20).for_each(|index| project.write(&format!("../bulk/{index}"), noise(index, 90_000)));
    let places = ["bulk", "bulk/7"].map(|path| destroying(&project.home.join(path))).into();
    project.call_as(&Act { places, ..act("session") }, || project.remove("../bulk/7"));

    project.undo(ALL);
    assert_eq!(fs::read(project.home.join("bulk/7")).unwrap(), noise(7, 90_000));
}
