//! `warrant-hide PATH... -- COMMAND...` runs a command that cannot read the files at or under those paths.
//!
//! It runs inside the sandbox of a Landlock launcher, and adds a layer to it. Landlock can only allow, so the layer
//! allows reading everything beside the way to each path. Listing folders is left alone, which a launcher that knows
//! only "read-only" and "writable" cannot do.

use std::process::ExitCode;

/// As `env` and DSH's launcher have it: the command was not run.
const FAILED: u8 = 125;

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    let Err(problem) = linux::run();
    #[cfg(not(target_os = "linux"))]
    let problem = "Landlock is part of Linux";
    eprintln!("warrant-hide: {problem}");
    ExitCode::from(FAILED)
}

#[cfg(target_os = "linux")]
mod linux {
    use std::convert::Infallible;
    use std::error::Error;
    use std::os::unix::process::CommandExt;
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs};

    use landlock::{AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, path_beneath_rules};

    pub fn run() -> Result<Infallible, Box<dyn Error>> {
        let mut arguments = env::args_os().skip(1);
        let mut hidden: Vec<PathBuf> = arguments.by_ref().take_while(|it| it != "--").map(PathBuf::from).collect();
        let program = arguments.next().ok_or("usage: warrant-hide PATH... -- COMMAND...")?;
        // Hiding what the user cannot read anyway would cost a rule for each name in `/etc`.
        hidden.retain(|path| !fs::File::open(path).is_err_and(|it| it.kind() == std::io::ErrorKind::PermissionDenied));

        let mut visible = Vec::new();
        beside(Path::new("/"), &hidden, &mut visible);
        // A layer that does not name `Refer` forbids moving a file to another folder.
        let access = AccessFs::ReadFile | AccessFs::Refer;
        let rules =
            Ruleset::default().handle_access(access)?.create()?.add_rules(path_beneath_rules(visible, access))?;
        if rules.restrict_self()?.ruleset == RulesetStatus::NotEnforced {
            return Err("this kernel has no Landlock".into());
        }
        Err(Command::new(program).args(arguments).exec().into())
    }

    /// Adds the paths that cover all of `path` but the hidden ones.
    fn beside(path: &Path, hidden: &[PathBuf], visible: &mut Vec<PathBuf>) {
        if !hidden.iter().any(|secret| secret.starts_with(path)) {
            return visible.push(path.to_owned());
        }
        if hidden.iter().any(|secret| secret == path) {
            return;
        }
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            // A rule on a link would be one on its target, which may be hidden.
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                beside(&entry.path(), hidden, visible);
            }
        }
    }
}
