//! A tool call, decoded: what it asks for, in terms that no agent runtime owns.

use serde_json::Value as Json;

#[derive(Clone, Debug)]
pub struct ToolCall {
    /// Only ever shown, or compared with the `tool` of a user's rule.
    pub tool: String,
    /// As the agent gave them, for the user's patterns and for a tool that is not known.
    pub arguments: Json,
    pub action: Action,
    /// A call that has any is never routine. Its action is then what could be made out.
    pub flaws: Vec<Flaw>,
    /// Why the agent wants it to run with no sandbox. Empty if it does not.
    pub justification: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Shell(ShellCommand),
    /// Text for a terminal, which may be running anything, anywhere.
    Keystrokes(String),
    /// A program in JavaScript or TypeScript that the host itself runs.
    Code(String),
    Files(Vec<FileUse>),
    /// With the URL.
    Fetch(String),
    WebSearch,
    /// Changes the host's own plugins. With the verb, such as `install`.
    ChangeHost(String),
    /// Moves the session to another workspace.
    LeaveWorkspace,
    /// Starts or steers other work, such as a child agent. The calls of that work are judged one by one.
    Delegate,
    /// Reads, or touches only the session.
    Harmless,
    /// It lacks the argument that would say what it changes.
    Malformed,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellCommand {
    pub shell: Shell,
    pub text: String,
    pub folder: Folder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Bash,
    PowerShell,
}

/// Where a command asks to start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Folder {
    Current,
    Named(String),
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileUse {
    /// As the call spells it.
    pub path: String,
    pub operation: FileOperation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileOperation {
    /// Shows the names under the path, and no content.
    List,
    Read,
    /// Reads all that lies under the path.
    Search,
    Write,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The argument of this name is missing, or has the wrong type.
    Argument(&'static str),
    /// This line, counted from 1, does not belong in a patch.
    PatchLine(usize),
}

impl ToolCall {
    /// A call that no agent made, such as an example in a rules file.
    pub fn of(tool: &str, action: Action) -> Self {
        Self { tool: tool.to_owned(), arguments: Json::Null, action, flaws: Vec::new(), justification: String::new() }
    }

    /// The text that a shell tool runs. Spans index it.
    pub fn command(&self) -> Option<&str> {
        if let Action::Shell(command) = &self.action { Some(&command.text) } else { None }
    }
}

impl Action {
    /// It changes no file and starts no work, so it may run whatever the state of a task.
    pub fn is_harmless(&self) -> bool {
        match self {
            Self::Files(uses) => {
                uses.iter().all(|it| !matches!(it.operation, FileOperation::Write | FileOperation::Delete))
            }
            other => matches!(other, Self::Harmless | Self::Fetch(_) | Self::WebSearch),
        }
    }
}
