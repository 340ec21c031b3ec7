//! Lowers redirects.

use shuck_ast as ast;

use super::Source;
use crate::{Part, Redirect, RedirectKind, Span, Word};

impl Source<'_> {
    /// More than one only where braces make the target ambiguous.
    pub(super) fn redirects(self, redirect: &ast::Redirect) -> Vec<Redirect> {
        use ast::RedirectKind as Kind;
        let kind = match redirect.kind {
            Kind::Output | Kind::Clobber | Kind::OutputBoth => RedirectKind::Write,
            Kind::Append => RedirectKind::Append,
            Kind::Input => RedirectKind::Read,
            Kind::ReadWrite => RedirectKind::ReadWrite,
            Kind::HereDoc | Kind::HereDocStrip | Kind::HereString => RedirectKind::Text,
            Kind::DupOutput => RedirectKind::CopyOutput,
            Kind::DupInput => RedirectKind::CopyInput,
        };
        let targets = match &redirect.target {
            ast::RedirectTarget::Heredoc(heredoc) => vec![self.heredoc(heredoc)],
            ast::RedirectTarget::Word(word) if kind == RedirectKind::Text => vec![self.word(word)],
            ast::RedirectTarget::Word(word) if word.span.start == word.span.end => vec![self.copied(redirect.span)],
            ast::RedirectTarget::Word(word) => self.words([word]),
        };
        // `{name}<file` takes the first free descriptor from 10 up.
        let descriptor = redirect.fd_var.as_ref().map_or(redirect.fd, |_| Some(10));
        let span = self.span(redirect.span);
        targets.into_iter().map(|target| Redirect { kind, descriptor, target, span }).collect()
    }

    /// The parser takes `2>&1` for one token, and gives its target no source. It spells `&>>` with such a redirect too.
    fn copied(self, redirect: ast::Span) -> Word {
        let raw = self.slice(redirect).unwrap_or_default();
        let text = raw.rsplit_once('&').map(|(_, target)| target).filter(|it| !it.starts_with('>')).unwrap_or("1");
        let Span { end, .. } = self.span(redirect);
        let span = self.stands_at.unwrap_or(Span { start: end.saturating_sub(text.len()), end });
        Word::of(Part::Text { text: text.to_owned(), quoted: false }, span)
    }

    /// The parser takes the `0` of `0<<<text`, and the `x` of `1>&2x`, for arguments.
    pub(super) fn belongs_to_any(self, word: &ast::Word, redirects: &[ast::Redirect]) -> bool {
        let (before, after) =
            redirects.split_at(redirects.partition_point(|it| it.span.start.offset() < word.span.start.offset()));
        let is_descriptor_of = |redirect: &ast::Redirect| {
            self.is_joined(word.span, redirect.span)
                && self
                    .slice(word.span)
                    .is_some_and(|raw| raw.replace("\\\n", "").bytes().all(|it| it.is_ascii_digit()))
                && self.slice(redirect.span).is_some_and(|raw| !raw.starts_with('&'))
        };
        before.last().is_some_and(|it| self.is_joined(it.span, word.span))
            || after.first().is_some_and(is_descriptor_of)
    }

    fn is_joined(self, first: ast::Span, second: ast::Span) -> bool {
        self.is_empty_to_the_shell(first.end.offset()..second.start.offset())
    }
}
