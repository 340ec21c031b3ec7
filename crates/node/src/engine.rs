//! `Engine`, which the rows drive. `warrant_engine::Engine` documents each step.

use std::borrow::Cow;

use napi::Env;
use napi::bindgen_prelude::{FunctionRef, Unknown, Utf16String};
use napi_derive::napi;
use warrant_dsh::status::{HostFacts, Overview, Seam};
use warrant_dsh::{RUNTIME, sandbox};
use warrant_engine::{
    Amendment, Answer, Card, DecisionPage, Folders, GrantRefusal, Language as PageLanguage, Moment, Post, Readiness,
    Reply as ClassifierReply, Request, Row, Runner, Screening, SharedApprovals, Step, Storage, ThisMachine,
    usual_temp_folders,
};

use crate::bounds::Bounds;
use crate::governance::Governance;
use crate::host::{CallFacts, SessionFacts};
use crate::job::Job;
use crate::json::{self, Json};
use crate::panel::{SessionReport, SessionWork};
use crate::text;
use crate::{js_error, log};

/// What came of "Allow this task".
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct GrantResult {
    /// The tickets of the requests to allow now. Their records are stored.
    pub allowed: Vec<i64>,
    pub refusal: Option<Json<GrantRefusal>>,
}

/// The line to log for a part of DSH that is missing.
#[napi(catch_unwind)]
pub fn seam_warning(seam: Json<Seam>) -> String {
    seam.0.warning()
}

/// Both gates and the audit, for one DSH process. Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct Engine(warrant_engine::Engine, Option<SharedApprovals>);

#[napi]
impl Engine {
    /// `warn` must not call the engine. With `inMemory` it leaves nothing on disk.
    #[napi(constructor, catch_unwind)]
    pub fn new(
        env: Env,
        home: String,
        dsh_home: String,
        warn: Option<FunctionRef<String, ()>>,
        in_memory: Option<bool>,
    ) -> napi::Result<Self> {
        let folders = Folders { home, dsh_home, temp: usual_temp_folders() };
        let storage = if in_memory == Some(true) { Storage::Memory } else { Storage::Disk };
        let engine = warrant_engine::Engine::new(&RUNTIME, folders, storage, Box::new(ThisMachine), log::to(env, warn));
        let mut engine = engine.map_err(js_error)?;
        engine.use_environment(ThisMachine::environment());
        Ok(Self(engine, None))
    }

    #[napi(catch_unwind)]
    pub fn governance(&self) -> Governance {
        Governance(self.0.governance())
    }

    /// Throws on bad config, naming the key, and then changes nothing.
    #[napi(catch_unwind, ts_args_type = "config: Partial<Settings>, presets: string[]")]
    pub fn enable_auto_tier(&mut self, env: Env, config: Unknown, presets: Vec<String>) -> napi::Result<()> {
        warrant_dsh::enable_auto_tier(&mut self.0, &json::copy_config(&env, Some(config))?, &presets).map_err(js_error)
    }

    #[napi(catch_unwind)]
    pub fn follow_rows(&mut self, loaded: Json<Vec<Row>>, enabled: Json<Vec<Row>>) -> napi::Result<Json<Readiness>> {
        self.0.follow_rows(&loaded.0, &enabled.0).map(Json).map_err(js_error)
    }

    #[napi(catch_unwind)]
    pub fn switch_off(&mut self, row: Json<Row>) -> napi::Result<()> {
        self.0.switch_off(row.0).map_err(js_error)
    }

    #[napi(catch_unwind)]
    pub fn screen(&mut self, env: Env, call: CallFacts, session: SessionFacts) -> Json<Screening> {
        Json(self.0.screen(call.copy(&env), &session.into()))
    }

    #[napi(catch_unwind)]
    pub fn screen_again(&mut self, execution: i64, session: SessionFacts) -> Json<Screening> {
        Json(self.0.screen_again(execution, &session.into()))
    }

    /// Throws on bad config, naming the key, and then changes nothing.
    #[napi(catch_unwind, ts_args_type = "config: Partial<SnapshotSettings>")]
    pub fn configure_snapshots(&mut self, env: Env, config: Unknown) -> napi::Result<()> {
        self.0.configure_snapshots(&json::copy_config(&env, Some(config))?).map_err(js_error)
    }

    /// Null if there is nothing to do. Otherwise run it, and then call `snapshotDone`.
    #[napi(catch_unwind)]
    pub fn snapshot(&mut self, execution: i64, at: Json<Moment>, session: SessionFacts) -> Option<Job> {
        self.0.snapshot_job(execution, at.0, &session.into()).map(|job| Job::new(move || job.run()))
    }

