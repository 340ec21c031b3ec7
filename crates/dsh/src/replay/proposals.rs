//! Allow rules for what came up again and again, and was never rejected.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use serde_json::json;
use warrant_engine::Session;
use warrant_policy::{Assessment, Author, EffectKind, Reason, Risk, RuleEffect, Rules, Span, ToolCall};
use warrant_secrets::{mask, secrets_in};

use super::dry_run::{DryRun, Replayed};
use super::past::PastCall;
use crate::logs::Outcome;
use crate::{DSH, decode};

const MIN_APPROVALS: u64 = 3;
const MAX_PROPOSALS: usize = 20;
const MAX_HABITS: usize = 20_000;
const MAX_COMMAND_BYTES: usize = 300;
const MAX_ID_WORDS: usize = 3;

/// A habit is a group of approved calls that one rule would allow. With these reasons, it is all the calls of a program
/// with the same subcommand or script.
const ABOUT_THE_PROGRAM: [&str; 5] =
    ["program.unknown", "program.not-routine", "program.argument", "code.unread", "code.elsewhere"];
/// With these, it is only calls of the very same command. No rule is proposed for any other, such as a bulk delete.
const ABOUT_THE_TARGET: [&str; 3] = ["network.upload", "package.source", "write.outside"];

#[derive(Debug, Serialize, ts_rs::TS)]
pub(crate) struct Proposal {
    pub id: String,
    /// How many calls speak for it.
    pub approvals: u64,
    /// The command's leading words, or the file that is written.
    #[serde(skip)]
    pub subject: String,
    /// A whole `[[rule]]`.
    pub toml: String,
}

/// What came of the questions about a call.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Answers {
    /// How many of them speak for a rule.
    pub approvals: u64,
    pub was_rejected: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    /// Its leading words.
    Command(Vec<String>),
    /// A file that a file tool wrote.
    File(String),
}

#[derive(Clone, Debug)]
struct Habit {
    /// What all its calls have in common.
    subject: Subject,
    /// The words before the program in the first of them, such as `timeout 60` or `npx`.
    wrapper: Vec<String>,
    tool: String,
    /// The first that it was seen in.
    session: Session,
    is_in_one_workspace: bool,
    approvals: u64,
    was_rejected: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Habits(BTreeMap<Subject, Habit>);

impl Habits {
    pub(super) fn note_replayed(&mut self, past: &PastCall, replayed: &Replayed) {
        let was_rejected = past.prompts.iter().any(|it| it.outcome == Outcome::Rejected && it.is_answered_by_person());
        let is_approved = past.prompts.iter().any(|it| it.outcome == Outcome::Allowed);
        if let Some((call, assessment)) = replayed.read.as_ref().filter(|_| was_rejected || is_approved) {
            let answers = Answers { approvals: is_approved.into(), was_rejected };
            self.note(&past.session, &call.decoded, assessment, answers);
        }
    }

    pub fn note(&mut self, session: &Session, call: &ToolCall, assessment: &Assessment, answers: Answers) {
        // An allow rule would change nothing for these.
        if assessment.risk() != Risk::Unknown || assessment.rules.effect().is_some() {
            return;
        }

        for (key, (subject, wrapper)) in subjects(call, assessment) {
            if self.0.len() == MAX_HABITS && !self.0.contains_key(&key) {
                continue;
            }
            let habit = self.0.entry(key).or_insert_with(|| Habit {
                subject: subject.clone(),
                wrapper,
                tool: call.tool.clone(),
                session: session.clone(),
                is_in_one_workspace: true,
                approvals: 0,
                was_rejected: false,
            });
            if let (Subject::Command(common), Subject::Command(words)) = (&mut habit.subject, subject) {
                common.truncate(common.iter().zip(&words).take_while(|(one, other)| one == other).count());
            }
            habit.is_in_one_workspace &= habit.session.workspace == session.workspace;
            habit.approvals += answers.approvals;
            habit.was_rejected |= answers.was_rejected;
        }
    }

    /// The most approved first. Each has been tried: it loads, and allows what it was made for. `verb` says in
    /// a rule's `why` what was counted, as in "approved".
    pub fn proposals(self, mut dry_run: DryRun, home: &str, verb: &str) -> Vec<Proposal> {
        let (rejected, mut habits): (Vec<_>, Vec<_>) = self.0.into_values().partition(|habit| habit.was_rejected);
        habits.retain(|habit| habit.approvals >= MIN_APPROVALS && !rejected.iter().any(|it| habit.would_allow(it)));
        habits.sort_by_key(|habit| Reverse(habit.approvals));

        let mut ids = HashSet::new();
        let proposals = habits.into_iter().filter_map(|habit| {
            let wrapped = habit.with_wrapper();
            let habit = std::iter::once(habit).chain(wrapped).find(|habit| habit.works(&mut dry_run, home))?;
            let name = habit.name();
            let numbered = (2..).map(|number| format!("{name}-{number}"));
            let id = std::iter::once(name.clone()).chain(numbered).find(|id| ids.insert(id.clone()))?;
            Some(Proposal {
                toml: habit.as_rule(&id, verb)?,
                id,
                approvals: habit.approvals,
                subject: habit.in_words(),
            })
        });
        proposals.take(MAX_PROPOSALS).collect()
    }
}

impl Habit {
    fn would_allow(&self, other: &Self) -> bool {
        matches!((&self.subject, &other.subject), (Subject::Command(own), Subject::Command(its)) if its.starts_with(own))
    }

