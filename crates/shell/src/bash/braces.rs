//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::{Part, Word};

/// A longer run of numbers stands as one number that is not known.
const MAX_SPELLED_NUMBERS: u64 = 32;

/// Bounds the copying that a long word with many braces would cause.
const MAX_COPIED_ATOMS: usize = 2_000_000;

/// Braces, commas and dots count only where they are unquoted.
#[derive(Clone, Copy)]
enum Atom<'a> {
    Bare(char),
    Other(&'a Part),
    Number,
}

pub(super) fn may_expand(word: &Word) -> bool {
    word.parts.iter().any(|part| matches!(part, Part::Text { text, quoted: false } if text.as_bytes().contains(&b'{')))
}

/// `None` if there would be more than `room` new words.
pub(super) fn expand(word: &Word, room: usize) -> Option<Vec<Word>> {
    let atoms = word.parts.iter().flat_map(|part| match part {
        Part::Text { text, quoted: false } => text.chars().map(Atom::Bare).collect(),
        other => vec![Atom::Other(other)],
    });
    let mut pending: Vec<Vec<Atom>> = vec![atoms.collect()];
    let (mut words, mut copied) = (Vec::new(), 0);
    while let Some(atoms) = pending.pop() {
        let Some((open, close, alternatives)) = first_expression(&atoms) else {
            words.push(Word { parts: parts_of(&atoms), span: word.span });
            continue;
        };
        copied += atoms.len() * alternatives.len();
        if words.len() + pending.len() + alternatives.len() > room + 1 || copied > MAX_COPIED_ATOMS {
            return None;
        }
        let (before, after) = (atoms.get(..open)?, atoms.get(close + 1..)?);
        pending.extend(alternatives.iter().rev().map(|middle| [before, middle, after].concat()));
    }
    Some(words)
}

/// `text` with a backslash before each open brace in a word. Those of groups and of `${ }` stay.
pub(super) fn escaped(text: &str) -> String {
    let (mut escaped, mut characters) = (String::with_capacity(text.len()), text.chars().peekable());
    while let Some(character) = characters.next() {
        let starts_word = escaped.chars().next_back().is_none_or(|last| " \t\n;&|()".contains(last));
        let opens_group = starts_word && characters.peek().is_some_and(char::is_ascii_whitespace);
        match character {
            '\\' => escaped.extend([character].into_iter().chain(characters.next())),
            '$' => escaped.extend([character].into_iter().chain(characters.next_if(|next| "{$".contains(*next)))),
            '{' if !opens_group => escaped.push_str("\\{"),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// The leftmost pair of braces that expands, and what it expands to.
fn first_expression<'a>(atoms: &[Atom<'a>]) -> Option<(usize, usize, Vec<Vec<Atom<'a>>>)> {
    // Each open brace, followed by its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    for (index, atom) in atoms.iter().enumerate() {
        match atom {
            Atom::Bare('{') => open.push(vec![index]),
            Atom::Bare(',') => open.last_mut().into_iter().for_each(|marks| marks.push(index)),
            Atom::Bare('}') => {
                let Some(mut marks) = open.pop() else { continue };
                let start = *marks.first()?;
                let expands = marks.len() > 1 || sequence(atoms.get(start + 1..index)?).is_some();
                if expands && first.as_ref().is_none_or(|first| first.first() > Some(&start)) {
                    marks.push(index);
                    first = Some(marks);
                }
            }
            _ => {}
        }
    }
    let marks = first?;
    let (open, close) = (*marks.first()?, *marks.last()?);
    let alternatives = if marks.len() == 2 {
        sequence(atoms.get(open + 1..close)?)?
    } else {
        let bounds = marks.iter().zip(marks.iter().skip(1));
        bounds.map(|(from, to)| atoms.get(from + 1..*to).map(<[Atom]>::to_vec)).collect::<Option<_>>()?
    };
    Some((open, close, alternatives))
}

fn sequence(inner: &[Atom]) -> Option<Vec<Vec<Atom<'static>>>> {
    let bare = |atom: &Atom| match atom {
        Atom::Bare(character) if character.is_ascii_alphanumeric() || "+-.".contains(*character) => Some(*character),
        _ => None,
    };
    let text: String = inner.iter().map(bare).collect::<Option<_>>()?;
    let (from, to, step) = match text.split("..").collect::<Vec<_>>()[..] {
        [from, to] => (from, to, 1),
        [from, to, step] => (from, to, step.parse::<i16>().ok()?.unsigned_abs().max(1)),
        _ => return None,
    };
    let run = |from: i64, to: i64| {
        let direction = if from <= to { 1 } else { -1 };
        (0..=from.abs_diff(to) as i64).step_by(step.into()).map(move |offset| from + offset * direction)
    };
    if let (Ok(first), Ok(last)) = (from.parse::<i64>(), to.parse::<i64>()) {
        if first.abs_diff(last) > MAX_SPELLED_NUMBERS {
            return Some(vec![vec![Atom::Number]]);
        }
        let is_padded = [from, to].iter().any(|end| end.len() > 1 && end.starts_with('0'));
        let width = if is_padded { from.len().max(to.len()).min(20) } else { 0 };
        return Some(run(first, last).map(|n| format!("{n:0width$}").chars().map(Atom::Bare).collect()).collect());
    }
    match (from.as_bytes(), to.as_bytes()) {
        (&[first], &[last]) if first.is_ascii_alphabetic() && last.is_ascii_alphabetic() => {
            Some(run(first.into(), last.into()).map(|code| vec![Atom::Bare(char::from(code as u8))]).collect())
        }
        _ => None,
    }
}

fn parts_of(atoms: &[Atom]) -> Vec<Part> {
    let mut parts = Vec::new();
    for atom in atoms {
        match (atom, parts.last_mut()) {
            (Atom::Bare(character), Some(Part::Text { text, quoted: false })) => text.push(*character),
            (Atom::Bare(character), _) => parts.push(Part::Text { text: character.to_string(), quoted: false }),
            (Atom::Other(part), _) => parts.push((*part).clone()),
            (Atom::Number, _) => parts.push(Part::Arithmetic { operands: Vec::new(), assigns: Vec::new() }),
        }
    }
    parts
}

/// `text` with something harmless before each word that starts with a brace or with `]`, and goes on after that.
pub(super) fn kept_whole(text: &str) -> String {
    let goes_on = |word: &str| word.trim_start_matches(['{', '}', ']']).starts_with(|it| !" \t\n;&|)".contains(it));
    let prefix = |word: &str| match word.chars().next().filter(|_| goes_on(word)) {
        Some('{') => "\"\"",
        Some('}' | ']') => "\\",
        _ => "",
    };
    text.split_inclusive(' ').flat_map(|word| [prefix(word), word]).collect()
}
