//! Whether the workspace holds what a commit does.

use std::collections::BTreeSet;
use std::io::{self, Read};

use bstr::{BString, ByteSlice};
use warrant_workspace::git::{Blob, GitError, Repository};

use super::content::{Content, Hash, hash};
use super::scan::Contents;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:";

/// What a commit has at a path of the workspace. `None` stands for no file.
pub(super) type Version<'a> = (&'a BString, Option<&'a Blob>);

/// Those of the versions that `git add` would make of the workspace, whose `contents` have just been read.
pub(super) fn held<'a>(
    repository: &Repository,
    contents: &Contents,
    versions: impl IntoIterator<Item = Version<'a>>,
) -> Result<BTreeSet<Version<'a>>, GitError> {
    let has_modes = repository.settings()?.trusts_executable_bit;
    let is_same_kind = |blob: &Blob, content: Content| match content {
        Content::Link(_) => blob.mode == "120000",
        Content::File(_) | Content::Executable(_) if cfg!(windows) => true,
        Content::File(_) | Content::Executable(_) if !has_modes => blob.mode.starts_with("100"),
        Content::File(_) => blob.mode == "100644",
        Content::Executable(_) => blob.mode == "100755",
        Content::Special | Content::Unreadable => false,
    };
    let (mut held, mut files) = (BTreeSet::new(), Vec::new());
    for version @ (path, blob) in versions.into_iter().filter(|(path, _)| !is_outside(path)) {
        match (blob, contents.get(path)) {
            (None, None) => _ = held.insert(version),
            // Its files are in the contents one by one.
            (Some(blob), None) if blob.is_submodule() => {
                let root = repository.workspace().join(path.to_path_lossy());
                if Repository::is_root(&root) && Repository::at(&root, &root).head()?.as_ref() == Some(&blob.id) {
                    held.insert(version);
                }
            }
            (Some(blob), Some(content)) if is_same_kind(blob, *content) => files.push((path, blob, *content)),
            _ => {}
        }
    }

    let ids: BTreeSet<&str> = files.iter().map(|(_, blob, _)| blob.id.as_str()).collect();
    let hashes = repository.digests(&Vec::from_iter(ids), hash_of_file)?;
    let (same, mut others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|(_, blob, content)| hashes.get(blob.id.as_str()).copied() == content.hash());
    others.retain(|(.., content)| !matches!(content, Content::Link(_)));
    let stored = repository.stored_ids(&others.iter().map(|(path, ..)| *path).collect::<Vec<_>>())?;
    others.retain(|(path, blob, _)| stored.get(*path) == Some(&blob.id));
    held.extend(same.into_iter().chain(others).map(|(path, blob, _)| (path, Some(blob))));
    Ok(held)
}

pub(super) fn is_outside(path: &BString) -> bool {
    path.starts_with(b"../")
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
