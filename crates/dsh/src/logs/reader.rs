//! One log, from its bytes to its events.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::event::{self, Event, Line};
use super::{NEWEST_VERSION, Problem, json};

/// Twice what the engine takes as a call's arguments.
const MAX_LINE_BYTES: u64 = 8 << 20;
const BUFFER_BYTES: usize = 64 << 10;
const MAX_UNKNOWN_TYPES: usize = 50;
const MAX_TYPE_BYTES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Plain,
    /// Any number of frames.
    Zstd,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub version: u64,
    pub id: String,
    pub cwd: Option<String>,
    /// Of a fork or a child agent.
    pub parent_session: Option<String>,
    origin: Option<String>,
    /// Up to version 1: how many events were copied from the parent.
    seed_length: Option<u64>,
    /// From version 2: an event marks where those end.
    #[serde(default)]
    pub(crate) is_seeded: bool,
}

impl Header {
    /// A session that the user forked has a parent too, but is no child.
    pub fn is_child(&self) -> bool {
        self.origin.as_deref() == Some("subagent")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogEntry {
    pub event: Event,
    /// Milliseconds since the Unix epoch.
    pub time: i64,
    /// It happened in the parent, whose log has it too.
    pub is_inherited: bool,
}

/// The lines that gave no event, though they might have held one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    /// Logs that end in the middle of a write.
    pub torn_tails: u64,
    pub damaged_lines: u64,
    pub oversized_lines: u64,
    /// By type. Once there are too many types, the rest count as `…`.
    pub unknown_events: BTreeMap<String, u64>,
}

impl Skipped {
    fn count_unknown(&mut self, kind: String) {
        let has_room = self.unknown_events.len() < MAX_UNKNOWN_TYPES || self.unknown_events.contains_key(&kind);
        let kind = if has_room && kind.len() <= MAX_TYPE_BYTES { kind } else { "…".to_owned() };
        *self.unknown_events.entry(kind).or_default() += 1;
    }
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "type")]
    kind: String,
    seq: Option<u64>,
    time: Option<f64>,
}

pub struct Reader<'a> {
    pub header: Header,
    lines: Lines<'a>,
    /// The number of the last line that is inherited, where the header does not say.
    pub(crate) inherited_lines: u64,
}

impl std::fmt::Debug for Reader<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Reader").field("header", &self.header).finish_non_exhaustive()
    }
}

impl<'a> Reader<'a> {
    /// Reads the header.
    pub fn new(bytes: impl Read + 'a, packing: Packing) -> Result<Self, Problem> {
        let text: Box<dyn Read> = match packing {
            Packing::Zstd => Box::new(zstd::Decoder::new(bytes)?),
            Packing::Plain => Box::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes)),
        };
        let mut lines = Lines { text: BufReader::with_capacity(BUFFER_BYTES, text), line: Vec::new(), number: 0 };
        lines.advance().map_err(|cause| if is_cut_short(&cause) { Problem::NoHeader } else { cause.into() })?;

        // Nothing else in the header of an unknown version can be relied on.
        let first = json::parse::<Value>(&lines.line).filter(|it| it.get("type").is_some_and(|it| it == "session"));
        let header = match first.as_ref().and_then(|first| Some((first, first.get("version")?))) {
            Some((_, version)) if version.as_u64().is_none_or(|version| version > NEWEST_VERSION) => {
                return Err(Problem::Version(version.to_string()));
            }
            found => found.and_then(|(first, _)| Header::deserialize(first).ok()).ok_or(Problem::NoHeader)?,
        };
        Ok(Self { header, lines, inherited_lines: 0 })
    }

    /// The next event that bears on a decision, or `None` at the end of the log.
    pub fn next(&mut self, skipped: &mut Skipped) -> Result<Option<LogEntry>, Problem> {
        loop {
            match self.lines.advance() {
                Ok(Advance::Line) => {}
                Ok(Advance::Oversized) => skipped.oversized_lines += 1,
                Ok(Advance::End) => return Ok(None),
                Err(cause) if is_cut_short(&cause) => {
                    skipped.torn_tails += 1;
                    return Ok(None);
                }
                Err(cause) => return Err(Problem::Damaged { line: self.lines.number, cause }),
            }
            if let Some(entry) = self.decode(skipped) {
                return Ok(Some(entry));
            }
        }
    }

    /// The number of the line that was read last, from 1.
    pub(crate) fn line(&self) -> u64 {
        self.lines.number
    }

    fn decode(&self, skipped: &mut Skipped) -> Option<LogEntry> {
        let line = &self.lines.line;
        let decoded = json::parse::<Envelope>(line).and_then(|it| Some((event::decode(&it.kind, line)?, it)));
        match decoded {
            Some((Line::Event(event), Envelope { seq, time, .. })) => {
                let is_seed = seq.zip(self.header.seed_length).is_some_and(|(seq, length)| seq < length);
                let is_inherited = is_seed || self.lines.number <= self.inherited_lines;
                return Some(LogEntry { event, time: time.unwrap_or_default() as i64, is_inherited });
            }
            Some((Line::Irrelevant, _)) => {}
            Some((Line::Unknown, envelope)) => skipped.count_unknown(envelope.kind),
            None if line.trim_ascii().is_empty() => {}
            None if line.ends_with(b"\n") => skipped.damaged_lines += 1,
            None => skipped.torn_tails += 1,
        }
        None
    }
}

fn is_cut_short(error: &io::Error) -> bool {
    error.kind() == ErrorKind::UnexpectedEof
}

struct Lines<'a> {
    text: BufReader<Box<dyn Read + 'a>>,
    /// With its line break, if it has one. Empty in place of one that is too long.
    line: Vec<u8>,
    number: u64,
}

enum Advance {
    Line,
    Oversized,
    End,
}

impl Lines<'_> {
    fn advance(&mut self) -> io::Result<Advance> {
        self.line.clear();
        let length = self.text.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)?;
        if length == 0 {
            return Ok(Advance::End);
        }
        self.number += 1;
        if (length as u64) < MAX_LINE_BYTES || self.line.ends_with(b"\n") {
            return Ok(Advance::Line);
        }
        self.line.clear();
        self.text.skip_until(b'\n')?;
        Ok(Advance::Oversized)
    }
}
