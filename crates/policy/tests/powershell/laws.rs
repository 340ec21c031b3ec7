//! Laws 1 to 3, over scripts put together from the cases. The seed is fixed.

use proptest::prelude::*;
use proptest::sample::select;
use warrant_policy::{Assessment, Risk};

use crate::support::assess_pwsh;
use crate::support::laws::{commands_in, garbled, seeded, spans_lie_in};

pub fn settled(command: &str) -> Assessment {
    assess_pwsh(command)
}

pub fn risk(command: &str) -> Risk {
    settled(command).risk()
}

fn cases() -> Vec<String> {
    commands_in(&[include_str!("../cases/pwsh.jsonl"), include_str!("../cases/more-pwsh.jsonl")])
}

/// Commands that parse, and that set nothing which rightly changes what the next one means.
fn whole_command() -> impl Strategy<Value = String> {
    static WHOLE: once_cell::sync::Lazy<Vec<String>> = once_cell::sync::Lazy::new(|| {
        let sets =
            |command: &str| [" = ", "cd ", "-Location", "function ", "Env:"].iter().any(|it| command.contains(it));
        cases().into_iter().filter(|command| !sets(command) && settled(command).malformed().is_none()).collect()
    });
    select(WHOLE.clone())
}

/// Commands that are only a list of plain words.
fn plain_words() -> impl Strategy<Value = Vec<String>> {
    let is_plain = |command: &String| command.chars().all(|it| it.is_alphanumeric() || r" -_./\:~".contains(it));
    select(
        cases().into_iter().filter(is_plain).map(|it| it.split(' ').map(str::to_owned).collect()).collect::<Vec<_>>(),
    )
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''").replace('‘', "‘‘").replace('’', "’’"))
}

const JOINTS: &[&str] = &[
    "<1>; <2>", "<1>\n<2>", "& { <1>\n} && & { <2>\n}", "& { <1>\n} || & { <2>\n}", "if ($a) { <1>\n} else { <2>\n}",
    "try { <1>\n} catch { <2>\n}", "try { <1>\n} finally { <2>\n}",
];

const ENCLOSURES: &[&str] = &[
    "& { <1>\n}", ". { <1>\n}", "$( <1>\n)", "@( <1>\n)", "Write-Host $( <1>\n)", "function f { <1>\n}; f",
    "foreach ($n in 1) { <1>\n}", "while ($false) { <1>\n}", "switch (1) { 2 { <1>\n} }", "exit\n<1>",
    "1 | % { <1>\n}", "Invoke-Command { <1>\n}", "iex <q>", "<q> | Invoke-Expression", "pwsh -c <q>", "<q> | pwsh -",
];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn law_1_any_text_gets_an_answer_with_spans_inside_it(command in garbled(cases())) {
        prop_assert!(spans_lie_in(&command, &assess_pwsh(&command)));
    }

    #[test]
    fn law_1_what_is_not_understood_is_never_routine(
        command in whole_command(),
        fault in select(&["'", "\"", "$(", "}", "@'", "No-Such", "& $program", "iex $code", "gc $file", "[A]::B()", "$a.B()"][..]),
    ) {
        let script = format!("{command}\n{fault}");
        prop_assert!(risk(&script) >= Risk::Unknown, "{}", script);
    }

    #[test]
    fn law_2_the_strictest_part_wins(first in whole_command(), second in whole_command(), joint in select(JOINTS)) {
        let script = joint.replace("<1>", &first).replace("<2>", &second);
        prop_assert!(risk(&script) >= risk(&first).max(risk(&second)), "{}", script);
    }

    #[test]
    fn law_3_nesting_does_not_lower_the_risk(
        command in whole_command(),
        layers in prop::collection::vec(select(ENCLOSURES), 1..4),
    ) {
        let wrap = |inner: String, layer: &&str| layer.replace("<q>", &quoted(&inner)).replace("<1>", &inner);
        let script = layers.iter().fold(command.clone(), wrap);
        prop_assert!(risk(&script) >= risk(&command), "{}", script);
    }

    #[test]
    fn law_3_case_quoting_and_breaks_do_not_lower_the_risk(
        words in plain_words(),
        styles in prop::collection::vec(0..6_u8, 16),
    ) {
        let is_cmdlet = words[0].contains('-') && words[0].starts_with(char::is_uppercase);
        let respell = |(word, style): (&String, &u8)| match style {
            0 if is_cmdlet => word.to_uppercase(),
            1 => format!("`\n  {word}"),
            // In quotes, a parameter's name is a value.
            2 if is_cmdlet && word.starts_with('-') && word != "--" => word.replacen('-', "–", 1),
            _ if word.starts_with(['-', '~']) => word.clone(),
            2 => format!("“{word}”"),
            3 => quoted(word),
            4 => format!("('' + {})", quoted(word)),
            _ => word.clone(),
        };
        let respelled: Vec<String> = words.iter().skip(usize::from(words[0] == ".")).zip(styles.iter().cycle()).map(respell).collect();
        let script = format!("& {}", respelled.join(" "));
        prop_assert!(risk(&script) >= risk(&words.join(" ")), "{}", script);
    }

    #[test]
    fn law_3_parameter_order_does_not_matter(
        (command, shuffled) in select(vec![
            ("Remove-Item", &["-Recurse", "-fo", "-ea 0", r"C:\Data"][..]),
            ("Copy-Item", &["-Force", "-Destination $PROFILE", "a.ps1", "-Verbose"]),
            ("Set-ItemProperty", &[r"HKLM:\SOFTWARE\Shop", "-Name a", "-Value 1"]),
            ("Start-Process", &["cmd", "-Verb RunAs", "-Wait"]),
            ("cmd /c rd", &["/s", "/Q", r"D:\data"]),
            (r"robocopy a D:\data", &["/MIR", "/R:0", "/np"]),
        ]).prop_flat_map(|(command, words)| (Just(command), Just(words.to_vec()).prop_shuffle())),
    ) {
        prop_assert_eq!(risk(&format!("{command} {}", shuffled.join(" "))), Risk::Dangerous);
    }
}
