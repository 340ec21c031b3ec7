use std::time::Duration;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::parse;
use crate::bash::parse_here;
use crate::{Deadline, Node};

const PIECES: &[&str] = &[
    "a", "a", "b ", "b ", " ", " ", " ", "\t", "\n", "\r", ";", "; a", "|", " | a", "&&", " && a", "||", "&", "=",
    "a=", "+", ",", "#", " #", "!", "*", "~", "-", "%", "@", "^", "?", ":", "é", "\u{3000}", "\u{a0}", "$$", "1", "2",
    "\\", "\\\n", " \\\n ", "\\ ", "\\\"", "\\$", "$", "$a", "${a}", "$1", "$?", "${a", "'", "\"", "''", "\"\"",
    "'(a'", "'\\'", "\")\"", "\"{a,b}\"", "'`'", "\"[$a]\"", "\"\\a\"", "(", ")", "{", "}", "[", "]", "[ ", " ]", "`",
    "$(", "$(a ", "$(a)", "\"$(a '(b)')\"", "\"$(a \"b\")\"", " <", " >", " >>", " 2>", " 2>&1", " >&2", " <<E\n",
    " <<'E'\n", " <<'E' ", " <<\"E\"\n(a)\nE\n", "\nE\n", "\nE", "E", "for a in b; do ", "for a in ", "; do ",
    "\ndo\n", "; done", "done", "export ", "exit", "exit ", "break ", "{ ", "; }", "\n}", " <<E\n$a \\$ \\a \"'\nE\n",
    "alias a=", "if ", "time ",
];

/// Random text is seldom plain, so a piece is kept only if one of these makes it so.
const ENDINGS: &[&str] = &["", " a", "'", "\"", ")", ")\"", "\nE", "\nE\n)", " a; done", "; do a; done", "; }"];

fn by_the_parser(text: &str) -> Node {
    parse_here(text, &Deadline::after(Duration::from_secs(60))).unwrap()
}

fn is_valid_bash(text: &str) -> bool {
    std::process::Command::new("bash").args(["-n", "-c", "--", text]).output().unwrap().status.success()
}

#[test]
fn everyday_commands_are_plain() {
    let code = "f([{`a`}]);\n".repeat(1_000);
    let texts = [
        format!("cd \"$HOME\"/a && node -e '{code}' 2>&1 | head -3"),
        format!("git commit -m \"$(cat <<'E'\n{code}E\n)\" >/dev/null || exit 1"),
        "n=1; for f in $(ls *.md); do [ -s \"${f}\" ] || { echo \\* >> empty; break; } # none\ndone".to_owned(),
        "cat <<E > 文档.md\n\"$n\" \\$\nE".to_owned(),
    ];
    for text in texts {
        assert_eq!(parse(&text), Some(by_the_parser(&text)), "{text}");
    }
}

#[test]
fn what_is_plain_is_read_as_the_parser_reads_it() {
    let (mut random, mut compared) = (TestRng::deterministic_rng(RngAlgorithm::ChaCha), 0);
    for _ in 0..8_000 {
        let mut start = String::new();
        for _ in 0..random.random_range(1..12) {
            let longer = start.clone() + PIECES[random.random_range(0..PIECES.len())];
            let mut texts = ENDINGS.iter().map(|ending| longer.clone() + ending);
            let Some((node, text)) = texts.find_map(|text| Some((parse(&text)?, text))) else { continue };
            let other = by_the_parser(&text);
            // The fence doubts some texts that are right.
            if format!("{other:?}").contains("Unparsed") {
                assert!(is_valid_bash(&text), "{text:?}");
            } else {
                assert_eq!(node, other, "{text:?}");
                compared += 1;
            }
            start = longer;
        }
    }
    assert!(compared > 20_000, "only {compared} were compared");
}
