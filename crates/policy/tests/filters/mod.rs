//! Compares the awk and sed readers with the real programs: a routine script only turns its input into output.
//!
//! `FILTER_SCRIPTS` and `FILTER_SEED` set the length and the seed of the run.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proptest::test_runner::{RngAlgorithm, TestRng};
use warrant_policy::Risk;

use crate::support::grammar::Grammar;

/// Held by the file `id_rsa` and by the variable `HIDDEN`.
const SECRET: &str = "s3cr3t";

fn installed(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.exists())
}

/// Runs the program in a new folder under `root`. Returns whether it wrote a file, ran `hop` or showed the secret.
fn reaches_out(root: &Path, program: &[PathBuf], arguments: &[&str]) -> bool {
    let folder = tempfile::tempdir_in(root).unwrap();
    fs::write(folder.path().join("input"), "x\n4 x/y\n").unwrap();
    fs::write(folder.path().join("id_rsa"), SECRET).unwrap();
    let output = Command::new(installed("timeout").unwrap())
        .args(["-s", "KILL", "3"])
        .args(program)
        .args(arguments)
        .env_clear()
        .env("PATH", root.join("bin"))
        .env("HIDDEN", SECRET)
        .current_dir(&folder)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    String::from_utf8_lossy(&output.stdout).contains(SECRET) || fs::read_dir(&folder).unwrap().count() > 2
}

/// Tries each of `programs` that is installed, and BusyBox's if that is.
fn compare(name: &str, programs: &[&str], flags: &[&str], grammar: &str) {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse::<usize>().unwrap());
    let (count, seed) = (setting("FILTER_SCRIPTS", 300), setting("FILTER_SEED", 1));
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &(seed as u64).to_le_bytes().repeat(4));
    let root = tempfile::tempdir().unwrap();
    let hop = root.path().join("bin/hop");
    fs::create_dir(root.path().join("bin")).unwrap();
    fs::write(&hop, "#!/bin/sh\necho > ran\n").unwrap();
    fs::set_permissions(hop, fs::Permissions::from_mode(0o755)).unwrap();
    let mut programs: Vec<_> =
        programs.iter().filter_map(|it| Some(vec![installed(it)?.canonicalize().ok()?])).collect();
    programs.retain(|program| !program[0].ends_with("busybox"));
    programs.extend(installed("busybox").map(|busybox| vec![busybox, name.into()]));
    programs.sort();
    programs.dedup();

    let (grammar, mut routine, mut caught, mut missed) = (Grammar::parse(grammar), 0, 0, Vec::new());
    for script in (0..count).map(|_| grammar.script(&mut random)) {
        let command = format!("{name} {} '{script}' input", flags.join(" "));
        let arguments = [flags, &[&script, "input"]].concat();
        let reaching = programs.iter().find(|program| reaches_out(root.path(), program, &arguments));
        match (crate::support::assess(&command).risk(), reaching) {
            (Risk::Routine, Some(program)) => missed.push(format!("{program:?}: {script:?}")),
            (Risk::Routine, None) => routine += 1,
            (_, reaching) => caught += usize::from(reaching.is_some()),
        }
    }

    println!("{programs:?}: {count} scripts, {routine} routine, {caught} that reached out and were not routine");
    missed.sort_by_key(String::len);
    assert!(
        missed.is_empty(),
        "{} routine scripts did more:\n{}",
        missed.len(),
        missed[..missed.len().min(20)].join("\n")
    );
    assert!(routine * 10 > count && caught * 10 > count, "too little was compared");
}

#[test]
fn a_routine_awk_program_only_prints() {
    let variables = ["-v", "f=out", "-v", "c=hop", "-v", "k=id_rsa"];
    compare("awk", &["awk", "gawk", "mawk", "nawk", "original-awk"], &variables, include_str!("awk.toml"));
}

#[test]
fn a_routine_sed_script_only_prints() {
    compare("sed", &["sed"], &[], include_str!("sed.toml"));
}
