//! The credentials of this machine, and which of them one call may see.

use std::path::Path;

use super::{Places, plain};
use crate::disk::{HOME_CREDENTIALS, Reach, SETTINGS_WITH_CREDENTIALS, SYSTEM_CREDENTIALS, below, fixed_part};
use crate::judge::needs::ToolchainUse;
use crate::toolchain::TOOLCHAINS;
use crate::value::Value;
use crate::{Action, Assessment, Cwd, Effect, EffectKind, Extent, FileKind, FileOperation, FileUse};
use crate::{Reason, Rules, ToolCall, Zone, limits, rules};

/// Each runner keeps a call out of other processes in its own way, and macOS checks certificates against that folder.
const NEVER_HIDDEN: &[&str] = &["proc/", "library/keychains"];

/// A settings file with none of these holds no secret.
const CLUES: &[&str] = &["auth", "token", "pass", "secret", "key", "credential"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Credential {
    /// With its links followed.
    pub path: String,
    /// As the user knows it, such as `~/.ssh`.
    pub name: String,
    pub is_folder: bool,
    /// This plugin's store, or its snapshots.
    pub is_own: bool,
    /// It also says which registry to use, so a program that cannot read it would quietly use another.
    pub is_settings: bool,
}

/// What one call does not see.
#[derive(Clone, Debug, Default)]
pub struct Sight {
    pub hidden: Vec<Credential>,
    /// Those of them that one of its commands would use, each with that command.
    pub withheld: Vec<(Credential, String)>,
}

impl Sight {
    /// Why the call must not run without what is withheld.
    pub fn objection(&self) -> Option<Reason> {
        let (settings, _) = self.withheld.iter().find(|(credential, _)| credential.is_settings)?;
        Some(Reason::of(&rules::CREDENTIAL_WITHHELD, settings.name.clone()))
    }
}

impl Places<'_> {
    /// Those that exist outside the workspace. A workspace that holds the home folder makes no exception of them.
    pub fn credentials(&self) -> Vec<Credential> {
        let (disk, roots) = (self.disk(), &self.roots);
        let is_listed = |place: &&&str| !NEVER_HIDDEN.iter().any(|start| place.starts_with(start));
        let mut paths: Vec<_> = HOME_CREDENTIALS.iter().flat_map(|place| self.existing(&roots.home, place)).collect();
        paths.extend(SYSTEM_CREDENTIALS.iter().filter(is_listed).flat_map(|place| self.existing("/", place)));
        paths.extend(roots.dsh_secrets.iter().cloned());
        let moved = TOOLCHAINS.iter().flat_map(|it| it.credentials).filter(|path| path.starts_with('$'));
        paths.extend(moved.filter_map(|path| self.spelled(path, &[])));
        // A key is often a link into a folder of dotfiles.
        let keys = self.children(&format!("{}/.ssh", roots.home), "*").into_iter();
        let is_link = |path: &String| matches!(disk.kind(path), Some(FileKind::Link(_)));
        paths.extend(keys.filter(|path| is_link(path) && disk.is_credential(&plain(path))));

        let settings: Vec<_> = SETTINGS_WITH_CREDENTIALS.iter().flat_map(|it| self.existing(&roots.home, it)).collect();
        let holds_home = below(&roots.home, &roots.workspace).is_some();
        let found = paths.iter().filter_map(|spelled| {
            let path = disk.real(spelled);
            let is_folder = disk.kind(&path).filter(|kind| *kind != FileKind::Special)? == FileKind::Directory;
            let is_settings = settings.contains(spelled) || spelled.ends_with("npmrc");
            let is_apart = below(&roots.workspace, &path).is_none()
                && below(&roots.home, &path).is_none()
                && (holds_home || below(&path, &roots.workspace).is_none());
            let is_own = below(spelled, &format!("{}/warrant", roots.dsh_home)).is_some();
            (is_apart && (!is_settings || self.may_hold_secret(&path))).then(|| Credential {
                name: disk.abbreviate(spelled),
                path: disk.native(&path).into_owned(),
                is_folder,
                is_own,
                is_settings,
            })
        });
        let mut found: Vec<_> = found.collect();
        found.sort();
        found.dedup_by(|one, other| one.path == other.path);
        found
    }

    fn may_hold_secret(&self, settings: &str) -> bool {
        let has_clue = |line: &str| {
            let has_login = line.split_once("://").is_some_and(|(_, address)| address.contains('@'));
            has_login || CLUES.iter().any(|clue| line.contains(clue))
        };
        // Text with a NUL is in another encoding, and so cannot be searched.
        let text = self.disk().text(settings, limits::MAX_SCRIPT_BYTES);
        text.is_none_or(|text| text.contains('\0') || text.to_ascii_lowercase().lines().any(has_clue))
    }

    /// `exceptions` are the paths that the user has made visible. `call` is the assessment, and whether the person
    /// approved it; without one, this is what a shell sees that may later run anything.
    pub fn sight(&self, credentials: &[Credential], exceptions: &[String], call: Option<(&Assessment, bool)>) -> Sight {
        let mut visible: Vec<_> = exceptions.iter().filter_map(|path| self.real(path)).collect();
        let mut shown = credentials.to_vec();
        let mut wanted = Vec::new();
        if let Some((assessment, is_approved)) = call {
            let is_lifted = is_approved && assessment.touches_credentials().is_some();
            visible.extend(assessment.effects.iter().filter_map(|effect| self.seen_by(effect, is_lifted)));
            for used in self.toolchains(&assessment.needs) {
                if assessment.needs.may_show_to(used.toolchain) {
                    let owned = self.owned_by(used, credentials);
                    shown.retain(|credential| !owned.contains(&credential));
                } else {
                    wanted.push(used);
                }
            }
        }
        let hidden: Vec<_> = shown.into_iter().flat_map(|credential| self.all_but(credential, &visible)).collect();
        let withheld = self.withheld(&wanted, &hidden);
        Sight { hidden, withheld }
    }

    /// What a call in a shell that is already running does not see.
    pub fn sight_in_running_shell(
        &self,
        credentials: &[Credential],
        exceptions: &[String],
        call: &Assessment,
    ) -> Sight {
        let Sight { hidden, .. } = self.sight(credentials, exceptions, None);
        Sight { withheld: self.withheld(&self.toolchains(&call.needs), &hidden), hidden }
    }

    fn withheld(&self, wanting: &[&ToolchainUse], hidden: &[Credential]) -> Vec<(Credential, String)> {
        let of = |used: &&ToolchainUse| -> Vec<_> {
            let owned = self.owned_by(used, hidden).into_iter().filter(|credential| !credential.is_own);
            owned.map(|credential| (credential.clone(), used.command.clone())).collect()
        };
        wanting.iter().flat_map(of).collect()
    }

    /// The call's own variables do not count, as they could name any credential.
    fn owned_by<'c>(&self, used: &ToolchainUse, credentials: &'c [Credential]) -> Vec<&'c Credential> {
        let owned: Vec<_> = used.toolchain.credentials.iter().filter_map(|path| self.real(path)).collect();
        let is_owned = |credential: &&Credential| {
            let is_named = |path: &&str| is_under(&credential.name, path);
            let is_hosts =
                self.roots.dsh_secrets.iter().any(|secret| self.disk().abbreviate(secret) == credential.name);
            !is_hosts
                && (owned.iter().any(|path| is_under(&credential.path, path))
                    || used.toolchain.credentials.iter().any(is_named))
        };
        credentials.iter().filter(is_owned).collect()
    }

    /// The path that an effect makes visible: a public file, or with `is_lifted` any that it names.
    fn seen_by(&self, effect: &Effect, is_lifted: bool) -> Option<String> {
        let is_public =
            effect.kind == EffectKind::Read && effect.extent == Some(Extent::File) && self.is_public(&effect.target);
        let is_named = is_lifted
            && effect.zone.is_some()
            && effect.zone != Some(Zone::Unknown)
            && effect.target != self.roots.workspace;
        let path = if effect.extent == Some(Extent::Pattern) { fixed_part(&effect.target) } else { &effect.target };
        (is_public || is_named).then(|| path.to_owned())
    }

    /// Whether a file in a hidden folder is no secret, as `known_hosts` and the user's rules are not.
    fn is_public(&self, path: &str) -> bool {
        let (disk, roots) = (self.disk(), &self.roots);
        let target = plain(&disk.absolute(None, path));
        let is_key_folder = target.reach(&disk.real(&format!("{}/.ssh", roots.home))) == Reach::Inside;
        let by_name = plain(&format!("{}/.ssh/{}", roots.home, crate::disk::file_name(&target.path)));
        is_key_folder && disk.kind(&target.path) == Some(FileKind::File) && !disk.is_credential(&by_name)
            || target.path == format!("{}/{}", roots.dsh_home, Rules::USER_FILE)
    }

    /// What is left to hide of a credential. If a visible path lies in it, that is all else in its folders.
    fn all_but(&self, credential: Credential, visible: &[String]) -> Vec<Credential> {
        if visible.iter().any(|path| is_under(&credential.path, path)) {
            return Vec::new();
        }
        if !visible.iter().any(|path| is_under(path, &credential.path)) {
            return vec![credential];
        }
        let disk = self.disk();
        let parts = self.children(&disk.absolute(None, &credential.path), "*").into_iter().filter_map(|path| {
            let kind = disk.kind(&path).filter(|kind| matches!(kind, FileKind::File | FileKind::Directory))?;
            let (path, is_folder) = (disk.native(&path).into_owned(), kind == FileKind::Directory);
            Some(Credential { path, is_folder, ..credential.clone() })
        });
        parts.flat_map(|part| self.all_but(part, visible)).collect()
    }

    fn real(&self, path: &str) -> Option<String> {
        let disk = self.disk();
        Some(disk.native(&disk.real(&self.spelled(path, &[])?)).into_owned())
    }

    /// For a file tool, which no sandbox holds: the reason against it, if it looks into a hidden place.
    pub fn hidden_read(&self, call: &ToolCall, hidden: &[Credential]) -> Option<Reason> {
        let looked_at = self.looked_at(call).into_iter().filter(|(_, path)| !self.is_public(path));
        let mut found = looked_at.filter_map(|(_, path)| hidden.iter().find(|it| is_under(&path, &it.path)));
        found.next().map(|credential| Reason::of(&rules::CREDENTIAL_HIDDEN, credential.name.clone()))
    }

    /// The hidden paths under the folder that a file tool searches or lists, from that folder.
    pub fn hidden_from_search(&self, call: &ToolCall, hidden: &[Credential]) -> Vec<String> {
        let folders = self.looked_at(call).into_iter().filter(|(operation, _)| *operation != FileOperation::Read);
        let under = |(_, folder): (FileOperation, String)| -> Vec<_> {
            let rests = hidden.iter().filter_map(|it| Path::new(&it.path).strip_prefix(&folder).ok()?.to_str());
            rests.filter(|rest| !rest.is_empty()).map(|rest| rest.replace(std::path::MAIN_SEPARATOR, "/")).collect()
        };
        folders.flat_map(under).collect()
    }

    fn looked_at(&self, call: &ToolCall) -> Vec<(FileOperation, String)> {
        let Action::Files(uses) = &call.action else { return Vec::new() };
        let disk = self.disk();
        let start = if let Cwd::At(folder) = &self.context.cwd { folder } else { &self.context.workspace };
        let resolve = |FileUse { path, operation }: &FileUse| {
            let target =
                disk.targets(Some(&disk.absolute(None, start)), &Value::new(path, Default::default()), true).pop()?;
            Some((*operation, disk.native(&target.path).into_owned()))
        };
        let is_look = |it: &&FileUse| !matches!(it.operation, FileOperation::Write | FileOperation::Delete);
        uses.iter().filter(is_look).filter_map(resolve).collect()
    }
}

fn is_under(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}
