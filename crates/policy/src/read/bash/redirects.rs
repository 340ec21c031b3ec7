//! Redirects: the files that they open, and what becomes of a command's input and output.

use warrant_shell::{Node, Part, Redirect, RedirectKind, Span, Word};

use super::control::{node, pass_on};
use super::expand::{PROCESS_PATH, expand, unknown_input};
use crate::disk::Access;
use crate::read::state::{Scenarios, State, Status};
use crate::read::{Walker, programs};
use crate::rules;
use crate::value::{NAME, Stream, UNKNOWN, Value};
use crate::wildcard::has_wildcard;

const NULL_DEVICE: &str = "/dev/null";

const STDIN: i32 = 0;
const STDOUT: i32 = 1;

/// What a command's redirects have set up.
#[derive(Default)]
struct Streams<'r> {
    stdin: Option<Stream>,
    /// Each with its target, and with the program if that is `>(program)`.
    outputs: Vec<(&'r Redirect, Value, Option<&'r Node>)>,
    /// Descriptors were copied or closed, so any part of what is printed may go another way, or be mixed with errors.
    is_mixed: bool,
    /// No descriptor leads to the outer output any more.
    is_diverted: bool,
    may_fail: bool,
}

pub fn redirected(walker: &mut Walker, body: &Node, redirects: &[Redirect], mut state: State) -> Scenarios {
    walker.read_pattern = None;
    let mut streams = Streams::default();
    redirects.iter().for_each(|redirect| streams.add(walker, redirect, body, &mut state));
    let Streams { stdin, outputs, mut is_mixed, mut is_diverted, may_fail } = streams;
    let start = state.clone();
    // A file that the command reads may be one that its own redirect has already emptied.
    for (redirect, target, _) in outputs.iter().filter(|(.., pipe)| pipe.is_none()) {
        walker.open(target, redirect.kind == RedirectKind::Append, &start);
    }
    let is_bare = matches!(body, Node::Command(command) if command.words.is_empty());
    // `$(< file)` is `$(cat file)`.
    if let Some(input) = stdin.as_ref().filter(|_| is_bare) {
        pass_on(walker, input.clone());
    }
    let stdin = stdin.unwrap_or_else(|| walker.stdin.clone());
    let scenarios = Scenarios::one(state, Status::Either);
    // This command may be a trap's, which is read between an `exec` and the end of its redirects.
    let outer = std::mem::take(&mut walker.keeps_redirects);
    let (mut ends, printed) = walker.capture(|it| it.with_stdin(stdin, |walker| node(walker, body, scenarios)));
    // Later commands are not followed through the redirects that `exec` leaves in place.
    if std::mem::replace(&mut walker.keeps_redirects, outer) {
        (is_mixed, is_diverted) = (true, false);
        if redirects.iter().any(|redirect| descriptor_of(redirect) == STDIN) {
            walker.report(&rules::PROGRAM_NOT_ROUTINE, "exec");
        }
    }
    for (redirect, target, pipe) in outputs {
        let takes_stdout = descriptor_of(redirect) == STDOUT;
        let mut content = printed.content.clone();
        if !takes_stdout || redirect.kind == RedirectKind::Append || is_mixed {
            content.text.push(UNKNOWN);
        }
        if let Some(reader) = pipe {
            walker.with_stdin(Stream::of(content), |it| {
                it.subshell(reader, Scenarios::one(start.clone(), Status::Either))
            });
        } else {
            if redirect.kind == RedirectKind::Write && takes_stdout && (is_bare || printed.is_empty()) {
                emptied(walker, &target, &start);
            }
            // `sort "$f" > "$f"` empties the file before it is read.
            content.taint.per_file &= walker.read_pattern.as_deref() != Some(&target.text);
            walker.record(&target, &content, &start);
        }
    }
    if !is_diverted {
        let may_be_lost =
            may_fail && !printed.is_empty() && !printed.content.pattern && !printed.content.text.contains(NAME);
        // What was printed may not come first. On a line of its own, it is still read for danger.
        if is_mixed && !printed.is_empty() && !printed.content.is_wholly_unknown() {
            walker.print(&Value::new(format!("{UNKNOWN}\n"), walker.here));
        }
        pass_on(walker, printed);
        if is_mixed || may_be_lost {
            walker.print_unknown();
        }
    }
    // A redirect that fails keeps the command from running.
    if may_fail {
        let status = if matches!(body, Node::Command(_)) { Status::Failed } else { Status::Either };
        ends.join(Scenarios::one(start, status));
    }
    ends
}

