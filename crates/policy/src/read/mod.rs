//! The readers. They walk a script as its shell would run it, down every branch, and report to a [`Sink`].
//!
//! This folder has what all languages share. Each language, and the catalogue of programs, has a folder in it.

mod action;
mod bash;
mod cmd;
mod code;
mod environment;
mod files;
mod justification;
mod network;
mod powershell;
pub mod programs;
mod project;
mod recipes;
mod scripts;
mod searches;
mod secrets;
mod state;
mod tools;

pub use code::Runtime;
pub use powershell::joined_line;
pub use project::is_conventional;
pub use scripts::{Language, is_standard_input};
pub use secrets::taint_of_variable;
pub use state::State;
use state::{Function, Scenarios, Status};
use warrant_shell::{Limit, Node, Span};

use crate::budget::Budget;
use crate::disk::Disk;
use crate::rules::{self, BuiltinRule};
use crate::sink::{Event, Level, Sink, Site};
use crate::value::{Stream, UNKNOWN, Value};
use crate::{Context, EffectKind, limits};

pub struct Walker<'a> {
    pub context: &'a Context,
    pub disk: Disk<'a>,
    sink: &'a mut dyn Sink,
    budget: &'a Budget,
    /// See [`Site::only_danger`].
    only_danger: bool,
    /// See [`Site::is_loading`].
    is_loading: bool,
    /// See [`Site::is_guess`].
    is_guess: bool,
    pub stdin: Stream,
    pub stdout: Stream,
    /// How many times data has been sent to another machine.
    pub sent: usize,
    /// The command being read.
    pub here: Span,
    /// While walking text that is not the command's own, the place that names that text.
    stands_at: Option<Span>,
    depth: usize,
    /// Set once a limit is passed, after which nothing more is walked.
    stopped: bool,
    /// Inside a condition, where `set -e` does not apply.
    is_tested: bool,
    /// How many loops enclose the command being read.
    loops: usize,
    /// How many patterns have been matched against files.
    globs: usize,
    /// Functions that nothing has called yet.
    uncalled: Vec<(Function, State)>,
    /// A trap is being tried before the script's end, where a variable that is not set yet is empty.
    is_early_trap: bool,
    /// The project's scripts that are being walked.
    project_scripts: Vec<String>,
    /// The last pattern whose files were read.
    read_pattern: Option<String>,
    /// `exec` has run with no program, which leaves its redirects in place.
    keeps_redirects: bool,
    /// A redirect such as `2>&-` has been read, after which even `>&2` may fail.
    has_closed_descriptor: bool,
    heap: powershell::Heap,
    code: code::Usage,
}

impl<'a> Walker<'a> {
    pub fn new(context: &'a Context, disk: Disk<'a>, sink: &'a mut dyn Sink, budget: &'a Budget) -> Self {
        Self {
            context,
            disk,
            sink,
            budget,
            only_danger: false,
            is_loading: false,
            is_guess: false,
            stdin: Stream::default(),
            stdout: Stream::default(),
            sent: 0,
            here: Span::default(),
            stands_at: None,
            depth: 0,
            stopped: false,
            is_tested: false,
            loops: 0,
            globs: 0,
            uncalled: Vec::new(),
            is_early_trap: false,
            project_scripts: Vec::new(),
            read_pattern: None,
            keeps_redirects: false,
            has_closed_descriptor: false,
            heap: powershell::Heap::default(),
            code: code::Usage::default(),
        }
    }

    /// Reads a whole command. Returns the directory that its shell is sure to end in.
    pub fn read_bash(&mut self, command: &str, state: State) -> Option<String> {
        let ends = self.with_unix_names(true, |it| it.shell(|walker| walker.source(command, state)));
        self.ends_in(&ends)
    }

    fn ends_in(&self, ends: &Scenarios) -> Option<String> {
        let is_alive = !self.stopped && ends.iter().all(|scenario| scenario.status.is_running());
        ends.merged().cwd.filter(|_| is_alive).map(|cwd| cwd.to_string())
    }

