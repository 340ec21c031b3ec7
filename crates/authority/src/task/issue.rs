//! A GitHub Issue as the source of an authority: what to ask for, and what the reply must be.
//!
//! Messages reach logs and the model, so none repeats a header, an error page or the token.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use warrant_policy::ConfigError;

use super::{Authority, Rejection, parse_block};
use crate::config::{self, checked};

pub const MAX_REPLY_BYTES: usize = 1 << 20;
pub(super) const SOURCE: &str = "github-issue";
const MAX_NAME_CHARS: usize = 100;

/// The config of the `governed-workflow-github` row.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Issue {
    #[serde(deserialize_with = "repository")]
    repository: String,
    #[serde(rename = "issueNumber", deserialize_with = "config::whole::<1, { u32::MAX as u64 }, _, _>")]
    number: u32,
    #[serde(default = "default_timeout_ms", deserialize_with = "config::whole::<1000, 60_000, _, _>")]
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
    /// The `x-ratelimit-reset` header, in seconds since the Unix epoch.
    pub reset: Option<&'a str>,
    /// The `retry-after` header.
    pub retry_after: Option<&'a str>,
    /// Reading may stop once it is past [`MAX_REPLY_BYTES`].
    pub body: &'a [u8],
}

impl Issue {
    pub fn from_config(config: &Value) -> Result<Self, ConfigError> {
        config::read(config)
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

    fn meaning_of(&self, reply: IssueReply) -> String {
        let has_token = self.token_env.is_some();
        let is_limited = reply.status == 429
            || reply.remaining == Some("0")
            || reply.retry_after.is_some()
            || String::from_utf8_lossy(reply.body).contains("rate limit");
        let meaning = match reply.status {
            300..=399 => "GitHub answered with a redirect, which is not followed; name the Issue where it is now",
            401 if has_token => "GitHub refused the token",
            403 | 429 if is_limited => return self.rate_limit(reply),
            401 | 403 => "GitHub refused access",
            404 if has_token => "there is no such Issue, or the token may not read it",
            404 => "there is no such Issue, or its repository is private and needs a token",
            410 => "the Issue was deleted, or its repository has Issues turned off",
            _ => "GitHub did not give the Issue",
        };
        meaning.to_owned()
    }

    /// Every reply has a reset time, but it ends only the limit that counts requests.
    fn rate_limit(&self, reply: IssueReply) -> String {
        let wait = reply.retry_after.and_then(|seconds| seconds.parse::<u32>().ok());
        let reset = reply.reset.filter(|_| reply.remaining == Some("0"));
        let when = match (wait, reset.and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok())) {
            (Some(seconds), _) => format!("in {seconds} seconds"),
            (None, Some(time)) => format!("after {}", time.strftime("%F %T UTC")),
            (None, None) => "in a few minutes".to_owned(),
        };
        let hint = ", or use a token, which has a higher limit: `--token-env GITHUB_TOKEN`, or `tokenEnv` in the row";
        format!("GitHub's rate limit is used up; try again {when}{}", if self.token_env.is_none() { hint } else { "" })
    }
}

fn default_timeout_ms() -> u32 {
    12_000
}

fn repository<'de, D: Deserializer<'de>>(value: D) -> Result<String, D::Error> {
    let is_name = |name: &str| {
        name.len() <= MAX_NAME_CHARS
            && !matches!(name, "" | "." | "..")
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    let is_valid = |text: &String| text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name));
    checked(value, is_valid, "must be OWNER/REPO")
}
