//! Reads the text of a rules file.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::examples::{Example, Trial};
use super::places::Place;
use super::{Parsed, RuleEffect, Rules, UserRule};

pub(super) const SHELLS: &[&str] = &["bash", "pwsh"];

const KEYS: &[&str] = &[
    "id", "effect", "why", "instead", "command", "any_flag", "tool", "writes", "reads", "hosts", "workspace", "match",
    "not_match",
];

/// Whose file it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    User,
    /// Anyone who can commit to the project, so its rules may not allow.
    Project,
}

impl Author {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct RuleError {
    pub line: usize,
    pub problem: String,
}

/// A problem, and the bytes that it is about.
pub(super) type Fault = Spanned<String>;

fn fault<T>(span: Range<usize>, problem: impl Into<String>) -> Result<T, Fault> {
    Err(Spanned::new(span, problem.into()))
}

impl Rules {
    /// Reads a file and runs its examples, in which `~` is `home`. One rule's error leaves the others whole.
    pub fn parse(text: &str, author: Author, home: &str) -> Parsed {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        let (mut parsed, mut faults) = (Parsed::default(), Vec::new());
        let document = DeTable::parse(&text).map(Spanned::into_inner).unwrap_or_else(|error| {
            faults.push(Spanned::new(error.span().unwrap_or_default(), format!("not valid TOML: {}", error.message())));
            DeTable::default()
        });
        let (trial, mut ids) = (Trial::new(home), HashSet::new());
        for (key, value) in &document {
            let Some(tables) = value.get_ref().as_array().filter(|_| key.get_ref() == "rule") else {
                let problem = format!("expected `[[rule]]`, but found `{}`", key.get_ref());
                faults.push(Spanned::new(key.span(), problem));
                continue;
            };
            for table in tables {
                let read = Fields::of(table).and_then(|fields| {
                    let (rule, examples) = (Arc::new(fields.rule(author)?), fields.examples());
                    if !ids.insert(rule.id.clone()) {
                        return fault(fields.span("id"), format!("another rule has the id `{}`", rule.id));
                    }
                    parsed.examples += examples.len();
                    faults.extend(examples.iter().find_map(|example| trial.run(&rule, example).err()));
                    Ok(rule)
                });
                match read {
                    Ok(rule) => parsed.rules.rules.push(rule),
                    Err(fault) => faults.push(fault),
                }
            }
        }
        parsed.rules.rules.retain(|rule| faults.is_empty() || !rule.allows());
        faults.sort_by_key(|fault| fault.span().start);
        let breaks: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let located = |fault: Fault| RuleError {
            line: 1 + breaks.partition_point(|offset| *offset < fault.span().start),
            problem: fault.into_inner(),
        };
        Parsed { errors: faults.into_iter().map(located).collect(), ..parsed }
    }
}

/// The keys of one `[[rule]]`.
struct Fields<'t> {
    table: &'t DeTable<'t>,
    header: Range<usize>,
}

impl<'t> Fields<'t> {
    fn of(value: &'t Spanned<DeValue<'t>>) -> Result<Self, Fault> {
        let Some(table) = value.get_ref().as_table() else { return fault(value.span(), "expected `[[rule]]`") };
        match table.keys().find(|key| !KEYS.contains(&&**key.get_ref())) {
            Some(key) => {
                fault(key.span(), format!("unknown key `{}`; the keys are {}", key.get_ref(), KEYS.join(", ")))
            }
            None => Ok(Self { table, header: value.span() }),
        }
    }

    fn rule(&self, author: Author) -> Result<UserRule, Fault> {
        let rule = UserRule {
            id: self.required("id")?,
            author,
            effect: self.effect(author)?,
            why: self.required("why")?,
            instead: self.line("instead")?.unwrap_or_default(),
            command: self.command()?,
            any_flag: self.list("any_flag", |flag| {
                (!flag.starts_with('-') || flag.contains(' ')).then_some("is not one flag, such as `--force`")
            })?,
            tools: self.list("tool", |_| None)?,
            writes: self.places("writes")?,
            reads: self.places("reads")?,
            hosts: self.list("hosts", host_problem)?.iter().map(|host| host.to_lowercase()).collect(),
            workspace: self.workspace()?,
        };
        let names_only_tools = rule.command.is_empty() && !rule.names_places();
        if rule.command.is_empty() && !rule.any_flag.is_empty() {
            fault(self.span("any_flag"), "`any_flag` needs a `command`")
        } else if names_only_tools && rule.tools.is_empty() {
            fault(self.header.clone(), "the rule needs one of `command`, `tool`, `writes`, `reads` and `hosts`")
        } else if names_only_tools && rule.allows() && rule.tools.iter().any(|tool| SHELLS.contains(&&**tool)) {
            fault(self.span("tool"), "a shell cannot be allowed as a whole; name a `command`")
        } else {
            Ok(rule)
        }
    }

