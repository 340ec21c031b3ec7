//! The few programs whose arguments are a language of their own.

mod awk;
mod copy;
mod find;
mod git;
mod git_settings;
mod github;
mod jq;
mod launchers;
mod make;
mod nosql;
mod patch;
mod printing;
mod secret_names;
mod sed;
mod sql;
mod windows;

pub use awk::awk;
pub use git::{created_branch, discard, expanded_pathspec, is_alias};
pub use git_settings::git_setting;
pub use jq::jq;
pub use make::make_recipes;
pub use nosql::nosql;
pub use printing::FRESH_NAME;
pub use secret_names::name_filter;
pub use sed::sed;
use serde::Deserialize;
pub use sql::sql;

use crate::read::programs::Invocation;
use crate::read::{State, Walker, bash, recipes};
use crate::rules;
use crate::value::Value;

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
    Realpath,
    Dirname,
    Basename,
    Mktemp,
    GitPush,
    GitCheckout,
    GitSwitch,
    GitConfig,
    GitClone,
    Patch,
    Curl,
    Mysql,
    GitHistory,
    Graphql,
    Just,
    Taskfile,
    Mise,
    Nx,
    Turbo,
    Relay,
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
            Self::Realpath => printing::realpath(walker, call, state),
            Self::Dirname => printing::dirname(walker, call),
            Self::Basename => printing::basename(walker, call),
            Self::Mktemp => printing::mktemp(walker, call, state),
            Self::GitPush => git::push(walker, call, state),
            Self::GitCheckout => git::checkout(walker, call, state),
            Self::GitSwitch => git::switch(walker, call, state),
            Self::GitConfig => git_settings::config(walker, call, state),
            Self::GitClone => git::clone(walker, call, state),
            Self::Patch => patch::patch(walker, call, state),
            Self::Curl => curl(walker, call, state),
            Self::Mysql => sql::mysql(walker, call),
            Self::GitHistory => secret_names::git_history(walker, call, state),
            Self::Graphql => github::graphql(walker, call),
            Self::Just => recipes::just(walker, call, state),
            Self::Taskfile => recipes::taskfile(walker, call, state),
            Self::Mise => recipes::mise(walker, call, state),
            Self::Nx => recipes::nx(walker, call, state),
            Self::Turbo => recipes::turbo(walker, call, state),
            Self::Relay => relay(walker, call, state),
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

/// The subcommand is the name of a program, which gets all the words after it.
fn relay(walker: &mut Walker, call: &Invocation, state: &mut State) {
    let own = call.words.iter().take_while(|word| word.text.starts_with('-')).count();
    super::program(walker, call.words.get(own..).unwrap_or_default(), state);
}

/// `@file` in the place of an address is a list of them, and each is saved under its own name.
fn curl(walker: &mut Walker, call: &Invocation, state: &State) {
    for address in call.operands.iter().chain(&call.values("--url")) {
        let Some(list) = address.text.strip_prefix('@') else { continue };
        walker.upload(&address.with(list), state);
        let mut content = Value::unknown(address.span);
        content.taint.downloaded = true;
        walker.write(&address.with("."), true, &content, state);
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
        if !process.is_known() && !process.is_process_id() {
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
