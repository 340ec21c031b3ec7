//! Finds the commands, strings and comments, and writes a copy of the text with a placeholder for each.

use std::ops::Range;

use super::MAX_NESTING;
use super::words::{Command, Word, ends_word, is_dash, is_line_end, is_name, is_quote};
use crate::{Deadline, Limit};

const KEYWORDS: &[&str] = &[
    "if", "elseif", "else", "switch", "foreach", "for", "while", "do", "until", "try", "catch", "finally", "trap",
    "function", "filter", "param", "begin", "process", "end", "return", "throw", "exit", "break", "continue",
];

pub struct Outline<'a> {
    /// The text up to the end of the stretch.
    text: &'a str,
    pub start: usize,
    pub at: usize,
    depth: usize,
    /// The stretch, byte for byte, then an empty statement: the grammar wants at least one.
    pub masked: Vec<u8>,
    /// In order. Those inside another are left for when that one is read.
    pub commands: Vec<Command>,
    pub strings: Vec<Word>,
    /// The `;` and line ends between the outermost statements.
    pub breaks: Vec<usize>,
    pub is_broken: bool,
    /// Once it is set, the rest of the text reads as empty.
    pub exceeded: Option<Limit>,
    deadline: &'a Deadline,
}

/// What a bare word means between a pair of brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inside {
    Statements,
    Table,
    Switch,
}

