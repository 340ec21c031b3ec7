//! The user's danger patterns: case-insensitive JavaScript regexes.

use std::sync::Arc;

use fancy_regex::Regex;
use warrant_shell::Deadline;

use crate::ConfigError;

/// Text this short is matched in well under a millisecond, even by a quadratic pattern.
const INLINE_BYTES: usize = 256;

const WORD: &str = "0-9A-Za-z_";

#[derive(Debug, Default)]
pub struct Patterns(Arc<Vec<(String, Regex)>>);

/// A pattern could not be matched in time.
pub struct TooSlow;

impl Patterns {
    pub fn new(lists: &[(&str, &[String])]) -> Result<Self, ConfigError> {
        let mut patterns = Vec::new();
        for (key, sources) in lists {
            for (index, source) in sources.iter().enumerate() {
                let regex = Regex::new(&translate(source)).map_err(|error| ConfigError {
                    key: format!("{key}[{index}]"),
                    problem: format!("{source:?} is not a valid regular expression ({error})"),
                })?;
                patterns.push((source.clone(), regex));
            }
        }
        Ok(Self(Arc::new(patterns)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first pattern that matches any of the texts.
    pub fn first_match(&self, texts: Vec<String>, deadline: &Deadline) -> Result<Option<String>, TooSlow> {
        if self.is_empty() {
            return Ok(None);
        }
        let (patterns, is_short) = (Arc::clone(&self.0), texts.iter().map(String::len).sum::<usize>() <= INLINE_BYTES);
        let search = move |deadline: &Deadline| {
            for (source, regex) in patterns.iter() {
                for text in &texts {
                    if deadline.is_past() {
                        return Err(TooSlow);
                    }
                    if regex.is_match(text.as_str()).map_err(|_| TooSlow)? {
                        return Ok(Some(source.clone()));
                    }
                }
            }
            Ok(None)
        };
        if is_short { search(deadline) } else { warrant_shell::run_before(deadline, search).unwrap_or(Err(TooSlow)) }
    }
}

/// Rewrites what JavaScript reads differently: ASCII classes, lone brackets and braces, and needless escapes.
fn translate(source: &str) -> String {
    let mut out = String::from("(?i)");
    let (mut characters, mut in_class) = (source.chars(), false);
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match character {
            '\\' => match characters.next() {
                Some('d') => out.push_str("[0-9]"),
                Some('D') => out.push_str("[^0-9]"),
                Some('w') => out.extend(["[", WORD, "]"]),
                Some('W') => out.extend(["[^", WORD, "]"]),
                Some('b') if in_class => out.push_str("\\x08"),
                Some('b') => out.push_str(&format!("(?:(?<=[{WORD}])(?![{WORD}])|(?<![{WORD}])(?=[{WORD}]))")),
                Some('B') => out.push_str(&format!("(?:(?<=[{WORD}])(?=[{WORD}])|(?<![{WORD}])(?![{WORD}]))")),
                Some('0') => out.push_str("\\x00"),
                Some('c') => out.extend(characters.next().map(|it| format!("\\x{:02x}", u32::from(it) % 32))),
                Some(known) if "sSnrtfvxuk123456789".contains(known) => out.extend(['\\', known]),
                Some(literal) => out.push_str(&format!("\\x{{{:x}}}", u32::from(literal))),
                None => out.push('\\'),
            },
            '[' if !in_class && (rest.starts_with("^]") || rest.starts_with(']')) => {
                out.push_str(if rest.starts_with('^') { "[\\s\\S]" } else { "[^\\s\\S]" });
                characters.find(|it| *it == ']');
            }
            '[' | '&' | '~' if in_class => out.extend(['\\', character]),
            '[' | ']' => {
                in_class = character == '[';
                out.push(character);
            }
            '{' if !in_class && !is_repetition(rest) => out.push_str("\\{"),
            other => out.push(other),
        }
    }
    out
}

fn is_repetition(after_brace: &str) -> bool {
    let is_count = |inner: &str| {
        inner.starts_with(|it: char| it.is_ascii_digit()) && inner.chars().all(|it| it.is_ascii_digit() || it == ',')
    };
    after_brace.split_once('}').is_some_and(|(inner, _)| is_count(inner))
}
