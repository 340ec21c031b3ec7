//! Fills in `{{placeholders}}`, as far as they are strings and variables that are joined.

use std::collections::BTreeMap;

use crate::limits::MAX_SNIPPET_BYTES;
use crate::value::NAME;

/// A function's call, such as `home_directory()`, is a name too.
pub type Variables = BTreeMap<String, String>;

const MAX_VALUE_BYTES: usize = 1024;

/// What cannot be worked out stands as a plain name: the recipe is trusted, but for the danger that it shows.
pub fn fill(text: &str, scopes: &[&Variables]) -> String {
    let mut pieces = text.split("{{");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (expression, rest) = piece.split_once("}}").unwrap_or(("", piece));
        let has_room = filled.len() < MAX_SNIPPET_BYTES;
        filled += &if has_room { evaluate(expression, scopes) } else { NAME.to_string() };
        filled += rest;
    }
    filled
}

/// `out / "docs" + suffix`
pub fn evaluate(expression: &str, scopes: &[&Variables]) -> String {
    let mut value = String::new();
    for word in split_unquoted(expression, char::is_whitespace).filter(|word| !["", "+"].contains(word)) {
        let name = word.replace('\'', "\"");
        let variable = || scopes.iter().find_map(|scope| scope.get(&name)).map(String::as_str);
        match unquoted(word).or((word == "/").then_some("/")).or_else(variable) {
            Some(part) if value.len() + part.len() <= MAX_VALUE_BYTES => value += part,
            _ => return NAME.to_string(),
        }
    }
    value
}

pub fn unquoted(word: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote))
}

/// Splits where `is_separator` holds outside quotes and backticks.
pub fn split_unquoted(text: &str, is_separator: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut open = None;
    text.split(move |it| {
        match open {
            Some(quote) if quote == it => open = None,
            None if "\"'`".contains(it) => open = Some(it),
            None => return is_separator(it),
            Some(_) => {}
        }
        false
    })
}
