//! Finds what a governed task forbids. What the text cannot show is left to the comparison of files at COMPLETE.

mod acceptance;
mod branches;
mod paths;

use crate::catalogue::Call;
use crate::walk::{State, Walker};

impl Walker<'_> {
    /// Checks one call of a known program, in the `state` that it starts in. `sends` says that it sent data.
    pub fn check_against_task(&mut self, call: &Call, sends: bool, state: &State) {
        let Some(scope) = self.context.scope.as_deref().filter(|_| !call.is_dry_run()) else { return };
        match call.title.strip_prefix("git ") {
            Some(subcommand) if !self.disk.remote => self.check_git(scope, subcommand, call, state),
            _ => self.check_acceptance(scope, call, sends),
        }
    }
}
