//! For each kind of value in a rule: why one can never match, and what it may have been meant to match.
//!
//! A guess only ever makes a rule ask, so it leans wide. An empty guess stands for anything at all.

use crate::Host;
use crate::judge::typing::{self, items, plain};

pub struct Kind<'a> {
    /// Completes "`value`…".
    pub problem: &'a dyn Fn(&str) -> Option<String>,
    pub guess: &'a dyn Fn(&str) -> Vec<String>,
}

pub const PATH: Kind = Kind { problem: &path_problem, guess: &guess_paths };
pub const HOST: Kind = Kind { problem: &host_problem, guess: &guess_hosts };
pub const FLAG: Kind = Kind { problem: &flag_problem, guess: &|_| Vec::new() };

const SHELL_SYNTAX: [char; 7] = ['"', '\'', '|', '&', ';', '<', '>'];

/// Whether a call of the tool may meet the condition that `key` gives.
pub fn can_meet(host: &Host, tool: &str, key: &str) -> bool {
    host.tools.iter().find(|(name, _)| *name == tool).is_none_or(|(_, keys)| keys.contains(&key))
}

/// `is_line` says that the words were given as one string.
pub fn command_problem(words: &[String], is_line: bool) -> Option<String> {
    let program = words.first().map_or("", String::as_str);
    // In a list, an argument's straight quotes and escapes are surely meant.
    let arguments =
        words.iter().skip(1).map(|word| word.replace(|it: char| it.is_control() || "\"'".contains(it), "x"));
    let mut all = std::iter::once(program.trim_matches(['"', '\'']).to_owned()).chain(arguments);
    let stand_in = all.find_map(|word| typing::stand_in_of_name(&word));
    let is_listed = |word: &String| is_line && (word.contains(SHELL_SYNTAX) || word.ends_with(','));
    if let Some(cause) = stand_in {
        Some(format!("`command` has {cause}"))
    } else if words.is_empty() || words.iter().any(is_listed) || program.contains(SHELL_SYNTAX) {
        Some(r#"`command` must be plain words, such as ["git", "push"]"#.to_owned())
    } else if !is_program(program) {
        Some(format!("`command` must start with a program, and `{program}` is not one"))
    } else if program.rsplit(['/', '\\']).next().is_some_and(|name| name.contains([' ', ','])) {
        Some(r#"`command` needs one string for each word, as in ["git", "push"]"#.to_owned())
    } else {
        None
    }
}

/// The program and the plain words that follow it. Flags are left out, as their dashes are often what is wrong.
pub fn guess_command(text: &str) -> Vec<String> {
    let text = plain(text);
    let text = text.split(['|', '&', ';', '<', '>']).next().unwrap_or_default();
    let words = text.split([' ', '\n', ',', '"', '\'', '[', ']']).filter(|word| !word.is_empty());
    let sets_variable = |word: &str| word.starts_with(char::is_uppercase) && word.contains('=');
    let words = words.skip_while(|word| *word == "$" || sets_variable(word));
    let is_plain = |word: &&str| !word.starts_with('-') && !word.contains(['=', char::REPLACEMENT_CHARACTER]);
    let words: Vec<String> = words.take_while(is_plain).map(str::to_owned).collect();
    if words.first().is_some_and(|first| is_program(first)) { words } else { Vec::new() }
}

fn is_program(word: &str) -> bool {
    !word.contains(['*', '=', '(']) && !word.starts_with(['-', '$', '^'])
}

fn path_problem(path: &str) -> Option<String> {
    let is_unexpanded = path.starts_with(['$', '%'])
        || path.starts_with('~') && !["", "/", "\\"].contains(&path.get(1..2).unwrap_or(""));
    let is_other_glob = path.contains(['{', '?']) || path.starts_with(['!', '^']) || path.ends_with('$');
    if path.contains(char::is_control) {
        Some(r"has a backslash between double quotes; use single quotes, as in 'C:\temp'".to_owned())
    } else if is_other_glob || path.split(['/', '\\']).any(has_class) {
        Some("is not a glob that rules know: they take `*` and `**`".to_owned())
    } else if is_unexpanded {
        Some("is not expanded: a path starts at `/`, at `~/` or in the workspace".to_owned())
    } else {
        typing::path_problem(path)
    }
}

/// Brackets are taken literally. That is meant in a web route, such as `[id].tsx`, and not in `[0-9]*` or `*.[ch]`.
fn has_class(name: &str) -> bool {
    let Some((before, (inside, after))) = name.split_once('[').and_then(|(it, rest)| Some((it, rest.split_once(']')?)))
    else {
        return false;
    };
    let is_range = inside.split('-').count() > 1 && inside.split('-').all(|end| end.chars().count() <= 2);
    let ends_name = after.is_empty() || after.starts_with(['.', ']', ' ', '-']);
    is_range || inside.starts_with(['!', '^']) || !ends_name || before.ends_with(['.', '*'])
}

fn guess_paths(text: &str) -> Vec<String> {
    let escapes = [("\t", "/t"), ("\n", "/n"), ("\r", "/r"), ("\u{8}", "/b"), ("\u{c}", "/f"), ("\u{1b}", "/e")];
    let homes = ["$HOME", "${HOME}", "%USERPROFILE%"].map(|home| (home, "~"));
    let meant = escapes.iter().chain(&homes).fold(text.replace('\\', "/"), |text, (from, to)| text.replace(from, to));
    let widened = items(&meant).into_iter().map(|path| widen(&path));
    let guesses: Option<Vec<_>> = widened.map(|path| path_problem(&path).is_none().then_some(path)).collect();
    // A file may really have such a name.
    guesses.filter(|it| !it.is_empty()).map(|it| [it, vec![text.to_owned()]].concat()).unwrap_or_default()
}

/// With a wildcard in place of the stretch that rules cannot match.
fn widen(path: &str) -> String {
    let is_odd = |character| "{}?[]\u{fffd}".contains(character);
    let (Some((head, _)), Some((_, tail))) = (path.split_once(is_odd), path.rsplit_once(is_odd)) else {
        return path.to_owned();
    };
    let spans_folders = path.matches('/').count() > head.matches('/').count() + tail.matches('/').count();
    let (head, tail) = (head.trim_end_matches('*'), tail.trim_start_matches('*'));
    if spans_folders { format!("{head}*") } else { format!("{head}*{tail}") }
}

fn host_problem(host: &str) -> Option<String> {
    let is_name = host.chars().all(|it| it.is_alphanumeric() || ".-_*".contains(it)) && host.trim_matches('.') == host;
    let is_sound = is_name || host.parse::<std::net::Ipv6Addr>().is_ok();
    (!is_sound).then(|| explained(host, "is not a host name alone, such as `example.com`"))
}

fn guess_hosts(text: &str) -> Vec<String> {
    each_word(text, host_problem, |address| super::hosts::name_in(address).trim_matches('.').to_owned())
}

pub fn tool_problem(host: &Host, tool: &str) -> Option<String> {
    match own_tool(host, tool) {
        Some(name) if name != tool => Some(format!("is spelled `{name}`")),
        _ if tool.chars().all(|it| it.is_alphanumeric() || "_-.:/*".contains(it)) => None,
        _ => Some(explained(tool, "is not the name of one tool, such as `web_fetch`")),
    }
}

pub fn guess_tools(host: &Host, text: &str) -> Vec<String> {
    each_word(text, |tool| tool_problem(host, tool), |tool| own_tool(host, tool).unwrap_or(tool).to_owned())
}

fn own_tool(host: &Host, typed: &str) -> Option<&'static str> {
    let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let names = host.shells.iter().map(|(name, _)| *name);
    names.chain(host.tools.iter().map(|(name, _)| *name)).find(|name| letters(name) == letters(typed))
}

fn flag_problem(flag: &str) -> Option<String> {
    let is_sound = flag.starts_with('-') && !flag.contains([' ', ',', '|']) && typing::stand_in(flag).is_none();
    (!is_sound).then(|| explained(flag, "is not one flag, such as `--force`"))
}

fn explained(text: &str, otherwise: &str) -> String {
    typing::stand_in(text).map_or_else(|| otherwise.to_owned(), |cause| format!("has {cause}"))
}

/// Mends each word, and gives up unless that leaves all of them sound.
fn each_word(text: &str, problem: impl Fn(&str) -> Option<String>, mend: impl Fn(&str) -> String) -> Vec<String> {
    let words: Vec<_> = items(text).iter().flat_map(|item| item.split_whitespace()).map(mend).collect();
    if words.iter().all(|word| !word.is_empty() && problem(word).is_none()) { words } else { Vec::new() }
}
