//! Finds the names that fall apart into other paths when a list of them is cut into lines or words.

use super::{Disk, below, components, fixed_part};
use crate::FileKind;
use crate::wildcard::{has_wildcard, matches};

/// In one assessment. The search is a walk of the disk, on the host's event loop.
pub(super) const MAX_SEARCHED_NAMES: usize = 2_000;

impl Disk<'_> {
    /// Whether `pattern` stands for such a name: one that is on the disk, or one that the command has made.
    /// `special` is what the reader of the list acts on, beside line ends and backslashes.
    pub fn matches_fragile_name(&self, cwd: Option<&str>, pattern: &str, special: &[char]) -> bool {
        // Before bash 5.2, a name such as `.?` expands to `..`.
        let falls_apart = |name: &str| {
            name.contains(special) || name.contains(['\n', '\\']) || name.starts_with('.') && has_wildcard(name)
        };
        // An ellipsis marks a list that something has narrowed.
        let pattern = self.absolute(cwd, &pattern.replace('…', ""));
        let start = fixed_part(&pattern);
        let wanted: Vec<_> = components(pattern.strip_prefix(start).unwrap_or_default()).collect();
        let folder = self.real(start);
        let made = self.changes.keys().chain(self.made.keys()).filter_map(|path| below(path, &folder));
        made.flat_map(components).any(falls_apart) || !self.remote && self.search(&folder, &wanted, &falls_apart)
    }

    /// Whether `wanted` leads from `folder` to something, by way of a name that `is_sought`.
    fn search(&self, folder: &str, wanted: &[&str], is_sought: &dyn Fn(&str) -> bool) -> bool {
        let (spans_folders, here) = wanted.strip_prefix(&["**"]).map_or((false, wanted), |rest| (true, rest));
        let (first, rest) = here.split_first().unwrap_or((&"*", &[]));
        let names = self.first_names(folder, self.names_left.get());
        self.names_left.update(|left| left.saturating_sub(names.len()));
        names.iter().any(|name| {
            let path = format!("{folder}/{name}");
            let goes_on = |wanted| self.search(&path, wanted, if is_sought(name) { &|_| true } else { is_sought });
            let is_entered = || spans_folders && name != ".git" && self.read_kind(&path) == Some(FileKind::Directory);
            matches(first, name) && if rest.is_empty() { is_sought(name) } else { goes_on(rest) }
                || is_entered() && goes_on(wanted)
        })
    }
}
