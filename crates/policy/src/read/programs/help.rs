//! Calls that only ask a program for its help or its version.

use super::Invocation;
use super::entry::{Rating, Style};
use crate::read::Walker;
use crate::{Risk, rules};

impl Invocation {
    /// The words that the program is known to answer with its help. `None` if the catalogue does not say.
    fn help_words(&self) -> Option<&'static [String]> {
        self.entries.iter().rev().find_map(|entry| entry.help.as_deref())
    }

    /// Whether the program prints its help in place of doing what the other arguments say.
    pub(super) fn asks_for_help(&self) -> bool {
        let (Some(words), Some(first), Some(last)) = (self.help_words(), self.words.first(), self.words.last()) else {
            return false;
        };
        let is_listed = |word: &str| words.iter().any(|known| known == word);
        // Only as the last word is a flag sure to have no value, and not to be taken back.
        let is_flag = || {
            self.flags
                .last()
                .is_some_and(|given| given.spelled == *last && given.values.is_empty() && !given.is_doubtful)
                && self.operands.last() != Some(last)
        };
        let is_only_operand = || !last.text.starts_with('-') && self.operands.as_slice() == std::slice::from_ref(last);
        (is_listed(&last.text) && (is_flag() || is_only_operand())
            || words.iter().any(|known| known.strip_suffix("...") == Some(&first.text)))
            && self.words.iter().all(|word| word.is_known() && !word.pattern)
    }
}

/// Reads a call that has no argument but `--help` or `--version`. False for any other call.
pub fn is_only_a_question(walker: &mut Walker, call: &Invocation) -> bool {
    let [flag] = call.flags.as_slice() else { return false };
    if !call.operands.is_empty() || !flag.values.is_empty() || call.words.len() != call.title.split(' ').count() {
        return false;
    }
    let entry = call.entry();
    let is_windows = call.entries.first().is_some_and(|entry| entry.style == Style::Windows);
    let is_usual = flag.spelled.text == if is_windows { "-?" } else { "--help" }
        || flag.spelled.text == "--version" && call.entries.len() == 1;
    // Some interpreters pass over the flag, and go on to run their input.
    let may_run_input = || {
        let takes_input = entry.stdin.is_some() || entry.when.iter().any(|when| when.stdin.is_some());
        !walker.stdin.is_empty() && (takes_input || entry.grammar.is_some())
    };
    let is_honoured = is_usual && !call.help_words().is_some_and(<[String]>::is_empty) && !may_run_input();
    let rule = if let Rating::Breaks(rule) = entry.is { Some(rule) } else { None };
    let is_dangerous = rule.is_some_and(|rule| rule.risk == Risk::Dangerous);
    // A system tool that is given nothing to work on does nothing. To `shutdown`, though, `-h` means halt.
    let is_idle = ["-h", "-?"].contains(&flag.spelled.text.as_str())
        && is_dangerous
        && call.entries.len() == 1
        && walker.stdin.is_empty()
        && rule.is_some_and(|rule| rule.id != rules::MACHINE_SHUTDOWN.id);
    if !is_honoured && !is_idle && !call.asks_for_help() {
        return false;
    }
    // Another version may not honour it.
    if is_dangerous {
        walker.report(&rules::PROGRAM_NOT_ROUTINE, &call.title);
    }
    true
}
