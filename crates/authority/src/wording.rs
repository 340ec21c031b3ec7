//! What the person and the model are told.

use warrant_policy::{Assessment, Reason, Risk, RuleMatch, listed};

use crate::{Cause, Escalation, SessionPermissions};

const MAX_REASONS: usize = 5;
const MAX_REASON_CHARS: usize = 300;
const MAX_RULE_CHARS: usize = 1000;
const NO_WORKAROUND: &str = "Do not try to get the same effect another way.";
const GO_ON: &str = "Go on with other work that does not depend on it, and tell the user what is left when you finish.";

/// The question on gate 1's card. It names the escalation, since approving it covers that too.
pub fn question(assessment: &Assessment, escalation: Option<&Escalation>) -> String {
    let question = format!("dsh-warrant: this call {}.", findings(assessment));
    match escalation {
        Some(Escalation { mode, justification, .. }) => format!(
            "{question} Allowing it also widens its sandbox to {mode}. The agent says: {}",
            visible(justification, MAX_REASON_CHARS)
        ),
        None => question,
    }
}

/// The question for a call that could not be checked at all.
pub const FAULT_QUESTION: &str = "dsh-warrant could not check this call, because of a fault of its own.";

/// The refusal for a call that could not be checked at all.
pub const FAULT_DENIAL: &str =
    "dsh-warrant could not check this call, because of a fault of its own, so it did not run. Tell the user.";

/// For the model, when a call is refused without asking anyone.
pub fn denial(cause: Cause, assessment: &Assessment, permissions: SessionPermissions) -> String {
    if let Some(reason) = assessment.lacks_secret().filter(|_| cause == Cause::LacksSecret) {
        let message = visible(&reason.message, MAX_REASON_CHARS);
        return format!("dsh-warrant denied this call: it {message} [{}]. Instead, {}.", reason.rule, reason.instead);
    }
    let next = match cause {
        Cause::Changed => return format!("dsh-warrant stopped this call: {}. Make the call again.", cause.in_words()),
        Cause::Repeated => {
            let (cause, detail) = (cause.in_words(), detail(assessment));
            return format!("dsh-warrant denied this call, as {cause}{detail}. Stop trying it, in any form. {GO_ON}");
        }
        Cause::CannotAsk => {
            let who = if permissions.child { "your parent agent" } else { "the user" };
            return format!(
                "dsh-warrant denied this call: {}. Stay in the sandbox, or leave this step to {who}.",
                cause.in_words()
            );
        }
        Cause::DenyRule => "It cannot be approved while that rule stands.",
        Cause::ApprovalUnrecorded => {
            return format!("dsh-warrant stopped this call: {}. Tell the user.", cause.in_words());
        }
        Cause::OwnRights => "An agent may not change its own permissions. Tell the user what you need.",
        Cause::NotAsked => "It needs the user's approval, and another plugin skipped the question. Tell the user.",
        _ if permissions.child => {
            "It needs the user's approval, which a child agent cannot ask for. Hand this step to your parent agent."
        }
        _ => "It needs the user's approval, and this session cannot ask for it. Leave this step to the user.",
    };
    format!("dsh-warrant denied this call: it {}. {next} {}", findings(assessment), advice(assessment))
}

/// How a question ended without an approval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal<'a> {
    /// With the person's words for the agent, if they wrote any.
    Rejected(Option<&'a str>),
    TimedOut,
    NobodyToAsk,
}

/// For the model and the chat, in place of the host's own sentence, which blames the user for most refusals.
/// `cause` is why the call was put to the person.
pub fn after_question(refusal: Refusal, cause: Cause, assessment: &Assessment) -> String {
    let because = match cause {
        Cause::Dangerous => "it is dangerous",
        Cause::NotAnEscalation => "DSH or another plugin asked for that",
        _ => cause.in_words(),
    };
    let why = format!("It needed approval because {because}{}.", detail(assessment));
    let advice = advice(assessment);
    match refusal {
        Refusal::Rejected(Some(message)) => format!("The user rejected this call. {why}\nThe user says: {message}"),
        Refusal::Rejected(None) => format!("The user rejected this call. {why} {advice}"),
        Refusal::TimedOut => {
            format!("Nobody answered in time, so dsh-warrant refused this call. {why} {advice} {GO_ON}")
        }
        Refusal::NobodyToAsk => {
            format!("Nobody can be asked in this session, so dsh-warrant refused this call. {why} {advice} {GO_ON}")
        }
    }
}

/// Follows the refusal of what was refused before.
pub const STOP_RETRYING: &str =
    "This was refused earlier in the turn too. Stop trying it, in any form, and go on with other work.";

/// For the model, after a call that destroyed unsaved work. `for_good` are the paths of which there is no copy.
pub fn after_loss(change: i64, paths: &[String], for_good: &[String]) -> String {
    let shown = |paths| visible(&listed(paths), MAX_RULE_CHARS);
    let remedy = match for_good.len() {
        0 => format!("The user can bring it back with `dsh-warrant undo {change}`"),
        count if count == paths.len() => "No snapshot holds it".to_owned(),
        _ => format!("The user can bring back all but {} with `dsh-warrant undo {change}`", shown(for_good)),
    };
    format!(
        "dsh-warrant: this call deleted or replaced uncommitted work ({}). {remedy}; tell them unless it was meant.",
        shown(paths)
    )
}

