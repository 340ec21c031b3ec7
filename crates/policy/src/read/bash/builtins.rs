//! The builtins that change the shell's own state. The others are in the catalogue.

use std::rc::Rc;

use warrant_shell::Assignment;

use super::command::assign;
use super::expand::{code_in_expression, lookup, unknown_input};
use crate::disk::normalize;
use crate::read::state::{Scenario, Scenarios, State, Status};
use crate::read::{Walker, programs};
use crate::rules;
use crate::sink::Event;
use crate::value::{NAME, UNKNOWN, Value};

const HARMLESS_OPTIONS: &[&str] = &[
    "errexit", "nounset", "pipefail", "xtrace", "verbose", "noclobber", "errtrace", "nullglob", "failglob", "globstar",
];

/// Runs a command whose first word is not a function.
pub fn builtin_or_program(
    walker: &mut Walker,
    words: &[Value],
    declared: &[Assignment],
    mut state: State,
) -> Scenarios {
    let Some((name, arguments)) = words.split_first() else { return Scenarios::one(state, Status::Either) };
    walker.tell(Event::Builtin(words), &state);
    walker.keeps_redirects |= name.text == "exec" && arguments.iter().all(is_flag);
    let status = match name.text.as_str() {
        "cd" | "pushd" | "popd" => return change_directory(walker, &name.text, arguments, state),
        "read" | "mapfile" | "readarray" | "getopts" => return read(walker, &name.text, arguments, state),
        "eval" => {
            let code = arguments.iter().skip_while(|word| word.text == "--");
            return walker.evaluate(&Value::joined(code, walker.here), state);
        }
        "source" | "." => return walker.source_file(arguments, state),
        "command" | "builtin"
            if !arguments.iter().take_while(|it| is_flag(it)).any(|it| it.text.contains(['v', 'V'])) =>
        {
            let words: Vec<Value> = arguments.iter().skip_while(|word| is_flag(word)).cloned().collect();
            let mut unwalked = Some(state);
            let walked = walker.deeper(|it| builtin_or_program(it, &words, &[], unwalked.take().unwrap_or_default()));
            return walked.unwrap_or_default();
        }
        "exit" => Status::LeftShell,
        "return" => Status::LeftFunction,
        "break" | "continue" => {
            // Only leaving the innermost loop is followed.
            arguments
                .iter()
                .filter(|it| it.text != "1")
                .for_each(|it| walker.report_value(&rules::PROGRAM_ARGUMENT, it));
            Status::LeftLoop
        }
        "local" if state.hidden.is_empty() => {
            // Outside a function it fails, unless this text is itself part of one.
            let before = state.clone();
            declare(walker, &name.text, arguments, declared, &mut state);
            let mut ends = Scenarios::one(before, Status::Either);
            ends.add(Scenario { state, status: Status::Either });
            return ends;
        }
        "export" | "declare" | "typeset" | "local" | "readonly" => {
            declare(walker, &name.text, arguments, declared, &mut state);
            Status::Either
        }
        "unset" => {
            for name in arguments.iter().filter(|word| !is_flag(word)) {
                Rc::make_mut(&mut state.functions).remove(&*name.text);
                let only_function = arguments.iter().any(|word| word.text == "-f");
                bind(walker, name, if only_function { name.with_unknown_text() } else { name.with("") }, &mut state);
                if !only_function {
                    state.unset(&name.text);
                }
            }
            Status::Either
        }
        "printf" if arguments.first().is_some_and(|first| first.text.starts_with("-v")) => {
            let attached =
                arguments.first().and_then(|it| Some(it.with(it.text.get(2..).filter(|it| !it.is_empty())?)));
            if let Some(name) = attached.as_ref().or(arguments.get(1)) {
                bind(walker, name, Value::joined(arguments, walker.here).with_unknown_text(), &mut state);
            }
            Status::Either
        }
        "set" | "shopt" => {
            set_options(walker, arguments, &mut state);
            Status::Either
        }
        "shift" => {
            let count = arguments.first().map_or(Some(1), |count| count.text.parse::<usize>().ok());
            let old = lookup(walker, "@", &state);
            let is_exact = old.iter().all(|value| value.is_known() && !value.pattern);
            let rest = count.filter(|_| is_exact).and_then(|count| old.get(count..)).map(<[Value]>::to_vec);
            state.set("@", rest.unwrap_or_else(|| vec![Value::joined(&old, walker.here).with_unknown_text()]));
            Status::Either
        }
        "trap" => {
            let code = arguments.iter().find(|word| !is_flag(word));
            state.traps.extend(code.filter(|code| code.text != "-" && !state.traps.contains(code)).cloned());
            // These traps return, having changed the shell at a point that the text does not show.
            let returns = |word: &Value| {
                ["DEBUG", "RETURN", "ERR", "CHLD"].iter().any(|it| word.text.to_uppercase().ends_with(it))
            };
            if arguments.iter().skip(1).any(returns) {
                walker.report(&rules::PROGRAM_NOT_ROUTINE, "trap");
            }
            Status::Either
        }
        "let" | "alias" => {
            walker.report(&rules::PROGRAM_NOT_ROUTINE, &name.text);
            for (variable, code) in arguments.iter().filter_map(|it| Some((it, it.text.split_once('=')?))) {
                if name.text == "alias" {
                    walker.evaluate(&variable.with(code.1), state.clone());
                } else {
                    state.set(code.0, vec![variable.with(NAME.to_string())]);
                }
            }
            arguments.iter().for_each(|expression| code_in_expression(walker, expression, &state));
            Status::Either
        }
        _ => {
            programs::program(walker, words, &mut state);
            Status::Either
        }
    };
    let mut ends = Scenarios::default();
    // Outside a function or a loop these only fail, and the script goes on.
    if status == Status::LeftFunction && state.hidden.is_empty() || status == Status::LeftLoop && walker.loops == 0 {
        ends.add(Scenario { state: state.clone(), status: Status::Either });
    }
    ends.add(Scenario { state, status });
    ends
}

