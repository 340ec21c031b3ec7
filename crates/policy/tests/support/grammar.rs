//! Makes scripts from a grammar, which `bash/grammar.toml` explains.

use std::collections::HashMap;

use proptest::prelude::{Rng, RngExt};

pub struct Grammar(HashMap<String, Vec<String>>);

struct Draft<'r, R> {
    random: &'r mut R,
    /// How many more forms may be chosen freely.
    choices: usize,
    numbers: usize,
}

impl Grammar {
    pub fn parse(text: &str) -> Self {
        Self(toml::from_str(text).unwrap())
    }

    pub fn script(&self, random: &mut impl Rng) -> String {
        let choices = random.random_range(15..70);
        self.expand("script", &mut Draft { random, choices, numbers: 0 })
    }

    fn expand(&self, name: &str, draft: &mut Draft<impl Rng>) -> String {
        if let Some(name) = name.strip_prefix('\'') {
            return format!("'{}'", self.expand(name, draft).replace('\'', r"'\''"));
        }
        let forms = &self.0[name];
        let form = &forms[if draft.choices == 0 { 0 } else { draft.random.random_range(0..forms.len()) }];
        draft.choices = draft.choices.saturating_sub(1);
        draft.numbers += 1;
        let form = form.replace('§', &draft.numbers.to_string());
        let pieces = form.split(['«', '»']).enumerate();
        pieces.map(|(index, piece)| if index % 2 == 0 { piece.to_owned() } else { self.expand(piece, draft) }).collect()
    }
}
