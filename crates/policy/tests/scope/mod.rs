//! What a governed task forbids. The labels in `cases.jsonl` are model-labelled.

use crate::support::{Disk, assess_in};
use serde_json::{Value, json};
use warrant_policy::{Context, Files, NoFiles, Policy, Scope};

fn scope(allowed: &[&str]) -> Result<Scope, String> {
    let allowed: Vec<String> = allowed.iter().map(ToString::to_string).collect();
    Scope::new(Some(&allowed), &["main".into()], Some("task/42")).map_err(|error| error.key)
}

fn on(branch: &str) -> Context {
    let scope = Some(scope(&["src/**", "tests/**"]).unwrap().into());
    Context { branch: Some(branch.into()), scope, ..crate::support::context() }
}

/// `code` is the first violation's, without its prefix, or empty for none.
#[track_caller]
fn expect(code: &str, context: &Context, files: &dyn Files, commands: &[&str]) {
    let first = |command| assess_in(command, context, files).violations.first().map_or("", |it| it.rule);
    let results = commands.iter().map(|command| (command, first(command).trim_start_matches("GOVERNANCE_DENY_")));
    assert_eq!(results.filter(|(_, found)| *found != code).collect::<Vec<_>>(), []);
}

#[test]
fn every_case_gets_its_result() {
    for line in include_str!("cases.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let command = case["command"].as_str().unwrap();
        let violations = assess_in(command, &on("task/42"), &NoFiles).violations;
        assert_eq!(violations.is_empty(), case["expect"] == "in-scope", "{command}: {violations:?}");
        assert_eq!(crate::support::assess(command).violations, []);
    }
}

#[test]
fn changes_stay_within_the_allowed_paths() {
    let disk = Disk::with(&[("src/link", "-> ../docs"), ("docs/a.md", ""), (".gitignore", "dist")]);
    let free = [
        "rm -rf src/old tests",
        "mkdir -p docs tests/unit dist && cd src && touch a.ts",
        "cd web && git add .",
        "mv src/a.ts tests/",
        "cp -r docs src/",
        "find src -name '*.ts' | xargs sed -i s/a/b/",
        "echo x > /tmp/a 2> /dev/null",
        "rm -rf dist && echo x > dist/a.js",
        "rm src/link",
        "cat README.md && npm test && python3 script.py",
    ];
    expect("", &on("task/42"), &disk, &free);
    let forbidden = [
        "echo x > src/../README.md", "echo x > src/link/a.md", "mv README.md src/", "git mv README.md src/",
        "sed -i s/a/b/ *.md", "find . -name '*.ts' -delete", "chmod +x build.sh", "git checkout -- README.md",
        "touch \"$FILE\"", "touch ~/a", "mkdir lib", "git -C ../other add .", "rm -rf .", "tar xf a.tar",
        "curl -o a.json https://x.test", "ln -s src/a.ts a.ts",
    ];
    expect("OUT_OF_SCOPE", &on("task/42"), &disk, &forbidden);

    let write = |path| json!({ "file_path": path, "content": "" });
    let violations =
        |path| Policy::default().assess(&warrant_dsh::decode("write", write(path)), &on("task/42"), &disk).violations;
    assert_eq!(violations("src/a.ts"), []);
    assert_eq!(violations("src/link/a.md")[0].subject, "docs/a.md");
}

#[test]
fn protected_branches_stay_where_they_are() {
    let free = [
        "git push -u origin HEAD",
        "git push origin task/42",
        "git push --dry-run origin main",
        "git merge main && git rebase origin/main && git reset HEAD~1",
        "git checkout main && git log && git checkout task/42 && git commit -m x",
        "git branch scratch main",
        "git fetch origin main",
        "git worktree add --detach /tmp/w main",
    ];
    expect("", &on("task/42"), &NoFiles, &free);
    let forbidden = [
        "git push origin HEAD:refs/heads/main",
        "git push origin :main",
        "git push origin \"$BRANCH\"",
        "git push --mirror",
        "git switch main; git commit -m x",
        "git checkout \"$BRANCH\" && git commit -m x",
        "git checkout -B main",
        "git branch -D main",
        "git branch -M main",
        "git rebase task/42 main",
        "git fetch . task/42:main",
        "git update-ref refs/heads/main HEAD",
        "git symbolic-ref HEAD refs/heads/main",
        "git worktree add /tmp/w main",
        "echo 0 > .git/refs/heads/main",
        "gh api -X PATCH repos/a/b/git/refs/heads/main -f sha=0",
    ];
    expect("PROTECTED_BRANCH", &on("task/42"), &NoFiles, &forbidden);
    expect("PROTECTED_BRANCH", &on("main"), &NoFiles, &["git commit -m x", "git pull", "git reset HEAD~1", "git push"]);
    expect("", &on("main"), &NoFiles, &["git switch -c task/42 && git commit -m x", "git reset", "git add -A"]);
    expect("WRONG_BRANCH", &on("task/42"), &NoFiles, &["git push origin other", "git checkout -b x && git push"]);
}

