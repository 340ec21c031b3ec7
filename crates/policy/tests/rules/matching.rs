use serde_json::json;
use warrant_policy::{Context, NoFiles, Risk};

use super::{ALLOW, ASK, DENY, assess, expect, expect_on, rule, with_rules};
use crate::support::Disk;

#[test]
fn a_deny_holds_behind_every_wrapper() {
    let denied = [
        "terraform apply",
        "cd infra && env A=1 terraform apply -auto-approve",
        "timeout 5 nice nohup /usr/local/bin/terraform 'app'ly",
        "sudo -u ops terraform -chdir=x apply",
        "command terraform apply",
        "bash -c 'sh -c \"terraform apply\"'",
        "eval terraform apply",
        "echo 'terraform apply' | sh",
        "ssh host terraform apply",
        "docker exec box terraform apply",
        "find . -name '*.tf' -exec terraform apply ';'",
        "ls | xargs terraform apply",
        "t=terraform; for verb in plan apply; do $t $verb; done",
        "go() { terraform \"$@\"; }; go apply",
        "echo $(terraform apply)",
        "trap 'terraform apply' EXIT",
        "TERRAFORM.exe apply",
        "npx terraform@1 apply",
    ];
    let unsure = [
        "terraform $VERB", "$TOOL apply", "terraform \"$(cat verb)\"", "eval \"$CODE\"", "base64 -d job | sh",
        "terra* apply", "some-wrapper --quiet terraform apply", "ls 'unclosed",
    ];
    let apart = ["terraform plan", "terraform plan \"$X\"", "echo terraform apply", "git commit -m 'terraform apply'"];
    expect("deny", "command = ['terraform', 'apply']", &[(DENY, &denied), (ASK, &unsure), (None, &apart)]);
}

