//! On Windows a program gets one line of text, and splits it into arguments itself.

/// Splits as Microsoft's C runtime does. Backslashes are special only before a quote.
pub fn split(line: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        if !is_quoted && matches!(character, ' ' | '\t') {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match character {
            '\\' => {
                let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&'\\')).count();
                let escapes = characters.peek() == Some(&'"');
                word.extend(std::iter::repeat_n('\\', if escapes { count / 2 } else { count }));
                word.extend(characters.next_if(|_| escapes && count % 2 == 1));
            }
            '"' if is_quoted && characters.next_if_eq(&'"').is_some() => word.push('"'),
            '"' => is_quoted = !is_quoted,
            other => word.push(other),
        }
    }
    words.extend(word);
    words
}

/// One argument as Windows PowerShell 5.1 writes it: quoted if a space lies outside its own quotes, and not escaped.
pub fn quoted(word: &str) -> String {
    let has_bare_space = word.split('"').step_by(2).any(|outside| outside.contains(char::is_whitespace));
    if has_bare_space { format!("\"{word}\"") } else { word.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_backslashes_follow_the_c_runtime() {
        assert_eq!(split(r#"a "b c"  d"e f"g "" h"#), ["a", "b c", "de fg", "", "h"]);
        assert_eq!(split(r#"C:\a\\b \"x "y\\" "p""q" "z\" w"#), [r"C:\a\\b", "\"x", r"y\", "p\"q", "z\" w"]);
    }

    #[test]
    fn only_a_bare_space_is_quoted() {
        assert_eq!(["a", "a b", r#"x="a b""#].map(quoted), ["a", r#""a b""#, r#"x="a b""#]);
    }
}
