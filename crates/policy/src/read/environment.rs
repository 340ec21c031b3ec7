//! Which variables can change what a program does.

use super::{State, Walker, bash, programs};
use crate::read::programs::Role;
use crate::rules;
use crate::value::Value;
use crate::wildcard::matches_any;

/// Variables that may be exported, each with what its value means. Any other makes a command unknown.
const KNOWN: &[(&[&str], Role)] = &[
    (
        &[
            "LANG", "LANGUAGE", "LC_*", "TZ", "TERM", "COLUMNS", "LINES", "CI", "DEBUG", "VERBOSE", "LOG_LEVEL",
            "PORT", "NO_COLOR", "FORCE_COLOR", "CLICOLOR*", "COLORTERM", "DO_NOT_TRACK", "*_TELEMETRY_DISABLED",
            "*_NO_PAGER", "NODE_ENV", "NODE_NO_WARNINGS", "RAILS_ENV", "RACK_ENV", "APP_ENV", "MIX_ENV",
            "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "PYTHONHASHSEED", "PYTHONIOENCODING", "PYTHONUTF8",
            "PYTHONFAULTHANDLER", "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "DJANGO_SETTINGS_MODULE", "MPLBACKEND",
            "*_NUM_THREADS", "RUST_LOG", "RUST_BACKTRACE", "RUST_TEST_THREADS", "RUST_MIN_STACK", "CARGO_TERM_COLOR",
            "CARGO_INCREMENTAL", "CARGO_BUILD_JOBS", "GOOS", "GOARCH", "GOARM", "GOAMD64", "GO111MODULE", "GOMAXPROCS",
            "GOGC", "GODEBUG", "GOEXPERIMENT", "CGO_ENABLED", "GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_TERMINAL_PROMPT",
            "GIT_OPTIONAL_LOCKS", "GIT_MERGE_AUTOEDIT", "GIT_LFS_SKIP_SMUDGE", "GH_REPO", "GH_PROMPT_DISABLED",
            "MSYS_NO_PATHCONV", "DEBIAN_FRONTEND", "SOURCE_DATE_EPOCH", "AWS_REGION", "AWS_DEFAULT_REGION",
            "AWS_PROFILE", "DOCKER_BUILDKIT", "IFS",
        ],
        Role::Text,
    ),
    (
        &[
            "PAGER", "*_PAGER", "MANPAGER", "EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_SSH_COMMAND",
            "GIT_EXTERNAL_DIFF", "GIT_ASKPASS", "SSH_ASKPASS", "PROMPT_COMMAND", "BROWSER",
        ],
        Role::Hook,
    ),
    (&["PYTHONPATH", "NODE_PATH"], Role::Project),
    (&["TMPDIR", "CARGO_TARGET_DIR", "GOCACHE", "GOLANGCI_LINT_CACHE", "UV_CACHE_DIR", "COVERAGE_FILE"], Role::Write),
];

/// The shell obeys these, or they are often exported already, so that a plain assignment counts.
const ALREADY_LIVE: &[&str] = &[
    "PATH", "HOME", "OLDPWD", "CDPATH", "ENV", "SHELL", "SHELLOPTS", "GLOBIGNORE", "EXECIGNORE", "POSIXLY_CORRECT",
    "PS?", "BASH*", "HISTFILE", "LESS*", "LD_*", "DYLD_*", "GIT_*", "SSH_*", "XDG_*", "NODE_*", "NPM_*", "npm_*",
    "PYTHON*", "PIP_*", "CARGO_*", "RUST*", "GO????*", "PERL*", "RUBY*", "JAVA_*", "*PATH", "*_HOME", "*_OPTIONS",
    "*_OPTS", "*FLAGS", "*_proxy", "*_PROXY", "CC", "CXX", "KUBECONFIG", "DOCKER_*",
];

impl Walker<'_> {
    /// Reads giving `name` this value.
    pub fn assigned(&mut self, name: &str, value: &Value, exports: bool, state: &State) {
        // The shell then drops the rest of the line, at a point that is not followed.
        if state.variables.get(name).is_some_and(|variable| variable.frozen) {
            self.report_at(&rules::SHELL_ENVIRONMENT, name, value.span);
        }
        let is_exported = exports || state.variables.get(name).is_some_and(|variable| variable.exported);
        match KNOWN.iter().find(|(names, _)| matches_any(names, name)) {
            Some((_, Role::Project)) => {
                let separator = if self.disk.is_windows() && !self.disk.unix_names { ';' } else { ':' };
                value
                    .text
                    .split(separator)
                    .for_each(|folder| programs::apply(self, Role::Project, &value.with(folder), state));
            }
            Some((_, role)) => programs::apply(self, *role, value, state),
            None if name == "NODE_OPTIONS" && value.text.split(' ').all(is_plain_node_option) => {}
            None if is_exported
                || matches_any(ALREADY_LIVE, name)
                || matches_any(&[self.context.host.variables], name) =>
            {
                self.report_at(&rules::SHELL_ENVIRONMENT, name, value.span);
                if name == "BASH_ENV" || name.starts_with("PS") {
                    bash::code_in_expression(self, value, state);
                }
            }
            None => {}
        }
    }
}

fn is_plain_node_option(option: &str) -> bool {
    let plain = ["--max?old?space?size=*", "--experimental-vm-modules", "--no-warnings", "--enable-source-maps"];
    matches_any(&plain, option) && !option.contains(crate::value::UNKNOWN)
}
