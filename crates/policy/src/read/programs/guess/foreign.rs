//! Finds the commands that code in an unread language, such as Perl, Ruby, PHP or Lua, quotes to a shell.

use super::handed;
use crate::read::{State, Walker};
use crate::value::Value;

const MAX_COMMANDS: usize = 32;

/// The endings of the functions that take shell text, so `exec` covers `shell_exec`.
const RUNNERS: &[&str] = &["system", "exec", "passthru", "popen", "os.execute"];

/// Backticks after anything else are more often Markdown, in a text or a pattern.
const BEFORE_BACKTICKS: &[&str] = &[";", "=", "puts", "print"];

pub fn foreign_code(walker: &mut Walker, code: &Value, state: &State) {
    let quoted = code.text.match_indices(['"', '\'', '`']).filter_map(|(at, quote)| {
        let (before, rest) = code.text.split_at_checked(at)?;
        is_run(before, quote).then(|| rest.get(1..)?.split_once(quote))?
    });
    for (command, after) in quoted.take(MAX_COMMANDS) {
        handed::text(walker, &code.with(certain_words(command, after)), false, state);
    }
}

fn is_run(before: &str, quote: &str) -> bool {
    let before = before.trim_end_matches([' ', '(']);
    let follows = |endings: &[&str]| endings.iter().any(|it| before.ends_with(it));
    if quote == "`" { before.is_empty() || follows(BEFORE_BACKTICKS) } else { follows(RUNNERS) }
}

/// The words before the first that the language fills in, or adds to.
fn certain_words<'t>(command: &'t str, after: &str) -> &'t str {
    let start = command.split(['$', '#', '@', '%', '\\']).next().unwrap_or_default();
    let is_whole = start.len() == command.len() && !after.trim_start().starts_with(['.', '+', '<']);
    if is_whole { command } else { start.rsplit_once(' ').map_or("", |(words, _)| words) }
}
