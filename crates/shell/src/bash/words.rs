//! Lowers words. Literal text is read from the source, as the parser removes some escapes and leaves others.

use shuck_ast as ast;

use super::{Source, braces};
use crate::{Limit, Node, Part, Word};

const MAX_BRACE_WORDS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Bare,
    /// Unquoted, yet spaces and operators are text: inside `${ }`, a pattern or a regex.
    Operand,
    Double,
    Heredoc,
}

impl Quoting {
    pub(super) fn is_quoted(self) -> bool {
        matches!(self, Self::Double | Self::Heredoc)
    }
}

impl Source<'_> {
    /// Words in a place where braces expand.
    pub(super) fn words<'w>(self, words: impl IntoIterator<Item = &'w ast::Word>) -> Vec<Word> {
        let words = words.into_iter();
        let mut lowered = Vec::with_capacity(words.size_hint().0);
        for word in words.map(|word| self.word(word)) {
            if braces::may_expand(&word) {
                lowered.extend(self.expanded(&word));
            } else {
                lowered.push(word);
            }
        }
        lowered
    }

    fn expanded(self, word: &Word) -> Vec<Word> {
        let room = MAX_BRACE_WORDS.saturating_sub(self.budget.words.get());
        let words = braces::expand(word, room).unwrap_or_else(|| {
            self.exceed(Limit::Expansion);
            Vec::new()
        });
        self.budget.words.set(self.budget.words.get() + words.len().saturating_sub(1));
        words
    }

    pub(super) fn word(self, word: &ast::Word) -> Word {
        self.word_in(word, Quoting::Bare)
    }

    pub(super) fn word_in(self, word: &ast::Word, quoting: Quoting) -> Word {
        if quoting == Quoting::Bare && self.is_cut_short(word.span) {
            self.budget.cut_word.set(true);
        }
        // Among arguments, the parser drops an array that is not closed, and all that follows it.
        let around = self.text.split_at_checked(word.span.end.offset());
        if around.is_some_and(|(before, after)| before.ends_with('=') && after.starts_with('(')) {
            self.budget.misread_lines.set(true);
        }
        let mut parts = Vec::with_capacity(word.parts.len());
        self.parts(&word.parts, word.span.start.offset()..word.span.end.offset(), quoting, &mut parts);
        if parts.iter().any(is_hidden) && self.slice(word.span).is_none_or(|raw| raw.contains('{')) {
            self.budget.misread_braces.set(true);
        }
        if parts.is_empty() {
            parts.push(Part::Text { text: String::new(), quoted: true });
        }
        Word { parts, span: self.span(word.span) }
    }

    /// The parser ends a word that starts with `{` at the first quote, escape or parenthesis, and one that starts with
    /// `}` or `]` at once.
    fn is_cut_short(self, span: ast::Span) -> bool {
        let Some(raw) = self.slice(span).filter(|raw| raw.starts_with(['{', '}', ']'])) else { return false };
        let next = self.text.get(span.end.offset()..).and_then(|rest| rest.chars().next());
        raw.ends_with('\\') || next.is_some_and(|next| !" \t\r\n;&|<>)`".contains(next))
    }

    /// The nodes must cover `range`, or the parser has dropped something that the shell would see.
    fn parts(self, nodes: &[ast::WordPartNode], range: std::ops::Range<usize>, quoting: Quoting, out: &mut Vec<Part>) {
        let mut covered = range.start;
        for node in nodes.iter().filter(|node| node.span.start != node.span.end) {
            self.gap(covered..node.span.start.offset(), node.span, out);
            self.part(node, quoting, out);
            covered = node.span.end.offset();
        }
        let last = nodes.last().map(|node| node.span).unwrap_or_default();
        self.gap(covered..range.end, last, out);
    }

    fn gap(self, range: std::ops::Range<usize>, near: ast::Span, out: &mut Vec<Part>) {
        if !self.is_empty_to_the_shell(range.clone()) {
            out.push(self.hidden(self.text.get(range).unwrap_or_default(), near));
        }
    }

    /// Whether it holds nothing but backslashes that continue a line.
    pub(super) fn is_empty_to_the_shell(self, range: std::ops::Range<usize>) -> bool {
        self.text.get(range).is_some_and(|text| text.as_bytes().chunks(2).all(|pair| pair == b"\\\n"))
    }

    fn part(self, node: &ast::WordPartNode, quoting: Quoting, out: &mut Vec<Part>) {
        let Some(raw) = self.slice(node.span) else { return out.push(self.hidden("", node.span)) };
        let quoted = quoting.is_quoted();
        match &node.kind {
            ast::WordPart::Literal(_) => self.literal(raw, node.span, quoting, out),
            // Inside `"${x:-'...'}"` single quotes are ordinary characters.
            ast::WordPart::SingleQuoted { .. } if quoted => self.literal(raw, node.span, quoting, out),
            ast::WordPart::SingleQuoted { value, .. } => {
                // `$'a\0b'` ends at the NUL.
                let text = value.slice(self.text).split('\0').next().unwrap_or_default();
                out.push(Part::Text { text: text.to_owned(), quoted: true });
            }
            ast::WordPart::DoubleQuoted { parts, dollar } => {
                let inner = node.span.start.offset() + 1 + usize::from(*dollar)..node.span.end.offset() - 1;
                if inner.is_empty() {
                    out.push(Part::Text { text: String::new(), quoted: true });
                }
                self.parts(parts, inner, Quoting::Double, out);
            }
            ast::WordPart::Variable(name) => out.push(self.variable(name, node.span, quoted)),
            ast::WordPart::CommandSubstitution { body, .. } => out.push(self.substitution(body, node.span, quoting)),
            ast::WordPart::ProcessSubstitution { body, is_input } => {
                out.push(Part::Process { body: Box::new(self.enclosed(body, node.span)), writes: !is_input });
            }
            ast::WordPart::ArithmeticExpansion { expression_ast, .. } => {
                out.push(self.arithmetic(expression_ast.as_deref(), node.span));
            }
            ast::WordPart::Parameter(parameter) => out.push(self.parameter(parameter, quoting)),
            _ => out.push(self.hidden(raw, node.span)),
        }
    }

    /// The parser leaves quotes in a literal where they stand inside braces.
    pub(super) fn literal(self, raw: &str, span: ast::Span, outer: Quoting, out: &mut Vec<Part>) {
        if raw.bytes().all(|byte| is_text(byte, outer)) {
            return push_text(out, raw.to_owned(), outer.is_quoted());
        }
        let mut quoting = outer;
        let mut text = String::with_capacity(raw.len());
        let mut characters = raw.chars().peekable();
        while let Some(character) = characters.next() {
            match (character, characters.peek().copied()) {
                ('\\', Some('\n')) => drop(characters.next()),
                ('\\', Some(_)) if !quoting.is_quoted() => {
                    push_text(out, std::mem::take(&mut text), false);
                    push_text(out, characters.next().into_iter().collect(), true);
                }
                ('\\', Some('$' | '`' | '\\')) => text.extend(characters.next()),
                ('\\', Some('"')) if quoting == Quoting::Double => text.extend(characters.next()),
                ('\'', _) if !quoting.is_quoted() && characters.clone().any(|it| it == '\'') => {
                    push_text(out, std::mem::take(&mut text), false);
                    push_text(out, characters.by_ref().take_while(|it| *it != '\'').collect(), true);
                }
                ('"', _) if !outer.is_quoted() => {
                    push_text(out, std::mem::take(&mut text), quoting.is_quoted());
                    quoting = if quoting == outer { Quoting::Double } else { outer };
                }
                (_, next) if is_syntax(character, next, quoting) => return out.push(self.hidden(raw, span)),
                _ => text.push(character),
            }
        }
        push_text(out, text, quoting.is_quoted());
        if quoting != outer {
            out.push(self.hidden(raw, span));
        }
    }

    pub(super) fn pattern(self, pattern: &ast::Pattern) -> Word {
        let mut parts = Vec::new();
        for node in &pattern.parts {
            match &node.kind {
                ast::PatternPart::Word(word) => parts.extend(self.word_in(word, Quoting::Operand).parts),
                ast::PatternPart::Group { patterns, .. } => {
                    push_text(&mut parts, "*".to_owned(), false);
                    parts.extend(patterns.iter().flat_map(|inner| self.pattern(inner).parts));
                }
                _ => self.literal(self.slice(node.span).unwrap_or("`"), node.span, Quoting::Operand, &mut parts),
            }
        }
        Word { parts, span: self.span(pattern.span) }
    }

    pub(super) fn substitution(self, body: &ast::StmtSeq, span: ast::Span, quoting: Quoting) -> Part {
        let backticked = self.slice(span).and_then(|raw| raw.strip_prefix('`')?.strip_suffix('`'));
        let body = match backticked {
            Some(inner) => self.nested(&unescape_backticks(inner, quoting), self.span(span)),
            None => self.enclosed(body, span),
        };
        Part::Substitution { body: Box::new(body), quoted: quoting.is_quoted() }
    }

    /// The body of `$( )` or `<( )`. One that does not parse comes out of the parser empty.
    fn enclosed(self, body: &ast::StmtSeq, span: ast::Span) -> Node {
        // In `$(#)` the parser misses the comment, and takes its parenthesis for the end.
        if self.slice(span).and_then(|raw| raw.get(2..)).is_some_and(|inner| inner.starts_with('#')) {
            self.budget.misread_lines.set(true);
        }
        if !body.stmts.is_empty() {
            return self.sequence(body);
        }
        match self.slice(span).and_then(|raw| raw.get(2..)?.strip_suffix(')')) {
            Some(inner) => self.nested(inner, self.span(span)),
            None => self.unparsed(span, Vec::new()),
        }
    }

    /// Stands for source that the parser did not take apart, with the code that seems to be in it.
    pub(super) fn hidden(self, raw: &str, span: ast::Span) -> Part {
        let between = |open, close| raw.split_once(open)?.1.rsplit_once(close).map(|(inner, _)| inner);
        let code = between("$(", ')').or_else(|| between("`", '`')).or_else(|| between("<(", ')'));
        let readable = code.map(|code| self.nested(code, self.span(span))).into_iter().collect();
        Part::Substitution { body: Box::new(self.unparsed(span, readable)), quoted: false }
    }
}

