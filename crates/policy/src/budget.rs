//! How much work one reading may do. It is counted in steps, so that a verdict does not depend on the machine's load.

use std::cell::Cell;

use warrant_shell::{Deadline, Limit};

/// Looking at the clock costs as much as a small step.
const STEPS_PER_LOOK: usize = 8;

pub struct Budget {
    steps_left: Cell<usize>,
    /// For the parsers, whose steps cannot be counted, and a backstop for steps that are far dearer than usual.
    pub deadline: Deadline,
}

impl Budget {
    pub fn new((steps, time): (usize, std::time::Duration)) -> Self {
        Self { steps_left: Cell::new(steps), deadline: Deadline::after(time) }
    }

    pub fn steps_left(&self) -> usize {
        self.steps_left.get()
    }

    /// Once it has failed, it always does.
    pub fn spend(&self, steps: usize) -> Result<(), Limit> {
        let before = self.steps_left.replace(self.steps_left.get().saturating_sub(steps));
        match self.steps_left.get() {
            0 => Err(Limit::Expansion),
            left if left / STEPS_PER_LOOK != before / STEPS_PER_LOOK && self.deadline.is_past() => {
                self.steps_left.set(0);
                Err(Limit::Time)
            }
            _ => Ok(()),
        }
    }
}
