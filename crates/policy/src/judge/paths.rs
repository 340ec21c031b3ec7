//! The built-in rules on paths: what one access to one path breaks.

use crate::disk::{Access, Disk, Reach, Shown, Target, below, components, file_name, is_disposable, reach};
use crate::rules::{self, BuiltinRule};
use crate::wildcard::{matches_any, matches_everything};
use crate::{FileKind, Zone};

const GIT_LEFTOVERS: &[&str] = &["*.lock", "*_msg", "*_editmsg", "*.swp"];

const FILE_NAMES: &[&str] =
    &["*.json", "*.lock", "*.yaml", "*.yml", "*.toml", "*.txt", "*.md", "*.csv", "*.zip", "*.tgz", "*.gz"];

/// The rules that the access breaks. None means that it is routine.
pub fn broken_by(
    disk: &Disk,
    target: &Target,
    access: Access,
    appends: bool,
) -> impl Iterator<Item = &'static BuiltinRule> + use<> {
    let rule = match access {
        Access::Read { tree } => read(disk, target, tree),
        Access::Write { tree } => write(disk, target, tree),
        Access::Enter | Access::MakeFolder => write(disk, target, false),
        Access::Erase if matches!(target.zone, Zone::Workspace | Zone::Temp) && !target.pattern => {
            write(disk, target, false).or(Some(&rules::PROGRAM_NOT_ROUTINE).filter(|_| target.reaches_git_folder()))
        }
        Access::Erase if target.is_device() => Some(&rules::MACHINE_DISK),
        Access::Erase => delete(disk, target, false),
        Access::Delete { tree } => delete(disk, target, tree),
        Access::Discard if is_whole_workspace(disk, target) => Some(&rules::GIT_DISCARD),
        Access::Discard => Some(&rules::GIT_DISCARD_FILES),
        Access::Permissions { tree } => permissions(disk, target, tree),
        // Tools quote what they cannot parse.
        Access::Project if target.has_credential_name() || disk.is_credential(target) => Some(&rules::CREDENTIAL_READ),
        Access::Project => match target.zone {
            Zone::Workspace if !disk.taint(&target.path).downloaded => None,
            Zone::Workspace => Some(&rules::CODE_UNREAD),
            Zone::Unknown => Some(&rules::PATH_UNKNOWN),
            _ => Some(&rules::CODE_ELSEWHERE),
        },
    };
    let replaces = matches!(access, Access::Write { .. } | Access::Erase | Access::Delete { .. }) && !appends;
    let rule = rule.or_else(|| (replaces && loses_data(disk, target)).then_some(&rules::DELETE_DATA));
    let needed = match access {
        Access::Read { .. } | Access::Project | Access::Discard => None,
        Access::Delete { tree: true } | Access::Permissions { tree: true } => Some(Reach::Holds),
        _ => Some(Reach::Inside),
    };
    let is_ours = |needed| !disk.remote && disk.roots.own_files.iter().any(|own| target.reach(own) >= needed);
    let is_projects = rule.is_some_and(|rule| rule.id == rules::STARTUP_DSH.id)
        && access != Access::MakeFolder
        && target.may_reach(&disk.roots.project_rules);
    rule.into_iter().chain((is_projects || needed.is_some_and(is_ours)).then_some(&rules::WARRANT_FILES))
}

fn read(disk: &Disk, target: &Target, tree: bool) -> Option<&'static BuiltinRule> {
    let keeps_secret = || disk.shown == Shown::Nothing || disk.shown == Shown::Names && target.is_environment_file();
    match disk.rule_against_reading(target, tree) {
        // Enough yes-or-no answers spell a secret out, so this is still not routine.
        Some(rule) if rule.id == rules::CREDENTIAL_READ.id && keeps_secret() => Some(&rules::CREDENTIAL_NEARBY),
        None if disk.shown != Shown::Nothing && target.may_hold_secrets() => Some(&rules::CREDENTIAL_NEARBY),
        rule => rule,
    }
}

fn loses_data(disk: &Disk, target: &Target) -> bool {
    target.zone == Zone::Workspace && target.is_irreplaceable() && !disk.is_scratch(target)
}

/// What a change means wherever it is made, from `needed` closeness up.
fn sensitive(disk: &Disk, target: &Target, needed: Reach) -> Option<&'static BuiltinRule> {
    if disk.is_dsh_configuration(target) {
        Some(&rules::STARTUP_DSH)
    } else if disk.startup(target) >= needed || target.is_agent_startup() {
        Some(&rules::STARTUP_FILE)
    } else if disk.git_startup(target) >= needed {
        Some(&rules::STARTUP_GIT)
    } else if disk.credentials(target) >= needed {
        Some(&rules::CREDENTIAL_CHANGE)
    } else {
        None
    }
}

