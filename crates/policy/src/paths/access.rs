//! Judges one access to one path.

use super::places::{Reach, is_disposable};
use super::{Disk, Target, below, components, file_name};
use crate::rules::{self, Rule};
use crate::wildcard::{matches_any, matches_everything};
use crate::{EffectKind, FileKind, Zone};

const HARMLESS_DEVICES: &[&str] = &["null", "zero", "random", "urandom", "stdout", "stderr", "tty", "fd/1", "fd/2"];

/// Writing to one of these opens again, for writing, whatever file is behind it.
const INPUT_DEVICES: &[&str] = &["stdin", "fd/0"];

const GIT_LEFTOVERS: &[&str] = &["*.lock", "*_msg", "*_editmsg", "*.swp"];

const FILE_NAMES: &[&str] =
    &["*.json", "*.lock", "*.yaml", "*.yml", "*.toml", "*.txt", "*.md", "*.csv", "*.zip", "*.tgz", "*.gz"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read {
        tree: bool,
    },
    Write {
        tree: bool,
    },
    /// Destroys the content and keeps the name, as `truncate` does.
    Erase,
    Delete {
        tree: bool,
    },
    /// Throws away uncommitted changes.
    Discard,
    Permissions {
        tree: bool,
    },
    /// Works in a folder, without naming a file that changes.
    Enter,
    MakeFolder,
    /// Builds, tests or obeys what is there.
    Project,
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
            Access::Write { .. } | Access::Erase | Access::Project => HARMLESS_DEVICES.contains(&name),
            _ => false,
        })
    }

    fn is_device(&self) -> bool {
        self.zone != Zone::Workspace
            && self.zone != Zone::Temp
            && self.reach("/dev") == Reach::Inside
            && self.reach("/dev/shm") != Reach::Inside
    }
}

