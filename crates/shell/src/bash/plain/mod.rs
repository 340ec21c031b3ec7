//! Reads plain text in one pass, which spares nearly every real command the parser and its thread.
//!
//! Plain are simple commands, the operators between them, groups, `for` loops, the usual redirects, quotes, `$name` and
//! `$( )`. At anything else this gives up, and the parser gets the whole text. A test holds the two to the same result.

mod cursor;
#[cfg(test)]
mod tests;
mod words;

use cursor::Cursor;

use crate::{Assigned, Assignment, Command, Node, Part, Redirect, RedirectKind, RunsIf, Word};

/// This runs on the caller's thread, and never looks at the clock.
const MAX_BYTES: usize = 64 << 10;
const MAX_NESTING: usize = 4;

/// As a command's first word, each of these changes how what follows is read.
const KEYWORDS: &[&str] = &[
    "!", "[[", "]]", "alias", "case", "coproc", "declare", "do", "done", "elif", "else", "esac", "export", "fi", "for",
    "function", "if", "in", "local", "readonly", "select", "shopt", "then", "time", "typeset", "until", "while",
];

/// `None` if the text is not plain.
pub(super) fn parse(text: &str) -> Option<Node> {
    if text.len() > MAX_BYTES || text.contains('\0') {
        return None;
    }
    let mut cursor = Cursor::new(text);
    let node = sequence(&mut cursor, 0)?;
    cursor.rest().is_empty().then_some(node)
}

/// Whether a line holds only operators and words that are plain, so that nothing in it is left open.
pub(super) fn is_closed(line: &str) -> bool {
    let mut cursor = Cursor::new(line);
    loop {
        cursor.take_while(|byte| b" \t<>|&;)".contains(&byte));
        if cursor.is_at_line_end() {
            return true;
        } else if is_at_redirect(&cursor) {
            cursor.take_while(|byte| byte.is_ascii_digit());
        } else if !cursor.take_word("}") && !cursor.take("[ ") && words::word(&mut cursor, 0).is_none_or(has_bracket) {
            return false;
        }
    }
}

/// Stops at the end of the text, of a substitution, of a group or of a loop.
fn sequence(cursor: &mut Cursor, depth: usize) -> Option<Node> {
    let mut chains = Vec::new();
    loop {
        cursor.skip_lines();
        if cursor.rest().is_empty() || cursor.rest().starts_with([')', '}']) || cursor.is_at_word("done") {
            return (!chains.is_empty()).then_some(Node::Sequence(chains));
        }
        chains.push(chain(cursor, Some(depth).filter(|depth| *depth <= MAX_NESTING)?)?);
        if !cursor.take(";") && !cursor.is_at_line_end() && !cursor.rest().starts_with(')') {
            return None;
        }
    }
}

fn chain(cursor: &mut Cursor, depth: usize) -> Option<Node> {
    let mut links = vec![(RunsIf::Always, pipeline(cursor, depth)?)];
    while let Some(runs_if) = cursor.take_any(&[("&&", RunsIf::Succeeded), ("||", RunsIf::Failed)]) {
        cursor.skip_lines();
        links.push((runs_if, pipeline(cursor, depth)?));
    }
    if links.len() == 1 { links.pop().map(|(_, only)| only) } else { Some(Node::Chain(links)) }
}

fn pipeline(cursor: &mut Cursor, depth: usize) -> Option<Node> {
    let mut stages = Vec::new();
    loop {
        stages.push(stage(cursor, depth)?);
        if cursor.rest().starts_with("||") || !cursor.take("|") {
            return if stages.len() == 1 { stages.pop() } else { Some(Node::Pipeline(stages)) };
        }
        cursor.skip_lines();
    }
}

fn stage(cursor: &mut Cursor, depth: usize) -> Option<Node> {
    if cursor.take_word("for") {
        for_loop(cursor, depth)
    } else if cursor.take("{ ") || cursor.take("{\n") {
        sequence(cursor, depth + 1).filter(|_| cursor.take_word("}"))
    } else {
        command(cursor, depth)
    }
}

