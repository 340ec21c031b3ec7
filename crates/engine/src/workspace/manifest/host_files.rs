//! Leaves out what the host and this plugin write by themselves, if the host's home is inside the workspace.

use std::path::{Path, PathBuf};

use crate::Runtime;

const IN_OWN_FOLDER: &str = "\n/*\n!/rules.toml\n";
const ALL: &str = "\n/*\n";

/// Ignore rules, each with the folder that it is for. Any of the folders may be a link into the workspace.
pub(super) fn ignore_rules(runtime: &Runtime, dsh_home: &Path, workspace: &Path) -> Vec<(PathBuf, &'static str)> {
    let is_the_workspace = dsh_home.canonicalize().is_ok_and(|home| home == workspace);
    let rules = [
        ("", if is_the_workspace { runtime.own_files_among_project } else { runtime.own_files }),
        ("warrant", IN_OWN_FOLDER),
        ("warrant-tasks", ALL),
    ];
    rules.into_iter().filter_map(|(name, text)| Some((dsh_home.join(name).canonicalize().ok()?, text))).collect()
}
