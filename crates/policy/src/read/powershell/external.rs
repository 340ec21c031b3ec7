//! How PowerShell starts a program, and what becomes of its arguments on the way.

use warrant_shell::command_line;

use super::commands::{UNIX_PROGRAMS, only_danger_unless};
use super::providers::provider_path;
use super::{as_text, derived};
use crate::disk::{Access, file_name};
use crate::read::programs::Invocation;
use crate::read::{Language, State, Walker, bash, programs};
use crate::value::{Object, UNKNOWN, Value};
use crate::wildcard::{has_wildcard, matches_any};

/// Batch files on Windows, so that cmd reads their arguments once more, unless a `.ps1` of that name is found first.
const BATCH_FILES: &[&str] = &["npm", "npx", "pnpm", "yarn", "mvn", "mvnw", "gradle", "gradlew", "az", "gcloud"];

/// These read their command line by rules of their own.
const SHELLS: &[&str] = &["cmd", "cmd.exe"];

/// The order in which a name with no extension is looked up. Only PowerShell itself tries the first.
const EXTENSIONS: &[&str] = &[".ps1", "", ".com", ".exe", ".bat", ".cmd"];

pub fn program_words(walker: &Walker, values: &[Value], is_bare: bool) -> Vec<Value> {
    let word = |value: &Value| match value.text.strip_prefix('~') {
        // Where it is left out or repeated, the words after it mean something else.
        _ if value.splits && !value.pattern && value.is_known() => value.with(format!("{UNKNOWN}{}", value.text)),
        Some(rest) if is_bare && (rest.is_empty() || rest.starts_with(['/', '\\'])) => Value {
            pattern: has_wildcard(rest),
            ..value.with(format!("{}{rest}", walker.disk.native(&walker.disk.roots.home)))
        },
        _ => Value {
            pattern: value.pattern || is_bare && has_wildcard(&value.text),
            splits: value.splits && !value.is_known(),
            ..value.clone()
        },
    };
    values.iter().filter(|value| value.object != Object::Null).map(word).collect()
}

pub fn native(walker: &mut Walker, name: &Value, arguments: &[Value], state: &mut State) {
    let program = file_name(&walker.disk.slashed(&name.text)).to_lowercase();
    let mut words = [std::slice::from_ref(name), arguments].concat();
    if !walker.disk.is_windows() || SHELLS.contains(&program.as_str()) {
        return programs::program(walker, &words, state);
    }
    // Quotes do not reach a program on Windows, and these match wildcards themselves.
    if UNIX_PROGRAMS.contains(&program.trim_end_matches(".exe")) {
        words.iter_mut().for_each(|word| word.pattern |= has_wildcard(&word.text));
    }
    let (line, before) = (joined_line(arguments, name), state.clone());
    programs::program(walker, &words, state);
    // Version 5.1 does not escape quotes and drops empty arguments, so the program may get other words.
    let resplit = split(&line);
    if !resplit.iter().map(|word| &word.text).eq(arguments.iter().map(|word| &word.text)) {
        words.splice(1.., resplit);
        walker.capture(|walker| programs::program(walker, &words, &mut before.clone()));
    }
    let has_operator = line.text.split('"').step_by(2).any(|outside| outside.contains(['&', '|', '<', '>']));
    let is_batch = matches_any(&["*.cmd", "*.bat"], &program);
    if has_operator && (is_batch || BATCH_FILES.contains(&program.as_str())) {
        let code = line.with(format!("echo {}", line.text));
        walker.capture(|it| only_danger_unless(it, is_batch, |it| it.run_code(Language::Batch, &code, &[], &before)));
    }
}

/// `Start-Process` joins its arguments with spaces, and adds no quotes.
pub fn start_process(walker: &mut Walker, call: &Invocation, state: &State) {
    let mut inner = state.clone();
    if let Some(folder) = call.value("-WorkingDirectory") {
        inner.cwd = bash::directory(walker, &provider_path(walker, folder, state), state);
    }
    let arguments = call.values("-ArgumentList");
    let mut line = as_text(&arguments, walker.here);
    line.span = arguments.first().map_or(walker.here, |first| first.span);
    for program in call.values("-FilePath").iter().filter(|_| !call.is_dry_run()) {
        let mut words = vec![found_here(walker, &provider_path(walker, program, state), &inner)];
        let is_shell = SHELLS.contains(&file_name(&walker.disk.slashed(&program.text)).to_lowercase().as_str());
        words.extend(if is_shell { line.text.split(' ').map(|it| line.with(it)).collect() } else { split(&line) });
        let mut stdin = bash::unknown_input(walker);
        stdin.files = call.values("-RedirectStandardInput");
        stdin.content.taint = call
            .value("-RedirectStandardInput")
            .map_or(stdin.content.taint, |file| walker.access(file, Access::Read { tree: false }, state));
        let (_, output) =
            walker.capture(|it| it.with_stdin(stdin, |it| programs::program(it, &words, &mut inner.clone())));
        let content = derived(Value::unknown(walker.here), [&output.content]);
        call.values("-RedirectStandardOutput").iter().for_each(|file| walker.record(file, &content, state));
    }
}

/// A path to a program, with the extension that Windows would find.
pub fn with_extension(walker: &Walker, path: &Value, state: &State) -> Value {
    let is_path = walker.disk.slashed(&path.text).contains('/');
    existing(walker, path, EXTENSIONS, state).filter(|_| is_path).unwrap_or_else(|| path.clone())
}

/// cmd and `Start-Process` look in the working directory before the path.
pub fn found_here(walker: &Walker, name: &Value, state: &State) -> Value {
    let is_path = walker.disk.slashed(&name.text).contains('/');
    let path = if is_path { name.clone() } else { name.with(format!("./{}", name.text)) };
    let is_program = |found: &Value| file_name(&found.text).contains('.');
    existing(walker, &path, EXTENSIONS.get(1..).unwrap_or_default(), state)
        .filter(is_program)
        .unwrap_or_else(|| name.clone())
}

fn existing(walker: &Walker, path: &Value, extensions: &[&str], state: &State) -> Option<Value> {
    let is_file = |path: &Value| {
        let mut targets = walker.targets(path, true, state).into_iter();
        targets.any(|it| walker.disk.kind(&it.path) == Some(crate::FileKind::File) || walker.disk.is_changed(&it.path))
    };
    let has_extension = file_name(&walker.disk.slashed(&path.text)).contains('.') || !walker.disk.is_windows();
    let mut extensions = extensions.iter().filter(|it| it.is_empty() == has_extension);
    extensions.find_map(|extension| Some(path.with(format!("{}{extension}", path.text))).filter(is_file))
}

/// The command line that `words` make.
pub fn joined_line(words: &[Value], fallback: &Value) -> Value {
    let quoted: Vec<Value> = words.iter().map(|word| word.with(command_line::quoted(&word.text))).collect();
    let start = words.first().unwrap_or(fallback).span;
    let end = words.last().map_or(start.end, |last| last.span.end.max(start.end));
    Value { pattern: false, splits: false, ..Value::joined(&quoted, warrant_shell::Span { end, ..start }) }
}

/// The words that a program makes of a command line.
pub fn split(line: &Value) -> Vec<Value> {
    let word = |text: String| {
        let pattern = has_wildcard(&text) && !text.contains(' ');
        Value { pattern, splits: text.contains(UNKNOWN), ..line.with(text) }
    };
    command_line::split(&line.text).into_iter().map(word).collect()
}
