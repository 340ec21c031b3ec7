//! How much a call shows of the files that it reads. `cut -d= -f1 .env` lists the names, and no secret.

use super::entry::Trait;
use super::{Invocation, knows};
use crate::disk::Shown;
use crate::value::Value;

/// Pieces of a pattern that match no `=`.
const NAME_PATTERNS: &[&str] = &["[^=]", "[^#=]", "[^=#]", "A-Z", "a-z", "0-9", "\\w"];

/// For a file that is redirected to the command `words`.
pub fn shown_of_input(words: &[Value]) -> Shown {
    let known = words.split_first().filter(|(name, _)| knows(&name.text));
    known.map_or(Shown::All, |(name, arguments)| shown_by(&Invocation::parse(&name.text, arguments)))
}

pub fn shown_by(call: &Invocation) -> Shown {
    match () {
        _ if !call.unexplained.is_empty() => Shown::All,
        _ if call.does(Trait::ShowsNothing) || lists_keys(call) => Shown::Nothing,
        _ if shows_only_names(call) => Shown::Names,
        _ => Shown::All,
    }
}

fn lists_keys(call: &Invocation) -> bool {
    call.title == "jq"
        && call.flags.iter().all(|given| given.is_named("-r") || given.is_named("-c"))
        && call.operands.first().is_some_and(|filter| ["keys", "keys[]", "length"].contains(&&*filter.text))
}

/// Whether each `NAME=value` line is cut at its `=`.
fn shows_only_names(call: &Invocation) -> bool {
    let has_only = |names: &[&str]| call.flags.iter().all(|given| names.iter().any(|name| given.is_named(name)));
    let is = |flag, text| call.value(flag).is_some_and(|value| value.text == text);
    // In `-d=`, the `=` is taken for what joins a flag to its value.
    let splits_at_equals =
        |flag| is(flag, "=") || is(flag, "") && call.words.iter().any(|it| it.text == format!("{flag}="));
    let script = || call.operands.first().map_or("", |script| &script.text);
    match call.title.as_str() {
        "cut" => splits_at_equals("-d") && is("-f", "1") && has_only(&["-d", "-f", "-s"]),
        "awk" | "gawk" => splits_at_equals("-F") && has_only(&["-F"]) && prints_first_field(script()),
        "sed" | "gsed" => replaces_value(script()) && has_only(&["-n", "-E"]),
        "grep" | "egrep" | "rg" => {
            call.has("-o") && matches_name(script()) && has_only(&["-o", "-E", "-P", "-h", "-H", "-n", "-i", "-s"])
        }
        _ => false,
    }
}

fn prints_first_field(program: &str) -> bool {
    program.replace(' ', "").strip_suffix("{print$1}").is_some_and(|condition| !condition.contains(['{', ';', '\n']))
}

/// `s/=.*/=***/`, with nothing that brings the value back.
fn replaces_value(script: &str) -> bool {
    let Some(delimiter) = script.strip_prefix('s').and_then(|rest| rest.chars().next()) else { return false };
    match script.split(delimiter).collect::<Vec<_>>().as_slice() {
        ["s", "=.*" | "=.*$" | "=.+", replacement, "" | "g" | "p"] => !replacement.contains(['&', '\\', '\n']),
        _ => false,
    }
}

/// `^[A-Z_]+=`
fn matches_name(pattern: &str) -> bool {
    pattern.strip_prefix('^').is_some_and(|name| {
        let rest = NAME_PATTERNS.iter().fold(name.to_owned(), |rest, piece| rest.replace(piece, "_"));
        rest.strip_suffix('=').unwrap_or(&rest).chars().all(|it| it.is_ascii_alphanumeric() || "_[]*+".contains(it))
    })
}
