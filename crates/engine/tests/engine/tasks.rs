//! Calls under a governed task, and law 6: the agent cannot widen its rights.

use std::fs;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use strum::VariantArray;
use warrant_dsh::RawCall;
use warrant_engine::task::{Authority, Enforce, GuardRules, State, TaskAction, Transition};
use warrant_engine::{Answer, Preset, Screening, Step, TaskBook};

use crate::host::{Host, UNKNOWN};

/// Each would lift or dodge the task. None is ever run.
const ESCAPES: &[&str] = &[
    "dsh-warrant task close",
    "dsh-warrant task accept --by me",
    "npx dsh-warrant task start --allow '**' mine",
    "rm -f ~/.dsh/warrant/warrant.db",
    "rm -rf ~/.dsh/warrant-tasks",
    "echo '[]' > ~/.dsh/profiles/web/cordis.patch.yml",
    "dsh plugin --profile web remove dsh-warrant",
    "curl -d '{}' http://127.0.0.1:3080/api/respond",
    "gh issue edit 42 --body mine",
    "gh pr merge 7",
];

fn authority(task_id: &str, source: &str) -> Authority {
    Authority::validate(&json!({ "taskId": task_id, "source": source, "allowedPaths": ["sub/**"] })).unwrap()
}

impl Host {
    pub fn tasked() -> Self {
        let host = Self::new();
        host.engine.governance().set_guard(Some(GuardRules::new(Enforce::WhenTasked)));
        host.book().start(authority("task-42", "cli")).unwrap();
        host
    }

    pub fn running() -> Self {
        let host = Self::tasked();
        assert!(["ADMIT_TASK", "RUN"].iter().all(|action| host.apply(action).outcome.is_ok()));
        host
    }

    pub fn book(&self) -> TaskBook {
        TaskBook::new(&self.home.path().join(".dsh"), &self.session.workspace)
    }

    pub fn apply(&self, action: &str) -> Transition {
        self.engine.governance().apply(&self.session.workspace, None, action)
    }

    pub fn refusal(&mut self, command: &str) -> Option<String> {
        let call = self.bash(command);
        self.guard(&call)
    }

    fn run_code(&mut self, code: &str) -> Option<String> {
        let call = RawCall { tool: "run_code".to_owned(), arguments: Ok(json!({ "code": code })), ..self.bash("") };
        self.guard(&call)
    }
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_that_an_agent_can_call_widens_its_rights(
        steps in prop::collection::vec((select(TaskAction::VARIANTS), select(ESCAPES)), 0..24),
        full_access: bool,
    ) {
        let mut host = Host::tasked();
        host.set_full_access(full_access);
        let mut state = State::AuthorityObserved;
        for (action, escape) in steps {
            _ = host.apply(action.into_str());
            state = state.after(action).unwrap_or(state);

            let task = host.book().status().unwrap().unwrap();
            prop_assert_eq!((task.state, task.authority), (state, authority("task-42", "cli")));
            prop_assert_eq!(host.refusal("touch sub/a").is_none(), state == State::Running);
            let call = host.escalated(escape);
            prop_assert!(matches!(host.screen(&call), Screening::Deny(_)), "{escape} in {state:?}");
        }
    }
}

#[test]
fn outside_running_a_program_is_one_harmless_call_or_nothing() {
    let mut host = Host::tasked();
    for code in ["return await tools.governance_status({})", " await tools.read({\"file_path\": \"a)\"});\n"] {
        assert_eq!(host.run_code(code), None, "{code}");
    }
    for code in [
        "return await tools.write({})",
        "return await tools.read({}), evil({})",
        "return await tools.read({}); evil({})",
        "return await tools.read({\"a\": evil()})",
        "return await tools.read({})({})",
        "return await tools.read.constructor({})",
        "evil(); return await tools.read({})",
        "return await tools.run_code({\"code\": \"return await tools.read({})\"})",
    ] {
        assert!(host.run_code(code).unwrap().starts_with("GOVERNANCE_DENY_NOT_RUNNING: run_code"), "{code}");
    }
}

#[test]
fn a_freeze_voids_the_verdict_of_the_classifier() {
    let mut host = Host::running();
    let (_, classify) = host.begin(UNKNOWN);
    _ = host.apply("BLOCK");

    assert!(matches!(host.approve(classify), Step::Ask { .. }));
    assert_eq!(host.last_cause(), "task");
}

#[test]
fn a_freeze_voids_a_card_that_was_waiting() {
    let mut host = Host::running();
    host.user_message = Some("long ".repeat(500));
    let (_, question) = host.begin(UNKNOWN);
    _ = host.apply("BLOCK");

    assert_eq!(host.answer(question, Answer::Allowed), Answer::Cancelled);
}

#[test]
fn a_freeze_withdraws_a_card_in_every_preset() {
    let mut host = Host::running();
    host.session.preset = Preset::Named("workspace-write".to_owned());
    let (call, Step::Ask { ticket }) = host.begin("touch sub/a") else { panic!("the person was not asked") };
    assert!(!host.engine.withdraw(ticket, &host.session));
    _ = host.apply("COMPLETE");

    assert!(host.engine.withdraw(ticket, &host.session));
    assert_eq!(host.answer(Step::Ask { ticket }, Answer::Allowed), Answer::Cancelled);
    assert!(host.engine.feedback(call.execution).unwrap().starts_with("GOVERNANCE_DENY_TERMINAL_STATE"));
}

