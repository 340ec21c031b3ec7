//! The project's own commands: `package.json` scripts and make targets.

use std::collections::BTreeSet;

use super::{Language, State, Walker};
use crate::disk::{Access, below, lineage};
use crate::rules;
use crate::value::{UNKNOWN, Value};
use crate::wildcard::matches_any;

/// A task is conventional if its name starts with one of these words.
const CONVENTIONAL: &[&str] = &[
    "build", "rebuild", "compile", "assemble", "all", "test", "tests", "spec", "unit", "e2e", "coverage", "bench",
    "lint", "check", "typecheck", "type", "types", "tsc", "vet", "clippy", "verify", "validate", "fmt", "format",
    "prettier", "eslint", "clean", "docs", "doc", "html",
];

/// Unless one of its other words is one of these.
const UNCONVENTIONAL: &[&str] = &[
    "deploy*", "publish*", "upload*", "push*", "install*", "migrat*", "destroy*", "db", "database", "ship", "live",
    "promote", "rollout", "rollback", "provision", "submit", "send", "announce", "bump", "sync", "reset", "drop",
    "seed", "wipe", "purge", "nuke", "gh", "ghpages", "s3", "volumes",
];

/// After one of `PROFILED`, these say what is built or checked. Elsewhere they are a step, or a place that others use.
const PROFILES: &[&str] = &["release", "prod", "production", "staging", "commit", "tag", "remote", "netlify", "vercel"];
const PROFILED: &[&str] =
    &["build", "rebuild", "compile", "assemble", "lint", "check", "typecheck", "verify", "validate"];

pub fn is_conventional(task: &str) -> bool {
    let spaced: String = task.chars().flat_map(|it| [it.is_uppercase().then_some(' '), Some(it)]).flatten().collect();
    let lowered = spaced.to_lowercase();
    let mut words = lowered.split([':', '-', '_', ' ']).filter(|word| !word.is_empty());
    let Some(first) = words.next().filter(|first| CONVENTIONAL.contains(first)) else { return false };
    // Android's `testReleaseUnitTest` tests such a build.
    let has_profiles = (PROFILED.contains(&first) || lowered.ends_with("unit test"))
        && !words.clone().any(|word| ["and", "then"].contains(&word));
    !task.contains([UNKNOWN, '*', '/', '.'])
        && words.all(|word| !matches_any(UNCONVENTIONAL, word) && (has_profiles || !PROFILES.contains(&word)))
}

