//! A protected edit from the question to the write, and git's moves between real commits.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use warrant_dsh::{RawCall, status};
use warrant_engine::bindings::Decision;
use warrant_engine::{Answer, Preset, Screening, SharedApprovals};

use crate::bindings::logged_service;
use crate::host::Host;

fn protecting(mut config: Value) -> (Host, SharedApprovals) {
    let mut host = Host::new();
    config["protect"] = json!(["sub/**"]);
    let (service, _, warnings) = logged_service(host.home.path(), &config);
    let approvals = SharedApprovals::new(service);
    host.warnings = warnings;
    host.engine.protect_with(Some(Box::new(approvals.clone())));
    host.write("sub/a.sql", "one\r\ntwo\r\n");
    (host, approvals)
}

fn edit(host: &mut Host) -> RawCall {
    let arguments = Ok(json!({ "file_path": "sub/a.sql", "old_string": "two", "new_string": "2\n3" }));
    RawCall { tool: "edit".to_owned(), arguments, ..host.bash("") }
}

#[test]
fn an_edit_binds_its_result_and_is_checked_until_the_write() {
    for enabled in [true, false] {
        let (mut host, approvals) = protecting(json!({ "enabled": enabled }));
        let (call, path) = (edit(&mut host), format!("{}/sub/a.sql", host.session.workspace));
        host.question(&call, Answer::Allowed);

        let binding = approvals.get().binding("ap-1").unwrap();
        assert_eq!((&binding.identity.path, binding.decision), (&path, Decision::Approved));
        assert_eq!(binding.identity.fingerprint, hex::encode(Sha256::digest("one\r\n2\r\n3\r\n")));
        assert_eq!(host.guard(&call), None);
        assert_eq!(host.engine.before_write(call.execution, &path, &host.session), None);

        host.write("sub/a.sql", "two, and more");
        assert!(host.engine.before_write(call.execution, &path, &host.session).is_some());
        assert_eq!(host.last_cause(), "changed");
    }
}

#[test]
fn an_edit_drops_one_byte_order_mark_as_dsh_does() {
    let (mut host, approvals) = protecting(json!({}));
    host.write("sub/a.sql", "\u{feff}\u{feff}two\n");
    let call = edit(&mut host);
    host.question(&call, Answer::Allowed);

    let binding = approvals.get().binding("ap-1").unwrap();
    assert_eq!(binding.identity.fingerprint, hex::encode(Sha256::digest("\u{feff}2\n3\n")));
}

#[test]
fn each_file_of_a_patch_is_checked_on_its_own_however_few_bindings_are_kept() {
    let (mut host, _) = protecting(json!({ "maxBindings": 1 }));
    let input = "*** Begin Patch\n*** Add File: sub/b.sql\n+b\n*** Add File: sub/c.sql\n+c\n*** End Patch";
    let call = RawCall { tool: "apply_patch".to_owned(), arguments: Ok(json!({ "input": input })), ..host.bash("") };
    host.question(&call, Answer::Allowed);
    assert_eq!(host.guard(&call), None);

    host.write("sub/b.sql", "b\n");
    let may_write = ["c.sql", "b.sql"].map(|name| {
        let path = format!("{}/sub/{name}", host.session.workspace);
        host.engine.before_write(call.execution, &path, &host.session).is_none()
    });
    assert_eq!(may_write, [true, false]);
}

#[test]
fn an_approval_that_is_not_recorded_lets_nothing_run() {
    for broken in [".dsh/warrant/warrant.db", "ledger"] {
        let (mut host, _) = protecting(json!({ "enabled": true, "logFile": "~/ledger" }));
        fs::remove_file(host.home.path().join(broken)).unwrap();
        fs::create_dir(host.home.path().join(broken)).unwrap();
        let call = edit(&mut host);
        host.question(&call, Answer::Allowed);
        assert!(host.guard(&call).unwrap().contains("could not be recorded"), "{broken}");
    }
}

#[test]
fn every_preset_asks_each_time_or_denies() {
    for preset in [Preset::Named("sandboxed-auto".into()), Preset::Named("workspace-write".into()), Preset::HostAuto] {
        let (mut host, _) = protecting(json!({}));
        host.session.preset = preset;
        for _ in 0..2 {
            let call = host.escalated("touch sub/b.sql");
            host.question(&call, Answer::Allowed);
            assert_eq!((host.last_cause().as_str(), host.guard(&call)), ("protected", None));
            host.engine.finish(call.execution, true);
        }
        host.set_full_access(true);
        assert!(host.refusal("touch sub/b.sql").unwrap().contains("sub/b.sql, which is protected"));
    }
}

#[test]
fn git_is_asked_about_only_if_the_commits_differ_in_a_protected_path() {
    let (mut host, _) = protecting(json!({}));
    ["init -b main", "add .", "commit -m First"].iter().for_each(|step| host.git(step));
    for (branch, file) in [("touches", "sub/b.sql"), ("spares", "notes.md")] {
        host.git(&format!("switch -c {branch}"));
        host.write(file, "new");
        ["add .", "commit -m Next", "switch main"].iter().for_each(|step| host.git(step));
    }
    let mut asks = |command: &str| {
        let call = host.bash(command);
        matches!(host.screen(&call), Screening::Ask(_))
    };
    for verb in ["switch", "checkout", "checkout -b new", "merge", "rebase", "cherry-pick", "revert", "-C sub merge"] {
        assert_eq!(
            [asks(&format!("git {verb} touches")), asks(&format!("git {verb} spares"))],
            [true, false],
            "{verb}"
        );
    }
    assert!(asks("git branch -f spares touches && git merge spares"));
    assert!(asks("git fetch && git merge spares"));
}

#[test]
fn a_faulty_list_protects_all_that_it_may_have_meant() {
    for (config, cause, spares_others) in [
        (json!({ "protect": ["‘LICENSE’"] }), "a curly quote", true),
        (json!({ "protect": ["docs/**，LICENSE"] }), "a full-width comma", true),
        (json!({ "protect": "docs/**, LICENSE" }), "several paths", true),
        (json!({ "protected": ["LICENSE"] }), "not a known key", true),
        (json!({ "protect": ["LICENSE"], "maxBindings": 0 }), "maxBindings", true),
        (json!({ "protect": ["/LICENSE"] }), "not a path inside", false),
        (json!({ "protect": { "LICENSE": true } }), "must be a list", false),
        (json!("protect:[LICENSE]"), "must be an object", false),
    ] {
        let (mut host, approvals) = protecting(json!({}));
        let refusal = approvals.get().configure(&config, true).err().map(|error| error.to_string());
        let told = refusal.unwrap_or_else(|| host.warnings.take().concat());
        let status = status::Overview::of(&host.engine, Some(&approvals), &host.session, &Default::default())
            .text(warrant_engine::Language::En);
        assert!(told.contains(cause) && status.contains("Protected paths: unavailable"), "{config}: {told}");

        let [license, other] = ["touch LICENSE", "touch other"].map(|command| host.bash(command));
        assert!(matches!(host.screen(&license), Screening::Ask(question) if question.contains(cause)), "{config}");
        assert_eq!(host.screen(&other) == Screening::Pass, spares_others, "{config}");
    }
}
