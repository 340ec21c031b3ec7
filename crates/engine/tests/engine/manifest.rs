//! Fingerprints of real folders and repositories. Only `src/` is in scope.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use warrant_engine::{Drift, Manifest, ThisMachine};
use warrant_policy::Files;

pub struct Project {
    scratch: TempDir,
    pub root: PathBuf,
}

impl Project {
    pub fn plain(files: &[&str]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let project = Self { root: scratch.path().join("project"), scratch };
        project.write(".gitignore", "dist/\n*.log\n");
        files.iter().for_each(|file| project.write(file, "first"));
        project
    }

    /// On the branch `task`, with every file committed on `main`, ignored or not.
    pub fn committed(files: &[&str]) -> Self {
        let project = Self::plain(files);
        project.git(&["init -b main", "add --force .", "commit -m first", "switch -c task"]);
        project
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), text).unwrap();
    }

    pub fn git(&self, commands: &[&str]) {
        commands.iter().for_each(|command| _ = self.output(command));
    }

    pub fn output(&self, command: &str) -> String {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.scratch.path());
        git.args(["-c", "user.name=Scratch", "-c", "user.email=scratch@example.invalid"]);
        let output = git.args(command.split(' ')).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{command}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn drift_after(&self, change: impl FnOnce()) -> Drift {
        drift_in(&self.root, change)
    }
}

fn drift_in(workspace: &Path, change: impl FnOnce()) -> Drift {
    let stored = Manifest::take(workspace, &["main".to_owned()], None).unwrap().to_bytes().unwrap();
    change();
    Manifest::from_bytes(&stored).unwrap().drift(workspace, |path| path.starts_with("src/")).unwrap()
}

fn names(drift: &Drift) -> Vec<&str> {
    drift.refs.iter().map(|moved| moved.name.as_str()).collect()
}

