//! The lowering of PowerShell. No text here is ever run.

use std::time::{Duration, Instant};

use warrant_shell::objects::{Argument, Expression, Form, Statement};
use warrant_shell::{Deadline, Limit, Node, parse_powershell};

fn parse(text: &str) -> Result<Node, Limit> {
    parse_powershell(text, &Deadline::after(Duration::from_secs(20))).map(|script| script.body.clone())
}

fn is_clean(text: &str) -> bool {
    !format!("{:?}", parse(text).unwrap()).contains("Unparsed {")
}

fn shown(expression: &Expression) -> String {
    match &expression.form {
        Form::Text(text) => text.clone(),
        Form::Variable(name) => format!("<{name}>"),
        Form::Joined { pieces, .. } => pieces.iter().map(shown).collect(),
        Form::List(items) => items.iter().map(shown).collect::<Vec<_>>().join("+"),
        _ => "<code>".to_owned(),
    }
}

fn arguments_of(text: &str) -> Vec<String> {
    let Ok(Node::Objects(statement)) = parse(&format!("x {text}")) else { panic!("{text}") };
    let Statement::Invoke(call) = *statement else { panic!("{text}") };
    let show = |argument: &Argument| match argument {
        Argument::Parameter { name, value, .. } => format!("[{name}]{}", value.as_ref().map(shown).unwrap_or_default()),
        Argument::Splat(table) => format!("@{}", shown(table)),
        Argument::Value(it) | Argument::Commas(it) | Argument::Verbatim(it) => shown(it),
    };
    call.arguments.iter().map(show).collect()
}

#[test]
fn arguments_end_where_powershell_ends_them() {
    let samples: &[(&str, &[&str])] = &[
        (r#"a"b c"d 'it''s' "q`"" "a"b"#, &["ab cd", "it's", "q\"", "a", "b"]),
        ("“a b” ‘c d’ –Force -Path:e", &["a b", "c d", "[-Force]", "[-Path]e"]),
        (r"$HOME\a ${env:X}\b $a.b @types/node @p", &[r"<home>\a", r"<env:x>\b", "<code>", "@types/node", "@<p>"]),
        ("a,b c , d a>b a#b # comment", &["a+b", "c+d", "a>b", "a#b"]),
        ("a `\n b <# c #> d`;e", &["a", "b", "d;e"]),
        ("@'\n$a \"\n'@ @\"\n$a\n\"@", &["$a \"", "<a>"]),
    ];
    for (text, expected) in samples {
        assert_eq!(arguments_of(text), *expected, "{text}");
    }
}

#[test]
fn the_forms_that_the_grammar_lacks_still_parse() {
    let samples = [
        "",
        "$a ?? 'b'",
        "$a ? 1 : 2",
        "switch ($a) { x { ls } default { pwd } }",
        "ls | select @{n='a';e={$_.b}}",
        "ls |\n  sort",
        "'a' > b.txt",
        "7z x a.zip",
        "try { ls } catch [IO.IOException] { pwd } finally { ls }",
        "if ($a) { ls }\nelse { pwd }",
        "function f([string]$a = 'b') { $a }",
        "npm test &",
        "function f { param($a) ls $a }",
        "[CmdletBinding()]\r\nparam(\r\n[Parameter()]\r\n[int]$a = 1,\r\n$b\r\n)\r\nls",
    ];
    assert_eq!(samples.iter().filter(|text| !is_clean(text)).collect::<Vec<_>>(), Vec::<&&str>::new());
}

#[test]
fn what_powershell_refuses_is_unparsed() {
    let samples =
        ["ls 'a", "ls \"$(a\"", "if ($a) {", "ls )", "ls |", "sort < a", "ls <# a", "$a = ", "[a;b]::c", "ls\0"];
    assert_eq!(samples.iter().filter(|text| is_clean(text)).collect::<Vec<_>>(), Vec::<&&str>::new());
}

#[test]
fn depth_and_time_are_bounded() {
    for opening in ["(", "{", "$(", "\"$(", "@{a=", "!", "[int]", "$a="] {
        let closing = if opening.contains(['(', '{']) { "" } else { "1" };
        assert_eq!(parse(&format!("{}{closing}", opening.repeat(2_000))), Err(Limit::Nesting), "{opening}");
    }
    let (began, soon) = (Instant::now(), Deadline::after(Duration::from_millis(20)));
    assert_eq!(parse_powershell(&"[".repeat(200_000), &soon), Err(Limit::Time));
    assert!(began.elapsed() < Duration::from_secs(5));
}
