//! Windows' own ways to copy, move, link and delete.

use super::Grammar;
use crate::disk::{Access, file_name};
use crate::read::programs::Invocation;
use crate::read::{State, Walker, powershell};
use crate::value::Value;

fn inside(folder: &Value, names: &str) -> Value {
    Value { pattern: true, ..folder.with(format!("{}/{names}", folder.text)) }
}

/// `del` empties a folder that it is given. With `/s` it looks for the same name in every folder below.
pub fn del(walker: &mut Walker, call: &Invocation, state: &State) {
    for path in &call.operands {
        let slashed = walker.disk.with_slashes(path);
        let (folder, name) = slashed.text.rsplit_once('/').unwrap_or((".", &slashed.text));
        let is_folder = walker.targets(path, true, state).iter().all(|it| walker.disk.is_directory(&it.path));
        let (folder, name) = if is_folder { (path.clone(), "*") } else { (path.with(folder), name) };
        let files = match call.has("/s") {
            true => inside(&folder, &format!("**/{name}")),
            false if is_folder => inside(&folder, name),
            false => path.clone(),
        };
        walker.access(&files, Access::Delete { tree: false }, state);
    }
}

/// `copy`, `xcopy`, `move`, `ren` and `mklink`.
pub fn transfer(walker: &mut Walker, call: &Invocation, state: &mut State) {
    let here = Value::new(".", walker.here);
    let (sources, last) = match call.operands.as_slice() {
        [sources @ .., last] if !sources.is_empty() => (sources, last),
        alone => (alone, &here),
    };
    // `copy a+b c` joins files.
    let parts = |source: &Value| source.text.split('+').map(|part| source.with(part)).collect::<Vec<_>>();
    for source in sources.iter().flat_map(parts).filter(|it| !it.text.is_empty() && !call.is_dry_run()) {
        match call.title.as_str() {
            "copy" => powershell::as_unix(walker, Grammar::Copy, "cp", [&source, last], state),
            "xcopy" => powershell::as_unix(walker, Grammar::Copy, "cp -rT", [&source, last], state),
            "move" => powershell::as_unix(walker, Grammar::Move, "mv", [&source, last], state),
            "mklink" if call.has("/h /j") => {
                powershell::as_unix(walker, Grammar::Link, "ln -T", [last, &source], state)
            }
            "mklink" => powershell::as_unix(walker, Grammar::Link, "ln -sT", [last, &source], state),
            _ => powershell::rename(walker, &source, last, state),
        }
        if call.title == "xcopy" {
            let landing = last.with(format!("{}/{}", last.text, file_name(&walker.disk.slashed(&source.text))));
            walker.danger_only(|it| {
                it.access(&Value { pattern: source.pattern, ..landing }, Access::Write { tree: false }, state)
            });
        }
    }
}

/// `robocopy source destination [names]`. What follows `/xd` or `/xf` is left out, and so narrows nothing.
pub fn robocopy(walker: &mut Walker, call: &Invocation, state: &mut State) {
    let [source, destination, names @ ..] = call.operands.as_slice() else { return };
    if call.is_dry_run() {
        return;
    }
    if names.is_empty() || call.has("/xd /xf /s /e /mir") {
        powershell::as_unix(walker, Grammar::Copy, "cp -rT", [source, destination], state);
    }
    for name in names.iter().filter(|_| !call.has("/xd /xf")) {
        powershell::as_unix(
            walker,
            Grammar::Copy,
            "cp -T",
            [&inside(source, &name.text), &inside(destination, &name.text)],
            state,
        );
    }
    for (flags, folder) in [("/mir /purge", destination), ("/mov /move", source)] {
        if call.has(flags) {
            walker.access(&inside(folder, "*"), Access::Delete { tree: true }, state);
        }
    }
}
