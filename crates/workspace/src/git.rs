//! Reads a repository through the `git` program.
//!
//! The agent may have written the repository's config, so nothing in it may name a program that runs: no command
//! used here applies a filter or a diff driver ([`Repository::unfiltered`] turns them off), and [`Repository::command`] turns off the rest.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use bstr::{BString, ByteSlice};

use crate::read_regular;

/// Git waits for ever if one of its files has been replaced by a pipe.
const PATIENCE: Duration = Duration::from_secs(60);
/// While the host's event loop is waiting.
pub const BRIEF_PATIENCE: Duration = Duration::from_millis(90);
/// The same for an answer that is then kept. A large index takes a while to list on a busy machine.
pub const LOOKUP_PATIENCE: Duration = Duration::from_secs(2);
/// These say where the user's own config is. Git's other variables could lead it to another repository.
const KEPT_VARIABLES: [&str; 3] = ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"];
const MAX_POINTER_BYTES: usize = 8 << 10;
const MAX_REFLOG_ENTRIES: &str = "--max-count=1000";

#[derive(Clone, Debug, thiserror::Error)]
#[error("git {command} failed: {problem}")]
pub struct GitError {
    command: &'static str,
    problem: String,
}

/// One file of a commit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Blob {
    pub mode: String,
    pub id: String,
}

impl Blob {
    /// Its id is then that of a commit of the submodule.
    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}

/// A commit's files, by their path in the workspace.
pub type Tree = BTreeMap<BString, Blob>;

/// A repository as seen from a workspace at or below its root.
#[derive(Clone, Debug)]
pub struct Repository {
    root: PathBuf,
    workspace: PathBuf,
    patience: Duration,
    /// Each as `name=value`, over the repository's own.
    settings: Vec<String>,
}

impl Repository {
    /// The nearest one. `workspace` has no links in it.
    pub fn around(workspace: &Path) -> Option<Self> {
        workspace.ancestors().find(|folder| Self::is_root(folder)).map(|root| Self::at(root, workspace))
    }

    pub fn is_root(folder: &Path) -> bool {
        folder.join(".git").is_file() || folder.join(".git/HEAD").exists()
    }

    pub fn at(root: &Path, workspace: &Path) -> Self {
        Self { root: root.to_owned(), workspace: workspace.to_owned(), patience: PATIENCE, settings: Vec::new() }
    }

