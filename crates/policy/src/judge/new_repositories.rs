//! A discard loses nothing in a repository that the call itself has made in the temp folder.

use crate::disk::{Access, Target};
use crate::read::programs::Invocation;
use crate::sink::{Event, Site};
use crate::value::Value;
use crate::{Assessment, Reason, Zone, rules};

/// These leave a repository that shares no branch and no stash with another.
const MAKERS: [&str; 2] = ["git clone", "git init"];

#[derive(Default)]
pub struct NewRepositories {
    /// Folders that the call has deleted, so that what is made there is new.
    deleted: Vec<String>,
    /// The folders that the program being read fills.
    filling: Vec<String>,
    /// New folders, each with whether its refs are its own. Those of a worktree, or of a copy of one, are not.
    filled: Vec<(String, bool)>,
    /// The program being read discards.
    is_discarding: bool,
    /// Some discard is, or may be, in another repository.
    discards_elsewhere: bool,
}

impl NewRepositories {
    pub fn hear(&mut self, event: Event, site: &Site) {
        match event {
            Event::Reason { rule, .. } if rule.id == rules::GIT_DISCARD.id => self.is_discarding = true,
            // `GIT_DIR` and the like choose the repository.
            Event::Reason { rule, .. } => self.discards_elsewhere |= rule.id == rules::SHELL_ENVIRONMENT.id,
            Event::Path { access: Access::Discard, .. } => self.is_discarding = true,
            Event::Path { target, access, .. } if target.zone == Zone::Temp && !target.pattern => match access {
                Access::Delete { tree: true } => self.deleted.push(target.path.clone()),
                Access::Write { tree: true } | Access::MakeFolder => self.filling.push(target.path.clone()),
                _ => {}
            },
            Event::Enter(_) => {
                self.discards_elsewhere |= self.is_discarding;
                self.filling.clear();
            }
            Event::Program { call, .. } => {
                if std::mem::take(&mut self.is_discarding) {
                    self.discards_elsewhere |= !self.holds(call, site);
                }
                let has_own_refs = MAKERS.contains(&&*call.title);
                if (has_own_refs || ["git worktree add", "cp"].contains(&&*call.title)) && is_plain(call) {
                    let mut folders = std::mem::take(&mut self.filling);
                    folders.retain(|folder| self.is_new(folder, site));
                    self.filled.extend(folders.into_iter().map(|folder| (folder, has_own_refs)));
                }
            }
            _ => {}
        }
    }

    pub fn conclude(&self, assessment: &mut Assessment) {
        if self.filled.is_empty() || self.discards_elsewhere || self.is_discarding {
            return;
        }
        for reason in assessment.reasons.iter_mut().filter(|reason| reason.rule == rules::GIT_DISCARD.id) {
            *reason = Reason { span: reason.span, ..Reason::of(&rules::GIT_DISCARD_OWN, reason.subject.clone()) };
        }
    }

    /// If the folder turns out to hold no repository, git takes the one above it.
    fn is_new(&self, folder: &str, site: &Site) -> bool {
        let parent = folder.rsplit_once('/').map(|(parent, _)| parent);
        (!site.disk.was_there(folder) || self.deleted.iter().any(|it| it == folder))
            && site.disk.repository(parent).is_none()
    }

    /// Whether all that the call discards lies in a new folder.
    fn holds(&self, call: &Invocation, site: &Site) -> bool {
        let here = Value::new(".", site.span);
        let (folder, changes_refs) = match (call.title.as_str(), call.operands.as_slice()) {
            ("git worktree remove", [worktree]) => (worktree, false),
            ("git clean" | "git restore", _) => (&here, false),
            ("git checkout" | "git switch", _) => (&here, call.has("-B --force-create")),
            ("git reset", revisions) => (&here, revisions.iter().any(|revision| revision.text != "HEAD")),
            _ => (&here, true),
        };
        let is_filled = |target: &Target| {
            self.filled.iter().any(|(folder, has_own_refs)| *folder == target.path && (*has_own_refs || !changes_refs))
        };
        is_plain(call) && !site.disk.remote && site.targets(folder, true).iter().all(is_filled)
    }
}

fn is_plain(call: &Invocation) -> bool {
    call.unexplained.is_empty() && !super::discards::is_redirected(call) && !call.has("--separate-git-dir --template")
}
