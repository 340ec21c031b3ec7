//! What the card is told.

use serde_json::{Value, json};
use warrant_dsh::RawCall;
use warrant_engine::{Basis, Card, Diff, LineKind};

use crate::grants::{asking_host, ticket};
use crate::host::{Host, with_argument};

fn card_of(host: &mut Host, call: &RawCall) -> Card {
    let ticket = ticket(host.first_request(call));
    let card = Card::of(&host.engine, ticket).unwrap();
    host.engine.finish(call.execution, false);
    card
}

fn change_of(host: &mut Host, tool: &str, mut arguments: Value) -> Diff {
    arguments["sandbox_permissions"] = "danger-full-access".into();
    arguments["justification"] = "It needs to.".into();
    let call = RawCall { tool: tool.to_owned(), arguments: Ok(arguments), ..host.bash("") };
    card_of(host, &call).change.unwrap()
}

fn lines(change: &Diff) -> Vec<String> {
    let sign = |kind| match kind {
        LineKind::Added => '+',
        LineKind::Removed => '-',
        LineKind::Kept => ' ',
        LineKind::Gap => '@',
    };
    change.lines.iter().map(|line| format!("{}{}", sign(line.kind), line.text)).collect()
}

#[test]
fn each_effect_is_told_once_gravest_first_in_both_languages() {
    let mut host = asking_host();
    let call = host.escalated("cat notes.txt; touch new.txt; rm -rf ~/Documents");
    let card = card_of(&mut host, &call);

    let told: Vec<_> = card.findings.iter().map(|it| (it.words.en.as_str(), it.words.zh.as_str())).collect();
    let expected = [
        ("deletes ~/Documents, outside the project", "删除项目之外的 ~/Documents"),
        ("writes new.txt, in the project", "写入 new.txt（项目内）"),
        ("reads notes.txt, in the project", "读取 notes.txt（项目内）"),
    ];
    assert_eq!(told, expected);
    assert!(!card.offers_grant);
}

#[test]
fn a_build_is_told_as_running_the_projects_code() {
    let mut host = asking_host();
    let call = host.escalated("cargo test");

    assert_eq!(card_of(&mut host, &call).findings[0].words.en, "runs the project's own code");
}

#[test]
fn a_danger_in_the_justification_is_not_told_as_the_calls_own() {
    let mut host = asking_host();
    let call = with_argument(host.escalated("touch file"), "justification", "Then `rm -rf ~/Documents`.");
    let card = card_of(&mut host, &call);

    assert!(card.findings[0].words.en.starts_with("is explained with text that deletes ~/Documents"));
    assert!(card.marks.is_empty());
}

#[test]
fn of_two_calls_under_one_id_neither_is_shown() {
    let mut host = asking_host();
    let [first, second] = ["touch one", "touch two"].map(|command| host.escalated(command));
    host.start(&first);
    host.start(&second);
    let ticket = ticket(host.escalate(&first));

    assert_eq!(Card::of(&host.engine, ticket), None);
}

#[test]
fn an_edit_is_shown_in_its_file_or_else_on_its_own() {
    let mut host = asking_host();
    host.write("file", "x\n1\n2\n3\n4\n5\nx\n");
    let edit = |path| json!({ "file_path": path, "old_string": "x", "new_string": "y", "replace_all": true });

    assert_eq!(
        lines(&change_of(&mut host, "edit", edit("file"))),
        ["-x", "+y", " 1", " 2", "@", " 4", " 5", "-x", "+y"]
    );
    let blind = change_of(&mut host, "edit", edit("missing"));
    assert_eq!((blind.basis, lines(&blind)), (Basis::EveryPassage, vec!["-x".to_owned(), "+y".to_owned()]));
}

#[test]
fn secrets_on_the_disk_are_not_shown_and_what_the_agent_writes_is() {
    let mut host = asking_host();
    host.write("config.txt", "password=hunter2\n");
    host.write(".env", "DATABASE=hunter2\n");
    let write = |path| json!({ "file_path": path, "content": "password=new\n" });

    assert_eq!(lines(&change_of(&mut host, "write", write("config.txt"))), ["-password=***", "+password=new"]);
    let withheld = change_of(&mut host, "write", write(".env"));
    assert_eq!((withheld.basis, lines(&withheld)), (Basis::Withheld, vec!["+password=new".to_owned()]));
}

#[test]
fn what_is_cut_from_a_huge_write_is_counted() {
    let mut host = asking_host();
    let content = format!("{}\n{}", "é".repeat(1500), "line\n".repeat(2500));
    let change = change_of(&mut host, "write", json!({ "file_path": "new", "content": content }));

    assert_eq!((change.basis, change.added, change.omitted_lines), (Basis::NewFile, 2501, 501));
    assert_eq!((change.lines[0].text.chars().count(), change.lines[0].cut), (1000, 500));
}

fn marked(command: &str) -> Vec<String> {
    let mut host = asking_host();
    let call = host.bash(command);
    let units: Vec<_> = command.encode_utf16().collect();
    card_of(&mut host, &call).marks.iter().map(|it| String::from_utf16(&units[it.start..it.end]).unwrap()).collect()
}

#[test]
fn the_dangerous_line_of_a_nested_script_is_the_one_marked() {
    let around = |line: &str| format!("echo 😀\necho two\nls\necho four\n{line}\necho six\npwd\necho eight\necho nine");
    for line in ["git reset --hard", "rm -rf ~/Documents", "git push --force origin main"] {
        let script = around(line);
        for command in [
            format!("bash -c '{script}'"),
            format!("bash <<'EOF'\n{script}\nEOF"),
            format!("bash <<'EOF'\nsh -c \"echo deeper; eval '{script}'\"\nEOF"),
            format!("bash -c 'if true; then\n{script}\nfi'"),
            format!("bash -c '{}'", script.replace('\n', " && ")),
            format!("bash -c 'echo \"{line}\"\n{script}'"),
        ] {
            assert_eq!(marked(&command), [line], "{command}");
        }
        assert_eq!(marked(&format!("bash -c '{script}\n{script}'")), [line, line]);
    }
}

#[test]
fn a_danger_is_marked_in_a_function_a_written_script_and_another_language() {
    let line = "rm -rf ~/Documents";
    assert_eq!(marked(&format!("bash -c 'tidy() {{\nls\n{line}\n}}\necho one\ntidy\necho two'")), [line]);
    assert_eq!(marked(&format!("cat > job.sh <<'EOF'\nls\n{line}\npwd\nEOF\nbash job.sh")), [line, "job.sh"]);
    let line = "shutil.rmtree('/srv/data')";
    assert_eq!(marked(&format!("python3 - <<'EOF'\nimport shutil\nprint('one')\n{line}\nprint('two')\nEOF")), [line]);
}

#[test]
fn a_discard_is_told_once() {
    for command in ["git clean -fdx", "git checkout -- .", "git clean -fd .", "git restore ."] {
        let mut host = asking_host();
        let call = host.bash(command);
        let card = card_of(&mut host, &call);

        assert_eq!(card.findings.iter().filter(|it| it.risk == card.risk).count(), 1, "{card:?}");
    }
}
