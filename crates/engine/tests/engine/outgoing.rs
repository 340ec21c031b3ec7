//! What a push would carry beside the workspace: the review shows it, and `verify` lets nothing else out.

use std::fs;

use warrant_engine::{FileDiff, NoDiff, ReviewReport};

use crate::host::Host;

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

impl Host {
    fn commit(&self, message: &str) {
        self.git("add --all");
        self.git(&format!("commit -m {message}"));
    }

    fn add_and_remove(&self, path: &str, text: &str) {
        self.write(path, text);
        self.commit("Add");
        fs::remove_file(self.path(path)).unwrap();
        self.commit("Remove");
    }

    fn reviewed(&self) -> ReviewReport {
        self.book().review(&warrant_dsh::DSH).unwrap()
    }

    fn accept_work(&self) {
        self.moves(&["COMPLETE", "SUBMIT_REVIEW"]);
        self.book().accept("reviewer").unwrap();
    }

    fn tip_of(&self, branch: &str) -> String {
        fs::read_to_string(self.path(&format!(".git/refs/heads/{branch}"))).unwrap().trim().to_owned()
    }
}

/// Each file of each commit: the message, the path, whether it is in scope, and the diff.
fn committed(report: &ReviewReport) -> Vec<(&str, &str, bool, FileDiff)> {
    let files = report.commits.iter().flat_map(|commit| commit.files.iter().map(move |file| (commit, file)));
    files.map(|(commit, file)| (&*commit.message, &*file.path, file.in_scope, file.diff.clone())).collect()
}

fn diff(hunks: &str) -> FileDiff {
    FileDiff::Diff(hunks.to_owned())
}

#[test]
fn a_file_that_came_and_went_is_shown_unless_it_holds_credentials() {
    let host = Host::building(&[]);
    host.add_and_remove("dump.sql", "rows\n");
    host.add_and_remove("sub/.env", "PASSWORD=hunter2hunter2\n");
    host.write("sub/a", "1\n");
    host.commit("Work");
    host.accept_work();

    let expected = [
        ("Add", "dump.sql", false, diff("@@ -0,0 +1 @@\n+rows\n")),
        ("Remove", "dump.sql", false, diff("@@ -1 +0,0 @@\n-rows\n")),
        ("Add", "sub/.env", true, FileDiff::NoDiff(NoDiff::Credential)),
        ("Remove", "sub/.env", true, FileDiff::NoDiff(NoDiff::Credential)),
        ("Work", "sub/a", true, diff("")),
    ];
    assert_eq!(committed(&host.reviewed()), expected);
    host.book().verify().unwrap();
}

#[test]
fn what_came_and_went_after_the_submission_stays_in() {
    let host = Host::building(&[]);
    host.write("sub/a", "1\n");
    host.commit("Work");
    host.moves(&["COMPLETE", "SUBMIT_REVIEW"]);
    host.add_and_remove("sub/late", "x");
    assert!(matches!(&*host.reviewed().unreviewed, [only] if only.starts_with("sub/late in ")));
    assert!(host.book().accept("reviewer").unwrap_err().to_string().contains("did not show: sub/late in "));

    host.git("reset --soft main");
    host.commit("Squashed");
    host.book().accept("reviewer").unwrap();
    host.add_and_remove("sub/later", "x");
    assert!(host.objection().contains("did not show: sub/later in "));
}

#[test]
fn a_merge_shows_what_it_adds_of_its_own() {
    let host = Host::building(&[]);
    host.git("switch -c side");
    host.write("sub/side", "");
    host.commit("Side");
    ["switch work", "merge --no-ff --no-commit side"].iter().for_each(|step| host.git(step));
    host.write("slipped", "x\n");
    host.commit("Merge");
    fs::remove_file(host.path("slipped")).unwrap();

    let expected = [("Side", "sub/side", true, diff("")), ("Merge", "slipped", false, diff("@@ -0,0 +1 @@\n+x\n"))];
    assert_eq!(committed(&host.reviewed()), expected);
}

#[test]
fn a_commit_outside_a_monorepos_folder_is_shown_or_stays_in() {
    let host = Host::tasked();
    host.write("../.gitignore", ".dsh/\n");
    host.write("../ci.yml", "old\n");
    ["-C .. init -b main", "add --all", "commit -m First", "switch -c work"].iter().for_each(|step| host.git(step));
    host.moves(&["ADMIT_TASK", "RUN"]);
    host.write("../ci.yml", "new\n");
    host.write("sub/a", "");
    host.commit("Work");
    host.accept_work();

    let expected = [("Work", "../ci.yml", false, diff("@@ -1 +1 @@\n-old\n+new\n")), ("Work", "sub/a", true, diff(""))];
    assert_eq!(committed(&host.reviewed()), expected);
    host.book().verify().unwrap();
    host.git("rm ../ci.yml");
    host.commit("Later");
    assert!(host.objection().contains("did not show: ../ci.yml in "));
}

#[test]
fn a_hook_checks_the_commits_that_are_pushed() {
    let host = Host::building(&[]);
    host.git("switch -c other");
    host.write("stray", "");
    host.commit("Other");
    host.git("switch work");
    host.write("sub/a", "");
    host.accept_work();
    host.commit("Work");

    let [work, other] = ["work", "other"].map(|branch| host.tip_of(branch));
    let push = |local: &str, remote: &str| format!("HEAD@{{1 day ago}} {local} refs/heads/x {remote}\n");
    let verify = |input: String| host.book().verify_push(&input).map(drop).map_err(|error| error.to_string());
    for input in [push(&work, NO_COMMIT), push(&work, &"a".repeat(40)), push(NO_COMMIT, &work), push(&other, &other)] {
        assert_eq!(verify(input), Ok(()));
    }
    assert!(verify(push(&work, NO_COMMIT) + &push(&other, NO_COMMIT)).unwrap_err().contains("did not show: stray in "));
    assert!(verify(push(&"a".repeat(40), NO_COMMIT)).unwrap_err().contains("git rev-list failed"));
    assert!(verify(push("--all", NO_COMMIT)).unwrap_err().contains("pre-push hook"));
}

#[test]
fn accepted_content_may_be_committed_through_a_filter() {
    let host = Host::building(&[(".gitattributes", "*.nb filter=strip\n*.txt text\n")]);
    host.git("config filter.strip.clean sort");
    host.write("sub/a.nb", "b\na\n");
    host.write("sub/a.txt", "a\r\n");
    host.accept_work();
    host.commit("Work");
    host.book().verify().unwrap();

    host.write("sub/a.nb", "c\na\n");
    host.commit("Other");
    host.write("sub/a.nb", "b\na\n");
    assert!(host.objection().ends_with("other content: sub/a.nb"));
}

#[test]
fn the_users_wiped_work_is_named_with_no_snapshot_too() {
    let host = Host::tasked();
    ["sub/reset", "sub/edited", "sub/clean"].iter().for_each(|path| host.write(path, "committed\n"));
    ["init -b main", "add .", "commit -m First", "switch -c work"].iter().for_each(|step| host.git(step));
    ["sub/reset", "sub/edited", "sub/untracked"].iter().for_each(|path| host.write(path, "the user's\n"));
    host.moves(&["ADMIT_TASK", "RUN"]);
    fs::remove_dir_all(host.path("sub")).unwrap();
    host.git("restore sub/reset");
    host.write("sub/edited", "the user's\nand more\n");

    let files = host.reviewed().files;
    let lost: Vec<_> = files.iter().filter(|file| file.lost_for_good).map(|file| &*file.path).collect();
    assert_eq!((files.len(), lost), (4, vec!["sub/reset", "sub/untracked"]));
}
