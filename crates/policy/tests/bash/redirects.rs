//! Where the policy is sure of what a redirected command prints, real bash must print just that.

use std::process::{Command, Stdio};

use warrant_policy::EffectKind;

const REDIRECTS: &[&str] = &[
    "", "1>&2", ">&2", "2>&1", "3>&1", "1>&3", "1>&-", "1<&2", "3<&1", "1>&1-", ">/dev/null", "2>/dev/null",
    "&>/dev/null", ">/dev/stderr", ">/dev/./stdout", "3>/dev/stdout", "1</dev/null", "0>/dev/null", "1<<<x",
];

const SHAPES: &[&str] =
    &["echo m A B", "{ echo m A; } B", "exec A; echo m B", "echo m A | cat B", "echo m A >/dev/null B"];

#[test]
fn output_that_is_known_is_right() {
    let pairs = || REDIRECTS.iter().flat_map(|first| REDIRECTS.iter().map(move |second| (first, second)));
    let bodies = SHAPES.iter().flat_map(|shape| pairs().map(|(a, b)| shape.replace('A', a).replace('B', b)));
    let known: Vec<_> = bodies.filter_map(|body| Some((predicted(&body)?, body))).collect();
    let script: String = known.iter().map(|(_, body)| format!("printf '%s\\0' \"$({body})\"\n")).collect();

    let output = Command::new("bash").args(["-c", &script]).stdin(Stdio::null()).output().unwrap();

    let printed = String::from_utf8(output.stdout).unwrap();
    let printed: Vec<_> = printed.split_terminator('\0').collect();
    assert!(known.len() > 100 && printed.len() == known.len(), "{} of {} were compared", printed.len(), known.len());
    let wrong: Vec<_> = known.iter().zip(printed).filter(|((expected, _), real)| expected != real).collect();
    assert_eq!(wrong, []);
}

/// What the policy takes `body` to print, if it is sure.
fn predicted(body: &str) -> Option<String> {
    let assessment = crate::support::assess(&format!("touch \"out$({body})\""));
    let written = assessment.effects.iter().rfind(|effect| effect.kind == EffectKind::Write)?;
    let text = written.target.strip_prefix("/home/dev/project/out")?;
    (!text.contains('…') && assessment.malformed().is_none()).then(|| text.to_owned())
}
