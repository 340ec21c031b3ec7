//! Strings and a command's arguments, split as PowerShell's own tokenizer splits them.

use super::outline::Outline;
use crate::Span;

#[derive(Debug)]
pub struct Command {
    pub tokens: Vec<Token>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Token {
    /// `&`, or `.` where it `sources`.
    Call {
        sources: bool,
    },
    Word(Word),
    Parameter {
        name: String,
        takes_value: bool,
        span: Span,
    },
    Splat(Word),
    Verbatim(Word),
    Comma,
    /// The next word is its file.
    Redirect {
        takes_output: bool,
    },
}

#[derive(Debug, Default)]
pub struct Word {
    pub pieces: Vec<Piece>,
    pub quoted: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum Piece {
    Text(String),
    Variable(String),
    /// An expression, still to be parsed.
    Code(Span),
}

impl Word {
    pub fn is_literal(&self) -> bool {
        self.pieces.iter().all(|piece| matches!(piece, Piece::Text(_)))
    }

    fn push(&mut self, character: char) {
        match self.pieces.last_mut() {
            Some(Piece::Text(text)) => text.push(character),
            _ => self.pieces.push(Piece::Text(character.into())),
        }
    }
}

pub fn is_dash(character: char) -> bool {
    matches!(character, '-' | '–' | '—' | '―')
}

fn is_single_quote(character: char) -> bool {
    matches!(character, '\'' | '‘' | '’' | '‚' | '‛')
}

fn is_double_quote(character: char) -> bool {
    matches!(character, '"' | '“' | '”' | '„')
}

pub fn is_quote(character: char) -> bool {
    is_single_quote(character) || is_double_quote(character)
}

pub fn is_line_end(character: char) -> bool {
    character == '\n' || character == '\r'
}

pub fn is_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn ends_word(character: char) -> bool {
    character.is_whitespace() || "{}();,|&".contains(character)
}

impl Outline<'_> {
    pub fn command(&mut self) -> Command {
        let mut command = Command { tokens: Vec::new(), span: Span { start: self.at, end: self.at } };
        let sources = self.peek(1).is_some_and(|it| it.is_whitespace() || is_quote(it) || "$({".contains(it));
        if self.skip("&") || sources && self.skip(".") {
            command.tokens.push(Token::Call { sources: !self.text_since(command.span.start).starts_with('&') });
        }
        loop {
            command.span.end = self.at;
            self.blanks();
            match self.peek(0) {
                Some(next) if is_line_end(next) && matches!(command.tokens.last(), Some(Token::Comma)) => self.at += 1,
                Some(next) if !is_line_end(next) && !";|&)}".contains(next) => command.tokens.extend(self.token()),
                _ => break,
            }
        }
        self.at = command.span.end;
        command
    }

    /// The redirection operator that stands here, if one does.
    pub fn redirection(&self) -> Option<&str> {
        let stream = usize::from(self.rest().starts_with(['1', '2', '3', '4', '5', '6', '*']));
        let arrow = [">&1", ">&2", ">>", ">"]
            .iter()
            .find(|it| self.rest().get(stream..).is_some_and(|rest| rest.starts_with(**it)))?;
        self.rest().get(..stream + arrow.len())
    }

    fn token(&mut self) -> Option<Token> {
        let start = self.at;
        if let Some(operator) = self.redirection() {
            let token = (!operator.contains('&'))
                .then(|| Token::Redirect { takes_output: operator.starts_with(['>', '1', '*']) });
            self.at += operator.len();
            return token;
        }
        if self.skip(",") {
            return Some(Token::Comma);
        }
        if self.skip("--%") && self.peek(0).is_none_or(char::is_whitespace) {
            return Some(Token::Verbatim(self.verbatim()));
        }
        self.at = start;
        // `<` is reserved.
        self.is_broken |= self.peek(0) == Some('<');
        if let Some(token) = self.parameter().or_else(|| self.splat(start)) {
            return Some(token);
        }
        self.at = start;
        let word = self.operand().unwrap_or_else(|| {
            self.at = start;
            self.bare()
        });
        Some(Token::Word(word))
    }