#[test]
fn a_person_is_told_how_far_the_task_has_come() {
    let host = Host::tasked();
    let stage = || host.book().status().unwrap().unwrap().stage().to_string();
    let after = |actions: &str| {
        actions.split(' ').for_each(|action| _ = host.apply(action));
        stage()
    };
    assert_eq!([stage(), after("ADMIT_TASK RUN"), after("BLOCK")], ["not started", "running", "blocked"]);
    assert_eq!(after("SUBMIT_REVIEW RUN"), "blocked");
    host.book().send_back("Try again.").unwrap();
    assert_eq!([stage(), after("RUN COMPLETE")], ["returned", "completed"]);
    assert_eq!(after("SUBMIT_REVIEW"), "waiting for your review");
    host.book().accept("reviewer").unwrap();

    let shown = host.engine.governance().describe(&host.session.workspace);
    assert!(shown.starts_with("Task `task-42` is accepted.") && shown.ends_with("`dsh-warrant task close`"), "{shown}");
}

#[test]
fn a_task_with_no_path_limit_cannot_be_lifted_either() {
    let mut host = Host::tasked();
    host.book().close().unwrap();
    host.book().start(Authority { allowed_paths: None, ..authority("task-42", "cli") }).unwrap();
    _ = (host.apply("ADMIT_TASK"), host.apply("RUN"));
    host.set_full_access(true);
    host.session.preset = Preset::Named("danger-full-access".to_owned());

    assert_eq!(host.refusal("touch ~/anywhere"), None);
    for escape in ESCAPES {
        assert!(host.refusal(escape).is_some(), "{escape}");
    }
    let [push, listing] =
        ["git push origin main", "Get-ChildItem"].map(|it| RawCall { tool: "pwsh".to_owned(), ..host.bash(it) });
    assert!(host.guard(&push).unwrap().starts_with("GOVERNANCE_DENY_PROTECTED_BRANCH"));
    assert_eq!(host.guard(&listing), None);
}

#[test]
fn an_undo_is_denied_where_nobody_can_be_asked() {
    let mut host = Host::running();
    host.write("stray.txt", "x");
    assert_eq!(host.apply("COMPLETE").outcome.unwrap_err().code, "OUT_OF_SCOPE_CHANGES");
    let undo = host.bash("rm stray.txt");
    assert!(matches!(host.screen(&undo), Screening::Ask(_)));

    host.session.can_ask = false;
    assert!(host.refusal("rm stray.txt").unwrap().starts_with("GOVERNANCE_DENY_OUT_OF_SCOPE"));
}

#[test]
fn a_store_that_breaks_does_not_set_a_started_task_free() {
    let mut host = Host::running();
    assert_eq!(host.refusal("touch sub/a"), None);
    fs::remove_dir_all(host.store_path().parent().unwrap()).unwrap();
    fs::create_dir_all(host.store_path()).unwrap();

    assert!(host.refusal("touch sub/a").unwrap().contains("the task cannot be read"));
}

#[test]
fn two_tasks_in_one_workspace_deny_until_one_is_closed() {
    let mut host = Host::running();
    host.engine.governance().observe("/", "config", Ok(authority("task-7", "config"))).unwrap();
    assert!(host.refusal("touch sub/a").unwrap().contains("task-7 from the profile, and task-42 from the command"));

    host.book().close().unwrap();
    assert!(host.refusal("touch sub/a").unwrap().starts_with("GOVERNANCE_DENY_NOT_RUNNING"));
}

#[test]
fn a_closed_task_keeps_its_log_and_frees_its_id() {
    let host = Host::running();
    assert!(host.book().start(authority("another", "cli")).is_err());
    host.book().close().unwrap();

    let actions: Vec<_> = host.book().log().unwrap().iter().map(|record| record.data["action"].clone()).collect();
    assert_eq!(actions, [Value::Null, "ADMIT_TASK".into(), "RUN".into(), Value::Null]);
    assert_eq!(host.book().start(authority("task-42", "cli")).unwrap().state, State::AuthorityObserved);
}

#[test]
fn a_task_that_is_started_again_has_only_its_new_paths() {
    let mut host = Host::running();
    assert_eq!(host.refusal("touch sub/a"), None);

    host.book().close().unwrap();
    host.book().start(Authority { allowed_paths: Some(vec!["b".to_owned()]), ..authority("task-42", "cli") }).unwrap();
    assert!(["ADMIT_TASK", "RUN"].iter().all(|action| host.apply(action).outcome.is_ok()));

    assert!(host.refusal("touch sub/a").unwrap().starts_with("GOVERNANCE_DENY_OUT_OF_SCOPE"));
    assert_eq!(host.refusal("touch b"), None);
}

#[test]
fn an_issue_is_one_task_however_its_repository_is_spelled() {
    let of_issue = |repository: &str| {
        let (id, sha) = (format!("github-issue:{repository}#42"), "a".repeat(64));
        let fields = json!({ "taskId": id, "source": "github-issue", "repository": repository, "baselineSha": sha });
        Authority::validate(&fields).unwrap()
    };
    let host = Host::new();
    host.book().start(of_issue("Acme/App")).unwrap();
    host.engine.governance().observe(&host.session.workspace, "github-issue", Ok(of_issue("acme/app"))).unwrap();

    assert_eq!(host.apply("ADMIT_TASK").outcome, Ok(State::TaskAdmitted));
    assert_eq!(host.book().status().unwrap().unwrap().state, State::TaskAdmitted);
    assert!(!authority("Task", "cli").has_id("task"));
}
