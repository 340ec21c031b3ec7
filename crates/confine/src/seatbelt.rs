//! macOS's `sandbox-exec`, whose profile is one text. The last rule that matches decides.

use std::collections::BTreeSet;

use crate::{Bounds, folders_above};

/// Whether the profile is given as text, at the end.
pub fn has_text(profile: &[String]) -> bool {
    matches!(profile, [.., flag, _] if flag == "-p")
}

pub fn arguments(profile: &[String], bounds: &Bounds) -> Vec<String> {
    let hidden = || bounds.hidden.iter().map(|hidden| hidden.path.as_str());
    let read_only = || bounds.read_only.iter().map(String::as_str);
    // Renaming a folder would take what it holds out from under these rules.
    let fixed: BTreeSet<_> = read_only().chain(hidden()).flat_map(folders_above).collect();
    let rules = [
        rule("allow file-write*", "subpath", bounds.writable.iter().map(String::as_str)),
        rule("deny file-write*", "subpath", read_only().chain(hidden())),
        rule("deny file-write-unlink", "literal", fixed.into_iter()),
        // Names and sizes stay in sight, so that `ls -l ~` works.
        rule("deny file-read-data", "subpath", hidden()),
    ];
    let mut arguments = profile.to_vec();
    arguments.last_mut().into_iter().for_each(|text| text.extend(rules.iter().map(String::as_str)));
    arguments
}

/// Empty if there are no paths, as a rule with no filter would hold for every one.
fn rule<'p>(action: &str, filter: &str, paths: impl Iterator<Item = &'p str>) -> String {
    let quoted = paths.map(|path| path.replace('\\', "\\\\").replace('"', "\\\""));
    let filters: String = quoted.map(|path| format!(" ({filter} \"{path}\")")).collect();
    if filters.is_empty() { filters } else { format!(" ({action}{filters})") }
}
