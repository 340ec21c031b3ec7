//! One `[[rule]]` as it was written, before its keys mean anything.

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub const KEYS: &[&str] = &[
    "id", "effect", "why", "instead", "command", "any_flag", "tool", "writes", "reads", "hosts", "workspace", "match",
    "not_match", "writable", "full_access", "despite",
];

/// Here and below, `at` is an offset in the file's text.
#[derive(Clone, Debug)]
pub struct Fault {
    pub at: usize,
    pub problem: String,
}

#[derive(Default)]
pub struct Table {
    pub at: usize,
    pub entries: Vec<KeyValue>,
    /// What is wrong with its header and its TOML.
    pub faults: Vec<Fault>,
}

pub struct KeyValue {
    pub key: String,
    pub at: usize,
    /// The items of a list, or else the one value.
    pub items: Vec<Item>,
    pub is_list: bool,
    /// Its TOML is at fault, so the items are what it looks like.
    pub is_guessed: bool,
}

pub struct Item {
    pub value: Json,
    pub at: usize,
}

impl Table {
    /// `None` unless the text is valid TOML that holds nothing but rules.
    pub fn all_of(text: &str) -> Option<Vec<Self>> {
        let document = DeTable::parse(text).ok()?.into_inner();
        let mut tables = Vec::new();
        for (key, value) in &document {
            for table in value.get_ref().as_array().filter(|_| key.get_ref() == "rule")? {
                let entries = KeyValue::all_in(table.get_ref().as_table()?, 0);
                tables.push(Self { at: table.span().start, entries, faults: Vec::new() });
            }
        }
        Some(tables)
    }
}

impl KeyValue {
    /// `table` was parsed from the text that starts at `offset`.
    pub fn all_in(table: &DeTable, offset: usize) -> Vec<Self> {
        let item = |value: &Spanned<DeValue>| Item {
            value: Json::deserialize(value.clone().into_deserializer()).unwrap_or_default(),
            at: offset + value.span().start,
        };
        let entries = table.iter().map(|(key, value)| {
            let list = value.get_ref().as_array();
            Self {
                key: key.get_ref().to_string(),
                at: offset + key.span().start,
                items: list.map_or_else(|| vec![item(value)], |list| list.iter().map(item).collect()),
                is_list: list.is_some(),
                is_guessed: false,
            }
        });
        entries.collect()
    }
}

/// The word of `known` that `typed` is, or is a slip for: it starts alike, and at most two letters are extra or missing.
pub fn meant(typed: &str, known: &[&'static str]) -> Option<&'static str> {
    let letters = |word: &str| -> Vec<char> { word.to_lowercase().chars().filter(|it| it.is_alphanumeric()).collect() };
    let typed = letters(typed);
    let distance = |word: &'static str| {
        let (mut missing, mut extra) = (letters(word), 0);
        let starts_alike = missing.first() == typed.first();
        for letter in &typed {
            match missing.iter().position(|it| it == letter) {
                Some(index) => _ = missing.swap_remove(index),
                None => extra += 1,
            }
        }
        starts_alike.then_some((missing.len() + extra, word))
    };
    known.iter().filter_map(|word| distance(word)).min().filter(|(slips, _)| *slips <= 2).map(|(_, word)| word)
}
