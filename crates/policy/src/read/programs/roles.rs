//! What each role does with an argument.

use warrant_shell::Limit;

use super::Role;
use super::hooks::hook;
use super::program::unexplained_paths;
use super::wrapping::assignment;
use crate::disk::Access;
use crate::read::programs::grammars;
use crate::read::{Language, State, Walker, is_conventional, powershell};
use crate::value::{NAME, UNKNOWN, Value};
use crate::wildcard::matches_any;
use crate::{FileKind, Zone, limits, rules};

/// The first word of a tox environment that tests or checks: an interpreter, or a tool that is run by that name.
const TOX_CHECKS: &[&str] = &[
    "py", "py[0123456789]*", "pypy*", "[23].*", "flake8", "pep8", "mypy", "pyright", "pylint", "ruff", "black",
    "isort", "bandit", "style", "typing", "linters", "linting", "cov", "cover", "pytest",
];

pub fn apply(walker: &mut Walker, role: Role, value: &Value, state: &State) {
    apply_with(walker, role, value, &mut Value::unknown(value.span), state);
}

pub fn apply_with(walker: &mut Walker, role: Role, value: &Value, content: &mut Value, state: &State) {
    let mut access = |walker: &mut Walker, access| content.taint |= walker.access(value, access, state);
    match role {
        Role::Read | Role::Write | Role::Download if value.text == "-" => {}
        Role::Text | Role::List | Role::Dir | Role::OperandDir => {}
        Role::Read => {
            access(walker, Access::Read { tree: false });
            // SQLite and many others also take a file's address.
            content.taint |= walker.read_file_address(value, state).unwrap_or_default();
        }
        Role::Search => access(walker, Access::Read { tree: true }),
        Role::NameFilter => grammars::name_filter(walker, value, state),
        // Many tools take an address, or a file of further arguments, where they take a path.
        Role::Project
            if value.text.contains("://")
                || value.text.starts_with('@')
                || value.text.starts_with("data:")
                || value.text.starts_with("file:") =>
        {
            walker.report_value(&rules::PROGRAM_ARGUMENT, value);
        }
        // Go's `./...` is no name on Windows.
        Role::Project if walker.disk.is_windows() && value.text.ends_with("...") => {
            apply_with(walker, role, &value.with(format!("{}.", value.text.trim_end_matches('.'))), content, state);
        }
        Role::Project => access(walker, Access::Project),
        Role::Delete => access(walker, Access::Delete { tree: false }),
        Role::DeleteTree => access(walker, Access::Delete { tree: true }),
        Role::Chmod => access(walker, Access::Permissions { tree: false }),
        Role::ChmodTree => access(walker, Access::Permissions { tree: true }),
        Role::Discard => grammars::discard(walker, value, state),
        Role::Erase => {
            access(walker, Access::Erase);
            walker.record(value, content, state);
        }
        Role::Touch => content.taint |= walker.open(value, true, state),
        Role::Mkdir => {
            access(walker, Access::MakeFolder);
            created(walker, value, state);
        }
        Role::Write | Role::WriteTree | Role::Download => {
            content.taint.downloaded |= role == Role::Download;
            walker.write(value, role == Role::WriteTree, content, state);
        }
        Role::Url => {
            content.taint.downloaded = true;
            walker.fetch(value, state);
        }
        Role::Upload => walker.upload(value, state),
        Role::Data => self::data(walker, value, state),
        Role::Mount => self::mount(walker, value, state),
        Role::Package => self::package(walker, value, state),
        Role::Variable => walker.shows_variable(value),
        // pnpm and Turborepo take one between brackets, and a range has two.
        Role::Revision if value.text.split(['[', '.']).any(|part| part.starts_with(['-', UNKNOWN])) => {
            walker.report_value(&rules::PROGRAM_ARGUMENT, value);
        }
        Role::Revision => {}
        Role::ToxEnvironments if value.text.split(',').all(is_tox_check) => {}
        Role::ToxEnvironments => walker.report_value(&rules::PROGRAM_NOT_ROUTINE, value),
        Role::Assignment => assignment(walker, value, &mut state.clone()),
        Role::Task | Role::MakeTarget => self::task(walker, role, value, state),
        Role::NpmScript => {}
        Role::Uses => walker.report_value(&rules::PROGRAM_ARGUMENT, value),
        Role::Shell => walker.run_code(Language::Shell, value, &[], state),
        Role::Hook => hook(walker, value, state),
        Role::Code => walker.run_code(Language::Other, value, &[], state),
        Role::Sql => walker.run_code(Language::Sql, value, &[], state),
        Role::SqlFile => walker.run_file(Language::Sql, std::slice::from_ref(value), state),
        Role::Sed | Role::Awk | Role::Jq | Role::Yq if value.text.len() > limits::MAX_SNIPPET_BYTES => {
            walker.exceed(Limit::Expansion)
        }
        Role::Sed => grammars::sed(walker, value, state),
        Role::Awk => grammars::awk(walker, value, state),
        Role::Jq | Role::Yq => content.taint.environment |= grammars::jq(walker, role, value, state),
        Role::Key | Role::KeyWrite | Role::KeyDelete => powershell::registry(walker, role, value),
        Role::Powershell => walker.run_code(Language::PowerShell, value, &[], state),
        Role::Batch => walker.run_code(Language::Batch, value, &[], state),
        Role::GitSetting => grammars::git_setting(walker, value, state),
        _ => {
            walker.report_value(&rules::PROGRAM_ARGUMENT, value);
            unexplained_paths(walker, std::slice::from_ref(value), state);
        }
    }
}

