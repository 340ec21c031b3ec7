//! Redis commands and MongoDB shell code: a read, a change, or the loss of a whole collection.

use super::sql::tokens;
use crate::read::{State, Walker};
use crate::rules;
use crate::value::{UNKNOWN, Value};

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

const MONGO_VALUES: &[&str] = &["db", "true", "false", "null", "new"];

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
                && !line.contains("--")
                && names_only_data(&tokens)
                && squeezed.ends_with(')');
        // To the MongoDB shell, `type = 1` is code.
        let is_redis_read = REDIS_READS.contains(&first) && tokens.get(1).is_none_or(|second| second != "=");
        if squeezed.contains("process.env") {
            walker.shows_variables_in(&code.with(line));
        }
        let is_read = (is_redis_read || is_mongo_read) && calls.all(|(name, _)| MONGO_READS.contains(&name.as_str()));
        if is_drop || !is_read {
            walker.report_at(if is_drop { &rules::DATA_DROP } else { &rules::DATA_CHANGE }, line.trim(), code.span);
        }
    }
}

/// Whether the code names nothing but the database and plain values. Any other name may be `process`.
fn names_only_data(tokens: &[String]) -> bool {
    let at = |index: usize| tokens.get(index).map_or("", String::as_str);
    let mut in_regex = false;
    tokens.iter().enumerate().all(|(index, token)| {
        let previous = at(index.wrapping_sub(1));
        let is_regex_flags = previous == "/" && token.chars().all(|it| "gimsu".contains(it));
        if token == "/" {
            in_regex = !in_regex && [":", "["].contains(&previous);
        }
        let is_member = previous == "." && at(index.wrapping_sub(2)) != ".";
        let is_key = at(index + 1) == ":" && ["{", ",", "$"].contains(&previous);
        let is_plain = MONGO_VALUES.contains(&token.as_str()) || MONGO_READS.contains(&token.as_str());
        match token.starts_with(|it: char| it.is_alphabetic() || it == '_') {
            true => in_regex || is_regex_flags || is_member || is_key || is_plain,
            // A quote in a regex starts no string, and `?` makes a name look like a key.
            false => token != if in_regex { "'" } else { "?" },
        }
    })
}