    /// Runners such as `npx` fetch or find the program, so a rule has to name them too.
    fn with_wrapper(&self) -> Option<Self> {
        let Subject::Command(words) = &self.subject else { return None };
        let subject = Subject::Command([&self.wrapper[..], words].concat());
        self.wrapper.iter().all(|word| is_plain(word)).then(|| Self { subject, wrapper: Vec::new(), ..self.clone() })
    }

    fn works(&self, dry_run: &mut DryRun, home: &str) -> bool {
        dry_run
            .begin(Rules::parse(&self.as_rule("trial", "tried").unwrap_or_default(), Author::User, &DSH, home).rules);
        let assessment = dry_run.assess(&self.example(), &self.session);
        assessment.rules.effect() == Some(RuleEffect::Allow) && assessment.risk() != Risk::Dangerous
    }

    fn in_words(&self) -> String {
        match &self.subject {
            Subject::Command(words) => words.join(" "),
            Subject::File(path) => format!("write {path}"),
        }
    }

    fn name(&self) -> String {
        let text = match &self.subject {
            Subject::Command(words) => words.join(" "),
            Subject::File(path) => format!("write {}", path.rsplit(['/', '\\']).next().unwrap_or_default()),
        };
        let words = text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        std::iter::once("allow").chain(words.take(MAX_ID_WORDS)).collect::<Vec<_>>().join("-").to_lowercase()
    }

    fn as_rule(&self, id: &str, verb: &str) -> Option<String> {
        #[derive(Serialize)]
        struct ProposedRule<'a> {
            id: &'a str,
            effect: &'a str,
            command: Option<&'a [String]>,
            writes: Option<&'a str>,
            workspace: Option<&'a str>,
            why: String,
        }
        let (command, writes) = match &self.subject {
            Subject::Command(words) => (Some(words.as_slice()), None),
            Subject::File(path) => (None, Some(path.as_str())),
        };
        let workspace = self.is_in_one_workspace.then_some(self.session.workspace.as_str());
        let why = format!("{verb} {} times, and never rejected", self.approvals);
        let rule = ProposedRule { id, effect: RuleEffect::Allow.into_str(), command, writes, workspace, why };
        Some(format!("[[rule]]\n{}", toml::to_string(&rule).ok()?))
    }

    fn example(&self) -> ToolCall {
        match &self.subject {
            Subject::Command(words) => DSH.shell_call(&self.tool, &[&self.wrapper[..], words].concat().join(" ")),
            Subject::File(path) => decode("write", json!({ "file_path": path, "content": "" })),
        }
    }
}

/// The parts of a call that are not routine, each with its wrapper and under the key of its habit.
fn subjects(call: &ToolCall, assessment: &Assessment) -> BTreeMap<Subject, (Subject, Vec<String>)> {
    let Some(command) = call.command() else {
        let written = assessment.effects.iter().filter(|effect| effect.kind == EffectKind::Write);
        let paths = written.map(|effect| &effect.target).filter(|path| path.len() <= MAX_COMMAND_BYTES);
        let plain = paths.filter(|path| path.split(' ').all(is_plain) && mask(path, path.len(), &[]) == **path);
        return plain.map(|path| (Subject::File(path.clone()), (Subject::File(path.clone()), Vec::new()))).collect();
    };

    let (units, secrets) = (command.encode_utf16().collect::<Vec<_>>(), secrets_in(command, command.len()));
    let programs = assessment.effects.iter().filter(|effect| effect.kind == EffectKind::Program);
    // A wrapper has the same span as the program that it runs and comes first, so the map keeps the program.
    let programs: BTreeMap<Span, &str> = programs.filter_map(|it| Some((it.span?, it.target.as_str()))).collect();
    let subject = |(span, program): (Span, &str)| {
        let is_within = |it: &&Reason| it.span.is_some_and(|it| span.start <= it.start && it.end <= span.end);
        let rules: Vec<_> = assessment.reasons.iter().filter(is_within).map(|reason| reason.rule).collect();
        if rules.is_empty() || rules.iter().any(|it| !ABOUT_THE_PROGRAM.contains(it) && !ABOUT_THE_TARGET.contains(it))
        {
            return None;
        }
        let text = mask(&String::from_utf16_lossy(units.get(span.start..span.end)?), MAX_COMMAND_BYTES, &secrets);
        let wrapper: Vec<_> = text.split_whitespace().take_while(|word| *word != program).map(str::to_owned).collect();
        let all: Vec<_> = text.split_whitespace().skip(wrapper.len()).collect();
        let words: Vec<_> = all.iter().take_while(|word| is_plain(word)).map(|word| (*word).to_owned()).collect();

        let has_subcommand = words.get(1).is_some_and(|word| !word.starts_with('-'));
        let key = match words.get(..2) {
            Some(lead) if has_subcommand && rules.iter().all(|rule| ABOUT_THE_PROGRAM.contains(rule)) => lead,
            _ if !words.is_empty() && words.len() == all.len() => &words,
            _ => return None,
        };
        Some((Subject::Command(key.to_vec()), (Subject::Command(words), wrapper)))
    };
    programs.into_iter().filter_map(subject).collect()
}

/// It means the same to a shell and in a rule, and shows no secret.
fn is_plain(word: &str) -> bool {
    word.chars().all(|character| character.is_alphanumeric() || "-_./:=@+,".contains(character))
}
