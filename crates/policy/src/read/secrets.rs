//! What a variable's name says about its value.

use super::Walker;
use crate::rules;
use crate::value::{Taint, Value};
use crate::wildcard::matches_any;

/// A name is cut into words at each `_`. Any of these makes it a secret's.
const SECRET_WORDS: &[&str] = &[
    "*TOKEN", "*SECRET", "*SECRETS", "SECRETKEY", "SECRETID", "*PASSWORD", "*PASSWORDS", "*PASSWD", "*PASSPHRASE",
    "*APIKEY", "*ACCESSKEY", "*PRIVATEKEY", "*CREDENTIALS",
];

/// So does a whole name like one of these.
const SECRET_NAMES: &[&str] = &[
    "*_KEY", "*_KEY_ID", "*_KEY_BASE", "*API_KEY_*", "*ACCESS_KEY_*", "*PRIVATE_KEY_*", "*_PAT", "*_PASS", "*_PWD",
    "*_CREDS", "*_JWT",
];

/// After a secret's name, these say where it is kept, or something else about it.
const PLACES: &[&str] = &["FILE", "PATH", "DIR"];
const DETAILS: &[&str] =
    &["NAME", "ARN", "TYPE", "LIMIT", "COUNT", "LENGTH", "TTL", "EXPIRY", "ENDPOINT", "ENABLED", "REQUIRED"];

/// Keys that open nothing.
const PLAIN_KEYS: &[&str] = &["*PUBLIC_KEY", "*CACHE_KEY", "*SORT_KEY", "*PRIMARY_KEY", "*PARTITION_KEY", "*ISSUE_KEY"];

/// Words in the names of values that often hold a secret, as a database's address holds its password.
const DOUBTFUL_WORDS: &[&str] = &[
    "*SECRET*", "*PASSWORD*", "*PASSWD*", "CREDENTIAL", "CREDS", "KEY", "KEYS", "PRIVATE", "DSN", "CONN",
    "CONNECTION*", "CONNSTR*", "*WEBHOOK*", "AUTH", "AUTHORIZATION", "BEARER", "JWT", "COOKIE", "COOKIES", "PASS",
    "PW", "SALT", "SAS", "MNEMONIC",
];

const DOUBTFUL_NAMES: &[&str] =
    &["HTTP*_PROXY", "ALL_PROXY", "KUBECONFIG_*", "*SERVICE_ROLE*", "*SERVICE_ACCOUNT*", "*_SA_JSON"];

/// An address may hold one too, unless its name has one of these words and none of a service that needs a login.
const OPEN_ADDRESSES: &[&str] = &[
    "BASE", "PUBLIC", "SITE", "APP", "API", "WEB", "SERVER", "HOMEPAGE", "DOCS", "CDN", "FRONTEND", "BACKEND",
    "REDIRECT", "CALLBACK", "DOWNLOAD", "PR", "ISSUE", "JOB", "BUILD", "RUN", "PREVIEW",
];
const CLOSED_ADDRESSES: &[&str] =
    &["DATABASE", "*DB", "*SQL*", "POSTGRES*", "PG", "MONGO*", "REDIS*", "*AMQP*", "*MQ", "BROKER", "SMTP", "HOOK"];

/// The history that the value of a variable starts with, if the command has not set it.
pub fn taint_of_variable(name: &str) -> Taint {
    let upper = name.to_uppercase();
    let words = || upper.split('_').map(|word| word.trim_end_matches(|it: char| it.is_ascii_digit()));
    let has = |patterns: &[&str]| words().any(|word| matches_any(patterns, word));
    let last = words().next_back().unwrap_or_default();
    let is_named_so = has(SECRET_WORDS) || matches_any(SECRET_NAMES, &upper);
    let is_beside = PLACES.contains(&last) || DETAILS.contains(&last) || matches_any(PLAIN_KEYS, &upper);
    // A name in lower case is most often a script's own variable.
    let secret = is_named_so && !is_beside && upper == name;
    let is_address = upper.contains('_') && words().any(|word| word.ends_with("URL") || word.ends_with("URI"));
    let may_be_secret = is_named_so
        || has(DOUBTFUL_WORDS) && !is_beside && (upper == name || upper.contains('_')) && last != "SOCK"
        || matches_any(DOUBTFUL_NAMES, name)
        || is_address && (has(CLOSED_ADDRESSES) || !has(OPEN_ADDRESSES));
    Taint { secret, may_be_secret, leads_to_secret: is_named_so && PLACES.contains(&last), ..Taint::default() }
}

impl Walker<'_> {
    /// Reads showing the variable of this name, in any case.
    pub fn shows_variable(&mut self, name: &Value) {
        let taint = taint_of_variable(&name.text.trim_matches('*').to_uppercase());
        if taint.secret || taint.may_be_secret {
            self.report_value(if taint.secret { &rules::CREDENTIAL_READ } else { &rules::CREDENTIAL_NEARBY }, name);
        }
    }

    /// The same for code that reads the environment, and so may show each variable that it names.
    pub fn shows_variables_in(&mut self, code: &Value) {
        let mut words = code.text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        if let Some(name) = words.find(|word| taint_of_variable(word).secret) {
            self.report_at(&rules::CREDENTIAL_READ, name, code.span);
        }
    }
}
