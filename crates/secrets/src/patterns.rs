//! Finds secrets by what stands around them, or by their shape.

use std::ops::Range;

use aho_corasick::{AhoCorasick, BuildError};
use once_cell::sync::{Lazy, OnceCell};
use regex::bytes::{Regex, RegexBuilder};

use crate::known::MARKER_START;

const MASK: &str = "***";
const MIN_REPEATED_BYTES: usize = 4;

/// How far past the kept text a secret is followed, so that one which straddles the cut is still recognised.
const LOOKAHEAD_BYTES: usize = 4096;

/// One shell word or JSON value.
const VALUE: &str = concat!(
    // It starts with a quoted string, which runs to the line's end if it is never closed, or with a plain character.
    r#"(?:\\"(?:[^\\\n]|\\[^"])*(?:\\")?|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|\\.|[^\s"'\\;&|<])"#,
    // A later quote that does not close within the word belongs to the text around it.
    r#"(?:\\.|[^\s"'\\;&|]|"[^"\s]*"|'[^'\s]*')*"#,
);

/// Further arguments of the same command.
const ARGUMENTS: &str = r#"(?:"[^"]*"|'[^']*'|\\\n|[^\n|;&])*?"#;

/// A name that announces a secret.
const NAME: &str = concat!(
    r"(?:[\w.-]*(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|private|account)[_-]?key)",
    r"(?:[_.-][\w.-]*|key|string)?",
    r"|[\w.-]*[_.-](?:key|pass|pwd|pw|pat|auth|pin|salt|dsn|cookie|passcode)|(?-i:[A-Z]*PASS|[A-Z]+PWD)",
    r"|(?:store|key|db|ssh|admin|user|root)?pass|auth|pwd|pin)",
);

/// Any match of `NAME` holds one of these.
const NAME_CLUES: &[&str] = &[
    "pass", "secret", "token", "credential", "key", "pw", "_pat", ".pat", "-pat", "auth", "pin", "salt", "dsn",
    "cookie",
];

/// A program that reads a secret from its input.
const READER: &str = concat!(
    r"(?:sudo[ \t]+(?-i:-\w*S)|--password-stdin|--passphrase-fd|--with-token|passwd\b",
    r"|\bsecrets?[ \t]+(?:set|put|create)|\b(?:cargo|vault)[ \t]+login|\benv[ \t]+add)",
);
const READER_CLUES: &[&str] = &["sudo", "pass", "--with-token", "secret", "login", "env"];

