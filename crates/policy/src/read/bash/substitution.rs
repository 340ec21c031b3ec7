//! What `$( )` stands for, and how far that can be relied on when something is deleted by it.

use warrant_shell::{Node, Part};

use crate::read::Walker;
use crate::read::programs::grammars::FRESH_NAME;
use crate::read::state::{Scenarios, State, Status};
use crate::value::{NAME, Value};

/// Where the output of one of these is known, it is sure to be printed. Any other command may fail and print
/// nothing, which turns `"$(…)/build"` into `/build`.
const PATH_PRINTERS: &[&str] = &["pwd", "cd", "dirname", "basename", "realpath", "readlink", "git", "echo"];

pub fn output_of(walker: &mut Walker, body: &Node, state: &State) -> Value {
    let (here, state) = (walker.here, State { exits_on_error: false, ..state.clone() });
    let (_, output) = walker.capture(|walker| walker.subshell(body, Scenarios::one(state, Status::Either)));
    walker.here = here;
    output.content
}

pub fn substituted(walker: &mut Walker, body: &Node, state: &State) -> Value {
    let globs = walker.globs;
    let mut output = output_of(walker, body, state);
    output.text.truncate(output.text.trim_end_matches('\n').len());
    let is_one_path = output.is_known() && !output.text.is_empty() && !output.text.contains('\n');
    let is_sure = is_one_path && walker.globs == globs && only_prints_paths(body, state);
    // A directory that `mktemp` has just made holds nothing to lose.
    let is_fresh = output.text.contains(FRESH_NAME);
    if output.text.chars().eq([NAME]) {
        output.taint.printed_word = true;
    } else if !is_fresh && !is_sure {
        output.taint.substituted = true;
    }
    output
}

fn only_prints_paths(node: &Node, state: &State) -> bool {
    match node {
        Node::Sequence(nodes) => nodes.iter().all(|node| only_prints_paths(node, state)),
        Node::Chain(links) => links.iter().all(|(_, node)| only_prints_paths(node, state)),
        Node::Redirected { body, .. } => only_prints_paths(body, state),
        Node::Command(command) => matches!(
            command.words.first().map(|name| name.parts.as_slice()),
            Some([Part::Text { text, .. }]) if PATH_PRINTERS.contains(&&**text) && !state.functions.contains_key(text)
        ),
        _ => false,
    }
}
