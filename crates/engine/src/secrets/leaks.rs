//! Searches what a call would commit or send for the known secrets, and what it would write for their markers.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use warrant_policy::{Action, Assessment, EffectKind, Reason, Shipment, ToolCall};
use warrant_secrets::{Known, Secret};
use warrant_workspace::git::Repository;
use warrant_workspace::read_regular;

/// The host's event loop waits for these.
const GIT_PATIENCE: Duration = Duration::from_secs(1);
const MAX_FILES: usize = 5000;
const MAX_BYTES: usize = 64 << 20;

pub(crate) fn objections(call: &ToolCall, assessment: &Assessment, known: &Known) -> Vec<Reason> {
    if known.all().is_empty() {
        return Vec::new();
    }
    let has_effect = |kinds: &[EffectKind]| assessment.effects.iter().any(|effect| kinds.contains(&effect.kind));
    let texts = strings_in(&call.arguments);
    let mut reasons = Vec::new();

    let may_write = !call.action.is_harmless()
        && call.action != Action::Delegate
        && (!assessment.complete || assessment.effects.iter().any(|effect| effect.kind.may_change()));
    reasons.extend(texts.iter().find_map(|text| known.marker_in(text)).filter(|_| may_write).map(Reason::marker));

    let is_sent = has_effect(&[EffectKind::Network, EffectKind::Upload]) || call.action == Action::Unknown;
    if is_sent || !assessment.shipments.is_empty() {
        let secret = texts.iter().find_map(|text| Some(known.find(text.as_bytes()).first()?.1));
        reasons.extend(secret.map(|secret| Reason::leak(describe(secret, "the call itself"))));
    }
    let mut search = Search { known, files_left: MAX_FILES, bytes_left: MAX_BYTES };
    reasons.extend(assessment.shipments.iter().filter_map(|shipment| search.shipment(shipment).err()));
    reasons
}

fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(keys) => keys.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

fn describe(secret: &Secret, place: &str) -> String {
    format!("{} in {}", secret.name, if place.is_empty() { "a commit message" } else { place })
}

/// Each step fails with the reason against the call.
struct Search<'a> {
    known: &'a Known,
    files_left: usize,
    bytes_left: usize,
}

impl Search<'_> {
    fn shipment(&mut self, shipment: &Shipment) -> Result<(), Reason> {
        let (Shipment::Commit { folder, .. } | Shipment::Push { folder, .. } | Shipment::Files(folder)) = shipment;
        if let Shipment::Files(path) = shipment {
            return self.tree(Path::new(path));
        }
        let Some(found) = Path::new(folder).canonicalize().ok().and_then(|it| Repository::around(&it)) else {
            // The call makes the repository, so all that it adds is new.
            let Shipment::Commit { untracked_under, .. } = shipment else { return Ok(()) };
            return untracked_under.iter().try_for_each(|path| self.unignored(Path::new(folder), path));
        };
        let repository = Repository::at(found.root(), found.root()).within(GIT_PATIENCE);
        let mut leak = None;
        let on_line = &mut |file: &str, line: &[u8]| {
            if leak.is_none() {
                leak = self.known.find(line).first().map(|(_, secret)| Reason::leak(describe(secret, file)));
            }
        };
        let searched = match shipment {
            Shipment::Push { revisions, .. } => repository.unpushed_lines(revisions, on_line),
            _ => repository.staged_lines(on_line),
        };
        leak.map_or(searched.map_err(unchecked), Err)?;

        let Shipment::Commit { changed_under, untracked_under, .. } = shipment else { return Ok(()) };
        let root = repository.root();
        let touched = if changed_under.is_empty() { Vec::new() } else { repository.touched().map_err(unchecked)? };
        let new = if untracked_under.is_empty() { Vec::new() } else { repository.untracked().map_err(unchecked)? };
        for (files, under) in [(touched, changed_under), (new, untracked_under)] {
            let mut added = files.iter().filter(|file| under.iter().any(|path| root.join(file).starts_with(path)));
            added.try_for_each(|file| self.file(&root.join(file), file))?;
        }
        Ok(())
    }

    fn unignored(&mut self, folder: &Path, path: &str) -> Result<(), Reason> {
        let mut rules = ignore::WalkBuilder::new(folder.join(path));
        let entries = rules.hidden(false).ignore(false).require_git(false).build().flatten();
        let mut files = entries.map(ignore::DirEntry::into_path);
        files.try_for_each(|file| self.file(&file, &file.to_string_lossy()))
    }

    fn tree(&mut self, path: &Path) -> Result<(), Reason> {
        // However large the tree is, a credential file in it is found.
        if let Some(secret) =
            self.known.all().iter().find(|it| Path::new(&it.file).starts_with(path) && Path::new(&it.file).exists())
        {
            return Err(Reason::leak(describe(secret, &secret.file)));
        }
        let mut pending: Vec<PathBuf> = vec![path.to_owned()];
        while let Some(path) = pending.pop() {
            self.file(&path, &path.to_string_lossy())?;
            if !path.is_symlink() {
                pending.extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
            }
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, name: &str) -> Result<(), Reason> {
        let size = path.symlink_metadata().ok().filter(|it| it.is_file()).map_or(0, |it| it.len());
        let left = self
            .files_left
            .checked_sub(1)
            .zip(usize::try_from(size).ok().and_then(|it| self.bytes_left.checked_sub(it)));
        (self.files_left, self.bytes_left) = left.ok_or_else(|| unchecked("it is too much"))?;
        let bytes = if size == 0 { None } else { read_regular(path, MAX_BYTES) };
        let found = self.known.find(&bytes.unwrap_or_default());
        found.first().map_or(Ok(()), |(_, secret)| Err(Reason::leak(describe(secret, name))))
    }
}

fn unchecked(cause: impl ToString) -> Reason {
    Reason::unchecked(cause.to_string())
}
