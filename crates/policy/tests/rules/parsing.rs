use warrant_dsh::DSH;
use warrant_policy::{Author, Parsed, Rules};

use super::rule;

fn parse(text: &str) -> Parsed {
    Rules::parse(text, Author::User, &DSH, "/home/dev")
}

#[test]
fn a_file_from_notepad_reads_the_same() {
    let text = rule("a", "deny", "command = 'git push'\ninstead = '''\nopen a\npull request'''\nmatch = 'git push'");
    let (clean, saved) = (parse(&text), parse(&text.replace('\n', "\r\n")));

    assert_eq!((clean.rules.iter().len(), clean.examples, &clean.errors[..]), (1, 1, &[][..]));
    assert_eq!(saved.rules, clean.rules);
}

#[test]
fn each_mistake_names_its_line() {
    for (text, line, problem) in [
        (rule("a", "deny", "comand = 'ls'"), 5, "unknown key `comand`"),
        (rule("a", "forbid", "command = 'ls'"), 3, "must be allow, ask or deny"),
        (rule("a", "deny", "command = ['ls'"), 5, "not valid TOML"),
        (rule("a", "deny", "command = ['git push']"), 5, "one string for each word"),
        (rule("a", "deny", "command = []"), 5, "is empty"),
        (rule("a", "deny", ""), 1, "needs one of"),
        (rule("a", "deny", "tool = 'x'\nany_flag = '-f'"), 6, "needs a `command`"),
        (rule("a", "deny", "writes = '$HOME/x'"), 5, "is not expanded"),
        (rule("a", "deny", "hosts = 'https://example.com'"), 5, "not a host name"),
        (rule("a", "allow", "tool = 'bash'"), 5, "cannot be allowed as a whole"),
        (rule("a", "deny", "command = 'ls'\nmatch = [\n'ls',\n'cat']"), 8, "does not match"),
        (rule("a", "deny", "command = 'ls'\nnot_match = 'env ls'"), 6, "is listed in `not_match`"),
        (rule("a", "allow", "command = 'rm'\nmatch = 'rm -rf ~'"), 6, "is dangerous"),
        (rule("a", "deny", "command = 'ls'").repeat(2), 7, "another rule has the id"),
        (rule("a", "deny", "command = 'ls'").replace("[[rule]]", "[[rules]]"), 1, "expected `[[rule]]`"),
        (rule("a", "deny", "command = 'ls'").replace("id", "#"), 1, "needs `id`"),
    ] {
        let errors = parse(&text).errors;
        assert!(matches!(&errors[..], [it] if it.line == line && it.problem.contains(problem)), "{text}{errors:?}");
    }
}

#[test]
fn a_file_with_a_mistake_keeps_only_what_denies_or_asks() {
    let rules = [rule("a", "allow", "command = 'a'"), rule("b", "deny", "command = 'b'\nmatch = 'c'")];
    let parsed = parse(&(rules.concat() + &rule("c", "ask", "command = 'c'")));

    let sure = parsed.rules.iter().filter(|rule| !rule.is_guessed());
    assert_eq!(sure.map(|rule| &*rule.id).collect::<Vec<_>>(), ["b", "c"]);
}

#[test]
fn a_project_may_not_allow() {
    let parsed = Rules::parse(&rule("a", "allow", "command = 'a'"), Author::Project, &DSH, "/home/dev");

    assert_eq!(parsed.errors[0].to_string(), "line 3: a project's rules may only ask or deny");
    assert_eq!(parsed.rules.iter().len(), 0);
}

#[test]
fn the_examples_in_the_manual_pass() {
    let blocks = include_str!("../../../../docs/rules.md").split("```toml\n").skip(1);
    let parsed = parse(&blocks.map(|block| block.split("```").next().unwrap()).collect::<String>());

    assert_eq!(parsed.errors, []);
    assert!(parsed.examples > 5);
}