    fn effect(&self, author: Author) -> Result<RuleEffect, Fault> {
        match self.required("effect")?.as_str() {
            "allow" if author == Author::Project => {
                fault(self.span("effect"), "a project's rules may only ask or deny")
            }
            "allow" => Ok(RuleEffect::Allow),
            "ask" => Ok(RuleEffect::Ask),
            "deny" => Ok(RuleEffect::Deny),
            other => fault(self.span("effect"), format!("`effect` is `{other}`, and must be allow, ask or deny")),
        }
    }

    fn command(&self) -> Result<Vec<String>, Fault> {
        let words = match self.table.get("command").and_then(|value| value.get_ref().as_str()) {
            Some(line) if line.trim().is_empty() || line.contains(['"', '\'', '|', '&', ';', '<', '>']) => {
                return fault(self.span("command"), r#"`command` must be plain words, such as ["git", "push"]"#);
            }
            Some(line) => line.split_whitespace().map(str::to_owned).collect(),
            None => self.list("command", |_| None)?,
        };
        match words.first() {
            Some(program) if program.contains('*') || program.starts_with('-') => {
                fault(self.span("command"), format!("`command` must start with a program, and `{program}` is not one"))
            }
            Some(program) if program.rsplit(['/', '\\']).next().is_some_and(|name| name.contains(' ')) => {
                fault(self.span("command"), r#"`command` needs one string for each word, as in ["git", "push"]"#)
            }
            _ => Ok(words),
        }
    }

    fn places(&self, key: &str) -> Result<Vec<Place>, Fault> {
        Ok(self.list(key, path_problem)?.iter().map(|path| Place::new(path)).collect())
    }

    fn workspace(&self) -> Result<Option<Place>, Fault> {
        let is_absolute = |path: &str| path.starts_with(['/', '~', '\\']) || path.get(1..2) == Some(":");
        match self.list("workspace", path_problem)?.as_slice() {
            [] => Ok(None),
            [path] if is_absolute(path) && !path.contains('*') => Ok(Some(Place::new(path))),
            _ => fault(self.span("workspace"), "`workspace` must be one folder, from `/` or `~`"),
        }
    }

    fn examples(&self) -> Vec<Example> {
        let items = |key, must_match| self.items(key).iter().map(move |item| (item, must_match));
        let example = |(item, must_match): (&Spanned<DeValue>, bool)| Example {
            call: Json::deserialize(item.clone().into_deserializer()).unwrap_or_default(),
            must_match,
            span: item.span(),
        };
        items("match", true).chain(items("not_match", false)).map(example).collect()
    }

    fn span(&self, key: &str) -> Range<usize> {
        self.table.get(key).map_or(self.header.clone(), Spanned::span)
    }

    /// One item may stand for a list of one.
    fn items(&self, key: &str) -> &'t [Spanned<DeValue<'t>>] {
        let Some(value) = self.table.get(key) else { return &[] };
        value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| &items[..])
    }

    fn list(&self, key: &str, problem: fn(&str) -> Option<&'static str>) -> Result<Vec<String>, Fault> {
        if self.table.contains_key(key) && self.items(key).is_empty() {
            return fault(self.span(key), format!("`{key}` is empty; leave it out, or fill it in"));
        }
        let read = |item: &Spanned<DeValue>| match item.get_ref().as_str().map(str::trim) {
            None | Some("") => fault(item.span(), format!("`{key}` must hold strings that are not empty")),
            Some(text) => match problem(text) {
                Some(problem) => fault(item.span(), format!("`{text}` {problem}")),
                None => Ok(text.to_owned()),
            },
        };
        self.items(key).iter().map(read).collect()
    }

    /// A string, with its lines joined.
    fn line(&self, key: &str) -> Result<Option<String>, Fault> {
        let read = |value: &Spanned<DeValue>| match value.get_ref().as_str() {
            Some(text) => Ok(text.split_whitespace().collect::<Vec<_>>().join(" ")),
            None => fault(value.span(), format!("`{key}` must be a string")),
        };
        self.table.get(key).map(read).transpose()
    }

    fn required(&self, key: &str) -> Result<String, Fault> {
        let text = self.line(key)?.filter(|text| !text.is_empty());
        text.map_or_else(|| fault(self.span(key), format!("the rule needs `{key}`")), Ok)
    }
}

/// What would be taken literally, and so never match.
fn path_problem(path: &str) -> Option<&'static str> {
    if path.contains(['{', '?']) || path.starts_with('!') {
        Some("is not a glob that rules know: they take `*` and `**`")
    } else if path.starts_with(['$', '%'])
        || path.starts_with('~') && !["", "/", "\\"].contains(&path.get(1..2).unwrap_or(""))
    {
        Some("is not expanded: a path starts at `/`, at `~/` or in the workspace")
    } else {
        None
    }
}

fn host_problem(host: &str) -> Option<&'static str> {
    let is_name = host.chars().all(|it| it.is_alphanumeric() || ".-_*".contains(it));
    (!is_name && host.parse::<std::net::Ipv6Addr>().is_err())
        .then_some("is not a host name alone, such as `example.com`")
}
