//! PowerShell's statements. Sequences, chains, branches and loops are walked as a shell's are.
//!
//! An expression yields a list of [`Value`]s. One that `splits` stands for any number of values, or for none.

mod blocks;
mod cmdlets;
mod commands;
mod expressions;
mod items;
mod members;
mod operators;
mod programs;
mod providers;
mod variables;

use std::rc::Rc;

use blocks::{Closure, Scope};
pub use programs::{joined_line, split};
use warrant_shell::objects::{Exit, Statement};
use warrant_shell::{Node, Span};

use super::Walker;
use super::state::{State, Status, World, Worlds};
use crate::catalogue::Passed;
use crate::rules;
use crate::value::{Object, Stream, UNKNOWN, Value};

const HARMLESS_REQUIREMENTS: &[&str] = &["-version", "-psedition", "core", "desktop", "-runasadministrator"];

/// What values refer to by number, so that two variables can hold the same object.
#[derive(Default)]
pub struct Heap {
    blocks: Vec<Closure>,
    /// Keys are in lower case. A change adds an entry, and a key stands for any of its entries.
    tables: Vec<Vec<(String, Vec<Value>)>>,
    files: Vec<Value>,
    /// .NET resolves paths from where the process started, and not from PowerShell's location.
    started_in: Option<Rc<str>>,
}

