//! Lowers heredocs, and checks that the parser read each as the shell does.

use shuck_ast as ast;

use super::words::{Quoting, push_text};
use super::{Source, plain};
use crate::{Limit, Part, Word};

impl Source<'_> {
    pub(super) fn heredoc(self, heredoc: &ast::Heredoc) -> Word {
        if self.budget.deadline.is_past() {
            self.exceed(Limit::Time);
        } else if !(self.begins_right(heredoc) && self.ends_right(heredoc) && self.expands_right(heredoc)) {
            self.budget.misread_lines.set(true);
        }
        let mut parts = Vec::new();
        // The shell joins continued lines before it looks for the end, and the parser does not.
        let raw = self.slice(heredoc.body.span).unwrap_or_default();
        if heredoc.delimiter.expands_body && raw.contains("\\\n") {
            let joined = raw.replace("\\\n", "");
            if joined.lines().any(|line| line.trim_start_matches('\t') == heredoc.delimiter.cooked.as_str()) {
                let readable = vec![self.nested(&joined, self.span(heredoc.body.span))];
                let body = Box::new(self.unparsed(heredoc.body.span, readable));
                parts.push(Part::Substitution { body, quoted: true });
            }
        }
        for node in &heredoc.body.parts {
            match &node.kind {
                ast::HeredocBodyPart::Literal(text) if heredoc.body.mode == ast::HeredocBodyMode::Literal => {
                    push_text(&mut parts, text.as_str(self.text, node.span).to_owned(), true);
                }
                ast::HeredocBodyPart::Literal(_) => match self.slice(node.span) {
                    Some(raw) => self.literal(raw, node.span, Quoting::Heredoc, &mut parts),
                    None => parts.push(self.hidden("", heredoc.body.span)),
                },
                ast::HeredocBodyPart::Variable(name) => parts.push(self.variable(name, node.span, true)),
                ast::HeredocBodyPart::CommandSubstitution { body, .. } => {
                    parts.push(self.substitution(body, node.span, Quoting::Heredoc));
                }
                ast::HeredocBodyPart::ArithmeticExpansion { expression_ast, .. } => {
                    parts.push(self.arithmetic(expression_ast.as_deref(), node.span));
                }
                ast::HeredocBodyPart::Parameter(parameter) => parts.push(self.parameter(parameter, Quoting::Heredoc)),
            }
        }
        Word { parts, span: self.span(heredoc.body.span) }
    }

    /// The parser finds the end of the command's line by a rough count of quotes, and can stop for good within it.
    fn begins_right(self, ast::Heredoc { delimiter, body }: &ast::Heredoc) -> bool {
        let after = delimiter.span.end.offset();
        let line = self.text.get(after..).and_then(|rest| rest.split('\n').next()).unwrap_or_default();
        let may_be_miscounted = line.contains('\\') || line.contains("$(");
        plain::is_closed(line) && (!may_be_miscounted || body.span.start.offset() == after + line.len() + 1)
    }

    /// The parser also ends a heredoc at its delimiter with spaces after it, and where it thinks a `$( )` ends.
    fn ends_right(self, ast::Heredoc { delimiter, body }: &ast::Heredoc) -> bool {
        let Some(rest) = self.text.get(body.span.end.offset()..) else { return false };
        let line = if delimiter.strip_tabs { rest.trim_start_matches('\t') } else { rest };
        let after = line.strip_prefix(delimiter.cooked.as_str());
        rest.is_empty() || after.is_some_and(|after| after.is_empty() || after.starts_with(['\n', ')']))
    }

    /// The parser takes a delimiter for quoted if its line is continued, or if it is not the first on its line.
    fn expands_right(self, ast::Heredoc { delimiter, body }: &ast::Heredoc) -> bool {
        let Some(raw) = self.slice(delimiter.span).filter(|raw| !raw.contains('\n')) else { return false };
        let is_quoted = raw.contains(['\'', '"', '\\']);
        is_quoted != delimiter.expands_body || self.slice(body.span).is_some_and(|it| !it.contains(['$', '`', '\\']))
    }
}
