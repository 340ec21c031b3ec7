//! The rules in force. The files are read at every call, so an edit applies at once, and parsed when they change.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use warrant_policy::{Author, Rules};

use crate::RuleFile;
use crate::rule_file::{Content, content_of};

/// Under `$DSH_HOME`: each file as it last was without a problem, so that a restart does not lift its rules.
const COPIES: &str = "warrant/last-good-rules";

#[derive(Debug)]
pub struct RuleBook {
    home: String,
    dsh_home: PathBuf,
    keeps_copies: bool,
    /// `None` for a file that was not there.
    seen: RefCell<HashMap<PathBuf, Option<Seen>>>,
}

#[derive(Debug)]
struct Seen {
    content: Content,
    in_force: Rules,
}

impl RuleBook {
    /// It writes nothing.
    pub fn new(home: &str, dsh_home: &str) -> Self {
        Self { home: home.to_owned(), dsh_home: dsh_home.into(), keeps_copies: false, seen: RefCell::default() }
    }

    pub(crate) fn keeping_copies(self) -> Self {
        Self { keeps_copies: true, ..self }
    }

    /// Where the user's file and the project's would be.
    pub fn paths(&self, workspace: &str) -> [(PathBuf, Author); 2] {
        let of_project = Path::new(workspace).join(Rules::PROJECT_FILE);
        [(self.dsh_home.join(Rules::USER_FILE), Author::User), (of_project, Author::Project)]
    }

    /// Those of the two that exist, as they are now.
    pub fn files(&self, workspace: &str) -> Vec<RuleFile> {
        self.paths(workspace).iter().filter_map(|(path, author)| RuleFile::read(path, *author, &self.home)).collect()
    }

    /// For a [`Context`](crate::Context). A broken file gives its last good deny and ask rules, and a fault.
    pub fn in_force(&self, workspace: &str) -> Rules {
        let (mut rules, mut seen) = (Rules::default(), self.seen.borrow_mut());
        for (path, author) in self.paths(workspace) {
            let (content, before) = (content_of(&path), seen.get(&path));
            if before.is_none_or(|before| before.as_ref().map(|it| &it.content) != content.as_ref()) {
                let now = self.load(&path, author, content, before.and_then(Option::as_ref));
                seen.insert(path.clone(), now);
            }
            seen.get(&path).into_iter().flatten().for_each(|file| rules.extend(&file.in_force));
        }
        rules
    }

    fn load(&self, path: &Path, author: Author, content: Option<Content>, before: Option<&Seen>) -> Option<Seen> {
        let name = hex::encode(Sha256::digest(path.as_os_str().as_encoded_bytes()));
        let copy = self.dsh_home.join(COPIES).join(name).with_extension("toml");
        let Some(content) = content else {
            if self.keeps_copies {
                _ = fs::remove_file(copy);
            }
            return None;
        };
        let RuleFile { rules, problems, .. } = RuleFile::parse(path, &content, author, &self.home);
        let mut in_force = rules.kept_in(&path.to_string_lossy());
        match &content {
            // If the copy cannot be written, this process still has the rules in memory.
            Ok(text) if problems.is_empty() => _ = self.keeps_copies.then(|| replace(&copy, text)),
            _ => {
                RuleFile::read(&copy, author, &self.home).iter().for_each(|good| in_force.fall_back_on(&good.rules));
                before.iter().for_each(|before| in_force.fall_back_on(&before.in_force));
            }
        }
        Some(Seen { content, in_force })
    }
}

/// Another process never sees half of the text.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path.parent().unwrap_or(path))?;
    let draft = path.with_extension(std::process::id().to_string());
    fs::write(&draft, text)?;
    fs::rename(draft, path)
}
