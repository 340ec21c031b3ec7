//! Takes the secret values out of a credential file, whatever its format.
//!
//! Masking a value that is no secret would garble ordinary output, so a value must look like one.

use once_cell::sync::Lazy;
use regex::Regex;

use crate::known::{MIN_BYTES, Secret};

const MAX_VALUE_BYTES: usize = 8 << 10;
/// From this length a value counts by its looks alone.
const MIN_RANDOM_BYTES: usize = 20;

const SECRET_WORDS: &[&str] = &["pass", "secret", "token", "credential", "private", "apikey", "webhook", "cookie"];
const SECRET_ENDINGS: &[&str] =
    &["key", "pwd", "pw", "pat", "auth", "authident", "salt", "pepper", "keydata", "keybase"];
/// `TOKEN_URL` and `PASSWORD_FILE` say where a secret is.
const PLAIN_ENDINGS: &[&str] = &[
    "file", "path", "dir", "host", "type", "name", "user", "region", "helper", "store", "method", "header", "prefix",
    "expiry", "expiration", "endpoint", "version", "sha", "commit", "address",
];
/// They are built into pages that anyone can load.
const PUBLIC_WORDS: &[&str] = &["public", "publishable"];
const PLACEHOLDERS: &[&str] =
    &["changeme", "change_me", "change-me", "your_", "your-", "placeholder", "xxxxxx", "****", "${", "{{", "$("];

struct Patterns {
    /// A name with `=` or `:`, an XML tag, or `.netrc`'s word. The value follows.
    name: Regex,
    /// The password in an address, or a token in place of its user.
    login: Regex,
    private_key: Regex,
}

