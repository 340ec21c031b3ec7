//! Lowers `${ }`, arithmetic and `[[ ]]`, keeping every word in them that could run code.

use shuck_ast as ast;

use super::Source;
use super::words::Quoting;
use crate::{Modifier, Part, Word};

impl Source<'_> {
    /// At an operator that it does not know, such as `~`, the parser skips to the brace and gives the bare variable.
    pub(super) fn variable(self, name: &ast::Name, span: ast::Span, quoted: bool) -> Part {
        let raw = self.slice(span).unwrap_or_default();
        let written = raw.strip_prefix("${").map_or(raw.strip_prefix('$'), |rest| rest.strip_suffix('}'));
        if written != Some(name.as_str()) {
            return self.hidden(raw, span);
        }
        Part::Variable { name: name.to_string(), modifier: Modifier::Plain, quoted }
    }

    pub(super) fn parameter(self, parameter: &ast::ParameterExpansion, quoting: Quoting) -> Part {
        use ast::BourneParameterExpansion as Form;
        let hidden = || self.hidden(self.slice(parameter.span).unwrap_or_default(), parameter.span);
        let ast::ParameterExpansionSyntax::Bourne(form) = &parameter.syntax else { return hidden() };
        if self.is_cut_in_code(parameter.span) {
            return self.hidden(self.text.get(parameter.span.start.offset()..).unwrap_or_default(), parameter.span);
        }
        let inner = if quoting.is_quoted() { quoting } else { Quoting::Operand };
        let operand = |word: &Option<Box<ast::Word>>| {
            let word = word.as_ref()?;
            let mut lowered = self.word_in(word, inner);
            // Here the shell reads `$'…'` even between double quotes, and the parser does not.
            if quoting.is_quoted() && self.slice(word.span).is_some_and(|raw| raw.contains("$'")) {
                let modifier = Modifier::Other(Vec::new());
                lowered.parts.push(Part::Variable { name: "_".to_owned(), modifier, quoted: true });
            }
            Some(lowered)
        };
        let (variable, modifier) = match form {
            Form::Access { reference } if is_starred(reference) => (reference, Modifier::Joined),
            Form::Access { reference } if reference.has_array_selector() => (reference, Modifier::Elements),
            Form::Access { reference } => (reference, Modifier::Plain),
            Form::Length { reference } | Form::Indices { reference } => (reference, Modifier::Length),
            Form::Indirect { reference, operand_word_ast, .. } => {
                (reference, Modifier::Evaluated(operand(operand_word_ast).into_iter().collect()))
            }
            Form::Transformation { reference, operator: 'P' } => (reference, Modifier::Evaluated(Vec::new())),
            Form::Transformation { reference, .. } => (reference, Modifier::Other(Vec::new())),
            Form::Slice { reference, offset, offset_ast, length, length_ast, .. } => {
                let mut bounds = self.arithmetic_clause(offset_ast.as_deref(), Some(offset.span()));
                bounds.extend(self.arithmetic_clause(length_ast.as_deref(), length.as_ref().map(|it| it.span())));
                (reference, Modifier::Other(bounds))
            }
            Form::Operation { reference, operator, operand_word_ast, colon_variant, .. } => {
                let word = operand(operand_word_ast).unwrap_or_default();
                (reference, self.operation(operator, word, *colon_variant, parameter.span))
            }
            Form::PrefixMatch { .. } => return hidden(),
        };
        // `${ code; }` in later versions of bash comes out as a variable with a strange name.
        let name = variable.name.as_str();
        if name.is_empty() || name.len() > 1 && !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return hidden();
        }
        if !self.accounts_for(form, variable, parameter.span) {
            return hidden();
        }
        let is_whole = variable.subscript.is_none()
            || matches!(modifier, Modifier::Elements | Modifier::Joined | Modifier::Length);
        let subscript = self.subscript(variable.subscript.as_deref());
        let modifier = match modifier {
            modifier if is_whole && subscript.is_none() => modifier,
            Modifier::Evaluated(words) => Modifier::Evaluated(words.into_iter().chain(subscript).collect()),
            // Assigning to an element changes the array in a way that is not followed.
            Modifier::Default { word, assigns: true, .. } => {
                Modifier::Evaluated(subscript.into_iter().chain([word]).collect())
            }
            modifier => Modifier::Other(words_of(modifier).into_iter().chain(subscript).collect()),
        };
        Part::Variable { name: name.to_owned(), modifier, quoted: quoting.is_quoted() }
    }

    /// Outside a bare word, the parser ends `${ }` at the first brace, even one inside a substitution. As a bare word,
    /// what it then took is still open, and swallows the next line.
    fn is_cut_in_code(self, span: ast::Span) -> bool {
        let Some(raw) = self.slice(span).filter(|raw| has_code(raw)) else { return false };
        let parsed = Source { text: &format!(": {raw}\n:"), ..self }.parse();
        !parsed.is_some_and(|parsed| parsed.is_ok() && parsed.file.body.stmts.len() == 2)
    }

    /// Whether the source is closed, and has only what `form` allows after the variable.
    fn accounts_for(self, form: &ast::BourneParameterExpansion, variable: &ast::VarRef, span: ast::Span) -> bool {
        use ast::BourneParameterExpansion as Form;
        let opening = match form {
            Form::Length { .. } => "${#",
            Form::Indices { .. } | Form::Indirect { .. } => "${!",
            _ => "${",
        };
        let after_variable = || {
            let rest =
                self.slice(span)?.strip_prefix(opening)?.strip_suffix('}')?.strip_prefix(variable.name.as_str())?;
            match &variable.subscript {
                Some(index) => rest.strip_prefix('[')?.strip_prefix(index.syntax_text(self.text))?.strip_prefix(']'),
                None => Some(rest),
            }
        };
        after_variable().is_some_and(|rest| match form {
            Form::Slice { .. } | Form::Operation { .. } | Form::Indirect { operator: Some(_), .. } => {
                rest.starts_with([':', '-', '=', '?', '+', '#', '%', '/', '^', ','])
            }
            Form::Transformation { operator, .. } => rest.chars().eq(['@', *operator]),
            _ => rest.is_empty(),
        })
    }

    fn operation(self, operator: &ast::ParameterOp, word: Word, if_empty: bool, whole: ast::Span) -> Modifier {
        use ast::ParameterOp as Op;
        let trim = |pattern, suffix, longest| Modifier::Trim { pattern: self.pattern(pattern), suffix, longest };
        match operator {
            Op::UseDefault => Modifier::Default { word, assigns: false, if_empty },
            Op::AssignDefault => Modifier::Default { word, assigns: true, if_empty },
            Op::UseReplacement => Modifier::Alternative(word),
            Op::Error if word.parts.iter().all(|part| matches!(part, Part::Text { .. })) => Modifier::Plain,
            Op::RemovePrefixShort { pattern } => trim(pattern, false, false),
            Op::RemovePrefixLong { pattern } => trim(pattern, false, true),
            Op::RemoveSuffixShort { pattern } => trim(pattern, true, false),
            Op::RemoveSuffixLong { pattern } => trim(pattern, true, true),
            Op::ReplaceFirst { pattern, replacement_word_ast, .. }
            | Op::ReplaceAll { pattern, replacement_word_ast, .. } => {
                let mut words = vec![self.pattern(pattern), self.word_in(replacement_word_ast, Quoting::Operand)];
                // The parser ends the pattern at the first slash, even one inside a substitution.
                if self.slice(pattern.span).is_none_or(has_code) {
                    words.push(Word::of(self.hidden(self.slice(whole).unwrap_or_default(), whole), self.span(whole)));
                }
                Modifier::Other(words)
            }
            Op::Error | Op::UpperFirst | Op::UpperAll | Op::LowerFirst | Op::LowerAll => Modifier::Other(vec![word]),
        }
    }

    /// `None` for `[@]` and `[*]`.
    pub(super) fn subscript(self, subscript: Option<&ast::Subscript>) -> Option<Word> {
        let subscript = subscript.filter(|subscript| subscript.kind == ast::SubscriptKind::Ordinary)?;
        let span = subscript.text.span();
        let part = match (&subscript.arithmetic_ast, &subscript.word_ast) {
            (None, Some(word)) => Part::Arithmetic { operands: vec![self.word(word)], assigns: Vec::new() },
            (expression, _) => self.arithmetic(expression.as_ref(), span),
        };
        Some(Word::of(part, self.span(span)))
    }

    /// An expression that may be left out, as in `for ((;;))`.
    pub(super) fn arithmetic_clause(self, ast: Option<&ast::ArithmeticExprNode>, span: Option<ast::Span>) -> Vec<Word> {
        let written = span.filter(|span| !self.slice(*span).is_some_and(|text| text.trim().is_empty()));
        written.map(|span| Word::of(self.arithmetic(ast, span), self.span(span))).into_iter().collect()
    }

    pub(super) fn arithmetic(self, expression: Option<&ast::ArithmeticExprNode>, span: ast::Span) -> Part {
        use ast::ArithmeticExpr as Expr;
        let Some(expression) = expression else { return self.hidden(self.slice(span).unwrap_or_default(), span) };
        let variable = |name: &ast::Name| {
            Word::of(
                Part::Variable { name: name.to_string(), modifier: Modifier::Plain, quoted: true },
                self.span(span),
            )
        };
        let (mut operands, mut assigns) = (Vec::new(), Vec::new());
        let mut pending = vec![expression];
        while let Some(node) = pending.pop() {
            match &node.kind {
                Expr::Number(_) => {}
                Expr::Variable(name) => operands.push(variable(name)),
                Expr::Indexed { name, index } => {
                    operands.push(variable(name));
                    pending.push(index);
                }
                // Quotes do not stop expansion in an expression.
                Expr::ShellWord(word) => operands.push(self.word_in(word, Quoting::Double)),
                Expr::Parenthesized { expression } => pending.push(expression),
                Expr::Unary { expr, .. } | Expr::Postfix { expr, .. } => {
                    if let Expr::Variable(name) = &expr.kind {
                        assigns.push(name.to_string());
                    }
                    pending.push(expr);
                }
                Expr::Binary { left, right, .. } => pending.extend([&**left, right]),
                Expr::Conditional { condition, then_expr, else_expr } => {
                    pending.extend([&**condition, then_expr, else_expr]);
                }
                Expr::Assignment { target, value, .. } => {
                    let (ast::ArithmeticLvalue::Variable(name) | ast::ArithmeticLvalue::Indexed { name, .. }) = target;
                    if let ast::ArithmeticLvalue::Indexed { index, .. } = target {
                        pending.push(index);
                    }
                    operands.push(variable(name));
                    assigns.push(name.to_string());
                    pending.push(value);
                }
            }
        }
        Part::Arithmetic { operands, assigns }
    }

    pub(super) fn conditional(self, expression: &ast::ConditionalExpr) -> Vec<Word> {
        use ast::{ConditionalBinaryOp as Op, ConditionalExpr as Expr};
        let mut words = Vec::new();
        let mut pending = vec![(expression, false)];
        while let Some((expression, is_number)) = pending.pop() {
            let word = match expression {
                Expr::Binary(it) => {
                    let compares_numbers = matches!(
                        it.op,
                        Op::ArithmeticEq
                            | Op::ArithmeticNe
                            | Op::ArithmeticLe
                            | Op::ArithmeticGe
                            | Op::ArithmeticLt
                            | Op::ArithmeticGt
                    );
                    pending.extend([(&*it.right, compares_numbers), (&*it.left, compares_numbers)]);
                    None
                }
                Expr::Unary(it) => {
                    pending.push((&it.expr, it.op == ast::ConditionalUnaryOp::VariableSet));
                    None
                }
                Expr::Parenthesized(it) => {
                    pending.push((&it.expr, false));
                    None
                }
                Expr::Word(word) | Expr::Regex(word) => Some(self.word_in(word, Quoting::Operand)),
                Expr::Pattern(pattern) => Some(self.pattern(pattern)),
                Expr::VarRef(variable) => self.subscript(variable.subscript.as_deref()),
            };
            words.extend(word.map(|word| match word.span {
                span if is_number => Word::of(Part::Arithmetic { operands: vec![word], assigns: Vec::new() }, span),
                _ => word,
            }));
        }
        words
    }
}

fn has_code(raw: &str) -> bool {
    ["$(", "<(", ">(", "`"].iter().any(|opener| raw.contains(opener))
}

fn is_starred(variable: &ast::VarRef) -> bool {
    variable.subscript.as_ref().is_some_and(|it| it.kind == ast::SubscriptKind::Selector(ast::SubscriptSelector::Star))
}

fn words_of(modifier: Modifier) -> Vec<Word> {
    match modifier {
        Modifier::Plain | Modifier::Elements | Modifier::Joined | Modifier::Length => Vec::new(),
        Modifier::Default { word, .. } | Modifier::Alternative(word) | Modifier::Trim { pattern: word, .. } => {
            vec![word]
        }
        Modifier::Other(words) | Modifier::Evaluated(words) => words,
    }
}
