//! Puts the calls in DSH's session logs through the gates again. Nothing is run, and nothing is written.

mod ahead;
mod automatic;
pub(crate) mod dry_run;
mod past;
pub(crate) mod proposals;
mod report;

use std::path::{Path, PathBuf};

use warrant_engine::{Folders, RuleBook, RuleFile};
use warrant_policy::{Author, ConfigError, Rules};
use warrant_store::Store;

use self::automatic::AutomaticAnswers;
use self::dry_run::DryRun;
use self::past::CallAssembler;
use self::proposals::Habits;
pub use self::report::ReplayReport;
use crate::DSH;
use crate::logs::{Log, Unread};

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error("{}: there is no such file", .0.display())]
    NoDraft(PathBuf),
    #[error("{0}")]
    BrokenDraft(String),
    #[error(transparent)]
    Config(#[from] ConfigError),
}

/// How far a replay has come.
#[derive(Clone, Copy, Debug, serde::Serialize, ts_rs::TS)]
pub struct ReplayProgress {
    /// The one that is being read, from 1.
    pub session: u64,
    pub sessions: u64,
    pub calls: u64,
}

/// The calls between two reports of progress, within a session.
const CALLS_PER_PROGRESS: u64 = 100;

/// Replays the logs under `paths`. `draft` is a rules file to compare with the user's own.
pub fn replay(
    paths: &[PathBuf],
    folders: &Folders,
    draft: Option<&Path>,
    progress: &mut dyn FnMut(ReplayProgress),
) -> Result<ReplayReport, ReplayError> {
    let draft = match draft {
        Some(path) => Some((read_draft(path, &folders.home)?, DryRun::new(folders)?)),
        None => None,
    };
    let found = crate::logs::find(paths);
    let mut replay = Replay {
        report: ReplayReport::new(found.logs.len() as u64, found.copies, draft.is_some()),
        rule_book: RuleBook::new(&DSH, &folders.home, &folders.dsh_home),
        store: Store::at(Path::new(&folders.dsh_home)),
        today: DryRun::new(folders)?,
        draft,
        habits: Habits::default(),
    };
    found.unread.into_iter().for_each(|unread| replay.unread(unread));

    for (session, log) in (1..).zip(found.logs.values()) {
        let sessions = replay.report.sessions;
        let has_parent = log.header.parent_session.as_ref().is_some_and(|parent| found.logs.contains_key(parent));
        let inherited = replay.session(log, &mut |calls| progress(ReplayProgress { session, sessions, calls }));
        replay.report.calls_of_absent_parents += if has_parent { 0 } else { inherited };
    }

    let Replay { mut report, habits, today, .. } = replay;
    report.finish(habits.proposals(today, &folders.home, "approved"));
    Ok(report)
}

fn read_draft(path: &Path, home: &str) -> Result<Rules, ReplayError> {
    let RuleFile { rules, .. } =
        RuleFile::read(path, Author::User, &DSH, home).ok_or(ReplayError::NoDraft(path.into()))?;
    rules.faults().first().cloned().map_or(Ok(rules), |fault| Err(ReplayError::BrokenDraft(fault)))
}

struct Replay {
    report: ReplayReport,
    rule_book: RuleBook,
    store: Store,
    today: DryRun,
    draft: Option<(Rules, DryRun)>,
    habits: Habits,
}

impl Replay {
    /// Returns how many calls it left to the session's parent.
    fn session(&mut self, log: &Log, progress: &mut dyn FnMut(u64)) -> u64 {
        let mut assembler = CallAssembler::new(&log.header);
        self.take_rules_of(&assembler.session.workspace);
        let mut automatic = AutomaticAnswers::of(&self.store, &log.header.id).unwrap_or_else(|error| {
            self.report.warn(format!("{error}. So automatic approvals count as yours."));
            AutomaticAnswers::default()
        });

        progress(self.report.calls);
        let mut skipped = std::mem::take(&mut self.report.skipped);
        let mut judge = |mut past: past::PastCall| {
            automatic.identify(&mut past);
            let replayed = self.today.judge(&past);
            let drafted = self.draft.as_mut().map(|(_, dry_run)| dry_run.judge(&past));
            self.habits.note_replayed(&past, &replayed);
            self.report.count(&past, &replayed, drafted.as_ref());
            if self.report.calls.is_multiple_of(CALLS_PER_PROGRESS) {
                progress(self.report.calls);
            }
        };
        let read = ahead::read_ahead(log, &mut skipped, |entry| assembler.follow(entry, &mut judge));
        assembler.end_turn(&mut judge);

        self.report.skipped = skipped;
        read.unwrap_or_else(|unread| self.unread(unread));
        assembler.inherited_calls
    }

    fn take_rules_of(&mut self, workspace: &str) {
        let in_force = self.rule_book.in_force(workspace);
        for fault in in_force.faults() {
            self.report.warn(format!("{fault}. While that file is broken, nothing passes by rule."));
        }
        self.today.begin(in_force);
        if let Some((draft, dry_run)) = &mut self.draft {
            let mut rules = draft.clone();
            rules.extend(&self.rule_book.of_project(workspace));
            dry_run.begin(rules);
        }
    }

    fn unread(&mut self, Unread { name, problem }: Unread) {
        self.report.unread.push(report::UnreadLog { path: name, problem: problem.to_string() });
    }
}
