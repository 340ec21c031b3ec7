//! Script blocks, functions and scripts: their parameters, and the scope that they run in.

use std::sync::Arc;

use warrant_shell::Span;
use warrant_shell::objects::{Block, Parameter};

use super::expressions::cast;
use super::variables::{entries, set_variable};
use super::{anything, collect, derived, expressions, for_each_object, some_of};
use crate::read::programs::Passed;
use crate::read::state::{Scenarios, State, Status};
use crate::read::{Walker, bash, programs};
use crate::sink::Level;
use crate::value::{Object, Stream, UNKNOWN, Value};

/// Marks where a scope starts among a state's hidden variables.
pub const FRAME: &str = "{";

pub struct Closure {
    block: Arc<Block>,
    /// Set if it was defined in text other than the command's own.
    stands_at: Option<Span>,
    /// The state that it was made in, until something calls it.
    uncalled: Option<State>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VariableScope {
    /// The caller's.
    Same,
    /// What it assigns ends with it.
    Child,
}

pub fn closure(walker: &mut Walker, block: &Arc<Block>, span: Span, state: &State) -> Value {
    let blocks = &mut walker.heap.blocks;
    let number = blocks.iter().rposition(|old| Arc::ptr_eq(&old.block, block)).unwrap_or_else(|| {
        blocks.push(Closure { block: block.clone(), stands_at: walker.stands_at, uncalled: Some(state.clone()) });
        blocks.len() - 1
    });
    Value { object: Object::Block(number), ..Value::new(&block.source, span) }
}

pub fn call_the_uncalled(walker: &mut Walker, first: usize) {
    // A call may define more.
    let mut number = first;
    while let Some(closure) = walker.heap.blocks.get_mut(number) {
        if let Some(mut state) = closure.uncalled.take() {
            state.restore("$_", None);
            let (_, output) = collect(walker, |walker| call_block(walker, number, None, VariableScope::Child, state));
            programs::check_secrets(walker, &output);
        }
        number += 1;
    }
}

/// `arguments` is `None` where they cannot be known.
pub fn call_block(
    walker: &mut Walker,
    number: usize,
    arguments: Option<&[Passed]>,
    scope: VariableScope,
    state: State,
) -> Scenarios {
    let Some(closure) = walker.heap.blocks.get_mut(number) else { return Scenarios::one(state, Status::Either) };
    closure.uncalled = None;
    let block = closure.block.clone();
    let outer = (walker.here, std::mem::replace(&mut walker.stands_at, closure.stands_at));
    let ends = walker
        .within(Level::Text, &mut State::default(), |walker, _| run_block(walker, &block, arguments, scope, state));
    (walker.here, walker.stands_at) = outer;
    ends
}

pub fn run_block(
    walker: &mut Walker,
    block: &Block,
    arguments: Option<&[Passed]>,
    scope: VariableScope,
    mut state: State,
) -> Scenarios {
    let (frame, input) = (state.hidden.len(), walker.stdin.objects.clone());
    state.hidden.extend((scope == VariableScope::Child).then(|| (FRAME.to_owned(), None)));
    if !input.is_empty() {
        ["input", "_"].iter().for_each(|name| set_variable(walker, name, some_of(&input), &mut state));
    }
    let stdin = if input.is_empty() { walker.stdin.clone() } else { Stream::default() };
    let loops = std::mem::take(&mut walker.loops);
    let ends = walker.with_stdin(stdin, |walker| {
        let is_open = arguments.is_none() || !input.is_empty();
        bind_parameters(walker, &block.parameters, arguments.unwrap_or_default(), is_open, &mut state);
        bash::node(walker, &block.body, Scenarios::one(state, Status::Either))
    });
    walker.loops = loops;
    ends.rejoin(Status::LeftFunction).map(|scenario| {
        if scope == VariableScope::Child {
            scenario.state.reveal(frame);
        }
    })
}

/// If the call `is_open`, a parameter that no argument names may hold anything.
fn bind_parameters(
    walker: &mut Walker,
    parameters: &[Parameter],
    arguments: &[Passed],
    is_open: bool,
    state: &mut State,
) {
    let is_switch = |parameter: &Parameter| parameter.types.iter().any(|it| it.contains("switch"));
    let mut bound: Vec<(&Parameter, Option<Vec<Value>>)> = parameters.iter().map(|it| (it, None)).collect();
    let (mut rest, mut loose, mut is_open) = (arguments.iter().peekable(), Vec::new(), is_open);
    while let Some(argument) = rest.next() {
        let named = match argument {
            Passed::Parameter(name, attached) => {
                let typed = name.text.trim_start_matches('-').to_lowercase();
                let fitting = bound.iter_mut().filter(|(parameter, _)| parameter.name.starts_with(&typed));
                fitting.min_by_key(|(parameter, _)| parameter.name.len()).zip(Some(attached))
            }
            _ => None,
        };
        let Some(((parameter, values), attached)) = named else {
            // It may be an alias of any of them.
            is_open |= !matches!(argument, Passed::Values(_));
            loose.push(argument.values().cloned().collect::<Vec<_>>());
            continue;
        };
        let takes_next = attached.is_none() && !is_switch(parameter);
        let next = rest.next_if(|next| takes_next && matches!(next, Passed::Values(_)));
        let given = attached.clone().or(next.map(|next| next.values().cloned().collect()));
        *values = Some(given.unwrap_or_else(|| vec![Value::new("True", walker.here)]));
    }
    let mut free: Vec<_> = bound.iter_mut().filter(|(it, values)| values.is_none() && !is_switch(it)).collect();
    // An attribute can give a parameter any position, or all that remain.
    let has_attributes = free.iter().any(|(it, _)| it.types.iter().any(|it| it.starts_with("parameter")));
    let is_shuffled = has_attributes && !loose.is_empty() && free.len() + loose.len() > 2;
    let (all, taken) = (loose.concat(), free.len().min(loose.len()));
    for (index, (_, values)) in free.iter_mut().enumerate().filter(|_| !is_open) {
        *values = if is_shuffled { Some(some_of(&all)) } else { loose.get(index).cloned() };
    }
    let unknown = derived(anything(walker.here), all.iter().chain([&walker.stdin.content]));
    for (parameter, values) in bound {
        let default =
            parameter.default.as_ref().map(|default| expressions::value(walker, default, state)).unwrap_or_default();
        let mut values = match values {
            Some(values) if !is_shuffled => values,
            Some(values) => [values, some_of(&default)].concat(),
            None if is_open => vec![unknown.clone()],
            None => default,
        };
        for name in parameter.types.iter().filter(|name| !is_attribute(name)) {
            values = cast(walker, name, values, walker.here);
        }
        set_variable(walker, &parameter.name, values, state);
    }
    let unbound = match is_open && (all.is_empty() || !parameters.is_empty()) {
        true => vec![unknown],
        false => loose.get(taken..).unwrap_or_default().concat(),
    };
    if !unbound.is_empty() || state.variables.contains_key("$args") {
        set_variable(walker, "args", unbound, state);
    }
}

/// Runs each block among `values` for each of `input`, and leaves its output in its place.
/// That is what `ForEach-Object`, a filter, a calculated property and a delayed parameter all come to.
pub fn run_blocks(walker: &mut Walker, values: &[Value], input: &[Value], state: &mut State) -> Vec<Value> {
    let mut results = Vec::new();
    for value in values {
        match value.object {
            Object::Block(number) => results.extend(run_for_each(walker, number, input, state)),
            Object::Table(number) => {
                let mut blocks = entries(walker, number, &UNKNOWN.to_string());
                blocks.retain(|entry| matches!(entry.object, Object::Block(_)));
                let output = run_blocks(walker, &blocks, input, state);
                results.push(derived(value.clone(), &output));
            }
            _ => results.push(value.clone()),
        }
    }
    results
}

fn run_for_each(walker: &mut Walker, number: usize, input: &[Value], state: &mut State) -> Vec<Value> {
    let outer = state.variables.get("$_").cloned();
    let items = if input.is_empty() { vec![anything(walker.here)] } else { some_of(input) };
    let pass = |walker: &mut Walker, item: &Value, scenarios| {
        bash::each(walker, scenarios, |walker, mut state| {
            state.set("$_", vec![item.clone()]);
            let ends = call_block(walker, number, Some(&[]), VariableScope::Same, state);
            ends.map(|scenario| scenario.state.restore("$_", outer.clone()))
        })
    };
    let (ends, mut output) =
        collect(walker, |it| it.with_stdin(Stream::default(), |it| for_each_object(it, items, state.clone(), pass)));
    *state = ends.merged();
    output.dedup();
    output
}

/// Sets what a script knows of its own place.
pub fn enter_script(walker: &mut Walker, path: &Value, state: &mut State) {
    let whole = walker.anchored(path, state);
    let folder = whole.text.rsplit_once('/').map_or("", |(folder, _)| folder);
    for (name, text) in [("psscriptroot", folder), ("pscommandpath", &whole.text)] {
        set_variable(walker, name, vec![whole.with(walker.disk.native(text))], state);
    }
}

fn is_attribute(name: &str) -> bool {
    ["parameter", "alias", "validate", "allow", "supportswildcards"].iter().any(|start| name.starts_with(start))
}
