//! What the panel shows of a session's work on the disk, and its Undo.
//!
//! On some hosts any local program can call what the page calls. So no diff here holds what the sandbox hides or
//! masking replaces, only a session's own changes are offered, and no undo is forced.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use warrant_authority::task::State;
use warrant_policy::{Context, Cwd, Host, is_dotenv};
use warrant_secrets::{Holds, Known, values_in};
use warrant_snapshots::{ChangeSummary, Plan, Request, Selection, Snapshots, Undone};

use super::diff::{Diff, is_plain_text, may_be_shown};
use crate::secrets::{Survey, Surveys};
use crate::undo::snapshots_in;
use crate::{
    Assessor, Engine, FileChange, FileDiff, Folders, NoDiff, Session, Settings, SurveyJob, TaskBook, ThisMachine,
    UndoBook,
};

/// The files after these are only named.
const MAX_DIFFS: usize = 200;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Debug, Serialize, ts_rs::TS)]
pub struct ChangePreview {
    /// What undoing it would do.
    pub plan: Plan,
    /// What the change did to each of the plan's files, in turn.
    pub diffs: Vec<ShownDiff>,
}

#[derive(Debug, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct ShownReview {
    pub files: Vec<ReviewedFile>,
    /// The files that are no longer as they were submitted.
    pub changed_since: Vec<String>,
}

#[derive(Debug, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct ReviewedFile {
    pub path: String,
    pub in_scope: bool,
    pub diff: ShownDiff,
}

#[derive(Debug, Serialize, ts_rs::TS)]
#[serde(untagged)]
pub enum ShownDiff {
    Diff(Diff),
    None(NoDiff),
}

/// Needs no engine once it is made. Every method blocks, so the host runs them off its event loop.
#[derive(Debug)]
pub struct SessionWork {
    session: String,
    context: Context,
    host: &'static Host,
    folders: Folders,
    settings: Settings,
    snapshots: Arc<Snapshots>,
    surveys: Surveys,
    survey_job: SurveyJob,
}

impl SessionWork {
    pub fn of(engine: &Engine, session: &Session) -> Self {
        let (reader, folders) = (&engine.reader, engine.reader.folders.clone());
        let taken_earlier = || Arc::new(snapshots_in(Path::new(&folders.home), Path::new(&folders.dsh_home), None));
        Self {
            session: session.root.clone(),
            context: session.context(reader.host, &folders, Cwd::Workspace),
            host: reader.host,
            settings: reader.settings.clone(),
            snapshots: engine.snapshotting.snapshots.clone().unwrap_or_else(taken_earlier),
            surveys: reader.surveys.clone(),
            survey_job: engine.survey_job(session),
            folders,
        }
    }

    /// Its calls' changes, and the undos since the first of them. Oldest first.
    pub fn changes(&self) -> Result<Vec<ChangeSummary>> {
        Ok(self.snapshots.changes_of(self.workspace(), &self.session)?)
    }

    pub fn preview(&self, change: i64) -> Result<ChangePreview> {
        let plan = self.snapshots.plan(self.workspace(), &self.request(change)?, true)?;
        let screen = self.screen(&plan.workspace)?;
        // A credential file that the change moved is no longer where the survey looks.
        let withheld = plan.files.iter().filter(|file| !screen.shows(&file.path));
        let moved = Known::new(withheld.flat_map(|file| {
            let name = file.path.rsplit('/').next().unwrap_or_default();
            let holds = if is_dotenv(name) { Holds::Variables } else { Holds::Credentials };
            let texts = file.texts.iter().flatten();
            texts.flat_map(move |text| values_in(&file.path, &String::from_utf8_lossy(text), holds))
        }));
        let diffs = plan.files.iter().enumerate().map(|(index, file)| {
            let texts = file.texts.as_ref().filter(|_| index < MAX_DIFFS);
            match texts.map(|texts| texts.each_ref().map(|bytes| str::from_utf8(bytes))) {
                None if file.path.ends_with('/') => ShownDiff::None(NoDiff::Unavailable),
                None => ShownDiff::None(NoDiff::TooLarge),
                Some(_) if !screen.shows(&file.path) => ShownDiff::None(NoDiff::Credential),
                Some([Ok(after), Ok(before)]) if is_plain_text(after) && is_plain_text(before) => {
                    let [before, after] = [before, after].map(|text| without(&moved, &screen.mask(text)));
                    ShownDiff::Diff(Diff::of_saved(&before, &after))
                }
                Some([Ok(after), Ok(before)]) if !after.contains('\0') && !before.contains('\0') => {
                    ShownDiff::None(NoDiff::Credential)
                }
                Some(_) => ShownDiff::None(NoDiff::Binary),
            }
        });
        Ok(ChangePreview { diffs: diffs.collect(), plan })
    }

