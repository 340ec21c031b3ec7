//! A rule's `writes`, `reads` and `workspace`, against the paths that a call names.

use super::fit::{Fit, is_like};
use crate::disk::{Access, Disk, Target, below, components, file_name};
use crate::value::{UNKNOWN, Value};
use crate::{FileKind, Zone, wildcard};

/// A path or a glob. It stands for everything under it too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// What comes before the first name with a wildcard.
    fixed: String,
    wild: Vec<String>,
    /// The way from the workspace to where a relative path starts.
    base: String,
}

impl Place {
    pub fn new(text: &str) -> Self {
        let text = text.replace('\\', "/");
        let start = text.split_inclusive('/').take_while(|name| !name.contains('*')).map(str::len).sum();
        let (fixed, wild) = text.split_at_checked(start).unwrap_or((&text, ""));
        let mut wild: Vec<String> = components(wild).map(str::to_owned).collect();
        wild.pop_if(|last| last == "**");
        Self { fixed: fixed.to_owned(), wild, base: String::new() }
    }

    pub fn start_in(&mut self, base: &str) {
        base.clone_into(&mut self.base);
    }

    pub fn spelled(&self, home: &str) -> String {
        match self.fixed.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{home}{rest}"),
            _ => self.fixed.clone(),
        }
    }

    /// One path that it stands for.
    pub fn sample(&self, home: &str) -> String {
        format!("{}{}", self.spelled(home), self.wild.join("/").replace("**", "x").replace('*', "x"))
    }

    /// Where the fixed part leads. A relative one starts at the base.
    pub fn anchor(&self, disk: &Disk) -> Option<Target> {
        let path = self.spelled(&disk.roots.home);
        let base = if path.starts_with('/') || disk.is_absolute(&path) { "" } else { &self.base };
        let path = Value::new(format!("{base}{path}"), Default::default());
        disk.targets(Some(&disk.roots.workspace), &path, true).pop()
    }

    pub fn holds_workspace(&self, disk: &Disk) -> bool {
        self.anchor(disk).is_some_and(|folder| below(&disk.roots.workspace, &folder.path).is_some())
    }

    /// For a deny or ask rule: in either case, and by any link on either side.
    pub fn may_hold(&self, target: &Target, access: Access, disk: &Disk) -> Fit {
        self.may_hold_as_written(target, access, disk).max(self.may_hold_in_project(target, access, disk))
    }

    /// A `.gitignore` writes the project's `db` as `/db`. That is what is meant if the machine has no `/db`.
    fn may_hold_in_project(&self, target: &Target, access: Access, disk: &Disk) -> Fit {
        let Some(relative) = self.fixed.strip_prefix('/').filter(|rest| !rest.starts_with('/')) else { return Fit::No };
        let at = |fixed: &str| Self { fixed: fixed.to_owned(), ..self.clone() };
        let is_there = |fixed: &str| at(fixed).anchor(disk).is_some_and(|it| disk.kind(&it.path).is_some());
        let fit = at(relative).may_hold_as_written(target, access, disk);
        match components(relative).next() {
            _ if fit == Fit::No => fit,
            None => fit.when(!self.wild.is_empty()).min(Fit::Maybe),
            Some(top) if !is_there(&format!("/{top}")) => fit.when(fit == Fit::Sure || is_there(top)),
            Some(_) => fit.min(Fit::Maybe).when(is_there(relative) && !is_there(&self.fixed)),
        }
    }

    fn may_hold_as_written(&self, target: &Target, access: Access, disk: &Disk) -> Fit {
        let Some(anchor) = self.anchor(disk).filter(|_| target.zone != Zone::Remote) else { return Fit::No };
        let pairs = [&anchor.path, &anchor.spelled].map(|ours| [(ours, &target.path), (ours, &target.spelled)]);
        let wild: Vec<String> = self.wild.iter().map(|name| name.to_lowercase()).collect();
        let overlaps = pairs.as_flattened().iter().map(|(ours, theirs)| {
            let fixed = ours.to_lowercase();
            let wanted: Vec<&str> = components(&fixed).chain(wild.iter().map(String::as_str)).collect();
            overlap(&wanted, &theirs.to_lowercase(), |wanted, name| {
                let skips_hidden = wanted.starts_with('.') && name.starts_with(['*', '?']);
                Fit::of(wanted, name, target.pattern).when(!(target.pattern && skips_hidden))
            })
        });
        let (inside, above) = overlaps.fold((Fit::No, Fit::No), |best, it| (best.0.max(it.0), best.1.max(it.1)));
        if inside == Fit::Sure || target.zone == Zone::Unknown {
            return inside.max(Fit::Blind);
        }
        // A pattern, or a walk through a folder, finds only what is there. Without the workspace, nothing is known.
        let is_there = |path: &str| disk.kind(path).is_some() || disk.kind(&disk.roots.workspace).is_none();
        let is_folder = match disk.kind(&target.path) {
            Some(kind) => kind == FileKind::Directory,
            None => !file_name(&target.path).trim_start_matches('.').contains('.'),
        };
        let reaches_down = target.pattern && components(&target.path).any(|name| name == "**");
        let above = match access {
            Access::Write { tree: true } | Access::Discard if is_folder => return inside.max(above.min(Fit::Maybe)),
            _ if reaches_down => above.min(Fit::Maybe),
            _ if !is_folder || !target.pattern && !is_there(&target.path) => Fit::No,
            Access::Delete { tree: true } | Access::Permissions { tree: true } if self.wild.is_empty() => above,
            Access::Read { tree: true } | Access::Delete { tree: true } | Access::Permissions { tree: true } => {
                above.min(Fit::Maybe)
            }
            _ => Fit::No,
        };
        let is_kept = |file: &str| {
            let fixed = anchor.path.to_lowercase();
            let wanted: Vec<&str> = components(&fixed).chain(wild.iter().map(String::as_str)).collect();
            overlap(&wanted, &file.to_lowercase(), |wanted, name| Fit::of(wanted, name, false)).0 != Fit::No
        };
        let is_left_out = above != Fit::No && disk.search_skips(target, &anchor, is_kept);
        inside.when(!target.pattern || is_there(&anchor.path)).max(above.when(is_there(&anchor.path) && !is_left_out))
    }

    /// For an allow rule: by where the path really leads.
    pub fn surely_holds(&self, target: &Target, disk: &Disk) -> bool {
        let Some(anchor) = self.anchor(disk) else { return false };
        // The agent can make a link in the workspace or the temp folder, and that must not move the rule.
        let mut own_folders = disk.roots.temp.iter().chain([&disk.roots.workspace]);
        let is_movable = own_folders.any(|folder| below(&anchor.spelled, folder).is_some());
        let fixed = if is_movable { &anchor.spelled } else { &anchor.path };
        let wanted: Vec<&str> = components(fixed).chain(self.wild.iter().map(String::as_str)).collect();
        !matches!(target.zone, Zone::Unknown | Zone::Remote)
            && overlap(&wanted, &target.path, |wanted, name| Fit::Sure.when(is_like(wanted, name))).0 == Fit::Sure
    }
}

