//! Joins a log's events into calls, each with its prompts and its ending.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use serde_json::Value;
use warrant_authority::{AgentCall, Unreadable};
use warrant_engine::{DEFAULT_PRESET, HostCall, Preset, Session};

use crate::logs::{Ending, Event, Header, LogEntry, Outcome};
use crate::{DSH, RawCall};

/// DSH runs far fewer calls at once. Past either limit, the oldest is taken to have no result.
const MAX_OPEN_CALLS: usize = 256;
const MAX_OPEN_BYTES: usize = 16 << 20;
const MAX_PROMPTS_PER_CALL: usize = 8;

/// What the usual shell takes. A log has no schema for a tool that only Code Mode offers.
const SHELL_PARAMETERS: [&str; 4] = ["command", "workdir", "sandbox_permissions", "justification"];

/// A call as it went at the time, or a prompt that belongs to none.
#[derive(Debug)]
pub(super) struct PastCall {
    pub session: Session,
    pub time: i64,
    pub call: Option<AgentCall>,
    pub user_message: Option<Rc<str>>,
    pub prompts: Vec<Prompt>,
    /// `None` if the log does not say.
    pub ending: Option<Ending>,
    bytes: usize,
}

#[derive(Debug)]
pub(super) struct Prompt {
    id: String,
    pub reason: String,
    pub is_from_gate_1: bool,
    pub outcome: Outcome,
    /// Whatever the outcome, no person gave it.
    pub is_automatic: bool,
}

impl Prompt {
    pub fn is_answered_by_person(&self) -> bool {
        !self.is_automatic && self.outcome != Outcome::Unanswered
    }
}

impl PastCall {
    pub fn ran_with_no_prompt(&self) -> bool {
        self.ending != Some(Ending::Refused)
            && self.prompts.iter().all(|prompt| prompt.is_automatic && prompt.outcome == Outcome::Allowed)
    }

    fn has_id(&self, id: &str) -> bool {
        self.call.as_ref().is_some_and(|call| call.id == id)
    }
}

/// One session, up to the event that was read last.
#[derive(Debug)]
pub(super) struct CallAssembler {
    /// As it would stand in the Auto tier, whatever its preset was.
    pub session: Session,
    pub inherited_calls: u64,
    /// Whether it could ask at the time.
    could_ask: bool,
    user_message: Option<Rc<str>>,
    tools: HashMap<String, Vec<String>>,
    /// Oldest first.
    open: VecDeque<PastCall>,
}

impl CallAssembler {
    pub fn new(header: &Header) -> Self {
        let child = header.is_child();
        let session = Session {
            id: header.id.clone(),
            root: header.parent_session.clone().filter(|_| child).unwrap_or_else(|| header.id.clone()),
            child,
            turn: None,
            workspace: header.cwd.clone().unwrap_or_default(),
            cwd: None,
            preset: Preset::Named(DEFAULT_PRESET.to_owned()),
            full_access: false,
            can_ask: !child,
            root_can_ask: true,
            host_port: None,
        };
        let (tools, open) = Default::default();
        Self { session, inherited_calls: 0, could_ask: true, user_message: None, tools, open }
    }

    /// Hands each call to `done` once nothing more can be learnt of it.
    pub fn follow(&mut self, LogEntry { event, time, is_inherited }: LogEntry, done: &mut impl FnMut(PastCall)) {
        match event {
            Event::Turn(turn) => {
                self.end_turn(done);
                self.session.turn = Some(turn);
            }
            // A child's prompt is marked as the user's, though a model wrote it.
            Event::UserMessage(text) => self.user_message = (!self.session.child).then(|| text.into()),
            Event::Tools(tools) => self.tools = tools.into_iter().collect(),
            Event::CanAsk(could_ask) => self.could_ask = could_ask,
            Event::Moved { cwd } => self.session.cwd = Some(cwd),
            Event::EndOfInherited => {}
            event if is_inherited => self.inherited_calls += u64::from(matches!(event, Event::Call { .. })),
            Event::Call { id, tool, arguments } => self.begin(time, Some(self.call(id, tool, arguments))),
            Event::Asked { id, call, reason, is_from_gate_1 } => {
                let is_automatic = self.session.child || !self.could_ask;
                self.ask(time, call, Prompt { id, reason, is_from_gate_1, outcome: Outcome::Unanswered, is_automatic });
            }
            Event::Decided { id, outcome } => {
                let mut prompts = self.open.iter_mut().rev().flat_map(|past| &mut past.prompts);
                prompts.find(|prompt| prompt.id == id).into_iter().for_each(|prompt| prompt.outcome = outcome);
            }
            Event::Ended { call, ending } => {
                let ended = self.open.iter().position(|past| past.has_id(&call)).and_then(|at| self.open.remove(at));
                ended.into_iter().for_each(|past| done(PastCall { ending: Some(ending.clone()), ..past }));
            }
        }
        while self.open.len() > MAX_OPEN_CALLS || self.open.iter().map(|it| it.bytes).sum::<usize>() > MAX_OPEN_BYTES {
            self.open.pop_front().into_iter().for_each(&mut *done);
        }
    }

    pub fn end_turn(&mut self, done: &mut impl FnMut(PastCall)) {
        self.open.drain(..).for_each(done);
    }

    fn call(&self, id: String, tool: String, arguments: Option<Value>) -> AgentCall {
        let usual = || DSH.is_shell(&tool).then(|| SHELL_PARAMETERS.map(str::to_owned).into());
        let parameters = self.tools.get(&tool).cloned().or_else(usual);
        let arguments = arguments.ok_or_else(|| Unreadable::WrongType("its arguments are not JSON".to_owned()));
        RawCall { execution: 0, id, tool, arguments, parameters }.decode()
    }

    fn begin(&mut self, time: i64, call: Option<AgentCall>) {
        let bytes = call.as_ref().map_or(0, |call| size_of_json(&call.decoded.arguments));
        let (session, user_message) = (self.session.clone(), self.user_message.clone());
        self.open.push_back(PastCall { session, time, call, user_message, prompts: Vec::new(), ending: None, bytes });
    }

    fn ask(&mut self, time: i64, call: Option<String>, prompt: Prompt) {
        let is_its_call = |past: &PastCall| call.as_ref().is_some_and(|id| past.has_id(id));
        let at = self.open.iter().rposition(|past| is_its_call(past) && past.prompts.len() < MAX_PROMPTS_PER_CALL);
        let at = at.unwrap_or_else(|| {
            self.begin(time, None);
            self.open.len() - 1
        });
        if let Some(past) = self.open.get_mut(at) {
            past.bytes += prompt.reason.len();
            past.prompts.push(prompt);
        }
    }
}

/// Roughly what it takes in memory.
fn size_of_json(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(size_of_json).sum(),
            Value::Object(fields) => fields.iter().map(|(name, value)| name.len() + size_of_json(value)).sum(),
            Value::Null | Value::Bool(_) | Value::Number(_) => 0,
        }
}