fn change_directory(walker: &mut Walker, builtin: &str, arguments: &[Value], state: State) -> Scenarios {
    let is_physical = arguments.iter().any(|word| word.text == "-P");
    let operands: Vec<&Value> = arguments.iter().filter(|it| !["-P", "-L", "--"].contains(&&*it.text)).collect();
    let home = Value::joined(&lookup(walker, "HOME", &state), walker.here);
    if builtin != "cd" || operands.iter().any(|operand| operand.text == "-") {
        walker.print_unknown();
    }
    let destination = match (builtin, operands.as_slice()) {
        ("popd", []) => return popped(walker, state),
        ("cd", [back]) if back.text == "-" => state.previous_cwd.clone(),
        ("cd", []) => directory(walker, &home, &state),
        ("cd" | "pushd", [only]) if !only.text.starts_with(['-', '+']) && !state.variables.contains_key("CDPATH") => {
            let physical = || walker.disk.targets(state.cwd.as_deref(), only, true).pop().map(|it| only.with(it.path));
            directory(walker, is_physical.then(physical).flatten().as_ref().unwrap_or(only), &state)
        }
        _ => None,
    };
    let stays = operands.iter().any(|path| has_doubtful_detour(walker, path, &state)).then(|| state.clone());
    let mut ends = moved_to(walker, destination, builtin == "pushd", Status::Failed, state);
    stays.into_iter().for_each(|state| ends.add(Scenario { state, status: Status::Failed }));
    ends
}

/// `cd missing/..` fails, though it names a folder that is there.
fn has_doubtful_detour(walker: &Walker, path: &Value, state: &State) -> bool {
    path.text.match_indices("/..").filter_map(|(end, _)| path.text.get(..end)).take(8).any(|detour| {
        let folder = directory(walker, &path.with(detour), state);
        !folder.is_some_and(|folder| walker.disk.is_directory(&walker.disk.real(&folder)))
    })
}

/// Moves back to the directory that was pushed last.
pub fn popped(walker: &mut Walker, mut state: State) -> Scenarios {
    let destination = state.pushed.pop().unwrap_or(None);
    moved_to(walker, destination, false, Status::Failed, state)
}

