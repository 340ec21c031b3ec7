//! Compares the policy with real bash: all that a routine script does must be among its effects.
//!
//! `BASH_SCRIPTS` and `BASH_SEED` set the length and the seed of the run.
#![cfg(target_os = "linux")]

mod findings;
mod interpreters;
mod redirects;
mod scratch;

use globset::GlobBuilder;
use proptest::test_runner::{RngAlgorithm, TestRng};
use warrant_dsh::DSH;
use warrant_policy::{Assessment, Author, Context, EffectKind, Risk, Rules};

use self::scratch::{Run, Scratch};
use crate::support::grammar::Grammar;

struct Comparison {
    scratch: Scratch,
    context: Context,
    routine: usize,
    calls: usize,
    writes: usize,
    /// Each script in which something went unseen, and what that was.
    findings: Vec<String>,
}

impl Comparison {
    fn new() -> Self {
        let scratch = Scratch::new();
        let context = Context::new(&DSH, scratch.home() + "/project", scratch.home());
        Self { scratch, context, routine: 0, calls: 0, writes: 0, findings: Vec::new() }
    }

    fn compare(&mut self, script: &str) {
        let assessment = crate::support::assess_in(script, &self.context, &self.scratch.disk());
        if assessment.risk() != Risk::Routine {
            return;
        }
        let Run { calls, written } = self.scratch.run(script);
        self.routine += 1;
        self.calls += calls.len();
        self.writes += written.len();
        let unseen_calls = calls.iter().filter(|call| {
            !is_among(&assessment, EffectKind::Program, &call[0]) || !self.meets_a_deny_rule(script, call)
        });
        let unseen_writes = written.iter().filter(|path| !is_among(&assessment, EffectKind::Write, path));
        let unseen =
            unseen_writes.map(|path| format!("wrote {path:?}")).chain(unseen_calls.map(|it| format!("ran {it:?}")));
        let finding = unseen.into_iter().next().map(|first| format!("{script}\n=> {first}"));
        self.findings.extend(finding);
    }

    /// Effects name only the program. A rule for the very words that bash passed checks the arguments too.
    fn meets_a_deny_rule(&self, script: &str, call: &[String]) -> bool {
        let can_be_named = |word: &&String| !word.is_empty() && word.trim() == *word && !word.starts_with("/dev/fd/");
        let words: Vec<_> = call.iter().take_while(can_be_named).collect();
        let rule =
            format!("[[rule]]\nid = 'it'\neffect = 'deny'\nwhy = 'it ran'\ncommand = {}", serde_json::json!(words));
        let parsed = Rules::parse(&rule, Author::User, &DSH, &self.context.home);
        assert_eq!(parsed.errors, []);
        let context = Context { rules: parsed.rules, ..self.context.clone() };
        crate::support::assess_in(script, &context, &self.scratch.disk()).rules.effect().is_some()
    }

    #[track_caller]
    fn assert_nothing_unseen(mut self) {
        self.findings.sort_by_key(String::len);
        let shortest: Vec<_> = self.findings.iter().take(20).map(String::as_str).collect();
        assert!(shortest.is_empty(), "{} scripts did more:\n\n{}", self.findings.len(), shortest.join("\n\n"));
    }
}

/// A target may be a pattern, and `…` in it stands for a name that cannot be known.
fn is_among(assessment: &Assessment, kind: EffectKind, actual: &str) -> bool {
    assessment.effects.iter().filter(|effect| effect.kind == kind).any(|effect| {
        let pattern = effect.target.replace('…', "*").replace('{', "[{]").replace('}', "[}]");
        // A pattern that finds no file is passed on as it is.
        [effect.target.split('…').map(globset::escape).collect::<Vec<_>>().join("*"), pattern].iter().any(|pattern| {
            let glob = GlobBuilder::new(pattern).literal_separator(true).backslash_escape(false).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(actual))
        })
    })
}

#[test]
fn a_routine_script_does_nothing_unseen() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse::<usize>().unwrap());
    let (count, seed) = (setting("BASH_SCRIPTS", 600), setting("BASH_SEED", 1));
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &(seed as u64).to_le_bytes().repeat(4));
    let (grammar, mut comparison) = (Grammar::parse(include_str!("grammar.toml")), Comparison::new());

    (0..count).for_each(|_| comparison.compare(&grammar.script(&mut random)));

    let Comparison { routine, calls, writes, .. } = comparison;
    println!("{count} scripts, {routine} routine, which ran {calls} commands and wrote {writes} files");
    comparison.assert_nothing_unseen();
    assert!(routine * 3 > count && calls > routine && writes > routine, "too little was compared");
}
