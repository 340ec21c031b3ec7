//! Gives the keys of one `[[rule]]` their meaning. A condition with a fault is widened, so the rule still covers it.

use super::examples::Example;
use super::places::Place;
use super::table::{Fault, KEYS, KeyValue, Table, meant};
use super::values::{self, FLAG, HOST, Kind, PATH};
use super::{Author, RuleEffect, UserRule};
use crate::rules::{self, BuiltinRule};
use crate::{Host, Risk};

const GUARDING_THE_HOST: [&BuiltinRule; 2] = [&rules::STARTUP_DSH, &rules::MACHINE_HOST];

const ANY_PATH: &[&str] = &["/", "."];

pub struct ParsedRule {
    pub rule: UserRule,
    pub examples: Vec<Example>,
    pub faults: Vec<Fault>,
    /// Where the first fault is that leaves it unsure which calls the rule is about, or what it does to them.
    pub doubt: Option<usize>,
}

pub fn read(table: &Table, author: Author, host: &Host) -> ParsedRule {
    let tool = Kind { problem: &|it| values::tool_problem(host, it), guess: &|it| values::guess_tools(host, it) };
    let mut fields = Fields { table, faults: table.faults.clone(), doubt: None };
    let strangers = fields.unknown_keys();
    let id = fields.line("id").unwrap_or_else(|| {
        fields.lacks(fields.at("id"), "`id`");
        String::new()
    });
    let mut rule = UserRule {
        id,
        why: fields.line("why").unwrap_or_default(),
        instead: fields.line("instead").unwrap_or_default(),
        command: fields.command(),
        any_flag: fields.list("any_flag", &FLAG, &[]),
        tools: fields.list("tool", &tool, &[]),
        writes: places(&fields.list("writes", &PATH, ANY_PATH)),
        reads: places(&fields.list("reads", &PATH, ANY_PATH)),
        hosts: fields.list("hosts", &HOST, &["*"]).iter().map(|host| host.to_lowercase()).collect(),
        workspace: fields.workspace(),
        ..UserRule::on_every_change(author, fields.effect(author))
    };
    // Places are alternatives, so an unknown key may have been meant as one more.
    if rule.names_places() {
        rule.writes.extend(places(&strangers));
        rule.reads.extend(places(&strangers));
    }
    fields.check_together(&mut rule, host);
    fields.access(&mut rule);
    ParsedRule { rule, examples: fields.examples(), faults: fields.faults, doubt: fields.doubt }
}

fn places(paths: &[String]) -> Vec<Place> {
    paths.iter().map(|path| Place::new(path)).collect()
}

struct Fields<'t> {
    table: &'t Table,
    faults: Vec<Fault>,
    doubt: Option<usize>,
}

impl<'t> Fields<'t> {
    fn fault(&mut self, at: usize, problem: impl Into<String>) {
        self.faults.push(Fault { at, problem: problem.into() });
    }

    /// Where the TOML is at fault, that is most likely why a key is missing.
    fn lacks(&mut self, at: usize, what: &str) {
        if self.table.faults.is_empty() {
            self.fault(at, format!("the rule needs {what}"));
        }
    }

    fn doubt(&mut self, at: usize, problem: impl Into<String>) {
        self.fault(at, problem);
        self.doubt.get_or_insert(at);
    }

