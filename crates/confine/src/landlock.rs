//! DSH's Landlock launcher, whose rules can only allow. `warrant-hide` runs inside it, and takes away.

use crate::{Bounds, is_under, values_of};

pub fn arguments(profile: &[String], bounds: &Bounds, hider: Option<&str>) -> Vec<String> {
    let mut added: Vec<&str> = bounds.writable.iter().flat_map(|path| ["--rw", path]).collect();

    // Hiding a path in a writable folder would also hide each file that the command makes beside it.
    let writable: Vec<_> = values_of(profile, "--rw").chain(bounds.writable.iter().map(String::as_str)).collect();
    let hidden = bounds.hidden.iter().map(|hidden| hidden.path.as_str());
    let hidden: Vec<_> = hidden.filter(|path| !writable.iter().any(|root| is_under(path, root))).collect();
    if let Some(hider) = hider.filter(|_| !hidden.is_empty()) {
        added.extend(["--", hider].into_iter().chain(hidden));
    }
    profile.iter().map(String::as_str).chain(added).map(str::to_owned).collect()
}
