//! What changed between two manifests, file by file.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use bstr::{BString, ByteSlice};
use serde::Serialize;
use similar::TextDiff;
use warrant_workspace::read_regular;

use super::content::{Content, Hash, hash};
use super::{Manifest, ManifestError};

const MAX_FILE_BYTES: usize = 1 << 20;
/// Past this, a diff is still right, but may be longer than it need be.
const DIFF_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct FileChange {
    pub path: String,
    #[serde(flatten)]
    pub kind: ChangeKind,
    /// What was at the path, as in `file`, `executable` or `link`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<&'static str>,
    pub in_scope: bool,
    #[serde(flatten)]
    pub diff: FileDiff,
    /// The file had uncommitted changes at RUN that no snapshot holds, so the diff starts at the last commit.
    pub was_dirty: bool,
    /// It held the user's own uncommitted work at RUN, and the change with this number destroyed that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_by: Option<i64>,
    /// It held such work, and has been deleted or put back as it was committed. No snapshot has a copy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub lost_for_good: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(tag = "change", content = "from", rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    /// From this path, with the same bytes.
    Renamed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub enum FileDiff {
    /// Unified hunks, with no file header. Empty if the bytes are the same.
    Diff(String),
    NoDiff(NoDiff),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum NoDiff {
    NoGit,
    Binary,
    TooLarge,
    /// A review is meant to be passed on.
    Credential,
    /// It cannot be read, or is no longer as it was submitted.
    Unavailable,
}

impl FileDiff {
    pub(crate) fn between(old: &[u8], new: &[u8]) -> Self {
        hunks(old, new).map_or_else(Self::NoDiff, Self::Diff)
    }
}

/// What snapshots know of the files that differ, by path.
#[derive(Debug, Default)]
pub struct Recollection {
    /// Each file as it was at RUN.
    pub at_run: HashMap<String, Vec<u8>>,
    /// The first change that destroyed unsaved work in it.
    pub lost_by: HashMap<String, i64>,
}

pub(super) type Bytes = Result<Vec<u8>, NoDiff>;

impl Manifest {
    /// In the order of the paths. Old text comes from the snapshots or else from the commit that HEAD was at, and new
    /// text from the workspace.
    pub fn changes(
        &self,
        later: &Self,
        workspace: impl AsRef<Path>,
        allows: impl Fn(&str) -> bool,
        recollection: &Recollection,
    ) -> Result<Vec<FileChange>, ManifestError> {
        let workspace = workspace.as_ref();
        let paths: Vec<&BString> = self.differing(&later.contents).collect();
        let renames = self.renames(later, &paths);
        let mut committed = self.committed(&paths, workspace)?;
        // A filter's file never has the bytes of its blob, so it may well have been clean.
        let filtered = self.history.as_ref().map(|history| history.repository(workspace).filtered(&paths));
        let filtered = filtered.transpose()?.unwrap_or_default();

        let mut changes = BTreeMap::new();
        for path in paths {
            let origin = renames.get(path).copied();
            let [before, after] =
                [self.contents.get(origin.unwrap_or(path)), later.contents.get(path)].map(|it| it.copied());
            let [old_hash, new_hash] = [before, after].map(|content| content.and_then(Content::hash));
            let in_commit =
                committed.as_mut().map(|all| all.remove(path).filter(|_| before.is_some()).unwrap_or(Ok(Vec::new())));
            let clean = in_commit.as_ref().and_then(|old| in_line_endings_of(old_hash, old.as_ref().ok()?));
            let is_own_work = before.is_some() && clean.is_none() && in_commit.as_ref().is_none_or(Result::is_ok);
            let saved = clean.or_else(|| recollection.at_run.get(&path.to_string()).cloned());
            let is_same = old_hash.is_some() && old_hash == new_hash;
            let was_dirty = is_own_work && !is_same && saved.is_none() && in_commit.is_some();
            let is_reset = in_commit.iter().flatten().any(|old| in_line_endings_of(new_hash, old).is_some());
            let lost_for_good = was_dirty && (after.is_none() || is_reset) && !filtered.contains(path);
            let lost_by = recollection.lost_by.get(&path.to_string()).copied().filter(|_| is_own_work);
            let old = saved.map(Ok).or(in_commit).unwrap_or(if before.is_none() {
                Ok(Vec::new())
            } else {
                Err(NoDiff::NoGit)
            });
            let new = || after.map_or(Ok(Vec::new()), |content| present(workspace, path, content));
            let diff = if is_same { Ok(String::new()) } else { old.and_then(|old| hunks(&old, &new()?)) };
            let kind = match (origin, before, after) {
                (Some(origin), ..) => ChangeKind::Renamed(origin.to_string()),
                (_, None, _) => ChangeKind::Added,
                (_, _, None) => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            let in_scope = origin.into_iter().chain([path]).all(|path| allows(&path.to_str_lossy()));
            let [before, after] = [before, after].map(|content| content.as_ref().map(Content::into_str));
            let diff = diff.map_or_else(FileDiff::NoDiff, FileDiff::Diff);
            changes.insert(
                path,
                FileChange {
                    path: path.to_string(),
                    kind,
                    before,
                    after,
                    in_scope,
                    diff,
                    was_dirty,
                    lost_by,
                    lost_for_good,
                },
            );
        }
        renames.values().for_each(|origin| drop(changes.remove(origin)));
        Ok(changes.into_values().collect())
    }

    /// Whether the path held these bytes, and they are few enough to compare.
    pub fn held(&self, path: &str, mut bytes: &[u8]) -> bool {
        let held = self.contents.get(path.as_bytes()).and_then(|content| content.hash());
        bytes.len() <= MAX_FILE_BYTES && held.is_some() && hash(&mut bytes).ok() == held
    }

    /// For an added path, a deleted one with the same bytes.
    fn renames<'a>(&self, later: &Self, paths: &[&'a BString]) -> HashMap<&'a BString, &'a BString> {
        let only_in = |one: &Self, other: &Self, path: &BString| {
            one.contents.get(path).filter(|_| !other.contents.contains_key(path))?.hash()
        };
        let mut deleted = HashMap::<Hash, Vec<&BString>>::new();
        for (hash, path) in paths.iter().rev().filter_map(|path| Some((only_in(self, later, path)?, *path))) {
            deleted.entry(hash).or_default().push(path);
        }
        paths.iter().filter_map(|path| Some((*path, deleted.get_mut(&only_in(later, self, path)?)?.pop()?))).collect()
    }

    /// What HEAD held at those of the paths that it had. `None` without git.
    fn committed(
        &self,
        paths: &[&BString],
        workspace: &Path,
    ) -> Result<Option<HashMap<BString, Bytes>>, ManifestError> {
        let Some(history) = &self.history else { return Ok(None) };
        let repository = history.repository(workspace);
        let tree = history.tree(&repository)?;
        let blobs: Vec<_> = paths.iter().filter_map(|path| Some((*path, tree.get(*path)?.id.as_str()))).collect();
        let texts = repository.digests(&blobs.iter().map(|(_, id)| *id).collect::<Vec<_>>(), read_blob)?;
        let bytes_of = |id| texts.get(id).cloned().unwrap_or(Err(NoDiff::Unavailable));
        Ok(Some(blobs.iter().map(|(path, id)| ((*path).clone(), bytes_of(id))).collect()))
    }
}

pub(super) fn read_blob(blob: &mut dyn Read) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    blob.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(if io::copy(blob, &mut io::sink())? == 0 { Ok(bytes) } else { Err(NoDiff::TooLarge) })
}

