//! The paths that git tracks, for which no ignore rule counts.

use std::borrow::Cow;
use std::sync::Arc;

use bstr::BString;

use crate::git::{GitError, Repository};
use crate::memo::Memo;

#[derive(Debug, Default)]
pub struct Tracked {
    /// In order.
    paths: Vec<BString>,
    ignores_case: bool,
}

impl Tracked {
    pub fn new(mut paths: Vec<BString>, ignores_case: bool) -> Self {
        if ignores_case {
            paths.iter_mut().for_each(|path| path.make_ascii_lowercase());
        }
        paths.sort();
        Self { paths, ignores_case }
    }

    /// Whether the path, or anything under it, is tracked.
    pub fn holds(&self, path: &[u8]) -> bool {
        let path = if self.ignores_case { Cow::Owned(path.to_ascii_lowercase()) } else { Cow::Borrowed(path) };
        let first_from = |start: &[u8]| self.paths.get(self.paths.partition_point(|it| it.as_slice() < start));
        let folder = [&path, &b"/"[..]].concat();
        first_from(&path).is_some_and(|it| *it == *path)
            || first_from(&folder).is_some_and(|it| it.starts_with(&folder))
    }
}

impl Repository {
    /// From the root, with a submodule as one path. Git is asked again only when the index has changed.
    pub(crate) fn index(&self) -> Result<Arc<Tracked>, GitError> {
        static KEPT: Memo<Tracked> = Memo::new();
        KEPT.get(self.root(), |sources| {
            sources.watch([self.own_folder().join("index"), self.common_folder().join("config")]);
            Ok(Tracked::new(self.at_root().paths("ls-files", &["-z"])?, self.settings()?.ignores_case))
        })
    }
}
