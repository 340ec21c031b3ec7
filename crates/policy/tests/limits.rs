//! Input past a limit is dangerous, and input below the limits is read to its end.

use std::time::Duration;

use crate::support::assess;
use warrant_policy::{Reason, Risk};

/// Other tests compete for the clock, and may leave the parser's threads busy. A slow reading fails every try.
fn reasons_in_time(command: &str) -> Vec<Reason> {
    let mut reasons = assess(command).reasons;
    for _ in 0..10 {
        if reasons.iter().any(|reason| reason.rule == "limit.exceeded") {
            std::thread::sleep(Duration::from_millis(500));
            reasons = assess(command).reasons;
        }
    }
    reasons
}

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
        assert_eq!(reasons_in_time(&command), []);
        assert_eq!(reasons_in_time(&format!("{command}\nrm -rf ~/a"))[0].rule, "delete.outside");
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
