//! DSH's tools, and what their arguments mean.

use serde_json::Value as Json;
use warrant_policy::FileOperation::{Delete, List, Read, Search, Write};
use warrant_policy::{Action, FileOperation, FileUse, Flaw, Folder, Shell, ShellCommand, ToolCall};

use crate::patch::{self, Patch};

pub(crate) const FULL_ACCESS: &str = "danger-full-access";

/// DSH marks no tool as read-only, so they are listed. None changes a file or starts work.
const HARMLESS: &[&str] = &[
    "ask_user_question", "cordis_inspect", "cordis_inspect_list", "cordis_inspect_query", "cordis_inspect_self",
    "exit_plan_mode", "get_goal", "governance_status", "governance_transition", "interrupt_agent", "job_kill",
    "job_list", "job_output", "list_agents", "list_mcp_resource_templates", "list_mcp_resources",
    "list_subagent_models", "present", "report", "schedule_list", "session_event_read", "session_event_search",
    "session_event_trace", "session_search", "session_trace", "skill", "team_task_get", "team_task_list",
    "terminal_list", "terminal_read", "todo_write", "update_goal", "wait_agent", "working_directory",
];

const DELEGATING: &[&str] =
    &["create_goal", "ralph", "schedule_delete", "send_message", "subagent", "subagent_fork", "terminal_close"];

const PLUGIN_LISTINGS: &[&str] = &["list_plugins", "list_bundles", "list_version_exemptions"];

pub(crate) const RULE_CONDITIONS: &[(&str, &[&str])] = &[
    ("read", &["reads"]),
    ("read_image", &["reads"]),
    ("grep", &["reads"]),
    ("glob", &[]),
    ("write", &["writes"]),
    ("edit", &["writes"]),
    ("str_replace_editor", &["writes", "reads"]),
    ("apply_patch", &["writes", "reads"]),
    ("web_fetch", &["hosts", "reads"]),
    ("web_search", &[]),
];

/// The optional arguments that mean the same in every tool that has them.
const SHARED_ARGUMENTS: [(&str, IsRightType); 7] = [
    ("sandbox_permissions", Json::is_string),
    ("justification", Json::is_string),
    ("description", Json::is_string),
    ("workdir", Json::is_string),
    ("timeoutMs", Json::is_number),
    ("run_in_background", Json::is_boolean),
    ("replace_all", Json::is_boolean),
];

type IsRightType = fn(&Json) -> bool;

/// Returns for any name and any arguments.
pub fn decode(tool: &str, arguments: Json) -> ToolCall {
    let Decoded { action, flaws, justification, .. } = Decoded::of(tool, &arguments);
    ToolCall { tool: tool.to_owned(), arguments, action, flaws, justification }
}

pub(crate) struct Decoded<'a> {
    pub action: Action,
    pub flaws: Vec<Flaw>,
    pub justification: String,
    /// The input of `apply_patch`, so that it need not be parsed again.
    pub patch: Option<Patch<'a>>,
}

impl<'a> Decoded<'a> {
    pub fn of(tool: &str, arguments: &'a Json) -> Self {
        let mut decoder = Decoder { arguments, flaws: Vec::new(), patch: None };
        let action = decoder.action(tool).unwrap_or(Action::Malformed);
        for (name, is_right) in SHARED_ARGUMENTS {
            decoder.require(name, arguments.get(name).is_none_or(is_right).then_some(()));
        }
        let text = |name| arguments.get(name).and_then(Json::as_str);
        let justification = text("justification").filter(|_| text("sandbox_permissions") == Some(FULL_ACCESS));
        Self {
            action,
            justification: justification.unwrap_or_default().to_owned(),
            flaws: decoder.flaws,
            patch: decoder.patch,
        }
    }
}

struct Decoder<'a> {
    arguments: &'a Json,
    flaws: Vec<Flaw>,
    patch: Option<Patch<'a>>,
}

