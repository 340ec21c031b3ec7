//! The words of plain text.

use super::cursor::Cursor;
use super::sequence;
use crate::bash::words::push_text;
use crate::{Modifier, Part, Word};

pub(super) fn word(cursor: &mut Cursor, depth: usize) -> Option<Word> {
    let (start, mut parts) = (cursor.at(), Vec::with_capacity(1));
    if cursor.is_at_line_end() {
        return None;
    }
    loop {
        push_text(&mut parts, cursor.take_while(is_bare).to_owned(), false);
        if cursor.is_at_word_end() {
            return (!parts.is_empty()).then(|| Word { parts, span: cursor.span_from(start) });
        }
        match cursor.advance(1)? {
            "'" => {
                parts.push(Part::Text { text: cursor.take_while(|byte| byte != b'\'').to_owned(), quoted: true });
                cursor.take("'").then_some(())?;
            }
            "\"" if cursor.take("\"") => parts.push(Part::Text { text: String::new(), quoted: true }),
            "\"" => expanded_text(cursor, Some(b'"'), depth, &mut parts)?,
            "\\" => push_text(&mut parts, cursor.advance(1).filter(|it| *it != "\n")?.to_owned(), true),
            "$" => parts.push(expansion(cursor, depth, false)?),
            _ => return None,
        }
    }
}

pub(super) fn heredoc(cursor: &mut Cursor, depth: usize) -> Option<Word> {
    cursor.skip_blanks();
    let quote = cursor.take_any(&[("'", "'"), ("\"", "\"")]).unwrap_or_default();
    let delimiter = cursor.name().filter(|_| cursor.take(quote) && cursor.is_at_word_end())?;
    let mut body = cursor.heredoc(delimiter)?;
    let (start, mut parts) = (body.at(), Vec::new());
    if quote.is_empty() {
        expanded_text(&mut body, None, depth, &mut parts)?;
    } else {
        push_text(&mut parts, body.advance(body.rest().len())?.to_owned(), true);
    }
    Some(Word { parts, span: body.span_from(start) })
}

/// Reads past the closing `quote`, or with none to the end of a heredoc.
fn expanded_text(cursor: &mut Cursor, quote: Option<u8>, depth: usize, parts: &mut Vec<Part>) -> Option<()> {
    let is_text = |byte| !matches!(byte, b'\\' | b'$' | b'`') && Some(byte) != quote;
    loop {
        push_text(parts, cursor.take_while(is_text).to_owned(), true);
        if quote.map_or(cursor.rest().is_empty(), |_| cursor.take("\"")) {
            return Some(());
        }
        let mark = cursor.advance(1)?;
        match (mark, cursor.rest().bytes().next()?) {
            ("\\", b'\n') | ("`", _) => return None,
            ("\\", next) if !is_text(next) => push_text(parts, cursor.advance(1)?.to_owned(), true),
            ("\\", _) | ("$", b' ' | b'\'' | b'/' | b'|' | b')') => push_text(parts, mark.to_owned(), true),
            _ => parts.push(expansion(cursor, depth, true)?),
        }
    }
}

/// What follows a `$`.
fn expansion(cursor: &mut Cursor, depth: usize, quoted: bool) -> Option<Part> {
    if !cursor.is_before_heredoc() && cursor.take("(") {
        let body = Box::new(sequence(cursor, depth + 1)?);
        return (!cursor.is_before_heredoc() && cursor.take(")")).then_some(Part::Substitution { body, quoted });
    }
    let name = if cursor.rest().starts_with(|it| matches!(it, '0'..='9' | '?' | '$')) {
        cursor.advance(1)?
    } else if cursor.take("{") {
        cursor.name().filter(|_| cursor.take("}"))?
    } else {
        cursor.name()?
    };
    Some(Part::Variable { name: name.to_owned(), modifier: Modifier::Plain, quoted })
}

/// Whether a byte outside quotes is a part of a word, and nothing but a wildcard or a tilde besides.
fn is_bare(byte: u8) -> bool {
    matches!(byte, b'!' | b'#' | b'%' | b'*'..=b':' | b'=' | b'?'..=b'[' | b']'..=b'_' | b'a'..=b'z' | b'~')
        || !byte.is_ascii()
}
