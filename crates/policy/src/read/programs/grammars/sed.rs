//! A sed script can read files, write them and run commands.

use std::str::Chars;

use crate::read::programs::Role;
use crate::read::programs::roles::apply;
use crate::read::{State, Walker};
use crate::rules;
use crate::value::Value;

pub fn sed(walker: &mut Walker, script: &Value, state: &State) {
    let mut found = Vec::new();
    // An unknown part could end one command and start another.
    if scan(&mut script.text.chars(), ends_gnu_label, &mut found).is_none() || !script.is_known() {
        walker.report_value(&rules::CODE_UNREAD, script);
    }
    // For other seds a label goes on past a comment, or to the end of the line, so the next command starts elsewhere.
    if script.text.contains([':', 'b', 't', 'T']) {
        scan(&mut script.text.chars(), |it| it == ';' || it.is_whitespace(), &mut found);
        scan(&mut script.text.chars(), |it| it == '\n', &mut found);
    }
    found.sort_by_key(|(_, text)| text.as_ptr());
    found.dedup();
    for (role, text) in found {
        // With `-i`, a file that is only said to be written could be copied out by `w`.
        if role != Role::Read {
            walker.report_value(&rules::CODE_UNREAD, script);
        }
        apply(walker, role, &Value { pattern: false, ..script.with(text.trim()) }, state);
    }
}

/// `None` where the script is not understood.
fn scan<'s>(script: &mut Chars<'s>, ends_label: fn(char) -> bool, found: &mut Vec<(Role, &'s str)>) -> Option<()> {
    while let Some(character) = script.next() {
        match character {
            '/' => drop(delimited(script, '/', true)?),
            '\\' => drop(script.next().and_then(|delimiter| delimited(script, delimiter, true))?),
            's' | 'y' => {
                let delimiter = script.next()?;
                delimited(script, delimiter, character == 's')?;
                let replacement = delimited(script, delimiter, false)?;
                let flags = script.as_str();
                let rest = flags.trim_start_matches(|it: char| it.is_ascii_digit() || "gpiImMe \t".contains(it));
                found
                    .extend(flags.get(..flags.len() - rest.len())?.contains('e').then_some((Role::Shell, replacement)));
                *script = rest.chars();
            }
            'w' | 'W' => found.push((Role::Write, line(script))),
            'r' | 'R' => found.push((Role::Read, line(script))),
            'e' => found.push((Role::Shell, line(script))),
            'a' | 'i' | 'c' => {
                // The text goes on while lines end in a backslash.
                while line(script).chars().rev().take_while(|it| *it == '\\').count() % 2 == 1 {}
            }
            '#' => drop(line(script)),
            ':' | 'b' | 't' | 'T' => {
                *script =
                    script.as_str().trim_start_matches([' ', '\t']).trim_start_matches(|it| !ends_label(it)).chars()
            }
            crate::value::NAME => {}
            other
                if other.is_ascii_digit() || other.is_whitespace() || ",;~+$!{}=IMdDgGhHlnNpPqQxzF".contains(other) => {
            }
            _ => return None,
        }
    }
    Some(())
}

fn ends_gnu_label(character: char) -> bool {
    character.is_whitespace() || ";}#".contains(character)
}

fn line<'s>(script: &mut Chars<'s>) -> &'s str {
    let (line, rest) = script.as_str().split_once('\n').unwrap_or((script.as_str(), ""));
    *script = rest.chars();
    line
}

/// The text up to `delimiter`. In a regex, a bracket class may hold the delimiter unescaped.
fn delimited<'s>(script: &mut Chars<'s>, delimiter: char, is_regex: bool) -> Option<&'s str> {
    let start = script.as_str();
    loop {
        match script.next().filter(|it| *it != '\n')? {
            character if character == delimiter => {
                return start.get(..start.len() - script.as_str().len() - delimiter.len_utf8());
            }
            '\\' => drop(script.next()),
            '[' if is_regex => {
                let class = script.as_str();
                let class = class.strip_prefix('^').unwrap_or(class);
                let mut rest = class.strip_prefix(']').unwrap_or(class);
                // Step over `[:alpha:]` and the like.
                loop {
                    let (inside, after) = rest.split_once(']').filter(|(inside, _)| !inside.contains('\n'))?;
                    rest = after;
                    if !(inside.ends_with([':', '.', '=']) && ["[:", "[.", "[="].iter().any(|it| inside.contains(it))) {
                        break;
                    }
                }
                *script = rest.chars();
            }
            _ => {}
        }
    }
}
