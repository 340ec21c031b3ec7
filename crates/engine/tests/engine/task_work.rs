//! Honest work can complete, and what is not honest still cannot. The test itself makes each change.

use std::fs;

use serde_json::json;
use warrant_engine::task::{Authority, Enforce, GuardRules};
use warrant_engine::{Moment, Screening};

use crate::host::Host;

const BUILD: &str = "make";

/// A running task that may change `sub`, in a repository that `prepare` has added to.
fn running(prepare: impl FnOnce(&Host)) -> Host {
    let mut host = Host::new().confining(&[]);
    host.engine.configure_snapshots(&json!({})).unwrap();
    host.engine.governance().set_guard(Some(GuardRules::new(Enforce::WhenTasked)));
    ["sub/a", "README.md", "docs/guide.md"].iter().for_each(|path| host.put(&format!("~/project/{path}"), path));
    ["init -q -b main", "add .", "commit -qm First"].iter().for_each(|arguments| host.git(arguments));
    prepare(&host);
    host.git("switch -qc task");
    let limits = json!({ "taskId": "task-42", "source": "cli", "allowedPaths": ["sub/**"] });
    host.book().start(Authority::validate(&limits).unwrap()).unwrap();
    assert!(["ADMIT_TASK", "RUN"].iter().all(|action| host.apply(action).outcome.is_ok()));
    host
}

impl Host {
    /// Makes a change while a call of the agent's runs.
    fn during(&mut self, command: &str, change: impl FnOnce(&Self)) {
        let call = self.bash(command);
        let save = |host: &mut Self, moment| {
            host.engine.snapshot_job(call.execution, moment, &host.session).unwrap().run();
            host.engine.snapshot_done(call.execution, moment, &host.session);
        };
        self.start(&call);
        save(self, Moment::Before);
        change(self);
        save(self, Moment::After);
        self.engine.finish(call.execution, true);
    }

    fn passes(&mut self, command: &str) -> bool {
        let call = self.bash(command);
        self.screen(&call) == Screening::Pass
    }

    /// What COMPLETE is refused with, or nothing.
    fn strays(&self) -> String {
        self.apply("COMPLETE").outcome.err().map(|error| error.message).unwrap_or_default()
    }

    fn reviewed_files(&self) -> Vec<String> {
        self.book().review(&warrant_dsh::DSH).unwrap().files.into_iter().map(|file| file.path).collect()
    }
}

#[test]
fn caches_do_not_count() {
    let mut host = running(|_| {});
    host.during(BUILD, |host| {
        host.put("~/project/.ruff_cache/.gitignore", "# Made by ruff.\n*\n");
        host.put("~/project/.ruff_cache/1/2", "x");
        host.put("~/project/docs/__pycache__/a.pyc", "x");
    });
    assert!(host.passes("rm -rf .ruff_cache docs/__pycache__"));
    assert_eq!(host.strays(), "");
    _ = host.apply("SUBMIT_REVIEW");

    // Git would commit the one that it does not ignore.
    assert_eq!(host.reviewed_files(), ["docs/__pycache__/a.pyc"]);
    host.put("~/project/.ruff_cache/1/2", "the reviewer has run it too");
    host.book().accept("reviewer").unwrap();
}

#[test]
fn nothing_else_can_pass_for_a_cache() {
    let mut host = running(|_| {});
    host.during(BUILD, |host| {
        for folder in ["hidden", ".ruff_cache"] {
            host.put(&format!("~/project/{folder}/.gitignore"), "*\n");
            host.put(&format!("~/project/{folder}/a.py"), "x");
        }
        host.git("add -f .ruff_cache/a.py");
    });
    assert!(host.strays().contains(": .ruff_cache/a.py, hidden/.gitignore, hidden/a.py."));
}

#[test]
fn a_submodule_may_be_checked_out_and_not_changed() {
    let mut host = running(|host| {
        host.git("clone -q . ../library");
        host.git("-c protocol.file.allow=always submodule -q add ../library library");
        ["commit -qm Second", "submodule -q deinit library"].iter().for_each(|arguments| host.git(arguments));
    });
    host.during("git submodule update --init", |host| {
        host.git("-c protocol.file.allow=always submodule -q update --init");
        host.write("library/README.md", "changed");
    });
    assert!(host.strays().contains("allowedPaths: library/README.md."));

    host.git("-C library restore README.md");
    assert_eq!((host.strays(), host.reviewed_files()), (String::new(), Vec::new()));
}

