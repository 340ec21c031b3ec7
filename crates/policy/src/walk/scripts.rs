//! Code that a command hands to a shell or an interpreter, as text, as a file or through a pipe.

use super::expand::PROCESS_PATH;
use super::state::{Status, Worlds};
use super::{State, Walker};
use crate::paths::{Access, file_name};
use crate::value::{Stream, UNKNOWN, Value};
use crate::wildcard::matches_any;
use crate::{EffectKind, Script, grammars, limits, rules};

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Shell,
    PowerShell,
    /// cmd's.
    Batch,
    Sql,
    NoSql,
    /// One that is not read.
    Other,
    /// A file that is executed: its extension or its first line says.
    Detected,
}

impl Walker<'_> {
    /// Walks text in the current shell, as `eval` does.
    pub(super) fn evaluate(&mut self, code: &Value, state: State) -> Worlds {
        self.standing_at(code, |walker| walker.source(&code.text, state))
    }

    /// Lets `walk` read `code`, and reports all that it finds at the place that names the code.
    pub(super) fn standing_at(&mut self, code: &Value, walk: impl FnOnce(&mut Self) -> Worlds) -> Worlds {
        self.check_readable(code);
        if code.pattern {
            // File names become code.
            self.report_value(&rules::CODE_UNREAD, code);
        }
        let (here, stands_at) = (self.here, self.stands_at.replace(code.span));
        let ends = self.as_text(|walker| walker.deeper(walk)).unwrap_or_default();
        (self.here, self.stands_at) = (here, stands_at);
        if code.is_known() { ends } else { ends.map(|world| world.state.forget_variables()) }
    }

    fn check_readable(&mut self, code: &Value) {
        if code.origin.downloaded {
            self.findings.report(&rules::CODE_DOWNLOADED, "the output of a download", code.span);
        } else if !code.is_known() {
            self.findings.report(&rules::CODE_UNREAD, "text that is made when it runs", code.span);
            self.findings.effect(EffectKind::Opaque, "generated code", None, code.span);
        }
    }

    /// Judges code given as text. `arguments` are `$0`, `$1` and so on.
    pub fn run_code(&mut self, language: Language, code: &Value, arguments: &[Value], state: &State) {
        match language {
            Language::Shell | Language::Detected => {
                let mut child = state.child();
                child.set("0", vec![arguments.first().cloned().unwrap_or_else(|| code.with(UNKNOWN))]);
                child.set("@", arguments.iter().skip(1).cloned().collect());
                self.with_unix_names(true, |it| it.shell(|walker| walker.evaluate(code, child)));
            }
            Language::PowerShell => self.run_powershell(code, arguments, state),
            Language::Batch => self.run_batch(code, arguments, state),
            Language::Sql | Language::NoSql => {
                self.check_readable(code);
                if code.text.len() > limits::MAX_QUERY_BYTES {
                    return self.exceed(warrant_shell::Limit::Expansion);
                }
                let judge = if language == Language::Sql { grammars::sql } else { grammars::nosql };
                judge(self, code, state);
            }
            Language::Other => {
                self.contact(code);
                // Only in a shell command: the calls that a Code Mode program makes are judged one by one.
                if self.here != Default::default() {
                    self.check_mentions(std::slice::from_ref(code), state);
                }
                self.findings.effect(EffectKind::Code, "inline code", None, code.span);
                if code.origin.downloaded {
                    self.check_readable(code);
                }
                self.findings.report(&rules::CODE_UNREAD, "inline code", code.span);
                self.print_unknown();
            }
        }
    }

    /// Judges standard input as code.
    pub fn run_input(&mut self, language: Language, arguments: &[Value], state: &State) {
        let Stream { mut content, files, is_literal, .. } = self.stdin.clone();
        content.span = self.here;
        if !is_literal {
            self.report(&rules::CODE_UNREAD, "standard input");
        }
        self.with_stdin(Stream::default(), |walker| {
            if !content.text.trim_matches(UNKNOWN).is_empty() || content.origin.downloaded {
                walker.run_code(language, &content, arguments, state);
            } else if matches!(language, Language::Shell | Language::PowerShell | Language::Batch)
                && files.is_empty()
                && !content.text.is_empty()
            {
                walker.match_unseen_commands();
            }
            files.iter().for_each(|file| walker.run_file(language, std::slice::from_ref(file), state));
        });
    }

    /// Judges a file as code. `words` are its path and its arguments.
    pub fn run_file(&mut self, language: Language, words: &[Value], state: &State) {
        let Some(path) = words.first() else { return };
        if ["-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"].contains(&path.text.as_str()) {
            return self.run_input(language, words, state);
        }
        self.as_script(words, state, |walker| walker.run_versions(language, path, words, state));
    }

    fn run_versions(&mut self, language: Language, path: &Value, words: &[Value], state: &State) {
        self.check_own_script(words, state);
        let (versions, arguments) = (self.versions(path, state), words.get(1..).unwrap_or_default());
        if versions.is_empty() {
            self.check_mentions(arguments, state);
        }
        for mut text in versions {
            // A script saved on Windows is judged as its author meant it.
            text.text = text.text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
            match if language == Language::Detected { self.language_of(path, &text.text) } else { language } {
                Language::Other => {
                    self.report_value(&rules::CODE_UNREAD, path);
                    self.check_mentions(arguments, state);
                    self.print_unknown();
                }
                language => self.run_code(language, &text, words, state),
            }
        }
    }

    fn language_of(&mut self, path: &Value, text: &str) -> Language {
        if self.disk.is_windows() && matches_any(&["*.bat", "*.cmd"], &path.text.to_lowercase()) {
            return Language::Batch;
        }
        // Windows opens it with whatever program its extension is tied to.
        if self.disk.is_windows() && !self.disk.unix_names {
            self.report_value(&rules::CODE_UNREAD, path);
        }
        if text.starts_with("#!/usr/bin/env pwsh\n") { Language::PowerShell } else { detect(text) }
    }

    pub(super) fn source_file(&mut self, words: &[Value], mut state: State) -> Worlds {
        let Some((path, arguments)) = words.split_first() else { return Worlds::one(state, Status::Failed) };
        if matches_any(&["*/bin/activate", "*/Scripts/activate"], &path.text) && self.is_project_file(path, &state) {
            return Worlds::one(state, Status::Either);
        }
        if path.text == "/dev/stdin" {
            self.run_input(Language::Shell, words, &state);
        }
        let outer = self.lookup("@", &state);
        if !arguments.is_empty() {
            state.set("@", arguments.to_vec());
        }
        let mut ends = Worlds::default();
        for text in self.versions(path, &state) {
            ends.join(self.evaluate(&text, state.clone()).rejoin(Status::LeftFunction));
        }
        if ends.is_empty() {
            state.forget_variables();
            ends = Worlds::one(state, Status::Either);
        }
        if arguments.is_empty() {
            return ends;
        }
        // The caller's arguments come back, unless the file set its own.
        ends.map(|world| {
            let is_same = self.lookup("@", &world.state) == arguments;
            world.state.set("@", if is_same { outer.clone() } else { vec![Value::unknown(path.span)] });
        })
    }

    /// Whether `path` is the project's own, untouched by this command.
    pub fn is_project_file(&self, path: &Value, state: &State) -> bool {
        let spelled = self.targets(path, false, state);
        spelled.iter().all(|it| it.zone == crate::Zone::Workspace && self.disk.changes(&it.path).next().is_none())
    }

    /// Each text that the file may hold when it runs. What cannot be read is reported.
    pub(super) fn versions(&mut self, path: &Value, state: &State) -> Vec<Value> {
        if let Some(text) = path.text.strip_prefix(PROCESS_PATH) {
            let code = path.with(format!("{text}\n{UNKNOWN}"));
            self.check_readable(&code);
            return vec![code];
        }
        let mut texts = Vec::new();
        for target in self.targets(path, true, state) {
            self.findings.effect(EffectKind::Code, &self.disk.native(&target.path), Some(target.zone), path.span);
            self.match_script_file(&target, path.span);
            let refusals: Vec<_> = self.disk.judge(&target, Access::Read { tree: false }).collect();
            refusals.iter().for_each(|rule| self.report_value(rule, path));
            if self.disk.origin(&target.path).downloaded || path.origin.downloaded {
                self.report_value(&rules::CODE_DOWNLOADED, path);
            }
            let written = self.disk.changes(&target.path).flat_map(|change| &change.texts);
            let mut found: Vec<String> = written.cloned().collect();
            let is_rewritten = !found.is_empty();
            if refusals.is_empty() && !target.pattern {
                found.extend(self.read_script(&target.path));
            }
            if found.is_empty() || is_rewritten {
                self.report_value(&rules::CODE_UNREAD, path);
                self.print_unknown();
            }
            texts.extend(found.into_iter().map(|text| Value::new(text, path.span)));
        }
        texts
    }

    /// Reads a file that decides what the call does, and lists it in the assessment.
    pub fn read_script(&mut self, path: &str) -> Option<String> {
        let native = self.disk.native(path);
        if let Some(script) = self.findings.scripts.iter().find(|script| script.path == native && !self.disk.remote) {
            return script.text.clone();
        }
        let text = self.disk.text(path, limits::MAX_SCRIPT_BYTES);
        if !self.disk.remote {
            self.findings.scripts.push(Script { path: native.into_owned(), text: text.clone() });
        }
        text
    }

    /// Judges what runs on another machine or in a container, where nothing local is known.
    pub fn remotely(&mut self, place: &str, body: impl FnOnce(&mut Self, &mut State)) {
        self.report(&rules::CODE_REMOTE, place);
        let outer = std::mem::replace(&mut self.disk.remote, true);
        body(self, &mut State::default());
        self.disk.remote = outer;
        self.print_unknown();
    }
}

/// A file with no `#!` line is run by the shell, unless it is a binary.
fn detect(text: &str) -> Language {
    let Some(line) = text.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        return if text.contains('\0') { Language::Other } else { Language::Shell };
    };
    let mut words = line.split_whitespace();
    let interpreter = words.by_ref().find(|word| file_name(word) != "env" && *word != "-S").unwrap_or_default();
    let is_installed =
        !interpreter.contains('/') || ["/bin/", "/usr/", "/opt/"].iter().any(|it| interpreter.starts_with(it));
    let has_plain_flags =
        words.all(|word| word.starts_with('-') && word.chars().all(|it| "-euxo".contains(it)) || word == "pipefail");
    if SHELLS.contains(&file_name(interpreter)) && is_installed && has_plain_flags {
        Language::Shell
    } else {
        Language::Other
    }
}
