//! What the policy must know of the agent runtime that it guards.

use serde_json::Value as Json;

use crate::{Action, Folder, Shell, ShellCommand, ToolCall};

#[derive(Debug)]
pub struct Host {
    /// The name of its settings folder, in the user's home and in a project. An agent may not change either unasked.
    pub folder: &'static str,
    /// A project's rules file, from the project's folder.
    pub project_rules: &'static str,
    /// The file in its home that holds its own secrets.
    pub credentials: &'static str,
    /// The variable in which it gives a shell the path of its home.
    pub home_variable: &'static str,
    /// The variable in which it gives a shell the address of its web server.
    pub url_variable: &'static str,
    /// A pattern for all the variables that it exports.
    pub variables: &'static str,
    /// Of its web server, unless it is told otherwise.
    pub usual_port: u16,
    /// What the addresses of its API have in their path.
    pub api_path: &'static str,
    /// Its shell tools. The first is the usual one.
    pub shells: [(&'static str, Shell); 2],
    /// Its other tools that a rule may name, with the conditions of a rule that a call of each can meet.
    pub tools: &'static [(&'static str, &'static [&'static str])],
    /// Takes a tool's name and its arguments.
    pub decode: fn(&str, Json) -> ToolCall,
}

impl Host {
    pub fn is_shell(&self, tool: &str) -> bool {
        self.shells.iter().any(|(name, _)| *name == tool)
    }

    /// A call of the shell tool of that name, or else of the usual one.
    pub fn shell_call(&self, tool: &str, command: &str) -> ToolCall {
        let [usual, other] = self.shells;
        let (tool, shell) = if tool == other.0 { other } else { usual };
        ToolCall::of(tool, Action::Shell(ShellCommand { shell, text: command.to_owned(), folder: Folder::Current }))
    }
}
