//! Reads the files that a scan found changed, and keeps their contents.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

use rayon::prelude::*;
use warrant_workspace::{open_untouched, read_regular};

use crate::contents::PackIndex;
use crate::database::Database;
use crate::node::{Entry, Id, Node};
use crate::room::Room;
use crate::scan::{Found, Unread};
use crate::tree::Listing;
use crate::{Limits, Result};

/// How much is held in memory at once.
const BYTES_AT_ONCE: u64 = 16 << 20;
/// Fewer files than this are copied, which is quicker than loading a large repository's indexes.
const FILES_WORTH_A_LOOK_IN_PACKS: usize = 64;
/// Fewer are read on this thread, so that a pack does not queue behind the working files.
const FILES_FOR_A_THREAD: usize = 4;

/// Returns the listings, with each file that could be kept as a [`Node::File`].
pub(crate) fn save(
    database: &Database,
    limits: Limits,
    workspace: &Path,
    found: Found,
) -> Result<HashMap<OsString, Listing>> {
    let Found { listings, unread } = found;
    if unread.is_empty() {
        return Ok(listings);
    }
    let mut saving =
        Saving { database, limits, room: Room::new(database, limits, workspace)?, listings, packs: Vec::new() };
    // Packs come first, so that the working files can be found in them. If room runs out, the largest go without.
    let (packs, mut others): (Vec<_>, Vec<_>) =
        unread.into_iter().partition(|file| file.is_object && Path::new(&file.folder).ends_with("pack"));
    others.sort_by_key(|file| (file.is_object, file.stat.size));
    let looks_in_packs = others.len() >= FILES_WORTH_A_LOOK_IN_PACKS;
    let mut ids = Vec::new();
    rayon::in_place_scope(|scope| {
        if !looks_in_packs || packs.is_empty() {
            return saving.all(&packs);
        }
        // The files are hashed while the packs go to the disk. A content that no listing comes to name is swept.
        scope.spawn(|_| ids = others.par_iter().map_init(Vec::new, |buffer, file| id_of(file, buffer)).collect());
        saving.all(&packs).and_then(|()| database.commit())
    })?;
    saving.note_packs(&packs)?;
    if looks_in_packs {
        saving.load_packs(workspace)?;
    }
    let mut ids = ids.into_iter();
    others.retain(|file| {
        let packed = ids.next().flatten().filter(|id| saving.packs.iter().any(|pack| pack.holds(*id)));
        packed.map(|id| saving.list(file, id, file.stat.size)).is_none()
    });
    saving.all(&others)?;
    Ok(saving.listings)
}

/// `None` unless the file has the size that the scan saw. One byte more is asked for, so that one read tells.
fn id_of(file: &Unread, buffer: &mut Vec<u8>) -> Option<Id> {
    let size = usize::try_from(file.stat.size).ok().filter(|_| !file.is_object)?;
    buffer.resize(size.checked_add(1)?, 0);
    let read = open_untouched(&file.path()).ok()?.read(buffer).ok()?;
    buffer.get(..size).filter(|_| read == size).map(Id::of)
}

struct Saving<'a> {
    database: &'a Database,
    limits: Limits,
    room: Room<'a>,
    listings: HashMap<OsString, Listing>,
    packs: Vec<PackIndex>,
}

impl Saving<'_> {
    fn all(&mut self, mut files: &[Unread]) -> Result<()> {
        while !files.is_empty() {
            let sums = files.iter().scan(0, |sum: &mut u64, file| {
                *sum = sum.saturating_add(file.stat.size);
                Some(*sum)
            });
            let (now, later) = files.split_at(sums.take_while(|sum| *sum <= BYTES_AT_ONCE).count().max(1));
            self.some(now)?;
            files = later;
        }
        Ok(())
    }

    fn some(&mut self, files: &[Unread]) -> Result<()> {
        let (packs, max_bytes) = (&self.packs, usize::try_from(self.limits.file_bytes).unwrap_or(usize::MAX));
        let read = |file: &Unread| {
            let bytes = read_regular(&file.path(), max_bytes)?;
            let id = Id::of(&bytes);
            Some((id, bytes.len() as u64, (!packs.iter().any(|pack| pack.holds(id))).then_some(bytes)))
        };
        for (file, read) in
            files.iter().zip(files.par_iter().with_min_len(FILES_FOR_A_THREAD).map(read).collect::<Vec<_>>())
        {
            let kept = match read {
                Some((id, size, None)) => Some((id, size)),
                Some((id, size, Some(bytes))) => self.keep(file, id, &bytes)?.then_some((id, size)),
                None if file.stat.size > self.limits.file_bytes => {
                    self.keep_large(file)?.map(|id| (id, file.stat.size))
                }
                None => None,
            };
            if let Some((id, size)) = kept {
                self.room.spare(id);
                self.list(file, id, size);
            }
        }
        Ok(())
    }

    fn list(&mut self, file: &Unread, id: Id, size: u64) {
        if let Some(entry) = self.listings.get_mut(&file.folder).and_then(|listing| listing.get_mut(&file.name)) {
            let stamp = file.is_settled.then(|| file.stat.stamp());
            *entry = Entry { node: Node::File { id, size, mode: file.stat.mode }, stamp };
        }
    }

    /// Returns whether there was room.
    fn keep(&mut self, file: &Unread, id: Id, bytes: &[u8]) -> Result<bool> {
        Ok(self.database.has_content(id)?
            || self.room.take(bytes.len() as u64, !file.is_retry)?
                && self.database.execute("INSERT INTO contents VALUES (?1, ?2)", (id.0, bytes))? == 1)
    }

    fn keep_large(&mut self, file: &Unread) -> Result<Option<Id>> {
        let keep = |may_copy| self.database.keep_large(&file.path(), may_copy).ok();
        Ok(match keep(false) {
            None if self.room.take(file.stat.size, !file.is_retry)? => keep(true),
            linked => linked,
        })
    }

    fn note_packs(&self, files: &[Unread]) -> Result<()> {
        for file in files {
            let sibling = |extension| {
                let name = Path::new(&file.name).with_extension(extension);
                self.listings.get(&file.folder)?.get(name.as_os_str())?.node.id()
            };
            if let Some((pack, index)) = sibling("pack").zip(sibling("idx")) {
                self.database.execute("REPLACE INTO packs VALUES (?1, ?2)", (pack.0, index.0))?;
            }
        }
        Ok(())
    }

    /// Only the workspace's own, so that no workspace depends on what an agent wrote in another.
    fn load_packs(&mut self, workspace: &Path) -> Result<()> {
        let is_of_packs = |folder: &OsString| Path::new(folder).ends_with("objects/pack");
        let stored = self.database.listings(workspace, is_of_packs)?;
        let current = stored.iter().filter(|(folder, _)| !self.listings.contains_key(*folder)).chain(&self.listings);
        let own: Vec<_> = (current.filter(|(folder, _)| is_of_packs(folder)))
            .flat_map(|(_, listing)| listing.values().filter_map(|entry| entry.node.id()))
            .collect();
        for (pack, index) in self.database.packs()?.into_iter().filter(|(pack, _)| own.contains(pack)) {
            self.room.spare(pack);
            self.room.spare(index);
            self.packs.push(self.database.pack_index(index)?);
        }
        Ok(())
    }
}
