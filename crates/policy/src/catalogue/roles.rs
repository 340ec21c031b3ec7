//! What each role does with an argument.

use super::{Call, Role, knows, root};
use crate::paths::{Access, file_name};
use crate::value::{NAME, Stream, Value};
use crate::walk::{Language, State, Walker, is_conventional, is_secret_name};
use crate::{FileKind, Zone, grammars, rules};

/// The entry that judges what is passed on to a project's script or test binary.
const FORWARDED: &str = "(forwarded)";

impl Walker<'_> {
    /// Each operand with its role. A role that takes the rest gets them all.
    pub(super) fn operand_pairs<'c>(&self, call: &'c Call) -> Vec<(Role, &'c [Value])> {
        let roles = call.operand_roles();
        let mut rest = call.operands.as_slice();
        let mut pairs = Vec::new();
        for (index, operand) in roles.iter().enumerate() {
            let takes_all = operand.role.takes_rest() || operand.role == Role::Forward;
            let count =
                if operand.repeats || takes_all { rest.len().saturating_sub(roles.len() - index - 1) } else { 1 };
            let (own, later) = rest.split_at(count.min(rest.len()));
            pairs.extend(own.chunks(if takes_all { usize::MAX } else { 1 }).map(|values| (operand.role, values)));
            // A pattern may expand to several operands, and so fill the roles after its own.
            if !operand.repeats && !takes_all && own.iter().any(|value| value.pattern) {
                let is_path = |role: &Role| role.changes_files() || matches!(role, Role::Read | Role::Search);
                pairs.extend(roles.iter().skip(index + 1).map(|it| it.role).filter(is_path).map(|role| (role, own)));
            }
            rest = later;
        }
        pairs.extend(rest.chunks(1).map(|extra| (Role::Opaque, extra)));
        pairs
    }

    /// Applies the roles of flags and operands. `content` gathers the history of what the program reads.
    pub(super) fn arguments(&mut self, call: &Call, content: &mut Value, state: &mut State) {
        let changed: Vec<_> = call.clauses().flat_map(|when| when.roles.iter()).collect();
        let mut flags: Vec<(Role, &[Value])> = Vec::new();
        for given in &call.flags {
            let flag = changed.iter().rev().find(|flag| flag.names.iter().any(|name| given.is_named(name))).copied();
            for (index, role) in flag.or(given.flag).iter().flat_map(|flag| flag.roles.iter().enumerate()) {
                let end = if role.takes_rest() { given.values.len() } else { index + 1 };
                flags.extend(given.values.get(index..end).map(|values| (*role, values)));
            }
        }
        let mut operands = self.operand_pairs(call);
        let implied = call.entry().implied.as_ref().map(|text| [Value::new(text, self.here)]);
        let last = call.operand_roles().last().filter(|_| call.operands.len() < call.operand_roles().len());
        operands.extend(last.zip(implied.as_ref()).map(|(last, values)| (last.role, values.as_slice())));
        if last.is_some_and(|last| last.role == Role::MakeTarget) {
            self.make_target(None, &self.moved(&flags, Role::Dir, state));
        }
        let flag_state = self.moved(&flags, Role::Dir, state);
        *state = self.moved(&flags, Role::OperandDir, &flag_state);
        // For tar, each `-C` holds only for the operands after it, so they may be in any of the folders.
        let folders = flags.iter().enumerate().filter(|(_, (role, _))| *role == Role::OperandDir);
        for (index, _) in folders.take(8) {
            let earlier = self.moved(flags.get(..index).unwrap_or_default(), Role::OperandDir, &flag_state);
            let searched = operands.iter().filter(|(role, _)| *role == Role::Search).flat_map(|(_, paths)| *paths);
            searched.for_each(|path| self.danger_only(|walker| walker.apply(Role::Search, path, &earlier)));
        }
        let contacts = flags.iter().chain(&operands).filter(|(role, _)| matches!(role, Role::Opaque | Role::Url));
        self.contact(&Value::joined(contacts.flat_map(|(_, values)| *values), self.here));
        let is_dry_run = call.is_dry_run();
        // Reads come first, so that what is written carries their history.
        for writing in [false, true] {
            let all = flags.iter().map(|pair| (pair, true)).chain(operands.iter().map(|pair| (pair, false)));
            for (&(role, values), is_flag) in all.filter(|((role, _), _)| role.changes_files() == writing) {
                match values {
                    _ if !self.step() => return,
                    _ if writing && is_dry_run && !is_flag => {}
                    _ if role.takes_rest() || role == Role::Forward => self.apply_rest(role, values, call, state),
                    // The shell leaves `--out=~/x` alone, but many programs expand the tilde themselves.
                    [value] if is_flag && value.text.starts_with("~/") => {
                        let expanded = value.with(value.text.replacen('~', &self.context.home, 1));
                        self.apply_with(role, &expanded, content, &flag_state);
                    }
                    [value] => self.apply_with(role, value, content, if is_flag { &flag_state } else { state }),
                    _ => {}
                }
            }
        }
    }

    fn moved(&self, flags: &[(Role, &[Value])], role: Role, state: &State) -> State {
        let mut state = state.clone();
        for folder in flags.iter().filter(|(it, _)| *it == role).flat_map(|(_, values)| *values) {
            // Unlike `cd`, a program resolves links before `..`.
            let real = self.targets(folder, true, &state).into_iter().next().map(|target| folder.with(target.path));
            let tilde = folder.text.strip_prefix('~').map(|rest| folder.with(format!("{}{rest}", self.context.home)));
            state.cwd = tilde.or(real).and_then(|folder| self.directory(&folder, &state));
        }
        state
    }

    pub fn apply(&mut self, role: Role, value: &Value, state: &State) {
        self.apply_with(role, value, &mut Value::unknown(value.span), state);
    }

    fn apply_with(&mut self, role: Role, value: &Value, content: &mut Value, state: &State) {
        let mut access = |walker: &mut Self, access| content.origin |= walker.access(value, access, state);
        match role {
            Role::Read | Role::Write | Role::Download if value.text == "-" => {}
            Role::Text | Role::List | Role::Dir | Role::OperandDir => {}
            Role::Read => access(self, Access::Read { tree: false }),
            Role::Search => access(self, Access::Read { tree: true }),
            // Many tools take an address, or a file of further arguments, where they take a path.
            Role::Project if value.text.contains("://") || value.text.starts_with('@') => {
                self.report_value(&rules::PROGRAM_ARGUMENT, value);
            }
            Role::Project => access(self, Access::Project),
            Role::Delete => access(self, Access::Delete { tree: false }),
            Role::DeleteTree => access(self, Access::Delete { tree: true }),
            Role::Chmod => access(self, Access::Permissions { tree: false }),
            Role::ChmodTree => access(self, Access::Permissions { tree: true }),
            Role::Discard => grammars::discard(self, value, state),
            Role::Erase => {
                access(self, Access::Erase);
                self.record(value, content, state);
            }
            Role::Touch => access(self, Access::Write { tree: false }),
            Role::Mkdir => {
                access(self, Access::Enter);
                self.created(value, state);
            }
            Role::Write | Role::WriteTree | Role::Download => {
                content.origin.downloaded |= role == Role::Download;
                self.write(value, role == Role::WriteTree, content, state);
            }
            Role::Url => {
                content.origin.downloaded = true;
                self.fetch(value, state);
            }
            Role::Upload => self.upload(value, state),
            Role::Data => self.data(value, state),
            Role::Mount => self.mount(value, state),
            Role::Package => self.package(value, state),
            Role::Variable if is_secret_name(&value.text) => self.report_value(&rules::CREDENTIAL_READ, value),
            Role::Variable => {}
            Role::Assignment => self.assignment(value, &mut state.clone()),
            Role::Task | Role::MakeTarget => self.task(role, value, state),
            Role::NpmScript => {}
            Role::Uses => self.report_value(&rules::PROGRAM_ARGUMENT, value),
            Role::Shell => self.run_code(Language::Shell, value, &[], state),
            Role::Hook if value.text.is_empty() => {}
            Role::Hook => {
                let code = value.with(format!("{} {NAME}", value.text));
                self.capture(|walker| walker.run_code(Language::Shell, &code, &[], state));
            }
            Role::Code => self.run_code(Language::Other, value, &[], state),
            Role::Sql => self.run_code(Language::Sql, value, &[], state),
            Role::SqlFile => self.run_file(Language::Sql, std::slice::from_ref(value), state),
            Role::Sed => grammars::sed(self, value, state),
            Role::Awk => grammars::awk(self, value, state),
            Role::Jq => content.origin.environment |= grammars::jq(self, value),
            Role::GitSetting => grammars::git_setting(self, value, state),
            _ => {
                self.report_value(&rules::PROGRAM_ARGUMENT, value);
                self.unexplained_paths(std::slice::from_ref(value), state);
            }
        }
    }

    fn apply_rest(&mut self, role: Role, words: &[Value], call: &Call, state: &mut State) {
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

    fn assignment(&mut self, word: &Value, state: &mut State) {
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
            Some(program) => _ = self.deeper(|walker| walker.known_program(program, arguments, state)),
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

    fn task(&mut self, role: Role, task: &Value, state: &State) {
        if let Some((name, text)) = task.text.split_once('=') {
            let is_switch =
                ["V", "VERBOSE", "DEBUG", "JOBS"].contains(&name) && text.chars().all(char::is_alphanumeric);
            if !is_switch {
                self.report_value(&rules::SHELL_ENVIRONMENT, task);
            }
            return;
        }
        // `make -j 4`
        if task.text.chars().all(|it| it.is_ascii_digit() || it == NAME) {
            return;
        }
        // Gradle puts the project before the task: `:app:test`.
        let name = task.text.strip_prefix(':').and_then(|path| path.rsplit(':').next()).unwrap_or(&task.text);
        if !is_conventional(name) {
            self.report_value(&rules::PROGRAM_NOT_ROUTINE, task);
        }
        if role == Role::MakeTarget {
            self.make_target(Some(task), state);
        }
    }

    /// A name from the registry, with any version, or a folder of the project.
    fn package(&mut self, package: &Value, state: &State) {
        let text = package.text.as_str();
        if text.starts_with(['.', '/']) && !is_archive(text) {
            self.access(package, Access::Project, state);
            return;
        }
        let name_end =
            text.char_indices().skip(1).find(|(_, it)| "@=<>~![".contains(*it)).map_or(text.len(), |it| it.0);
        let (name, version) = text.split_at(name_end);
        // `user/repo` is GitHub to npm. A scope or a host name before the slash makes it a registry's.
        let is_registered = name.split_once('/').is_none_or(|(owner, _)| owner.starts_with('@') || owner.contains('.'));
        let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "@/._-".contains(it))
            && version.chars().all(|it| it.is_ascii_alphanumeric() || "@=<>~!^[],.*+-_ ".contains(it));
        if !is_plain || !is_registered || is_archive(text) || text.contains("..") && !text.ends_with("/...") {
            self.report_value(&rules::PACKAGE_SOURCE, package);
        }
    }

    /// A request's body: text, `@file` or `name=@file`.
    fn data(&mut self, data: &Value, state: &State) {
        let after_name = data.text.split_once('=').map(|(_, value)| value).unwrap_or_default();
        let file = data.text.strip_prefix('@').or(after_name.strip_prefix(['@', '<']));
        let file = file.or(data
            .text
            .split_once('@')
            .filter(|(name, _)| name.chars().all(char::is_alphanumeric))
            .map(|it| it.1));
        match file.and_then(|file| file.split(';').next()) {
            Some(file) => self.upload(&data.with(file.replacen("~/", &format!("{}/", self.context.home), 1)), state),
            None => self.send(data),
        }
    }

    /// `host:container`. A container is root on whatever it is given.
    fn mount(&mut self, mount: &Value, state: &State) {
        let named =
            mount.text.split(',').find_map(|field| field.strip_prefix("source=").or(field.strip_prefix("src=")));
        let host = mount.with(named.or(mount.text.split(':').next()).unwrap_or_default());
        self.access(&host, Access::Read { tree: true }, state);
        let is_privileged = |path: &str| path == "/" || path.ends_with(".sock") || path == "/etc";
        if self.targets(&host, true, state).iter().any(|it| it.zone == Zone::Outside && is_privileged(&it.path)) {
            self.report_value(&rules::MACHINE_PRIVILEGE, mount);
        }
    }

    /// After `mkdir x`, `cd x` is sure to work.
    fn created(&mut self, path: &Value, state: &State) {
        for target in self.targets(path, true, state) {
            if matches!(target.zone, Zone::Workspace | Zone::Temp) && self.disk.kind(&target.path).is_none() {
                self.disk.make(&target.path, FileKind::Directory);
            }
        }
    }

    /// Runs a helper program with nothing on its input.
    pub fn detached(&mut self, words: &[Value], state: &mut State) {
        self.perhaps(|walker| walker.with_stdin(Stream::default(), |walker| walker.wrapped(words, state)));
    }
}

impl Role {
    fn changes_files(self) -> bool {
        use Role::*;
        matches!(
            self,
            Write | WriteTree | Touch | Mkdir | Erase | Delete | DeleteTree | Discard | Chmod | ChmodTree | Download
        )
    }
}

/// The same name in another registry is a stranger's package.
fn is_tool_of(runner: &Call, name: &str) -> bool {
    root(name).is_some_and(|tool| tool.tool && tool.registry == runner.entry().registry)
}

fn without_separator(arguments: &[Value]) -> &[Value] {
    arguments.split_first().filter(|(first, _)| first.text == "--").map_or(arguments, |(_, rest)| rest)
}

fn is_archive(text: &str) -> bool {
    [".tgz", ".gz", ".zip", ".tar", ".whl", ".gem", ".git", ".bz2", ".xz"].iter().any(|suffix| text.ends_with(suffix))
}
