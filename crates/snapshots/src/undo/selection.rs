//! Which changes an undo takes back.

use std::cmp::Reverse;
use std::path::Path;

use crate::change::{Batch, Change};
use crate::database::Database;
use crate::history::summary;
use crate::{Error, Origin, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Change(i64),
    /// The calls of the last turn in which one changed something.
    Turn,
    /// The calls and undos from this time on, in milliseconds since the Unix epoch.
    Since(i64),
}

pub(super) struct Selected {
    pub numbers: Vec<i64>,
    /// Newest first.
    pub batches: Vec<Batch>,
    pub between_calls: Vec<i64>,
}

impl Selection {
    pub(super) fn find(self, database: &Database, workspace: &Path) -> Result<Selected> {
        let (all, (expired_number, expired_time)) = (database.changes(workspace)?, database.last_expired(workspace)?);
        let is_notable = |change: &Change| summary(database, workspace, change).is_ok_and(|it| it.is_some());
        let ended = || all.iter().filter(|change| !change.is_running);
        let chosen: Vec<&Change> = match self {
            Self::Change(number) => match all.iter().find(|change| change.number == number) {
                Some(change) if change.is_running => return Err(Error::StillRunning(number)),
                Some(change) => vec![change],
                None if (1..=expired_number).contains(&number) => return Err(Error::Expired(number)),
                None => return Err(Error::UnknownChange(number)),
            },
            Self::Since(time) if expired_number > 0 && time <= expired_time => return Err(Error::PartlyExpired),
            Self::Since(time) => {
                ended().filter(|it| it.time >= time && it.act.origin != Origin::BetweenCalls).collect()
            }
            Self::Turn => {
                let calls = || ended().filter(|change| change.act.origin == Origin::Call);
                let turn = calls().find(|change| is_notable(change)).map(|last| (&last.act.session, last.act.turn));
                calls().filter(|change| turn == Some((&change.act.session, change.act.turn))).collect()
            }
        };

        let since = match self {
            Self::Change(_) => None,
            Self::Turn => chosen.last().map(|first| first.time),
            Self::Since(time) => Some(time),
        };
        let between =
            ended().filter(|it| it.act.origin == Origin::BetweenCalls && since.is_some_and(|time| it.time >= time));
        let mut batches = Vec::new();
        for change in &chosen {
            batches.extend(database.batches(change.number)?);
        }
        batches.sort_by_key(|(seq, _)| Reverse(*seq));
        Ok(Selected {
            numbers: chosen.iter().rev().map(|change| change.number).collect(),
            batches: batches.into_iter().map(|(_, batch)| batch).collect(),
            between_calls: between.filter(|change| is_notable(change)).map(|change| change.number).collect(),
        })
    }
}
