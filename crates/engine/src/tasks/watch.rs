//! Tells the agent's changes from those of others, by the snapshots that are taken around each call.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warrant_authority::task::{DENY_OUT_OF_SCOPE, State};
use warrant_policy::{Assessment, Effect, Extent, PathChange, Reason};
use warrant_snapshots::{Authors, Reversal, Snapshots};

use super::{Governance, Task, TaskLookup};
use crate::{Machine, ThisMachine};

/// An assessment lists only so many violations, and none may be missing when all are excused.
const MAX_TAKEN_BACK: usize = 64;

/// Times are milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Watch {
    /// When the first RUN took its snapshot.
    since: i64,
    /// From when the agent may have changed files between its calls, as through a background job.
    doubt_from: Option<i64>,
}

impl Governance {
    /// With `None`, nobody can tell whose a change is.
    pub(crate) fn use_snapshots(&self, snapshots: Option<Arc<Snapshots>>) {
        self.lock().snapshots = snapshots;
    }

    /// Notes that the agent may from now on change files where no snapshot sees it as a call's doing.
    pub fn note_unwatched(&self, workspace: &str) {
        let (folder, mut state) = (self.folder_of(workspace), self.lock());
        let TaskLookup::Governed(key, task) = state.look_up(&folder) else { return };
        if task.watch.is_none_or(|watch| watch.doubt_from.is_some()) {
            return;
        }
        // A store that cannot be written freezes the task anyway.
        _ = state.store.write_tasks(&folder, |tasks| {
            let Some((_, mut task)) = tasks.open::<Task>()?.into_iter().find(|(it, _)| *it == key) else {
                return Ok(());
            };
            task.watch.iter_mut().for_each(|watch| _ = watch.doubt_from.get_or_insert(ThisMachine.now()));
            tasks.update(key, &task)
        });
    }

    pub(super) fn begin_watch(&self, folder: &str) -> Option<Watch> {
        let snapshots = self.lock().snapshots.clone()?;
        Some(Watch { since: snapshots.watch(Path::new(folder)).ok()?, doubt_from: None })
    }

    /// Empty if that cannot be told.
    pub(super) fn authors(&self, folder: &str, task: &Task) -> Authors {
        let snapshots = self.lock().snapshots.clone();
        let read = |(snapshots, watch): (Arc<Snapshots>, Watch)| {
            snapshots.authors(Path::new(folder), watch.since, watch.doubt_from).ok()
        };
        snapshots.zip(task.watch).and_then(read).unwrap_or_default()
    }
}

/// Whether all that the task has against a call is that it takes back stray changes which the agent made itself.
pub(super) fn only_takes_back(
    snapshots: &Snapshots,
    (folder, task): (&str, &Task),
    workspace: &str,
    Assessment { violations, effects, .. }: &Assessment,
) -> bool {
    let reversal = |effect: &Effect| match effect.change {
        _ if effect.extent == Some(Extent::Pattern) => None,
        Some(PathChange::Delete) => Some(Reversal::Delete),
        Some(PathChange::Discard) => Some(Reversal::Discard),
        _ => None,
    };
    let reversal_in = |violation: &Reason| -> Option<(PathBuf, Reversal)> {
        let path = Path::new(folder).join(&violation.subject);
        let mut changes = effects.iter().filter(|it| it.kind.may_change() && path == Path::new(&it.target));
        let first = changes.next().and_then(reversal).filter(|_| violation.rule == DENY_OUT_OF_SCOPE)?;
        changes.all(|effect| reversal(effect) == Some(first)).then_some((path.clone(), first))
    };
    let may_be = task.state == State::Running && (1..=MAX_TAKEN_BACK).contains(&violations.len());
    let Some(watch) = task.watch.filter(|_| may_be) else { return false };
    let reversals: Option<Vec<_>> = violations.iter().map(reversal_in).collect();
    reversals.is_some_and(|all| snapshots.reverses_only_calls(Path::new(workspace), watch.since, &all).unwrap_or(false))
}
