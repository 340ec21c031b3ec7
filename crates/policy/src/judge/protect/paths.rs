//! Whether one access changes a protected path. Letter case is ignored, as some disks ignore it.

use warrant_shell::Span;

use super::{Glob, ProtectJudge};
use crate::disk::{Access, Reach, Target, below, components, fold, reach};
use crate::value::NAME;
use crate::wildcard::{has_wildcard, matches};
use crate::{FileKind, Zone, rules};

/// A folder with more entries than this is taken to hold a match.
const MAX_SEARCHED: usize = 4000;

/// What a target means for one glob. Worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hit {
    None,
    Possible,
    Sure,
}

impl ProtectJudge<'_, '_> {
    pub(super) fn check_path(&mut self, target: &Target, access: Access, span: Span) {
        let rule = match self.hit(target, access) {
            Hit::None => return,
            Hit::Possible => &rules::PROTECT_POSSIBLE,
            Hit::Sure => &rules::PROTECT_PATH,
        };
        self.findings.report(rule, &self.in_project(&target.path), span);
    }

    /// A resolved path as the person knows it.
    pub(super) fn in_project(&self, path: &str) -> String {
        match below(path, &self.site.disk.roots.workspace) {
            Some("") => ".".to_owned(),
            Some(relative) => self.site.disk.respelled(relative).into_owned(),
            None => self.site.disk.abbreviate(path),
        }
    }

    pub(super) fn hit(&self, target: &Target, access: Access) -> Hit {
        match (access, target.zone) {
            (Access::Read { .. } | Access::Project | Access::Enter, _) | (_, Zone::Remote) => return Hit::None,
            _ if self.site.disk.remote => return Hit::None,
            (Access::MakeFolder, Zone::Unknown) => return Hit::None,
            (Access::MakeFolder, _) if self.site.disk.is_directory(&target.path) => return Hit::None,
            // A project's own scripts compute their paths, and asking at every build would teach people to say yes.
            (_, Zone::Unknown) => return if self.site.only_danger { Hit::None } else { Hit::Possible },
            _ => {}
        }
        let mut spellings = vec![target.path.clone(), target.spelled.clone()];
        // The file tools take `..` out of the text before they follow links. Deleting a link spares what it leads to.
        let (folder, name) = target.spelled.rsplit_once('/').unwrap_or_default();
        spellings.push(format!("{}/{name}", self.site.disk.real(&format!("{folder}/")).trim_end_matches('/')));
        if !matches!(access, Access::Delete { .. }) {
            spellings.push(self.site.disk.real(&target.spelled));
        }
        spellings.sort();
        spellings.dedup();

        let mut worst = Hit::None;
        for glob in &self.protection.globs {
            let written = self.site.disk.absolute(Some(&self.site.disk.roots.workspace), &format!("./{}", glob.root));
            let real = self.site.disk.real(&written);
            let is_linked = !components(&real).eq(components(&written));
            for root in std::iter::once(&real).chain(is_linked.then_some(&written)) {
                for path in &spellings {
                    worst = worst.max(self.hit_of_glob(glob, root, &spelled_as(target, path), access));
                }
            }
        }
        worst
    }

    fn hit_of_glob(&self, glob: &Glob, root: &str, target: &Target, access: Access) -> Hit {
        let names: Vec<String> = components(&target.spelled).map(str::to_owned).collect();
        let depth = components(root).count();
        let roams = target.pattern && names.iter().take(depth).any(|name| name == "**");
        let inside = names.get(depth..).unwrap_or_default();
        match reach(&target.spelled, target.pattern, &fold(root)) {
            Reach::Apart => return Hit::None,
            Reach::Inside if !inside.is_empty() && glob.matches(inside) => return Hit::Sure,
            _ if access == Access::MakeFolder => return Hit::None,
            Reach::Inside if glob.rest.is_empty() => return Hit::Sure,
            // The root, or a folder above it.
            _ if inside.is_empty() && !roams => return Hit::Possible,
            _ => {}
        }
        let may_hit = !roams && self.may_create(glob, inside, target, access)
            || (target.pattern || self.site.disk.kind(&target.path) == Some(FileKind::Directory))
                && self.finds_match(glob, root, &names);
        if may_hit { Hit::Possible } else { Hit::None }
    }

