//! Where a content is kept: in the database, as a file in `large/`, or inside a pack of git's that is itself kept.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use warrant_workspace::git::Repository;
use warrant_workspace::open_regular;

use crate::Result;
use crate::database::Database;
use crate::node::Id;

/// The ids that a pack holds, from version 2 of git's index format: a header, 256 running counts, and the ids in order.
#[derive(Debug, Default)]
pub(crate) struct PackIndex(Vec<[u8; 20]>);

impl PackIndex {
    /// An index of another version or hash holds no id that we know.
    fn parse(bytes: &[u8]) -> Option<Self> {
        let (counts, rest) = bytes.strip_prefix(b"\xfftOc\0\0\0\x02")?.split_first_chunk::<1024>()?;
        let count = u32::from_be_bytes(*counts.last_chunk()?);
        Some(Self(rest.as_chunks().0.get(..count as usize)?.to_vec()))
    }

    pub fn holds(&self, id: Id) -> bool {
        self.0.binary_search(&id.0).is_ok()
    }
}

/// Contents that have been checked against their ids, as files. They go when this is dropped.
#[derive(Debug)]
pub(crate) struct Staged(PathBuf);

impl Staged {
    /// No file is there if the content is missing or damaged.
    pub fn path(&self, id: Id) -> PathBuf {
        self.0.join(id.hex())
    }

    fn add(&self, bytes: &[u8]) -> io::Result<()> {
        fs::write(self.path(Id::of(bytes)), bytes)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

impl Database {
    pub fn large_file(&self, id: Id) -> PathBuf {
        self.folder.join("large").join(id.hex())
    }

    pub fn has_content(&self, id: Id) -> Result<bool> {
        Ok(self.connection.prepare_cached("SELECT 1 FROM contents WHERE id = ?1")?.exists([id.0])?)
    }

    /// Not from a pack, and not checked.
    pub fn content(&self, id: Id) -> Result<Option<Vec<u8>>> {
        let stored = self.rows("SELECT bytes FROM contents WHERE id = ?1", [id.0])?.pop();
        Ok(stored.map(|(bytes,)| bytes).or_else(|| fs::read(self.large_file(id)).ok()))
    }

    /// Git never rewrites an object, so a second name keeps it at no cost. `may_copy` is for another disk.
    pub fn keep_large(&self, path: &Path, may_copy: bool) -> io::Result<Id> {
        let partial = self.scratch()?.join("large");
        _ = fs::remove_file(&partial);
        fs::hard_link(path, &partial).or_else(|error| match may_copy {
            true => io::copy(&mut open_regular(path)?, &mut File::create(&partial)?).map(drop),
            false => Err(error),
        })?;
        let id = id_of_file(&partial)?;
        fs::rename(&partial, self.large_file(id))?;
        // A rename does nothing if both names are of one file.
        _ = fs::remove_file(&partial);
        Ok(id)
    }

    /// Each pack and its index, newest first.
    pub fn packs(&self) -> Result<Vec<(Id, Id)>> {
        let rows = self.rows("SELECT pack, pack_index FROM packs ORDER BY rowid DESC", [])?;
        Ok(rows.into_iter().map(|(pack, index)| (Id(pack), Id(index))).collect())
    }

    pub fn pack_index(&self, id: Id) -> Result<PackIndex> {
        Ok(self.content(id)?.and_then(|bytes| PackIndex::parse(&bytes)).unwrap_or_default())
    }

    pub fn stage(&self, ids: &BTreeSet<Id>) -> Result<Staged> {
        let staged = Staged(self.scratch()?);
        let mut lacking = Vec::new();
        for &id in ids {
            if !self.stage_one(id, &staged.path(id))? {
                lacking.push(id);
            }
        }
        for (pack, index) in self.packs()? {
            if lacking.is_empty() {
                break;
            }
            let held = self.pack_index(index)?;
            let wanted: Vec<_> = lacking.iter().filter(|id| held.holds(**id)).map(|id| id.hex()).collect();
            if !wanted.is_empty() {
                self.unpack((pack, index), &wanted, &staged)?;
                lacking.retain(|id| !staged.path(*id).exists());
            }
        }
        Ok(staged)
    }

    /// Returns whether there was a sound copy.
    fn stage_one(&self, id: Id, destination: &Path) -> Result<bool> {
        let large = self.large_file(id);
        if id_of_file(&large).is_ok_and(|found| found == id) {
            fs::hard_link(&large, destination).or_else(|_| fs::copy(&large, destination).map(drop))?;
            return Ok(true);
        }
        let bytes = self.content(id)?.filter(|bytes| Id::of(bytes) == id);
        Ok(bytes.map(|bytes| fs::write(destination, bytes)).transpose()?.is_some())
    }

    /// Has git read the pack, in a repository that holds nothing else.
    fn unpack(&self, (pack, index): (Id, Id), ids: &[String], staged: &Staged) -> Result<()> {
        let root = staged.0.join(format!("pack-{}", pack.hex()));
        let packs = root.join(".git/objects/pack");
        fs::create_dir_all(&packs)?;
        fs::create_dir(root.join(".git/refs"))?;
        fs::write(root.join(".git/HEAD"), "ref: refs/heads/main\n")?;
        if self.stage_one(pack, &packs.join("pack-0.pack"))? && self.stage_one(index, &packs.join("pack-0.idx"))? {
            let keep = |blob: &mut dyn Read| {
                let mut bytes = Vec::new();
                blob.read_to_end(&mut bytes).and_then(|_| staged.add(&bytes))
            };
            let ids: Vec<_> = ids.iter().map(String::as_str).collect();
            Repository::at(&root, &root).digests(&ids, keep).map_err(io::Error::other)?;
        }
        Ok(())
    }

    fn scratch(&self) -> io::Result<PathBuf> {
        let folder = self.folder.join("tmp");
        fs::create_dir_all(&folder).map(|()| folder)
    }
}

fn id_of_file(path: &Path) -> io::Result<Id> {
    let file = open_regular(path)?;
    let size = file.metadata()?.len();
    Id::of_stream(io::BufReader::with_capacity(1 << 20, file), size)
}
