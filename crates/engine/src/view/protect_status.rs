//! What `/warrant` says of exact approvals and of `protect`.

use crate::Session;
use crate::gate::engine::CallReader;
use crate::view::status::{Health, code};

const ROW: &str = "hook-dsh-workspace-approve";

impl CallReader {
    pub(crate) fn approvals_health(&self) -> Health {
        self.exact_trouble().unwrap_or_else(|| match self.exact.as_ref().map(|exact| exact.get().config().clone()) {
            Some(config) if config.enabled => {
                Health::working(format!("Bindings are stored in {}.", code(&config.domain)))
            }
            _ => Health::off("Bindings are kept in memory only.", format!("Set `enabled: true` on the `{ROW}` row.")),
        })
    }

    pub(crate) fn protection_health(&self, session: &Session) -> Health {
        self.exact_trouble().unwrap_or_else(|| {
            let Some(protection) = self.exact.as_ref().and_then(|exact| exact.get().config().protection.clone()) else {
                return Health::off("No path is listed.", format!("Set `protect` on the `{ROW}` row."));
            };
            let fate = if session.can_ask { "put to you" } else { "denied, as this session cannot ask" };
            let in_force = format!("A change to {} is {fate}.", code(&protection.entries().join(", ")));
            match protection.fault() {
                None => Health::working(in_force),
                Some(fault) => Health::unavailable(
                    format!("The list has a fault, so what it means is guessed: {}. {in_force}", code(fault)),
                    format!("Mend `protect` on the `{ROW}` row, or in DSH's settings."),
                ),
            }
        })
    }

    fn exact_trouble(&self) -> Option<Health> {
        let Some(exact) = &self.exact else { return Some(Health::row_is_off(ROW)) };
        let mut exact = exact.get();
        if let Some(problem) = exact.refused_config() {
            let why = format!("The newest settings were refused, and the ones before still hold: {}.", code(problem));
            return Some(Health::unavailable(why, format!("Mend `{ROW}` in DSH's settings.")));
        }
        let why = format!("No approval can be given, so no protected edit runs: {}.", code(&exact.failure()?));
        Some(Health::unavailable(why, "Make that file writable."))
    }
}