    #[napi(catch_unwind)]
    pub fn snapshot_done(&mut self, execution: i64, at: Json<Moment>, session: SessionFacts) -> Option<String> {
        self.0.snapshot_done(execution, at.0, &session.into())
    }

    /// Throws on bad config, naming the key, and then changes nothing.
    #[napi(catch_unwind, ts_args_type = "config: Partial<SecretSettings>")]
    pub fn configure_secrets(&mut self, env: Env, config: Unknown) -> napi::Result<()> {
        self.0.configure_secrets(&json::copy_config(&env, Some(config))?).map_err(js_error)
    }

    /// `command_line` is one that DSH's sandbox has built, or is empty. `hider` is the path of `warrant-hide`.
    #[napi(catch_unwind)]
    pub fn use_runner(&mut self, command_line: Vec<String>, hider: Option<String>) {
        self.0.use_runner(Runner::of(&command_line, hider.as_deref()));
    }

    #[napi(catch_unwind)]
    pub fn bounds(&mut self, execution: i64) -> Option<Bounds> {
        self.0.bounds(execution).map(Bounds)
    }

    #[napi(catch_unwind)]
    pub fn standing_bounds(&self, workspace: String) -> Bounds {
        Bounds(self.0.standing_bounds(&workspace))
    }

    /// The command line of a search tool, with the hidden places left out.
    #[napi(catch_unwind)]
    pub fn bound_search(&self, execution: i64, command_line: Vec<String>, session: SessionFacts) -> Vec<String> {
        sandbox::search_without(&command_line, &self.0.hidden_from_search(execution, &session.into()))
    }

    /// `output` is the end of the call's result.
    #[napi(catch_unwind)]
    pub fn bounds_note(&self, execution: i64, output: String, is_error: bool, session: SessionFacts) -> Option<String> {
        self.0.bounds_note(execution, sandbox::ending(&output, is_error), &session.into())
    }

    #[napi(catch_unwind)]
    pub fn survey(&self, session: SessionFacts) -> Job {
        let job = self.0.survey_job(&session.into());
        Job::new(move || job.run())
    }

    /// Null if there is nothing to mask.
    #[napi(catch_unwind)]
    pub fn mask(&self, execution: i64, text: Utf16String, workspace: String) -> Option<Utf16String> {
        let text = text::from_utf16(&text);
        if let Cow::Owned(masked) = self.0.mask(execution, &text, &workspace) {
            Some(text::to_utf16(&masked).into())
        } else {
            None
        }
    }

    #[napi(catch_unwind)]
    pub fn execution_of(&self, ticket: i64) -> Option<i64> {
        self.0.execution_of(ticket)
    }

    #[napi(catch_unwind)]
    pub fn guard(&mut self, env: Env, call: CallFacts, session: SessionFacts) -> Option<String> {
        self.0.guard(call.copy(&env), &session.into())
    }

    #[napi(catch_unwind)]
    pub fn protect_with(&mut self, approvals: Option<&crate::exact::ExactApprovals>) {
        self.1 = approvals.map(|approvals| approvals.0.clone());
        self.0.protect_with(self.1.clone().map(|approvals| Box::new(approvals) as _));
    }

    #[napi(catch_unwind)]
    pub fn before_write(&mut self, execution: i64, path: String, session: SessionFacts) -> Option<String> {
        self.0.before_write(execution, &path, &session.into())
    }

    #[napi(catch_unwind)]
    pub fn request(&mut self, request: Json<Request>, session: SessionFacts) -> Json<Step> {
        Json(self.0.request(request.0, &session.into()))
    }

    #[napi(catch_unwind)]
    pub fn classified(&mut self, ticket: i64, reply: Json<ClassifierReply>, session: SessionFacts) -> Json<Step> {
        Json(self.0.classified(ticket, &reply.0, &session.into()))
    }

    /// Call it before the answer arrives. False if no such request waits for the person.
    #[napi(catch_unwind)]
    pub fn amend_answer(&mut self, ticket: i64, amendment: Json<Amendment>) -> bool {
        self.0.amend_answer(ticket, amendment.0)
    }

