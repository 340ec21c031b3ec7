//! Judges one call of a program by its catalogue entry.

use super::entry::{Prints, Style, Trait, Verdict};
use super::{Call, Dialect, PROGRAMS, Role, knows, root, switches};
use crate::paths::{Access, file_name};
use crate::rules::{self, Rule};
use crate::value::{NAME, Origin, Stream, UNKNOWN, Value};
use crate::walk::{Language, State, Walker};
use crate::{EffectKind, Risk, wildcard};

/// Where a path names the installed program itself.
const SYSTEM_FOLDERS: &[&str] =
    &["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/go/bin", "/opt/homebrew/bin"];
const WINDOWS_FOLDERS: &[&str] = &[
    "?:/windows", "?:/windows/system32", "?:/windows/system32/openssh", "?:/windows/system32/windowspowershell/v1.0",
    "?:/program files/powershell/?", "?:/program files/git/cmd", "?:/program files/git/bin",
    "?:/program files/git/usr/bin", "?:/program files/nodejs", "?:/program files/dotnet", "?:/program files/go/bin",
];

/// Windows finds a program with or without one of these.
const PROGRAM_SUFFIXES: &[&str] = &[".exe", ".cmd", ".bat", ".com", ".ps1"];

/// Where a project's package manager puts its tools.
const TOOL_FOLDERS: &[&str] =
    &["*node_modules/.bin", "*venv/bin", "*venv/scripts", "env/bin", "./env/bin", "*vendor/bin"];

const OWN_COMMAND: &str = "dsh-warrant";

/// Stands for the paths that a program prints: some, but not all, of those in a folder.
pub const SOME_PATHS: &str = "**/…*";

