//! `Engine`, which the rows drive. `warrant_engine::Engine` documents each step.

use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use warrant_dsh::RUNTIME;
use warrant_engine::{Answer, Folders, SharedApprovals, ThisMachine, usual_temp_folders};

use crate::card::{Card, GrantResult};
use crate::features::HostFacts;
use crate::governance::Governance;
use crate::host::{ApprovalStep, CallDecision, CallFacts, ClassifierReply, RequestFacts, SessionFacts};
use crate::{js_error, json};

/// Both gates and the audit, for one DSH process. Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct Engine(warrant_engine::Engine, Option<SharedApprovals>);

#[napi]
impl Engine {
    /// A store that cannot be opened is a warning, not an error.
    #[napi(constructor, catch_unwind)]
    pub fn new(home: String, dsh_home: String) -> napi::Result<Self> {
        let folders = Folders { home, dsh_home, temp: usual_temp_folders() };
        warrant_engine::Engine::new(&RUNTIME, folders, Box::new(ThisMachine))
            .map(|engine| Self(engine, None))
            .map_err(js_error)
    }

    /// An engine that leaves nothing on disk.
    #[napi(factory, catch_unwind)]
    pub fn in_memory(home: String, dsh_home: String) -> napi::Result<Self> {
        let folders = Folders { home, dsh_home, temp: usual_temp_folders() };
        warrant_engine::Engine::in_memory(&RUNTIME, folders, Box::new(ThisMachine))
            .map(|engine| Self(engine, None))
            .map_err(js_error)
    }

    /// The tasks that gate 1 holds calls to.
    #[napi(catch_unwind)]
    pub fn governance(&self) -> Governance {
        Governance(self.0.governance())
    }

    /// Throws on bad config, naming the key, and then changes nothing.
    #[napi(catch_unwind, ts_args_type = "config: PolicyConfig, presets: string[]")]
    pub fn enable_auto_tier(&mut self, env: Env, config: Unknown, presets: Vec<String>) -> napi::Result<()> {
        warrant_dsh::enable_auto_tier(&mut self.0, &json::copy_config(&env, Some(config))?, &presets).map_err(js_error)
    }

    #[napi(catch_unwind)]
    pub fn disable_auto_tier(&mut self) -> napi::Result<()> {
        self.0.disable_auto_tier().map_err(js_error)
    }

    /// Gate 1, while the host can still ask.
    #[napi(catch_unwind)]
    pub fn screen(&mut self, env: Env, call: CallFacts, session: SessionFacts) -> CallDecision {
        self.0.screen(call.copy(&env), &session.into()).into()
    }

    /// Gate 1's last word: the refusal, if there is one.
    #[napi(catch_unwind)]
    pub fn guard(&mut self, env: Env, call: CallFacts, session: SessionFacts) -> Option<String> {
        self.0.guard(call.copy(&env), &session.into())
    }

    /// Gate 1 enforces this service's `protect` from now on; with none, nothing is protected.
    #[napi(catch_unwind)]
    pub fn protect_with(&mut self, approvals: Option<&crate::exact::ExactApprovals>) {
        self.1 = approvals.map(|approvals| approvals.0.clone());
        self.0.protect_with(self.1.clone().map(|approvals| Box::new(approvals) as _));
    }

    /// The last word before a file tool writes to `path`: the refusal, if there is one.
    #[napi(catch_unwind)]
    pub fn before_write(&mut self, execution: i64, path: String, session: SessionFacts) -> Option<String> {
        self.0.before_write(execution, &path, &session.into())
    }

    /// Gate 2.
    #[napi(catch_unwind)]
    pub fn request(&mut self, request: RequestFacts, session: SessionFacts) -> ApprovalStep {
        self.0.request(request.into(), &session.into()).into()
    }

    /// Gate 2 again, with the classifier's reply.
    #[napi(catch_unwind)]
    pub fn classified(&mut self, ticket: i64, reply: ClassifierReply, session: SessionFacts) -> ApprovalStep {
        self.0.classified(ticket, &reply.into(), &session.into()).into()
    }

    /// Records how a request ended, and returns the outcome for the host.
    #[napi(
        catch_unwind,
        ts_args_type = "ticket: number, outcome: string, session: SessionFacts",
        ts_return_type = "'allowed-once' | 'rejected' | 'cancelled' | 'unavailable'"
    )]
    pub fn answered(&mut self, ticket: i64, outcome: String, session: SessionFacts) -> &'static str {
        let answer = match outcome.as_str() {
            "allowed-once" => Answer::Allowed,
            "rejected" => Answer::Rejected,
            "cancelled" => Answer::Cancelled,
            "timed-out" => Answer::TimedOut,
            _ => Answer::Unavailable,
        };
        match self.0.answered(ticket, answer, &session.into()) {
            Answer::Allowed => "allowed-once",
            Answer::Rejected | Answer::TimedOut => "rejected",
            Answer::Cancelled => "cancelled",
            Answer::Unavailable => "unavailable",
        }
    }

    /// What to show for a request that is before the person.
    #[napi(catch_unwind)]
    pub fn card(&self, ticket: i64) -> Option<Card> {
        warrant_engine::Card::of(&self.0, ticket).map(Card::from)
    }

    #[napi(catch_unwind)]
    pub fn enable_grants(&mut self) {
        self.0.enable_grants();
    }

    /// Ends every grant too.
    #[napi(catch_unwind)]
    pub fn disable_grants(&mut self) {
        self.0.disable_grants();
    }

    /// Answers a request with "Allow this task".
    #[napi(catch_unwind)]
    pub fn grant(&mut self, ticket: i64, session: SessionFacts) -> GrantResult {
        self.0.grant(ticket, &session.into()).into()
    }

    #[napi(catch_unwind)]
    pub fn end_turn(&mut self, session: String) {
        self.0.end_turn(&session);
    }

    /// What to add to a failed call's result.
    #[napi(catch_unwind)]
    pub fn feedback(&self, execution: i64) -> Option<String> {
        self.0.feedback(execution).map(str::to_owned)
    }

    /// Releases a call. `output` is the end of its result, and is left out if it failed.
    #[napi(catch_unwind)]
    pub fn finish(&mut self, execution: i64, output: Option<String>) {
        self.0.finish(execution, warrant_dsh::is_completed(output.as_deref()));
    }

    #[napi(catch_unwind)]
    pub fn end_session(&mut self, session: String) {
        self.0.end_session(&session);
    }

    /// The text of `/auto-report`. Throws if the store cannot be read.
    #[napi(catch_unwind)]
    pub fn report(&self, session: String) -> napi::Result<String> {
        warrant_engine::session_report(&self.0, &session).map_err(js_error)
    }

    /// The text of `/warrant`.
    #[napi(catch_unwind)]
    pub fn status(&self, session: SessionFacts, host: HostFacts) -> String {
        warrant_dsh::status::text(&self.0, self.1.as_ref(), &session.into(), &host.into())
    }

    /// What should be logged since this was last called.
    #[napi(catch_unwind)]
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.0.take_warnings()
    }
}
