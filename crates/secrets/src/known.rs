//! A set of secret values, and the search for them.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

pub(crate) const MARKER_START: &str = "[secret:";

/// A shorter value is not kept, as it would match ordinary words.
pub(crate) const MIN_BYTES: usize = 8;

/// The last `MIN_BYTES` of a value hold `STRIDE` runs of this length, one of which starts at a multiple of `STRIDE`
/// wherever the value stands. So the search looks at one place in five, where an automaton would look at each.
const GRAM_BYTES: usize = 4;
const STRIDE: usize = MIN_BYTES - GRAM_BYTES + 1;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Secret {
    /// The file that it was found in.
    pub file: String,
    /// Its variable or key. It has only letters, digits and `_.-`.
    pub name: String,
    pub value: String,
}

impl Secret {
    /// What is shown in its place.
    pub fn marker(&self) -> String {
        format!("{MARKER_START}{}]", self.name)
    }
}

#[derive(Default)]
pub struct Known {
    secrets: Vec<Secret>,
    /// Each gram leads to the secrets that end in it, with where it stands in them.
    by_gram: HashMap<[u8; GRAM_BYTES], Vec<(usize, usize)>>,
}

impl std::fmt::Debug for Known {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} secrets", self.secrets.len())
    }
}

impl Known {
    pub fn new(secrets: impl IntoIterator<Item = Secret>) -> Self {
        let secrets: Vec<_> = secrets.into_iter().filter(|secret| secret.value.len() >= MIN_BYTES).collect();
        let mut by_gram = HashMap::<_, Vec<_>>::default();
        for (index, secret) in secrets.iter().enumerate() {
            let bytes = secret.value.as_bytes();
            for offset in bytes.len() - MIN_BYTES..=bytes.len() - GRAM_BYTES {
                gram_at(bytes, offset)
                    .into_iter()
                    .for_each(|gram| by_gram.entry(gram).or_default().push((index, offset)));
            }
        }
        Self { secrets, by_gram }
    }

    pub fn all(&self) -> &[Secret] {
        &self.secrets
    }

    /// Each secret in the text, in order. Of two that start together the longer comes first.
    pub fn find(&self, text: &[u8]) -> Vec<(Range<usize>, &Secret)> {
        let mut found = Vec::new();
        for at in (0..if self.secrets.is_empty() { 0 } else { text.len() }).step_by(STRIDE) {
            for &(index, offset) in gram_at(text, at).and_then(|gram| self.by_gram.get(&gram)).into_iter().flatten() {
                let Some((start, secret)) = at.checked_sub(offset).zip(self.secrets.get(index)) else { continue };
                let range = start..start + secret.value.len();
                if text.get(range.clone()) == Some(secret.value.as_bytes()) {
                    found.push((range, secret));
                }
            }
        }
        found.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        found
    }

    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.mask_unless(text, |_| false)
    }

    /// A value stays if any of the files that hold it `is_shown`.
    pub fn mask_unless<'t>(&self, text: &'t str, is_shown: impl Fn(&str) -> bool) -> Cow<'t, str> {
        let found = self.find(text.as_bytes());
        let (mut masked, mut copied) = (String::with_capacity(if found.is_empty() { 0 } else { text.len() }), 0);
        for same in found.chunk_by(|(one, _), (other, _)| one == other) {
            let Some((range, secret)) = same.first() else { continue };
            if range.end > copied && !same.iter().any(|(_, secret)| is_shown(&secret.file)) {
                masked.extend([text.get(copied..range.start).unwrap_or_default(), &secret.marker()]);
                copied = range.end;
            }
        }
        if copied == 0 { text.into() } else { (masked + text.get(copied..).unwrap_or_default()).into() }
    }

    /// The first marker in the text that stands for one of these secrets.
    pub fn marker_in(&self, text: &str) -> Option<String> {
        let mut names = text.split(MARKER_START).skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
        names.find_map(|name| self.secrets.iter().find(|secret| secret.name == name)).map(Secret::marker)
    }
}

fn gram_at(bytes: &[u8], at: usize) -> Option<[u8; GRAM_BYTES]> {
    bytes.get(at..)?.first_chunk().copied()
}