impl<'a> Decoder<'a> {
    /// `None` if an argument is missing that would say what the call changes.
    fn action(&mut self, tool: &str) -> Option<Action> {
        Some(match tool {
            "bash" => self.shell(Shell::Bash)?,
            "pwsh" => self.shell(Shell::PowerShell)?,
            "read" | "read_image" => Action::Files(self.file("file_path", Read).into_iter().collect()),
            "grep" => {
                let folder = self.optional("path").unwrap_or(".");
                let named = self.optional("include").map(|names| file_use(&format!("{folder}/**/{names}"), Read));
                Action::Files(named.into_iter().chain([file_use(folder, Search)]).collect())
            }
            "glob" => Action::Files(vec![file_use(self.optional("path").unwrap_or("."), List)]),
            "write" | "edit" => {
                let file = self.file("file_path", Write)?;
                let texts: &[_] = if tool == "write" { &["content"] } else { &["old_string", "new_string"] };
                texts.iter().for_each(|name| _ = self.text(name));
                Action::Files(vec![file])
            }
            "str_replace_editor" => {
                let command = self.arguments.get("command").and_then(Json::as_str);
                let file = self.file("path", if command == Some("view") { Read } else { Write })?;
                self.require("command", command.filter(|it| ["view", "create", "str_replace", "insert"].contains(it)));
                Action::Files(vec![file])
            }
            "apply_patch" => self.patch()?,
            "plugin_manager" => match self.text("action")? {
                verb if PLUGIN_LISTINGS.contains(&verb) => Action::Harmless,
                verb => Action::ChangeHost(verb.to_owned()),
            },
            "create_worktree" | "enter_worktree" | "exit_worktree" => Action::LeaveWorkspace,
            "web_search" => Action::WebSearch,
            "web_fetch" => self.file("url", Read).map_or(Action::Harmless, |url| Action::Fetch(url.path)),
            "terminal_send" => Action::Keystrokes(self.text("text").unwrap_or_default().to_owned()),
            "run_code" | "workflow" | "cordis_define" | "cordis_run" => {
                let code = ["code", "script"].iter().find_map(|name| self.arguments.get(name)?.as_str());
                Action::Code(code.unwrap_or_default().to_owned())
            }
            _ if HARMLESS.contains(&tool) => Action::Harmless,
            _ if DELEGATING.contains(&tool) => Action::Delegate,
            _ => Action::Unknown,
        })
    }

    fn shell(&mut self, shell: Shell) -> Option<Action> {
        let folder = match self.arguments.get("workdir") {
            None => Folder::Current,
            Some(folder) => folder.as_str().map_or(Folder::Unknown, |folder| Folder::Named(folder.to_owned())),
        };
        Some(Action::Shell(ShellCommand { shell, text: self.text("command")?.to_owned(), folder }))
    }

    fn patch(&mut self) -> Option<Action> {
        let patch = Patch::parse(self.text("input")?);
        self.flaws.extend(patch.malformed_at.map(Flaw::PatchLine));
        let uses = patch.operations.iter().flat_map(|it| match (&it.action, it.move_to()) {
            (patch::Action::Delete, _) => vec![(it.path, Delete)],
            (_, Some(destination)) => vec![(it.path, Read), (it.path, Delete), (destination, Write)],
            (_, None) => vec![(it.path, Write)],
        });
        let uses = uses.filter_map(|(path, how)| self.require("input", is_path(path).then(|| file_use(path, how))));
        let uses: Vec<_> = uses.collect();
        self.patch = Some(patch);
        (!uses.is_empty()).then_some(Action::Files(uses))
    }

    fn file(&mut self, name: &'static str, operation: FileOperation) -> Option<FileUse> {
        let path = self.text(name)?;
        self.require(name, is_path(path).then(|| file_use(path, operation)))
    }

    fn optional(&mut self, name: &'static str) -> Option<&'a str> {
        self.arguments.get(name).and_then(|_| self.text(name))
    }

    fn text(&mut self, name: &'static str) -> Option<&'a str> {
        self.require(name, self.arguments.get(name).and_then(Json::as_str))
    }

    /// Notes the first argument that is wrong.
    fn require<T>(&mut self, name: &'static str, value: Option<T>) -> Option<T> {
        if value.is_none() && !self.flaws.iter().any(|flaw| matches!(flaw, Flaw::Argument(_))) {
            self.flaws.push(Flaw::Argument(name));
        }
        value
    }
}

fn is_path(text: &str) -> bool {
    !text.trim().is_empty() && !text.contains('\0')
}

fn file_use(path: &str, operation: FileOperation) -> FileUse {
    FileUse { path: path.to_owned(), operation }
}
