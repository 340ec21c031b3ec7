//! Stands in for DSH.

use std::cell::{Cell, RefCell};
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;

use serde_json::{Value, json};
use tempfile::TempDir;
use warrant_dsh::{RUNTIME, RawCall, enable_auto_tier};
use warrant_engine::{
    Answer, Engine, Environment, Filter, Folders, Log, Machine, Preset, Record, Reply, Request, Runner, Screening,
    Session, Step, Storage, Store, ThisMachine,
};
use warrant_policy::{FileKind, Files, Heads};

pub const ROUTINE: &str = "git status";
pub const UNKNOWN: &str = "frobnicate --all";
pub const DANGEROUS: &str = "git push --force origin main";

/// The real disk, with a clock that a test sets, and faults that it switches on.
#[derive(Clone, Debug, Default)]
pub struct TestMachine {
    pub now: Rc<Cell<i64>>,
    pub clock_panics: Rc<Cell<bool>>,
    pub disk_panics: Rc<Cell<bool>>,
}

/// Keeps what is written to a log.
#[derive(Clone, Debug, Default)]
pub struct Lines(Rc<RefCell<Vec<String>>>);

impl Lines {
    pub fn log(&self) -> Log {
        let lines = self.0.clone();
        Log::new(move |line| lines.borrow_mut().push(line.to_owned()))
    }

    pub fn take(&self) -> Vec<String> {
        self.0.take()
    }
}

pub struct Host {
    pub warnings: Lines,
    pub engine: Engine,
    pub session: Session,
    pub machine: TestMachine,
    pub user_message: Option<String>,
    pub home: TempDir,
    executions: i64,
}

impl Host {
    pub fn new() -> Self {
        Self::with(json!({}))
    }

    pub fn with(config: Value) -> Self {
        let home = tempfile::tempdir().unwrap();
        let path = |name: &str| format!("{}{name}", home.path().canonicalize().unwrap().display());
        fs::create_dir_all(path("/project/sub")).unwrap();
        let folders = Folders { home: path(""), dsh_home: path("/.dsh"), temp: vec!["/var/tmp".to_owned()] };
        let machine = TestMachine::default();
        let warnings = Lines::default();
        let mut engine =
            Engine::new(&RUNTIME, folders, Storage::Disk, Box::new(machine.clone()), warnings.log()).unwrap();
        enable_auto_tier(&mut engine, &config, &["sandboxed-auto".to_owned()]).unwrap();
        let session = Session {
            cwd: None,
            id: "session".to_owned(),
            root: "session".to_owned(),
            child: false,
            turn: Some(1),
            workspace: path("/project"),
            preset: Preset::Named("sandboxed-auto".to_owned()),
            full_access: false,
            can_ask: true,
            root_can_ask: true,
            host_port: Some(3080),
        };
        Self { warnings, engine, session, machine, user_message: None, home, executions: 0 }
    }

    /// On a host whose sandbox takes bounds, with these variables. `~` in one is the home folder.
    pub fn confining(mut self, variables: &[(&str, &str)]) -> Self {
        let variables = variables.iter().map(|(name, value)| ((*name).to_owned(), self.expand(value))).collect();
        self.engine.use_environment(Environment { variables, is_macos: false });
        self.engine.use_runner(Some(Runner::Bwrap));
        self
    }

    pub fn expand(&self, from_home: &str) -> String {
        from_home.replace('~', &self.home.path().canonicalize().unwrap().to_string_lossy())
    }

