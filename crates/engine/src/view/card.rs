//! What the approval card shows of a request.

use std::collections::HashSet;

use serde::Serialize;
use warrant_authority::explanation::{Finding, Words, other_effects, risky_parts, why_asked};
use warrant_authority::{Cause, ENGINE_FAILED, NamedFiles, Unreadable, words};
use warrant_policy::{Cwd, Reason, Risk, Span};

use super::marks::pinpointed;
use crate::gate::execution::Execution;
use crate::{Diff, Engine, Ticket};

const MAX_FINDINGS: usize = 200;
const GIT_DISCARD: &str = "git.discard";

/// What the agent wrote is never masked here: a mask could hide the very part that does the harm.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Card {
    pub risk: Risk,
    /// Gravest first.
    pub findings: Vec<Finding>,
    pub omitted_findings: usize,
    /// A shell's command, or the arguments of a tool that has no better form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Ranges of `text`, in order.
    pub marks: Vec<Span>,
    /// Where a command starts, if that is known and is not the workspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub directory: Option<String>,
    /// A file tool's path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Diff>,
    /// The mode that allowing the request widens the sandbox to.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "'workspace-write' | 'danger-full-access'")]
    pub escalation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_asked: Option<Words>,
    /// The agent's own account of the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub justification: Option<String>,
    /// The reason that DSH or another plugin gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    pub offers_grant: bool,
    /// The person may have this exact call remembered for the session.
    pub offers_memory: bool,
    /// The task is allowed already, and that does not cover this request.
    pub despite_grant: bool,
}

impl Card {
    /// `None` unless the request waits for the person's answer, and it is certain which call made it.
    pub fn of(engine: &Engine, ticket: Ticket) -> Option<Self> {
        let asked = engine.asked(ticket)?;
        let (source, cause) = (&asked.source, asked.question.cause);
        let execution = engine.executions.get(&source.execution?)?;
        let Execution { call, reading, .. } = execution;

        let mut findings = findings(execution);
        let omitted_findings = findings.len().saturating_sub(MAX_FINDINGS);
        findings.truncate(MAX_FINDINGS);
        let (file, patch) = match &call.files {
            NamedFiles::One(file) if !file.path.is_empty() => (Some(file), None),
            NamedFiles::Patch { text, .. } => (None, text.as_deref()),
            NamedFiles::One(_) | NamedFiles::None => (None, None),
        };
        let arguments = &call.decoded.arguments;
        let arguments = || (file.is_none() && !arguments.is_null()).then(|| format!("{arguments:#}"));
        let persistent_directory = match &reading.context.cwd {
            Cwd::At(directory) => Some(directory.as_str()),
            Cwd::Workspace | Cwd::Lost => None,
        };
        let directory =
            call.directory.as_deref().or(persistent_directory).filter(|it| *it != reading.context.workspace);
        let escalation = call.escalation.as_ref().filter(|_| cause != Cause::NotAnEscalation);
        let assess = |call: &_| engine.reader.assessor.assess_on(&*engine.reader.machine, call, &reading.context);
        let marks = call.command().map(|_| risky_parts(&pinpointed(&call.decoded, &reading.assessment, assess)));

        Some(Self {
            risk: execution.assessment().risk(),
            findings,
            omitted_findings,
            text: call.command().or(patch).map(str::to_owned).or_else(arguments),
            marks: marks.unwrap_or_default(),
            directory: directory.map(str::to_owned),
            path: file.map(|file| file.path.clone()),
            change: file.and_then(|file| Diff::of(file, reading, &engine.reader)),
            escalation: escalation.map(|escalation| escalation.mode.clone()),
            why_asked: why_asked(cause),
            justification: call.explanation.clone(),
            remark: source.remark.clone(),
            offers_grant: engine.offers_grant(asked),
            offers_memory: source.offers_memory,
            despite_grant: engine.grants.as_ref().is_some_and(|grants| grants.cover(&source.session, source.turn)),
        })
    }
}

fn findings(execution: &Execution) -> Vec<Finding> {
    let (assessment, context) = (&execution.reading.assessment, &execution.reading.context);
    let of_reason = |reason: &Reason| {
        let mut finding = Finding::of_reason(reason);
        // These reasons are the engine's own, so the policy has no translation for them.
        let panicked = (reason.rule == ENGINE_FAILED).then_some(&Unreadable::Panicked);
        if let Some(problem) = execution.call.unreadable.as_ref().or(panicked) {
            problem.in_chinese().clone_into(&mut finding.words.zh);
        }
        if let Some((_, lost)) = reason.subject.split_once(": ").filter(|_| reason.rule == GIT_DISCARD) {
            finding.words = words!("discards unsaved work: {lost}", "丢弃未保存的工作：{lost}");
        }
        finding
    };
    let is_new = |danger: &&Reason| !assessment.reasons.iter().any(|reason| reason.message == danger.message);

    let of_rules = assessment.rules.objections().map(|found| Finding::of_rule(found, assessment.risk()));
    let reasons = assessment.reasons.iter().filter(|reason| !is_retold(reason, &assessment.reasons));
    let mut findings: Vec<_> = of_rules.chain(reasons.map(of_reason)).collect();
    findings.extend(execution.reason_dangers.iter().filter(is_new).map(Finding::of_justification));
    findings.extend(execution.obstacle.iter().map(Finding::of_reason));
    findings.extend(other_effects(assessment, context));
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.risk));
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert(finding.words.en.clone()));
    findings
}

/// One git command can break the rule on discards twice: by its flags, and by its path. The first names what is lost.
fn is_retold(reason: &Reason, all: &[Reason]) -> bool {
    let overlaps =
        |other: &Reason| reason.span.zip(other.span).is_some_and(|(a, b)| a.start < b.end && b.start < a.end);
    let mut earlier = all.iter().take_while(|other| *other != reason);
    reason.rule == GIT_DISCARD && earlier.any(|other| other.rule == GIT_DISCARD && overlaps(other))
}
