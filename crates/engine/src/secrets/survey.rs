//! One look at a workspace and the home folder, for all that takes too long for the host's event loop.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use warrant_policy::bounds::{Credential, Environment, Places};
use warrant_policy::{Context, is_credential_name, is_dotenv};
use warrant_secrets::{Holds, Known, Secret, values_in};
use warrant_workspace::git::{GitError, Repository};
use warrant_workspace::read_regular;

use super::folders::Folders;
use super::locked;
use crate::{Machine, ThisMachine};

const MAX_FILE_BYTES: usize = 4 << 20;
const MAX_FILES_OF_A_LOGIN: usize = 10;
const MAX_FILES_IN_A_PLACE: usize = 100;
const MAX_DEPTH_IN_A_PLACE: usize = 3;
/// Past this, what was not found in a tracked file stays a secret.
const TRACKED_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub known: Arc<Known>,
    pub credentials: Vec<Credential>,
    /// What the patterns of `protect` match, from the workspace.
    pub protected: Vec<String>,
    /// The workspace has more folders than are searched.
    pub is_partial: bool,
}

#[derive(Debug, Default)]
pub(super) struct Surveyor {
    /// Held for as long as a job runs, which is why the result is not in it.
    work: Mutex<Work>,
    newest: Mutex<Arc<Survey>>,
}

impl Surveyor {
    pub fn newest(&self) -> Arc<Survey> {
        Arc::clone(&locked(&self.newest))
    }
}

#[derive(Default)]
struct Work {
    folders: Folders,
    /// Of each file as it was last read.
    stamps: HashMap<PathBuf, String>,
    /// One stays when its file goes, as a copy may be anywhere.
    secrets: BTreeSet<Secret>,
    /// Whether each value was in a tracked file when it was first seen. A later commit does not make it public.
    is_tracked: HashMap<String, bool>,
}

impl std::fmt::Debug for Work {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Work").finish_non_exhaustive()
    }
}

#[derive(Debug)]
pub struct SurveyJob {
    pub(super) surveyor: Arc<Surveyor>,
    pub(super) context: Context,
    pub(super) environment: Arc<Environment>,
    pub(super) collects_values: bool,
}

impl SurveyJob {
    /// Blocks while it reads the disk.
    pub fn run(&self) {
        let mut work = locked(&self.surveyor.work);
        let workspace = Path::new(&self.context.workspace);
        let workspace = workspace.canonicalize().unwrap_or_else(|_| workspace.to_owned());
        let credentials = Places::new(&self.context, &ThisMachine, &self.environment).credentials();
        let found = work.folders.search(&workspace, self.context.protection.as_deref());

        let mut known = Arc::clone(&self.surveyor.newest().known);
        if self.collects_values && work.collect(sources(&workspace, &found.credential_files, &credentials), &workspace)
        {
            known = Arc::new(Known::new(work.secrets.iter().cloned()));
        }
        let survey = Survey { known, credentials, protected: found.protected, is_partial: found.is_partial };
        *locked(&self.surveyor.newest) = Arc::new(survey);
    }
}

/// The secrets of a workspace, for a process that looks only once. What is committed counts too.
pub(crate) fn known_now(context: &Context, environment: &Environment) -> Known {
    let workspace = Path::new(&context.workspace);
    let own = Folders::default().search(workspace, None).credential_files;
    let credentials = Places::new(context, &ThisMachine, environment).credentials();
    Known::new(sources(workspace, &own, &credentials).iter().flat_map(|(path, holds)| secrets_of(path, *holds)))
}

/// The files to take values from: the workspace's `own`, and those of the hidden places.
fn sources(workspace: &Path, own: &[String], credentials: &[Credential]) -> Vec<(PathBuf, Holds)> {
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let holds = |path: &Path, is_credential: bool| match name_of(path) {
        name if is_dotenv(&name) => Holds::Variables,
        name if is_credential_name(&name, false) || is_credential && !name.ends_with("history") => Holds::Credentials,
        _ => Holds::Anything,
    };
    let mut files: Vec<_> = own.iter().map(|path| (workspace.join(path), holds(Path::new(path), false))).collect();
    for place in credentials.iter().filter(|it| !it.is_own).map(|it| Path::new(&it.path)) {
        let found = files_in(place);
        // A large folder is a browser's profile, or the like.
        let is_small = found.len() <= MAX_FILES_OF_A_LOGIN;
        files.extend(found.into_iter().map(|path| (path.clone(), holds(&path, is_small))));
    }
    files
}

impl Work {
    /// Returns whether there is a new secret.
    fn collect(&mut self, files: Vec<(PathBuf, Holds)>, workspace: &Path) -> bool {
        let mut found = Vec::new();
        for (path, holds) in files {
            let stamp = ThisMachine.stamp(&path.to_string_lossy()).unwrap_or_default();
            if self.stamps.get(&path) != Some(&stamp) {
                found.extend(secrets_of(&path, holds));
                self.stamps.insert(path, stamp);
            }
        }
        let new = Known::new(found.iter().filter(|secret| !self.is_tracked.contains_key(&secret.value)).cloned());
        let tracked = RefCell::default();
        if !new.all().is_empty() {
            _ = find_tracked(&new, workspace, &tracked);
        }
        let (tracked, before) = (tracked.into_inner(), self.secrets.len());
        for secret in found {
            if !*self.is_tracked.entry(secret.value.clone()).or_insert(tracked.contains(&secret.value)) {
                self.secrets.insert(secret);
            }
        }
        self.secrets.len() > before
    }
}

fn secrets_of(path: &Path, holds: Holds) -> Vec<Secret> {
    let Some(bytes) = read_regular(path, MAX_FILE_BYTES) else { return Vec::new() };
    // PowerShell saves a `.env` as UTF-16.
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.contains('\0') {
        return Vec::new();
    }
    values_in(&path.to_string_lossy(), &text, holds)
}

/// The path itself, or the files that are nearest to the top of a folder.
fn files_in(place: &Path) -> Vec<PathBuf> {
    let (mut files, mut level) = (Vec::new(), vec![place.to_owned()]);
    for _ in 0..=MAX_DEPTH_IN_A_PLACE {
        let (folders, others): (Vec<_>, Vec<_>) = level.into_iter().partition(|path| path.is_dir());
        files.extend(others);
        let entries = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        level = entries.map(|entry| entry.path()).take(MAX_FILES_IN_A_PLACE.saturating_sub(files.len())).collect();
    }
    files
}

/// Adds those of the values that the last commit holds.
fn find_tracked(values: &Known, workspace: &Path, tracked: &RefCell<HashSet<String>>) -> Result<(), GitError> {
    let Some(repository) = Repository::around(workspace) else { return Ok(()) };
    let repository = repository.within(TRACKED_PATIENCE);
    let tree = repository.tree("HEAD")?;
    let search = |blob: &mut dyn Read| {
        let mut bytes = Vec::new();
        blob.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
        tracked.borrow_mut().extend(values.find(&bytes).into_iter().map(|(_, secret)| secret.value.clone()));
        io::copy(blob, &mut io::sink())
    };
    repository.digests(&tree.values().map(|blob| blob.id.as_str()).collect::<Vec<_>>(), search).map(drop)
}
