//! "Allow this task": the turns in which the person lets calls leave the sandbox.

use std::collections::HashMap;

/// At most one for each session. They are never stored.
#[derive(Debug, Default)]
pub struct Grants {
    turns: HashMap<String, u32>,
}

impl Grants {
    pub fn give(&mut self, session: &str, turn: u32) {
        self.turns.insert(session.to_owned(), turn);
    }

    pub fn end(&mut self, session: &str) {
        self.turns.remove(session);
    }

    /// The turn is compared as well, so a grant cannot outlive it even if its end went unheard.
    pub fn cover(&self, session: &str, turn: Option<u32>) -> bool {
        turn.is_some_and(|turn| self.turns.get(session) == Some(&turn))
    }
}
