//! What DSH and this plugin write by themselves, for a workspace that holds DSH's home. It is no part of a task's work.

use std::path::{Path, PathBuf};

/// All of the home but the files in which a person sets limits.
const IN_HOME: &str = "
/*
!/cordis.patch.yml
!/warrant.toml
!/warrant/
!/profiles/
/profiles/*/*
!/profiles/*/cordis.patch.yml
";
/// A home that is the workspace also holds the project, so only what is known to be DSH's is left out.
const IN_HOME_THAT_IS_THE_WORKSPACE: &str = "
/.anonymous-user-id
/attachments/
/cache/
/logs/
/sessions/
/storages/
/profiles/node_modules/
/profiles/*/cordis.yml
";
const IN_OWN_FOLDER: &str = "\n/*\n!/rules.toml\n";
const ALL: &str = "\n/*\n";

/// Ignore rules, each with the folder that it is for. Any of the folders may be a link into the workspace.
pub(super) fn ignore_rules(dsh_home: &Path, workspace: &Path) -> Vec<(PathBuf, &'static str)> {
    let is_the_workspace = dsh_home.canonicalize().is_ok_and(|home| home == workspace);
    let rules = [
        ("", if is_the_workspace { IN_HOME_THAT_IS_THE_WORKSPACE } else { IN_HOME }),
        ("warrant", IN_OWN_FOLDER),
        ("warrant-tasks", ALL),
    ];
    rules.into_iter().filter_map(|(name, text)| Some((dsh_home.join(name).canonicalize().ok()?, text))).collect()
}
