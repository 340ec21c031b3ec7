//! What the rows found when they looked at DSH.

use std::collections::HashMap;

use serde::Deserialize;
use warrant_authority::explanation::Words;
use warrant_authority::words;

use super::health::{Health, code};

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

#[derive(Clone, Debug, Default, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct HostFacts {
    pub missing: Vec<Seam>,
    /// The presets that the user's table defines.
    pub presets: Vec<String>,
    /// What DSH's menu calls each.
    pub labels: HashMap<String, String>,
    /// The classifier's, as `provider/model`.
    pub model: Option<String>,
    /// The profile has a page on which to show a card.
    pub has_page: bool,
}

impl Seam {
    /// The one line that is logged when it is found missing.
    pub fn warning(self) -> String {
        format!("{} {}", self.consequence().en, other_host().en)
    }

    fn consequence(self) -> Words {
        let (service, en, zh) = match self {
            Self::Presets => ("permissionPresets", "there is no Auto tier", "没有 Auto 档"),
            Self::Approval => ("approval", "what needs you is denied", "需要你批准的调用会被禁止"),
            Self::Model => ("llm", "there is no classifier", "没有分类器"),
            Self::Commands => ("commands", "there are no slash commands", "没有斜杠命令"),
            Self::Skills => ("skills", "agents get no advice on tasks", "智能体得不到任务指引"),
            Self::Route => {
                return words!(
                    "DSH's `connection` service takes no route from a plugin, so cards are not explained.",
                    "DSH 的 `connection` 服务不接受插件的路由，因此卡片没有说明。"
                );
            }
        };
        words!(
            "DSH's `{service}` service is missing or has changed, so {en}.",
            "DSH 的 `{service}` 服务缺失或已变化，因此{zh}。"
        )
    }
}

impl HostFacts {
    pub(super) fn without(&self, seam: Seam) -> Option<Health> {
        self.missing.contains(&seam).then(|| Health::unavailable(seam.consequence(), other_host()))
    }

    /// A preset as the menu shows it, and as `/permission` takes it.
    pub(super) fn preset(&self, name: &str) -> String {
        match self.labels.get(name).filter(|label| *label != name) {
            Some(label) => format!("{} ({})", code(label), code(name)),
            None => code(name),
        }
    }
}

pub(super) fn other_host() -> Words {
    words!(
        "Switch DSH's own row back on, or use a DSH version that docs/hosts.md lists.",
        "重新启用 DSH 自带的那一行，或改用 docs/hosts.md 列出的 DSH 版本。"
    )
}
