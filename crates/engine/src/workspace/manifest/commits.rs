//! Whether commits hold what the workspace does.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::Path;

use bstr::{BString, ByteSlice};
use warrant_workspace::git::GitError;
use warrant_workspace::read_regular;

use super::content::{Content, Hash, hash};
use super::history::GitState;
use super::scan::Contents;

const SUBMODULE_MODE: &str = "160000";
const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:";
const MAX_CONVERTED_BYTES: usize = 64 << 20;

/// The paths that commits changed between `then` and `now`, to something other than `contents`.
pub(super) fn miscommitted(
    then: &GitState,
    now: &GitState,
    contents: &Contents,
    workspace: &Path,
) -> Result<Vec<String>, GitError> {
    let repository = then.repository(workspace);
    let (first, mut last) = (then.tree(&repository)?, now.tree(&repository)?);
    // A submodule's files are in the contents one by one.
    last.retain(|_, blob| blob.mode != SUBMODULE_MODE);
    let committed: BTreeSet<&BString> =
        first.keys().chain(last.keys()).filter(|path| first.get(*path) != last.get(*path)).collect();
    let ids: Vec<&str> = committed.iter().filter_map(|path| Some(last.get(*path)?.id.as_str())).collect();
    let hashes = repository.digests(&ids, hash_of_file)?;

    let is_as_in_workspace = |path: &BString| match (last.get(path), contents.get(path)) {
        (Some(blob), Some(content)) => hashes.get(blob.id.as_str()).is_some_and(|stored| {
            let is_link = |content| matches!(content, Some(Content::Link(_)));
            let is_same_kind =
                cfg!(windows) || is_link(Content::of_blob(&blob.mode, *stored)) == is_link(Some(*content));
            is_same_kind && (content.hash() == Some(*stored) || hash_with_lf(workspace, path) == Some(*stored))
        }),
        (blob, content) => blob.is_none() && content.is_none(),
    };
    Ok(committed.into_iter().filter(|path| !is_as_in_workspace(path)).map(ToString::to_string).collect())
}

/// The hash of the file that a blob stands for. A pointer of Git LFS states it.
fn hash_of_file(blob: &mut dyn Read) -> io::Result<Hash> {
    let mut start = Vec::new();
    blob.take(256).read_to_end(&mut start)?;
    let own = hash(&mut start.as_slice().chain(blob))?;
    let mut stated = Hash::default();
    let digits = start.strip_prefix(LFS_POINTER.as_bytes()).and_then(|rest| rest.lines().next());
    Ok(digits.and_then(|digits| hex::decode_to_slice(digits, &mut stated).ok()).map_or(own, |()| stated))
}

/// Git may store a text file with its CRLF turned into LF.
fn hash_with_lf(workspace: &Path, path: &BString) -> Option<Hash> {
    let bytes = read_regular(&workspace.join(path.to_path().ok()?), MAX_CONVERTED_BYTES)?;
    hash(&mut bytes.replace("\r\n", "\n").as_slice()).ok()
}
