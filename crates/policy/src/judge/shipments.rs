//! Notes what a call would commit or send, so that it can be searched for the user's secrets.

use super::findings::Findings;
use crate::disk::{Access, fixed_part};
use crate::read::programs::Invocation;
use crate::sink::{Event, Site};
use crate::value::Value;
use crate::wildcard::has_wildcard;
use crate::{Zone, rules};

/// Content that would leave the machine, or enter its history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shipment {
    /// A file, or all that a folder holds.
    Files(String),
    /// What is staged in the repository around `folder`, and what the call stages first.
    Commit { folder: String, changed_under: Vec<String>, untracked_under: Vec<String> },
    /// The commits that `revisions` lead to and no remote has. With no revisions, those of every ref.
    Push { folder: String, revisions: Vec<String> },
}

#[derive(Default)]
pub struct Shipments {
    all: Vec<Shipment>,
    /// The paths that have been read so far.
    reads: Vec<String>,
    /// How many of them came before each program that is being read.
    starts: Vec<usize>,
    /// The newest program has read a file that the call itself made.
    reads_own_work: bool,
    changed_under: Vec<String>,
    untracked_under: Vec<String>,
    sends_data: bool,
}

impl Shipments {
    pub fn hear(&mut self, event: Event, site: &Site) {
        match event {
            _ if site.disk.remote => {}
            Event::Starts { .. } => {
                self.starts.push(self.reads.len());
                self.reads_own_work = false;
            }
            Event::Path { target, access: Access::Read { .. }, .. } if target.zone != Zone::Unknown => {
                self.reads_own_work |= site.disk.is_changed(&target.path);
                let path = if target.pattern { fixed_part(&target.path) } else { &target.path };
                self.reads.push(site.disk.native(path).into_owned());
            }
            Event::Program { call, sends } => {
                let start = self.starts.pop().unwrap_or_default();
                if call.title.starts_with("git ") {
                    self.git(call, start, site);
                } else if sends {
                    // What earlier commands read may reach it through a pipe, a substitution or a file.
                    let is_fed = self.reads_own_work
                        || !site.stdin.is_empty() && !site.stdin.is_literal
                        || call.words.iter().any(|word| word.taint.substituted);
                    self.ship_reads(if is_fed { 0 } else { start });
                    self.sends_data = true;
                }
            }
            _ => {}
        }
    }

    pub fn conclude(&mut self, findings: &mut Findings) {
        let reasons = &findings.assessment.reasons;
        let may_send = self.sends_data || reasons.iter().any(|reason| reason.rule == rules::NETWORK_UNKNOWN.id);
        // Once a `.env` is loaded, any variable may hold one of its values.
        if let Some(load) = reasons.iter().find(|reason| may_send && reason.rule == rules::CREDENTIAL_LOAD.id) {
            findings.report(&rules::CREDENTIAL_READ, &load.subject.clone(), Default::default());
        }
        findings.assessment.shipments = std::mem::take(&mut self.all);
    }

    fn ship_reads(&mut self, start: usize) {
        let reads = self.reads.split_off(start.min(self.reads.len()));
        self.all.extend(reads.into_iter().map(Shipment::Files));
    }

    fn git(&mut self, call: &Invocation, start: usize, site: &Site) {
        let folder = || site.disk.native(site.cwd.unwrap_or(&site.disk.roots.workspace)).into_owned();
        let shipment = match call.title.as_str() {
            _ if call.is_dry_run() || call.has("--dry-run") => return,
            "git add" | "git stage" => {
                let paths = pathspecs(call, site);
                self.untracked_under.extend(paths.iter().filter(|_| !call.has("--update")).cloned());
                return self.changed_under.extend(paths);
            }
            "git commit" => {
                // The file that holds its message.
                self.ship_reads(start);
                let mut changed_under = self.changed_under.clone();
                if call.has("--all") || !call.operands.is_empty() {
                    changed_under.extend(pathspecs(call, site));
                }
                Shipment::Commit { folder: folder(), changed_under, untracked_under: self.untracked_under.clone() }
            }
            "git push" => Shipment::Push { folder: folder(), revisions: pushed(call).unwrap_or_default() },
            _ => return,
        };
        if !self.all.contains(&shipment) {
            self.all.push(shipment);
        }
    }
}

/// The paths that its operands name. One that cannot be told stands for the whole repository, as none at all does.
fn pathspecs(call: &Invocation, site: &Site) -> Vec<String> {
    let path = |operand: &Value| {
        let target = site.targets(operand, false).pop().filter(|it| it.zone != Zone::Unknown)?;
        let path = if has_wildcard(&target.path) { fixed_part(&target.path) } else { &target.path };
        (!operand.text.starts_with(':')).then(|| site.disk.native(path).into_owned())
    };
    let paths = call.operands.iter().map(path).collect::<Option<Vec<_>>>();
    // An empty path is the start of every other.
    paths.filter(|paths| !paths.is_empty()).unwrap_or_else(|| vec![String::new()])
}

/// `None` if it may push any ref.
fn pushed(call: &Invocation) -> Option<Vec<String>> {
    let source = |refspec: &Value| {
        let source = refspec.text.trim_start_matches('+').split(':').next().unwrap_or_default();
        (refspec.is_known() && !has_wildcard(source)).then(|| source.to_owned())
    };
    let sources = call.operands.iter().skip(1).map(source).collect::<Option<Vec<_>>>()?;
    let sources = if sources.is_empty() { vec!["HEAD".to_owned()] } else { sources };
    (!call.has("--all --mirror --tags")).then_some(sources)
}
