//! The roles in which one program starts another, or runs code that it is handed.

use super::{Call, Role, knows, root};
use crate::paths::file_name;
use crate::rules;
use crate::value::{Stream, Value};
use crate::walk::{Language, State, Walker, is_conventional};

/// The entry that judges what is passed on to a project's script or test binary.
const FORWARDED: &str = "(forwarded)";

impl Walker<'_> {
    pub(super) fn apply_rest(&mut self, role: Role, words: &[Value], call: &Call, state: &mut State) {
        let Some((first, rest)) = words.split_first() else { return };
        let span =
            warrant_shell::Span { end: words.last().unwrap_or(first).span.end.max(first.span.end), ..first.span };
        let joined = Value::joined(words, span);
        match role {
            Role::Command => self.wrapped(words, state),
            Role::Tool => self.tool(words, call, state),
            Role::Forward if call.operand_roles().iter().any(|it| it.role == Role::NpmScript) => {}
            Role::Forward => self.forward(words, state),
            Role::RemoteCommand => self.remotely(&call.title, |walker, state| walker.wrapped(words, state)),
            Role::RemoteShell => {
                self.remotely(&call.title, |it, state| it.run_code(Language::Shell, &joined, &[], state))
            }
            Role::ShellWords => self.run_code(Language::Shell, &joined, &[], state),
            Role::ShellArguments => self.run_code(Language::Shell, first, rest, state),
            Role::ShellScript => self.run_file(Language::Shell, words, state),
            Role::Script => {
                self.run_file(Language::Other, words, state);
                self.contact(&joined);
                self.unexplained_paths(rest, state);
            }
            _ => self.run_code(Language::NoSql, &joined, &[], state),
        }
        // If the first word was an unknown flag's value, the command starts one word later.
        if call.starts_doubtfully && words.len() > 1 && role != Role::Forward {
            let rest = rest.iter().position(|word| !word.text.starts_with('-')).and_then(|start| rest.get(start..));
            let sure = Call { title: call.title.clone(), ..Call::default() };
            self.danger_only(|walker| walker.apply_rest(role, rest.unwrap_or_default(), &sure, state));
        }
    }

    /// Judges what a program does with its standard input.
    pub(super) fn input(&mut self, role: Role, call: &Call, state: &State) {
        match role {
            Role::Shell => self.run_input(Language::Shell, &call.operands, state),
            Role::Sql => self.run_input(Language::Sql, &[], state),
            Role::Nosql => self.run_input(Language::NoSql, &[], state),
            Role::RemoteShell => self.remotely(&call.title, |it, state| it.run_input(Language::Shell, &[], state)),
            Role::Upload => self.upload(&Value::new("-", self.here), state),
            Role::Text => {}
            _ => self.run_input(Language::Other, &[], state),
        }
    }

    /// A command that another starts, after any `NAME=value`.
    pub fn wrapped(&mut self, words: &[Value], state: &mut State) {
        let is_assignment = |word: &&Value| word.text.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
        let (assignments, command) = words.split_at(words.iter().take_while(is_assignment).count());
        let mut inner = state.clone();
        assignments.iter().for_each(|word| self.assignment(word, &mut inner));
        if command.is_empty() {
            self.report(&rules::CREDENTIAL_NEARBY, "the environment");
        }
        self.program(command, &mut inner);
        state.branch = inner.branch;
    }

    pub(super) fn assignment(&mut self, word: &Value, state: &mut State) {
        let (name, text) = word.text.split_once('=').unwrap_or((&word.text, ""));
        self.assigned(name, &word.with(text), true, state);
        state.set(name, vec![word.with(text)]);
        state.export(name);
    }

    /// `npx name`, which fetches and runs any package of that name.
    fn tool(&mut self, words: &[Value], runner: &Call, state: &mut State) {
        let Some((package, arguments)) = words.split_first() else { return };
        let versioned = package.text.rsplit_once('@').filter(|(name, _)| !name.is_empty());
        let (name, version) = versioned.unwrap_or((&package.text, ""));
        if !is_tool_of(runner, name) || !version.chars().all(|it| it.is_ascii_alphanumeric() || ".^~".contains(it)) {
            self.report_value(&rules::PROGRAM_UNKNOWN, package);
        }
        if package.text.contains("://") {
            self.report_value(&rules::CODE_DOWNLOADED, package);
        }
        match [name, file_name(name)].into_iter().find(|name| knows(name)) {
            Some(program) => {
                let judge = |walker: &mut Self, state: &mut State| walker.known_program(program, arguments, state);
                self.deeper(|walker| walker.as_command(words, state, judge));
            }
            None => self.program(words, state),
        }
    }

    /// `yarn tsc` runs the tool when no script has that name.
    pub(super) fn script_or_tool(&mut self, name: &Value, arguments: &[Value], runner: &Call, state: &mut State) {
        if is_tool_of(runner, &name.text) {
            return self.tool(&[std::slice::from_ref(name), without_separator(arguments)].concat(), runner, state);
        }
        if !is_conventional(&name.text) {
            self.report_value(&rules::PROGRAM_NOT_ROUTINE, name);
        }
        self.forward(arguments, state);
    }

    fn forward(&mut self, arguments: &[Value], state: &mut State) {
        self.known_program(FORWARDED, without_separator(arguments), state);
    }

    /// Runs a helper program with nothing on its input.
    pub fn detached(&mut self, words: &[Value], state: &mut State) {
        self.perhaps(|walker| walker.with_stdin(Stream::default(), |walker| walker.wrapped(words, state)));
    }
}

/// The same name in another registry is a stranger's package.
fn is_tool_of(runner: &Call, name: &str) -> bool {
    root(name).is_some_and(|tool| tool.tool && tool.registry == runner.entry().registry)
}

fn without_separator(arguments: &[Value]) -> &[Value] {
    arguments.split_first().filter(|(first, _)| first.text == "--").map_or(arguments, |(_, rest)| rest)
}
