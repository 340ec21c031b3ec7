//! The rules in force. The files are read at every call, so an edit applies at once, and parsed when they change.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use warrant_policy::{Author, Host, Rules};

use super::RuleFile;
use super::file::FileText;
use super::history::{ObservedFile, RemovalHistory};
use super::source::Source;

/// Under `$DSH_HOME`: each file as it last was without a problem, and a project's [`RemovalHistory`], so that a restart lifts
/// no rule.
const COPIES: &str = "warrant/last-good-rules";

#[derive(Debug)]
pub struct RuleBook {
    host: &'static Host,
    home: String,
    dsh_home: PathBuf,
    keeps_copies: bool,
    seen: RefCell<HashMap<Source, Seen>>,
    /// A call that can change files is running, so a change that is seen now may be its doing.
    pub(crate) is_agent_at_work: Cell<bool>,
    /// For each workspace, what the user was last told of its rules.
    pub(crate) told: HashMap<String, Vec<String>>,
    /// What could not be stored, until the user is told.
    pub(crate) failures: RefCell<Vec<String>>,
}

#[derive(Debug)]
struct Seen {
    /// `None` for a file that was not there.
    content: Option<FileText>,
    /// The stored history, which another process may change.
    stored: Option<Vec<u8>>,
    history: RemovalHistory,
    in_force: Rules,
}

impl RuleBook {
    /// It writes nothing, short of [`Self::accept`].
    pub fn new(host: &'static Host, home: &str, dsh_home: &str) -> Self {
        let (seen, is_agent_at_work, told, failures) = Default::default();
        Self {
            host,
            home: home.to_owned(),
            dsh_home: dsh_home.into(),
            keeps_copies: false,
            seen,
            is_agent_at_work,
            told,
            failures,
        }
    }

    pub(crate) fn keeping_copies(self) -> Self {
        Self { keeps_copies: true, ..self }
    }

    /// Where the user's file and the workspace's would be, and each file above the workspace that gives it rules.
    pub fn paths(&self, workspace: &str) -> Vec<(PathBuf, Author)> {
        let counts = |it: &Source| !it.is_above_workspace() || self.of(std::slice::from_ref(it)) != Rules::default();
        self.sources(workspace).into_iter().filter(counts).map(|it| (it.path.clone(), it.author())).collect()
    }

    /// For a [`Context`](crate::Context). A broken file gives a fault, and its last good deny and ask rules too.
    pub fn in_force(&self, workspace: &str) -> Rules {
        self.of(&self.sources(workspace))
    }

    pub fn of_project(&self, workspace: &str) -> Rules {
        self.of(&Source::of_projects(self.host, workspace))
    }

    /// Takes the project's files as they are now, which lifts the rules that they have lost.
    pub fn accept(&self, workspace: &str) -> io::Result<()> {
        for source in Source::of_projects(self.host, workspace) {
            if self.of(std::slice::from_ref(&source)).removed().next().is_some() || self.is_history_damaged(&source) {
                let content = source.content();
                let history = RemovalHistory::starting_at(
                    source.project(),
                    self.host.project_rules,
                    content.as_ref().map(|it| &*it.text),
                );
                self.store_history(&source, &history)?;
                self.store_copy(&source, content.as_ref().map(|it| (it, self.parse(&source, it))).as_ref())?;
            }
        }
        Ok(())
    }

    fn sources(&self, workspace: &str) -> Vec<Source> {
        std::iter::once(Source::of_user(&self.dsh_home)).chain(Source::of_projects(self.host, workspace)).collect()
    }

    fn of(&self, sources: &[Source]) -> Rules {
        let (mut rules, mut seen) = (Rules::default(), self.seen.borrow_mut());
        for source in sources {
            let (content, stored, before) = (source.content(), self.stored_history(source), seen.get(source));
            if before.is_none_or(|before| before.content != content || before.stored != stored) {
                let now = self.load(source, content, stored, before);
                seen.insert(source.clone(), now);
            }
            seen.get(source).into_iter().for_each(|file| rules.extend(&file.in_force));
        }
        rules
    }

