//! What programs do, as data. `docs/catalogue.md` describes the files.

mod arguments;
mod entry;
mod pairing;
mod program;
mod roles;
mod wrapping;

use std::sync::OnceLock;

pub use arguments::Call;
use entry::Entry;
pub use entry::Role;
pub use program::SOME_PATHS;

use crate::wildcard;

/// An entry, parsed when it is first needed.
struct Listing {
    name: &'static str,
    /// The spellings of each word after the program.
    subcommands: &'static [&'static [&'static str]],
    json: &'static str,
    entry: OnceLock<Entry>,
}

impl Listing {
    const fn new(name: &'static str, subcommands: &'static [&'static [&'static str]], json: &'static str) -> Self {
        Self { name, subcommands, json, entry: OnceLock::new() }
    }

    /// The tests parse every entry. One that still failed would know nothing, and so allow nothing.
    fn entry(&self) -> &Entry {
        self.entry.get_or_init(|| serde_json::from_str(self.json).unwrap_or_default())
    }
}

include!(concat!(env!("OUT_DIR"), "/catalogue.rs"));

/// The entries of one program.
fn listings(program: &str) -> impl Iterator<Item = &'static Listing> + use<> {
    let exact = PROGRAMS.binary_search_by_key(&program, |(name, _)| name).ok().and_then(|index| PROGRAMS.get(index));
    let found = exact.or_else(|| PROGRAM_FAMILIES.iter().find(|(family, _)| wildcard::matches(family, program)));
    found.into_iter().flat_map(|(_, indices)| indices.iter().filter_map(|index| LISTINGS.get(*index)))
}

pub fn knows(program: &str) -> bool {
    listings(program).next().is_some()
}

/// The entry for the program itself, as opposed to its subcommands.
fn root(program: &str) -> Option<&'static Entry> {
    listings(program).find(|listing| listing.subcommands.is_empty()).map(Listing::entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_parses() {
        let faults = LISTINGS.iter().filter_map(|listing| {
            serde_json::from_str::<Entry>(listing.json).err().map(|error| format!("[\"{}\"]: {error}", listing.name))
        });
        assert_eq!(faults.collect::<Vec<_>>(), Vec::<String>::new());
    }

    #[test]
    fn every_program_has_one_entry_of_its_own() {
        let names = PROGRAMS.iter().chain(PROGRAM_FAMILIES).map(|(name, _)| *name);
        let faulty = names.filter(|name| listings(name).filter(|it| it.subcommands.is_empty()).count() != 1);
        assert_eq!(faulty.collect::<Vec<_>>(), Vec::<&str>::new());
    }
}
