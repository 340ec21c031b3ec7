//! One line of `/warrant`.

use warrant_authority::wording::code_span;

const MAX_TEXT_CHARS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Health {
    Working(String),
    /// By the user's choice.
    Off {
        why: String,
        fix: String,
    },
    /// Though the user wants it.
    Unavailable {
        why: String,
        fix: String,
    },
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

    /// The state of a feature that needs this one. `None` if this one works.
    pub fn passed_on(&self, name: &str) -> Option<Self> {
        let (why, fix) = (format!("It needs the {name}."), format!("See the line for the {name}."));
        match self {
            Self::Working(_) => None,
            Self::Off { .. } => Some(Self::off(why, fix)),
            Self::Unavailable { .. } => Some(Self::unavailable(why, fix)),
        }
    }

    pub fn line(&self, name: &str) -> String {
        match self {
            Self::Working(how) => format!("- {name}: working. {how}"),
            Self::Off { why, fix } => format!("- {name}: off. {why}\n  Fix: {fix}"),
            Self::Unavailable { why, fix } => format!("- {name}: unavailable. {why}\n  Fix: {fix}"),
        }
    }
}

pub(super) fn code(text: &str) -> String {
    code_span(text, MAX_TEXT_CHARS)
}
