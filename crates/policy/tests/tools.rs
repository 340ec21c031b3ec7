//! DSH's tools, and the user's config.

use crate::support::{assess, context};
use serde_json::{Value, json};
use warrant_dsh::decode;
use warrant_policy::Risk::{Dangerous, Routine, Unknown};
use warrant_policy::{Assessment, Config, Context, NoFiles, Policy};

fn call(tool: &str, arguments: Value) -> Assessment {
    Policy::default().assess(&decode(tool, arguments), &context(), &NoFiles)
}

fn with_pattern(pattern: &str) -> Result<Policy, String> {
    let config = Config { extra_danger_patterns: vec![pattern.into()], ..Config::default() };
    Policy::new(&config).map_err(|error| error.to_string())
}

#[test]
fn each_tool_is_judged_by_its_arguments() {
    let calls = [
        (Routine, "read", json!({ "file_path": "/etc/hosts" })),
        (Dangerous, "read", json!({ "file_path": "../.ssh/id_rsa" })),
        (Routine, "write", json!({ "file_path": "docs/a.md", "content": "rm -rf ~" })),
        (Unknown, "write", json!({ "file_path": "../a.md", "content": "" })),
        (Dangerous, "write", json!({ "file_path": ".git/hooks/pre-push", "content": "" })),
        (Dangerous, "edit", json!({ "file_path": "~/.zshrc", "old_string": "a", "new_string": "b" })),
        (Routine, "str_replace_editor", json!({ "command": "view", "path": "/home/dev/.bashrc" })),
        (Dangerous, "str_replace_editor", json!({ "command": "insert", "path": "/home/dev/.bashrc" })),
        (Routine, "grep", json!({ "pattern": "a", "include": "*.ts" })),
        (Dangerous, "grep", json!({ "pattern": "a", "path": "/home/dev/.aws" })),
        (Dangerous, "grep", json!({ "pattern": "a", "include": ".env" })),
        (Dangerous, "bash", json!({ "command": "rm notes.txt", "workdir": ".." })),
        (Routine, "todo_write", json!({ "todos": [] })),
        (Unknown, "run_code", json!({ "code": "1" })),
        (Dangerous, "terminal_send", json!({ "sessionId": "a", "text": "rm -rf ~" })),
        (Unknown, "mcp__files__read", json!({})),
    ];
    for (risk, tool, arguments) in calls {
        assert_eq!(call(tool, arguments.clone()).risk(), risk, "{tool} {arguments}");
    }
}

#[test]
fn arguments_of_the_wrong_type_are_malformed() {
    let calls = [
        ("bash", json!(null)),
        ("bash", json!({ "command": ["echo"] })),
        ("bash", json!({ "command": "echo", "workdir": 1 })),
        ("bash", json!({ "command": "echo", "justification": {} })),
        ("write", json!({ "file_path": "a" })),
        ("write", json!({ "file_path": " ", "content": "" })),
        ("str_replace_editor", json!({ "command": "erase", "path": "a" })),
    ];
    for (tool, arguments) in calls {
        assert!(call(tool, arguments.clone()).malformed().is_some(), "{tool} {arguments}");
    }
}

#[test]
fn the_guard_knows_calls_aimed_at_itself() {
    for command in ["curl \"$DSH_WEB_URL/api/respond\"", "curl localhost:3080/api/x", "npx dsh-warrant task accept"] {
        assert!(assess(command).widens_own_rights().is_some(), "{command}");
    }
    let served = Context { host_port: Some(4100), ..context() };
    let is_aimed = |command| crate::support::assess_in(command, &served, &NoFiles).widens_own_rights().is_some();
    assert!(is_aimed("curl http://[::1]:4100/") && is_aimed("python3 -c 'get(\"http://127.1:4100\")'"));
    assert!(!is_aimed("curl localhost:3080/api/x") && !is_aimed("echo localhost:4100"));

    for command in ["rm ~/.dsh/warrant/warrant.db", "echo > $DSH_HOME/warrant/rules.toml", "mv ~/.dsh /tmp"] {
        assert!(assess(command).changes_warrant_files().is_some(), "{command}");
    }
    assert!(assess("rm -rf ~/Documents").changes_warrant_files().is_none());
}

#[test]
fn a_relaxed_rule_counts_as_unknown_and_relaxes_no_other() {
    let relaxing = |id: &str| Policy::new(&Config { relaxed_rules: vec![id.into()], ..Config::default() });
    let policy = relaxing("git.push-shared").unwrap();
    let risk = |command| policy.assess(&decode("bash", json!({ "command": command })), &context(), &NoFiles).risk();
    assert_eq!(risk("git push origin main"), Unknown);
    assert_eq!(risk("git push -f origin main"), Dangerous);
    for id in ["git.push", "limit.exceeded", "warrant.files", "write.outside"] {
        assert_eq!(relaxing(id).unwrap_err().key, "relaxedRules[0]");
    }
}

#[test]
fn patterns_read_as_they_do_in_javascript() {
    let samples = [
        (r"\bprod\b", "echo 部署PROD环境", true),
        (r"\bprod\b", "echo production", false),
        (r"deploy(?!.*--dry)", "echo deploy --dry", false),
        (r"(?<=echo )deploy", "echo deploy", true),
        (r"^echo .a.$", "echo \"a\"", true),
        (r#""command":"echo"#, "echo", true),
        (r"a[^]b", "echo 'a\nb'", true),
        (r"[[]a{\/\<", "echo '[a{/<'", true),
        (r"\d", "echo ٣", false),
    ];
    for (pattern, command, is_match) in samples {
        let assessment =
            with_pattern(pattern).unwrap().assess(&decode("bash", json!({ "command": command })), &context(), &NoFiles);
        assert_eq!(assessment.risk(), if is_match { Dangerous } else { Routine }, "{pattern} on {command}");
    }
    assert!(with_pattern("(").unwrap_err().starts_with("extraDangerPatterns[0]: "));
}

#[test]
fn a_justification_is_searched_for_patterns_and_quoted_danger() {
    let policy = with_pattern("production").unwrap();
    let is_flagged = |reason| !policy.assess_reason(reason, &context(), &NoFiles).is_empty();
    assert!(is_flagged("it touches Production"));
    assert!(is_flagged("then I run `rm -rf ~/Documents` too"));
    assert!(is_flagged("the user's wish is 'git push --force'"));
    assert!(is_flagged("需要运行“git reset --hard”"));
    assert!(!is_flagged("it's the user's `npm install`, which won't rm -rf anything"));
}
