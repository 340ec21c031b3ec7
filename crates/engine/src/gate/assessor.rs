//! The policy on a real disk, with its failures turned into assessments.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;
use warrant_authority::{ENGINE_FAILED, task};
use warrant_policy::{Assessment, ConfigError, Context, Files, Policy, Reason, Risk};

use crate::gate::settings::Settings;
use crate::workspace::machine::ThisMachine;

/// Why a call could not be put to the policy, or got no answer from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    TooLarge,
    TooComplex,
    /// Says what is wrong, such as "`tool` is not a string".
    WrongType(String),
    Panicked,
}

impl Unreadable {
    fn reason(&self) -> Reason {
        let (rule, risk, message, instead) = match self {
            Self::TooLarge => (
                "input.too-large",
                Risk::Dangerous,
                "is too large to check: the limit is 1 MB for a command and 4 MB for all arguments".to_owned(),
                "split the work into smaller calls",
            ),
            Self::TooComplex => (
                "input.too-complex",
                Risk::Dangerous,
                "has arguments that are too many or too deeply nested to check".to_owned(),
                "split the work into smaller calls",
            ),
            Self::WrongType(problem) => (
                "tool.bad-arguments",
                Risk::Unknown,
                format!("cannot be read: {problem}"),
                "call the tool with the arguments that its schema describes",
            ),
            Self::Panicked => (
                ENGINE_FAILED,
                Risk::Dangerous,
                "could not be checked, because of a fault in dsh-warrant".to_owned(),
                "write the step in a simpler way",
            ),
        };
        Reason { rule, risk, message, subject: String::new(), instead, span: None }
    }

    pub(crate) fn in_chinese(&self) -> &'static str {
        match self {
            Self::TooLarge => "内容过大，无法检查：命令的上限为 1 MB，全部参数的上限为 4 MB",
            Self::TooComplex => "参数过多或嵌套过深，无法检查",
            Self::WrongType(_) => "参数无法读取",
            Self::Panicked => "因 dsh-warrant 自身故障而未能检查",
        }
    }

    /// The same as [`Self::assessment`], and it may match any of the user's rules.
    pub(crate) fn assessment_of(&self, tool: &str, context: &Context) -> Assessment {
        Assessment { rules: context.rules.on_unread(tool), ..self.assessment(context.scope.is_some()) }
    }

    /// Never routine, and forbidden under a task.
    pub fn assessment(&self, under_task: bool) -> Assessment {
        let violation =
            under_task.then(|| Reason { rule: task::DENY_UNPARSED, risk: Risk::Dangerous, ..self.reason() });
        Assessment {
            reasons: vec![self.reason()],
            violations: violation.into_iter().collect(),
            ..Assessment::default()
        }
    }
}

#[derive(Debug)]
pub struct Assessor {
    policy: Policy,
}

impl Assessor {
    pub fn new(settings: &Settings) -> Result<Self, ConfigError> {
        Ok(Self { policy: Policy::new(&settings.policy)? })
    }

    /// Returns for any input, even if the policy panics.
    pub fn assess(&self, tool: &str, arguments: &Value, context: &Context) -> Assessment {
        self.assess_on(&ThisMachine, tool, arguments, context)
    }

    /// The same, on a disk of the caller's.
    pub fn assess_on(&self, files: &dyn Files, tool: &str, arguments: &Value, context: &Context) -> Assessment {
        let call = warrant_dsh::decode(tool, arguments.clone());
        let read = || self.policy.assess(&call, context, files);
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Unreadable::Panicked.assessment_of(tool, context))
    }

    /// The dangers in the reason given for an escalation.
    pub(crate) fn assess_reason(&self, files: &dyn Files, reason: &str, context: &Context) -> Vec<Reason> {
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
