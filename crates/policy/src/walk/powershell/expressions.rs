//! Evaluates expressions, walking the commands inside them.

use warrant_shell::objects::{Expression, Form, Statement};
use warrant_shell::{Limit, Node, Span};

use super::{anything, as_text, derived, single, some_data, some_of};
use crate::value::{NAME, Object, Value};
use crate::walk::Walker;
use crate::walk::state::{State, Status, Worlds};
use crate::wildcard::matches_any;
use crate::{limits, rules};

const NUMBERS: &[&str] = &["int", "int??", "uint*", "long", "byte", "double", "float", "single", "decimal"];

/// Converting to any other type can run its constructor: `[IO.StreamWriter]'a'` empties the file.
const DATA_TYPES: &[&str] = &[
    "char", "datetime", "timespan", "version", "guid", "uri", "regex", "ipaddress", "collections.arraylist",
    "collections.generic.list?string?", "text.stringbuilder",
];

const UNCHANGING_TYPES: &[&str] = &["object", "psobject", "pscustomobject", "ordered", "hashtable", "scriptblock"];

impl Walker<'_> {
    pub(super) fn value(&mut self, expression: &Expression, state: &mut State) -> Vec<Value> {
        let values = self.deeper(|walker| walker.form(expression, state)).unwrap_or_default();
        let bytes = values.iter().map(|value| value.text.len()).sum::<usize>();
        if values.len() > limits::MAX_ARGUMENTS || bytes > limits::MAX_EXPANDED_BYTES {
            self.exceed(Limit::Expansion);
            return Vec::new();
        }
        values
    }

    pub(super) fn text_value(&mut self, expression: &Expression, state: &mut State) -> Value {
        as_text(&self.value(expression, state), self.span(expression.span))
    }

    /// What a statement yields where it stands for a value.
    pub(super) fn output_values(&mut self, node: &Node, state: &mut State) -> Vec<Value> {
        match node {
            Node::Objects(statement) => match &**statement {
                Statement::Value(expression) => return self.value(expression, state),
                Statement::Assign { target, operator, value } => {
                    return self
                        .deeper(|it| it.assign_to(target, operator.as_deref(), value, state))
                        .unwrap_or_default();
                }
                _ => {}
            },
            _ if !self.step() => return Vec::new(),
            _ => {}
        }
        let here = self.here;
        let (ends, output) = self.collect(|walker| walker.node(node, Worlds::one(state.clone(), Status::Either)));
        (*state, self.here) = (ends.merged(), here);
        match output.len() {
            0 => vec![Value { object: Object::Null, ..Value::new("", here) }],
            1 => output,
            _ => as_list(output),
        }
    }

    fn form(&mut self, expression: &Expression, state: &mut State) -> Vec<Value> {
        let span = self.span(expression.span);
        match &expression.form {
            Form::Text(text) => vec![Value::new(text, span)],
            Form::Joined { pieces, .. } => {
                let mut text = Value::new("", span);
                for piece in pieces {
                    text.append(&self.text_value(piece, state));
                    if text.text.len() > limits::MAX_EXPANDED_BYTES {
                        break;
                    }
                }
                vec![text]
            }
            Form::Variable(name) => self.variable(name, span, state),
            Form::Output(node) => self.output_values(node, state),
            Form::Collected(node) => {
                let output = self.output_values(node, state);
                as_list(output.into_iter().filter(|value| value.object != Object::Null).collect())
            }
            Form::List(items) => {
                // A list inside a list keeps together, so positions no longer count.
                let nested = |values: Vec<Value>| if values.len() == 1 { values } else { some_of(&values) };
                let values = items.iter().flat_map(|item| nested(self.value(item, state)));
                as_list(values.take(limits::MAX_ARGUMENTS + 1).collect())
            }
            Form::Table(entries) => {
                let entry = |(key, value): &(Expression, Node)| {
                    (self.text_value(key, state).text.to_lowercase(), self.output_values(value, state))
                };
                let entries = entries.iter().map(entry).collect();
                vec![self.table(entries, span)]
            }
            Form::Block(block) => vec![self.closure(block, span, state)],
            Form::Type(name) => vec![Value { object: Object::Other, ..Value::new(name, span) }],
            Form::Cast(name, operand) => {
                let values = self.value(operand, state);
                if let ("ref", Form::Variable(variable)) = (name.as_str(), &operand.form) {
                    // What gets the reference can change the variable.
                    self.set_variable(variable, vec![anything(span)], state);
                    return vec![anything(span)];
                }
                self.cast(name, values, span)
            }
            Form::Member { owner, name, is_static, arguments } => {
                let outer = std::mem::replace(&mut self.here, span);
                let values = self.member(owner, name, *is_static, arguments.as_deref(), state);
                self.here = outer;
                values
            }
            Form::Index(owner, index) => {
                let (owners, index) = (self.value(owner, state), self.text_value(index, state));
                self.element(&owners, &index)
            }
            Form::Unary(operator, operand) => {
                let values = self.value(operand, state);
                match operator.as_str() {
                    "join" => self.binary(values, operator, Vec::new(), span, state),
                    "split" => vec![derived(some_data(span), &values)],
                    _ => vec![Value::new(NAME, span)],
                }
            }
            Form::Binary(first, rest) => {
                let mut left = self.value(first, state);
                for (operator, operand) in rest {
                    // `-and`, `??` and their like may skip it.
                    let before = state.clone();
                    let right = self.value(operand, state);
                    state.merge(&before);
                    left = self.binary(left, operator, right, span, state);
                }
                left
            }
        }
    }

    fn element(&self, owners: &[Value], index: &Value) -> Vec<Value> {
        let is_exact = owners.iter().all(|value| value.is_element && !value.splits);
        if let Some(element) = index.text.parse().ok().and_then(|at: usize| owners.get(at)).filter(|_| is_exact) {
            return vec![single(element)];
        }
        let of = |owner: &Value| match owner.object {
            Object::Table(table) if !owner.is_element => self.entries(table, &index.text.to_lowercase()),
            // If it is one string, this is a letter of it.
            Object::Data if !owner.is_element => vec![derived(some_data(index.span), [owner])],
            _ => some_of(std::slice::from_ref(owner)),
        };
        owners.iter().flat_map(of).collect()
    }

    pub(super) fn cast(&mut self, name: &str, values: Vec<Value>, span: Span) -> Vec<Value> {
        let (element, is_list) = name.strip_suffix("[]").map_or((name, false), |element| (element, true));
        let as_object = |object| move |value: &Value| Value { object, ..value.clone() };
        match element {
            "void" => Vec::new(),
            "string" if is_list => as_list(values.iter().map(as_object(Object::Data)).collect()),
            "string" => vec![as_text(&values, span)],
            "array" => as_list(values),
            _ if UNCHANGING_TYPES.contains(&element) => {
                if is_list {
                    as_list(values)
                } else {
                    values
                }
            }
            "io.fileinfo" | "io.directoryinfo" => {
                let item = |path: Value| Value { object: Object::Item, ..path };
                values.iter().flat_map(|path| self.process_paths(path)).map(item).collect()
            }
            "switch" | "bool" if matches!(&values[..], [only] if only.text == "True") => values,
            "switch" | "bool" | "boolean" => vec![Value::new(NAME, span)],
            _ if matches_any(NUMBERS, element) && !is_list => {
                vec![derived(Value::new(NAME, span), values.iter().filter(|it| it.origin.secret))]
            }
            _ if matches_any(NUMBERS, element) || matches_any(DATA_TYPES, element) => {
                vec![derived(some_data(span), &values)]
            }
            _ => {
                if element != "xml" {
                    self.findings.report(&rules::PROGRAM_UNKNOWN, &format!("[{name}]"), span);
                }
                vec![derived(anything(span), &values)]
            }
        }
    }
}

fn as_list(values: Vec<Value>) -> Vec<Value> {
    values.into_iter().map(|value| Value { is_element: true, ..value }).collect()
}
