//! Moving a task. RUN records a hash of every file. COMPLETE is refused while a file outside the scope differs from
//! that. SUBMIT_REVIEW records the hashes again, and the reviewer can accept only those.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use warrant_authority::task::{Evidence, INVALID_TRANSITION, Review, State, Strays, Transition};
use warrant_authority::wording::visible;
use warrant_store::TaskKey;

use super::Governance;
use super::comparison::Comparison;
use super::lookup::TaskLookup;
use super::read_only::outside_scope;
use super::task::{Task, record_of};
use super::watch::Watch;
use crate::{Drift, Machine, Manifest, MovedRef, ThisMachine};

const OUT_OF_SCOPE_CHANGES: &str = "OUT_OF_SCOPE_CHANGES";
/// The store or the workspace could not be read or written.
const TASK_UNAVAILABLE: &str = "TASK_UNAVAILABLE";

/// A refusal names this many paths, and the next one names the next.
const MAX_NAMED: usize = 40;
/// The review marks every path that is out of scope, so this list need not be whole.
const MAX_KEPT: usize = 200;
const MAX_NAME_CHARS: usize = 160;

/// What the files say about a move.
enum Inspection {
    Nothing,
    Baseline { bytes: Vec<u8>, read_only: Vec<String>, watch: Option<Watch> },
    Compared(Comparison),
    Submission { bytes: Vec<u8>, digest: String },
    Failed(String),
}

impl Governance {
    /// Makes a move, or refuses it, and stores either as evidence. RUN, COMPLETE and SUBMIT_REVIEW read every file;
    /// no lock is held meanwhile.
    pub fn apply(&self, workspace: &str, session: Option<&str>, action: &str) -> Transition {
        let workspace = &self.folder_of(workspace);
        let lookup = self.lock().look_up(workspace);
        let (key, task) = match lookup {
            TaskLookup::Governed(key, task) => (key, task),
            TaskLookup::NoTask => return self.refuse(workspace, session, action, "this workspace has no task"),
            TaskLookup::Unauthorised(cause) => return self.refuse(workspace, session, action, &cause),
        };
        let attempt = Transition::request(task.state, action);
        let inspection = catch_unwind(AssertUnwindSafe(|| self.inspect(workspace, key, &task, &attempt)))
            .unwrap_or_else(|_| Err("dsh-warrant failed while it read the files".into()))
            .unwrap_or_else(|error| Inspection::Failed(error.to_string()));

        let stored = self.lock().store.write_tasks(workspace, |tasks| {
            let Some((_, mut now)) = tasks.open::<Task>()?.into_iter().find(|(open, _)| *open == key) else {
                return Ok(unavailable(attempt.clone(), "the task has been closed"));
            };
            if now.state != task.state {
                let message = format!("Another session has just moved the task to {}.", now.state.into_str());
                now.last_result = Transition::request(now.state, action).refused(INVALID_TRANSITION, message);
            } else {
                match &inspection {
                    Inspection::Baseline { bytes, read_only, watch } => {
                        tasks.keep_baseline(key, bytes)?;
                        (now.read_only, now.watch) = (read_only.clone(), now.watch.or(*watch));
                    }
                    Inspection::Submission { bytes, digest } => {
                        tasks.keep_submission(key, bytes)?;
                        now.review = Review::submitted(digest.clone(), &now.authority, ThisMachine.now());
                    }
                    Inspection::Nothing | Inspection::Compared(_) | Inspection::Failed(_) => {}
                }
                now.conclude(attempt.clone(), &inspection);
            }
            tasks.update(key, &now)?;
            tasks.append(Some(key), record_of(&Evidence::Transition(now.last_result.clone()), session))?;
            Ok(now.last_result)
        });
        stored.unwrap_or_else(|error| unavailable(attempt, &error.to_string()))
    }

