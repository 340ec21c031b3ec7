//! Calls that the policy could not assess, and the assessment that they get instead.

use warrant_policy::{Assessment, Context, Reason, Risk};

use crate::{ENGINE_FAILED, task};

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
    pub fn reason(&self) -> Reason {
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

    pub fn in_chinese(&self) -> &'static str {
        match self {
            Self::TooLarge => "内容过大，无法检查：命令的上限为 1 MB，全部参数的上限为 4 MB",
            Self::TooComplex => "参数过多或嵌套过深，无法检查",
            Self::WrongType(_) => "参数无法读取",
            Self::Panicked => "因 dsh-warrant 自身故障而未能检查",
        }
    }

    /// The same as [`Self::assessment`], and it may match any of the user's rules.
    pub fn assessment_of(&self, tool: &str, context: &Context) -> Assessment {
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
