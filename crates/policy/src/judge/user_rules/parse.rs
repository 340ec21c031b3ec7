//! Reads the text of a rules file. A fault never lifts a rule: what cannot be made out is asked about.

use std::collections::HashSet;
use std::sync::Arc;

use super::examples::Trial;
use super::fields::{self, ParsedRule};
use super::salvage::Salvage;
use super::table::{Fault, Table};
use super::{Caveat, Parsed, Rules, UserRule};
use crate::Host;

/// More errors than this say only that the file is something else.
const MAX_ERRORS: usize = 100;
const MAX_PROBLEM_CHARS: usize = 300;

/// Whose file it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, strum::IntoStaticStr, ts_rs::TS)]
#[strum(serialize_all = "lowercase", const_into_str)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    User,
    /// Anyone who can commit to the project, so its rules may not allow.
    #[default]
    Project,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct RuleError {
    pub line: usize,
    pub problem: String,
}

impl Rules {
    /// Reads a file and runs its examples, in which `~` is `home`. One rule's error leaves the others whole.
    pub fn parse(text: &str, author: Author, host: &'static Host, home: &str) -> Parsed {
        let text = text.replace("\r\n", "\n");
        let Salvage { tables, strays } =
            Table::all_of(&text).map_or_else(|| Salvage::of(&text), |tables| Salvage { tables, strays: Vec::new() });
        let mut reader = Reader {
            breaks: text.match_indices('\n').map(|(offset, _)| offset).collect(),
            trial: Trial::new(host, home),
            ids: HashSet::new(),
            parsed: Parsed::default(),
        };
        tables.iter().for_each(|table| reader.take(table, author));
        let strays: Vec<_> = strays.iter().map(|fault| reader.located(fault)).collect();

        let Parsed { mut rules, mut errors, examples, .. } = reader.parsed;
        errors.extend(strays);
        errors.sort_by_key(|error| error.line);
        errors.dedup_by_key(|error| error.line);
        errors.truncate(MAX_ERRORS);
        if let Some(first) = errors.first() {
            rules.rules.retain(|rule| !rule.allows());
            if tables.is_empty() {
                rules = rules.with_unread_part(author, first.to_string());
            }
        }
        Parsed { rules, errors, examples, is_blank: tables.is_empty() }
    }
}

struct Reader<'h> {
    /// The offsets of the line breaks.
    breaks: Vec<usize>,
    trial: Trial<'h>,
    ids: HashSet<String>,
    parsed: Parsed,
}

impl Reader<'_> {
    fn take(&mut self, table: &Table, author: Author) {
        let ParsedRule { mut rule, examples, mut faults, doubt } = fields::read(table, author, self.trial.host);
        rule.line = self.line_of(table.at);
        if rule.id.is_empty() {
            rule.id = format!("line-{}", rule.line);
        } else if !self.ids.insert(rule.id.clone()) {
            let at = table.entries.iter().find(|entry| entry.key == "id").map_or(table.at, |entry| entry.at);
            faults.push(Fault { at, problem: format!("another rule has the id `{}`", rule.id) });
        }

        let mut missed = None;
        if faults.is_empty() {
            self.parsed.examples += examples.len();
            let tried = Arc::new(rule.clone());
            if let Some((example, fault)) = examples.iter().find_map(|it| Some((it, self.trial.run(&tried, it).err()?)))
            {
                missed = example.must_match.then(|| example.as_rule(&rule, self.located(&fault).to_string()));
                faults.push(fault);
            }
            rule.dangers = self.trial.dangers_of_allowing(&rule);
        }

        // Faults of the TOML come first, and explain those that follow from them.
        let mut errors: Vec<_> = faults.iter().map(|fault| self.located(fault)).collect();
        let in_doubt = |at: usize| errors.iter().find(|error| error.line >= self.line_of(at)).or(errors.first());
        rule.caveat = match doubt {
            Some(at) => in_doubt(at).map(|error| Caveat::Guessed(error.to_string())),
            None => errors.first().map(|error| Caveat::Flawed(error.to_string())),
        };
        self.parsed.errors.append(&mut errors);
        for rule in std::iter::once(rule).chain(missed) {
            self.add(rule);
        }
    }

    /// One rule that asks about every change is enough.
    fn add(&mut self, rule: UserRule) {
        let rules = &mut self.parsed.rules.rules;
        let is_blanket = |rule: &UserRule| rule.is_on_every_change() && rule.workspace.is_none() && !rule.allows();
        if !is_blanket(&rule) || !rules.iter().any(|other| is_blanket(other)) {
            rules.push(Arc::new(rule));
        }
    }

    fn line_of(&self, at: usize) -> usize {
        1 + self.breaks.partition_point(|offset| *offset < at)
    }

    /// A problem quotes the file, so a long one loses its middle.
    fn located(&self, Fault { at, problem }: &Fault) -> RuleError {
        let (count, half) = (problem.chars().count(), MAX_PROBLEM_CHARS / 2);
        let problem = match count > MAX_PROBLEM_CHARS {
            true => problem.chars().take(half).chain(['…']).chain(problem.chars().skip(count - half)).collect(),
            false => problem.clone(),
        };
        RuleError { line: self.line_of(*at), problem }
    }
}
