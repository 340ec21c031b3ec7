//! Commands that a program is told to start later, such as a pager or an editor.

use super::{Invocation, Role};
use crate::read::{Language, State, Walker};
use crate::rules;
use crate::value::{NAME, UNKNOWN, Value};

/// With no operand, these change nothing, whatever folder they run in and whatever files they are given.
const VIEWERS: &[&str] = &["cat", "less", "more", "head", "tail", "bat", "echo", "true", "false", ":"];

/// The program chooses the hook's folder and its files, so they are not known.
pub fn hook(walker: &mut Walker, command: &Value, state: &State) {
    if command.text.is_empty() {
        return;
    }
    let run = |walker: &mut Walker, file: String, state: &State| {
        let code = command.with(format!("{} {file}", command.text));
        walker.capture(|walker| walker.run_code(Language::Shell, &code, &[], state));
    };
    run(walker, NAME.to_string(), state);
    if !is_viewer(command) {
        walker.report_value(&rules::CODE_UNREAD, command);
        walker.danger_only(|walker| run(walker, format!("'{UNKNOWN}'"), &State { cwd: None, ..state.clone() }));
    }
}

fn is_viewer(command: &Value) -> bool {
    let words: Vec<Value> = command.text.split_whitespace().map(|word| command.with(word)).collect();
    let Some((program, arguments)) = words.split_first() else { return false };
    let name = program.text.trim_start_matches("/usr").trim_start_matches("/bin/");
    let call = Invocation::parse(name, arguments);
    let mut roles = call.flags.iter().filter_map(|given| given.flag).flat_map(|flag| &flag.roles);
    VIEWERS.contains(&name)
        && command.text.chars().all(|it| it.is_ascii_alphanumeric() || " -=:/".contains(it))
        && call.operands.is_empty()
        && roles.all(|role| *role == Role::Text)
}
