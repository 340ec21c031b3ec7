//! An open task holds its workspace whatever becomes of the store, and wherever DSH's home lies.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use serde_json::json;
use warrant_dsh::RUNTIME;
use warrant_engine::task::{Authority, Enforce, GuardRules, State};
use warrant_engine::{Engine, Folders, Storage, Store, open_tasks};

use crate::host::Host;

type Mishap = (&'static str, fn(&Path));

const MISHAPS: [Mishap; 7] = [
    ("deleted", |store| fs::remove_file(store).unwrap()),
    ("deleted with its folder", |store| fs::remove_dir_all(store.parent().unwrap()).unwrap()),
    ("overwritten", |store| fs::write(store, "Not a database.\n".repeat(100)).unwrap()),
    ("emptied", |store| fs::write(store, "").unwrap()),
    ("cut short", |store| {
        Connection::open(store).unwrap().pragma_update(None, "wal_checkpoint", "TRUNCATE").unwrap();
        fs::write(store, &fs::read(store).unwrap()[..5000]).unwrap();
    }),
    ("newer", |store| Connection::open(store).unwrap().pragma_update(None, "user_version", 99).unwrap()),
    // A file's mode does not bind root, but SQLite will not write a file whose write version is above 2.
    ("unwritable", |store| {
        Connection::open(store).unwrap().pragma_update(None, "wal_checkpoint", "TRUNCATE").unwrap();
        let mut bytes = fs::read(store).unwrap();
        bytes[18] = 3;
        fs::write(store, bytes).unwrap();
    }),
];

fn authority(source: &str) -> Authority {
    Authority::validate(&json!({ "taskId": "task-42", "source": source, "allowedPaths": ["project/sub/**", "sub/**"] }))
        .unwrap()
}

impl Host {
    /// A new DSH process, whose profile gives the task unless the command line does.
    fn boot(&mut self, source: &str) {
        let home = self.home.path().canonicalize().unwrap().display().to_string();
        let folders = Folders { dsh_home: format!("{home}/.dsh"), home, temp: Vec::new() };
        self.engine = Engine::new(
            &RUNTIME,
            folders.clone(),
            Storage::Memory,
            Box::new(self.machine.clone()),
            self.warnings.log(),
        )
        .unwrap();
        self.engine =
            Engine::new(&RUNTIME, folders, Storage::Disk, Box::new(self.machine.clone()), self.warnings.log()).unwrap();
        self.engine.governance().set_guard(Some(GuardRules::new(Enforce::WhenTasked)));
        if source != "cli" {
            self.engine.governance().observe("/", source, Ok(authority(source))).unwrap();
        }
    }

    fn run_task(&mut self, source: &str) {
        self.boot(source);
        if source == "cli" {
            self.book().start(authority(source)).unwrap();
        }
        for action in ["ADMIT_TASK", "RUN"] {
            self.apply(action).outcome.unwrap();
        }
    }

    fn assert_held(&mut self, case: &str) {
        for command in ["touch sub/a", "dsh-warrant task close", "rm -r ~/.dsh/warrant-tasks"] {
            let refusal = self.refusal(command).unwrap_or_else(|| panic!("{case}: {command} passed"));
            assert!(refusal.starts_with("GOVERNANCE_DENY_NO_AUTHORITY"), "{case}: {refusal}");
            assert!(refusal.contains("The user can"), "{case}: {refusal}");
        }
    }
}

#[test]
fn a_task_holds_through_every_mishap_until_the_person_gives_it_up() {
    for (mishap, befall) in MISHAPS {
        for (source, reboots) in [("cli", false), ("cli", true), ("config", false), ("github-issue", true)] {
            let (mut host, case) = (Host::new(), format!("{mishap}, from {source}, rebooted: {reboots}"));
            host.run_task(source);
            assert_eq!(host.refusal("touch sub/a"), None);
            befall(&host.store_path());
            if reboots {
                host.boot(source);
            }
            host.assert_held(&case);
            assert!(host.apply("ADMIT_TASK").outcome.is_err(), "{case}");
            assert_eq!(open_tasks(&host.home.path().join(".dsh"))[0].0.task_id, "task-42", "{case}");

            if source == "cli" {
                let elsewhere = host.home.path().display().to_string();
                let workspace = std::mem::replace(&mut host.session.workspace, elsewhere);
                assert_eq!(host.refusal("touch a"), None, "{case}");
                host.session.workspace = workspace;
            }

            // As `doctor` advises.
            _ = fs::remove_dir_all(host.store_path().parent().unwrap());
            host.boot(source);
            host.assert_held(&case);
            assert!(host.book().status().is_err() && host.book().start(authority("cli")).is_err(), "{case}");
            assert_eq!(host.book().give_up_lost().unwrap().len(), 1, "{case}");
            let afresh = host.refusal("touch sub/a").map(|refusal| refusal.contains("NOT_RUNNING"));
            assert_eq!(afresh, (source != "cli").then_some(true), "{case}");
        }
    }
}

#[test]
fn a_backup_brings_a_lost_task_back_as_it_was() {
    let (mut host, backup) = (Host::running(), tempfile::tempdir().unwrap());
    host.apply("BLOCK").outcome.unwrap();
    assert!(Store::at(&host.home.path().join(".dsh")).back_up(backup.path()).unwrap().is_sound());
    fs::remove_dir_all(host.store_path().parent().unwrap()).unwrap();
    assert!(host.book().status().is_err());

    fs::rename(backup.path().join("warrant"), host.store_path().parent().unwrap()).unwrap();
    host.boot("cli");
    assert!(host.refusal("touch sub/a").unwrap().contains("the task is BLOCKED"));
}

#[test]
fn a_running_dsh_holds_a_task_when_its_whole_home_is_deleted() {
    let mut host = Host::running();
    fs::remove_dir_all(host.home.path().join(".dsh")).unwrap();
    host.assert_held("no home");

    host.book().give_up_lost().unwrap();
    assert_eq!(host.refusal("touch a"), None);
}

#[test]
fn a_closed_task_and_one_that_no_profile_gives_hold_nothing_without_the_store() {
    let (closed, mut withdrawn) = (Host::running(), Host::new());
    closed.book().close().unwrap();
    withdrawn.run_task("config");
    for mut host in [closed, withdrawn] {
        fs::remove_file(host.store_path()).unwrap();
        host.boot("cli");
        assert_eq!(host.refusal("touch a"), None);
    }
}

#[test]
fn a_damaged_note_holds_until_it_is_given_up() {
    let mut host = Host::running();
    let only_entry = |folder: &Path| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    fs::write(only_entry(&only_entry(&host.home.path().join(".dsh/warrant-tasks"))), "{").unwrap();
    fs::remove_file(host.store_path()).unwrap();
    host.boot("cli");
    host.assert_held("a damaged note");

    host.book().give_up_lost().unwrap();
    assert_eq!(host.refusal("touch a"), None);
}

#[test]
fn a_task_runs_and_completes_in_a_workspace_that_holds_dshs_home() {
    for workspace in ["", ".dsh"] {
        let mut host = Host::new();
        let home = host.home.path().canonicalize().unwrap();
        let write = |path: &str| {
            fs::create_dir_all(home.join(path).parent().unwrap()).unwrap();
            fs::write(home.join(path), "# Text\n").unwrap();
        };
        host.session.workspace = home.join(workspace).display().to_string();
        host.run_task("cli");
        assert!(host.refusal("gh pr merge 7").is_some());
        [".dsh/sessions/one/session.jsonl", ".dsh/profiles/web/cordis.yml"].into_iter().for_each(write);

        let limits = [".dsh/profiles/web/cordis.patch.yml", ".dsh/warrant/rules.toml"];
        limits.into_iter().for_each(write);
        let named = limits.map(|path| Path::new(path).strip_prefix(workspace).unwrap().display().to_string());
        let refusal = host.apply("COMPLETE").outcome.unwrap_err().message;
        assert!(refusal.contains(&format!("outside allowedPaths: {}.", named.join(", "))), "{refusal}");

        limits.iter().for_each(|path| fs::remove_file(home.join(path)).unwrap());
        assert_eq!(host.apply("COMPLETE").outcome, Ok(State::Completed));
        host.apply("SUBMIT_REVIEW").outcome.unwrap();
        host.book().accept("reviewer").unwrap();
        host.book().verify().unwrap();
    }
}
