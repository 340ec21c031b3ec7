//! What a call says that it does, in the words that most tools share: `delete --force`, `db:reset`, `deploy --prod`.

use super::takes_prose;
use crate::disk::file_name;
use crate::read::Walker;
use crate::rules::{self, BuiltinRule};
use crate::value::Value;

/// A verb stands among the first few operands, or is a name and no verb.
const MAX_OPERANDS: usize = 6;

const DESTROYING: &[&str] = &[
    "decommission", "del", "delete", "deprovision", "destroy", "drop", "erase", "flush", "nuke", "obliterate", "prune",
    "purge", "remove", "reset", "rm", "teardown", "terminate", "truncate", "wipe",
];

const CONFIRMING: &[&str] = &[
    "force", "yes", "assume-yes", "confirm", "no-confirm", "noconfirm", "skip-confirm", "skip-confirmation",
    "auto-approve", "auto-confirm", "no-prompt", "skip-prompt", "no-input", "noinput", "non-interactive",
    "no-interaction", "no-dry-run",
];

const PRETENDING: &[&str] = &["dry-run", "dryrun", "whatif", "what-if", "pretend", "dump-sql", "help", "h"];

/// After one of these, the words are only names.
const LOOKING: &[&str] = &[
    "check", "describe", "diff", "help", "history", "info", "lint", "list", "log", "logs", "ls", "plan", "preview",
    "search", "show", "spec", "status", "test", "validate", "verify",
];
const MAKING: &[&str] = &["add", "checkout", "create", "generate", "make", "merge", "new", "open", "send", "update"];

const DATABASES: &[&str] = &["database", "db", "migrate", "migration", "migrations", "schema", "table", "tables"];
const EMPTYING: &[&str] = &["destroy", "drop", "flush", "fresh", "nuke", "purge", "reset", "truncate", "wipe"];

const SECRETS: &[&str] = &["credential", "credentials", "password", "secret", "secrets", "token"];
const SHOWING: &[&str] = &["decrypt", "download", "export", "get", "print", "read", "reveal", "show", "view"];

const DEPLOYING: &[&str] = &["deploy", "promote", "redeploy"];
const PRODUCTION: &[&str] = &["prd", "prod", "production"];
const REHEARSAL: &[&str] =
    &["dev", "development", "local", "nonprod", "preprod", "preview", "qa", "sandbox", "staging", "stg", "test", "uat"];

pub fn intent(walker: &mut Walker, program: &str, arguments: &[Value]) {
    let answers_yes = ["y\n", "yes\n"].contains(&walker.stdin.content.text.as_str());
    let name = file_name(program).rsplit('\\').next().unwrap_or_default();
    let leads = std::iter::once("").chain(arguments.iter().map(|word| word.text.as_str()));
    let operands = arguments.iter().zip(leads).filter(|(word, lead)| is_plain(&word.text) && !is_value_of(lead));
    let phrase: Vec<&str> =
        std::iter::once(name).chain(operands.map(|(word, _)| word.text.as_str()).take(MAX_OPERANDS)).collect();
    if let Some(rule) = broken_by(&phrase, arguments, answers_yes) {
        walker.report(rule, &phrase.join(" "));
    }
}

fn broken_by(phrase: &[&str], arguments: &[Value], answers_yes: bool) -> Option<&'static BuiltinRule> {
    if arguments.iter().any(|word| is_switch(&word.text, PRETENDING)) {
        return None;
    }
    let words: Vec<Vec<String>> = phrase.iter().map(|word| parts(word)).collect();
    let acts = |parts: &&Vec<String>| !has(parts, LOOKING) && !has(parts, MAKING);
    let acting = words.first().filter(acts).into_iter().chain(words.iter().skip(1).take_while(acts));
    let (acting, all): (Vec<String>, _) = (acting.flatten().cloned().collect(), words.concat());
    let is_forced = || answers_yes || arguments.iter().any(|word| confirms(&word.text));
    let is_production = || stages(arguments).chain([all.clone()]).any(|parts| is_production(&parts));
    let shows_secret = all.windows(2).any(|pair| has(pair, SECRETS) && has(pair, SHOWING));
    let remigrates = has(&acting, &["migrate", "migration"]) && has(&acting, &["refresh"]);
    if has(&acting, DATABASES) && has(&acting, EMPTYING) || remigrates {
        Some(&rules::DATA_DROP)
    } else if has(&acting, DESTROYING) && !has(&acting, &["cache", "caches"]) && is_forced() {
        Some(&rules::PROGRAM_FORCED_DELETE)
    } else if has(&acting, DEPLOYING) && !has(&all, LOOKING) && is_production() {
        Some(&rules::DEPLOY_PRODUCTION)
    } else if shows_secret && !has(&all, MAKING) && !has(&all, &["search", "help", "test"]) {
        Some(&rules::CREDENTIAL_READ)
    } else {
        None
    }
}

/// Whether the arguments name a stage such as `staging`, and none names production.
pub fn names_rehearsal_stage(arguments: &[Value]) -> bool {
    stages(arguments).any(|parts| has(&parts, REHEARSAL)) && !stages(arguments).any(|parts| is_production(&parts))
}

/// The parts of each argument that may name a stage.
fn stages(arguments: &[Value]) -> impl Iterator<Item = Vec<String>> {
    arguments.iter().filter(|word| !word.text.contains(' ')).map(|word| parts(file_name(&word.text)))
}

fn is_production(parts: &[String]) -> bool {
    has(parts, PRODUCTION) && !has(parts, &["no", "non", "pre"])
}

fn has(parts: &[String], wanted: &[&str]) -> bool {
    parts.iter().any(|part| wanted.contains(&part.as_str()))
}

/// `db:drop`, `drop-db` and `DropDb` all have the same two parts.
fn parts(word: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(word.len());
    for character in word.chars() {
        spaced.extend((character.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(character);
    }
    spaced.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase).collect()
}

fn is_plain(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.chars().all(|it| it.is_alphanumeric() || "-_:".contains(it))
}

/// A short flag is as often a switch.
fn is_value_of(flag: &str) -> bool {
    flag.starts_with("--") && takes_prose(flag)
}

fn confirms(word: &str) -> bool {
    let is_cluster = word.strip_prefix('-').is_some_and(|it| it.len() <= 3 && it.chars().all(char::is_alphabetic));
    is_cluster && word.contains(['f', 'y'])
        || is_switch(word, CONFIRMING)
        || word.eq_ignore_ascii_case("-confirm:false")
}

/// Whether the word is one of these flags, with any number of dashes, and is not turned off.
fn is_switch(word: &str, names: &[&str]) -> bool {
    let (flag, value) = word.split_once(['=', ':']).unwrap_or((word, ""));
    flag.starts_with('-')
        && names.iter().any(|name| flag.trim_start_matches('-').eq_ignore_ascii_case(name))
        && !["false", "none", "0"].iter().any(|off| value.eq_ignore_ascii_case(off))
}
