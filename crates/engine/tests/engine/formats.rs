//! Every later version opens a store of each released format whole.
//!
//! Each fixture was written by a release of its format, and is never made again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rusqlite::Connection;
use rusqlite::types::Value;
use serde_json::json;
use tempfile::TempDir;
use warrant_dsh::RUNTIME;
use warrant_engine::bindings::Identity;
use warrant_engine::task::State;
use warrant_engine::{ExactApprovals, Filter, Governance, Store, TaskBook};

const FORMAT_1: &[u8] = include_bytes!("../fixtures/format-1.db");
const FORMAT_2: &[u8] = include_bytes!("../fixtures/format-2.db");
/// A store whose process was killed, so that all it holds is in its log.
const IN_USE: &[u8] = include_bytes!("../fixtures/format-2-in-use.db");
const IN_USE_LOG: &[u8] = include_bytes!("../fixtures/format-2-in-use.db-wal");

/// A DSH home that holds a copy of a fixture.
struct Home(TempDir);

impl Home {
    fn with(fixture: &[u8]) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::create_dir(home.0.path().join("warrant")).unwrap();
        fs::write(home.file(), fixture).unwrap();
        home
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("warrant/warrant.db")
    }

    fn store(&self) -> Store {
        Store::at(self.0.path())
    }

    fn sql(&self) -> Connection {
        Connection::open(self.file()).unwrap()
    }

    fn format(&self) -> i32 {
        self.sql().pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
    }

    /// Every value in the tables of format 1.
    fn rows(&self) -> Vec<Vec<Value>> {
        let tables = [
            "SELECT seq, body, hash FROM audit",
            "SELECT key, workspace, task_id, closed, body FROM tasks",
            "SELECT task, fingerprint FROM baselines",
            "SELECT seq, workspace, task, time, session, type, data FROM evidence",
        ];
        let (sql, mut rows) = (self.sql(), Vec::new());
        for table in tables {
            let mut statement = sql.prepare(table).unwrap();
            let width = statement.column_count();
            let found = statement.query_map([], |row| (0..width).map(|column| row.get(column)).collect());
            rows.extend(found.unwrap().map(Result::unwrap));
        }
        rows
    }

    /// Moves one of the fixture's tasks to a project that exists.
    fn adopt(&self, name: &str) -> PathBuf {
        let project = self.0.path().canonicalize().unwrap().join(name);
        rebuild_project(&project);
        for table in ["tasks", "evidence"] {
            let update = format!("UPDATE {table} SET workspace = ?1 WHERE workspace = '/home/dev/{name}'");
            self.sql().execute(&update, [project.to_str().unwrap()]).unwrap();
        }
        project
    }

    fn assert_holds_format_1(&self) {
        let records = self.store().records(&Filter::default()).unwrap();
        let outcomes: Vec<_> = records.iter().map(|record| record.entry.outcome.as_str()).collect();
        assert_eq!(outcomes, ["allowed", "allowed", "allowed", "asked", "allowed", "asked", "rejected", "denied"]);
        assert_eq!(
            (records[4].entry.command.as_str(), records[4].entry.answers),
            ("deploy --password *** 文档", Some(4))
        );

        for (name, state, evidence) in
            [("running", Some(State::Running), 4), ("review", Some(State::ReviewPending), 5), ("closed", None, 5)]
        {
            let book = TaskBook::new(self.0.path(), &format!("/home/dev/{name}"));
            let task = book.status().unwrap().map(|task| (task.state, task.authority.task_id));
            assert_eq!(task, state.map(|state| (state, format!("{name}-task"))));
            assert_eq!(book.log().unwrap().len(), evidence, "{name}");
        }
        let of_no_task = self.store().read_tasks("/home/dev/project", |tasks| tasks.evidence(None)).unwrap();
        assert_eq!(of_no_task[0].data["message"], "No such ticket.");
    }
}

/// The project that the tasks began with, to the same commit id.
fn rebuild_project(project: &Path) {
    fs::create_dir_all(project.join("src")).unwrap();
    for (name, text) in [(".gitignore", "dist/\n"), ("README.md", "# Project\n"), ("src/index.js", "export {}\n")] {
        fs::write(project.join(name), text).unwrap();
    }
    let identity = [("NAME", "author"), ("EMAIL", "author@example.com"), ("DATE", "2026-01-01T00:00:00Z")];
    for arguments in ["init -q --template= -b main", "add .", "commit -qm First", "switch -qc task/42"] {
        let mut git = Command::new("git");
        for role in ["AUTHOR", "COMMITTER"] {
            git.envs(identity.map(|(key, value)| (format!("GIT_{role}_{key}"), value)));
        }
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").args(arguments.split(' ')).current_dir(project);
        assert!(git.status().unwrap().success());
    }
}

#[test]
fn format_1_is_read_without_being_changed() {
    let home = Home::with(FORMAT_1);
    home.assert_holds_format_1();
    assert_eq!(fs::read(home.file()).unwrap(), FORMAT_1);
}

#[test]
fn the_first_write_upgrades_format_1_and_keeps_every_value() {
    let home = Home::with(FORMAT_1);
    let before = home.rows();
    home.store().prepare().unwrap();

    assert_eq!((home.format(), home.rows()), (2, before));
    home.assert_holds_format_1();

    let last = home.store().records(&Filter::default()).unwrap().pop().unwrap();
    assert_eq!(home.store().append(last.entry).unwrap(), 9);
    assert_eq!(home.store().records(&Filter::default()).unwrap()[8].prev, last.hash);
}

