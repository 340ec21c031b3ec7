//! How well a rule's text fits text that may be partly unknown.

use crate::value::{NAME, UNKNOWN};
use crate::wildcard;

/// Loosest first, so `min` joins conditions and `max` joins alternatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// Nothing speaks for a match, but the program, path or host is unknown.
    Blind,
    Maybe,
    Sure,
}

impl Fit {
    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::No }
    }

    pub fn best(fits: impl IntoIterator<Item = Self>) -> Self {
        fits.into_iter().max().unwrap_or(Self::No)
    }

    /// `is_pattern` says whether the wildcards in `text` are the shell's.
    pub fn of(wanted: &str, text: &str, is_pattern: bool) -> Self {
        let is_open = |it: char| it == UNKNOWN || it == NAME || is_pattern && "*?[]".contains(it);
        if is_like(wanted, text) {
            return Self::Sure;
        }
        let (Some((head, _)), Some((_, tail))) = (text.split_once(is_open), text.rsplit_once(is_open)) else {
            return Self::No;
        };
        Self::Maybe.when(match wanted.split_once('*').zip(wanted.rsplit_once('*')) {
            // Two patterns have a text in common if their fixed ends agree.
            Some(((start, _), (_, end))) => {
                (start.starts_with(head) || head.starts_with(start)) && (end.ends_with(tail) || tail.ends_with(end))
            }
            None => {
                // A pattern that finds no file is passed on as it is.
                let text = text.replace([UNKNOWN, NAME], "*");
                is_like(&text, wanted) || is_pattern && wildcard::matches(&text, wanted)
            }
        })
    }
}

/// In a rule, `*` is the only wildcard.
pub fn is_like(wanted: &str, text: &str) -> bool {
    if wanted.contains('*') {
        wildcard::matches(&wanted.replace('[', "[[]").replace('?', "[?]"), text)
    } else {
        wanted == text
    }
}
