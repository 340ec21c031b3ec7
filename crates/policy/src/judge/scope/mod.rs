//! What a governed task may change, and the judge that finds what it forbids.
//!
//! What a call's text cannot show is left to the comparison of files at COMPLETE.

mod acceptance;
mod branches;
mod dependencies;
mod paths;

use super::findings::{Findings, note, says_unread};
use crate::disk::lineage;
use crate::sink::{Event, Site};
use crate::wildcard::matches_any;
use crate::{Assessment, ConfigError, Globs, rules};

const CHECKOUTS: &[&str] = &[
    "git checkout", "git switch", "git merge", "git rebase", "git pull", "git cherry-pick", "git revert", "git am",
    "git reset", "git restore", "git mv", "git stash*", "git bisect*", "git submodule*", "git sparse-checkout*",
    "git lfs*", "gh pr checkout", "glab mr checkout",
];

#[derive(Debug)]
pub struct Scope {
    /// `None` puts no bound on paths.
    allowed_paths: Option<Globs>,
    pub(crate) protected_branches: Vec<String>,
    pub(crate) candidate_branch: Option<String>,
    /// How many folders above the workspace the task's own folder is.
    height: usize,
}

impl Scope {
    pub fn new(
        allowed_paths: Option<&[String]>,
        protected_branches: &[String],
        candidate_branch: Option<&str>,
    ) -> Result<Self, ConfigError> {
        let short = |branch: &str| branch.trim_start_matches("refs/heads/").to_owned();
        Ok(Self {
            allowed_paths: allowed_paths.map(|globs| Globs::new("allowedPaths", globs)).transpose()?,
            protected_branches: protected_branches.iter().map(|branch| short(branch)).collect(),
            candidate_branch: candidate_branch.map(short),
            height: 0,
        })
    }

    /// For a session that works this many folders below the task's.
    pub fn seen_from_below(self, height: usize) -> Self {
        Self { height, ..self }
    }

    /// Whether the task may change a file of this machine, given relative to the task's folder.
    pub fn allows(&self, path: &str) -> bool {
        self.allows_on(path, cfg!(windows))
    }

    pub(crate) fn allows_on(&self, path: &str, is_windows: bool) -> bool {
        self.allowed_paths.as_ref().is_none_or(|globs| globs.is_match(path, is_windows))
    }

    /// Whether a folder is on the way to something allowed. An empty folder changes no file, so a near guess will do.
    pub fn may_hold_allowed(&self, folder: &str, is_windows: bool) -> bool {
        self.allowed_paths.as_ref().is_some_and(|globs| globs.may_match_below(folder, is_windows))
    }

    pub fn bounds_paths(&self) -> bool {
        self.allowed_paths.is_some()
    }
}

pub struct ScopeJudge<'j, 'a> {
    pub scope: &'j Scope,
    pub site: &'j Site<'j>,
    pub findings: &'j mut Findings<'a>,
}

impl ScopeJudge<'_, '_> {
    pub fn hear(&mut self, event: Event) {
        if let Event::Program { call, .. } = event {
            self.findings.assessment.checks_out |= matches_any(CHECKOUTS, &call.title);
        }
        let before = self.findings.assessment.violations.len();
        self.site.disk.git_failed.set(false);
        self.check(event);
        // What git could not tell was taken at its worst, and that must not read as a fact.
        if self.site.disk.git_failed.get() && self.findings.assessment.violations.len() > before {
            self.findings.assessment.violations.truncate(before);
            let cause = "needs an answer from git, which failed here; see what `git status` says";
            self.findings.violation(&rules::GOVERNANCE_DENY_UNPARSED, cause, self.site.span);
        }
    }

    fn check(&mut self, event: Event) {
        match event {
            Event::Path { target, access, span, .. } => self.check_path(target, access, span),
            Event::Program { call, sends } if !call.is_dry_run() => match call.title.strip_prefix("git ") {
                Some(subcommand) if !self.site.disk.remote => self.check_git(subcommand, call),
                _ => {
                    self.check_acceptance(call, sends);
                    self.check_dependencies(call);
                }
            },
            Event::Push { branch, refspec } if !branch.starts_with("tags/") => self.check_push(branch, refspec),
            Event::LeavesWorkspace => {
                self.findings.violation(&rules::GOVERNANCE_DENY_OUT_OF_SCOPE, "the workspace", self.site.span);
            }
            _ => {}
        }
    }

    /// Where the allowed paths start.
    fn task_folder(&self) -> &str {
        lineage(&self.site.disk.roots.workspace).nth(self.scope.height).unwrap_or_default()
    }
}

/// Under a task, what was not read cannot be allowed, and neither can a way to lift the task: the guard's own
/// commands, or a change to the host's configuration.
pub fn conclude(findings: &mut Findings) {
    let Assessment { reasons, violations, .. } = &mut findings.assessment;
    for reason in reasons.iter() {
        let (rule, subject) = if [rules::WARRANT_COMMAND.id, rules::STARTUP_DSH.id].contains(&reason.rule) {
            (&rules::GOVERNANCE_DENY_SELF_ACCEPTANCE, &reason.subject)
        } else if says_unread(reason) {
            (&rules::GOVERNANCE_DENY_UNPARSED, &reason.message)
        } else {
            continue;
        };
        note(violations, rule, rule.risk, subject, reason.span);
    }
}
