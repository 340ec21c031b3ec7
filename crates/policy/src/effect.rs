//! One thing that a call may do, stated exactly. It is shortened and worded only where it is shown.

use serde::Serialize;

use crate::Span;
use crate::disk::{Access, Disk, Target};
use crate::value::{NAME, UNKNOWN, unmarked};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::IntoStaticStr, ts_rs::TS)]
#[strum(serialize_all = "kebab-case", const_into_str)]
#[serde(rename_all = "kebab-case")]
pub enum EffectKind {
    Read,
    Write,
    Delete,
    /// Changes a file's mode or owner.
    Permissions,
    /// Fetches from, or queries, another machine.
    Network,
    /// Sends data to another machine.
    Upload,
    /// Moves or deletes a git ref.
    GitRef,
    Privilege,
    /// Starts a program.
    Program,
    /// Runs a script, inline code or the project's own code.
    Code,
    /// A part that cannot be read.
    Opaque,
}

impl EffectKind {
    /// False for what only looks.
    pub fn may_change(self) -> bool {
        !matches!(self, Self::Read | Self::Network | Self::Program)
    }
}

/// Where a path lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::IntoStaticStr, ts_rs::TS)]
#[strum(serialize_all = "lowercase", const_into_str)]
#[serde(rename_all = "lowercase")]
pub enum Zone {
    Workspace,
    Temp,
    /// Anywhere else on this machine.
    Outside,
    /// On another machine or in a container.
    Remote,
    /// The path cannot be known from the text.
    Unknown,
}

/// One thing that the call may do.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ts_rs::TS)]
#[ts(optional_fields)]
pub struct Effect {
    pub kind: EffectKind,
    /// A resolved path or pattern, whole, a host, a ref or a program. `…` stands for what cannot be known.
    pub target: String,
    /// Set when the target is a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<Zone>,
    /// Set when the target is a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extent: Option<Extent>,
    /// Set for a write and a delete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<PathChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
}

impl Effect {
    pub(crate) fn on(kind: EffectKind, target: &str) -> Self {
        Self { kind, target: unmarked(target), zone: None, extent: None, change: None, span: None }
    }

    pub(crate) fn on_path(disk: &Disk, target: &Target, access: Access, appends: bool) -> Self {
        let extent = match access {
            _ if target.pattern || target.path.contains([UNKNOWN, NAME]) => Extent::Pattern,
            Access::Read { tree } | Access::Write { tree } | Access::Delete { tree } | Access::Permissions { tree } => {
                if tree {
                    Extent::Tree
                } else {
                    Extent::File
                }
            }
            Access::Erase | Access::MakeFolder => Extent::File,
            Access::Discard | Access::Enter | Access::Project => Extent::Tree,
        };
        let is_new = || extent != Extent::Pattern && !disk.remote && disk.kind(&target.path).is_none();
        let change = match access {
            Access::Read { .. } | Access::Permissions { .. } | Access::Project => None,
            Access::Delete { .. } => Some(PathChange::Delete),
            Access::Discard => Some(PathChange::Discard),
            Access::MakeFolder => Some(PathChange::Create),
            Access::Write { .. } | Access::Erase if is_new() => Some(PathChange::Create),
            _ if appends => Some(PathChange::Append),
            Access::Write { .. } | Access::Erase | Access::Enter => Some(PathChange::Overwrite),
        };
        let (zone, extent) = (Some(target.zone), Some(extent));
        Self { zone, extent, change, ..Self::on(access.kind(), &disk.native(&target.path)) }
    }
}

/// How much of the disk a path stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    /// That one file, or a folder without what it holds.
    File,
    /// The path, and all that lies under it.
    Tree,
    /// Each path that matches, and all that lies under it.
    Pattern,
}

/// What a write or a delete does to the content that is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum PathChange {
    /// Nothing is there yet.
    Create,
    /// It may replace the content. A write counts as this unless it is known to be another.
    Overwrite,
    Append,
    Delete,
    /// Git puts back what was committed.
    Discard,
}
