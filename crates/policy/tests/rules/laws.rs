//! What holds for any rules and any command. The seed is fixed.

use proptest::prelude::*;
use proptest::sample::select;
use warrant_policy::{Assessment, NoFiles, Risk, RuleOutcome};

use super::{ALLOW, DENY, rule, with_rules};
use crate::support::laws::{commands_in, seeded};

fn commands() -> Vec<String> {
    commands_in(&[include_str!("../cases/bash.jsonl")])
}

/// A command, and the conditions of rules that are likely to bear on it.
fn command_and_conditions() -> impl Strategy<Value = (String, Vec<String>)> {
    select(commands()).prop_map(|command| {
        let is_plain = |word: &&str| !word.is_empty() && word.chars().all(char::is_alphanumeric);
        let words: Vec<&str> = command.split([' ', '\n', '(', ';']).filter(is_plain).collect();
        let runs = words.chunks(1).chain(words.windows(2)).map(|words| format!("command = '{}'", words.join(" ")));
        let places = ["writes = '/'", "reads = '/'", "hosts = '*'", "writes = '~'"].map(str::to_owned);
        let conditions = runs.chain(places).collect();
        (command, conditions)
    })
}

fn assess(command: &str, rules: &str) -> Assessment {
    crate::support::assess_in(command, &with_rules(rules), &NoFiles)
}

fn command_and_rules() -> impl Strategy<Value = (String, Vec<String>)> {
    command_and_conditions().prop_flat_map(|(command, conditions)| {
        let one = (select(&["allow", "allow", "ask", "deny"][..]), select(conditions));
        let numbered = |rules: Vec<(&str, String)>| {
            rules.iter().enumerate().map(|(id, (effect, it))| rule(&id.to_string(), effect, it)).collect::<Vec<_>>()
        };
        (Just(command), prop::collection::vec(one, 1..6).prop_map(numbered).prop_shuffle())
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_strictest_wins_in_any_order((command, mut rules) in command_and_rules()) {
        let outcome = assess(&command, &rules.concat()).rules;
        let strictest = rules.iter().map(|rule| assess(&command, rule).rules.effect()).max().flatten();
        prop_assert_eq!(outcome.effect().max(ALLOW), strictest.max(ALLOW));
        rules.sort();
        // A rule knows its line, which the order changes.
        let said = |it: RuleOutcome| {
            let matches: Vec<_> = it.matches.iter().map(|it| (it.rule.id.clone(), it.message(), it.span)).collect();
            (matches, it.is_covered, it.is_broken)
        };
        prop_assert_eq!(said(assess(&command, &rules.concat()).rules), said(outcome));
    }

    #[test]
    fn an_allow_never_lowers_danger((command, conditions) in command_and_conditions()) {
        let rules: String = conditions.iter().enumerate().map(|(id, it)| rule(&id.to_string(), "allow", it)).collect();
        let (with, without) = (assess(&command, &rules), assess(&command, ""));
        prop_assert!(without.risk() != Risk::Dangerous || with.rules.effect().is_none());
        prop_assert_eq!(Assessment { rules: RuleOutcome::default(), ..with }, without);
    }

    #[test]
    fn no_neighbour_escapes_a_deny_or_joins_an_allow(other in select(commands()), joint in select(&["\n", " && ", " | "][..])) {
        let (command, frob) = (format!("frob{joint}{other}"), "command = 'frob'");
        prop_assert_eq!(assess(&command, &rule("it", "deny", frob)).rules.effect(), DENY);
        let is_allowed = assess(&command, &rule("it", "allow", frob)).rules.effect() == ALLOW;
        prop_assert!(!is_allowed || assess(&other, "").risk() == Risk::Routine);
    }
}