#[test]
fn the_agent_takes_back_its_own_changes_and_no_others() {
    let mut host = running(|host| {
        host.write("docs/guide.md", "the user's uncommitted work");
        host.write("old.txt", "the user's");
    });
    host.write("mine.txt", "the user's");
    host.during(BUILD, |host| {
        let paths = ["stray.txt", "adopted.txt", "out/a", "shared/a", "README.md", "docs/guide.md", "old.txt"];
        paths.iter().for_each(|path| host.put(&format!("~/project/{path}"), "the agent's"));
    });
    host.write("adopted.txt", "the user has worked on it since");
    host.write("shared/b", "the user's");

    for command in ["rm stray.txt", "rm -r out shared/a", "git restore README.md"] {
        assert!(host.passes(command), "{command}");
    }
    for command in [
        "rm mine.txt", "rm old.txt", "rm adopted.txt", "rm -r shared", "rm README.md", "git restore docs/guide.md",
        "rm stray.txt mine.txt", "rm *.txt", "echo x > stray.txt", "rm stray.txt; echo x > stray.txt",
        "rm stray.txt; git branch -f main",
    ] {
        assert!(!host.passes(command), "{command}");
    }
}

#[test]
fn what_the_user_does_meanwhile_is_shown_and_does_not_trap_the_agent() {
    let mut host = running(|_| {});
    host.during(BUILD, |host| host.write("sub/a", "work"));
    host.write("README.md", "edited by the user");
    host.git("worktree add -q ../other main");
    host.put("~/other/docs/news.md", "news");
    ["-C ../other add .", "-C ../other commit -qm News"].iter().for_each(|arguments| host.git(arguments));
    host.during("git merge main", |host| host.git("merge -q main"));

    assert_eq!(host.strays(), "");
    assert_eq!(host.book().status().unwrap().unwrap().changed_by_others, ["refs/heads/main", "README.md"]);
    assert!(host.reviewed_files().contains(&"README.md".to_owned()));
}

#[test]
fn a_change_that_may_be_the_agent_s_counts() {
    let mut host = running(|_| {});
    host.write("README.md", "the user's");
    host.during(BUILD, |host| {
        host.write("README.md", "and then the agent's");
        host.git("commit -qm Second --allow-empty");
        host.git("branch -f main");
    });
    host.write("before.txt", "the user's");
    host.during("make > /dev/null 2>&1 &", |_| {});
    host.write("after.txt", "perhaps the job's");

    let objection = host.strays();
    assert!(objection.contains(": README.md, after.txt.") && objection.contains("refs/heads/main"), "{objection}");
}

#[test]
fn a_call_in_a_subfolder_is_not_taken_for_the_user() {
    let mut host = running(|_| {});
    host.write("README.md", "the user's");
    host.session.workspace += "/docs";
    host.during(BUILD, |host| host.write("stray.md", "the agent's"));

    assert!(host.strays().contains("allowedPaths: docs/stray.md."));
    assert!(host.passes("rm stray.md"));
}

#[test]
fn the_sandbox_keeps_what_is_out_of_scope_and_leaves_room_for_builds() {
    let mut host = running(|host| {
        host.write(".gitignore", "site/out/\n*.o\n");
        let paths = ["Cargo.lock", "site/index.md", "native/a.c", "tests/unit/test_a.py", "tests/__pycache__/a.pyc"];
        paths.iter().for_each(|path| host.put(&format!("~/project/{path}"), ""));
    });
    fs::remove_file(host.expand("~/project/.gitignore")).unwrap();
    let mut read_only = |command| {
        let call = host.bash(command);
        host.start(&call);
        let paths = host.engine.bounds(call.execution).unwrap().read_only;
        host.abbreviated(&paths).iter().map(|path| path.replace("~/project/", "")).collect::<Vec<_>>()
    };
    assert_eq!(read_only(BUILD), [".git/hooks", "README.md", "docs", "tests", "native/a.c", "site/index.md"]);
    assert_eq!(read_only("git merge main"), [".git/hooks"]);
}
