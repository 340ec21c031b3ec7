//! The settings that decide what git ignores, and what it takes for a change.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::git::{GitError, Repository};
use crate::memo::Memo;

#[derive(Debug)]
pub struct Settings {
    /// `core.excludesFile`, or the file that git reads without it.
    pub excludes_file: PathBuf,
    /// `core.ignoreCase`
    pub ignores_case: bool,
    /// `core.fileMode`
    pub trusts_executable_bit: bool,
}

impl Repository {
    pub fn settings(&self) -> Result<Arc<Settings>, GitError> {
        static KEPT: Memo<Settings> = Memo::new();
        KEPT.get(self.root(), |sources| {
            let home = env::home_dir().unwrap_or_default();
            let base = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
            let users = base.map_or_else(|| home.join(".config"), PathBuf::from).join("git");
            sources.watch([home.join(".gitconfig"), users.join("config")]);
            sources.watch([self.common_folder().join("config"), self.own_folder().join("config.worktree")]);

            // Any of those may include other files.
            let listing = self.output("config", &["-z", "--list", "--name-only", "--show-origin"])?;
            let words: Vec<_> = listing.split_str("\0").collect();
            let mut files: Vec<_> = words.iter().step_by(2).filter_map(|it| it.strip_prefix(b"file:")).collect();
            files.dedup();
            sources.watch(files.iter().map(|file| self.root().join(file.to_path_lossy())));

            let get = |kind, name: &str| {
                let is_set = words.contains(&name.as_bytes());
                is_set.then(|| self.output("config", &["-z", kind, "--get", name])).transpose()
            };
            let flag = |name| Ok(get("--type=bool", name)?.map(|value| value.starts_with(b"true")));
            let named = get("--type=path", "core.excludesfile")?;
            let named = named.map(|path| self.root().join(path.trim_end_with(|it| it == '\0').to_path_lossy()));
            Ok(Settings {
                excludes_file: named.unwrap_or_else(|| users.join("ignore")),
                ignores_case: flag("core.ignorecase")?.unwrap_or(false),
                trusts_executable_bit: flag("core.filemode")?.unwrap_or(true),
            })
        })
    }
}
