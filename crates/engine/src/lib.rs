//! Joins the policy and the gates to the disk. Nothing is allowed automatically until its record is stored.
//!
//! The host drives an [`Engine`] through the life of each tool call:
//!
//! 1. [`Engine::screen`] before it runs: pass, ask or deny.
//! 2. [`Engine::guard`] as the last word before it runs.
//! 3. [`Engine::request`] for each approval request, then [`Engine::classified`] and [`Engine::answered`] as told.
//!    While the person is asked, [`Card::of`] says what to show, and [`Engine::grant`] may answer instead.
//! 4. [`Engine::finish`] when it has a result.
//!
//! Between these, [`Engine::snapshot_job`] says at each [`Moment`] what to save, [`Engine::bounds`] what a command may
//! reach, and [`Engine::mask`] what the model may see of a result.
//!
//! A folder uses only those that come after it here: `view`, `services`, `gate`, `notify`, `protect`, `tasks`, `undo`, `rules`,
//! `audit`, `secrets`, `workspace`.

mod audit;
mod facts;
mod gate;
mod log;
mod notify;
mod protect;
mod rules;
mod secrets;
mod services;
mod tasks;
mod undo;
mod view;
mod workspace;

pub use audit::Outcome;
pub use facts::{Amendment, Answer, ExecutionId, Folders, HostCall, Preset, Request, Runtime, Session};
pub use gate::approvals::{Step, Ticket};
pub use gate::assessor::{Assessor, usual_temp_folders};
pub use gate::away::AwaySettings;
pub use gate::bounds::Ending;
pub use gate::calls::Screening;
pub use gate::engine::{Engine, Storage};
pub use gate::grants::GrantRefusal;
pub use gate::rows::{Readiness, Row};
pub use gate::sandbox::SecretSettings;
pub use gate::settings::{DEFAULT_PRESET, Settings};
pub use gate::shells::Shells;
pub use gate::snapshots::{Moment, SnapshotJob};
pub use log::Log;
pub use notify::Post;
pub use protect::{AnsweredEdit, ProtectedPaths};
pub use rules::{RuleBook, RuleFile};
pub use secrets::SurveyJob;
pub use services::{ExactApprovals, ExactConfig, SharedApprovals};
pub use tasks::{
    Governance, GovernanceSnapshot, Note, ReviewReport, Task, TaskBook, TaskError, TaskLookup, TaskOrigin, list_tasks,
    open_tasks,
};
pub use undo::{SnapshotSettings, UndoBook, UndoPreview};
pub use view::card::Card;
pub use view::decisions::{DecisionKind, DecisionPage};
pub use view::diff::{Basis, Diff, DiffLine, LineEnding, LineKind};
pub use view::listing::Decisions;
pub use view::period::{PeriodTally, WorkspaceReport};
pub use view::report::SessionReport;
pub use view::status::Status;
pub use view::task::ShownTask;
pub use view::work::{ChangePreview, SessionWork, ShownDiff, ShownReview};
pub use warrant_authority::Unreadable;
pub use warrant_authority::classifier::Reply;
pub use warrant_authority::exact as bindings;
pub use warrant_authority::explanation::Language;
pub use warrant_authority::task;
pub use warrant_confine::{Bounds, Runner};
pub use warrant_policy::bounds::Environment;
pub use warrant_policy::{Assessment, ConfigError, Context, Cwd, Effect, Reason, Risk, Scope, Span};
pub use warrant_policy::{Author, Protection, RuleEffect, RuleMatch, RuleOutcome, Rules};
pub use warrant_snapshots as snapshots;
pub use warrant_store::{EvidenceRecord, Fault, Filter, Pruned, Record, Store, Verification};
pub use workspace::machine::{Machine, ThisMachine};
pub use workspace::manifest::{
    ChangeKind, CommitChange, Drift, FileChange, FileDiff, Manifest, ManifestError, MovedRef, NoDiff,
};
