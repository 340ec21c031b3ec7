//! Judges a wholesale discard by what the repository holds: with nothing to lose it is not dangerous, and otherwise its
//! reason names what would go.

use super::new_repositories::NewRepositories;
use crate::disk::{Access, is_disposable};
use crate::read::programs::Invocation;
use crate::sink::{Event, Site};
use crate::value::{NAME, UNKNOWN};
use crate::{Assessment, Files, Reason, listed, rules};

/// With these, git may work on another repository, or on it in another way.
const REDIRECTING_FLAGS: [&str; 5] = ["--git-dir", "--work-tree", "--namespace", "-c", "--config-env"];

/// Each one asks git, on the host's event loop.
const MAX_DISCARDS: usize = 3;

/// What one of git's commands throws away.
#[derive(Default)]
struct Discard {
    folder: String,
    changed: bool,
    untracked: bool,
    ignored: bool,
    stashes: bool,
    /// It moves the branch there.
    moves_to: Option<String>,
}

#[derive(Default)]
pub struct Discards {
    all: Vec<Discard>,
    new_repositories: NewRepositories,
    /// Something was changed since the last program ended.
    is_changing: bool,
    /// Another part of the call changes something, so the repository may hold more by the time of the discard.
    has_company: bool,
}

impl Discards {
    pub fn hear(&mut self, event: Event, site: &Site) {
        self.new_repositories.hear(event, site);
        match event {
            Event::Path { access, .. } => self.is_changing |= !matches!(access, Access::Read { .. }),
            Event::Effect { kind, .. } => self.is_changing |= kind.may_change(),
            Event::Reason { rule, .. } if rule.id == rules::GIT_DISCARD.id => self.is_changing = true,
            Event::Script { .. } | Event::ProjectCode | Event::UnseenCommands => self.has_company = true,
            Event::Enter(_) => self.has_company |= std::mem::take(&mut self.is_changing),
            Event::Program { call, .. } => {
                let was_changing = std::mem::take(&mut self.is_changing);
                let only_fetches = call.title == "git fetch" && call.operands.iter().all(|it| is_plain(&it.text));
                match Discard::of(call, site) {
                    Some(discard) => self.all.push(discard),
                    None => self.has_company |= was_changing && !only_fetches,
                }
            }
            _ => {}
        }
    }

    pub fn conclude(&self, assessment: &mut Assessment, files: &dyn Files) {
        self.new_repositories.conclude(assessment);
        let is_discard = |reason: &Reason| reason.rule == rules::GIT_DISCARD.id;
        if !(1..=MAX_DISCARDS).contains(&self.all.len()) || !assessment.reasons.iter().any(is_discard) {
            return;
        }
        let Some(losses) = self.all.iter().map(|it| it.losses(files)).collect::<Option<Vec<_>>>() else { return };
        let mut losses = losses.concat();
        losses.sort();
        losses.dedup();

        let is_own = |reason: &Reason| is_discard(reason) || reason.rule == rules::GIT_DISCARD_FILES.id;
        let is_alone = !self.has_company && !self.is_changing && assessment.reasons.iter().all(is_own);
        for reason in assessment.reasons.iter_mut().filter(|reason| is_discard(reason)) {
            let Reason { risk, span, subject, .. } = reason.clone();
            if !losses.is_empty() {
                *reason =
                    Reason { risk, span, ..Reason::of(&rules::GIT_DISCARD, format!("{subject}: {}", listed(&losses))) };
                return;
            } else if is_alone {
                *reason = Reason { span, ..Reason::of(&rules::GIT_DISCARD_NOTHING, subject) };
            }
        }
    }
}

impl Discard {
    /// `None` for a command that is no discard, or one whose reach is not known.
    fn of(call: &Invocation, site: &Site) -> Option<Self> {
        let subcommand = call.title.strip_prefix("git ")?;
        let is_exact =
            call.unexplained.is_empty() && call.words.iter().all(|word| !word.text.contains([UNKNOWN, NAME]));
        if is_redirected(call) || !is_exact || site.disk.remote || site.only_danger || call.has("-B -C") {
            return None;
        }
        let operands: Vec<_> = call.operands.iter().map(|operand| operand.text.as_str()).collect();
        // Another commit may have a file where an untracked one is.
        let takes_other_commit =
            call.has("--source") || operands.iter().any(|it| !["HEAD", "@", ".", ":/", "*"].contains(it));
        let tracked = Self { changed: true, untracked: takes_other_commit, ..Self::default() };
        let discard = match (subcommand, operands.as_slice()) {
            ("reset", []) if call.has("--hard") => tracked,
            ("reset", [revision]) if call.has("--hard") && is_plain(revision) => {
                Self { moves_to: Some((*revision).to_owned()), ..tracked }
            }
            ("restore", _) if !call.has("--staged") || call.has("--worktree") => tracked,
            ("checkout", _) if call.has("--force") || operands.iter().any(|it| [".", ":/", "*"].contains(it)) => {
                tracked
            }
            ("switch", _) if call.has("--force") => tracked,
            ("clean", _) => Self { untracked: !call.has("-X"), ignored: call.has("-x -X"), ..Self::default() },
            ("stash clear", _) => Self { stashes: true, ..Self::default() },
            _ => return None,
        };
        let folder = site.cwd.filter(|cwd| !cwd.contains(['*', '?', '[', UNKNOWN, NAME]))?;
        // After a switch, a reset would move another branch than the one that is looked at.
        let moves_other_branch = discard.moves_to.is_some() && !site.disk.switches.is_empty();
        (!moves_other_branch).then(|| Self { folder: site.disk.native(folder).into_owned(), ..discard })
    }

    /// `None` if that is not known.
    fn losses(&self, files: &dyn Files) -> Option<Vec<String>> {
        let mut work = files.unsaved_work(&self.folder)?;
        work.ignored.retain(|path| !is_disposable(path));
        let commits = match &self.moves_to {
            Some(revision) => files.commits_left_behind(&self.folder, revision)?,
            None => 0,
        };
        let lists = [(self.changed, work.changed), (self.untracked, work.untracked), (self.ignored, work.ignored)];
        let mut losses: Vec<_> =
            lists.into_iter().filter(|(is_taken, _)| *is_taken).flat_map(|(_, paths)| paths).collect();
        losses.extend((0..work.stashes).filter(|_| self.stashes).map(|index| format!("stash@{{{index}}}")));
        losses.extend((commits > 0).then(|| format!("HEAD~{commits}..HEAD")));
        Some(losses)
    }
}

pub(super) fn is_redirected(call: &Invocation) -> bool {
    call.flags.iter().any(|flag| REDIRECTING_FLAGS.iter().any(|name| flag.is_named(name)))
}

/// A remote or a revision, and no option, range or refspec.
fn is_plain(word: &str) -> bool {
    !word.starts_with(['-', '^']) && !word.contains([':', ' ', '*', UNKNOWN, NAME]) && !word.contains("..")
}
