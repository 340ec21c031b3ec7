use serde_json::{Value, json};
use warrant_authority::{Approver, CallHash, Memory};
use warrant_dsh::RawCall;
use warrant_engine::HostCall;
use warrant_policy::{Assessment, Context, Cwd, Script};

fn hash(arguments: Value, cwd: Cwd, script: &str) -> CallHash {
    let scripts = vec![Script { path: "/project/run.py".to_owned(), text: Some(script.to_owned()) }];
    let context = Context { cwd, ..Context::new(&warrant_dsh::DSH, "/project", "") };
    let call = RawCall::of("bash", arguments).decode();
    CallHash::of(&call, &context, &Assessment { scripts, ..Assessment::default() })
}

fn call(number: usize) -> CallHash {
    hash(json!({ "command": number }), Cwd::Workspace, "")
}

#[test]
fn a_call_is_the_same_only_if_just_its_wording_differs() {
    let with = |name: &str, value: &str, cwd, script| {
        let mut arguments = json!({ "command": "python run.py", "sandbox_permissions": "workspace-write" });
        arguments[name] = value.into();
        hash(arguments, cwd, script)
    };
    let original = with("description", "Run it", Cwd::Workspace, "a");

    assert_eq!(original, with("justification", "Other words", Cwd::Workspace, "a"));
    let others = [
        with("command", "python run.py --all", Cwd::Workspace, "a"),
        with("sandbox_permissions", "danger-full-access", Cwd::Workspace, "a"),
        with("workdir", "sub", Cwd::Workspace, "a"),
        with("description", "Run it", Cwd::At("/elsewhere".to_owned()), "a"),
        with("description", "Run it", Cwd::Workspace, "b"),
    ];
    assert!(!others.contains(&original));
}

#[test]
fn a_verdict_holds_from_when_it_was_given_until_its_time_is_up() {
    let mut memory = Memory::default();
    memory.remember(call(1), Approver::Classifier, 1000);

    assert_eq!(
        [999, 1000, 1099, 1100].map(|now| memory.recall(call(1), now, 100).is_some()),
        [false, true, true, false]
    );
    assert_eq!(memory.recall(call(2), 1000, 100), None);
}

#[test]
fn a_full_memory_drops_its_oldest_approval() {
    let mut memory = Memory::default();
    (0..=256).for_each(|number| memory.remember(call(number), Approver::Classifier, 0));

    assert_eq!([0, 1, 256].map(|number| memory.recall(call(number), 0, 1).is_some()), [false, true, true]);
}
