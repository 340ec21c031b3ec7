//! Windows paths, in and out of the one spelling that the rest of the policy works in.
//!
//! That spelling is POSIX-like and lowercase: `C:\Users\Dev` is `/c:/users/dev`, and `\\Nas\Work` is `/unc:/nas/work`.
//! It may be read again as a path, since no name on Windows holds a colon.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{below, components};
use crate::value::UNKNOWN;

pub const SHARES: &str = "/unc:";

/// Where Git Bash, Cygwin and WSL show the drives.
const DRIVE_MOUNTS: &[&str] = &["/", "/cygdrive/", "/mnt/"];

const THIS_MACHINE: &[&str] = &["localhost", "127.0.0.1"];

/// Whether `path` starts at a drive or a share.
pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..] | [b'\\', b'\\', ..])
}

/// What a path that does not name its drive starts from.
#[derive(Clone, Copy, Default)]
pub struct Start<'a> {
    pub cwd: Option<&'a str>,
    /// Set in a Unix shell, whose `/` is its own: the folder that it calls `/tmp`.
    pub unix_temp: Option<&'a str>,
}

/// Remembers how each name was first spelled, so that people and the disk get it back that way.
#[derive(Debug, Default)]
pub struct Spellings(Mutex<HashMap<String, String>>);

impl Clone for Spellings {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.known().clone()))
    }
}

