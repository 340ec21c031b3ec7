//! Joins the policy and the gates to the disk. Nothing is allowed automatically until its record is stored.

mod assessor;
mod disk;
mod settings;

pub use assessor::{Assessor, Unreadable, usual_temp_folders};
pub use settings::Settings;
pub use warrant_policy::{Assessment, ConfigError, Context, Cwd, Effect, Reason, Span};
pub use warrant_store::{Filter, Record, Store};
