//! The user's and the project's rules files, for the command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use serde_json::json;
use warrant_dsh::{DSH, decode};
use warrant_engine::bindings::ExactConfig;
use warrant_engine::{self as engine, Assessor, Author, Context, RuleBook, Settings, usual_temp_folders};

use crate::assessment::{Assessment, Span};
use crate::{js_error, json};

/// A rules file, as it is now.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct RuleFile {
    pub path: String,
    #[napi(ts_type = "'user' | 'project'")]
    pub author: &'static str,
    pub exists: bool,
    /// How many rules it gives. A broken file gives none that allow.
    pub rules: u32,
    /// How many examples were run.
    pub examples: u32,
    /// Such as "line 3: the rule needs `id`".
    pub problems: Vec<String>,
    /// The ids of the rules that it has lost or loosened, and that ask until the user accepts that.
    pub removed: Vec<String>,
}

/// A rule that bears on a command.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct RuleMatch {
    pub id: String,
    /// A deny rule that only may match asks.
    #[napi(ts_type = "'allow' | 'ask' | 'deny'")]
    pub effect: &'static str,
    /// One line, such as "matches the user's deny rule: only CI deploys".
    pub message: String,
    pub instead: String,
    pub span: Option<Span>,
}

/// What the rules say of a command.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct RuleOutcome {
    /// The strictest effect. It is `allow` only if allow rules cover all that is not routine.
    #[napi(ts_type = "'allow' | 'ask' | 'deny'")]
    pub effect: Option<&'static str>,
    /// Strictest first.
    pub matches: Vec<RuleMatch>,
    /// The first problem of each broken file.
    pub faults: Vec<String>,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct RuledAssessment {
    pub assessment: Assessment,
    pub rules: RuleOutcome,
}

/// The rules that hold in one workspace. Only `accept` writes.
#[napi]
#[derive(Debug)]
pub struct WorkspaceRules {
    book: RuleBook,
    assessor: Assessor,
    context: Context,
    relaxed: Vec<String>,
}

#[napi]
impl WorkspaceRules {
    /// `relaxed` is the config's `relaxedRules`, which decide whether an allow rule can ever apply.
    #[napi(constructor, catch_unwind)]
    pub fn new(home: String, dsh_home: String, workspace: String, relaxed: Vec<String>) -> napi::Result<Self> {
        let book = RuleBook::new(&DSH, &home, &dsh_home);
        let (rules, temp) = (book.in_force(&workspace), Some(usual_temp_folders()));
        let context = Context { dsh_home: Some(dsh_home), temp, rules, ..Context::new(&DSH, workspace, home) };
        Ok(Self { book, assessor: Assessor::new(&Settings::default()).map_err(js_error)?, context, relaxed })
    }

    /// The user's file, the workspace's, and those in the folders above it.
    #[napi(catch_unwind)]
    pub fn files(&self) -> Vec<RuleFile> {
        let describe = |(path, author): &(PathBuf, Author)| {
            let removed = self.context.rules.removed().filter(|rule| Path::new(&rule.file) == path);
            let mut file = self.describe(path, *author);
            file.removed = removed.map(|rule| rule.id.clone()).collect();
            // The book has faults of its own, such as a damaged record of this file.
            let prefix = format!("{}: ", file.path);
            let faults = self.context.rules.faults().iter().filter_map(|fault| fault.strip_prefix(&prefix));
            let others: Vec<_> = faults.map(str::to_owned).filter(|fault| !file.problems.contains(fault)).collect();
            file.problems.extend(others);
            file
        };
        self.book.paths(&self.context.workspace).iter().map(describe).collect()
    }

    /// Takes the project's files as they are now, which lifts the rules that `files` lists as removed.
    #[napi(catch_unwind)]
    pub fn accept(&self) -> napi::Result<()> {
        self.book.accept(&self.context.workspace).map_err(js_error)
    }

    /// Adds what a config of the `hook-dsh-workspace-approve` row protects. Returns what is wrong with it, if anything.
    #[napi(catch_unwind)]
    pub fn protect(&mut self, env: Env, config: Unknown) -> napi::Result<Option<String>> {
        let (protection, fault) = ExactConfig::protection_of(&json::copy_config(&env, Some(config))?);
        if let Some(protection) = protection {
            let before = self.context.protection.take();
            let all = before.iter().fold(protection, |all, before| all.with(before));
            self.context.protection = Some(Arc::new(all));
        }
        Ok(fault)
    }

    /// A draft, read as the user's file unless it lies where a project's would.
    #[napi(catch_unwind)]
    pub fn draft(&self, path: String) -> RuleFile {
        let is_projects = Path::new(&path).ends_with(DSH.project_rules);
        self.describe(path.as_ref(), if is_projects { Author::Project } else { Author::User })
    }

    /// Judges a shell's command with the default config, and the rules that were in force when this was made.
    #[napi(catch_unwind)]
    pub fn assess(&self, shell: String, command: String) -> RuledAssessment {
        let assessment = self.assessor.assess(&decode(&shell, json!({ "command": command })), &self.context);
        let rules = RuleOutcome {
            effect: assessment.rules.effect().map(|effect| effect.as_str()),
            matches: assessment.rules.matches.iter().map(RuleMatch::from).collect(),
            faults: self.context.rules.faults().to_vec(),
        };
        RuledAssessment { assessment: assessment.into(), rules }
    }
}

impl WorkspaceRules {
    fn describe(&self, path: &Path, author: Author) -> RuleFile {
        let file = engine::RuleFile::read(path, author, &DSH, &self.context.home);
        let count = |of: fn(&engine::RuleFile) -> usize| file.as_ref().map_or(0, of).try_into().unwrap_or(u32::MAX);
        RuleFile {
            path: path.display().to_string(),
            author: author.as_str(),
            exists: file.is_some(),
            rules: count(|file| file.rules.iter().len()),
            examples: count(|file| file.examples),
            problems: file.map(|file| file.all_problems(&self.relaxed)).unwrap_or_default(),
            removed: Vec::new(),
        }
    }
}

impl From<&engine::RuleMatch> for RuleMatch {
    fn from(found: &engine::RuleMatch) -> Self {
        Self {
            id: found.rule.id.clone(),
            effect: found.effect().as_str(),
            message: found.message(),
            instead: found.rule.instead.clone(),
            span: found.span.and_then(Span::of),
        }
    }
}
