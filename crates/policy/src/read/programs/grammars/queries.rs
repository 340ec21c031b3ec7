//! SQL, Redis commands and MongoDB shell code: a read, a change, or the loss of a whole table.

use crate::read::programs::Role;
use crate::read::programs::roles::apply;
use crate::read::{State, Walker};
use crate::rules::{self, BuiltinRule};
use crate::value::{UNKNOWN, Value};
use crate::wildcard::matches_any;

const READING: &[&str] = &["select", "with", "values", "table", "show", "describe", "desc", "explain", "use"];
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

pub fn sql(walker: &mut Walker, code: &Value, state: &State) {
    let mut statements = String::new();
    for line in code.text.lines() {
        let (first, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        if ["\\!", ".shell", ".system", "system"].contains(&first) {
            apply(walker, Role::Shell, &code.with(rest), state);
        }
        if !matches_any(PLAIN_META, first) || line.contains(['`', ';', '|']) || rest.contains('\\') {
            statements.extend([line, "\n"]);
        }
    }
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

fn judge_statement(words: &[&str]) -> Option<&'static BuiltinRule> {
    let first = *words.first()?;
    let has = |word| words.contains(&word);
    let has_pair = |is_pair: fn(&str, &str) -> bool| words.iter().zip(words.iter().skip(1)).any(|(a, b)| is_pair(a, b));
    let condition = words.split(|word| *word == "where").nth(1);
    let takes_every_row = condition.is_none_or(|it| matches!(it, ["true" | "1"] | ["1", "=", "1"]));
    let drops = has_pair(|first, second| match first {
        "drop" => !["index", "view", "trigger", "function", "constraint", "default", "not", "policy"].contains(&second),
        "truncate" => second != "(",
        _ => false,
    });
    let rewrites =
        has_pair(|first, second| first == "delete" && second == "from") || ["update", "delete"].contains(&first);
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
fn tokens(code: &str, backslash_escapes: bool) -> Vec<String> {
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

const REDIS_READS: &[&str] = &[
    "ping", "info", "dbsize", "get", "mget", "keys", "scan", "exists", "type", "ttl", "pttl", "strlen", "hget",
    "hgetall", "hkeys", "hlen", "hmget", "lrange", "llen", "lindex", "smembers", "scard", "sismember", "zrange",
    "zcard", "zscore", "xlen", "xrange", "time",
];

const MONGO_READS: &[&str] = &[
    "find", "findone", "count", "countdocuments", "estimateddocumentcount", "distinct", "limit", "skip", "sort",
    "pretty", "toarray", "stats", "version", "getindexes", "getcollection", "getcollectionnames", "getsiblingdb",
    "printjson", "print", "objectid", "isodate",
];

pub fn nosql(walker: &mut Walker, code: &Value, _: &State) {
    for line in code.text.trim_end_matches(" --quiet").split(['\n', ';']) {
        let tokens = tokens(line, true);
        let Some(first) = tokens.first().map(String::as_str) else { continue };
        let squeezed = tokens.concat();
        let empties = [".dropdatabase(", ".drop(", "dropdatabase:", ".deletemany({})", ".deletemany()", ".remove({})"];
        let is_drop = ["flushall", "flushdb", "shutdown"].contains(&first)
            || ["del", "unlink"].contains(&first) && line.contains(UNKNOWN)
            || empties.iter().any(|call| squeezed.contains(call));
        let mut calls = tokens.iter().zip(tokens.iter().skip(1)).filter(|(_, next)| *next == "(");
        // The words after `--eval` are joined to its code, and one of them may name a script.
        let is_mongo_read = ["show", "use"].contains(&first) && tokens.len() == 2
            || ["db", "print", "printjson"].contains(&first)
                && !line.contains(['`', '='])
                && !line.contains(" -")
                && squeezed.ends_with(')');
        let is_read = (REDIS_READS.contains(&first) || is_mongo_read)
            && calls.all(|(name, _)| MONGO_READS.contains(&name.as_str()));
        if is_drop || !is_read {
            walker.report_at(if is_drop { &rules::DATA_DROP } else { &rules::DATA_CHANGE }, line.trim(), code.span);
        }
    }
}
