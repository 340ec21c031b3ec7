//! What is gone from a repository comes back, and no commit that is still there goes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use walkdir::WalkDir;
use warrant_snapshots::{Hindrance, Limits, Selection};

use crate::project::{ALL, Project, destroying, left, noise};

/// With a second branch, a stash, a staged file and an unstaged one.
fn busy() -> Project {
    let project = Project::committed(&[("a", "first\n")]);
    project.git("switch -q -c side");
    project.write("side", "side\n");
    project.commit("side");
    project.git("switch -q main");
    project.write("a", "stashed\n");
    project.git("stash -q");
    project.write("staged", "staged\n");
    project.git("add staged");
    project.write("a", "unstaged\n");
    project
}

fn state(project: &Project) -> [String; 4] {
    project.git("fsck --full");
    ["for-each-ref", "status --short --branch", "stash list", "diff HEAD"].map(|words| project.git(words))
}

type Damage<'a> = &'a dyn Fn(&Project);

#[test]
fn each_kind_of_damage_is_undone() {
    let emptied = |project: &Project| {
        for file in WalkDir::new(project.path(".git")).into_iter().flatten().filter(|it| it.file_type().is_file()) {
            fs::set_permissions(file.path(), fs::Permissions::from_mode(0o644)).unwrap();
            fs::write(file.path(), "").unwrap();
        }
    };
    let git = |words: &'static str| move |project: &Project| words.split("; ").for_each(|it| drop(project.git(it)));
    let remove = |path: &'static str| move |project: &Project| project.remove(path);
    let damages: [(&str, Damage, bool); 12] = [
        ("deleted", &remove(".git"), true),
        ("the workspace deleted", &remove(""), true),
        ("no objects", &remove(".git/objects"), true),
        ("no branches", &remove(".git/refs/heads"), true),
        ("no index", &remove(".git/index"), false),
        ("every file emptied", &emptied, true),
        (
            "made anew",
            &|project| [&remove(".git") as Damage, &git("init -q -b main")].iter().for_each(|step| step(project)),
            true,
        ),
        ("a dropped stash", &git("stash drop"), true),
        (
            "a deleted branch",
            &git("branch -D side; reflog expire --expire=now refs/heads/main HEAD; gc -q --prune=now"),
            true,
        ),
        ("a hard reset", &git("reset --hard"), true),
        ("a forced switch", &git("switch -f side"), true),
        ("a stash made and dropped", &git("stash -u; stash drop"), true),
    ];
    for (name, damage, loses) in damages {
        let project = busy();
        let before = (state(&project), project.picture());
        assert_eq!(!project.lost(|| damage(&project)).is_empty(), loses, "{name}");

        assert_eq!(left(&project.undo(ALL)), [], "{name}");
        assert_eq!((state(&project), project.picture()), before, "{name}");
    }
}

#[test]
fn commits_stay_whoever_made_them() {
    let project = Project::committed(&[("a", "first")]);
    project.call(|| (project.write("a", "agent"), project.commit("agent")));
    project.write("b", "user");
    project.commit("user");
    project.call(|| project.remove(".git"));

    project.undo(ALL);
    assert_eq!(project.git("log --format=%s"), "user\nagent\nfirst");
    assert_eq!((project.git("status --short"), project.read("a")), (" M a".to_owned(), "first".to_owned()));
}

#[test]
fn a_branch_that_was_set_back_moves_forward_again_or_gets_a_sibling() {
    for has_moved_on in [false, true] {
        let project = Project::committed(&[("a", "first")]);
        project.write("b", "second");
        project.commit("second");
        let change = project.call(|| project.git("reset --hard HEAD~1")).unwrap();
        assert_eq!(change.lost, ["branch main"]);
        if has_moved_on {
            project.write("c", "third");
            project.commit("third");
        }

        project.undo(Selection::Change(change.number));
        let tips = project.git("for-each-ref --format=%(subject) refs/heads");
        assert_eq!(tips, if has_moved_on { "third\nsecond" } else { "second" });
    }
}

#[test]
fn a_repository_that_a_call_made_goes_unless_someone_has_worked_in_it() {
    for has_worked in [false, true] {
        let project = Project::new();
        project.write("a", "first");
        project.call(|| (project.git("init -q"), project.commit("agent")));
        if has_worked {
            project.git("commit -q --allow-empty -m user");
        }

        let plan = project.undo(ALL);
        assert_eq!(project.path(".git").exists(), has_worked);
        if has_worked {
            assert_eq!((left(&plan), state(&project)[0].is_empty()), (vec![(".git", Hindrance::ChangedSince)], false));
        }
    }
}

#[test]
fn a_workspace_below_its_repositorys_root_gets_its_stash_back() {
    let outer = busy();
    let before = state(&outer);
    fs::create_dir(outer.path("sub")).unwrap();
    let mut inner = Project::at(&outer.home, Limits::default());
    inner.root = outer.path("sub");

    assert_eq!(inner.lost(|| outer.git("stash drop")).len(), 1);
    inner.undo(ALL);
    assert_eq!(state(&outer), before);
}

#[test]
fn a_clones_files_are_not_copied_and_outlive_it() {
    let limits = Limits { file_bytes: 100_000, ..Limits::default() };
    let project = Project::within(limits);
    (0..100).for_each(|index| project.write(&format!("src/{index}"), noise(index, 20_000)));
    project.git("init -q");
    project.commit("first");
    project.git("repack -adq");
    let before = project.picture();

    project.call(|| project.remove(""));
    assert!(fs::metadata(project.home.join("store/snapshots.db")).unwrap().len() < 500_000);
    Project::at(&project.home, limits).undo(ALL);
    assert_eq!(project.picture(), before);
    project.git("fsck --full");
}

#[test]
fn nothing_of_the_repository_is_run_or_written() {
    let project = busy();
    let script = format!("#!/bin/sh\ntouch {}/ran\ncat\n", project.home.display());
    for name in ["reference-transaction", "post-index-change", "program"] {
        project.write(&format!(".git/hooks/{name}"), &script);
        fs::set_permissions(project.path(&format!(".git/hooks/{name}")), fs::Permissions::from_mode(0o755)).unwrap();
    }
    project.write(".gitattributes", "* filter=x\n");
    project.write("large", noise(0, 2000));
    for key in ["filter.x.clean", "filter.x.smudge", "core.fsmonitor"] {
        project.git(&format!("config {key} .git/hooks/program"));
    }
    let project = Project::at(&project.home, Limits { file_bytes: 1000, ..Limits::default() });
    let times = || {
        WalkDir::new(project.path(".git"))
            .sort_by_file_name()
            .into_iter()
            .map(|it| it.unwrap().metadata().unwrap().modified().unwrap())
            .collect::<Vec<_>>()
    };
    let before = times();

    assert_eq!(project.snapshots.uncopied(&project.root, &[destroying(&project.path("large"))]), ["large"]);
    project.call(|| project.remove("a"));
    assert_eq!(times(), before);
    project.call(|| project.remove(".git/refs/heads/side"));
    assert_eq!(project.undo(ALL).refs, ["branch side"]);
    assert!(!project.home.join("ran").exists());
}
