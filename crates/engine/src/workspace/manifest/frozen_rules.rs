//! The ignore rules that a manifest was taken with.

use std::collections::BTreeMap;
use std::path::Path;

use bstr::{BStr, BString};
use serde::{Deserialize, Serialize};
use warrant_workspace::ignores::{Excludes, IgnoreRules};

/// After a folder's prefix, for the excludes of a repository whose root it is.
const EXCLUDES: &str = ".git/info/exclude";
/// The same, with no text, if the repository there ignores case.
const IGNORES_CASE: &str = ".git/ignorecase";

/// The text of each `.gitignore` by its folder's prefix, with the rules for DSH's home added.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct FrozenRules(BTreeMap<BString, String>);

impl FrozenRules {
    pub fn new(ignores_case: bool) -> Self {
        Self(ignores_case.then(|| (IGNORES_CASE.into(), String::new())).into_iter().collect())
    }

    /// Those of one folder. It has `excludes` if it is a submodule, or another repository inside the workspace.
    pub fn of_folder(prefix: &BStr, excludes: Option<Excludes>, text: Option<String>) -> Self {
        let ignores_case = excludes.as_ref().filter(|it| it.ignores_case).map(|_| String::new());
        let entries = [("", text), (IGNORES_CASE, ignores_case), (EXCLUDES, excludes.map(|it| it.text))];
        Self(entries.into_iter().filter_map(|(name, text)| Some((key(prefix, name), text?))).collect())
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn ignores_case(&self) -> bool {
        self.0.contains_key(BStr::new(IGNORES_CASE))
    }

    /// The rules in a folder, from those that it inherits. `None` stands for an ignored folder.
    pub fn in_folder(&self, folder: &Path, prefix: &BStr, inherited: Option<IgnoreRules>) -> Option<IgnoreRules> {
        let excludes = self
            .0
            .get(&key(prefix, EXCLUDES))
            .map(|text| Excludes { text: text.clone(), ignores_case: self.0.contains_key(&key(prefix, IGNORES_CASE)) });
        let rules = excludes.map(|excludes| excludes.rules(folder)).or(inherited)?;
        Some(self.0.get(prefix).into_iter().fold(rules, |rules, text| rules.with(folder, text)))
    }
}

fn key(prefix: &BStr, name: &str) -> BString {
    [prefix, BStr::new(name)].map(|part| &**part).concat().into()
}
