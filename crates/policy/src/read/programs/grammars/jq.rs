//! A jq or yq filter is routine unless it reads the environment, another file or more code.

use crate::read::programs::Role;
use crate::read::programs::roles::apply;
use crate::read::{State, Walker};
use crate::rules;
use crate::value::Value;

const JQ_ENVIRONMENT: &[&str] = &["env", "ENV"];
const JQ_LOADING: &[&str] = &["import", "include", "modulemeta"];

/// yq needs no break between two operators, so these count anywhere in a word: `strenv`, `load_xml`, `1orload`.
const YQ_ENVIRONMENT: &[&str] = &["env"];
const YQ_LOADING: &[&str] = &["load", "eval", "system"];

/// yq reads a field's name up to one of these, quotes and all.
const FIELD_ENDS: &str = " ;{}:[],|.()=\n";

/// Returns whether the filter reads the environment. A program named `yq` may also be a wrapper around jq.
pub fn jq(walker: &mut Walker, role: Role, filter: &Value, state: &State) -> bool {
    let code = without_strings(&filter.text);
    let words = operators(&code);
    let has = |whole: &[&str], parts: &[&str]| {
        let is_part = |word: &str| role == Role::Yq && parts.iter().any(|part| word.contains(part));
        words.iter().any(|word| whole.contains(word) || is_part(word))
    };
    let reads_environment = has(JQ_ENVIRONMENT, YQ_ENVIRONMENT);
    if reads_environment {
        walker.report_at(&rules::CREDENTIAL_NEARBY, "the environment", filter.span);
        walker.shows_variables_in(filter);
    }
    if has(JQ_LOADING, YQ_LOADING) || !filter.is_known() {
        walker.report_value(&rules::CODE_UNREAD, filter);
        for path in filter.text.split("(\"").skip(1).filter_map(|rest| rest.split('"').next()) {
            walker.danger_only(|walker| apply(walker, Role::Read, &filter.with(path), state));
        }
    }
    reads_environment
}

/// The filter without its strings, up to the first that holds code or that may be no string.
fn without_strings(filter: &str) -> String {
    let (mut code, mut rest) = (String::new(), filter);
    while let Some((before, after)) = rest.split_once('"').filter(|(before, _)| !before.contains('#')) {
        let mut is_escaped = false;
        let is_end = |it| {
            !std::mem::replace(&mut is_escaped, false) && (it == '"' || std::mem::replace(&mut is_escaped, it == '\\'))
        };
        let Some((text, later)) = after.split_once(is_end) else { break };
        let run = before.trim_end_matches(|it| !FIELD_ENDS.contains(it));
        let is_quoted_field = before.ends_with('.') && text.chars().all(|it| is_in_word(it) || "-./".contains(it));
        if text.contains("\\(") || run.ends_with('.') && !is_quoted_field {
            break;
        }
        code.extend([before, " "]);
        rest = later;
    }
    code + rest
}

/// The words that are neither a field, as in `.env`, nor a variable of the filter's own.
fn operators(code: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), code);
    while let Some((before, after)) = rest.find(is_in_word).and_then(|start| rest.split_at_checked(start)) {
        let (word, later) = after.split_at(after.find(|it| !is_in_word(it)).unwrap_or(after.len()));
        let is_field = before.ends_with('.') && !before.ends_with("..");
        if !is_field && (!before.ends_with('$') || word == "ENV") {
            words.push(word.trim_start_matches(|it: char| it.is_ascii_digit()));
        }
        rest = later;
    }
    words
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