    fn parameter(&mut self) -> Option<Token> {
        let start = self.at;
        self.take().filter(|it| is_dash(*it))?;
        self.peek(0).filter(|it| it.is_alphabetic() || "_?".contains(*it))?;
        let name = format!("-{}", self.take_while(|it| is_name(it) || "-?".contains(it)));
        let takes_value = self.skip(":");
        let span = Span { start, end: self.at };
        (takes_value || self.peek(0).is_none_or(ends_word)).then_some(Token::Parameter { name, takes_value, span })
    }

    fn splat(&mut self, start: usize) -> Option<Token> {
        self.at = start;
        self.peek(0).filter(|it| *it == '@' && self.peek(1).is_some_and(is_name))?;
        let pieces = vec![Piece::Variable(self.variable()?)];
        let word = Word { pieces, quoted: false, span: Span { start, end: self.at } };
        self.peek(0).is_none_or(ends_word).then_some(Token::Splat(word))
    }

    fn verbatim(&mut self) -> Word {
        let (start, mut is_quoted) = (self.at, false);
        while let Some(next) = self.peek(0).filter(|it| !is_line_end(*it)) {
            if !is_quoted && (next == '|' || self.rest().starts_with("&&")) {
                break;
            }
            is_quoted ^= is_double_quote(next);
            self.take();
        }
        let pieces = vec![Piece::Text(self.text_since(start).to_owned())];
        Word { pieces, quoted: true, span: Span { start, end: self.at } }
    }

    /// An argument that starts as an expression does. It ends with that expression, even if no space follows.
    fn operand(&mut self) -> Option<Word> {
        let start = self.at;
        let mut word = Word::default();
        match (self.peek(0)?, self.peek(1)) {
            _ if self.starts_string() => word = self.quoted(),
            ('(' | '{', _) | ('$' | '@', Some('(')) | ('@', Some('{')) => self.skip_brackets(),
            ('$', _) => {
                word.pieces.push(Piece::Variable(self.variable()?));
                let is_whole = self.peek(0).is_none_or(|it| ends_word(it) || "[>".contains(it));
                (is_whole || self.member_operator().is_some()).then_some(())?;
            }
            _ => return None,
        }
        let plain_end = self.at;
        while self.postfix() {}
        word.span = Span { start, end: self.at };
        if self.at > plain_end || word.pieces.is_empty() && !word.quoted {
            word = Word { pieces: vec![Piece::Code(word.span)], quoted: false, span: word.span };
        }
        Some(word)
    }

    fn member_operator(&self) -> Option<&'static str> {
        let starts_name = |it: char| is_name(it) || is_quote(it) || "$(".contains(it);
        [".", "::"]
            .into_iter()
            .find(|it| self.rest().strip_prefix(it).is_some_and(|name| name.starts_with(starts_name)))
    }

    fn postfix(&mut self) -> bool {
        let Some(operator) = self.member_operator() else {
            return self.rest().starts_with('[').then(|| self.skip_brackets()).is_some();
        };
        self.at += operator.len();
        if self.starts_string() {
            self.quoted();
        } else if self.rest().starts_with("$(") {
            self.skip_brackets();
        } else if !self.rest().starts_with('$') || self.variable().is_none() {
            self.take_while(is_name);
        }
        if self.rest().starts_with(['(', '{']) {
            self.skip_brackets();
        }
        true
    }

    pub fn name(&mut self, name: &str) -> Word {
        let span = Span { start: self.at, end: self.at + name.len() };
        self.at = span.end;
        Word { pieces: vec![Piece::Text(name.to_owned())], quoted: true, span }
    }

