//! A rule on reading stops only the searches that may open its files.

use serde_json::json;
use warrant_dsh::decode;
use warrant_policy::Policy;

use super::{ASK, DENY, expect_on, rule, with_rules};
use crate::support::Disk;

fn project(more: &[(&str, &str)]) -> Disk {
    Disk::with(&[&[(".git/HEAD", ""), ("secrets/db.txt", ""), ("src/a.ts", "")], more].concat())
}

#[test]
fn a_search_that_leaves_the_files_out_is_not_stopped() {
    let context = with_rules(&rule("it", "deny", "reads = 'secrets/**'"));
    let apart = [
        "rg x -g '!secrets'", "rg x -g '*.txt' -g '!secrets/**' .", "rg -g '!**/secrets/**' x", "rg x -g '*.{ts,js}'",
        "grep -r --exclude-dir={.git,secrets} x .", "grep -rn --include='*.ts' x",
    ];
    let open = [
        "rg x", "rg x -g '*.TXT'", "rg x -g '!secrets' -g '*'", "rg x -g \"$glob\"", "rg x -g '!src/secrets/**'",
        "rg -L x -g '!secrets'", "rg x -g '!secrets/**' \"$PWD\"", "rg x -g '*.ts' --iglob '*.txt'",
        "grep -r --exclude-dir='{a,secrets}' x .", "grep -r --exclude=a --include='*.ts' x .", "git grep x",
        "rg x -g '*.ts'; grep -r x .", "cp -r . /tmp/copy", "tar cf /tmp/a.tar .",
    ];
    let named = ["rg x -g '!secrets' secrets"];
    expect_on(&project(&[]), &context, "bash", &[(None, &apart), (ASK, &open), (DENY, &named)]);

    let context = with_rules(&rule("it", "deny", "reads = '**/db.*'"));
    expect_on(&project(&[]), &context, "bash", &[(None, &["rg x -g '*.ts'", "rg x src"]), (ASK, &["rg x"])]);
}

#[test]
fn ripgrep_and_git_leave_out_what_git_ignores() {
    let context = with_rules(&rule("it", "deny", "reads = 'secrets/**'"));
    let ignored = project(&[(".gitignore", "secrets")]);
    let open = [
        "grep -r x .", "rg -u x", "rg --no-ignore x", "rg x -g '*'", "git grep --no-index x", "rm .gitignore; rg x",
        "git stash; rg x", "for i in 1 2; do rg x; rm .gitignore; done",
    ];
    expect_on(&ignored, &context, "bash", &[(None, &["rg x", "rg --hidden x .", "git grep x"]), (ASK, &open)]);
    let overridden = project(&[(".gitignore", "secrets"), (".ignore", "!secrets")]);
    expect_on(&overridden, &context, "bash", &[(ASK, &["rg x"])]);
    expect_on(&Disk::with(&[(".gitignore", "secrets"), ("secrets/a", "")]), &context, "bash", &[(ASK, &["rg x"])]);

    for (disk, arguments, effect) in [
        (&ignored, json!({ "pattern": "x" }), None),
        (&ignored, json!({ "pattern": "x", "include": "*" }), ASK),
        (&ignored, json!({ "pattern": "x", "path": "secrets" }), DENY),
        (&project(&[]), json!({ "pattern": "x" }), ASK),
        (&project(&[]), json!({ "pattern": "x", "include": "*.ts" }), None),
    ] {
        let found = Policy::default().assess(&decode("grep", arguments.clone()), &context, disk).rules.effect();
        assert_eq!(found, effect, "{arguments}");
    }
}
