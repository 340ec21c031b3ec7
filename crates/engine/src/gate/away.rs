//! For a user who is away: the time limit on a card, the webhook, and the audit's retention.

use serde::Deserialize;
use serde_json::Value;
use warrant_authority::{Cause, Tier, config};
use warrant_policy::ConfigError;

use super::settings::MAX_TIMEOUT_MS;
use crate::audit::{Outcome, RecordDraft};
use crate::notify::{Event, Mention, Post, Webhook};
use crate::{Engine, Session, Ticket};

const AUTO_TIER_TIMEOUT_MS: u64 = 15 * 60_000;

/// Keys of the `warrant` row.
#[derive(Debug, Default, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct AwaySettings {
    #[serde(deserialize_with = "config::optional_whole::<0, MAX_TIMEOUT_MS, _>")]
    ask_timeout_ms: Option<u64>,
    #[ts(type = "unknown")]
    notify: Value,
    #[serde(deserialize_with = "config::optional_whole::<1, 36_500, _>")]
    audit_max_days: Option<u64>,
}

#[derive(Debug, Default)]
pub(crate) struct Away {
    ask_timeout_ms: Option<u64>,
    webhook: Option<Webhook>,
    audit_max_days: Option<u64>,
}

impl Engine {
    /// Bad config changes nothing.
    pub fn configure_away(&mut self, config: &Value) -> Result<(), ConfigError> {
        let AwaySettings { ask_timeout_ms, notify, audit_max_days } = config::read(config)?;
        let webhook = Webhook::parse(&notify)?;
        self.audit.hide(webhook.as_ref().map(|webhook| webhook.secret().to_owned()));
        self.away = Away { ask_timeout_ms, webhook, audit_max_days };
        Ok(())
    }

    /// How long a card of this session waits for an answer. `None` is for ever.
    pub fn ask_timeout_ms(&self, session: &Session) -> Option<u64> {
        let usual = (self.reader.permissions(session).tier == Tier::Auto).then_some(AUTO_TIER_TIMEOUT_MS);
        self.away.ask_timeout_ms.or(usual).filter(|timeout| *timeout > 0)
    }

    /// What to post about a request that still waits for the person. `None` without a webhook.
    pub fn waiting_post(&self, ticket: Ticket, session: &Session) -> Option<Post> {
        let (webhook, question) = (self.away.webhook.as_ref()?, &self.asked(ticket)?.question);
        let call = self.mention(&question.draft, Outcome::Asked, question.cause);
        Some(webhook.post(&Event::Waiting { call: &call, timeout_ms: self.ask_timeout_ms(session) }, session))
    }

    /// Forgets the refusals of a turn that has ended, and returns what to post about them. A child agent's are left to
    /// the turn of its root.
    pub fn close_turn(&mut self, session: &Session) -> Option<Post> {
        let refusals = self.refusals.take(&session.id)?;
        let event = Event::Refused { count: refusals.count, calls: refusals.mentions().collect() };
        Some(self.away.webhook.as_ref()?.post(&event, session))
    }

    /// Call it now and then. It starts the prune that `auditMaxDays` asks for, or logs how the last one went.
    pub fn tend_audit(&mut self) {
        if let Some(days) = self.away.audit_max_days {
            self.audit.keep_within(days, self.reader.machine.now());
        }
    }

    pub(crate) fn mention(&self, draft: &RecordDraft, outcome: Outcome, cause: Cause) -> Mention {
        let entry = draft.entry();
        let names_commands = self.away.webhook.as_ref().is_some_and(Webhook::names_commands);
        let command = names_commands.then(|| self.audit.masked(&entry.command, &entry.workspace));
        Mention::new(entry, command.as_deref(), outcome, cause)
    }
}
