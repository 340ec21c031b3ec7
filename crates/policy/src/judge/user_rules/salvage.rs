//! Makes out the rules in a file that is not valid TOML, so that a fault costs no more than the value it is in.

use std::ops::Range;

use toml::de::DeTable;

use super::table::{Fault, Item, KEYS, KeyValue, Table, meant};
use crate::judge::typing;

const QUOTES: [char; 2] = ['"', '\''];

#[derive(Default)]
pub struct Salvage {
    pub tables: Vec<Table>,
    /// The faults of lines that belong to no rule.
    pub strays: Vec<Fault>,
}

impl Salvage {
    pub fn of(text: &str) -> Self {
        let mut salvage = Self::default();
        for section in pieces(text, 0..text.len(), is_header) {
            salvage.section(text, section);
        }
        if salvage.strays.is_empty() && salvage.tables.iter().all(|table| table.faults.is_empty()) {
            let unexpected = || Fault { at: 0, problem: "expected `[[rule]]`".to_owned() };
            salvage.strays.push(entries(text, 0..text.len()).err().unwrap_or_else(unexpected));
        }
        salvage
    }

    fn section(&mut self, text: &str, section: Range<usize>) {
        let (header, body) = first_line(text, section.clone());
        let has_header = is_header(slice(text, &header));
        let body = if has_header { body } else { section.clone() };
        let mut table = Table { at: section.start, ..Table::default() };
        if has_header {
            table.faults.extend(header_fault(text, header));
        }
        let first = self.tables.len();
        match entries(text, body.clone()) {
            Ok(entries) => table.entries = entries,
            Err(_) => {
                for piece in pieces(text, body, |line| key_and_value(line).is_some()) {
                    self.entry(text, piece, &mut table);
                }
            }
        }
        let Some(loose) = table.entries.first().filter(|_| !has_header && self.tables.len() == first) else {
            return self.tables.extend((has_header || !table.entries.is_empty()).then_some(table));
        };
        let problem = format!("expected `[[rule]]`, but found `{}`", loose.key);
        table.faults.push(Fault { at: loose.at, problem });
        // A title or a version above the first rule is no rule.
        if table.entries.iter().any(|it| meant(&it.key, KEYS).is_some()) || objects(slice(text, &section)) {
            self.tables.push(table);
        } else {
            self.strays.append(&mut table.faults);
        }
    }

    /// `piece` is a line with a key, and the lines up to the next one.
    fn entry(&mut self, text: &str, piece: Range<usize>, table: &mut Table) {
        let (line, rest) = first_line(text, piece.clone());
        let (found, rest, fault) = match (entries(text, piece.clone()), key_and_value(slice(text, &line))) {
            (Ok(found), _) => (found, 0..0, None),
            (Err(_), None) => (Vec::new(), piece, None),
            (Err(fault), Some((key, value))) => match entries(text, line.clone()) {
                Ok(found) => (found, rest, None),
                Err(_) if value.starts_with('[') || value.starts_with("'''") || value.starts_with("\"\"\"") => {
                    let value = format!("{value}\n{}", typing::plain(slice(text, &rest)));
                    (vec![guess(key, &value, line.start)], 0..0, Some(fault))
                }
                Err(fault) => (vec![guess(key, &value, line.start)], rest, Some(fault)),
            },
        };
        // A key that comes again most likely starts a rule whose header is lost.
        if let Some(again) = found.iter().find(|new| table.entries.iter().any(|old| old.key == new.key)) {
            let problem = format!("`{}` comes twice; each rule starts with `[[rule]]`", again.key);
            let next = Table { at: again.at, entries: Vec::new(), faults: vec![Fault { at: again.at, problem }] };
            self.tables.push(std::mem::replace(table, next));
        }
        table.entries.extend(found);
        table.faults.extend(fault);
        for line in pieces(text, rest, |_| true) {
            match entries(text, line.clone()) {
                Ok(_) => {}
                Err(fault) if objects(slice(text, &line)) => {
                    self.tables.push(Table { at: line.start, entries: Vec::new(), faults: vec![fault] });
                }
                Err(fault) => self.strays.push(fault),
            }
        }
    }
}

fn slice<'t>(text: &'t str, range: &Range<usize>) -> &'t str {
    text.get(range.clone()).unwrap_or_default()
}

