//! What the host tells the engine.

use serde::Deserialize;
use warrant_authority::AgentCall;
use warrant_policy::{Context, Cwd, Host};

/// Names one run of one call. Call ids cannot, as a model may repeat them. Later executions have higher ids.
pub type ExecutionId = i64;

/// What never changes about the agent runtime that is guarded.
#[derive(Debug)]
pub struct Runtime {
    /// The part that the policy needs.
    pub host: &'static Host,
    /// What it writes in its home by itself, as the lines of a `.gitignore`. That is no part of a task's work.
    pub own_files: &'static str,
    /// The same for a home that is also the workspace, and so holds the project's files too.
    pub own_files_among_project: &'static str,
}

#[derive(Clone, Debug)]
pub struct Folders {
    pub home: String,
    pub dsh_home: String,
    pub temp: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Preset {
    Named(String),
    /// The one that newer hosts reserve for a reviewer of their own.
    HostAuto,
    Unknown,
}

/// A session as it stands now. It is passed at each step, since the user can switch presets at any time.
#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    /// The session that a child agent works for; otherwise the same as `id`.
    pub root: String,
    pub child: bool,
    pub turn: Option<u32>,
    pub workspace: String,
    /// Where relative paths start, on hosts that let a session leave its workspace's root.
    pub cwd: Option<String>,
    /// The root session's.
    pub preset: Preset,
    pub full_access: bool,
    pub can_ask: bool,
    /// A child agent never can, whatever its root's preset.
    pub root_can_ask: bool,
    pub host_port: Option<u16>,
}

impl Session {
    /// Where the policy is to assess a call of this session, with no task, rules or protected paths yet.
    pub fn context(&self, host: &'static Host, folders: &Folders, cwd: Cwd) -> Context {
        Context {
            cwd,
            dsh_home: Some(folders.dsh_home.clone()),
            temp: Some(folders.temp.clone()),
            host_port: self.host_port,
            ..Context::new(host, &self.workspace, &folders.home)
        }
    }
}

/// A tool call in the host's own form. The engine decodes it once, when it first sees it.
pub trait HostCall {
    fn execution(&self) -> ExecutionId;

    fn decode(self) -> AgentCall;
}

/// An approval request. It carries no arguments, so it must be matched to a call.
#[derive(Clone, Debug, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Request {
    pub call: Option<String>,
    pub tool: String,
    #[serde(default)]
    #[ts(optional, as = "Option<String>")]
    pub reason: String,
    /// The newest message that the user wrote, if it has text.
    pub user_message: Option<String>,
    /// The running call that it comes from, if the host can keep that call in the sandbox.
    pub held: Option<ExecutionId>,
}

/// What the person adds to their answer on the card.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, ts_rs::TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Amendment {
    /// With an approval: let this exact call pass again in this session. It counts only if the card offers that.
    pub remember: Option<bool>,
    /// With a rejection: words for the agent.
    pub message: Option<String>,
}

/// How a question to the person ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Answer {
    #[strum(serialize = "allowed-once")]
    Allowed,
    Rejected,
    Cancelled,
    /// There was nobody to ask.
    Unavailable,
    /// Nobody answered within `askTimeoutMs`. The host takes it as a rejection.
    TimedOut,
}