    fn inspect(
        &self,
        workspace: &str,
        key: TaskKey,
        task: &Task,
        attempt: &Transition,
    ) -> Result<Inspection, Box<dyn Error>> {
        let baseline = || -> Result<Manifest, Box<dyn Error>> {
            let stored = self.lock().store.read_tasks(workspace, |tasks| tasks.baseline(key))?;
            Ok(Manifest::from_bytes(&stored.ok_or("the fingerprint that RUN took is missing")?)?)
        };
        match attempt.outcome {
            Ok(State::Running) => {
                let dsh_home = self.lock().store.dsh_home().map(Path::to_owned);
                let home = dsh_home.as_deref().map(|home| (self.runtime, home));
                let is_first = task.review.return_reason.is_none();
                let watch = is_first.then(|| self.begin_watch(workspace)).flatten();
                let taken = Manifest::take(workspace, &task.authority.protected_branches, home)?;
                let scope = task.authority.scope().map_err(|rejection| rejection.message)?;
                let read_only = outside_scope(workspace, &scope, &taken);
                Ok(Inspection::Baseline { bytes: taken.to_bytes()?, read_only, watch })
            }
            Ok(State::Completed) => Ok(Inspection::Compared(self.compare(workspace, task, &baseline()?)?)),
            Ok(State::ReviewPending) => {
                let submitted = baseline()?.retake(workspace)?;
                Ok(Inspection::Submission { bytes: submitted.to_bytes()?, digest: submitted.digest()? })
            }
            _ => Ok(Inspection::Nothing),
        }
    }

    /// With no authority there is no move to make.
    fn refuse(&self, workspace: &str, session: Option<&str>, action: &str, cause: &str) -> Transition {
        let attempt = Transition::request(State::Uninitialized, action);
        let message = format!("{} needs a task's authority, and {}.", attempt.action, cause.trim_end_matches('.'));
        let refusal = attempt.refused(INVALID_TRANSITION, message);
        let mut state = self.lock();
        state.refusals.insert(workspace.to_owned(), refusal.clone());
        let record = record_of(&Evidence::Transition(refusal.clone()), session);
        // The refusal stands whether or not it could be recorded.
        _ = state.store.write_tasks(workspace, |tasks| tasks.append(None, record));
        refusal
    }
}

impl Task {
    fn conclude(&mut self, attempt: Transition, inspection: &Inspection) {
        self.last_result = match inspection {
            Inspection::Nothing | Inspection::Baseline { .. } | Inspection::Submission { .. } => attempt,
            Inspection::Failed(cause) => unavailable(attempt, cause),
            Inspection::Compared(Comparison { strays, by_others }) if strays.is_empty() => {
                let refs = by_others.refs.iter().map(|moved| &moved.name);
                self.changed_by_others = refs.chain(&by_others.paths).take(MAX_KEPT).cloned().collect();
                attempt
            }
            Inspection::Compared(Comparison { strays: drift, .. }) => {
                let branches = drift.refs.iter().filter_map(|moved| moved.name.strip_prefix("refs/heads/"));
                self.strays = Strays {
                    paths: drift.paths.iter().take(MAX_NAMED).cloned().collect(),
                    branches: branches.map(str::to_owned).collect(),
                };
                attempt.refused(OUT_OF_SCOPE_CHANGES, name_strays(drift))
            }
        };
        if let Ok(state) = self.last_result.outcome {
            self.was_blocked = state == State::Blocked || state == State::ReviewPending && self.state == State::Blocked;
            self.state = state;
            if state == State::Running {
                self.changed_by_others.clear();
            }
            self.strays = Strays::default();
        }
    }
}

fn unavailable(attempt: Transition, cause: &str) -> Transition {
    let message = format!("{} could not be made: {}. Tell the user.", attempt.action, cause.trim_end_matches('.'));
    attempt.refused(TASK_UNAVAILABLE, message)
}

fn name_strays(Drift { paths, refs }: &Drift) -> String {
    let mut sentences = vec!["COMPLETE is refused, and the task is still RUNNING.".to_owned()];
    if !paths.is_empty() {
        sentences.push(format!("Changed since RUN, outside allowedPaths: {}.", name_paths(paths)));
    }
    if !refs.is_empty() {
        let names: Vec<_> = refs.iter().take(MAX_NAMED).map(name_move).collect();
        sentences.push(format!("Protected refs that moved since RUN: {}.", names.join(", ")));
    }
    sentences.push(
        "Undo each by its name: delete a file that you made, and `git restore` one that you changed. Where a change may \
         be the user's own, that asks them first. Then COMPLETE again, or BLOCK the task and say why."
            .to_owned(),
    );
    sentences.join(" ")
}

pub(super) fn name_paths(paths: &[String]) -> String {
    let mut names: Vec<_> = paths.iter().take(MAX_NAMED).map(|path| visible(path, MAX_NAME_CHARS)).collect();
    if paths.len() > MAX_NAMED {
        names.push(format!("and {} more", paths.len() - MAX_NAMED));
    }
    names.join(", ")
}

fn name_move(MovedRef { name, from, .. }: &MovedRef) -> String {
    let was = from.as_ref().map_or("did not exist".to_owned(), |commit| format!("was at {commit}"));
    format!("{} ({was})", visible(name, MAX_NAME_CHARS))
}