    pub fn within(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// The same repository with its filters off, for a command that compares files and would run them.
    pub(crate) fn unfiltered(&self) -> Result<Self, GitError> {
        let names = self.output("config", &["-z", "--list", "--name-only"])?;
        let filters = names.split_str("\0").filter(|name| name.starts_with(b"filter."));
        let off =
            filters.map(|name| name.to_str().ok().filter(|name| !name.contains('=')).map(|name| format!("{name}=")));
        let unusable = || GitError { command: "config", problem: "a filter's name cannot be turned off".to_owned() };
        Ok(Self { settings: off.collect::<Option<_>>().ok_or_else(unusable)?, ..self.clone() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    /// The same repository, with paths from its root.
    pub(crate) fn at_root(&self) -> Self {
        Self { workspace: self.root.clone(), ..self.clone() }
    }

    /// The way from the root to the workspace, with `/` after each name.
    pub(crate) fn prefix(&self) -> Vec<u8> {
        let names = self.workspace.strip_prefix(&self.root).into_iter().flatten();
        names.flat_map(|name| name.as_encoded_bytes().iter().chain(b"/")).copied().collect()
    }

    /// `info/exclude`, which all worktrees of a repository share.
    pub fn exclude_file(&self) -> PathBuf {
        self.common_folder().join("info/exclude")
    }

    /// The folder that holds the objects and the refs. It is `.git`, except in a linked worktree or a submodule.
    pub fn common_folder(&self) -> PathBuf {
        let own = self.own_folder();
        pointer(&own.join("commondir"), "").unwrap_or(own)
    }

    /// The folder that holds this worktree's `HEAD` and index.
    pub(crate) fn own_folder(&self) -> PathBuf {
        let entry = self.root.join(".git");
        pointer(&entry, "gitdir:").unwrap_or(entry)
    }

    /// The paths in the index that are at or below `path`.
    pub fn tracked(&self, path: &str) -> Result<Vec<BString>, GitError> {
        self.paths("ls-files", &["-z", "--recurse-submodules", "--", path])
    }

    pub(crate) fn paths(&self, name: &'static str, arguments: &[&str]) -> Result<Vec<BString>, GitError> {
        let listing = self.output(name, arguments)?;
        Ok(listing.split_str("\0").filter(|path| !path.is_empty()).map(BString::from).collect())
    }

    /// What each local and remote-tracking branch points at, by full name.
    pub fn branches(&self) -> Result<BTreeMap<String, String>, GitError> {
        let arguments = ["--format=%(refname) %(objectname)", "refs/heads", "refs/remotes"];
        let listing = self.output("for-each-ref", &arguments)?;
        let listing = listing.to_str_lossy();
        Ok(listing.lines().filter_map(|line| line.split_once(' ')).map(|(name, id)| (name.into(), id.into())).collect())
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<String>, GitError> {
        let id = self.output("rev-list", &["--ignore-missing", "--max-count=1", "HEAD", "--"])?;
        Ok(Some(id.trim().to_str_lossy().into_owned()).filter(|id| !id.is_empty()))
    }

    /// Where a ref has pointed and why, newest first.
    pub fn reflog(&self, name: &str) -> Result<Vec<(String, String)>, GitError> {
        let arguments = ["--walk-reflogs", "--no-show-signature", "--format=%H %gs", MAX_REFLOG_ENTRIES, name, "--"];
        let listing = self.output("log", &arguments)?;
        let listing = listing.to_str_lossy();
        Ok(listing.lines().filter_map(|line| line.split_once(' ')).map(|(id, why)| (id.into(), why.into())).collect())
    }

    pub fn tree(&self, commit: &str) -> Result<Tree, GitError> {
        let listing = self.output("ls-tree", &["-r", "-z", commit])?;
        let entries = listing.split_str("\0").filter_map(|line| {
            let (facts, path) = line.split_once_str("\t")?;
            let mut facts = facts.to_str().ok()?.split(' ');
            let (mode, _kind, id) = (facts.next()?, facts.next()?, facts.next()?);
            Some((path.into(), Blob { mode: mode.to_owned(), id: id.to_owned() }))
        });
        Ok(entries.collect())
    }

    /// The paths that differ between two commits, from the root.
    pub fn differing(&self, from: &str, to: &str) -> Result<Vec<String>, GitError> {
        let arguments = ["-r", "-z", "--name-only", "--no-renames", "--end-of-options", from, to, "--"];
        let listing = self.output("diff-tree", &arguments)?;
        Ok(listing.to_str_lossy().split_terminator('\0').map(str::to_owned).collect())
    }

    /// Streams each object through `digest`, as stored. One that is not here, as in a partial clone, is left out.
    pub fn digests<'id, T>(
        &self,
        ids: &[&'id str],
        digest: impl Fn(&mut dyn Read) -> io::Result<T>,
    ) -> Result<BTreeMap<&'id str, T>, GitError> {
        let input: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
        self.run("cat-file", &["--batch=%(objectsize)", "--buffer"], input.as_bytes(), |output| {
            let mut digests = BTreeMap::new();
            for id in ids {
                let mut header = String::new();
                output.read_line(&mut header)?;
                if let Ok(size) = header.trim_end().parse() {
                    digests.insert(*id, digest(&mut Read::take(&mut *output, size))?);
                    output.skip_until(b'\n')?;
                }
            }
            Ok(digests)
        })
    }

    pub(crate) fn output(&self, name: &'static str, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
        self.output_for(name, arguments, &[])
    }

    pub(crate) fn output_for(&self, name: &'static str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
        self.run(name, arguments, input, |output| {
            let mut bytes = Vec::new();
            output.read_to_end(&mut bytes).map(|_| bytes)
        })
    }

    pub(crate) fn run<T>(
        &self,
        name: &'static str,
        arguments: &[&str],
        input: &[u8],
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T, GitError> {
        let failed = |problem: String| GitError { command: name, problem };
        let started = self.command().and_then(|mut git| git.arg(name).args(arguments).spawn());
        let mut child = started.map_err(|error| failed(error.to_string()))?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(failed("it has no pipes".to_owned()));
        };

        let (value, complaint, timed_out) = thread::scope(|threads| {
            let (running, exited) = mpsc::channel();
            threads.spawn(move || stdin.write_all(input));
            threads.spawn(move || {
                let mut complaint = Vec::new();
                stderr.read_to_end(&mut complaint).ok();
                running.send(complaint)
            });
            let child = &mut child;
            let watchdog = threads.spawn(move || {
                let complaint = exited.recv_timeout(self.patience).ok();
                if complaint.is_none() {
                    child.kill().ok();
                }
                complaint
            });
            let value = read(&mut BufReader::new(stdout));
            let complaint = watchdog.join().ok().flatten();
            let timed_out = complaint.is_none();
            (value, complaint.unwrap_or_default(), timed_out)
        });

        let status = child.wait().map_err(|error| failed(error.to_string()))?;
        if timed_out {
            Err(failed(format!("no answer within {:?}", self.patience)))
        } else if status.success() {
            value.map_err(|error| failed(error.to_string()))
        } else {
            let complaint = complaint.to_str_lossy();
            Err(failed(complaint.lines().next().map_or_else(|| status.to_string(), str::to_owned)))
        }
    }

    fn command(&self) -> io::Result<Command> {
        // `npx` puts the project's own programs first on the path.
        let path = env::var_os("PATH").unwrap_or_default();
        let trusted = env::split_paths(&path).filter(|folder| folder.is_absolute() && !self.holds_programs(folder));
        let path = env::join_paths(trusted).unwrap_or_default();
        // Started by name alone, git would be sought in the workspace if `path` is empty, and the host would be forked.
        let found = which::which_in_global(format!("git{}", env::consts::EXE_SUFFIX), Some(&path));
        let program = found.into_iter().flatten().find(|program| program.is_absolute());
        let mut git = Command::new(program.ok_or_else(|| io::Error::other("git is not on the PATH"))?);
        for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_")) {
            if !KEPT_VARIABLES.iter().any(|kept| name == *kept) {
                git.env_remove(name);
            }
        }
        git.env("PATH", &path)
            // A partial clone would fetch what it lacks, with the transport that its config names.
            .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("GIT_OPTIONAL_LOCKS", "0")])
            .env("GIT_DIR", self.root.join(".git"))
            .env("GIT_WORK_TREE", &self.root)
            .args(["--no-pager", "--no-replace-objects", "--literal-pathspecs"])
            .args(["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"])
            .args(self.settings.iter().flat_map(|setting| ["-c", setting]))
            .current_dir(&self.workspace)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Ok(git)
    }

    fn holds_programs(&self, folder: &Path) -> bool {
        folder.starts_with(&self.workspace) || folder.ends_with("node_modules/.bin")
    }
}

/// The folder that a file names after `prefix`.
fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = read_regular(file, MAX_POINTER_BYTES)?;
    Some(file.parent()?.join(text.strip_prefix(prefix.as_bytes())?.trim_ascii().to_path().ok()?))
}
