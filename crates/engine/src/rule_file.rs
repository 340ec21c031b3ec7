//! One rules file, as it is on the disk.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use warrant_policy::{Author, Parsed, Rules};

use crate::machine::open_regular;

const MAX_BYTES: u64 = 256 << 10;

/// A file's text, or why it has none.
pub(crate) type Content = Result<String, String>;

#[derive(Clone, Debug)]
pub struct RuleFile {
    pub path: PathBuf,
    pub author: Author,
    /// If it has problems, only the deny and ask rules that could be read, marked as broken.
    pub rules: Rules,
    /// How many examples were run.
    pub examples: usize,
    /// Such as "line 3: the rule needs `why`".
    pub problems: Vec<String>,
}

impl RuleFile {
    /// `None` if nothing is at `path`. In its examples, `~` is `home`.
    pub fn read(path: &Path, author: Author, home: &str) -> Option<Self> {
        Some(Self::parse(path, &content_of(path)?, author, home))
    }

    pub(crate) fn parse(path: &Path, content: &Content, author: Author, home: &str) -> Self {
        let Parsed { rules, errors, examples } =
            content.as_ref().map(|text| Rules::parse(text, author, home)).unwrap_or_default();
        let problems: Vec<_> =
            content.clone().err().into_iter().chain(errors.iter().map(|it| it.to_string())).collect();
        let rules = match problems.first() {
            Some(problem) => rules.broken(format!("{}: {problem}", path.display())),
            None => rules,
        };
        Self { path: path.to_owned(), author, rules, examples, problems }
    }
}

/// `None` only if it is certain that nothing is there.
pub(crate) fn content_of(path: &Path) -> Option<Content> {
    match fs::symlink_metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
        _ => Some(text_of(path)),
    }
}

fn text_of(path: &Path) -> Content {
    let unreadable = |error: std::io::Error| format!("it cannot be read: {error}");
    if !fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    let mut bytes = Vec::new();
    let size =
        open_regular(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    if size as u64 > MAX_BYTES {
        return Err(format!("it is over the limit of {} KB", MAX_BYTES >> 10));
    }
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    match text.lines().position(|line| is_garbled && line.contains(char::REPLACEMENT_CHARACTER) || line.contains('\0'))
    {
        Some(index) => Err(format!("line {}: it is not UTF-8 text; save the file as UTF-8", index + 1)),
        None => Ok(text.into_owned()),
    }
}
