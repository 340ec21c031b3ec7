//! The bounds within which a command runs: what is opened to it, what stays read-only, and what is hidden.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use warrant_authority::{Cause, Narrowing, wording};
use warrant_confine::{Bounds, Hidden, Runner};
use warrant_policy::bounds::{Credential, Places, Writable};
use warrant_policy::{Action, Context, Reason};

use super::execution::Execution;
use super::reader::CallReader;
use crate::{Engine, ExecutionId, Session};

/// Each is a mount, and a command line has room for only so many.
const MAX_PROTECTED_PATHS: usize = 500;
/// Python's `multiprocessing` needs it. bwrap gives each call one of its own.
const SHARED_MEMORY: &str = "/dev/shm";

/// How a command that was in the sandbox ended, as far as its result shows.
#[derive(Clone, Copy, Debug)]
pub struct Ending<'a> {
    pub output: &'a str,
    pub has_failed: bool,
}

/// What an automatic approval of an escalation would give.
#[derive(Debug)]
pub(crate) struct Offer {
    pub narrowing: Narrowing,
    pub places: Vec<Writable>,
    /// Says what only the person can open.
    pub obstacle: Option<Reason>,
}

impl Engine {
    /// `is_held` says that the host will ask for this call's bounds before it starts it.
    pub(crate) fn offer(&self, id: ExecutionId, is_held: bool) -> Offer {
        let plain = |narrowing| Offer { narrowing, places: Vec::new(), obstacle: None };
        let Some(Execution { call, reading, .. }) = self.executions.get(&id) else {
            return plain(Narrowing::Impossible);
        };
        let (sandbox, is_shell) = (&self.reader.sandbox, call.command().is_some());
        let is_to_full_access = call.escalation.as_ref().is_some_and(|it| it.is_to_full_access);
        if !self.reader.settings.narrow_escalations || !is_to_full_access {
            return plain(Narrowing::NotNeeded);
        }
        let takes_no_bounds = !is_shell && !matches!(call.decoded.action, Action::Files(_));
        if reading.assessment.needs.full_access || takes_no_bounds && sandbox.runner.is_some() {
            return plain(Narrowing::Refused(Cause::FullAccess));
        }
        if sandbox.runner.is_none() || is_shell && !is_held {
            return plain(Narrowing::Impossible);
        }
        let others = self.executions.iter().filter(|(other, _)| **other != id);
        let running = others.flat_map(|(_, other)| other.opened.iter().flatten().map(|place| place.path.as_str()));
        let unsettled: Vec<_> = running.chain(sandbox.open_to_jobs.iter().map(|(_, folder)| folder.as_str())).collect();
        match self.reader.places(&reading.context).writable(&call.decoded, &reading.assessment, &unsettled) {
            Ok(places) if is_shell => Offer { places, ..plain(Narrowing::Possible) },
            Ok(_) => plain(Narrowing::NotNeeded),
            Err(reason) => Offer { obstacle: Some(reason), ..plain(Narrowing::Refused(Cause::GuardedPlace)) },
        }
    }

    /// For a command that is about to start. It makes the places that are missing, as a runner cannot open those.
    pub fn bounds(&mut self, id: ExecutionId) -> Option<Bounds> {
        self.contain(|engine| {
            let execution = engine.executions.get(&id)?;
            let opened = execution.opened.iter().flatten().filter(|place| make(place));
            let bounds = engine.reader.bounds(execution, opened.map(|place| place.path.clone()).collect());
            if execution.call.is_background && execution.reading.assessment.needs.runs_code() {
                let folders = bounds.writable.iter().map(|folder| (execution.session.clone(), folder.clone()));
                engine.reader.sandbox.open_to_jobs.extend(folders.collect::<Vec<_>>());
            }
            Some(bounds)
        })?
    }

    /// For a process that may run anything later, as a persistent shell does. A change to a protected path that the
    /// person approves must still work there, so only the hooks are read-only.
    pub fn standing_bounds(&self, workspace: &str) -> Bounds {
        let reader = &self.reader;
        let context = Context {
            dsh_home: Some(reader.folders.dsh_home.clone()),
            ..Context::new(reader.host, workspace, &reader.folders.home)
        };
        let places = reader.places(&context);
        let sight = places.sight(&places.credentials(), &reader.sandbox.settings.visible_credentials, None);
        Bounds { read_only: reader.hooks(&places, &[]), hidden: for_runner(sight.hidden), ..Bounds::default() }
    }

    /// The paths that a file tool's search must leave out, from the folder that it searches.
    pub fn hidden_from_search(&self, id: ExecutionId, session: &Session) -> Vec<String> {
        let Some(execution) = self.executions.get(&id).filter(|_| !session.full_access) else { return Vec::new() };
        let places = self.reader.places(&execution.reading.context);
        let sight = self.reader.sight(&places, &execution.call, &execution.reading, execution.is_approved);
        places.hidden_from_search(&execution.call.decoded, &sight.hidden)
    }

