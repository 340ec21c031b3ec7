//! Where the lines about bindings go: to the host's logger, and to a file.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use warrant_authority::exact::LedgerLine;

use crate::Log;

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// `None` while `log` is off.
    pub file: Option<PathBuf>,
    lines: Log,
    pub warnings: Log,
    /// The last failures that were warned of, so that one that lasts is told once.
    warned: [String; 2],
}

impl Ledger {
    pub fn new(lines: Log, warnings: Log) -> Self {
        Self { lines, warnings, ..Self::default() }
    }

    /// Logs a line that stays true even if the file cannot be written.
    pub fn note(&mut self, event: &LedgerLine) {
        _ = self.append(event);
        self.announce(event);
    }

    pub fn announce(&mut self, event: &LedgerLine) {
        self.lines.write(event.as_str());
    }

    /// Writes to the file only.
    pub fn append(&mut self, event: &LedgerLine) -> Result<(), String> {
        self.write(&format!("[{:.3}] {}\n", jiff::Timestamp::now(), event.as_str()))
    }

    /// Whether the file can be opened.
    pub fn probe(&mut self) -> Result<(), String> {
        self.write("")
    }

    pub fn fail(&mut self, path: &str, problem: &str) {
        self.warn(problem);
        self.note(&LedgerLine::failed(path, problem));
    }

    pub fn warn(&mut self, problem: &str) {
        if !self.warned.iter().any(|told| told == problem) {
            self.warnings.write(&format!("{problem}. Until it works, no exact approval can be given."));
            let [newer, _] = std::mem::take(&mut self.warned);
            self.warned = [problem.to_owned(), newer];
        }
    }

    fn write(&mut self, line: &str) -> Result<(), String> {
        let Some(file) = &self.file else { return Ok(()) };
        let written = append(file, line).map_err(|error| format!("cannot write {}: {error}", file.display()));
        written.inspect_err(|problem| self.warn(problem))
    }
}

/// The file is opened for each line, so it can be rotated or deleted at any time.
fn append(file: &Path, line: &str) -> io::Result<()> {
    let mut options = OpenOptions::new();
    // Opening a pipe would wait for a reader.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let opened = match (options.append(true).create(true).open(file), file.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| options.open(file))
        }
        (opened, _) => opened,
    };
    opened?.write_all(line.as_bytes())
}