    fn load(
        &self,
        source: &Source,
        content: Option<FileText>,
        mut stored: Option<Vec<u8>>,
        before: Option<&Seen>,
    ) -> Seen {
        let file = content.as_ref().map(|content| (content, self.parse(source, content)));
        let mut in_force = file.as_ref().map(|(_, file)| file.rules.clone()).unwrap_or_default();
        let last_good = fs::read_to_string(self.copy_of(source, "toml")).ok();
        let parse = |text: &str| self.parse(source, &FileText::of(text)).rules;

        // What this process knows is newer than what is stored, if storing it failed.
        let known = before.filter(|before| before.stored == stored).map(|before| before.history.clone());
        let read = stored.as_deref().map_or(Ok(RemovalHistory::default()), serde_json::from_slice);
        let mut history = known.or_else(|| read.as_ref().ok().cloned()).unwrap_or_default();
        if source.author() == Author::Project {
            let now = ObservedFile {
                project: source.project(),
                name: self.host.project_rules,
                text: content.as_ref().map(|content| &*content.text),
                rules: &in_force,
                last_good: last_good.as_deref(),
                may_be_agents: self.is_agent_at_work.get(),
            };
            history.follow(&now, parse);
        }

        if let Ok(read) = read.as_ref()
            && self.keeps_copies
        {
            // The copy gives way only once the history has what it loses.
            let written = (history != *read).then(|| self.store_history(source, &history)).transpose();
            let kept = written.and_then(|written| {
                stored = written.or(stored.take());
                self.store_copy(source, file.as_ref())
            });
            if let Err(error) = kept.map_err(|error| error.to_string()) {
                let problem =
                    format!("no copy of {} can be kept, so a restart may lift its rules", source.path.display());
                self.failures.borrow_mut().extend(content.is_some().then(|| format!("{problem}: {error}.")));
            }
        }

        if file.is_some_and(|(_, file)| !file.problems.is_empty()) {
            last_good.iter().for_each(|text| in_force.fall_back_on(&parse(text)));
            before.iter().for_each(|before| in_force.fall_back_on(&before.in_force.clone().starting_above(0)));
        }
        history.restore(&mut in_force, parse);
        if read.is_err() {
            let fault =
                "the record of its earlier rules is damaged; check the file, and run `dsh-warrant rules accept`";
            let path = source.path.to_string_lossy();
            in_force = in_force.with_unread_part(Author::Project, fault.to_owned()).kept_in(&path);
            in_force = in_force.broken(format!("{path}: {fault}"));
        }
        Seen { content, stored, history, in_force: in_force.starting_above(source.levels.unwrap_or(0)) }
    }

    fn parse(&self, source: &Source, content: &FileText) -> RuleFile {
        RuleFile::parse(&source.path, content, source.author(), self.host, &self.home)
    }

    fn copy_of(&self, source: &Source, extension: &str) -> PathBuf {
        let name = hex::encode(Sha256::digest(source.path.as_os_str().as_encoded_bytes()));
        self.dsh_home.join(COPIES).join(name).with_extension(extension)
    }

    fn stored_history(&self, source: &Source) -> Option<Vec<u8>> {
        source.levels.and_then(|_| fs::read(self.copy_of(source, "json")).ok())
    }

    fn is_history_damaged(&self, source: &Source) -> bool {
        self.stored_history(source).is_some_and(|stored| serde_json::from_slice::<RemovalHistory>(&stored).is_err())
    }

    /// Returns what it wrote.
    fn store_history(&self, source: &Source, history: &RemovalHistory) -> io::Result<Vec<u8>> {
        let json = serde_json::to_vec(history)?;
        replace(&self.copy_of(source, "json"), &json).map(|()| json)
    }

    /// A broken file leaves the copy as it is.
    fn store_copy(&self, source: &Source, file: Option<&(&FileText, RuleFile)>) -> io::Result<()> {
        let copy = self.copy_of(source, "toml");
        match file {
            Some((content, file)) if file.problems.is_empty() => replace(&copy, content.text.as_bytes()),
            Some(_) => Ok(()),
            None => fs::remove_file(copy)
                .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) }),
        }
    }
}

/// Another process never sees half of the content.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path.parent().unwrap_or(path))?;
    let draft = path.with_extension(std::process::id().to_string());
    fs::write(&draft, content)?;
    fs::rename(draft, path)
}
