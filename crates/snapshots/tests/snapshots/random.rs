//! Any damage to any tree is undone, and so is the undo.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use warrant_snapshots::Selection;

use crate::project::{ALL, Project, left, remove};

const NAMES: &[&str] = &["a", "源代码", "with space", "-\n"];
const CONTENTS: &[&[u8]] =
    &[b"", b"one\n", b"one\r\ntwo\r\n", b"\xef\xbb\xbf\xe4\xbd\xa0\xe5\xa5\xbd", b"\0\xff", b"two\n"];

#[derive(Clone, Debug)]
enum Step {
    File(&'static [u8]),
    Folder,
    Link(&'static str),
    Mode(u32),
    Delete,
    MoveTo(Vec<&'static str>),
    Repository,
    DeleteGit,
}

fn steps(is_damage: bool) -> impl Strategy<Value = Vec<(Vec<&'static str>, Step)>> {
    let path = || prop::collection::vec(select(NAMES), 1..4);
    let step = prop_oneof![
        5 => select(CONTENTS).prop_map(Step::File),
        1 => Just(Step::Folder),
        2 => select(&["a", "../源代码", "nowhere", "."][..]).prop_map(Step::Link),
        2 => select(&[0o700, 0o755, 0o775, 0o2750][..]).prop_map(Step::Mode),
        2 => Just(Step::Delete),
        2 => path().prop_map(Step::MoveTo),
        1 => Just(if is_damage { Step::DeleteGit } else { Step::Repository }),
    ];
    prop::collection::vec((path(), step), if is_damage { 1..5 } else { 8..24 })
}

/// Makes a folder of each name but the last, whatever is there. So nothing is ever done through a link.
fn make_way(project: &Project, names: &[&str]) -> PathBuf {
    let mut path = project.root.clone();
    for name in names {
        if !fs::symlink_metadata(&path).is_ok_and(|found| found.is_dir()) {
            remove(&path);
            fs::create_dir(&path).unwrap();
        }
        path.push(name);
    }
    path
}

fn take(project: &Project, (names, step): &(Vec<&str>, Step)) {
    let path = make_way(project, names);
    if matches!(step, Step::File(_) | Step::Folder | Step::Link(_) | Step::Delete) {
        remove(&path);
    }
    match step {
        Step::File(content) => fs::write(&path, content).unwrap(),
        Step::Folder => fs::create_dir(&path).unwrap(),
        Step::Link(target) => symlink(target, &path).unwrap(),
        Step::Mode(mode) if !path.is_symlink() => _ = fs::set_permissions(&path, fs::Permissions::from_mode(*mode)),
        Step::MoveTo(names) if !path.starts_with(project.path(names[0])) => {
            _ = fs::rename(&path, make_way(project, names));
        }
        Step::Repository => {
            let mut nested = Project::at(&project.home, Default::default());
            nested.root = path.parent().unwrap().to_owned();
            nested.git("init -q --template=");
            nested.git("commit -q --allow-empty -m first");
        }
        Step::DeleteGit => remove(&path.with_file_name(".git")),
        Step::Mode(_) | Step::Delete | Step::MoveTo(_) => {}
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_damage_is_undone(tree in steps(false), calls in prop::collection::vec(steps(true), 1..4)) {
        let project = Project::new();
        tree.iter().for_each(|step| take(&project, step));
        let before = project.picture();
        for call in &calls {
            project.call(|| call.iter().for_each(|step| take(&project, step)));
        }
        let (damaged, last) = (project.picture(), project.changes().first().map(|change| change.number));

        let plan = project.undo(ALL);
        prop_assert_eq!(left(&plan), []);
        prop_assert_eq!(&project.picture(), &before);
        for git in before.keys().filter(|path| path.ends_with(".git")) {
            let mut nested = Project::at(&project.home, Default::default());
            nested.root = project.root.join(git);
            nested.git("--git-dir=. fsck --full HEAD");
        }

        if let Some(undo) = project.changes().first().filter(|change| Some(change.number) != last) {
            project.undo(Selection::Change(undo.number));
            prop_assert_eq!(project.picture(), damaged);
        }
    }
}
