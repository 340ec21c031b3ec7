//! Keeps an answer of git's until a file that it rests on changes, so that judging a call starts no process.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::git::GitError;

const MAX_REPOSITORIES: usize = 16;
/// A call asks many times, and must not wait each time for a git that hangs.
const FAILURE_KEPT_FOR: Duration = Duration::from_secs(2);

/// The files that an answer rests on, each as it was. One that is missing counts too.
#[derive(Debug, Default)]
pub(crate) struct Sources(Vec<(PathBuf, Option<String>)>);

impl Sources {
    /// Called before git reads them, so that a change made meanwhile is noticed.
    pub fn watch(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        self.0.extend(files.into_iter().map(|file| (file.clone(), stamp(&file))));
    }
}

struct Kept<T> {
    root: PathBuf,
    sources: Sources,
    time: Instant,
    answer: Result<Arc<T>, GitError>,
}

/// One answer for each of the repositories that were asked about last.
pub(crate) struct Memo<T>(Mutex<Vec<Arc<Kept<T>>>>);

impl<T> Memo<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn get(&self, root: &Path, ask: impl FnOnce(&mut Sources) -> Result<T, GitError>) -> Result<Arc<T>, GitError> {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = all().iter().find(|kept| kept.root == root).cloned();
        if let Some(kept) = kept.filter(|kept| kept.is_current()) {
            return kept.answer.clone();
        }
        let mut sources = Sources::default();
        let answer = ask(&mut sources).map(Arc::new);
        let mut all = all();
        all.retain(|kept| kept.root != root);
        all.insert(0, Arc::new(Kept { root: root.to_owned(), sources, time: Instant::now(), answer: answer.clone() }));
        all.truncate(MAX_REPOSITORIES);
        answer
    }
}

impl<T> Kept<T> {
    fn is_current(&self) -> bool {
        (self.answer.is_ok() || self.time.elapsed() < FAILURE_KEPT_FOR)
            && self.sources.0.iter().all(|(file, then)| stamp(file) == *then)
    }
}

/// Text that changes whenever the file does. `None` if it is missing.
pub fn stamp(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let nanoseconds = |seconds, fraction| i128::from(seconds) * 1_000_000_000 + i128::from(fraction);
        let modified = nanoseconds(metadata.mtime(), metadata.mtime_nsec());
        let changed = nanoseconds(metadata.ctime(), metadata.ctime_nsec());
        Some(format!("{}:{}:{}:{modified}:{changed}", metadata.dev(), metadata.ino(), metadata.len()))
    }
    #[cfg(not(unix))]
    Some(format!("{}:{:?}", metadata.len(), metadata.modified().ok()))
}
