//! What the policy says about one tool call.

use serde::{Deserialize, Serialize};

use crate::Effect;

/// Mildest first, so `max` picks the strictest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::IntoStaticStr, ts_rs::TS,
)]
#[strum(serialize_all = "lowercase", const_into_str)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Routine,
    Unknown,
    Dangerous,
}

/// A range of the command. An [`Assessment`] counts UTF-16 code units, as JavaScript does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ts_rs::TS)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// Why a call is not routine.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ts_rs::TS)]
#[ts(optional_fields)]
pub struct Reason {
    /// A stable id, such as `git.force-push`.
    pub rule: &'static str,
    #[ts(type = "'unknown' | 'dangerous'")]
    pub risk: Risk,
    /// One line in the user's terms, such as "deletes ~/Documents, outside the project".
    pub message: String,
    /// The path, program or flag that the message is about, whole.
    #[serde(skip)]
    pub subject: String,
    /// What the model can do instead.
    pub instead: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
}

impl Reason {
    /// For a call that destroys these files, of which no copy can be made.
    pub fn uncopied(paths: &[String]) -> Self {
        Self::of(&crate::rules::DELETE_UNCOPIED, crate::listed(paths))
    }

    /// For a call that would commit or send the secret that is described.
    pub fn leak(secret: String) -> Self {
        Self::of(&crate::rules::CREDENTIAL_LEAK, secret)
    }

    /// For one that could not be searched for secrets, with the cause.
    pub fn unchecked(cause: String) -> Self {
        Self::of(&crate::rules::CREDENTIAL_UNCHECKED, cause)
    }

    /// For a call that would write this marker, and so lose the secret that it stands for.
    pub fn marker(marker: String) -> Self {
        Self::of(&crate::rules::CREDENTIAL_MARKER, marker)
    }

    pub(crate) fn of(rule: &'static crate::rules::BuiltinRule, subject: String) -> Self {
        let message = crate::judge::findings::worded(rule.why, &subject);
        Self { rule: rule.id, risk: rule.risk, message, subject, instead: rule.instead, span: None }
    }

    /// The reading stopped at a bound on size, nesting or time.
    pub fn is_limit(&self) -> bool {
        self.rule == crate::rules::LIMIT_EXCEEDED.id
    }
}

/// A local file that was read to judge the call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    pub path: String,
    /// `None` if the file is missing, too large or not text.
    pub text: Option<String>,
}

/// The risk is computed from the reasons, so the two cannot disagree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ts_rs::TS)]
#[must_use]
#[serde(rename_all = "camelCase")]
pub struct Assessment {
    pub effects: Vec<Effect>,
    /// The effects are all that the call does. False if it also runs code that was not read, such as a build.
    pub complete: bool,
    /// Why the call is not routine, strictest first.
    pub reasons: Vec<Reason>,
    /// What the task forbids. Each rule is a denial code.
    pub violations: Vec<Reason>,
    /// What the user's and the project's own rules say.
    #[serde(skip)]
    pub rules: crate::RuleOutcome,
    /// The scripts, in any language, that the call names. An approval holds only while they stay the same.
    #[serde(skip)]
    pub scripts: Vec<Script>,
    /// Where a persistent shell stands after the call; `None` once that cannot be known.
    #[serde(skip)]
    pub ends_in: Option<String>,
    /// It accepts or returns a task, or accepts a project's looser rules. Only the user may.
    #[serde(skip)]
    pub decides_for_user: bool,
    /// It runs `git push`.
    #[serde(skip)]
    pub pushes: bool,
    /// Under a task: it has git rewrite the files that differ between commits, as a merge does.
    #[serde(skip)]
    pub checks_out: bool,
    #[serde(skip)]
    pub needs: crate::Needs,
    #[serde(skip)]
    pub shipments: Vec<crate::Shipment>,
}

impl Assessment {
    pub fn risk(&self) -> Risk {
        self.reasons.iter().map(|reason| reason.risk).max().unwrap_or(Risk::Routine)
    }

    /// The text did not parse, or the arguments had the wrong types. No model may judge such a call.
    pub fn malformed(&self) -> Option<&Reason> {
        self.reason(&["shell.unparsed", "tool.bad-arguments", "tool.bad-patch"])
    }

    /// The call addresses DSH's own API, or a `dsh-warrant` command that changes state.
    pub fn widens_own_rights(&self) -> Option<&Reason> {
        self.reason(&["warrant.host-api", "warrant.command"])
    }

    /// The call changes this plugin's rules or store.
    pub fn changes_warrant_files(&self) -> Option<&Reason> {
        self.reason(&["warrant.files"])
    }

    /// The call changes, or may change, a path that `protect` lists.
    pub fn changes_protected_path(&self) -> Option<&Reason> {
        self.reason(&["protect.path"]).or(self.reason(&["protect.possible"]))
    }

    /// The call destroys unsaved work that no snapshot can hold.
    pub fn destroys_uncopied(&self) -> Option<&Reason> {
        self.reason(&["delete.uncopied"])
    }

    /// The call reads or changes credentials, or a place that is hidden.
    pub fn touches_credentials(&self) -> Option<&Reason> {
        self.reason(&["credential.read", "credential.change", "credential.hidden"])
    }

    pub fn reads_hidden(&self) -> Option<&Reason> {
        self.reason(&["credential.hidden"])
    }

    /// The call would go wrong for want of a secret that it cannot see, whoever allowed it.
    pub fn lacks_secret(&self) -> Option<&Reason> {
        self.reason(&["credential.marker", "credential.withheld"])
    }

    fn reason(&self, rules: &[&str]) -> Option<&Reason> {
        self.reasons.iter().find(|reason| rules.contains(&reason.rule))
    }
}
