//! Compares two versions of one file, to find the rules that the newer one has lost or loosened.

use std::sync::Arc;

use super::{Caveat, Rules, UserRule};

impl UserRule {
    /// Whether it stops every call that `other` does, and as firmly. Only what is plain to see counts.
    fn covers(&self, other: &Self) -> bool {
        fn has_all<T: PartialEq>(ours: &[T], theirs: &[T]) -> bool {
            theirs.iter().all(|item| ours.contains(item))
        }
        // A condition that is not given holds for everything.
        let is_as_wide =
            |ours: &[String], theirs: &[String]| ours.is_empty() || !theirs.is_empty() && has_all(ours, theirs);
        let has_places = other.names_places()
            && has_all(&self.writes, &other.writes)
            && has_all(&self.reads, &other.reads)
            && has_all(&self.hosts, &other.hosts);
        self.effect_now() >= other.effect_now()
            && !self.is_on_every_change()
            && other.command.starts_with(&self.command)
            && is_as_wide(&self.any_flag, &other.any_flag)
            && is_as_wide(&self.tools, &other.tools)
            && (!self.names_places() || has_places)
            && (self.workspace.is_none() || self.workspace == other.workspace)
    }
}

impl Rules {
    pub fn covers(&self, rule: &UserRule) -> bool {
        self.iter().any(|ours| ours.covers(rule))
    }

    /// The deny and ask rules of an earlier version that these do not cover.
    pub fn lost_since<'e>(&self, earlier: &'e Self) -> Vec<&'e UserRule> {
        earlier.iter().filter(|rule| !rule.allows() && !rule.is_on_every_change() && !self.covers(rule)).collect()
    }

    /// Adds what an earlier version was sure of, and these have lost.
    pub fn fall_back_on(&mut self, earlier: &Self) {
        let sure = self.lost_since(earlier).into_iter().filter(|rule| !rule.only_asks());
        self.rules.extend(sure.cloned().map(Arc::new));
    }

    /// Adds a rule that has left its file without the user's consent.
    pub fn keep_asking(&mut self, rule: &UserRule) {
        let kept = UserRule { caveat: Some(Caveat::Removed), ..rule.clone() };
        if !self.removed().any(|other| other.covers(&kept)) {
            self.rules.push(Arc::new(kept));
        }
    }
}
