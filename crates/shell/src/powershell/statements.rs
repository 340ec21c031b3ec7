//! Lowers statements. Classes, traps and workflows are left unparsed.

use std::sync::Arc;

use super::{Branch, Source, child, children, named};
use crate::objects::{Block, Exit, Expression, Form, Parameter, Statement};
use crate::{Node, RunsIf};

impl Source<'_> {
    /// A script, a function or a script block: its parameters and its statements, at whatever level they stand.
    pub(super) fn block(&self, branch: Branch) -> Option<Block> {
        let (mut parameters, mut body) = (Vec::new(), Vec::new());
        let mut pending = named(branch);
        pending.reverse();
        while let Some(part) = pending.pop() {
            match part.kind() {
                "script_parameter" => parameters.push(self.parameter(part)?),
                "statement_list" => body.extend(self.statements(part)?),
                // It runs once for each object that is piped in.
                "named_block" => body.push(looped(nothing(), self.body(part)?)),
                "function_name" | "attribute_list" => {}
                "param_block"
                | "parameter_list"
                | "function_parameter_declaration"
                | "script_block"
                | "script_block_body"
                | "named_block_list" => pending.extend(named(part).into_iter().rev()),
                _ => return None,
            }
        }
        Some(Block { parameters, body: sequence(body), source: String::new() })
    }

    fn parameter(&self, branch: Branch) -> Option<Parameter> {
        let attributes = child(branch, "attribute_list").map(named).unwrap_or_default();
        let default = child(branch, "script_parameter_default").and_then(|it| it.named_child(0));
        Some(Parameter {
            name: self.variable(child(branch, "variable")?),
            types: attributes.into_iter().map(|it| self.type_name(it)).collect(),
            default: default.map_or(Some(None), |it| self.expression(it).map(Some))?,
        })
    }

    fn statements(&self, list: Branch) -> Option<Vec<Node>> {
        let is_statement = |it: &Branch| !["empty_statement", "background_operator", "label"].contains(&it.kind());
        let lower = |branch: Branch| {
            let is_job = branch.next_sibling().is_some_and(|next| next.kind() == "background_operator");
            self.statement(branch).map(|node| if is_job { Node::Background(Box::new(node)) } else { node })
        };
        named(list).into_iter().filter(is_statement).map(lower).collect()
    }

    /// The statements between a branch's own brackets, or in its block.
    fn inner(&self, branch: Branch) -> Option<Vec<Node>> {
        let list = child(child(branch, "statement_block").unwrap_or(branch), "statement_list");
        list.map_or(Some(Vec::new()), |list| self.statements(list))
    }

    pub(super) fn body(&self, branch: Branch) -> Option<Node> {
        self.inner(branch).map(sequence)
    }

    pub(super) fn statement(&self, branch: Branch) -> Option<Node> {
        self.reader.deeper(|| match branch.kind() {
            "pipeline" => self.chain(branch),
            "if_statement" => self.branches(branch),
            "while_statement" => Some(looped(self.test(child(branch, "while_condition")?)?, self.body(branch)?)),
            "do_statement" => {
                let pass = vec![self.body(branch)?, self.test(child(branch, "while_condition")?)?];
                Some(looped(nothing(), sequence(pass)))
            }
            "for_statement" => {
                let part = |kind| child(branch, kind).map_or(Some(nothing()), |it| self.test(it));
                let pass = sequence(vec![self.body(branch)?, part("for_iterator")?]);
                Some(sequence(vec![part("for_initializer")?, looped(part("for_condition")?, pass)]))
            }
            "foreach_statement" => {
                let variable = self.variable(child(branch, "variable")?);
                let items = self.statement(child(branch, "pipeline")?)?;
                Some(Statement::ForEach { variable, items, body: self.body(branch)? }.into())
            }
            "switch_statement" => self.switch(branch),
            "try_statement" => {
                let handlers = child(branch, "catch_clauses").map(named).unwrap_or_default();
                let handlers = handlers.into_iter().map(|it| self.body(it)).collect::<Option<_>>()?;
                let cleanup = child(branch, "finally_clause").map_or(Some(nothing()), |it| self.body(it))?;
                Some(Statement::Try { body: self.inner(branch)?, handlers, cleanup }.into())
            }
            "function_statement" => {
                let name = self.text(child(branch, "function_name")?).to_lowercase();
                let name = format!("function:{}", name.rsplit(':').next()?.replace('`', ""));
                let at = |form| Expression { form, span: self.span(branch) };
                let value = Statement::Value(at(Form::Block(Arc::new(self.block(branch)?)))).into();
                Some(Statement::Assign { target: at(Form::Variable(name)), operator: None, value }.into())
            }
            "flow_control_statement" => {
                let exit = match self.text(branch.child(0)?).to_lowercase().as_str() {
                    "break" | "continue" => Exit::Loop,
                    "return" => Exit::Function,
                    _ => Exit::Script,
                };
                let value = branch.named_child(0).map_or(Some(nothing()), |it| self.statement(it))?;
                Some(sequence(vec![value, Statement::Leave(exit).into()]))
            }
            _ => None,
        })
    }

    fn test(&self, holder: Branch) -> Option<Node> {
        Some(Statement::Test(self.statement(child(holder, "pipeline")?)?).into())
    }

    fn branches(&self, branch: Branch) -> Option<Node> {
        let clauses = std::iter::once(branch).chain(child(branch, "elseif_clauses").map(named).unwrap_or_default());
        let branches = clauses.map(|it| Some((self.test(it)?, self.body(it)?))).collect::<Option<_>>()?;
        let otherwise = child(branch, "else_clause").map_or(Some(None), |it| self.body(it).map(Some))?;
        Some(Node::If { branches, otherwise: otherwise.map(Box::new) })
    }

    /// A switch is a loop, in which any of the arms may run for each item.
    fn switch(&self, branch: Branch) -> Option<Node> {
        let items = self.statement(child(child(branch, "switch_condition")?, "pipeline")?)?;
        let clauses = child(child(branch, "switch_body")?, "switch_clauses").map(named).unwrap_or_default();
        let arm = |clause: Branch| {
            let label = self.expression(child(clause, "switch_clause_condition")?)?;
            Some(sequence(vec![Statement::Test(Statement::Value(label).into()).into(), self.body(clause)?]))
        };
        let body = Node::Case(clauses.into_iter().map(arm).collect::<Option<_>>()?);
        Some(Statement::ForEach { variable: "_".to_owned(), items, body }.into())
    }

    fn chain(&self, branch: Branch) -> Option<Node> {
        let (mut links, mut runs_if) = (Vec::new(), RunsIf::Always);
        for part in named(branch) {
            match part.kind() {
                "assignment_expression" => return self.assignment(part),
                "pipeline_chain_tail" if self.text(part) == "&&" => runs_if = RunsIf::Succeeded,
                "pipeline_chain_tail" => runs_if = RunsIf::Failed,
                _ => links.push((runs_if, self.pipeline(part)?)),
            }
        }
        if links.len() == 1 { links.pop().map(|(_, only)| only) } else { Some(Node::Chain(links)) }
    }

    fn assignment(&self, branch: Branch) -> Option<Node> {
        let [target, operator, value, ..] = *children(branch) else { return None };
        let operator = self.text(operator).strip_suffix('=').filter(|it| !it.is_empty()).map(str::to_owned);
        Some(Statement::Assign { target: self.expression(target)?, operator, value: self.statement(value)? }.into())
    }

    fn pipeline(&self, branch: Branch) -> Option<Node> {
        let stage = |stage: Branch| match stage.kind() {
            "command" => {
                let commands = &self.outline.commands;
                // The placeholder of a redirection starts with a pipe.
                let span = self.span(stage);
                let command = commands.get(commands.partition_point(|it| it.span.end <= span.start))?;
                (command.span.start <= span.start && self.text(stage).len() + span.start >= command.span.end)
                    .then_some(())?;
                // It has no arguments, as nothing but the placeholder is there.
                named(stage)
                    .iter()
                    .skip(1)
                    .flat_map(|it| named(*it))
                    .all(|it| it.kind() == "command_argument_sep")
                    .then_some(())?;
                self.placed.set(self.placed.get() + 1);
                Some(self.invocation(command))
            }
            _ => Some(Statement::Value(self.expression(stage)?).into()),
        };
        let mut stages = named(branch).into_iter().map(stage).collect::<Option<Vec<Node>>>()?;
        if stages.len() == 1 { stages.pop() } else { Some(Statement::Pipeline(stages).into()) }
    }
}

fn nothing() -> Node {
    Node::Sequence(Vec::new())
}

fn sequence(nodes: Vec<Node>) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(Node::Sequence, |[only]| only)
}

fn looped(condition: Node, body: Node) -> Node {
    Node::While { condition: Box::new(Statement::Test(condition).into()), body: Box::new(body) }
}
