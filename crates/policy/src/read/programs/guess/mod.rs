//! Danger that shows in the arguments of a program which the catalogue does not describe. No list of programs is ever
//! whole. A guess can only make a call dangerous, and never makes one routine.

mod foreign;
mod handed;
mod verbs;

pub use foreign::foreign_code;
use handed::Start;
pub use verbs::names_rehearsal_stage;

use super::entry::Rating;
use super::{Invocation, unexplained_paths};
use crate::read::{State, Walker, is_conventional};
use crate::value::Value;
use crate::wildcard::matches_any;

/// Flags whose value is meant for a person, a model or a search.
const PROSE_FLAGS: &[&str] = &[
    "-m", "-p", "-t", "-d", "--*message", "--msg", "--*title", "--*body", "--*prompt", "--text", "--desc*", "--reason",
    "--*note", "--*notes", "--comment", "--summary", "--subject", "--content", "--label*", "--name", "--search",
    "--grep", "--pattern", "--filter", "--match", "--task", "--question", "--instruction*", "--acceptance", "--design",
];

/// `words` are the name of a program or a script, and its arguments.
pub fn unlisted(walker: &mut Walker, words: &[Value], state: &State) {
    let Some((name, arguments)) = words.split_first() else { return };
    handed::commands(walker, arguments, Start::Anywhere, state);
    verbs::intent(walker, &name.text, arguments);
}

/// `yarn wrangler deploy` runs a script of that name or, if there is none, that program.
pub fn script_or_program(walker: &mut Walker, name: &Value, arguments: &[Value], state: &State) {
    let words = [std::slice::from_ref(name), arguments].concat();
    if handed::starts_command(&words) { handed::run(walker, &words, state) } else { unlisted(walker, &words, state) }
}

/// A build tool's tasks, as in `make db-reset` and `just deploy production`.
pub fn tasks(walker: &mut Walker, call: &Invocation) {
    if !call.is_dry_run() && !call.operands.iter().all(|task| is_conventional(&task.text)) {
        verbs_of(walker, call, &call.operands);
    }
}

/// For a program of which the catalogue knows only some subcommands.
pub fn partly_listed(walker: &mut Walker, call: &Invocation, state: &State) {
    walker.contact(&Value::joined(&call.words, walker.here));
    unexplained_paths(walker, &call.words, state);
    if call.is_dry_run() {
        return;
    }
    handed::commands(walker, &call.words, Start::Announced, state);
    verbs_of(walker, call, &call.words);
}

/// One danger gets one rule, so that relaxing that rule is enough.
fn verbs_of(walker: &mut Walker, call: &Invocation, words: &[Value]) {
    if !call.clauses().any(|when| matches!(when.is, Some(Rating::Breaks(_)))) {
        verbs::intent(walker, call.title.split(' ').next().unwrap_or_default(), words);
    }
}

fn takes_prose(flag: &str) -> bool {
    flag.starts_with('-') && matches_any(PROSE_FLAGS, flag)
}
