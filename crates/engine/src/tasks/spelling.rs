//! Reads a task's limits as they were meant, by the folder and the repository that they are for.

use std::path::Path;
use std::time::Duration;

use warrant_authority::task::Authority;
use warrant_workspace::Branches;
use warrant_workspace::git::{GitError, Repository};

/// A profile's task begins on the host's event loop.
const GIT_PATIENCE: Duration = Duration::from_secs(10);
const SEPARATORS: [char; 4] = [',', '，', '、', ';'];
/// What a shell or a text editor leaves around a value.
const QUOTES: [char; 6] = ['\'', '"', '‘', '’', '“', '”'];

/// `None` without a repository.
pub(super) fn branches_in(folder: &str) -> Result<Option<Branches>, GitError> {
    Repository::around(Path::new(folder)).map(|it| it.within(GIT_PATIENCE).branch_names()).transpose()
}

/// What a task that begins now is held to. The command line has put in its default branches already.
pub(super) fn settle(given: &Authority, folder: &str) -> Result<Authority, GitError> {
    let uses_default = given.has_default_branches() && given.source != "cli";
    Ok(as_meant(given, folder, branches_in(folder)?.as_ref(), uses_default))
}

pub(super) fn as_meant(given: &Authority, folder: &str, branches: Option<&Branches>, uses_default: bool) -> Authority {
    let (folder, none) = (Path::new(folder), Branches::default());
    let branches = branches.unwrap_or(&none);
    let globs = |entry: &String| items(entry, |whole| folder.join(whole).exists());
    let names = |entry: &String| items(entry, |whole| branches.names.contains(whole));

    let mut meant = Authority {
        allowed_paths: (given.allowed_paths.as_ref())
            .map(|paths| paths.iter().flat_map(globs).map(|glob| with_literal_brackets(&glob, folder)).collect()),
        protected_branches: given.protected_branches.iter().flat_map(names).map(|it| local(it, branches)).collect(),
        candidate_branch: given.candidate_branch.clone().map(|name| local(name, branches)),
        ..given.clone()
    };
    if uses_default {
        let usual = ["main", "master"].map(String::from).into_iter().filter(|name| branches.names.contains(name));
        let mut found = Vec::from_iter(branches.default.clone());
        found.extend(usual.filter(|name| branches.default.as_ref() != Some(name)));
        // Whoever names the branch to push has not asked to protect it.
        found.retain(|name| name == "main" || meant.candidate_branch.as_ref() != Some(name));
        if !found.is_empty() {
            meant.protected_branches = found;
        }
    }
    meant
}

/// The items of a list that was written as one entry. A comma in braces or brackets belongs to the glob.
fn items(entry: &str, is_one: impl Fn(&str) -> bool) -> Vec<String> {
    let mut depth = 0_usize;
    let separates = |character| {
        depth = match character {
            '{' | '[' => depth.saturating_add(1),
            '}' | ']' => depth.saturating_sub(1),
            _ => depth,
        };
        depth == 0 && SEPARATORS.contains(&character)
    };
    let items = entry.split(separates).map(|item| item.trim().trim_matches(QUOTES)).filter(|item| !item.is_empty());
    let items: Vec<_> = items.map(str::to_owned).collect();
    let fixed = entry.split(['*', '?']).next().unwrap_or_default();
    let is_one_name = is_one(entry) || fixed.contains(SEPARATORS) && is_one(fixed);
    if items.is_empty() || is_one_name { vec![entry.to_owned()] } else { items }
}

/// `src/app/[id]` names that very folder where there is one, and is then spelled `src/app/[[]id]/**`.
fn with_literal_brackets(glob: &str, folder: &Path) -> String {
    let (mut place, mut names) = (folder.to_owned(), Vec::new());
    for name in glob.split('/') {
        place.push(name);
        names.push(if place.exists() { name.replace('[', "[[]") } else { name.to_owned() });
    }
    let meant = names.join("/");
    if meant != glob && place.is_dir() { format!("{}/**", meant.trim_end_matches('/')) } else { meant }
}

/// A branch is protected here and on every remote, so `origin/main` stands for `main`.
fn local(name: String, branches: &Branches) -> String {
    let rest = name.trim_start_matches("refs/").trim_start_matches("remotes/");
    let mut remotes = branches.remotes.iter().map(String::as_str).chain(["origin"]);
    let short = remotes.find_map(|remote| rest.strip_prefix(remote)?.strip_prefix('/'));
    short.filter(|_| !branches.names.contains(&name)).map_or_else(|| name.clone(), str::to_owned)
}
