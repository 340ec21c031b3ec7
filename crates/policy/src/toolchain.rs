//! What programs keep outside a project. The data is `toolchains.toml`.

use foldhash::HashMap;
use once_cell::sync::Lazy;

/// Each path is a list of alternatives, as in `$PIP_CACHE_DIR | ~/.cache/pip`.
#[derive(Debug, PartialEq, Eq)]
pub struct Toolchain {
    pub name: &'static str,
    /// Each is a program, and optionally its subcommand. `|` separates spellings.
    pub commands: &'static [&'static str],
    pub folders: &'static [&'static str],
    pub files: &'static [&'static str],
    pub credentials: &'static [&'static str],
    pub shares: Shares,
    /// Files, and words of which one of them must hold one. Both are empty if it always applies.
    pub only_if: (&'static [&'static str], &'static [&'static str]),
}

/// The code that may run in a call which sees a toolchain's credentials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shares {
    Nobody,
    /// What its own commands start, such as a package's install script.
    Children,
    /// That, and the project's builds and tests, so that `npm ci && npm test` can use a private registry.
    Project,
}

include!(concat!(env!("OUT_DIR"), "/toolchains.rs"));

/// A toolchain of some program, and the subcommands that it is for. `None` stands for all.
pub type Claim = (&'static Toolchain, Option<&'static str>);

pub fn claims_on(program: &str) -> &'static [Claim] {
    static BY_PROGRAM: Lazy<HashMap<&str, Vec<Claim>>> = Lazy::new(|| {
        let mut claims = HashMap::<_, Vec<_>>::default();
        for toolchain in TOOLCHAINS {
            for mut words in toolchain.commands.iter().map(|command| command.split(' ')) {
                let (programs, subcommands) = (words.next().unwrap_or_default(), words.next());
                programs
                    .split('|')
                    .for_each(|program| claims.entry(program).or_default().push((toolchain, subcommands)));
            }
        }
        claims
    });
    // `pip3.12` is `pip`.
    let unversioned = program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    BY_PROGRAM.get(unversioned).map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Histories, wallets, browsers and other agents, which no command needs, and Windows, where nothing is hidden.
    const UNOWNED: &[&str] = &[
        "*_history", ".bitcoin", ".ethereum/*", ".electrum", ".authinfo", ".local/share/kwalletd", ".passwd-s3fs",
        ".claude*", ".codex/*", ".gemini/*", ".qwen/*", ".kimi*", "*/opencode/*", "*/cursor/*", "*copilot", ".pi/*",
        "*chrom*", "*brave*", "*edge", ".mozilla", "*firefox", "library/cookies", "appdata/*", "ntuser.dat", "_netrc",
    ];

    /// A program whose login is hidden from it stops working.
    #[test]
    fn every_hidden_place_has_an_owner() {
        let owned: Vec<_> = TOOLCHAINS.iter().flat_map(|it| it.credentials).map(|path| path.to_lowercase()).collect();
        let is_owned = |place: &str| owned.iter().any(|path| crate::disk::below(&format!("~/{place}"), path).is_some());
        let orphans = crate::disk::HOME_CREDENTIALS
            .iter()
            .filter(|it| !is_owned(it) && !crate::wildcard::matches_any(UNOWNED, it));
        assert_eq!(orphans.collect::<Vec<_>>(), Vec::<&&str>::new());
    }
}
