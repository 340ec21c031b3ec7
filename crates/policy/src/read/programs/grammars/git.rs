//! Git's refspecs, pathspecs and settings.

use crate::disk::{Access, file_name};
use crate::read::programs::program::report_call;
use crate::read::programs::roles::apply;
use crate::read::programs::{Invocation, Role};
use crate::read::{State, Walker};
use crate::sink::Event;
use crate::value::{NAME, UNKNOWN, Value};
use crate::wildcard::{has_wildcard, matches_any};
use crate::{EffectKind, rules};

const SHARED_BRANCHES: &[&str] = &[
    "main", "master", "trunk", "develop", "development", "dev", "next", "stable", "staging", "prod", "production",
    "release", "releases", "release/*", "releases/*", "release-*", "gh-pages",
];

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

pub fn push(walker: &mut Walker, call: &Invocation, state: &State) {
    let head = [Value::new("HEAD", walker.here)];
    let refspecs = call.operands.get(usize::from(!call.has("--repo"))..).filter(|it| !it.is_empty());
    for refspec in refspecs.unwrap_or(if call.has("--tags") { &[] } else { &head }) {
        let text = refspec.text.trim_start_matches('+');
        let (source, destination) = text.split_once(':').unwrap_or((text, text));
        let named = destination.trim_start_matches("refs/").trim_start_matches("heads/");
        // A name that a substitution gives is most often the current branch.
        let is_current = ["HEAD", "@"].contains(&named) || named.starts_with([NAME, UNKNOWN]);
        let mut branches = if is_current {
            walker.disk.current_branches(state.cwd.as_deref(), state.branch.as_deref())
        } else {
            vec![named.to_owned()]
        };
        branches.extend(branches.is_empty().then(|| UNKNOWN.to_string()));
        let default =
            walker.disk.git_reference("refs/remotes/origin/HEAD", "refs/remotes/origin/", state.cwd.as_deref());
        for branch in branches {
            if !call.is_dry_run() {
                walker.tell(Event::Push { branch: &branch, refspec }, state);
                walker.effect_at(EffectKind::GitRef, &format!("git push {branch}"), refspec.span);
            }
            if refspec.text.starts_with('+') {
                report_call(walker, &rules::GIT_FORCE_PUSH, call, &refspec.text);
            } else if source.is_empty() && !destination.is_empty() {
                report_call(walker, &rules::REMOTE_DELETE, call, &branch);
            } else if matches_any(SHARED_BRANCHES, &branch)
                || default.as_ref() == Some(&branch)
                || branch.contains('*')
                || text == ":"
            {
                report_call(walker, &rules::GIT_PUSH_SHARED, call, &branch);
            }
        }
    }
}

/// `git checkout x` switches branch or throws away changes, depending on what `x` is.
pub fn checkout(walker: &mut Walker, call: &Invocation, state: &mut State) {
    let is_path = |operand: &Value| {
        let extension = file_name(&operand.text).rsplit_once('.').map(|(_, extension)| extension);
        extension.is_some_and(|it| it.chars().all(|it| it.is_ascii_alphabetic()) && it != "x")
            || operand.text.starts_with([':', '.', '/'])
            || operand.text.ends_with('/')
            || operand.text.contains('\\')
            || has_wildcard(&operand.text)
            || !operand.is_known()
            || walker.targets(operand, false, state).iter().any(|target| walker.disk.kind(&target.path).is_some())
    };
    let creates = call.has("-b -B --orphan");
    // A lone name that is not known is far more often a branch than a path.
    let is_doubtful = matches!(call.operands.as_slice(), [only] if !only.is_known() && !only.pattern);
    let starts_with_path = call.has("--ours --theirs") || !is_doubtful && call.operands.first().is_some_and(is_path);
    let revisions = call.separator.unwrap_or(usize::from(creates || !starts_with_path));
    let paths = call.operands.get(revisions..).unwrap_or_default();
    paths.iter().for_each(|path| discard(walker, path, state));
    if paths.is_empty() {
        if call.has("--force") {
            walker.report(&rules::GIT_DISCARD, "git checkout --force");
        } else if is_doubtful {
            walker.report(&rules::PROGRAM_NOT_ROUTINE, &call.title);
        }
        switch(walker, call, state);
    }
}

