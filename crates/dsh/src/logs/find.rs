//! Finding the logs under some paths, one for each session.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::source::{Kind, Source};
use super::{Event, Header, LogEntry, Problem, Skipped};

#[derive(Debug, Default)]
pub struct Found {
    /// By the id of their session.
    pub logs: BTreeMap<String, Log>,
    /// Further logs of the same sessions: exports, and what DSH keeps of an earlier format.
    pub copies: u64,
    pub unread: Vec<Unread>,
}

#[derive(Debug)]
pub struct Unread {
    pub name: String,
    pub problem: Problem,
}

#[derive(Debug)]
pub struct Log {
    pub header: Header,
    source: Source,
}

/// A path is a log, an exported ZIP file, or a folder with those at any depth.
pub fn find(paths: &[PathBuf]) -> Found {
    let mut found = Found::default();
    for path in paths {
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() > 0 && Kind::of(entry.path()).is_none() => {}
                Ok(entry) => found.add_file(entry.path()),
                Err(error) => {
                    let name = error.path().unwrap_or(path).display().to_string();
                    // The only other error is a link to a folder that is being read already.
                    found.unread.extend(error.into_io_error().map(|cause| Unread { name, problem: cause.into() }));
                }
            }
        }
    }
    found
}

impl Found {
    fn add_file(&mut self, file: &Path) {
        let sources = match Source::all_in(file) {
            Ok(sources) => sources,
            Err(problem) => return self.unread.push(Unread { name: file.display().to_string(), problem }),
        };
        for source in sources {
            match source.read(|reader| Ok(reader.header)) {
                Ok(header) => self.add(Log { header, source }),
                Err(problem) => self.unread.push(Unread { name: source.name(), problem }),
            }
        }
    }

    /// A log only grows, and only in its newest format, so that copy holds all that the others do.
    fn add(&mut self, log: Log) {
        if let Some(known) = self.logs.get(&log.header.id) {
            self.copies += 1;
            let by_length = || log.last_line(|_| true).cmp(&known.last_line(|_| true));
            if log.header.version.cmp(&known.header.version).then_with(by_length).is_le() {
                return;
            }
        }
        self.logs.insert(log.header.id.clone(), log);
    }
}

impl Log {
    /// Gives each event to `visit`. If that fails, the events before the damage have been given.
    pub fn read(&self, skipped: &mut Skipped, mut visit: impl FnMut(LogEntry)) -> Result<(), Unread> {
        // A fork of a fork inherits a marker too. With none, the log was torn before its own events began.
        let marker = || self.last_line(|event| *event == Event::EndOfInherited).unwrap_or(u64::MAX);
        let inherited_lines = if self.header.is_seeded { marker() } else { 0 };
        let read = self.source.read(|mut reader| {
            reader.inherited_lines = inherited_lines;
            while let Some(entry) = reader.next(skipped)? {
                visit(entry);
            }
            Ok(())
        });
        read.map_err(|problem| Unread { name: self.source.name(), problem })
    }

    /// Damage ends the search, and is reported when the log is read.
    fn last_line(&self, is_wanted: impl Fn(&Event) -> bool) -> Option<u64> {
        let (mut last, mut skipped) = (None, Skipped::default());
        _ = self.source.read(|mut reader| {
            while let Some(entry) = reader.next(&mut skipped)? {
                last = is_wanted(&entry.event).then(|| reader.line()).or(last);
            }
            Ok(())
        });
        last
    }
}
