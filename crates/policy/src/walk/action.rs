//! Hands each kind of action to the reader that it needs.

use warrant_shell::Span;

use super::{Language, State, Walker};
use crate::paths::Access;
use crate::value::Value;
use crate::{Action, EffectKind, FileOperation, FileUse, Flaw, Folder, Shell, ShellCommand, ToolCall, limits, rules};

impl Walker<'_> {
    /// Reads one call, and moves `state` to where a persistent shell would be after it.
    pub fn tool_call(&mut self, call: &ToolCall, state: &mut State) {
        let given = |text: &str| Value::new(text, Span::default());
        for flaw in &call.flaws {
            if let Flaw::PatchLine(line) = flaw {
                self.report(&rules::TOOL_BAD_PATCH, &line.to_string());
            }
        }
        match &call.action {
            Action::Shell(command) => self.shell_command(command, state),
            Action::Keystrokes(text) => self.keystrokes(&call.tool, &given(text)),
            Action::Code(code) => self.run_code(Language::Other, &given(code), &[], state),
            Action::Files(uses) => uses.iter().for_each(|file| self.file_use(file, state)),
            Action::Fetch(url) => self.fetch(&given(url), state),
            Action::WebSearch => self.effect(EffectKind::Network, "web search"),
            Action::ChangeHost(verb) => self.report(&rules::STARTUP_DSH, verb),
            Action::LeaveWorkspace => {
                self.report(&rules::PROGRAM_NOT_ROUTINE, &call.tool);
                self.effect(EffectKind::Opaque, &call.tool);
                // A task belongs to a workspace, and these move the session to another.
                if self.context.scope.is_some() {
                    self.findings.violation(&rules::GOVERNANCE_DENY_OUT_OF_SCOPE, "the workspace", Span::default());
                }
            }
            Action::Unknown => {
                self.report(&rules::TOOL_UNKNOWN, &call.tool);
                self.check_mentions_in(&call.arguments, state);
                self.effect(EffectKind::Opaque, &call.tool);
            }
            Action::Delegate | Action::Harmless | Action::Malformed => {}
        }
        for flaw in &call.flaws {
            if let Flaw::Argument(name) = flaw {
                self.findings.report(&rules::TOOL_BAD_ARGUMENTS, name, Span::default());
            }
        }
    }

    fn shell_command(&mut self, ShellCommand { shell, text, folder }: &ShellCommand, state: &mut State) {
        match folder {
            Folder::Current => {}
            Folder::Named(folder) => state.cwd = self.directory(&Value::new(folder, Span::default()), state),
            Folder::Unknown => state.cwd = None,
        }
        let ends_in = match shell {
            _ if self.is_too_large(text) => None,
            Shell::Bash => self.judge(text, state.clone()),
            Shell::PowerShell => self.judge_powershell(text, state.clone()),
        };
        state.cwd = ends_in.map(Into::into);
    }

    /// If a shell is what the terminal runs, this is what the text does.
    fn keystrokes(&mut self, tool: &str, text: &Value) {
        self.report(&rules::CODE_UNREAD, tool);
        if self.is_too_large(&text.text) {
            return;
        }
        self.run_code(Language::Shell, text, &[], &State::default());
        if self.disk.is_windows() {
            self.danger_only(|it| it.run_code(Language::PowerShell, text, &[], &State::default()));
        }
    }

    fn file_use(&mut self, FileUse { path, operation }: &FileUse, state: &State) {
        let access = match operation {
            FileOperation::Read => Access::Read { tree: false },
            FileOperation::Search => Access::Read { tree: true },
            FileOperation::Write => Access::Write { tree: false },
            FileOperation::Delete => Access::Delete { tree: false },
        };
        // The file tools do not expand a tilde, but one that is spelled is meant.
        let in_home = self.disk.slashed(path).strip_prefix("~/").map(|rest| format!("{}/{rest}", self.context.home));
        self.access(&Value::new(in_home.as_ref().unwrap_or(path), Span::default()), access, state);
    }

    fn is_too_large(&mut self, command: &str) -> bool {
        let is_too_large = command.len() > limits::MAX_COMMAND_BYTES;
        if is_too_large {
            self.report(&rules::LIMIT_EXCEEDED, limits::TOO_LARGE);
        }
        is_too_large
    }
}
