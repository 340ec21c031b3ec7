//! What a command does to the files that it names.

use super::expand::PROCESS_PATH;
use super::{State, Walker};
use crate::paths::{Access, Target, below};
use crate::value::{Origin, Value};
use crate::wildcard::has_wildcard;
use crate::{Zone, rules};

impl Walker<'_> {
    pub fn targets(&self, path: &Value, through_link: bool, state: &State) -> Vec<Target> {
        let cwd = state.cwd.as_deref();
        // `cd "$dir"` in a loop over `*/` leaves a pattern in the working directory.
        let is_pattern = cwd.is_some_and(|cwd| cwd.contains('*')) && !self.disk.is_absolute(&path.text);
        if is_pattern {
            return self.disk.targets(cwd, &Value { pattern: true, ..path.clone() }, through_link);
        }
        self.disk.targets(cwd, path, through_link)
    }

    /// The same path from the root, for use after the directory has changed.
    pub fn anchored(&self, path: &Value, state: &State) -> Value {
        path.with(self.disk.absolute(state.cwd.as_deref(), &path.text))
    }

    /// The value as it reaches something that cuts it into lines, and acts on the `special` characters too.
    pub fn as_split(&self, mut names: Value, special: &[char], state: &State) -> Value {
        let cwd = state.cwd.as_deref();
        let is_torn = |pattern| has_wildcard(pattern) && self.disk.matches_fragile_name(cwd, pattern, special);
        names.origin.torn |= names.pattern && names.text.split(|it| it == '\n' || special.contains(&it)).any(is_torn);
        names
    }

    /// Judges one access. Returns the history of what is there.
    pub fn access(&mut self, path: &Value, access: Access, state: &State) -> Origin {
        let mut origin = path.origin;
        if path.text.is_empty() || path.text.starts_with(PROCESS_PATH) || !self.step() {
            return origin;
        }
        if let Some(address) = below(&path.text, "/dev/tcp").or(below(&path.text, "/dev/udp")) {
            self.match_address(&path.with(address));
            self.contact(path);
            self.send(path);
            return Origin { downloaded: true, ..origin };
        }
        if path.origin.torn {
            self.access(&Value::unknown(path.span), access, state);
        }
        let is_deletion = matches!(access, Access::Delete { .. });
        for target in self.targets(path, !is_deletion, state) {
            if target.is_harmless_device(access) {
                continue;
            }
            self.findings.effect(access.kind(), &self.disk.native(&target.path), Some(target.zone), path.span);
            self.as_access(&target, access, path.span, |walker| {
                for rule in walker.disk.judge(&target, access) {
                    let is_remote = target.zone == Zone::Remote;
                    let named = if is_remote { target.path.clone() } else { walker.disk.abbreviate(&target.path) };
                    walker.findings.report(rule, &named, path.span);
                }
            });
            self.check_path(&target, access, path.span);
            self.check_protection(&target, access, path.span);
            if access.is_destructive() && path.origin.substituted {
                self.report_value(&rules::TARGET_UNKNOWN, path);
            }
            origin |= self.disk.origin(&target.path);
        }
        origin
    }

    /// Judges a write, and remembers the content in case a later command runs it.
    pub fn write(&mut self, path: &Value, tree: bool, content: &Value, state: &State) {
        self.access(path, Access::Write { tree }, state);
        self.record(path, content, state);
    }

    pub fn record(&mut self, path: &Value, content: &Value, state: &State) {
        for target in self.targets(path, true, state).iter().filter(|target| !target.is_harmless_device(Access::Erase))
        {
            self.disk.record(target, content);
        }
    }
}
