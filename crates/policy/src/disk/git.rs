//! The repository that a command works in, and its branch.

use super::{Disk, below, components, lineage};

impl Disk<'_> {
    /// Each branch that may be checked out. A switch in a pipe or another shell is not `switched`, but holds.
    pub fn current_branches(&self, cwd: Option<&str>, switched: Option<&str>) -> Vec<String> {
        let own = switched.or(self.branch).map(str::to_owned);
        let own = own.or_else(|| self.git_reference("HEAD", "refs/heads/", cwd));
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

    /// What a symbolic ref such as `HEAD` points to, without `prefix`.
    pub fn git_reference(&self, name: &str, prefix: &str, cwd: Option<&str>) -> Option<String> {
        let folder = self.repository(cwd)?;
        // In a worktree, `.git` is a file that names the real folder.
        let pointer = self.text(&format!("{folder}/.git"), 4096);
        let named = pointer.as_deref().and_then(|text| text.strip_prefix("gitdir:"));
        let git = self.absolute(Some(&folder), named.map_or(".git", str::trim));
        let text = self.text(&format!("{git}/{name}"), 4096)?;
        Some(text.strip_prefix("ref:")?.trim().strip_prefix(prefix)?.to_owned())
    }
}
