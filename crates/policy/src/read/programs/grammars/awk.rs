//! An awk program is routine while it only turns its input into output.

use crate::read::programs::Role;
use crate::read::programs::roles::apply;
use crate::read::{State, Walker};
use crate::rules;
use crate::value::{NAME, Value};

/// What runs a program, loads code, or reaches the environment or the list of files. gawk's `SYMTAB` holds them all.
const REACHING: &[&str] = &["system(", "extension(", "ENVIRON", "ARGV", "SYMTAB", "@load", "@include"];

/// A slash after one of these starts a regex.
const BEFORE_REGEX: &[&str] = &["print", "printf", "return", "else", "do", "exit"];

/// After these, awks differ on whether it does. Some are keywords only to some.
const BEFORE_EITHER: &[&str] = &["length", "getline", "in", "delete", "case", "func", "switch", "nextfile"];

/// Stands in the code for a string or a regex.
const LITERAL: char = '"';

/// A program with its strings, regexes and comments taken out.
#[derive(Default)]
struct Outline<'p> {
    code: String,
    /// Each string, with the place of its mark in `code`.
    strings: Vec<(usize, &'p str)>,
    /// The rest of the program, from the first place that awks read differently or not at all.
    unsure: &'p str,
}

pub fn awk(walker: &mut Walker, program: &Value, state: &State) {
    let outline = Outline::of(&program.text);
    // Looked for in strings too, so that a misread quote or slash cannot hide them.
    let squeezed = |text: &str| -> String { text.chars().filter(|it| !it.is_whitespace() && *it != '\\').collect() };
    let texts = [squeezed(&program.text), squeezed(&outline.code)];
    let reaches_out = REACHING.iter().any(|word| texts.iter().any(|text| text.contains(word)));
    if reaches_out || outline.may_redirect() || !program.is_known() {
        walker.report_value(&rules::CODE_UNREAD, program);
    }
    let unsure_commands = outline.unsure.split("system(\"").skip(1).filter_map(|rest| rest.split('"').next());
    for (role, text) in outline.named().chain(unsure_commands.map(|command| (Role::Shell, command))) {
        apply(walker, role, &Value { pattern: false, ..program.with(text.replace("\\\"", "\"")) }, state);
    }
}

impl<'p> Outline<'p> {
    fn of(program: &'p str) -> Self {
        let mut outline = Self { unsure: program, ..Self::default() };
        // For each open parenthesis, whether it holds the condition of a statement.
        let (mut open, mut closed_condition) = (Vec::new(), false);
        let mut characters = program.chars();
        while let Some(character) = characters.next() {
            let rest = characters.as_str();
            let starts_regex = match character {
                '/' => outline.slash_starts_regex(rest, closed_condition, !open.is_empty()),
                '\\' if !rest.starts_with('\n') => None,
                _ => Some(false),
            };
            match (character, starts_regex) {
                (_, None) => break,
                ('"', _) | (_, Some(true)) => {
                    let Some((text, after)) = literal(rest, character) else { break };
                    outline.strings.extend((character == '"').then_some((outline.code.len(), text)));
                    outline.code.push(LITERAL);
                    characters = after.chars();
                }
                ('#', _) => characters = rest.trim_start_matches(|it| it != '\n').chars(),
                ('\\', _) => {
                    characters.next();
                    outline.code.push(' ');
                }
                _ => {
                    match character {
                        '(' => {
                            open.push(["if", "while", "for"].iter().any(|it| last_word(&outline.code).ends_with(it)))
                        }
                        ')' => closed_condition = open.pop().unwrap_or(true),
                        _ => {}
                    }
                    outline.code.push(character);
                }
            }
            outline.unsure = characters.as_str();
        }
        outline
    }

    /// `None` if it may start a regex and may divide.
    fn slash_starts_regex(&self, rest: &str, closed_condition: bool, is_in_parentheses: bool) -> Option<bool> {
        let before = self.code.trim_end();
        let word = last_word(before);
        let starts_line = self.code.get(before.len()..).is_some_and(|space| space.contains('\n'));
        // `1print` is a number and a keyword.
        let is_run_together = word.starts_with(|it: char| it.is_ascii_digit()) && word.ends_with(char::is_alphabetic);
        match before.chars().next_back() {
            Some(last) if !ends_value(last) && !before.ends_with("++") && !before.ends_with("--") => Some(true),
            _ if before.is_empty() || BEFORE_REGEX.contains(&word) => Some(true),
            _ if starts_line => (!is_in_parentheses).then_some(true),
            _ if BEFORE_EITHER.contains(&word) || is_run_together || word.contains(NAME) => None,
            Some('+' | '-') => None,
            Some(')') if closed_condition => None,
            // To gawk, `/=` starts a regex after what cannot be assigned to.
            Some(last) if rest.starts_with('=') && last != ']' && !word.starts_with(char::is_alphabetic) => None,
            _ => Some(false),
        }
    }

