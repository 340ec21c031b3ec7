//! All that knows DSH's names and shapes. Another agent runtime would be another crate like this one.

mod agent_shell;
mod call;
mod edit;
pub mod logs;
pub mod patch;
mod refusal;
pub mod replay;
pub mod report;
pub mod rules;
pub mod sandbox;
mod settings;
pub mod status;
mod tools;

pub use agent_shell::PersonOnly;
pub use call::{RawCall, is_completed, tool_denial};
pub use refusal::explain_refusal;
pub use settings::{enable_auto_tier, github_issue};
pub use tools::decode;
use warrant_engine::Runtime;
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

pub static RUNTIME: Runtime = Runtime {
    host: &DSH,
    // All but the files in which a person sets limits.
    own_files: "
/*
!/cordis.patch.yml
!/warrant.toml
!/warrant/
!/profiles/
/profiles/*/*
!/profiles/*/cordis.patch.yml
",
    own_files_among_project: "
/.anonymous-user-id
/attachments/
/cache/
/logs/
/sessions/
/storages/
/profiles/node_modules/
/profiles/*/cordis.yml
",
};
