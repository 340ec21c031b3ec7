//! All that knows DSH's names and shapes. Another agent runtime would be another crate like this one.

mod agent_shell;
pub mod logs;
pub mod patch;
mod tools;

pub use agent_shell::PersonOnly;
pub use tools::decode;
use warrant_policy::{Host, Shell};

pub static DSH: Host = Host {
    folder: ".dsh",
    project_rules: ".dsh/warrant.toml",
    credentials: ".credentials.yaml",
    home_variable: "DSH_HOME",
    url_variable: "DSH_WEB_URL",
    variables: "DSH_*",
    usual_port: 3080,
    api_path: "/api/",
    shells: [("bash", Shell::Bash), ("pwsh", Shell::PowerShell)],
    tools: tools::RULE_CONDITIONS,
    decode,
};