    #[napi(catch_unwind)]
    pub fn answered(&mut self, ticket: i64, outcome: String, session: SessionFacts) -> &'static str {
        match self.0.answered(ticket, outcome.parse().unwrap_or(Answer::Unavailable), &session.into()) {
            Answer::TimedOut => Answer::Rejected.into(),
            answer => answer.into(),
        }
    }

    #[napi(catch_unwind)]
    pub fn withdraw(&mut self, ticket: i64, session: SessionFacts) -> bool {
        self.0.withdraw(ticket, &session.into())
    }

    #[napi(catch_unwind)]
    pub fn card(&self, ticket: i64) -> Option<Json<Card>> {
        Card::of(&self.0, ticket).map(Json)
    }

    #[napi(catch_unwind)]
    pub fn offer_grants(&mut self, is_on: bool) {
        self.0.offer_grants(is_on);
    }

    #[napi(catch_unwind)]
    pub fn grant(&mut self, ticket: i64, session: SessionFacts) -> GrantResult {
        let result = self.0.grant(ticket, &session.into());
        GrantResult { refusal: result.as_ref().err().copied().map(Json), allowed: result.unwrap_or_default() }
    }

    #[napi(catch_unwind)]
    pub fn end_turn(&mut self, session: String) {
        self.0.end_turn(&session);
    }

    /// The text for a call that failed with the text `said`. Null unless it was refused.
    #[napi(catch_unwind)]
    pub fn explain_refusal(&mut self, execution: i64, said: String, session: SessionFacts) -> Option<String> {
        warrant_dsh::explain_refusal(&mut self.0, execution, &said, &session.into())
    }

    /// Throws on bad config, naming the key, and then changes nothing.
    #[napi(catch_unwind, ts_args_type = "config: Partial<AwaySettings>")]
    pub fn configure_away(&mut self, env: Env, config: Unknown) -> napi::Result<()> {
        self.0.configure_away(&json::copy_config(&env, Some(config))?).map_err(js_error)
    }

    /// Null is for ever.
    #[napi(catch_unwind)]
    pub fn ask_timeout_ms(&self, session: SessionFacts) -> Option<i64> {
        self.0.ask_timeout_ms(&session.into()).map(u64::cast_signed)
    }

    #[napi(catch_unwind)]
    pub fn waiting_post(&self, ticket: i64, session: SessionFacts) -> Option<Json<Post>> {
        self.0.waiting_post(ticket, &session.into()).map(Json)
    }

    #[napi(catch_unwind)]
    pub fn close_turn(&mut self, session: SessionFacts) -> Option<Json<Post>> {
        self.0.close_turn(&session.into()).map(Json)
    }

    #[napi(catch_unwind)]
    pub fn tend_audit(&mut self) {
        self.0.tend_audit();
    }

    /// Forgets a call that has ended. `output` is the end of its result, and is left out if it failed.
    #[napi(catch_unwind)]
    pub fn finish(&mut self, execution: i64, output: Option<String>) {
        self.0.finish(execution, warrant_dsh::is_completed(output.as_deref()));
    }

    #[napi(catch_unwind)]
    pub fn end_session(&mut self, session: String) {
        self.0.end_session(&session);
    }

    #[napi(catch_unwind)]
    pub fn stopped_calls(&self) -> u32 {
        self.0.stopped_calls()
    }

    /// Throws if the store cannot be read.
    #[napi(catch_unwind)]
    pub fn report(&self, session: SessionFacts) -> napi::Result<SessionReport> {
        let decisions = warrant_engine::SessionReport::of(&self.0, &session.id).map_err(js_error)?;
        Ok(SessionReport(decisions.into(), self.work(session)))
    }

    /// The text of `/warrant`.
    #[napi(catch_unwind)]
    pub fn status(&self, session: SessionFacts, host: Json<HostFacts>, language: Json<PageLanguage>) -> String {
        self.overview(session, host).0.text(language.0)
    }

    #[napi(catch_unwind)]
    pub fn overview(&self, session: SessionFacts, host: Json<HostFacts>) -> Json<Overview> {
        let approvals = self.1.as_ref().filter(|_| self.0.has_protected_paths());
        Json(Overview::of(&self.0, approvals, &session.into(), &host.0))
    }

    /// Throws if the store cannot be read.
    #[napi(catch_unwind)]
    pub fn decisions(&self, session: String, after: i64) -> napi::Result<Json<DecisionPage>> {
        DecisionPage::of(&self.0, &session, after).map(Json).map_err(js_error)
    }

    #[napi(catch_unwind)]
    pub fn work(&self, session: SessionFacts) -> SessionWork {
        SessionWork(warrant_engine::SessionWork::of(&self.0, &session.into()).into())
    }

    #[napi(catch_unwind)]
    pub fn end_grant(&mut self, session: String) {
        self.0.end_grant(&session);
    }
}