impl Walker<'_> {
    /// The working directory and the folders above it, within the workspace if it lies there.
    pub(super) fn enclosing_folders(&self, state: &State) -> Vec<String> {
        let Some(cwd) = state.cwd.as_deref().map(|cwd| self.disk.real(cwd)) else { return Vec::new() };
        let is_inside = below(&cwd, &self.disk.roots.workspace).is_some();
        lineage(&cwd)
            .take_while(|it| !is_inside || below(it, &self.disk.roots.workspace).is_some())
            .map(str::to_owned)
            .collect()
    }

    /// Where the packages of a monorepo may be.
    pub(super) fn package_folders(&self, root: &str) -> Vec<String> {
        let children = self.disk.subfolders(root);
        let grandchildren: Vec<String> = children.iter().flat_map(|folder| self.disk.subfolders(folder)).collect();
        [children, grandchildren].concat()
    }

    /// Each text that a project file may hold, counting what this command writes to it.
    pub(super) fn project_file(&mut self, path: &str) -> Vec<String> {
        let mut texts: Vec<String> = self.disk.changes(path).flat_map(|change| change.texts.clone()).collect();
        if self.disk.is_changed(path) {
            self.report(&rules::CODE_UNREAD, crate::disk::file_name(path));
        }
        texts.retain(|text| !text.trim_matches(UNKNOWN).is_empty());
        texts.extend(self.disk.kind(path).and_then(|_| self.disk.read_script(path)));
        texts
    }

    /// Looks for danger in a `package.json` script: the nearest package's, or with `workspaces` also those below it.
    pub fn package_script(&mut self, name: &Value, arguments: &[Value], workspaces: bool, state: &State) {
        let has_manifest = |walker: &Self, folder: &str| {
            let path = format!("{folder}/package.json");
            walker.disk.kind(&path).is_some() || walker.disk.changes(&path).next().is_some()
        };
        let mut folders: Vec<String> =
            self.enclosing_folders(state).into_iter().find(|folder| has_manifest(self, folder)).into_iter().collect();
        if workspaces {
            let below: Vec<String> = folders.iter().flat_map(|folder| self.package_folders(folder)).collect();
            folders.extend(below.into_iter().filter(|folder| has_manifest(self, folder)));
        }
        let words: Vec<Value> = std::iter::once(name).chain(arguments).cloned().collect();
        for folder in folders {
            let root = State { cwd: Some(folder.as_str().into()), ..state.child() };
            for text in self.project_file(&format!("{folder}/package.json")) {
                let manifest: serde_json::Value =
                    serde_json::from_str(text.trim_end_matches(UNKNOWN)).unwrap_or_default();
                if !manifest.is_object() {
                    self.report_at(&rules::CODE_UNREAD, "package.json", name.span);
                }
                for stage in ["pre", "", "post"] {
                    let key = format!("{stage}{}", name.text);
                    let Some(script) = manifest.get("scripts").and_then(|it| it.get(&key)?.as_str()) else { continue };
                    // On Windows, npm gives a script to cmd unless it is set up otherwise.
                    let cmd = self.disk.is_windows().then_some((Language::Batch, " %*"));
                    for (language, passed) in [(Language::Shell, " \"$@\"")].into_iter().chain(cmd) {
                        let passed = if stage.is_empty() && !arguments.is_empty() { passed } else { "" };
                        let code = name.with(format!("{script}{passed}"));
                        self.project_code(&format!("{folder}#{key}"), language, &code, &words, &root);
                    }
                }
            }
        }
    }

    /// Looks for danger in a script, once however often the project's scripts call each other.
    pub(super) fn project_code(&mut self, key: &str, language: Language, code: &Value, words: &[Value], state: &State) {
        if self.project_scripts.iter().any(|running| running == key) {
            return;
        }
        self.project_scripts.push(key.to_owned());
        self.danger_only(|it| it.capture(|walker| walker.run_code(language, code, words, state)));
        self.project_scripts.pop();
    }

    /// Looks for danger in the recipes of a target and of those that it needs. `None` is the first target.
    pub fn make_target(&mut self, target: Option<&Value>, state: &State) {
        let Some(folder) = self.enclosing_folders(state).into_iter().next() else { return };
        let span = target.map_or(self.here, |target| target.span);
        for file in ["GNUmakefile", "makefile", "Makefile"] {
            for text in self.project_file(&format!("{folder}/{file}")) {
                let recipes = crate::read::programs::grammars::make_recipes(&text, target.map(|it| it.text.as_str()));
                for recipe in recipes.into_iter().collect::<BTreeSet<_>>() {
                    let code = Value::new(&recipe, span);
                    self.project_code(&format!("{folder}#{recipe}"), Language::Shell, &code, &[], state);
                }
            }
        }
    }

    /// Whether there is a `package.json`, and neither it nor what is installed has the tool.
    pub fn lacks_tool(&self, name: &str, package: &str, state: &State) -> bool {
        let folders = self.enclosing_folders(state);
        if folders.iter().any(|folder| self.disk.kind(&format!("{folder}/node_modules/.bin/{name}")).is_some()) {
            return false;
        }
        let read = |folder| self.disk.text(&format!("{folder}/package.json"), crate::limits::MAX_SCRIPT_BYTES);
        let manifests: Vec<String> = folders.iter().filter_map(read).collect();
        !manifests.is_empty() && !manifests.iter().any(|text| text.contains(&format!("\"{package}\"")))
    }

    pub fn builds_here(&mut self, state: &State) {
        self.access(&Value::new(".", self.here), Access::Project, state);
    }
}
