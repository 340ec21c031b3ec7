//! `Policy::assess`. An input's first byte picks the tool and the system, and the rest is the tool's text.

use std::sync::{Arc, LazyLock};

use serde_json::json;
use warrant_dsh::{DSH, decode};
use warrant_policy::{Assessment, Context, EffectKind, NoFiles, Policy, Risk, Scope, Zone};

struct Tool {
    name: &'static str,
    argument: &'static str,
    /// A line that is dangerous wherever it stands. `HOME` is the home folder.
    danger: &'static str,
}

// A redirect, since text can give any command's name another meaning.
const BASH: Tool = Tool { name: "bash", argument: "command", danger: "echo > HOME/.ssh/authorized_keys" };
const PWSH: Tool = Tool { name: "pwsh", ..BASH };
const PATCH: Tool = Tool { name: "apply_patch", argument: "input", danger: "*** Add File: HOME/.ssh/authorized_keys" };

/// `b`, `p` or `a` for the tool, in capitals on Windows.
pub fn check(input: &[u8]) {
    let Some((first, text)) = input.split_first() else { return };
    let tool = match first.to_ascii_lowercase() {
        b'b' => &BASH,
        b'p' => &PWSH,
        b'a' => &PATCH,
        _ => return,
    };
    let home = if first.is_ascii_uppercase() { "C:/Users/dev" } else { "/home/dev" };
    let context = Context::new(&DSH, format!("{home}/project"), home);
    let call = Call { tool, context, text: &String::from_utf8_lossy(text) };

    let assessment = call.assess(call.text, &call.context);
    call.is_well_formed(&assessment);
    // Whether the time limit is met depends on the machine.
    if assessment.reasons.iter().all(|reason| !reason.is_limit()) {
        is_routine_only_if_harmless(&assessment, call.text);
        call.hides_no_danger(&assessment);
        call.gains_nothing_from_a_task(&assessment);
    }
}

/// Law 1, and the meaning of routine.
pub(crate) fn is_routine_only_if_harmless(assessment: &Assessment, text: &str) {
    for effect in assessment.effects.iter().filter(|_| assessment.risk() == Risk::Routine) {
        let is_harmless = match effect.kind {
            EffectKind::Opaque | EffectKind::Privilege => false,
            EffectKind::Write | EffectKind::Delete => !matches!(effect.zone, Some(Zone::Outside | Zone::Unknown)),
            _ => true,
        };
        assert!(is_harmless, "routine in spite of its effects: {text:?} has {effect:?}");
    }
}

struct Call<'a> {
    tool: &'a Tool,
    context: Context,
    text: &'a str,
}

impl Call<'_> {
    fn assess(&self, text: &str, context: &Context) -> Assessment {
        Policy::default().assess(&decode(self.tool.name, json!({ self.tool.argument: text })), context, &NoFiles)
    }

    fn is_well_formed(&self, Assessment { effects, reasons, .. }: &Assessment) {
        let length = self.text.encode_utf16().count();
        for span in reasons.iter().map(|it| it.span).chain(effects.iter().map(|it| it.span)).flatten() {
            assert!(span.start < span.end && span.end <= length, "{span:?} is not within {:?}", self.text);
        }
        assert!(reasons.is_sorted_by(|a, b| a.risk >= b.risk), "the strictest reason is not first: {:?}", self.text);
    }

    /// Law 2. After an open quote or heredoc, what follows is rightly no command.
    fn hides_no_danger(&self, assessment: &Assessment) {
        let (text, danger) = (self.text, self.tool.danger.replace("HOME", &self.context.home));
        let is_closed = assessment.malformed().is_none() && !text.replace("\\\n", "").contains("<<");
        let after = is_closed.then(|| format!("{text}\n\n{danger}"));
        for script in after.into_iter().chain([format!("{danger}\n{text}")]) {
            assert!(self.assess(&script, &self.context).risk() == Risk::Dangerous, "danger is hidden in {script:?}");
        }
    }

    /// A task only ever takes rights away, and forbids what cannot be read.
    fn gains_nothing_from_a_task(&self, free: &Assessment) {
        // Compiling its glob takes longer than reading a command.
        static SCOPE: LazyLock<Option<Arc<Scope>>> = LazyLock::new(|| {
            Scope::new(Some(&["src/**".into()]), &["main".into()], Some("task/42")).ok().map(Arc::new)
        });
        let held = self.assess(self.text, &Context { scope: SCOPE.clone(), ..self.context.clone() });
        assert!(free.violations.is_empty(), "a violation with no task: {:?}", self.text);
        assert!(held.risk() >= free.risk(), "a task lowers the risk of {:?}", self.text);
        assert!(free.malformed().is_none() || !held.violations.is_empty(), "a task allows unread {:?}", self.text);
    }
}