/// Clues, and a pattern whose first group that matches is the secret.
///
/// A pattern cannot match text that holds none of its clues, in any case. So most commands need none compiled.
const PATTERNS: &[(&[&str], &str)] = &[
    // Private keys.
    (
        &["private key"],
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:\s|\\[nr]|[\w+/=]+(?:: [\w,-]+|-\w+: [\w,-]+)?(?:\\[nr]|[\r\n]|$)|[\w+/=]{16,})+(?:-----END [A-Z ]*-----)?)",
    ),
    // URLs: a password, a token in place of the user, a signature, a webhook's path.
    (&["://"], r#"://[^\s/:@"']*:([^\s/"']+)@"#),
    (&["://"], r#"https?://([^\s/:@"']{16,})@"#),
    (&["@tcp(", "@unix("], r#"[\w.-]:([^\s"'/][^\s"']*)@(?:tcp|unix)\("#),
    (
        &["key=", "sig=", "signature=", "code=", "sign="],
        r#"[?&](?:key|sig|sign|signature|x-amz-signature|code)=([^\s&"']+)"#,
    ),
    (
        &["hook", "telegram"],
        concat!(
            r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/|/bot/v2/hook/",
            r"|webhook\.office\.com/webhookb2/|hooks\.zapier\.com/hooks/catch/|api\.telegram\.org/bot)([\w/@:-]+)",
        ),
    ),
    // Headers.
    (&["authorization"], r#"\bauthorization\\?["']?[ \t]*:[ \t]*\\?["']?((?:\w+[ \t]+)?[^\s"';&|]+)"#),
    (&["cookie"], r#"\bcookie\\?["']?[ \t]*:[ \t]*\\?["']?([\w.-]+=[^\s"';]*(?:; ?[\w.-]+=[^\s"';]*)*)"#),
    (&["bearer"], r"\bbearer[ \t]+([\w.~+/=-]{8,})"),
    // Assignments, JSON and YAML fields, and long flags.
    (NAME_CLUES, r"\b{NAME}=({VALUE})"),
    (NAME_CLUES, r#"\b{NAME}\\?["']?(?:[ \t]*:|[ \t]+=)[ \t]*("(?:[^"\\\n]|\\.)*"?|{VALUE})"#),
    (NAME_CLUES, r"(?:^|\s)--?{NAME}[ \t]+({VALUE})"),
    (NAME_CLUES, r"\b(?:set|setx|setenv)[ \t]+\S*?{NAME}[ \t]+({VALUE})"),
    // Short flags, which mean a password only to some programs.
    (
        &["curl", "wget", "http"],
        concat!(
            r"\b(?:curl|wget|https?)\b{ARGUMENTS}\s(?:-[a-z]*u|-a|--user|--proxy-user)[ =]*",
            r#"(?:"[^":]*:([^"]*)|'[^':]*:([^']*)|[^\s:]*:({VALUE}))"#,
        ),
    ),
    (&["curl"], r"\bcurl\b{ARGUMENTS}\s(?:(?-i:-b)|--cookie)[ =]+({VALUE})"),
    (&["mysql", "mariadb"], r"\b(?:mysql|mariadb)\w*\b{ARGUMENTS}\s(?-i:-p)({VALUE})"),
    (
        &[
            "sshpass", "login", "mongo", "twine", "publish", "7z", "rar", "cqlsh", "cypher-shell", "useradd",
            "usermod", "keychain",
        ],
        concat!(
            r"\b(?:sshpass|login|mongo\w*|twine|(?:poetry|uv|pdm)[ \t]+publish|7z[arz]?|(?:un)?rar|cqlsh|cypher-shell",
            r"|user(?:add|mod)|\w+-keychain)\b{ARGUMENTS}\s(?-i:-p)[ \t]*({VALUE})",
        ),
    ),
    (
        &["sqlcmd", "zip", "bcp", "mosquitto", "ipmitool", "ssh-keygen", "sqsh"],
        r"\b(?:sqlcmd|(?:un)?zip|bcp|mosquitto_\w+|ipmitool|ssh-keygen|sqsh)\b{ARGUMENTS}\s(?-i:-P)[ \t]*({VALUE})",
    ),
    (&["ssh-keygen"], r"\bssh-keygen\b{ARGUMENTS}\s(?-i:-N)[ \t]*({VALUE})"),
    (&["redis-cli", "valkey-cli"], r"\b(?:redis|valkey)-cli\b{ARGUMENTS}\s(?:-a|auth)[ \t]+({VALUE})"),
    (&["ldap", "-password"], r"\b(?:ldap\w+|add-\w+-password)\b{ARGUMENTS}\s(?-i:-w)[ \t]*({VALUE})"),
    (
        &["nuget", "openssl", "gem"],
        r"\b(?:nuget[ \t]+push|openssl|gem[ \t]+push)\b{ARGUMENTS}\s(?-i:-k)[ \t]+({VALUE})",
    ),
    (&["pass:"], r"\s-pass(?:in|out|word)?[ \t]+pass:({VALUE})"),
    (&["smbclient", "rpcclient"], r"\b(?:smb|rpc)client\b{ARGUMENTS}\s-U[ \t]*[^\s%]*%({VALUE})"),
    (&["sqlplus", "expdp", "impdp"], r"\b(?:sqlplus|expdp|impdp)\b{ARGUMENTS}\s\w+/([^\s@]+)"),
    // Commands whose operand is a secret.
    (
        &["login", "authtoken"],
        r"\b(?:(?:cargo|vault|bao|wandb)[ \t]+login|ngrok\b{ARGUMENTS}authtoken)(?:[ \t]+--?[\w-]+(?:=\S+)?)*[ \t]+([^\s-]{VALUE})",
    ),
    (&["htpasswd"], r"\bhtpasswd[ \t]+-\w*b\w*(?:[ \t]+[^\s;&|]+){1,2}[ \t]+({VALUE})"),
    (
        &["secret"],
        r"\bsecrets?(?:manager)?\b{ARGUMENTS}\s(?:--(?:body|value|from-literal=[\w.-]+|data)|(?-i:-b))[ =]*({VALUE})",
    ),
    (&["--from-literal"], r"\s--from-literal[ =][\w.-]+=({VALUE})"),
    (&["securestring"], r"\bConvertTo-SecureString[ \t]+(?:-String[ \t]+)?([^\s-]{VALUE})"),
    // A password piped to a program, or given in SQL.
    (READER_CLUES, r"\b(?:echo|printf)[ \t]+(?:[^\n|;&]*?[ \t])??({VALUE})[ \t]*\|[^\n|]*{READER}"),
    (READER_CLUES, r"{READER}[^\n|;&]*?<<<[ \t]*({VALUE})"),
    (READER_CLUES, r#"{READER}[^\n|;&]*?<<-?[ \t]*["']?\w+["']?\n({VALUE})"#),
    (&["identified", "password"], r"\b(?:identified[ \t]+by|password)[ \t]+('[^']*')"),
    // Tokens that are known by their shape.
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], r"(?-i)\b((?:gh[pousr]_|github_pat_)[\w-]{16,})"),
    (
        &["glpat-", "pypi-", "xox", "sk-", "k_live_", "k_test_", "aiza", "ya29."],
        r"(?-i)\b((?:glpat-|pypi-|xox[a-z]-|sk-|[sr]k_(?:live|test)_|AIza|ya29\.)[\w-]{16,})",
    ),
    (&["npm_", "hf_"], r"(?-i)\b((?:npm|hf)_[A-Za-z0-9]{30,})"),
    (&["akia", "asia"], r"(?-i)\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    (&["eyj"], r"(?-i)\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
];

static CLUES: Lazy<Result<AhoCorasick, BuildError>> =
    Lazy::new(|| AhoCorasick::builder().ascii_case_insensitive(true).build(clues()));
static COMPILED: [OnceCell<Result<Regex, regex::Error>>; PATTERNS.len()] = [const { OnceCell::new() }; PATTERNS.len()];

/// The first `max_bytes` of `text`, with each secret replaced by `***`: those it shows, and those already `known`.
pub fn mask(text: &str, max_bytes: usize, known: &[&str]) -> String {
    masked(text, max_bytes, known, find)
}

/// The same for a shell command. A mask ends with its word, so that it cannot hide what runs.
pub fn mask_command(command: &str, max_bytes: usize, known: &[&str]) -> String {
    masked(command, max_bytes, known, find_in_words)
}

fn masked(text: &str, max_bytes: usize, known: &[&str], find: fn(&str) -> Vec<Range<usize>>) -> String {
    let examined = examined(text, max_bytes);
    let repeats = known.iter().flat_map(|secret| examined.match_indices(secret));
    let mut hidden = vec![false; examined.len()];
    for secret in find(examined).into_iter().chain(repeats.map(|(at, secret)| at..at + secret.len())) {
        hidden.get_mut(secret).unwrap_or_default().fill(true);
    }

    let mut masked = String::new();
    let mut was_secret = false;
    for (at, character) in text.char_indices().take_while(|(at, _)| *at < max_bytes) {
        let is_secret = hidden.get(at) != Some(&false);
        match (is_secret, was_secret) {
            (false, _) => masked.push(character),
            (true, false) => masked.push_str(MASK),
            (true, true) => {}
        }
        was_secret = is_secret;
    }
    if text.len() > max_bytes {
        masked.push('…');
    }
    masked
}

/// The secrets that [`mask()`] finds, unquoted. Very short ones are left out, as they would match ordinary words.
pub fn secrets_in(text: &str, max_bytes: usize) -> Vec<&str> {
    let secrets = find(examined(text, max_bytes)).into_iter().filter_map(|secret| text.get(secret));
    let mut secrets: Vec<_> = secrets.map(|secret| secret.trim_matches(['"', '\''])).collect();
    secrets.retain(|secret| secret.len() >= MIN_REPEATED_BYTES);
    secrets.sort_unstable();
    secrets.dedup();
    secrets
}

fn examined(text: &str, max_bytes: usize) -> &str {
    text.get(..text.floor_char_boundary(max_bytes + LOOKAHEAD_BYTES)).unwrap_or_default()
}

fn find(text: &str) -> Vec<Range<usize>> {
    // Without a pattern, anything could be a secret.
    try_find(text).unwrap_or_else(|| std::iter::once(0..text.len()).collect())
}

fn find_in_words(command: &str) -> Vec<Range<usize>> {
    let mut secrets = find(command);
    let edges = if secrets.is_empty() { return secrets } else { crate::words::edges(command) };
    // The pattern of a private key takes nothing but its lines.
    for secret in secrets.iter_mut().filter(|it| !command.get(..it.start).is_some_and(|it| it.ends_with("-----"))) {
        let Some(&edge) = edges.range(secret.start + 1..).next().filter(|edge| **edge < secret.end) else { continue };
        let before = command.get(secret.start..edge).unwrap_or_default();
        // `Authorization: Bearer x` with no quotes around it is several words, none of which starts a command.
        let rest = command.get(edge..secret.end).unwrap_or_default();
        let is_header = before.bytes().all(|it| it.is_ascii_alphabetic()) && !rest.contains(['(', '`', '<', '>']);
        if !is_header || !rest.starts_with(' ') {
            let opener = ["\"$(", "$(", "`"].iter().find_map(|opener| before.strip_suffix(opener));
            secret.end = secret.start + opener.unwrap_or(before).len();
        }
    }
    secrets
}

fn try_find(text: &str) -> Option<Vec<Range<usize>>> {
    let mut is_there = vec![false; clues().count()];
    for clue in CLUES.as_ref().ok()?.try_find_overlapping_iter(text).ok()? {
        *is_there.get_mut(clue.pattern().as_usize())? = true;
    }
    let (mut is_there, mut secrets) = (is_there.as_slice(), Vec::new());
    for ((clues, pattern), compiled) in PATTERNS.iter().zip(&COMPILED) {
        if is_there.split_off(..clues.len())?.contains(&true) {
            let matches = compiled.get_or_init(|| compile(pattern)).as_ref().ok()?.captures_iter(text.as_bytes());
            secrets.extend(matches.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.range())));
        }
    }
    // The name in a marker is no secret.
    secrets.retain(|secret| !text.get(..secret.start).is_some_and(|before| before.ends_with(MARKER_START)));
    Some(secrets)
}

fn clues() -> impl Iterator<Item = &'static str> {
    PATTERNS.iter().flat_map(|(clues, _)| clues.iter().copied())
}

/// Bytes and ASCII classes are much quicker to compile than Unicode.
fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    let pattern = pattern.replace("{NAME}", NAME).replace("{VALUE}", VALUE).replace("{ARGUMENTS}", ARGUMENTS);
    let pattern = pattern.replace("{READER}", READER);
    RegexBuilder::new(&pattern).unicode(false).case_insensitive(true).dot_matches_new_line(true).build()
}
