//! bubblewrap, which builds a tree of mounts. A later mount covers an earlier one.

use std::collections::BTreeSet;

use crate::{Bounds, folders_above, is_under, values_of};

pub fn arguments(profile: &[String], bounds: &Bounds) -> Vec<String> {
    let mut added = Vec::new();
    // Another process's `/proc/<pid>/root` leads past every mount.
    if !profile.iter().any(|word| word == "--unshare-pid") {
        added.push("--unshare-pid");
    }
    // Root could otherwise take the mounts off.
    added.extend(["--cap-drop", "ALL"]);
    added.extend(bounds.writable.iter().flat_map(|path| ["--bind", path, path]));

    let writable: Vec<_> = values_of(profile, "--bind").chain(bounds.writable.iter().map(String::as_str)).collect();
    let is_writable = |path: &str| writable.iter().any(|root| is_under(path, root));
    let read_only: BTreeSet<_> = bounds.read_only.iter().map(String::as_str).filter(|it| is_writable(it)).collect();
    // A mount cannot be renamed, but a plain folder above it can, and something else be put in its place.
    let fixed =
        read_only.iter().copied().chain(bounds.hidden.iter().map(|it| it.path.as_str())).flat_map(folders_above);
    let fixed: BTreeSet<_> = fixed.filter(|folder| is_writable(folder) && !writable.contains(folder)).collect();
    added.extend(fixed.into_iter().flat_map(|folder| ["--bind", folder, folder]));
    added.extend(read_only.into_iter().flat_map(|path| ["--ro-bind", path, path]));

    let is_covered = |path: &str| bounds.hidden.iter().any(|other| other.path != path && is_under(path, &other.path));
    for hidden in bounds.hidden.iter().filter(|hidden| !is_covered(&hidden.path)) {
        if hidden.is_folder {
            added.extend(["--tmpfs", &hidden.path, "--remount-ro", &hidden.path]);
        } else {
            // It reads as empty. With `--ro-bind` it could not be opened, at which more programs stop.
            added.extend(["--dev-bind", "/dev/null", &hidden.path]);
        }
    }
    let mut arguments: Vec<_> = profile.iter().map(String::as_str).chain(added).collect();
    // Before the workspace's own mount, which they may hold.
    if let Some(at) = profile.windows(2).position(|pair| pair == ["--tmpfs", "/tmp"]) {
        arguments.splice(at + 2..at + 2, bounds.kept_in_temp.iter().flat_map(|path| ["--ro-bind", path, path]));
    }
    arguments.into_iter().map(str::to_owned).collect()
}
