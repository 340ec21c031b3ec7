//! Bash. Its control flow also serves PowerShell and cmd.

mod builtins;
mod command;
mod control;
mod expand;
mod parameters;
mod redirects;
mod substitution;

pub use builtins::{directory, moved_to, popped};
pub use control::{call, each, for_each, loop_body, node, pass_on};
pub use expand::{PROCESS_PATH, code_in_expression, lookup, unknown_input};