    /// Each of those in the home folder, from `~`.
    pub fn abbreviated<'p>(&self, paths: impl IntoIterator<Item = &'p String>) -> Vec<String> {
        paths.into_iter().filter_map(|path| Some(format!("~{}", path.strip_prefix(&self.expand("~"))?))).collect()
    }

    /// Writes a file from `~`, with its folders.
    pub fn put(&self, from_home: &str, content: impl AsRef<[u8]>) {
        let path = PathBuf::from(self.expand(from_home));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn survey(&self) {
        self.engine.survey_job(&self.session).run();
    }

    /// A call of another tool than the shell.
    pub fn tool(&mut self, tool: &str, arguments: Value) -> RawCall {
        RawCall { tool: tool.to_owned(), arguments: Ok(arguments), parameters: None, ..self.bash("") }
    }

    /// As the preset `danger-full-access` does: no sandbox, and no questions.
    pub fn set_full_access(&mut self, is_on: bool) {
        (self.session.full_access, self.session.can_ask, self.session.root_can_ask) = (is_on, !is_on, !is_on);
    }

    /// A call of the stock `bash`. All calls have the same id, as a model's may.
    pub fn bash(&mut self, command: &str) -> RawCall {
        self.executions += 1;
        RawCall {
            execution: self.executions,
            id: "call".to_owned(),
            tool: "bash".to_owned(),
            arguments: Ok(json!({ "command": command, "description": "A step" })),
            parameters: Some(["command", "workdir", "sandbox_permissions"].map(str::to_owned).to_vec()),
        }
    }

    pub fn escalated(&mut self, command: &str) -> RawCall {
        let call = with_argument(self.bash(command), "sandbox_permissions", "danger-full-access");
        with_argument(call, "justification", "It needs to.")
    }

    pub fn screen(&mut self, call: &RawCall) -> Screening {
        self.engine.screen(call.clone(), &self.session)
    }

    pub fn guard(&mut self, call: &RawCall) -> Option<String> {
        self.engine.guard(call.clone(), &self.session)
    }

    /// Takes a call that gate 1 has no opinion on to the point where it runs.
    pub fn start(&mut self, call: &RawCall) {
        assert_eq!(self.screen(call), Screening::Pass);
        assert_eq!(self.guard(call), None);
    }

    /// Has the person answer gate 1's question.
    pub fn question(&mut self, call: &RawCall, answer: Answer) {
        let Screening::Ask(question) = self.screen(call) else { panic!("gate 1 did not ask") };
        let step = self.request(call, &question);
        assert_eq!(self.answer(step, answer), answer);
    }

    pub fn request(&mut self, call: &RawCall, reason: &str) -> Step {
        let (tool, user_message) = (call.tool.clone(), self.user_message.clone());
        let request = Request {
            call: Some(call.id.clone()),
            tool,
            reason: reason.to_owned(),
            user_message,
            held: Some(call.execution),
        };
        self.engine.request(request, &self.session)
    }

    /// The request that a running tool makes.
    pub fn escalate(&mut self, call: &RawCall) -> Step {
        let justification = call.arguments.as_ref().unwrap()["justification"].as_str().unwrap();
        self.request(call, &format!("escalate sandbox to danger-full-access: {justification}"))
    }

    /// Takes a call to its first request: gate 1's question if there is one, or else its escalation.
    pub fn first_request(&mut self, call: &RawCall) -> Step {
        match self.screen(call) {
            Screening::Ask(question) => self.request(call, &question),
            screening => {
                assert_eq!((screening, self.guard(call)), (Screening::Pass, None));
                self.escalate(call)
            }
        }
    }

    /// Takes an escalated command to its first request, and leaves it there.
    pub fn begin(&mut self, command: &str) -> (RawCall, Step) {
        let call = self.escalated(command);
        let step = self.first_request(&call);
        (call, step)
    }

    /// Plays an escalated command to its end, with a classifier that approves. Returns the cause of the decision.
    pub fn play(&mut self, command: &str, answer: Answer) -> String {
        let (call, mut step) = self.begin(command);
        if matches!(step, Step::Classify { .. }) {
            step = self.approve(step);
        }
        if !matches!(step, Step::Allow | Step::Narrow) {
            assert_eq!(self.answer(step, answer), answer);
        }
        self.engine.finish(call.execution, true);
        self.last_cause()
    }

    pub fn approve(&mut self, step: Step) -> Step {
        let Step::Classify { ticket, .. } = step else { panic!("the classifier was not consulted: {step:?}") };
        let reply = Reply { text: r#"{"verdict":"approve"}"#.to_owned(), ..Reply::default() };
        self.engine.classified(ticket, &reply, &self.session)
    }

    pub fn answer(&mut self, step: Step, answer: Answer) -> Answer {
        let Step::Ask { ticket } = step else { panic!("the person was not asked: {step:?}") };
        self.engine.answered(ticket, answer, &self.session)
    }

    pub fn write(&self, name: &str, content: &str) {
        fs::write(PathBuf::from(&self.session.workspace).join(name), content).unwrap();
    }

    /// Runs git in the workspace, with arguments that hold no space.
    pub fn git(&self, arguments: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=author", "-c", "user.email=author@example.com"]).args(arguments.split(' '));
        let output = git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(&self.session.workspace).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub fn store_path(&self) -> PathBuf {
        self.home.path().join(".dsh/warrant/warrant.db")
    }

    pub fn records(&self) -> Vec<Record> {
        Store::at(&self.home.path().join(".dsh")).records(&Filter::default()).unwrap()
    }

    /// The text of `/auto-report`.
    pub fn report(&self) -> String {
        warrant_engine::SessionReport::of(&self.engine, "session").unwrap().text(&[], warrant_engine::Language::En, 0)
    }

    pub fn last_cause(&self) -> String {
        self.records().pop().unwrap().entry.cause
    }

    /// The audit, as in `["asked by rule", "rejected by person"]`.
    pub fn decisions(&self) -> Vec<String> {
        let decision =
            |Record { entry, .. }| format!("{} by {}", entry.outcome, entry.decided_by.unwrap_or("nobody".into()));
        self.records().into_iter().map(decision).collect()
    }
}

pub fn with_argument(mut call: RawCall, name: &str, value: &str) -> RawCall {
    call.arguments.as_mut().unwrap()[name] = value.into();
    call
}

impl TestMachine {
    fn disk(&self) -> ThisMachine {
        assert!(!self.disk_panics.get(), "a broken disk");
        ThisMachine
    }
}

impl Machine for TestMachine {
    fn now(&self) -> i64 {
        assert!(!self.clock_panics.get(), "a broken clock");
        self.now.get()
    }

    fn stamp(&self, path: &str) -> Option<String> {
        self.disk().stamp(path)
    }

    fn is_directory(&self, path: &str) -> bool {
        self.disk().is_directory(path)
    }
}

impl Files for TestMachine {
    fn kind(&self, path: &str) -> Option<FileKind> {
        self.disk().kind(path)
    }

    fn text(&self, path: &str, max_bytes: usize) -> Option<String> {
        self.disk().text(path, max_bytes)
    }

    fn names(&self, directory: &str, limit: usize) -> Vec<String> {
        self.disk().names(directory, limit)
    }

    fn is_ignored(&self, workspace: &str, path: &str) -> Option<bool> {
        self.disk().is_ignored(workspace, path)
    }

    fn heads(&self, repository: &str) -> Option<Heads> {
        self.disk().heads(repository)
    }

    /// Tried again, since a busy machine can keep git past its brief time limit.
    fn differing(&self, repository: &str, from: &str, to: &str) -> Option<Vec<String>> {
        (0..10).find_map(|_| self.disk().differing(repository, from, to))
    }
}
