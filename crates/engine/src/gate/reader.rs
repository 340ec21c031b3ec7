//! Assesses a call against all that holds at this moment: the disk, the task, the rules and the protected paths.

use std::sync::Arc;

use warrant_authority::{AgentCall, ENGINE_FAILED, SessionPermissions, Start, Tier};
use warrant_confine::Runner;
use warrant_policy::bounds::{Places, Sight};
use warrant_policy::{Action, Assessment, Context, Host, Protection, Reason, Risk};

use super::assessor::Assessor;
use super::sandbox::Sandbox;
use super::settings::Settings;
use super::shells::Shells;
use crate::protect::ProtectedPaths;
use crate::secrets::{self, Survey, Surveys};
use crate::tasks::TaskLimits;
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
    pub sandbox: Sandbox,
    pub surveys: Surveys,
}

/// What the policy made of a call, at one moment.
#[derive(Debug)]
pub(crate) struct Reading {
    pub context: Context,
    pub assessment: Assessment,
    pub survey: Arc<Survey>,
    /// `None` if no task holds the call.
    pub task: Option<TaskLimits>,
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
        if let Some(limits) = &limits {
            limits.hold(call, &mut assessment);
        }
        // A script that is too large to read must still void an approval when it changes.
        for script in assessment.scripts.iter_mut().filter(|script| script.text.is_none()) {
            script.text = self.machine.stamp(&script.path);
        }
        let mut reading = Reading { context, assessment, survey: self.surveys.of(&session.workspace), task: limits };
        let mut objections = secrets::objections(&call.decoded, &reading.assessment, &reading.survey.known);
        objections.extend(self.missed_credential(call, &reading).filter(|_| !session.full_access));
        reading.assessment.reasons.splice(..0, objections);
        reading.assessment.reasons.sort_by_key(|reason| std::cmp::Reverse(reason.risk));
        reading
    }

    pub fn places<'a>(&'a self, context: &'a Context) -> Places<'a> {
        Places::new(context, &*self.machine, &self.sandbox.environment)
    }

    /// What is hidden from the call, as of the newest survey.
    pub fn sight(&self, places: &Places, call: &AgentCall, reading: &Reading, is_approved: bool) -> Sight {
        let (credentials, visible) = (&reading.survey.credentials, &self.sandbox.settings.visible_credentials);
        if call.start == Start::PersistentShell {
            places.sight_in_running_shell(credentials, visible, &reading.assessment)
        } else {
            places.sight(credentials, visible, Some((&reading.assessment, is_approved)))
        }
    }

    /// A file tool that looks into a hidden place, or a command that would go wrong without one.
    fn missed_credential(&self, call: &AgentCall, reading: &Reading) -> Option<Reason> {
        let (needs, credentials) = (&reading.assessment.needs, &reading.survey.credentials);
        let is_confined = || {
            let leaves = call.escalation.is_some() && (needs.full_access || !self.settings.narrow_escalations);
            !leaves && self.sandbox.runner.as_ref().is_some_and(Runner::can_hide)
        };
        match call.decoded.action {
            Action::Files(_) if reading.assessment.risk() != Risk::Dangerous || !self.settings.check_sandboxed => {
                let places = self.places(&reading.context);
                let sight = places.sight(credentials, &self.sandbox.settings.visible_credentials, None);
                places.hidden_read(&call.decoded, &sight.hidden)
            }
            Action::Shell(_) if credentials.iter().any(|it| it.is_settings) && is_confined() => {
                self.sight(&self.places(&reading.context), call, reading, false).objection()
            }
            _ => None,
        }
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
