//! What a command fetches and sends.

use super::{State, Walker};
use crate::disk::Access;
use crate::sink::Event;
use crate::value::{UNKNOWN, Value};
use crate::wildcard::matches_any;
use crate::{EffectKind, rules};

/// Spellings of this machine's own address.
const LOOPBACK: &[&str] = &["localhost", "127.", "0.0.0.0", "::", "//0:", "2130706433", "0x7f", "0177"];

/// Where a cloud machine gets its credentials.
const METADATA_HOSTS: &[&str] = &["169.254.169.254", "169.254.170.2", "metadata.google.internal", "100.100.100.200"];

impl Walker<'_> {
    pub(super) fn host_url(&self) -> String {
        format!("http://127.0.0.1:{}", self.context.host_port.unwrap_or(self.context.host.usual_port))
    }

    /// Reports text that names the host's web server.
    pub fn contact(&mut self, text: &Value) {
        let port = self.context.host_port.unwrap_or(self.context.host.usual_port);
        let has_port = || text.text.split(|it: char| !it.is_ascii_digit()).any(|digits| digits.parse() == Ok(port));
        let is_local =
            || text.text.contains(UNKNOWN) || LOOPBACK.iter().any(|it| text.text.to_lowercase().contains(it));
        // Without a server of our own the port is only a guess, and may be a project's.
        let is_sure = || self.context.host_port.is_some() || text.text.contains(self.context.host.api_path);
        if !self.disk.remote
            && (text.text.contains(self.context.host.url_variable) || has_port() && is_local() && is_sure())
        {
            self.report_at(&rules::WARRANT_HOST_API, &self.host_url(), text.span);
        }
    }

    pub fn fetch(&mut self, url: &Value, state: &State) {
        self.contact(url);
        let (scheme, rest) = url.text.split_once("://").unwrap_or(("https", &url.text));
        if let Some(path) = url.text.get(..5).filter(|it| it.eq_ignore_ascii_case("file:")).and(url.text.get(5..)) {
            self.report_value(&rules::NETWORK_UNKNOWN, url);
            self.access(&url.with(path.trim_start_matches("//localhost")), Access::Read { tree: false }, state);
            return;
        }
        self.tell(Event::Address(url), state);
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let host = authority.rsplit('@').next().unwrap_or_default().split(':').next().unwrap_or_default();
        self.effect_at(EffectKind::Network, host, url.span);
        if matches_any(METADATA_HOSTS, host) || url.taint.environment {
            self.report_value(&rules::CREDENTIAL_READ, url);
        } else if !["http", "https", "ssh", "git"].contains(&scheme)
            || !url.is_known()
            || authority.contains(['{', '*'])
        {
            self.report_value(&rules::NETWORK_UNKNOWN, url);
        }
    }

    /// Reads sending `data` to another machine.
    pub fn send(&mut self, data: &Value) {
        self.sent += 1;
        self.effect_at(EffectKind::Upload, &data.text, data.span);
        self.report_value(&rules::NETWORK_UPLOAD, data);
        if data.taint.secret || data.taint.environment {
            self.report_at(&rules::CREDENTIAL_READ, "the environment", data.span);
        }
    }

    pub fn upload(&mut self, path: &Value, state: &State) {
        let is_stdin = ["-", ".", "/dev/stdin"].contains(&path.text.as_str());
        let mut data = path.clone();
        data.taint |=
            if is_stdin { self.stdin.content.taint } else { self.access(path, Access::Read { tree: true }, state) };
        self.send(&data);
    }
}
