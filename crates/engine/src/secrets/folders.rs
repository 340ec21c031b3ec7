//! Finds a workspace's credential files and protected paths. A folder is listed again only when it has changed.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use warrant_policy::{Protection, is_cache, is_credential_name, may_hold_secrets};

/// Those nearest to the root come first.
pub const MAX_FOLDERS: usize = 20_000;
/// A folder's time is coarse, so one that changed this lately may change again unnoticed.
const SETTLED_AFTER: Duration = Duration::from_secs(2);

/// Paths are from the workspace.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub credential_files: Vec<String>,
    /// What the patterns of `protect` match.
    pub protected: Vec<String>,
    pub is_partial: bool,
}

#[derive(Debug, Default)]
pub struct Folders {
    listings: HashMap<String, Listing>,
    /// The entries of `protect` that they were made with.
    protecting: Vec<String>,
}

#[derive(Debug, Default)]
struct Listing {
    /// `None` unless it had settled.
    modified: Option<SystemTime>,
    subfolders: Vec<String>,
    found: Found,
}

impl Folders {
    pub fn search(&mut self, workspace: &Path, protection: Option<&Protection>) -> Found {
        let entries = protection.map_or(&[][..], Protection::entries);
        let mut before = std::mem::take(&mut self.listings);
        if self.protecting != entries {
            self.protecting = entries.to_vec();
            before.clear();
        }
        let (mut found, mut pending) = (Found::default(), VecDeque::from([String::new()]));
        while let Some(folder) = pending.pop_front() {
            if self.listings.len() == MAX_FOLDERS {
                return Found { is_partial: true, ..found };
            }
            let path = workspace.join(&folder);
            let modified = fs::metadata(&path).and_then(|it| it.modified()).ok();
            let kept = before.remove(&folder).filter(|listing| modified.is_some() && listing.modified == modified);
            let listing = kept.unwrap_or_else(|| Listing {
                modified: modified.filter(|time| time.elapsed().is_ok_and(|age| age > SETTLED_AFTER)),
                ..list(&path, &folder, protection)
            });
            pending.extend(listing.subfolders.iter().cloned());
            found.credential_files.extend(listing.found.credential_files.iter().cloned());
            found.protected.extend(listing.found.protected.iter().cloned());
            self.listings.insert(folder, listing);
        }
        found
    }
}

/// `prefix` is the folder's path from the workspace, with a slash at its end.
fn list(folder: &Path, prefix: &str, protection: Option<&Protection>) -> Listing {
    let mut listing = Listing::default();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
        let path = format!("{prefix}{name}");
        if protection.is_some_and(|protection| protection.matches_pattern(&path)) {
            listing.found.protected.push(path.clone());
        }
        if !kind.is_dir() {
            let holds_secrets = is_credential_name(&name, false) || may_hold_secrets(&name);
            listing.found.credential_files.extend(holds_secrets.then_some(path));
        } else if name != ".git" && !is_cache(&name) && !entry.path().join("CACHEDIR.TAG").exists() {
            listing.subfolders.push(path + "/");
        }
    }
    listing
}
