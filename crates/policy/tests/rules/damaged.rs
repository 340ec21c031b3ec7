//! A fault in a file lifts no rule, and asks about no more than it must.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;
use warrant_dsh::DSH;
use warrant_policy::{Author, Context, NoFiles, Rules};

use super::{ASK, DENY, assess, expect_on, rule, with_rules};
use crate::support::Disk;
use crate::support::laws::seeded;

/// The context, and the errors as one text.
fn read(text: &str) -> (Context, String) {
    let parsed = Rules::parse(text, Author::User, &DSH, "/home/dev");
    let errors: Vec<_> = parsed.errors.iter().map(ToString::to_string).collect();
    (Context { rules: parsed.rules.kept_in("/rules.toml"), ..crate::support::context() }, errors.join("\n"))
}

#[test]
fn a_sound_rule_holds_whatever_stands_beside_it() {
    let good = rule("good", "deny", "command = 'git tag'\ninstead = '''\nask = no\n'''");
    let other = rule("other", "ask", "writes = 'docs'");
    for (fault, cause) in [
        (other.replace("'it is so'", "“it is so”"), "a curly quote"),
        (other.replace("effect =", "effect\u{a0}="), "a no-break space"),
        (other.replace("'docs'", r#""C:\Users""#), "a backslash"),
        (other.replace("[[rule]]", "[[rules]]"), "expected `[[rule]]`"),
        (other.replace("[[rule]]", "[rule]"), "expected `[[rule]]`"),
        (other.replace("'docs'", "['docs'"), "not valid TOML"),
        (format!("{other}// a comment\n\u{3000}\n"), "not valid TOML"),
    ] {
        for text in [format!("{fault}{good}"), format!("{good}{fault}"), format!("version = 1\n{good}{fault}")] {
            let (context, errors) = read(&text);
            assert!(errors.contains(cause), "{text}{errors}");
            expect_on(&NoFiles, &context, "bash", &[(DENY, &["git tag v1"]), (None, &["touch a", "ls"])]);
        }
    }
}

#[test]
fn a_rule_whose_meaning_is_clear_holds_in_full() {
    let good = rule("a", "deny", "command = 'git tag'");
    assert_eq!(read(&good.replace("why", "#")).1, "");
    for text in [
        good.replace("why", "#"),
        good.replace("id", "#"),
        good.replace("'deny'", "'Deny'"),
        good.replace("'deny'", "deny"),
        good.replace("why", "insted"),
        good.replace("'it is so'", "'it is so"),
        good.replace("[[rule]]", "[[rules]]"),
        good.replace("[[rule]]", ""),
        rule("a", "deny", "command = 'other'") + &good,
        rule("b", "deny", "command = 'other'") + &good.replace("[[rule]]", ""),
    ] {
        let found = assess(&read(&text).0, "bash", json!({ "command": "git tag v1" })).rules.effect();
        assert_eq!(found, DENY, "{text}");
    }
}

#[test]
fn a_damaged_rule_asks_about_what_it_might_cover_and_says_why() {
    for (conditions, command, cause) in [
        ("command = “git tag”", "git tag v1", "a curly quote"),
        ("command = '“git tag”'", "git tag v1", "a curly quote"),
        ("command = [‘git’，‘tag’]", "git tag v1", "a curly quote"),
        ("command = 'git tag –d'", "git tag -d v1", "a long dash"),
        ("command = ['git' 'tag']", "git tag v1", "not valid TOML"),
        ("command = ['git tag']", "git tag v1", "one string for each word"),
        ("command = 'CI=1 git tag'", "git tag v1", "must start with a program"),
        ("command: git tag", "git tag v1", "not valid TOML"),
        ("comand = 'git tag'", "git tag v1", "is it `command`"),
        ("flags = '-d'\ncommand = 'git tag'", "git tag v1", "unknown key `flags`"),
        ("any_flag = '-d,-f'\ncommand = 'git tag'", "git tag -d v1", "is not one flag"),
        ("tool = 'Bash'\ncommand = 'git tag'", "git tag v1", "is spelled `bash`"),
        ("tool = 'write'\ncommand = 'git tag'", "git tag v1", "can match `command`"),
        ("match = 'git tag'\ncommand = 'git tga'", "git tag v1", "does not match"),
        ("workspace = 'project'\ncommand = 'git tag'", "git tag v1", "must be one folder"),
        ("writes = 'a/**, b/**'", "touch b/1", "several paths"),
        ("writes = 'a/** b/**'", "touch b/1", "several paths"),
        ("writes = 'a/**，b/**'", "touch b/1", "a full-width comma"),
        ("writes = 'db/[0-9]*.sql'", "touch db/1_a.sql", "not a glob that rules know"),
        ("writes = '*.[ch]'", "touch a.c", "not a glob that rules know"),
        ("writes = 'src/*.{js,ts}'", "touch src/a.ts", "not a glob that rules know"),
        ("writes = '$HOME/notes'", "touch ~/notes/a", "is not expanded"),
        (r#"writes = "db\temp""#, "touch db/temp/a", "a backslash"),
        (r#"writes = "db\old""#, "touch db/old/a", "a backslash"),
        ("deletes = 'b'\nwrites = 'a'", "rm b", "unknown key `deletes`"),
        ("raeds = 'secrets'", "cat secrets/a", "is it `reads`"),
        ("hosts = 'https://example.com/a'", "curl example.com", "not a host name"),
        ("hosts = '.example.com'", "curl a.example.com", "not a host name"),
    ] {
        let (context, errors) = read(&rule("it", "deny", conditions));
        assert!(errors.starts_with("line 5") && errors.contains(cause), "{conditions}: {errors}");
        let rules = assess(&context, "bash", json!({ "command": command })).rules;
        let said: String = rules.objections().map(|found| found.message()).collect();
        assert!(said.contains("/rules.toml: line 5") && said.contains(cause), "{conditions}: {said}");
        expect_on(&NoFiles, &context, "bash", &[(ASK, &[command]), (None, &["touch other"])]);
    }
}

#[test]
fn where_nothing_can_be_made_out_every_change_is_asked_about() {
    let beside = rule("a", "deny", "command = 'other'");
    for text in [
        "[[rule".to_owned(),
        "never push".to_owned(),
        "rules = [{ effect = 'deny', command = 'git tag' }]".to_owned(),
        rule("it", "deny", "command = 7"),
        rule("it", "deny", "folder = 'db'") + &beside,
        beside + "deny git tag",
    ] {
        let changes = ["touch a", "git commit -m x", "npm test", "frobnicate", "curl -d x example.com"];
        expect_on(&NoFiles, &read(&text).0, "bash", &[(ASK, &changes), (None, &["ls", "cat a", "git status"])]);
    }
}

#[test]
fn names_that_only_look_odd_are_no_fault() {
    let rules = rule("it", "deny", "writes = ['app/[id]/**', 'pages/[...slug].tsx', 'My Files', 'it’s.md', '文档']");
    expect_on(&NoFiles, &with_rules(&rules), "bash", &[(DENY, &["touch 'app/[id]/a'"]), (None, &["touch app/i/a"])]);
}

#[test]
fn a_leading_slash_means_the_project_if_the_machine_has_no_such_folder() {
    let context = with_rules(&rule("it", "deny", "writes = ['/db/migrations/**', '/etc', '/lib/made']"));
    let disk = Disk::with(&[("/etc/hosts", ""), ("/lib/a.so", ""), ("lib/made/a.js", "")]);
    let denied = ["touch db/migrations/1.sql", "touch /db/migrations/1.sql", "touch /etc/a"];
    expect_on(&disk, &context, "bash", &[(DENY, &denied), (ASK, &["touch lib/made/b.js"]), (None, &["touch etc/a"])]);
}

#[test]
fn an_allow_can_never_apply_only_if_all_that_it_matches_is_dangerous() {
    for (conditions, is_idle) in [
        ("command = 'git reset --hard'", true),
        ("command = 'git push'\nany_flag = '--force'", true),
        ("writes = '~/.bashrc'", true),
        ("reads = '~/.ssh/**'", true),
        ("command = 'git push'", false),
        ("command = 'rm'", false),
        ("writes = '~/notes/**'", false),
    ] {
        let rules = with_rules(&rule("it", "allow", conditions)).rules;
        assert_eq!(!rules.never_applying(&[]).is_empty(), is_idle, "{conditions}");
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_stray_character_that_breaks_a_file_lifts_its_rule(
        at: Index,
        stray in select(&["“", "’", "\u{a0}", "\u{200b}", "\u{3000}", "\u{fffd}", "，", "\"", "\n", "[", "]", "="][..]),
    ) {
        let mut text = "[[rule]]\nid = \"a\"\neffect = \"deny\"\ncommand = [\"git\", \"tag\"]\n".to_owned();
        // Within a word it makes another word, which nothing can tell from one that was meant.
        let gaps: Vec<_> = text.match_indices(|it: char| !it.is_alphabetic()).flat_map(|(at, _)| [at, at + 1]).collect();
        text.insert_str(*at.get(&gaps), stray);
        let (context, errors) = read(&text);
        let found = assess(&context, "bash", json!({ "command": "git tag v1" })).rules.effect();
        prop_assert!(errors.is_empty() || found.is_some(), "{text}{errors}");
    }
}
