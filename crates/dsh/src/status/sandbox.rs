//! What `/warrant` and `doctor` say of the sandbox and of secrets.

use warrant_engine::{Runner, Session, Status};

use super::health::{Health, code};

const NO_RUNNER: &str = "DSH's sandbox here takes no bounds from a plugin";
const NO_RUNNER_FIX: &str =
    "Use Linux, with bwrap or Landlock, or macOS, and leave the `runnerCommand` of DSH's sandbox unset.";

/// One sentence on what a runner enforces.
pub fn describe(runner: Option<&Runner>) -> String {
    let Some(runner) = runner else {
        return format!(
            "{NO_RUNNER}, so an automatic approval is full access, and no command is kept from credentials."
        );
    };
    let hiding = if runner.can_hide() { "hides credentials" } else { "hides nothing, as `warrant-hide` is missing" };
    let read_only = if runner.can_keep_read_only() { "keeps" } else { "cannot keep" };
    format!(
        "The runner is {}. It narrows automatic approvals, {hiding}, and {read_only} git's hooks and protected paths \
         read-only. The network stays open.",
        runner.name()
    )
}

pub(super) fn narrowing_health(status: &Status) -> Health {
    match status.runner {
        _ if !status.settings.narrow_escalations => Health::off(
            "An automatic approval gives full access.",
            "Remove `narrowEscalations: false` from the `auto-approve` row.",
        ),
        None => {
            Health::unavailable(format!("{NO_RUNNER}, so builds and installs go to the classifier."), NO_RUNNER_FIX)
        }
        Some(_) => Health::working("An automatic approval opens only the places that the call needs."),
    }
}

pub(super) fn sandbox_health(status: &Status, session: &Session) -> Health {
    let description = describe(status.runner);
    match status.runner {
        _ if session.full_access => Health::off("This preset has no sandbox.", "Choose another with `/permission`."),
        None => Health::unavailable(description, NO_RUNNER_FIX),
        Some(runner) if !runner.can_hide() => Health::unavailable(description, "Install dsh-warrant again."),
        Some(_) if !status.exposed.is_empty() => Health::unavailable(
            format!(
                "{description} It cannot hide {}, as the folder around is writable.",
                code(&status.exposed.join(", "))
            ),
            "Open a project's folder as the workspace, or install bwrap.",
        ),
        Some(_) => Health::working(description),
    }
}

pub(super) fn secrets_health(status: &Status) -> Health {
    if !status.secrets.mask_secrets {
        Health::off("Results are not masked.", "Remove `maskSecrets: false` from the `warrant` row.")
    } else if status.is_survey_partial {
        Health::unavailable(
            "The workspace has over 20,000 folders, and credential files in the deepest are not found.",
            "Open a smaller folder as the workspace.",
        )
    } else {
        Health::working("The values in credential files are masked in results, and are not committed or sent unasked.")
    }
}
