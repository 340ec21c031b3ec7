//! A call as DSH hands it over, and all that the gates are told of it.

use std::cell::OnceCell;

use serde_json::Value;
use warrant_authority::task::{self, Enforce, GuardRules, Progress, State, Strays};
use warrant_authority::{AgentCall, Escalation, Start, Unreadable};
use warrant_engine::{ExecutionId, HostCall};
use warrant_policy::{Assessment, ToolCall};

use crate::tools::{Decoded, FULL_ACCESS};
use crate::{DSH, decode, edit};

const WIDER_MODES: [&str; 2] = ["workspace-write", FULL_ACCESS];

/// In Code Mode this is the agent's only tool, and it calls the others from a program.
const CODE_MODE: &str = "run_code";
const CODE_MODE_HINT: &str = " Outside RUNNING, a program may only be one call with JSON arguments, as in: \
                              return await tools.governance_transition({\"action\": \"ADMIT_TASK\"})";

/// The persistent shell reports a timeout or an exit as a success whose text ends with this.
const SHELL_RESET: &str = "shell was reset; the next";

#[derive(Clone, Debug)]
pub struct RawCall {
    pub execution: ExecutionId,
    pub id: String,
    pub tool: String,
    pub arguments: Result<Value, Unreadable>,
    /// The arguments that the tool's schema names, if DSH knows the tool.
    pub parameters: Option<Vec<String>>,
}

impl RawCall {
    /// A call that no agent made.
    pub fn of(tool: &str, arguments: Value) -> Self {
        Self { execution: 0, id: String::new(), tool: tool.to_owned(), arguments: Ok(arguments), parameters: None }
    }
}

impl HostCall for RawCall {
    fn execution(&self) -> ExecutionId {
        self.execution
    }

    fn decode(self) -> AgentCall {
        let Self { id, tool, arguments, parameters, .. } = self;
        let unreadable = arguments.as_ref().err().cloned();
        let mut arguments = arguments.unwrap_or(Value::Null);

        // A tool ignores these where its schema lacks them, so they must not sway the decision either.
        let lacks = |name: &str| parameters.as_ref().is_some_and(|known| !known.iter().any(|known| known == name));
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|name, _| !(matches!(name.as_str(), "workdir" | "sandbox_permissions") && lacks(name)));
        }
        let is_shell = DSH.is_shell(&tool);
        let explaining_arguments: &[_] = if is_shell { &["justification", "description"] } else { &["justification"] };
        let text = |name: &str| arguments.get(name)?.as_str();
        let Decoded { action, flaws, justification, patch } = Decoded::of(&tool, &arguments);

        AgentCall {
            id,
            unreadable,
            start: match parameters {
                None if is_shell => Start::Unknown,
                // The persistent shell has the usual one's name, and differs only in its schema.
                _ if is_shell && lacks("workdir") => Start::PersistentShell,
                _ => Start::Session,
            },
            directory: text("workdir").map(str::to_owned),
            files: edit::named_files(&tool, &arguments, patch),
            is_background: arguments.get("run_in_background") == Some(&Value::Bool(true)),
            escalation: text("sandbox_permissions").zip(text("justification")).and_then(escalation),
            explanation: explaining_arguments.iter().find_map(|name| text(name)).map(str::to_owned),
            explaining_arguments,
            only_call: text("code").filter(|_| tool == CODE_MODE).and_then(only_call),
            task_hint: if tool == CODE_MODE { CODE_MODE_HINT } else { "" },
            cached_digest: OnceCell::new(),
            decoded: ToolCall { tool, arguments, action, flaws, justification },
        }
    }
}

/// Whether a call ran to its end. `output` is the end of its result, or `None` if it failed.
///
/// A shell that was reset is back in the workspace. But a command can print that notice too, so it proves nothing.
pub fn is_completed(output: Option<&str>) -> bool {
    output.is_some_and(|output| !output.contains(SHELL_RESET))
}

/// The denial that a task gives a tool by its name alone. `state` is `None` without an authority.
pub fn tool_denial(tool: &str, state: Option<State>) -> Option<String> {
    let call = RawCall::of(tool, Value::Null).decode();
    let (strays, mut assessment) = (Strays::default(), Assessment::default());
    let progress = state.map_or(Progress::NoAuthority("none was accepted"), |state| Progress::At(state, &strays));
    task::hold(&call, progress, &GuardRules::new(Enforce::Always), &mut assessment);
    (!assessment.violations.is_empty()).then(|| task::denial(&call, &assessment.violations))
}

fn escalation((mode, justification): (&str, &str)) -> Option<Escalation> {
    WIDER_MODES.contains(&mode).then(|| Escalation {
        mode: mode.to_owned(),
        is_to_full_access: mode == FULL_ACCESS,
        justification: justification.to_owned(),
        reason: format!("escalate sandbox to {mode}: {justification}"),
    })
}

/// The call that a program makes, if it is `return await tools.NAME(JSON)` and nothing else. JSON runs no code.
fn only_call(program: &str) -> Option<ToolCall> {
    fn without<'a>(keyword: &str, text: &'a str) -> &'a str {
        text.strip_prefix(keyword).unwrap_or(text)
    }
    let call = without("await ", without("return ", program.trim().trim_end_matches(';')));
    let (tool, arguments) = call.strip_prefix("tools.")?.strip_suffix(')')?.split_once('(')?;
    let is_name = tool.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let arguments = serde_json::from_str(arguments).ok().filter(Value::is_object)?;
    (is_name && tool != CODE_MODE).then(|| decode(tool, arguments))
}
