//! One line of cmd, after its `%variables%` are replaced. Brackets are noted, but not nested.

use crate::RunsIf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub runs_if: RunsIf,
    /// It reads the output of the step before.
    pub is_piped: bool,
    /// A bracket opens or closes before it, so the steps alone no longer show which of them run.
    pub follows_bracket: bool,
    /// With its quotes, and without its carets and redirections.
    pub text: String,
    pub reads: Vec<String>,
    pub writes: Vec<String>,
}

type Characters<'t> = std::iter::Peekable<std::str::Chars<'t>>;

/// `open` counts the brackets that earlier lines left open.
pub fn steps(line: &str, open: &mut usize) -> Vec<Step> {
    let new = |runs_if, is_piped, follows_bracket| {
        let (text, reads, writes) = Default::default();
        Step { runs_if, is_piped, follows_bracket, text, reads, writes }
    };
    let (mut steps, mut step, mut is_quoted) = (Vec::new(), new(RunsIf::Always, false, false), false);
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        is_quoted ^= character == '"';
        let next = match character {
            _ if is_quoted => None,
            '^' => {
                step.text.extend(characters.next());
                continue;
            }
            '<' | '>' => {
                redirect(character, &mut characters, &mut step);
                continue;
            }
            '&' if characters.next_if_eq(&'&').is_some() => Some(new(RunsIf::Succeeded, false, false)),
            '|' if characters.next_if_eq(&'|').is_some() => Some(new(RunsIf::Failed, false, false)),
            '&' | '|' => Some(new(RunsIf::Always, character == '|', false)),
            '(' if opens_block(&step.text) => {
                *open += 1;
                Some(new(RunsIf::Always, false, true))
            }
            ')' if *open > 0 => {
                *open -= 1;
                Some(new(RunsIf::Always, false, true))
            }
            _ => None,
        };
        match next {
            Some(next) => steps.push(std::mem::replace(&mut step, next)),
            None => step.text.push(character),
        }
    }
    steps.push(step);
    steps
}

/// Elsewhere a bracket is text, as in `echo (a)`.
fn opens_block(before: &str) -> bool {
    let start = before.trim_start_matches([' ', '\t', '@']);
    let first: String = start.chars().take(5).take_while(|it| !it.is_whitespace()).collect();
    ["", "if", "else", "for", "do"].iter().any(|keyword| first.eq_ignore_ascii_case(keyword))
}

fn redirect(arrow: char, characters: &mut Characters, step: &mut Step) {
    if matches!(step.text.as_bytes(), [.., b' ', b'0'..=b'9'] | [b'0'..=b'9']) {
        step.text.pop();
    }
    characters.next_if_eq(&'>');
    if characters.next_if_eq(&'&').is_some() {
        characters.next_if(char::is_ascii_digit);
        return;
    }
    while characters.next_if(|it| is_delimiter(*it)).is_some() {}
    let (mut file, mut is_quoted) = (String::new(), false);
    while let Some(next) = characters.next_if(|it| is_quoted || !is_delimiter(*it) && !"&|<>)".contains(*it)) {
        match next {
            '"' => is_quoted = !is_quoted,
            '^' if !is_quoted => file.extend(characters.next()),
            _ => file.push(next),
        }
    }
    if arrow == '<' { step.reads.push(file) } else { step.writes.push(file) }
}

fn is_delimiter(character: char) -> bool {
    character.is_whitespace() || ",;=".contains(character)
}

/// The first word as cmd's own commands read it, without its quotes, and the text after it.
pub fn first_word(text: &str) -> (String, &str) {
    let (text, mut is_quoted) = (text.trim_start_matches(is_delimiter), false);
    let end = text.find(|character| {
        is_quoted ^= character == '"';
        !is_quoted && is_delimiter(character)
    });
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word.replace('"', ""), rest)
}

/// All the words, read in the same way.
pub fn words(mut text: &str) -> Vec<String> {
    let mut words = Vec::new();
    while !text.chars().all(is_delimiter) {
        let (word, rest) = first_word(text);
        words.push(word);
        text = rest;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(line: &str) -> Vec<String> {
        steps(line, &mut 0).into_iter().map(|step| step.text.trim().to_owned()).filter(|it| !it.is_empty()).collect()
    }

    #[test]
    fn operators_split_a_line_unless_quoted_or_escaped() {
        assert_eq!(texts(r#"a "b & c" ^& d && e|f || r^d x"#), [r#"a "b & c" & d"#, "e", "f", "rd x"]);
        assert_eq!(texts("if exist a (b) else (c) & echo (d)"), ["if exist a", "b", "else", "c", "echo (d)"]);
    }

    #[test]
    fn redirections_are_taken_out() {
        let [step] = &steps(r#"sort <in 2>&1 >> "a b.txt" /r 2>nul"#, &mut 0)[..] else { panic!() };
        assert_eq!(words(&step.text), ["sort", "/r"]);
        assert_eq!([step.reads.clone(), step.writes.clone()], [vec!["in"], vec!["a b.txt", "nul"]]);
    }
}
