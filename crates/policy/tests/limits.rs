//! Input past a limit is dangerous, and input below the limits is read to its end.
#![cfg(test)]

mod support;

use support::assess;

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
    let heredoc = format!("cat > notes.md <<'E'\n{}E", "a line of text\n".repeat(3_000));
    for command in [heredoc, ["ls -la"; 200].join(" && ")] {
        assert_eq!(assess(&command).reasons, []);
        assert_eq!(assess(&format!("{command}\nrm -rf ~/a")).reasons[0].rule, "delete.outside");
    }
}
