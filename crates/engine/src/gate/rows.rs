//! When agents may start: only once each row that limits them has given its config, or is known to be switched off.

use serde::{Deserialize, Serialize};
use warrant_policy::ConfigError;

use crate::Engine;

/// A part of the plugin that the host loads, and that gives the engine a config.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub enum Row {
    AutoTier,
    /// The task that a profile gives.
    Authority,
    /// How tasks are enforced.
    Guard,
    /// Bindings, and the paths of `protect`.
    Approvals,
}

/// Agents may start once both are true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct Readiness {
    /// It is known whether there is an Auto tier.
    pub tier: bool,
    /// It is known which workspaces have a task, and which paths are protected.
    pub tasks: bool,
}

impl Engine {
    /// Takes the rows that have given their config, and those that the user has switched on.
    ///
    /// A row that is on and not loaded may have failed, or be reloading after an edit. Its last config stays in force.
    pub fn follow_rows(&mut self, loaded: &[Row], enabled: &[Row]) -> Result<Readiness, ConfigError> {
        for row in [Row::AutoTier, Row::Authority, Row::Guard, Row::Approvals] {
            if !loaded.contains(&row) && !enabled.contains(&row) {
                self.switch_off(row)?;
            }
        }
        let awaited = || enabled.iter().filter(|row| !loaded.contains(row));
        Ok(Readiness {
            tier: awaited().all(|row| *row != Row::AutoTier),
            tasks: awaited().all(|row| *row == Row::AutoTier),
        })
    }

    /// Takes back the config that a row gave.
    pub fn switch_off(&mut self, row: Row) -> Result<(), ConfigError> {
        match row {
            Row::AutoTier if self.reader.has_auto_tier => self.disable_auto_tier()?,
            Row::AutoTier => {}
            Row::Authority => self.governance().forget_authority(),
            Row::Guard => self.governance().set_guard(None),
            Row::Approvals => self.protect_with(None),
        }
        Ok(())
    }
}
