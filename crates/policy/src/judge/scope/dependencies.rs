//! A package manager's edits of the manifest and the lock file, which its command does not name.

use super::ScopeJudge;
use crate::disk::{below, lineage};
use crate::read::programs::Invocation;
use crate::rules;

/// Commands are written as in the catalogue. Those that often change nothing, such as a plain install, are left out.
struct Manager {
    manifest: &'static str,
    locks: &'static [&'static str],
    /// Given a package, these change the manifest and the lock file.
    edits: &'static [&'static str],
    /// These change the lock file.
    updates: &'static [&'static str],
}

const MANAGERS: &[Manager] = &[
    Manager {
        manifest: "package.json",
        locks: &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
        edits: &[
            "npm|pnpm|yarn|bun install|i|add|uninstall|remove|rm|un",
            "npm|pnpm|yarn version",
            "npm|pnpm pkg set|delete",
        ],
        updates: &["npm|pnpm|yarn|bun update|up|upgrade"],
    },
    Manager { manifest: "deno.json", locks: &["deno.lock"], edits: &["deno add|remove"], updates: &[] },
    Manager {
        manifest: "pyproject.toml",
        locks: &["uv.lock", "poetry.lock", "pdm.lock"],
        edits: &["uv|poetry|pdm add|remove"],
        updates: &["poetry|pdm update"],
    },
    Manager {
        manifest: "Pipfile",
        locks: &["Pipfile.lock"],
        edits: &["pipenv install|uninstall"],
        updates: &["pipenv update"],
    },
    Manager {
        manifest: "Cargo.toml",
        locks: &["Cargo.lock"],
        edits: &["cargo add|remove|rm"],
        updates: &["cargo update"],
    },
    Manager { manifest: "go.mod", locks: &["go.sum"], edits: &["go get"], updates: &[] },
    Manager {
        manifest: "Gemfile",
        locks: &["Gemfile.lock"],
        edits: &["bundle|bundler add|remove"],
        updates: &["bundle|bundler update"],
    },
    Manager {
        manifest: "composer.json",
        locks: &["composer.lock"],
        edits: &["composer require|remove"],
        updates: &["composer update"],
    },
    Manager {
        manifest: "pubspec.yaml",
        locks: &["pubspec.lock"],
        edits: &["dart|flutter pub add|remove"],
        updates: &["dart|flutter pub upgrade"],
    },
];

const SAVES_NOTHING: &[&str] = &["--no-save", "--dry-run", "-g", "--global", "--script"];
/// With one of these the manifest is that of another package than the nearest, and is left to COMPLETE.
const PICKS_A_PACKAGE: &[&str] = &["-w", "--workspace", "-F", "--filter", "-p", "--package", "--manifest-path"];

impl ScopeJudge<'_, '_> {
    pub(super) fn check_dependencies(&mut self, call: &Invocation) {
        let site = self.site;
        let Some(cwd) = site.cwd.filter(|_| self.scope.bounds_paths() && !site.disk.remote && !site.is_guess) else {
            return;
        };
        let has = |flags: &[&str]| {
            call.words.iter().any(|word| flags.contains(&word.text.split('=').next().unwrap_or_default()))
        };
        let words: Vec<&str> = call.title.split(' ').chain(call.operands.iter().map(|it| it.text.as_str())).collect();
        let is_among = |commands: &[&str], operands: usize| {
            commands.iter().any(|command| {
                let mut pairs = command.split(' ').zip(&words);
                words.len() >= command.split(' ').count() + operands
                    && pairs.all(|(names, word)| names.split('|').any(|name| name == *word))
            })
        };
        let found = MANAGERS.iter().find(|it| is_among(it.edits, 1) || is_among(it.updates, 0));
        let Some(manager) = found.filter(|_| !has(SAVES_NOTHING)) else { return };

        let edits_manifest = is_among(manager.edits, 1) && !has(PICKS_A_PACKAGE);
        let manifest = self.nearest(cwd, &[manager.manifest]).filter(|_| edits_manifest);
        for path in manifest.into_iter().chain(self.nearest(cwd, manager.locks)) {
            if !self.is_in_scope(&path, false) {
                self.findings.violation(&rules::GOVERNANCE_DENY_OUT_OF_SCOPE, &path, site.span);
            }
        }
    }

    /// The first file with one of the names, from `start` up to the task's folder, and relative to that.
    fn nearest(&self, start: &str, names: &[&str]) -> Option<String> {
        let paths = lineage(start).flat_map(|folder| names.iter().map(move |name| format!("{folder}/{name}")));
        let mut existing = paths.filter(|path| self.site.disk.kind(path).is_some());
        existing.find_map(|path| below(&path, self.task_folder()).map(str::to_owned))
    }
}
