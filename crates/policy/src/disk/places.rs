//! How a path stands to the places in `places.toml`: credentials, start-up files, build output.

use super::{Disk, Target, below, components, file_name};
use crate::Zone;
use crate::value::UNKNOWN;
use crate::wildcard::{self, has_wildcard, matches_any};

include!(concat!(env!("OUT_DIR"), "/places.rs"));

/// How a path stands to a place. Closest last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Apart,
    /// The path is a folder that holds the place.
    Holds,
    Inside,
}

/// How `path`, which may be a `pattern`, stands to `place`. Both start from the same folder.
pub fn reach(path: &str, pattern: bool, place: &str) -> Reach {
    let (path, place) = if pattern { (path, place) } else { past_shared_folders(path, place) };
    let mut names = components(path);
    for expected in components(place) {
        let Some(name) = names.next().filter(|name| !pattern || *name != "**") else { return Reach::Holds };
        let is_wild = pattern && has_wildcard(name);
        let is_match = expected.eq_ignore_ascii_case(name)
            || is_wild && wildcard::matches_name(&name.to_ascii_lowercase(), &expected.to_ascii_lowercase())
            || expected.bytes().any(|byte| byte == b'*') && wildcard::matches(expected, name);
        if !is_match {
            return Reach::Apart;
        }
    }
    Reach::Inside
}

/// What is left of each path after the folders that both spell the same.
fn past_shared_folders<'p>(one: &'p str, other: &'p str) -> (&'p str, &'p str) {
    let shared = one.bytes().zip(other.bytes()).take_while(|(ours, theirs)| ours == theirs).count();
    let end = one.bytes().take(shared).rposition(|byte| byte == b'/').unwrap_or(0);
    one.get(end..).zip(other.get(end..)).unwrap_or((one, other))
}

fn closest(path: &str, pattern: bool, places: &[&str]) -> Reach {
    // No place has a wildcard in its first name, so a plain one rules most of them out at once.
    let first = components(path).next().filter(|name| !pattern || !has_wildcard(name)).unwrap_or_default().as_bytes();
    let may_fit = |place: &&&str| place.as_bytes().get(..first.len()).is_some_and(|it| it.eq_ignore_ascii_case(first));
    places.iter().filter(may_fit).map(|place| reach(path, pattern, place)).max().unwrap_or(Reach::Apart)
}

/// Each tail of `path` that starts with a hidden name, as a place in some home folder or repository does.
fn hidden_tails(path: &str) -> impl Iterator<Item = &str> {
    let tails = path.bytes().enumerate().filter(|(_, byte)| *byte == b'/').filter_map(|(index, _)| path.get(index..));
    tails.filter(|tail| tail.starts_with("/.") || tail.starts_with("/appdata/"))
}

impl Target {
    /// A link to a credential, and a start-up file that is a link, both count.
    fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(Some(self.spelled.as_str()).filter(|spelled| *spelled != self.path))
    }

    pub fn reach(&self, place: &str) -> Reach {
        self.spellings().map(|path| reach(path, self.pattern, place)).max().unwrap_or(Reach::Apart)
    }

    fn reach_anywhere(&self, places: &[&str]) -> Reach {
        let tails = self.spellings().flat_map(hidden_tails);
        tails.map(|tail| closest(tail, self.pattern, places)).max().unwrap_or(Reach::Apart)
    }

    pub fn may_reach(&self, place: &str) -> bool {
        self.reach(place) != Reach::Apart
    }

    pub fn reaches_git_folder(&self) -> bool {
        self.reach_anywhere(&[".git"]) == Reach::Inside
    }

    pub fn is_system(&self) -> bool {
        matches!(self.zone, Zone::Outside | Zone::Remote | Zone::Unknown)
            && self
                .spellings()
                .any(|path| closest(Disk::past_drive(path), self.pattern, SYSTEM_FOLDERS) == Reach::Inside)
    }

    pub fn has_credential_name(&self) -> bool {
        let is_public = |path: &str| closest(Disk::past_drive(path), self.pattern, PUBLIC_FOLDERS) == Reach::Inside;
        self.spellings().any(|path| is_credential_name(file_name(path), self.pattern) && !is_public(path))
    }

    fn has_name_in(&self, names: &[&str]) -> bool {
        self.spellings().any(|path| is_private_name(&file_name(path).to_ascii_lowercase(), names))
    }

    /// Whether it is made of `NAME=value` lines.
    pub fn is_environment_file(&self) -> bool {
        self.spellings().all(|path| matches_any(ENVIRONMENT_NAMES, &file_name(path).to_ascii_lowercase()))
    }

    /// Whether it holds what neither a build nor git brings back: a database, a tool's state or a secret.
    pub fn is_irreplaceable(&self) -> bool {
        self.has_name_in(DATA_NAMES) || self.has_credential_name()
    }

    /// Whether it is where another coding agent finds its hooks and the servers that it starts.
    pub fn is_agent_startup(&self) -> bool {
        self.zone != Zone::Temp && self.reach_anywhere(AGENT_STARTUP) == Reach::Inside
    }

    /// Whether such a file often holds a secret, among other settings.
    pub fn may_hold_secrets(&self) -> bool {
        let is_a_tools = self.zone == Zone::Outside
            && (hidden_tails(&self.path).next().is_some() || self.path.contains("/Library/"));
        self.has_name_in(SENSITIVE_NAMES)
            || is_a_tools
                && (self.has_name_in(SENSITIVE_NAMES_OF_TOOLS) || self.reach_anywhere(HOME_SENSITIVE) == Reach::Inside)
    }
}

