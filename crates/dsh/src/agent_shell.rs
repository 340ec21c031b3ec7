//! Refuses, in an agent's shell, what only a person may do.
//!
//! The gates stop these commands where they can read them. This also stops a script whose text they could not read.

/// DSH sets it for every command that an agent runs.
const SESSION_VARIABLE: &str = "DSH_SESSION_ID";

#[derive(Clone, Copy, Debug)]
pub enum PersonOnly {
    ReviewTask,
    GiveUpLostTask,
    AcceptRules,
    Undo,
}

impl PersonOnly {
    /// Fails if an agent started this process.
    pub fn check(self) -> Result<(), String> {
        if std::env::var_os(SESSION_VARIABLE).is_none_or(|session| session.is_empty()) {
            return Ok(());
        }
        let who_may = match self {
            Self::ReviewTask => "the reviewer accepts or returns a task",
            Self::GiveUpLostTask => "the reviewer gives up a task that the store has lost",
            Self::Undo => "the user takes changes back, or sees what they were",
            Self::AcceptRules => "the user accepts looser rules",
        };
        Err(format!("only {who_may}, and this is an agent's shell"))
    }
}