/// For the model, after a call that was allowed within the sandbox has failed, or has started in the background.
pub fn after_narrowing(places: &[String]) -> String {
    let places: String = places
        .iter()
        .filter(|place| *place != "/tmp")
        .map(|place| format!(", {}", visible(place, MAX_REASON_CHARS)))
        .collect();
    format!(
        "dsh-warrant: this call was approved, and kept in the sandbox. Writable: the workspace, the temp folder{places}. \
         Only if the sandbox is what stops it, escalate again with `needs-write: <folder>` in the justification, or with \
         `needs-full-access`, which asks the user."
    )
}

/// For the model, when a command may have missed these credentials.
pub fn of_hidden(names: &[String]) -> String {
    format!(
        "dsh-warrant: {} may seem empty, missing or unreadable, as credentials are hidden from this call. If the task \
         needs them, escalate with `needs-full-access` in the justification, which asks the user.",
        visible(&listed(names), MAX_RULE_CHARS)
    )
}

/// For the model, when `command` did not see its own credentials because of what ran beside it.
pub fn of_withheld(command: &str, names: &[String], is_persistent: bool) -> String {
    let (command, names) = (visible(command, MAX_REASON_CHARS), visible(&listed(names), MAX_RULE_CHARS));
    let (cause, remedy) = if is_persistent {
        ("a persistent shell may run any code", "ask the user to list them in `visibleCredentials`".to_owned())
    } else {
        ("this call also runs code that was not read", format!("split the call, and run `{command}` in one of its own"))
    };
    format!("dsh-warrant: `{command}` could not see {names}, because {cause}. If it needs them, {remedy}.")
}

/// For the model, when a command may have failed on these paths.
pub fn of_read_only(paths: &[String]) -> String {
    format!(
        "dsh-warrant: only a call that the user has approved to change it can write {}. Name the path in the command or \
         use a file tool, so that the user is asked.",
        visible(&listed(paths), MAX_RULE_CHARS)
    )
}

/// One bounded line on which control, invisible and direction-changing characters show as escapes.
pub fn visible(text: &str, max_chars: usize) -> String {
    let mut shown = String::new();
    for (count, character) in text.chars().enumerate() {
        if count == max_chars {
            shown.push('…');
            break;
        }
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            // Hangul fillers count as letters, and draw nothing.
            '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => shown.extend(character.escape_unicode()),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

/// A Markdown code span that the text cannot close. It reads well as plain text, and is inert where markup is drawn.
pub fn code_span(text: &str, max_chars: usize) -> String {
    let text = visible(text, max_chars);
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// The reasons to show: the strictest, and any about protected paths or this plugin itself.
fn grounds(assessment: &Assessment) -> Vec<&Reason> {
    // Beside a user's rule, only danger is worth telling.
    let risk = if assessment.rules.objections().next().is_some() { Risk::Dangerous } else { assessment.risk() };
    let own = assessment.widens_own_rights().into_iter().chain(assessment.changes_warrant_files());
    let own = own.chain(assessment.changes_protected_path());
    let mut grounds: Vec<&Reason> = Vec::new();
    for reason in own.chain(assessment.reasons.iter().filter(|reason| reason.risk == risk)) {
        if !grounds.iter().any(|known| known.message == reason.message) {
            grounds.push(reason);
        }
    }
    // One of each rule comes first, so that many findings of one kind cannot crowd out another kind.
    let (mut first, mut repeats) = (Vec::<&Reason>::new(), Vec::new());
    for reason in grounds {
        if first.iter().any(|known| known.rule == reason.rule) { repeats.push(reason) } else { first.push(reason) }
    }
    first.extend(repeats);
    first
}

/// Continues a sentence, if there is anything to say against the call.
fn detail(assessment: &Assessment) -> String {
    let findings = findings(assessment);
    if findings.is_empty() { findings } else { format!(": it {findings}") }
}

fn findings(assessment: &Assessment) -> String {
    let grounds = grounds(assessment);
    let describe = |reason: &&Reason| format!("{} [{}]", visible(&reason.message, MAX_REASON_CHARS), reason.rule);
    let describe_rule = |found: &RuleMatch| {
        format!("{} [{}]", visible(&found.message(), MAX_RULE_CHARS), visible(&found.rule.id, MAX_REASON_CHARS))
    };
    let all = assessment.rules.objections().map(describe_rule).chain(grounds.iter().map(describe));
    let mut findings: Vec<_> = all.take(MAX_REASONS).collect();
    let count = assessment.rules.objections().count() + grounds.len();
    if count > MAX_REASONS {
        findings.push(format!("and {} more", count - MAX_REASONS));
    }
    findings.join("; ")
}

fn advice(assessment: &Assessment) -> String {
    let mut options = Vec::new();
    let of_rules =
        assessment.rules.objections().map(|it| visible(it.rule.instead.trim_end_matches('.'), MAX_RULE_CHARS));
    let of_reasons = grounds(assessment).into_iter().map(|reason| reason.instead.to_owned());
    for instead in of_rules.chain(of_reasons).take(MAX_REASONS) {
        if !instead.is_empty() && !options.contains(&instead) {
            options.push(instead);
        }
    }
    if options.is_empty() {
        NO_WORKAROUND.to_owned()
    } else {
        format!("{NO_WORKAROUND} Instead, {}.", options.join("; "))
    }
}
