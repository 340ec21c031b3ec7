//! Turns places and hidden paths into the arguments of a sandbox runner. Nothing here touches the disk.
//!
//! The host builds a command line: `runner profile… -- command…`. [`Runner::bound`] adds to its profile.

mod bwrap;
mod landlock;
mod seatbelt;

use std::path::Path;

/// Every path is absolute, has no link in it, and exists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// Besides what the host's profile makes writable.
    pub writable: Vec<String>,
    /// Paths in `/tmp` that stay in sight, read-only, where the runner replaces that folder.
    pub kept_in_temp: Vec<String>,
    pub read_only: Vec<String>,
    pub hidden: Vec<Hidden>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hidden {
    pub path: String,
    pub is_folder: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Runner {
    Bwrap,
    /// With the path of `warrant-hide`. Without that program nothing is hidden.
    Landlock(Option<String>),
    Seatbelt,
}

impl Runner {
    /// The runner of a command line that the host has built. `None` for one that takes no bounds, such as Windows'.
    pub fn of(command_line: &[String], hider: Option<&str>) -> Option<Self> {
        let (profile, _) = split(command_line)?;
        match Path::new(profile.first()?).file_name()?.to_str()? {
            "bwrap" => Some(Self::Bwrap),
            "landlock-run" => Some(Self::Landlock(hider.map(str::to_owned))),
            "sandbox-exec" if seatbelt::has_text(profile) => Some(Self::Seatbelt),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Bwrap => "bwrap",
            Self::Landlock(_) => "Landlock",
            Self::Seatbelt => "Seatbelt",
        }
    }

    pub fn can_hide(&self) -> bool {
        *self != Self::Landlock(None)
    }

    /// Landlock cannot forbid anything under a folder that it allows.
    pub fn can_keep_read_only(&self) -> bool {
        !matches!(self, Self::Landlock(_))
    }

    /// The host's command line, within these bounds.
    pub fn bound(&self, command_line: &[String], bounds: &Bounds) -> Vec<String> {
        let Some((profile, command)) = split(command_line) else { return command_line.to_vec() };
        let start = match self {
            Self::Bwrap => bwrap::arguments(profile, bounds),
            Self::Landlock(hider) => landlock::arguments(profile, bounds, hider.as_deref()),
            Self::Seatbelt => seatbelt::arguments(profile, bounds),
        };
        start.into_iter().chain(command.iter().cloned()).collect()
    }
}

/// The runner with its profile, and the rest from `--` on.
fn split(command_line: &[String]) -> Option<(&[String], &[String])> {
    command_line.split_at_checked(command_line.iter().position(|word| word == "--")?)
}

fn is_under(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}

/// The first value of each use of a flag.
fn values_of<'p>(profile: &'p [String], flag: &'p str) -> impl Iterator<Item = &'p str> {
    profile.iter().zip(profile.iter().skip(1)).filter(move |(word, _)| *word == flag).map(|(_, value)| value.as_str())
}

/// The folders above a path, nearest first.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    Path::new(path).ancestors().skip(1).filter_map(Path::to_str)
}