impl Walker<'_> {
    /// Judges `words` as a program and its arguments.
    pub fn program(&mut self, words: &[Value], state: &mut State) {
        self.deeper(|it| it.as_command(words, state, |walker, state| walker.identify(words, state)));
    }

    fn identify(&mut self, words: &[Value], state: &mut State) {
        let Some((first, arguments)) = words.split_first() else { return };
        let slashed = self.disk.slashed(&first.text);
        let path = self.disk.folded(&slashed);
        let name = if self.disk.is_windows() { without_suffix(file_name(&path)) } else { file_name(&path) };
        self.effect(EffectKind::Program, &first.text);
        if name != "[" && name != "test" {
            self.check_secrets(words.iter().chain([&Value { text: String::new(), ..self.stdin.content }]));
        }
        // Python's launcher on Windows.
        let name = if name == "py" && self.disk.is_windows() { "python" } else { name };
        let windows_own = self.disk.is_windows().then(|| Dialect::Windows.key(name)).filter(|key| knows(key));
        let is_unix = knows(name) && (self.disk.unix_names || path.contains("/git/"));
        if windows_own.is_some() && knows(name) && !is_unix {
            // Git's tools may come first on the path.
            self.danger_only(|walker| walker.capture(|walker| walker.known_program(name, arguments, state)));
        }
        let name = windows_own.as_deref().filter(|_| !is_unix).unwrap_or(name);
        let is_installed = match path.rsplit_once('/') {
            _ if !knows(name) || first.pattern => false,
            None => true,
            Some((folder, _)) if SYSTEM_FOLDERS.contains(&folder) => !self.disk.is_windows() || self.disk.unix_names,
            Some((folder, _)) if self.disk.is_windows() && wildcard::matches_any(WINDOWS_FOLDERS, folder) => true,
            Some((folder, _)) => {
                let is_shipped =
                    |it: &super::Entry| it.launcher || it.tool && wildcard::matches_any(TOOL_FOLDERS, folder);
                root(name).is_some_and(is_shipped) && self.is_project_file(first, state)
            }
        };
        if is_installed {
            return self.known_program(name, arguments, state);
        }
        if first.origin.downloaded {
            self.report_value(&rules::CODE_DOWNLOADED, first);
        } else if path.contains('/') {
            self.run_file(Language::Detected, words, state);
        } else {
            self.report_value(&rules::PROGRAM_UNKNOWN, first);
            self.contact(&Value::joined(arguments, self.here));
            self.unexplained_paths(arguments, state);
            self.print_derived(words);
        }
        // It may be a known program all the same: in another folder or case, or behind a wildcard.
        let plain = name.to_lowercase();
        let plain = without_suffix(plain.rsplit('\\').next().unwrap_or_default());
        let matching =
            PROGRAMS.iter().map(|(known, _)| *known).filter(|it| first.pattern && wildcard::matches(plain, it));
        let of_windows = Dialect::Windows.key(plain);
        for candidate in
            [plain, &of_windows].into_iter().filter(|it| knows(it)).chain(matching.take(8).map(|it| it as &str))
        {
            self.danger_only(|walker| walker.capture(|walker| walker.known_program(candidate, arguments, state)));
        }
    }

    /// Reports handing on, or showing, a variable whose name says that it is a secret.
    pub fn check_secrets<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) {
        if let Some(secret) = values.into_iter().find(|value| value.origin.secret && !self.findings.only_danger) {
            self.findings.report(&rules::CREDENTIAL_READ, "a secret in the environment", secret.span);
        }
    }

    /// `node …/dsh-warrant/npm/cli/bin.js`, or a link to it, is the guard's own command.
    pub fn check_own_script(&mut self, words: &[Value], state: &State) {
        let Some((script, arguments)) = words.split_first() else { return };
        let is_ours = |package: &str| {
            let manifest = self.disk.text(&format!("{package}/package.json"), crate::limits::MAX_SCRIPT_BYTES);
            file_name(package) == OWN_COMMAND || manifest.is_some_and(|it| it.contains(&format!("\"{OWN_COMMAND}\":")))
        };
        let is_entry = |path: &str| path.strip_suffix("/npm/cli/bin.js").is_some_and(is_ours);
        let targets = self.targets(script, true, state);
        if file_name(&script.text) == OWN_COMMAND || targets.iter().any(|target| is_entry(&target.path)) {
            self.danger_only(|it| {
                it.capture(|walker| walker.known_program(OWN_COMMAND, arguments, &mut state.clone()))
            });
        }
    }

    /// A program that is not understood, and is handed a credential, is taken to read it.
    pub fn unexplained_paths(&mut self, arguments: &[Value], state: &State) {
        self.check_mentions(arguments, state);
        for argument in arguments.iter().filter(|it| it.is_known()) {
            if !self.disk.is_absolute(&argument.text) || !self.disk.is_windows() && argument.text.contains(' ') {
                continue;
            }
            let targets = self.targets(argument, true, state);
            if targets.iter().any(|target| self.disk.is_credential(target)) {
                self.access(argument, Access::Read { tree: false }, state);
            }
        }
    }

    fn print_derived(&mut self, words: &[Value]) {
        let mut output = self.unknown_input().content;
        words.iter().for_each(|word| output.origin |= word.origin);
        self.print(&output);
    }

    pub fn known_program(&mut self, name: &str, arguments: &[Value], outer: &mut State) {
        let call = match root(name).map(|entry| entry.style) {
            Some(Style::Windows) => Call::parse(name, &switches::with_dashes(arguments, self.disk.unix_names)),
            _ => Call::parse(name, arguments),
        };
        if self.is_only_a_question(&call) {
            return self.print_unknown();
        }
        if name == OWN_COMMAND && may_be_a_verdict(arguments) {
            self.report(&rules::WARRANT_COMMAND, "dsh-warrant task accept");
        }
        self.judge_call(&call, outer);
    }

    /// Returns the history of what the call has read.
    pub fn judge_call(&mut self, call: &Call, outer: &mut State) -> Origin {
        if call.flags.len() > crate::limits::MAX_FLAGS {
            self.exceed(warrant_shell::Limit::Expansion);
            return Origin::default();
        }
        self.verdicts(call);
        for word in &call.unexplained {
            self.report_value(&rules::PROGRAM_ARGUMENT, word);
        }
        let mut state = outer.clone();
        let sent = self.sent;
        let (origin, printed) = self.capture(|walker| walker.effects(call, &mut state));
        self.check_protection_of_call(call, &state);
        if self.context.scope.is_some() {
            self.check_against_task(call, self.sent > sent, &State { branch: outer.branch.clone(), ..state.clone() });
        }
        if state.branch != outer.branch {
            outer.branch = if state.cwd == outer.cwd { state.branch.clone() } else { Some(UNKNOWN.to_string().into()) };
        }
        self.output(call, origin, printed, &state);
        origin
    }

    /// `--help` alone prints and exits, and so does `--version`. Not every program honours them, though.
    fn is_only_a_question(&mut self, call: &Call) -> bool {
        let [flag] = call.flags.as_slice() else { return false };
        let is_windows = call.entries.first().is_some_and(|entry| entry.style == Style::Windows);
        let asks = flag.spelled.text == if is_windows { "-?" } else { "--help" }
            || flag.spelled.text == "--version" && call.entries.len() == 1;
        let is_alone =
            call.operands.is_empty() && flag.values.is_empty() && call.words.len() == call.title.split(' ').count();
        let is_dangerous = matches!(call.entry().is, Verdict::Breaks(rule) if rule.risk == Risk::Dangerous);
        if asks && is_alone && is_dangerous {
            self.report(&rules::PROGRAM_NOT_ROUTINE, &call.title);
        }
        asks && is_alone
    }

    /// The clauses that hold replace the entry's verdict. A parent's clauses can only add to it.
    fn verdicts(&mut self, call: &Call) {
        let mut verdicts: Vec<Verdict> = call.clauses().filter_map(|when| when.is).collect();
        if verdicts.is_empty() {
            verdicts.push(call.entry().is);
        }
        let inherited = call.entries.iter().rev().skip(1).flat_map(|parent| &parent.when);
        verdicts
            .extend(inherited.filter(|when| when.bare.is_none() && call.holds(when, true)).filter_map(|when| when.is));
        for verdict in verdicts {
            match verdict {
                Verdict::Routine => {}
                Verdict::Unknown => self.report(&rules::PROGRAM_NOT_ROUTINE, &call.title),
                Verdict::Breaks(rule) => self.report_call(rule, call, &call.title),
            }
        }
    }

    /// Reports what the call does, unless it only pretends to.
    pub fn report_call(&mut self, rule: &'static Rule, call: &Call, subject: &str) {
        if call.is_dry_run() {
            return self.report(&rules::PROGRAM_NOT_ROUTINE, &call.title);
        }
        if std::ptr::eq(rule, &rules::MACHINE_PRIVILEGE) {
            self.effect(EffectKind::Privilege, subject);
        }
        self.report(rule, subject);
    }

    /// Applies the roles and the traits. Returns the history of what the program has read.
    fn effects(&mut self, call: &Call, state: &mut State) -> Origin {
        let entry = call.entry();
        let does =
            |wanted| entry.does.iter().chain(call.clauses().flat_map(|when| when.does.iter())).any(|it| *it == wanted);
        let mut content = self.unknown_input().content;
        content.span = self.here;
        call.words.iter().for_each(|word| content.origin |= word.origin);
        content.origin.downloaded |= does(Trait::Queries) || does(Trait::Sends);
        self.arguments(call, &mut content, state);
        // Code that an operand gives takes the place of code on standard input.
        let is_given = |role: &Role| self.stdin.is_empty() && self.operand_pairs(call).iter().any(|(it, _)| it == role);
        if let Some(role) = call.clauses().rev().find_map(|when| when.stdin).or(entry.stdin).filter(|it| !is_given(it))
        {
            self.input(role, call, state);
        }
        let here = Value::new(".", self.here);
        if does(Trait::Builds) {
            self.builds_here(state);
        }
        if does(Trait::Changes) && !call.is_dry_run() {
            self.access(&here, Access::Enter, state);
        }
        // An archive or a patch that was just downloaded could replace any file of the project, hooks included.
        let is_at_root = state.cwd.as_deref() == Some(&self.disk.workspace);
        let applies_download = does(Trait::Changes) && self.stdin.content.origin.downloaded
            || does(Trait::Extracts) && content.origin.downloaded && is_at_root;
        if applies_download {
            self.report(&rules::PROGRAM_NOT_ROUTINE, &call.title);
        }
        if does(Trait::Extracts) {
            self.write(&here, true, &content, state);
        }
        if does(Trait::Queries) {
            self.effect(EffectKind::Network, &call.title);
        }
        if does(Trait::Sends) {
            self.send(&content.with(&call.title));
        }
        if does(Trait::Saves) {
            for url in call.operands.iter().chain(call.value("--url")) {
                let name = file_name(url.text.split(['?', '#']).next().unwrap_or_default());
                self.write(&Value { pattern: false, ..url.with(name) }, false, &content, state);
            }
        }
        if does(Trait::MovesRefs) && !call.is_dry_run() {
            self.effect(
                EffectKind::GitRef,
                &Value::joined([&here.with(&call.title)].into_iter().chain(&call.operands), self.here).text,
            );
        }
        let roles = call.operand_roles();
        let named = call.operands.split_first().filter(|_| roles.first().is_some_and(|it| it.role == Role::NpmScript));
        let (own, forwarded) = named.map_or((None, &[][..]), |(name, rest)| (Some(name.clone()), rest));
        if let Some(name) = &own {
            self.script_or_tool(name, forwarded, call, state);
        }
        for script in entry.scripts.iter().map(|name| here.with(name)).chain(own) {
            self.package_script(&script, forwarded, does(Trait::Workspaces), state);
        }
        if let Some(grammar) = entry.grammar {
            grammar.judge(self, call, state);
        }
        content.origin
    }

    fn output(&mut self, call: &Call, origin: Origin, printed: Stream, state: &State) {
        let mut output = Value { origin, ..Value::unknown(self.here) };
        let is_filter = call.operands.len() <= call.operand_roles().iter().filter(|it| it.role == Role::Text).count();
        match call.prints() {
            // What a wrapped command or a grammar printed.
            Prints::Nothing => return self.pass_on(printed),
            _ if !call.unexplained.is_empty() => {}
            Prints::Unknown | Prints::Text => {}
            Prints::Word => output = Value::new(NAME, self.here),
            Prints::Repository if call.own_flags().count() == 1 => {
                output.text = self.repository(state).unwrap_or(output.text)
            }
            Prints::Repository => {}
            Prints::Environment => output.origin.environment = true,
            Prints::Paths => {
                let named = self.operand_pairs(call).into_iter().filter(|(role, _)| *role != Role::Text);
                let mut folders: Vec<&Value> = named.filter_map(|(_, values)| values.first()).collect();
                let here = Value::new(".", self.here);
                folders.extend(folders.is_empty().then_some(&here));
                output.text = folders.iter().map(|folder| format!("{}/{SOME_PATHS}\n", folder.text)).collect();
                (output.pattern, output.origin.substituted) = (true, true);
            }
            Prints::Input if call.operands.is_empty() && !self.stdin.is_empty() => {
                return self.pass_on(self.stdin.clone());
            }
            Prints::Input => {
                let files: Vec<Value> = call.operands.iter().map(|file| self.anchored(file, state)).collect();
                self.stdout.files.extend(files);
            }
            Prints::Lines
                if is_filter && (self.stdin.content.pattern || self.stdin.content.text.chars().eq([NAME])) =>
            {
                output = self.stdin.content.clone();
            }
            Prints::Lines if is_filter => output.text = format!("{}{UNKNOWN}", self.stdin.content.text),
            Prints::Lines => {}
        }
        output.origin |= printed.content.origin;
        self.print(&output);
    }
}

/// Whether a subcommand of the guard's own command cannot be known, and so may be `task accept`.
fn may_be_a_verdict(arguments: &[Value]) -> bool {
    let is_open = |word: &Value| !word.is_known() || word.pattern;
    match arguments {
        [group, verb, ..] if group.text == "task" => is_open(verb),
        _ => arguments.first().is_some_and(is_open),
    }
}

fn without_suffix(name: &str) -> &str {
    PROGRAM_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}
