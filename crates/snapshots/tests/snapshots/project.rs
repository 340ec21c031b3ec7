//! A scratch workspace, and an agent whose calls are closures.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;
use warrant_snapshots::{
    Act, ChangeSummary, Error, Hindrance, Limits, Options, Origin, Place, Plan, Request, Selection, Snapshots,
};

pub const ALL: Selection = Selection::Since(0);

/// Each path's mode, and its content or its link's target.
pub type Picture = BTreeMap<PathBuf, (u32, Vec<u8>)>;

pub struct Project {
    pub home: PathBuf,
    pub root: PathBuf,
    pub snapshots: Snapshots,
    _folder: Option<TempDir>,
}

pub fn act(session: &str) -> Act {
    Act {
        origin: Origin::Call,
        session: session.to_owned(),
        turn: Some(1),
        command: "a call".to_owned(),
        ..Act::default()
    }
}

pub fn destroying(path: &Path) -> Place {
    let path = path.to_str().unwrap().to_owned();
    Place { is_pattern: path.contains('*'), path, is_destroyed: true }
}

pub fn request(selection: Selection) -> Request {
    Request { selection, paths: Vec::new(), force: false }
}

pub fn left(plan: &Plan) -> Vec<(&str, Hindrance)> {
    plan.left.iter().map(|left| (left.path.as_str(), left.why)).collect()
}

impl Project {
    pub fn new() -> Self {
        Self::within(Limits::default())
    }

    pub fn within(limits: Limits) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Self::at(&folder.path().canonicalize().unwrap(), limits);
        fs::create_dir(&project.root).unwrap();
        Self { _folder: Some(folder), ..project }
    }

    /// As another process would see it.
    pub fn at(home: &Path, limits: Limits) -> Self {
        let snapshots = Snapshots::new(Options {
            folder: home.join("store"),
            limits: Some(limits),
            home: home.to_owned(),
            left_out: vec![home.join("store")],
            is_disposable: |path| path.split('/').any(|name| ["node_modules", "dist"].contains(&name)),
            is_cache: |name| name == "node_modules",
        });
        Self { home: home.to_owned(), root: home.join("project"), snapshots, _folder: None }
    }

    /// With these files in one commit.
    pub fn committed(files: &[(&str, &str)]) -> Self {
        let project = Self::new();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project.git("init -q -b main");
        project.commit("first");
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|_| "(missing)".to_owned())
    }

    pub fn remove(&self, path: &str) {
        remove(&self.path(path));
    }

    pub fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.home).current_dir(&self.root);
        git.args([
            "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "gc.auto=0", "-c",
            "maintenance.auto=false",
        ]);
        let output = git.args(words.split(' ')).output().unwrap();
        assert!(output.status.success(), "git {words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    pub fn commit(&self, message: &str) {
        self.git("add -A");
        self.git(&format!("commit -q -m {message}"));
    }

    pub fn call<T>(&self, work: impl FnOnce() -> T) -> Option<ChangeSummary> {
        self.call_as(&act("session"), work)
    }

    pub fn call_as<T>(&self, act: &Act, work: impl FnOnce() -> T) -> Option<ChangeSummary> {
        let running = self.snapshots.begin(&self.root, act).unwrap().running;
        work();
        self.snapshots.end(running).unwrap()
    }

    /// What a call lost.
    pub fn lost<T>(&self, work: impl FnOnce() -> T) -> Vec<String> {
        self.call(work).map(|change| change.lost).unwrap_or_default()
    }

    pub fn undo(&self, selection: Selection) -> Plan {
        self.try_undo(&request(selection)).unwrap()
    }

    pub fn try_undo(&self, request: &Request) -> Result<Plan, Error> {
        let plan = self.snapshots.plan(&self.root, request, false)?;
        let undone = self.snapshots.undo(&self.root, request, &plan.digest, "undo")?;
        assert_eq!(undone.failures, [""; 0]);
        Ok(plan)
    }

    pub fn changes(&self) -> Vec<ChangeSummary> {
        self.snapshots.history(&self.root, 0, usize::MAX).unwrap().changes
    }

    /// Without what is in `.git` folders.
    pub fn picture(&self) -> Picture {
        let entries =
            WalkDir::new(&self.root).into_iter().filter_entry(|it| !it.path().parent().unwrap().ends_with(".git"));
        let described = entries.flatten().map(|entry| {
            let content = match entry.file_type() {
                kind if kind.is_symlink() => fs::read_link(entry.path()).unwrap().into_os_string().into_encoded_bytes(),
                kind if kind.is_file() => fs::read(entry.path()).unwrap(),
                _ => Vec::new(),
            };
            (
                entry.path().strip_prefix(&self.root).unwrap().to_owned(),
                (entry.metadata().unwrap().permissions().mode(), content),
            )
        });
        described.collect()
    }

    pub fn store_bytes(&self) -> u64 {
        WalkDir::new(self.home.join("store")).into_iter().map(|entry| entry.unwrap().metadata().unwrap().len()).sum()
    }
}

pub fn remove(path: &Path) {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).unwrap(),
        Ok(_) => fs::remove_file(path).unwrap(),
        Err(_) => {}
    }
}

/// Bytes that do not compress, and that differ with the seed.
pub fn noise(seed: u64, bytes: usize) -> Vec<u8> {
    let mut state = seed + 1;
    let mut next = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 56) as u8
    };
    (0..bytes).map(|_| next()).collect()
}
