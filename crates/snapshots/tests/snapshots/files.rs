//! What is saved, what counts as lost, and what an undo touches.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use warrant_snapshots::{Act, Error, Hindrance, Origin, Request, Selection};

use crate::project::{ALL, Project, act, destroying, left, request};

#[test]
fn ignored_files_are_saved_unless_they_are_build_output() {
    let project = Project::committed(&[(".gitignore", ".env\ndist/\nnode_modules/\n"), ("src/a", "a")]);
    [".env", "dist/built", "dist/tracked", "node_modules/x"].iter().for_each(|path| project.write(path, path));
    project.git("add -f dist/tracked");

    let change = project.call(|| [".env", "dist", "node_modules"].map(|path| project.remove(path))).unwrap();
    project.undo(ALL);

    assert_eq!(change.lost, [".env", "dist/tracked"]);
    let found = [".env", "dist/tracked", "dist/built", "node_modules/x"].map(|path| project.read(path));
    assert_eq!(found, [".env", "dist/tracked", "(missing)", "(missing)"]);
}

#[test]
fn output_that_comes_into_sight_is_not_taken_for_the_calls_work() {
    let project = Project::committed(&[(".gitignore", "dist/\nnode_modules/\n")]);
    ["dist/built", "node_modules/x"].iter().for_each(|path| project.write(path, "kept"));
    let before = project.picture();

    assert_eq!(project.call(|| project.remove(".gitignore")).unwrap().files, [".gitignore"]);
    project.undo(ALL);
    assert_eq!(project.picture(), before);
}

#[test]
fn only_content_that_is_nowhere_else_is_lost() {
    let project = Project::committed(&[
        ("clean", "clean\n"),
        ("dirty", "old\n"),
        (".gitattributes", "crlf eol=crlf\n"),
        ("crlf", "a\r\n"),
    ]);
    ["dirty", "moved", "grown", "replaced"].iter().for_each(|path| project.write(path, path));
    let none = [""; 0];

    assert_eq!(project.lost(|| ["clean", "crlf"].map(|path| project.remove(path))), none);
    assert_eq!(project.lost(|| fs::rename(project.path("moved"), project.path("here"))), none);
    assert_eq!(project.lost(|| project.write("grown", "grown and more")), none);
    assert_eq!(project.lost(|| project.git("stash -u")), none);
    assert_eq!(project.lost(|| project.git("stash pop")), none);
    assert_eq!(project.lost(|| project.write("replaced", "x")), ["replaced"]);
    assert_eq!(project.lost(|| project.git("checkout -- dirty")), ["dirty"]);

    let edit = Act { is_edit: true, places: vec![destroying(&project.path("here"))], ..act("session") };
    assert_eq!(project.call_as(&edit, || project.write("here", "edited")).unwrap().lost, none);
    assert_eq!(project.call_as(&edit, || project.remove("here")).unwrap().lost, ["here"]);
}

#[test]
fn a_file_that_someone_else_changed_is_left_unless_forced() {
    let project = Project::new();
    ["later", "between", "untouched"].iter().for_each(|path| project.write(path, "first"));
    project.call(|| ["later", "between", "made/a"].map(|path| project.write(path, "agent")));
    project.write("between", "user");
    project.call(|| project.remove("between"));
    ["later", "untouched", "made/b"].iter().for_each(|path| project.write(path, "user"));
    let all = || ["later", "between", "untouched", "made/a", "made/b"].map(|path| project.read(path));

    let plan = project.undo(ALL);
    let expected =
        [("between", Hindrance::ChangedSince), ("later", Hindrance::ChangedSince), ("made", Hindrance::NotEmpty)];
    assert_eq!(left(&plan), expected);
    assert_eq!(all(), ["user", "user", "user", "(missing)", "user"]);

    project.try_undo(&Request { force: true, ..request(ALL) }).unwrap();
    assert_eq!(all(), ["first", "first", "user", "(missing)", "user"]);
}

