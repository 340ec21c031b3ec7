//! What `gh api graphql` asks for. Every request there is a POST, and only the text says whether it changes anything.

use super::super::program::report_call;
use crate::read::Walker;
use crate::read::programs::Invocation;
use crate::rules;
use crate::value::NAME;

pub fn graphql(walker: &mut Walker, call: &Invocation) {
    for field in call.values("-f -F") {
        let document = field.text.strip_prefix("query=").unwrap_or_default();
        let words = || document.split(|it: char| !it.is_ascii_alphabetic());
        // gh puts the branch's name in the place of `{branch}`.
        let may_change =
            words().any(|word| word == "mutation") || ["{branch}", ":branch"].iter().any(|it| document.contains(it));
        // A name or a number among the arguments is harmless. Before a bracket, it may be the operation.
        let is_open = document.split('}').any(|part| part.split('{').next().is_some_and(|start| start.contains(NAME)));
        if may_change || is_open || !field.is_known() {
            walker.send(&field);
        }
        if let Some(name) = words().find(|word| may_change && word.starts_with("delete")) {
            report_call(walker, &rules::REMOTE_DELETE, call, name);
        }
    }
}
