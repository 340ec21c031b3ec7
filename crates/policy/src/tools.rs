//! DSH's tools, and what their arguments mean.

use serde_json::Value as Json;
use warrant_shell::Span;

use crate::patch::{Action, Patch};
use crate::paths::Access;
use crate::value::Value;
use crate::walk::{Language, State, Walker};
use crate::{EffectKind, limits, rules};

/// They read, or touch only the session. The calls that a child agent makes are judged one by one.
const HARMLESS: &[&str] = &[
    "glob", "skill", "todo_write", "ask_user_question", "exit_plan_mode", "get_goal", "create_goal", "update_goal",
    "job_list", "job_output", "job_kill", "list_agents", "subagent", "subagent_fork", "send_message",
    "interrupt_agent", "report", "ralph", "schedule_list", "schedule_delete", "terminal_close", "cordis_inspect_list",
    "cordis_inspect_query", "cordis_inspect_self", "list_subagent_models", "working_directory", "cordis_inspect",
    "present", "terminal_list", "terminal_read", "wait_agent", "session_search", "session_trace", "session_event_read",
    "session_event_search", "session_event_trace", "team_task_get", "team_task_list", "list_mcp_resources",
    "list_mcp_resource_templates",
];

const PLUGIN_LISTINGS: &[&str] = &["list_plugins", "list_bundles", "list_version_exemptions"];

/// The name of an argument that is missing or has the wrong type.
pub struct BadArgument(pub &'static str);

pub struct Arguments<'j>(pub &'j Json);

