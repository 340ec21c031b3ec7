//! Finds a command among a program's arguments: as its last words, as shell text or as SQL. Its input may be
//! one too.

use super::takes_prose;
use crate::disk::file_name;
use crate::read::programs::{Dialect, knows, program};
use crate::read::{Language, State, Walker};
use crate::value::{Stream, Value};

/// Each one is read to the end of the arguments.
const MAX_STARTS: usize = 8;

/// Longer text is taken for data, unless a flag says that it is a command.
const MAX_UNANNOUNCED_BYTES: usize = 16 * 1024;

/// What follows one of these is a command, whatever came before.
const COMMAND_FLAGS: &[&str] =
    &["--", "-c", "-C", "-lc", "-ic", "-ec", "--command", "--cmd", "--exec", "--run", "--script", "--scripts"];

/// Subcommands that talk about what follows, and do not run it.
const MENTIONING: &[&str] = &[
    "ask", "chat", "check", "comment", "comments", "create", "describe", "explain", "fill", "grep", "help", "info",
    "install", "log", "message", "new", "note", "notify", "prompt", "remember", "say", "search", "send", "show",
    "todo", "type", "which",
];

/// Programs whose names many tools use for a subcommand or a value.
const EVERYDAY_NAMES: &[&str] = &[
    "at", "batch", "defaults", "format", "halt", "host", "init", "install", "link", "migrate", "mount", "net", "open",
    "pass", "passwd", "patch", "reboot", "rename", "route", "s", "script", "security", "service", "shutdown", "sort",
    "split", "sync", "test", "trash", "umount", "vault", "view", "wipe", "zip",
];

/// The same, but a flag or a path after one of these shows that the program is meant.
const FILE_VERBS: &[&str] = &["cp", "find", "kill", "ln", "mkdir", "mv", "rm", "rmdir", "touch", "truncate", "unlink"];

const SHELL_OPENERS: &[&str] = &["cd", "export", "set", "source", "."];

/// Sentences have these, and commands seldom do outside quotes.
const PROSE_WORDS: &[&str] = &[
    "the", "is", "are", "was", "were", "be", "to", "of", "and", "or", "when", "should", "must", "not", "never", "that",
    "this", "it", "with", "without", "after", "before", "fails", "does", "please", "why", "how", "what",
];

const SQL_OPENERS: &[&str] = &[
    "drop table ", "drop database ", "drop schema ", "drop keyspace ", "truncate table ", "delete from ",
    "alter table ",
];

/// Where the words of a command may begin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Anywhere,
    /// Only after `--`, `exec` or `run`.
    Announced,
}

pub fn commands(walker: &mut Walker, arguments: &[Value], start: Start, state: &State) {
    let (mut previous, mut is_mentioned, mut starts) = ("", false, 0);
    for (index, word) in arguments.iter().enumerate() {
        let attached = word.text.split_once('=').filter(|(flag, _)| flag.starts_with('-') && !flag.contains(' '));
        let (lead, text) = attached.unwrap_or((previous, &word.text));
        previous = &word.text;
        let is_announced = COMMAND_FLAGS.contains(&lead);
        is_mentioned = is_mentioned && !is_announced || MENTIONING.contains(&text);
        let rest = arguments.get(index..).unwrap_or_default();
        if text.contains(char::is_whitespace) {
            if !is_mentioned && !takes_prose(lead) {
                self::text(walker, &word.with(text), is_announced, state);
            }
        } else if starts < MAX_STARTS
            && match lead {
                "--" | "exec" => is_program(text),
                _ => {
                    !is_mentioned
                        && (start == Start::Anywhere || lead.ends_with("run") || lead.ends_with(":exec"))
                        && starts_command(rest)
                }
            }
        {
            starts += 1;
            run(walker, rest, state);
        }
    }
    if !is_mentioned && !walker.stdin.is_empty() {
        let input = Value { span: walker.here, ..walker.stdin.content.clone() };
        walker.with_stdin(Stream::default(), |walker| text(walker, &input, false, state));
    }
}

/// Searches `words` for danger, as a call of the installed program that the first one names.
pub fn run(walker: &mut Walker, words: &[Value], state: &State) {
    let Some((first, arguments)) = words.split_first() else { return };
    let words = [&[first.with(file_name(&first.text))], arguments].concat();
    walker.guessing(|walker| program(walker, &words, &mut state.clone()));
}

pub fn starts_command(words: &[Value]) -> bool {
    matches!(words, [first, second, ..] if opens_command(&first.text, &second.text))
}

fn opens_command(first: &str, second: &str) -> bool {
    let name = file_name(first);
    is_program(first)
        && !EVERYDAY_NAMES.contains(&name)
        && (!FILE_VERBS.contains(&name) || second.starts_with(['-', '.', '~']) || second.contains(['/', '\\']))
}

fn is_program(word: &str) -> bool {
    let name = file_name(word).trim_end_matches(".exe");
    !word.starts_with('-') && (knows(name) || knows(&Dialect::Windows.key(name)))
}

pub fn text(walker: &mut Walker, code: &Value, is_announced: bool, state: &State) {
    if !is_announced && code.text.len() > MAX_UNANNOUNCED_BYTES {
        return;
    }
    let mut words = code.text.split_whitespace();
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let opens = opens_command(first, second) || SHELL_OPENERS.contains(&first) || is_assignment(first);
    let language = match is_prose(&code.text) {
        false if is_sql(&code.text) => Language::Sql,
        false if opens || is_announced => Language::Shell,
        true if opens && is_announced => Language::Shell,
        _ => return,
    };
    walker.guessing(|walker| walker.run_code(language, code, &[], state));
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_'))
}

fn is_prose(text: &str) -> bool {
    let mut letters = text.trim_start().chars();
    let is_capitalised =
        letters.next().is_some_and(char::is_uppercase) && letters.next().is_some_and(char::is_lowercase);
    let mut unquoted = text.split(['\'', '"']).step_by(2).flat_map(str::split_whitespace);
    is_capitalised || unquoted.any(|word| PROSE_WORDS.contains(&word))
}

fn is_sql(text: &str) -> bool {
    text.split(';').map(str::trim_start).any(|statement| {
        let opens_with =
            |opener: &&str| statement.get(..opener.len()).is_some_and(|it| it.eq_ignore_ascii_case(opener));
        // In lower case these two are as often English.
        SQL_OPENERS.iter().any(opens_with) || statement.starts_with("TRUNCATE ") || statement.starts_with("UPDATE ")
    })
}