/// A blob as the workspace held it, which may be with CRLF. `None` if it held something else.
fn in_line_endings_of(held: Option<Hash>, blob: &[u8]) -> Option<Vec<u8>> {
    [blob.to_vec(), blob.replace("\n", "\r\n")].into_iter().find(|bytes| hash(&mut bytes.as_slice()).ok() == held)
}

/// The bytes at a path, if they are still `content`.
fn present(workspace: &Path, path: &BString, content: Content) -> Bytes {
    let location = workspace.join(path.to_path_lossy());
    let bytes = match content {
        Content::Link(_) => fs::read_link(&location).ok().map(|target| target.into_os_string().into_encoded_bytes()),
        _ if fs::metadata(&location).is_ok_and(|file| file.len() > MAX_FILE_BYTES as u64) => {
            return Err(NoDiff::TooLarge);
        }
        _ => read_regular(&location, MAX_FILE_BYTES),
    };
    bytes.filter(|bytes| hash(&mut bytes.as_slice()).ok() == content.hash()).ok_or(NoDiff::Unavailable)
}

fn hunks(old: &[u8], new: &[u8]) -> Result<String, NoDiff> {
    // Text in another encoding counts as binary: decoded with replacement, two different bytes would look the same.
    let [old, new] = [old, new].map(|bytes| bytes.to_str().ok().filter(|text| !text.contains('\0')));
    let (old, new) = old.zip(new).ok_or(NoDiff::Binary)?;
    // Only LF ends a line, so that a lone CR cannot make one look like a line of the diff.
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(DIFF_TIME).newline_terminated(true).diff_slices(&old, &new);
    let mut hunks = String::new();
    for hunk in diff.unified_diff().iter_hunks() {
        hunks += &format!("{}\n", hunk.header());
        for line in hunk.iter_changes() {
            let ending = if line.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            hunks += &format!("{}{}{ending}", line.tag(), line.value());
        }
    }
    Ok(hunks)
}
