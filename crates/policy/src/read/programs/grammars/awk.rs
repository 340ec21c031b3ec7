//! awk and jq programs are routine while they only turn their input into output.

use crate::read::programs::Role;
use crate::read::programs::roles::apply;
use crate::read::{State, Walker};
use crate::rules;
use crate::value::Value;

pub fn awk(walker: &mut Walker, program: &Value, state: &State) {
    // Looked for in strings too, so that a misread quote or slash cannot hide them.
    let squeezed: String = program.text.chars().filter(|it| !it.is_whitespace() && *it != '\\').collect();
    let reaches_out = ["system(", "ENVIRON", "ARGV", "@load", "@include"].iter().any(|word| squeezed.contains(word));
    let code = bare_code(&program.text).filter(|code| !code.contains(['@', '`']) && !redirects(code));
    if reaches_out || code.is_none() || !program.is_known() {
        walker.report_value(&rules::CODE_UNREAD, program);
    }
    for command in program.text.split("system(\"").skip(1).filter_map(|rest| rest.split('"').next()) {
        apply(walker, Role::Shell, &program.with(command), state);
    }
}

/// The program without its strings, regexes and comments. `None` if one of them does not end.
fn bare_code(program: &str) -> Option<String> {
    let mut code = String::new();
    let mut characters = program.chars();
    while let Some(character) = characters.next() {
        let before = || code.trim_end_matches([' ', '\t']);
        let follows_value = || {
            let is_keyword = ["print", "printf", "return", "else", "case"].iter().any(|it| before().ends_with(it));
            before().ends_with(|it: char| it.is_alphanumeric() || "_)]\".".contains(it)) && !is_keyword
                || before().ends_with("++")
                || before().ends_with("--")
        };
        match character {
            '#' => {
                characters.find(|it| *it == '\n');
                code.push('\n');
            }
            '\\' => drop(characters.next()),
            end if end == '"' || end == '/' && !follows_value() => {
                let mut in_class = false;
                loop {
                    match characters.next().filter(|it| *it != '\n')? {
                        '\\' => drop(characters.next()),
                        bracket @ ('[' | ']') if end == '/' => in_class = bracket == '[',
                        next if next == end && !in_class => break,
                        _ => {}
                    }
                }
                code.push('"');
            }
            other => code.push(other),
        }
    }
    Some(code)
}

/// A pipe, `getline <`, or a `>` in a print statement outside parentheses.
fn redirects(code: &str) -> bool {
    let writes = |after_print: &str| {
        let (mut depth, mut previous) = (0, ' ');
        for character in after_print.chars() {
            match character {
                '(' => depth += 1,
                ')' => depth -= 1,
                '>' if depth <= 0 => return true,
                ';' | '}' => break,
                '\n' if depth <= 0 && !",&|?:".contains(previous) => break,
                _ => {}
            }
            previous = if character.is_whitespace() { previous } else { character };
        }
        false
    };
    let reads = |after: &str| after.split([';', '}', '\n']).next().is_some_and(|statement| statement.contains('<'));
    code.replace("||", "").contains('|')
        || code.split("print").skip(1).any(writes)
        || code.split("getline").skip(1).any(reads)
}

/// Returns whether the filter reads the environment.
pub fn jq(walker: &mut Walker, filter: &Value) -> bool {
    let mut words = filter.text.split(|it: char| !it.is_alphanumeric() && !"._$\"".contains(it));
    let is_call =
        |word: &str, name: &str| word.strip_prefix(name).is_some_and(|it| it.is_empty() || it.starts_with(['.', '"']));
    let reads_environment = words.clone().any(|word| ["env", "$ENV", "strenv"].iter().any(|name| is_call(word, name)));
    if reads_environment {
        walker.report_at(&rules::CREDENTIAL_NEARBY, "the environment", filter.span);
    }
    if words
        .any(|word| ["import", "include", "load", "load_str", "eval", "system"].iter().any(|name| is_call(word, name)))
    {
        walker.report_value(&rules::CODE_UNREAD, filter);
    }
    reads_environment
}
