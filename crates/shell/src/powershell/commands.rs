//! Lowers the commands and strings that the outline found.

use super::Source;
use super::words::{Command, Piece, Token, Word};
use crate::objects::{Argument, CommandCall, Expression, Form, Redirection, Statement};
use crate::{Node, Span};

type Tokens<'t> = std::iter::Peekable<std::slice::Iter<'t, Token>>;

impl Source<'_> {
    pub(super) fn invocation(&self, command: &Command) -> Node {
        let mut call = CommandCall { span: command.span, ..CommandCall::default() };
        let mut tokens = command.tokens.iter().peekable();
        let operator = tokens.next_if(|token| matches!(token, Token::Call { .. }));
        call.is_sourced = matches!(operator, Some(Token::Call { sources: true }));
        call.name = self.next_word(&mut tokens);
        let mut is_whole = true;
        while tokens.peek().is_some() {
            is_whole &= self.element(&mut tokens, &mut call).is_some();
        }
        is_whole &= call.name.is_some() || operator.is_none() && call.arguments.is_empty();
        let node = Statement::Invoke(call).into();
        if is_whole { node } else { Node::Unparsed { span: command.span, readable: vec![node] } }
    }

    /// Takes at least one token.
    fn element(&self, tokens: &mut Tokens, call: &mut CommandCall) -> Option<()> {
        let argument = match tokens.next()? {
            Token::Word(word) => self.list(self.word(word), tokens)?,
            Token::Parameter { name, takes_value, span } => {
                let value = match takes_value {
                    true => match self.list(self.next_word(tokens)?, tokens)? {
                        Argument::Value(value) | Argument::Commas(value) => Some(value),
                        _ => None,
                    },
                    false => None,
                };
                Argument::Parameter { name: name.clone(), value, span: *span }
            }
            Token::Splat(word) => Argument::Splat(self.word(word)),
            Token::Verbatim(word) => Argument::Verbatim(self.word(word)),
            Token::Redirect { takes_output } => {
                call.redirects.push(Redirection { target: self.next_word(tokens)?, takes_output: *takes_output });
                return Some(());
            }
            Token::Comma | Token::Call { .. } => return None,
        };
        call.arguments.push(argument);
        Some(())
    }

    fn next_word(&self, tokens: &mut Tokens) -> Option<Expression> {
        match tokens.next_if(|token| matches!(token, Token::Word(_)))? {
            Token::Word(word) => Some(self.word(word)),
            _ => None,
        }
    }

    fn list(&self, first: Expression, tokens: &mut Tokens) -> Option<Argument> {
        let (mut span, mut is_tight, mut items) = (first.span, true, vec![first]);
        while tokens.next_if(|token| matches!(token, Token::Comma)).is_some() {
            // After a comma a dash starts no parameter, as in `--sort=a,-b`.
            let item = match tokens.next()? {
                Token::Word(word) => self.word(word),
                Token::Parameter { name, span, .. } => Expression { form: Form::Text(name.clone()), span: *span },
                _ => return None,
            };
            is_tight &= item.span.start == span.end + 1;
            span.end = item.span.end;
            items.push(item);
        }
        if items.len() == 1 {
            return items.pop().map(Argument::Value);
        }
        let list = Expression { form: Form::List(items), span };
        Some(if is_tight { Argument::Commas(list) } else { Argument::Value(list) })
    }

    pub(super) fn word(&self, word: &Word) -> Expression {
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => Expression { form: Form::Text(text.clone()), span: word.span },
            Piece::Variable(name) => Expression { form: Form::Variable(name.clone()), span: word.span },
            Piece::Code(span) => self.code(*span),
        };
        match word.pieces.as_slice() {
            [only @ Piece::Text(_)] if word.quoted => piece(only),
            [only @ (Piece::Variable(_) | Piece::Code(_))] if !word.quoted => piece(only),
            pieces => {
                let form = Form::Joined { pieces: pieces.iter().map(piece).collect(), quoted: word.quoted };
                Expression { form, span: word.span }
            }
        }
    }

    fn code(&self, span: Span) -> Expression {
        let body = self.reader.script(span.start..span.end).body;
        body.as_expression().cloned().unwrap_or_else(|| Expression { form: Form::Output(Box::new(body)), span })
    }
}
