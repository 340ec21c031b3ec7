//! The places that an automatic approval opens.

use super::{Places, plain};
use crate::disk::{Disk, HOME_GIT, HOME_STARTUP, Reach, below, file_name, fixed_part, lineage, reach};
use crate::{Assessment, Effect, EffectKind, Extent, FileKind, Reason, ToolCall, Zone, rules};

/// A real path. It may not exist yet.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Writable {
    pub path: String,
    pub is_folder: bool,
}

impl Places<'_> {
    /// What the call needs to write outside its workspace. The error says what only a person may open.
    ///
    /// `unsettled` are the folders that running code can write in, and so could put a link in.
    pub fn writable(
        &self,
        call: &ToolCall,
        assessment: &Assessment,
        unsettled: &[&str],
    ) -> Result<Vec<Writable>, Reason> {
        let needs = &assessment.needs;
        if let Some(typed) = &needs.unresolved {
            return Err(Reason::of(&rules::SANDBOX_GUARDED, typed.clone()));
        }
        let mut opening = Opening::new(self, unsettled);
        // bwrap gives each call a `/tmp` of its own, without the sockets of the real one, and no runner heeds `$TMPDIR`.
        for temp in ["/tmp"].into_iter().chain(self.roots.temp.first().map(String::as_str)) {
            _ = opening.open(&opening.disk.real(temp), true);
        }
        // The user's own word needs no check.
        for path in assessment.rules.writable().filter_map(|path| self.spelled(path, &[])) {
            opening.add(&opening.disk.real(&path), true);
        }
        needs.named.iter().try_for_each(|folder| opening.open(folder, true))?;
        for used in self.toolchains(needs) {
            let spelled = |paths: &'static [&str]| paths.iter().filter_map(|path| self.spelled(path, &used.variables));
            spelled(used.toolchain.folders).try_for_each(|path| opening.cache(&path, true))?;
            spelled(used.toolchain.files).try_for_each(|path| opening.cache(&path, false))?;
        }
        if needs.toolchains.iter().any(|used| used.toolchain.name == "git") {
            opening.repository(!needs.runs_code());
        }
        assessment.effects.iter().try_for_each(|effect| opening.effect(effect, call, assessment))?;
        Ok(opening.finish())
    }
}

struct Opening<'a> {
    places: &'a Places<'a>,
    disk: Disk<'a>,
    unsettled: &'a [&'a str],
    /// Where the credentials and start-up files really are, which a link may put anywhere.
    guarded: Vec<String>,
    on_path: Vec<String>,
    opened: Vec<Writable>,
}

