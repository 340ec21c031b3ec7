//! How much work one reading may do. It is counted in steps, so that a verdict does not depend on the machine's load.

use std::cell::Cell;

use warrant_shell::{Deadline, Limit};

pub struct Budget {
    steps_left: Cell<usize>,
    /// For the parsers, whose steps cannot be counted, and a backstop for steps that are far dearer than usual.
    pub deadline: Deadline,
}

impl Budget {
    pub fn new((steps, time): (usize, std::time::Duration)) -> Self {
        Self { steps_left: Cell::new(steps), deadline: Deadline::after(time) }
    }

    /// Once it has failed, it always does.
    pub fn spend(&self, steps: usize) -> Result<(), Limit> {
        self.steps_left.update(|left| left.saturating_sub(steps));
        match self.steps_left.get() {
            0 => Err(Limit::Expansion),
            _ if self.deadline.is_past() => Err(Limit::Time),
            _ => Ok(()),
        }
    }
}
