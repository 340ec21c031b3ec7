//! Commits, each with the files that it changes.

use bstr::{BString, ByteSlice};

use crate::git::{Blob, GitError, Repository};

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: String,
    pub message: String,
    /// For a merge, those that are as in none of its parents.
    pub files: Vec<CommittedFile>,
}

#[derive(Clone, Debug)]
pub struct CommittedFile {
    /// From the workspace, so one that is outside it starts with `../`.
    pub path: BString,
    /// In the first parent.
    pub before: Option<Blob>,
    pub after: Option<Blob>,
}

impl Repository {
    /// Those that lead to one of `tips` and to none of `known`, oldest first. Both are object ids.
    ///
    /// Fails if a tip is no commit. One of `known` need not be here.
    pub fn commits(&self, tips: &[&str], known: &[&str]) -> Result<Vec<Commit>, GitError> {
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let git = self.at_root();
        let known = known.iter().flat_map(|id| [id, "\n"]).collect::<String>();
        let known = git.output_for("rev-list", &["--no-walk", "--ignore-missing", "--stdin"], known.as_bytes())?;
        let mut range: String = tips.iter().flat_map(|id| [id, "^{commit}\n"]).collect();
        range.extend(known.to_str_lossy().lines().flat_map(|id| ["^", id, "\n"]));
        let ids = git.output_for("rev-list", &["--topo-order", "--reverse", "--stdin"], range.as_bytes())?;

        let options = ["--stdin", "-z", "-r", "-c", "--raw", "--root", "--always", "--no-renames", "--no-abbrev"];
        let format = ["--ignore-submodules=none", "--encoding=UTF-8", "--format=%H%n%B"];
        let listing = git.output_for("diff-tree", &[&options[..], &format].concat(), &ids)?;
        let (mut commits, prefix) = (Vec::<Commit>::new(), self.prefix());
        let mut fields = listing.split_str("\0");
        while let Some(field) = fields.next() {
            let field = field.to_str_lossy();
            let field = field.trim_start();
            if let Some(commit) = commits.last_mut().filter(|_| field.starts_with(':')) {
                let (before, after) = versions(field);
                let path = relative_to(&prefix, fields.next().unwrap_or_default());
                commit.files.push(CommittedFile { path, before, after });
            } else if let Some((id, message)) = field.split_once('\n') {
                commits.push(Commit { id: id.to_owned(), message: message.trim().to_owned(), files: Vec::new() });
            }
        }
        Ok(commits)
    }
}

/// Reads `:mode mode id id status`, which has one more colon, mode and id for each further parent.
fn versions(facts: &str) -> (Option<Blob>, Option<Blob>) {
    let words: Vec<_> = facts.trim_start_matches(':').split(' ').collect();
    let count = words.len() / 2;
    let version = |index: usize| {
        let (mode, id) = (words.get(index).filter(|mode| **mode != "000000")?, words.get(count + index)?);
        Some(Blob { mode: (*mode).to_owned(), id: (*id).to_owned() })
    };
    (version(0), version(count.saturating_sub(1)))
}

fn relative_to(folder: &[u8], path: &[u8]) -> BString {
    let (mut rest, mut names) = (path, folder.split_inclusive(|byte| *byte == b'/').peekable());
    while let Some(name) = names.next_if(|name| rest.starts_with(name)) {
        rest = rest.strip_prefix(name).unwrap_or(rest);
    }
    [&b"../".repeat(names.count()), rest].concat().into()
}
