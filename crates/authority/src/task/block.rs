//! The authority block in an Issue's body.

use std::fmt;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::{Map, Value};

use super::{Authority, Rejection};
use crate::wording::visible;

const NAME: &str = "dsh-governed-workflow-authority";
const KEYS: [&str; 5] = ["baselineRef", "baselineSha", "candidateBranch", "allowedPaths", "protectedBranches"];
const MAX_BODY_BYTES: usize = 1 << 20;
const MAX_BLOCK_BYTES: usize = 64 << 10;
const MAX_KEY_CHARS: usize = 64;

/// The keys of the body's one block, each valid as part of an authority. A block shown as code is only an example.
pub fn parse_block(body: &str) -> Result<Map<String, Value>, Rejection> {
    if body.len() > MAX_BODY_BYTES {
        return Err(Rejection::invalid("the Issue's body is larger than 1 MiB"));
    }
    let (body, _) = encoding_rs::UTF_8.decode_with_bom_removal(body.as_bytes());
    let body = body.replace("\r\n", "\n").replace('\r', "\n");
    let UniqueKeys(policy) = serde_json::from_str(json_of(only_block(&body)?)?)
        .map_err(|error| Rejection::invalid(format!("the authority block has bad JSON: {error}")))?;

    if let Some(unknown) = policy.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(Rejection::of_field(&visible(unknown, MAX_KEY_CHARS), "is not a key of the authority block"));
    }
    Authority::scope_of(Value::Object(policy.clone()))?;
    Ok(policy)
}

/// All that follows the block's name.
fn only_block(body: &str) -> Result<&str, Rejection> {
    let code = code_in(body);
    let is_code = |at: usize| code.get(code.partition_point(|code| code.end <= at)).is_some_and(|it| it.contains(&at));
    let mut blocks = (body.match_indices("<!--").filter(|(at, _)| !is_code(*at)))
        .filter_map(|(at, opening)| body.get(at + opening.len()..)?.trim_start().strip_prefix(NAME));

    match (blocks.next(), blocks.next()) {
        (Some(block), None) => Ok(block),
        (Some(_), Some(_)) => Err(Rejection::invalid("the Issue has more than one authority block")),
        (None, _) if body.contains(NAME) => {
            Err(Rejection::unavailable("the Issue has no authority block: one that is shown as code does not count"))
        }
        (None, _) => Err(Rejection::unavailable("the Issue has no authority block")),
    }
}

/// Fenced, indented and inline, in order.
fn code_in(body: &str) -> Vec<Range<usize>> {
    let is_code = |event: &Event| matches!(event, Event::Start(Tag::CodeBlock(_)) | Event::Code(_));
    Parser::new(body).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect()
}

fn json_of(block: &str) -> Result<&str, Rejection> {
    let (block, _) =
        block.split_once("-->").ok_or_else(|| Rejection::invalid("the authority block is not closed with -->"))?;
    if block.len() > MAX_BLOCK_BYTES {
        return Err(Rejection::invalid("the authority block is larger than 64 KiB"));
    }
    (block.strip_prefix(":v1").filter(|json| json.starts_with(|next: char| next.is_whitespace() || next == '{')))
        .ok_or_else(|| Rejection::invalid("the authority block is of another version than v1"))
}

/// A JSON object with no key given twice: a reader would see the first, and a plain parser keep the last.
struct UniqueKeys(Map<String, Value>);

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Map::new()))
    }
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = entries.next_entry()? {
            if self.0.insert(key, value).is_some() {
                return Err(de::Error::custom("a key is given twice"));
            }
        }
        Ok(self)
    }
}
