//! Turns shell text into one small syntax model. Only this crate knows the parser.

mod bash;
mod deadline;
mod syntax;

pub use bash::parse_bash;
pub use deadline::run_before;
pub use syntax::*;

/// A bound that the text went past. Nothing is known about such text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Nesting,
    Expansion,
    Time,
}
