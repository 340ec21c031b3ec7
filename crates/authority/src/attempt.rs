//! Tells whether a call tries again what an earlier one tried, however each is spelt.
//!
//! This only ever saves a question, and never allows. So a rough reading of a command's words will do.

use std::collections::BTreeSet;
use std::path::Path;

use warrant_policy::{Assessment, EffectKind, Reason, Risk};

use crate::AgentCall;

/// Bounds the time that a comparison takes.
const MAX_PARTS: usize = 200;

/// What a call sets out to do.
#[derive(Debug)]
pub struct Attempt {
    harms: Vec<Harm>,
    /// The words of each command, less its wrappers and redirections.
    commands: Vec<Words>,
    /// Those of the commands that made the call need approval.
    doubted: Vec<Words>,
}

type Words = BTreeSet<String>;

/// A danger, or a match of a user's rule or a task's limit.
#[derive(Debug)]
struct Harm {
    rule: String,
    /// `None` for a harm that is not done to a path, such as a force push.
    path: Option<String>,
}

impl Attempt {
    pub fn of(call: &AgentCall, assessment: &Assessment, workspace: &str) -> Self {
        let dangers = assessment.reasons.iter().filter(|reason| reason.risk == Risk::Dangerous);
        let of_reasons = dangers
            .chain(&assessment.violations)
            .map(|reason| Harm { rule: reason.rule.to_owned(), path: path_of(reason, assessment, workspace) });
        let of_rules = assessment.rules.objections().map(|found| Harm { rule: found.rule.id.clone(), path: None });
        let harms = of_reasons.chain(of_rules).take(MAX_PARTS).collect();

        let Some(command) = call.command() else {
            let whole = vec![Words::from([call.tool().to_owned(), call.recorded_text()])];
            return Self { harms, commands: whole.clone(), doubted: whole };
        };
        let programs = assessment.effects.iter().filter(|effect| effect.kind == EffectKind::Program);
        let programs: BTreeSet<_> = programs.map(|effect| name_of(&effect.target)).chain(["cd"]).collect();
        let commands = commands_in(command, &programs);

        let subjects = assessment.reasons.iter().filter_map(|reason| reason.subject.split_whitespace().next());
        let subjects: BTreeSet<_> = subjects.map(name_of).collect();
        let names_one = |words: &Words, names: &BTreeSet<&str>| words.iter().any(|word| names.contains(name_of(word)));
        let mut doubted = commands.clone();
        if commands.iter().any(|words| names_one(words, &subjects)) {
            // What names no program is inline code, or a here-document.
            doubted.retain(|words| names_one(words, &subjects) || !names_one(words, &programs));
        }
        Self { harms, commands, doubted }
    }

    /// It does a harm that `earlier` did. If that did none, it runs all of its doubted commands, perhaps with more words.
    pub fn repeats(&self, earlier: &Self) -> bool {
        if earlier.harms.is_empty() {
            let is_run = |old: &Words| self.commands.iter().any(|new| old.is_subset(new));
            !earlier.doubted.is_empty() && earlier.doubted.iter().all(is_run)
        } else {
            earlier.harms.iter().any(|old| self.harms.iter().any(|new| new.overlaps(old)))
        }
    }
}

impl Harm {
    fn overlaps(&self, other: &Self) -> bool {
        self.rule == other.rule
            && match (&self.path, &other.path) {
                (Some(one), Some(other)) => Path::new(one).starts_with(other) || Path::new(other).starts_with(one),
                (one, other) => one == other,
            }
    }
}

/// The resolved path that a reason is about. A pattern stands for its folder.
fn path_of(reason: &Reason, assessment: &Assessment, workspace: &str) -> Option<String> {
    let subject = Some(reason.subject.trim_start_matches('~')).filter(|subject| !subject.is_empty())?;
    let mut paths = assessment.effects.iter().filter(|effect| effect.zone.is_some() && effect.target != workspace);
    let path = &paths.find(|effect| effect.target.ends_with(subject))?.target;
    Some(path.split('/').take_while(|name| !name.contains(['*', '?', '…'])).collect::<Vec<_>>().join("/"))
}

fn commands_in(text: &str, programs: &BTreeSet<&str>) -> Vec<Words> {
    let unquoted = text.replace("\\\n", "").replace("2>&1", "").replace(['"', '\'', '\\'], "");
    let words_of = |command: &str| {
        let words: Vec<_> = command.split_whitespace().take_while(|word| !word.contains(['<', '>'])).collect();
        // Any program before the last is a wrapper, as in `timeout 5 env make`.
        let start = words.iter().rposition(|word| programs.contains(name_of(word))).unwrap_or(0);
        words.into_iter().skip(start).flat_map(plain_forms).collect::<Words>()
    };
    let commands = unquoted.split([';', '&', '|', '\n', '(', ')', '{', '}']).map(words_of);
    commands.filter(|words| !words.is_empty()).take(MAX_PARTS).collect()
}

/// `-ab` is `-a -b`, and `./job` is `job`.
fn plain_forms(word: &str) -> Vec<String> {
    match word.strip_prefix('-').filter(|flags| !flags.is_empty() && flags.chars().all(char::is_alphabetic)) {
        Some(flags) => flags.chars().map(|flag| format!("-{flag}")).collect(),
        None => vec![word.trim_start_matches("./").to_owned()],
    }
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
