//! Where the rules meet a session: what the user is told of them, and when an agent may have changed their files.

use warrant_authority::{Cause, wording};
use warrant_policy::{Risk, Rules, UserRule};

use crate::gate::execution::Execution;
use crate::{Engine, Session};

const MAX_WARNING_CHARS: usize = 1000;

impl Engine {
    /// Warns of each thing that is wrong with the rules when it is first seen, and records each broken file.
    pub(crate) fn tell_of_rules(&mut self, rules: &Rules, session: &Session) {
        let mut notices = rules.faults().to_vec();
        notices.extend(self.never_applying(rules).into_iter().chain(rules.removed().filter_map(UserRule::remark)));
        let told = self.reader.rule_book.told.insert(session.workspace.clone(), notices.clone()).unwrap_or_default();
        let mut warnings = self.reader.rule_book.failures.take();
        for notice in notices.iter().filter(|notice| !told.contains(notice)) {
            if rules.faults().contains(notice) {
                self.audit.record_fault(session, Cause::RulesBroken, notice, self.reader.machine.now());
                warnings.push(format!("{notice}. Until that is mended, what the file may cover is put to you."));
            } else {
                warnings.push(format!("{notice}."));
            }
        }
        warnings.iter().for_each(|warning| self.audit.warn(wording::visible(warning, MAX_WARNING_CHARS)));
    }

    pub(crate) fn note_running_calls(&self) {
        self.reader.rule_book.is_agent_at_work.set(self.executions.values().any(may_have_changed_files));
    }

    /// Looks at the files as a call ends, so that what it did to them is not later taken for the user's edit.
    pub(crate) fn check_rules_after(&mut self, execution: &Execution) {
        if may_have_changed_files(execution) {
            self.reader.rule_book.is_agent_at_work.set(true);
            self.contain(|engine| engine.reader.rule_book.of_project(&execution.reading.context.workspace));
        }
        self.note_running_calls();
    }

    /// The allow rules that can never apply, each as a sentence.
    pub(crate) fn never_applying(&self, rules: &Rules) -> Vec<String> {
        let idle = rules.never_applying(&self.reader.settings.relaxed_rules);
        idle.iter().map(|(file, error)| format!("{file}: {error}")).collect()
    }
}

fn may_have_changed_files(execution: &Execution) -> bool {
    let assessment = &execution.reading.assessment;
    execution.has_started()
        && (assessment.risk() != Risk::Routine || assessment.effects.iter().any(|effect| effect.kind.may_change()))
}