impl Walker<'_> {
    /// Judges a whole command. Returns the directory that its shell is sure to end in.
    pub fn judge_powershell(&mut self, command: &str, state: State) -> Option<String> {
        let start = state.cwd.clone();
        let ends = self.powershell(state, |it, state| it.script(command, &[], Scope::Same, state));
        // Version 5.1 runs nothing of a command with `&&` in it, and with `Stop` any error ends the command.
        let may_fall_short = || ["&&", "||", "stop"].iter().any(|it| command.to_lowercase().contains(it));
        self.ends_in(&ends).filter(|end| start.as_deref() == Some(end) || !may_fall_short())
    }

    /// Judges code that a new PowerShell runs. `words` are the script's path, if it has one, and its arguments.
    pub(super) fn run_powershell(&mut self, code: &Value, words: &[Value], state: &State) {
        let arguments: Vec<Passed> = words.iter().skip(1).map(Passed::of_word).collect();
        self.powershell(state.child(), |walker, mut state| {
            words.first().into_iter().for_each(|path| walker.enter_script(path, &mut state));
            walker.evaluate_powershell(code, &arguments, Scope::Same, state)
        });
    }

    /// Runs `body` as a new process. Blocks that it never calls are judged too, as a later call may use them.
    fn powershell(&mut self, state: State, body: impl FnOnce(&mut Self, State) -> Worlds) -> Worlds {
        let outer = (std::mem::replace(&mut self.heap.started_in, state.cwd.clone()), std::mem::take(&mut self.loops));
        let first_block = self.heap.blocks.len();
        let stdin = Stream { objects: Vec::new(), ..self.stdin.clone() };
        let (ends, output) = self.with_unix_names(false, |walker| {
            let run = walker.collect(|walker| walker.with_stdin(stdin, |walker| body(walker, state)));
            walker.call_the_uncalled(first_block);
            run
        });
        (self.heap.started_in, self.loops) = outer;
        self.check_secrets(&output);
        let printed = self.stream_of(output);
        self.pass_on(printed);
        ends
    }

    fn script(&mut self, text: &str, arguments: &[Passed], scope: Scope, state: State) -> Worlds {
        // This comment can load a module.
        let is_harmless =
            |word: &str| word.starts_with(|it: char| it.is_ascii_digit()) || HARMLESS_REQUIREMENTS.contains(&word);
        let lowered = text.to_lowercase();
        let mut requirements = lowered.lines().filter_map(|line| line.split_once("#requires"));
        if requirements.any(|(_, rest)| !rest.split_whitespace().all(is_harmless)) {
            self.report(&rules::CODE_UNREAD, "#Requires");
        }
        match warrant_shell::parse_powershell(text, self.deadline) {
            Ok(block) => self.run_block(&block, Some(arguments), scope, state),
            Err(limit) => {
                self.exceed(limit);
                Worlds::one(state, Status::Either)
            }
        }
    }

    /// Walks text that is not the command's own, as `Invoke-Expression` does.
    fn evaluate_powershell(&mut self, code: &Value, arguments: &[Passed], scope: Scope, state: State) -> Worlds {
        // Windows PowerShell itself saves files as UTF-16.
        if code.text.contains('\0') {
            self.findings.report(&rules::CODE_UNREAD, "a script that is not saved as UTF-8", code.span);
        }
        let text = code.text.trim_start_matches(char::REPLACEMENT_CHARACTER).replace('\0', "");
        self.standing_at(code, |walker| walker.script(&text, arguments, scope, state))
    }

    pub(super) fn statement(&mut self, statement: &Statement, mut state: State) -> Worlds {
        match statement {
            Statement::Value(expression) => {
                let values = self.value(expression, &mut state);
                self.emit(values);
            }
            Statement::Pipeline(stages) => return self.stages(stages, state),
            Statement::Invoke(invocation) => return self.invoke(invocation, state),
            Statement::Assign { target, operator, value } => {
                self.assign_to(target, operator.as_deref(), value, &mut state);
            }
            Statement::Test(condition) => {
                let (ends, _) = self.collect(|walker| walker.node(condition, Worlds::one(state, Status::Either)));
                // What is tested is the output, and not whether the command succeeded.
                return ends.rejoin(Status::Succeeded).rejoin(Status::Failed);
            }
            Statement::ForEach { variable, items, body } => {
                let items = self.output_values(items, &mut state);
                // A switch can match patterns.
                self.remember_matched(if variable == "_" { &items } else { &[] }, &mut state);
                return self.for_each_object(items, state, |walker, item, worlds| {
                    let bind = |world: &mut World| walker.set_variable(variable, vec![item.clone()], &mut world.state);
                    let worlds = worlds.map(bind);
                    walker.loop_body(body, worlds)
                });
            }
            Statement::Try { body, handlers, cleanup } => {
                return self.perhaps(|walker| walker.attempt(body, handlers, cleanup, state));
            }
            Statement::Leave(exit) => {
                let status = match exit {
                    Exit::Loop if self.loops > 0 => Status::LeftLoop,
                    // It leaves some caller's loop, or the script.
                    Exit::Loop => Status::Either,
                    Exit::Function => Status::LeftFunction,
                    Exit::Script => Status::LeftShell,
                };
                return Worlds::one(state, status);
            }
        }
        Worlds::one(state, Status::Either)
    }

    fn for_each_object(
        &mut self,
        mut items: Vec<Value>,
        state: State,
        pass: impl Fn(&mut Self, &Value, Worlds) -> Worlds,
    ) -> Worlds {
        items.dedup();
        // Loops in loops would otherwise be walked once for each value that their variables may be left with.
        let pass = |walker: &mut Self, item: &Value, worlds: Worlds| pass(walker, &single(item), worlds.condensed());
        self.perhaps(|walker| walker.for_each(items, state, pass)).condensed()
    }

    fn stages(&mut self, stages: &[Node], state: State) -> Worlds {
        let (ends, is_interleaved) = self.flow(stages, state.clone());
        // Objects pass one by one, so an earlier stage sees what a later one has changed.
        if is_interleaved {
            let mut later = ends.merged();
            later.merge(&state);
            self.perhaps(|walker| walker.flow(stages, later));
        }
        ends
    }

    /// Walks each stage once. Also says whether any after the first changed the state.
    fn flow(&mut self, stages: &[Node], state: State) -> (Worlds, bool) {
        let (mut running, mut ends) = (Worlds::one(state, Status::Either), Worlds::default());
        let (mut flowing, mut is_interleaved) = (None, false);
        for stage in stages {
            let before = running.merged();
            let input = match flowing.take() {
                None => self.stdin.clone(),
                Some(objects) if Vec::is_empty(&objects) => self.stream_of(vec![anything(self.here)]),
                Some(objects) => self.stream_of(objects),
            };
            let (mut after, output) = self.collect(|it| it.with_stdin(input, |it| it.node(stage, running.clone())));
            is_interleaved |= !stages.first().is_some_and(|it| std::ptr::eq(it, stage)) && after.merged() != before;
            ends.join(after.take(|status| !status.is_running()));
            running = if after.is_empty() { running } else { after };
            flowing = Some(output);
        }
        self.emit(flowing.unwrap_or_default());
        ends.join(running.rejoin(Status::Succeeded).rejoin(Status::Failed));
        (ends, is_interleaved)
    }

    fn attempt(&mut self, body: &[Node], handlers: &[Node], cleanup: &Node, state: State) -> Worlds {
        let mut running = Worlds::one(state, Status::Either);
        let (mut failing, mut ends) = (running.clone(), Worlds::default());
        for statement in body {
            let mut after = self.node(statement, running.clone());
            failing.join(after.clone().map(|world| world.status = Status::Either));
            ends.join(after.take(|status| !status.is_running()));
            running = if after.is_empty() { running } else { after };
        }
        ends.join(running);
        // `$_` is the error there.
        let failing = failing.map(|world| world.state.restore("$_", None));
        handlers.iter().for_each(|handler| ends.join(self.node(handler, failing.clone())));
        let mut cleaned = Worlds::default();
        for World { state, status } in ends {
            let after = self.node(cleanup, Worlds::one(state, Status::Either));
            cleaned.join(after.map(|world| world.status = if status.is_running() { world.status } else { status }));
        }
        cleaned
    }

    /// Writes to the pipeline, which takes a list apart.
    fn emit(&mut self, values: Vec<Value>) {
        self.stdout.objects.extend(values.into_iter().map(|value| Value { is_element: false, ..value }));
        if self.stdout.objects.len() > crate::limits::MAX_ARGUMENTS {
            self.exceed(warrant_shell::Limit::Expansion);
        }
    }

    /// Runs `body` and returns its output. What a program printed becomes lines of text.
    fn collect<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> (T, Vec<Value>) {
        let (result, Stream { mut objects, mut content, .. }) = self.capture(body);
        content.origin.substituted = true;
        let is_exact = content.is_known() && !content.pattern;
        let line = |text| Value { splits: !is_exact, span: self.here, ..content.with(text) };
        objects.extend(content.text.lines().take(crate::limits::MAX_ARGUMENTS + 1).map(line));
        (result, objects)
    }

    /// The objects, and the text that a program would get for them.
    fn stream_of(&self, objects: Vec<Value>) -> Stream {
        let (mut content, mut files) = (Value::new("", self.here), Vec::new());
        for object in &objects {
            content.append(&Value { splits: false, ..object.with(format!("{}\n", object.text)) });
            if let Object::Content(file) = object.object {
                files.extend(self.heap.files.get(file).cloned());
            }
        }
        Stream { content, files, objects, is_literal: false }
    }
}

/// Any number of objects of any kind.
fn anything(span: Span) -> Value {
    Value { object: Object::Other, ..some_data(span) }
}

/// Any number of strings, numbers or records of them.
fn some_data(span: Span) -> Value {
    Value { splits: true, ..Value::unknown(span) }
}

/// One of the values that `value` stands for.
fn single(value: &Value) -> Value {
    Value { splits: false, is_element: false, ..value.clone() }
}

/// Some of `values`, or none.
fn some_of(values: &[Value]) -> Vec<Value> {
    values.iter().map(|value| Value { splits: true, ..value.clone() }).collect()
}

/// `result`, with the history of `sources`.
fn derived<'v>(mut result: Value, sources: impl IntoIterator<Item = &'v Value>) -> Value {
    sources.into_iter().for_each(|source| result.origin |= source.origin);
    result
}

/// The values as one string.
fn as_text(values: &[Value], span: Span) -> Value {
    let mut text = Value { splits: false, ..Value::joined(values, span) };
    if values.iter().any(|value| value.splits) && (values.len() > 1 || text.is_known()) {
        (text.text, text.pattern) = (UNKNOWN.into(), false);
    }
    text
}
