//! What counts as ignored, as changed and as a branch, beside what git says. Only `src/` is in scope.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use warrant_engine::{Drift, Manifest, Risk, ThisMachine};
use warrant_policy::Files;

use crate::host::Host;
use crate::manifest::Project;

const FOLDERS: &[&str] = &["", "", "d/", "D2/", "d/e/", "d/e/d/", "e/", "sub/", "sub/d/"];
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "a", "b", "A.JS", "x.js", "x.map", "x.{js,map}", "7", "é", "a ", "a\t", "[a]", "[a", "#a", "!a", "-", "]", "a\\", "*",
];
#[rustfmt::skip]
const GLOBS: &[&str] = &[
    "a", "a", "d", "d", "e", "d2", "sub", "*", "*", "**", "**", "?", "??", "*.js", "x.*", "*.{js,map}", "{a,b}", "a ",
    "a\\ ", "a\t", "[a-b]", "[!a]", "[^a]", "[]a]", "[a-]", "[b-a]", "[A-Z]*", "[[:digit:]]", "[[:upper:]]*", "[[:no:]]",
    "[a", "\\[a]", "[\\]]", "#a", "\\#a", "\\!a", "a\\", "a\\\\", "\\*", "**s", "é", "d[/]e",
];
const RULE_FILES: [&str; 6] =
    [".gitignore", "d/.gitignore", "sub/.gitignore", ".git/info/exclude", "sub/.git/info/exclude", "../excludes"];

fn rules() -> impl Strategy<Value = String> {
    let line = (
        select(&["", "", "", "/", "!", "!/"][..]),
        vec(select(GLOBS), 1..=3),
        any::<bool>(),
        select(&["\n", "\n", "/\n", "\r\n", " \n"][..]),
    );
    let line = line.prop_map(|(start, globs, is_short, end)| {
        format!("{start}{}{end}", if is_short { globs[0].to_owned() } else { globs.join("/") })
    });
    (select(&["", "", "\u{feff}"][..]), vec(line, 0..5)).prop_map(|(mark, lines)| mark.to_owned() + &lines.concat())
}

fn path() -> impl Strategy<Value = String> {
    (select(FOLDERS), select(NAMES)).prop_map(|(folder, name)| format!("{folder}{name}"))
}

impl Project {
    /// With a submodule at `sub`, whose repository lies in it.
    fn with_submodule() -> Self {
        let project = Self::committed(&["a"]);
        project.write("sub/first", "");
        project.git(&["-C sub init", "-C sub add .", "-C sub commit -m first", "submodule add ./sub", "commit -m sub"]);
        project
    }

    /// The paths with one of these codes in `git status`, in the repository and in its submodule.
    fn status(&self, is_wanted: impl Fn(&str) -> bool) -> BTreeSet<String> {
        let listed = ["", "sub/"].into_iter().flat_map(|folder| {
            let options = "-z --no-renames --untracked-files=all --ignored --ignore-submodules";
            let listing = self.output(&format!("-C ./{folder} status {options}"));
            let entries = listing.split_terminator('\0').map(|entry| entry.split_at(3));
            entries
                .filter(|(code, _)| is_wanted(code.trim_end()))
                .map(|(_, path)| format!("{folder}{path}"))
                .collect::<Vec<_>>()
        });
        listed.collect()
    }

    fn is_ignored(&self, path: &str) -> Option<bool> {
        ThisMachine.is_ignored(self.root.to_str().unwrap(), self.root.join(path).to_str().unwrap())
    }

    /// Leaves a commit that changes the files, and that `origin/main` has not been fetched up to.
    fn let_others_change(&self, files: &[(&str, &str)]) {
        self.git(&["clone --bare . ../remote", "remote add origin ../remote", "fetch origin", "switch -c others"]);
        files.iter().for_each(|(path, text)| self.write(path, text));
        self.git(&["add .", "commit -m others", "push ../remote others:main", "switch task"]);
    }
}

fn has_reftable() -> bool {
    Project::plain(&[]).output("version").as_str() >= "git version 2.47"
}

