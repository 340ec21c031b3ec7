//! Lists a tree of folders on all cores.

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

/// The folders to enter next, each with what it inherits.
pub type Subfolders<Context> = Vec<(PathBuf, Context)>;

/// Gives `visit` each folder with its entries, and gathers what it finds. It goes a level at a time, so a deep tree
/// costs no stack.
pub fn walk<Context: Send, Found: Send>(
    root: &Path,
    context: Context,
    visit: impl Fn(&Path, Context, io::Result<Vec<DirEntry>>) -> (Found, Subfolders<Context>) + Sync,
) -> Vec<Found> {
    let (mut level, mut all) = (vec![(root.to_owned(), context)], Vec::new());
    while !level.is_empty() {
        let list = |(folder, context): (PathBuf, Context)| {
            visit(&folder, context, fs::read_dir(&folder).and_then(Iterator::collect))
        };
        let (found, below): (Vec<_>, Vec<_>) = level.into_par_iter().map(list).unzip();
        all.extend(found);
        level = below.into_iter().flatten().collect();
    }
    all
}
