//! One line of `/warrant`, and of the panel's status.

use serde::Serialize;
use warrant_authority::explanation::{Language, Words};
use warrant_authority::wording::code_span;
use warrant_authority::words;

const MAX_TEXT_CHARS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum FeatureState {
    Working,
    /// By the user's choice.
    Off,
    /// Though the user wants it.
    Unavailable,
}

/// Its sentences hold Markdown code spans.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct Health {
    pub(super) state: FeatureState,
    detail: Words,
    /// `None` while it works.
    fix: Option<Words>,
}

#[derive(Debug, Serialize, ts_rs::TS)]
pub struct Feature {
    pub(super) name: Words,
    pub(super) health: Health,
}

impl Health {
    pub(super) fn working(how: Words) -> Self {
        Self { state: FeatureState::Working, detail: how, fix: None }
    }

    pub(super) fn off(why: Words, fix: Words) -> Self {
        Self { state: FeatureState::Off, detail: why, fix: Some(fix) }
    }

    pub(super) fn unavailable(why: Words, fix: Words) -> Self {
        Self { state: FeatureState::Unavailable, ..Self::off(why, fix) }
    }

    pub(super) fn row_is_off(id: &str) -> Self {
        Self::off(
            words!("The `{id}` row is not loaded.", "`{id}` 行未加载。"),
            words!(
                "Remove `disabled: true` from `{id}` in the profile's cordis.patch.yml.",
                "在 profile 的 cordis.patch.yml 中，删除 `{id}` 的 `disabled: true`。"
            ),
        )
    }

    /// The state of a feature that needs this one, which has these names. `None` if this one works.
    pub(super) fn passed_on(&self, en: &str, zh: &str) -> Option<Self> {
        let fix = self.fix.as_ref().map(|_| words!("See the line for the {en}.", "参见“{zh}”一项。"));
        fix.is_some()
            .then(|| Self { state: self.state, detail: words!("It needs the {en}.", "它依赖“{zh}”。"), fix })
    }
}

impl Feature {
    pub(super) fn line(self, language: Language) -> String {
        let Health { state, detail, fix } = self.health;
        let state = match state {
            FeatureState::Working => words!(": working. ", "：正常。"),
            FeatureState::Off => words!(": off. ", "：已关闭。"),
            FeatureState::Unavailable => words!(": unavailable. ", "：不可用。"),
        };
        let fix = fix.into_iter().flat_map(|fix| [words!("\n  Fix: ", "\n  解决办法："), fix]);
        let parts = [self.name, state, detail].into_iter().chain(fix);
        format!("- {}", parts.map(|part| part.into_text(language)).collect::<String>())
    }
}

pub(super) fn code(text: &str) -> String {
    code_span(text, MAX_TEXT_CHARS)
}