    /// Whether a write can put a match where none is yet: a copy of many files, or of a folder.
    fn may_create(&self, glob: &Glob, inside: &[String], target: &Target, access: Access) -> bool {
        let (Access::Write { tree }, Some((name, folders))) = (access, inside.split_last()) else { return false };
        if target.pattern {
            let may_be_named = glob.rest.last().is_some_and(|last| may_share_a_name(name, last));
            return may_be_named && !folders.iter().any(|it| it == "**") && glob.may_match_below(folders);
        }
        let may_be_folder =
            self.site.disk.kind(&target.path).map_or(!name.contains('.'), |it| it == FileKind::Directory);
        tree && may_be_folder && glob.may_match_below(inside) && !self.site.disk.is_scratch(target)
    }

    /// Whether something on the disk matches the glob, and is named by `pattern` or lies in a folder that is.
    fn finds_match(&self, glob: &Glob, root: &str, pattern: &[String]) -> bool {
        let depth = components(root).count();
        let (mut pending, mut budget) = (vec![root.to_owned()], MAX_SEARCHED);
        while let Some(path) = pending.pop() {
            let names: Vec<String> = components(&path).map(fold).collect();
            let inside = names.get(depth..).unwrap_or_default();
            let (reach, kind) = (fit(pattern, &names), self.site.disk.kind(&path));
            if reach == Reach::Inside && kind.is_some() && glob.matches(inside) {
                return true;
            }
            let may_match = glob.matches(inside) || glob.may_match_below(inside);
            if reach != Reach::Apart && kind == Some(FileKind::Directory) && may_match {
                let entries = self.site.disk.first_names(&path, budget);
                budget -= entries.len().min(budget);
                if budget == 0 {
                    return true;
                }
                pending.extend(entries.iter().filter(|name| *name != ".git").map(|name| format!("{path}/{name}")));
            }
        }
        false
    }
}

/// The target by one of its paths. `spelled` is that path with its case folded, with a wildcard for what is not known.
fn spelled_as(target: &Target, path: &str) -> Target {
    let spelled = fold(path).replace("…*", "*").replace(NAME, "*");
    Target { pattern: target.pattern || path.contains(NAME), path: path.to_owned(), spelled, ..target.clone() }
}

/// How the path `names` stands to what `pattern` names. A wildcard may match a leading dot, as it does in `find`.
fn fit(pattern: &[String], names: &[String]) -> Reach {
    match (pattern.split_first(), names.split_first()) {
        (None, _) => Reach::Inside,
        (Some(_), None) => Reach::Holds,
        // Only the last name is held against what lies at any depth, so no pattern takes long.
        (Some((first, rest)), Some(_)) if first == "**" => {
            let is_named = rest.last().is_none_or(|last| names.iter().any(|name| matches(last, name)));
            if is_named { Reach::Inside } else { Reach::Holds }
        }
        (Some((first, rest)), Some((name, below))) if first == name || matches(first, name) => fit(rest, below),
        _ => Reach::Apart,
    }
}

/// Whether two patterns may match the same name, by the text before their first and after their last wildcard.
fn may_share_a_name(one: &str, other: &str) -> bool {
    const WILD: [char; 6] = ['*', '?', '[', ']', '{', '}'];
    if !has_wildcard(one) && !other.contains('{') {
        return matches(other, one);
    }
    let [head, other_head] = [one, other].map(|pattern| pattern.split(WILD).next().unwrap_or_default());
    let [tail, other_tail] = [one, other].map(|pattern| pattern.rsplit(WILD).next().unwrap_or_default());
    (head.starts_with(other_head) || other_head.starts_with(head))
        && (tail.ends_with(other_tail) || other_tail.ends_with(tail))
}
