//! The text of `/auto-report`: one session's decisions in groups, and then what its calls changed.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use jiff::tz::Offset;
use warrant_authority::explanation::{Language, Words};
use warrant_authority::wording::code_span;
use warrant_authority::words;
use warrant_policy::listed;
use warrant_snapshots::ChangeSummary;
use warrant_store::{Error, Filter};

use super::decisions::{DecisionKind, SessionDecision};
use crate::Engine;

/// Bounds the time that a report holds the event loop.
const MAX_RECORDS: u32 = 5000;
const MAX_ALLOWED_CHARS: usize = 200;
/// What stopped a call may stand anywhere in it.
const MAX_STOPPED_CHARS: usize = 20_000;
const MAX_WHY_CHARS: usize = 1000;

#[derive(Debug)]
pub struct SessionReport {
    groups: BTreeMap<DecisionKind, Vec<SessionDecision>>,
    is_partial: bool,
}

impl SessionReport {
    /// Fails if the store cannot be read.
    pub fn of(engine: &Engine, session: &str) -> Result<Self, Error> {
        let filter = Filter { session: Some(session.to_owned()), newest: Some(MAX_RECORDS), ..Filter::default() };
        let records = engine.audit.store().records(&filter)?;
        let is_partial = records.len() == MAX_RECORDS as usize;
        let answered: HashSet<_> = records.iter().filter_map(|record| record.entry.answers).collect();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        let records = records.into_iter().filter(|record| !answered.contains(&record.seq));
        for decision in records.filter_map(|record| SessionDecision::of(record, session)) {
            groups.entry(decision.kind).or_default().push(decision);
        }
        Ok(Self { groups, is_partial })
    }

    /// `changes` are the session's, oldest first. Times are shown at that offset from UTC.
    pub fn text(&self, changes: &[ChangeSummary], language: Language, offset_seconds: i32) -> String {
        let offset = Offset::from_seconds(offset_seconds).unwrap_or(Offset::UTC);
        let time = |milliseconds: i64| {
            let time = offset.to_datetime(Timestamp::from_millisecond(milliseconds).unwrap_or_default());
            time.strftime("%m-%d %H:%M:%S").to_string()
        };
        let heading = match self.groups.values().map(Vec::len).sum() {
            0 => words!("No decisions in this session yet.", "本会话还没有任何决定。"),
            1 => words!("1 decision in this session.", "本会话共有 1 项决定。"),
            count if self.is_partial => words!(
                "The newest {count} decisions in this session. The panel has them all.",
                "本会话最近的 {count} 项决定。全部记录见面板。"
            ),
            count => words!("{count} decisions in this session.", "本会话共有 {count} 项决定。"),
        };
        let mut lines = vec![heading.into_text(language)];
        for (&kind, decisions) in &self.groups {
            lines.push(format!("\n{} ({})", title(kind).into_text(language), decisions.len()));
            lines.extend(decisions.iter().map(|it| format!("- {} {}", time(it.time), told(it, language))));
        }
        if !changes.is_empty() {
            let title = words!("Changed files", "改动了文件").into_text(language);
            lines.push(format!("\n{title} ({})", changes.len()));
        }
        lines.extend(changes.iter().map(|ChangeSummary { number, time: at, command, files, .. }| {
            let (command, files) = (code_span(command, MAX_ALLOWED_CHARS), code_span(&listed(files), MAX_WHY_CHARS));
            format!("- {} {command}\n  {files} · `dsh-warrant undo {number}`", time(*at))
        }));
        lines.join("\n")
    }
}

fn title(kind: DecisionKind) -> Words {
    match kind {
        DecisionKind::Destroyed => words!("Destroyed unsaved work", "销毁了未保存的工作"),
        DecisionKind::TimedOut => words!("Refused, as nobody answered in time", "超时无人答复，已拒绝"),
        DecisionKind::Denied => words!("Denied", "已禁止"),
        DecisionKind::Rejected => words!("Rejected by you", "你已拒绝"),
        DecisionKind::Unanswered => words!("Not answered", "未获答复"),
        DecisionKind::Asked => words!("Asked, with no answer yet", "已询问，尚无答复"),
        DecisionKind::Warned => words!("Warnings", "警告"),
        DecisionKind::ByPerson => words!("Allowed by you", "你已允许"),
        DecisionKind::ByGrant => words!("Allowed with the task", "随本次任务允许"),
        DecisionKind::ByClassifier => words!("Allowed by the classifier", "分类器已允许"),
        DecisionKind::ByMemory => words!("Allowed from session memory", "按会话记忆允许"),
        DecisionKind::ByRule => words!("Allowed by your rules", "按你的规则允许"),
        DecisionKind::Routine => words!("Allowed as routine work", "作为常规操作允许"),
        DecisionKind::Other => words!("Other", "其他"),
    }
}

fn told(decision: &SessionDecision, language: Language) -> String {
    let SessionDecision { seq, kind, tool, command, why, rules, .. } = decision;
    let max_chars = if kind.is_allowed() { MAX_ALLOWED_CHARS } else { MAX_STOPPED_CHARS };
    let by_child = decision.is_by_child.then(|| words!(" (child agent)", "（子智能体）").into_text(language));
    let line =
        format!("#{seq} {}{}", code_span(&format!("{tool}: {command}"), max_chars), by_child.unwrap_or_default());
    if *kind == DecisionKind::Routine {
        return line;
    }
    let rules = if rules.is_empty() { String::new() } else { format!(" [{}]", rules.join(", ")) };
    format!("{line}\n  {}", code_span(&format!("{why}{rules}"), MAX_WHY_CHARS))
}
