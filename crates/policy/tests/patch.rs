//! `apply_patch`, and the other tools of later hosts.

use crate::support::{Disk, context};
use serde_json::{Value, json};
use warrant_dsh::decode;
use warrant_dsh::patch::{Action, Operation, Patch};
use warrant_policy::Risk::{Dangerous, Routine, Unknown};
use warrant_policy::{Assessment, Context, EffectKind, NoFiles, Policy, Scope};

fn patch(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch\n")
}

fn apply(input: &str, context: &Context) -> Assessment {
    Policy::default().assess(&decode("apply_patch", json!({ "input": input })), context, &NoFiles)
}

fn under_task() -> Context {
    Context { scope: Some(Scope::new(Some(&["src/**".into()]), &[], None).unwrap().into()), ..context() }
}

fn codes(assessment: &Assessment) -> Vec<&str> {
    assessment.violations.iter().map(|it| it.rule.trim_start_matches("GOVERNANCE_DENY_")).collect()
}

const EVERY_ACTION: &str = "*** Add File: new file.md\n+one\n+\n*** Delete File: old.md\n\
    *** Update File: a.rs\n*** Move to: b.rs\n kept\n-gone\n+come\n@@ fn main\n\n+last\n*** End of File";

#[test]
fn each_action_is_read_with_its_text() {
    let operations = vec![
        Operation { path: "new file.md", action: Action::Add { content: "one\n\n".into() } },
        Operation { path: "old.md", action: Action::Delete },
        Operation { path: "a.rs", action: Action::Update { move_to: Some("b.rs"), hunks: vec![3, 2] } },
    ];
    let expected = Patch { operations, malformed_at: None };
    let clean = patch(EVERY_ACTION);
    for spelling in [&clean, &clean.replace('\n', "\r\n"), &format!("\n  {clean}\n"), &format!("<<'EOF'\n{clean}EOF")] {
        assert_eq!(Patch::parse(spelling), expected, "{spelling:?}");
    }
}

