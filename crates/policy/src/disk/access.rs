//! The ways in which a command uses a path.

use super::places::{Reach, is_disposable};
use super::{Disk, Target, below, components, file_name};
use crate::rules::{self, BuiltinRule};
use crate::{EffectKind, Zone};

const HARMLESS_DEVICES: &[&str] = &["null", "zero", "random", "urandom", "stdout", "stderr", "tty", "fd/1", "fd/2"];

/// Writing to one of these opens again, for writing, whatever file is behind it.
const INPUT_DEVICES: &[&str] = &["stdin", "fd/0"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Here and below, `tree` takes in all that lies under the path.
    Read { tree: bool },
    /// Makes or replaces content.
    Write { tree: bool },
    /// Destroys the content and keeps the name, as `truncate` does.
    Erase,
    /// Removes the name.
    Delete { tree: bool },
    /// Throws away uncommitted changes.
    Discard,
    /// Changes the mode or the owner.
    Permissions { tree: bool },
    /// Works in a folder, without naming a file that changes.
    Enter,
    /// Makes an empty folder.
    MakeFolder,
    /// Builds, tests or obeys what is there.
    Project,
}

/// How much of a file that is read reaches the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    All,
    /// What stands before the `=` of each line.
    Names,
    /// Only a fact about it: a count, a hash, whether it matches, or a key's public half.
    Nothing,
}

impl Access {
    pub fn kind(self) -> EffectKind {
        match self {
            Self::Read { .. } => EffectKind::Read,
            Self::Write { .. } | Self::Enter | Self::MakeFolder | Self::Erase | Self::Discard => EffectKind::Write,
            Self::Delete { .. } => EffectKind::Delete,
            Self::Permissions { .. } => EffectKind::Permissions,
            Self::Project => EffectKind::Code,
        }
    }

    /// Whether a target that cannot be known makes it dangerous.
    pub fn is_destructive(self) -> bool {
        matches!(self, Self::Erase | Self::Delete { .. } | Self::Permissions { tree: true })
    }
}

impl Target {
    pub fn is_harmless_device(&self, access: Access) -> bool {
        below(&self.path, "/dev").is_some_and(|name| match access {
            Access::Read { .. } => HARMLESS_DEVICES.contains(&name) || INPUT_DEVICES.contains(&name),
            Access::Write { .. } | Access::Erase | Access::Project | Access::MakeFolder => {
                HARMLESS_DEVICES.contains(&name)
            }
            _ => false,
        })
    }

    pub fn is_device(&self) -> bool {
        self.zone != Zone::Workspace
            && self.zone != Zone::Temp
            && self.reach("/dev") == Reach::Inside
            && self.reach("/dev/shm") != Reach::Inside
    }
}

impl Disk<'_> {
    /// What stands against reading it. A reader, too, opens no file that has such a rule.
    pub fn rule_against_reading(&self, target: &Target, tree: bool) -> Option<&'static BuiltinRule> {
        match self.credentials(target) {
            Reach::Inside => Some(&rules::CREDENTIAL_READ),
            _ if target.has_credential_name() && !self.is_spelled_out(target) => Some(&rules::CREDENTIAL_READ),
            Reach::Holds if tree || target.path.contains("/**") => {
                let is_broad = self.is_general_folder(target) || target.zone == Zone::Workspace;
                Some(if is_broad { &rules::CREDENTIAL_NEARBY } else { &rules::CREDENTIAL_READ })
            }
            _ if target.zone == Zone::Unknown => Some(&rules::PATH_UNKNOWN),
            // A raw disk, and `/proc/*/root`, lead to any file.
            _ if target.is_device()
                || ["/proc/*/root", "/proc/*/cwd"].iter().any(|it| target.reach(it) == Reach::Inside) =>
            {
                Some(&rules::CREDENTIAL_NEARBY)
            }
            _ => None,
        }
    }

    /// Whether what is put there is as good as deleted.
    pub fn is_scratch(&self, target: &Target) -> bool {
        target.zone == Zone::Temp
            || target.is_device()
            || below(&target.path, &self.roots.workspace).is_some_and(is_disposable)
    }

    /// Whether moving it away does the harm of deleting it.
    pub fn is_vital(&self, target: &Target) -> bool {
        let is_a_root =
            [&self.roots.workspace, &self.roots.home].iter().any(|root| below(root, &target.path).is_some());
        is_a_root
            || file_name(&target.path) == ".git"
            || target.zone == Zone::Outside && components(Disk::past_drive(&target.path)).count() <= 1
    }
}
