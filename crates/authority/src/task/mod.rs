//! Governed tasks: what a person authorised, how far the work has come, and what may run meanwhile.

mod authority;
mod lifecycle;

pub use authority::{Authority, Rejection, RejectionCode};
pub use lifecycle::{Action, INVALID_TRANSITION, State, Transition, TransitionError};
