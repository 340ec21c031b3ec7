//! The seam between the two halves of the policy.
//!
//! Readers (`read/`) understand a language, and report what a call would do. They know nothing of tasks, `protect` or
//! the user's rules. Judges (`judge/`) listen, and know nothing of syntax.

use serde_json::Value as Json;
use warrant_shell::Span;

use crate::EffectKind;
use crate::budget::Budget;
use crate::disk::{Access, Disk, Target};
use crate::read::programs::Invocation;
use crate::rules::BuiltinRule;
use crate::value::{Stream, Value};

pub trait Sink {
    fn hear(&mut self, event: Event, site: &Site);
}

#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// All events until the matching `Leave` belong to this level.
    Enter(Level<'a>),
    Leave(Level<'a>),
    /// A read or a change of one path. `appends` says that a write keeps what is there.
    Path {
        target: &'a Target,
        access: Access,
        appends: bool,
        span: Span,
    },
    /// A file is run as code. `path` is how the command names it.
    Script {
        target: &'a Target,
        path: &'a Value,
    },
    /// A file of the project is run and not read, as the script that activates a Python environment is.
    ProjectCode,
    /// An effect on anything but a path.
    Effect {
        kind: EffectKind,
        target: &'a str,
        span: Span,
    },
    /// What only a reader can tell: text that does not parse, an unknown flag, a danger that the catalogue lists.
    Reason {
        rule: &'static BuiltinRule,
        subject: &'a str,
        span: Span,
    },
    /// A program that the catalogue knows has been read. `sends` says that it sent data to another machine.
    Program {
        call: &'a Invocation,
        sends: bool,
    },
    /// A builtin of the shell, with its name first.
    Builtin(&'a [Value]),
    /// A URL or a host is contacted.
    Address(&'a Value),
    /// One refspec of a `git push`, and the branch that it updates.
    Push {
        branch: &'a str,
        refspec: &'a Value,
    },
    /// Words or code whose use is not known, and so may name any path.
    Unexplained(&'a [Value]),
    /// The arguments of a tool that is not known.
    UnknownArguments(&'a Json),
    /// A shell is fed commands that cannot be seen.
    UnseenCommands,
    /// The session moves to another workspace.
    LeavesWorkspace,
    /// The call does what is the user's alone to decide, such as accepting a task.
    DecidesForUser,
}

/// What one command starts or hands over lies a level deeper than the command.
#[derive(Clone, Copy)]
pub enum Level<'a> {
    /// With its words.
    Command(&'a [Value]),
    /// A script file, with its path and its arguments.
    Script(&'a [Value]),
    /// Shell text, as in `bash -c '…'`.
    Text,
}

/// Where the reader stands when it reports.
pub struct Site<'a> {
    pub disk: &'a Disk<'a>,
    pub budget: &'a Budget,
    /// `None` if it cannot be known, or does not bear on the event.
    pub cwd: Option<&'a str>,
    /// The branch, if this shell has switched it.
    pub branch: Option<&'a str>,
    pub stdin: &'a Stream,
    /// Of the command that is being read.
    pub span: Span,
    /// The text is trusted, as a project's `npm test` script is, so nothing in it counts but danger.
    pub only_danger: bool,
    /// The words look like a command, but the program that they are handed to may not run them.
    pub is_guess: bool,
}

impl Site<'_> {
    pub fn targets(&self, path: &Value, through_link: bool) -> Vec<Target> {
        self.disk.targets_from(self.cwd, path, through_link)
    }

    /// Called before each unit of a judge's work. False once the budget is spent, which the reader then reports.
    pub fn step(&self) -> bool {
        self.budget.spend(1).is_ok()
    }
}
