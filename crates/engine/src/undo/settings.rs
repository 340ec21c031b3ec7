//! The keys of the `warrant` row that bear on snapshots.

use serde::Deserialize;
use warrant_authority::config;
use warrant_snapshots::Limits;

const MB: u64 = 1 << 20;
const DAY_MS: u64 = 86_400_000;

#[derive(Clone, Copy, Debug, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct SnapshotSettings {
    pub snapshots: bool,
    /// A file is held in memory while it is saved.
    #[serde(deserialize_with = "config::whole::<1, 900, _, _>")]
    pub snapshot_max_file_mb: u64,
    #[serde(deserialize_with = "config::whole::<1, 10_000_000, _, _>")]
    pub snapshot_max_total_mb: u64,
    #[serde(deserialize_with = "config::whole::<1, 36_500, _, _>")]
    pub snapshot_max_days: u64,
}

impl Default for SnapshotSettings {
    fn default() -> Self {
        let Limits { file_bytes, total_bytes, age_ms } = Limits::default();
        Self {
            snapshots: true,
            snapshot_max_file_mb: file_bytes / MB,
            snapshot_max_total_mb: total_bytes / MB,
            snapshot_max_days: age_ms.unsigned_abs() / DAY_MS,
        }
    }
}

impl SnapshotSettings {
    /// `None` if snapshots are off.
    pub(crate) fn limits(self) -> Option<Limits> {
        self.snapshots.then_some(Limits {
            file_bytes: self.snapshot_max_file_mb * MB,
            total_bytes: self.snapshot_max_total_mb * MB,
            age_ms: (self.snapshot_max_days * DAY_MS).cast_signed(),
        })
    }
}