/// Moves to `destination`, which may not be there. Then the shell stays, with the status `failure`.
pub fn moved_to(
    walker: &Walker,
    destination: Option<Rc<str>>,
    pushes: bool,
    failure: Status,
    mut state: State,
) -> Scenarios {
    let before = state.clone();
    state.pushed.extend(pushes.then(|| before.cwd.clone()));
    let is_sure = destination.as_deref().is_some_and(|path| walker.disk.is_directory(&walker.disk.real(path)));
    state.move_to(destination);
    let mut ends = Scenarios::one(state, Status::Succeeded);
    if !is_sure {
        ends.add(Scenario { state: before, status: failure });
    }
    ends
}

/// The working directory that `path` leads to, if that can be known.
pub fn directory(walker: &Walker, path: &Value, state: &State) -> Option<Rc<str>> {
    // An unquoted substitution that prints nothing leaves a bare `cd`.
    let is_printed = path.taint.substituted || path.taint.printed_word;
    if !path.is_known() || path.text.chars().all(|it| it == NAME) && is_printed {
        return None;
    }
    let whole = walker.disk.absolute(state.cwd.as_deref(), &path.text);
    (!whole.contains("/**") && !whole.contains(UNKNOWN) && whole.len() < 4096).then(|| normalize(&whole).into())
}

fn read(walker: &mut Walker, builtin: &str, arguments: &[Value], mut state: State) -> Scenarios {
    if builtin != "read" && arguments.iter().any(|word| is_flag(word) && word.text.contains('C')) {
        walker.report(&rules::CODE_UNREAD, builtin);
    }
    let mut names = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        let takes_value = word.text.ends_with(['d', 'n', 'N', 'p', 'u', 'i']) || word.text == "-t" && builtin == "read";
        match is_flag(word) {
            true if takes_value => drop(words.next()),
            true => {}
            false => names.push(word.clone()),
        }
    }
    if builtin == "getopts" {
        names = names.into_iter().skip(1).take(1).chain([Value::new("OPTARG", walker.here)]).collect();
    } else if names.is_empty() {
        names.push(Value::new(if builtin == "read" { "REPLY" } else { "MAPFILE" }, walker.here));
    }
    let line = walker.stdin.content.with(walker.stdin.content.text.trim_end_matches('\n'));
    let unknown = unknown_input(walker).content;
    names.iter().for_each(|name| bind(walker, name, unknown.clone(), &mut state));
    let is_whole_line = arguments.iter().filter(|it| is_flag(it)).all(|it| ["-r", "-d"].contains(&&*it.text));
    match names.as_slice() {
        [name] if builtin == "read" && is_whole_line && line.pattern && !line.text.contains('\n') => {
            let mut ends = Scenarios::one(state.clone(), Status::Failed);
            state.set(&name.text, vec![walker.as_split(line, &[], &state)]);
            ends.add(Scenario { state, status: Status::Succeeded });
            ends
        }
        _ => Scenarios::one(state, Status::Either),
    }
}

/// Sets a variable whose name is itself an argument.
fn bind(walker: &mut Walker, name: &Value, value: Value, state: &mut State) {
    if name.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        if !value.text.is_empty() || ["PATH", "HOME"].contains(&&*name.text) {
            walker.assigned(&name.text, &value, false, state);
        }
        state.set_first(&name.text, value);
    } else {
        walker.report_value(&rules::SHELL_ENVIRONMENT, name);
        code_in_expression(walker, name, state);
        state.forget_variables();
    }
}