    /// What the model must know of the bounds that a command ran in, to make sense of its result.
    pub fn bounds_note(&self, id: ExecutionId, ending: Ending, session: &Session) -> Option<String> {
        let (execution, reader) = (self.executions.get(&id)?, &self.reader);
        let (command, runner) = (execution.call.command()?, reader.sandbox.runner.as_ref()?);
        if session.full_access || !execution.is_in_sandbox() {
            return None;
        }
        let places = reader.places(&execution.reading.context);
        let is_met = |name: &str| command.contains(name) || ending.has_failed && ending.output.contains(name);
        let mut notes = Vec::new();

        let sight = reader.sight(&places, &execution.call, &execution.reading, execution.is_approved);
        let is_open_ended = ending.has_failed || execution.call.is_background;
        if let Some((_, owner)) = sight.withheld.first().filter(|_| runner.can_hide() && is_open_ended) {
            let is_persistent = execution.call.start == warrant_authority::Start::PersistentShell;
            notes.push(wording::of_withheld(owner, &names_of(sight.withheld.iter().map(|(it, _)| it)), is_persistent));
        } else if runner.can_hide() {
            let met = names_of(sight.hidden.iter().filter(|it| is_met(it.name.trim_start_matches("~/"))));
            notes.extend((!met.is_empty()).then(|| wording::of_hidden(&met)));
        }
        if ending.has_failed {
            let workspace = Path::new(&execution.reading.context.workspace);
            let read_only = reader.read_only(&places, execution, &[]).into_iter();
            let relative =
                read_only.filter_map(|path| Some(Path::new(&path).strip_prefix(workspace).ok()?.to_str()?.to_owned()));
            let met: Vec<_> = relative.filter(|path| ending.output.contains(path.as_str())).collect();
            notes.extend((!met.is_empty()).then(|| wording::of_read_only(&met)));
        }
        notes.extend(runner.can_keep_read_only().then(|| execution.scope_note(ending.output)).flatten());
        if let Some(opened) = execution.opened.as_ref().filter(|_| is_open_ended) {
            notes.push(wording::after_narrowing(
                &opened.iter().map(|it| places.abbreviate(&it.path)).collect::<Vec<_>>(),
            ));
        }
        (!notes.is_empty()).then(|| notes.join("\n"))
    }
}

impl CallReader {
    fn bounds(&self, execution: &Execution, mut writable: Vec<String>) -> Bounds {
        let places = self.places(&execution.reading.context);
        let mut read_only = self.read_only(&places, execution, &writable);
        read_only.extend(self.keeps_read_only().then(|| execution.outside_scope()).into_iter().flatten());
        let lacks_memory = execution.opened.is_some() && matches!(self.sandbox.runner, Some(Runner::Landlock(_)));
        writable.extend((lacks_memory && self.machine.is_directory(SHARED_MEMORY)).then(|| SHARED_MEMORY.to_owned()));
        // Afresh, as a card may have waited since the survey.
        let call = Some((&execution.reading.assessment, execution.is_approved));
        let sight = places.sight(&places.credentials(), &self.sandbox.settings.visible_credentials, call);
        let kept_in_temp = if execution.opened.is_some() { self.needed_in_temp() } else { Vec::new() };
        Bounds { writable, kept_in_temp, read_only, hidden: for_runner(sight.hidden) }
    }

    /// `/tmp` is not opened if it holds the home folder or programs. A call must still find those, and the ssh agent.
    fn needed_in_temp(&self) -> Vec<String> {
        let variable = |name| self.sandbox.environment.variables.get(name).into_iter().flat_map(|it| it.split(':'));
        let needed = variable("PATH").chain(variable("SSH_AUTH_SOCK")).chain([self.folders.home.as_str()]);
        let tops = needed.filter_map(|path| Some(format!("/tmp/{}", path.strip_prefix("/tmp/")?.split('/').next()?)));
        let is_real = |top: &String| Path::new(top).canonicalize().is_ok_and(|real| real == Path::new(top));
        tops.filter(is_real).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn read_only(&self, places: &Places, execution: &Execution, opened: &[String]) -> Vec<String> {
        let (context, assessment) = (&execution.reading.context, &execution.reading.assessment);
        let mut paths = self.hooks(places, opened);
        let may_change_protected = execution.is_approved && assessment.changes_protected_path().is_some();
        if let Some(protection) =
            context.protection.as_ref().filter(|_| self.keeps_read_only() && !may_change_protected)
        {
            let matched = execution.reading.survey.protected.iter().map(String::as_str);
            let protected = protection.whole_paths().chain(matched).take(MAX_PROTECTED_PATHS);
            let real = protected.filter_map(|path| Path::new(&context.workspace).join(path).canonicalize().ok());
            paths.extend(real.filter_map(|path| path.into_os_string().into_string().ok()));
        }
        paths.retain(|path| !(execution.is_approved && Places::is_changed_by(path, assessment)));
        paths
    }

    /// A repository with no such folder gets one, or a command could make it.
    fn hooks(&self, places: &Places, opened: &[String]) -> Vec<String> {
        let mut hooks = if self.keeps_read_only() { places.hooks(opened) } else { Vec::new() };
        hooks.retain(|folder| Path::new(folder).is_dir() || fs::create_dir(folder).is_ok());
        hooks
    }

    fn keeps_read_only(&self) -> bool {
        self.sandbox.runner.as_ref().is_some_and(Runner::can_keep_read_only)
    }
}

/// False if it cannot be made, or a link has come into its path since it was approved.
fn make(place: &Writable) -> bool {
    let path = Path::new(&place.path);
    let is_real = |path: &Path| {
        path.canonicalize()
            .is_ok_and(|real| real == path || cfg!(target_os = "macos") && real.as_os_str().eq_ignore_ascii_case(path))
    };
    if !path.ancestors().find(|it| it.symlink_metadata().is_ok()).is_some_and(is_real) {
        return false;
    }
    let folder = if place.is_folder { Some(path) } else { path.parent() };
    path.exists()
        || folder.is_some_and(|it| fs::create_dir_all(it).is_ok())
            && (place.is_folder || fs::File::create_new(path).is_ok())
}

fn for_runner(hidden: Vec<Credential>) -> Vec<Hidden> {
    hidden.into_iter().map(|Credential { path, is_folder, .. }| Hidden { path, is_folder }).collect()
}

fn names_of<'c>(credentials: impl Iterator<Item = &'c Credential>) -> Vec<String> {
    let names: BTreeSet<_> = credentials.map(|credential| credential.name.clone()).collect();
    names.into_iter().collect()
}
