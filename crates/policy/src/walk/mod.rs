//! Walks a script as the shell would run it, down every branch, and notes what each command may do.

mod action;
mod batch;
mod builtins;
mod command;
mod control;
mod environment;
mod expand;
mod files;
mod network;
mod parameters;
mod powershell;
mod project;
mod scripts;
mod state;

use std::time::Instant;

pub use environment::is_secret_name;
pub use powershell::joined_line;
pub use project::is_conventional;
pub use scripts::Language;
pub use state::State;
use state::{Function, Status, Worlds};
use warrant_shell::{Limit, Node, Span};

use crate::findings::Findings;
use crate::paths::Disk;
use crate::rules::{self, Rule};
use crate::value::{Stream, UNKNOWN, Value};
use crate::{Context, EffectKind, limits};

pub struct Walker<'a> {
    pub context: &'a Context,
    pub disk: Disk<'a>,
    pub findings: Findings<'a>,
    pub stdin: Stream,
    pub stdout: Stream,
    /// How many times data has been sent to another machine.
    pub sent: usize,
    /// An earlier command may have moved a ref, so the disk no longer says where it points.
    pub refs_may_have_moved: bool,
    /// The branches that have been switched to so far, in any shell, oldest first.
    pub switches: Vec<String>,
    /// The command being judged.
    pub here: Span,
    /// While walking text that is not the command's own, the place that names that text.
    stands_at: Option<Span>,
    deadline: Instant,

    depth: usize,
    /// Set once a limit is passed, after which nothing more is walked.
    stopped: bool,
    /// Inside a condition, where `set -e` does not apply.
    is_tested: bool,
    /// How many loops enclose the command being judged.
    loops: usize,
    /// How many patterns have been matched against files.
    globs: usize,
    /// Functions that nothing has called yet.
    uncalled: Vec<(Function, State)>,
    /// A trap is being tried before the script's end, where a variable that is not set yet is empty.
    is_early_trap: bool,
    /// The project's scripts that are being walked.
    project_scripts: Vec<String>,
    heap: powershell::Heap,
}

impl<'a> Walker<'a> {
    pub fn new(context: &'a Context, disk: Disk<'a>, findings: Findings<'a>, deadline: Instant) -> Self {
        Self {
            context,
            disk,
            findings,
            stdin: Stream::default(),
            stdout: Stream::default(),
            sent: 0,
            refs_may_have_moved: false,
            switches: Vec::new(),
            here: Span::default(),
            stands_at: None,
            deadline,

            depth: 0,
            stopped: false,
            is_tested: false,
            loops: 0,
            globs: 0,
            uncalled: Vec::new(),
            is_early_trap: false,
            project_scripts: Vec::new(),
            heap: powershell::Heap::default(),
        }
    }

    /// Judges a whole command. Returns the directory that its shell is sure to end in.
    pub fn judge(&mut self, command: &str, state: State) -> Option<String> {
        let ends = self.with_unix_names(true, |it| it.shell(|walker| walker.source(command, state)));
        self.ends_in(&ends)
    }

    fn ends_in(&self, ends: &Worlds) -> Option<String> {
        let is_alive = !self.stopped && ends.iter().all(|world| world.status.is_running());
        ends.merged().cwd.filter(|_| is_alive).map(|cwd| cwd.to_string())
    }

    /// Runs `body` as a new shell. Functions that it never calls are judged too, as a later call may use them.
    fn shell(&mut self, body: impl FnOnce(&mut Self) -> Worlds) -> Worlds {
        let outer = (std::mem::take(&mut self.uncalled), std::mem::take(&mut self.loops));
        let ends = body(self);
        ends.iter().for_each(|world| self.spring_traps(&world.state));
        while let Some((function, state)) = self.uncalled.pop().filter(|_| self.step()) {
            self.capture(|walker| walker.call(&function, vec![Value::unknown(Span::default())], state));
        }
        (self.uncalled, self.loops) = outer;
        ends
    }

