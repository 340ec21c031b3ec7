//! Git's settings, given with `-c` or stored with `git config`.

use crate::read::programs::roles::apply;
use crate::read::programs::{Invocation, Role};
use crate::read::{State, Walker};
use crate::rules;
use crate::value::{UNKNOWN, Value};
use crate::wildcard::matches_any;

/// Settings that run nothing and send nothing elsewhere.
const PLAIN_SETTINGS: &[&str] = &[
    "user.name", "user.email", "color.*", "advice.*", "column.*", "i18n.*", "log.date", "log.decorate", "status.*",
    "core.quotepath", "core.autocrlf", "core.safecrlf", "core.eol", "core.filemode", "core.ignorecase", "core.abbrev",
    "core.longpaths", "core.whitespace", "diff.renames", "diff.renamelimit", "diff.noprefix", "diff.algorithm",
    "diff.context", "merge.conflictstyle", "merge.ff", "pull.rebase", "pull.ff", "fetch.prune", "rebase.autosquash",
    "rebase.autostash", "rerere.*", "init.defaultbranch", "push.autosetupremote", "commit.gpgsign", "tag.gpgsign",
    "gc.auto", "grep.*",
];

/// Settings whose value is a command.
const COMMAND_SETTINGS: &[&str] = &[
    "core.pager", "pager.*", "core.editor", "sequence.editor", "core.sshcommand", "core.fsmonitor", "core.askpass",
    "diff.external", "*.textconv", "*.command", "*.cmd", "*.driver", "filter.*", "gpg.program", "credential.helper",
];

/// The other settings that run something later: they name a program, hooks, more settings or a file to write.
const STARTING_SETTINGS: &[&str] = &[
    "*cmd", "*command", "*program", "*.path", "*hook", "*hookspath", "hook.*", "hooks.*", "*.helper", "*.tool",
    "*.guitool", "*.browser", "*.viewer", "*.pager", "*.editor", "*.difffilter", "*.uploadpack", "*.receivepack",
    "*.vcs", "*.mergeoptions", "pull.twohead", "pull.octopus", "include*", "init.templatedir", "core.worktree",
    "core.bare", "core.attributesfile", "attr.tree", "imap.tunnel", "sendemail.*smtpserver*", "instaweb.*",
    "lfs.customtransfer.*", "lfs.extension.*", "lfs.standalonetransferagent", "maintenance.repo", "trace2.*",
    "format.outputdirectory",
];

/// Settings that send data or credentials elsewhere, or lift one of git's own safeguards.
const GUARDING_SETTINGS: &[&str] = &[
    "url.*", "*proxy", "http.*ssl*", "http.*extraheader", "http.*cookie*", "http.*curloptresolve", "credential.*store",
    "protocol.*allow", "safe.*", "core.protect*", "core.logallrefupdates", "clean.requireforce", "gc.*expire*",
    "remote.*.push", "remote.*.mirror", "receive.deny*",
];

/// Without these, hooks or checks no longer run, or git takes other files for its own.
const NEEDED_SETTINGS: &[&str] = &["*hook*", "include*", "filter.*", "receive.*", "core.bare", "core.worktree"];

const SECRET_SETTINGS: &[&str] = &["*token", "*password", "*pass", "*secret", "*.extraheader"];

/// An alias for one of these cannot hide a change behind another name.
const LOOKING_COMMANDS: &[&str] = &["status", "log", "diff", "show", "blame", "shortlog"];

/// Sections that hold no hook and no safeguard.
const PLAIN_SECTIONS: &[&str] = &["branch.*", "remote.*", "submodule.*", "user", "color", "color.*", "alias"];

/// `git -c name=value`
pub fn git_setting(walker: &mut Walker, setting: &Value, state: &State) {
    let (name, text) = setting.text.split_once('=').unwrap_or((&setting.text, ""));
    let name = name.to_lowercase();
    if matches_any(COMMAND_SETTINGS, &name) {
        apply(walker, Role::Hook, &setting.with(text.trim_start_matches('!')), state);
        if matches_any(&["core.pager", "pager.*", "*.editor"], &name) {
            return;
        }
    } else if name.starts_with("alias.") {
        let command = text.strip_prefix('!').map_or(format!("git {text}"), str::to_owned);
        apply(walker, Role::Shell, &setting.with(command), state);
    }
    if !matches_any(PLAIN_SETTINGS, &name) || name.contains(UNKNOWN) {
        walker.report_value(&rules::PROGRAM_ARGUMENT, setting);
    }
}

pub fn config(walker: &mut Walker, call: &Invocation, state: &State) {
    let has = |verb: &str| call.title.ends_with(&format!(" {verb}")) || call.has(&format!("--{verb}"));
    let name = call.operands.first().map(|name| name.text.to_lowercase()).unwrap_or_default();
    let removes = has("unset") || has("unset-all");
    let changes =
        removes || ["set", "add", "replace-all", "remove-section", "rename-section", "edit"].into_iter().any(has);
    let reads = ["get", "get-all", "get-regexp", "get-urlmatch", "list"].into_iter().any(has);
    // One operand that is not known may split into a name and a value, which makes the call unknown already.
    if !changes && (reads || call.operands.len() <= 1 && !call.operands.iter().any(|it| it.pattern)) {
        if matches_any(SECRET_SETTINGS, &name) && !matches_any(COMMAND_SETTINGS, &name) {
            walker.report(&rules::CREDENTIAL_NEARBY, &format!("git config {name}"));
        }
        return;
    }
    call.value("--file").into_iter().for_each(|file| apply(walker, Role::Write, file, state));
    let value = call.operands.get(1).filter(|_| !removes);
    let is_plain = match value {
        _ if name.contains(UNKNOWN) || call.has("--system") || has("edit") => false,
        _ if has("remove-section") || has("rename-section") => {
            call.operands.iter().all(|section| matches_any(PLAIN_SECTIONS, &section.text.to_lowercase()))
        }
        Some(value) if name.starts_with("alias.") => {
            git_setting(walker, &value.with(format!("{name}={}", value.text)), state);
            value.is_known() && value.text.split(' ').next().is_some_and(|word| LOOKING_COMMANDS.contains(&word))
        }
        _ if matches_any(PLAIN_SETTINGS, &name) => true,
        _ if removes => !matches_any(NEEDED_SETTINGS, &name),
        // These take a command or a switch.
        Some(value) if matches_any(&["core.fsmonitor", "pager.*"], &name) => ["true", "false"].contains(&&*value.text),
        // `!command` updates a submodule, and `ext::command` is an address.
        Some(value) if name.starts_with("submodule.") || name.ends_with("url") || name.ends_with("remote") => {
            value.is_known() && !value.text.starts_with('!') && !value.text.contains("::") && runs_nothing(&name)
        }
        _ => runs_nothing(&name),
    };
    walker.report(if is_plain { &rules::WRITE_GIT } else { &rules::STARTUP_GIT }, &format!("git config {name}"));
}

fn runs_nothing(name: &str) -> bool {
    ![COMMAND_SETTINGS, STARTING_SETTINGS, GUARDING_SETTINGS].iter().any(|names| matches_any(names, name))
}
