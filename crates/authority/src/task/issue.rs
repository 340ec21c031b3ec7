//! A GitHub Issue as the source of an authority: what to ask for, and what the reply must be.
//!
//! Messages reach logs and the model, so none repeats a header, an error page or the token.

use serde_json::{Map, Value};

use super::{Authority, Rejection, parse_block};
use crate::wording::visible;

pub const MAX_REPLY_BYTES: usize = 1 << 20;
const SOURCE: &str = "github-issue";
const KEYS: [&str; 4] = ["repository", "issueNumber", "timeoutMs", "tokenEnv"];
const DEFAULT_TIMEOUT_MS: u32 = 12_000;
const MAX_NAME_CHARS: usize = 100;
/// DSH keeps a variable from an agent's commands only if its name has one of these.
const SECRET_WORDS: [&str; 4] = ["TOKEN", "KEY", "SECRET", "PASSWORD"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issue {
    repository: String,
    number: u32,
    pub timeout_ms: u32,
    /// The name of the variable that holds a token.
    pub token_env: Option<String>,
}

/// What GitHub answered.
#[derive(Clone, Copy, Debug)]
pub struct IssueReply<'a> {
    pub status: u32,
    /// The `x-ratelimit-remaining` header.
    pub remaining: Option<&'a str>,
    /// The `retry-after` header.
    pub retry_after: Option<&'a str>,
    /// Reading may stop once it is past [`MAX_REPLY_BYTES`].
    pub body: &'a [u8],
}

impl Issue {
    pub fn from_config(config: &Value) -> Result<Self, Rejection> {
        let mut keys = config.as_object().into_iter().flat_map(Map::keys);
        if let Some(unknown) = keys.find(|key| !KEYS.contains(&key.as_str())) {
            return Err(Rejection::of_field(&visible(unknown, MAX_NAME_CHARS), "is not a known key"));
        }
        let given = |key| config.get(key).filter(|value| !value.is_null());
        let whole = |value: &Value| u32::try_from(value.as_u64()?).ok();

        let repository = (given("repository").and_then(Value::as_str).filter(|name| is_repository(name)))
            .ok_or_else(|| Rejection::of_field("repository", "must be OWNER/REPO"))?;
        let number = (given("issueNumber").and_then(whole).filter(|number| *number > 0))
            .ok_or_else(|| Rejection::of_field("issueNumber", "must be a whole number, 1 or more"))?;
        let timeout_ms = (given("timeoutMs").map_or(Some(DEFAULT_TIMEOUT_MS), whole))
            .filter(|timeout| (1000..=60_000).contains(timeout))
            .ok_or_else(|| Rejection::of_field("timeoutMs", "must be a whole number from 1000 to 60000"))?;
        let token_env = given("tokenEnv").map(token_variable).transpose()?;
        Ok(Self { repository: repository.to_owned(), number, timeout_ms, token_env })
    }

    pub fn url(&self) -> String {
        format!("https://api.github.com/repos/{}/issues/{}", self.repository, self.number)
    }

    /// The `Authorization` header, from the value of `token_env`. Without that key there is none.
    pub fn authorization(&self, token: Option<&str>) -> Result<Option<String>, Rejection> {
        let Some(name) = &self.token_env else { return Ok(None) };
        match token.map(str::trim).filter(|token| !token.is_empty()) {
            None => Err(self.unavailable(&format!("the variable {name}, which should hold a token, is not set"))),
            Some(token) if token.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Some(format!("Bearer {token}"))),
            Some(_) => Err(self.unavailable(&format!("the variable {name} holds characters that no token has"))),
        }
    }

    pub fn read(&self, reply: IssueReply) -> Result<Authority, Rejection> {
        let body = self.body_in(reply).map_err(|cause| self.unavailable(&cause))?;
        let mut fields = parse_block(&body).map_err(|rejection| self.named(rejection))?;
        let Self { repository, number, .. } = self;
        let derived = [
            ("taskId", format!("{SOURCE}:{repository}#{number}")),
            ("source", SOURCE.to_owned()),
            ("repository", repository.clone()),
            ("taskReference", format!("https://github.com/{repository}/issues/{number}")),
        ];
        fields.extend(derived.map(|(key, value)| (key.to_owned(), value.into())));
        Authority::validate(&Value::Object(fields))
    }

    pub fn unavailable(&self, cause: &str) -> Rejection {
        self.named(Rejection::unavailable(cause))
    }

    fn named(&self, rejection: Rejection) -> Rejection {
        Rejection { message: format!("{}#{}: {}", self.repository, self.number, rejection.message), ..rejection }
    }

    fn body_in(&self, reply: IssueReply) -> Result<String, String> {
        if reply.status != 200 {
            return Err(format!("{} (HTTP {})", self.meaning_of(reply), reply.status));
        }
        if reply.body.len() > MAX_REPLY_BYTES {
            return Err("GitHub's reply is larger than 1 MiB".to_owned());
        }
        let issue: Value = serde_json::from_slice(reply.body).map_err(|_| "GitHub's reply is not JSON")?;
        let text = |key| issue.get(key).and_then(Value::as_str);
        let cause = match text("state") {
            _ if issue.get("number") != Some(&self.number.into()) => "GitHub's reply is not about that Issue",
            _ if issue.get("pull_request").is_some() => "it is a pull request, not an Issue",
            Some("open") => return Ok(text("body").unwrap_or_default().to_owned()),
            Some("closed") => "the Issue is closed",
            _ => "the Issue is not open",
        };
        Err(cause.to_owned())
    }

    fn meaning_of(&self, reply: IssueReply) -> &'static str {
        let has_token = self.token_env.is_some();
        let is_limited = reply.status == 429
            || reply.remaining == Some("0")
            || reply.retry_after.is_some()
            || String::from_utf8_lossy(reply.body).contains("rate limit");
        match reply.status {
            300..=399 => "GitHub answered with a redirect, which is not followed; name the Issue where it is now",
            401 if has_token => "GitHub refused the token",
            403 | 429 if is_limited => "GitHub's rate limit is used up; try again later",
            401 | 403 => "GitHub refused access",
            404 if has_token => "there is no such Issue, or the token may not read it",
            404 => "there is no such Issue, or its repository is private and needs a token",
            410 => "the Issue was deleted, or its repository has Issues turned off",
            _ => "GitHub did not give the Issue",
        }
    }
}

fn is_repository(text: &str) -> bool {
    let is_name = |name: &str| {
        name.len() <= MAX_NAME_CHARS
            && !matches!(name, "" | "." | "..")
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
}

/// A bad value is not repeated, as it may be the token itself.
fn token_variable(value: &Value) -> Result<String, Rejection> {
    let is_hidden_name = |name: &&str| {
        name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
            && SECRET_WORDS.iter().any(|word| name.contains(word))
    };
    let problem = "must be a variable's name in capitals, with TOKEN, KEY, SECRET or PASSWORD in it; \
                   DSH shows other variables to the agent";
    value.as_str().filter(is_hidden_name).map(str::to_owned).ok_or_else(|| Rejection::of_field("tokenEnv", problem))
}