    /// `digest` is that of the plan which the person saw.
    pub fn undo(&self, change: i64, digest: &str) -> Result<Undone> {
        let mut book =
            UndoBook::new(Path::new(&self.folders.home), Path::new(&self.folders.dsh_home), self.workspace());
        Ok(book.undo(&self.request(change)?, digest, &format!("dsh-warrant undo {change} (from the panel)"))?)
    }

    pub fn review(&self) -> Result<ShownReview> {
        let mut book = TaskBook::new(Path::new(&self.folders.dsh_home), &self.context.workspace);
        // Reviewing such a task fixes what can be accepted, which is for the reviewer to do.
        if book.status()?.is_some_and(|task| task.state == State::ReviewPending && task.review.submission.is_none()) {
            return Err("an earlier release submitted this task, so only `dsh-warrant task review` shows it".into());
        }
        let (report, screen) = (book.review(self.host)?, self.screen(book.workspace())?);
        let shown = |(index, FileChange { path, in_scope, diff, .. })| {
            let diff = match diff {
                FileDiff::NoDiff(why) => ShownDiff::None(why),
                FileDiff::Diff(_) if index >= MAX_DIFFS => ShownDiff::None(NoDiff::TooLarge),
                FileDiff::Diff(hunks) if screen.shows(&path) && is_plain_text(&hunks) => {
                    ShownDiff::Diff(Diff::of_hunks(&screen.mask(&hunks)))
                }
                FileDiff::Diff(_) => ShownDiff::None(NoDiff::Credential),
            };
            ReviewedFile { path, in_scope, diff }
        };
        let files = report.files.into_iter().enumerate().map(shown).collect();
        Ok(ShownReview { files, changed_since: report.changed_since })
    }

    fn workspace(&self) -> &Path {
        Path::new(&self.context.workspace)
    }

    fn request(&self, change: i64) -> Result<Request> {
        if !self.changes()?.iter().any(|it| it.number == change) {
            return Err(format!("this session has no change {change}").into());
        }
        Ok(Request { selection: Selection::Change(change), paths: Vec::new(), force: false })
    }

    fn screen(&self, root: &str) -> Result<Screen<'_>> {
        self.survey_job.run();
        let (survey, assessor) = (self.surveys.of(&self.context.workspace), Assessor::new(&self.settings)?);
        Ok(Screen { root: root.to_owned(), context: &self.context, survey, assessor })
    }
}

/// Tells what of the disk may reach the page.
struct Screen<'a> {
    /// Where relative paths start.
    root: String,
    context: &'a Context,
    survey: Arc<Survey>,
    assessor: Assessor,
}

impl Screen<'_> {
    fn shows(&self, path: &str) -> bool {
        let path = Path::new(&self.root).join(path);
        !self.survey.credentials.iter().any(|hidden| path.starts_with(&hidden.path))
            && may_be_shown(&path.to_string_lossy(), self.context, &self.assessor, &ThisMachine)
    }

    fn mask(&self, text: &str) -> String {
        without(&self.survey.known, text)
    }
}

/// The usual marker reads like a secret's own line, and would be masked again.
fn without(secrets: &Known, text: &str) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    for (range, _) in secrets.find(text.as_bytes()) {
        masked.extend(text.get(copied..range.start).into_iter().flat_map(|plain| [plain, "***"]));
        copied = copied.max(range.end);
    }
    masked + text.get(copied..).unwrap_or_default()
}
