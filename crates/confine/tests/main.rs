//! Each runner's arguments, for the command lines that DSH 0.1.0-rc.8 builds.
#![cfg(test)]

use warrant_confine::{Bounds, Hidden, Runner};

const BWRAP: &str = "bwrap --ro-bind / / --proc /proc --tmpfs /tmp --bind /h/project /h/project";
const LANDLOCK: &str = "/lib/landlock-run --ro / --rw /tmp --rw /h/project";
const SEATBELT: &str = "(version 1) (allow default) (deny file-write*)";

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

fn bounds() -> Bounds {
    let hidden = |path: &str, is_folder| Hidden { path: path.to_owned(), is_folder };
    Bounds {
        writable: words("/h/.npm"),
        kept_in_temp: Vec::new(),
        read_only: words("/h/project/.git/hooks /elsewhere/.git/hooks"),
        hidden: vec![hidden("/h/.ssh", true), hidden("/h/.ssh/key", false), hidden("/h/.npmrc", false)],
    }
}

/// What is put between the host's profile and the command, which has a `--` of its own.
fn added(profile: &str, hider: Option<&str>, bounds: &Bounds) -> String {
    let line = words(&format!("{profile} -- git log -- x"));
    let bound = Runner::of(&line, hider).unwrap().bound(&line, bounds).join(" ");
    bound.strip_prefix(profile).unwrap().strip_suffix("-- git log -- x").unwrap().trim().to_owned()
}

#[test]
fn bwrap_opens_then_fixes_then_hides() {
    let expected = [
        "--unshare-pid --cap-drop ALL",
        "--bind /h/.npm /h/.npm",
        "--bind /h/project/.git /h/project/.git --ro-bind /h/project/.git/hooks /h/project/.git/hooks",
        "--tmpfs /h/.ssh --remount-ro /h/.ssh --dev-bind /dev/null /h/.npmrc",
    ];
    assert_eq!(added(BWRAP, None, &bounds()), expected.join(" "));
}

#[test]
fn bwrap_makes_nothing_writable_in_a_read_only_sandbox() {
    let bounds = Bounds { writable: Vec::new(), hidden: Vec::new(), ..bounds() };
    assert_eq!(added("bwrap --ro-bind / / --unshare-pid", None, &bounds), "--cap-drop ALL");
}

#[test]
fn bwrap_keeps_a_part_of_the_temp_folder_under_the_workspace() {
    let line = words("bwrap --tmpfs /tmp --bind /tmp/h/p /tmp/h/p -- ls");
    let bound = Runner::Bwrap.bound(&line, &Bounds { kept_in_temp: words("/tmp/h"), ..Bounds::default() }).join(" ");
    assert!(bound.starts_with("bwrap --tmpfs /tmp --ro-bind /tmp/h /tmp/h --bind /tmp/h/p"), "{bound}");
}

#[test]
fn landlock_hides_with_a_second_layer() {
    assert_eq!(added(LANDLOCK, Some("/hide"), &bounds()), "--rw /h/.npm -- /hide /h/.ssh /h/.ssh/key /h/.npmrc");
    assert_eq!(added(LANDLOCK, None, &bounds()), "--rw /h/.npm");
    assert_eq!(added("landlock-run --ro / --rw /h", Some("/hide"), &bounds()), "--rw /h/.npm");
}

fn seatbelt(bounds: &Bounds) -> String {
    let line = ["sandbox-exec", "-p", SEATBELT, "--", "ls"].map(str::to_owned);
    let bound = Runner::of(&line, None).unwrap().bound(&line, bounds);
    assert_eq!([&bound[..2], &bound[3..]].concat(), ["sandbox-exec", "-p", "--", "ls"]);
    bound[2].strip_prefix(SEATBELT).unwrap().to_owned()
}

#[test]
fn seatbelt_denies_after_it_allows() {
    let bounds = Bounds { read_only: words("/p/.git/hooks"), hidden: bounds().hidden[..1].to_vec(), ..bounds() };
    let expected = [
        r#" (allow file-write* (subpath "/h/.npm"))"#,
        r#" (deny file-write* (subpath "/p/.git/hooks") (subpath "/h/.ssh"))"#,
        r#" (deny file-write-unlink (literal "/") (literal "/h") (literal "/p") (literal "/p/.git"))"#,
        r#" (deny file-read-data (subpath "/h/.ssh"))"#,
    ];
    assert_eq!(seatbelt(&bounds), expected.concat());
}

#[test]
fn seatbelt_gets_no_rule_without_a_path_and_no_path_ends_its_string() {
    assert_eq!(seatbelt(&Bounds::default()), "");
    let bounds = Bounds { writable: vec![r#"/a\"))(allow default"#.to_owned()], ..Bounds::default() };
    assert_eq!(seatbelt(&bounds), r#" (allow file-write* (subpath "/a\\\"))(allow default"))"#);
}

#[test]
fn any_other_runner_is_unknown() {
    for line in [
        "node runner.js --mode read-only -- ls", "firejail --ro-bind / / -- ls", "sandbox-exec -f a.sb -- ls",
        "bwrap ls", "",
    ] {
        assert_eq!(Runner::of(&words(line), None), None, "{line}");
    }
}
