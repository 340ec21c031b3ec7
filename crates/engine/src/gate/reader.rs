//! Assesses a call against all that holds at this moment: the disk, the task, the rules and the protected paths.

use warrant_authority::{AgentCall, ENGINE_FAILED, SessionPermissions, Tier};
use warrant_policy::{Assessment, Context, Host, Protection};

use super::assessor::Assessor;
use super::settings::Settings;
use super::shells::Shells;
use crate::protect::ProtectedPaths;
use crate::{Folders, Governance, Machine, Preset, RuleBook, Session};

#[derive(Debug)]
pub(crate) struct CallReader {
    pub host: &'static Host,
    pub folders: Folders,
    pub machine: Box<dyn Machine>,
    pub assessor: Assessor,
    pub settings: Settings,
    pub has_auto_tier: bool,
    pub governance: Governance,
    pub rule_book: RuleBook,
    pub protected: Option<Box<dyn ProtectedPaths>>,
    pub shells: Shells,
}

/// What the policy made of a call, at one moment.
#[derive(Debug)]
pub(crate) struct Reading {
    pub context: Context,
    pub assessment: Assessment,
}

impl CallReader {
    pub fn read(&self, call: &AgentCall, session: &Session) -> Reading {
        let limits = self.governance.limits(&session.workspace);
        let context = Context {
            scope: limits.as_ref().and_then(|limits| limits.scope()),
            rules: self.rule_book.in_force(&session.workspace),
            protection: self.protected.as_ref().and_then(|paths| paths.list()),
            ..session.context(self.host, &self.folders, self.shells.cwd(session, call.start))
        };
        let mut assessment = self.assessor.assess_call(&*self.machine, call, &context);
        let is_unread = call.unreadable.is_some() || assessment.reasons.iter().any(|it| it.rule == ENGINE_FAILED);
        if context.protection.is_some() && is_unread {
            assessment.reasons.push(Protection::against_unread(call.tool()));
        }
        if let Some(limits) = limits {
            limits.hold(call, &mut assessment);
        }
        // A script that is too large to read must still void an approval when it changes.
        for script in assessment.scripts.iter_mut().filter(|script| script.text.is_none()) {
            script.text = self.machine.stamp(&script.path);
        }
        Reading { context, assessment }
    }

    pub fn permissions(&self, session: &Session) -> SessionPermissions {
        let tier = match &session.preset {
            Preset::HostAuto => Tier::HostAuto,
            Preset::Named(name) if self.has_auto_tier && *name == self.settings.preset_name => Tier::Auto,
            Preset::Unknown if self.has_auto_tier => Tier::Unknown,
            _ if session.full_access && !session.root_can_ask => Tier::Unwatched,
            _ => Tier::Other,
        };
        SessionPermissions { tier, full_access: session.full_access, can_ask: session.can_ask, child: session.child }
    }
}