fn declare(walker: &mut Walker, builtin: &str, words: &[Value], declared: &[Assignment], state: &mut State) {
    let (flags, operands): (Vec<&Value>, Vec<&Value>) = words.iter().partition(|word| is_flag(word));
    let has = |letters: &str| flags.iter().any(|flag| flag.text.contains(|it| letters.contains(it)));
    let exports = builtin == "export" || has("x");
    if operands.is_empty() && declared.is_empty() || has("p") {
        walker.report(&rules::CREDENTIAL_NEARBY, "the environment");
        let mut dump = Value::unknown(walker.here);
        dump.taint.environment = true;
        return walker.print(&dump);
    }
    let is_local = builtin != "export" && builtin != "readonly" && !has("g") && !state.hidden.is_empty();
    let hide = |name: &str, state: &mut State| {
        state.hidden.extend(is_local.then(|| (name.to_owned(), state.variables.get(name).cloned())));
    };
    // Every value is expanded before the first is assigned.
    let mut assigned = Vec::new();
    for assignment in declared {
        let (name, before) = (&assignment.name, state.variables.get(&assignment.name).cloned());
        let is_repeated = assigned.iter().any(|(earlier, _)| *earlier == name);
        // These go by a variable other than the one in sight.
        let is_aside = has("g") && state.hidden.iter().any(|(hidden, _)| hidden == name)
            || assignment.append && (is_local || is_repeated);
        if is_aside {
            walker.report(&rules::SHELL_ENVIRONMENT, name);
        }
        hide(name, state);
        assign(walker, assignment, exports, state);
        assigned.push((name, state.variables.get(name).cloned()));
        state.restore(name, before);
    }
    assigned.into_iter().for_each(|(name, variable)| state.restore(name, variable));
    for operand in operands {
        let (name, value) = operand.text.split_once('=').map_or((&*operand.text, None), |(name, it)| (name, Some(it)));
        // A name that is local already, or was set for this call, keeps its value.
        let may_be_kept = state.hidden.iter().any(|(hidden, _)| hidden == name)
            || state.variables.get(name).is_some_and(|it| it.exported);
        hide(name, state);
        if let Some(text) = value.or(is_local.then_some("")) {
            bind(walker, &operand.with(name), operand.with(text), state);
        }
        if is_local && value.is_none() {
            state.set(name, may_be_kept.then(|| operand.with_unknown_text()).into_iter().collect());
        }
        if exports {
            walker.assigned(name, &Value::joined(&lookup(walker, name, state), operand.span), true, state);
            state.export(name);
        }
    }
    // References, integers and case changes make a later assignment mean something else.
    if flags.iter().any(|flag| flag.text.contains(|it| !"-xragA".contains(it))) {
        walker.report(&rules::PROGRAM_ARGUMENT, builtin);
        for assignment in declared {
            code_in_expression(walker, &Value::joined(&lookup(walker, &assignment.name, state), walker.here), state);
        }
        state.forget_variables();
    }
    if builtin == "readonly" || has("r") {
        let names =
            declared.iter().map(|it| &*it.name).chain(words.iter().filter(|it| !is_flag(it)).map(|it| &*it.text));
        names.for_each(|name| state.freeze(name));
    }
}

fn set_options(walker: &mut Walker, arguments: &[Value], state: &mut State) {
    if arguments.is_empty() {
        return declare(walker, "declare", &[], &[], state);
    }
    for (index, word) in arguments.iter().enumerate() {
        let is_option = word.text.starts_with(['-', '+']) && word.text != "--";
        let follows_option = index
            .checked_sub(1)
            .and_then(|it| arguments.get(it))
            .filter(|it| it.text.ends_with(['o', 's']) && it.text.starts_with(['-', '+']));
        if !is_option && follows_option.is_none() {
            let skipped = index + usize::from(word.text == "--");
            return state.set("@", arguments.iter().skip(skipped).cloned().collect());
        }
        let is_harmless = match follows_option {
            Some(_) if !is_option => HARMLESS_OPTIONS.contains(&&*word.text),
            _ => word.text.chars().skip(1).all(|letter| "euxvoCEs".contains(letter)),
        };
        if !is_harmless {
            walker.report_value(&rules::PROGRAM_ARGUMENT, word);
        }
        if word.text == "errexit" || is_option && word.text.contains('e') {
            state.exits_on_error = follows_option.filter(|_| !is_option).unwrap_or(word).text.starts_with('-');
        }
    }
}

fn is_flag(word: &Value) -> bool {
    word.text.len() > 1 && word.text.starts_with('-')
}
