//! What a push would carry. That is each commit on the way, with its files outside the workspace too.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;
use serde::Serialize;
use warrant_workspace::commits::{Commit, CommittedFile};
use warrant_workspace::git::Blob;

use super::changes::read_blob;
use super::held::{Version, held, is_outside};
use super::{ChangeKind, FileChange, FileDiff, Manifest, ManifestError, NoDiff};

const SHORT_ID_DIGITS: usize = 10;

/// One commit since RUN.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct CommitChange {
    pub id: String,
    pub message: String,
    /// A file's diff is empty if the task's own diff ends at this version of it.
    pub files: Vec<FileChange>,
}

impl Manifest {
    /// The paths that were committed since this was taken, with other content than `later` holds.
    pub fn miscommitted(&self, later: &Self, workspace: impl AsRef<Path>) -> Result<Vec<String>, ManifestError> {
        let Some((then, now)) = self.history.as_ref().zip(later.history.as_ref()) else { return Ok(Vec::new()) };
        let repository = then.repository(workspace.as_ref());
        let (first, last) = (then.tree(&repository)?, now.tree(&repository)?);
        let paths = first.keys().chain(last.keys()).filter(|path| first.get(*path) != last.get(*path));
        let committed: BTreeSet<Version> = paths.map(|path| (path, last.get(path))).collect();
        let held = held(&repository, &later.contents, committed.iter().copied())?;
        Ok(committed.difference(&held).map(|(path, _)| path.to_string()).collect())
    }

    /// The commits from this manifest to `shown`, oldest first. `now` has just been taken.
    pub fn commits(
        &self,
        shown: &Self,
        now: &Self,
        workspace: impl AsRef<Path>,
        allows: impl Fn(&str) -> bool,
    ) -> Result<Vec<CommitChange>, ManifestError> {
        let Some(history) = &self.history else { return Ok(Vec::new()) };
        let repository = history.repository(workspace.as_ref());
        let commits = self.commits_to(&Vec::from_iter(shown.head()), &[], now, workspace.as_ref())?;
        let files = || commits.iter().flat_map(|commit| &commit.files);

        let mut in_diff = held(&repository, &now.contents, files().map(version_of))?;
        in_diff.retain(|(path, _)| {
            let [at_run, in_shown, in_now] = [self, shown, now].map(|manifest| manifest.contents.get(*path));
            at_run != in_shown && in_shown == in_now
        });
        let others = files().filter(|file| !in_diff.contains(&version_of(file)));
        let ids: BTreeSet<_> =
            others.flat_map(|file| [&file.before, &file.after]).flatten().map(|it| &*it.id).collect();
        let texts = repository.digests(&Vec::from_iter(ids), read_blob)?;
        let text_of = |blob: &Option<Blob>| match blob {
            None => Ok(Vec::new()),
            Some(blob) if blob.is_submodule() => Ok(format!("Subproject commit {}\n", blob.id).into_bytes()),
            Some(blob) => texts.get(&*blob.id).cloned().unwrap_or(Err(NoDiff::Unavailable)),
        };

        let change_of = |file: &CommittedFile| FileChange {
            path: file.path.to_string(),
            kind: match (&file.before, &file.after) {
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            },
            before: file.before.as_ref().map(kind_of),
            after: file.after.as_ref().map(kind_of),
            in_scope: !is_outside(&file.path) && allows(&file.path.to_str_lossy()),
            diff: match (text_of(&file.before), text_of(&file.after)) {
                _ if in_diff.contains(&version_of(file)) => FileDiff::Diff(String::new()),
                (Ok(old), Ok(new)) => FileDiff::between(&old, &new),
                (Err(why), _) | (_, Err(why)) => FileDiff::NoDiff(why),
            },
            was_dirty: false,
            lost_by: None,
            lost_for_good: false,
        };
        let shown = |Commit { id, message, files }: &Commit| CommitChange {
            id: id.clone(),
            message: message.clone(),
            files: files.iter().map(change_of).collect(),
        };
        Ok(commits.iter().map(shown).collect())
    }

    /// The files, each with its commit, that a push would carry and the review of `submitted` did not show. `now`
    /// has just been taken, and holds what was submitted. With no `pushed`, it looks at `HEAD`.
    ///
    /// The submitted commits may be squashed or reworded, as only their files are compared.
    pub fn unreviewed(
        &self,
        submitted: &Self,
        now: &Self,
        workspace: impl AsRef<Path>,
        pushed: &[PushedRef],
    ) -> Result<Vec<String>, ManifestError> {
        let (Some(history), workspace) = (&self.history, workspace.as_ref()) else { return Ok(Vec::new()) };
        let mut tips: Vec<_> = pushed.iter().filter_map(|it| it.local.as_deref()).collect();
        tips.extend(now.head().filter(|_| pushed.is_empty()));
        let known: Vec<_> = pushed.iter().filter_map(|it| it.remote.as_deref()).chain(submitted.head()).collect();
        let later = self.commits_to(&tips, &known, now, workspace)?;
        if later.is_empty() {
            return Ok(Vec::new());
        }

        let reviewed = self.commits_to(&Vec::from_iter(submitted.head()), &[], now, workspace)?;
        let files = || later.iter().flat_map(|commit| commit.files.iter().map(move |file| (&commit.id, file)));
        let mut seen = held(&history.repository(workspace), &now.contents, files().map(|(_, file)| version_of(file)))?;
        seen.extend(reviewed.iter().flat_map(|commit| &commit.files).map(version_of));
        let unseen = files().filter(|(_, file)| !seen.contains(&version_of(file)));
        Ok(unseen.map(|(id, file)| format!("{} in {id:.SHORT_ID_DIGITS$}", file.path)).collect())
    }

    fn head(&self) -> Option<&str> {
        self.history.as_ref()?.head()
    }

    /// Without those that were there at RUN, or came with a protected branch.
    fn commits_to(
        &self,
        tips: &[&str],
        known: &[&str],
        now: &Self,
        workspace: &Path,
    ) -> Result<Vec<Commit>, ManifestError> {
        let Some((then, now)) = self.history.as_ref().zip(now.history.as_ref()) else { return Ok(Vec::new()) };
        let repository = then.repository(workspace);
        let protected = then.protected_commits(now, &then.moved(&repository, now)?);
        let known: Vec<_> = protected.into_iter().chain(then.head()).chain(known.iter().copied()).collect();
        Ok(repository.commits(tips, &known)?)
    }
}

/// One line of what git gives a pre-push hook.
#[derive(Clone, Debug)]
pub struct PushedRef {
    /// The object that is pushed. `None` if the ref is deleted.
    local: Option<String>,
    /// What the remote has there. `None` for a new ref.
    remote: Option<String>,
}

impl PushedRef {
    /// `<local ref> <local id> <remote ref> <remote id>`. The first is as it was typed, so it may hold spaces.
    pub fn parse(line: &str) -> Option<Self> {
        let id = |text: &str| {
            let is_id = matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
            is_id.then(|| text.contains(|digit| digit != '0').then(|| text.to_owned()))
        };
        let [remote, _, local, _] = line.trim().rsplitn(4, ' ').collect::<Vec<_>>().try_into().ok()?;
        Some(Self { local: id(local)?, remote: id(remote)? })
    }
}

fn version_of(file: &CommittedFile) -> Version<'_> {
    (&file.path, file.after.as_ref())
}

fn kind_of(blob: &Blob) -> &'static str {
    match &*blob.mode {
        _ if blob.is_submodule() => "submodule",
        "100755" => "executable",
        "120000" => "link",
        _ => "file",
    }
}
