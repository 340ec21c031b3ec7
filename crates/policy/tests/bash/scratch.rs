//! A folder in which real bash runs a script, with stubs that record their calls in place of programs.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::support::Disk;

/// They start other programs, and do nothing else.
const WRAPPERS: &[&str] = &["bash", "env", "nice", "timeout", "xargs"];

/// What each does after it has recorded its call.
const STUBS: &[(&str, &str)] = &[
    ("uname whoami id date nproc uptime df frob stat du", "echo out"),
    ("touch", r#"for file; do [ -d "$file" ] || echo >> "$file"; done"#),
    ("tee", r#"read -r line; echo "$line"; for file; do echo "$line" > "$file"; done"#),
    ("cat", r#"IFS= read -r line && printf '%s\n' "$line""#),
];

/// In the home folder. The link leads down, so that `link/..` stays inside.
const FILES: &[(&str, &str)] = &[
    ("project/ab", "text\n"),
    ("project/a/b", "text\n"),
    ("project/az y", "text\n"),
    ("project/sub/sub/a", "text\n"),
    ("project/link", "-> sub/sub"),
    ("project/library", "y=sourced; touch \"l_$1\"; [ \"$1\" = a ] && return; x=late\n"),
];

pub struct Scratch {
    root: PathBuf,
    _folder: TempDir,
}

/// What happened.
pub struct Run {
    /// Each stub that ran, with its arguments.
    pub calls: Vec<Vec<String>>,
    pub written: Vec<String>,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("bin")).unwrap();
        for name in WRAPPERS {
            let mut paths =
                std::env::split_paths(&std::env::var_os("PATH").unwrap()).map(|it| it.join(name)).collect::<Vec<_>>();
            paths.retain(|path| path.exists());
            symlink(paths.first().unwrap_or_else(|| panic!("{name} is not installed")), root.join("bin").join(name))
                .unwrap();
        }
        for (name, body) in STUBS.iter().flat_map(|(names, body)| names.split(' ').map(move |name| (name, body))) {
            let record = format!(r#"IFS='|'; printf '%s\0' "{name}|$*" >> '{}/calls'; unset IFS"#, root.display());
            let path = root.join("bin").join(name);
            fs::write(&path, format!("#!/bin/sh\n{record}\n{body}\n")).unwrap();
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        Self { root, _folder: folder }
    }

    /// Lets scripts run one more real program. `arguments` make it print its own path, past any launcher.
    pub fn install(&self, name: &str, arguments: [&str; 2]) {
        let output = Command::new(name).args(arguments).output().unwrap_or_else(|_| panic!("{name} is not installed"));
        symlink(String::from_utf8(output.stdout).unwrap().trim(), self.root.join("bin").join(name)).unwrap();
    }

    pub fn home(&self) -> String {
        format!("{}/home", self.root.display())
    }

    /// The disk as each script finds it.
    pub fn disk(&self) -> Disk {
        let paths: Vec<_> = FILES.iter().map(|(name, _)| format!("{}/{name}", self.home())).collect();
        Disk::with(&paths.iter().zip(FILES).map(|(path, (_, text))| (path.as_str(), *text)).collect::<Vec<_>>())
    }

    pub fn run(&self, script: &str) -> Run {
        let home = PathBuf::from(self.home());
        _ = fs::remove_dir_all(&home);
        for (name, text) in FILES {
            let path = home.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            text.strip_prefix("-> ").map_or_else(|| fs::write(&path, text), |target| symlink(target, &path)).unwrap();
        }
        fs::write(self.root.join("calls"), "").unwrap();
        let before = contents(&home);
        // Reading the output to its end waits for whatever the script left running.
        Command::new(self.root.join("bin/timeout"))
            .args(["-s", "KILL", "3", "bash", "--norc", "-c", script])
            .env_clear()
            .envs([("PATH", self.root.join("bin")), ("HOME", home.clone()), ("TMPDIR", self.root.clone())])
            .env("FUNCNEST", "3")
            .current_dir(home.join("project"))
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let calls = fs::read_to_string(self.root.join("calls")).unwrap();
        let changed = contents(&home).into_iter().filter(|(path, content)| before.get(path) != Some(content));
        Run {
            calls: calls.split_terminator('\0').map(|call| call.split('|').map(str::to_owned).collect()).collect(),
            written: changed.map(|(path, _)| path).collect(),
        }
    }
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        if kind.is_dir() {
            found.extend(contents(&path));
        } else if kind.is_file() {
            found.insert(path.display().to_string(), fs::read(path).unwrap());
        }
    }
    found
}