    /// A word that does not start with a quote. It can hold quotes, variables and `$( )`.
    pub fn bare(&mut self) -> Word {
        let (start, mut word) = (self.at, Word::default());
        while let Some(next) = self.peek(0).filter(|it| !ends_word(*it)) {
            if is_quote(next) { self.in_quotes(&mut word) } else { self.expandable(&mut word) }
        }
        Word { span: Span { start, end: self.at }, ..word }
    }

    pub fn starts_string(&self) -> bool {
        self.peek(usize::from(self.rest().starts_with('@'))).is_some_and(is_quote)
    }

    pub fn quoted(&mut self) -> Word {
        let (start, mut word) = (self.at, Word::default());
        if self.skip("@") {
            self.here_string(&mut word)
        } else {
            self.in_quotes(&mut word)
        }
        Word { quoted: true, span: Span { start, end: self.at }, ..word }
    }

    fn in_quotes(&mut self, word: &mut Word) {
        let expands = self.take().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        while let Some(next) = self.peek(0) {
            if closes(next) {
                self.take();
                if !self.peek(0).is_some_and(closes) {
                    return;
                }
            } else if expands {
                self.expandable(word);
                continue;
            }
            self.take().into_iter().for_each(|it| word.push(it));
        }
        self.is_broken = true;
    }

    fn here_string(&mut self, word: &mut Word) {
        let expands = self.take().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        self.take_while(|it| it.is_whitespace() && !is_line_end(it));
        self.is_broken |= !self.peek(0).is_some_and(is_line_end);
        let opening = self.at;
        while let Some(next) = self.peek(0) {
            let is_first = self.at == opening;
            if self.skip("\r\n") || self.skip("\n") || self.skip("\r") {
                if self.peek(0).is_some_and(closes) && self.peek(1) == Some('@') {
                    self.take();
                    return self.at += 1;
                }
                if !is_first {
                    word.push('\n');
                }
            } else if expands && !(next == '`' && self.peek(1).is_some_and(is_line_end)) {
                self.expandable(word);
            } else {
                self.take();
                word.push(next);
            }
        }
        self.is_broken = true;
    }

    /// One character, escape, variable or `$( )`.
    fn expandable(&mut self, word: &mut Word) {
        let start = self.at;
        if self.rest().starts_with("$(") {
            self.skip_brackets();
            return word.pieces.push(Piece::Code(Span { start, end: self.at }));
        }
        if let Some(name) = self.rest().starts_with('$').then(|| self.variable()).flatten() {
            return word.pieces.push(Piece::Variable(name));
        }
        self.at = start;
        match self.take() {
            Some('`') => word.push(self.escape()),
            other => other.into_iter().for_each(|it| word.push(it)),
        }
    }

    fn escape(&mut self) -> char {
        match self.take().unwrap_or('`') {
            '0' => '\0',
            'a' => '\x07',
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            'u' if self.skip("{") => {
                let code = u32::from_str_radix(self.take_while(|it| it.is_ascii_hexdigit()), 16).ok();
                let character = code.and_then(char::from_u32).filter(|_| self.skip("}"));
                self.is_broken |= character.is_none();
                character.unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            // `e is the escape character from version 6 on, and the letter before it. The letter can name a command.
            other => other,
        }
    }

    /// Reads the sigil and the name after it.
    pub fn variable(&mut self) -> Option<String> {
        self.take();
        let start = self.at;
        if self.skip("{") {
            let name = self.take_while(|it| it != '}');
            self.is_broken |= !self.skip("}") || name.contains(['`', '{']);
            return Some(name.to_lowercase());
        }
        if !(self.skip("$") || self.skip("^") || self.skip("?")) {
            while !self.take_while(|it| is_name(it) || it == '?').is_empty() && !self.rest().starts_with("::") {
                self.skip(":");
            }
        }
        Some(self.text_since(start).to_lowercase()).filter(|name| !name.is_empty())
    }
}