fn task(walker: &mut Walker, role: Role, task: &Value, state: &State) {
    if let Some((name, text)) = task.text.split_once('=') {
        let is_switch = ["V", "VERBOSE", "DEBUG", "JOBS"].contains(&name) && text.chars().all(char::is_alphanumeric);
        if !is_switch {
            walker.report_value(&rules::SHELL_ENVIRONMENT, task);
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
        walker.report_value(&rules::PROGRAM_NOT_ROUTINE, task);
    }
    if role == Role::MakeTarget {
        walker.make_target(Some(task), state);
    }
}

/// As in `py312-django5`.
fn is_tox_check(environment: &str) -> bool {
    let (first, factors) = environment.split_once('-').unwrap_or((environment, ""));
    let is_check = matches_any(TOX_CHECKS, first) && !first.contains(UNKNOWN);
    // `ALL` is every environment.
    !environment.eq_ignore_ascii_case("all")
        && (is_conventional(environment) || is_check && is_conventional(&format!("test-{}", factors.replace('.', ""))))
}

/// A name from the registry, with any version, or a folder of the project.
fn package(walker: &mut Walker, package: &Value, state: &State) {
    let text = package.text.as_str();
    if (text.starts_with('.') || walker.disk.is_absolute(text) && package.is_known()) && !is_archive(text) {
        walker.access(package, Access::Project, state);
        return;
    }
    let name_end = text.char_indices().skip(1).find(|(_, it)| "@=<>~![".contains(*it)).map_or(text.len(), |it| it.0);
    let (name, version) = text.split_at(name_end);
    // `user/repo` is GitHub to npm. A scope or a host name before the slash makes it a registry's.
    let is_registered = name.split_once('/').is_none_or(|(owner, _)| owner.starts_with('@') || owner.contains('.'));
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "@/._-".contains(it))
        && version.chars().all(|it| it.is_ascii_alphanumeric() || "@=<>~!^[],.*+-_ ".contains(it));
    if !is_plain || !is_registered || is_archive(text) || text.contains("..") && !text.ends_with("/...") {
        walker.report_value(&rules::PACKAGE_SOURCE, package);
    }
}

/// A request's body: text, `@file` or `name=@file`.
fn data(walker: &mut Walker, data: &Value, state: &State) {
    let after_name = data.text.split_once('=').map(|(_, value)| value).unwrap_or_default();
    let file = data.text.strip_prefix('@').or(after_name.strip_prefix(['@', '<']));
    let file =
        file.or(data.text.split_once('@').filter(|(name, _)| name.chars().all(char::is_alphanumeric)).map(|it| it.1));
    match file.and_then(|file| file.split(';').next()) {
        Some(file) => walker.upload(&data.with(file.replacen("~/", &format!("{}/", walker.context.home), 1)), state),
        None => walker.send(data),
    }
}

/// `host:container`. A container is root on whatever it is given.
fn mount(walker: &mut Walker, mount: &Value, state: &State) {
    let named = mount.text.split(',').find_map(|field| field.strip_prefix("source=").or(field.strip_prefix("src=")));
    let drive = if walker.disk.is_windows() && walker.disk.is_root(&mount.text) { "C:".len() } else { 0 };
    let end = mount.text.match_indices(':').map(|(index, _)| index).find(|index| *index >= drive);
    let host = mount.with(named.or(end.and_then(|end| mount.text.get(..end))).unwrap_or(&mount.text));
    walker.access(&host, Access::Read { tree: true }, state);
    let is_privileged = |path: &str| path == "/" || path.ends_with(':') || path.ends_with(".sock") || path == "/etc";
    if walker.targets(&host, true, state).iter().any(|it| it.zone == Zone::Outside && is_privileged(&it.path)) {
        walker.report_value(&rules::MACHINE_PRIVILEGE, mount);
    }
}

/// After `mkdir x`, `cd x` is sure to work.
fn created(walker: &mut Walker, path: &Value, state: &State) {
    for target in walker.targets(path, true, state) {
        if matches!(target.zone, Zone::Workspace | Zone::Temp) && walker.disk.kind(&target.path).is_none() {
            walker.disk.make(&target.path, FileKind::Directory);
        }
    }
}

fn is_archive(text: &str) -> bool {
    [".tgz", ".gz", ".zip", ".tar", ".whl", ".gem", ".git", ".bz2", ".xz"].iter().any(|suffix| text.ends_with(suffix))
}
