//! Keeps the known secrets out of what the model is shown.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;
use warrant_authority::AgentCall;
use warrant_policy::{Cwd, Effect, EffectKind, Extent, Globs};
use warrant_secrets::Known;

use crate::{Engine, ExecutionId, Session, SurveyJob};

impl Engine {
    /// Finds the workspace's secrets. The host runs it off its event loop, before a call is screened and after it ran.
    pub fn survey_job(&self, session: &Session) -> SurveyJob {
        let reader = &self.reader;
        let mut context = session.context(reader.host, &reader.folders, Cwd::Workspace);
        context.protection = reader.protected.as_ref().and_then(|paths| paths.list());
        reader.surveys.job(context, reader.sandbox.environment.clone(), reader.sandbox.settings.mask_secrets)
    }

    /// One text of a call's result. The values of the files that the person allowed it to read stay.
    pub fn mask<'t>(&self, id: ExecutionId, text: &'t str, workspace: &str) -> Cow<'t, str> {
        let execution = self.executions.get(&id).filter(|it| it.is_approved);
        let assessment = execution.map(|it| &it.reading.assessment).filter(|it| it.touches_credentials().is_some());
        let effects = assessment.map_or(&[][..], |assessment| &assessment.effects);
        self.reader
            .surveys
            .of(workspace)
            .known
            .mask_unless(text, |file| effects.iter().any(|it| reads(it, file, workspace)))
    }
}

/// A search of the whole workspace does not count: the person was not told that it reads credentials.
fn reads(effect: &Effect, file: &str, workspace: &str) -> bool {
    let matches = || {
        let [pattern, file] = [&*effect.target, file].map(|path| path.trim_start_matches('/').to_owned());
        Globs::new("", &[pattern]).is_ok_and(|globs| globs.is_match(&file, false))
    };
    let is_real = || Path::new(file).canonicalize().is_ok_and(|real| real == Path::new(&effect.target));
    effect.kind == EffectKind::Read
        && match effect.extent {
            Some(Extent::Pattern) => matches(),
            _ => {
                Path::new(file).starts_with(&effect.target) && !Path::new(workspace).starts_with(&effect.target)
                    || is_real()
            }
        }
}

/// Masks each string in it.
pub(crate) fn mask_all(value: &mut Value, known: &Known) {
    match value {
        Value::String(text) => *text = known.mask(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_all(item, known)),
        Value::Object(keys) => keys.values_mut().for_each(|item| mask_all(item, known)),
        _ => {}
    }
}

/// Whether masking the call could hide code from the classifier. An agent can write any text to a `.env`.
pub(crate) fn masks_code(call: &AgentCall, known: &Known) -> bool {
    let text = call.command().map_or_else(|| call.decoded.arguments.to_string(), str::to_owned);
    let is_code = |it: char| it.is_whitespace() || ";|&$`()<>".contains(it);
    known.find(text.as_bytes()).iter().any(|(_, secret)| secret.value.contains(is_code))
}
