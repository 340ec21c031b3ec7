//! A note of each open task, kept apart from the store so that a task is known without it.
//!
//! A note says only that the task is open. That is enough to hold its workspace while the store cannot say more.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use warrant_store::{Problem, Store, TaskKey, Tasks};

use super::task::{Task, TaskOrigin};

/// Beside the store's folder and not in it, since deleting that folder is one way to lose the store.
const FOLDER: &str = "warrant-tasks";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    pub workspace: String,
    pub task_id: String,
    pub origin: TaskOrigin,
    /// Tells the task from an earlier one with its id.
    started_at: i64,
}

impl Note {
    pub(super) fn of(workspace: &str, task: &Task) -> Self {
        let (workspace, task_id) = (workspace.to_owned(), task.authority.task_id.clone());
        Self { workspace, task_id, origin: task.origin, started_at: task.started_at }
    }

    pub(super) fn is_of(&self, task: &Task) -> bool {
        self.task_id == task.authority.task_id && self.started_at == task.started_at
    }

    /// A note that cannot be read holds the workspace in every profile.
    fn unreadable(workspace: &str) -> Self {
        Self {
            workspace: workspace.to_owned(),
            task_id: "(unreadable)".to_owned(),
            origin: TaskOrigin::Cli,
            started_at: 0,
        }
    }
}

/// One file for each note, in one folder for each workspace. A store in memory has none.
#[derive(Clone, Debug)]
pub(super) struct Notes(Option<PathBuf>);

/// A workspace's tasks, by the store and the notes together.
#[derive(Debug, Default)]
pub(super) struct WorkspaceTasks {
    pub open: Vec<(TaskKey, Task)>,
    /// Noted as open, and not known to the store.
    pub lost: Vec<Note>,
}

impl Notes {
    pub fn beside(store: &Store) -> Self {
        Self(store.dsh_home().map(|home| home.join(FOLDER)))
    }

    /// We never remove the folder, so without it no note was ever written, or all were deleted.
    pub fn is_folder_missing(&self) -> bool {
        self.0.as_ref().is_some_and(|root| !root.exists())
    }

    pub fn of(&self, workspace: &str) -> Vec<Note> {
        let notes = self.folder_of(workspace).map(|folder| read_folder(&folder, workspace));
        notes.into_iter().flatten().map(|(_, note)| note).collect()
    }

    pub fn all(&self) -> Vec<Note> {
        let folders = self.0.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        folders.flat_map(|folder| read_folder(&folder, &folder.to_string_lossy())).map(|(_, note)| note).collect()
    }

    /// Does nothing if the note is there.
    pub fn add(&self, note: &Note) -> io::Result<()> {
        let (Some(root), Some(folder)) = (&self.0, self.folder_of(&note.workspace)) else { return Ok(()) };
        let text = serde_json::to_vec(note)?;
        let path = folder.join(format!("{}.json", short_hash(&text)));
        if fs::read(&path).is_ok_and(|found| found == text) {
            return Ok(());
        }
        // If root made it, its user can still tell which workspaces have no task.
        create_folder(root, 0o711)?;
        create_folder(&folder, 0o700)?;
        // Another process must never see half a note.
        let partial = path.with_extension(format!("{}-partial", std::process::id()));
        let mut file = File::create(&partial)?;
        let written = file.write_all(&text).and_then(|()| file.sync_all()).and_then(|()| fs::rename(&partial, path));
        written.inspect_err(|_| _ = fs::remove_file(&partial))
    }

    /// Covers the tasks that a release without notes began. A failure shows when their workspace is next looked up.
    pub fn add_all_of(&self, store: &Store) {
        for (workspace, task) in store.open_tasks::<Task>().unwrap_or_default() {
            _ = self.add(&Note::of(&workspace, &task));
        }
    }

    pub fn remove(&self, note: &Note) -> io::Result<()> {
        let found = self.folder_of(&note.workspace).map(|folder| read_folder(&folder, &note.workspace));
        found.into_iter().flatten().filter(|(_, it)| it == note).try_for_each(|(path, _)| fs::remove_file(path))
    }

    fn folder_of(&self, workspace: &str) -> Option<PathBuf> {
        self.0.as_ref().map(|root| root.join(short_hash(workspace.as_bytes())))
    }
}

impl WorkspaceTasks {
    /// Read `notes` before the store, so that a task that is closed in between is not taken for lost.
    pub fn among(tasks: &Tasks, notes: &[Note]) -> Result<Self, Problem> {
        let (open, mut lost) = (tasks.open::<Task>()?, Vec::new());
        for note in notes.iter().filter(|note| !open.iter().any(|(_, task)| note.is_of(task))) {
            if !tasks.closed::<Task>(&note.task_id)?.iter().any(|task| note.is_of(task)) {
                lost.push(note.clone());
            }
        }
        Ok(Self { open, lost })
    }

    /// With no store, every task that is noted is lost.
    pub fn read(store: &Store, workspace: &str, notes: &[Note]) -> Result<Self, warrant_store::Error> {
        let found = store.read_tasks(workspace, |tasks| Self::among(tasks, notes).map(Some))?;
        Ok(found.unwrap_or_else(|| Self { open: Vec::new(), lost: notes.to_vec() }))
    }
}

/// The open tasks of every workspace, each with whether the store holds it. It changes nothing.
pub fn open_tasks(dsh_home: &Path) -> Vec<(Note, bool)> {
    let store = Store::at(dsh_home);
    let stored = store.open_tasks::<Task>().unwrap_or_default();
    let is_lost = |note: &Note| {
        !WorkspaceTasks::read(&store, &note.workspace, std::slice::from_ref(note))
            .is_ok_and(|found| found.lost.is_empty())
    };
    let lost = Notes::beside(&store).all().into_iter().filter(is_lost).map(|note| (note, false));
    stored.iter().map(|(workspace, task)| (Note::of(workspace, task), true)).chain(lost).collect()
}

fn read_folder(folder: &Path, workspace: &str) -> Vec<(PathBuf, Note)> {
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Vec::new(),
        Err(_) => return vec![(folder.to_owned(), Note::unreadable(workspace))],
    };
    let paths = entries.flatten().map(|entry| entry.path());
    let read = |path: PathBuf| match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        text => {
            let note = text.ok().and_then(|text| serde_json::from_slice(&text).ok());
            Some((path, note.unwrap_or_else(|| Note::unreadable(workspace))))
        }
    };
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")).filter_map(read).collect()
}

fn create_folder(path: &Path, #[cfg_attr(not(unix), expect(unused))] mode: u32) -> io::Result<()> {
    let mut folder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, mode);
    folder.recursive(true).create(path)
}

fn short_hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes)).chars().take(32).collect()
}
