//! Which credentials a call sees, and what stays read-only to it.

use serde_json::json;
use warrant_dsh::RawCall;
use warrant_dsh::sandbox::ending;
use warrant_engine::{Answer, Screening};

use crate::host::Host;

const ALL: [&str; 7] = [
    "~/.aws/credentials", "~/.dsh/.credentials.yaml", "~/.dsh/warrant", "~/.npmrc", "~/.nuget/NuGet/NuGet.Config",
    "~/.ssh", "~/moved/kube",
];

fn host() -> Host {
    let host = Host::new().confining(&[("KUBECONFIG", "~/moved/kube")]);
    let files = ALL.iter().filter(|path| !["~/.ssh", "~/.dsh/warrant"].contains(path));
    files.chain(&["~/.ssh/id_rsa", "~/.ssh/id_rsa.pub"]).for_each(|file| host.put(file, "token=x"));
    host.survey();
    host
}

fn visible(host: &mut Host, call: &RawCall) -> String {
    let hidden = host.engine.bounds(call.execution).unwrap().hidden;
    let hidden = host.abbreviated(hidden.iter().map(|it| &it.path));
    ALL.into_iter().filter(|path| !hidden.iter().any(|it| it == path)).collect::<Vec<_>>().join(" ")
}

fn sandboxed(host: &mut Host, command: &str) -> RawCall {
    let call = host.bash(command);
    host.start(&call);
    call
}

#[test]
fn a_call_sees_only_the_credentials_of_the_programs_that_it_runs() {
    let cases = [
        ("perl job.pl", ""),
        ("git status && git commit -m x", ""),
        ("npm test", ""),
        ("git fetch origin | tail -1", "~/.ssh"),
        ("git rebase -i main; gh pr view --some-flag", "~/.ssh"),
        ("ssh host 'perl job.pl'", "~/.ssh"),
        ("npm ci && npm test", "~/.npmrc"),
        ("npx some-package", "~/.npmrc"),
        ("git pull && npm ci", "~/.npmrc"),
        ("aws s3 ls", "~/.aws/credentials"),
        ("git fetch; perl job.pl", ""),
        ("git fetch; cat \"$x\"", ""),
        ("git fetch --upload-pack='perl job.pl' origin", ""),
        ("LD_PRELOAD=./a.so git fetch", ""),
        ("./git fetch", ""),
        ("NPM_CONFIG_USERCONFIG=~/.ssh npm ci", "~/.npmrc"),
    ];
    let mut host = host();
    for (command, expected) in cases {
        let call = sandboxed(&mut host, command);
        assert_eq!(visible(&mut host, &call), expected, "{command}");
    }
}

#[test]
fn a_commit_sees_keys_only_if_it_is_signed() {
    let mut host = host();
    host.put("~/.gitconfig", "[commit]\ngpgSign = true\n");
    let call = sandboxed(&mut host, "git commit -m x");
    assert_eq!(visible(&mut host, &call), "~/.ssh");
}

#[test]
fn a_call_that_also_runs_unread_code_is_told_to_split() {
    let mut host = host();
    let call = sandboxed(&mut host, "git fetch && perl job.pl");
    let note = host.engine.bounds_note(call.execution, ending("[exit code: 128]", false), &host.session).unwrap();
    assert!(note.contains("split the call, and run `git fetch`"), "{note}");

    // It would not fail, but install from another registry.
    let call = host.bash("npm ci && perl job.pl");
    assert!(matches!(host.screen(&call), Screening::Deny(refusal) if refusal.contains("split")));
    host.put("~/.npmrc", "registry=https://mirror.example.com/\n");
    host.survey();
    let call = sandboxed(&mut host, "npm ci && perl job.pl");
    assert_eq!(visible(&mut host, &call), "~/.npmrc");
}

#[test]
fn the_person_lifts_only_what_the_card_named() {
    let mut host = host();
    for (command, expected) in [("cat ~/.aws/credentials", "~/.aws/credentials"), ("git push --force; perl job.pl", "")]
    {
        let call = host.bash(command);
        host.question(&call, Answer::Allowed);
        assert_eq!(host.guard(&call), None);
        assert_eq!(visible(&mut host, &call), expected);
    }
}

#[test]
fn a_public_file_and_an_exception_are_seen_without_their_neighbours() {
    let mut host = host();
    host.engine.configure_secrets(&json!({ "visibleCredentials": ["~/.aws"] })).unwrap();
    let call = sandboxed(&mut host, "cat ~/.ssh/id_rsa.pub");
    assert_eq!(visible(&mut host, &call), "~/.aws/credentials ~/.ssh");
    assert!(host.engine.bounds(call.execution).unwrap().hidden.iter().any(|it| it.path.ends_with("/.ssh/id_rsa")));

    let refusal = host.engine.configure_secrets(&json!({ "visibleCredentials": ["~/.aws", ".ssh"] })).unwrap_err();
    assert_eq!(refusal.key, "visibleCredentials[1]");
}

#[test]
fn a_file_tool_asks_before_it_looks_into_a_hidden_place_and_searches_around_one() {
    let mut host = host();
    for (tool, key, path) in
        [("glob", "path", "~/.ssh"), ("read", "file_path", "~/moved/kube"), ("grep", "path", "~/.dsh/warrant")]
    {
        let call = host.tool(tool, json!({ key: host.expand(path) }));
        assert!(matches!(host.screen(&call), Screening::Ask(_)), "{tool}");
    }
    let call = host.tool("glob", json!({ "path": ".." }));
    host.start(&call);
    assert!(host.engine.hidden_from_search(call.execution, &host.session).contains(&".ssh".to_owned()));
}

#[test]
fn hooks_are_read_only_unless_the_person_approved_changing_them() {
    let mut host = host();
    host.git("init --quiet --template=");
    for (command, is_kept) in [("git push --force", true), ("cp a .git/hooks/pre-push", false), ("rm -rf .git", false)]
    {
        let call = host.bash(command);
        host.question(&call, Answer::Allowed);
        assert_eq!(host.guard(&call), None);
        let read_only = host.engine.bounds(call.execution).unwrap().read_only;
        assert_eq!(host.abbreviated(&read_only) == ["~/project/.git/hooks"], is_kept, "{command}");
    }
}