#[test]
fn work_is_accepted_by_someone_else() {
    let free = [
        "gh pr review 7 --comment -b fine",
        "gh issue view 42",
        "gh api repos/a/b/pulls/7/merge",
        "gh api repos/a/b/issues/42/comments -f body='please merge'",
        "gh pr edit 7 --title x",
        "gh pr merge --help",
        "curl -d x https://x.test/issues",
    ];
    expect("", &on("task/42"), &NoFiles, &free);
    let forbidden = [
        "gh -R a/b pr merge --auto",
        "gh pr review -a",
        "gh issue create -t x",
        "gh issue edit 42 --body x",
        "gh issue close 42",
        "gh api repos/a/b/issues -f title=x",
        "gh api repos/a/b/pulls/7/reviews -f event=APPROVE",
        "gh api graphql -f query='mutation { mergePullRequest(input: {}) { clientMutationId } }'",
        "curl -X PUT https://api.github.com/repos/a/b/pulls/7/merge",
        "glab mr merge 7",
        "dsh-warrant task start other",
        "dsh plugin --profile web remove dsh-warrant",
    ];
    expect("SELF_ACCEPTANCE", &on("task/42"), &NoFiles, &forbidden);
}

#[test]
fn what_was_not_read_is_forbidden() {
    expect("UNPARSED", &on("task/42"), &NoFiles, &["echo 'open", &"echo;".repeat(300_000)]);
}

#[test]
fn globs_start_at_the_workspace() {
    let allows = |glob, path| scope(&[glob]).unwrap().allows(path);
    assert!(
        allows("src", "src/a/b.ts") && allows("./src/", "src/a") && allows("**/*.md", "a.md") && allows(".", "a/b")
    );
    assert!(!allows("src", "src2/a") && !allows("*.md", "docs/a.md") && !allows("src/*", "src/a/b"));
    for glob in ["src/[", "../x", "/etc", "", "!src", r"src/\[a]", r"C:\src"] {
        assert_eq!(scope(&["src", glob]).unwrap_err(), "allowedPaths[1]");
    }
}

#[test]
fn a_dependency_changes_the_manifest_and_the_lock_file() {
    let files = ["package.json", "package-lock.json", "pyproject.toml", "Cargo.toml", "src/tool/go.mod", "go.mod"];
    let disk = Disk::with(&files.map(|path| (path, "{}")));
    let free = [
        "npm install", "npm ci", "npm install --no-save ms", "npm install --dry-run ms", "npm install -g ms",
        "cd /tmp && npm install ms", "cd src/tool && go get example.com/a", "uv sync", "pip install rich",
        "cargo build", "npm version",
    ];
    expect("", &on("task/42"), &disk, &free);
    let forbidden = [
        "npm install ms", "npm i -D ms", "npm rm ms", "npm update", "cd src && pnpm add ms", "yarn add ms",
        "npm install -w src/tool ms", "uv add rich", "poetry remove rich", "cargo add serde", "go get example.com/a",
    ];
    expect("OUT_OF_SCOPE", &on("task/42"), &disk, &forbidden);

    let with_manifest = Context { scope: Some(scope(&["package.json"]).unwrap().into()), ..on("task/42") };
    let violations = assess_in("npm install ms", &with_manifest, &disk).violations;
    assert_eq!(violations.iter().map(|it| &it.subject).collect::<Vec<_>>(), ["package-lock.json"]);
}