#[test]
fn an_upgraded_store_has_the_schema_of_a_new_one() {
    let (upgraded, new) = (Home::with(FORMAT_1), Home::with(FORMAT_1));
    fs::remove_file(new.file()).unwrap();
    let schemas = [upgraded, new].map(|home| {
        home.store().prepare().unwrap();
        let query = "SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema";
        home.sql().query_row(query, [], |row| row.get::<_, String>(0)).unwrap()
    });
    assert_eq!(schemas[0], schemas[1]);
}

#[test]
fn an_upgrade_that_fails_halfway_leaves_format_1() {
    let home = Home::with(FORMAT_1);
    home.sql().execute_batch("CREATE TABLE audit_index (in_the_way)").unwrap();
    assert!(home.store().prepare().is_err());
    assert_eq!(home.format(), 1);

    home.sql().execute_batch("DROP TABLE audit_index").unwrap();
    home.store().prepare().unwrap();
    home.assert_holds_format_1();
}

#[test]
fn a_task_of_format_1_is_still_held_to_its_baseline() {
    let home = Home::with(FORMAT_1);
    let project = home.adopt("running");
    let workspace = project.to_str().unwrap();
    let complete = || Governance::new(&RUNTIME, home.store()).apply(workspace, None, "COMPLETE").outcome;

    fs::write(project.join("src/index.js"), "In scope.").unwrap();
    fs::write(project.join("stray.txt"), "Out of scope.").unwrap();
    let refusal = complete().unwrap_err().message;
    assert!(refusal.contains("outside allowedPaths: stray.txt."), "{refusal}");

    fs::remove_file(project.join("stray.txt")).unwrap();
    assert_eq!(complete(), Ok(State::Completed));
}

#[test]
fn a_task_that_format_1_left_in_review_is_bound_by_its_first_review() {
    let home = Home::with(FORMAT_1);
    let project = home.adopt("review");
    let mut book = TaskBook::new(home.0.path(), project.to_str().unwrap());
    fs::write(project.join("src/index.js"), "Reviewed.").unwrap();
    assert!(book.accept("reviewer").unwrap_err().to_string().contains("`dsh-warrant task review` binds"));

    assert!(book.review(&warrant_dsh::DSH).unwrap().files.iter().any(|file| file.path == "src/index.js"));
    fs::write(project.join("src/index.js"), "Not reviewed.").unwrap();
    assert_eq!(book.review(&warrant_dsh::DSH).unwrap().changed_since, ["src/index.js"]);
    assert!(book.accept("reviewer").is_err());

    fs::write(project.join("src/index.js"), "Reviewed.").unwrap();
    book.accept("reviewer").unwrap();
    book.verify().unwrap();
}

#[test]
fn the_audit_of_format_2_verifies_and_is_searched_through_its_index() {
    let home = Home::with(FORMAT_2);
    let verification = home.store().verify(None).unwrap();
    assert_eq!((verification.is_sound(), verification.records), (true, 260));

    let found = home.store().records(&Filter { session: Some("other".into()), ..Filter::default() }).unwrap();
    let found: Vec<_> = found.iter().map(|record| (record.seq, record.entry.command.as_str())).collect();
    assert_eq!(found, [(7, "git fetch origin")]);
}

#[test]
fn the_bindings_of_format_2_keep_their_decisions() {
    let home = Home::with(FORMAT_2);
    let mut approvals = ExactApprovals::new(home.0.path(), home.0.path(), Default::default(), Default::default());
    approvals.configure(&json!({ "enabled": true }), true).unwrap();
    for decision in ["approved", "pending", "denied"] {
        let identity = Identity { path: format!("/{decision}"), fingerprint: "f".into(), version: "1".into() };
        assert_eq!(approvals.check(&identity).decision(), decision);
    }
}

#[test]
fn a_task_of_format_2_is_still_held_to_what_it_submitted() {
    let home = Home::with(FORMAT_2);
    let project = home.adopt("submitted");
    let mut book = TaskBook::new(home.0.path(), project.to_str().unwrap());
    fs::write(project.join("src/index.js"), "Not submitted.").unwrap();
    assert_eq!(book.review(&warrant_dsh::DSH).unwrap().changed_since, ["src/index.js"]);
    assert!(book.accept("reviewer").is_err());

    fs::write(project.join("src/index.js"), "Submitted.").unwrap();
    book.accept("reviewer").unwrap();
}

#[test]
fn a_log_that_format_2_left_is_read_and_continued() {
    let home = Home::with(IN_USE);
    assert!(home.store().verify(None).unwrap_err().to_string().contains("without its -wal file"));

    let home = Home::with(IN_USE);
    fs::write(home.file().with_extension("db-wal"), IN_USE_LOG).unwrap();
    let last = home.store().records(&Filter::default()).unwrap().pop().unwrap();
    assert_eq!(home.store().append(last.entry).unwrap(), 3);
    assert!(home.store().verify(None).unwrap().is_sound());
    assert!(TaskBook::new(home.0.path(), "/home/dev/open").status().unwrap().is_some());
}

#[test]
fn the_open_tasks_of_either_format_outlast_their_store_once_dsh_has_started() {
    for (fixture, name) in [(FORMAT_1, "running"), (FORMAT_2, "submitted")] {
        let home = Home::with(fixture);
        drop(Governance::new(&RUNTIME, home.store()));
        fs::remove_dir_all(home.file().parent().unwrap()).unwrap();

        let restarted = Governance::new(&RUNTIME, home.store());
        assert!(restarted.describe(&format!("/home/dev/{name}")).contains("deleted or replaced"));
        assert!(restarted.describe("/home/dev/closed").contains("has no task"));
    }
}
