//! What may change a path that `protect` lists. No command here is ever run.

use std::sync::Arc;

use crate::support::{Disk, assess_in};
use serde_json::{Value, json};
use warrant_dsh::DSH;
use warrant_policy::{Context, Files, NoFiles, Policy, Protection};

const GLOBS: &[&str] = &["migrations/**", ".github/**", "db/**/*.sql", "LICENSE", "package.json", "shared/**"];

fn protecting(globs: &[&str], context: Context) -> Context {
    let globs: Vec<_> = globs.iter().map(|glob| (*glob).to_owned()).collect();
    Context { protection: Protection::new(&globs).unwrap().map(Arc::new), ..context }
}

fn disk() -> Disk {
    Disk::with(&[
        ("migrations/001.sql", ""),
        (".github/workflows/ci.yml", ""),
        ("db/old/schema.sql", ""),
        ("db/notes.md", ""),
        ("LICENSE", ""),
        ("package.json", r#"{"scripts":{"build":"tsc","reset":"rm migrations/001.sql"}}"#),
        ("src/a.js", ""),
        ("src/m", "-> ../migrations"),
        ("alias.sql", "-> migrations/001.sql"),
        ("shared", "-> vendor/common"),
        ("vendor/common/a.txt", ""),
        ("touches.patch", "--- a/migrations/001.sql\n+++ b/migrations/001.sql\n"),
        ("spares.patch", "--- a/src/a.js\n+++ b/src/a.js\n"),
        ("edit.sh", "echo x >> LICENSE"),
    ])
}

#[track_caller]
fn expect(is_protected: bool, commands: &[&str]) {
    let (context, disk) = (protecting(GLOBS, crate::support::context()), disk());
    let is_miss =
        |command: &&&str| assess_in(command, &context, &disk).changes_protected_path().is_some() != is_protected;
    let misses: Vec<_> = commands.iter().filter(is_miss).collect();
    assert!(misses.is_empty(), "{misses:#?}");
}

fn is_protected(tool: &str, arguments: &Value, context: Context, files: &dyn Files) -> bool {
    Policy::default()
        .assess(&warrant_dsh::decode(tool, arguments.clone()), &protecting(GLOBS, context), files)
        .changes_protected_path()
        .is_some()
}

#[test]
fn every_kind_of_change_counts() {
    let commands = [
        "echo x > migrations/002.sql", "sed -i s/a/b/ LICENSE", "tee -a .github/workflows/ci.yml", "rm LICENSE",
        "touch db/new/deep/x.sql", "chmod +x migrations/001.sql", "truncate -s0 LICENSE", "cp src/a.js migrations/",
        "mv LICENSE COPYING", "cd migrations && touch x", "./edit.sh", "npm run reset", "bash -c 'rm LICENSE'",
        "curl -o migrations/x.sql https://example.com/x", "ln -s ../src/a.js migrations/x", "ln LICENSE twin",
        "mkdir migrations/new", "dd if=src/a.js of=LICENSE", "perl -pi -e s/a/b/ LICENSE", "cp -l LICENSE twin",
    ];
    expect(true, &commands);
}

#[test]
fn links_case_and_wildcards_hide_nothing() {
    let commands = [
        "touch src/m/002.sql", "echo x > alias.sql", "touch vendor/common/b.txt", "touch src/../migrations/x",
        "ln -s migrations m2 && touch m2/x", "touch Migrations/x", "rm license", "touch DB/a.SQL", "rm mig*/001.sql",
        "rm */*.sql", "rm LICEN?E", "rm {LICENSE,x}", "sed -i s/a/b/ db/old/*", "find . -name '*.sql' -delete",
        "for f in migrations/*; do : > $f; done", "echo x > \"$UNSET_HERE\"", "find db -type f | xargs rm",
    ];
    expect(true, &commands);
}

#[test]
fn a_folder_counts_for_what_it_holds_or_would() {
    let commands = [
        "rm -rf migrations", "mv migrations old", "mv db/old db/older", "rm -r db", "mv .github x", "mv src db/src",
        "cp -r /tmp/x/. .", "tar xf /tmp/x.tar", "rsync -a /tmp/x/ db/", "rm shared", "rm -rf vendor",
        "chmod -R a+w .",
    ];
    expect(true, &commands);
}

#[test]
fn git_counts_where_it_rewrites_files() {
    let commands = [
        "git checkout -- migrations", "git checkout main -- LICENSE", "git checkout main LICENSE",
        "git restore '*.sql'", "git restore -s HEAD~2 :/migrations", "git rm -r migrations", "git mv migrations old",
        "git reset --hard", "git clean -fd", "git stash", "git stash pop", "git stash push -- db",
        "git apply touches.patch", "git pull", "patch -p1 < touches.patch", "git apply missing.patch",
        "git merge other", "git rebase --continue", "git revert HEAD", "git switch other", "git checkout -b new other",
        "git -C src cherry-pick abc", "git co other", "git reset --keep HEAD~", "git sparse-checkout set src",
        "gh pr checkout 7", "git bisect good",
    ];
    expect(true, &commands);
}

#[test]
fn what_is_not_read_counts_if_it_names_one() {
    let commands = [
        "frobnicate migrations/001.sql", "python -c \"open('LICENSE', 'w')\"", "echo 'unclosed",
        "npm install left-pad", "pnpm remove left-pad", "python tool.py migrations/001.sql",
    ];
    expect(true, &commands);
}

#[test]
fn other_work_is_not_asked_about() {
    let commands = [
        "cat migrations/001.sql", "grep -r x .", "cp migrations/001.sql /tmp/x.sql", "ls migrations",
        "echo x > src/a.js", "rm db/notes.md", "rm -rf src", "rm src/*.js", "touch migrations.md", "rm alias.sql",
        "mkdir -p migrations", "npm run build", "npm ci", "npm install", "cargo add serde",
        "git add . && git commit -m 'Change LICENSE'", "git diff migrations", "git restore --staged LICENSE",
        "git checkout -- src/a.js", "git checkout src/a.js", "git switch -c new", "git checkout -b new",
        "git stash list", "git stash push src/a.js", "git fetch", "git apply spares.patch",
        "git apply --check touches.patch", "git reset HEAD~", "cd /tmp/clone && git pull",
        "find . -name '*.pyc' -delete", "ssh host rm migrations/001.sql", "frobnicate src/a.js", "git --version",
    ];
    expect(false, &commands);
}

#[test]
fn every_file_tool_is_held_to_it() {
    let patch = |body: &str| json!({ "input": format!("*** Begin Patch\n{body}\n*** End Patch") });
    for (tool, arguments, expected) in [
        ("write", json!({ "file_path": "src/m/x.sql", "content": "" }), true),
        ("write", json!({ "file_path": "src/m/../../LICENSE", "content": "" }), true),
        ("edit", json!({ "file_path": "alias.sql", "old_string": "a", "new_string": "b" }), true),
        ("str_replace_editor", json!({ "command": "insert", "path": "LICENSE" }), true),
        ("str_replace_editor", json!({ "command": "view", "path": "LICENSE" }), false),
        ("apply_patch", patch("*** Add File: src/b.js\n+x\n*** Delete File: LICENSE"), true),
        ("apply_patch", patch("*** Update File: src/a.js\n*** Move to: migrations/a.js\n@@\n+x"), true),
        ("apply_patch", patch("*** Add File: src/b.js\n+LICENSE"), false),
        ("mcp__files__save", json!({ "files": [{ "path": "migrations/x.sql" }] }), true),
        ("read", json!({ "file_path": "LICENSE" }), false),
    ] {
        assert_eq!(is_protected(tool, &arguments, crate::support::context(), &disk()), expected, "{tool} {arguments}");
    }
}

#[test]
fn windows_spellings_hide_nothing() {
    let windows = Context::new(&DSH, r"C:\Users\Dev\project", r"C:\Users\Dev");
    let writes = |path| is_protected("write", &json!({ "file_path": path, "content": "" }), windows.clone(), &NoFiles);
    for path in [
        r"migrations\1.sql", r"MIGRATIONS.\1.sql", r"c:/users/dev/PROJECT/license", r"LICENSE::$DATA",
        r"MIGRAT~1\1.sql", r"\\?\C:\Users\Dev\project\.github\x", r"\\localhost\c$\Users\Dev\project\LICENSE",
        "LICENSE. ",
    ] {
        assert!(writes(path), "{path}");
    }
    assert!(!writes(r"src\a.ts"));
}

#[test]
fn a_glob_that_would_protect_nothing_is_refused() {
    for glob in
        ["", " migrations/**", "src/[", "/etc/**", "../x", "‘a/**’", "a，b", "a/**, b/**", "a\u{200b}", "$HOME/a"]
    {
        assert!(Protection::new(&[glob.to_owned()]).is_err(), "{glob:?}");
    }
    for glob in ["{a,b}/**", "a[,]b", "My Documents/**", "it’s.md", "文档/**"] {
        assert!(Protection::new(&[glob.to_owned()]).is_ok(), "{glob:?}");
    }
}

#[test]
fn powershell_is_held_to_it_too() {
    let changes = |command| is_protected("pwsh", &json!({ "command": command }), crate::support::context(), &disk());
    for command in [
        "Set-Content LICENSE x", "'x' > migrations/2.sql", "Remove-Item -Recurse migrations", "git stash",
        "ni a -Type HardLink -Value LICENSE", "gci migrations | ? Length | ri",
    ] {
        assert!(changes(command), "{command}");
    }
    assert!(!changes("Get-Content LICENSE | Set-Content src/a.js"));
}
