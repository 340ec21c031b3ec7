//! An agent accepting its own work, or changing the Issue that bounds it.

use super::ScopeJudge;
use super::branches::may_be_protected;
use crate::read::programs::Invocation;
use crate::rules;
use crate::value::{UNKNOWN, Value};
use crate::wildcard::matches_any;

/// All that leaves an Issue as it is.
const ISSUE_READS: &[&str] = &["list", "ls", "view", "show", "status", "comment", "note", "develop"];

const MUTATIONS: &[&str] = &[
    "mergepullrequest", "pullrequestautomerge", "enqueuepullrequest", "mergebranch", "createissue", "updateissue(",
    "closeissue", "reopenissue", "deleteissue(", "transferissue", "updateref", "createcommitonbranch",
];

impl ScopeJudge<'_, '_> {
    pub(super) fn check_acceptance(&mut self, call: &Invocation, sends: bool) {
        let words: Vec<&str> = call.title.split(' ').chain(call.operands.iter().map(|it| it.text.as_str())).collect();
        let accepts = match words.as_slice() {
            ["gh" | "glab", "api", ..] => sends && self.changes_forge(call, true),
            ["gh" | "glab" | "hub", "pr" | "mr", "merge" | "accept" | "approve", ..] | ["hub", "merge", ..] => true,
            ["gh", "pr", "review", ..] => call.has("-a --approve") || !call.has("-c --comment -r --request-changes"),
            ["gh" | "glab" | "hub", "issue", verb, ..] => !ISSUE_READS.contains(verb),
            ["gh" | "glab", rest @ ..] => rest.iter().take(2).any(|word| word.contains(UNKNOWN)),
            _ => sends && self.changes_forge(call, false),
        };
        if accepts {
            self.findings.violation(&rules::GOVERNANCE_DENY_SELF_ACCEPTANCE, &call.title, self.site.span);
        }
    }

    /// Whether a request that sends data merges, approves or edits an Issue through GitHub's API.
    fn changes_forge(&mut self, call: &Invocation, is_forge: bool) -> bool {
        let body =
            Value::joined(call.words.iter().chain([&self.site.stdin.content]), self.site.span).text.to_lowercase();
        let is_body_hidden =
            body.contains(UNKNOWN) || body.contains("=@") || body.contains(" @") || call.has("--input -InFile");
        // The catalogue takes `graphql` for a subcommand.
        let endpoint = call.title.strip_prefix("gh api ").map(|endpoint| Value::new(endpoint, self.site.span));
        call.operands.iter().chain(&endpoint).chain(call.value("--url")).chain(call.value("-Uri")).any(|address| {
            let path = address.text.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/').to_lowercase();
            if !is_forge && !matches_any(&["*github*", "*/repos/*", "*/api/graphql"], &path) {
                return false;
            }
            if let Some((_, branch)) = path.split_once("/git/refs/").filter(|(_, it)| may_be_protected(self.scope, it))
            {
                self.findings.violation(&rules::GOVERNANCE_DENY_PROTECTED_BRANCH, branch, address.span);
            }
            let may_approve = is_body_hidden || body.contains("approve");
            let is_comment = matches_any(&["*/comments", "*/comments/*", "*/reactions", "*/notes"], &path);
            !is_comment
                && (matches_any(&["*/merge", "*/merges", "*/approve", "*/issues", "*/issues/*", "*/contents/*"], &path)
                    || path.ends_with(UNKNOWN)
                    || path.contains("/reviews") && may_approve
                    || path.ends_with("graphql")
                        && (is_body_hidden
                            || MUTATIONS.iter().any(|name| body.replace(' ', "").contains(name))
                            || body.contains("pullrequestreview") && body.contains("mutation") && may_approve))
        })
    }
}
