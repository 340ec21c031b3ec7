//! Joins the policy and the gates to the disk. Nothing is allowed automatically until its record is stored.
//!
//! The host drives an [`Engine`] through the life of each tool call:
//!
//! 1. [`Engine::screen`] before it runs: pass, ask or deny.
//! 2. [`Engine::guard`] as the last word before it runs.
//! 3. [`Engine::request`] for each approval request, then [`Engine::classified`] and [`Engine::answered`] as told.
//!    While the person is asked, [`Engine::card`] says what to show, and [`Engine::grant`] may answer instead.
//! 4. [`Engine::finish`] when it has a result.

mod approvals;
mod assessor;
mod audit;
mod calls;
mod card;
mod change;
mod edit;
mod engine;
mod exact;
mod execution;
mod facts;
mod features;
mod fingerprint;
mod git;
mod grants;
mod ignores;
mod machine;
mod replay;
mod report;
mod rules;
mod settings;
mod stalls;
mod tasks;

pub use approvals::{Step, Ticket};
pub use assessor::{Assessor, Unreadable, usual_temp_folders};
pub use calls::Screening;
pub use card::Card;
pub use change::{Basis, Change, Line, LineKind};
pub use engine::Engine;
pub use exact::{ExactApprovals, Output, SharedApprovals, Statistics};
pub use facts::{Answer, Call, ExecutionId, Folders, Preset, Request, Session};
pub use features::{Host, Seam};
pub use fingerprint::{ChangeKind, Drift, FileChange, Fingerprint, FingerprintError, MovedRef, NoDiff};
pub use grants::GrantRefusal;
pub use machine::{Machine, ThisMachine};
pub use replay::{ReplayError, ReplayProgress, ReplayReport, replay};
pub use rules::{RuleBook, RuleFile};
pub use settings::Settings;
pub use tasks::{Governance, Note, Origin, Report, Snapshot, Task, TaskBook, TaskError, open_tasks};
pub use warrant_authority::classifier::Reply;
pub use warrant_authority::exact as bindings;
pub use warrant_authority::explanation::{Finding, Words};
pub use warrant_authority::task;
pub use warrant_policy::{Assessment, ConfigError, Context, Cwd, Effect, Reason, Scope, Span};
pub use warrant_policy::{Author, Protection, RuleEffect, RuleMatch, RuleOutcome, Rules};
pub use warrant_store::{EvidenceRecord, Fault, Filter, Pruned, Record, Store, Verification};
