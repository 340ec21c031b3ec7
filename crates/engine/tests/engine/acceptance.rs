//! A task's review, from its submission to the verdict.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use warrant_engine::task::State;
use warrant_engine::{ChangeKind, FileChange, FileDiff, NoDiff, Preset};

use crate::host::Host;

impl Host {
    /// A running task in a repository that has these files.
    pub fn building(files: &[(&str, &str)]) -> Self {
        let host = Self::tasked();
        files.iter().for_each(|(name, content)| host.write(name, content));
        ["init -b main", "add .", "commit --allow-empty -m First", "switch -c work"]
            .iter()
            .for_each(|step| host.git(step));
        host.moves(&["ADMIT_TASK", "RUN"]);
        host
    }

    pub fn moves(&self, actions: &[&str]) {
        actions.iter().for_each(|action| _ = self.apply(action).outcome.unwrap());
    }

    fn submit(&self) {
        self.moves(&["COMPLETE", "SUBMIT_REVIEW"]);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        PathBuf::from(&self.session.workspace).join(name)
    }

    pub fn objection(&self) -> String {
        self.book().verify().unwrap_err().to_string()
    }
}

fn diff_of(file: &FileChange) -> Result<&str, NoDiff> {
    match &file.diff {
        FileDiff::Diff(hunks) => Ok(hunks),
        FileDiff::NoDiff(why) => Err(*why),
    }
}

