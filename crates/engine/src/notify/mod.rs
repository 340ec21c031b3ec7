//! Words what the `notify` webhook is told. The host sends it.

mod webhook;

use serde_json::{Value, json};
use warrant_authority::Cause;
use warrant_authority::wording::visible;
use warrant_store::AuditEntry;

pub use self::webhook::Post;
pub(crate) use self::webhook::Webhook;
use crate::Session;
use crate::audit::Outcome;

const MAX_NAME_CHARS: usize = 60;
const MAX_COMMAND_CHARS: usize = 200;
const MAX_CALLS: usize = 5;

/// One call, as a webhook hears of it. It has no findings, as they quote the command.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Mention {
    pub outcome: Outcome,
    cause: Cause,
    tool: String,
    risk: String,
    rules: Vec<String>,
    /// `None` unless the user asked for commands.
    command: Option<String>,
}

#[derive(Debug)]
pub(crate) enum Event<'a> {
    Waiting {
        call: &'a Mention,
        timeout_ms: Option<u64>,
    },
    /// A turn has ended.
    Refused {
        count: usize,
        calls: Vec<&'a Mention>,
    },
}

impl Mention {
    /// The secrets in `command` are already masked.
    pub fn new(entry: &AuditEntry, command: Option<&str>, outcome: Outcome, cause: Cause) -> Self {
        Self {
            outcome,
            cause,
            tool: visible(&entry.tool, MAX_NAME_CHARS),
            risk: entry.risk.clone(),
            rules: entry.rules.iter().take(3).map(|rule| visible(rule, MAX_NAME_CHARS)).collect(),
            command: command.map(|command| visible(command, MAX_COMMAND_CHARS)),
        }
    }

    fn line(&self) -> String {
        let ending = match self.outcome {
            Outcome::Rejected => "rejected; ",
            Outcome::TimedOut => "nobody answered; ",
            Outcome::Unavailable => "nobody could be asked; ",
            _ => "",
        };
        let command = self.command.as_ref().map(|command| format!(": {command}")).unwrap_or_default();
        let rules = if self.rules.is_empty() { String::new() } else { format!(" [{}]", self.rules.join(", ")) };
        format!("{}{command} ({ending}{}){rules}", self.tool, self.cause.in_words())
    }

    fn json(&self) -> Value {
        let Self { outcome, cause, tool, risk, rules, command } = self;
        json!({
            "tool": tool, "command": command, "risk": risk, "rules": rules,
            "outcome": outcome.into_str(), "cause": cause.into_str(),
        })
    }
}

impl Event<'_> {
    /// It is ASCII and holds nothing of the user's, so it is safe in a header.
    fn title(&self) -> String {
        match self {
            Self::Waiting { .. } => "dsh-warrant: a call waits for your approval".to_owned(),
            Self::Refused { count: 1, .. } => "dsh-warrant: a turn ended with 1 refused call".to_owned(),
            Self::Refused { count, .. } => format!("dsh-warrant: a turn ended with {count} refused calls"),
        }
    }

    fn lines(&self, session: &Session) -> Vec<String> {
        let folder = session.workspace.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or("/");
        let last = match self {
            Self::Waiting { timeout_ms: None, .. } => "It waits until you answer.".to_owned(),
            Self::Waiting { timeout_ms: Some(timeout), .. } => {
                format!("It is refused if nobody answers within {} min.", timeout.div_ceil(60_000))
            }
            Self::Refused { .. } => "Run dsh-warrant report for the whole list.".to_owned(),
        };
        let calls = self.calls().into_iter().map(Mention::line);
        [format!("Workspace: {}", visible(folder, MAX_NAME_CHARS))].into_iter().chain(calls).chain([last]).collect()
    }

    fn json(&self, session: &Session) -> Value {
        let (event, count, timeout_ms) = match *self {
            Self::Waiting { timeout_ms, .. } => ("waiting", 1, timeout_ms),
            Self::Refused { count, .. } => ("refused", count, None),
        };
        json!({
            "event": event,
            "title": self.title(),
            "text": self.lines(session).join("\n"),
            "workspace": session.workspace,
            "session": session.root,
            "turn": session.turn,
            "count": count,
            "timeoutMs": timeout_ms,
            "calls": self.calls().into_iter().map(Mention::json).collect::<Vec<_>>(),
        })
    }

    /// The first few that differ.
    fn calls(&self) -> Vec<&Mention> {
        let all = match self {
            Self::Waiting { call, .. } => std::slice::from_ref(call),
            Self::Refused { calls, .. } => calls,
        };
        let mut shown = Vec::new();
        for &call in all {
            if shown.len() < MAX_CALLS && !shown.contains(&call) {
                shown.push(call);
            }
        }
        shown
    }
}
