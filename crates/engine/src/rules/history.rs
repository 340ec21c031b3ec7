//! The rules that were removed from a project's file. If the user removed one by hand, it is gone. If git or an agent's
//! call did, it goes on asking until the user accepts that.

use std::io;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warrant_policy::{Rules, UserRule};
use warrant_workspace::git::Repository;

use super::file::FileText;

/// The host's event loop waits for git, but only when the file has changed.
const PATIENCE: Duration = Duration::from_secs(2);

/// Stored as JSON. Rules are kept as the text that they came in, whose form every release reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RemovalHistory {
    /// The file as it was last seen. `None` if it was not there.
    text: Option<String>,
    /// What git's index had for it then.
    staged: Staged,
    removed: Vec<Removed>,
}

/// Rules that ask until the user accepts their loss, or the file has them again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Removed {
    text: String,
    ids: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Staged {
    #[default]
    Unknown,
    NoRepository,
    Untracked,
    Text(String),
}

/// A file as it is now.
pub(super) struct ObservedFile<'a> {
    pub project: &'a Path,
    /// Its path in the project.
    pub name: &'a str,
    pub text: Option<&'a str>,
    pub rules: &'a Rules,
    /// Its last text that had no problem.
    pub last_good: Option<&'a str>,
    /// A call that can change files has run since it was last seen.
    pub may_be_agents: bool,
}

impl RemovalHistory {
    /// For a file whose every change so far the user has accepted.
    pub fn starting_at(project: &Path, name: &str, text: Option<&str>) -> Self {
        Self { text: text.map(str::to_owned), staged: Staged::of(project, name), removed: Vec::new() }
    }

    pub fn follow(&mut self, now: &ObservedFile, parse: impl Fn(&str) -> Rules) {
        if self.text.as_deref() == now.text && (now.text.is_some() || now.last_good.is_none()) {
            return;
        }
        let before = std::mem::replace(self, Self::starting_at(now.project, now.name, now.text));
        let staged_rules = self.staged.text().map(&parse).unwrap_or_default();
        // Git changes the index with the file. An editor leaves the index as it was, and the file different from it.
        let is_by_hand = |rule: &UserRule| match &self.staged {
            _ if now.may_be_agents => false,
            Staged::Unknown => false,
            Staged::NoRepository => true,
            staged => staged_rules.covers(rule) || *staged == before.staged && !is_same(staged.text(), now.text),
        };
        let lost = |text: &str, counts: &dyn Fn(&UserRule) -> bool| {
            let earlier = parse(text);
            let rules = now.rules.lost_since(&earlier).into_iter().filter(|rule| counts(rule));
            Removed { text: text.to_owned(), ids: rules.map(|rule| rule.id.clone()).collect() }
        };
        let still = before.removed.iter().map(|it| lost(&it.text, &|rule| it.ids.contains(&rule.id)));
        let earlier = before.text.as_deref().into_iter().chain(now.last_good);
        let all: Vec<_> = still.chain(earlier.map(|text| lost(text, &|rule| !is_by_hand(rule)))).collect();
        for removed in all {
            if !removed.ids.is_empty() && !self.removed.contains(&removed) {
                self.removed.push(removed);
            }
        }
    }

    /// Adds the removed rules to `rules`, as ones that ask.
    pub fn restore(&self, rules: &mut Rules, parse: impl Fn(&str) -> Rules) {
        for Removed { text, ids } in &self.removed {
            let earlier = parse(text);
            for rule in rules.lost_since(&earlier).into_iter().filter(|rule| ids.contains(&rule.id)) {
                rules.keep_asking(rule);
            }
        }
    }
}

impl Staged {
    fn of(project: &Path, name: &str) -> Self {
        let Some(repository) = Repository::around(project) else { return Self::NoRepository };
        let name = format!(":./{name}");
        let found = repository.within(PATIENCE).digests(&[&name], |blob| {
            let content = FileText::decode(&mut *blob)?;
            io::copy(blob, &mut io::sink()).map(|_| content.text)
        });
        found.map_or(Self::Unknown, |found| found.into_values().next().map_or(Self::Untracked, Self::Text))
    }

    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Git may change line endings on the way to the disk.
fn is_same(one: Option<&str>, other: Option<&str>) -> bool {
    one.zip(other).map_or(one == other, |(one, other)| one.lines().eq(other.lines()))
}
