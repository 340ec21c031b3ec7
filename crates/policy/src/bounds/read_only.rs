//! What stays read-only in places that are writable: git's hooks, which run later with no sandbox.

use super::Places;
use crate::disk::below;
use crate::{Assessment, Effect, EffectKind, FileKind, PathChange};

const MAX_POINTER_BYTES: usize = 4096;

impl Places<'_> {
    /// The hook folders of the workspace's repository and its submodules, and of those in `opened`. They may not exist.
    pub fn hooks(&self, opened: &[String]) -> Vec<String> {
        let disk = self.disk();
        let roots = disk.repository(Some(&self.roots.workspace)).into_iter().chain(opened.iter().cloned());
        let mut folders: Vec<_> = roots.filter_map(|root| self.git_folder(&root)).collect();
        let modules = folders.iter().flat_map(|folder| self.children(&format!("{folder}/modules"), "*"));
        let modules: Vec<_> = modules.filter(|module| disk.kind(&format!("{module}/HEAD")).is_some()).collect();
        folders.extend(modules);
        folders.iter().map(|folder| disk.real(&format!("{folder}/hooks"))).collect()
    }

    /// Whether the call is seen to change a path, or a folder above it. Working in a folder does not count.
    pub fn is_changed_by(path: &str, assessment: &Assessment) -> bool {
        let changes = |effect: &Effect| {
            let fixed = effect.target.split(['*', '?', '[', '…']).next().unwrap_or_default();
            let takes_all = effect.kind != EffectKind::Write || effect.change == Some(PathChange::Create);
            below(fixed, path).is_some()
                || takes_all && (below(path, fixed).is_some() || fixed != effect.target && path.starts_with(fixed))
        };
        let is_change =
            |effect: &&Effect| matches!(effect.kind, EffectKind::Write | EffectKind::Delete | EffectKind::Permissions);
        assessment.effects.iter().filter(is_change).any(changes)
    }

    /// The folder with the objects and refs of the repository at `root`.
    ///
    /// In a worktree or a submodule `.git` is a file that names it. The agent can write that file, so the folder counts
    /// only if it names the worktree in turn, or belongs to a repository further up.
    pub(super) fn git_folder(&self, root: &str) -> Option<String> {
        let (disk, dot_git) = (self.disk(), format!("{root}/.git"));
        if disk.kind(&dot_git)? == FileKind::Directory {
            return Some(dot_git);
        }
        let pointer = |folder: &str, file: &str, prefix: &str| {
            let text = disk.text(&format!("{folder}/{file}"), MAX_POINTER_BYTES)?;
            Some(disk.real(&disk.absolute(Some(folder), text.strip_prefix(prefix)?.trim())))
        };
        let own = pointer(root, ".git", "gitdir:")?;
        if pointer(&own, "gitdir", "").is_some_and(|back| back == dot_git) {
            return pointer(&own, "commondir", "").filter(|common| below(&own, common).is_some());
        }
        own.split_once("/.git/modules/").and_then(|(outer, _)| below(root, outer)).map(|_| own.clone())
    }
}
