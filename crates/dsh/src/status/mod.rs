//! The text of `/warrant`: whether each feature is at work in a session, and if not, why and how to mend it.

mod health;
mod protect;
mod sandbox;

use serde::Deserialize;
use warrant_authority::Tier;
use warrant_authority::task::Enforce;
use warrant_authority::wording::code_span;
use warrant_engine::{DEFAULT_PRESET, Engine, Preset, Session, SharedApprovals, Status, TaskLookup};
use warrant_policy::UserRule;

use self::health::{Health, code};
pub use self::sandbox::describe as describe_runner;

/// The cause of a held task ends with the way out, so it is not cut as short as other text.
const MAX_TASK_CHARS: usize = 2000;
const OTHER_HOST: &str = "Switch DSH's own row back on, or use a DSH version that docs/hosts.md lists.";

/// A part of DSH that a feature rests on, and that a profile or a version may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Seam {
    Presets,
    Approval,
    Model,
    Commands,
    Skills,
    Route,
}

/// What the rows found when they looked at DSH.
#[derive(Clone, Debug, Default, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct HostFacts {
    pub missing: Vec<Seam>,
    /// The presets that the user's table defines.
    pub presets: Vec<String>,
    /// The classifier's, as `provider/model`.
    pub model: Option<String>,
    /// The profile has a page on which to show a card.
    pub has_page: bool,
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

impl HostFacts {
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

/// The text of `/warrant`. `approvals` is `None` while its row is off.
pub fn text(engine: &Engine, approvals: Option<&SharedApprovals>, session: &Session, host: &HostFacts) -> String {
    let status = &Status::of(engine, session);
    let (audit, rules, card) = (audit_health(status), rules_health(status), host.card());
    // Nothing is allowed automatically unless both work.
    let halted = audit.passed_on("audit").or(rules.passed_on("rules").filter(|_| !status.rules.faults().is_empty()));
    let tier = tier_health(status, session, host, halted.clone());
    let features = [
        ("Dangerous calls", &danger_health(status, session)),
        ("Undo", &undo_health(status)),
        ("Sandbox", &sandbox::sandbox_health(status, session)),
        ("Secrets", &sandbox::secrets_health(status)),
        ("Auto tier", &tier),
        ("Narrow approvals", &tier.passed_on("Auto tier").unwrap_or_else(|| sandbox::narrowing_health(status))),
        ("Classifier", &tier.passed_on("Auto tier").unwrap_or_else(|| classifier_health(host))),
        ("Approval card", &card),
        ("Task grants", &grants_health(status, &card, halted)),
        ("Governed tasks", &task_health(status)),
        ("Rules", &rules),
        ("Protected paths", &protect::protection_health(approvals, session)),
        ("Exact approvals", &protect::approvals_health(approvals)),
        ("Audit", &audit),
    ];
    let lines = features.iter().map(|(name, health)| health.line(name));
    format!("dsh-warrant in this session:\n\n{}", lines.collect::<Vec<_>>().join("\n"))
}

fn danger_health(status: &Status, session: &Session) -> Health {
    if status.tier == Tier::Unwatched {
        Health::off("This preset has no sandbox and never asks.", "Choose another preset with `/permission`.")
    } else if !status.settings.check_sandboxed {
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

fn tier_health(status: &Status, session: &Session, host: &HostFacts, halted: Option<Health>) -> Health {
    let wanted = &status.settings.preset_name;
    let select = format!("Run {}.", code(&format!("/permission {wanted}")));
    if !status.has_auto_tier {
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

fn grants_health(status: &Status, card: &Health, halted: Option<Health>) -> Health {
    let select = "Choose another preset with `/permission`.";
    match (status.has_grant, status.tier) {
        (None, _) => Health::row_is_off("turn-approval"),
        (_, Tier::HostAuto) => Health::off("DSH's own Auto is on, and its requests are left alone.", select),
        (_, Tier::Unknown) => Health::unavailable("This session's preset cannot be read.", OTHER_HOST),
        (Some(is_given), Tier::Auto | Tier::Unwatched | Tier::Other) => card
            .passed_on("approval card")
            .or(halted)
            .unwrap_or_else(|| Health::working(if is_given { "This turn has one." } else { "This turn has none." })),
    }
}

fn undo_health(status: &Status) -> Health {
    match status.snapshot_failure {
        _ if !status.has_snapshots => {
            Health::off("No snapshots are taken.", "Remove `snapshots: false` from the `warrant` row.")
        }
        None => Health::working("`dsh-warrant undo` lists what calls changed, and takes it back."),
        Some(failure) => Health::unavailable(
            format!("The last snapshot failed: {}.", code(failure)),
            "Mend that cause. To start afresh, delete the folder `warrant/snapshots` in DSH's home.",
        ),
    }
}

fn audit_health(status: &Status) -> Health {
    match status.audit_failure {
        None => Health::working("`/auto-report` lists this session's decisions."),
        Some(failure) => Health::unavailable(
            format!("Nothing is recorded or allowed automatically: {}.", code(failure)),
            "Run `dsh-warrant doctor`. The store is tried again at the next decision.",
        ),
    }
}

fn task_health(status: &Status) -> Health {
    match &status.task {
        None => Health::row_is_off("governed-workflow-guard"),
        Some((_, TaskLookup::Governed(_, task))) => {
            Health::working(format!("Task {} is {}.", code_span(&task.authority.task_id, MAX_TASK_CHARS), task.stage()))
        }
        Some((_, TaskLookup::Unauthorised(cause))) => Health::unavailable(
            format!("The task has no authority, so the agent can only read: {}.", code_span(cause, MAX_TASK_CHARS)),
            "Mend the task's source, or end it with `dsh-warrant task close`.",
        ),
        Some((Enforce::Always, TaskLookup::NoTask)) => {
            Health::working("This workspace has no task, so the agent can only read.")
        }
        Some((Enforce::WhenTasked, TaskLookup::NoTask)) => Health::working("This workspace has no task."),
    }
}

fn rules_health(Status { rules, idle_rules, .. }: &Status) -> Health {
    let listed = |notices: &[String]| notices.iter().map(|notice| code(notice)).collect::<Vec<_>>().join("; ");
    let removed: Vec<_> = rules.removed().filter_map(UserRule::remark).collect();
    let removed = if removed.is_empty() { String::new() } else { format!(" {}.", listed(&removed)) };
    match (rules.faults(), idle_rules.as_slice()) {
        ([], []) => Health::working(format!("Yours and the project's: {} in force.{removed}", rules.iter().len())),
        ([], idle) => Health::unavailable(
            format!("The other rules hold, but not {}.{removed}", listed(idle)),
            "Remove that rule. Only you can allow a dangerous call.",
        ),
        (faults, _) => Health::unavailable(
            format!("Nothing is allowed automatically, as a file is broken: {}.{removed}", listed(faults)),
            "Mend it, and see `dsh-warrant rules check`. Until then what it may cover is put to you.",
        ),
    }
}

fn classifier_health(host: &HostFacts) -> Health {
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