impl<'r> Streams<'r> {
    fn add(&mut self, walker: &mut Walker, redirect: &'r Redirect, body: &Node, state: &mut State) {
        let (descriptor, is_text) = (descriptor_of(redirect), redirect.kind == RedirectKind::Text);
        // `> >(program)` is a pipe, so the program is walked once its input is known.
        let pipe = match redirect.target.parts.as_slice() {
            [Part::Process { body, writes: true }] if !reads(redirect) => Some(&**body),
            _ => None,
        };
        let target = if pipe.is_some() { Vec::new() } else { expand(walker, &redirect.target, !is_text, state) };
        let target = Value::joined(&target, walker.span(if is_text { redirect.span } else { redirect.target.span }));
        let opens = !is_text && pipe.is_none() && target.text != NULL_DEVICE;
        let may_copy = opens && matches!(redirect.kind, RedirectKind::CopyInput | RedirectKind::CopyOutput);
        let copied = copied_descriptor(&target).filter(|_| may_copy);
        let writes = copied.is_none() && !reads(redirect);
        let changes_stdin = descriptor == STDIN || copied.is_some_and(|it| it.parse() == Ok(STDIN));
        if may_copy && writes {
            expand_again(walker, &target, state);
        }

        let is_output =
            matches!(copied, Some("1" | "2" | "")) || ["/dev/stdout", "/dev/stderr"].contains(&&*target.text);
        self.may_fail |= opens && (!is_output || walker.has_closed_descriptor);
        walker.has_closed_descriptor |= may_copy && target.text.ends_with('-');

        self.is_mixed |=
            may_copy || descriptor == STDOUT && !writes || opens && names_descriptor(walker, &target, state);
        if descriptor == STDOUT {
            self.is_diverted = !self.is_mixed;
        }
        let input = match redirect.kind {
            RedirectKind::Text => Stream { is_literal: true, ..Stream::of(target) },
            RedirectKind::Read | RedirectKind::ReadWrite => read(walker, redirect, &target, body, state),
            _ => {
                self.outputs.extend(writes.then_some((redirect, target, pipe)));
                unknown_input(walker)
            }
        };
        if changes_stdin {
            self.stdin = Some(input);
        }
    }
}

fn reads(redirect: &Redirect) -> bool {
    matches!(redirect.kind, RedirectKind::Read | RedirectKind::ReadWrite | RedirectKind::Text | RedirectKind::CopyInput)
}

fn descriptor_of(redirect: &Redirect) -> i32 {
    redirect.descriptor.unwrap_or(if reads(redirect) { STDIN } else { STDOUT })
}

/// The `1` of `>&1`, or of `>&1-`, which also closes it. It is empty for `>&-`.
fn copied_descriptor(target: &Value) -> Option<&str> {
    Some(target.text.trim_end_matches('-')).filter(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Where the word after `>&` names a file, bash expands it a second time.
fn expand_again(walker: &mut Walker, file: &Value, state: &State) {
    if file.text.contains(['$', '`', '~', '\'', '"', '\\', '{', '(']) || has_wildcard(&file.text) {
        walker.report_value(&rules::CODE_UNREAD, file);
        walker.evaluate(&file.with(format!(": > {}", file.text)), state.clone());
    }
}

/// As `/dev/stderr` does. To open such a file is to copy the descriptor.
fn names_descriptor(walker: &Walker, path: &Value, state: &State) -> bool {
    let is_descriptor = |path: &str| ["/dev/std", "/dev/fd/", "/proc/"].iter().any(|start| path.starts_with(start));
    !path.text.starts_with(PROCESS_PATH) && walker.targets(path, true, state).iter().any(|it| is_descriptor(&it.path))
}

/// What the command gets from a file that is opened for reading.
fn read(walker: &mut Walker, redirect: &Redirect, file: &Value, body: &Node, state: &State) -> Stream {
    if redirect.kind == RedirectKind::ReadWrite {
        walker.write(file, false, &Value::unknown(file.span), state);
    }
    let words = fixed_words(body, file.span, state).filter(|_| descriptor_of(redirect) == STDIN).unwrap_or_default();
    let outer = std::mem::replace(&mut walker.disk.shown, programs::shown_of_input(&words));
    let taint = walker.access(file, Access::Read { tree: false }, state);
    walker.disk.shown = outer;
    match file.text.strip_prefix(PROCESS_PATH) {
        Some(text) => Stream::of(Value { pattern: text.contains("**/"), ..file.with(text) }),
        None => {
            let content = Value { taint, ..Value::unknown(file.span) };
            Stream { files: vec![walker.anchored(file, state)], ..Stream::of(content) }
        }
    }
}

/// The words of a simple command that names no function, if no expansion can change them.
fn fixed_words(body: &Node, span: Span, state: &State) -> Option<Vec<Value>> {
    let Node::Command(command) = body else { return None };
    let fixed = |part: &Part| match part {
        Part::Text { text, quoted } if *quoted || !text.contains(['*', '?', '[', '{', '~']) => Some(text.clone()),
        _ => None,
    };
    let value = |word: &Word| Some(Value::new(word.parts.iter().map(fixed).collect::<Option<String>>()?, span));
    let words: Vec<_> = command.words.iter().map(value).collect::<Option<_>>()?;
    (!state.functions.contains_key(&*words.first()?.text)).then_some(words)
}

/// `> file` with nothing to write destroys the content, as `truncate` does.
fn emptied(walker: &mut Walker, target: &Value, state: &State) {
    let targets = walker.disk.targets(state.cwd.as_deref(), target, true);
    if targets
        .iter()
        .any(|it| it.zone == crate::Zone::Outside && walker.disk.kind(&it.path) == Some(crate::FileKind::File))
    {
        walker.report_value(&rules::DELETE_OUTSIDE, target);
    }
}
