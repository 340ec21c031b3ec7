//! What an agent asks for in the justification of an escalation: `needs-write: <folder>` and `needs-full-access`.

use warrant_shell::Span;

use super::{State, Walker};
use crate::disk::{Access, Target};
use crate::sink::Event;
use crate::value::Value;
use crate::{Zone, rules};

const NEEDS_WRITE: &str = "needs-write";
const NEEDS_FULL_ACCESS: &str = "needs-full-access";

const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('<', '>')];
/// The sentence goes on after a path.
const PUNCTUATION: [char; 7] = ['.', ',', ';', ':', '!', ')', '`'];
const FULL_WIDTH_PUNCTUATION: [char; 6] = ['。', '，', '；', '、', '（', '）'];
/// How many words an unquoted path may have.
const MAX_WORDS: usize = 6;

impl Walker<'_> {
    pub(super) fn justification(&mut self, text: &str, state: &State) {
        let lowercase = text.to_ascii_lowercase();
        if lowercase.contains(NEEDS_FULL_ACCESS) {
            self.tell(Event::NeedsFullAccess, state);
        }
        for (start, _) in lowercase.match_indices(NEEDS_WRITE) {
            let after = text.get(start + NEEDS_WRITE.len()..).unwrap_or_default();
            let mut list = after.trim_start_matches([':', '：', '=', ' ', '\t']).lines().next().or(Some(""));
            while let Some(text) = list.filter(|_| self.step()) {
                let (typed, rest) = self.first_path(text, state);
                self.ask_to_write(typed, state);
                let rest = rest.trim_start_matches([',', '，', '、', ' ']).trim_start_matches("and ");
                list = Some(rest).filter(|rest| starts_a_path(rest));
            }
        }
    }

    /// Also returns what follows it. An unquoted path has spaces only if such a path exists.
    fn first_path<'t>(&self, text: &'t str, state: &State) -> (&'t str, &'t str) {
        if let Some(quoted) = QUOTES.iter().find_map(|(open, close)| text.strip_prefix(*open)?.split_once(*close)) {
            return quoted;
        }
        let clause = text.split(FULL_WIDTH_PUNCTUATION).next().unwrap_or_default();
        let ends = clause.match_indices(' ').map(|(end, _)| end).chain([clause.len()]).take(MAX_WORDS);
        let candidates: Vec<_> = ends.filter_map(|end| Some(without_punctuation(clause.get(..end)?))).collect();
        let exists = |typed: &&&str| self.resolve(typed, state).is_some_and(|it| self.disk.kind(&it.path).is_some());
        let path = candidates.iter().rev().find(exists).or(candidates.first()).copied().unwrap_or_default();
        (path, text.get(path.len()..).unwrap_or_default())
    }

    fn ask_to_write(&mut self, typed: &str, state: &State) {
        let Some(target) = self.resolve(typed, state) else {
            self.report(&rules::SANDBOX_NEEDS_WRITE, typed);
            return self.tell(Event::NeedsWrite(Err(typed)), state);
        };
        self.report(&rules::SANDBOX_NEEDS_WRITE, &self.disk.abbreviate(&target.path));
        if target.zone != Zone::Workspace {
            self.tell(Event::NeedsWrite(Ok(&target.path)), state);
            self.access(&Value::new(&target.spelled, Span::default()), Access::Write { tree: true }, state);
        }
    }

    /// `None` for a pattern, a variable, another user's home, or a word that is no path.
    fn resolve(&self, typed: &str, state: &State) -> Option<Target> {
        let typed = typed.trim_end_matches("/**").trim_end_matches("/*");
        let in_home = ["~", "$HOME", "${HOME}"].iter().find_map(|home| typed.strip_prefix(home));
        let path = match in_home {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{}{rest}", self.context.home),
            None if self.disk.slashed(typed).contains('/') || typed == ".." => typed.to_owned(),
            _ => return None,
        };
        let target = self.targets(&Value::new(&path, Span::default()), true, state).pop()?;
        (target.zone != Zone::Unknown && !path.contains(['$', '*', '?', '`', '{', '\0'])).then_some(target)
    }
}

fn without_punctuation(path: &str) -> &str {
    if path.ends_with("..") { path } else { path.trim_end_matches(PUNCTUATION) }
}

fn starts_a_path(text: &str) -> bool {
    let text = text.trim_start_matches(QUOTES.map(|(open, _)| open));
    ["~", "/", "$", "./", "../"].iter().any(|start| text.starts_with(start))
}
