//! The repository that a command works in, and its branch.

use super::{Disk, below, components, lineage};
use crate::Heads;
use crate::value::UNKNOWN;

/// What `HEAD` names in a repository that keeps its refs in a reftable.
const PLACEHOLDER: &str = ".invalid";

impl Disk<'_> {
    /// Each branch that may be checked out. A switch in a pipe or another shell is not `switched`, but holds.
    pub fn current_branches(&self, cwd: Option<&str>, switched: Option<&str>) -> Vec<String> {
        let own = switched.or(self.branch).map(str::to_owned);
        let own = own.or_else(|| self.checked_out(cwd));
        let known = self.switches.iter().position(|branch| Some(&**branch) == switched).map_or(0, |index| index + 1);
        own.into_iter().chain(self.switches.iter().skip(known).cloned()).collect()
    }

    /// The top folder of the repository that the working directory is in.
    pub fn repository(&self, cwd: Option<&str>) -> Option<String> {
        let cwd = self.real(cwd?);
        lineage(&cwd).find(|folder| self.kind(&format!("{folder}/.git")).is_some()).map(str::to_owned)
    }

    /// What `git rev-parse --show-toplevel` prints. `None` if it may fail.
    pub fn top_level(&self, cwd: Option<&str>) -> Option<String> {
        let cwd = Some(self.real(cwd?)).filter(|cwd| !components(cwd).any(|it| it == ".git"))?;
        let workspace = &self.roots.workspace;
        let is_presumed = || below(&cwd, workspace).is_some() && !self.was_there(workspace);
        self.repository(Some(&cwd)).or_else(|| is_presumed().then(|| workspace.clone()))
    }

    /// A path is not taken for ignored if git fails.
    pub fn is_ignored(&self, path: &str) -> bool {
        let ask = |path: &str| self.answer(self.files.is_ignored(&self.native(&self.roots.workspace), path));
        self.for_lookup(path).is_some_and(|path| ask(&path) == Some(true))
    }

    /// `None` if git fails.
    pub fn heads(&self, cwd: Option<&str>) -> Option<Heads> {
        let repository = self.repository(cwd);
        let root = repository.as_deref().and_then(|folder| self.for_lookup(folder));
        root.map_or(Some(Heads::default()), |root| self.answer(self.files.heads(&root)))
    }

    fn answer<T>(&self, answer: Option<T>) -> Option<T> {
        self.git_failed.set(self.git_failed.get() || answer.is_none());
        answer
    }

    /// Every commit needs this, so git is asked only if `.git/HEAD` does not plainly name a branch.
    fn checked_out(&self, cwd: Option<&str>) -> Option<String> {
        let text = self.text(&format!("{}/.git/HEAD", self.repository(cwd)?), 4096).unwrap_or_default();
        match text.trim_end().strip_prefix("ref: refs/heads/") {
            Some(branch) if branch != PLACEHOLDER => Some(branch.to_owned()),
            _ => self.heads(cwd).map_or(Some(UNKNOWN.to_string()), |heads| heads.current),
        }
    }
}