    /// Runs `body` with paths read as a Unix shell reads them or, on Windows, as PowerShell and cmd do.
    pub fn with_unix_names<T>(&mut self, is_unix: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.disk.unix_names, is_unix);
        let result = body(self);
        self.disk.unix_names = outer;
        result
    }

    fn subshell(&mut self, body: &Node, worlds: Worlds) {
        // `break` may only fail in a subshell, which then goes on.
        let loops = std::mem::take(&mut self.loops);
        let ends = self.node(body, worlds.map(|world| world.state.traps.clear()));
        self.loops = loops;
        ends.iter().for_each(|world| self.spring_traps(&world.state));
    }

    fn spring_traps(&mut self, state: &State) {
        for code in &state.traps {
            self.perhaps(|walker| walker.evaluate(code, State { traps: Vec::new(), ..state.clone() }));
        }
    }

    /// A failure or a signal can end the shell at any point, so traps are tried in every state.
    fn spring_traps_early(&mut self, state: &State) {
        let outer = std::mem::replace(&mut self.is_early_trap, true);
        self.spring_traps(state);
        self.is_early_trap = outer;
    }

    /// Parses and walks text in the current shell.
    fn source(&mut self, text: &str, state: State) -> Worlds {
        let worlds = Worlds::one(state, Status::Either);
        match warrant_shell::parse_bash(text, self.deadline) {
            Ok(node) => self.node(&node, worlds),
            Err(limit) => {
                self.exceed(limit);
                worlds
            }
        }
    }

    /// Runs `body` one level deeper, unless a limit forbids it.
    pub fn deeper<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= limits::MAX_DEPTH {
            self.exceed(Limit::Nesting);
        }
        if !self.step() {
            return None;
        }
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        Some(result)
    }

    /// Called before each unit of work. False once a limit is passed.
    pub fn step(&mut self) -> bool {
        if Instant::now() > self.deadline {
            self.exceed(Limit::Time);
        }
        !self.stopped
    }

    pub fn exceed(&mut self, limit: Limit) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.findings.report(&rules::LIMIT_EXCEEDED, limits::describe(limit), self.here);
        }
    }

    /// Reports against the command being judged.
    pub fn report(&mut self, rule: &'static Rule, subject: &str) {
        self.findings.report(rule, subject, self.here);
    }

    /// Runs `body` for the danger in it alone.
    pub fn danger_only<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.findings.only_danger, true);
        let result = body(self);
        self.findings.only_danger = outer;
        result
    }

    /// Reports against one argument.
    pub fn report_value(&mut self, rule: &'static Rule, value: &Value) {
        self.findings.report(rule, &value.text, value.span);
    }

    pub fn effect(&mut self, kind: EffectKind, target: &str) {
        self.findings.effect(kind, target, None, self.here);
    }

    fn span(&self, span: Span) -> Span {
        self.stands_at.unwrap_or(span)
    }

    pub fn print(&mut self, content: &Value) {
        let printed = &mut self.stdout.content;
        printed.origin |= content.origin;
        if printed.text.len() + content.text.len() > limits::MAX_COMMAND_BYTES {
            self.print_unknown();
        } else if !(printed.text.ends_with(UNKNOWN) && content.text.chars().eq([UNKNOWN])) {
            printed.append(content);
        }
    }

    pub fn print_unknown(&mut self) {
        if !self.stdout.content.text.ends_with(UNKNOWN) {
            self.stdout.content.text.push(UNKNOWN);
        }
    }

    /// Runs `body` and returns what it printed.
    pub fn capture<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> (T, Stream) {
        let outer = std::mem::take(&mut self.stdout);
        let result = body(self);
        (result, std::mem::replace(&mut self.stdout, outer))
    }

    pub fn with_stdin<T>(&mut self, stdin: Stream, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.stdin, stdin);
        let result = body(self);
        self.stdin = outer;
        result
    }

    /// Runs `body`, which the shell may run any number of times, so that its output is not taken as exact.
    pub fn perhaps<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let (printed, emitted) = (self.stdout.content.text.len(), self.stdout.objects.len());
        let result = body(self);
        self.stdout.objects.iter_mut().skip(emitted).for_each(|object| object.splits = true);
        if self.stdout.content.text.len() > printed {
            self.print_unknown();
        }
        result
    }
}
