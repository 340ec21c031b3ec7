//! What the panel is told of a session's changes, and its Undo.

use std::fs;

use serde_json::json;
use warrant_engine::{Moment, Session, SessionWork};

use crate::host::Host;

const SECRET: &str = "w8Zq3LmN5vXc7RtYb2Kd9HsP4gFj6UaE";

/// The number of a change that a call of the session is taken to have made.
fn change(host: &mut Host, make: impl FnOnce(&Host)) -> i64 {
    host.engine.configure_snapshots(&json!({})).unwrap();
    let call = host.bash("./job");
    host.start(&call);
    let snapshot = |host: &mut Host, moment| {
        host.engine.snapshot_job(call.execution, moment, &host.session).unwrap().run();
        host.engine.snapshot_done(call.execution, moment, &host.session);
    };
    snapshot(host, Moment::Before);
    make(host);
    snapshot(host, Moment::After);
    work(host).changes().unwrap().last().unwrap().number
}

fn work(host: &Host) -> SessionWork {
    SessionWork::of(&host.engine, &host.session)
}

fn shown(host: &Host, change: i64) -> String {
    serde_json::to_string(&work(host).preview(change).unwrap()).unwrap()
}

#[test]
fn no_diff_holds_a_credential_file_or_a_known_secret() {
    let mut host = Host::new();
    host.write(".env", &format!("DATABASE={SECRET}\nCOLOUR=teal\n"));
    host.write("key.txt", "-----BEGIN PRIVATE KEY-----\nAAAAbbbb\n");
    let copied = change(&mut host, |host| {
        host.write("notes.txt", &format!("plain words {SECRET}\n"));
        host.write("key.txt", "");
    });
    let text = shown(&host, copied);
    assert!(text.contains("plain words") && !text.contains(SECRET) && !text.contains("AAAAbbbb"), "{text}");

    let removed = change(&mut host, |host| fs::remove_file(host.expand("~/project/.env")).unwrap());
    let text = shown(&host, removed);
    assert!(text.contains(r#""diffs":["credential"]"#) && !text.contains("teal"), "{text}");
}

#[test]
fn a_moved_credential_file_stays_masked_in_a_process_that_never_saw_it() {
    let mut host = Host::new();
    host.write(".env", &format!("DATABASE={SECRET}\n"));
    let moved = change(&mut host, |it| fs::rename(it.expand("~/project/.env"), it.expand("~/project/plain")).unwrap());

    let text = shown(&host, moved);
    assert!(text.contains("***") && !text.contains(SECRET), "{text}");
}

#[test]
fn an_undo_is_recorded_keeps_later_edits_and_is_only_for_the_sessions_own_changes() {
    let mut host = Host::new();
    let names = ["one", "two"];
    names.iter().for_each(|name| host.write(name, "before"));
    let number = change(&mut host, |host| names.iter().for_each(|name| host.write(name, "the agent's")));
    let stale = work(&host).preview(number).unwrap().plan.digest;
    host.write("two", "the user's");
    let digest = work(&host).preview(number).unwrap().plan.digest;

    let stranger = SessionWork::of(&host.engine, &Session { root: "other".to_owned(), ..host.session.clone() });
    assert!(stranger.preview(number).is_err() && stranger.undo(number, &digest).is_err());
    assert!(work(&host).undo(number, &stale).is_err());
    let undone = work(&host).undo(number, &digest).unwrap();

    let texts = names.map(|name| fs::read_to_string(host.expand(&format!("~/project/{name}"))).unwrap());
    assert_eq!(texts, ["before", "the user's"]);
    let record = host.records().pop().unwrap().entry;
    assert_eq!((&*record.outcome, record.change), ("undone", undone.number));
    assert_eq!(work(&host).changes().unwrap().last().map(|it| it.number), undone.number);
}