fn cases() -> u32 {
    std::env::var("GIT_REPOSITORIES").map_or(20, |count| count.parse().unwrap())
}

proptest! {
    #![proptest_config(Config {
        cases: cases(), rng_seed: RngSeed::Fixed(18), failure_persistence: None, max_shrink_iters: 0, ..Config::default()
    })]

    #[test]
    fn what_is_ignored_and_what_changed_agree_with_git_status(
        rules in vec(rules(), RULE_FILES.len()),
        ignores_case in any::<bool>(),
        tracked in vec(path(), 12),
        written in vec(path(), 80),
    ) {
        let project = Project::with_submodule();
        RULE_FILES.iter().zip(&rules).for_each(|(file, text)| project.write(file, text));
        tracked.iter().for_each(|path| project.write(path, "first"));
        for git in ["-C sub", "-C ."] {
            project.git(&[
                &format!("{git} config core.excludesFile {}", project.root.join("../excludes").display()),
                &format!("{git} config core.ignoreCase {ignores_case}"),
                &format!("{git} add --force ."),
                &format!("{git} commit -m tracked"),
            ]);
        }
        let at_run = Manifest::take(&project.root, &[], None).unwrap();
        fs::remove_file(project.root.join(&tracked[0])).unwrap();
        fs::set_permissions(project.root.join("sub/first"), fs::Permissions::from_mode(0o755)).unwrap();
        written.iter().for_each(|path| project.write(path, "second one"));

        let drift = at_run.drift(&project.root, |_| false).unwrap();
        prop_assert_eq!(BTreeSet::from_iter(drift.paths), project.status(|code| code != "!!"));
        let ignored = written.iter().filter(|path| project.is_ignored(path).unwrap()).cloned();
        prop_assert_eq!(ignored.collect::<BTreeSet<_>>(), project.status(|code| code == "!!"));
    }
}

#[test]
fn braces_are_literal_and_outer_rules_end_at_a_submodule() {
    let project = Project::with_submodule();
    project.write(".gitignore", "*.{js,map}\n*.log\n");
    let drift = project.drift_after(|| ["x.js", "x.log", "sub/x.log"].iter().for_each(|path| project.write(path, "")));
    assert_eq!(drift.paths, ["sub/x.log", "x.js"]);
}

#[test]
fn a_repositorys_own_settings_count_as_they_were_at_run() {
    let project = Project::committed(&["a"]);
    project.write("../excludes", "*.tmp\n");
    let write = |paths: &[&str]| paths.iter().for_each(|path| project.write(path, ""));
    let drift = project.drift_after(|| {
        project.git(&["config core.excludesFile ../excludes", "config core.ignoreCase true"]);
        write(&["early.tmp", "EARLY.LOG"]);
    });
    assert_eq!(drift.paths, ["EARLY.LOG", "early.tmp"]);
    assert_eq!(project.drift_after(|| write(&["late.tmp", "LATE.LOG"])), Drift::default());
}

#[test]
fn merged_files_are_free_whatever_git_converts() {
    let project = Project::committed(&["text"]);
    project.write(".git/info/attributes", "*.rot filter=rot\n");
    let config = fs::read_to_string(project.root.join(".git/config")).unwrap();
    let filter = "[filter \"rot\"]\nclean = tr a-z A-Z\nsmudge = tr A-Z a-z\nrequired\n[core]\nautocrlf = true\n";
    project.write(".git/config", &(config + filter));
    project.let_others_change(&[("text", "one\ntwo\n"), ("secret.rot", "other"), ("odd\n\"name", "one\n")]);

    let at_run = Manifest::take(&project.root, &["main".to_owned()], None).unwrap();
    project.git(&["fetch origin", "merge origin/main"]);
    assert_eq!(fs::read_to_string(project.root.join("text")).unwrap(), "one\r\ntwo\r\n");
    assert_eq!(at_run.drift(&project.root, |_| false).unwrap(), Drift::default());

    project.write("text", "one\r\nten\r\n");
    project.write("secret.rot", "wrong");
    assert_eq!(at_run.drift(&project.root, |_| false).unwrap().paths, ["secret.rot", "text"]);
}

