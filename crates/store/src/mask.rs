//! Keeps secrets, and unbounded text, out of the store.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

const MASK: &str = "***";

/// How far past the kept text a secret is followed, so that one which straddles the cut is still recognised.
const LOOKAHEAD_BYTES: usize = 4096;

/// One shell word or JSON value. A quote that is never closed runs to the end.
const VALUE: &str = r#"(?:\\"(?:[^\\]|\\[^"])*(?:\\")?|"(?:[^"\\]|\\.)*"?|'[^']*'?|\\.|[^\s"'\\;&|])+"#;

/// A name that announces a secret.
const NAME: &str = r"(?:[\w.-]*(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|private|account)[_-]?key)(?:[_.-][\w.-]*|key|string)?|[\w.-]*[_.-](?:key|pass|pwd|pat|auth)|pass|auth)";

/// In each pattern, the one group is the secret.
const PATTERNS: &[&str] = &[
    // Private keys.
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?(?:-----END [A-Z ]*-----|$))",
    // URLs: a password, a token in place of the user, a signature, a webhook's path.
    r#"://[^\s/:@"']*:([^\s/"']+)@"#,
    r#"https?://([^\s/:@"']{16,})@"#,
    r#"[?&](?:key|sig|signature|x-amz-signature|code)=([^\s&"']+)"#,
    r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)",
    // Headers.
    r#"\b(?:authorization|cookie)\\?["']?[ \t]*:[ \t]*\\?["']?([^"'\n]+)"#,
    r"\bbearer[ \t]+([\w.~+/=-]{8,})",
    // Assignments, JSON and YAML fields, and long flags.
    r"\b{NAME}=({VALUE})",
    r#"\b{NAME}\\?["']?(?:[ \t]*:|[ \t]+=)[ \t]*("(?:[^"\\]|\\.)*"?|{VALUE})"#,
    r"(?:^|\s)--?{NAME}[ \t]+({VALUE})",
    r"\b(?:set|setx|setenv)[ \t]+\S*?{NAME}[ \t]+({VALUE})",
    // Short flags, which mean a password only to some programs.
    r#"\b(?:curl|wget|https?)\b(?:[^\n|;&]|\\\n)*?\s(?:-[a-z]*u|-a|--user|--proxy-user)[ =]*(?:"[^":]*:([^"]*)|'[^':]*:([^']*)|[^\s:]*:({VALUE}))"#,
    r"\bcurl\b(?:[^\n|;&]|\\\n)*?\s(?:(?-i:-b)|--cookie)[ =]+({VALUE})",
    r"\b(?:mysql|mariadb)\w*\b(?:[^\n|;&]|\\\n)*?\s(?-i:-p)({VALUE})",
    r"\b(?:sshpass|login|mongo\w*)\b(?:[^\n|;&]|\\\n)*?\s(?-i:-p)[ \t]*({VALUE})",
    r"\bsqlcmd\b(?:[^\n|;&]|\\\n)*?\s(?-i:-P)[ \t]*({VALUE})",
    r"\bredis-cli\b(?:[^\n|;&]|\\\n)*?\s-a[ \t]+({VALUE})",
    // A password piped to a program, or given in SQL.
    r"\b(?:echo|printf)[ \t]+([^\n|]+?)[ \t]*\|[^\n|]*(?:sudo[ \t]+(?-i:-S)|--password-stdin|--with-token|chpasswd)",
    r"\b(?:identified[ \t]+by|password)[ \t]+('[^']*')",
    // Tokens that are known by their shape.
    r"(?-i)\b((?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|xox[a-z]-|sk-|[sr]k_(?:live|test)_|AIza|ya29\.)[\w-]{16,})",
    r"(?-i)\b((?:AKIA|ASIA)[A-Z0-9]{16})\b",
    r"(?-i)\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
];

/// Matching bytes with ASCII classes keeps these quick to compile, which the first record of a process pays for.
static SECRETS: LazyLock<Result<Vec<Regex>, regex::Error>> = LazyLock::new(|| {
    let compile = |pattern: &&str| {
        let pattern = pattern.replace("{NAME}", NAME).replace("{VALUE}", VALUE);
        RegexBuilder::new(&pattern).unicode(false).case_insensitive(true).dot_matches_new_line(true).build()
    };
    PATTERNS.iter().map(compile).collect()
});

/// The first `max_bytes` of `text`, with each secret replaced by `***`.
pub(crate) fn mask(text: &str, max_bytes: usize) -> String {
    let Ok(patterns) = SECRETS.as_ref() else { return MASK.to_owned() };
    let examined = text.as_bytes().get(..max_bytes + LOOKAHEAD_BYTES).unwrap_or(text.as_bytes());
    let secrets: Vec<_> = patterns
        .iter()
        .flat_map(|pattern| pattern.captures_iter(examined))
        .filter_map(|groups| groups.iter().skip(1).flatten().next().map(|secret| secret.range()))
        .collect();

    let mut masked = String::new();
    let mut was_secret = false;
    for (at, character) in text.char_indices().take_while(|(at, _)| *at < max_bytes) {
        let is_secret = secrets.iter().any(|secret| secret.contains(&at));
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

/// The first `max_bytes` of `text`.
pub(crate) fn clip(text: &str, max_bytes: usize) -> String {
    match text.split_at_checked(text.floor_char_boundary(max_bytes)) {
        Some((kept, rest)) if !rest.is_empty() => format!("{kept}…"),
        _ => text.to_owned(),
    }
}
