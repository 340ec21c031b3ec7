//! Turns shell text, Python and JavaScript into small syntax models. Only this crate knows the parsers.

mod bash;
pub mod batch;
pub mod code;
pub mod command_line;
mod deadline;
pub mod objects;
mod powershell;
mod syntax;

pub use bash::parse_bash;
pub use deadline::{Deadline, run_before};
pub use powershell::parse_powershell;
pub use syntax::*;

/// A bound that the text went past. Nothing is known about such text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Nesting,
    Expansion,
    Time,
}
