//! Lowers statements.

use shuck_ast as ast;

use super::Source;
use super::words::is_hidden;
use crate::{Assigned, Assignment, Command, Modifier, Node, Part, Redirect, RunsIf, Span, Word};

impl Source<'_> {
    pub(super) fn sequence(self, sequence: &ast::StmtSeq) -> Node {
        Node::Sequence(sequence.stmts.iter().map(|statement| self.statement(statement)).collect())
    }

    fn statement(self, statement: &ast::Stmt) -> Node {
        let mut node = self.command(statement);
        let redirects: Vec<_> = statement.redirects.iter().flat_map(|redirect| self.redirects(redirect)).collect();
        if let Node::Command(command) = &mut node {
            command.span.end = end_of(command, &redirects);
        }
        if !statement.redirects.is_empty() {
            node = Node::Redirected { body: Box::new(node), redirects };
        }
        if statement.negated {
            node = Node::Not(Box::new(node));
        }
        if matches!(statement.terminator, Some(ast::StmtTerminator::Background(_))) {
            node = Node::Background(Box::new(node));
        }
        node
    }

    fn command(self, statement: &ast::Stmt) -> Node {
        match &statement.command {
            ast::Command::Simple(simple) => {
                let name = Some(&simple.name).filter(|name| name.span.start != name.span.end);
                let is_stray = |word: &&ast::Word| self.belongs_to_any(word, &statement.redirects);
                let (strays, words): (Vec<_>, Vec<_>) = name.into_iter().chain(&simple.args).partition(is_stray);
                let node = self.simple(&simple.assignments, self.words(words), Vec::new(), simple.span);
                if strays.is_empty() { node } else { self.unparsed(simple.span, vec![node]) }
            }
            ast::Command::Builtin(builtin) => self.jump(builtin),
            ast::Command::Decl(declaration) => self.declaration(declaration),
            ast::Command::Binary(binary) => self.chain(binary),
            ast::Command::Compound(compound) => self.compound(compound, statement.span),
            ast::Command::Function(function) => match function.header.entries.as_slice() {
                [ast::FunctionHeaderEntry { static_name: Some(name), .. }] => {
                    Node::Function { name: name.to_string(), body: self.statement(&function.body).into() }
                }
                _ => self.unparsed(function.span, vec![self.statement(&function.body)]),
            },
            ast::Command::AnonymousFunction(function) => {
                self.unparsed(function.span, vec![self.statement(&function.body)])
            }
        }
    }

    pub(super) fn unparsed(self, span: ast::Span, readable: Vec<Node>) -> Node {
        Node::Unparsed { span: self.span(span), readable }
    }

    fn simple(self, prefix: &[ast::Assignment], words: Vec<Word>, declared: Vec<Assignment>, span: ast::Span) -> Node {
        let assignments = prefix.iter().map(|assignment| self.assignment(assignment)).collect();
        Node::Command(Command { assignments, words, declared, span: self.span(span) })
    }

    fn keyword(self, text: &str, span: ast::Span) -> Word {
        Word::of(Part::Text { text: text.to_owned(), quoted: true }, self.span(span))
    }

    fn jump(self, builtin: &ast::BuiltinCommand) -> Node {
        let (name, first, rest, prefix, span) = match builtin {
            ast::BuiltinCommand::Break(it) => ("break", &it.depth, &it.extra_args, &it.assignments, it.span),
            ast::BuiltinCommand::Continue(it) => ("continue", &it.depth, &it.extra_args, &it.assignments, it.span),
            ast::BuiltinCommand::Return(it) => ("return", &it.code, &it.extra_args, &it.assignments, it.span),
            ast::BuiltinCommand::Exit(it) => ("exit", &it.code, &it.extra_args, &it.assignments, it.span),
        };
        let arguments = first.iter().chain(rest).map(|word| self.word(word));
        // The parser keeps no place for the name itself.
        let Span { start, end } = self.span(span);
        let is_first = self.stands_at.is_none() && self.slice(span).is_some_and(|raw| raw.starts_with(name));
        let place = Span { start, end: if is_first { start + name.len() } else { end } };
        let program = Word::of(Part::Text { text: name.to_owned(), quoted: false }, place);
        self.simple(prefix, std::iter::once(program).chain(arguments).collect(), Vec::new(), span)
    }

    fn declaration(self, declaration: &ast::DeclClause) -> Node {
        let mut words = vec![self.keyword(&declaration.variant, declaration.variant_span)];
        let mut declared = Vec::new();
        for operand in &declaration.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => words.extend(self.words([word])),
                ast::DeclOperand::Assignment(assignment) => declared.push(self.declared(assignment)),
                ast::DeclOperand::Name(variable) => {
                    words.push(self.keyword(&variable.name, variable.span));
                    words.extend(self.subscript(variable.subscript.as_deref()));
                }
            }
        }
        self.simple(&declaration.assignments, words, declared, declaration.span)
    }

    /// Unlike a plain assignment, one that is an argument has its braces expanded, and is made once for each word.
    fn declared(self, assignment: &ast::Assignment) -> Assignment {
        let mut lowered = self.assignment(assignment);
        if let (ast::AssignmentValue::Scalar(word), Assigned::Scalar(_)) = (&assignment.value, &lowered.value)
            && let words @ [_, _, ..] = self.words([word]).as_slice()
        {
            lowered.value = Assigned::Elements(words.to_vec());
        }
        lowered
    }

    fn assignment(self, assignment: &ast::Assignment) -> Assignment {
        let mut subscripts: Vec<Word> = self.subscript(assignment.target.subscript.as_deref()).into_iter().collect();
        let mut values = Vec::new();
        match &assignment.value {
            ast::AssignmentValue::Scalar(word) => values.push(self.word(word)),
            ast::AssignmentValue::Compound(array) => {
                for element in &array.elements {
                    let (key, value) = match element {
                        ast::ArrayElem::Sequential(value) => (None, value),
                        ast::ArrayElem::Keyed { key, value } | ast::ArrayElem::KeyedAppend { key, value } => {
                            (Some(key), value)
                        }
                    };
                    subscripts.extend(self.subscript(key));
                    values.extend(self.words([&value.word]));
                }
                // The parser accepts an array that is open or has an operator in it. The shell goes on at the next line.
                let is_closed = self.slice(assignment.span).is_some_and(|raw| raw.ends_with(')'));
                if !is_closed || values.iter().flat_map(|word| &word.parts).any(is_hidden) {
                    self.budget.misread_lines.set(true);
                }
            }
        }
        let value = match assignment.value {
            _ if !subscripts.is_empty() => Assigned::Elements(subscripts.into_iter().chain(values).collect()),
            ast::AssignmentValue::Scalar(_) => Assigned::Scalar(values.pop().unwrap_or_default()),
            ast::AssignmentValue::Compound(_) => Assigned::Array(values),
        };
        let name = assignment.target.name.to_string();
        Assignment { name, value, append: assignment.append, span: self.span(assignment.span) }
    }

    /// The parser nests a chain to the left, one level for each link.
    fn chain(self, mut binary: &ast::BinaryCommand) -> Node {
        let is_pipe = |op| matches!(op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let pipeline = is_pipe(binary.op);
        let mut links = Vec::new();
        loop {
            let runs_if = if binary.op == ast::BinaryOp::Or { RunsIf::Failed } else { RunsIf::Succeeded };
            links.push((runs_if, self.statement(&binary.right)));
            let left = &*binary.left;
            match &left.command {
                ast::Command::Binary(inner)
                    if is_pipe(inner.op) == pipeline && !left.negated && left.redirects.is_empty() =>
                {
                    binary = inner;
                }
                _ => break,
            }
        }
        links.push((RunsIf::Always, self.statement(&binary.left)));
        links.reverse();
        if pipeline { Node::Pipeline(links.into_iter().map(|(_, node)| node).collect()) } else { Node::Chain(links) }
    }

    fn compound(self, compound: &ast::CompoundCommand, span: ast::Span) -> Node {
        use ast::CompoundCommand as Compound;
        let boxed = |sequence| Box::new(self.sequence(sequence));
        match compound {
            Compound::If(it) => {
                let later = it.elif_branches.iter().map(|(condition, body)| (condition, body));
                let branches = std::iter::once((&it.condition, &it.then_branch)).chain(later);
                Node::If {
                    branches: branches.map(|(test, body)| (self.sequence(test), self.sequence(body))).collect(),
                    otherwise: it.else_branch.as_ref().map(boxed),
                }
            }
            Compound::For(it) => match it.targets.as_slice() {
                [ast::ForTarget { name: Some(name), .. }] => self.for_loop(name, it.words.as_deref(), &it.body),
                _ => self.unparsed(span, vec![self.sequence(&it.body)]),
            },
            Compound::Select(it) => self.unparsed(span, vec![self.for_loop(&it.variable, Some(&it.words), &it.body)]),
            Compound::ArithmeticFor(it) => {
                let clause = |ast: &Option<_>, span| Node::Test(self.arithmetic_clause(ast.as_ref(), span));
                let body = Node::Sequence(vec![self.sequence(&it.body), clause(&it.step_ast, it.step_span)]);
                let condition = Box::new(clause(&it.condition_ast, it.condition_span));
                Node::Sequence(vec![clause(&it.init_ast, it.init_span), Node::While { condition, body: body.into() }])
            }
            Compound::While(it) => Node::While { condition: boxed(&it.condition), body: boxed(&it.body) },
            Compound::Until(it) => {
                Node::While { condition: Box::new(Node::Not(boxed(&it.condition))), body: boxed(&it.body) }
            }
            Compound::Case(it) => {
                let patterns = it.cases.iter().flat_map(|arm| &arm.patterns).map(|pattern| self.pattern(pattern));
                let test = Node::Test(std::iter::once(self.word(&it.word)).chain(patterns).collect());
                Node::Sequence(vec![test, Node::Case(it.cases.iter().map(|arm| self.sequence(&arm.body)).collect())])
            }
            Compound::Subshell(body) => Node::Subshell(boxed(body)),
            Compound::BraceGroup(body) => self.sequence(body),
            Compound::Arithmetic(it) => Node::Test(self.arithmetic_clause(it.expr_ast.as_ref(), it.expr_span)),
            Compound::Time(it) => Node::Sequence(it.command.iter().map(|timed| self.statement(timed)).collect()),
            Compound::Conditional(it) => Node::Test(self.conditional(&it.expression)),
            Compound::Coproc(it) => self.unparsed(span, vec![Node::Subshell(Box::new(self.statement(&it.body)))]),
            Compound::Repeat(_) | Compound::Foreach(_) | Compound::Always(_) => self.unparsed(span, Vec::new()),
        }
    }

    fn for_loop(self, variable: &str, items: Option<&[ast::Word]>, body: &ast::StmtSeq) -> Node {
        let arguments = || Part::Variable { name: "@".to_owned(), modifier: Modifier::Plain, quoted: true };
        let items = match items {
            Some(items) => self.words(items),
            None => vec![Word::of(arguments(), self.span(body.span))],
        };
        Node::For { variable: variable.to_owned(), items, body: Box::new(self.sequence(body)) }
    }
}

/// The parser counts the operator that follows a command as a part of it.
fn end_of(command: &Command, redirects: &[Redirect]) -> usize {
    let assignments = command.assignments.iter().chain(&command.declared).map(|it| it.span);
    let parts = command.words.iter().map(|it| it.span).chain(assignments).chain(redirects.iter().map(|it| it.span));
    parts.map(|span| span.end).max().unwrap_or(command.span.end)
}
