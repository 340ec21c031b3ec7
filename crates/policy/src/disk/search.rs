//! Which files a search of a tree opens. `rg` skips what git ignores, and `--include` or `--exclude-dir` narrows it.

use globset::{GlobBuilder, GlobMatcher};

use super::{Disk, Target, below, components, file_name, lineage};
use crate::{FileKind, Zone};

/// Past either, the search counts as opening the files. The first bounds a walk of the disk, and the second the
/// questions to git.
const MAX_NAMES: usize = 2_000;
const MAX_ASKED_ABOUT: usize = 3;

/// ripgrep lets these bring back what git ignores.
const OVERRIDING_FILES: [&str; 2] = [".ignore", ".rgignore"];

#[derive(Clone, Debug, Default)]
pub struct SearchFilter {
    pub skips_ignored: bool,
    /// Globs for the names of the files that it opens. With none, it opens all.
    pub names: Vec<String>,
    /// The names of folders that it does not enter, at any depth.
    pub skipped_names: Vec<String>,
    /// Whole paths of such folders.
    pub skipped_paths: Vec<String>,
}

impl Disk<'_> {
    /// Whether the search being read, of `tree`, opens no file under `place` that `is_kept` there.
    pub fn search_skips(&self, tree: &Target, place: &Target, is_kept: impl Fn(&str) -> bool) -> bool {
        let Some(filter) = &self.search else { return false };
        let root = tree.path.split("/**").next().unwrap_or_default();
        let Some(start) = [(&*place.path, root), (root, &place.path)]
            .into_iter()
            .find_map(|(inner, outer)| below(inner, outer).map(|_| inner))
        else {
            return false;
        };
        // The disk shows what is there only until the call changes it.
        if self.is_workspace_changed
            || tree.zone != Zone::Workspace
            || place.spelled != place.path
            || !self.was_there(start)
        {
            return false;
        }
        let is_skipped = |folder: &str| {
            below(folder, root)
                .is_some_and(|rest| components(rest).any(|name| filter.skipped_names.iter().any(|it| it == name)))
                || filter.skipped_paths.iter().any(|path| below(folder, path).is_some() && below(root, path).is_none())
        };
        let is_folder = self.kind(start) == Some(FileKind::Directory);
        let may_ignore = filter.skips_ignored && self.obeys_git_at(root, start);
        if is_folder && (is_skipped(start) || may_ignore && start != root && self.is_ignored(start)) {
            return true;
        }
        let Some(names) = matchers(&filter.names) else { return false };
        let Some(mut files) = self.files_under(start, &is_skipped) else { return false };
        files.retain(|file| is_kept(file) && (names.is_empty() || names.iter().any(|it| it.is_match(file_name(file)))));
        files.len() <= MAX_ASKED_ABOUT
            && files.iter().all(|file| may_ignore && self.obeys_git_at(root, file) && self.is_ignored(file))
    }

    /// Whether a search of `root` leaves `path` out if git ignores it.
    fn obeys_git_at(&self, root: &str, path: &str) -> bool {
        let is_overridden = |folder| OVERRIDING_FILES.iter().any(|name| self.was_there(&format!("{folder}/{name}")));
        self.repository(Some(root)).is_some()
            && !lineage(path).any(is_overridden)
            // A folder that is named is searched, ignored or not.
            && (root == self.roots.workspace || !self.is_ignored(root))
    }

    /// `None` if there are too many to list.
    fn files_under(&self, start: &str, is_skipped: &dyn Fn(&str) -> bool) -> Option<Vec<String>> {
        let (mut pending, mut files, mut left) = (vec![start.to_owned()], Vec::new(), MAX_NAMES);
        while let Some(path) = pending.pop() {
            if self.read_kind(&path) != Some(FileKind::Directory) {
                files.push(path);
            } else if !is_skipped(&path) {
                let names = self.first_names(&path, left + 1);
                left = left.checked_sub(names.len())?;
                pending.extend(names.iter().map(|name| format!("{path}/{name}")));
            }
        }
        Some(files)
    }
}

fn matchers(globs: &[String]) -> Option<Vec<GlobMatcher>> {
    let matcher = |glob: &String| Some(GlobBuilder::new(glob).case_insensitive(true).build().ok()?.compile_matcher());
    globs.iter().map(matcher).collect()
}