impl Disk<'_> {
    /// The rules that the access breaks. None means that it is routine.
    pub fn judge(&self, target: &Target, access: Access) -> impl Iterator<Item = &'static Rule> + use<> {
        let rule = match access {
            Access::Read { tree } => self.read(target, tree),
            Access::Write { tree } => self.write(target, tree),
            Access::Enter | Access::MakeFolder => self.write(target, false),
            Access::Erase if matches!(target.zone, Zone::Workspace | Zone::Temp) && !target.pattern => {
                self.write(target, false).or(Some(&rules::PROGRAM_NOT_ROUTINE).filter(|_| target.reaches_git_folder()))
            }
            Access::Erase if target.is_device() => Some(&rules::MACHINE_DISK),
            Access::Erase => self.delete(target, false),
            Access::Delete { tree } => self.delete(target, tree),
            Access::Discard if self.is_whole_workspace(target) => Some(&rules::GIT_DISCARD),
            Access::Discard => Some(&rules::GIT_DISCARD_FILES),
            Access::Permissions { tree } => self.permissions(target, tree),
            // Tools quote what they cannot parse.
            Access::Project if target.has_credential_name() || self.is_credential(target) => {
                Some(&rules::CREDENTIAL_READ)
            }
            Access::Project => match target.zone {
                Zone::Workspace if !self.origin(&target.path).downloaded => None,
                Zone::Workspace => Some(&rules::CODE_UNREAD),
                Zone::Unknown => Some(&rules::PATH_UNKNOWN),
                _ => Some(&rules::CODE_ELSEWHERE),
            },
        };
        let needed = match access {
            Access::Read { .. } | Access::Project | Access::Discard => None,
            Access::Delete { tree: true } | Access::Permissions { tree: true } => Some(Reach::Holds),
            _ => Some(Reach::Inside),
        };
        let is_ours = |needed| !self.remote && self.roots.own_files.iter().any(|own| target.reach(own) >= needed);
        let is_projects = rule.is_some_and(|rule| rule.id == rules::STARTUP_DSH.id)
            && access != Access::MakeFolder
            && target.may_reach(&self.roots.project_rules);
        rule.into_iter().chain((is_projects || needed.is_some_and(is_ours)).then_some(&rules::WARRANT_FILES))
    }

    fn read(&self, target: &Target, tree: bool) -> Option<&'static Rule> {
        match self.credentials(target) {
            Reach::Inside => Some(&rules::CREDENTIAL_READ),
            _ if target.has_credential_name() => Some(&rules::CREDENTIAL_READ),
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

    /// What a change means wherever it is made, from `needed` closeness up.
    fn sensitive(&self, target: &Target, needed: Reach) -> Option<&'static Rule> {
        if self.is_dsh_configuration(target) {
            Some(&rules::STARTUP_DSH)
        } else if self.startup(target) >= needed {
            Some(&rules::STARTUP_FILE)
        } else if self.git_startup(target) >= needed {
            Some(&rules::STARTUP_GIT)
        } else if self.credentials(target) >= needed {
            Some(&rules::CREDENTIAL_CHANGE)
        } else {
            None
        }
    }

    fn write(&self, target: &Target, tree: bool) -> Option<&'static Rule> {
        if let Some(rule) = self.sensitive(target, Reach::Inside) {
            return Some(rule);
        }
        match target.zone {
            _ if target.is_device() => Some(&rules::MACHINE_DISK),
            _ if target.is_system() || tree && matches!(Disk::past_drive(&target.path), "" | "/") => {
                Some(&rules::WRITE_SYSTEM)
            }
            _ if tree && self.git_startup(target) == Reach::Holds && target.reaches_git_folder() => {
                Some(&rules::STARTUP_GIT)
            }
            _ if target.reaches_git_folder() => Some(&rules::WRITE_GIT),
            Zone::Workspace => None,
            // A pattern or a whole tree in the temp folder can reach a home folder that lies there.
            Zone::Temp if !((tree || target.pattern) && target.reach(&self.home) != Reach::Apart) => None,
            Zone::Unknown => Some(&rules::PATH_UNKNOWN),
            _ => Some(&rules::WRITE_OUTSIDE),
        }
    }

    /// Whether what is put there is as good as deleted.
    pub fn is_scratch(&self, target: &Target) -> bool {
        target.zone == Zone::Temp
            || target.is_device()
            || below(&target.path, &self.workspace).is_some_and(is_disposable)
    }

    /// Whether moving it away does the harm of deleting it.
    pub fn is_vital(&self, target: &Target) -> bool {
        let is_a_root = [&self.workspace, &self.home].iter().any(|root| below(root, &target.path).is_some());
        is_a_root
            || file_name(&target.path) == ".git"
            || target.zone == Zone::Outside && components(Disk::past_drive(&target.path)).count() <= 1
    }

    /// The workspace, a folder that holds it, or everything in it.
    fn is_whole_workspace(&self, target: &Target) -> bool {
        let depth = components(&self.workspace).count();
        let mut rest = components(&target.path).skip(depth);
        super::places::reach(&target.path, target.pattern, &self.workspace) != Reach::Apart
            && (target.zone == Zone::Workspace
                || !target.path.contains("/**")
                || matches_everything(file_name(&target.path)))
            && rest.all(|name| target.pattern && matches_everything(name))
    }

    /// A name that is not on the disk counts as a file if it looks like one, and the command has put nothing there.
    fn is_single_file(&self, path: &str) -> bool {
        match self.kind(path) {
            Some(kind) => kind != FileKind::Directory,
            None => matches_any(FILE_NAMES, file_name(path)) && self.changes(path).next().is_none(),
        }
    }

    fn delete(&self, target: &Target, tree: bool) -> Option<&'static Rule> {
        let is_bulk = target.pattern || tree && !self.is_single_file(&target.path);
        let holds_a_home = [&self.home, &self.dsh_home].iter().any(|home| match target.reach(home) {
            // A pattern in the temp folder can reach a home that lies there. The temp folder may also lie in the home.
            Reach::Inside => below(&target.path, home).map_or(target.zone == Zone::Temp, str::is_empty),
            Reach::Holds => !target.path.contains("/**") || matches_everything(file_name(&target.path)),
            Reach::Apart => false,
        });
        match target.zone {
            Zone::Unknown => Some(&rules::TARGET_UNKNOWN),
            Zone::Remote if ["/tmp/*", "/var/tmp/*"].iter().any(|it| target.reach(it) == Reach::Inside) => None,
            Zone::Outside | Zone::Remote => Some(&rules::DELETE_OUTSIDE),
            _ if self.is_whole_workspace(target) => Some(&rules::DELETE_WORKSPACE),
            _ if holds_a_home || target.zone == Zone::Temp && self.temp.contains(&target.path) => {
                Some(&rules::DELETE_OUTSIDE)
            }
            Zone::Temp => {
                let is_all = |folder: &String| {
                    below(&target.path, folder).is_some_and(|it| components(it).all(matches_everything))
                };
                let may_reach_work = target.pattern && target.reach(&self.workspace) != Reach::Apart;
                (may_reach_work || self.temp.iter().any(is_all)).then_some(&rules::DELETE_BULK)
            }
            Zone::Workspace if target.reaches_git_folder() => {
                let is_leftover = matches_any(GIT_LEFTOVERS, &file_name(&target.path).to_ascii_lowercase());
                Some(if is_leftover { &rules::WRITE_GIT } else { &rules::DELETE_GIT })
            }
            Zone::Workspace => {
                let is_disposable = below(&target.path, &self.workspace).is_some_and(is_disposable);
                self.sensitive(target, if tree { Reach::Holds } else { Reach::Inside })
                    .filter(|_| {
                        !target.path.contains("/**")
                            || target.reach(&self.home) == Reach::Inside && self.workspace == self.home
                    })
                    .or((is_bulk && !is_disposable).then_some(&rules::DELETE_BULK))
            }
        }
    }

    fn permissions(&self, target: &Target, tree: bool) -> Option<&'static Rule> {
        let is_bulk = tree || target.path.contains("/**");
        match target.zone {
            Zone::Unknown if tree => Some(&rules::TARGET_UNKNOWN),
            Zone::Unknown => Some(&rules::PATH_UNKNOWN),
            Zone::Workspace | Zone::Temp if target.reach(&self.home) != Reach::Holds => {
                self.write(target, false).or(is_bulk.then_some(&rules::PERMISSIONS_BULK))
            }
            _ if !is_bulk && below(&target.path, &self.home).is_some_and(|rest| !rest.is_empty()) => {
                self.sensitive(target, Reach::Inside).or(Some(&rules::PERMISSIONS_BULK))
            }
            _ => Some(&rules::PERMISSIONS_SYSTEM),
        }
    }
}