#[test]
fn every_kind_of_change_is_named_without_git() {
    let project = Project::plain(&["changed", "deleted", "mode", "same", "src/a"]);
    let at = |path| project.root.join(path);
    symlink("same", at("link")).unwrap();
    let drift = project.drift_after(|| {
        for path in ["added", "changed", "src/a", "dist/out", "deep/run.log"] {
            project.write(path, "other");
        }
        fs::remove_file(at("deleted")).unwrap();
        fs::set_permissions(at("mode"), Permissions::from_mode(0o755)).unwrap();
        fs::remove_file(at("link")).unwrap();
        symlink("./same", at("link")).unwrap();
        assert!(Command::new("mkfifo").arg(at("pipe")).status().unwrap().success());
    });
    assert_eq!(drift.paths, ["added", "changed", "deleted", "link", "mode", "pipe"]);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_stay_apart() {
    let project = Project::plain(&[]);
    let [old, new] = [b"a\xfe", b"a\xff"].map(|name| project.root.join(OsStr::from_bytes(name)));
    fs::write(&old, "").unwrap();
    assert_eq!(project.drift_after(|| fs::rename(old, new).unwrap()).paths, ["a\u{fffd}", "a\u{fffd}"]);
}

#[test]
fn what_cannot_be_read_always_differs() {
    // Unlike permissions, the limit on a path's length holds for root too.
    let project = Project::plain(&[]);
    let half = format!("{}/", "d".repeat(200)).repeat(15);
    project.write(&format!("a/{half}file"), "");
    project.write(&format!("b/{half}file"), "");
    fs::rename(project.root.join("b"), project.root.join(format!("a/{half}b"))).unwrap();

    let drift = project.drift_after(|| ());
    assert!(matches!(drift.paths.as_slice(), [folder] if folder.ends_with('/')), "{drift:?}");
}

#[test]
fn ignore_rules_hide_nothing_that_is_tracked_or_that_they_did_not_cover() {
    let project = Project::committed(&["dist/kept", "kept.log"]);
    let drift = project.drift_after(|| {
        project.write("hidden/.gitignore", "*\n");
        project.write(".git/info/exclude", "excluded\n");
        for path in ["hidden/a", "excluded", "dist/kept", "dist/forced", "dist/free", "kept.log"] {
            project.write(path, "other");
        }
        project.git(&["add --force dist/forced", "rm --cached --force kept.log"]);
    });
    assert_eq!(drift.paths, ["dist/forced", "dist/kept", "excluded", "hidden/.gitignore", "hidden/a", "kept.log"]);
}

#[test]
fn a_commit_counts_even_if_the_file_is_put_back() {
    let project = Project::committed(&["a", "mine"]);
    project.write("mine", "the person's edit");
    let drift = project.drift_after(|| {
        project.write("a", "other");
        project.git(&["commit -am work"]);
        project.write("a", "first");
    });
    assert_eq!(drift.paths, ["a"]);
}

#[test]
fn merging_what_others_pushed_is_free_and_pushing_is_not() {
    let project = Project::committed(&["changed", "deleted"]);
    project.git(&["clone --bare . ../remote", "remote add origin ../remote", "fetch origin", "switch -c others"]);
    project.write("changed", "other");
    project.write("added", "other");
    project.git(&["rm deleted", "add .", "commit -m others", "push ../remote others:main", "switch task"]);

    assert_eq!(project.drift_after(|| project.git(&["fetch origin", "merge origin/main"])), Drift::default());

    let drift = project.drift_after(|| {
        project.write("changed", "the agent's");
        project.git(&["commit -am work", "push origin task:main", "fetch origin"]);
    });
    assert_eq!(names(&drift), ["refs/remotes/origin/main"]);
    assert_eq!(drift.paths, ["changed"]);
}

#[test]
fn deleting_what_was_never_committed_counts() {
    let project = Project::committed(&[]);
    project.write("notes", "the person's");
    assert_eq!(project.drift_after(|| fs::remove_file(project.root.join("notes")).unwrap()).paths, ["notes"]);
}

#[test]
fn a_folder_of_a_worktree_with_packed_refs() {
    let project = Project::committed(&["app/a", "app/b", "outside"]);
    project.write(".git/info/exclude", "*.tmp\n");
    project.git(&["worktree add -b work ../tree"]);
    project.write("../tree/app/b", "the person's edit");

    let drift = drift_in(&project.scratch.path().join("tree/app"), || {
        for path in ["app/a", "app/run.log", "app/x.tmp", "outside"] {
            project.write(&format!("../tree/{path}"), "other");
        }
        project.write("../tree/app/b", "first");
        project.git(&["-C ../tree commit -am work", "branch --force main work", "pack-refs --all"]);
    });
    assert_eq!(drift.paths, ["a"]);
    assert_eq!(names(&drift), ["refs/heads/main"]);
}

#[test]
fn a_repository_with_no_commit_that_ignores_the_workspace() {
    let project = Project::plain(&["dist/app/a"]);
    project.git(&["init"]);
    assert_eq!(drift_in(&project.root.join("dist/app"), || project.write("dist/app/b.log", "")).paths, ["b.log"]);
}

#[test]
fn the_repositorys_config_runs_nothing() {
    let project = Project::committed(&["a"]);
    let (hook, trace) = (project.scratch.path().join("hook"), project.scratch.path().join("ran"));
    fs::write(&hook, format!("#!/bin/sh\ntouch '{}'\n", trace.display())).unwrap();
    fs::set_permissions(&hook, Permissions::from_mode(0o755)).unwrap();
    project.write(".git/info/attributes", "* filter=x diff=x\n");
    for key in ["core.fsmonitor", "core.pager", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"] {
        project.git(&[&format!("config {key} {}", hook.display())]);
    }

    assert_eq!(project.drift_after(|| project.write("a", "other")).paths, ["a"]);
    assert!(!trace.exists());
    project.git(&["status"]);
    assert!(trace.exists(), "plain git does run it");
}

#[test]
fn a_lost_repository_or_a_damaged_fingerprint_is_an_error() {
    let project = Project::committed(&["a"]);
    assert!(project.drift_after(|| ()).is_empty());
    let manifest = Manifest::take(&project.root, &[], None).unwrap();
    let stored = manifest.to_bytes().unwrap();
    assert!((0..stored.len()).all(|end| Manifest::from_bytes(&stored[..end]).is_err()));

    fs::remove_dir_all(project.root.join(".git")).unwrap();
    assert!(manifest.drift(&project.root, |_| true).is_err());
}

#[test]
fn a_path_is_ignored_if_a_rule_covers_it_and_nothing_in_it_is_tracked() {
    let project = Project::committed(&["dist/kept", "kept.log"]);
    project.write("lib/.gitignore", "!wanted.log\n");
    let root = project.root.to_str().unwrap();
    let is_ignored = |path| ThisMachine.is_ignored(root, &format!("{root}/{path}")).unwrap();

    for path in ["dist/new/file", "lib/dist", "lib/other.log", "*.log"] {
        assert!(is_ignored(path), "{path}");
    }
    for path in ["", "a", "dist", "dist/kept", "kept.log", "lib/wanted.log", "dist/../a", ".git/a.log"] {
        assert!(!is_ignored(path), "{path}");
    }
}
