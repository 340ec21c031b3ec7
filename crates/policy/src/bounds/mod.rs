//! Works out what a call may write outside its workspace, and what is kept from its sight.
//!
//! The runner that enforces this is not known here: `warrant-confine` turns the paths into its arguments.

mod hidden;
mod read_only;
mod writable;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

pub use hidden::{Credential, Sight};
pub use writable::Writable;

use crate::disk::{Disk, RecentRoots, Roots, Target, components};
use crate::judge::needs::ToolchainUse;
use crate::{Context, Files, Needs, Zone, limits, wildcard};

const MAX_LISTED_NAMES: usize = 100_000;

/// What a command inherits from the host's process.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub variables: HashMap<String, String>,
    pub is_macos: bool,
}

/// One look at the machine. Make a new one for each decision.
pub struct Places<'a> {
    context: &'a Context,
    files: &'a dyn Files,
    environment: &'a Environment,
    roots: Arc<Roots>,
    /// The names in each folder that has been listed: in lower case, and as they are.
    listings: RefCell<HashMap<String, Vec<(String, String)>>>,
}

impl std::fmt::Debug for Places<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Places").field("roots", &self.roots).finish_non_exhaustive()
    }
}

impl<'a> Places<'a> {
    pub fn new(context: &'a Context, files: &'a dyn Files, environment: &'a Environment) -> Self {
        let roots = RecentRoots::default().of(context, files);
        Self { context, files, environment, roots, listings: RefCell::default() }
    }

    /// From `~`, if it lies in the home folder.
    pub fn abbreviate(&self, path: &str) -> String {
        let disk = self.disk();
        disk.abbreviate(&disk.absolute(None, path))
    }

    fn disk(&self) -> Disk<'_> {
        Disk::new(&self.roots, self.files)
    }

    /// The first of the alternatives in `$VARIABLE/x | ~/Library/x | ~/x` that applies, with its links not followed.
    /// `exported` are the call's own variables.
    fn spelled(&self, alternatives: &str, exported: &[(String, String)]) -> Option<String> {
        let path = alternatives.split(" | ").find_map(|path| {
            let (first, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
            match first.strip_prefix('$') {
                Some(name) => Some(format!("{}{rest}", self.variable(name, exported)?)),
                None if path.starts_with("~/Library/") && !self.environment.is_macos => None,
                None => Some(path.to_owned()),
            }
        })?;
        let in_home = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let path = in_home.map_or(path.clone(), |rest| format!("{}{rest}", self.context.home));
        Some(self.disk().absolute(Some(&self.roots.workspace), &path))
    }

    fn variable<'v>(&'v self, name: &str, exported: &'v [(String, String)]) -> Option<&'v str> {
        if name == self.context.host.home_variable {
            return Some(self.context.dsh_home.as_ref().unwrap_or(&self.roots.dsh_home));
        }
        let own = exported.iter().find(|(own, _)| own == name).map(|(_, value)| value);
        let value = own.or(self.environment.variables.get(name))?;
        // Of a list, as `GOPATH` is, programs write to the first.
        let first = if self.disk().is_windows() { value.split(';').next() } else { value.split(':').next() };
        first.filter(|first| !first.is_empty())
    }

    /// Those whose condition holds.
    fn toolchains<'n>(&self, needs: &'n Needs) -> Vec<&'n ToolchainUse> {
        let disk = self.disk();
        let applies = |used: &&ToolchainUse| {
            let (files, words) = used.toolchain.only_if;
            let mut texts =
                files.iter().filter_map(|file| disk.text(&self.spelled(file, &[])?, limits::MAX_SCRIPT_BYTES));
            files.is_empty() || texts.any(|text| words.iter().any(|word| text.to_ascii_lowercase().contains(word)))
        };
        needs.toolchains.iter().filter(applies).collect()
    }

    /// The paths under `root` that a place of `places.toml` stands for. Those are in lower case, and disks may not be.
    fn existing(&self, root: &str, place: &str) -> Vec<String> {
        components(place).fold(vec![root.trim_end_matches('/').to_owned()], |folders, wanted| {
            folders.iter().flat_map(|folder| self.children(folder, wanted)).collect()
        })
    }

    /// The paths in a folder whose names fit a pattern in lower case.
    fn children(&self, folder: &str, wanted: &str) -> Vec<String> {
        let mut listings = self.listings.borrow_mut();
        let names = listings.entry(folder.to_owned()).or_insert_with(|| {
            let names = self.disk().first_names(if folder.is_empty() { "/" } else { folder }, MAX_LISTED_NAMES);
            names.into_iter().map(|name| (name.to_ascii_lowercase(), name)).collect()
        });
        let fitting = names.iter().filter(|(lowercase, _)| wildcard::matches(wanted, lowercase));
        fitting.map(|(_, name)| format!("{folder}/{name}")).collect()
    }
}

/// A real path outside the workspace.
fn plain(path: &str) -> Target {
    Target { path: path.to_owned(), spelled: path.to_owned(), pattern: false, zone: Zone::Outside }
}
