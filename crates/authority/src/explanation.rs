//! What the approval card says of a call, in each of its languages.

use serde::{Deserialize, Serialize};
use warrant_policy::{
    Assessment, Author, Context, Effect, EffectKind, Reason, Risk, RuleEffect, RuleMatch, Span, Zone, chinese,
    shortened,
};

use crate::{Cause, task};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct Words {
    pub en: String,
    pub zh: String,
}

/// [`Words`] from two format strings: the English, and the Chinese.
#[macro_export]
macro_rules! words {
    ($en:literal, $zh:literal) => {
        $crate::explanation::Words { en: format!($en), zh: format!($zh) }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "PageLanguage")]
pub enum Language {
    En,
    Zh,
}

impl Words {
    pub fn into_text(self, language: Language) -> String {
        match language {
            Language::En => self.en,
            Language::Zh => self.zh,
        }
    }
}

/// One thing that a call does. It completes "this call…".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct Finding {
    pub risk: Risk,
    pub words: Words,
}

impl Finding {
    pub fn of_reason(reason: &Reason) -> Self {
        let undoing =
            (reason.rule == task::UNDO).then(|| format!("改动 {}，它不在任务范围之内", shortened(&reason.subject)));
        let zh = undoing.or_else(|| chinese::message(reason)).unwrap_or_else(|| reason.message.clone());
        Self { risk: reason.risk, words: Words { en: reason.message.clone(), zh } }
    }

    /// For a deny or ask rule. It is listed with the gravest, and its reason stays as its author wrote it.
    pub fn of_rule(found: &RuleMatch, risk: Risk) -> Self {
        let verb = if found.is_certain && !found.rule.is_guessed() { "匹配" } else { "可能匹配" };
        let whose = if found.rule.author == Author::User { "你" } else { "项目" };
        let kind = if found.rule.effect == RuleEffect::Deny { "拒绝" } else { "询问" };
        let id = &found.rule.id;
        let why = if found.rule.why.is_empty() { String::new() } else { format!("：{}", found.rule.why) };
        let remark = found.rule.remark().map(|remark| format!("（{remark}）")).unwrap_or_default();
        let (en, zh) =
            (format!("{} [{id}]", found.message()), format!("{verb}{whose}的{kind}规则{remark}{why} [{id}]"));
        Self { risk: risk.max(Risk::Unknown), words: Words { en, zh } }
    }

    /// For a danger in the agent's justification, which the call itself need not have.
    pub fn of_justification(reason: &Reason) -> Self {
        let Self { risk, words: Words { en, zh } } = Self::of_reason(reason);
        let (en, zh) = (format!("is explained with text that {en}"), format!("智能体的说明中提到：{zh}"));
        Self { risk, words: Words { en, zh } }
    }
}

/// The effects that no reason tells of, gravest first. The programs that a command starts are plain to see in it, so
/// they are named only if there is nothing else to say.
pub fn other_effects(assessment: &Assessment, context: &Context) -> Vec<Finding> {
    let is_told = |effect: &Effect| {
        let names = [&effect.target, &from_home(&effect.target, context), &short(effect, context)];
        assessment.reasons.iter().any(|reason| reason.span == effect.span && names.contains(&&reason.subject))
    };
    let (programs, mut effects): (Vec<_>, Vec<_>) =
        assessment.effects.iter().filter(|it| !is_told(it)).partition(|it| it.kind == EffectKind::Program);
    if effects.is_empty() && assessment.reasons.is_empty() {
        effects = programs;
    }
    effects.sort_by_key(|effect| verb(effect.kind).0);
    effects.into_iter().map(|effect| Finding { risk: Risk::Routine, words: describe(effect, context) }).collect()
}

/// The parts of the command that make it as risky as it is: in order, and none touching another.
pub fn risky_parts(assessment: &Assessment) -> Vec<Span> {
    let risk = assessment.risk();
    let mut spans: Vec<_> = assessment.reasons.iter().filter(|it| it.risk == risk).filter_map(|it| it.span).collect();
    spans.extend(assessment.rules.objections().filter_map(|found| found.span));
    spans.sort();
    let mut parts: Vec<Span> = Vec::new();
    for span in spans {
        match parts.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => parts.push(span),
        }
    }
    parts
}