    /// Runs `body` as a new shell. Functions that it never calls are judged too, as a later call may use them.
    fn shell(&mut self, body: impl FnOnce(&mut Self) -> Scenarios) -> Scenarios {
        let outer = (std::mem::take(&mut self.uncalled), std::mem::take(&mut self.loops));
        let ends = body(self);
        ends.iter().for_each(|scenario| self.spring_traps(&scenario.state));
        while let Some((function, state)) = self.uncalled.pop().filter(|_| self.step()) {
            self.capture(|walker| bash::call(walker, &function, vec![Value::unknown(Span::default())], state));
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

    fn subshell(&mut self, body: &Node, scenarios: Scenarios) {
        // `break` may only fail in a subshell, which then goes on.
        let loops = std::mem::take(&mut self.loops);
        let ends = bash::node(self, body, scenarios.map(|scenario| scenario.state.traps.clear()));
        self.loops = loops;
        ends.iter().for_each(|scenario| self.spring_traps(&scenario.state));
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
    fn source(&mut self, text: &str, state: State) -> Scenarios {
        let scenarios = Scenarios::one(state, Status::Either);
        match warrant_shell::parse_bash(text, &self.budget.deadline) {
            Ok(node) => bash::node(self, &node, scenarios),
            Err(limit) => {
                self.exceed(limit);
                scenarios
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
        self.spend(1);
        !self.stopped
    }

    fn spend(&mut self, steps: usize) {
        if let Err(limit) = self.budget.spend(steps) {
            self.exceed(limit);
        }
    }

    pub fn exceed(&mut self, limit: Limit) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.report_at(&rules::LIMIT_EXCEEDED, limits::describe(limit), self.here);
        }
    }

    /// Reports against the command being read.
    pub fn report(&mut self, rule: &'static BuiltinRule, subject: &str) {
        self.report_at(rule, subject, self.here);
    }

    /// Runs `body` for the danger in it alone.
    pub fn danger_only<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.only_danger, true);
        let result = body(self);
        self.only_danger = outer;
        result
    }

    /// Runs `body`, whose output becomes variables.
    fn loading<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_loading, true);
        let result = body(self);
        self.is_loading = outer;
        result
    }

    /// The same for what may not be a command at all.
    pub fn guessing(&mut self, body: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_guess, true);
        self.danger_only(|it| it.capture(body));
        self.is_guess = outer;
    }

    /// Reports against one argument.
    pub fn report_value(&mut self, rule: &'static BuiltinRule, value: &Value) {
        self.report_at(rule, &value.text, value.span);
    }

    pub fn effect(&mut self, kind: EffectKind, target: &str) {
        self.effect_at(kind, target, self.here);
    }

    fn effect_at(&mut self, kind: EffectKind, target: &str, span: Span) {
        let (sink, site) = self.sink_and_site(None);
        sink.hear(Event::Effect { kind, target, span }, &site);
    }

    fn report_at(&mut self, rule: &'static BuiltinRule, subject: &str, span: Span) {
        let (sink, site) = self.sink_and_site(None);
        sink.hear(Event::Reason { rule, subject, span }, &site);
    }

    fn tell(&mut self, event: Event, state: &State) {
        let (sink, site) = self.sink_and_site(Some(state));
        sink.hear(event, &site);
    }

    /// Runs `body`, and has all that it reports belong to `level`.
    fn within<T>(&mut self, level: Level, state: &mut State, body: impl FnOnce(&mut Self, &mut State) -> T) -> T {
        self.tell(Event::Enter(level), state);
        let result = body(self, state);
        self.tell(Event::Leave(level), state);
        result
    }

    fn sink_and_site<'s>(&'s mut self, state: Option<&'s State>) -> (&'s mut dyn Sink, Site<'s>) {
        let (cwd, branch) = state.map_or((None, None), |state| (state.cwd.as_deref(), state.branch.as_deref()));
        let Self { budget, here: span, only_danger, is_loading, is_guess, .. } = *self;
        let (disk, stdin) = (&self.disk, &self.stdin);
        (self.sink, Site { disk, budget, cwd, branch, stdin, span, only_danger, is_loading, is_guess })
    }

    fn span(&self, span: Span) -> Span {
        self.stands_at.unwrap_or(span)
    }

    pub fn print(&mut self, content: &Value) {
        let printed = &mut self.stdout.content;
        printed.taint |= content.taint;
        if printed.text.len() + content.text.len() > limits::MAX_COMMAND_BYTES {
            self.print_unknown();
        } else if !(printed.text.ends_with(UNKNOWN) && content.is_wholly_unknown()) {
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
