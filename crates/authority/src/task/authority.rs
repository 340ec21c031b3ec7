//! A task's authority, and the one way to get one from untrusted data.

use std::slice;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use warrant_policy::{ConfigError, Scope};

use super::issue;
use crate::config;
use crate::wording::visible;

const MAX_TEXT_CHARS: usize = 1024;
const MAX_LIST_ITEMS: usize = 1024;
const MAX_LIST_CHARS: usize = 2000;
const MAX_KEY_CHARS: usize = 64;

/// What a person authorised.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Authority {
    pub task_id: String,
    /// The kind of provider that it came from, such as `config`, `cli` or `github-issue`.
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_ref: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_sha: Option<String>,
    /// The only branch that may be pushed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidate_branch: Option<String>,
    /// Globs, relative to the workspace. Without them, paths are not limited; an empty list allows no path.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "readonly string[]")]
    pub allowed_paths: Option<Vec<String>>,
    #[serde(default = "main_branch")]
    #[ts(type = "readonly string[]")]
    pub protected_branches: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_at: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
pub enum RejectionCode {
    /// There is none, or none could be fetched.
    #[serde(rename = "AUTHORITY_UNAVAILABLE")]
    Unavailable,
    #[serde(rename = "INVALID_AUTHORITY")]
    Invalid,
}

/// Why no authority was admitted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[ts(rename = "AuthorityError", optional_fields)]
pub struct Rejection {
    pub code: RejectionCode,
    pub message: String,
    /// The key that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}

impl Authority {
    /// Null stands for no authority. Within one, a null is an error: it must not read as "no limit".
    pub fn validate(input: &Value) -> Result<Self, Rejection> {
        let fields = match input {
            Value::Null => return Err(Rejection::unavailable("no authority was given")),
            Value::Object(fields) => fields,
            _ => return Err(Rejection::invalid("an authority must be an object")),
        };
        let authority: Self = config::read_as_is(input)?;
        if let Some((key, _)) = fields.iter().find(|(_, value)| value.is_null()) {
            return Err(Rejection::of_field(key, "must not be null"));
        }
        authority.check_texts()?;
        authority.scope()?;
        Ok(authority)
    }

    /// Kept out of `Deserialize`, so that a stored task still loads if these rules grow stricter.
    fn check_texts(&self) -> Result<(), Rejection> {
        for (key, form, text) in [
            ("taskId", Form::Text, slice::from_ref(&self.task_id)),
            ("source", Form::Text, slice::from_ref(&self.source)),
            ("repository", Form::Text, self.repository.as_slice()),
            ("baselineRef", Form::Ref, self.baseline_ref.as_slice()),
            ("baselineSha", Form::Sha, self.baseline_sha.as_slice()),
            ("candidateBranch", Form::Ref, self.candidate_branch.as_slice()),
            ("taskReference", Form::Text, self.task_reference.as_slice()),
            ("observedAt", Form::Text, self.observed_at.as_slice()),
        ] {
            text.iter().try_for_each(|text| form.check(key, text))?;
        }
        Form::Text.check_list("allowedPaths", self.allowed_paths.as_deref().unwrap_or_default())?;
        Form::Ref.check_list("protectedBranches", &self.protected_branches)
    }

    /// What the policy checks calls against.
    pub fn scope(&self) -> Result<Scope, Rejection> {
        Scope::new(self.allowed_paths.as_deref(), &self.protected_branches, self.candidate_branch.as_deref())
            .map_err(Rejection::from)
    }

    /// Reads the keys, and checks none of their values.
    pub fn unchecked(input: &Value) -> Result<Self, Rejection> {
        Ok(config::read_as_is(input)?)
    }

    /// Whether the protected branches are those that stand in when none are given.
    pub fn has_default_branches(&self) -> bool {
        self.protected_branches == main_branch()
    }

    /// The limits, for the model.
    pub fn in_words(&self) -> String {
        let list = |items: &[String]| match items {
            [] => "none".to_owned(),
            items => visible(&items.join(", "), MAX_LIST_CHARS),
        };
        let paths = self.allowed_paths.as_deref().map_or("any".to_owned(), list);
        let candidate = self.candidate_branch.as_ref().map(|it| format!(" The only branch that may be pushed: {it}."));
        let protected = list(&self.protected_branches);
        format!("Allowed paths: {paths}. Protected branches: {protected}.{}", candidate.unwrap_or_default())
    }

    /// The scope of an authority that may leave out whose it is.
    pub fn scope_of(mut input: Value) -> Result<Scope, Rejection> {
        if let Value::Object(fields) = &mut input {
            for key in ["taskId", "source"] {
                fields.entry(key).or_insert("unnamed".into());
            }
        }
        Self::validate(&input)?.scope()
    }

