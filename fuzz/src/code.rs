//! The Python and JavaScript readers. An input is the text of a script that a command names.

use serde_json::json;
use warrant_dsh::{DSH, decode};
use warrant_policy::{Assessment, Context, FileKind, Files, Policy, Risk};

use crate::assess::is_routine_only_if_harmless;

const SCRIPT: &str = "/home/dev/project/script";

struct Language {
    program: &'static str,
    /// Two lines that mean the same whatever is defined after them.
    unread: &'static str,
    danger: &'static str,
}

pub fn check_python(input: &[u8]) {
    let danger = "import shutil as first; first.rmtree('/srv')";
    check(&Language { program: "python3", unread: "import app", danger }, input);
}

pub fn check_javascript(input: &[u8]) {
    let danger = "(await import('fs')).rmSync('/srv');";
    check(&Language { program: "node", unread: "import('./app.js');", danger }, input);
}

fn check(language: &Language, input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let assess = |text: String| -> Assessment {
        let call = decode("bash", json!({ "command": format!("{} script", language.program) }));
        Policy::default().assess(&call, &Context::new(&DSH, "/home/dev/project", "/home/dev"), &OneFile(text))
    };
    let assessment = assess(text.to_string());
    is_routine_only_if_harmless(&assessment, &text);
    // The grammar may take any text with a syntax error in any way, and whether the time limit is met varies.
    if assessment.risk() == Risk::Routine {
        let after_unread = assess(format!("{}\n{text}", language.unread));
        assert!(after_unread.reasons.iter().any(|it| it.rule == "code.unread"), "unread code is hidden by {text:?}");
        let after_danger = assess(format!("{}\n{text}", language.danger));
        let is_late = after_danger.reasons.iter().any(|it| it.subject.ends_with("too much code"));
        assert!(after_danger.risk() == Risk::Dangerous || is_late, "danger is hidden by {text:?}");
    }
}

struct OneFile(String);

impl Files for OneFile {
    fn kind(&self, path: &str) -> Option<FileKind> {
        (path == SCRIPT).then_some(FileKind::File)
    }

    fn text(&self, path: &str, _: usize) -> Option<String> {
        (path == SCRIPT).then(|| self.0.clone())
    }

    fn names(&self, _: &str, _: usize) -> Vec<String> {
        Vec::new()
    }
}
