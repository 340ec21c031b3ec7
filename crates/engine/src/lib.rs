//! Joins the policy and the gates to the disk. Nothing is allowed automatically until its record is stored.
//!
//! The host drives an [`Engine`] through the life of each tool call:
//!
//! 1. [`Engine::screen`] before it runs: pass, ask or deny.
//! 2. [`Engine::guard`] as the last word before it runs.
//! 3. [`Engine::request`] for each approval request, then [`Engine::classified`] and [`Engine::answered`] as told.
//!    While the person is asked, [`Engine::card`] says what to show, and [`Engine::grant`] may answer instead.
//! 4. [`Engine::finish`] when it has a result.

mod audit;
mod facts;
mod gate;
mod protect;
mod replay;
mod rules;
mod services;
mod tasks;
mod view;
mod workspace;

pub use facts::{Answer, ExecutionId, Folders, Preset, RawCall, Request, Session};
pub use gate::approvals::{Step, Ticket};
pub use gate::assessor::{Assessor, Unreadable, usual_temp_folders};
pub use gate::calls::Screening;
pub use gate::engine::Engine;
pub use gate::grants::GrantRefusal;
pub use gate::settings::Settings;
pub use replay::{ReplayError, ReplayProgress, ReplayReport, replay};
pub use rules::{RuleBook, RuleFile};
pub use services::{ExactApprovals, Output, SharedApprovals, Statistics};
pub use tasks::{
    Governance, GovernanceSnapshot, Note, ReviewReport, Task, TaskBook, TaskError, TaskOrigin, open_tasks,
};
pub use view::card::Card;
pub use view::diff::{Basis, Diff, DiffLine, LineKind};
pub use view::status::{Host, Seam};
pub use warrant_authority::classifier::Reply;
pub use warrant_authority::exact as bindings;
pub use warrant_authority::explanation::{Finding, Words};
pub use warrant_authority::task;
pub use warrant_policy::{Assessment, ConfigError, Context, Cwd, Effect, Reason, Scope, Span};
pub use warrant_policy::{Author, Protection, RuleEffect, RuleMatch, RuleOutcome, Rules};
pub use warrant_store::{EvidenceRecord, Fault, Filter, Pruned, Record, Store, Verification};
pub use workspace::machine::{Machine, ThisMachine};
pub use workspace::manifest::{ChangeKind, Drift, FileChange, Manifest, ManifestError, MovedRef, NoDiff};
