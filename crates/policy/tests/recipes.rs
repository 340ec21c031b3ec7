//! A task runner's conventional task is routine, unless its recipe is dangerous.

use warrant_policy::Risk::{Dangerous, Routine, Unknown};

use crate::support::Disk;

const JUSTFILE: &str = r#"
import 'more.just'
out := "dist"
data := home_directory() / "data" # kept
alias fmt := wipe

default: build

build mode='debug:fast':
    @rm -rf {{out}}/{{ mode }} {{ arch() }}
    own-tool

[private]
wipe:
    -rm -rf {{data}}

test filter='' *flags: build
    pytest {{filter}} {{flags}}

lint: build && (remove "..")

remove path:
    rm -rf {{path}}

clean path=out: (remove path)

check:
    #!/usr/bin/env bash
    cd ~
    rm notes.txt

docs:
    cd ~
    rm notes.txt

[working-directory: '..']
bench:
    rm notes.txt

verify:
    #!/usr/bin/env python3
    sudo = 1
"#;

#[test]
fn a_justfile_is_read() {
    for text in [JUSTFILE.to_owned(), JUSTFILE.replace('\n', "\r\n"), JUSTFILE.replace("    ", "\t")] {
        let disk =
            Disk::with(&[("justfile", &text), ("more.just", "e2e:\n  git push \\\n    --force\n"), ("src/a", "")]);
        disk.expect(
            Routine,
            &[
                "just build", "just test tests/a.py -v", "just clean", "just docs", "just verify", "just -n lint",
                "just -s wipe",
            ],
        );
        disk.expect(Unknown, &["just", "just docs remove dist", "just test ../other", "echo x >> justfile; just docs"]);
        disk.expect(
            Dangerous,
            &[
                "just fmt", "just lint", "just clean /srv", "just check", "just bench", "just e2e", "just docs lint",
                "just wipe", "cd src && just lint",
            ],
        );
    }
    Disk::with(&[(".justfile", "a := `git reset --hard`\ntest:\n  echo\n")]).expect(Dangerous, &["just test"]);
}

const TASKFILE: &str = r#"
version: '3'
includes:
  docs: { taskfile: ./docs, dir: ./docs }
vars:
  OUT: dist
  CACHE: '{{.HOME}}/.data'
tasks:
  build: rm -rf {{.OUT}} {{.OTHER}}/x
  wipe:
    aliases: [fmt]
    cmds: ['rm -rf {{.CACHE}}']
  test:
    deps: [build]
    cmds:
      - cmd: go test {{.CLI_ARGS}}
  lint:
    cmds:
      - defer: { task: wipe }
  check:
    dir: ..
    cmd: rm notes.txt
  verify:
    status:
      - git reset --hard
  clean: ['rm -rf {{.CLI_ARGS}}']
"#;

#[test]
fn a_taskfile_is_read() {
    let docs = "tasks:\n  build: rm -rf ../site\n  clean:\n    deps: [':wipe']\n";
    let disk = Disk::with(&[("Taskfile.yml", TASKFILE), ("docs/Taskfile.yml", docs)]);
    disk.expect(Routine, &["task build test", "task test -- ./...", "task docs:build", "task --dry lint", "task -l"]);
    disk.expect(
        Dangerous,
        &["task fmt", "task build lint", "task check", "task verify", "task docs:clean", "task clean -- .git"],
    );
}

#[test]
fn a_file_that_cannot_be_read_makes_its_tasks_unknown() {
    let doubled: String = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    let (aliases, nested, large) = (format!("a0: &a0 x\n{doubled}"), "[".repeat(50_000), "# note\n".repeat(50_000));
    let (remote, itself) = ("includes: {a: 'https://x.test/a.yml'}", "includes: {a: Taskfile.yml}");
    for text in ["tasks: [", &aliases, &nested, &large, remote, itself] {
        Disk::with(&[("Taskfile.yml", text)]).expect(Unknown, &["task test"]);
    }
    Disk::with(&[("mise.toml", "[tasks")]).expect(Unknown, &["mise run test"]);
}

#[test]
fn the_tasks_of_mise_are_read() {
    let tasks = r#"
        [tasks]
        build = "rm -rf {{config_root}}/dist"
        "wipe:all" = { run = ["echo", "rm -rf ~/data"], alias = "fmt" }
        test = { run = "pytest", depends = ["build"] }
        lint = { depends = ["wipe:*"] }
        clean = "rm -rf"
        verify = { run = [{ task = "check:db" }] }
    "#;
    let disk = Disk::with(&[("mise.toml", tasks), (".mise/tasks/check/db", "#!/bin/sh\ngit push --force\n")]);
    disk.expect(Routine, &["mise run test -v ::: build", "mise run clean dist", "mise run -n lint"]);
    disk.expect(
        Dangerous,
        &["mise run fmt", "mise r test ::: lint", "mise run clean .git", "mise run check:db", "mise run verify"],
    );
}

#[test]
fn the_tasks_of_a_monorepo_are_read_with_those_that_they_need() {
    let disk = Disk::with(&[
        ("package.json", "{}"),
        ("turbo.json", "{\n// Shared.\n\"tasks\": {\"test\": {\"dependsOn\": [\"^wipe\"]}}}"),
        ("nx.json", r#"{"targetDefaults": {"e2e": {"dependsOn": ["^wipe"]}}}"#),
        ("apps/web/package.json", r#"{"scripts": {"wipe": "rm -rf ~", "lint": "git push -f", "build": "tsc"}}"#),
        (
            "apps/api/project.json",
            r#"{"targets": {"build": {"command": "rm -rf {projectRoot}/dist"},
                "clean": {"options": {"cwd": "{projectRoot}", "commands": [{"command": "rm -rf ../.."}]}}}}"#,
        ),
    ]);
    disk.expect(Routine, &["turbo build", "turbo run build", "nx build api", "nx run-many -t build"]);
    disk.expect(
        Dangerous,
        &[
            "turbo test", "turbo run build lint", "nx e2e web", "nx run api:clean", "nx affected -t build lint",
            "cd apps/api && nx lint web",
        ],
    );
}
