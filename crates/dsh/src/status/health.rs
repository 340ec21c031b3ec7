//! One line of `/warrant`.

use warrant_authority::wording::code_span;

const MAX_TEXT_CHARS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Health {
    state: &'static str,
    detail: String,
    /// `None` while it works.
    fix: Option<String>,
}

impl Health {
    pub fn working(how: impl Into<String>) -> Self {
        Self { state: "working", detail: how.into(), fix: None }
    }

    /// By the user's choice.
    pub fn off(why: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { state: "off", detail: why.into(), fix: Some(fix.into()) }
    }

    /// Though the user wants it.
    pub fn unavailable(why: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { state: "unavailable", ..Self::off(why, fix) }
    }

    pub fn row_is_off(id: &str) -> Self {
        let fix = format!("Remove `disabled: true` from `{id}` in the profile's cordis.patch.yml.");
        Self::off(format!("The `{id}` row is not loaded."), fix)
    }

    /// The state of a feature that needs this one. `None` if this one works.
    pub fn passed_on(&self, name: &str) -> Option<Self> {
        let fix = self.fix.as_ref().map(|_| format!("See the line for the {name}."));
        fix.is_some().then(|| Self { state: self.state, detail: format!("It needs the {name}."), fix })
    }

    pub fn line(&self, name: &str) -> String {
        let fix = self.fix.as_ref().map(|fix| format!("\n  Fix: {fix}")).unwrap_or_default();
        format!("- {name}: {}. {}{fix}", self.state, self.detail)
    }
}

pub(super) fn code(text: &str) -> String {
    code_span(text, MAX_TEXT_CHARS)
}