    /// Under its own name, or else a misspelt one.
    fn entry(&self, key: &str) -> Option<&'t KeyValue> {
        let mut entries = self.table.entries.iter();
        entries.clone().find(|it| it.key == key).or_else(|| entries.find(|it| meant(&it.key, KEYS) == Some(key)))
    }

    /// The same, for a key that says which calls the rule is about.
    fn condition(&mut self, key: &str) -> Option<&'t KeyValue> {
        let entry = self.entry(key)?;
        self.doubt = self.doubt.or((entry.is_guessed || entry.key != key).then_some(entry.at));
        Some(entry)
    }

    fn at(&self, key: &str) -> usize {
        self.entry(key).map_or(self.table.at, |entry| entry.at)
    }

    /// Returns the values of those that stand for no known key, taken as paths.
    fn unknown_keys(&mut self) -> Vec<String> {
        let mut paths = Vec::new();
        let read: Vec<_> = KEYS.iter().filter_map(|key| Some((self.entry(key)?.at, key))).collect();
        for entry in self.table.entries.iter().filter(|entry| !KEYS.contains(&&*entry.key)) {
            match read.iter().find(|(at, _)| *at == entry.at) {
                Some((_, key)) => self.fault(entry.at, format!("unknown key `{}`; is it `{key}`?", entry.key)),
                None => {
                    self.doubt(entry.at, format!("unknown key `{}`; the keys are {}", entry.key, KEYS.join(", ")));
                    paths.extend(entry.items.iter().filter_map(|item| item.value.as_str()).flat_map(PATH.guess));
                }
            }
        }
        paths
    }

    fn check_together(&mut self, rule: &mut UserRule, host: &Host) {
        if rule.command.is_empty() && !std::mem::take(&mut rule.any_flag).is_empty() {
            self.doubt(self.at("any_flag"), "`any_flag` needs a `command`");
        }
        let is_met =
            |key: &str| rule.tools.is_empty() || rule.tools.iter().any(|tool| values::can_meet(host, tool, key));
        let named = [("writes", rule.writes.len()), ("reads", rule.reads.len()), ("hosts", rule.hosts.len())];
        let named: Vec<_> = named.into_iter().filter(|(_, count)| *count > 0).map(|(key, _)| key).collect();
        let unmet_place = named.first().copied().filter(|_| !named.iter().any(|key| is_met(key)));
        if let Some(key) = (!rule.command.is_empty() && !is_met("command")).then_some("command").or(unmet_place) {
            self.doubt(self.at("tool"), format!("no call of that `tool` can match `{key}`"));
            rule.tools.clear();
        }
        if rule.is_on_every_change() && self.doubt.is_none() {
            self.lacks(self.table.at, "one of `command`, `tool`, `writes`, `reads` and `hosts`");
            self.doubt = Some(self.table.at);
        }
        let names_only_tools = rule.command.is_empty() && !rule.names_places();
        if names_only_tools && rule.allows() && rule.tools.iter().any(|tool| host.is_shell(tool)) {
            self.fault(self.at("tool"), "a shell cannot be allowed as a whole; name a `command`");
        }
    }

    /// The keys that say what an allowed call may reach.
    fn access(&mut self, rule: &mut UserRule) {
        if let Some(key) =
            ["writable", "full_access", "despite"].into_iter().find(|key| self.entry(key).is_some() && !rule.allows())
        {
            return self.fault(self.at(key), format!("`{key}` is only for an allow rule"));
        }
        rule.full_access = self.entry("full_access").is_some_and(|entry| {
            let value = entry.items.first().and_then(|item| item.value.as_bool()).filter(|_| !entry.is_list);
            value.unwrap_or_else(|| {
                self.fault(entry.at, "`full_access` must be true or false, with no quotes");
                false
            })
        });
        rule.despite = self.despite(rule);
        for folder in self.list("writable", &PATH, &[]) {
            let folder = folder.trim_end_matches("/**");
            if !folder.starts_with(['/', '~']) || folder.contains('*') {
                self.fault(self.at("writable"), format!("`{folder}` must be one folder, from `/` or `~`"));
            }
            rule.writable.push(folder.to_owned());
        }
    }

    fn despite(&mut self, rule: &UserRule) -> Vec<&'static str> {
        let Some(entry) = self.entry("despite") else { return Vec::new() };
        if rule.command.is_empty() {
            self.fault(entry.at, "`despite` needs a `command`");
        }
        let mut ids = Vec::new();
        for (id, at) in self.texts("despite", entry).0 {
            match rules::by_id(id.trim()).filter(|danger| danger.risk == Risk::Dangerous) {
                Some(danger) if danger.fixed || GUARDING_THE_HOST.iter().any(|it| it.id == danger.id) => {
                    self.fault(at, format!("no rule can lift `{id}`"));
                }
                Some(danger) => ids.push(danger.id),
                None => {
                    self.fault(at, format!("`{id}` is not the id of a danger rule; `dsh-warrant check` prints them"))
                }
            }
        }
        ids
    }

    fn effect(&mut self, author: Author) -> RuleEffect {
        let (at, typed) = (self.at("effect"), self.line("effect").unwrap_or_default());
        if typed.is_empty() {
            self.lacks(at, "`effect`");
            self.doubt.get_or_insert(at);
            return RuleEffect::Ask;
        }
        let problem = format!("`effect` is `{typed}`, and must be allow, ask or deny");
        let effect = match meant(&typed, &["allow", "ask", "deny"]) {
            Some("allow") => RuleEffect::Allow,
            Some("deny") => RuleEffect::Deny,
            Some(_) => RuleEffect::Ask,
            None => {
                self.doubt(at, problem);
                return RuleEffect::Ask;
            }
        };
        if effect.into_str() != typed {
            self.fault(at, problem);
        } else if effect == RuleEffect::Allow && author == Author::Project {
            self.fault(at, "a project's rules may only ask or deny");
        }
        effect
    }

    fn command(&mut self) -> Vec<String> {
        let Some(entry) = self.condition("command") else { return Vec::new() };
        let (texts, is_whole) = self.texts("command", entry);
        let split = |text: &str| text.split_whitespace().map(str::to_owned).collect();
        let words: Vec<String> = match texts.as_slice() {
            [(line, _)] if !entry.is_list => split(line),
            _ => texts.iter().map(|(word, _)| word.trim().to_owned()).collect(),
        };
        match values::command_problem(&words, !entry.is_list) {
            None if is_whole && !entry.is_guessed => return words,
            Some(problem) if is_whole => self.doubt(entry.at, problem),
            _ => {}
        }
        values::guess_command(&words.join(" "))
    }

    fn workspace(&mut self) -> Option<Place> {
        let entry = self.condition("workspace")?;
        let is_absolute = |path: &str| path.starts_with(['/', '~', '\\']) || path.get(1..2) == Some(":");
        match self.list("workspace", &PATH, &[]).as_slice() {
            [path] if is_absolute(path) && !path.contains('*') => Some(Place::new(path)),
            _ => {
                self.doubt(entry.at, "`workspace` must be one folder, from `/` or `~`");
                None
            }
        }
    }

    fn examples(&self) -> Vec<Example> {
        let of = |key, must_match| {
            let items = self.entry(key).into_iter().flat_map(|entry| &entry.items);
            items.map(move |item| Example { call: item.value.clone(), must_match, at: item.at })
        };
        of("match", true).chain(of("not_match", false)).collect()
    }

    /// `anything` stands in for the list if one of its items cannot be made out.
    fn list(&mut self, key: &str, kind: &Kind, anything: &[&str]) -> Vec<String> {
        let Some(entry) = self.condition(key) else { return Vec::new() };
        let (texts, mut is_whole) = self.texts(key, entry);
        let mut list = Vec::new();
        for (text, at) in texts {
            // A control character is left on, as it is what a backslash became.
            let text = text.trim_matches(|it: char| it.is_whitespace() && !it.is_control());
            let Some(problem) = (kind.problem)(text) else {
                list.push(text.to_owned());
                continue;
            };
            self.doubt(at, format!("`{text}` {problem}"));
            let guesses = (kind.guess)(text);
            is_whole &= !guesses.is_empty();
            list.extend(guesses);
        }
        if is_whole { list } else { anything.iter().map(|it| (*it).to_owned()).collect() }
    }

    /// The strings up to the first item that is none, and whether that is all of them.
    fn texts(&mut self, key: &str, entry: &'t KeyValue) -> (Vec<(&'t str, usize)>, bool) {
        let items = entry.items.iter();
        let texts: Vec<_> =
            items.map_while(|it| Some((it.value.as_str().filter(|text| !text.trim().is_empty())?, it.at))).collect();
        match entry.items.get(texts.len()) {
            Some(other) => self.doubt(other.at, format!("`{key}` must hold strings that are not empty")),
            None if texts.is_empty() => self.doubt(entry.at, format!("`{key}` is empty; leave it out, or fill it in")),
            None => return (texts, true),
        }
        (texts, false)
    }

    /// A string that is not blank, with its lines joined.
    fn line(&mut self, key: &str) -> Option<String> {
        let entry = self.entry(key)?;
        let text = entry.items.first().and_then(|item| item.value.as_str());
        if text.is_none() || entry.is_list {
            self.fault(entry.at, format!("`{key}` must be a string"));
        }
        Some(text?.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    }
}
