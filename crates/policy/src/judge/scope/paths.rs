//! Changes outside `allowedPaths`.

use warrant_shell::Span;

use super::ScopeJudge;
use crate::disk::{Access, Target, below};
use crate::wildcard::matches_any;
use crate::{FileKind, Zone, rules};

/// Stands for a file at any depth, under names that no glob singles out.
const ANY_DEPTH: &str = "…/…/…/…/…/…";

impl ScopeJudge<'_, '_> {
    pub(super) fn check_path(&mut self, target: &Target, access: Access, span: Span) {
        let tree = match access {
            Access::Read { .. } | Access::Project => return,
            Access::Write { tree } | Access::Delete { tree } | Access::Permissions { tree } => tree,
            Access::Erase | Access::Enter | Access::MakeFolder => false,
            Access::Discard => true,
        };
        if matches_any(&["*/.git/refs/*", "*/.git/packed-refs", "*/.git/head"], &target.path.to_ascii_lowercase())
            && target.zone != Zone::Temp
        {
            self.findings.violation(&rules::GOVERNANCE_DENY_PROTECTED_BRANCH, &target.path, span);
        }
        let roots = self.site.disk.roots;
        let is_beside_workspace = self.scope.height > 0
            && matches!(target.zone, Zone::Outside | Zone::Temp)
            && below(&target.path, &roots.dsh_home).is_none();
        let relative =
            below(&target.path, self.task_folder()).filter(|_| target.zone == Zone::Workspace || is_beside_workspace);
        // A project's own script may format `.` or compute a path, and what it really changes shows in the files.
        let is_vague =
            target.zone == Zone::Unknown || target.path == roots.workspace && matches!(access, Access::Write { .. });
        let is_free = match (target.zone, relative) {
            _ if !self.scope.bounds_paths() || is_vague && self.site.only_danger => true,
            (Zone::Remote, _) => true,
            (Zone::Temp, None) => !((tree || target.pattern) && target.may_reach(self.task_folder())),
            (_, Some(_)) if access == Access::Enter => true,
            (_, Some(folder)) if access == Access::MakeFolder => {
                self.scope.may_hold_allowed(folder, self.site.disk.is_windows())
                    || self.site.disk.is_directory(&target.path)
                    || self.site.disk.is_ignored(&target.path)
            }
            (_, Some(relative)) => self.is_in_scope(relative, tree),
            _ => false,
        };
        if !is_free {
            let named = relative
                .map_or(self.site.disk.abbreviate(&target.path), |it| self.site.disk.respelled(it).into_owned());
            self.findings.violation(
                &rules::GOVERNANCE_DENY_OUT_OF_SCOPE,
                if named.is_empty() { "." } else { &named },
                span,
            );
        }
    }

    /// A pattern or a folder is in scope only if all that it may hold is.
    pub(super) fn is_in_scope(&self, relative: &str, tree: bool) -> bool {
        let absolute = |path: &str| format!("{}/{path}", self.task_folder());
        let allows = |path: &str| self.scope.allows_on(path, self.site.disk.is_windows());
        let is_free = |path: &str| allows(path) || self.site.disk.is_ignored(&absolute(path));
        let mut depths = vec![relative.replace("**/", ""), relative.replace("**", ANY_DEPTH)];
        depths.dedup();
        depths.iter().all(|path| {
            let holds_only_free = || is_free(format!("{path}/{ANY_DEPTH}").trim_start_matches('/'));
            match self.site.disk.kind(absolute(path).trim_end_matches('/')) {
                _ if path.is_empty() => holds_only_free(),
                // Asked by its own name, so that a tracked file in an ignored folder counts.
                Some(FileKind::Directory) => {
                    allows(&format!("{path}/{ANY_DEPTH}")) || self.site.disk.is_ignored(&absolute(path))
                }
                Some(_) => is_free(path),
                None => is_free(path) || (tree || !path.contains('.')) && holds_only_free(),
            }
        })
    }
}
