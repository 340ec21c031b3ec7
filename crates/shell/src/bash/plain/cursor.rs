//! A place in plain text, and the small steps that move it on.

use crate::Span;

/// Where one of these follows, a word has surely ended.
const WORD_ENDS: [char; 7] = [' ', '\t', '\n', ';', '|', '&', ')'];

#[derive(Clone)]
pub(super) struct Cursor<'t> {
    text: &'t str,
    at: usize,
    /// It stops at the end of a line that has a heredoc, so that nothing reads on into the body.
    rest: &'t str,
    /// Where the text goes on after that heredoc.
    after_heredoc: Option<usize>,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0, rest: text, after_heredoc: None }
    }

    pub fn at(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'t str {
        self.rest
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span { start, end: self.at }
    }

    pub fn is_at_word_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(WORD_ENDS)
    }

    /// Where a word may start, so that `#` starts a comment.
    pub fn is_at_line_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(['\n', '#'])
    }

    pub fn is_at_word(&self, word: &str) -> bool {
        self.rest.strip_prefix(word).is_some_and(|after| after.is_empty() || after.starts_with(WORD_ENDS))
    }

    pub fn is_before_heredoc(&self) -> bool {
        self.after_heredoc.is_some()
    }

    pub fn take(&mut self, token: &str) -> bool {
        self.rest.starts_with(token) && self.advance(token.len()).is_some()
    }

    pub fn take_any<T: Copy>(&mut self, tokens: &[(&str, T)]) -> Option<T> {
        tokens.iter().find(|(token, _)| self.take(token)).map(|(_, meaning)| *meaning)
    }

    /// With the blanks after it.
    pub fn take_word(&mut self, word: &str) -> bool {
        let is_taken = self.is_at_word(word) && self.take(word);
        if is_taken {
            self.skip_blanks();
        }
        is_taken
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'t str {
        self.advance(self.rest.bytes().take_while(|byte| is_wanted(*byte)).count()).unwrap_or_default()
    }

    /// That of a variable.
    pub fn name(&mut self) -> Option<&'t str> {
        let starts = self.rest.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_');
        starts.then(|| self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
    }

    pub fn advance(&mut self, bytes: usize) -> Option<&'t str> {
        let (taken, rest) = self.rest.split_at_checked(bytes)?;
        (self.at, self.rest) = (self.at + bytes, rest);
        Some(taken)
    }

    /// Also passes a backslash between blanks that continues the line.
    pub fn skip_blanks(&mut self) {
        while !self.take_while(|byte| byte == b' ' || byte == b'\t').is_empty() && self.take("\\\n") {}
    }

    /// Passes blank lines, comments, and the body of a heredoc.
    pub fn skip_lines(&mut self) {
        loop {
            self.skip_blanks();
            if self.take("#") {
                self.take_while(|byte| byte != b'\n');
            }
            if let Some(after) = self.after_heredoc.take_if(|_| self.rest.is_empty()) {
                (self.at, self.rest) = (after, self.text.get(after..).unwrap_or_default());
            }
            if !self.take("\n") {
                return;
            }
        }
    }

    /// Cuts out the lines that follow this one, up to the delimiter. Where a line only starts with that, shells differ.
    pub fn heredoc(&mut self, delimiter: &str) -> Option<Self> {
        let (line, later) = self.rest.split_once('\n').filter(|_| !self.is_before_heredoc())?;
        let length = later.split_inclusive('\n').take_while(|it| !it.starts_with(delimiter)).map(str::len).sum();
        let (body, closing) = later.split_at_checked(length)?;
        closing.split('\n').next().filter(|last| *last == delimiter)?;
        let start = self.at + line.len() + 1;
        (self.rest, self.after_heredoc) = (line, Some(start + length + delimiter.len()));
        // No heredoc or substitution may start in the body, as if it too were before one.
        Some(Self { at: start, rest: body, ..*self })
    }
}
