//! One rules file, as it is on the disk.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use warrant_policy::{Author, Host, Parsed, Rules};
use warrant_workspace::open_regular;

const MAX_BYTES: u64 = 256 << 10;

/// A rules file's text, or as much of it as could be read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct FileText {
    pub text: String,
    /// Why that is not exactly what the file holds.
    problem: Option<String>,
    /// Whole rules may be missing from it.
    is_partial: bool,
}

#[derive(Clone, Debug)]
pub struct RuleFile {
    pub path: PathBuf,
    pub author: Author,
    /// If it has problems, only the deny and ask rules, as far as they can be made out, and marked as broken.
    pub rules: Rules,
    /// How many examples were run.
    pub examples: usize,
    /// Such as "line 3: the rule needs `id`".
    pub problems: Vec<String>,
}

impl RuleFile {
    /// `None` if nothing is at `path`. In its examples, `~` is `home`.
    pub fn read(path: &Path, author: Author, host: &'static Host, home: &str) -> Option<Self> {
        Some(Self::parse(path, &FileText::at(path)?, author, host, home))
    }

    /// Its problems, and the allow rules that can never apply, which do not break it.
    pub fn all_problems(&self, relaxed_rules: &[String]) -> Vec<String> {
        let idle = self.rules.never_applying(relaxed_rules).into_iter().map(|(_, error)| error.to_string());
        self.problems.iter().cloned().chain(idle).collect()
    }

    pub(super) fn parse(path: &Path, content: &FileText, author: Author, host: &'static Host, home: &str) -> Self {
        let Parsed { mut rules, errors, examples, is_blank } = Rules::parse(&content.text, author, host, home);
        let problems: Vec<_> = content.problem.iter().cloned().chain(errors.iter().map(|it| it.to_string())).collect();
        if let Some(problem) = problems.first() {
            if content.is_partial || is_blank {
                rules = rules.with_unread_part(author, problem.clone());
            }
            rules = rules.broken(format!("{}: {problem}", path.display()));
        }
        Self { path: path.to_owned(), author, rules: rules.kept_in(&path.to_string_lossy()), examples, problems }
    }
}

impl FileText {
    /// `None` only if it is certain that nothing is there.
    pub fn at(path: &Path) -> Option<Self> {
        match fs::symlink_metadata(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
            _ => Some(Self::read(path).unwrap_or_else(|error| Self::lacking(format!("it cannot be read: {error}")))),
        }
    }

    pub fn of(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub fn decode(file: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        let size = file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
        if size as u64 > MAX_BYTES {
            let text = text.rsplit_once('\n').map_or("", |(whole_lines, _)| whole_lines).to_owned();
            return Ok(Self { text, ..Self::lacking(format!("it is over the limit of {} KB", MAX_BYTES >> 10)) });
        }
        let is_bad = |line: &str| is_garbled && line.contains(char::REPLACEMENT_CHARACTER) || line.contains('\0');
        let problem = |index| format!("line {}: it is not UTF-8 text; save the file as UTF-8", index + 1);
        Ok(Self {
            problem: text.lines().position(is_bad).map(problem),
            is_partial: text.contains('\0'),
            text: text.into_owned(),
        })
    }

    fn read(path: &Path) -> io::Result<Self> {
        if !fs::metadata(path)?.is_file() {
            return Ok(Self::lacking("it is not a regular file".to_owned()));
        }
        Self::decode(open_regular(path)?)
    }

    fn lacking(problem: String) -> Self {
        Self { text: String::new(), problem: Some(problem), is_partial: true }
    }
}
