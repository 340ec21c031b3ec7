//! TypeScript's declarations of the types that cross by serde. The build adds them to `npm/native/binding.d.ts`.

use std::collections::BTreeMap;

use napi_derive::napi;
use ts_rs::{Config, TS, TypeVisitor};
use warrant_dsh as dsh;
use warrant_engine::{self as engine, bindings, task};

use crate::{assessment, audit, rules};

#[napi(catch_unwind, skip_typescript)]
pub fn type_declarations() -> String {
    let mut all = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    // The types of their fields follow from these. `tsc` fails on one that is used and missing.
    all.visit::<assessment::PolicyAssessment>();
    all.visit::<audit::AuditRecord>();
    all.visit::<bindings::Decision>();
    all.visit::<dsh::replay::ReplayProgress>();
    all.visit::<dsh::replay::ReplayReport>();
    all.visit::<dsh::report::ListedDecision>();
    all.visit::<dsh::report::PeriodReport>();
    all.visit::<dsh::rules::RuleFileStatus>();
    all.visit::<dsh::status::HostFacts>();
    all.visit::<dsh::status::Overview>();
    all.visit::<engine::Amendment>();
    all.visit::<engine::AwaySettings>();
    all.visit::<engine::Card>();
    all.visit::<engine::ChangePreview>();
    all.visit::<engine::DecisionPage>();
    all.visit::<engine::Language>();
    all.visit::<engine::ShownReview>();
    all.visit::<engine::EvidenceRecord>();
    all.visit::<engine::Filter>();
    all.visit::<engine::GrantRefusal>();
    all.visit::<engine::CommitChange>();
    all.visit::<engine::FileChange>();
    all.visit::<engine::Moment>();
    all.visit::<engine::Post>();
    all.visit::<engine::Readiness>();
    all.visit::<engine::Reply>();
    all.visit::<engine::Request>();
    all.visit::<engine::Row>();
    all.visit::<engine::Screening>();
    all.visit::<engine::SecretSettings>();
    all.visit::<engine::Settings>();
    all.visit::<engine::SnapshotSettings>();
    all.visit::<engine::snapshots::History>();
    all.visit::<engine::snapshots::Undone>();
    all.visit::<engine::Step>();
    all.visit::<engine::TaskOrigin>();
    all.visit::<engine::UndoPreview>();
    all.visit::<rules::RuledAssessment>();
    all.visit::<task::Acceptance>();
    all.visit::<task::Authority>();
    all.visit::<task::Rejection>();
    all.visit::<task::State>();
    all.visit::<task::Submission>();
    all.visit::<task::TaskAction>();
    all.visit::<task::TaskStage>();
    all.by_name.into_values().collect()
}

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Strings, lists and the like need no declaration.
        if T::output_path().is_some() {
            let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            if self.by_name.insert(T::ident(&self.config), declaration).is_none() {
                T::visit_dependencies(self);
            }
        }
    }
}