    /// A pipe, `getline <`, a `>` in a print statement, or gawk's call by name.
    fn may_redirect(&self) -> bool {
        let parts = [self.code.as_str(), self.unsure];
        let count = |word| parts.iter().map(|part| part.matches(word).count()).sum::<usize>();
        let may_have =
            |word, sign| !signs(&self.code, word, sign).is_empty() || self.unsure.contains(sign) && count(word) > 0;
        parts.iter().any(|part| part.replace("||", "").contains(['|', '@', '`']))
            || may_have("print", '>')
            || may_have("getline", '<')
            || !self.unsure.is_empty() && count("system") > 0
            // Several `-e` make one program, so a statement may go on in the next.
            || count("{") != count("}")
    }

    /// The strings that are a file's name, a command or a variable's name.
    fn named(&self) -> impl Iterator<Item = (Role, &'p str)> {
        let (writes, reads) = (signs(&self.code, "print", '>'), signs(&self.code, "getline", '<'));
        self.strings.iter().filter_map(move |&(place, text)| {
            let (before, after) = (self.code.get(..place)?.trim_end(), self.code.get(place + 1..)?);
            let after = after.trim_start_matches([' ', '\t']);
            let is_whole = after.is_empty() || after.starts_with([';', '}', ')', ']', '\n']);
            let follows = |signs: &[usize]| is_whole && signs.binary_search(&before.len().wrapping_sub(1)).is_ok();
            let role = match before.chars().next_back()? {
                '(' if before.trim_end_matches(['(', ' ']).ends_with("system") => Role::Shell,
                '|' if !before.ends_with("||") => Role::Shell,
                _ if after.strip_prefix('|').is_some_and(|it| it.trim_start().starts_with("getline")) => Role::Shell,
                _ if follows(&writes) => Role::Write,
                _ if follows(&reads) => Role::Read,
                _ if is_whole && before.ends_with("ENVIRON[") => Role::Variable,
                _ => return None,
            };
            Some((role, text))
        })
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == NAME
}

fn ends_value(character: char) -> bool {
    is_in_word(character) || [')', ']', '.', LITERAL].contains(&character)
}

fn last_word(code: &str) -> &str {
    code.trim_end().rsplit(|it| !is_in_word(it)).next().unwrap_or_default()
}

/// The text of a string or a regex, and what follows it. `None` if it does not end, or may not end there.
fn literal(rest: &str, end: char) -> Option<(&str, &str)> {
    let (mut characters, mut open_classes) = (rest.char_indices(), 0_usize);
    loop {
        match characters.next().filter(|(_, it)| *it != '\n')? {
            (_, '\\') => drop(characters.next()),
            // Only some awks let a slash stand in a class.
            (index, found) if found == end => {
                return rest.get(..index).zip(rest.get(index + 1..)).filter(|_| end == '"' || open_classes == 0);
            }
            (_, '[') => open_classes += 1,
            (index, ']') if !rest.get(..index)?.trim_end_matches('^').ends_with('[') => {
                open_classes = open_classes.saturating_sub(1);
            }
            _ => {}
        }
    }
}

/// The places where `sign` follows `word` in one statement, outside any parentheses that open after the word.
fn signs(code: &str, word: &str, sign: char) -> Vec<usize> {
    // While in such a statement: the depth of parentheses since the first `word`, and since the last.
    let (mut depths, mut is_complete, mut found) = (None::<(isize, isize)>, true, Vec::new());
    for (place, character) in code.char_indices() {
        depths = match (character, depths) {
            _ if code.get(place..).is_some_and(|rest| rest.starts_with(word)) => {
                Some(depths.map_or((0, 0), |(first, last)| (first, last.min(0))))
            }
            ('(', Some((first, last))) => Some((first + 1, last + 1)),
            (')', Some((first, last))) => Some((first - 1, last - 1)),
            (';' | '}', _) => None,
            ('\n', Some((..=0, _))) if is_complete => None,
            _ => depths,
        };
        found.extend((character == sign && depths.is_some_and(|(_, last)| last <= 0)).then_some(place));
        is_complete = if character.is_whitespace() { is_complete } else { ends_value(character) };
    }
    found
}
