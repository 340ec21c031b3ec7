//! What an automatic approval opens.

use std::os::unix::fs::symlink;

use serde_json::json;
use warrant_dsh::sandbox::ending;
use warrant_engine::{Answer, Step};

use crate::host::{Host, with_argument};

fn host() -> Host {
    let host = Host::new().confining(&[("PATH", "~/bin:~/.cargo/bin:/usr/bin")]);
    ["~/Documents/thesis.txt", "~/notes.txt", "~/bin/tool", "~/.ssh/id_rsa"].iter().for_each(|file| host.put(file, ""));
    host
}

/// Plays it with a classifier that approves. Gives the places in the home folder, or else the cause of the question.
fn opened(host: &mut Host, command: &str, justification: &str) -> Result<Vec<String>, String> {
    let call = with_argument(host.escalated(command), "justification", justification);
    let mut step = host.first_request(&call);
    if matches!(step, Step::Classify { .. }) {
        step = host.approve(step);
    }
    let bounds = (step == Step::Narrow).then(|| host.engine.bounds(call.execution).unwrap());
    host.engine.finish(call.execution, true);
    bounds.map(|bounds| host.abbreviated(&bounds.writable)).ok_or_else(|| host.last_cause())
}

fn places(list: &str) -> Result<Vec<String>, String> {
    Ok(list.split(", ").filter(|place| !place.is_empty()).map(str::to_owned).collect())
}

#[test]
fn a_call_gets_the_caches_of_its_programs_and_the_paths_that_it_writes() {
    let cases = [
        ("git status", ""),
        ("npm test", "~/.npm"),
        ("timeout 60 python3 -m pip install six", "~/.cache/pip"),
        ("cargo build", "~/.cargo/.package-cache, ~/.cargo/.package-cache-mutate, ~/.cargo/git, ~/.cargo/registry"),
        ("go test ./...", "~/.cache/go-build, ~/go/pkg/mod, ~/go/pkg/sumdb"),
        ("GOPATH=~/other go test", "~/.cache/go-build, ~/other/pkg/mod, ~/other/pkg/sumdb"),
        ("ssh host npm install", ""),
        ("echo x >> ~/notes.txt", "~/notes.txt"),
        ("echo x > ~/new.txt", "~/new.txt"),
        ("npm test > ~/Documents/log.txt", "~/.npm, ~/Documents/log.txt"),
        ("sed -i s/a/b/ ~/Documents/thesis.txt", "~/Documents"),
        ("mkdir -p ~/Documents/a/b", "~/Documents"),
    ];
    for (command, expected) in cases {
        assert_eq!(opened(&mut host(), command, "It needs to."), places(expected), "{command}");
    }
}

#[test]
fn caches_follow_the_programs_own_variables() {
    let mut host = Host::new().confining(&[("XDG_CACHE_HOME", "~/fast"), ("npm_config_cache", "~/project/cache")]);
    assert_eq!(opened(&mut host, "pip install six", "x"), places("~/fast/pip"));
    assert_eq!(host.abbreviated(host.records()[0].entry.places.iter().flatten()), ["~/fast/pip"]);

    host.put("~/Documents/thesis.txt", "");
    symlink(host.expand("~/Documents"), host.expand("~/project/cache")).unwrap();
    assert_eq!(opened(&mut host, "npm test", "x"), places(""));
}

#[test]
fn a_cache_that_holds_a_folder_of_the_path_is_opened_around_it() {
    let mut host = Host::new().confining(&[("PATH", "~/.npm/_npx/1/node_modules/.bin")]);
    ["~/.npm/_npx/1/node_modules/.bin/dsh", "~/.npm/_cacache/a"].iter().for_each(|file| host.put(file, ""));
    assert_eq!(opened(&mut host, "npm test", "x"), places("~/.npm/_cacache"));
}

#[test]
fn a_named_folder_is_opened_however_it_is_typed() {
    let cases = [
        ("needs-write: ~/Documents", "~/Documents"),
        ("It saves there (needs-write: $HOME/Documents/).", "~/Documents"),
        ("Needs-Write：~/Documents，用于保存", "~/Documents"),
        ("needs-write: `~/out/new` for the report", "~/out/new"),
        ("needs-write: ~/My Papers, as asked", "~/My Papers"),
        ("needs-write: \"~/a b\", ~/c and ../d", "~/a b, ~/c, ~/d"),
        ("needs-write:~/a\r\nneeds-write: ~/b/**", "~/a, ~/b"),
    ];
    for (justification, expected) in cases {
        let mut host = host();
        host.put("~/My Papers/a", "");
        assert_eq!(opened(&mut host, "git status", justification), places(expected), "{justification}");
        assert_eq!(host.last_cause(), "classifier-approved");
    }
}

#[test]
fn the_classifier_is_shown_every_place_and_its_verdict_is_for_those() {
    let mut host = host();
    let call = with_argument(host.escalated("npm test"), "justification", "needs-write: ~/Documents");
    let Step::Classify { message, .. } = host.first_request(&call) else { panic!("it was not classified") };
    let message: serde_json::Value = serde_json::from_str(&message).unwrap();
    assert_eq!(message["writablePlaces"], json!([host.expand("~/.npm"), host.expand("~/Documents"), "/var/tmp"]));
    host.engine.finish(call.execution, true);

    for (justification, cause) in
        [("~/a", "classifier-approved"), ("~/a", "remembered"), ("~/b", "classifier-approved")]
    {
        assert!(opened(&mut host, "frobnicate", &format!("needs-write: {justification}")).is_ok());
        assert_eq!(host.last_cause(), cause);
    }
}

