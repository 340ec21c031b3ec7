//! Which folders a task governs, and what its limits mean there.

use std::fs;

use serde_json::{Value, json};
use warrant_engine::task::{Authority, Enforce, GuardRules};

use crate::host::Host;

/// A repository on `master`, under a profile that gives these limits.
fn given(mut limits: Value) -> Host {
    let host = Host::new();
    ["sub/a", "app/[id]/page", "app/i/page"].iter().for_each(|path| host.put(&format!("~/project/{path}"), ""));
    ["init -q -b master", "add .", "commit -qm First"].iter().for_each(|arguments| host.git(arguments));
    (limits["taskId"], limits["source"]) = ("task-42".into(), "config".into());
    host.engine.governance().set_guard(Some(GuardRules::new(Enforce::WhenTasked)));
    host.engine.governance().observe("/", "config", Authority::validate(&limits)).unwrap();
    assert!(["ADMIT_TASK", "RUN"].iter().all(|action| host.apply(action).outcome.is_ok()));
    host
}

#[test]
fn a_profile_that_names_no_branch_protects_the_default_one() {
    let mut host = given(json!({}));
    let refusal = host.refusal("git commit -m x").unwrap();
    assert!(refusal.starts_with("GOVERNANCE_DENY_PROTECTED_BRANCH") && refusal.ends_with("branches: master."));

    assert_eq!(given(json!({ "protectedBranches": ["refs/heads/main"] })).refusal("git commit -m x"), None);
    assert_eq!(given(json!({ "candidateBranch": "master" })).refusal("git commit -m x"), None);
}

#[test]
fn a_profile_s_limits_are_read_as_they_were_meant() {
    let mut host = given(json!({ "allowedPaths": ["sub/**,app/[id]"], "protectedBranches": ["x,origin/master"] }));
    assert_eq!(host.refusal("touch sub/b 'app/[id]/page' 'app/[id]/new'"), None);
    assert!(host.refusal("touch app/i/page").is_some());
    assert!(host.refusal("git commit -m x").is_some());
}

#[test]
fn a_session_in_a_subfolder_is_held_to_the_task() {
    let mut host = Host::running();
    let root = host.session.workspace.clone();
    host.put("~/project/docs/a.md", "");
    host.session.workspace = format!("{root}/docs");

    let refusal = host.refusal("touch b.md").unwrap();
    assert!(
        refusal.contains("changes docs/b.md") && refusal.ends_with(&format!("paths start at {root}.")),
        "{refusal}"
    );
    assert!(host.refusal("mkdir sub && touch sub/a").is_some());
    assert_eq!(host.refusal("touch ../sub/a"), None);
    assert!(host.apply("COMPLETE").outcome.unwrap_err().message.contains("docs/a.md"));

    host.session.workspace = format!("{root}/sub");
    assert_eq!(host.refusal("touch a && rm -rf old"), None);
    assert!(host.refusal("touch ../a").is_some());
    assert!(host.apply("BLOCK").outcome.is_ok());
    assert!(host.refusal("touch a").unwrap().starts_with("GOVERNANCE_DENY_TERMINAL_STATE"));

    fs::remove_dir_all(host.store_path().parent().unwrap()).unwrap();
    assert!(host.refusal("touch a").unwrap().starts_with("GOVERNANCE_DENY_NO_AUTHORITY"));
    host.session.workspace = format!("{root}-2");
    assert_eq!(host.refusal("touch a"), None);
}

#[test]
fn a_subfolder_does_not_begin_a_profile_s_task_afresh() {
    let mut host = given(json!({}));
    _ = host.apply("BLOCK");
    host.session.workspace += "/sub";
    assert!(host.refusal("touch a").unwrap().starts_with("GOVERNANCE_DENY_TERMINAL_STATE"));

    // A repository of its own is another project.
    host.git("init -q");
    assert!(host.refusal("touch a").unwrap().starts_with("GOVERNANCE_DENY_NOT_RUNNING"));
}