#[test]
fn every_kind_of_change_is_shown() {
    let host =
        Host::building(&[("sub/edited", "a\nb\n"), ("sub/gone", "gone\n"), ("sub/old", "moved"), ("sub/run", "#")]);
    host.write("sub/edited", "a\nc");
    host.write("sub/图片", "\0\u{1}");
    fs::remove_file(host.path("sub/gone")).unwrap();
    fs::rename(host.path("sub/old"), host.path("sub/new")).unwrap();
    fs::set_permissions(host.path("sub/run"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("edited", host.path("sub/link")).unwrap();
    host.write("stray", "x\n");
    host.moves(&["BLOCK", "SUBMIT_REVIEW"]);

    let files = host.book().review(&warrant_dsh::DSH).unwrap().files;
    let shown: Vec<_> = files.iter().map(|it| (&*it.path, it.kind.clone(), it.after, diff_of(it))).collect();
    let expected = [
        ("stray", ChangeKind::Added, Some("file"), Ok("@@ -0,0 +1 @@\n+x\n")),
        (
            "sub/edited",
            ChangeKind::Modified,
            Some("file"),
            Ok("@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n"),
        ),
        ("sub/gone", ChangeKind::Deleted, None, Ok("@@ -1 +0,0 @@\n-gone\n")),
        ("sub/link", ChangeKind::Added, Some("link"), Ok("@@ -0,0 +1 @@\n+edited\n\\ No newline at end of file\n")),
        ("sub/new", ChangeKind::Renamed("sub/old".into()), Some("file"), Ok("")),
        ("sub/run", ChangeKind::Modified, Some("executable"), Ok("")),
        ("sub/图片", ChangeKind::Added, Some("file"), Err(NoDiff::Binary)),
    ];
    assert_eq!(shown, expected);
    assert!(files.iter().all(|file| file.in_scope == (file.path != "stray") && !file.was_dirty));

    host.book().accept("reviewer").unwrap();
    ["add .", "commit -m Work"].iter().for_each(|step| host.git(step));
    host.book().verify().unwrap();
    fs::set_permissions(host.path("sub/run"), fs::Permissions::from_mode(0o644)).unwrap();
    assert!(host.objection().ends_with("accepted: sub/run"));
}

#[test]
fn only_what_was_submitted_can_be_accepted_with_no_git_too() {
    let host = Host::running();
    host.write("sub/a", "1");
    assert!(host.book().accept("reviewer").unwrap_err().to_string().contains("not in review: it is running"));
    host.submit();
    assert!(host.objection().contains("has not been accepted"));

    host.write("sub/a", "2");
    host.write("late", "");
    let report = host.book().review(&warrant_dsh::DSH).unwrap();
    assert_eq!((report.files.len(), diff_of(&report.files[0])), (1, Err(NoDiff::Unavailable)));
    assert_eq!(report.changed_since, ["late", "sub/a"]);
    assert!(host.book().accept("reviewer").unwrap_err().to_string().ends_with("submitted: late, sub/a"));

    host.write("sub/a", "1");
    fs::remove_file(host.path("late")).unwrap();
    let task = host.book().accept("reviewer").unwrap();
    assert!(task.review.submission.unwrap().constraints.contains(&r#"allowedPaths=["sub/**"]"#.to_owned()));
    host.book().verify().unwrap();
    assert!(host.book().accept("another").is_err() && host.book().send_back("Too late.").is_err());
    assert_eq!(host.book().status().unwrap().unwrap().state, State::ReviewPending);
}

#[test]
fn a_returned_task_keeps_its_baseline_and_tells_the_builder_why() {
    let mut host = Host::running();
    host.refusal("touch before-the-task").unwrap();
    host.machine.now.set(host.book().status().unwrap().unwrap().started_at);
    host.write("sub/first", "1");
    host.write("stray", "");
    host.moves(&["BLOCK", "SUBMIT_REVIEW"]);
    assert_eq!(host.book().send_back("Add a test.").unwrap().state, State::TaskAdmitted);
    assert!(host.refusal("touch sub/b").unwrap().contains("saying: Add a test."));

    host.moves(&["RUN"]);
    assert!(host.apply("COMPLETE").outcome.unwrap_err().message.contains("stray"));
    fs::remove_file(host.path("stray")).unwrap();
    host.write("sub/second", "2");
    host.submit();

    let report = host.book().review(&warrant_dsh::DSH).unwrap();
    assert_eq!(report.files.iter().map(|file| &*file.path).collect::<Vec<_>>(), ["sub/first", "sub/second"]);
    assert_eq!((report.task.review.return_reason, report.denials.len()), (None, 1));
}

#[test]
fn a_commit_must_hold_what_was_accepted() {
    let host = Host::building(&[(".gitattributes", "* text=auto\n"), ("sub/a", "1\r\n")]);
    host.write("sub/a", "2\r\n");
    host.submit();
    assert_eq!(diff_of(&host.book().review(&warrant_dsh::DSH).unwrap().files[0]), Ok("@@ -1 +1 @@\n-1\r\n+2\r\n"));
    host.book().accept("reviewer").unwrap();

    host.write("sub/a", "other\r\n");
    host.git("commit -am Other");
    host.write("sub/a", "2\r\n");
    assert!(host.objection().ends_with("committed with other content: sub/a"));
    host.git("commit --amend -am Accepted");
    host.book().verify().unwrap();
}

#[test]
fn an_ignore_rule_of_the_task_hides_nothing_from_its_review() {
    let host = Host::building(&[(".gitignore", "*.log\n")]);
    [("sub/.gitignore", "*\n"), ("sub/hidden", ""), ("sub/build.log", "")]
        .iter()
        .for_each(|(name, text)| host.write(name, text));
    host.submit();
    let files = host.book().review(&warrant_dsh::DSH).unwrap().files;
    assert_eq!(files.iter().map(|file| &*file.path).collect::<Vec<_>>(), ["sub/.gitignore", "sub/hidden"]);
}

#[test]
fn no_agent_gives_a_verdict_even_with_no_sandbox_and_no_task() {
    let mut host = Host::new();
    host.set_full_access(true);
    host.session.preset = Preset::Named("danger-full-access".to_owned());
    host.write("finish.sh", "dsh-warrant task accept --by me");
    for command in [
        "dsh-warrant task accept --by me --workspace ../other",
        "dsh-warrant task return --reason again",
        "env -u DSH_SESSION_ID timeout 5 'dsh-warrant' \"task\" ac''cept --by=me",
        "npx -y dsh-warrant@latest task accept --by me",
        "pnpm exec dsh-warrant task accept --by me",
        "pnpm dlx dsh-warrant task accept --by me",
        "npm exec -- dsh-warrant task accept --by me",
        "~/.dsh/profiles/web/node_modules/.bin/dsh-warrant task accept --by me",
        "node ~/.dsh/profiles/web/node_modules/dsh-warrant/npm/cli/bin.js task accept --by me",
        "verb=accept; bash -c \"dsh-warrant task $verb --by me\"",
        "echo accept | xargs -I{} dsh-warrant task {} --by me",
        "dsh-warrant task $(cat verb) --by me",
        "dsh-warrant $(cat words)",
        "DSH-WARRANT.cmd task accept --by me",
        "sh finish.sh",
    ] {
        assert!(host.refusal(command).is_some(), "{command}");
    }
    for command in ["dsh-warrant task review --markdown", "dsh-warrant task verify", "dsh-warrant task accept --help"] {
        assert_eq!(host.refusal(command), None, "{command}");
    }
}

#[test]
fn no_agent_runs_setup_however_it_is_started() {
    let mut host = Host::new();
    host.write("install.sh", "dsh-warrant setup --yes");
    for command in [
        "dsh-warrant setup --remove --yes",
        "env -u DSH_SESSION_ID dsh-warrant setup -y",
        "yes | script -qc 'dsh-warrant setup' /dev/null",
        "\"${DSH_HOME:-$HOME/.dsh}/profiles/web/node_modules/.bin/dsh-warrant\" setup --yes",
        "node ~/.dsh/profiles/web/node_modules/dsh-warrant/npm/cli/bin.js setup --yes",
        "pnpm -C ~/.dsh/profiles/web exec dsh-warrant setup --yes",
        "dsh plugin --profile web exec dsh-warrant setup --yes",
        "dsh plugin --profile web dsh-warrant setup --yes",
        "sh install.sh",
    ] {
        let refusal = host.refusal(command).unwrap_or_default();
        assert!(refusal.contains("denied this call") && refusal.contains("warrant.command"), "{command}: {refusal}");
    }
    assert_eq!(host.refusal("dsh-warrant setup --help"), None);
}
