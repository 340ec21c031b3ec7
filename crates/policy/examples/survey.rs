//! Prints the risk and reasons of each `{"command": ...}` line on standard input, to show what the catalogue lacks.
//! A line with `"shell": "pwsh"` is PowerShell on Windows. Nothing is run, and the disk is not read.

use std::io::{self, Write};

use serde_json::{Value, json};
use warrant_dsh::{DSH, decode};
use warrant_policy::{Context, NoFiles, Policy};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = |workspace: &str, home: &str| Context::new(&DSH, workspace, home);
    let (unix, windows) =
        (context("/home/dev/project", "/home/dev"), context(r"C:\Users\dev\project", r"C:\Users\dev"));
    let (policy, mut out) = (Policy::default(), io::BufWriter::new(io::stdout()));
    for line in io::stdin().lines() {
        let line: Value = serde_json::from_str(&line?)?;
        let command = line.get("command");
        let (tool, context) =
            if line.get("shell").is_some_and(|it| it == "pwsh") { ("pwsh", &windows) } else { ("bash", &unix) };
        let assessment = policy.assess(&decode(tool, json!({ "command": command })), context, &NoFiles);
        let reasons: Vec<_> = assessment.reasons.iter().map(|it| format!("{} {}", it.rule, it.subject)).collect();
        writeln!(out, "{}", json!({ "risk": assessment.risk(), "reasons": reasons, "command": command }))?;
    }
    Ok(out.flush()?)
}
