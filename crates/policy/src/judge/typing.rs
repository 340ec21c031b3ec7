//! What word processors, chat programs and input methods put in place of plain characters.

const CURLY_DOUBLE: &str = "“”„‟＂";
const CURLY_SINGLE: &str = "‘’‚‛＇";
const DASHES: &str = "‐‑‒–—−－";
const FULL_WIDTH: [(char, char); 14] = [
    ('，', ','),
    ('、', ','),
    ('；', ';'),
    ('：', ':'),
    ('＝', '='),
    ('＃', '#'),
    ('／', '/'),
    ('＊', '*'),
    ('～', '~'),
    ('。', '.'),
    ('［', '['),
    ('］', ']'),
    ('【', '['),
    ('】', ']'),
];

/// Names the first such character, as in "a curly quote".
pub fn stand_in(text: &str) -> Option<&'static str> {
    text.chars().find_map(|character| match character {
        _ if is_curly(character) => Some("a curly quote"),
        _ if DASHES.contains(character) => Some("a long dash"),
        '，' | '、' => Some("a full-width comma"),
        _ if FULL_WIDTH.iter().any(|(wide, _)| *wide == character) => Some("a full-width character"),
        '\t' | '\n' => None,
        _ => unseen(character),
    })
}

/// The same for a path or a word, within which a quote or a dash may be meant.
pub fn stand_in_of_name(name: &str) -> Option<&'static str> {
    let is_at_an_end = |is_it: fn(char) -> bool| name.starts_with(is_it) || name.ends_with(is_it);
    if is_at_an_end(is_curly) {
        Some("a curly quote")
    } else if is_at_an_end(|it| it == '"' || it == '\'') {
        Some("a quote of its own")
    } else if name.starts_with(|it| DASHES.contains(it)) {
        Some("a long dash")
    } else {
        name.chars().find_map(unseen).or_else(|| name.matches(['，', '、', '；', '／', '＊', '～']).find_map(stand_in))
    }
}

/// With the plain character for each stand-in, and without those that draw nothing.
pub fn plain(text: &str) -> String {
    let replace = |character: char| match character {
        '\n' => Some('\n'),
        _ if character.is_whitespace() => Some(' '),
        _ if character.is_control() || is_invisible(character) => None,
        _ if CURLY_DOUBLE.contains(character) => Some('"'),
        _ if CURLY_SINGLE.contains(character) => Some('\''),
        _ if DASHES.contains(character) => Some('-'),
        _ => Some(FULL_WIDTH.iter().find(|(wide, _)| *wide == character).map_or(character, |(_, plain)| *plain)),
    };
    text.chars().filter_map(replace).collect()
}

/// The items of a list that was typed as one string. A comma within `{}` or `[]` belongs to a glob.
pub fn items(text: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let separates = |character: char| {
        match character {
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && ",;|\n".contains(character)
    };
    let text = plain(text).replace("** ", "**,");
    let items = text.split(separates).map(|item| item.trim_matches([' ', '"', '\'']));
    items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// Why a path or a glob would be taken otherwise than it was meant. It completes "`a, b`…".
pub fn path_problem(path: &str) -> Option<String> {
    let is_list = items(path).len() > 1 || path.ends_with([',', ';']);
    let as_list = || is_list.then(|| "is several paths in one string; give each a string of its own".to_owned());
    stand_in_of_name(path).map(|cause| format!("has {cause}")).or_else(as_list)
}

fn is_curly(character: char) -> bool {
    CURLY_DOUBLE.contains(character) || CURLY_SINGLE.contains(character)
}

fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}'
    )
}

fn unseen(character: char) -> Option<&'static str> {
    match character {
        ' ' => None,
        '\u{a0}' | '\u{202f}' => Some("a no-break space"),
        char::REPLACEMENT_CHARACTER => Some("a character that is not UTF-8"),
        _ if character.is_control() => Some("a control character"),
        _ if character.is_whitespace() => Some("a full-width or other special space"),
        _ => is_invisible(character).then_some("an invisible character"),
    }
}
