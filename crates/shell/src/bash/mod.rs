//! Bash. Text that is not [plain] is read by shuck-parser, behind a fence.
//!
//! The parser can be slow on nested input, and can report a clean parse while leaving code as text. So large input
//! gets a deadline, and the lowering checks each word against its source.

mod braces;
mod commands;
mod expansions;
mod heredocs;
mod plain;
mod redirects;
mod words;

use std::cell::Cell;

use shuck_parser::parser::{ParseResult, Parser};
use shuck_parser::{ShellDialect, ShellProfile};

use crate::{Deadline, Limit, Node, Span, run_before};

const MAX_NESTING: usize = 24;
const MAX_PARSER_STEPS: usize = 200_000;

/// In `${(${(…` the parser recurses past its own bounds, 10 KB at a time, and a full stack would end the process.
const MAX_PARAMETERS: usize = 4_000;

/// The parser can take twice as long for each one more of these.
const OPENERS: [u8; 4] = *b"({[`";

/// Parses `text` as `bash -c` would. What does not parse comes back as [`Node::Unparsed`].
pub fn parse_bash(text: &str, deadline: &Deadline) -> Result<Node, Limit> {
    if let Some(node) = plain::parse(text) {
        return Ok(node);
    } else if is_quick(text) {
        return parse_here(text, deadline);
    }
    let text = text.to_owned();
    run_before(deadline, move |deadline| parse_here(&text, deadline)).unwrap_or(Err(Limit::Time))
}

/// Whether the text parses in milliseconds on a small stack, and so is not worth a thread.
fn is_quick(text: &str) -> bool {
    let openers = || text.bytes().filter(|byte| OPENERS.contains(byte)).count();
    match text.len() {
        0..=1024 => openers() <= 8,
        1025..=4096 => openers() <= 4,
        _ => false,
    }
}

fn parse_here(text: &str, deadline: &Deadline) -> Result<Node, Limit> {
    let (words, exceeded, misread_braces, cut_word, misread_lines) = Default::default();
    let budget = Budget { deadline, words, exceeded, misread_braces, cut_word, misread_lines };
    let node = Source { text, stands_at: None, depth: 0, budget: &budget }.script();
    budget.exceeded.get().map_or(Ok(node), Err)
}

struct Budget<'a> {
    deadline: &'a Deadline,
    /// How many words brace expansion has made.
    words: Cell<usize>,
    exceeded: Cell<Option<Limit>>,
    /// The parser took `{a; b}` for one word, where the shell sees two commands.
    misread_braces: Cell<bool>,
    /// The parser took `{a,b}"c"` or `]a` for two words, where the shell sees one.
    cut_word: Cell<bool>,
    /// The parser may have read the lines of a heredoc, a substitution or an array otherwise than the shell does.
    misread_lines: Cell<bool>,
}

/// Text that is being lowered into the syntax model.
#[derive(Clone, Copy)]
struct Source<'a> {
    text: &'a str,
    /// For text cut out of another, the span that all its nodes take.
    stands_at: Option<Span>,
    depth: usize,
    budget: &'a Budget<'a>,
}

impl Source<'_> {
    fn script(self) -> Node {
        let Some(parsed) = self.parse() else { return Node::Sequence(Vec::new()) };
        let body = self.sequence(&parsed.file.body);
        let respelled = self.respelled(parsed.is_ok());
        // A NUL ends the text for the shell but not for the parser.
        if parsed.is_ok() && respelled.is_empty() && !self.text.contains('\0') && !self.budget.misread_lines.get() {
            return body;
        }
        let span = self.stands_at.unwrap_or(Span { start: 0, end: self.text.len() });
        let mut readable = vec![body];
        readable.extend(respelled.iter().map(|text| self.nested(text, span)));
        if self.text.trim_end().contains('\n') {
            readable.push(self.line_by_line());
        }
        Node::Unparsed { span, readable }
    }

    /// The text spelled so that the parser reads it as the shell does, once for each known difference that it shows.
    fn respelled(self, is_clean: bool) -> Vec<String> {
        let Self { text, depth, budget, .. } = self;
        // An open brace can take the end of its group with it, and then no word is left to show the fault.
        let may_have_swallowed = !is_clean && text.contains('{');
        let respellings = [
            text.contains("$\\\n").then(|| text.replace("\\\n", "")),
            (depth == 0 && (budget.misread_braces.get() || may_have_swallowed)).then(|| braces::escaped(text)),
            (depth == 0 && budget.cut_word.get()).then(|| braces::kept_whole(text)),
            // Only in a process substitution does the parser take a `case` pattern's parenthesis for the end.
            (!is_clean && (text.contains("<(") || text.contains(">(")))
                .then(|| text.replace("<(", " $(").replace(">(", " $(")),
        ];
        respellings.into_iter().flatten().collect()
    }

    fn line_by_line(self) -> Node {
        let mut start = 0;
        let lines = self.text.split_inclusive('\n').filter_map(|text| {
            let span = Span { start, end: start + text.trim_end().len() };
            start += text.len();
            let line = Source { text, stands_at: Some(self.stands_at.unwrap_or(span)), ..self };
            Some(line.sequence(&line.parse()?.file.body))
        });
        Node::Sequence(lines.collect())
    }

    /// Parses text that the parser left unread, such as the body of backticks.
    fn nested(self, text: &str, span: Span) -> Node {
        Source { text, stands_at: Some(span), depth: self.depth + 1, ..self }.script()
    }

    fn parse(self) -> Option<ParseResult> {
        let has_too_many = |mark| self.text.matches(mark).nth(MAX_PARAMETERS).is_some();
        if self.depth > MAX_NESTING {
            self.exceed(Limit::Nesting);
        } else if self.text.len() > MAX_PARAMETERS && ['$', '{'].into_iter().all(has_too_many) {
            self.exceed(Limit::Expansion);
        } else if self.budget.deadline.is_past() {
            self.exceed(Limit::Time);
        }
        if self.budget.exceeded.get().is_some() {
            return None;
        }
        let profile = ShellProfile::native(ShellDialect::Bash);
        let parsed = Parser::with_limits_and_profile(self.text, MAX_NESTING, MAX_PARSER_STEPS, profile).parse();
        // The parser tells its limits from syntax errors only in words.
        let errors = parsed.terminal_error.iter().map(ToString::to_string);
        for message in errors.chain(parsed.diagnostics.iter().map(|diagnostic| diagnostic.message.clone())) {
            if message.contains("nesting too deep") {
                self.exceed(Limit::Nesting);
            } else if message.contains("fuel exhausted") {
                self.exceed(Limit::Expansion);
            }
        }
        self.budget.exceeded.get().is_none().then_some(parsed)
    }

    fn exceed(self, limit: Limit) {
        self.budget.exceeded.set(self.budget.exceeded.get().or(Some(limit)));
    }

    fn span(self, span: shuck_ast::Span) -> Span {
        // Where the text breaks off, the parser can count past its end.
        let within = |position: shuck_ast::Position| position.offset().min(self.text.len());
        self.stands_at.unwrap_or(Span { start: within(span.start), end: within(span.end) })
    }
}

impl<'a> Source<'a> {
    fn slice(self, span: shuck_ast::Span) -> Option<&'a str> {
        self.text.get(span.start.offset()..span.end.offset())
    }
}
