//! The config of `notify`, and the request that each service takes.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use warrant_authority::config;
use warrant_policy::ConfigError;

use super::Event;
use crate::Session;

const KEYS: [&str; 3] = ["url", "format", "commands"];
/// ntfy turns a message of over 4,096 bytes into an attachment.
const MAX_NTFY_BYTES: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "WebhookFormat")]
pub enum Format {
    Json,
    Ntfy,
    Slack,
    Feishu,
}

/// Whoever has it can post, and for ntfy read too. So it is never shown.
#[derive(Clone, Serialize, Deserialize)]
struct Address(String);

impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("***")
    }
}

#[derive(Debug, Deserialize)]
pub(crate) struct Webhook {
    url: Address,
    format: Option<Format>,
    #[serde(default)]
    commands: bool,
}

/// A request for the host to send.
#[derive(Debug, Serialize, ts_rs::TS)]
pub struct Post {
    #[ts(type = "string")]
    url: Address,
    pub format: Format,
    #[ts(type = "Record<string, string>")]
    pub headers: BTreeMap<&'static str, String>,
    pub body: String,
}

impl Webhook {
    /// Takes an address, or an object with one. No error repeats any of it.
    pub fn parse(config: &Value) -> Result<Option<Self>, ConfigError> {
        let keys = match config {
            Value::Null => return Ok(None),
            Value::String(url) => json!({ "url": url }),
            // An unknown key is not named: YAML reads `{url:https://…}`, with no space, as one key.
            Value::Object(keys) if keys.keys().all(|key| KEYS.contains(&key.as_str())) => config.clone(),
            _ => {
                return Err(config::error(
                    "notify",
                    "must be an address, or have only the keys url, format and commands",
                ));
            }
        };
        let mut webhook: Self =
            config::read(&keys).map_err(|fault| config::error(&format!("notify.{}", fault.key), &fault.problem))?;
        webhook.url.0 = webhook.url.0.trim().to_owned();
        let (url, host) = (&webhook.url.0, webhook.host());
        let is_web = url.starts_with("https://") || url.starts_with("http://");
        if !is_web || host.is_empty() || host.contains('@') || url.contains(char::is_whitespace) {
            let problem = "must be an https:// or http:// address, with no space and no user name";
            return Err(config::error("notify.url", problem));
        }
        Ok(Some(webhook))
    }

    /// The address without its scheme.
    pub fn secret(&self) -> &str {
        self.url.0.split_once("://").map_or("", |(_, rest)| rest)
    }

    pub fn names_commands(&self) -> bool {
        self.commands
    }

    pub fn post(&self, event: &Event, session: &Session) -> Post {
        let (format, title, lines) = (self.format(), event.title(), event.lines(session));
        let mut headers = BTreeMap::from([("Content-Type", "application/json; charset=utf-8".to_owned())]);
        let body = match format {
            Format::Json => event.json(session).to_string(),
            // https://docs.ntfy.sh/publish/ shows a body as plain text unless a header asks for Markdown.
            Format::Ntfy => {
                headers = [("Content-Type", "text/plain; charset=utf-8".to_owned()), ("Title", title)].into();
                let mut text = lines.join("\n");
                text.truncate(text.floor_char_boundary(MAX_NTFY_BYTES));
                text
            }
            // https://api.slack.com/docs/message-formatting escapes these three, which make mentions and links.
            Format::Slack => {
                let text = format!("{title}\n{}", lines.join("\n"));
                let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                json!({ "text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false }).to_string()
            }
            // A custom bot's `text` message takes `<at>` tags. In a `post`, mentions and links are nodes of their own.
            // Feishu documents no escape, so a look-alike stands in for the bracket as well.
            Format::Feishu => {
                let node = |line: &String| json!([{ "tag": "text", "text": line.replace('<', "＜") }]);
                let post = json!({ "title": title, "content": lines.iter().map(node).collect::<Vec<_>>() });
                json!({ "msg_type": "post", "content": { "post": { "zh_cn": post } } }).to_string()
            }
        };
        Post { url: self.url.clone(), format, headers, body }
    }

    fn format(&self) -> Format {
        self.format.unwrap_or(match self.host() {
            "ntfy.sh" => Format::Ntfy,
            "hooks.slack.com" => Format::Slack,
            "open.feishu.cn" | "open.larksuite.com" => Format::Feishu,
            _ => Format::Json,
        })
    }

    fn host(&self) -> &str {
        self.secret().split(['/', '?', '#']).next().unwrap_or_default()
    }
}
