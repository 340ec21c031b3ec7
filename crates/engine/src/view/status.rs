//! The text of `/warrant`: whether each feature is at work in a session, and if not, why and how to mend it.

use serde::Deserialize;
use warrant_authority::Tier;

use crate::gate::settings::DEFAULT_PRESET;
use crate::view::report::literal;
use crate::{Engine, Preset, Session};

const MAX_TEXT_CHARS: usize = 500;
const OTHER_HOST: &str = "Switch DSH's own row back on, or use a DSH version that docs/hosts.md lists.";

/// A part of DSH that a feature rests on, and that a profile or a version may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "types", derive(ts_rs::TS))]
pub enum Seam {
    Presets,
    Approval,
    Model,
    Commands,
    Skills,
    Route,
}

/// What the rows found when they looked at DSH.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(optional_fields))]
pub struct Host {
    pub missing: Vec<Seam>,
    /// The presets that the user's table defines.
    pub presets: Vec<String>,
    /// The classifier's, as `provider/model`.
    pub model: Option<String>,
    /// The profile has a page on which to show a card.
    pub has_page: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Health {
    Working(String),
    /// By the user's choice.
    Off {
        why: String,
        fix: String,
    },
    /// Against it.
    Unavailable {
        why: String,
        fix: String,
    },
}

impl Seam {
    /// The one line that is logged when it is found missing.
    pub fn warning(self) -> String {
        format!("{} {OTHER_HOST}", self.consequence())
    }

    fn consequence(self) -> &'static str {
        match self {
            Self::Presets => "DSH's `permissionPresets` service is missing or has changed, so there is no Auto tier.",
            Self::Approval => "DSH's `approval` service is missing or has changed, so what needs you is denied.",
            Self::Model => "DSH's `llm` service is missing or has changed, so there is no classifier.",
            Self::Commands => "DSH's `commands` service is missing or has changed, so there are no slash commands.",
            Self::Skills => "DSH's `skills` service is missing or has changed, so agents get no advice on tasks.",
            Self::Route => "DSH's `connection` service takes no route from a plugin, so cards are not explained.",
        }
    }
}

impl Host {
    fn without(&self, seam: Seam) -> Option<Health> {
        self.missing.contains(&seam).then(|| Health::unavailable(seam.consequence(), OTHER_HOST))
    }

    fn card(&self) -> Health {
        match self.without(Seam::Approval).or_else(|| self.without(Seam::Route)) {
            Some(missing) => missing,
            None if self.has_page => Health::working("It says what a call would do."),
            None => Health::off("This profile has no web page.", "Use `dsh --profile web`."),
        }
    }
}

impl Health {
    pub fn working(how: impl Into<String>) -> Self {
        Self::Working(how.into())
    }

    pub fn off(why: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Off { why: why.into(), fix: fix.into() }
    }

    pub fn unavailable(why: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Unavailable { why: why.into(), fix: fix.into() }
    }

    pub fn row_is_off(id: &str) -> Self {
        let fix = format!("Remove `disabled: true` from `{id}` in the profile's cordis.patch.yml.");
        Self::off(format!("The `{id}` row is not loaded."), fix)
    }

    /// What a feature that rests on this one comes to, unless this one works.
    fn passed_on(&self, name: &str) -> Option<Self> {
        let (why, fix) = (format!("It needs the {name}."), format!("See the line for the {name}."));
        match self {
            Self::Working(_) => None,
            Self::Off { .. } => Some(Self::off(why, fix)),
            Self::Unavailable { .. } => Some(Self::unavailable(why, fix)),
        }
    }

    fn line(&self, name: &str) -> String {
        match self {
            Self::Working(how) => format!("- {name}: working. {how}"),
            Self::Off { why, fix } => format!("- {name}: off. {why}\n  Fix: {fix}"),
            Self::Unavailable { why, fix } => format!("- {name}: unavailable. {why}\n  Fix: {fix}"),
        }
    }
}

impl Engine {
    /// The text of `/warrant`. It changes no right.
    pub fn status(&self, session: &Session, host: &Host) -> String {
        let (audit, rules, card) = (self.audit_health(), self.rules_health(session), host.card());
        // Nothing is allowed automatically unless both work.
        let halted =
            audit.passed_on("audit").or_else(|| rules.passed_on("rules").filter(|_| self.are_rules_broken(session)));
        let tier = self.tier_health(session, host, halted.clone());
        let features = [
            ("Dangerous calls", &self.danger_health(session)),
            ("Auto tier", &tier),
            ("Classifier", &tier.passed_on("Auto tier").unwrap_or_else(|| classifier_health(host))),
            ("Approval card", &card),
            ("Task grants", &self.grants_health(session, &card, halted)),
            ("Governed tasks", &self.reader.governance.health(&session.workspace)),
            ("Rules", &rules),
            ("Protected paths", &self.reader.protection_health(session)),
            ("Exact approvals", &self.reader.approvals_health()),
            ("Audit", &audit),
        ];
        let lines = features.iter().map(|(name, health)| health.line(name));
        format!("dsh-warrant in this session:\n\n{}", lines.collect::<Vec<_>>().join("\n"))
    }