fn first_line(text: &str, range: Range<usize>) -> (Range<usize>, Range<usize>) {
    let end = slice(text, &range).find('\n').map_or(range.end, |index| range.start + index + 1);
    (range.start..end, end..range.end)
}

/// Cuts `range` before each line that `starts` a piece.
fn pieces(text: &str, range: Range<usize>, starts: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let (mut pieces, mut at) = (Vec::<Range<usize>>::new(), range.start);
    for line in slice(text, &range).split_inclusive('\n') {
        match pieces.last_mut().filter(|_| !starts(line)) {
            Some(last) => last.end += line.len(),
            None => pieces.push(at..at + line.len()),
        }
        at += line.len();
    }
    pieces
}

fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with('#') { "" } else { line.split(" #").next().unwrap_or_default().trim() }
}

fn is_header(line: &str) -> bool {
    let line = typing::plain(line);
    let line = line.split('#').next().unwrap_or_default().trim();
    line.starts_with('[') && line.contains(char::is_alphabetic) && !line.contains([',', '=', '"', '\'', '/'])
}

fn header_fault(text: &str, header: Range<usize>) -> Option<Fault> {
    let (at, line) = (header.start, slice(text, &header));
    let unexpected = || Fault { at, problem: format!("expected `[[rule]]`, but found `{}`", without_comment(line)) };
    Table::all_of(line).is_none().then(|| entries(text, header).err().unwrap_or_else(unexpected))
}

/// Whether text that is no rule may have been meant as one.
fn objects(text: &str) -> bool {
    let text = typing::plain(text).to_lowercase();
    let mut words = text.lines().flat_map(|line| without_comment(line).split(|it: char| !it.is_alphabetic()));
    words.any(|word| ["deny", "ask", "effect"].contains(&word))
}

/// Of `key = value`, and of a rule's own key with a colon or with no sign.
fn key_and_value(line: &str) -> Option<(String, String)> {
    let line = typing::plain(line);
    let line = line.trim_start_matches([' ', '-', '"', '\'']);
    let (key, rest) = line.split_at_checked(line.find(|it: char| !it.is_alphanumeric() && !"_-.".contains(it))?)?;
    let unquoted = rest.strip_prefix(QUOTES).unwrap_or(rest).trim();
    let value = match unquoted.strip_prefix('=') {
        Some(value) => value,
        None if meant(key, KEYS).is_none() => return None,
        None => unquoted
            .strip_prefix(':')
            .or_else(|| rest.strip_prefix(' ').filter(|it| it.starts_with(['[', '"', '\''])))?,
    };
    (!key.is_empty()).then(|| (key.to_owned(), value.trim().to_owned()))
}

fn guess(key: String, value: &str, at: usize) -> KeyValue {
    let value = value.lines().map(without_comment).collect::<Vec<_>>().join("\n");
    let is_list = value.starts_with('[') || value.contains("\",") || value.contains("',");
    let inside = value.strip_prefix('[').map_or(&*value, |list| list.trim_end().trim_end_matches(']'));
    let texts = inside.split(QUOTES).map(|text| text.trim_matches([' ', ',', '\n']));
    let texts = texts.filter(|text| !text.trim_matches(['[', ']', ' ', ',', '\n']).is_empty());
    let items = texts.take(if is_list { usize::MAX } else { 1 }).map(|text| Item { value: text.into(), at });
    KeyValue { key, at, items: items.collect(), is_list, is_guessed: true }
}

fn entries(text: &str, range: Range<usize>) -> Result<Vec<KeyValue>, Fault> {
    let part = slice(text, &range).trim_end_matches('\n');
    let error = match DeTable::parse(part) {
        Ok(table) => return Ok(KeyValue::all_in(table.get_ref(), range.start)),
        Err(error) => error,
    };
    let at = error.span().unwrap_or_default().start.min(part.len());
    let (before, after) = part.split_at_checked(at).unwrap_or((part, ""));
    let (before, after) =
        (before.rsplit('\n').next().unwrap_or_default(), after.split('\n').next().unwrap_or_default());
    let problem = match typing::stand_in(after).or_else(|| typing::stand_in(before)) {
        _ if before.contains('\\') && before.contains('"') => {
            r"a backslash between double quotes; use single quotes, as in 'C:\Users'".to_owned()
        }
        Some(cause) => format!("{cause}; type the plain character in its place"),
        None => error.message().to_owned(),
    };
    Err(Fault { at: range.start + at, problem: format!("not valid TOML: {problem}") })
}