impl<'a> Opening<'a> {
    fn new(places: &'a Places<'a>, unsettled: &'a [&'a str]) -> Self {
        let disk = places.disk();
        let startup = HOME_STARTUP.iter().chain(HOME_GIT).flat_map(|place| places.existing(&disk.roots.home, place));
        let mut guarded: Vec<_> = startup.map(|path| disk.real(&path)).collect();
        guarded.extend(places.credentials().into_iter().map(|credential| credential.path));
        guarded.push(disk.roots.dsh_home.clone());
        let listed = places.environment.variables.get("PATH").into_iter().flat_map(|path| path.split(':'));
        let on_path = listed.filter(|folder| folder.starts_with('/')).map(|folder| disk.real(folder)).collect();
        Self { places, disk, unsettled, guarded, on_path, opened: Vec::new() }
    }

    fn add(&mut self, path: &str, is_folder: bool) {
        if !self.is_open(path) {
            let is_folder = self.disk.kind(path).map_or(is_folder, |kind| kind == FileKind::Directory);
            self.opened.push(Writable { path: path.to_owned(), is_folder });
        }
    }

    fn is_open(&self, path: &str) -> bool {
        let mut open = self.opened.iter().map(|place| &place.path).chain([&self.disk.roots.workspace]);
        open.any(|place| below(path, place).is_some())
    }

    fn open(&mut self, path: &str, is_folder: bool) -> Result<(), Reason> {
        if !self.is_open(path) && self.is_guarded(path, is_folder) {
            return Err(Reason::of(&rules::SANDBOX_GUARDED, self.disk.abbreviate(path)));
        }
        self.add(path, is_folder);
        Ok(())
    }

    fn is_guarded(&self, path: &str, is_folder: bool) -> bool {
        let (disk, home) = (&self.disk, &self.disk.roots.home);
        let target = plain(path);
        // Windows keeps start-up files in `Documents`, and no call is narrowed there.
        let is_documents =
            ["documents", "onedrive"].iter().any(|it| target.reach(&format!("{home}/{it}")) == Reach::Inside);
        let is_file = disk.kind(path).map_or(!is_folder, |kind| kind != FileKind::Directory);
        let is_a_program = |folder: &String| is_file && parent(path).eq_ignore_ascii_case(folder);
        let holds = |place: &String| reach(place, false, path) == Reach::Inside;
        holds(home)
            || target.is_system()
            || target.may_reach("/dev")
            || target.has_credential_name()
            || disk.credentials(&target) != Reach::Apart
            || disk.git_startup(&target) != Reach::Apart
            || disk.startup(&target) >= if is_documents { Reach::Inside } else { Reach::Holds }
            || self.guarded.iter().any(|place| target.may_reach(place))
            || self.on_path.iter().any(|folder| holds(folder) || is_a_program(folder))
            || self.unsettled.iter().any(|folder| below(path, folder).is_some_and(|rest| !rest.is_empty()))
    }

    fn cache(&mut self, spelled: &str, is_folder: bool) -> Result<(), Reason> {
        // The agent could make it a link to anywhere. It is writable as it is.
        if lineage(spelled).any(|folder| below(&self.disk.real(folder), &self.disk.roots.workspace).is_some()) {
            return Ok(());
        }
        let path = self.disk.real(spelled);
        let Err(refusal) = self.open(&path, is_folder) else { return Ok(()) };
        // When `npx` has started the host, `~/.npm` holds a folder of the PATH.
        let is_folder = |child: &String| self.disk.kind(child) == Some(FileKind::Directory);
        let mut parts = self.places.children(&path, "*");
        parts.retain(|child| is_folder(child) && !self.is_guarded(child, true));
        if parts.is_empty() || below(&self.disk.roots.home, &path).is_some() || !self.holds_programs(&path) {
            return Err(refusal);
        }
        parts.iter().try_for_each(|part| self.open(part, true))
    }

    fn holds_programs(&self, folder: &str) -> bool {
        self.on_path.iter().any(|programs| below(programs, folder).is_some_and(|rest| !rest.is_empty()))
    }

    /// The workspace's own repository, where that lies above it or belongs to another worktree.
    fn repository(&mut self, with_its_files: bool) {
        let Some(root) = self.disk.repository(Some(&self.disk.roots.workspace)) else { return };
        // A checkout that could change only the workspace would stop half way.
        if with_its_files {
            _ = self.open(&root, true);
        }
        if let Some(folder) =
            self.places.git_folder(&root).filter(|it| !self.is_guarded(&format!("{it}/objects"), true))
        {
            self.add(&folder, true);
        }
    }

    fn effect(&mut self, effect: &Effect, call: &ToolCall, assessment: &Assessment) -> Result<(), Reason> {
        let path = if effect.extent == Some(Extent::Pattern) {
            &fixed_part(&effect.target.replace('…', "*")).to_owned()
        } else {
            &effect.target
        };
        let changes = matches!(effect.kind, EffectKind::Write | EffectKind::Delete | EffectKind::Permissions);
        if !changes || !matches!(effect.zone, Some(Zone::Outside | Zone::Temp)) || self.is_open(path) {
            return Ok(());
        }
        let kind = self.disk.kind(path);
        let keeps_name = effect.kind != EffectKind::Delete || effect.extent == Some(Extent::Pattern);
        if kind == Some(FileKind::Directory) && keeps_name {
            return self.open(path, true);
        }
        if self.is_guarded(path, false) {
            return self.open(path, false);
        }
        // A file tool writes that one file, wherever it is let in.
        let Some(command) = call.command() else { return Ok(()) };
        let folder = lineage(parent(path)).find(|it| self.disk.kind(it).is_some()).unwrap_or("/");
        let is_in_place = assessment.needs.written_in_place.contains(path);
        // A new file must be made beforehand to be opened alone, which a test for it, as in `[ -e x ]`, would notice.
        let can_be_made = is_in_place && folder == parent(path) && command.matches(file_name(path)).count() <= 1;
        let can_stand_alone = keeps_name && (kind.is_some() || can_be_made);
        let is_enough = is_in_place && (kind.is_some() || assessment.needs.runs_code());
        if can_stand_alone && (is_enough || self.is_guarded(folder, true)) {
            self.open(path, false)
        } else {
            self.open(folder, true)
        }
    }

    fn finish(mut self) -> Vec<Writable> {
        self.opened.sort();
        let is_covered =
            |place: &Writable| self.opened.iter().any(|it| it != place && below(&place.path, &it.path).is_some());
        self.opened.iter().filter(|place| !is_covered(place)).cloned().collect()
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
