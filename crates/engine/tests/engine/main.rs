//! Drives the engine as the rows do, on a scratch home. No command is ever run.
#![cfg(test)]
#![cfg(unix)]

mod acceptance;
mod answers;
mod away;
mod bindings;
mod bounds;
mod card;
mod discards;
mod escalations;
mod failures;
mod features;
mod formats;
mod git_agreement;
mod grants;
mod hiding;
mod host;
mod lost_tasks;
mod machine;
mod manifest;
mod outgoing;
mod panel;
mod powershell;
mod protect;
mod questions;
mod refusals;
mod report;
mod rules;
mod secrets;
mod settings;
mod shell;
mod task_folders;
mod task_work;
mod tasks;