    /// Reads what a provider of this `kind` resolved to. Nothing in it is trusted, its own verdict included.
    pub fn from_provider(result: &Value, kind: &str) -> Result<Self, Rejection> {
        match result.get("ok").and_then(Value::as_bool) {
            Some(true) => {
                let snapshot = result.get("snapshot").filter(|snapshot| !snapshot.is_null());
                let authority = Self::validate(snapshot.ok_or_else(Rejection::malformed)?)?;
                if authority.source != kind {
                    let problem = format!("must be \"{}\", the kind of its provider", visible(kind, MAX_KEY_CHARS));
                    return Err(Rejection::of_field("source", &problem));
                }
                Ok(authority)
            }
            Some(false) => Err(result.get("error").and_then(Rejection::read).unwrap_or_else(Rejection::malformed)),
            None => Err(Rejection::malformed()),
        }
    }

    /// Whether a task with this id is the same task.
    pub fn has_id(&self, task_id: &str) -> bool {
        self.is_same_name(Some(&self.task_id), Some(task_id))
    }

    /// On GitHub, `A/B` and `a/b` are one repository.
    fn is_same_name(&self, own: Option<&str>, other: Option<&str>) -> bool {
        own == other || self.source == issue::SOURCE && own.zip(other).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    }

    /// The keys whose values differ. When an authority was observed is no part of what it grants.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        let keys = [
            ("taskId", self.has_id(&other.task_id)),
            ("source", self.source == other.source),
            ("repository", self.is_same_name(self.repository.as_deref(), other.repository.as_deref())),
            ("baselineRef", self.baseline_ref == other.baseline_ref),
            ("baselineSha", self.baseline_sha == other.baseline_sha),
            ("candidateBranch", self.candidate_branch == other.candidate_branch),
            ("allowedPaths", self.allowed_paths == other.allowed_paths),
            ("protectedBranches", self.protected_branches == other.protected_branches),
            ("taskReference", self.is_same_name(self.task_reference.as_deref(), other.task_reference.as_deref())),
        ];
        keys.into_iter().filter(|(_, same)| !same).map(|(key, _)| key).collect()
    }
}

impl From<ConfigError> for Rejection {
    fn from(error: ConfigError) -> Self {
        Self::of_field(&error.key, &error.problem)
    }
}

impl Rejection {
    pub fn unavailable(message: impl Into<String>) -> Self {
        Self { code: RejectionCode::Unavailable, message: message.into(), field: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self { code: RejectionCode::Invalid, message: message.into(), field: None }
    }

    /// `place` may have an index, as in `allowedPaths[1]`. The message keeps it, and `field` is the key alone.
    pub fn of_field(place: &str, problem: &str) -> Self {
        let field = place.split_once('[').map_or(place, |(key, _)| key);
        Self { field: Some(field.to_owned()), ..Self::invalid(format!("{place}: {problem}")) }
    }

    /// Keeps the three known fields of someone else's error, each as one bounded line.
    pub fn read(error: &Value) -> Option<Self> {
        let text = |key| error.get(key)?.as_str().filter(|text| !text.trim().is_empty());
        Some(Self {
            code: RejectionCode::deserialize(error.get("code")?).ok()?,
            message: visible(text("message")?, MAX_TEXT_CHARS),
            field: text("field").map(|field| visible(field, MAX_KEY_CHARS)),
        })
    }

    fn malformed() -> Self {
        Self::invalid("the provider's result is neither { ok: true, snapshot } nor { ok: false, error }")
    }
}

fn main_branch() -> Vec<String> {
    vec!["main".to_owned()]
}

#[derive(Clone, Copy)]
enum Form {
    Text,
    Ref,
    Sha,
}

impl Form {
    fn check_list(self, key: &str, texts: &[String]) -> Result<(), Rejection> {
        if texts.len() > MAX_LIST_ITEMS {
            return Err(Rejection::of_field(key, &format!("must be a list of at most {MAX_LIST_ITEMS} strings")));
        }
        texts.iter().enumerate().try_for_each(|(index, text)| self.check(&format!("{key}[{index}]"), text))
    }

    fn check(self, place: &str, text: &str) -> Result<(), Rejection> {
        let problem = match self {
            _ if text.is_empty() || text.trim() != text => "must not be blank, or start or end with white space",
            _ if text.contains(char::is_control) => "must not hold control characters",
            _ if text.chars().count() > MAX_TEXT_CHARS => &format!("must have at most {MAX_TEXT_CHARS} characters"),
            Self::Ref if !is_ref_name(text) => "must be a valid git ref name",
            Self::Sha if !is_sha(text) => "must be 7 to 64 hexadecimal digits",
            _ => return Ok(()),
        };
        Err(Rejection::of_field(place, problem))
    }
}

fn is_sha(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The rules of `git check-ref-format --branch`, but for control characters, which no field may hold.
fn is_ref_name(name: &str) -> bool {
    let is_component = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
    name.split('/').all(is_component)
        && name != "@"
        && !name.starts_with('-')
        && !name.ends_with('.')
        && !name.contains("..")
        && !name.contains("@{")
        && !name.contains([' ', '~', '^', ':', '?', '*', '[', '\\'])
}
