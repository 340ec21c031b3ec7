//! What a replay finds. `docs/replay.md` defines it as JSON. Every text of a call is masked before it gets here.

use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;
use warrant_policy::Risk;
use warrant_secrets::{mask, mask_command, secrets_in};

use super::dry_run::{Fate, Replayed};
use super::past::PastCall;
use super::proposals::Proposal;
use crate::logs::{Outcome, Skipped};

/// These bound the memory that a report takes. The counts go on.
const MAX_LISTED: usize = 1000;
const MAX_TEXT_BYTES: usize = 2000;
const MAX_NAME_BYTES: usize = 256;
const MAX_WARNINGS: usize = 20;

#[derive(Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReplayReport {
    pub(super) sessions: u64,
    pub(super) calls: u64,
    prompts: Prompts,
    #[serde(flatten)]
    today: FateCounts,
    dangerous: Dangerous,
    proposals: Vec<Proposal>,
    draft: Option<Draft>,
    pub(super) skipped: Skipped,
    copies: u64,
    pub(super) calls_of_absent_parents: u64,
    pub(super) unread: Vec<UnreadLog>,
    warnings: Vec<String>,
}

#[derive(Debug, Default, Serialize, TS)]
struct Prompts {
    /// By the person. It is the sum of the next two.
    answered: u64,
    allowed: u64,
    rejected: u64,
    automatic: u64,
    unanswered: u64,
}

#[derive(Debug, Default, Serialize, TS)]
struct FateCounts {
    /// The prompts that the person answered.
    now: Fates,
    /// The calls that ran with no prompt.
    unprompted: Fates,
}

#[derive(Debug, Default, Serialize, TS)]
struct Fates {
    rule: u64,
    classifier: u64,
    ask: u64,
    deny: u64,
}

/// Those that ran with no prompt.
#[derive(Debug, Default, Serialize, TS)]
struct Dangerous {
    count: u64,
    /// The newest, oldest first.
    calls: Vec<DangerousCall>,
}

#[derive(Debug, Serialize, TS)]
struct DangerousCall {
    time: i64,
    session: String,
    workspace: String,
    tool: String,
    command: String,
    rule: &'static str,
    why: String,
}

#[derive(Debug, Default, Serialize, TS)]
struct Draft {
    #[serde(flatten)]
    fates: FateCounts,
    /// How many calls have another fate.
    changed: u64,
    /// The most frequent first.
    changes: Vec<CountedChange>,
    #[serde(skip)]
    counts: BTreeMap<FateChange, u64>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
struct FateChange {
    from: Fate,
    to: Fate,
    tool: String,
    command: String,
    /// The ids of the user's rules that decide it under the draft.
    rules: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
struct CountedChange {
    count: u64,
    #[serde(flatten)]
    change: FateChange,
}

#[derive(Debug, Serialize, TS)]
pub(super) struct UnreadLog {
    pub path: String,
    pub problem: String,
}

impl ReplayReport {
    pub(super) fn new(sessions: u64, copies: u64, has_draft: bool) -> Self {
        Self { sessions, copies, draft: has_draft.then(Draft::default), ..Self::default() }
    }

    pub(super) fn count(&mut self, past: &PastCall, replayed: &Replayed, drafted: Option<&Replayed>) {
        self.calls += u64::from(past.call.is_some());
        for prompt in &past.prompts {
            self.prompts.answered += u64::from(prompt.is_answered_by_person());
            *match prompt.outcome {
                Outcome::Unanswered => &mut self.prompts.unanswered,
                _ if prompt.is_automatic => &mut self.prompts.automatic,
                Outcome::Allowed => &mut self.prompts.allowed,
                Outcome::Rejected => &mut self.prompts.rejected,
            } += 1;
        }
        self.today.count(past, replayed.fate);
        if past.ran_with_no_prompt() {
            self.dangerous.count(past, replayed);
        }
        if let Some((draft, drafted)) = self.draft.as_mut().zip(drafted) {
            draft.count(past, replayed.fate, drafted);
        }
    }

    pub(super) fn warn(&mut self, warning: String) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(super) fn finish(&mut self, proposals: Vec<Proposal>) {
        self.proposals = proposals;
        self.dangerous.keep_newest();
        if let Some(Draft { changes, counts, .. }) = &mut self.draft {
            changes.extend(std::mem::take(counts).into_iter().map(|(change, count)| CountedChange { count, change }));
            changes.sort_by_key(|change| std::cmp::Reverse(change.count));
        }
    }
}

impl FateCounts {
    fn count(&mut self, past: &PastCall, fate: Fate) {
        *self.now.of(fate) += past.prompts.iter().filter(|prompt| prompt.is_answered_by_person()).count() as u64;
        *self.unprompted.of(fate) += u64::from(past.call.is_some() && past.ran_with_no_prompt());
    }
}

impl Fates {
    fn of(&mut self, fate: Fate) -> &mut u64 {
        match fate {
            Fate::Rule => &mut self.rule,
            Fate::Classifier => &mut self.classifier,
            Fate::Ask => &mut self.ask,
            Fate::Deny => &mut self.deny,
        }
    }
}

impl Dangerous {
    fn count(&mut self, past: &PastCall, replayed: &Replayed) {
        let Some((call, assessment)) = &replayed.read else { return };
        let Some(reason) = assessment.reasons.iter().find(|reason| reason.risk == Risk::Dangerous) else { return };
        let text = call.recorded_text();
        self.count += 1;
        self.calls.push(DangerousCall {
            time: past.time,
            session: mask(&past.session.id, MAX_NAME_BYTES, &[]),
            workspace: mask(&past.session.workspace, MAX_TEXT_BYTES, &[]),
            tool: mask(call.tool(), MAX_NAME_BYTES, &[]),
            command: mask_command(&text, MAX_TEXT_BYTES, &[]),
            rule: reason.rule,
            why: mask(&reason.message, MAX_TEXT_BYTES, &secrets_in(&text, text.len())),
        });
        if self.calls.len() == 2 * MAX_LISTED {
            self.keep_newest();
        }
    }

    fn keep_newest(&mut self) {
        self.calls.sort_by_key(|call| call.time);
        self.calls.drain(..self.calls.len().saturating_sub(MAX_LISTED));
    }
}

impl Draft {
    fn count(&mut self, past: &PastCall, from: Fate, drafted: &Replayed) {
        self.fates.count(past, drafted.fate);
        let Some((call, assessment)) = drafted.read.as_ref().filter(|_| drafted.fate != from) else { return };
        self.changed += 1;
        let change = FateChange {
            from,
            to: drafted.fate,
            tool: mask(call.tool(), MAX_NAME_BYTES, &[]),
            command: mask_command(&call.recorded_text(), MAX_TEXT_BYTES, &[]),
            rules: assessment.rules.deciding().map(|found| found.rule.id.clone()).collect(),
        };
        if self.counts.len() < MAX_LISTED || self.counts.contains_key(&change) {
            *self.counts.entry(change).or_default() += 1;
        }
    }
}