#[test]
fn a_number_a_turn_and_paths_each_narrow_an_undo() {
    let project = Project::new();
    let names = ["a", "b", "deep/c", "deep/d"];
    names.iter().for_each(|path| project.write(path, "first"));
    fs::set_permissions(project.path("deep"), fs::Permissions::from_mode(0o750)).unwrap();
    let first = project.call(|| project.remove("a")).unwrap().number;
    let second_turn = Act { turn: Some(2), ..act("session") };
    project.call_as(&second_turn, || project.remove("b"));
    project.call_as(&second_turn, || project.remove("deep"));
    let present = || names.map(|path| project.path(path).exists());

    project.try_undo(&Request { paths: vec![project.path("deep/c")], ..request(Selection::Turn) }).unwrap();
    assert_eq!(present(), [false, false, true, false]);
    assert_eq!(project.picture()[std::path::Path::new("deep")].0 & 0o777, 0o750);
    project.undo(Selection::Turn);
    assert_eq!(present(), [false, true, true, true]);
    project.undo(Selection::Change(first));
    assert_eq!(present(), [true; 4]);
    assert!(matches!(project.try_undo(&request(Selection::Change(999))), Err(Error::UnknownChange(999))));
}

#[test]
fn a_deleted_workspace_comes_back_and_the_undo_can_be_undone() {
    let project = Project::new();
    project.write("src/a", "a");
    let before = project.picture();
    project.call(|| project.remove(""));

    project.undo(ALL);
    assert_eq!(project.picture(), before);
    let undo = &project.changes()[0];
    assert_eq!(undo.origin, Origin::Undo);
    project.undo(Selection::Change(undo.number));
    assert!(!project.root.exists());
}

#[test]
fn outside_files_are_saved_if_the_call_names_them() {
    let project = Project::new();
    ["../a.txt", "../b.txt", "../unnamed"].iter().for_each(|path| project.write(path, "first"));
    let places = ["*.txt", "new/deep/file"].map(|path| destroying(&project.home.join(path))).into();
    project.call_as(&Act { places, ..act("session") }, || {
        ["../a.txt", "../b.txt"].iter().for_each(|path| project.remove(path));
        ["../unnamed", "../new/deep/file"].iter().for_each(|path| project.write(path, "agent"));
    });

    project.undo(ALL);
    assert_eq!(["../a.txt", "../b.txt", "../unnamed"].map(|path| project.read(path)), ["first", "first", "agent"]);
    assert!(!project.home.join("new").exists());
}

#[test]
fn nothing_is_written_through_a_link() {
    let project = Project::new();
    ["keys/authorized", "../elsewhere/other"].iter().for_each(|path| project.write(path, "text"));
    let number = project.call(|| project.remove("keys/authorized")).unwrap().number;
    project.remove("keys");
    symlink("../elsewhere", project.path("keys")).unwrap();

    let plan = project.try_undo(&Request { force: true, ..request(Selection::Change(number)) }).unwrap();
    assert_eq!(left(&plan), [("keys/authorized", Hindrance::Blocked)]);
    assert_eq!(project.read("../elsewhere/authorized"), "(missing)");
}

#[test]
fn what_goes_between_calls_is_saved_but_taken_back_only_by_its_number() {
    let project = Project::new();
    project.write("a", "first");
    project.call(|| ());
    project.remove("a");

    let plan = project.undo(ALL);
    assert_eq!((project.read("a"), plan.between_calls.len()), ("(missing)".to_owned(), 1));
    project.undo(Selection::Change(plan.between_calls[0]));
    assert_eq!(project.read("a"), "first");
}

#[test]
fn a_rewrite_of_the_same_size_in_the_same_instant_is_seen() {
    let project = Project::new();
    for round in 0..30 {
        project.write("a", "one");
        assert!(project.call(|| project.write("a", "two")).is_some(), "round {round}");
    }
}

#[test]
fn a_plan_that_no_longer_holds_is_not_carried_out() {
    let project = Project::new();
    ["a", "b"].iter().for_each(|path| project.write(path, "first"));
    project.call(|| ["a", "b"].map(|path| project.remove(path)));
    let plan = project.snapshots.plan(&project.root, &request(ALL), true).unwrap();
    assert_eq!(plan.files[0].texts, Some([Vec::new(), b"first".to_vec()]));
    project.write("b", "user");

    let result = project.snapshots.undo(&project.root, &request(ALL), &plan.digest, "undo");
    assert!(matches!(result, Err(Error::PlanChanged)));
    assert_eq!(project.read("a"), "(missing)");
}
