//! Lowers expressions.

use std::sync::Arc;

use super::words::is_dash;
use super::{Branch, Source, child, children, named};
use crate::Node;
use crate::objects::{Block, Expression, Form, Statement};

impl Source<'_> {
    pub(super) fn expression(&self, mut branch: Branch) -> Option<Expression> {
        // The grammar wraps an operand once for each level of precedence.
        while let Some(only) = branch.named_child(0).filter(|_| branch.child_count() == 1) {
            branch = only;
        }
        let span = self.span(branch);
        let strings = &self.outline.strings;
        let string = strings.binary_search_by_key(&span.start, |it| it.span.start).ok().and_then(|it| strings.get(it));
        if let Some(string) = string.filter(|string| string.span == span) {
            self.placed.set(self.placed.get() + 1);
            return Some(self.word(string));
        }
        Some(Expression { form: self.reader.deeper(|| self.form(branch))?, span })
    }

    fn boxed(&self, branch: Branch) -> Option<Box<Expression>> {
        self.expression(branch).map(Box::new)
    }

    fn all(&self, branches: Vec<Branch>) -> Option<Vec<Expression>> {
        branches.into_iter().map(|it| self.expression(it)).collect()
    }

    fn form(&self, branch: Branch) -> Option<Form> {
        let first = branch.named_child(0);
        Some(match branch.kind() {
            "decimal_integer_literal" | "simple_name" => Form::Text(self.text(branch).to_owned()),
            "variable" => Form::Variable(self.variable(branch)),
            "type_literal" => Form::Type(self.type_name(branch)),
            "cast_expression" => Form::Cast(self.type_name(first?), self.boxed(branch.named_child(1)?)?),
            "parenthesized_expression" => Form::Output(Box::new(self.statement(first?)?)),
            // Unlike `( )`, it takes a list apart, so its content must not pass for a bare expression.
            "sub_expression" => Form::Output(Box::new(Node::Sequence(vec![self.body(branch)?]))),
            "array_expression" => Form::Collected(Box::new(self.body(branch)?)),
            "array_literal_expression" => Form::List(self.all(named(branch))?),
            "script_block_expression" => {
                let source = self.text(branch).strip_prefix('{')?.strip_suffix('}')?.to_owned();
                Form::Block(Arc::new(Block { source, ..self.block(branch)? }))
            }
            "hash_literal_expression" => {
                let entry =
                    |it: Branch| Some((self.expression(it.named_child(0)?)?, self.statement(it.named_child(1)?)?));
                Form::Table(first.map(named).unwrap_or_default().into_iter().map(entry).collect::<Option<_>>()?)
            }
            "element_access" => Form::Index(self.boxed(first?)?, self.boxed(branch.named_child(1)?)?),
            "member_access" | "invokation_expression" => self.member(branch)?,
            "pre_increment_expression"
            | "pre_decrement_expression"
            | "post_increment_expression"
            | "post_decrement_expression" => {
                let target = self.expression(first?)?;
                let value = Statement::Value(Expression { form: Form::Text("1".to_owned()), span: target.span }).into();
                // Subtracting gives a number, as these do.
                Form::Output(Box::new(Statement::Assign { target, operator: Some("-".to_owned()), value }.into()))
            }
            "expression_with_unary_operator" => match self.operator(branch.child(0)?) {
                comma if comma == "," => Form::List(vec![self.expression(first?)?]),
                operator => Form::Unary(operator, self.boxed(first?)?),
            },
            _ => self.binary(branch)?,
        })
    }

    fn member(&self, branch: Branch) -> Option<Form> {
        let [owner, operator, name, ..] = *children(branch) else { return None };
        let list = child(branch, "argument_list").map(|list| list.named_child(0).map(named).unwrap_or_default());
        Some(Form::Member {
            owner: self.boxed(owner)?,
            name: self.boxed(name)?,
            is_static: self.text(operator) == "::",
            arguments: list.map_or(Some(None), |list| self.all(list).map(Some))?,
        })
    }

    /// The tree leans to the left. The model is flat, so that a long sum costs no stack.
    fn binary(&self, branch: Branch) -> Option<Form> {
        let (mut first, mut rest) = (branch, Vec::new());
        while let ([left, operator, right], true) = (&*children(first), first.kind() == branch.kind()) {
            rest.push((self.operator(*operator), self.expression(*right)?));
            first = *left;
        }
        rest.reverse();
        if rest.is_empty() { None } else { Some(Form::Binary(self.boxed(first)?, rest)) }
    }

    /// Without its dash, unless that is all of it. A typographic dash is cut by its placeholder.
    fn operator(&self, branch: Branch) -> String {
        let span = self.span(branch);
        let text = self.reader.text.get(self.reader.text.floor_char_boundary(span.start)..span.end).unwrap_or_default();
        // A range's placeholder covers only its second dot.
        let text = if text == "." { ".." } else { text };
        Some(text.trim_start_matches(is_dash)).filter(|it| !it.is_empty()).unwrap_or("-").to_lowercase()
    }

    pub(super) fn variable(&self, branch: Branch) -> String {
        let name = self.text(branch).get(1..).unwrap_or_default();
        name.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(name).to_lowercase()
    }

    /// Without `System.`, spaces or an attribute's arguments.
    pub(super) fn type_name(&self, branch: Branch) -> String {
        let name = self.text(branch).to_lowercase().replace(char::is_whitespace, "");
        let name = name.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or_default();
        name.trim_start_matches("system.").split('(').next().unwrap_or_default().to_owned()
    }
}
