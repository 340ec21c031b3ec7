//! What the rows tell `/warrant` of the host.

use napi_derive::napi;
use warrant_dsh::status;

/// A part of DSH that a feature rests on, and that a profile or a version may lack.
#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug)]
pub enum Seam {
    Presets,
    Approval,
    Model,
    Commands,
    Skills,
    Route,
}

#[napi(object, object_to_js = false)]
#[derive(Debug)]
pub struct HostFacts {
    pub missing: Vec<Seam>,
    /// The presets that the user's table defines.
    pub presets: Vec<String>,
    /// The classifier's, as `provider/model`.
    pub model: Option<String>,
    /// The profile has a page on which to show a card.
    pub has_page: bool,
}

/// The line to log for a seam that is missing.
#[napi(catch_unwind)]
pub fn seam_warning(seam: Seam) -> String {
    status::Seam::from(seam).warning()
}

impl From<Seam> for status::Seam {
    fn from(seam: Seam) -> Self {
        match seam {
            Seam::Presets => Self::Presets,
            Seam::Approval => Self::Approval,
            Seam::Model => Self::Model,
            Seam::Commands => Self::Commands,
            Seam::Skills => Self::Skills,
            Seam::Route => Self::Route,
        }
    }
}

impl From<HostFacts> for status::HostFacts {
    fn from(HostFacts { missing, presets, model, has_page }: HostFacts) -> Self {
        Self { missing: missing.into_iter().map(Into::into).collect(), presets, model, has_page }
    }
}