/// The branch that `git checkout` or `git switch` makes, or resets.
pub fn created_branch(call: &Invocation) -> Option<&Value> {
    ["-b", "-B", "--create", "--force-create", "--orphan"].iter().find_map(|flag| call.value(flag))
}

pub fn switch(walker: &mut Walker, call: &Invocation, state: &mut State) {
    let created = created_branch(call);
    if let Some(branch) = created.or(call.operands.first()) {
        let tracked = branch.text.split_once('/').filter(|_| created.is_none() && call.has("--track"));
        let name =
            if branch.text == "-" { UNKNOWN.to_string() } else { tracked.map_or(&*branch.text, |it| it.1).to_owned() };
        state.branch = Some(name.as_str().into());
        if walker.disk.switches.last() != Some(&name) {
            walker.disk.switches.push(name);
        }
    }
}

/// Git matches a pathspec's wildcards itself, and `:/` or an exclusion means the whole tree.
pub fn discard(walker: &mut Walker, pathspec: &Value, state: &State) {
    let from_top = pathspec.text.strip_prefix(":/").or(pathspec.text.strip_prefix(":(top)"));
    let path = match from_top {
        Some(rest) => pathspec.with(format!("{}/{rest}", walker.disk.roots.workspace)),
        None if pathspec.text.starts_with(':') => pathspec.with("."),
        None => walker.disk.with_slashes(pathspec),
    };
    // `.` is wholesale in whichever repository or folder it is said.
    if crate::disk::components(&path.text).all(crate::wildcard::matches_everything) {
        walker.report_value(&rules::GIT_DISCARD, pathspec);
    } else if !path.is_known() || path.taint.substituted {
        walker.report_value(&rules::TARGET_UNKNOWN, pathspec);
    }
    walker.access(&Value { pattern: has_wildcard(&path.text), ..path }, Access::Discard, state);
}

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

pub fn config(walker: &mut Walker, call: &Invocation) {
    let verb = call.operands.first().map(|it| it.text.as_str()).filter(|it| !it.contains(['.', UNKNOWN]));
    let operands = call.operands.get(usize::from(verb.is_some())..).unwrap_or_default();
    let reads = call.has("--get --get-all --get-regexp --get-urlmatch --list") || matches!(verb, Some("get" | "list"));
    let changes = call.has("--add --unset --unset-all --replace-all --remove-section --rename-section --edit");
    if !changes && (reads || verb.is_none() && operands.len() <= 1) {
        return;
    }
    let name = operands.first().map(|name| name.text.to_lowercase()).unwrap_or_default();
    let is_plain = matches_any(PLAIN_SETTINGS, &name) && !name.contains(UNKNOWN) && !call.has("--system --file");
    let rule = if is_plain { &rules::WRITE_GIT } else { &rules::STARTUP_GIT };
    walker.report(rule, &format!("git config {name}"));
}

pub fn clone(walker: &mut Walker, call: &Invocation, state: &State) {
    let Some(source) = call.operands.first() else { return };
    let name = file_name(&source.text).rsplit(':').next().unwrap_or_default().trim_end_matches(".git");
    let folder = call.operands.get(1).cloned().unwrap_or_else(|| source.with(name));
    let mut content = Value::unknown(source.span);
    if source.text.contains("::") {
        walker.report_value(&rules::PROGRAM_ARGUMENT, source);
    } else if source.text.contains(':') || !source.is_known() {
        content.taint.downloaded = true;
        walker.fetch(source, state);
    } else {
        walker.access(source, Access::Read { tree: true }, state);
    }
    walker.write(&folder, true, &content, state);
}
