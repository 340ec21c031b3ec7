//! The paths outside a task's scope that the sandbox keeps read-only.
//!
//! A runner cannot forbid new files in a folder and still let a build put its output there. So a folder is listed whole
//! only if nothing suggests that a build writes in it, and otherwise file by file. COMPLETE finds the rest.

use std::fs;
use std::path::Path;

use warrant_policy::Scope;
use warrant_workspace::ignores;

use crate::Manifest;

/// Each is a mount, which every command pays for. Those nearest to the top come first.
const MAX_PATHS: usize = 128;
const MAX_DEPTH: usize = 32;

/// Names and endings of what is built where it lies, or says that its folder is.
const BUILT_IN_PLACE: &[&str] = &[
    ".gitignore", "package.json", "Cargo.toml", "pyproject.toml", "setup.py", "conf.py", "go.mod", "pom.xml",
    "Gemfile", "composer.json", "pubspec.yaml", "mix.exs", "Package.swift", "Podfile", "Makefile", "CMakeLists.txt",
    "tsconfig.json", ".gradle", ".kts", ".sbt", "proj", ".c", ".cc", ".cpp", ".java", ".pyx", ".proto", ".tex",
    ".scss", ".hs", ".ml", ".erl", ".tf",
];

/// Endings of what an install or a build writes again, even with the same content.
const REWRITTEN: &[&str] = &[
    ".lock", ".lockb", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "-shrinkwrap.json", ".sum", "-env.d.ts",
    ".tsbuildinfo", ".pyc", ".coverage", ".eslintcache",
];

/// Tools do without these where they cannot make them.
const DISPENSABLE: [&str; 2] = ["__pycache__", ".DS_Store"];

struct Search<'a> {
    folder: &'a Path,
    scope: &'a Scope,
    manifest: &'a Manifest,
}

/// Relative to the task's folder, whose files are those of `manifest`.
pub(super) fn outside_scope(folder: &str, scope: &Scope, manifest: &Manifest) -> Vec<String> {
    let mut paths = Vec::new();
    if scope.bounds_paths() {
        Search { folder: Path::new(folder), scope, manifest }.list("", &[], &mut paths);
    }
    paths.sort_by_cached_key(|path| (path.matches('/').count(), path.clone()));
    paths.truncate(MAX_PATHS);
    paths
}

impl Search<'_> {
    /// Adds the paths under `prefix`, and returns whether its folder can stand for them all. `ignored` are the paths
    /// that the ignore files above name.
    fn list(&self, prefix: &str, ignored: &[String], paths: &mut Vec<String>) -> bool {
        let place = self.folder.join(prefix);
        let Some(entries) = fs::read_dir(&place).ok().filter(|_| prefix.matches('/').count() < MAX_DEPTH) else {
            return false;
        };
        let text = ignores::file_in(&place).unwrap_or_default();
        let own = text.lines().map(|line| format!("{prefix}{}", line.trim_start_matches("**").trim_start_matches('/')));
        let ignored: Vec<_> = ignored.iter().filter(|it| it.starts_with(prefix)).cloned().chain(own).collect();

        // Python's packaging writes beside the packages in `src`.
        let mut is_whole = ignored.is_empty() && !prefix.ends_with("src/");
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let (path, kind) = (format!("{prefix}{name}"), entry.file_type().ok());
            let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
            if DISPENSABLE.contains(&name.as_str()) {
                continue;
            }
            if kind.is_some_and(|kind| kind.is_dir()) {
                let (inner, before) = (format!("{path}/"), paths.len());
                let can_stand_for_all = self.manifest.has_files_in(&inner)
                    && !warrant_policy::is_cache(&name)
                    && self.list(&inner, &ignored, paths)
                    && !self.scope.may_hold_allowed(&path, false);
                if can_stand_for_all {
                    paths.truncate(before);
                    paths.push(path);
                }
                is_whole &= can_stand_for_all;
            } else {
                let is_kept = self.manifest.has(&path) && !self.scope.allows(&path) && !ends_in(REWRITTEN);
                is_whole &= is_kept && !ends_in(BUILT_IN_PLACE);
                paths.extend((is_kept && kind.is_some_and(|kind| kind.is_file())).then_some(path));
            }
        }
        is_whole
    }
}
