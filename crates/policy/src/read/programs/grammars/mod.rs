//! The few programs whose arguments are a language of their own.

mod awk;
mod copy;
mod find;
mod git;
mod launchers;
mod make;
mod printing;
mod queries;
mod secret_names;
mod sed;
mod windows;

pub use awk::{awk, jq};
pub use git::{created_branch, discard, git_setting};
pub use make::make_recipes;
pub use printing::FRESH_NAME;
pub use queries::{nosql, sql};
pub use secret_names::name_filter;
pub use sed::sed;
use serde::Deserialize;

use crate::read::programs::Invocation;
use crate::read::{State, Walker, bash};
use crate::rules;

/// Runs after the entry's roles, on the same call.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grammar {
    Find,
    Xargs,
    Copy,
    Move,
    Link,
    Sync,
    Kill,
    Test,
    Echo,
    Printf,
    Tee,
    Pwd,
    Dirname,
    Basename,
    Mktemp,
    GitPush,
    GitCheckout,
    GitSwitch,
    GitConfig,
    GitClone,
    GitHistory,
    Powershell,
    Cmd,
    Wsl,
    Del,
    Transfer,
    Robocopy,
    Guess,
}

impl Grammar {
    pub fn read(self, walker: &mut Walker, call: &Invocation, state: &mut State) {
        match self {
            Self::Find => find::find(walker, &call.words, state),
            Self::Xargs => find::xargs(walker, call, state),
            Self::Copy => copy::copy(walker, call, state),
            Self::Move => copy::rename(walker, call, state),
            Self::Link => copy::link(walker, call, state),
            Self::Sync => copy::sync(walker, call, state),
            Self::Kill => kill(walker, call),
            Self::Test => test(walker, call, state),
            Self::Echo => printing::echo(walker, &call.words),
            Self::Printf => printing::printf(walker, &call.words),
            Self::Tee => printing::tee(walker, call, state),
            Self::Pwd => printing::pwd(walker, call, state),
            Self::Dirname => printing::dirname(walker, call),
            Self::Basename => printing::basename(walker, call),
            Self::Mktemp => printing::mktemp(walker, call, state),
            Self::GitPush => git::push(walker, call, state),
            Self::GitCheckout => git::checkout(walker, call, state),
            Self::GitSwitch => git::switch(walker, call, state),
            Self::GitConfig => git::config(walker, call),
            Self::GitClone => git::clone(walker, call, state),
            Self::GitHistory => secret_names::git_history(walker, call, state),
            Self::Powershell => launchers::powershell(walker, call, state),
            Self::Cmd => launchers::cmd(walker, call, state),
            Self::Wsl => launchers::wsl(walker, call, state),
            Self::Del => windows::del(walker, call, state),
            Self::Transfer => windows::transfer(walker, call, state),
            Self::Robocopy => windows::robocopy(walker, call, state),
            Self::Guess => super::guess::partly_listed(walker, call, state),
        }
    }
}

/// The first dash word is the signal. After it, `-1` means every process and `0` the whole group.
fn kill(walker: &mut Walker, call: &Invocation) {
    let skipped = match call.words.first().map(|word| word.text.as_str()) {
        Some("-l" | "-L" | "-0") => return,
        Some("-s" | "-n" | "--signal") => 2,
        Some(first) => usize::from(first.starts_with('-')),
        None => 0,
    };
    for process in call.words.iter().skip(skipped) {
        if !process.is_known() {
            walker.report_value(&rules::TARGET_UNKNOWN, process);
        } else if matches!(process.text.parse(), Ok(-1..=1)) {
            walker.report(&rules::MACHINE_PROCESSES, &format!("kill {}", process.text));
        }
    }
}

/// `-v` evaluates the subscript of the name that it tests.
fn test(walker: &mut Walker, call: &Invocation, state: &State) {
    let names = call.words.iter().zip(call.words.iter().skip(1)).filter(|(flag, _)| flag.text == "-v");
    for (_, name) in names.filter(|(_, name)| !name.is_known() || name.text.contains('[')) {
        walker.report_value(&rules::CODE_UNREAD, name);
        bash::code_in_expression(walker, name, state);
    }
}
