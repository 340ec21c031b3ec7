//! Where each session's persistent shell is. Such a shell keeps its directory from one command to the next.

use std::collections::HashMap;

use warrant_authority::Start;
use warrant_policy::Cwd;

use crate::Session;

#[derive(Debug, Default)]
pub struct Shells(HashMap<String, Cwd>);

impl Shells {
    pub fn cwd(&self, session: &Session, start: Start) -> Cwd {
        match (start, self.0.get(&session.id)) {
            (Start::Unknown, _) => Cwd::Lost,
            (Start::PersistentShell, Some(cwd)) => cwd.clone(),
            _ => session.cwd.clone().map_or(Cwd::Workspace, Cwd::At),
        }
    }

    /// `None` if it is not known where a command left the shell.
    pub fn move_to(&mut self, session: &str, directory: Option<String>) {
        self.0.insert(session.to_owned(), directory.map_or(Cwd::Lost, Cwd::At));
    }

    pub(crate) fn forget(&mut self, session: &str) {
        self.0.remove(session);
    }
}
