//! What PowerShell shows or sends without a path being named: a process's environment, and a request's headers.

use super::variables::entries;
use crate::read::Walker;
use crate::read::programs::Invocation;
use crate::rules;
use crate::value::{Object, UNKNOWN, Value};
use crate::wildcard::{matches, matches_any};

/// The property of a process that holds the shell's own environment.
const START_INFO: &str = "startinfo";

/// They print the properties of an object's properties too.
const DEEP_PRINTERS: &[&str] = &["ConvertTo-Json", "ConvertTo-Xml", "Export-Clixml", "Format-Custom"];

/// Many servers take the method from such a header.
const METHOD_HEADERS: &[&str] = &["*method-override*", "x-http-method*"];

/// Reads getting a property. Returns whether its value holds the environment.
pub fn gets_environment(walker: &mut Walker, owners: &[Value], name: &str) -> bool {
    let may_be_it = || name.contains(UNKNOWN) || name.starts_with("ps") || matches(name, START_INFO);
    let gets_it = name == START_INFO || owners.iter().any(|owner| owner.taint.process) && may_be_it();
    if gets_it {
        walker.report(&rules::CREDENTIAL_NEARBY, "the environment");
    }
    gets_it
}

/// Follows processes through a cmdlet, up to one that would print their environment.
pub fn follow_processes(walker: &mut Walker, call: &Invocation, input: &[Value], output: &mut [Value]) {
    if call.title == "Get-Process" {
        return output.iter_mut().for_each(|process| process.taint.process = true);
    }
    if !input.iter().any(|object| object.taint.process) {
        return;
    }
    if DEEP_PRINTERS.contains(&call.title.as_str()) {
        walker.report(&rules::CREDENTIAL_NEARBY, "the environment");
        output.iter_mut().for_each(|text| text.taint.environment = true);
    }
    let chosen = call.values("-Property");
    let is_other = |name: &Value| name.is_known() && !matches(&name.text.to_lowercase(), START_INFO);
    if call.title == "Select-Object" && !chosen.is_empty() && chosen.iter().all(is_other) {
        output.iter_mut().for_each(|record| record.taint.process = false);
    }
}

/// A header that cannot be known may carry a file's content, or change the method.
pub fn check_headers(walker: &mut Walker, call: &Invocation) {
    for headers in call.values("-Headers") {
        let Object::Table(table) = headers.object else { return walker.send(&headers.with(&call.title)) };
        let names: Vec<String> = walker.heap.tables.get(table).into_iter().flatten().map(|it| it.0.clone()).collect();
        let is_known = entries(walker, table, &headers.text).iter().all(Value::is_known);
        if !is_known || names.iter().any(|name| name.contains(UNKNOWN) || matches_any(METHOD_HEADERS, name)) {
            walker.send(&headers.with(&call.title));
        }
    }
}
