//! Tells what the call itself puts on the disk from what was there before it.

use super::{Disk, Target, below, file_name};
use crate::Zone;
use crate::value::{NAME, UNKNOWN};

const MAX_PID_FILE_BYTES: usize = 1024;

impl Disk<'_> {
    /// Whether something was at `path` when the call began.
    pub fn was_there(&self, path: &str) -> bool {
        self.look_up(path).is_some()
    }

    /// Whether `path` is there, or lies in a workspace that is not on this disk, and so is taken on trust.
    pub fn is_presumed_there(&self, path: &str) -> bool {
        self.is_directory(path)
            || self.kind(path).is_some()
            || !self.remote && below(path, &self.roots.workspace).is_some() && !self.was_there(&self.roots.workspace)
    }

    /// Whether it is a new temporary file, all of whose text stands in the call.
    pub fn is_spelled_out(&self, target: &Target) -> bool {
        target.zone == Zone::Temp
            && !target.pattern
            && self.is_changed(&target.path)
            && !self.was_there(&target.path)
            && self.changes(&target.path).flat_map(|change| &change.texts).all(|text| !text.contains(UNKNOWN))
    }

    /// Whether a program of the project or the call keeps its process id there. To `kill`, 1, 0 and -1 mean far more.
    pub fn is_pid_file(&self, target: &Target) -> bool {
        let name = file_name(&target.path);
        let is_named_so = ["pid", "pidfile", "pid.txt"].iter().any(|ending| {
            name.strip_suffix(ending).is_some_and(|stem| stem.is_empty() || stem.ends_with(['.', '-', '_']))
        });
        if !is_named_so || target.pattern || !matches!(target.zone, Zone::Workspace | Zone::Temp) {
            return false;
        }
        let is_id = |word: &str| word.chars().eq([NAME]) || word.parse().is_ok_and(|id: u32| id > 1);
        let holds_ids = |text: &String| text.split_whitespace().all(is_id);
        self.changes(&target.path).flat_map(|change| &change.texts).all(holds_ids)
            && (!self.was_there(&target.path)
                || self.text(&target.path, MAX_PID_FILE_BYTES).is_some_and(|it| holds_ids(&it)))
    }
}
