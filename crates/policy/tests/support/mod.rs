//! A workspace and a disk that exist only in memory. No command here is ever run.

pub mod grammar;
pub mod laws;

use std::collections::BTreeMap;

use serde_json::json;
use warrant_dsh::{DSH, decode};
use warrant_policy::{Assessment, Context, FileKind, Files, NoFiles, Policy, Risk};

pub const WORKSPACE: &str = "/home/dev/project";

pub fn context() -> Context {
    Context::new(&DSH, WORKSPACE, "/home/dev")
}

pub fn assess(command: &str) -> Assessment {
    assess_in(command, &context(), &NoFiles)
}

pub fn assess_in(command: &str, context: &Context, files: &dyn Files) -> Assessment {
    Policy::default().assess(&decode("bash", json!({ "command": command })), context, files)
}

pub fn windows() -> Context {
    Context::new(&DSH, r"C:\Users\dev\project", r"C:\Users\dev")
}

pub fn assess_pwsh(command: &str) -> Assessment {
    assess_pwsh_in(command, &windows(), &NoFiles)
}

pub fn assess_pwsh_in(command: &str, context: &Context, files: &dyn Files) -> Assessment {
    Policy::default().assess(&decode("pwsh", json!({ "command": command })), context, files)
}

/// Says what is wrong, unless the command gets one of the risks.
pub fn miss(command: &str, is_pwsh: bool, expected: &[Risk]) -> Option<String> {
    describe_miss(command, &if is_pwsh { assess_pwsh(command) } else { assess(command) }, expected)
}

pub fn describe_miss(command: &str, assessment: &Assessment, expected: &[Risk]) -> Option<String> {
    let reasons: Vec<_> = assessment.reasons.iter().map(|it| format!("{} ({})", it.rule, it.subject)).collect();
    let risk = assessment.risk();
    (!expected.contains(&risk)).then(|| format!("{command:?} is {risk:?}, not {expected:?}: {reasons:?}"))
}

/// Paths, relative to the workspace unless absolute, with their text. `-> target` makes a link.
pub struct Disk(BTreeMap<String, String>);

impl Disk {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let absolute = |path: &str| if path.starts_with('/') { path.to_owned() } else { format!("{WORKSPACE}/{path}") };
        Self(files.iter().map(|(path, text)| (absolute(path), (*text).to_owned())).collect())
    }

    #[track_caller]
    pub fn expect(&self, risk: Risk, commands: &[&str]) {
        let miss = |command: &&str| describe_miss(command, &assess_in(command, &context(), self), &[risk]);
        let misses: Vec<_> = commands.iter().filter_map(miss).collect();
        assert!(misses.is_empty(), "\n{}", misses.join("\n"));
    }
}

impl Files for Disk {
    fn kind(&self, path: &str) -> Option<FileKind> {
        match self.0.get(path) {
            Some(text) => Some(text.strip_prefix("-> ").map_or(FileKind::File, |target| FileKind::Link(target.into()))),
            None => (!self.names(path, 1).is_empty()).then_some(FileKind::Directory),
        }
    }

    fn text(&self, path: &str, max_bytes: usize) -> Option<String> {
        self.0.get(path).filter(|text| text.len() <= max_bytes).cloned()
    }

    /// Knows only a `.gitignore` that names one folder.
    fn is_ignored(&self, workspace: &str, path: &str) -> Option<bool> {
        let folder = self.0.get(&format!("{workspace}/.gitignore"));
        Some(folder.is_some_and(|folder| format!("{path}/").starts_with(&format!("{workspace}/{folder}/"))))
    }

    fn names(&self, directory: &str, limit: usize) -> Vec<String> {
        let inside =
            self.0.keys().filter_map(|path| path.strip_prefix(directory)?.strip_prefix('/')?.split('/').next());
        let mut names: Vec<String> = inside.map(str::to_owned).collect();
        names.dedup();
        names.truncate(limit);
        names
    }
}
