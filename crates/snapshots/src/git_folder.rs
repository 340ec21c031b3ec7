//! The parts of a `.git` folder, which are saved like any files and undone by rules of their own.

use std::path::Path;

use crate::change::Edit;

pub(crate) const GIT: &str = ".git";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// Named by its content, and never changed.
    Object,
    Index,
    /// `HEAD`, and the files that a person edits.
    Setting,
    /// Refs, logs and all else that only makes sense together.
    State,
}

/// The `.git` folder that the path is or lies in, and what the path is to it.
pub(crate) fn part_of(path: &Path) -> Option<(&Path, Part)> {
    let folder = path.ancestors().find(|above| above.file_name().is_some_and(|name| name == GIT))?;
    let names: Vec<_> = path.strip_prefix(folder).ok()?.iter().map(|name| name.to_str().unwrap_or_default()).collect();
    let is_hex = |name: &str| name.len() == 2 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let part = match names.as_slice() {
        [.., "objects", "pack", name] if name.starts_with("pack-") => Part::Object,
        [.., "objects", fan, _] | [.., "lfs", "objects", fan, _, _] if is_hex(fan) => Part::Object,
        ["index"] => Part::Index,
        ["HEAD" | "config" | "description"] | ["hooks", ..] | ["info", "exclude" | "attributes"] => Part::Setting,
        _ => Part::State,
    };
    Some((folder, part))
}

impl Edit {
    /// `None` for a working file. The file that stands for `.git` in a worktree or a submodule is one.
    pub fn git_part(&self) -> Option<(&Path, Part)> {
        part_of(self.path())
            .filter(|(folder, _)| *folder != self.path() || self.before.is_folder() || self.after.is_folder())
    }
}