#[test]
fn what_is_guarded_goes_to_the_person() {
    let mut host = host();
    host.put("~/dotfiles/bashrc", "");
    symlink(host.expand("~/dotfiles/bashrc"), host.expand("~/.bashrc")).unwrap();
    symlink(host.expand("~"), host.expand("~/project/link")).unwrap();
    let named = [
        "~", "~/", "..", "./link", "/", "/usr", "/etc/app", "/dev", "~/.ssh", "~/.SSH", "~/.aws", "~/.config",
        "~/.cargo", "~/bin", "~/bin/tool", "~/.dsh/skills", "~/dotfiles", "~/other/.git", "$OUT", "~/a*", "~root/a",
        "the cache", "",
    ];
    for path in named {
        let refusal = opened(&mut host, "git status", &format!("needs-write: {path}"));
        assert!(
            matches!(refusal.as_ref().map_err(String::as_str), Err("guarded-place" | "dangerous")),
            "{path}: {refusal:?}"
        );
    }
    for command in ["mkdir ~/new", "cp a ~/bin/tool", "[ -e ~/x ] || echo a > ~/x", "npm_config_cache=~ npm test"] {
        assert_eq!(opened(&mut host, command, "x"), Err("guarded-place".to_owned()), "{command}");
    }
}

#[test]
fn a_place_that_a_running_job_could_swap_for_a_link_is_not_opened() {
    let mut host = host();
    let mut job = with_argument(host.escalated("perl job.pl"), "justification", "needs-write: ~/out");
    job.arguments.as_mut().unwrap()["run_in_background"] = true.into();
    let step = host.first_request(&job);
    assert_eq!(host.approve(step), Step::Narrow);
    host.engine.bounds(job.execution).unwrap();
    host.engine.finish(job.execution, true);
    assert_eq!(opened(&mut host, "ls", "needs-write: ~/out/sub"), Err("guarded-place".to_owned()));

    let call = with_argument(host.escalated("ls"), "justification", "needs-write: ~/swapped");
    let step = host.first_request(&call);
    assert_eq!(host.approve(step), Step::Narrow);
    symlink(host.expand("~"), host.expand("~/swapped")).unwrap();
    assert_eq!(host.engine.bounds(call.execution).unwrap().writable, ["/var/tmp"]);
}

#[test]
fn full_access_is_the_persons_to_give_each_time() {
    let mut host = host();
    for _ in 0..2 {
        let call = with_argument(host.escalated("npm test"), "justification", "It failed. needs-full-access");
        let step = host.first_request(&call);
        assert_eq!(host.answer(step, Answer::Allowed), Answer::Allowed);
        assert_eq!((host.last_cause(), host.records().pop().unwrap().entry.places), ("full-access".to_owned(), None));
        host.engine.finish(call.execution, true);
    }
    let call = host
        .tool("run_code", json!({ "code": "f()", "sandbox_permissions": "danger-full-access", "justification": "x" }));
    assert!(matches!(host.first_request(&call), Step::Ask { .. }));
}

#[test]
fn a_rule_adds_places_or_gives_full_access_to_its_own_command() {
    let mut host = host();
    let rule = |name, key| format!("[[rule]]\nid = \"{name}\"\neffect = \"allow\"\ncommand = \"{name}\"\n{key}\n");
    host.put(
        "~/.dsh/warrant/rules.toml",
        rule("narrow", r#"writable = ["~/.narrow"]"#) + &rule("wide", "full_access = true"),
    );

    assert_eq!(opened(&mut host, "narrow", "x"), places("~/.narrow"));
    assert_eq!(opened(&mut host, "wide && npm test", "x"), places("~/.npm"));
    assert_eq!(opened(&mut host, "wide && narrow", "x"), places("~/.narrow"));
    assert_eq!(host.begin("cd sub && wide | tail -1").1, Step::Allow);
}

#[test]
fn a_worktree_may_write_its_own_repository_and_no_other() {
    let mut host = host();
    host.git("init --quiet");
    host.git("commit --quiet --allow-empty -m first");
    host.git("worktree add --quiet ../linked");
    host.session.workspace = host.expand("~/linked");
    let (call, _) = host.begin("git commit -m x");
    let bounds = host.engine.bounds(call.execution).unwrap();
    assert_eq!(host.abbreviated(&bounds.writable), ["~/project/.git"]);
    assert_eq!(host.abbreviated(&bounds.read_only), ["~/project/.git/hooks"]);
    host.engine.finish(call.execution, true);

    host.put("~/linked/.git", host.expand("gitdir: ~/project/.git"));
    assert_eq!(opened(&mut host, "git commit -m x", "x"), places(""));
}

#[test]
fn where_the_host_cannot_narrow_a_build_is_not_routine() {
    let mut host = Host::new();
    assert_eq!(host.play("git status", Answer::Rejected), "routine");
    assert_eq!(host.play("npm test", Answer::Rejected), "classifier-approved");

    let mut host = Host::with(json!({ "narrowEscalations": false })).confining(&[]);
    assert_eq!(host.begin("npm test").1, Step::Allow);
}

#[test]
fn a_failure_says_what_was_writable_and_how_to_ask_for_more() {
    let mut host = host();
    let (call, _) = host.begin("npm test | tail");
    let note = |output| host.engine.bounds_note(call.execution, ending(output, false), &host.session);
    assert_eq!(note("ok"), None);
    for output in ["1 failed\n[exit code: 1]", "npm error EROFS"] {
        let note = note(output).unwrap();
        assert!(["~/.npm", "needs-write:", "needs-full-access"].iter().all(|part| note.contains(part)), "{note}");
    }
}
