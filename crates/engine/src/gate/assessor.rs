//! The policy on a real disk, with its failures turned into assessments.

use std::panic::{AssertUnwindSafe, catch_unwind};

use warrant_authority::{AgentCall, Unreadable};
use warrant_policy::{Assessment, ConfigError, Context, Files, Policy, Reason, Risk, ToolCall};

use crate::gate::settings::Settings;
use crate::workspace::machine::ThisMachine;

#[derive(Debug)]
pub struct Assessor {
    policy: Policy,
}

impl Assessor {
    pub fn new(settings: &Settings) -> Result<Self, ConfigError> {
        Ok(Self { policy: Policy::new(&settings.policy())? })
    }

    /// Returns for any input, even if the policy panics.
    pub fn assess(&self, call: &ToolCall, context: &Context) -> Assessment {
        self.assess_on(&ThisMachine, call, context)
    }

    /// The same, for a call whose arguments may have been unreadable.
    pub fn assess_call(&self, files: &dyn Files, call: &AgentCall, context: &Context) -> Assessment {
        match &call.unreadable {
            Some(problem) => problem.assessment_of(call.tool(), context),
            None => self.assess_on(files, &call.decoded, context),
        }
    }

    pub fn assess_on(&self, files: &dyn Files, call: &ToolCall, context: &Context) -> Assessment {
        let read = || self.policy.assess(call, context, files);
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Unreadable::Panicked.assessment_of(&call.tool, context))
    }

    /// The dangers in the reason given for an escalation.
    pub fn assess_reason(&self, files: &dyn Files, reason: &str, context: &Context) -> Vec<Reason> {
        let read = || self.policy.assess_reason(reason, context, files);
        catch_unwind(AssertUnwindSafe(read))
            .unwrap_or_else(|_| vec![Unreadable::Panicked.reason()])
            .into_iter()
            .map(|reason| Reason { risk: Risk::Dangerous, span: None, ..reason })
            .collect()
    }
}

/// The system's temp folder first, as that is the one `$TMPDIR` names.
pub fn usual_temp_folders() -> Vec<String> {
    let system = std::env::temp_dir().components().as_path().to_string_lossy().into_owned();
    let others = ["/tmp", "/var/tmp"].into_iter().filter(|folder| *folder != system).map(str::to_owned);
    std::iter::once(system.clone()).chain(others).collect()
}
