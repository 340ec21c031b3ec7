//! The events that bear on a decision, the same whichever version of the format they were written in.

use std::collections::HashSet;

use once_cell::sync::Lazy;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::json;

/// DSH's other types of event.
static OTHERS: Lazy<HashSet<&str>> = Lazy::new(|| include_str!("other-events.txt").lines().collect());

/// The codes of errors that end a call which may have begun its work.
const INTERRUPTIONS: [&str; 3] = ["ABORTED", "TOOL_TIMEOUT", "TOOL_OUTCOME_UNKNOWN"];

/// A log does not say which plugin asked. So every release begins the questions of gate 1 with this, as part of what
/// it leaves in the log.
const GATE_1_MARK: &str = "dsh-warrant";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A turn starts.
    Turn(u32),
    /// The text of a message that is marked as the user's.
    UserMessage(String),
    /// The tools that the model is offered, each with the names of its arguments.
    Tools(Vec<(String, Vec<String>)>),
    /// Under the approval policy `never`, DSH rejects each request without asking anyone.
    CanAsk(bool),
    /// The session moves to another directory.
    Moved { cwd: String },
    /// `arguments` is `None` if the model wrote no JSON.
    Call { id: String, tool: String, arguments: Option<Value> },
    /// An approval request.
    Asked { id: String, call: Option<String>, reason: String, is_from_gate_1: bool },
    /// The answer to the request with this `id`.
    Decided { id: String, outcome: Outcome },
    /// A call has its result.
    Ended { call: String, ending: Ending },
    /// All before this was copied from the session that this one was forked from.
    EndOfInherited,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Outcome {
    #[serde(rename = "allowed-once")]
    Allowed,
    #[serde(rename = "rejected")]
    Rejected,
    #[serde(other)]
    Unanswered,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With its output. A command that exits with an error has completed too.
    Completed(String),
    Interrupted,
    /// The tool, or a guard, did not take the call.
    Refused,
}

pub(crate) enum Line {
    Event(Event),
    Irrelevant,
    Unknown,
}

/// `None` if the line is not as its type requires.
pub(crate) fn decode(kind: &str, line: &[u8]) -> Option<Line> {
    Some(Line::Event(match kind {
        "turn/start" => Event::Turn(field(line, "turn")?),
        "user/message" => match data::<Message>(line)? {
            message if message.source.kind == "user" => Event::UserMessage(text_of(message.content)),
            _ => return Some(Line::Irrelevant),
        },
        "request/header" => {
            let tools = data::<Request>(line)?.header.tools.into_iter();
            Event::Tools(tools.map(|tool| (tool.name, tool.parameters.properties.into_keys().collect())).collect())
        }
        "approval/policy" => Event::CanAsk(field::<String>(line, "policy")? != "never"),
        "working-directory/change" | "workspace-root/change" => Event::Moved { cwd: field(line, "cwd")? },
        "tool/call" | "tool/code-dispatch-start" | "tool/ptc-dispatch-start" => data::<CallData>(line)?.into(),
        "approval/asked" => {
            let Asked { id, call_id, reason } = data(line)?;
            let reason = reason.unwrap_or_default();
            Event::Asked { id, call: call_id, is_from_gate_1: reason.starts_with(GATE_1_MARK), reason }
        }
        "approval/decided" => Event::Decided { id: field(line, "id")?, outcome: field(line, "outcome")? },
        "tool/result" => data::<ToolResult>(line)?.into_event()?,
        "tool/code-dispatch" | "tool/ptc-dispatch" => data::<Block>(line)?.into_ending(None)?,
        "session/end-seed" if field::<Option<bool>>(line, "inherited")? == Some(true) => Event::EndOfInherited,
        _ if kind == "session/end-seed" || OTHERS.contains(kind) => return Some(Line::Irrelevant),
        _ => return Some(Line::Unknown),
    }))
}

fn data<Data: DeserializeOwned>(line: &[u8]) -> Option<Data> {
    #[derive(Deserialize)]
    struct Holder<Data> {
        data: Data,
    }
    json::parse::<Holder<Data>>(line).map(|holder| holder.data)
}

/// One field of a small event.
fn field<T: DeserializeOwned>(line: &[u8], name: &str) -> Option<T> {
    T::deserialize(data::<Value>(line)?.get(name).unwrap_or(&Value::Null)).ok()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asked {
    id: String,
    call_id: Option<String>,
    reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    header: Offer,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Offer {
    tools: Vec<Tool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tool {
    name: String,
    parameters: Schema,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Schema {
    properties: std::collections::BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallData {
    #[serde(alias = "subCallId")]
    call_id: String,
    name: String,
    #[serde(default)]
    arguments: Value,
}

impl From<CallData> for Event {
    fn from(CallData { call_id, name, arguments }: CallData) -> Self {
        // The model's own arguments are kept as the text that it wrote, and a program's as an object.
        let arguments = match arguments {
            Value::String(text) if text.is_empty() => Some(Value::Object(Default::default())),
            Value::String(text) => json::parse(text.as_bytes()),
            object => Some(object),
        };
        Self::Call { id: call_id, tool: name, arguments }
    }
}

#[derive(Deserialize)]
struct ToolResult {
    message: Block,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    code: Option<String>,
}

impl ToolResult {
    fn into_event(self) -> Option<Event> {
        let Self { mut message, error } = self;
        // Up to version 3, the result is the one block of a message. From 4 on it is the message.
        let result = if message.tool_call_id.is_some() { message } else { message.content.pop()? };
        result.into_ending(error.and_then(|error| error.code))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    source: Source,
    content: Vec<Block>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Source {
    kind: String,
}

/// A part of a message, or a result.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Block {
    text: Option<String>,
    #[serde(alias = "subCallId")]
    tool_call_id: Option<String>,
    is_error: bool,
    content: Vec<Block>,
}

impl Block {
    fn into_ending(self, code: Option<String>) -> Option<Event> {
        let ending = match code {
            _ if !self.is_error => Ending::Completed(text_of(self.content)),
            Some(code) if INTERRUPTIONS.contains(&code.as_str()) => Ending::Interrupted,
            _ => Ending::Refused,
        };
        Some(Event::Ended { call: self.tool_call_id?, ending })
    }
}

fn text_of(blocks: Vec<Block>) -> String {
    blocks.into_iter().filter_map(|block| block.text).collect::<Vec<_>>().join("\n")
}
