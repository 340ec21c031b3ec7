//! Checks the limits that a person has typed, while they can still be mended.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use warrant_authority::task::{Authority, Rejection};
use warrant_policy::Globs;
use warrant_workspace::Branches;

use super::TaskBook;
use super::spelling::{as_meant, branches_in};
use super::task::resolved;

/// A glob that matches none of this many paths may still match a later one, so nothing is said of it.
const MAX_SEARCHED: usize = 50_000;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// What may be wrong with one limit.
enum Doubt {
    /// It is surely, or very likely, not what was meant.
    Mistake(String),
    Warning(String),
}

impl TaskBook {
    /// The authority that was meant, and warnings about it. `typed_in` is the folder that the person was in.
    pub fn read_limits(&self, typed: &Value, typed_in: &str) -> Result<(Authority, Vec<String>), Rejection> {
        let branches = branches_in(&self.workspace).map_err(|error| Rejection::unavailable(error.to_string()))?;
        let uses_default = typed.get("protectedBranches").is_none();
        let meant = as_meant(&Authority::unchecked(typed)?, &self.workspace, branches.as_ref(), uses_default);
        let authority = Authority::validate(&json!(meant))?;

        let (folder, typed_in) = (Path::new(&self.workspace), resolved(typed_in));
        let paths = authority.allowed_paths.iter().flatten();
        let mut doubts: Vec<_> = paths.map(|it| ("allowedPaths", of_glob(it, folder, Path::new(&typed_in)))).collect();
        if let Some(branches) = branches.filter(|_| !uses_default) {
            let names = authority.protected_branches.iter();
            doubts.extend(names.map(|name| ("protectedBranches", of_branch(name, &branches))));
        }
        if let Some(name) = authority.candidate_branch.as_ref().filter(|it| authority.protected_branches.contains(it)) {
            doubts.push((
                "candidateBranch",
                Some(Doubt::Warning(format!("{name} is protected, so no branch can be pushed"))),
            ));
        }
        let mut warnings = Vec::new();
        for (key, doubt) in doubts {
            match doubt {
                Some(Doubt::Mistake(problem)) => return Err(Rejection::of_field(key, &problem)),
                Some(Doubt::Warning(warning)) => warnings.push(warning),
                None => {}
            }
        }
        Ok((authority, warnings))
    }
}

fn of_branch(name: &str, branches: &Branches) -> Option<Doubt> {
    if branches.names.contains(name.trim_start_matches("refs/heads/")) {
        return None;
    }
    let default = || branches.default.as_deref().filter(|_| ["main", "master"].contains(&name));
    let last = || name.split_once('/').map(|(_, last)| last).filter(|last| branches.names.contains(*last));
    let likely = nearest(name, branches.names.iter().map(String::as_str)).or_else(default).or_else(last);
    Some(match likely.filter(|_| !name.starts_with("refs/heads/")) {
        Some(likely) => Doubt::Mistake(format!(
            "there is no branch {name}; did you mean {likely}? For one that is yet to be made, write refs/heads/{name}"
        )),
        None => Doubt::Warning(format!("there is no branch {name} yet")),
    })
}

fn of_glob(glob: &str, folder: &Path, typed_in: &Path) -> Option<Doubt> {
    let names: Vec<_> = glob.split(['/', '\\']).filter(|name| !["", "."].contains(name)).collect();
    let fixed = names.iter().take_while(|name| !name.contains(WILDCARDS)).count();
    let start = typed_in.strip_prefix(folder).ok().filter(|below| !below.as_os_str().is_empty());
    if let Some(start) = start.filter(|_| fixed == 0 || names.first().is_some_and(|it| typed_in.join(it).exists())) {
        let likely = start.iter().map(|name| name.to_string_lossy()).chain(names.iter().map(|name| (*name).into()));
        return Some(Doubt::Mistake(format!(
            "paths start at the project's root, {}; did you mean {}? To start them elsewhere, give --workspace",
            folder.display(),
            likely.collect::<Vec<_>>().join("/")
        )));
    }

    let mut place = folder.to_owned();
    for (index, name) in names.iter().take(fixed).enumerate() {
        let siblings: Vec<_> = fs::read_dir(&place).into_iter().flatten().flatten().map(|it| it.file_name()).collect();
        let siblings = || siblings.iter().filter_map(|name| name.to_str());
        if !siblings().any(|sibling| sibling == *name) {
            let Some(likely) = nearest(name, siblings()) else { break };
            let respelled = names.iter().enumerate().map(|(at, name)| if at == index { likely } else { name });
            let problem = format!("{glob} matches nothing; did you mean {}?", respelled.collect::<Vec<_>>().join("/"));
            // A new file is often named after its neighbours.
            return Some(match place.join(likely).is_dir() {
                true => Doubt::Mistake(format!("{problem} If it is a new folder, make it first")),
                false => Doubt::Warning(problem),
            });
        }
        place.push(name);
    }
    if fixed == names.len() && folder.join(glob).exists() || may_match(glob, folder, &place) {
        return None;
    }
    let deeper = names.split_last().map(|(last, above)| [above, &["**", last]].concat().join("/"));
    Some(match deeper.filter(|deeper| may_match(deeper, folder, &place)) {
        _ if glob.contains("* ") => Doubt::Mistake(format!("{glob} matches nothing; put commas between globs")),
        Some(deeper) => Doubt::Warning(format!("{glob} matches nothing yet; did you mean {deeper}?")),
        None => Doubt::Warning(format!("{glob} matches nothing yet")),
    })
}

/// Whether the glob matches a path under `start`, or one that would be made directly in a folder there.
fn may_match(glob: &str, folder: &Path, start: &Path) -> bool {
    let Ok(globs) = Globs::new("", &[glob.to_owned()]) else { return false };
    let walk = ignore::WalkBuilder::new(start).hidden(false).filter_entry(|it| it.file_name() != ".git").build();
    walk.flatten().enumerate().any(|(index, entry)| {
        let path = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().replace('\\', "/");
        let is_open = entry.path().is_dir() && globs.is_match(&format!("{path}/…"), cfg!(windows));
        index == MAX_SEARCHED || is_open || globs.is_match(&path, cfg!(windows))
    })
}

/// One that differs in its case, or by one slip of the hand.
fn nearest<'a>(typed: &str, mut known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let slips = usize::from(typed.chars().count() > 2);
    known.find(|name| strsim::osa_distance(&typed.to_lowercase(), &name.to_lowercase()) <= slips)
}