fn is_private_name(lowercase_name: &str, names: &[&str]) -> bool {
    matches_any(names, lowercase_name) && !matches_any(PUBLIC_NAMES, lowercase_name)
}

/// `name` may be a `pattern`. `*.json` is not after credentials, but `.en*` and `id_*` are.
pub fn is_credential_name(name: &str, pattern: bool) -> bool {
    let name = name.to_ascii_lowercase();
    let fixed = name.split(['*', '?', '[']).next().unwrap_or_default();
    let aims = pattern && (fixed.starts_with('.') || fixed.len() >= 3);
    let is_aimed_at = |known: &&str| wildcard::matches(&name, known);
    (matches_any(CREDENTIAL_NAMES, &name) || aims && CREDENTIAL_NAMES.iter().any(is_aimed_at))
        && !matches_any(PUBLIC_NAMES, &name)
}

pub fn may_hold_secrets(name: &str) -> bool {
    is_private_name(&name.to_ascii_lowercase(), SENSITIVE_NAMES)
}

impl Disk<'_> {
    /// The common case, in which no list needs searching: no place in a home folder starts as the path does.
    fn is_plainly_in_workspace(&self, target: &Target) -> bool {
        let is_plain = |rest: &str| {
            let first = components(rest).next().unwrap_or(".");
            !first.starts_with('.') && !VISIBLE_IN_HOME.iter().any(|name| name.eq_ignore_ascii_case(first))
        };
        target.zone == Zone::Workspace
            && !target.pattern
            && target.spelled == target.path
            && below(&target.path, &self.roots.home).is_some_and(is_plain)
    }

    /// How the target stands to places in this user's home folder, or in what looks like another's.
    fn reach_in_home(&self, target: &Target, places: &[&str]) -> Reach {
        if self.is_plainly_in_workspace(target) {
            return Reach::Apart;
        }
        let own = match target.reach(&self.roots.home) {
            Reach::Inside => {
                let depth = components(&self.roots.home).count();
                let paths =
                    target.spellings().filter(|path| reach(path, target.pattern, &self.roots.home) == Reach::Inside);
                let rests = paths.map(|path| components(path).skip(depth).collect::<Vec<_>>().join("/"));
                rests.map(|rest| closest(&rest, target.pattern, places)).max().unwrap_or(Reach::Apart)
            }
            other => other,
        };
        let may_be_a_home = below(&target.path, &self.roots.home).is_none()
            && matches!(target.zone, Zone::Outside | Zone::Remote | Zone::Unknown);
        if may_be_a_home { own.max(target.reach_anywhere(places)) } else { own }
    }

    /// Credentials in their usual places, as opposed to a project's own `.env`.
    pub fn credentials(&self, target: &Target) -> Reach {
        let is_public = |path: &str| {
            let name = file_name(path).to_ascii_lowercase();
            matches_any(PUBLIC_NAMES, &name) || path.ends_with("/.ssh/config")
        };
        let system = target.spellings().map(|path| closest(Disk::past_drive(path), target.pattern, SYSTEM_CREDENTIALS));
        let in_home = [HOME_CREDENTIALS, HOME_CREDENTIAL_FOLDERS].map(|places| self.reach_in_home(target, places));
        let reach = system.chain(in_home).max().unwrap_or(Reach::Apart);
        let reach = self.roots.dsh_secrets.iter().map(|place| target.reach(place)).fold(reach, Reach::max);
        if reach == Reach::Apart || target.spellings().all(is_public) { Reach::Apart } else { reach }
    }

    pub fn is_credential(&self, target: &Target) -> bool {
        self.credentials(target) == Reach::Inside
    }

    /// Whether a folder that holds credentials holds much else besides, as `~/.config` and `/etc` do.
    pub fn is_general_folder(&self, target: &Target) -> bool {
        let folder = target.path.split("/**").next().unwrap_or_default();
        match below(folder, &self.roots.home) {
            Some(rest) => matches_any(GENERAL_FOLDERS, &rest.to_ascii_lowercase()),
            None => below(&self.roots.home, folder).is_none() && !folder.contains("/.") && !folder.contains(UNKNOWN),
        }
    }

    pub fn startup(&self, target: &Target) -> Reach {
        self.reach_in_home(target, HOME_STARTUP)
    }

    pub fn git_startup(&self, target: &Target) -> Reach {
        self.reach_in_home(target, HOME_GIT).max(target.reach_anywhere(REPOSITORY_STARTUP))
    }

    pub fn is_dsh_configuration(&self, target: &Target) -> bool {
        // A workspace that DSH keeps under its home is still a workspace.
        let is_own = target.zone == Zone::Workspace
            && below(&self.roots.workspace, &self.roots.dsh_home).is_some_and(|it| !it.is_empty());
        !is_own && target.reach(&self.roots.dsh_home) == Reach::Inside
            || target.reach(&self.roots.project_settings) == Reach::Inside
    }
}

/// Whether a name is that of a folder which a tool can make again, wherever it stands.
pub fn is_cache(name: &str) -> bool {
    matches_any(CACHES, &name.to_ascii_lowercase())
}

/// Whether a path, relative to the workspace, is build output or a cache.
pub fn is_disposable(relative: &str) -> bool {
    let relative = relative.to_ascii_lowercase();
    let mut outside_sources = components(&relative).take_while(|name| *name != "src");
    components(&relative).any(|name| matches_any(CACHES, name))
        || outside_sources.any(|name| OUTPUT_FOLDERS.contains(&name))
        || matches_any(OUTPUT_FILES, file_name(&relative))
}