/// What came last.
#[derive(Clone, Copy, PartialEq, Eq)]
enum After {
    Operator,
    Pipe,
    Operand,
    Block,
    Type,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str, range: Range<usize>, deadline: &'a Deadline) -> Self {
        let stretch = text.get(range.clone()).unwrap_or_default();
        let mut outline = Self {
            text: text.get(..range.end).unwrap_or_default(),
            start: range.start,
            at: range.start,
            depth: 0,
            masked: [stretch.as_bytes(), b"\n;"].concat(),
            commands: Vec::new(),
            strings: Vec::new(),
            breaks: Vec::new(),
            is_broken: stretch.contains('\0'),
            exceeded: None,
            deadline,
        };
        outline.code(None, Inside::Statements);
        outline
    }

    pub fn end(&self) -> usize {
        self.text.len()
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).filter(|_| self.exceeded.is_none()).unwrap_or_default()
    }

    pub fn text_since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    pub fn peek(&self, ahead: usize) -> Option<char> {
        self.rest().chars().nth(ahead)
    }

    pub fn take(&mut self) -> Option<char> {
        self.peek(0).inspect(|character| self.at += character.len_utf8())
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let taken = self.rest().split(|it| !is_wanted(it)).next().unwrap_or_default();
        self.at += taken.len();
        taken
    }

    pub fn skip(&mut self, expected: &str) -> bool {
        let is_there = self.rest().starts_with(expected);
        self.at += if is_there { expected.len() } else { 0 };
        is_there
    }

    /// Replaces what was read since `from` with `first`, then `filler`, then `last`.
    fn mask(&mut self, from: usize, first: &str, filler: u8, last: &str) {
        let Some(bytes) = self.masked.get_mut(from - self.start..self.at - self.start) else { return };
        bytes.fill(filler);
        bytes.iter_mut().zip(first.bytes()).for_each(|(byte, new)| *byte = new);
        bytes.iter_mut().rev().zip(last.bytes().rev()).for_each(|(byte, new)| *byte = new);
    }

    /// Skips spaces, comments and escaped line ends.
    pub fn blanks(&mut self) {
        // Every token comes by here.
        if self.deadline.is_past() {
            self.exceeded.get_or_insert(Limit::Time);
        }
        loop {
            let from = self.at;
            self.take_while(|it| it.is_whitespace() && !is_line_end(it));
            if self.skip("<#") {
                let length = self.rest().find("#>");
                self.is_broken |= length.is_none();
                self.at += length.map_or(self.rest().len(), |length| length + 2);
            } else if self.skip("#") {
                self.take_while(|it| !is_line_end(it));
            } else if !self.skip("`\r\n") && self.peek(0) == Some('`') && self.peek(1).is_some_and(char::is_whitespace)
            {
                self.take();
                self.take();
            }
            if self.at == from {
                return;
            }
            self.mask(from, "", b' ', "");
        }
    }

    /// Skips a pair of brackets inside a command or a string.
    pub fn skip_brackets(&mut self) {
        let (commands, strings) = (self.commands.len(), self.strings.len());
        self.brackets(Inside::Statements);
        self.commands.truncate(commands);
        self.strings.truncate(strings);
    }

    fn brackets(&mut self, inside: Inside) {
        let inside = if self.rest().starts_with("@{") { Inside::Table } else { inside };
        self.take_while(|it| it == '$' || it == '@');
        let closer = match self.take() {
            Some('(') => ')',
            Some('[') => ']',
            _ => '}',
        };
        self.depth += 1;
        if self.depth > MAX_NESTING {
            self.exceeded = Some(Limit::Nesting);
        }
        self.code(Some(closer), inside);
        self.depth -= 1;
    }

    /// Reads statements, up to and with `closer`.
    fn code(&mut self, closer: Option<char>, inside: Inside) {
        let (mut after, mut next_block) = (After::Operator, Inside::Statements);
        // The grammar takes a line end for the end of the statement even where PowerShell reads on.
        let mut reads_on = true;
        loop {
            self.blanks();
            let from = self.at;
            let Some(first) = self.peek(0) else { return self.is_broken |= closer.is_some() };
            if Some(first) == closer {
                return self.at += 1;
            }
            if first == ';' || is_line_end(first) {
                self.at += 1;
                self.take_while(|it| first != ';' && it.is_whitespace());
                let is_param = self.rest().get(..5).is_some_and(|next| next.eq_ignore_ascii_case("param"));
                let is_attributed = after == After::Type && (is_param || self.rest().starts_with('['));
                if first != ';' && (reads_on || is_attributed || self.rest().starts_with(['|', ')'])) {
                    self.mask(from, "", b' ', "");
                    continue;
                }
                self.mask(from, if first == ';' { ";" } else { "\n" }, b' ', "");
                self.breaks.extend(closer.is_none().then_some(from));
                after = After::Operator;
                continue;
            }
            let word = self.rest().split(|it| !is_name(it) && it != '-').next().unwrap_or_default();
            if after != After::Pipe && self.is_keyword(word, after, inside) {
                self.at += word.len();
                self.keyword(word, &mut next_block);
                (after, reads_on) = (After::Operator, false);
                continue;
            }
            after = match first {
                '{' if after != After::Pipe => {
                    self.brackets(std::mem::replace(&mut next_block, Inside::Statements));
                    if inside == Inside::Switch && !self.rest().trim_start().starts_with('{') {
                        self.end_statement();
                    }
                    After::Block
                }
                _ if inside == Inside::Switch && !"$(@".contains(first) && !is_quote(first) => self.string(Self::bare),
                _ if inside == Inside::Table && self.is_key(word) => self.string(|outline| outline.name(word)),
                _ if self.starts_command(first, after) => self.placeholder_command(""),
                _ if after != After::Operator && self.redirection().is_some() => self.placeholder_command("|"),
                _ => self.expression_token(first, after),
            };
            reads_on = matches!(after, After::Operator | After::Pipe);
        }
    }

    fn is_keyword(&self, word: &str, after: After, inside: Inside) -> bool {
        let following = self.rest().get(word.len()..).unwrap_or_default();
        let is = |keyword: &&str| word.eq_ignore_ascii_case(keyword);
        if is(&"in") {
            return after == After::Operand;
        }
        KEYWORDS.iter().any(is)
            && following.chars().next().is_none_or(ends_word)
            && !(inside == Inside::Switch || inside == Inside::Table && self.is_key(word))
    }

    fn keyword(&mut self, word: &str, next_block: &mut Inside) {
        if word.eq_ignore_ascii_case("switch") {
            *next_block = Inside::Switch;
        } else if word.eq_ignore_ascii_case("param") {
            self.blanks();
            if self.peek(0) == Some('(') {
                self.brackets(Inside::Statements);
                self.end_statement();
            }
        } else if word.eq_ignore_ascii_case("function") || word.eq_ignore_ascii_case("filter") {
            self.blanks();
            let from = self.at;
            self.take_while(|it| !ends_word(it));
            self.mask(from, "", b'x', "");
        }
    }

    /// The grammar wants a separator after parameters and after an arm of a switch, where a space is enough.
    fn end_statement(&mut self) {
        let from = self.at;
        self.skip(" ");
        self.mask(from, ";", b' ', "");
    }

    fn is_key(&self, word: &str) -> bool {
        !word.is_empty() && self.rest().get(word.len()..).is_some_and(|it| it.trim_start_matches(' ').starts_with('='))
    }

    fn starts_command(&self, first: char, after: After) -> bool {
        let is_expression = "$([{@!,+=)]}|;".contains(first) || is_quote(first) || is_dash(first) || self.number() > 0;
        match after {
            After::Pipe => !"|)}".contains(first),
            After::Operator => !is_expression && !self.rest().starts_with("&&"),
            After::Block => first.is_alphabetic() || first == '&' && self.peek(1) != Some('&'),
            After::Operand | After::Type => false,
        }
    }

    /// The length of the number that stands here, if one does: `7z` is a program.
    fn number(&self) -> usize {
        let token = self.rest().split(|it| !is_name(it) && it != '.').next().unwrap_or_default();
        let token = token.split("..").next().unwrap_or_default();
        if !token.trim_start_matches('.').starts_with(|it: char| it.is_ascii_digit()) {
            return 0;
        }
        let lowered = token.to_ascii_lowercase();
        let digits = ["kb", "mb", "gb", "tb", "l", "d"].iter().fold(&*lowered, |it, unit| it.trim_end_matches(unit));
        let is_hexadecimal = lowered.strip_prefix("0x").is_some_and(|it| u64::from_str_radix(it, 16).is_ok());
        let follows = self.rest().get(token.len()..).unwrap_or_default();
        if (is_hexadecimal || digits.parse::<f64>().is_ok()) && !follows.starts_with('\\') { token.len() } else { 0 }
    }

    fn placeholder_command(&mut self, prefix: &str) -> After {
        let from = self.at;
        let command = self.command();
        if self.at == from {
            self.is_broken = true;
            self.take();
        }
        self.mask(from, prefix, b'x', "");
        self.commands.push(command);
        After::Operand
    }

    /// A key or a label of one letter leaves no room for quotes, and becomes a number.
    fn string(&mut self, read: impl FnOnce(&mut Self) -> Word) -> After {
        let from = self.at;
        let string = read(self);
        if self.at == from {
            self.is_broken = true;
            self.take();
        }
        match self.at - from {
            1 => self.mask(from, "0", b'0', ""),
            _ => self.mask(from, "'", b'x', "'"),
        }
        self.strings.push(string);
        After::Operand
    }

    fn expression_token(&mut self, first: char, after: After) -> After {
        let (from, second) = (self.at, self.peek(1));
        let is_attached = self.text.get(..from).is_some_and(|before| !before.ends_with(char::is_whitespace));
        match (first, second) {
            _ if self.starts_string() => return self.string(Self::quoted),
            ('(', _) | ('$' | '@', Some('(')) | ('@', Some('{')) => self.brackets(Inside::Statements),
            ('[', _) if after == After::Operand && is_attached => self.brackets(Inside::Statements),
            ('[', _) => return self.type_name(),
            ('$', _) => {
                self.is_broken |= self.variable().is_none();
                self.at = self.at.max(from + 1);
                self.mask(from, "$", b'x', "");
            }
            ('.' | ':', Some(next))
                if after != After::Operator && (self.skip("::") || next != '.' && self.skip(".")) =>
            {
                let name = self.at;
                self.take_while(is_name);
                // The grammar mistakes some names for keywords.
                self.mask(name, "", b'x', "");
                return if self.at == name { After::Operator } else { After::Operand };
            }
            _ if self.number() > 0 => {
                self.at += self.number();
                self.mask(from, "", b'0', "");
                // The grammar takes `1..3` for the name of a command.
                let dots = self.at;
                if self.skip("..") {
                    self.mask(dots, " ", b'+', "");
                    return After::Operator;
                }
            }
            _ => return self.operator(first, after),
        }
        After::Operand
    }

    fn operator(&mut self, first: char, after: After) -> After {
        let from = self.at;
        if self.skip("++") || self.skip("--") {
            return after;
        }
        if self.skip("&&") || self.skip("||") || self.skip("..") {
            return After::Operator;
        }
        self.take();
        match first {
            '|' => return After::Pipe,
            // The grammar lacks `??`, `??=` and `? :`. Another operator gives them the same operands.
            '?' if self.skip("?=") => self.mask(from, "", b' ', "+="),
            '?' | ':' => {
                self.skip("?");
                self.mask(from, "+", b' ', "");
            }
            _ if is_dash(first) => {
                self.mask(from, "", b' ', "-");
                self.take_while(|it| it.is_ascii_alphabetic());
            }
            _ => self.is_broken |= !"+*/%=!,&".contains(first),
        }
        After::Operator
    }

    /// A type, or an attribute with its arguments.
    fn type_name(&mut self) -> After {
        let (from, mut open, mut has_arguments) = (self.at, 0, false);
        loop {
            if self.starts_string() {
                self.is_broken |= !self.quoted().is_literal() || !has_arguments;
                continue;
            }
            match self.take() {
                Some('[') => open += 1,
                Some(']') => open -= 1,
                // An attribute can hold code.
                Some('{' | '#' | '`') | None => {
                    (self.is_broken, self.at) = (true, from + 1);
                    return After::Operator;
                }
                Some('(') => has_arguments = true,
                Some(other) => {
                    self.is_broken |=
                        !(has_arguments || is_name(other) || other.is_whitespace() || ".,+".contains(other));
                }
            }
            if open == 0 {
                self.mask(from, "[", b'x', "]");
                return After::Type;
            }
        }
    }
}
