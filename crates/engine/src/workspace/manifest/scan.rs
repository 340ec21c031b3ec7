//! Lists a workspace and hashes its files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use bstr::{BStr, BString, ByteSlice};
use rayon::prelude::*;

use super::content::Content;
use crate::workspace::ignores::IgnoreRules;

/// By path in the workspace, with `/` between names.
pub(super) type Contents = BTreeMap<BString, Content>;

pub(super) struct Scan<'a> {
    pub workspace: &'a Path,
    /// The ignore rules from outside the workspace.
    pub rules: IgnoreRules,
    /// Paths that count even where they are ignored.
    pub tracked: BTreeSet<BString>,
    /// Files that need not be read.
    pub skips: &'a dyn Fn(&BStr) -> bool,
}

struct Folder {
    location: PathBuf,
    /// Empty for the workspace, and otherwise ends in `/`.
    prefix: BString,
    /// `None` in an ignored folder, which is entered only for what is tracked in it.
    rules: Option<IgnoreRules>,
}

impl Scan<'_> {
    /// `ignore_file` gives the text of a folder's `.gitignore`, from its location and its prefix.
    ///
    /// Fails only if the workspace itself cannot be listed.
    pub fn run(self, mut ignore_file: impl FnMut(&Path, &BStr) -> Option<String>) -> io::Result<Contents> {
        let rules = Some(self.rules.clone());
        let mut folders = vec![Folder { location: self.workspace.to_owned(), prefix: BString::default(), rules }];
        let mut files = Vec::new();
        let mut unreadable = Vec::new();

        while let Some(mut folder) = folders.pop() {
            folder.rules = folder.rules.map(|rules| match ignore_file(&folder.location, folder.prefix.as_bstr()) {
                Some(text) => rules.with(&folder.location, &text),
                None => rules,
            });
            match self.list(&folder, &mut folders, &mut files) {
                Ok(()) => {}
                Err(error) if folder.prefix.is_empty() => return Err(error),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(_) => unreadable.push((folder.prefix, Content::Unreadable)),
            }
        }

        let mut contents: Contents =
            files.into_par_iter().filter_map(|(path, location)| Some((path, Content::at(&location)?))).collect();
        contents.extend(unreadable);
        Ok(contents)
    }

    fn list(&self, folder: &Folder, folders: &mut Vec<Folder>, files: &mut Vec<(BString, PathBuf)>) -> io::Result<()> {
        for entry in fs::read_dir(&folder.location)? {
            let entry = entry?;
            let name = entry.file_name();
            if name == ".git" {
                continue;
            }
            let (location, is_folder) = (entry.path(), entry.file_type()?.is_dir());
            let mut path = BString::from([folder.prefix.as_slice(), name.as_encoded_bytes()].concat());
            let rules = folder.rules.as_ref().filter(|rules| !rules.ignore(&location, is_folder));

            if is_folder {
                path.push(b'/');
                if rules.is_some() || self.tracks_below(&path) {
                    folders.push(Folder { location, prefix: path, rules: rules.cloned() });
                }
            } else if (rules.is_some() || self.tracked.contains(&path)) && !(self.skips)(path.as_bstr()) {
                files.push((path, location));
            }
        }
        Ok(())
    }

    fn tracks_below(&self, prefix: &BString) -> bool {
        self.tracked.range::<BString, _>(prefix..).next().is_some_and(|path| path.starts_with(prefix))
    }
}
