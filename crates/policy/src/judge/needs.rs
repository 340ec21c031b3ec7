//! Notes what a call needs of its sandbox: the toolchains that it uses, and the code that runs beside them.

use crate::Zone;
use crate::disk::Access;
use crate::rules::{self, BuiltinRule};
use crate::sink::{Event, Opened, Site, Variables};
use crate::toolchain::{Claim, Shares, Toolchain, claims_on};
use crate::wildcard::matches_any;

const UNREAD: &[&BuiltinRule] = &[
    &rules::CODE_UNREAD,
    &rules::CODE_ELSEWHERE,
    &rules::CODE_DOWNLOADED,
    &rules::SHELL_UNPARSED,
    &rules::LIMIT_EXCEEDED,
];

const DOUBTFUL: &[&BuiltinRule] =
    &[&rules::PROGRAM_ARGUMENT, &rules::PROGRAM_NOT_ROUTINE, &rules::PATH_UNKNOWN, &rules::CREDENTIAL_NEARBY];

/// With one of these, a known program loads other code than its own.
const CODE_VARIABLES: &[&str] = &[
    "*PATH", "HOME", "ENV", "BASH*", "LD_*", "DYLD_*", "GIT_*", "SSH_*", "XDG_*", "NODE_*", "PYTHON*", "PERL*",
    "RUBY*", "*_OPTS", "*_OPTIONS",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// Its justification says `needs-full-access`.
    pub full_access: bool,
    /// The folders that its justification names with `needs-write:`, resolved.
    pub(crate) named: Vec<String>,
    /// One that could not be resolved.
    pub(crate) unresolved: Option<String>,
    pub(crate) toolchains: Vec<ToolchainUse>,
    /// The files outside the workspace that are written where they are, and not replaced.
    pub(crate) written_in_place: Vec<String>,
    code: Vec<UnseenCode>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolchainUse {
    pub toolchain: &'static Toolchain,
    /// Such as `git fetch`.
    pub command: String,
    /// Those that the call itself exports to it.
    pub variables: Vec<(String, String)>,
}

/// A part of the call that may do more than was read.
#[derive(Clone, Debug, PartialEq, Eq)]
struct UnseenCode {
    kind: CodeKind,
    /// The toolchains whose commands start it.
    parents: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CodeKind {
    Project,
    Unread,
    /// A known program, with these toolchains, is used in a way that is not understood.
    Doubt(&'static [Claim]),
}

impl Needs {
    /// Whether it runs the project's code, or any other that was not read.
    pub fn runs_code(&self) -> bool {
        self.code.iter().any(|code| !matches!(code.kind, CodeKind::Doubt(_)))
    }

    /// Whether nothing runs beside the toolchain that must not see its credentials.
    pub(crate) fn may_show_to(&self, toolchain: &Toolchain) -> bool {
        self.code.iter().all(|code| match code.kind {
            _ if toolchain.shares >= Shares::Children && code.parents.contains(&toolchain.name) => true,
            CodeKind::Unread => false,
            _ if toolchain.shares == Shares::Project => true,
            CodeKind::Project => false,
            CodeKind::Doubt(claims) => claims.iter().any(|(own, _)| own.name == toolchain.name),
        })
    }
}

#[derive(Default)]
pub struct NeedsJudge {
    pub needs: Needs,
    /// For each known program that is being read, outermost first: its claims, and how many `parents` came before it.
    programs: Vec<(&'static [Claim], usize)>,
    parents: Vec<&'static str>,
}

impl NeedsJudge {
    pub fn hear(&mut self, event: Event, site: &Site) {
        let is_among = |list: &[&BuiltinRule], rule: &BuiltinRule| list.iter().any(|it| std::ptr::eq(*it, rule));
        match event {
            _ if site.disk.remote || site.is_guess => {}
            Event::Starts { call, variables } => {
                // A subcommand that the catalogue does not list is an operand.
                self.start(&call.title, call.operands.first().map(|operand| &*operand.text), variables);
            }
            Event::Program { .. } => self.end(),
            // It is the installed program, unless a package runner such as `npx` is what finds it.
            Event::Reason { rule, subject, .. } if is_among(&[&rules::PROGRAM_UNKNOWN], rule) => {
                self.start(if self.parents.is_empty() { subject } else { "" }, None, &Vec::new);
                self.note(CodeKind::Unread, site);
                self.end();
            }
            Event::Path { access: Access::Project, .. } | Event::ProjectCode => self.note(CodeKind::Project, site),
            Event::Path { target, opened: Opened::Truncating | Opened::Appending, .. }
                if target.zone != Zone::Workspace =>
            {
                self.needs.written_in_place.push(target.path.clone());
            }
            Event::Reason { rule, subject, .. } => {
                if is_among(UNREAD, rule)
                    || is_among(&[&rules::SHELL_ENVIRONMENT], rule) && matches_any(CODE_VARIABLES, subject)
                {
                    self.note(CodeKind::Unread, site);
                } else if is_among(DOUBTFUL, rule) {
                    self.note(CodeKind::Doubt(self.programs.last().map_or(&[], |(claims, _)| claims)), site);
                }
            }
            Event::NeedsWrite(Ok(folder)) => self.needs.named.push(folder.to_owned()),
            Event::NeedsWrite(Err(typed)) => self.needs.unresolved = Some(typed.to_owned()),
            Event::NeedsFullAccess => self.needs.full_access = true,
            _ => {}
        }
    }

    fn start(&mut self, title: &str, operand: Option<&str>, variables: Variables) {
        let mut words = title.split(' ');
        let claims = claims_on(words.next().unwrap_or_default());
        self.programs.push((claims, self.parents.len()));
        let subcommand = words.next().or(operand);
        for &(toolchain, subcommands) in claims {
            if subcommands.is_some_and(|listed| !listed.split('|').any(|it| Some(it) == subcommand)) {
                continue;
            }
            self.parents.push(toolchain.name);
            let variables = variables();
            let uses = &mut self.needs.toolchains;
            if !uses.iter().any(|it| it.toolchain.name == toolchain.name && it.variables == variables) {
                uses.push(ToolchainUse { toolchain, command: title.to_owned(), variables });
            }
        }
    }

    fn end(&mut self) {
        self.parents.truncate(self.programs.pop().map_or(0, |(_, before)| before));
    }

    fn note(&mut self, kind: CodeKind, site: &Site) {
        let kind = if site.only_danger { CodeKind::Project } else { kind };
        let code = UnseenCode { kind, parents: self.parents.clone() };
        if self.needs.code.last() != Some(&code) {
            self.needs.code.push(code);
        }
    }
}
