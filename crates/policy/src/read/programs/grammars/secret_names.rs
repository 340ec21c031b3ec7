//! Credentials that a call picks by name, with no path to look up: in a search's filter, or in git's history.

use crate::disk::{Access, file_name, is_credential_name, may_hold_secrets};
use crate::read::programs::Invocation;
use crate::read::{State, Walker};
use crate::rules;
use crate::value::Value;
use crate::wildcard::has_wildcard;

/// A shorter piece of a name, as in `*.c*`, aims at nothing.
const MIN_PIECE: usize = 4;

/// Bounds the copies that braces make.
const MAX_GLOB_BYTES: usize = 1024;

/// `grep -r --include='*.pem'` reads those files as surely as `cat` does.
pub fn name_filter(walker: &mut Walker, filter: &Value, state: &State) {
    if filter.text.starts_with('!') {
        return;
    }
    for glob in alternatives(file_name(&filter.text)) {
        let pattern = has_wildcard(&glob);
        if is_credential_name(&glob, pattern) {
            walker.access(&Value { pattern, ..filter.with(glob) }, Access::Read { tree: false }, state);
        } else if hints_at_secrets(&glob) {
            walker.report_value(&rules::CREDENTIAL_NEARBY, filter);
        }
    }
}

/// The operands are revisions, pathspecs, or `revision:path`.
pub fn git_history(walker: &mut Walker, call: &Invocation, state: &State) {
    let ranges = call.flags.iter().filter(|given| given.is_named("-L")).flat_map(|given| &given.values);
    let shows_content = match call.title.as_str() {
        "git cat-file" => !call.has("-e -t -s"),
        "git archive" | "git format-patch" => true,
        _ if call.has("-p -U -L -c --cc --patch-with-stat --word-diff --color-words") => true,
        "git show" | "git diff" => !call.has("-s --stat --numstat --shortstat --name-only --name-status --quiet"),
        _ => false,
    };
    for word in call.operands.iter().chain(ranges).filter(|word| !is_exclusion(&word.text)) {
        let path = word.text.rsplit([':', ')']).next().unwrap_or_default();
        let name = file_name(path);
        // A repository of dotfiles stands for a home folder.
        let is_of_home = path.starts_with('.') && path.contains('/') && {
            let in_home = word.with(format!("{}/{path}", walker.context.home));
            walker.targets(&in_home, false, state).iter().any(|target| walker.disk.is_credential(target))
        };
        let is_credential = is_of_home || is_credential_name(name, has_wildcard(name));
        // `git show` prints a file whole, whatever its flags.
        let is_whole_file = call.title == "git show" && word.text.contains(':');
        if is_credential && (shows_content || is_whole_file) {
            walker.report_value(&rules::CREDENTIAL_READ, word);
        } else if is_credential || hints_at_secrets(name) {
            walker.report_value(&rules::CREDENTIAL_NEARBY, word);
        }
    }
}

fn is_exclusion(pathspec: &str) -> bool {
    [":!", ":^", ":(exclude"].iter().any(|magic| pathspec.starts_with(magic))
}

/// A file that only may hold secrets, or a glob such as `*secret*`.
fn hints_at_secrets(glob: &str) -> bool {
    let piece = glob.strip_suffix('*').map(|it| it.trim_start_matches('*')).filter(|it| it.len() >= MIN_PIECE);
    may_hold_secrets(glob)
        || piece.is_some_and(|it| is_credential_name(&format!("{it}*"), true) || may_hold_secrets(it))
}

/// `*.{pem,key}` is two globs.
fn alternatives(glob: &str) -> Vec<String> {
    let braces = glob.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (choices, after))) = braces.filter(|_| glob.len() <= MAX_GLOB_BYTES) else {
        return vec![glob.to_owned()];
    };
    choices.split(',').map(|choice| [before, choice, after].concat()).collect()
}
