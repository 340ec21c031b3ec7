//! `protect`: paths that change only with the person's consent.

mod commands;
mod git;
mod paths;

use super::findings::{Findings, note, says_unread};
use crate::disk::{below, components, fold};
use crate::judge::typing;
use crate::rules;
use crate::sink::{Event, Site};
use crate::wildcard::has_wildcard;
use crate::{ConfigError, Globs, Reason};

const KEY: &str = "protect";
const EVERYTHING: &str = "**";

#[derive(Debug)]
pub struct Protection {
    entries: Vec<String>,
    globs: Vec<Glob>,
    /// What is wrong with the list. The globs then cover all that it may have meant.
    fault: Option<String>,
}

/// A glob, cut before its first wildcard. The part before can be looked up on the disk, links and all.
#[derive(Debug)]
struct Glob {
    /// From the workspace.
    root: String,
    /// The names after it, with their case folded.
    rest: Vec<String>,
    matcher: Globs,
}

impl Protection {
    /// Globs are written as a task's `allowedPaths` are. `None` if there are none.
    pub fn new(globs: &[String]) -> Result<Option<Self>, ConfigError> {
        let mut problems = globs.iter().enumerate().filter_map(|(index, glob)| Some((index, glob, problem_of(glob)?)));
        if let Some((index, glob, problem)) = problems.next() {
            return Err(ConfigError { key: format!("{KEY}[{index}]"), problem: format!("{glob:?} {problem}") });
        }
        let entries = Globs::new(KEY, globs)?.entries;
        let globs: Vec<_> = entries.iter().map(|entry| Glob::new(entry)).collect::<Result<_, _>>()?;
        Ok((!globs.is_empty()).then_some(Self { entries, globs, fault: None }))
    }

    /// For a list with a fault: what its globs look like, or the whole workspace if one cannot be made out.
    /// `globs` is `None` if the list itself cannot.
    pub fn despite(fault: String, globs: Option<&[String]>) -> Option<Self> {
        let guess = |glob: &String| match problem_of(glob) {
            None => vec![glob.clone()],
            Some(_) => Some(typing::items(glob)).filter(|items| !items.is_empty()).unwrap_or(vec![glob.clone()]),
        };
        let guessed = globs.map(|globs| Self::new(&globs.iter().flat_map(guess).collect::<Vec<_>>()));
        let protection = guessed.and_then(Result::ok).or_else(|| Self::new(&[EVERYTHING.to_owned()]).ok());
        protection.flatten().map(|protection| Self { fault: Some(fault), ..protection })
    }

    /// All that either protects.
    pub fn with(self, other: &Self) -> Self {
        let Self { mut entries, mut globs, fault } = self;
        for entry in &other.entries {
            if !entries.contains(entry) {
                globs.extend(Glob::new(entry));
                entries.push(entry.clone());
            }
        }
        Self { entries, globs, fault }
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// As they were written, with `/` between names.
    pub fn entries(&self) -> &[String] {
        &self.entries
    }

    /// The paths, from the workspace, that an entry protects whole.
    pub fn whole_paths(&self) -> impl Iterator<Item = &str> {
        self.globs.iter().filter(|glob| glob.is_whole()).map(|glob| glob.root.as_str())
    }

    /// Whether one of the other entries matches a path from the workspace.
    pub fn matches_pattern(&self, path: &str) -> bool {
        let matches = |glob: &Glob| {
            let rest = if glob.root.is_empty() { Some(path) } else { below(path, &glob.root) };
            rest.is_some_and(|rest| glob.matcher.is_match(rest, true))
        };
        self.globs.iter().any(|glob| !glob.is_whole() && matches(glob))
    }

    /// The reason to add for a call that the policy could not be asked about.
    pub fn against_unread(tool: &str) -> Reason {
        Reason::of(&rules::PROTECT_POSSIBLE, tool.to_owned())
    }
}

pub struct ProtectJudge<'j, 'a> {
    pub protection: &'j Protection,
    pub site: &'j Site<'j>,
    pub findings: &'j mut Findings<'a>,
    pub refs_may_have_moved: &'j mut bool,
}

impl ProtectJudge<'_, '_> {
    pub fn hear(&mut self, event: Event) {
        match event {
            Event::Path { target, access, span, .. } => self.check_path(target, access, span),
            Event::Program { call, .. } => self.check_program(call),
            Event::Unexplained(texts) => self.check_mentions(texts),
            Event::UnknownArguments(arguments) => self.check_mentions_in(arguments),
            _ => {}
        }
    }
}

/// What was not read, and what discards changes wholesale, may change a protected path without naming it.
pub fn conclude(protection: &Protection, findings: &mut Findings) {
    let reasons = &mut findings.assessment.reasons;
    let is_blind = |reason: &&Reason| reason.rule == rules::GIT_DISCARD.id || says_unread(reason);
    if let Some(Reason { subject, span, .. }) = reasons.iter().find(is_blind).cloned() {
        note(reasons, &rules::PROTECT_POSSIBLE, rules::PROTECT_POSSIBLE.risk, &subject, span);
    }
    // A question about a path that was guessed at must say why.
    if let Some(fault) = protection.fault().filter(|_| findings.assessment.changes_protected_path().is_some()) {
        findings.report(&rules::PROTECT_FAULTY, fault, Default::default());
    }
}

/// Why a valid glob would match nothing that was meant, and so protect nothing.
fn problem_of(glob: &str) -> Option<String> {
    if glob.trim() != glob {
        Some("starts or ends with white space".to_owned())
    } else if glob.starts_with(['$', '%', '^']) || glob.starts_with("- ") {
        Some("is not a glob from the workspace".to_owned())
    } else {
        typing::path_problem(glob)
    }
}

impl Glob {
    fn new(entry: &str) -> Result<Self, ConfigError> {
        let is_plain = |name: &&str| !has_wildcard(name) && !name.contains('{');
        let root = components(entry).take_while(is_plain).collect::<Vec<_>>().join("/");
        let rest: Vec<_> = components(entry).skip_while(is_plain).collect();
        let matcher = Globs::new(KEY, &[format!("./{}", rest.join("/"))])?;
        Ok(Self { root, rest: rest.into_iter().map(fold).collect(), matcher })
    }

    fn is_whole(&self) -> bool {
        self.rest.iter().all(|name| name == EVERYTHING)
    }

    /// Whether the names after the root lead to a match, or into a folder that is one.
    fn matches(&self, names: &[String]) -> bool {
        let matches_first =
            |count| names.get(..count).is_some_and(|names| self.matcher.is_match(&names.join("/"), true));
        self.rest.is_empty() || (1..=names.len()).any(matches_first)
    }

    fn may_match_below(&self, names: &[String]) -> bool {
        self.matcher.may_match_below(&names.join("/"), true)
    }
}