#[test]
fn each_action_is_an_effect() {
    let assessment = apply(&patch(EVERY_ACTION), &context());
    let named = |kind| {
        let effects = assessment.effects.iter().filter(|effect| effect.kind == kind);
        effects.map(|effect| effect.target.rsplit('/').next().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(named(EffectKind::Write), ["new file.md", "b.rs"]);
    assert_eq!(named(EffectKind::Delete), ["old.md", "a.rs"]);
    assert_eq!(assessment.risk(), Routine);
}

#[test]
fn the_strictest_file_decides() {
    let bodies = [
        (Unknown, "*** Add File: ../notes.md\n+x"),
        (Dangerous, "*** Add File: .git/hooks/pre-commit\n+x"),
        (Dangerous, "*** Update File: ~/.bashrc\n+x"),
        (Dangerous, "*** Delete File: ../notes.md"),
        (Dangerous, "*** Update File: a.sh\n*** Move to: /home/dev/.profile\n+x"),
        (Dangerous, "*** Update File: ../notes.md\n*** Move to: notes.md\n+x"),
        (Dangerous, "*** Update File: .env\n*** Move to: public/env.txt\n+x"),
        // DSH trims a header, except at its start within an update.
        (Dangerous, "*** Add File: a\n+x\n \u{3000}*** Add File: ../.bashrc \u{85}\r\r\n+x"),
        (Routine, "*** Update File: a.md\n *** Delete File: ../notes.md\n+*** Delete File: ../notes.md"),
    ];
    for (risk, body) in bodies {
        for body in [body.to_owned(), format!("*** Delete File: a.md\n{body}\n*** Add File: b.md\n+x")] {
            let assessment = apply(&patch(&body), &context());
            assert_eq!((assessment.risk(), assessment.malformed()), (risk, None), "{body}");
        }
    }
    let disk = Disk::with(&[("notes", "-> /home/dev/.bashrc")]);
    let through_link = json!({ "input": patch("*** Update File: notes\n+x") });
    assert_eq!(Policy::default().assess(&decode("apply_patch", through_link), &context(), &disk).risk(), Dangerous);
}

#[test]
fn a_task_holds_every_file_and_both_ends_of_a_move() {
    let outside = [
        "*** Add File: docs/a.md\n+x",
        "*** Delete File: src/a.rs\n*** Delete File: src/../README.md",
        "*** Update File: src/a.rs\n*** Move to: a.rs\n+x",
        "*** Update File: a.rs\n*** Move to: src/a.rs\n+x",
    ];
    for body in outside {
        assert_eq!(codes(&apply(&patch(body), &under_task())), ["OUT_OF_SCOPE"], "{body}");
    }
    assert_eq!(apply(&patch("*** Update File: src/a.rs\n*** Move to: src/b.rs"), &under_task()).violations, []);
}

#[test]
fn a_malformed_patch_is_unknown_names_its_line_and_violates_a_task() {
    let inputs = [
        (1, String::new()),
        (1, "--- a/src/a.rs\n+++ b/src/a.rs\n@@ -1 +1 @@\n-a\n+b".to_owned()),
        (1, "*** Begin Patch".to_owned()),
        (2, "*** Begin Patch\n*** End Patch".to_owned()),
        (3, "*** Begin Patch\n*** Add File: src/a.rs\n+x".to_owned()),
        (2, patch("*** Rename File: src/a.rs")),
        (2, patch("*** Add File: \n+x")),
        (3, patch("*** Add File: src/a.rs\nno plus")),
        (3, patch("*** Delete File: src/a.rs\n+x")),
        (3, patch("*** Update File: src/a.rs")),
        (4, patch("*** Update File: src/a.rs\n@@\n*** Delete File: src/b.rs")),
        (4, patch("*** Update File: src/a.rs\n+x\n*** Move to: src/b.rs")),
        (3, patch("*** Delete File: src/a.rs").repeat(2)),
    ];
    for (line, input) in inputs {
        let assessment = apply(&input, &under_task());
        assert_eq!((assessment.risk(), codes(&assessment)), (Unknown, vec!["UNPARSED"]), "{input}");
        assert!(assessment.malformed().unwrap().message.contains(&format!("line {line} ")), "{input}");
    }
    assert!(apply(&patch("*** Add File: a\0b\n+x"), &context()).malformed().is_some());
}

#[test]
fn a_fault_does_not_hide_the_danger_beside_it() {
    for input in ["*** Delete File: ../notes.md", &patch("nonsense\n*** Delete File: ../notes.md")] {
        assert_eq!(apply(input, &context()).risk(), Dangerous, "{input}");
    }
}

#[test]
fn the_other_tools_of_later_hosts() {
    let calls: [(_, _, Value, &[&str]); 8] = [
        (Routine, "plugin_manager", json!({ "action": "list_bundles" }), &[]),
        (Dangerous, "plugin_manager", json!({ "action": "set_plugin", "target": "warrant" }), &["SELF_ACCEPTANCE"]),
        (Dangerous, "plugin_manager", json!({ "action": "list_and_remove" }), &["SELF_ACCEPTANCE"]),
        (Routine, "working_directory", json!({ "cd": ".." }), &[]),
        (Unknown, "create_worktree", json!({ "name": "elsewhere" }), &["OUT_OF_SCOPE"]),
        (Unknown, "exit_worktree", json!({}), &["OUT_OF_SCOPE"]),
        (Unknown, "apply_patch", json!({ "patch": patch("*** Delete File: src/a.rs") }), &["UNPARSED"]),
        (Unknown, "computer_click", json!({ "x": 1, "y": 1 }), &[]),
    ];
    for (risk, tool, arguments, violations) in calls {
        let assessment = Policy::default().assess(&decode(tool, arguments.clone()), &under_task(), &NoFiles);
        assert_eq!((assessment.risk(), codes(&assessment).as_slice()), (risk, violations), "{tool} {arguments}");
    }
}
