//! `WorkspaceRules`, which the command line drives. `warrant_dsh::rules::WorkspaceRules` documents each call.

use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use serde::Serialize;
use warrant_dsh::PersonOnly;
use warrant_dsh::rules::{self, RuleFileStatus};

use crate::assessment::{Assessment, RuleOutcome};
use crate::js_error;
use crate::json::{self, Json};

#[derive(Debug, Serialize, ts_rs::TS)]
pub struct RuledAssessment {
    assessment: Assessment,
    rules: RuleOutcome,
}

/// The rules that hold in one workspace. Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct WorkspaceRules(rules::WorkspaceRules);

#[napi]
impl WorkspaceRules {
    #[napi(constructor, catch_unwind)]
    pub fn new(home: String, dsh_home: String, workspace: String, relaxed: Vec<String>) -> napi::Result<Self> {
        rules::WorkspaceRules::new(home, dsh_home, workspace, relaxed).map(Self).map_err(js_error)
    }

    #[napi(catch_unwind)]
    pub fn files(&self) -> Json<Vec<RuleFileStatus>> {
        Json(self.0.files())
    }

    #[napi(catch_unwind)]
    pub fn draft(&self, path: String) -> Json<RuleFileStatus> {
        Json(self.0.draft(path.as_ref()))
    }

    #[napi(catch_unwind)]
    pub fn faults(&self) -> Vec<String> {
        self.0.faults().to_vec()
    }

    /// Throws in an agent's shell.
    #[napi(catch_unwind)]
    pub fn accept(&self) -> napi::Result<()> {
        PersonOnly::AcceptRules.check().map_err(js_error)?;
        self.0.accept().map_err(js_error)
    }

    #[napi(catch_unwind)]
    pub fn protect(&mut self, env: Env, config: Unknown) -> napi::Result<Option<String>> {
        Ok(self.0.protect(&json::copy_config(&env, Some(config))?))
    }

    #[napi(catch_unwind)]
    pub fn assess(&self, shell: String, command: String) -> Json<RuledAssessment> {
        let assessment = self.0.assess(&shell, &command);
        Json(RuledAssessment { rules: (&assessment.rules).into(), assessment: assessment.into() })
    }
}
