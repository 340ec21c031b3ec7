//! One command: its arguments, its redirections, and what its name stands for.

use warrant_shell::objects::{Argument, Expression, Form, Invocation};

use super::blocks::Scope;
use super::{anything, as_text, derived, some_of};
use crate::catalogue::{Call, Passed, is_cmdlet, knows};
use crate::paths::{Access, file_name};
use crate::rules;
use crate::value::{NAME, Object, Stream, UNKNOWN, Value};
use crate::walk::Walker;
use crate::walk::state::{State, Status, Worlds};
use crate::wildcard::matches_any;

/// Aliases on Windows only. Elsewhere they are the programs of those names.
pub const UNIX_PROGRAMS: &[&str] =
    &["cat", "cp", "diff", "kill", "ls", "man", "mkdir", "mv", "ps", "rm", "rmdir", "sleep", "sort", "tee"];

/// Aliases in Windows PowerShell 5.1, and programs in PowerShell 7.
const TWO_FACED: &[&str] = &["curl", "wget", "sc"];

/// A command's arguments, as a cmdlet and as a program would get them.
#[derive(Default)]
pub struct Arguments {
    pub passed: Vec<Passed>,
    pub words: Vec<Value>,
}

impl Walker<'_> {
    pub(super) fn invoke(&mut self, invocation: &Invocation, mut state: State) -> Worlds {
        let here = self.span(invocation.span);
        self.here = here;
        // What is piped in goes to the command, and not to those in its arguments.
        let inherited = if self.stdin.objects.is_empty() { self.stdin.clone() } else { Stream::default() };
        let (name, arguments, files) = self.with_stdin(inherited, |walker| {
            let name = invocation.name.as_ref().map(|name| walker.value(name, &mut state));
            let arguments = walker.arguments_of(&invocation.arguments, &mut state);
            let redirects = invocation.redirects.iter();
            let files: Vec<_> = redirects.map(|it| (walker.value(&it.target, &mut state), it.takes_output)).collect();
            (name, arguments, files)
        });
        let (start, scope) = (state.clone(), if invocation.is_sourced { Scope::Same } else { Scope::Child });
        self.here = here;
        let (ends, output) = self.collect(|walker| match name.as_deref() {
            Some([only]) if !only.splits => walker.dispatch_powershell(only, &arguments, scope, state),
            Some(names) => {
                let mut ends = walker.dispatch_powershell(&as_text(names, here), &arguments, scope, state.clone());
                names.iter().for_each(|it| ends.join(walker.dispatch_powershell(it, &arguments, scope, state.clone())));
                ends
            }
            None => {
                walker.emit(walker.stdin.objects.clone());
                Worlds::one(state, Status::Either)
            }
        });
        self.here = here;
        for (target, _) in files.iter().filter(|(it, _)| it.iter().any(|path| path.object != Object::Null)) {
            let mut content = self.stream_of(output.clone()).content;
            content.text.push(UNKNOWN);
            self.check_secrets(&output);
            for path in self.provider_paths(&as_text(target, here), false, &start) {
                self.access(&path, Access::Write { tree: false }, &start);
                self.record(&path, &content, &start);
            }
        }
        if files.iter().all(|(_, takes_output)| !takes_output) {
            self.emit(output);
        }
        ends
    }

    fn arguments_of(&mut self, arguments: &[Argument], state: &mut State) -> Arguments {
        let (mut all, mut is_past_parameters) = (Arguments::default(), false);
        for argument in arguments {
            match argument {
                Argument::Parameter { name, value, span } => {
                    let name = Value::new(name, self.span(*span));
                    let values = value.as_ref().map(|value| self.value(value, state));
                    let mut word = name.clone();
                    if let Some(values) = &values {
                        word.text.push(':');
                        word.append(&comma_separated(values, &name));
                    }
                    let positional = Passed::Values(vec![word.clone()]);
                    all.passed.push(if is_past_parameters { positional } else { Passed::Parameter(name, values) });
                    all.words.push(word);
                }
                Argument::Value(expression) | Argument::Commas(expression) => {
                    let values = self.value(expression, state);
                    let bare = values.first().filter(|_| is_bare(expression) && !is_past_parameters);
                    match bare.map(|word| (word, glued_parameter(word))) {
                        Some((word, _)) if word.text == "--" => is_past_parameters = true,
                        Some((_, Some(parameter))) => all.passed.push(parameter),
                        _ => all.passed.push(Passed::Values(values.clone())),
                    }
                    match (argument, values.first()) {
                        (Argument::Commas(_), Some(first)) => all.words.push(comma_separated(&values, first)),
                        _ => all.words.extend(self.program_words(&values, is_bare(expression))),
                    }
                }
                Argument::Splat(variable) => {
                    let values = self.value(variable, state);
                    let keeps_names = matches!(&variable.form, Form::Variable(name) if name == "args");
                    values.iter().for_each(|value| all.passed.extend(self.splatted(value, keeps_names)));
                    all.words.extend(self.program_words(&values, false));
                }
                Argument::Verbatim(rest) => {
                    let line = self.text_value(rest, state);
                    let words = super::programs::split(&self.with_percent_variables(&line, state));
                    all.passed.push(Passed::Anything(line));
                    all.words.extend(words);
                }
            }
            if all.words.len() > crate::limits::MAX_ARGUMENTS {
                self.exceed(warrant_shell::Limit::Expansion);
                return Arguments::default();
            }
        }
        all
    }

    fn splatted(&self, value: &Value, keeps_names: bool) -> Vec<Passed> {
        let Object::Table(table) = value.object else {
            return vec![match value {
                _ if value.splits || !value.is_known() => Passed::Anything(value.clone()),
                _ if keeps_names => Passed::of_word(value),
                _ => Passed::Values(vec![value.clone()]),
            }];
        };
        let parameter = |(key, _): &(String, _)| {
            let values = self.entries(table, key);
            match key.contains([UNKNOWN, NAME]) {
                true => Passed::Anything(derived(anything(value.span), &values)),
                false => {
                    let values = if value.splits { some_of(&values) } else { values };
                    Passed::Parameter(Value::new(format!("-{key}"), value.span), Some(values))
                }
            }
        };
        self.heap.tables.get(table).into_iter().flatten().map(parameter).collect()
    }

    fn dispatch_powershell(&mut self, name: &Value, arguments: &Arguments, scope: Scope, state: State) -> Worlds {
        if let Object::Block(block) = name.object {
            return self.call_block(block, Some(&arguments.passed), scope, state);
        }
        let lowered = name.text.to_lowercase();
        let defined = |drive: &str| Some(state.variables.get(&format!("${drive}:{lowered}"))?.values.clone());
        let Some(meanings) = defined("alias").or_else(|| defined("function")) else {
            return self.built_in(name, arguments, scope, state);
        };
        // The definition may not have run, and a built-in alias comes before a function.
        if is_cmdlet(&lowered) || knows(&lowered) {
            self.danger_only(|it| it.capture(|walker| walker.built_in(name, arguments, scope, state.clone())));
        }
        let mut ends = Worlds::default();
        for meaning in meanings.iter().map(|meaning| Value { span: name.span, ..meaning.clone() }) {
            let walked = self.deeper(|walker| walker.dispatch_powershell(&meaning, arguments, scope, state.clone()));
            ends.join(walked.unwrap_or_default());
        }
        if ends.is_empty() { Worlds::one(state, Status::Either) } else { ends }
    }

    /// A cmdlet, a script or a program.
    fn built_in(&mut self, name: &Value, arguments: &Arguments, scope: Scope, mut state: State) -> Worlds {
        let lowered = name.text.to_lowercase();
        let (module, plain) = lowered.rsplit_once('\\').unwrap_or(("", &lowered));
        let input = self.stdin.objects.clone();
        let is_alias = self.disk.is_windows() || !UNIX_PROGRAMS.contains(&plain) && !TWO_FACED.contains(&plain);
        let is_own = module.is_empty() || module.starts_with("microsoft.powershell.") && !module.contains(['\\', '/']);
        match Call::bind(plain, &arguments.passed, &input).filter(|_| is_cmdlet(plain) && is_alias) {
            Some(call) if TWO_FACED.contains(&lowered.as_str()) => {
                let is_spelled_out =
                    |word: &Value| word.text.len() > 3 && call.flags.iter().any(|it| it.spelled == *word);
                let binds = call.unexplained.is_empty();
                let is_meant = binds && arguments.words.iter().any(is_spelled_out);
                self.only_danger_unless(binds, |walker| drop(walker.cmdlet(call, state.clone())));
                self.only_danger_unless(!is_meant, |walker| walker.native(name, &arguments.words, &mut state));
            }
            Some(call) if is_own && name.is_known() => return self.cmdlet(call, state),
            // Another module's cmdlet of that name, or a noun that stands for its `Get-`.
            other => {
                let call = other.or_else(|| Call::bind(&format!("get-{plain}"), &arguments.passed, &input));
                if let Some(call) = call.filter(|_| !knows(plain)) {
                    self.danger_only(|it| it.capture(|walker| walker.cmdlet(call, state.clone())));
                }
                let path = self.with_extension(&self.provider_path(name, &state), &state);
                let stem = file_name(&self.disk.slashed(&path.text)).to_lowercase().strip_suffix(".ps1").map(knows);
                if stem == Some(false) {
                    return self.script_file(&path, arguments, scope, state);
                }
                self.native(&path, &arguments.words, &mut state);
            }
        }
        Worlds::one(state, Status::Either)
    }

    pub(super) fn only_danger_unless(&mut self, counts: bool, body: impl FnOnce(&mut Self)) {
        if counts { body(self) } else { self.danger_only(body) }
    }

    pub(super) fn script_file(&mut self, path: &Value, arguments: &Arguments, scope: Scope, state: State) -> Worlds {
        let (words, mut ends) = ([std::slice::from_ref(path), &arguments.words].concat(), Worlds::default());
        self.as_script(&words, &state, |walker| ends = walker.read_script_file(path, arguments, scope, state.clone()));
        ends
    }

    fn read_script_file(&mut self, path: &Value, arguments: &Arguments, scope: Scope, state: State) -> Worlds {
        let slashed = self.disk.slashed(&path.text).to_lowercase();
        if matches_any(&["*/scripts/activate.ps1", "*/bin/activate.ps1"], &slashed)
            && self.is_project_file(path, &state)
        {
            return Worlds::one(state, Status::Either);
        }
        let (mut ends, mut inside) = (Worlds::default(), state.clone());
        self.enter_script(path, &mut inside);
        for text in self.versions(path, &state) {
            let code = text.with(text.text.trim_start_matches('\u{FEFF}'));
            // `exit` leaves only the script.
            ends.join(
                self.evaluate_powershell(&code, &arguments.passed, scope, inside.clone()).rejoin(Status::LeftShell),
            );
        }
        if ends.is_empty() {
            self.contact(&Value::joined(&arguments.words, self.here));
            self.unexplained_paths(&arguments.words, &state);
            if scope == Scope::Same {
                self.report_value(&rules::CODE_UNREAD, path);
                inside.forget_variables();
            }
            ends = Worlds::one(inside, Status::Either);
        }
        let restore = |inner: &mut State, name: &str| inner.restore(name, state.variables.get(name).cloned());
        ends.map(|world| ["$psscriptroot", "$pscommandpath"].iter().for_each(|name| restore(&mut world.state, name)))
    }
}

fn is_bare(expression: &Expression) -> bool {
    matches!(expression.form, Form::Joined { quoted: false, .. })
}

/// A dot ends a parameter's name, as in `-Path..\a`.
fn glued_parameter(word: &Value) -> Option<Passed> {
    let (name, value) = word.text.split_at(word.text.find(['.', '['])?);
    let is_name = name.strip_prefix('-').is_some_and(|it| !it.is_empty() && it.chars().all(char::is_alphabetic));
    is_name.then(|| Passed::Parameter(word.with(name), Some(vec![word.with(value)])))
}

fn comma_separated(values: &[Value], at: &Value) -> Value {
    let mut word = as_text(values, at.span);
    if values.iter().all(|value| !value.splits) {
        word.text = values.iter().map(|value| value.text.as_str()).collect::<Vec<_>>().join(",");
    }
    word
}
