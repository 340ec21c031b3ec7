//! Input past a limit is dangerous, and input below the limits is read to its end.

use std::time::Duration;

use crate::support::{assess, assess_in, context};
use warrant_policy::{FileKind, Files, Risk};

#[test]
fn input_past_a_limit_is_refused() {
    let commands = [
        "a".repeat((1 << 20) + 1),
        format!("{}{}", "$(".repeat(10_000), ")".repeat(10_000)),
        format!("echo {}", "{a,b}".repeat(40)),
        format!("x=aaaaaaaa; {}", "x=$x$x; ".repeat(60)),
        format!("x=(a a); {}", r#"x=("${x[@]}" "${x[@]}"); "#.repeat(60)),
        format!("{}ls", "env ".repeat(200)),
        format!("{}ls{}", "for a in {1..30}; do ".repeat(6), "; done".repeat(6)),
        "f() { f; f; }; f".to_owned(),
        format!("cat {}", "a ".repeat(10_001)),
        format!("rm -{}r ~", "f".repeat(3_000)),
        format!("awk '{}'", "{print}".repeat(5_000)),
        format!("psql -c '{}'", "select 1;".repeat(10_000)),
    ];
    for command in commands {
        let rules: Vec<_> = assess(&command).reasons.iter().map(|reason| reason.rule).collect();
        assert!(rules.contains(&"limit.exceeded"), "{:.60}: {rules:?}", command);
    }
}

#[test]
fn long_commands_below_the_limits_are_read() {
    let heredoc = format!("cat > notes.md <<'E'\n{}E", "a line of text, with $(code) in it\n".repeat(15_000));
    let packages: Vec<_> = (0..20).map(|index| format!("cd package-{index} && npm test && cd ..")).collect();
    for command in [heredoc, ["ls -la"; 200].join(" && "), packages.join(" && ")] {
        assert_eq!(assess(&command).reasons, []);
        assert_eq!(assess(&format!("{command}\nrm -rf ~/a")).reasons[0].rule, "delete.outside");
    }
}

#[test]
fn a_failure_in_a_long_chain_still_leaves_its_folder_behind() {
    let packages: Vec<_> = (0..20).map(|index| format!("cd ~/other-{index} && ls && cd ~/project")).collect();
    for joint in [";", "||"] {
        let command = format!("{} {joint} rm -rf dist", packages.join(" && "));
        assert_eq!(assess(&command).risk(), Risk::Dangerous, "{joint}");
    }
}

/// An empty disk that keeps its caller waiting, as a busy machine would.
struct SlowDisk;

impl Files for SlowDisk {
    fn kind(&self, path: &str) -> Option<FileKind> {
        if path == "/slow" {
            std::thread::sleep(Duration::from_millis(400));
        }
        None
    }

    fn text(&self, _: &str, _: usize) -> Option<String> {
        None
    }

    fn names(&self, _: &str, _: usize) -> Vec<String> {
        Vec::new()
    }
}

#[test]
fn time_spent_waiting_changes_no_verdict() {
    assert_eq!(assess_in("cat /slow; ls", &context(), &SlowDisk).reasons, []);
}

#[test]
fn a_walk_always_stops_at_the_same_step() {
    let command = "for a in {1..30}; do for b in {1..30}; do for c in {1..30}; do : $a$b$c; done; done; done";
    let [first, second] = [assess(command), assess(command)];

    assert_eq!(first.reasons[0].subject, "it is too long, or expands to too much");
    assert_eq!(first, second);
}