/// Whether the access changes a file that exists: by a link, by a pattern, or with a folder that holds it.
pub fn changes_file(target: &Target, access: Access, file: &str, disk: &Disk) -> bool {
    if disk.remote || matches!(access, Access::Read { .. } | Access::Project | Access::Enter | Access::MakeFolder) {
        return false;
    }
    let takes_all =
        matches!(access, Access::Delete { tree: true } | Access::Permissions { tree: true } | Access::Discard);
    let spelled = disk.absolute(None, file);
    [disk.real(&spelled), spelled].iter().any(|file| match target.path.split_once("/**") {
        _ if !target.may_reach(file) => false,
        Some((folder, _)) => {
            let mut names =
                components(below(file, folder).unwrap_or(file)).rev().take(if takes_all { usize::MAX } else { 1 });
            names.any(|name| wildcard::matches(file_name(&target.path), name))
        }
        None => takes_all || components(&target.path).count() == components(file).count(),
    })
}

/// How well `path` fits as the place or something in it, and how well as a folder above the place.
fn overlap(wanted: &[&str], path: &str, fit: impl Fn(&str, &str) -> Fit) -> (Fit, Fit) {
    // How well the names so far fit the first 0, 1, 2… of the wanted names.
    let mut reached = vec![Fit::No; wanted.len() + 1];
    reached.iter_mut().take(1).for_each(|start| *start = Fit::Sure);
    let mut inside = Fit::No;
    let mut names = components(path);
    loop {
        let mut skipping = Fit::No;
        for (index, here) in reached.iter_mut().enumerate() {
            *here = skipping.max(*here);
            skipping = here.when(wanted.get(index) == Some(&"**"));
        }
        inside = inside.max(reached.last().copied().unwrap_or(Fit::No));
        // Whatever follows a name that spans folders may lie anywhere below.
        let Some(name) = names.next().filter(|name| *name != "**" && !name.contains(UNKNOWN)) else {
            return (inside, Fit::best(reached));
        };
        let mut carried = Fit::No;
        for (index, here) in reached.iter_mut().enumerate() {
            let (stays, moves) = match wanted.get(index) {
                Some(&"**") => (*here, Fit::No),
                Some(wanted) if *here != Fit::No => (Fit::No, fit(wanted, name).min(*here)),
                _ => (Fit::No, Fit::No),
            };
            *here = stays.max(std::mem::replace(&mut carried, moves));
        }
    }
}
