//! What happened in each workspace since some time, for `dsh-warrant report`. `docs/report.md` defines it as JSON.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde::Serialize;
use ts_rs::TS;
use warrant_authority::task::State;
use warrant_policy::Risk;
use warrant_snapshots::{ChangeSummary, ChangedFiles, Loss, Origin, Period};
use warrant_store::{AuditEntry, Error, Record, Store};

use crate::audit::Outcome;
use crate::undo::snapshots_in;
use crate::{Folders, Task};

#[derive(Debug, Default, Serialize, TS)]
pub struct WorkspaceReport {
    workspace: String,
    /// Oldest first, by when each was last refused.
    refusals: Vec<RefusedCall>,
    tasks: Vec<WaitingTask>,
    /// Such as a broken rules file.
    warnings: Vec<String>,
    /// Oldest first.
    losses: Vec<LostWork>,
    files: ChangedFiles,
    totals: DecisionTotals,
}

/// A call that did not run, however often it was tried. All but `count` is of the last try.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RefusedCall {
    seq: i64,
    time: i64,
    count: u64,
    tool: String,
    /// The part of it that matters, on one line.
    excerpt: String,
    risk: String,
    /// `asked` for a question that has no answer yet.
    outcome: String,
    cause: String,
    why: String,
    rules: Vec<String>,
    was_allowed_later: bool,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WaitingTask {
    task_id: String,
    state: State,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LostWork {
    time: i64,
    /// Null if no call was running.
    excerpt: Option<String>,
    paths: Vec<String>,
    /// Those of which there is no copy.
    lost_for_good: Vec<String>,
    /// The number that `dsh-warrant undo` takes. Null if the snapshots no longer have it.
    change: Option<i64>,
    is_restored: bool,
    /// Routine work rewrote or removed what the agent itself had written.
    is_own_work: bool,
}

/// Each map counts decisions by who made them. An unanswered question is `nobody`'s.
#[derive(Debug, Default, Serialize, TS)]
pub struct DecisionTotals {
    allowed: BTreeMap<String, u64>,
    /// How many of the allowed were kept in the sandbox.
    narrowed: u64,
    refused: BTreeMap<String, u64>,
}

/// Adds decisions up, newest first.
#[derive(Debug, Default)]
pub struct PeriodTally {
    /// By the workspace's name in the audit, which may lead through a link.
    names: HashMap<String, String>,
    workspaces: BTreeMap<String, Tally>,
}

#[derive(Debug, Default)]
struct Tally {
    report: WorkspaceReport,
    /// The tool and hash of each call that was allowed.
    allowed: HashSet<(String, String)>,
    /// A place in the report's refusals, by tool and excerpt.
    refused: HashMap<(String, String), usize>,
    /// The losses as the audit has them, each with whether its call was routine.
    recorded_losses: Vec<(LostWork, bool)>,
}

impl PeriodTally {
    /// `excerpt` is called only for a call that the report lists.
    pub fn add(&mut self, Record { seq, entry, .. }: &Record, excerpt: impl FnOnce() -> String) {
        let is_refused = Outcome::has_stopped(entry) || Outcome::Asked.is_of(entry);
        if Outcome::Allowed.is_of(entry) {
            let Tally { report: WorkspaceReport { totals, .. }, allowed, .. } = self.of(&entry.workspace);
            *totals.allowed.entry(decider(entry)).or_default() += 1;
            totals.narrowed += u64::from(entry.places.is_some());
            allowed.insert((entry.tool.clone(), entry.sha256.clone()));
        } else if is_refused {
            self.of(&entry.workspace).refuse(*seq, entry, excerpt());
        } else if Outcome::Destroyed.is_of(entry) {
            let loss = LostWork::of_entry(entry, excerpt());
            self.of(&entry.workspace).recorded_losses.push((loss, entry.risk == Risk::Routine.into_str()));
        } else if Outcome::Warned.is_of(entry) {
            let warnings = &mut self.of(&entry.workspace).report.warnings;
            warnings.extend((!warnings.contains(&entry.why)).then(|| entry.why.clone()));
        }
    }

    /// Adds the tasks that wait for a person, however old they are.
    pub fn add_tasks(&mut self, store: &Store) -> Result<(), Error> {
        for (workspace, Task { authority, state, review, .. }) in store.open_tasks()? {
            if state == State::Blocked || state == State::ReviewPending && review.acceptance.is_none() {
                self.of(&workspace).report.tasks.push(WaitingTask { task_id: authority.task_id, state });
            }
        }
        Ok(())
    }

    /// Adds what the snapshots know, after the last decision. `one_line` shortens a command.
    pub fn add_changes(
        &mut self,
        folders: &Folders,
        since: i64,
        one_line: impl Fn(&str) -> String,
    ) -> Result<(), warrant_snapshots::Error> {
        let snapshots = snapshots_in(Path::new(&folders.home), Path::new(&folders.dsh_home), None);
        for Period { workspace, losses, files } in snapshots.periods(since)? {
            let tally = self.of(&workspace);
            tally.report.files = files;
            losses.into_iter().for_each(|loss| tally.lose(loss, &one_line));
        }
        // Each of the rest has expired, or its call began just before the period.
        for (loss, _) in self.workspaces.values_mut().flat_map(|tally| &mut tally.recorded_losses) {
            loss.change = loss.change.filter(|number| snapshots.has_change(*number));
        }
        Ok(())
    }

    /// Those that need a person come first.
    pub fn finish(self) -> Vec<WorkspaceReport> {
        let mut reports: Vec<_> = self.workspaces.into_iter().map(|(name, tally)| tally.finish(name)).collect();
        reports.retain(|report| report.needs_person() || !report.is_idle());
        reports.sort_by_key(|report| !report.needs_person());
        reports
    }

    fn of(&mut self, workspace: &str) -> &mut Tally {
        let real = || Path::new(workspace).canonicalize().ok().filter(|_| cfg!(unix))?.to_str().map(str::to_owned);
        let name = self.names.entry(workspace.to_owned()).or_insert_with_key(|it| real().unwrap_or_else(|| it.clone()));
        self.workspaces.entry(name.clone()).or_default()
    }
}

impl Tally {
    fn refuse(&mut self, seq: i64, entry: &AuditEntry, excerpt: String) {
        let WorkspaceReport { refusals, totals, .. } = &mut self.report;
        *totals.refused.entry(decider(entry)).or_default() += 1;
        let was_allowed_later = self.allowed.contains(&(entry.tool.clone(), entry.sha256.clone()));
        let place = *self.refused.entry((entry.tool.clone(), excerpt.clone())).or_insert(refusals.len());
        match refusals.get_mut(place) {
            Some(known) => {
                known.count += 1;
                known.was_allowed_later &= was_allowed_later;
            }
            None => refusals.push(RefusedCall {
                seq,
                time: entry.time,
                count: 1,
                tool: entry.tool.clone(),
                excerpt,
                risk: entry.risk.clone(),
                outcome: entry.outcome.clone(),
                cause: entry.cause.clone(),
                why: entry.why.clone(),
                rules: entry.rules.clone(),
                was_allowed_later,
            }),
        }
    }

    /// The snapshots have every path and know what came back. The audit has the whole command and its risk.
    fn lose(&mut self, Loss { change, is_restored, is_own_work }: Loss, one_line: impl Fn(&str) -> String) {
        let ChangeSummary { number, time, origin, command, lost, lost_for_good, .. } = change;
        let place = self.recorded_losses.iter().rposition(|(loss, _)| loss.change == Some(number));
        let (excerpt, is_routine) = match place.map(|place| self.recorded_losses.remove(place)) {
            Some((recorded, is_routine)) => (recorded.excerpt, is_routine),
            None => ((origin == Origin::Call).then(|| one_line(&command)), false),
        };
        let (change, is_own_work) = (Some(number), is_own_work && is_routine && lost_for_good.is_empty());
        let loss = LostWork { time, excerpt, paths: lost, lost_for_good, change, is_restored, is_own_work };
        self.report.losses.push(loss);
    }

    fn finish(self, workspace: String) -> WorkspaceReport {
        let mut report = WorkspaceReport { workspace, ..self.report };
        report.refusals.reverse();
        report.losses.extend(self.recorded_losses.into_iter().map(|(loss, _)| loss));
        report.losses.sort_by_key(|loss| loss.time);
        report
    }
}

impl WorkspaceReport {
    fn needs_person(&self) -> bool {
        self.refusals.len() + self.tasks.len() + self.warnings.len() + self.losses.len() > 0
    }

    fn is_idle(&self) -> bool {
        let ChangedFiles { added, modified, deleted } = &self.files;
        added.len() + modified.len() + deleted.len() + self.totals.allowed.len() == 0
    }
}

impl LostWork {
    fn of_entry(entry: &AuditEntry, excerpt: String) -> Self {
        Self {
            time: entry.time,
            excerpt: Some(excerpt),
            paths: entry.paths.clone().unwrap_or_default(),
            lost_for_good: Vec::new(),
            change: entry.change,
            is_restored: false,
            is_own_work: false,
        }
    }
}

fn decider(entry: &AuditEntry) -> String {
    entry.decided_by.clone().filter(|_| !Outcome::Asked.is_of(entry)).unwrap_or_else(|| "nobody".to_owned())
}
