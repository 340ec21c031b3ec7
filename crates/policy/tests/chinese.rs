//! No English of the policy's own is left in what a Chinese card shows.

use warrant_policy::{Assessment, chinese};

use crate::support::laws::commands_in;
use crate::support::{assess, assess_pwsh};

/// The subjects and targets that are the policy's own words: several, in lower case, and not all from the command.
fn phrases<'a>(command: &str, assessment: &'a Assessment) -> Vec<&'a str> {
    let command = command.to_lowercase();
    let is_phrase = |text: &&str| {
        let is_prose = text.chars().all(|it| it.is_ascii_alphanumeric() || " ,-".contains(it));
        let is_own = |word: &str| !command.contains(&word.to_lowercase());
        let first = text.split(' ').next().unwrap_or_default();
        is_prose && text.contains(' ') && is_own(first) && text.split(' ').filter(|word| is_own(word)).count() > 1
    };
    let subjects = assessment.reasons.iter().map(|reason| reason.subject.as_str());
    subjects.chain(assessment.effects.iter().map(|effect| effect.target.as_str())).filter(is_phrase).collect()
}

#[test]
fn every_phrase_that_the_cases_bring_up_is_translated() {
    let mut bash = commands_in(&[include_str!("cases/bash.jsonl"), include_str!("cases/more-bash.jsonl")]);
    bash.extend(["a".repeat(2 << 20), "f() { f; }; f".to_owned(), format!("echo {}", "{a,b}".repeat(40))]);
    let pwsh = commands_in(&[include_str!("cases/pwsh.jsonl"), include_str!("cases/more-pwsh.jsonl")]);
    let bash = bash.iter().map(|command| (command, assess(command)));
    let assessed: Vec<_> = bash.chain(pwsh.iter().map(|command| (command, assess_pwsh(command)))).collect();

    let mut found: Vec<_> = assessed.iter().flat_map(|(command, assessment)| phrases(command, assessment)).collect();
    found.sort();
    found.dedup();
    assert!(found.len() >= 8, "{found:?}");
    found.retain(|phrase| chinese::subject(phrase) == *phrase);
    assert_eq!(found, [""; 0]);

    for reason in assessed.iter().flat_map(|(_, assessment)| &assessment.reasons) {
        assert!(chinese::message(reason).is_some_and(|message| !message.is_ascii()), "{}", reason.rule);
    }
}