/// Why a request reached the person. `None` for a cause that never asks.
pub fn why_asked(cause: Cause) -> Option<Words> {
    let (en, zh) = match cause {
        Cause::Dangerous => ("Only you can allow a dangerous call.", "危险操作只能由你批准。"),
        Cause::OwnRights => ("It would change the agent's own permissions.", "它会更改智能体自身的权限。"),
        Cause::WarrantFiles => ("It changes dsh-warrant's own files.", "它会修改 dsh-warrant 自身的文件。"),
        Cause::AskRule | Cause::DenyRule => ("A rule says to ask you.", "有规则要求先询问你。"),
        Cause::RulesBroken => (
            "A rules file is broken, so nothing passes unasked. /warrant says why.",
            "规则文件有误，因此不会自动放行。/warrant 会说明原因。",
        ),
        Cause::Protected => ("Only you can allow a change to a protected path.", "受保护路径的改动只能由你批准。"),
        Cause::Uncopied => ("No snapshot can hold what it destroys.", "它要销毁的内容无法存入快照。"),
        Cause::FullAccess => {
            ("Only you can let a call run with no sandbox.", "只有你能允许调用在没有沙箱的情况下运行。")
        }
        Cause::GuardedPlace => ("It needs a place that is never opened without you.", "它需要的位置不会自动开放。"),
        Cause::Malformed => ("The call could not be read in full.", "无法完整解析这次调用。"),
        Cause::Fault => ("The check failed, so its effects are not known.", "检查失败，无法确定它的影响。"),
        Cause::Changed => {
            ("A script, path or setting changed while it waited.", "等待期间，脚本、路径或设置发生了变化。")
        }
        Cause::NotAnEscalation => ("DSH or another plugin wants your approval.", "DSH 或其他插件需要你的批准。"),
        Cause::HostAuto => ("DSH's own reviewer passed it on to you.", "DSH 自带的审查器将它交给你决定。"),
        Cause::OtherPreset => {
            ("This preset asks before the sandbox is widened.", "当前权限预设下，放宽沙箱前都会询问你。")
        }
        Cause::LongMessage => {
            ("Your last message is too long to check this call against.", "你的上一条消息过长，无法据此自动判断。")
        }
        Cause::TooLongToClassify => ("The call is too long for the automatic review.", "调用内容过长，无法自动审查。"),
        Cause::ClassifierDeclined => ("The automatic review did not approve it.", "自动审查未予批准。"),
        Cause::ClassifierFailed => ("The automatic review gave no answer.", "自动审查未给出结论。"),
        Cause::Unrecorded => {
            ("The audit cannot be written, so nothing passes unasked.", "审计记录无法写入，因此不会自动放行。")
        }
        Cause::Undo => ("The change that it undoes may be your own.", "它要撤销的改动可能是你自己做的。"),
        Cause::NotAsked
        | Cause::LacksSecret
        | Cause::Repeated
        | Cause::CannotAsk
        | Cause::ApprovalUnrecorded
        | Cause::WorkLost
        | Cause::Undone
        | Cause::Task
        | Cause::JustApproved
        | Cause::TaskAllowed
        | Cause::TaskGrant
        | Cause::AllowRule
        | Cause::Routine
        | Cause::Remembered
        | Cause::ClassifierApproved => return None,
    };
    Some(Words { en: en.to_owned(), zh: zh.to_owned() })
}

fn describe(effect: &Effect, context: &Context) -> Words {
    if let Some((en, zh)) = on_whole_project(effect.kind).filter(|_| effect.target == context.workspace) {
        return Words { en: en.to_owned(), zh: zh.to_owned() };
    }
    let (_, en, zh) = verb(effect.kind);
    let (place_en, place_zh) = match effect.zone {
        Some(Zone::Workspace) => (", in the project", "（项目内）"),
        Some(Zone::Temp) => (", in the temp folder", "（临时目录）"),
        Some(Zone::Outside) => (", outside the project", "（项目之外）"),
        Some(Zone::Remote) => (", on another machine", "（另一台机器上）"),
        Some(Zone::Unknown) => (", wherever that is", "（位置不明）"),
        None => ("", ""),
    };
    let target = shortened(&short(effect, context));
    Words { en: en.replace("{}", &target) + place_en, zh: zh.replace("{}", chinese::subject(&target)) + place_zh }
}

/// A build or a commit has the project's folder for its target, and "runs ~/project" would mean nothing.
fn on_whole_project(kind: EffectKind) -> Option<(&'static str, &'static str)> {
    match kind {
        EffectKind::Code => Some(("runs the project's own code", "运行项目自身的代码")),
        EffectKind::Write => Some(("changes files in the project", "修改项目内的文件")),
        EffectKind::Read => Some(("reads files in the project", "读取项目内的文件")),
        _ => None,
    }
}

/// The kind's rank on the card, gravest first, and its English and Chinese wording.
fn verb(kind: EffectKind) -> (u8, &'static str, &'static str) {
    match kind {
        EffectKind::Privilege => (0, "raises its privileges with {}", "通过 {} 提升权限"),
        EffectKind::Delete => (1, "deletes {}", "删除 {}"),
        EffectKind::Upload => (2, "sends data to another machine ({})", "向另一台机器发送数据（{}）"),
        EffectKind::Write => (3, "writes {}", "写入 {}"),
        EffectKind::Permissions => (4, "changes the permissions of {}", "修改 {} 的权限"),
        EffectKind::GitRef => (5, "changes a git ref ({})", "修改 git 引用（{}）"),
        EffectKind::Opaque => (6, "has a part that cannot be read ({})", "含有无法解析的部分（{}）"),
        EffectKind::Code => (7, "runs {}", "运行 {}"),
        EffectKind::Network => (8, "uses the network ({})", "访问网络（{}）"),
        EffectKind::Read => (9, "reads {}", "读取 {}"),
        EffectKind::Program => (10, "runs {}", "运行 {}"),
    }
}

fn short(effect: &Effect, context: &Context) -> String {
    match (effect.zone, below(&effect.target, &context.workspace)) {
        (Some(Zone::Remote), _) => effect.target.clone(),
        (Some(Zone::Workspace), Some(relative)) => relative.to_owned(),
        _ => from_home(&effect.target, context),
    }
}

fn from_home(path: &str, context: &Context) -> String {
    match below(path, &context.home) {
        Some(relative) => format!("~/{relative}"),
        None if path == context.home => "~".to_owned(),
        None => path.to_owned(),
    }
}

fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}
