//! A wholesale discard is judged by what the repository holds.

use std::process::Command;

use serde_json::json;
use warrant_dsh::{DSH, decode};
use warrant_engine::{Assessor, Context, Settings};

use crate::host::Host;

/// Prepared by a script of this file's own. It has a second commit, and both are on a remote.
fn repository(script: &str) -> Host {
    let host = Host::new();
    let setup = "git init -qb main; echo 1 > a; printf '.env\\ndist\\n' > .gitignore; git add .; git commit -qm 1; \
                 git commit -qm 2 --allow-empty; git update-ref refs/remotes/origin/main HEAD";
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&host.session.workspace);
    for who in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{who}_NAME"), "Test").env(format!("GIT_{who}_EMAIL"), "test@example.invalid");
    }
    assert!(shell.args(["-ec", &format!("{setup}; {script}")]).status().unwrap().success());
    host
}

/// The message of the first danger.
fn danger(host: &Host, command: &str) -> Option<String> {
    let context = Context::new(&DSH, &host.session.workspace, host.home.path().to_str().unwrap());
    let call = decode("bash", json!({ "command": command }));
    let reasons = Assessor::new(&Settings::default()).unwrap().assess(&call, &context).reasons;
    reasons.into_iter().find(|reason| reason.risk == warrant_engine::Risk::Dangerous).map(|reason| reason.message)
}

#[test]
fn with_nothing_to_lose_it_is_not_dangerous() {
    let host = repository("mkdir dist; touch dist/built");
    for command in [
        "git reset --hard",
        "git status && git reset --hard HEAD~1",
        "git fetch origin && git reset --hard origin/main",
        "git checkout . && git clean -fdx",
        "git restore --staged --worktree .",
        "git switch -f main",
        "git -C sub stash clear",
    ] {
        assert_eq!(danger(&host, command), None, "{command}");
    }
    assert_eq!(danger(&repository("touch .env untracked"), "git reset --hard"), None);
}

#[test]
fn what_would_go_is_named() {
    for (script, command, named) in [
        ("echo 2 > a; touch other", "git reset --hard", ": a)"),
        ("echo 2 > b; git add b", "git checkout -f main", ": b)"),
        ("git update-index --assume-unchanged a; echo 2 > a", "git restore .", ": a)"),
        ("echo 2 > a; touch new .env", "git clean -fd", ": new)"),
        ("git config status.showUntrackedFiles no; touch new", "git clean -f", ": new)"),
        ("touch .env", "git clean -fdx", ": .env)"),
        ("touch new", "git reset --hard origin/main", ": new)"),
        ("git commit -qm 3 --allow-empty", "git reset --hard origin/main", ": HEAD~1..HEAD)"),
        ("echo 2 > a; git stash -q", "git stash clear", ": stash@{0})"),
    ] {
        let message = danger(&repository(script), command).unwrap_or_default();
        assert!(message.ends_with(named), "{command}: {message}");
    }
}

#[test]
fn it_stays_dangerous_where_there_may_be_more_to_lose_than_is_seen() {
    let host = repository("echo 2 > a; git stash -q; git branch other");
    for command in [
        "git stash pop && git reset --hard",
        "for i in 1 2; do git reset --hard; git stash pop; done",
        "cp /tmp/notes . && git clean -fd",
        "echo work > a; git reset --hard",
        "npm run generate; git checkout .",
        "git switch -f other && git reset --hard HEAD~1",
        "git checkout -f -B other HEAD~1",
        "git reset --hard $TARGET",
        "git reset --hard nowhere",
        "git reset --hard --recurse-submodules",
        "GIT_DIR=/elsewhere git reset --hard",
        "git --work-tree=sub clean -fd",
        "git -c submodule.recurse=true reset --hard",
        "cd $SOMEWHERE && git reset --hard",
        "git reset --hard; cd $SOMEWHERE; git reset --hard",
        "git reset --hard; git worktree remove -f ../other",
        "git reset --hard; git update-ref -d refs/stash",
        "ssh server git reset --hard",
    ] {
        assert!(danger(&host, command).is_some(), "{command}");
    }
    assert!(danger(&Host::new(), "git reset --hard").is_some());
}