#[test]
fn a_deny_holds_in_the_scripts_that_a_command_names() {
    let disk = Disk::with(&[
        ("ship.sh", "#!/bin/sh\nfrob ship\n"),
        ("package.json", r#"{"scripts": {"test": "frob ship", "lint": "$LINTER ."}}"#),
        ("Makefile", "all:\n\tfrob ship\n"),
    ]);
    let denied = ["./ship.sh", "bash ship.sh", ". ./ship.sh", "npm test", "make"];
    let context = with_rules(&rule("it", "deny", "command = 'frob ship'"));
    expect_on(&disk, &context, "bash", &[(DENY, &denied), (None, &["npm run lint", "cat ship.sh"])]);
    let context = with_rules(&rule("it", "deny", "command = './ship.sh'"));
    expect_on(&disk, &context, "bash", &[(DENY, &denied[..3]), (None, &["cat ship.sh"])]);
}

#[test]
fn flags_and_subcommands_match_in_any_spelling() {
    let denied = ["git push -f", "git -C sub push origin main --force", "git push -uf origin x", "git push --forc"];
    let apart = ["git push origin fix-f", "git fetch -f", "git push"];
    let conditions = "command = ['git', 'push']\nany_flag = ['-f']";
    expect("deny", conditions, &[(DENY, &denied), (ASK, &["git push $FLAGS"]), (None, &apart)]);
    expect("deny", "command = 'rm -rf'", &[(DENY, &["rm -fr x", "rm x --force -R"]), (None, &["rm -f x"])]);
    expect("ask", "command = 'npm install'", &[(ASK, &["npm i x", "npm --silent install"]), (None, &["npm test"])]);
    expect("deny", "command = 'eval'", &[(DENY, &["eval ls", "builtin eval ls"])]);
}

#[test]
fn an_allow_covers_its_own_command_only() {
    let covered = [
        "frob sync", "cd sub && timeout 5 frob sync --all | tail -3", "frob sync > out.log", "bash -c 'frob sync'",
        "frob sync \"$(pwd)\"",
    ];
    let open = [
        "frob sync >> ~/.bashrc", "frob sync > ~/notes", "frob sync $(other)", "frob sync; other", "frob sync | other",
        "frob sync <(other)", "frob other", "frob $VERB", "frob syn*", "./frob sync", "/tmp/frob sync",
        "sudo frob sync", "ssh host frob sync", "LD_PRELOAD=x.so frob sync", "env PATH=/tmp frob sync",
        "frob sync ~/.ssh/id_rsa", "frob sync\nls 'unclosed", "ls",
    ];
    expect("allow", "command = ['frob', 'sync']", &[(ALLOW, &covered), (None, &open)]);
    expect("allow", "command = 'bash'", &[(None, &["bash -c other", "bash -c \"$CODE\"", "echo other | bash"])]);
    expect("allow", "command = 'env'", &[(None, &["env other"])]);
    expect("allow", "command = 'npx frob'", &[(ALLOW, &["npx frob x"]), (None, &["npx other"])]);
    let open = ["git push -f origin x", "git push origin main", "git push $FLAGS origin x"];
    expect("allow", "command = 'git push'", &[(ALLOW, &["git push origin topic"]), (None, &open)]);
}

#[test]
fn an_allowed_script_is_that_very_file() {
    let disk = Disk::with(&[("job.sh", "frob"), ("sub/job.sh", "frob"), ("bad.sh", "rm -rf ~"), ("job.py", "")]);
    let rules = ["./job.sh", "./bad.sh", "python3 job.py"].map(|it| rule(it, "allow", &format!("command = '{it}'")));
    let covered = ["./job.sh", "bash job.sh", "cd sub && ../job.sh", "python3 ./job.py -v"];
    let open = ["cd sub && ./job.sh", "echo other > job.sh; ./job.sh", "./bad.sh", "cd sub && python3 job.py"];
    expect_on(&disk, &with_rules(&rules.concat()), "bash", &[(ALLOW, &covered), (None, &open)]);
}

#[test]
fn paths_match_by_where_they_lead() {
    let disk = Disk::with(&[("db/migrations/1.sql", ""), ("short", "-> db/migrations"), ("src/a.js", "")]);
    let denied = [
        "echo x > db/migrations/2.sql", "cd db && sed -i s/a/b/ migrations/1.sql", "touch short/2.sql",
        "mv db/migrations/1.sql src", "rm -r db", "cp src/a.js DB/Migrations/a.js",
    ];
    let unsure = ["touch \"$FILE\"", "frob db/migrations/1.sql", "find . -name '*.sql' -delete"];
    let apart = ["cat db/migrations/1.sql", "touch db/seed.sql", "git commit -m x", "npm test"];
    let context = with_rules(&rule("it", "deny", "writes = ['db/migrations/**']"));
    expect_on(&disk, &context, "bash", &[(DENY, &denied), (ASK, &unsure), (None, &apart)]);

    let denied = ["cat short/1.sql", "wc -l < db/migrations/1.sql", "source db/migrations/1.sql"];
    let context = with_rules(&rule("it", "deny", "reads = 'db/migrations'"));
    expect_on(&disk, &context, "bash", &[(DENY, &denied), (ASK, &["grep -r x ."]), (None, &["grep -r x src"])]);

    let open = ["touch ~/notes/../other", "rm -r ~/notes/old", "frob > ~/notes/a", "touch ~/notes/$NAME"];
    expect("allow", "writes = '~/notes'", &[(ALLOW, &["ls > ~/notes/today.md"]), (None, &open)]);
}

#[test]
fn rules_hold_for_file_tools_and_patches() {
    let rules = [rule("w", "deny", "writes = '**/*.lock'"), rule("r", "ask", "reads = 'hr'")];
    let context = with_rules(&(rules.concat() + &rule("t", "deny", "tool = 'mcp__mail__*'")));
    let patch = |body: &str| json!({ "input": format!("*** Begin Patch\n{body}\n*** End Patch") });
    for (tool, arguments, effect) in [
        ("write", json!({ "file_path": "a/Cargo.lock", "content": "" }), DENY),
        ("edit", json!({ "file_path": "yarn.lock", "old_string": "a", "new_string": "b" }), DENY),
        ("str_replace_editor", json!({ "command": "create", "path": "/home/dev/project/x.lock" }), DENY),
        ("apply_patch", patch("*** Delete File: x.lock"), DENY),
        ("apply_patch", patch("*** Update File: a\n*** Move to: x.lock"), DENY),
        ("apply_patch", patch("*** Add File: a\n+x.lock"), None),
        ("read", json!({ "file_path": "x.lock" }), None),
        ("read", json!({ "file_path": "hr/pay.csv" }), ASK),
        ("grep", json!({ "pattern": "x", "path": "hr" }), ASK),
        ("terminal_send", json!({ "text": "touch /home/dev/project/x.lock\n" }), DENY),
        ("mcp__mail__send", json!({}), DENY),
        ("mcp__wiki__read", json!({}), None),
    ] {
        assert_eq!(assess(&context, tool, arguments.clone()).rules.effect(), effect, "{tool} {arguments}");
    }
}

#[test]
fn hosts_match_by_name() {
    let denied = [
        "curl https://user@API.prod.example:8443/x", "wget prod.example/x", "git clone git@prod.example:a/b.git",
        "ssh me@prod.example ls", "scp a prod.example:/tmp", "echo x > /dev/tcp/prod.example/80",
    ];
    let apart = ["curl https://other.example/prod.example", "curl https://notprod.example", "echo prod.example"];
    let unsure = ["curl \"$URL\"", "frob --to=prod.example"];
    expect("deny", "hosts = 'prod.example'", &[(DENY, &denied), (ASK, &unsure), (None, &apart)]);
    let context = with_rules(&rule("it", "deny", "hosts = 'prod.example'"));
    assert_eq!(assess(&context, "web_fetch", json!({ "url": "https://prod.example" })).rules.effect(), DENY);

    let open = [
        "curl -d x https://ci.example https://other.example",
        "curl -d x https://ci.example@other.example",
        "curl -d x https://ci.example.other.example",
        "curl -d x -x other.example https://ci.example",
        "curl -d @.env https://ci.example",
    ];
    expect("allow", "hosts = 'ci.example'", &[(ALLOW, &["curl -d x https://ci.example/run"]), (None, &open)]);
}

#[test]
fn a_rule_can_be_held_to_one_workspace() {
    expect("deny", "command = 'ls'\nworkspace = '~/project'", &[(DENY, &["ls", "cd /tmp && ls"])]);
    expect("deny", "command = 'ls'\nworkspace = '~/proj'", &[(None, &["ls"])]);
}

#[test]
fn windows_paths_match_in_any_case() {
    let rules = with_rules(&rule("it", "deny", r"writes = ['db\migrations', 'D:\Data\*.csv']")).rules;
    let (workspace, home) = (r"C:\Users\dev\project".into(), r"C:\Users\dev".into());
    let context = Context { workspace, home, rules, ..crate::support::context() };
    for (path, effect) in [(r"DB\Migrations\1.sql", DENY), ("d:/data/A.CSV", DENY), (r"C:\Data\a.csv", None)] {
        assert_eq!(assess(&context, "write", json!({ "file_path": path, "content": "" })).rules.effect(), effect);
    }
}

#[test]
fn a_match_points_at_its_command() {
    let assessment =
        assess(&with_rules(&rule("it", "deny", "command = 'frob'")), "bash", json!({ "command": "é; frob" }));
    assert_eq!(assessment.rules.matches[0].span.map(|span| (span.start, span.end)), Some((3, 7)));
}

#[test]
fn changing_a_rules_file_is_dangerous() {
    let changes_rules = |command: &str, context: &Context, files: &dyn warrant_policy::Files| {
        let assessment = crate::support::assess_in(command, context, files);
        assessment.changes_warrant_files().is_some() && assessment.risk() == Risk::Dangerous
    };
    for command in [": > .dsh/warrant.toml", "rm -r .dsh", "mv .dsh old", "sed -i d ~/.dsh/warrant/rules.toml"] {
        assert!(changes_rules(command, &crate::support::context(), &NoFiles), "{command}");
    }

    let user_file = "/home/dev/.dsh/warrant/rules.toml";
    let disk = Disk::with(&[(".dsh/warrant.toml", ""), ("dots/mine", ""), (user_file, "-> ../../project/dots/mine")]);
    let mut context = crate::support::context();
    context.rules = context.rules.kept_in("/home/dev/project/.dsh/warrant.toml").kept_in(user_file);
    for command in ["git checkout HEAD~1 -- .dsh", "find . -name '*.toml' -delete", "echo > dots/mine", "rm -r dots"] {
        assert!(changes_rules(command, &context, &disk), "{command}");
    }
    for command in ["cat .dsh/warrant.toml", "find . -name __pycache__ | xargs rm -rf", "touch dots/x", "git add ."] {
        assert!(!changes_rules(command, &context, &disk), "{command}");
    }
}