pub(super) fn is_hidden(part: &Part) -> bool {
    matches!(part, Part::Substitution { body, .. } if matches!(**body, Node::Unparsed { .. }))
}

/// Whether a byte is sure to be text, whatever stands around it.
fn is_text(byte: u8, quoting: Quoting) -> bool {
    match byte {
        b'\\' | b'$' | b'`' => false,
        b'\'' | b'"' | b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')' => quoting.is_quoted(),
        _ => true,
    }
}

/// Whether the shell would act on a character that the parser took for text.
fn is_syntax(character: char, next: Option<char>, quoting: Quoting) -> bool {
    match character {
        '`' => true,
        '$' if matches!(next, Some('\'' | '"')) => !quoting.is_quoted(),
        '$' => next.is_some_and(|next| next.is_ascii_alphanumeric() || "({[_@*".contains(next)),
        '\'' => !quoting.is_quoted(),
        '<' | '>' if quoting == Quoting::Operand => next == Some('('),
        ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')' => quoting == Quoting::Bare,
        _ => false,
    }
}

pub(super) fn push_text(parts: &mut Vec<Part>, text: String, quoted: bool) {
    match parts.last_mut() {
        _ if text.is_empty() => {}
        Some(Part::Text { text: last, quoted: same }) if *same == quoted => last.push_str(&text),
        _ => parts.push(Part::Text { text, quoted }),
    }
}

fn unescape_backticks(inner: &str, quoting: Quoting) -> String {
    let is_escapable = |next: &char| "$`\\".contains(*next) || *next == '"' && quoting == Quoting::Double;
    let mut characters = inner.chars().peekable();
    let mut text = String::with_capacity(inner.len());
    while let Some(character) = characters.next() {
        text.push(if character == '\\' { characters.next_if(is_escapable).unwrap_or('\\') } else { character });
    }
    text
}
