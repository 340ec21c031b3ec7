//! Prints the risk and reasons of each `{"command": ...}` line on standard input, to show what the catalogue lacks.
//! Nothing is run, and the disk is not read.

use std::io::{self, Write};

use serde_json::{Value, json};
use warrant_policy::{Context, NoFiles, Policy};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context { workspace: "/home/dev/project".into(), home: "/home/dev".into(), ..Context::default() };
    let (policy, mut out) = (Policy::default(), io::BufWriter::new(io::stdout()));
    for line in io::stdin().lines() {
        let line: Value = serde_json::from_str(&line?)?;
        let command = line.get("command");
        let assessment = policy.assess("bash", &json!({ "command": command }), &context, &NoFiles);
        let reasons: Vec<_> = assessment.reasons.iter().map(|it| format!("{} {}", it.rule, it.subject)).collect();
        writeln!(out, "{}", json!({ "risk": assessment.risk(), "reasons": reasons, "command": command }))?;
    }
    Ok(out.flush()?)
}
