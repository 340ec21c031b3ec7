//! SQL, and the commands of its clients: a read, a change, or the loss of a whole table.

use crate::read::programs::roles::apply;
use crate::read::programs::{Invocation, Role};
use crate::read::{State, Walker};
use crate::rules::{self, BuiltinRule};
use crate::value::Value;
use crate::wildcard::matches_any;

const READING: &[&str] = &["select", "with", "values", "table", "show", "describe", "desc", "explain"];
const CHANGING: &[&str] =
    &["insert", "update", "delete", "merge", "into", "create", "alter", "drop", "call", "execute"];

/// Words that may stand before a parenthesis in a read. Any other is a function that may do anything.
const PLAIN_CALLS: &[&str] = &[
    "select", "from", "where", "and", "or", "not", "in", "as", "on", "join", "using", "exists", "values", "over", "by",
    "filter", "any", "all", "union", "when", "then", "else", "having", "distinct", "explain", "count", "sum", "avg",
    "min", "max", "round", "abs", "coalesce", "ifnull", "nullif", "cast", "length", "lower", "upper", "trim", "substr",
    "substring", "left", "right", "concat", "replace", "now", "date", "datetime", "date_trunc", "strftime", "extract",
    "to_char", "version", "database", "current_database", "row_number", "rank", "lag", "lead", "array_agg",
    "string_agg", "group_concat", "json_extract", "json_agg", "typeof", "pg_size_pretty", "pg_*_size", "table_info",
    "index_list", "foreign_key_list",
];

const PLAIN_META: &[&str] = &[
    "\\d*", "\\l", "\\l+", "\\list", "\\x", "\\q", "\\conninfo", "\\timing", ".tables", ".schema", ".indexes",
    ".databases", ".headers", ".header", ".mode", ".dump", ".quit", ".exit",
];

/// What follows `DROP` where no rows are lost. `ON`, `ANY` and a comma follow it where it is a privilege.
const NOT_DATA: &[&str] = &[
    "index", "view", "trigger", "function", "procedure", "routine", "aggregate", "rule", "policy", "statistics",
    "constraint", "default", "not", "foreign", "primary", "key", "check", "identity", "expression", "temporary", "on",
    "any", ",",
];

/// What follows `TRUNCATE` where it is a function, a privilege, a trigger's event or a column.
const NOT_A_TABLE: &[&str] = &["(", ")", ",", "=", "on", "or", "from", "any"];

/// The clients' own commands that run a program, or read or write a file.
const CLIENT_COMMANDS: &[(&[&str], Role)] = &[
    (&["\\!", "system", "pager", ".sh", ".she", ".shel", ".shell", ".sy*"], Role::Shell),
    (&["source", "\\.", "\\i", "\\ir", "\\include", ".read"], Role::SqlFile),
    (&["tee", "\\o", "\\out", ".once", ".output"], Role::Write),
];

pub fn sql(walker: &mut Walker, code: &Value, state: &State) {
    for line in code.text.lines() {
        line.split(';').for_each(|part| client_command(walker, &code.with(part.trim()), state));
    }
    let statements = for_the_server(&code.text);
    // Dialects disagree on where such a string ends, even within one statement.
    if statements.contains("\\'") {
        walker.report_at(&rules::DATA_CHANGE, "an escaped quote", code.span);
    }
    // MySQL lets a backslash escape a quote and the others do not, so both readings count.
    for backslash_escapes in [false, true] {
        for statement in tokens(&statements, backslash_escapes).split(|token| token == ";") {
            let words: Vec<&str> = statement.iter().map(String::as_str).collect();
            if let Some(rule) = judge_statement(&words) {
                let subject = words.iter().take(4).copied().collect::<Vec<_>>().join(" ");
                walker.report_at(rule, &subject, code.span);
            }
        }
    }
}

/// To mysql, `\d` is no question about tables. It makes any text end a statement.
pub fn mysql(walker: &mut Walker, call: &Invocation) {
    if call.words.iter().chain([&walker.stdin.content]).any(|code| code.text.contains("\\d")) {
        walker.report(&rules::DATA_CHANGE, "another delimiter");
    }
}

fn client_command(walker: &mut Walker, command: &Value, state: &State) {
    let Some((name, argument)) = command.text.split_once([' ', '\t']) else { return };
    let name = if name.starts_with('\\') { name.to_owned() } else { name.to_lowercase() };
    let fits = |role| role == Role::Shell || !argument.trim().contains([' ', ',']);
    if let Some((_, role)) = CLIENT_COMMANDS.iter().find(|(names, role)| matches_any(names, &name) && fits(*role)) {
        // A column can have such a name too. As a command it is no read, and so is not routine anyway.
        walker.deeper(|walker| walker.danger_only(|it| apply(it, *role, &command.with(argument.trim()), state)));
    }
}

