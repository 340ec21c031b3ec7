//! The arguments of a tool that is not known, such as an MCP server's. What is plainly a command, a query or code is
//! read for danger.

use serde_json::{Map, Value as Json};
use warrant_shell::Span;

use super::{Language, Runtime, State, Walker, bash, programs};
use crate::limits;
use crate::value::Value;
use crate::wildcard::matches_any;

/// Keys are compared in lower case, without `_` and `-`.
const COMMAND_KEYS: &[&str] = &[
    "*command", "*commands", "*commandline", "cmd", "cmds", "cmdline", "argv", "*script", "shell", "bash", "exec",
    "run",
];
const CODE_KEYS: &[&str] = &["*code", "*script", "source", "expression"];
const FOLDER_KEYS: &[&str] = &["cwd", "workdir", "workingdir", "workingdirectory", "directory", "dir"];

/// These hold words for people, or a file's text, which may quote anything.
const PROSE_KEYS: &[&str] = &[
    "*body", "*content", "*contents", "*text", "*message", "*title", "*description", "*comment", "*summary", "*note",
    "*notes", "*prompt", "*reason", "*justification", "thought", "*string", "*pattern", "*name", "subject", "question",
];

/// A tool with one of these in its name types its input into a shell.
const TERMINALS: &[&str] = &["*terminal*", "*shell*", "*bash*", "*tmux*", "*process*", "*ssh*"];
const TYPED_KEYS: &[&str] = &["input", "text", "keys", "stdin"];

/// The arguments of a call nest far less than this.
const MAX_DEPTH: usize = 16;

impl Walker<'_> {
    pub(super) fn search_arguments(&mut self, tool: &str, arguments: &Json, state: &State) {
        self.danger_only(|it| it.capture(|walker| walker.search_json(&tool.to_lowercase(), "", arguments, 0, state)));
    }

    fn search_json(&mut self, tool: &str, key: &str, json: &Json, depth: usize, state: &State) {
        match json {
            _ if depth > MAX_DEPTH => {}
            Json::String(text) => self.search_text(tool, key, text, state),
            Json::Array(items) => {
                if matches_any(COMMAND_KEYS, key) {
                    self.search_words(items.iter(), state);
                }
                items.iter().for_each(|item| self.search_json(tool, key, item, depth + 1, state));
            }
            Json::Object(fields) => {
                let mut state = state.clone();
                if let Some(folder) = field(fields, FOLDER_KEYS).and_then(Json::as_str) {
                    let folder =
                        folder.strip_prefix('~').map_or(folder.to_owned(), |rest| self.context.home.clone() + rest);
                    state.cwd = bash::directory(self, &Value::new(folder, Span::default()), &state);
                }
                if let Some((program, Json::Array(rest))) = field(fields, &["command", "cmd", "program", "executable"])
                    .zip(field(fields, &["args", "arguments"]))
                {
                    self.search_words(std::iter::once(program).chain(rest), &state);
                }
                fields.iter().for_each(|(key, item)| self.search_json(tool, &plain(key), item, depth + 1, &state));
            }
            _ => {}
        }
    }

    fn search_words<'j>(&mut self, words: impl Iterator<Item = &'j Json>, state: &State) {
        let words: Vec<_> = words.filter_map(Json::as_str).map(|word| Value::new(word, Span::default())).collect();
        if words.len() > limits::MAX_ARGUMENTS {
            return self.exceed(warrant_shell::Limit::Expansion);
        }
        self.with_unix_names(true, |walker| programs::program(walker, &words, &mut state.clone()));
    }

    fn search_text(&mut self, tool: &str, key: &str, text: &str, state: &State) {
        let is_command = matches_any(COMMAND_KEYS, key) && key != "description" && !key.ends_with("transcript")
            || TYPED_KEYS.contains(&key) && matches_any(TERMINALS, tool);
        let is_code = matches_any(CODE_KEYS, key) && !key.ends_with("transcript");
        let is_prose = matches_any(PROSE_KEYS, key) || tool.contains("search") && !key.contains("sql");
        let is_query = is_command || is_code || ["query", "eval"].contains(&key);
        let languages = [
            (Language::Shell, is_command || is_code && matches_any(TERMINALS, tool)),
            (
                Language::PowerShell,
                is_command && (self.disk.is_windows() || matches_any(&["*powershell*", "*pwsh*"], tool)),
            ),
            (Language::Code(Runtime::OtherPython), is_code),
            (Language::Code(Runtime::OtherJavascript), is_code),
            (Language::Sql, key.contains("sql") || !is_prose && is_statement(text)),
            (Language::NoSql, is_query && matches_any(&["*redis*", "*valkey*", "*mongo*"], tool)),
        ];
        for (language, _) in languages.into_iter().filter(|(_, applies)| *applies) {
            if matches!(language, Language::Code(_)) || !self.is_too_large(text) {
                self.run_code(language, &Value::new(text, Span::default()), &[], state);
            }
        }
    }
}

fn plain(key: &str) -> String {
    key.to_lowercase().replace(['_', '-'], "")
}

fn field<'j>(fields: &'j Map<String, Json>, keys: &[&str]) -> Option<&'j Json> {
    fields.iter().find(|(key, _)| keys.contains(&plain(key).as_str())).map(|(_, value)| value)
}

/// Whether some part of the text starts as SQL that changes data does, and as a sentence hardly would.
pub fn is_statement(text: &str) -> bool {
    text.split(';').take(limits::MAX_ARGUMENTS).any(|part| {
        let part = part.rsplit_once("*/").filter(|_| part.trim_start().starts_with("/*")).map_or(part, |it| it.1);
        let lines = part.lines().filter(|line| !line.trim_start().starts_with("--"));
        let words: Vec<_> = lines.flat_map(str::split_whitespace).take(6).map(str::to_lowercase).collect();
        matches!(
            words.iter().map(String::as_str).collect::<Vec<_>>().as_slice(),
            ["drop", "table" | "database" | "schema" | "keyspace" | "owned" | "user" | "role", _, ..]
                | ["alter" | "truncate", "table", _, ..]
                | ["truncate", _]
                | ["truncate", _, "cascade" | "restart", ..]
                | ["delete", "from", _]
                | ["delete", "from", _, "where" | "returning", ..]
                | ["update", _, "set", ..]
                | ["with", _, "as", ..]
        )
    })
}
