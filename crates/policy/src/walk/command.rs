//! One simple command: its assignments, its redirects, and what its first word names.

use warrant_shell::{Assigned, Assignment, Command, Node, Part, Redirect, RedirectKind};

use super::Walker;
use super::expand::PROCESS_PATH;
use super::state::{State, Status, Worlds};
use crate::paths::Access;
use crate::value::{NAME, Stream, UNKNOWN, Value};
use crate::{catalogue, rules};

/// A redirect to one of these cannot fail.
const ALWAYS_OPEN: &[&str] = &["/dev/null", "/dev/stdout", "/dev/stderr", "1", "2", "-"];

impl Walker<'_> {
    pub(super) fn command(&mut self, command: &Command, mut state: State) -> Worlds {
        self.here = self.span(command.span);
        let arguments = self.expand_all(&command.words, &mut state);
        if arguments.is_empty() {
            command.assignments.iter().for_each(|assignment| self.assign(assignment, false, &mut state));
            return Worlds::one(state, Status::Either);
        }
        let saved = |assignment: &Assignment| (assignment.name.clone(), state.variables.get(&assignment.name).cloned());
        let before: Vec<_> = command.assignments.iter().map(saved).collect();
        command.assignments.iter().for_each(|assignment| self.assign(assignment, true, &mut state));
        let ends = self.dispatch(&arguments, &command.declared, state);
        ends.map(|world| before.iter().for_each(|(name, old)| world.state.restore(name, old.clone())))
    }

    pub(super) fn assign(&mut self, assignment: &Assignment, exports: bool, state: &mut State) {
        let (name, span) = (&assignment.name, self.span(assignment.span));
        let mut values = if assignment.append { self.lookup(name, state) } else { Vec::new() };
        match &assignment.value {
            Assigned::Scalar(word) => {
                let value = self.expand_one(word, state);
                match values.first_mut() {
                    Some(first) => first.append(&value),
                    None => values.push(value),
                }
            }
            Assigned::Array(words) => values.extend(self.expand_all(words, state)),
            Assigned::Elements(words) => {
                values = vec![Value::joined(&self.expand_all(words, state), span).with(UNKNOWN)];
            }
        }
        let whole = Value::joined(&values, span);
        if whole.text.len() > crate::limits::MAX_COMMAND_BYTES {
            return self.exceed(warrant_shell::Limit::Expansion);
        }
        self.assigned(name, &whole, exports, state);
        match (&assignment.value, values.as_slice()) {
            (Assigned::Scalar(_), [only]) => state.set_first(name, only.clone()),
            _ => state.set(name, values),
        }
        if exports {
            state.export(name);
        }
    }

    fn dispatch(&mut self, arguments: &[Value], declared: &[Assignment], state: State) -> Worlds {
        let Some((name, rest)) = arguments.split_first() else { return Worlds::one(state, Status::Either) };
        let Some(function) = state.functions.get(&name.text).cloned() else {
            return self.builtin_or_program(arguments, declared, state);
        };
        // The definition may not have run, or not in this shell, so the program of that name counts too.
        if catalogue::knows(&name.text) || name.text == "cd" {
            self.danger_only(|it| it.capture(|walker| walker.builtin_or_program(arguments, declared, state.clone())));
        }
        match function {
            Some(function) => self.call(&function, rest.to_vec(), state),
            None => {
                self.report_value(&rules::CODE_UNREAD, name);
                Worlds::one(State { traps: state.traps, ..State::default() }, Status::Either)
            }
        }
    }

    pub(super) fn redirected(&mut self, body: &Node, redirects: &[Redirect], mut state: State) -> Worlds {
        let mut stdin = None;
        let mut outputs = Vec::new();
        let (mut is_exact, mut may_fail) = (true, false);
        for redirect in redirects {
            let is_text = redirect.kind == RedirectKind::Text;
            // `> >(program)` is a pipe, so the program is walked once its input is known.
            let pipe = match redirect.target.parts.as_slice() {
                [Part::Process { body, writes: true }] => Some(&**body),
                _ => None,
            };
            let target = if pipe.is_some() { Vec::new() } else { self.expand(&redirect.target, !is_text, &mut state) };
            let target = Value::joined(&target, self.span(if is_text { redirect.span } else { redirect.target.span }));
            let is_descriptor = target.text.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit());
            let is_standard = |descriptor| redirect.descriptor.is_none_or(|named| named == descriptor);
            may_fail |= !is_text && pipe.is_none() && !ALWAYS_OPEN.contains(&&*target.text);
            match redirect.kind {
                RedirectKind::Text if is_standard(0) => stdin = Some(Stream { is_literal: true, ..Stream::of(target) }),
                RedirectKind::Text => {}
                RedirectKind::CopyInput => stdin = Some(self.unknown_input()),
                RedirectKind::CopyOutput if is_descriptor => is_exact = false,
                RedirectKind::Read | RedirectKind::ReadWrite => {
                    if redirect.kind == RedirectKind::ReadWrite {
                        self.write(&target, false, &Value::unknown(target.span), &state);
                    }
                    let origin = self.access(&target, Access::Read { tree: false }, &state);
                    let content = Value { origin, ..Value::unknown(target.span) };
                    let stream = match target.text.strip_prefix(PROCESS_PATH) {
                        Some(text) => Stream::of(Value { pattern: text.contains("**/"), ..target.with(text) }),
                        None => Stream { files: vec![self.anchored(&target, &state)], ..Stream::of(content) },
                    };
                    stdin = if is_standard(0) { Some(stream) } else { stdin };
                }
                RedirectKind::Write | RedirectKind::Append | RedirectKind::CopyOutput => {
                    outputs.push((redirect, target, pipe));
                }
            }
        }
        let start = state.clone();
        // A file that the command reads may be one that its own redirect has already emptied.
        for (_, target, _) in outputs.iter().filter(|(.., pipe)| pipe.is_none()) {
            self.access(target, Access::Write { tree: false }, &start);
        }
        let stdin = stdin.unwrap_or_else(|| self.stdin.clone());
        let worlds = Worlds::one(state, Status::Either);
        let (ends, printed) = self.capture(|walker| walker.with_stdin(stdin, |walker| walker.node(body, worlds)));
        let is_bare = matches!(body, Node::Command(command) if command.words.is_empty());
        let mut is_diverted = false;
        for (redirect, target, pipe) in outputs {
            let takes_stdout = redirect.descriptor.is_none_or(|descriptor| descriptor == 1);
            let mut content = printed.content.clone();
            if !takes_stdout || redirect.kind == RedirectKind::Append || !is_exact {
                content.text.push(UNKNOWN);
            }
            is_diverted |= takes_stdout && !target.text.starts_with("/dev/std") && !target.text.starts_with("/dev/fd");
            if let Some(reader) = pipe {
                self.with_stdin(Stream::of(content), |it| {
                    it.subshell(reader, Worlds::one(start.clone(), Status::Either))
                });
            } else {
                if redirect.kind == RedirectKind::Write && takes_stdout && (is_bare || printed.is_empty()) {
                    self.emptied(&target, &start);
                }
                self.record(&target, &content, &start);
            }
        }
        if !is_diverted {
            let may_be_lost =
                may_fail && !printed.is_empty() && !printed.content.pattern && !printed.content.text.contains(NAME);
            self.pass_on(printed);
            if !is_exact || may_be_lost {
                self.print_unknown();
            }
        }
        // A redirect that fails keeps the command from running.
        let mut ends = ends;
        if may_fail {
            let status = if matches!(body, Node::Command(_)) { Status::Failed } else { Status::Either };
            ends.join(Worlds::one(start, status));
        }
        ends
    }

    /// `> file` with nothing to write destroys the content, as `truncate` does.
    fn emptied(&mut self, target: &Value, state: &State) {
        let targets = self.disk.targets(state.cwd.as_deref(), target, true);
        if targets
            .iter()
            .any(|it| it.zone == crate::Zone::Outside && self.disk.kind(&it.path) == Some(crate::FileKind::File))
        {
            self.report_value(&rules::DELETE_OUTSIDE, target);
        }
    }
}