/// The text without the client's harmless commands, and with a `;` wherever a client ends a statement without one.
fn for_the_server(text: &str) -> String {
    let (mut statements, mut is_between, mut may_be_quoted) = (String::new(), true, false);
    for line in text.lines() {
        let first = line.split_whitespace().next().unwrap_or_default();
        let is_one_command = !line.contains(['`', ';', '|']) && line.trim().rfind('\\').is_none_or(|place| place == 0);
        let is_inert = !may_be_quoted || line.chars().all(|it| it.is_alphanumeric() || "\\ ._+".contains(it));
        if matches_any(PLAIN_META, first) && is_between && is_one_command && is_inert {
            continue;
        }
        may_be_quoted |= line.contains(['\'', '"', '`', '[', '$', '#']) || line.contains("/*") || line.contains("--");
        let words = tokens(line, false);
        let (before, after) = match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            // SQLite's shell takes these for a semicolon. The line itself is then no read.
            ["go", ..] | ["/"] | ["/", "-", "-", ..] => (";", ";"),
            ["use", ..] if is_between => ("", ";"),
            _ => ("", ""),
        };
        statements.extend([before, line, "\n", after]);
        is_between = !after.is_empty() || words.last().map_or(is_between, |last| last == ";");
    }
    statements
}

fn judge_statement(words: &[&str]) -> Option<&'static BuiltinRule> {
    let first = *words.first()?;
    let has = |word| words.contains(&word);
    let has_pair = |is_pair: fn(&str, &str) -> bool| words.iter().zip(words.iter().skip(1)).any(|(a, b)| is_pair(a, b));
    let condition = words.split(|word| *word == "where").nth(1);
    let takes_every_row = condition.is_none_or(|it| matches!(it, ["true" | "1"] | ["1", "=", "1"]));
    let drops = has_pair(|first, second| match first {
        "drop" => !NOT_DATA.contains(&second),
        "truncate" => !NOT_A_TABLE.contains(&second),
        _ => false,
    });
    // The body of a trigger or a routine is only stored.
    let is_stored = |word: &&str| ["trigger", "rule", "function", "procedure"].contains(word);
    let defines =
        first == "create" && words.iter().skip(1).find(|it| !["or", "replace"].contains(it)).is_some_and(is_stored);
    let rewrites = has_pair(|first, second| first == "delete" && second == "from") && !defines
        || ["update", "delete"].contains(&first);
    let is_plan = first == "explain" && !has("analyze") && !has("analyse");
    if (drops || rewrites && takes_every_row) && !is_plan {
        return Some(&rules::DATA_DROP);
    }
    let calls_unknown = has_pair(|name, next| {
        next == "("
            && name.starts_with(|it: char| it.is_alphabetic() || "_'".contains(it))
            && !matches_any(PLAIN_CALLS, name)
    });
    let is_read = READING.contains(&first)
        || first == "use" && words.len() == 2
        || first == "pragma" && !has("=")
        || ["begin", "commit", "rollback"].contains(&first) && words.len() == 1;
    let changes = first != "show" && words.iter().any(|word| CHANGING.contains(word));
    // Comments, quotes and variables that only some dialects have, and that could hide a statement.
    let may_hide = ["\\", "#", "$"].into_iter().any(has)
        || has("[") && has("'")
        || has_pair(|first, second| first == "-" && second == "-")
        || words.split(|word| *word != ":").any(|colons| colons.len() % 2 == 1);
    (!is_read || changes || calls_unknown || may_hide).then_some(&rules::DATA_CHANGE)
}

/// Lowercase words and single symbols. A quoted string or name is one `'`.
pub fn tokens(code: &str, backslash_escapes: bool) -> Vec<String> {
    let mut tokens = Vec::new();
    let mut characters = code.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        let after = |end| rest.split_once(end).map_or("", |(_, after)| after).chars();
        match character {
            '-' if rest.starts_with("- ") => characters = after("\n"),
            // MySQL runs what is in `/*! */`, and MariaDB what is in `/*M! */`.
            '/' if rest.starts_with('*') && !rest.starts_with("*!") && !rest.starts_with("*M!") => {
                // PostgreSQL nests comments.
                if rest.split("*/").next().is_some_and(|comment| comment.contains("/*") || comment.ends_with('/')) {
                    tokens.push("#".to_owned());
                }
                characters = after("*/");
            }
            '\'' | '"' | '`' => {
                while let Some(inner) = characters.next().filter(|inner| *inner != character) {
                    if inner == '\\' && backslash_escapes {
                        characters.next();
                    }
                }
                tokens.push("'".to_owned());
            }
            _ if character.is_alphanumeric() || character == '_' => {
                let (tail, after) =
                    rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len()));
                tokens.push(format!("{character}{tail}").to_lowercase());
                characters = after.chars();
            }
            _ if character.is_whitespace() => {}
            _ => tokens.push(character.to_string()),
        }
    }
    tokens
}