impl<'j> Arguments<'j> {
    fn optional(&self, name: &'static str) -> Result<Option<&'j str>, BadArgument> {
        self.0.get(name).map(|value| value.as_str().ok_or(BadArgument(name))).transpose()
    }

    fn required(&self, name: &'static str) -> Result<&'j str, BadArgument> {
        self.optional(name)?.ok_or(BadArgument(name))
    }

    fn path(&self, name: &'static str) -> Result<Value, BadArgument> {
        as_path(self.required(name)?).ok_or(BadArgument(name))
    }

    /// The optional arguments that mean the same in every tool that has them.
    fn check_shared(&self) -> Result<(), BadArgument> {
        type IsRight = fn(&Json) -> bool;
        let [text, flag, number]: [IsRight; 3] = [Json::is_string, Json::is_boolean, Json::is_number];
        let types = [
            ("sandbox_permissions", text),
            ("justification", text),
            ("description", text),
            ("workdir", text),
            ("timeoutMs", number),
            ("run_in_background", flag),
            ("replace_all", flag),
        ];
        let mistyped =
            types.into_iter().find(|(name, is_right)| self.0.get(name).is_some_and(|value| !is_right(value)));
        mistyped.map_or(Ok(()), |(name, _)| Err(BadArgument(name)))
    }
}

fn as_path(text: &str) -> Option<Value> {
    (!text.trim().is_empty() && !text.contains('\0')).then(|| Value::new(text, Span::default()))
}

impl Walker<'_> {
    /// Judges one call, and moves `state` to where a persistent shell would be after it.
    pub fn tool_call(&mut self, tool: &str, arguments: &Arguments, state: &mut State) -> Result<(), BadArgument> {
        let access = |walker: &mut Self, path: Value, access| {
            // The file tools do not expand a tilde, but one that is spelled is meant.
            let slashed = walker.disk.slashed(&path.text);
            let home = slashed.strip_prefix("~/").map(|rest| path.with(format!("{}/{rest}", walker.context.home)));
            walker.access(&home.unwrap_or(path), access, state);
        };
        let (read, write) = (Access::Read { tree: false }, Access::Write { tree: false });
        match tool {
            "bash" => self.shell_tool(arguments, state, Self::judge)?,
            "pwsh" => self.shell_tool(arguments, state, Self::judge_powershell)?,
            "read" | "read_image" => access(self, arguments.path("file_path")?, read),
            "grep" => {
                let folder = Value::new(arguments.optional("path")?.unwrap_or("."), Span::default());
                if let Some(names) = arguments.optional("include")? {
                    access(self, folder.with(format!("{}/**/{names}", folder.text)), read);
                }
                access(self, folder, Access::Read { tree: true });
            }
            "write" | "edit" => {
                access(self, arguments.path("file_path")?, write);
                let texts: &[_] = if tool == "write" { &["content"] } else { &["old_string", "new_string"] };
                texts.iter().try_for_each(|name| arguments.required(name).map(drop))?;
            }
            "str_replace_editor" => {
                let command = arguments.optional("command").unwrap_or_default();
                access(self, arguments.path("path")?, if command == Some("view") { read } else { write });
                let is_known = matches!(command, Some("view" | "create" | "str_replace" | "insert"));
                is_known.then_some(()).ok_or(BadArgument("command"))?;
            }
            "apply_patch" => {
                let patch = Patch::parse(arguments.required("input")?);
                if let Some(line) = patch.malformed_at {
                    self.report(&rules::TOOL_BAD_PATCH, &line.to_string());
                }
                for (path, change) in accesses_of(&patch) {
                    match as_path(path) {
                        Some(path) => access(self, path, change),
                        None => self.report(&rules::TOOL_BAD_ARGUMENTS, "input"),
                    }
                }
            }
            "plugin_manager" => match arguments.required("action")? {
                action if PLUGIN_LISTINGS.contains(&action) => {}
                action => self.report(&rules::STARTUP_DSH, action),
            },
            "create_worktree" | "enter_worktree" | "exit_worktree" => {
                self.report(&rules::PROGRAM_NOT_ROUTINE, tool);
                self.effect(EffectKind::Opaque, tool);
                // A task belongs to a workspace, and these move the session to another.
                if self.context.scope.is_some() {
                    self.findings.violation(&rules::GOVERNANCE_DENY_OUT_OF_SCOPE, "the workspace", Span::default());
                }
            }
            "web_search" => self.effect(EffectKind::Network, "web search"),
            "web_fetch" => self.fetch(&arguments.path("url")?, state),
            "terminal_send" => {
                // A terminal may be running anything, anywhere. If it is a shell, this is what the text does.
                self.report(&rules::CODE_UNREAD, tool);
                let text = Value::new(arguments.required("text")?, Span::default());
                self.within_size(&text.text, |it| {
                    it.run_code(Language::Shell, &text, &[], &State::default());
                    if it.disk.is_windows() {
                        it.danger_only(|it| it.run_code(Language::PowerShell, &text, &[], &State::default()));
                    }
                });
            }
            "run_code" | "workflow" | "cordis_define" | "cordis_run" => {
                let code = ["code", "script"].iter().find_map(|name| arguments.0.get(name)?.as_str());
                self.run_code(Language::Other, &Value::new(code.unwrap_or_default(), Span::default()), &[], state);
            }
            _ if HARMLESS.contains(&tool) => {}
            _ => {
                self.report(&rules::TOOL_UNKNOWN, tool);
                self.check_mentions_in(arguments.0, state);
                self.effect(EffectKind::Opaque, tool);
            }
        }
        arguments.check_shared()
    }

    fn shell_tool(
        &mut self,
        arguments: &Arguments,
        state: &mut State,
        judge: fn(&mut Self, &str, State) -> Option<String>,
    ) -> Result<(), BadArgument> {
        let command = arguments.required("command")?;
        if let Some(folder) = arguments.0.get("workdir") {
            let folder = folder.as_str().map(|folder| Value::new(folder, Span::default()));
            state.cwd = folder.and_then(|folder| self.directory(&folder, state));
        }
        let ends_in = self.within_size(command, |walker| judge(walker, command, state.clone()));
        state.cwd = ends_in.flatten().map(Into::into);
        Ok(())
    }

    fn within_size<T>(&mut self, command: &str, judge: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if command.len() > limits::MAX_COMMAND_BYTES {
            self.report(&rules::LIMIT_EXCEEDED, limits::TOO_LARGE);
            return None;
        }
        Some(judge(self))
    }
}

fn accesses_of<'a>(patch: &Patch<'a>) -> impl Iterator<Item = (&'a str, Access)> {
    let (read, write) = (Access::Read { tree: false }, Access::Write { tree: false });
    let delete = Access::Delete { tree: false };
    patch.operations.iter().flat_map(move |it| match (&it.action, it.move_to()) {
        (Action::Delete, _) => vec![(it.path, delete)],
        (_, Some(destination)) => vec![(it.path, read), (it.path, delete), (destination, write)],
        (_, None) => vec![(it.path, write)],
    })
}
