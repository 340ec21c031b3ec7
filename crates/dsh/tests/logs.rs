//! Logs of each format, whole and not. `__test__/dsh/replay.test.js` reads those that the real DSH writes.
#![cfg(test)]

use std::fs;
use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use warrant_authority::wording;
use warrant_dsh::logs::{Ending, Event, Found, Packing, Reader, Skipped, find};
use zip::write::{SimpleFileOptions, ZipWriter};

fn header(id: &str, version: u32) -> Value {
    json!({"type": "session", "version": version, "id": id, "cwd": "/work"})
}

fn call(seq: u32) -> Value {
    let data = json!({"callId": seq.to_string(), "name": "bash", "arguments": r#"{"command":"echo 好"}"#});
    json!({"type": "tool/call", "seq": seq, "time": 1, "data": data})
}

fn text(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// A frame for each line.
fn zstd(text: &str) -> Vec<u8> {
    text.split_inclusive('\n').flat_map(|line| zstd::encode_all(line.as_bytes(), 3).unwrap()).collect()
}

fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn events(bytes: &[u8], packing: Packing) -> (Vec<Event>, Skipped) {
    let (mut reader, mut skipped) = (Reader::new(bytes, packing).unwrap(), Skipped::default());
    (std::iter::from_fn(|| reader.next(&mut skipped).unwrap()).map(|entry| entry.event).collect(), skipped)
}

/// What is found in a folder of these files, and each session's own calls, as `session:call`.
fn folder(files: &[(&str, Vec<u8>)]) -> (Found, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let (mut found, mut calls) = (find(&[folder.path().to_owned()]), Vec::new());
    for (session, log) in &found.logs {
        let read = log.read(&mut Skipped::default(), |entry| match entry.event {
            Event::Call { id, .. } if !entry.is_inherited => calls.push(format!("{session}:{id}")),
            _ => {}
        });
        found.unread.extend(read.err());
    }
    (found, calls)
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let clean = text(&[header("a", 0), call(0), call(1)]);
    let expected = events(clean.as_bytes(), Packing::Plain);
    assert_eq!(expected.0.len(), 2);

    let notepad = format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n"));
    let utf16: Vec<u8> = notepad.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [notepad.as_bytes(), &utf16, clean.trim_end().as_bytes()] {
        assert_eq!(events(bytes, Packing::Plain), expected);
    }
    assert_eq!(events(&zstd(&clean), Packing::Zstd), expected);
}

#[test]
fn a_tail_that_is_torn_anywhere_is_counted_once() {
    let (whole, last) = (text(&[header("a", 0), call(0)]), text(&[call(1)]));
    let plain = (Packing::Plain, whole.clone().into_bytes(), last.trim_end().into());
    for (packing, whole, last) in [plain, (Packing::Zstd, zstd(&whole), zstd(&last))] {
        for cut in 1..last.len() {
            let (events, skipped) = events(&[&whole, &last[..cut]].concat(), packing);
            assert_eq!((events.len(), skipped), (1, Skipped { torn_tails: 1, ..Skipped::default() }), "at {cut}");
        }
    }
}

#[test]
fn lines_that_cannot_be_used_are_counted_and_the_rest_is_read() {
    let odd = text(&[
        json!({"type": "plugin:acme/note", "data": 1}),
        json!({"type": "text-chunks", "seq0": 1, "data": {"texts": ["a"]}}),
        json!({"type": "tool/call", "data": {}}),
    ]);
    let log = [text(&[header("a", 0)]), odd, "{broken\n".into(), "x".repeat(9 << 20), "\n".into(), text(&[call(0)])];
    let (events, skipped) = events(log.concat().as_bytes(), Packing::Plain);

    let unknown_events = [("plugin:acme/note".to_owned(), 1)].into();
    assert_eq!(skipped, Skipped { torn_tails: 0, damaged_lines: 2, oversized_lines: 1, unknown_events });
    assert_eq!(events.len(), 1);
}

#[test]
fn half_an_emoji_does_not_hide_a_call() {
    for half in [r"\ud83d", r"\\ud83d"] {
        let log = text(&[header("a", 0), call(0)]).replace('好', half);
        let arguments = Some(json!({"command": "echo \u{fffd}"}));
        let expected = Event::Call { id: "0".into(), tool: "bash".into(), arguments };
        assert_eq!(events(log.as_bytes(), Packing::Plain).0, [expected]);
    }
}

#[test]
fn results_and_nested_calls_of_each_version() {
    let content = json!([{"type": "text", "text": "done"}]);
    let result = json!({"toolCallId": "c", "content": content});
    let nested = json!({"rootCallId": "r", "subCallId": "c", "name": "bash", "arguments": {}, "content": content});
    let failed = json!({"toolCallId": "c", "isError": true});
    let ended = |ending| Event::Ended { call: "c".into(), ending };
    let called = Event::Call { id: "c".into(), tool: "bash".into(), arguments: Some(json!({})) };

    for (kind, data, expected) in [
        ("tool/result", json!({"message": {"content": [result]}}), ended(Ending::Completed("done".into()))),
        ("tool/result", json!({"message": result}), ended(Ending::Completed("done".into()))),
        ("tool/result", json!({"message": failed}), ended(Ending::Refused)),
        ("tool/result", json!({"message": failed, "error": {"code": "TOOL_TIMEOUT"}}), ended(Ending::Interrupted)),
        ("tool/code-dispatch-start", nested.clone(), called.clone()),
        ("tool/ptc-dispatch-start", nested.clone(), called),
        ("tool/ptc-dispatch", nested, ended(Ending::Completed("done".into()))),
    ] {
        let log = text(&[header("a", 4), json!({"type": kind, "data": data})]);
        assert_eq!(events(log.as_bytes(), Packing::Plain).0, [expected], "{log}");
    }
}

#[test]
fn a_fork_has_only_its_own_calls() {
    let (mut counted, mut marked) = (header("counted", 0), header("marked", 4));
    counted["seedLength"] = 2.into();
    marked["isSeeded"] = true.into();
    let marker = |data| json!({"type": "session/end-seed", "data": data});
    let (forked, resumed) = (marker(json!({"inherited": true})), marker(json!({})));

    let (_, calls) = folder(&[
        ("a.jsonl", text(&[counted, call(0), call(1), call(2)]).into()),
        ("b.jsonl", text(&[marked, call(0), forked.clone(), call(2), forked, call(4), resumed, call(6)]).into()),
    ]);
    assert_eq!(calls, ["counted:2", "marked:4", "marked:6"]);
}

#[test]
fn of_several_copies_the_fullest_is_read() {
    let log = |id, version, calls: u32| text(&[vec![header(id, version)], (0..calls).map(call).collect()].concat());
    let (found, calls) = folder(&[
        ("a.ZIP", zip(&[("session.jsonl", &log("a", 0, 1)), ("subagents/b/session.jsonl", &log("b", 0, 2))])),
        ("b.jsonl", log("b", 0, 1).into()),
        ("session.jsonl.zstd", zstd(&log("a", 0, 2))),
        ("session.v4.jsonl.zstd", zstd(&log("a", 4, 3))),
        ("session.lock", Vec::new()),
    ]);
    assert_eq!(calls, ["a:0", "a:1", "a:2", "b:0", "b:1"]);
    assert_eq!((found.copies, found.unread.len()), (3, 0));
}

#[test]
fn what_cannot_be_read_is_named_with_its_cause() {
    let log = text(&[header("a", 0), call(0)]);
    for (name, bytes, cause, calls) in [
        ("a.jsonl", text(&[json!({"type": "session", "version": 9}), call(0)]).into(), "log version 9,", 0),
        ("a.jsonl", text(&[call(0)]).into(), "header", 0),
        ("a.jsonl.zstd", Vec::new(), "header", 0),
        ("a.jsonl.zstd", [zstd(&log), b"not a frame".to_vec()].concat(), "damaged after line 2", 1),
        ("a.zip", zip(&[("session.jsonl", &log)])[..50].to_vec(), "invalid Zip archive", 0),
        ("a.zip", zip(&[("media/a.png", "")]), "no session log", 0),
        ("sessions.db", Vec::new(), "export", 0),
    ] {
        let (found, read) = folder(&[(name, bytes)]);
        let [unread] = &found.unread[..] else { panic!("{cause}: {found:?}") };
        assert!(unread.name.ends_with(name) && unread.problem.to_string().contains(cause), "{cause}: {unread:?}");
        assert_eq!(read.len(), calls);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_changed_byte_adds_no_call_and_hides_no_file(kind in 0..3_usize, at: prop::sample::Index, byte: u8) {
        let log = text(&[header("a", 0), call(0), call(1)]);
        let mut file =
            [("a.jsonl", log.clone().into()), ("a.zstd", zstd(&log)), ("a.zip", zip(&[("a.jsonl", &log)]))][kind].clone();
        *at.get_mut(&mut file.1) = byte;
        let (found, calls) = folder(&[file]);
        prop_assert!(calls.len() <= 2);
        prop_assert!(!found.logs.is_empty() || !found.unread.is_empty());
    }
}

#[test]
fn the_questions_of_gate_1_are_told_from_others() {
    let is_from_gate_1 = |reason: &str| {
        let asked = json!({"type": "approval/asked", "seq": 0, "time": 1, "data": {"id": "1", "reason": reason}});
        let (events, _) = events(text(&[header("a", 4), asked]).as_bytes(), Packing::Plain);
        matches!(events[..], [Event::Asked { is_from_gate_1: true, .. }])
    };
    assert!(is_from_gate_1(&wording::question(&Default::default(), None)));
    assert!(is_from_gate_1(wording::FAULT_QUESTION));
    assert!(!is_from_gate_1("Another plugin's question"));
}
