//! Lists a workspace and hashes its files.

use std::collections::BTreeMap;
use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};

use bstr::{BStr, BString, ByteSlice};
use rayon::prelude::*;
use warrant_workspace::ignores::IgnoreRules;
use warrant_workspace::{Subfolders, Tracked, walk};

use super::content::Content;

/// By path in the workspace, with `/` between names.
pub(super) type Contents = BTreeMap<BString, Content>;

pub(super) struct Scan<'a> {
    pub workspace: &'a Path,
    /// The ignore rules from outside the workspace.
    pub rules: IgnoreRules,
    /// Paths that count even where they are ignored.
    pub tracked: Tracked,
    /// Files that need not be read.
    pub skips: &'a dyn Fn(&BStr) -> bool,
}

struct Folder {
    /// Empty for the workspace, and otherwise ends in `/`.
    prefix: BString,
    /// `None` in an ignored folder, which is entered only for what is tracked in it.
    rules: Option<IgnoreRules>,
}

/// Each with its path in the workspace, and its place on the disk.
type Files = Vec<(BString, PathBuf)>;

impl Scan<'_> {
    /// `rules_in` gives a folder's rules, from its location, its prefix and those that it inherits.
    ///
    /// Fails only if the workspace itself cannot be listed.
    pub fn run(
        self,
        rules_in: impl Fn(&Path, &BStr, Option<IgnoreRules>) -> Option<IgnoreRules> + Sync,
    ) -> io::Result<Contents> {
        let Self { workspace, rules, tracked, skips } = self;
        let top = Folder { prefix: BString::default(), rules: Some(rules) };
        let listed = walk(workspace, top, |location, mut folder, entries| {
            folder.rules = rules_in(location, folder.prefix.as_bstr(), folder.rules);
            match entries.and_then(|entries| list(&folder, entries, &tracked)) {
                Ok((files, subfolders)) => (Ok(files), subfolders),
                Err(error) => (Err((folder.prefix, error)), Vec::new()),
            }
        });

        let (mut files, mut unreadable) = (Files::new(), Vec::new());
        for folder in listed {
            match folder {
                Ok(found) => files.extend(found.into_iter().filter(|(path, _)| !skips(path.as_bstr()))),
                Err((prefix, error)) if prefix.is_empty() => return Err(error),
                Err((_, error)) if error.kind() == io::ErrorKind::NotFound => {}
                Err((prefix, _)) => unreadable.push((prefix, Content::Unreadable)),
            }
        }
        let mut contents: Contents =
            files.into_par_iter().filter_map(|(path, location)| Some((path, Content::at(&location)?))).collect();
        contents.extend(unreadable);
        Ok(contents)
    }
}

fn list(folder: &Folder, entries: Vec<DirEntry>, tracked: &Tracked) -> io::Result<(Files, Subfolders<Folder>)> {
    let (mut files, mut subfolders) = (Files::new(), Subfolders::new());
    for entry in entries.into_iter().filter(|entry| entry.file_name() != ".git") {
        let (location, is_folder) = (entry.path(), entry.file_type()?.is_dir());
        let mut path = BString::from([folder.prefix.as_slice(), entry.file_name().as_encoded_bytes()].concat());
        let rules = folder.rules.as_ref().filter(|rules| !rules.ignore(&location, is_folder));

        if rules.is_none() && !tracked.holds(&path) {
            continue;
        }
        if is_folder {
            path.push(b'/');
            subfolders.push((location, Folder { prefix: path, rules: rules.cloned() }));
        } else {
            files.push((path, location));
        }
    }
    Ok((files, subfolders))
}
