//! The audit's records, and `/auto-report`.

use serde_json::json;
use warrant_dsh::RawCall;
use warrant_engine::{Answer, DecisionPage, Language, SessionReport, Step};

use crate::host::{DANGEROUS, Host, ROUTINE, UNKNOWN};

fn headings(report: &str) -> Vec<&str> {
    report.lines().filter(|line| line.starts_with(char::is_alphanumeric)).collect()
}

#[test]
fn each_decision_is_listed_once_in_its_group() {
    let mut host = Host::new();
    assert_eq!(host.report(), "No decisions in this session yet.");
    for command in [ROUTINE, UNKNOWN, UNKNOWN] {
        host.play(command, Answer::Rejected);
    }
    for answer in [Answer::Rejected, Answer::Unavailable, Answer::Allowed] {
        let call = host.escalated(DANGEROUS);
        host.question(&call, answer);
        if answer == Answer::Allowed {
            assert_eq!((host.guard(&call), host.escalate(&call)), (None, Step::Allow));
        }
    }
    let call = host.bash(DANGEROUS);
    (host.session.id, host.session.can_ask) = ("child".to_owned(), false);
    assert!(host.guard(&call).is_some());
    (host.session.id, host.session.root) = ("stranger".to_owned(), "stranger".to_owned());
    host.play(ROUTINE, Answer::Rejected);

    let report = host.report();
    let expected = [
        "7 decisions in this session.", "Denied (1)", "Rejected by you (1)", "Not answered (1)", "Allowed by you (1)",
        "Allowed by the classifier (1)", "Allowed from session memory (1)", "Allowed as routine work (1)",
    ];
    assert_eq!(headings(&report), expected);
    assert!(report.contains("(child agent)") && report.ends_with(" #1 `bash: git status`"), "{report}");
}

#[test]
fn a_command_cannot_draw_on_the_report() {
    let mut host = Host::new();
    host.play("frobnicate '\u{1b}[2J\nDenied (9)\n`` <b>\u{202e}' --token abcd", Answer::Rejected);
    let report = host.report();

    assert_eq!(headings(&report).len(), 2);
    assert!(
        report.contains(r"``` bash: frobnicate '\u{1b}[2J\nDenied (9)\n`` <b>\u{202e}' --token *** ```"),
        "{report}"
    );
}

#[test]
fn a_write_is_recorded_by_its_path_alone() {
    let mut host = Host::new();
    let arguments = Ok(json!({ "file_path": "notes.txt", "content": "private words" }));
    let call = RawCall { tool: "write".to_owned(), arguments, ..host.bash("") };
    host.start(&call);
    assert!(matches!(host.request(&call, "Another plugin's question"), Step::Ask { .. }));

    let record = host.records().remove(0);
    assert_eq!(record.entry.command, "notes.txt");
    assert!(!format!("{record:?}").contains("private words"));
}

#[test]
fn a_long_night_is_listed_whole_with_its_times() {
    let mut host = Host::new();
    host.machine.now.set(1_800_000_000_000);
    for _ in 0..260 {
        host.play(ROUTINE, Answer::Rejected);
    }
    let call = host.bash(&format!("echo {}; {DANGEROUS}", "padding ".repeat(100)));
    host.question(&call, Answer::Rejected);

    let report = SessionReport::of(&host.engine, "session").unwrap().text(&[], Language::Zh, 8 * 3600);
    assert_eq!(headings(&report)[1..], ["你已拒绝 (1)", "作为常规操作允许 (260)"]);
    assert_eq!(report.matches("\n- 01-15 16:00:00 #").count(), 261);
    assert!(report.contains(&format!("; {DANGEROUS}`")));

    let first = DecisionPage::of(&host.engine, "session", 0).unwrap();
    let second = DecisionPage::of(&host.engine, "session", first.last).unwrap();
    assert_eq!((first.has_more, second.has_more, first.decisions.len() + second.decisions.len()), (true, false, 262));
}