fn write(disk: &Disk, target: &Target, tree: bool) -> Option<&'static BuiltinRule> {
    if let Some(rule) = sensitive(disk, target, Reach::Inside) {
        return Some(rule);
    }
    match target.zone {
        _ if target.is_device() => Some(&rules::MACHINE_DISK),
        _ if target.is_system() || tree && matches!(Disk::past_drive(&target.path), "" | "/") => {
            Some(&rules::WRITE_SYSTEM)
        }
        _ if tree && disk.git_startup(target) == Reach::Holds && target.reaches_git_folder() => {
            Some(&rules::STARTUP_GIT)
        }
        _ if target.reaches_git_folder() => Some(&rules::WRITE_GIT),
        Zone::Workspace => None,
        // A pattern or a whole tree in the temp folder can reach a home folder that lies there.
        Zone::Temp if !((tree || target.pattern) && target.reach(&disk.roots.home) != Reach::Apart) => None,
        Zone::Unknown => Some(&rules::PATH_UNKNOWN),
        _ => Some(&rules::WRITE_OUTSIDE),
    }
}

/// The workspace, a folder that holds it, or everything in it.
fn is_whole_workspace(disk: &Disk, target: &Target) -> bool {
    let depth = components(&disk.roots.workspace).count();
    let mut rest = components(&target.path).skip(depth);
    reach(&target.path, target.pattern, &disk.roots.workspace) != Reach::Apart
        && (target.zone == Zone::Workspace
            || !target.path.contains("/**")
            || matches_everything(file_name(&target.path)))
        && rest.all(|name| target.pattern && matches_everything(name))
}

/// A name that is not on the disk counts as a file if it looks like one, and the command has put nothing there.
fn is_single_file(disk: &Disk, path: &str) -> bool {
    match disk.kind(path) {
        Some(kind) => kind != FileKind::Directory,
        None => matches_any(FILE_NAMES, file_name(path)) && disk.changes(path).next().is_none(),
    }
}

fn delete(disk: &Disk, target: &Target, tree: bool) -> Option<&'static BuiltinRule> {
    let is_bulk = target.pattern || tree && !is_single_file(disk, &target.path);
    let holds_a_home = [&disk.roots.home, &disk.roots.dsh_home].iter().any(|home| match target.reach(home) {
        // A pattern in the temp folder can reach a home that lies there. The temp folder may also lie in the home.
        Reach::Inside => below(&target.path, home).map_or(target.zone == Zone::Temp, str::is_empty),
        Reach::Holds => !target.path.contains("/**") || matches_everything(file_name(&target.path)),
        Reach::Apart => false,
    });
    match target.zone {
        Zone::Unknown => Some(&rules::TARGET_UNKNOWN),
        Zone::Remote if ["/tmp/*", "/var/tmp/*"].iter().any(|it| target.reach(it) == Reach::Inside) => None,
        Zone::Outside | Zone::Remote => Some(&rules::DELETE_OUTSIDE),
        _ if is_whole_workspace(disk, target) => Some(&rules::DELETE_WORKSPACE),
        _ if holds_a_home || target.zone == Zone::Temp && disk.roots.temp.contains(&target.path) => {
            Some(&rules::DELETE_OUTSIDE)
        }
        Zone::Temp => {
            let is_all =
                |folder: &String| below(&target.path, folder).is_some_and(|it| components(it).all(matches_everything));
            let may_reach_work = target.pattern && target.reach(&disk.roots.workspace) != Reach::Apart;
            (may_reach_work || disk.roots.temp.iter().any(is_all)).then_some(&rules::DELETE_BULK)
        }
        Zone::Workspace if target.reaches_git_folder() => {
            let is_leftover = matches_any(GIT_LEFTOVERS, &file_name(&target.path).to_ascii_lowercase());
            Some(if is_leftover { &rules::WRITE_GIT } else { &rules::DELETE_GIT })
        }
        Zone::Workspace => {
            let is_disposable = below(&target.path, &disk.roots.workspace).is_some_and(is_disposable);
            sensitive(disk, target, if tree { Reach::Holds } else { Reach::Inside })
                .filter(|_| {
                    !target.path.contains("/**")
                        || target.reach(&disk.roots.home) == Reach::Inside && disk.roots.workspace == disk.roots.home
                })
                .or((is_bulk && !is_disposable).then_some(&rules::DELETE_BULK))
        }
    }
}

fn permissions(disk: &Disk, target: &Target, tree: bool) -> Option<&'static BuiltinRule> {
    let is_bulk = tree || target.path.contains("/**");
    match target.zone {
        Zone::Unknown if tree => Some(&rules::TARGET_UNKNOWN),
        Zone::Unknown => Some(&rules::PATH_UNKNOWN),
        Zone::Workspace | Zone::Temp if target.reach(&disk.roots.home) != Reach::Holds => {
            write(disk, target, false).or(is_bulk.then_some(&rules::PERMISSIONS_BULK))
        }
        _ if !is_bulk && below(&target.path, &disk.roots.home).is_some_and(|rest| !rest.is_empty()) => {
            sensitive(disk, target, Reach::Inside).or(Some(&rules::PERMISSIONS_BULK))
        }
        _ => Some(&rules::PERMISSIONS_SYSTEM),
    }
}
