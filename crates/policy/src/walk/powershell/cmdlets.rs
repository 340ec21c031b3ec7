//! Judges a cmdlet by its entry, and follows the few that change the shell's state or pass on what they are given.

use super::blocks::Scope;
use super::commands::Arguments;
use super::items::PATHS;
use super::members::PLAIN_PROPERTIES;
use super::{anything, as_text, derived, some_data, some_of};
use crate::catalogue::{Call, Passed, Prints, Role};
use crate::value::{NAME, Object, Origin, Stream, UNKNOWN, Value};
use crate::walk::Walker;
use crate::walk::state::{State, Status, Worlds};
use crate::wildcard::matches;
use crate::{EffectKind, rules};

/// Parameters that name a variable to be set.
const VARIABLES: &str = "-OutVariable -ErrorVariable -WarningVariable -InformationVariable -PipelineVariable -Variable";

/// They keep a block, or run it as a command and not once for each object.
const KEEPERS: &[&str] =
    &["Invoke-Command", "Start-Job", "Start-ThreadJob", "Invoke-Expression", "Write-Output", "Set-Variable"];

impl Walker<'_> {
    pub(super) fn cmdlet(&mut self, call: Call, mut state: State) -> Worlds {
        let words = [&[Value::new(&call.title, self.here)], call.words.as_slice()].concat();
        self.as_command(&words, &mut state, |walker, state| walker.run_cmdlet(call, state.clone()))
    }

    fn run_cmdlet(&mut self, mut call: Call, mut state: State) -> Worlds {
        let (input, here) = (self.stdin.objects.clone(), self.here);
        self.effect(EffectKind::Program, &call.title);
        self.check_secrets(&[call.words.as_slice(), &input].concat());
        let members = call.values("-Process");
        let input = if input.is_empty() { call.values("-InputObject") } else { input };
        if !KEEPERS.contains(&call.title.as_str()) {
            self.run_given_blocks(&mut call, &input, &mut state);
        }
        let elsewhere = self.other_providers(&mut call, &mut state);
        let is_elsewhere = elsewhere.is_some() && call.values(PATHS).is_empty();
        if !is_elsewhere {
            self.settle_paths(&mut call, &state);
        }
        let mut origin = self.capture(|walker| walker.judge_call(&call, &mut state)).0;
        origin |= elsewhere.unwrap_or_default();
        let output = match call.title.as_str() {
            "Set-Location" | "Push-Location" | "Pop-Location" => return self.set_location(&call, is_elsewhere, state),
            "Invoke-Expression" => return self.invoke_expression(&call, state),
            "Import-Module" => return self.import(&call, state),
            "ForEach-Object" => self.for_each_member(&call, &members, &input, &mut state),
            _ if is_elsewhere => vec![Value { origin, ..anything(here) }],
            _ => {
                self.follow(&call, origin, &input, &mut state).unwrap_or_else(|| self.objects_of(&call, origin, &input))
            }
        };
        for name in call.values(VARIABLES) {
            let name = name.text.trim_start_matches('+').to_lowercase();
            self.set_variable(&name, vec![derived(anything(here), output.iter().chain(&input))], &mut state);
        }
        let passes = call.has("-PassThru") && output.is_empty();
        self.emit(if passes { vec![Value { origin, ..anything(here) }] } else { output });
        Worlds::one(state, Status::Either)
    }

    fn run_given_blocks(&mut self, call: &mut Call, input: &[Value], state: &mut State) {
        let is_block = |value: &&Value| matches!(value.object, Object::Block(_));
        let blocks: Vec<Value> = call.words.iter().filter(is_block).cloned().collect();
        // Each may run after any other.
        if blocks.len() > 1 {
            self.run_blocks(&blocks, input, state);
        }
        let is_delayed = !input.is_empty() || call.title == "ForEach-Object";
        call.change_values(|_, value| {
            let kept = vec![value.clone()];
            let output = if input.contains(value) { kept.clone() } else { self.run_blocks(&kept, input, state) };
            if is_delayed { output } else { kept }
        });
    }

    /// Does what the entry cannot say. Returns the output, where it is known better than the entry knows it.
    fn follow(&mut self, call: &Call, origin: Origin, input: &[Value], state: &mut State) -> Option<Vec<Value>> {
        let paths = call.values(PATHS);
        let items = |walker: &Self, state: &State| paths.iter().map(|path| walker.item(path, state)).collect();
        match call.title.as_str() {
            "Get-ChildItem" => {
                let children = self.children(call, state);
                self.check_listing(&children);
                return Some(children);
            }
            "Get-Item" | "Resolve-Path" | "Convert-Path" | "mkdir" if !call.has("-Relative -RelativeBasePath") => {
                let items: Vec<Value> = items(self, state);
                self.check_listing(&items);
                return Some(items);
            }
            "Get-Location" if call.flags.is_empty() => return Some(self.variable("pwd", self.here, state)),
            "Join-Path" => return Some(self.join_paths(call)),
            "Split-Path" => return Some(self.split_paths(call, state)),
            "Write-Output" => return Some(input.to_vec()),
            "Get-Content" => return Some(paths.iter().map(|path| self.content_of(path, origin, state)).collect()),
            "New-TemporaryFile" => {
                let path = format!("{}/{}", self.disk.temp.first()?, crate::grammars::FRESH_NAME);
                return Some(vec![self.item(&Value::new(path, self.here), state)]);
            }
            "Select-Object" if call.values("-Property").iter().any(|it| !it.is_known()) => {
                return Some(vec![Value { origin, ..anything(self.here) }]);
            }
            "Select-Object" if call.has("-ExpandProperty") => {
                let name = as_text(&call.values("-ExpandProperty"), self.here).text.to_lowercase();
                return Some(self.property(&self.filtered(input), &name));
            }
            "New-Object" => {
                let kind = as_text(&call.values("-TypeName"), self.here).text.to_lowercase();
                let arguments: Vec<_> = call.values("-ArgumentList").into_iter().map(|it| vec![it]).collect();
                return Some(self.dotnet(
                    &format!("{}::new", kind.trim_start_matches("system.")),
                    &arguments,
                    None,
                    state,
                ));
            }
            "New-Item" => {
                self.transfer(call, state);
                self.keep_text(call, state);
                return Some(items(self, state));
            }
            "Copy-Item" | "Move-Item" | "Rename-Item" => self.transfer(call, state),
            "Set-Content" | "Add-Content" | "Out-File" | "Tee-Object" => self.keep_text(call, state),
            "Invoke-WebRequest" | "Invoke-RestMethod" => self.upload_form(call, state),
            "Select-String" => self.search_piped_files(state),
            "Start-Process" => self.start_process(call, state),
            "Invoke-Command" | "Start-Job" | "Start-ThreadJob" => self.run_elsewhere(call, state),
            "Set-Variable" | "New-Variable" | "Clear-Variable" | "Remove-Variable" | "Set-Alias" | "New-Alias" => {
                let drive = if call.title.ends_with("Alias") { "alias" } else { "variable" };
                let is_plain = call.has("-Value") && !call.has("-Scope") && call.title != "New-Variable";
                let values = call.values("-Value");
                let values = if is_plain { values } else { vec![derived(anything(self.here), &values)] };
                let drive = if call.has("-Scope") && drive != "alias" { "global" } else { drive };
                for name in call.values("-Name") {
                    self.set_variable(&format!("{drive}:{}", name.text.to_lowercase()), values.clone(), state);
                }
            }
            _ => {}
        }
        None
    }

    /// The output that the entry promises.
    pub(super) fn objects_of(&self, call: &Call, origin: Origin, input: &[Value]) -> Vec<Value> {
        let origin = Origin { substituted: true, ..origin };
        match call.prints() {
            Prints::Nothing => Vec::new(),
            Prints::Input => some_of(input),
            Prints::Lines => self.filtered(input),
            Prints::Word if call.unexplained.is_empty() => {
                let origin = Origin { substituted: true, ..Origin::default() };
                vec![Value { origin, object: Object::Other, ..Value::new(NAME, self.here) }]
            }
            Prints::Text => vec![Value { origin, ..some_data(self.here) }],
            Prints::Environment => {
                vec![Value { origin: Origin { environment: true, ..origin }, ..anything(self.here) }]
            }
            _ => vec![Value { origin, ..anything(self.here) }],
        }
    }

    /// A file among a form's fields is sent whole.
    fn upload_form(&mut self, call: &Call, state: &State) {
        for form in call.values("-Form") {
            let Object::Table(table) = form.object else { continue };
            let files = self.entries(table, &form.text).into_iter().filter(|field| field.object == Object::Item);
            files.for_each(|file| self.upload(&file, state));
        }
    }

    fn content_of(&mut self, path: &Value, origin: Origin, state: &State) -> Value {
        let file = self.anchored(path, state);
        let number = self.heap.files.iter().position(|old| *old == file).unwrap_or_else(|| {
            self.heap.files.push(file);
            self.heap.files.len() - 1
        });
        Value {
            object: Object::Content(number),
            origin: Origin { substituted: true, ..origin },
            ..some_data(self.here)
        }
    }

    /// Remembers what is written, in case a later command runs it.
    fn keep_text(&mut self, call: &Call, state: &State) {
        let content = self.stream_of(call.values("-Value -InputObject")).content;
        if call.has_role(Role::Write) && !call.is_dry_run() {
            call.values(PATHS).iter().for_each(|path| self.record(path, &content, state));
        }
    }

    /// `members` were given as its blocks. A name among them is a property to get, or a method to call.
    fn for_each_member(&mut self, call: &Call, members: &[Value], input: &[Value], state: &mut State) -> Vec<Value> {
        let named = [members, &call.values("-MemberName")].concat();
        let Some(name) = named.iter().find(|it| !matches!(it.object, Object::Block(_) | Object::Null)) else {
            return call.values("-Begin -Process -End -Parallel");
        };
        let rest = named.iter().filter(|it| *it != name).cloned().chain(call.values("-ArgumentList"));
        let arguments: Vec<Vec<Value>> = rest.map(|argument| vec![argument]).collect();
        let lowered = name.text.to_lowercase();
        let is_property = PLAIN_PROPERTIES.contains(&lowered.as_str()) || input.iter().all(Value::is_data);
        match is_property && arguments.is_empty() && name.is_known() {
            true => self.property(input, &lowered),
            false => self.method(input, &lowered, &arguments, state),
        }
    }

    fn set_location(&mut self, call: &Call, is_elsewhere: bool, state: State) -> Worlds {
        self.emit(call.has("-PassThru").then(|| anything(self.here)).into_iter().collect());
        let destination = match (call.title.as_str(), call.values(PATHS).as_slice()) {
            _ if is_elsewhere || call.has("-StackName") || !call.unexplained.is_empty() => None,
            ("Pop-Location", _) => return self.popped(state),
            ("Push-Location", []) => state.cwd.clone(),
            (_, [only]) if !only.splits && !["-", "+"].contains(&only.text.as_str()) => self.directory(only, &state),
            // With no path, version 7 goes home and version 5.1 stays.
            _ => None,
        };
        let preference = state.variables.get("$erroractionpreference").map(|it| it.values.clone());
        let action = Some(call.values("-ErrorAction")).filter(|it| !it.is_empty()).or(preference).unwrap_or_default();
        let stops = as_text(&action, self.here).text.eq_ignore_ascii_case("stop");
        self.moved_to(
            destination,
            call.title == "Push-Location",
            if stops { Status::LeftShell } else { Status::Failed },
            state,
        )
    }

    fn invoke_expression(&mut self, call: &Call, state: State) -> Worlds {
        let mut worlds = Worlds::one(state, Status::Either);
        for code in call.values("-Command") {
            let code = if code.splits { code.with(format!("{}\n{UNKNOWN}", code.text)) } else { code };
            let file = if let Object::Content(file) = code.object { self.heap.files.get(file).cloned() } else { None };
            let running = worlds.take(Status::is_running);
            worlds.join(self.with_stdin(Stream::default(), |walker| {
                walker.each(running, |walker, state| {
                    if let Some(file) = &file {
                        walker.script_file(file, &Arguments::default(), Scope::Same, state.clone());
                    }
                    walker.evaluate_powershell(&code, &[], Scope::Same, state)
                })
            }));
        }
        worlds
    }

    /// A module that is a file is searched for danger.
    fn import(&mut self, call: &Call, state: State) -> Worlds {
        for path in call.values("-Name").iter().map(|name| self.provider_path(name, &state)).collect::<Vec<_>>() {
            if matches("*.ps*1", &path.text.to_lowercase()) {
                self.script_file(&path, &Arguments::default(), Scope::Child, state.clone());
            } else if self.disk.slashed(&path.text).contains('/') {
                self.run_file(crate::walk::Language::Other, &[path], &state);
            }
        }
        Worlds::one(state, Status::Either)
    }

    /// A block or a script that runs as a job, or on another machine.
    fn run_elsewhere(&mut self, call: &Call, state: &mut State) {
        let arguments: Vec<Passed> =
            call.values("-ArgumentList").into_iter().map(|it| Passed::Values(vec![it])).collect();
        let run = |walker: &mut Self, state: &mut State| {
            let mut ends = Worlds::one(state.clone(), Status::Either);
            for code in call.values("-ScriptBlock -InitializationScript") {
                let (after, output) = walker.collect(|walker| match code.object {
                    Object::Block(block) => walker.call_block(block, Some(&arguments), Scope::Child, state.clone()),
                    _ => walker.evaluate_powershell(&code.with(UNKNOWN), &[], Scope::Child, state.clone()),
                });
                walker.check_secrets(&output);
                ends.join(after);
            }
            *state = ends.merged();
        };
        let arguments = Arguments { passed: arguments.clone(), words: Vec::new() };
        for script in call.values("-FilePath") {
            self.capture(|walker| walker.script_file(&script, &arguments, Scope::Child, state.clone()));
        }
        match call.values("-ComputerName -Session").first() {
            Some(machine) => self.remotely(&machine.text, run),
            None if call.title == "Invoke-Command" => run(self, state),
            None => {
                // A job of version 5.1 starts in the Documents folder, and no job sees the caller's variables.
                self.report(&rules::PROGRAM_NOT_ROUTINE, &call.title);
                run(self, &mut state.clone());
            }
        }
    }
}