    fn danger_health(&self, session: &Session) -> Health {
        if self.reader.permissions(session).tier == Tier::Unwatched {
            Health::off("This preset has no sandbox and never asks.", "Choose another preset with `/permission`.")
        } else if !self.reader.settings.check_sandboxed {
            Health::off(
                "Only those that ask to leave the sandbox are put to you.",
                "Remove `checkSandboxed: false` from the `auto-approve` row.",
            )
        } else {
            Health::working(if session.can_ask {
                "They are put to you."
            } else {
                "They are denied, as you cannot be asked."
            })
        }
    }

    fn tier_health(&self, session: &Session, host: &Host, halted: Option<Health>) -> Health {
        let wanted = &self.reader.settings.preset_name;
        let select = format!("Run {}.", code(&format!("/permission {wanted}")));
        if !self.reader.has_auto_tier {
            return Health::row_is_off("auto-approve");
        }
        if let Some(missing) = host.without(Seam::Presets).or_else(|| host.without(Seam::Approval)) {
            return missing;
        }
        match &session.preset {
            _ if !host.presets.contains(wanted) => missing_preset(wanted, &host.presets),
            Preset::HostAuto => Health::off("DSH's own Auto is on. It reviews calls itself, with no sandbox.", select),
            Preset::Unknown => Health::unavailable(
                "This session's preset cannot be read, so nothing is allowed automatically.",
                "Start a new session. If that does not help, use a DSH version that docs/hosts.md lists.",
            ),
            Preset::Named(name) if name != wanted => {
                Health::off(format!("Its preset is not selected: this session is in {}.", code(name)), select)
            }
            Preset::Named(_) => halted.unwrap_or_else(|| Health::working(format!("The preset is {}.", code(wanted)))),
        }
    }

    fn grants_health(&self, session: &Session, card: &Health, halted: Option<Health>) -> Health {
        let select = "Choose another preset with `/permission`.";
        match (&self.grants, self.reader.permissions(session).tier) {
            (None, _) => Health::row_is_off("turn-approval"),
            (_, Tier::HostAuto) => Health::off("DSH's own Auto is on, and its requests are left alone.", select),
            (_, Tier::Unknown) => Health::unavailable("This session's preset cannot be read.", OTHER_HOST),
            (Some(grants), Tier::Auto | Tier::Unwatched | Tier::Other) => {
                card.passed_on("approval card").or(halted).unwrap_or_else(|| {
                    let is_given = grants.cover(&session.id, session.turn);
                    Health::working(if is_given { "This turn has one." } else { "This turn has none." })
                })
            }
        }
    }

    fn audit_health(&self) -> Health {
        match self.audit.failure() {
            None => Health::working("`/auto-report` lists this session's decisions."),
            Some(failure) => Health::unavailable(
                format!("Nothing is recorded or allowed automatically: {}.", code(failure)),
                "Run `dsh-warrant doctor`. The store is tried again at the next decision.",
            ),
        }
    }
}

fn classifier_health(host: &Host) -> Health {
    host.without(Seam::Model).unwrap_or_else(|| match &host.model {
        Some(model) => Health::working(format!("It uses {}.", code(model))),
        None => Health::unavailable(
            "No model is configured, so what is not routine is put to you.",
            "Choose a default model in DSH, or set `provider` and `model` on the `auto-approve` row.",
        ),
    })
}

fn missing_preset(wanted: &str, presets: &[String]) -> Health {
    let found = format!("There is no preset {} among {}.", code(wanted), code(&presets.join(", ")));
    if wanted == DEFAULT_PRESET {
        Health::unavailable(
            format!("{found} Another bundle, or your own patch, replaced the preset table."),
            "Run `dsh-warrant doctor`, which names it. Add the preset to that table, as docs/hosts.md shows.",
        )
    } else {
        Health::unavailable(found, "Set `presetName` on the `auto-approve` row to one of them, or remove the key.")
    }
}

pub(crate) fn code(text: &str) -> String {
    literal(text, MAX_TEXT_CHARS)
}
