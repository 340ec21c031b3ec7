//! Rules files as the command line and the library read them, with no engine running.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use warrant_engine::{Assessor, ExactConfig, RuleBook, RuleFile, Settings, usual_temp_folders};
use warrant_policy::{Assessment, Author, ConfigError, Context, Rules};

use crate::{DSH, decode};

/// A rules file, as it is now.
#[derive(Debug, Serialize, ts_rs::TS)]
pub struct RuleFileStatus {
    pub path: String,
    pub author: Author,
    pub exists: bool,
    /// How many rules it gives. A broken file gives none that allow.
    pub rules: usize,
    /// How many examples were run.
    pub examples: usize,
    /// Such as "line 3: the rule needs `id`".
    pub problems: Vec<String>,
    /// The ids of the rules that it has lost or loosened, and that ask until the user accepts that.
    pub removed: Vec<String>,
}

/// The rules are read once, when this is made. Only [`Self::accept`] writes.
#[derive(Debug)]
pub struct WorkspaceRules {
    book: RuleBook,
    assessor: Assessor,
    context: Context,
    relaxed: Vec<String>,
}

impl WorkspaceRules {
    /// `relaxed` is the config's `relaxedRules`, which decide whether an allow rule can ever apply.
    pub fn new(home: String, dsh_home: String, workspace: String, relaxed: Vec<String>) -> Result<Self, ConfigError> {
        let book = RuleBook::new(&DSH, &home, &dsh_home);
        let (rules, temp) = (book.in_force(&workspace), Some(usual_temp_folders()));
        let context = Context { dsh_home: Some(dsh_home), temp, rules, ..Context::new(&DSH, workspace, home) };
        Ok(Self { book, assessor: Assessor::new(&Settings::default())?, context, relaxed })
    }

    /// The user's file, the workspace's, and those in the folders above it.
    pub fn files(&self) -> Vec<RuleFileStatus> {
        let describe = |(path, author): &(PathBuf, Author)| {
            let removed = self.context.rules.removed().filter(|rule| Path::new(&rule.file) == path);
            let mut file = self.describe(path, *author);
            file.removed = removed.map(|rule| rule.id.clone()).collect();
            // Some faults are not in the file's text, such as a damaged copy of its earlier version.
            let prefix = format!("{}: ", file.path);
            let faults = self.faults().iter().filter_map(|fault| fault.strip_prefix(&prefix));
            let others: Vec<_> = faults.map(str::to_owned).filter(|fault| !file.problems.contains(fault)).collect();
            file.problems.extend(others);
            file
        };
        self.book.paths(&self.context.workspace).iter().map(describe).collect()
    }

    /// A file that is not in force.
    pub fn draft(&self, path: &Path) -> RuleFileStatus {
        self.describe(path, author_of(path))
    }

    /// The first problem of each broken file.
    pub fn faults(&self) -> &[String] {
        self.context.rules.faults()
    }

    /// Takes the project's files as they are now, which lifts the rules that [`Self::files`] lists as removed.
    pub fn accept(&self) -> Result<(), String> {
        self.book.accept(&self.context.workspace).map_err(|error| error.to_string())
    }

    /// Adds what a config of the `hook-dsh-workspace-approve` row protects. Returns what is wrong with it, if anything.
    pub fn protect(&mut self, config: &Value) -> Option<String> {
        let (protection, fault) = ExactConfig::protection_of(config);
        if let Some(protection) = protection {
            let before = self.context.protection.take();
            self.context.protection = Some(Arc::new(before.iter().fold(protection, |all, before| all.with(before))));
        }
        fault
    }

    /// Judges a shell's command with the default config.
    pub fn assess(&self, shell: &str, command: &str) -> Assessment {
        self.assessor.assess(&decode(shell, json!({ "command": command })), &self.context)
    }

    fn describe(&self, path: &Path, author: Author) -> RuleFileStatus {
        let file = RuleFile::read(path, author, &DSH, &self.context.home);
        RuleFileStatus {
            path: path.display().to_string(),
            author,
            exists: file.is_some(),
            rules: file.as_ref().map_or(0, |file| file.rules.iter().len()),
            examples: file.as_ref().map_or(0, |file| file.examples),
            problems: file.map(|file| file.all_problems(&self.relaxed)).unwrap_or_default(),
            removed: Vec::new(),
        }
    }
}

/// For a program that names one file. It has nobody to ask while the file is broken, so any fault is an error.
pub fn read_without_faults(path: &str) -> Result<Rules, String> {
    let path = std::path::absolute(path).map_err(|error| error.to_string())?;
    let (name, home) = (path.to_string_lossy(), std::env::home_dir().unwrap_or_default());
    let file = RuleFile::read(&path, author_of(&path), &DSH, &home.to_string_lossy())
        .ok_or_else(|| format!("{name} does not exist"))?;
    file.problems.first().map_or(Ok(file.rules), |problem| Err(format!("{name}: {problem}")))
}

/// A file that is named by its path counts as the user's, unless it lies where a project's would.
fn author_of(path: &Path) -> Author {
    if path.ends_with(DSH.project_rules) { Author::Project } else { Author::User }
}
