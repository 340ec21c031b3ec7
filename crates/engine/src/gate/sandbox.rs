//! What the engine knows of the host's sandbox, and the user's config for it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use warrant_authority::config;
use warrant_confine::Runner;
use warrant_policy::ConfigError;
use warrant_policy::bounds::Environment;

use crate::Engine;

/// The keys of the `warrant` row that are about secrets.
#[derive(Clone, Debug, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct SecretSettings {
    /// Paths that are not hidden, with all that lies under them.
    #[ts(type = "readonly string[] | null")]
    pub visible_credentials: Vec<String>,
    pub mask_secrets: bool,
}

impl Default for SecretSettings {
    fn default() -> Self {
        Self { visible_credentials: Vec::new(), mask_secrets: true }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Sandbox {
    /// `None` if the host's sandbox takes no bounds from the engine.
    pub runner: Option<Runner>,
    pub environment: Arc<Environment>,
    pub settings: SecretSettings,
    /// The folders that were opened to background jobs, with the session of each.
    pub open_to_jobs: Vec<(String, String)>,
}

impl Engine {
    /// Says which runner the host confines commands with, and that it will ask for [`Engine::bounds`].
    pub fn use_runner(&mut self, runner: Option<Runner>) {
        self.reader.sandbox.runner = runner;
    }

    /// Gives the variables that commands inherit, which say where their caches are.
    pub fn use_environment(&mut self, environment: Environment) {
        self.reader.sandbox.environment = Arc::new(environment);
    }

    /// Bad config changes nothing.
    pub fn configure_secrets(&mut self, config: &Value) -> Result<(), ConfigError> {
        let settings: SecretSettings = config::read(config)?;
        let is_one_path = |path: &String| {
            let is_rooted = path == "~" || path.starts_with("~/") || std::path::Path::new(path).is_absolute();
            is_rooted && !path.contains(['*', ',', '，']) && path.trim() == path
        };
        if let Some(index) = settings.visible_credentials.iter().position(|path| !is_one_path(path)) {
            let problem = "must be one file or folder, from `/` or `~/`, with no wildcard";
            return Err(config::error(&format!("visibleCredentials[{index}]"), problem));
        }
        self.reader.sandbox.settings = settings;
        Ok(())
    }
}