impl Spellings {
    fn known(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The absolute path that `typed` names. Windows resolves `..` by the text, before it follows links.
    pub fn inner(&self, typed: &str, start: Start) -> String {
        let text = typed.replace('\\', "/");
        let (root, rest) = split_root(&text, start);
        // After `\\?\` a name is taken to the letter, so it is not the folder that it looks like.
        let is_verbatim = text.starts_with("//?/");
        let mut path = self.fold(&root);
        for name in components(rest) {
            let plain = name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
            if name == ".." && !is_verbatim {
                climb(&mut path, start.unix_temp.is_some());
            } else if plain.is_empty() || is_verbatim && name.ends_with(['.', ' ']) {
                path.extend(['/', UNKNOWN]);
            } else {
                path.extend(["/", &self.fold(plain)]);
            }
        }
        if path.is_empty() { "/".to_owned() } else { path }
    }

    /// Folds the case of each name, and remembers it.
    pub fn fold(&self, path: &str) -> String {
        let folded = fold(path);
        for (key, name) in folded.split('/').zip(path.split('/')).filter(|(key, name)| key != name) {
            self.known().entry(key.to_owned()).or_insert_with(|| name.to_owned());
        }
        folded
    }

    /// The names of an inner path as they were spelled, with `separator` between them.
    pub fn respell(&self, path: &str, separator: &str) -> String {
        let known = self.known();
        path.split('/').map(|name| known.get(name).map_or(name, String::as_str)).collect::<Vec<_>>().join(separator)
    }

    /// An inner path as Windows writes it. One that is on no drive stays as it is.
    pub fn native(&self, path: &str) -> String {
        match (below(path, SHARES), drive(path)) {
            (Some(rest), _) => format!(r"\\{}", self.respell(rest, r"\")),
            (_, Some((letter, rest))) => {
                format!(r"{}:\{}", letter.to_ascii_uppercase(), self.respell(rest.trim_start_matches('/'), r"\"))
            }
            _ => self.respell(path, "/"),
        }
    }
}

/// Lowercase, but for the few letters that NTFS keeps apart from their lowercase, such as the Kelvin sign.
pub fn fold(text: &str) -> String {
    let lower = |letter: char| letter.to_lowercase().next().filter(|lower| lower.to_uppercase().eq([letter]));
    text.chars().map(|letter| lower(letter).unwrap_or(letter)).collect()
}

/// An inner path without its drive.
pub fn on_its_drive(path: &str) -> &str {
    drive(path).map_or(path, |(_, rest)| rest)
}

/// A name such as `PROGRA~1`, which stands for a longer one that the text does not show.
pub fn is_short_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    // `HEAD~1` is git's.
    !stem.starts_with("head~")
        && stem.chars().count() <= 8
        && stem.rsplit_once('~').is_some_and(|(_, digits)| is_number(digits))
}

/// The letter of `/c:/rest`, and `/rest`.
fn drive(path: &str) -> Option<(char, &str)> {
    letter_before(path.strip_prefix('/')?, ":")
}

/// A letter that makes up a whole name together with `suffix`, and what follows that name.
fn letter_before<'t>(text: &'t str, suffix: &str) -> Option<(char, &'t str)> {
    let letter = text.chars().next().filter(char::is_ascii_alphabetic)?;
    let rest = text.get(1..)?.strip_prefix(suffix).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    Some((letter, rest))
}

/// Where `text`, with forward slashes, starts from, and the names that follow.
fn split_root<'t>(text: &'t str, start: Start) -> (String, &'t str) {
    let on = |(letter, rest): (char, &'t str)| (format!("/{letter}:"), rest);
    let unknown = |rest| (format!("/{UNKNOWN}"), rest);
    let shared = |rest: &'t str| {
        // `\\localhost\C$` is the drive itself.
        let local = rest.split_once('/').filter(|(host, _)| THIS_MACHINE.contains(&&*fold(host)));
        local.and_then(|(_, share)| letter_before(share, "$")).map_or((SHARES.to_owned(), rest), on)
    };
    if let Some(rest) = ["//?/", "//./", "/??/"].iter().find_map(|prefix| text.strip_prefix(prefix)) {
        return match (letter_before(rest, ":"), rest.split_once('/')) {
            (Some((letter, "")), _) => (format!("/dev/{letter}:"), ""),
            (Some(found), _) => on(found),
            (_, Some((kind, share))) if kind.eq_ignore_ascii_case("unc") => shared(share),
            (_, Some(_)) => unknown(rest),
            (_, None) => ("/dev".to_owned(), rest),
        };
    }
    if let Some(rest) = text.strip_prefix("//").or(below(text, SHARES)) {
        return shared(rest);
    }
    if let Some(found) = drive(text).or(letter_before(text, ":").filter(|(_, rest)| !rest.is_empty())) {
        return on(found);
    }
    let first = text.split('/').next().unwrap_or_default();
    match (start.unix_temp, start.cwd) {
        _ if text.starts_with(UNKNOWN) => (String::new(), text),
        (None, _) if text.eq_ignore_ascii_case("nul") || text.eq_ignore_ascii_case("nul:") => ("/dev/null".into(), ""),
        // `D:notes` starts from that drive's own directory, and `Env:x` or `HKLM:` is no file at all.
        _ if first.contains(':') && !first.to_ascii_lowercase().ends_with("::$data") => {
            let is_drive = letter_before(text.get(..2).unwrap_or_default(), ":").is_some();
            unknown(if is_drive { text.get(2..).unwrap_or_default() } else { text })
        }
        (Some(temp), _) if text.starts_with('/') => {
            let mounted = DRIVE_MOUNTS.iter().find_map(|mount| letter_before(text.strip_prefix(mount)?, ""));
            let in_temp = below(text, "/tmp").filter(|rest| !components(rest).any(|name| name == ".."));
            mounted.map(on).or(in_temp.map(|rest| (temp.to_owned(), rest))).unwrap_or((String::new(), text))
        }
        (None, Some(cwd)) if text.starts_with('/') => (root_of(cwd).to_owned(), text),
        (_, Some(cwd)) => (cwd.trim_end_matches('/').to_owned(), text),
        (_, None) => unknown(text),
    }
}

/// The drive or share of an inner path.
fn root_of(path: &str) -> &str {
    let names = if below(path, SHARES).is_some() { 3 } else { usize::from(drive(path).is_some()) };
    path.match_indices('/').nth(names).and_then(|(end, _)| path.get(..end)).unwrap_or(path)
}

/// Windows stays at the top of a drive. A Unix shell goes on up, to folders of its own.
fn climb(path: &mut String, is_unix: bool) {
    let is_at_top = root_of(path).len() == path.len();
    if path.rsplit('/').next().is_some_and(|name| name.contains(UNKNOWN) || name == "**") || is_at_top && is_unix {
        path.extend(['/', UNKNOWN]);
    } else if !is_at_top {
        path.truncate(path.rfind('/').unwrap_or(0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn expect(unix_temp: Option<&str>, pairs: &[(&str, &str)]) {
        let (spellings, start) = (Spellings::default(), Start { cwd: Some("/c:/work/app"), unix_temp });
        for (typed, expected) in pairs {
            let inner = spellings.inner(typed, start);
            assert_eq!(inner.replace(UNKNOWN, "…"), *expected, "{typed}");
        }
    }

    #[test]
    fn each_spelling_of_a_path_becomes_one() {
        let same = [
            r"C:\Work\App\a.ts", "c:/work/app/a.ts", r".\A.TS", r"\work\app\a.ts", "/work/app/a.ts", "a.ts. .",
            r"\\?\C:\work\app\a.ts", r"\\.\C:\work\app\a.ts", r"\\LOCALHOST\c$\work\app\a.ts", "a.ts::$DATA",
            r"C:\..\..\work.\app\x\..\a.ts", r".\a.ts:stream", "/c:/work/app/a.ts",
        ];
        expect(None, &same.map(|typed| (typed, "/c:/work/app/a.ts")));
        expect(None, &[(r"\\Nas\Work\..\x", "/unc:/nas/work/x"), (r"\\?\UNC\nas\work\x", "/unc:/nas/work/x")]);
        expect(None, &[("NUL", "/dev/null"), (r"\\.\PhysicalDrive0", "/dev/physicaldrive0"), ("/d/x", "/c:/d/x")]);
    }

    #[test]
    fn what_the_text_does_not_show_is_unknown() {
        let pairs = [
            ("D:notes", "/…/notes"),
            ("D:", "/…"),
            (r"HKLM:\Software", "/…/hklm/software"),
            (r"\\?\C:\work\app.\x", "/c:/work/…/x"),
            (r"\\?\Volume{1}\x", "/…/volume{1}/x"),
            (r".. \x", "/c:/work/app/…/x"),
        ];
        expect(None, &pairs);
    }

    #[test]
    fn a_unix_shell_has_a_root_of_its_own() {
        let pairs = [
            ("/d/Data", "/d:/data"),
            ("/cygdrive/d", "/d:"),
            ("/mnt/d/x", "/d:/x"),
            ("/tmp/x", "/c:/temp/x"),
            ("/dev/null", "/dev/null"),
            ("/work/app", "/work/app"),
            ("../../../d/x", "/c:/…/d/x"),
            ("D:/x", "/d:/x"),
        ];
        expect(Some("/c:/temp"), &pairs);
    }

    #[test]
    fn a_path_is_given_back_as_it_was_spelled() {
        let spellings = Spellings::default();
        for path in [r"C:\Users\Dév\Read Me.TXT", r"\\Nas\Work\a", r"D:\"] {
            assert_eq!(spellings.native(&spellings.inner(path, Start::default())), path);
        }
    }
}