static PATTERNS: Lazy<Option<Patterns>> = Lazy::new(|| {
    Some(Patterns {
        name: Regex::new(r#"(?-u)([\w.-]+)["']?[ \t]*[=:][ \t]*|<(\w+)>|\b(password)[ \t]+"#).ok()?,
        login: Regex::new(r#"://(?:[^ \t\r\n/:@"']*:)?([^ \t\r\n/"']+)@"#).ok()?,
        private_key: Regex::new(r"(?s)PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END|\z)").ok()?,
    })
});

/// What a file is for, which says how readily a value in it counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// As a `.env` does. A random value counts whatever its name, where elsewhere it is more often an id.
    Variables,
    Credentials,
    /// Much else besides, as a shell's history or a translation named `auth.json` does. Only a random value counts.
    Anything,
}

pub fn values_in(file: &str, text: &str, holds: Holds) -> Vec<Secret> {
    let lists_variables = holds == Holds::Variables;
    let is_secret = |value: &str| holds != Holds::Anything && is_secret(value);
    let Some(patterns) = PATTERNS.as_ref() else { return Vec::new() };
    let file_name = file.rsplit(['/', '\\']).next().unwrap_or_default();
    let mut found: Vec<(&str, &str)> = Vec::new();
    for line in text.lines().map(str::trim) {
        let mut first_name = None;
        for groups in patterns.name.captures_iter(line) {
            let (Some(whole), Some(name)) = (groups.get(0), groups.iter().skip(1).flatten().next()) else { continue };
            let is_first = first_name.is_none();
            let name = name.as_str();
            first_name.get_or_insert(name);
            let (said, counts_by_looks) = (said_by(name), lists_variables && is_first);
            if said == Said::Secret || said == Said::Nothing && counts_by_looks {
                let rest = line.get(whole.end()..).unwrap_or_default();
                let value = value_at(rest, counts_by_looks, whole.as_str().ends_with('>'));
                found.extend((is_random(value) || said == Said::Secret && is_secret(value)).then_some((name, value)));
            }
        }
        let passwords = patterns.login.captures_iter(line).filter_map(|groups| {
            let (whole, secret) = (groups.get(0)?.as_str(), groups.get(1)?.as_str());
            let has_user = whole.len() > "://@".len() + secret.len();
            (is_random(secret) || has_user && is_secret(secret)).then_some(secret)
        });
        let name = first_name.filter(|_| lists_variables).unwrap_or(file_name);
        found.extend(passwords.map(|password| (name, password)));
        if file_name.contains("pgpass") {
            found.extend(line.splitn(5, ':').nth(4).filter(|password| is_secret(password)).map(|it| (file_name, it)));
        }
    }
    // A file may be one token and nothing else.
    found
        .extend(Some(text.trim()).filter(|token| found.is_empty() && is_random(token)).map(|token| (file_name, token)));

    let mut secrets: Vec<_> = found.into_iter().flat_map(|(name, value)| spellings(file, name, value)).collect();
    secrets.extend(private_keys_in(file, text));
    secrets.sort();
    secrets.dedup();
    secrets
}

/// Each line of each private key, as a search prints them one by one. In JSON they are joined by `\n`.
pub fn private_keys_in(file: &str, text: &str) -> Vec<Secret> {
    let bodies = PATTERNS.iter().flat_map(|it| it.private_key.captures_iter(text)).filter_map(|groups| groups.get(1));
    let lines = bodies.flat_map(|body| body.as_str().split(|it: char| it.is_whitespace() || "\"'`".contains(it)));
    let lines = lines.flat_map(|line| line.split("\\n")).map(|line| line.trim_end_matches("\\r"));
    let is_base64 = |line: &&str| line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    let of_keys = lines
        .filter(is_base64)
        .filter(|line| line.len() >= 2 * MIN_RANDOM_BYTES || line.ends_with('=') || is_random(line));
    of_keys.flat_map(|line| spellings(file, "private-key", line).into_iter().take(1)).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Said {
    Secret,
    Nothing,
    Plain,
}

/// What a name says of its value.
fn said_by(name: &str) -> Said {
    let name = name.to_ascii_lowercase().replace(['_', '-', '.'], "");
    // `API_KEY_2` is a key, but `TOKEN_USER1` is no user's name.
    let unnumbered = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let ends = |name: &str, endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    if has(PUBLIC_WORDS) || ends(&name, PLAIN_ENDINGS) || name.ends_with("id") && !name.ends_with("keyid") {
        Said::Plain
    } else if has(SECRET_WORDS) || ends(unnumbered, SECRET_ENDINGS) && unnumbered != "key" {
        Said::Secret
    } else {
        Said::Nothing
    }
}

/// The value at the start of `rest`, without its quotes or a comment.
fn value_at(rest: &str, runs_to_the_end: bool, is_in_tag: bool) -> &str {
    let rest = rest.get(..rest.floor_char_boundary(MAX_VALUE_BYTES)).unwrap_or_default();
    if let Some(quote) = rest.chars().next().filter(|it| ['"', '\'', '`'].contains(it)) {
        let inner = rest.get(1..).unwrap_or_default();
        let is_end = |(at, _): &(usize, &str)| quote != '"' || !inner.get(..*at).is_some_and(|it| it.ends_with('\\'));
        return inner.match_indices(quote).find(is_end).and_then(|(end, _)| inner.get(..end)).unwrap_or(inner);
    }
    let value = match () {
        () if is_in_tag => rest.split('<').next(),
        () if runs_to_the_end => rest.split(" #").next().and_then(|value| value.split("\t#").next()),
        () => rest.split([' ', '\t', ';']).next(),
    };
    value.unwrap_or_default().trim().trim_end_matches(',')
}

/// For a value whose name says that it is a secret: it is no word, number, path, address or placeholder.
fn is_secret(value: &str) -> bool {
    let lowercase = value.to_ascii_lowercase();
    let is_word = value.len() < 16
        && value.bytes().skip(1).all(|it| it.is_ascii_lowercase())
        && value.starts_with(char::is_alphabetic);
    let is_number = value.len() < 12 && value.bytes().all(|it| it.is_ascii_digit());
    // A webhook's address is its secret.
    let is_address = value.contains("://") && !value.split('/').skip(3).any(is_random);
    let is_path = starts_as_path(value) && !is_random(value);
    let is_variable =
        value.strip_prefix('$').is_some_and(|name| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_'));
    let is_placeholder =
        PLACEHOLDERS.iter().any(|it| lowercase.contains(it)) || value.starts_with('<') && value.ends_with('>');
    value.len() >= MIN_BYTES
        && !(is_word
            || is_number
            || is_address
            || is_path
            || is_variable
            || is_placeholder
            || value.contains("PRIVATE KEY"))
}

fn starts_as_path(value: &str) -> bool {
    ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start))
}

/// Whether it looks like a generated token.
fn is_random(value: &str) -> bool {
    value.len() >= MIN_RANDOM_BYTES
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_.~-:".contains(&byte))
        && !value.contains("://")
        && (value.split(|it: char| !it.is_ascii_alphanumeric()).any(is_random_run)
            || !starts_as_path(value) && is_random_throughout(value))
}

/// Whether letters and digits keep changing their kind, or are of both cases alike.
fn is_random_run(run: &str) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = run.as_bytes().chunk_by(|one, other| kind(one) == kind(other)).count();
    run.len() >= 12 && changes >= run.len() / 4 && run.bytes().any(|byte| byte.is_ascii_digit())
        || run.len() >= 16 && (changes >= run.len() / 2 || of_rarer_case(run) * 10 >= run.len() * 3)
}

/// Base64's own punctuation may cut a token into short runs. Unlike a name's, they often change kind beside a small
/// letter.
fn is_random_throughout(value: &str) -> bool {
    let is_odd = |pair: &&[u8]| matches!(pair, [b'a'..=b'z', b'A'..=b'Z' | b'0'..=b'9'] | [b'0'..=b'9', b'a'..=b'z']);
    let length = value.bytes().filter(u8::is_ascii_alphanumeric).count();
    value.as_bytes().windows(2).filter(is_odd).count() * 6 >= length && of_rarer_case(value) * 5 >= length.max(1)
}

/// How many capitals it has, or how many small letters if those are fewer.
fn of_rarer_case(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_uppercase).count().min(text.bytes().filter(u8::is_ascii_lowercase).count())
}

/// The value as the file has it, as a program that parses the file gets it, and as that program would put it in JSON.
fn spellings(file: &str, name: &str, value: &str) -> Vec<Secret> {
    let parsed = serde_json::from_str(&format!("\"{value}\"")).unwrap_or_else(|_| value.to_owned());
    let quoted = serde_json::to_string(&parsed).unwrap_or_default();
    let escaped = quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default().to_owned();
    let name: String =
        name.chars().map(|it| if it.is_ascii_alphanumeric() || "_.-".contains(it) { it } else { '_' }).collect();
    [value.to_owned(), parsed, escaped].map(|value| Secret { file: file.to_owned(), name: name.clone(), value }).into()
}