fn for_loop(cursor: &mut Cursor, depth: usize) -> Option<Node> {
    let variable = cursor.name()?.to_owned();
    cursor.skip_blanks();
    cursor.take_word("in").then_some(())?;
    let mut items = Vec::new();
    while !cursor.take(";") && !cursor.is_at_line_end() {
        items.push(words::word(cursor, depth)?);
        cursor.skip_blanks();
    }
    cursor.skip_lines();
    cursor.take_word("do").then_some(())?;
    let body = Box::new(sequence(cursor, depth + 1)?);
    cursor.take_word("done").then_some(Node::For { variable, items, body })
}

fn command(cursor: &mut Cursor, depth: usize) -> Option<Node> {
    let (start, mut command, mut redirects) = (cursor.at(), Command::default(), Vec::new());
    loop {
        if command.words.is_empty() {
            match assigned_name(cursor) {
                Some(name) => command.assignments.push(assignment(cursor, name, depth)?),
                None => command.words.push(words::word(cursor, depth).filter(is_program)?),
            }
        } else if is_at_redirect(cursor) {
            redirects.push(redirect(cursor, depth)?);
        } else {
            command.words.push(words::word(cursor, depth)?);
        }
        command.span = cursor.span_from(start);
        cursor.skip_blanks();
        if cursor.is_at_line_end() || cursor.rest().starts_with([';', '|', '&', ')']) {
            let body = Node::Command(command);
            return Some(if redirects.is_empty() { body } else { Node::Redirected { body: body.into(), redirects } });
        }
    }
}

/// With `=` or `[` in it, a first word may be an assignment of another form.
fn is_program(word: &Word) -> bool {
    match word.parts.as_slice() {
        [Part::Text { text, .. }] => text == "[" || !KEYWORDS.contains(&&**text) && !text.contains(['=', '[']),
        parts => !matches!(parts, [Part::Text { .. }, ..]),
    }
}

/// One that may start a subscript, which can hold blanks and line ends.
fn has_bracket(word: Word) -> bool {
    word.parts.iter().any(|part| matches!(part, Part::Text { text, quoted: false } if text.contains('[')))
}

fn is_at_redirect(cursor: &Cursor) -> bool {
    cursor.rest().trim_start_matches(|it: char| it.is_ascii_digit()).starts_with(['<', '>'])
}

fn assigned_name<'t>(cursor: &Cursor<'t>) -> Option<&'t str> {
    let mut ahead = cursor.clone();
    ahead.name().filter(|_| ahead.take("="))
}

fn assignment(cursor: &mut Cursor, name: &str, depth: usize) -> Option<Assignment> {
    let start = cursor.at();
    (cursor.take(name) && cursor.take("=")).then_some(())?;
    let value = Assigned::Scalar(words::word(cursor, depth)?);
    Some(Assignment { name: name.to_owned(), value, append: false, span: cursor.span_from(start) })
}

fn redirect(cursor: &mut Cursor, depth: usize) -> Option<Redirect> {
    use RedirectKind::{Append, CopyOutput, Read, Text, Write};
    let start = cursor.at();
    let named = cursor.take_any(&[("1", 1), ("2", 2)]);
    let kind = cursor.take_any(&[(">>", Append), (">&", CopyOutput), (">", Write), ("<<", Text), ("<", Read)])?;
    let target = match kind {
        CopyOutput if !cursor.is_at_word("1") && !cursor.is_at_word("2") => None,
        Text if named.is_some() => None,
        Text => words::heredoc(cursor, depth),
        _ => {
            cursor.skip_blanks();
            words::word(cursor, depth)
        }
    }?;
    let descriptor = named.or((kind == CopyOutput).then_some(1));
    Some(Redirect { kind, descriptor, target, span: cursor.span_from(start) })
}
