//! The judges. They hear what a reader reports, and say what is wrong with it.
//!
//! | Judge | Holds a call to |
//! |---|---|
//! | `paths` | The built-in rules on paths |
//! | `discards` | What a repository has to lose |
//! | `scope` | A governed task's paths and branches |
//! | `protect` | The paths that change only with the user's consent |
//! | `user_rules` | The user's and the project's rules files |

mod discards;
pub mod findings;
pub mod globs;
mod new_repositories;
mod paths;
pub mod patterns;
pub mod protect;
pub mod scope;
mod typing;
pub mod user_rules;

use discards::Discards;
use findings::Findings;
use protect::ProtectJudge;
use scope::ScopeJudge;
use warrant_shell::Span;

use crate::disk::{Access, Target};
use crate::sink::{Event, Sink, Site};
use crate::{Context, Effect, EffectKind, Files, Zone, rules};

pub struct Judges<'a> {
    context: &'a Context,
    pub findings: Findings<'a>,
    discards: Discards,
    /// An earlier command may have moved a ref, so the disk no longer says where it points.
    refs_may_have_moved: bool,
}

impl Sink for Judges<'_> {
    fn hear(&mut self, event: Event, site: &Site) {
        let findings = &mut self.findings;
        findings.only_danger = site.only_danger;
        findings.tracker.iter_mut().for_each(|tracker| tracker.hear(event, site));
        self.discards.hear(event, site);
        match event {
            Event::Path { target, access, appends, span } => {
                findings.effect(Effect::on_path(site.disk, target, access, appends), span);
                self.judge_path(target, access, appends, span, site);
            }
            Event::Script { target, path } => {
                let read = Effect::on_path(site.disk, target, Access::Read { tree: false }, false);
                findings.effect(Effect { kind: EffectKind::Code, ..read }, path.span);
                if let Some(rule) = site.disk.rule_against_reading(target, false) {
                    findings.report(rule, &path.text, path.span);
                }
            }
            Event::Effect { kind, target, span } => findings.effect(Effect::on(kind, target), span),
            Event::Reason { rule, subject, span } => findings.report(rule, subject, span),
            Event::Program { call, .. } => findings.assessment.pushes |= call.title == "git push",
            Event::DecidesForUser => findings.assessment.decides_for_user = true,
            _ => {}
        }
        let findings = &mut self.findings;
        findings.assessment.complete &= !hides_effects(event);
        if let Some(protection) = self.context.protection.as_deref() {
            ProtectJudge { protection, site, findings, refs_may_have_moved: &mut self.refs_may_have_moved }.hear(event);
        }
        if let Some(scope) = self.context.scope.as_deref() {
            ScopeJudge { scope, site, findings }.hear(event);
        }
    }
}

impl<'a> Judges<'a> {
    pub fn new(context: &'a Context, findings: Findings<'a>) -> Self {
        Self { context, findings, discards: Discards::default(), refs_may_have_moved: false }
    }

    /// For what can be told only once the whole call has been read.
    pub fn conclude(&mut self, files: &dyn Files) {
        if let Some(protection) = &self.context.protection {
            protect::conclude(protection, &mut self.findings);
        }
        if self.context.scope.is_some() {
            scope::conclude(&mut self.findings);
        }
        self.discards.conclude(&mut self.findings.assessment, files);
    }

    fn judge_path(&mut self, target: &Target, access: Access, appends: bool, span: Span, site: &Site) {
        let (disk, findings) = (site.disk, &mut self.findings);
        if self.context.rules.are_changed_by(target, access, disk) && findings.tracker.is_some() {
            findings.report(&rules::WARRANT_FILES, &disk.abbreviate(&target.path), span);
        }
        // Whether an allow rule holds the path bears on these reasons, and on no others.
        findings.tracker.iter_mut().for_each(|tracker| tracker.enter_path(target, access, span, site));
        for rule in paths::broken_by(disk, target, access, appends) {
            let named = if target.zone == Zone::Remote { target.path.clone() } else { disk.abbreviate(&target.path) };
            findings.report(rule, &named, span);
        }
        findings.tracker.iter_mut().for_each(|tracker| tracker.leave_path());
    }
}

/// Whether the call may do more than its effects say.
fn hides_effects(event: Event) -> bool {
    match event {
        // A reader gives a reason for what it cannot follow, or cannot put as an effect.
        Event::Reason { rule, .. } => rule.id != rules::NETWORK_UPLOAD.id,
        Event::Path { target, access, .. } => {
            target.zone == Zone::Unknown || matches!(access, Access::Project | Access::Enter)
        }
        Event::ProjectCode => true,
        _ => false,
    }
}
