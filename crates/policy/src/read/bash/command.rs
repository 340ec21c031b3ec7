//! One simple command: its assignments, and what its first word names.

use warrant_shell::{Assigned, Assignment, Command, Part, Word};

use super::builtins::builtin_or_program;
use super::control::call;
use super::expand::{expand_all, expand_one, lookup};
use crate::read::state::{Scenarios, State, Status};
use crate::read::{Walker, programs};
use crate::value::Value;
use crate::{limits, rules};

pub fn command(walker: &mut Walker, command: &Command, mut state: State) -> Scenarios {
    walker.here = walker.span(command.span);
    let arguments = match command.words.split_at_checked(2).filter(|(head, _)| loads_variables(head)) {
        Some((head, rest)) => {
            [walker.loading(|it| expand_all(it, head, &mut state)), expand_all(walker, rest, &mut state)].concat()
        }
        None => expand_all(walker, &command.words, &mut state),
    };
    let bytes: usize = arguments.iter().map(|argument| argument.text.len()).sum();
    walker.spend(bytes / limits::BYTES_PER_STEP + state.variables.len() / limits::VARIABLES_PER_STEP);
    if arguments.is_empty() {
        command.assignments.iter().for_each(|assignment| assign(walker, assignment, false, &mut state));
        return Scenarios::one(state, Status::Either);
    }
    let saved = |assignment: &Assignment| (assignment.name.clone(), state.variables.get(&assignment.name).cloned());
    let before: Vec<_> = command.assignments.iter().map(saved).collect();
    command.assignments.iter().for_each(|assignment| assign(walker, assignment, true, &mut state));
    let ends = dispatch(walker, &arguments, &command.declared, state);
    ends.map(|scenario| before.iter().for_each(|(name, old)| scenario.state.restore(name, old.clone())))
}

/// `export $(…)` and its relatives.
fn loads_variables(words: &[Word]) -> bool {
    let [program, argument] = words else { return false };
    matches!(*argument.parts, [Part::Substitution { .. } | Part::Process { .. }])
        && matches!(&*program.parts, [Part::Text { text, .. }] if ["export", "env", "eval", "source", "."].contains(&&**text))
}

pub fn assign(walker: &mut Walker, assignment: &Assignment, exports: bool, state: &mut State) {
    let (name, span) = (&assignment.name, walker.span(assignment.span));
    let mut values = if assignment.append { lookup(walker, name, state) } else { Vec::new() };
    match &assignment.value {
        Assigned::Scalar(word) => {
            let value = expand_one(walker, word, state);
            match values.first_mut() {
                Some(first) => first.append(&value),
                None => values.push(value),
            }
        }
        Assigned::Array(words) => values.extend(expand_all(walker, words, state)),
        Assigned::Elements(words) => {
            values = vec![Value::joined(&expand_all(walker, words, state), span).with_unknown_text()];
        }
    }
    let whole = Value::joined(&values, span);
    if whole.text.len() > limits::MAX_COMMAND_BYTES {
        return walker.exceed(warrant_shell::Limit::Expansion);
    }
    walker.assigned(name, &whole, exports, state);
    match (&assignment.value, values.as_slice()) {
        (Assigned::Scalar(_), [only]) => state.set_first(name, only.clone()),
        _ => state.set(name, values),
    }
    if exports {
        state.export(name);
    }
}

fn dispatch(walker: &mut Walker, arguments: &[Value], declared: &[Assignment], state: State) -> Scenarios {
    let Some((name, rest)) = arguments.split_first() else { return Scenarios::one(state, Status::Either) };
    let Some(function) = state.functions.get(&*name.text).cloned() else {
        return builtin_or_program(walker, arguments, declared, state);
    };
    // The definition may not have run, or not in this shell, so the program of that name counts too.
    if programs::knows(&name.text) || name.text == "cd" {
        walker.danger_only(|it| it.capture(|walker| builtin_or_program(walker, arguments, declared, state.clone())));
    }
    match function {
        Some(function) => call(walker, &function, rest.to_vec(), state),
        None => {
            walker.report_value(&rules::CODE_UNREAD, name);
            Scenarios::one(State { traps: state.traps, ..State::default() }, Status::Either)
        }
    }
}
