//! Finds the dangerous line within a script that a command hands to another program.
//!
//! The policy places such a danger at the whole script. Here statements are misspelt, and the command is assessed
//! again, until the one is found without which there is no danger. That holds for any language, quoting and depth.

use std::ops::Range;
use std::time::{Duration, Instant};

use warrant_policy::{Action, Assessment, Reason, Risk, Span, ToolCall};

/// Past this, the whole script is marked.
const PATIENCE: Duration = Duration::from_secs(2);

/// Misspelling these would break the statements around them.
const KEYWORDS: &str = "if then else elif fi for while until do done case esac in function def class import from as \
                        with try except finally return lambda and or not is const let var new await async of catch";

/// The assessment, with each danger placed at the statements that it comes from.
pub(super) fn pinpointed(
    call: &ToolCall,
    assessment: &Assessment,
    assess: impl Fn(&ToolCall) -> Assessment,
) -> Assessment {
    let Action::Shell(command) = &call.action else { return assessment.clone() };
    let reasons_in = |text: String| {
        let mut changed = call.clone();
        if let Action::Shell(command) = &mut changed.action {
            command.text = text;
        }
        assess(&changed).reasons
    };
    let search = Search::new(&command.text, &reasons_in);
    let placed = |reason: &Reason| match search.places_of(reason) {
        Some(spans) => spans.into_iter().map(|span| Reason { span: Some(span), ..reason.clone() }).collect(),
        None => vec![reason.clone()],
    };
    Assessment { reasons: assessment.reasons.iter().flat_map(placed).collect(), ..assessment.clone() }
}

struct Search<'a> {
    text: &'a str,
    /// In bytes. A separator within quotes counts too, as the quotes may hold a script.
    statements: Vec<Range<usize>>,
    /// The words that end here-documents.
    delimiters: Vec<&'a str>,
    reasons_in: &'a dyn Fn(String) -> Vec<Reason>,
    deadline: Instant,
}

impl<'a> Search<'a> {
    fn new(text: &'a str, reasons_in: &'a dyn Fn(String) -> Vec<Reason>) -> Self {
        let pieces = text.split(['\n', ';', '&', '|']).flat_map(|piece| piece.split("\\n")).map(str::trim);
        let statements = pieces.filter(|piece| words(piece).next().is_some()).map(|it| range_in(text, it)).collect();
        let delimiters = text.split("<<").skip(1).filter_map(|rest| words(rest).next()).collect();
        Self { text, statements, delimiters, reasons_in, deadline: Instant::now() + PATIENCE }
    }

    /// `None` if the reason's own place is the best that is known.
    fn places_of(&self, reason: &Reason) -> Option<Vec<Span>> {
        let span = reason.span.filter(|_| reason.risk == Risk::Dangerous && self.statements.len() > 1)?;
        let place = self.byte_at(span.start)..self.byte_at(span.end);
        let overlaps = |statement: &Range<usize>| statement.start < place.end && place.start < statement.end;
        let is_one_statement = self.statements.iter().filter(|it| overlaps(it)).count() == 1;
        if is_one_statement && self.names(&place, reason) {
            return None;
        }
        let culprits = self.culprits(reason)?;
        let parts = culprits.into_iter().filter_map(|index| self.statements.get(index)).map(|statement| {
            let is_placed = is_one_statement && overlaps(statement);
            if is_placed {
                span
            } else {
                Span { start: self.unit_at(statement.start), end: self.unit_at(statement.end) }
            }
        });
        Some(parts.collect())
    }

    /// The statements that complete the danger. Where one only calls a function or a script, the line in that too.
    fn culprits(&self, reason: &Reason) -> Option<Vec<usize>> {
        let (mut last_ones, mut earlier_ones) = (Vec::new(), Vec::new());
        let names = |index: usize| self.statements.get(index).is_some_and(|it| self.names(it, reason));
        while last_ones.is_empty() || self.persists(reason, |index| last_ones.contains(&index))? {
            let (mut safe, mut dangerous) = (0, self.statements.len());
            while dangerous - safe > 1 {
                let middle = safe.midpoint(dangerous);
                let persists = self.persists(reason, |index| index >= middle || last_ones.contains(&index))?;
                *(if persists { &mut dangerous } else { &mut safe }) = middle;
            }
            if last_ones.contains(&safe) {
                return None;
            }
            for earlier in (0..safe).filter(|&earlier| !names(safe) && names(earlier)) {
                if !self.persists(reason, |index| index > safe || index == earlier || last_ones.contains(&index))? {
                    earlier_ones.push(earlier);
                }
            }
            last_ones.push(safe);
        }
        Some([last_ones, earlier_ones].concat())
    }

    /// Whether the command has the reason with these statements misspelt. `None` once the time is up.
    fn persists(&self, reason: &Reason, is_misspelt: impl Fn(usize) -> bool) -> Option<bool> {
        let is_syntax = |word: &str| self.delimiters.contains(&word) || KEYWORDS.split(' ').any(|it| it == word);
        let (mut text, mut copied) = (String::new(), 0);
        for (_, statement) in self.statements.iter().enumerate().filter(|(index, _)| is_misspelt(*index)) {
            for word in words(self.text.get(statement.clone())?).filter(|word| !is_syntax(word)) {
                let end = range_in(self.text, word).end;
                text.extend([self.text.get(copied..end)?, "q"]);
                copied = end;
            }
        }
        text.push_str(self.text.get(copied..)?);
        let is_same = |other: &Reason| other.rule == reason.rule && subject(other) == subject(reason);
        (Instant::now() < self.deadline).then(|| (self.reasons_in)(text).iter().any(is_same))
    }

    fn names(&self, place: &Range<usize>, reason: &Reason) -> bool {
        let text = self.text.get(place.clone()).unwrap_or_default();
        words(subject(reason)).last().is_none_or(|word| text.contains(word))
    }

    /// Spans count UTF-16 units.
    fn unit_at(&self, byte: usize) -> usize {
        self.text.get(..byte).unwrap_or_default().encode_utf16().count()
    }

    fn byte_at(&self, unit: usize) -> usize {
        let bytes = self.text.char_indices().flat_map(|(byte, it)| std::iter::repeat_n(byte, it.len_utf16()));
        bytes.into_iter().nth(unit).unwrap_or(self.text.len())
    }
}

/// Without the list of what would be lost, which depends on the other statements.
fn subject(reason: &Reason) -> &str {
    reason.subject.split(": ").next().unwrap_or_default()
}

/// A single letter can be syntax, as in Python's `f"…"`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|word| word.len() > 1 && word.starts_with(char::is_alphabetic))
}

/// `part` is a slice of `text`.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
