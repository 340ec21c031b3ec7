//! Which records a search is for.

use std::ops::Range;

use serde::Deserialize;

/// A record must meet every part that is given, and any one word of a list. The default is all records.
#[derive(Clone, Debug, Default, Deserialize, ts_rs::TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Filter {
    /// Milliseconds since the Unix epoch, this one included.
    pub since: Option<i64>,
    /// The same, this one left out.
    pub until: Option<i64>,
    /// Only records with a higher `seq`.
    pub after: Option<i64>,
    /// A session's own records, and those of its child agents.
    pub session: Option<String>,
    pub workspaces: Vec<String>,
    pub risks: Vec<String>,
    pub outcomes: Vec<String>,
    pub deciders: Vec<String>,
    /// Only this many, counted from the newest.
    pub newest: Option<u32>,
}

/// The columns that hold words to search by. Their order is part of the index's format.
pub(crate) const COLUMNS: [&str; 6] = ["session", "root_session", "workspace", "risk", "outcome", "decided_by"];

/// One of the words must stand in one of the columns.
pub(crate) struct Condition<'a> {
    /// Places in [`COLUMNS`].
    pub columns: Range<usize>,
    pub words: &'a [String],
}

impl Filter {
    pub(crate) fn conditions(&self) -> Vec<Condition<'_>> {
        let lists = [
            (0..2, self.session.as_slice()),
            (2..3, &self.workspaces),
            (3..4, &self.risks),
            (4..5, &self.outcomes),
            (5..6, &self.deciders),
        ];
        let given = lists.into_iter().filter(|(_, words)| !words.is_empty());
        given.map(|(columns, words)| Condition { columns, words }).collect()
    }

    pub(crate) fn times(&self) -> Range<i64> {
        self.since.unwrap_or(i64::MIN)..self.until.unwrap_or(i64::MAX)
    }

    pub(crate) fn is_by_session_alone(&self) -> bool {
        self.session.is_some() && self.conditions().len() == 1 && self.since.or(self.until).is_none()
    }
}
