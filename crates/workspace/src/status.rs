//! What a repository's folder holds that no commit does.

use bstr::ByteSlice;

use crate::git::Repository;

/// Paths are from the repository's root, and a folder's ends in `/`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// Tracked, and different in the index or on disk. A file that git was told not to look at counts.
    pub changed: Vec<String>,
    pub untracked: Vec<String>,
    pub ignored: Vec<String>,
}

impl Repository {
    /// `None` if git fails, or if its commands would also reach into submodules, which are not looked at.
    pub fn status(&self) -> Option<Status> {
        if self.root().join(".gitmodules").exists() && self.output("config", &["--get", "submodule.recurse"]).is_ok() {
            return None;
        }
        let options = ["--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=normal"];
        let options = [&options[..], &["--ignore-submodules=dirty"]].concat();
        let listing = self.unfiltered().ok()?.output("status", &options).ok()?;

        let mut status = Status::default();
        for (code, path) in listing.to_str_lossy().split_terminator('\0').filter_map(|line| line.split_at_checked(3)) {
            match code {
                "?? " => status.untracked.push(path.to_owned()),
                "!! " => status.ignored.push(path.to_owned()),
                _ => status.changed.push(path.to_owned()),
            }
        }
        let flags = self.output("ls-files", &["-v", "-z"]).ok()?;
        let flags = flags.to_str_lossy();
        let unwatched = flags.split_terminator('\0').filter_map(|line| line.split_once(' ')).filter(|(tag, path)| {
            (*tag == "S" || tag.starts_with(char::is_lowercase)) && self.root().join(path).exists()
        });
        status.changed.extend(unwatched.map(|(_, path)| path.to_owned()));
        Some(status)
    }
}