#[test]
fn a_kept_answer_ends_when_the_index_or_an_included_config_changes() {
    let project = Project::committed(&["a"]);
    project.write("dist/new", "");
    project.write("../included", "[core]\nignoreCase = false\n");
    project.git(&["config include.path ../../included"]);
    assert_eq!([project.is_ignored("dist/new"), project.is_ignored("A.LOG")], [Some(true), Some(false)]);

    project.git(&["add --force dist/new"]);
    project.write("../included", "[core]\nignoreCase = true\n");
    assert_eq!([project.is_ignored("dist/new"), project.is_ignored("A.LOG")], [Some(false), Some(true)]);
}

#[test]
fn many_ignored_targets_pass_and_a_git_that_fails_is_named() {
    let mut host = Host::building(&[(".gitignore", "dist/\n")]);
    let command = "touch dist/a.js dist/b.js dist/c.js dist/d.js dist/e.js";
    assert_eq!(host.refusal(command), None);

    host.write(".git/index", "damaged");
    let refusal = host.refusal(command).unwrap();
    assert!(refusal.contains("git, which failed") && !refusal.contains("OUT_OF_SCOPE"), "{refusal}");
}

#[test]
fn the_branch_is_known_however_refs_are_kept() {
    for format in ["--ref-format=reftable", "--object-format=sha256"] {
        let mut host = Host::tasked();
        if format.contains("reftable") && !has_reftable() {
            continue;
        }
        host.git(&format!("init -b main {format}"));
        host.git("commit --allow-empty -m First");
        host.moves(&["ADMIT_TASK", "RUN"]);
        assert!(host.refusal("git commit -m x").unwrap().contains("PROTECTED_BRANCH"), "{format}");

        host.git("switch -c work");
        assert_eq!(host.refusal("git commit -m x"), None, "{format}");
        host.write("sub/a", "");
        ["add .", "commit -m Work"].iter().for_each(|step| host.git(step));
        host.moves(&["COMPLETE", "SUBMIT_REVIEW"]);
        assert_eq!(host.book().review(&warrant_dsh::DSH).unwrap().commits.len(), 1);
    }
}

#[test]
fn a_branch_that_git_looks_up_may_be_a_protected_one() {
    let mut host = Host::building(&[]);
    for command in [
        "git switch @{-1} && git commit -m x",
        "git checkout '@{-2}' && git commit -m x",
        "git branch -f @{-1} HEAD",
        "git push origin @{-1}",
        "git switch main && git checkout HEAD && git commit -m x",
    ] {
        assert!(host.refusal(command).is_some_and(|it| it.contains("PROTECTED_BRANCH")), "{command}");
    }
    assert_eq!(host.refusal("git checkout HEAD && git commit -m x"), None);
}

#[test]
fn the_default_branch_is_found_from_a_worktree_and_on_any_remote() {
    for format in ["files", "reftable"] {
        let project = Project::committed(&["a"]);
        if format == "reftable" && !has_reftable() {
            continue;
        }
        project.git(&[
            "branch -m v3",
            &format!("-c init.defaultRefFormat={format} clone --origin my/fork . ../clone"),
            "-C ../clone worktree add -b work ../tree",
        ]);
        let folder = |name: &str| project.root.with_file_name(name).to_str().unwrap().to_owned();
        let risk = |name: &str, command: &str| {
            let context = warrant_policy::Context::new(&warrant_dsh::DSH, folder(name), folder("home"));
            let call = warrant_dsh::decode("bash", serde_json::json!({ "command": command }));
            warrant_policy::Policy::default().assess(&call, &context, &ThisMachine).risk()
        };
        assert_eq!(risk("clone", "git push"), Risk::Dangerous, "{format}");
        assert_eq!(risk("tree", "git push my/fork HEAD:v3"), Risk::Dangerous, "{format}");
        assert_eq!(risk("tree", "git push my/fork HEAD"), Risk::Unknown, "{format}");
    }
}
