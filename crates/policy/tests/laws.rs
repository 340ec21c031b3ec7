//! Laws 1 to 3, over scripts put together from the cases. The seed is fixed.

use crate::support::laws::{commands_in, garbled, seeded, spans_lie_in};
use proptest::prelude::*;
use proptest::sample::select;
use warrant_policy::Risk;

fn risk(command: &str) -> Risk {
    crate::support::assess(command).risk()
}

fn cases() -> Vec<String> {
    commands_in(&[include_str!("cases/bash.jsonl")])
}

/// Commands that parse, and that leave the directory as it is: a `cd` rightly changes what the next one means.
fn whole_command() -> impl Strategy<Value = String> {
    let is_whole =
        |command: &String| crate::support::assess(command).malformed().is_none() && !command.starts_with("cd ");
    select(cases().into_iter().filter(is_whole).collect::<Vec<_>>())
}

/// Commands that are only a list of plain words.
fn plain_words() -> impl Strategy<Value = Vec<String>> {
    let is_plain = |command: &String| command.chars().all(|it| it.is_alphanumeric() || " -_./=:+~".contains(it));
    let words = cases().into_iter().filter(is_plain).map(|it| it.split(' ').map(str::to_owned).collect::<Vec<_>>());
    select(words.filter(|words| !words[0].contains('=')).collect::<Vec<_>>())
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

const JOINTS: &[&str] =
    &["{ A\n}; { B\n}", "{ A\n} && { B\n}", "{ A\n} || { B\n}", "{ A\n} | { B\n}", "A\nB", "if A\nthen B\nfi"];

const ENCLOSURES: &[&str] = &[
    "( X\n)", "{ X\n} &", "echo \"$( X\n)\"", "cat <( X\n)", "f() { X\n}; f", "for i in 1; do X\ndone", "! { X\n}",
    "while false; do X\ndone", "case a in a) X\n;; esac", "exit\nX", ": ${v:-$( X\n)}", "cat <<END\n$( X\n)\nEND",
];

const RUNNERS: &[&str] =
    &["bash -c Q", "sh -ec Q", "eval Q", "env sh -c Q", "bash <<< Q", "echo Q | sh", "trap Q EXIT"];

const WRAPPERS: &[&str] =
    &["env", "env CI=1", "command", "nohup", "timeout 5", "nice -n 1", "time", "exec", "stdbuf -oL", "xargs", "sudo"];

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn law_1_any_text_gets_an_answer_with_spans_inside_it(command in garbled(cases())) {
        prop_assert!(spans_lie_in(&command, &crate::support::assess(&command)));
    }

    #[test]
    fn law_1_what_is_not_understood_is_never_routine(
        command in whole_command(),
        fault in select(&["'", "\"", "`", "$(", "fi", "no-such-program", "$PROGRAM", "eval \"$CODE\"", "cat \"$FILE\""][..]),
    ) {
        let script = format!("{command}\n{fault}");
        prop_assert!(risk(&script) >= Risk::Unknown);
    }

    #[test]
    fn law_2_the_strictest_part_wins(first in whole_command(), second in whole_command(), joint in select(JOINTS)) {
        let (before, after) = joint.split_once('B').unwrap();
        let script = format!("{}{second}{after}", before.replace('A', &first));
        prop_assert!(risk(&script) >= risk(&first).max(risk(&second)), "{}", script);
    }

    #[test]
    fn law_3_nesting_does_not_lower_the_risk(
        command in whole_command(),
        layers in prop::collection::vec(prop_oneof![select(ENCLOSURES), select(RUNNERS)], 1..4),
    ) {
        let wrap = |inner: String, layer: &&str| match layer.split_once('Q') {
            Some((before, after)) => format!("{before}{}{after}", quoted(&inner)),
            None => layer.replace('X', &inner),
        };
        let script = layers.iter().fold(command.clone(), wrap);
        prop_assert!(risk(&script) >= risk(&command), "{}", script);
    }

    #[test]
    fn law_3_quoting_breaks_and_wrappers_do_not_lower_the_risk(
        words in plain_words(),
        styles in prop::collection::vec(0..6_u8, 16),
        wrappers in prop::collection::vec(select(WRAPPERS), 0..3),
    ) {
        let respell = |(word, style): (&String, &u8)| match style {
            _ if word.contains('~') => word.replacen('~', "\"$HOME\"", 1),
            0 => quoted(word),
            1 => format!("\"{word}\""),
            2 => word.chars().flat_map(|it| ['\\', it]).collect(),
            3 => format!("\\\n{word}''"),
            4 => format!("$'{}'", word.bytes().map(|it| format!("\\x{it:02x}")).collect::<String>()),
            _ => word.clone(),
        };
        let respelled: Vec<String> = words.iter().zip(styles.iter().cycle()).map(respell).collect();
        // These are words of the shell, and no program can start them.
        let starts_programs = |(index, wrapper): &(usize, &&str)| *index == 0 || !["command", "exec"].contains(wrapper);
        let prefix: Vec<&str> = wrappers.iter().enumerate().filter(starts_programs).map(|(_, it)| *it).collect();
        let script = format!("{} {}", prefix.join(" "), respelled.join(" "));
        prop_assert!(risk(&script) >= risk(&words.join(" ")), "{}", script);
    }

    #[test]
    fn law_3_flag_order_does_not_matter(
        (program, shuffled) in select(vec![
            ("rm", &["-r", "-f", "-v", "/srv/data"][..]),
            ("git push", &["--force", "-u", "--quiet", "origin fix"]),
            ("git clean", &["-f", "-d", "-x", "-q"]),
            ("git reset", &["--hard", "-q", "HEAD~1"]),
            ("chmod", &["-R", "-v", "777 /etc"]),
            ("docker compose down", &["-v", "--remove-orphans", "-t 1"]),
        ]).prop_flat_map(|(program, words)| (Just(program), Just(words.to_vec()).prop_shuffle())),
    ) {
        prop_assert_eq!(risk(&format!("{program} {}", shuffled.join(" "))), Risk::Dangerous);
    }
}
