//! The user's and the project's rules files, through both gates.

use std::fs;
use std::path::PathBuf;

use serde_json::json;
use warrant_dsh::{DSH, RUNTIME, RawCall, status};
use warrant_engine::{
    Answer, Author, Card, Engine, Folders, Preset, RuleBook, RuleFile, Screening, Step, Storage, Unreadable,
};

use crate::host::{DANGEROUS, Host, ROUTINE, UNKNOWN};

fn rule(effect: &str, command: &str) -> String {
    let id = format!("{effect}-{}", command.replace(' ', "-"));
    format!("[[rule]]\nid = '{id}'\neffect = '{effect}'\ncommand = '{command}'\nwhy = 'CI does it'\ninstead = 'wait'\n")
}

impl Host {
    fn user_file(&self) -> PathBuf {
        self.home.path().join(".dsh/warrant/rules.toml")
    }

    fn save_rules(&self, content: impl AsRef<[u8]>) {
        fs::write(self.user_file(), content).unwrap();
    }

    fn screen_bash(&mut self, command: &str) -> Screening {
        let call = self.bash(command);
        self.screen(&call)
    }

    fn denies(&mut self, command: &str) -> bool {
        matches!(self.screen_bash(command), Screening::Deny(_))
    }

    /// Empty if the call is not put to the person.
    fn question_on(&mut self, command: &str) -> String {
        if let Screening::Ask(question) = self.screen_bash(command) { question } else { String::new() }
    }

    fn commit_rules(&self, text: &str) {
        fs::create_dir_all(format!("{}/.dsh", self.session.workspace)).unwrap();
        self.write(".dsh/warrant.toml", text);
        ["add .", "commit -m Rules"].iter().for_each(|step| self.git(step));
    }

    fn accept_rules(&self) {
        let home = self.home.path().display().to_string();
        RuleBook::new(&DSH, &home, &format!("{home}/.dsh")).accept(&self.session.workspace).unwrap();
    }

    fn restart(&mut self) {
        let home = self.home.path().canonicalize().unwrap().display().to_string();
        let folders = Folders { dsh_home: format!("{home}/.dsh"), home, temp: Vec::new() };
        self.engine =
            Engine::new(&RUNTIME, folders, Storage::Disk, Box::new(self.machine.clone()), self.warnings.log()).unwrap();
    }
}

#[test]
fn a_deny_holds_in_every_preset_and_tells_the_model_why() {
    let mut host = Host::new();
    host.save_rules(rule("deny", "frobnicate") + &rule("allow", "frobnicate --all"));
    host.session.preset = Preset::Named("danger-full-access".to_owned());
    host.session.full_access = true;

    let refusal = "dsh-warrant denied this call: it matches the user's deny rule: CI does it [deny-frobnicate]. It cannot \
        be approved while that rule stands. Do not try to get the same effect another way. Instead, wait.";
    assert_eq!(host.screen_bash(UNKNOWN), Screening::Deny(refusal.to_owned()));
    let record = host.records().pop().unwrap().entry;
    assert_eq!((&*record.cause, &*record.rules[0]), ("deny-rule", "deny-frobnicate"));
}

#[test]
fn an_ask_asks_about_routine_work_with_one_card() {
    let mut host = Host::new();
    host.save_rules(rule("ask", ROUTINE));
    let call = host.escalated(ROUTINE);

    let Screening::Ask(question) = host.screen(&call) else { panic!("gate 1 did not ask") };
    let step @ Step::Ask { ticket } = host.request(&call, &question) else { panic!("the person was not asked") };
    let card = Card::of(&host.engine, ticket).unwrap();
    assert_eq!(card.findings[0].words.en, "matches the user's ask rule: CI does it [ask-git-status]");
    assert!(!card.offers_grant);
    assert_eq!(host.answer(step, Answer::Allowed), Answer::Allowed);
    assert_eq!(host.guard(&call), None);
    assert_eq!(host.escalate(&call), Step::Allow);

    host.session.can_ask = false;
    assert!(host.denies(ROUTINE));
}

#[test]
fn an_allow_saves_the_model_call_in_the_auto_tier_only() {
    let mut host = Host::new();
    host.save_rules(rule("allow", "frobnicate") + &rule("allow", "git push"));
    host.user_message = Some("x".repeat(3000));

    assert_eq!(host.play(UNKNOWN, Answer::Rejected), "allow-rule");
    assert!(matches!(host.screen_bash(DANGEROUS), Screening::Ask(_)));
    host.session.preset = Preset::Named("workspace-write".to_owned());
    assert_eq!(host.play(UNKNOWN, Answer::Rejected), "other-preset");
}

#[test]
fn edits_apply_at_once_even_to_a_call_that_waits() {
    let mut host = Host::new();
    let call = host.bash(UNKNOWN);
    assert_eq!(host.screen(&call), Screening::Pass);

    host.save_rules(rule("deny", "frobnicate"));
    // A slow reading would be reused for this long.
    std::thread::sleep(std::time::Duration::from_millis(260));
    assert!(host.guard(&call).is_some());
    host.save_rules(rule("deny", "frobnicatf"));
    assert!(!host.denies(UNKNOWN) && host.denies("frobnicatf"));
    fs::remove_file(host.user_file()).unwrap();
    assert!(!host.denies("frobnicatf"));
}

#[test]
fn a_broken_file_keeps_its_last_good_denials_and_allows_nothing() {
    let mut host = Host::new();
    host.save_rules(rule("deny", "ls") + &rule("allow", "frobnicate"));
    assert_eq!(host.play(UNKNOWN, Answer::Rejected), "allow-rule");

    host.save_rules(rule("ask", "other").replace("]]", "]"));
    assert!(host.denies("ls"));
    assert_eq!([UNKNOWN, ROUTINE].map(|it| host.play(it, Answer::Allowed)), ["rules-broken"; 2]);
    host.restart();
    assert!(host.denies("ls"));

    fs::remove_file(host.user_file()).unwrap();
    assert!(!host.denies("ls"));
    host.save_rules("[[rule]\n");
    assert!(!host.denies("ls"));
}

#[test]
fn a_project_adds_denials_and_no_allows() {
    let mut host = Host::new();
    fs::create_dir(format!("{}/.dsh", host.session.workspace)).unwrap();
    host.write(".dsh/warrant.toml", &(rule("deny", "ls") + &rule("allow", "frobnicate")));

    assert!(matches!(host.screen_bash("ls"), Screening::Deny(refusal) if refusal.contains("the project's deny rule")));
    assert_eq!(host.play(UNKNOWN, Answer::Rejected), "rules-broken");
    host.session.workspace = host.home.path().display().to_string();
    assert_eq!(host.play("ls", Answer::Rejected), "routine");
}

#[test]
fn a_call_that_cannot_be_read_may_match() {
    let mut host = Host::new();
    host.save_rules(rule("deny", "ls"));
    host.session.preset = Preset::Named("workspace-write".to_owned());
    let call = RawCall { arguments: Err(Unreadable::TooLarge), ..host.bash("") };

    assert!(matches!(host.screen(&call), Screening::Ask(question) if question.contains("may match")));
}

#[test]
fn a_file_is_read_or_refused_by_name() {
    let host = Host::new();
    let problems = || RuleFile::read(&host.user_file(), Author::User, &DSH, "/home/dev").unwrap().problems.join("; ");

    host.save_rules(
        format!("\u{FEFF}{}", rule("deny", "ls")).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    assert_eq!(problems(), "");
    host.save_rules(b"\n# caf\xe9\n");
    assert_eq!(problems(), "line 2: it is not UTF-8 text; save the file as UTF-8");
    host.save_rules("#".repeat(300_000));
    assert_eq!(problems(), "it is over the limit of 256 KB");
    fs::remove_file(host.user_file()).unwrap();
    std::os::unix::fs::symlink("moved", host.user_file()).unwrap();
    assert!(problems().starts_with("it cannot be read"));
}

#[test]
fn a_first_file_with_a_fault_holds_and_is_told_of_once() {
    let good = rule("deny", "ls");
    let utf16: Vec<_> = good.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content, cause, is_denied, is_all_asked) in [
        ([good.as_bytes(), b"# \xd6\xd0\xce\xc4\n"].concat(), "line 7: it is not UTF-8", true, false),
        (
            (good.clone() + &rule("ask", "cat").replace("'cat'", "‘cat’")).into(),
            "line 10: not valid TOML: a curly quote",
            true,
            false,
        ),
        ((good.clone() + &"#\n".repeat(150_000)).into(), "it is over the limit", true, true),
        (utf16, "line 1: it is not UTF-8", false, true),
        (b"\xff\x01\x02".to_vec(), "line 1: it is not UTF-8", false, true),
    ] {
        let mut host = Host::new();
        host.session.preset = Preset::Named("workspace-write".to_owned());
        host.save_rules(content);

        assert_eq!(host.screen_bash("pwd"), Screening::Pass, "{cause}");
        assert_eq!(host.denies("ls"), is_denied, "{cause}");
        let told = format!("rules.toml: {cause}");
        assert_eq!(host.question_on("touch a").contains(&told), is_all_asked, "{cause}");
        assert!(matches!(&host.warnings.take()[..], [warning] if warning.contains(&told)), "{cause}");
        let warned: Vec<_> = host.records().into_iter().filter(|it| it.entry.outcome == "warned").collect();
        assert!(matches!(&warned[..], [record] if record.entry.why.contains(&told)), "{cause}");
    }
}

#[test]
fn a_file_that_cannot_be_opened_asks_about_every_change() {
    let mut host = Host::new();
    fs::create_dir(host.user_file()).unwrap();

    let call = host.bash("git commit -m x");
    host.question(&call, Answer::Allowed);
    assert_eq!((host.last_cause().as_str(), host.guard(&call)), ("rules-broken", None));
    host.session.can_ask = false;
    assert!(host.denies("touch a") && !host.denies("cat a"));
}

#[test]
fn an_allow_that_can_never_apply_is_told_of_and_breaks_nothing() {
    for (config, is_told) in [(json!({}), true), (json!({ "relaxedRules": ["git.discard"] }), false)] {
        let mut host = Host::with(config);
        host.save_rules(rule("allow", "frobnicate") + &rule("allow", "git reset --hard"));

        assert_eq!(host.play(UNKNOWN, Answer::Rejected), "allow-rule");
        let status = status::Overview::of(&host.engine, None, &host.session, &Default::default())
            .text(warrant_engine::Language::En);
        for text in [host.warnings.take().concat(), status] {
            assert_eq!(text.contains("rules.toml: line 7: the allow rule"), is_told, "{text}");
        }
    }
}

#[test]
fn a_projects_rules_hold_in_its_subfolders() {
    let mut host = Host::new();
    host.git("init -b main");
    let paths = "[[rule]]\nid = 'p'\neffect = 'deny'\nwrites = ['sub/db/**', '*.lock', '/sub/old']\n";
    host.commit_rules(&(rule("deny", "cat sub/notes") + paths));
    host.session.workspace += "/sub";

    for command in ["touch db/1.sql", "touch ../a.lock", "touch old", "cat notes"] {
        assert!(host.denies(command), "{command}");
    }
    for command in ["touch sub/db/1.sql", "touch a.lock"] {
        assert_eq!(host.screen_bash(command), Screening::Pass, "{command}");
    }
    assert!(host.question_on("rm ../.dsh/warrant.toml").contains("warrant.files"));
}

/// Its `main` denies `ls` and `cat`, and the engine has seen that.
fn with_looser_branches() -> Host {
    let mut host = Host::new();
    ["init -b without", "commit --allow-empty -m First"].iter().for_each(|step| host.git(step));
    for (branch, ls) in [("fewer", String::new()), ("narrower", rule("deny", "ls -l")), ("milder", rule("ask", "ls"))] {
        host.git(&format!("switch -c {branch}"));
        host.commit_rules(&(ls + &rule("deny", "cat")));
    }
    host.git("switch -c main");
    host.commit_rules(&(rule("deny", "ls") + &rule("deny", "cat")));
    assert!(host.denies("ls"));
    host
}

#[test]
fn git_lifts_no_rule_until_the_user_accepts() {
    for step in ["switch without", "switch fewer", "switch narrower", "switch milder", "checkout fewer -- .dsh"] {
        let mut host = with_looser_branches();
        host.git(step);
        for _ in 0..2 {
            host.restart();
            assert!(host.question_on("ls").contains("dsh-warrant rules accept"), "{step}");
            assert!(host.warnings.take().concat().contains("`deny-ls` was removed or loosened"), "{step}");
        }
        host.accept_rules();
        assert!(!host.question_on("ls").contains("accept") && !host.denies("ls"), "{step}");
    }
}

#[test]
fn a_rule_that_comes_back_needs_no_acceptance_and_an_agent_can_give_none() {
    let mut host = with_looser_branches();
    host.git("switch fewer");
    host.session.full_access = true;
    assert!(host.denies("npx dsh-warrant rules accept --workspace ."));

    host.git("switch main");
    assert!(host.denies("ls"));
    assert!(
        !status::Overview::of(&host.engine, None, &host.session, &Default::default())
            .text(warrant_engine::Language::En)
            .contains("removed")
    );
}

#[test]
fn the_users_own_edit_lifts_only_what_it_removes() {
    let mut host = with_looser_branches();
    host.write(".dsh/warrant.toml", &(rule("deny", "ls") + &rule("deny", "pwd")));
    assert!(host.screen_bash("cat a") == Screening::Pass && host.denies("pwd"));
    host.write(".dsh/warrant.toml", &rule("deny", "ls"));
    assert_eq!(host.screen_bash("pwd"), Screening::Pass);

    host.git("switch -f fewer");
    fs::remove_file(format!("{}/.dsh/warrant.toml", host.session.workspace)).unwrap();
    assert!(host.question_on("ls").contains("removed"));
    assert_eq!(host.screen_bash("cat a"), Screening::Pass);
}

#[test]
fn an_edit_during_an_agents_call_is_not_the_users() {
    let mut host = with_looser_branches();
    let call = host.bash("npm test");
    host.start(&call);
    host.write(".dsh/warrant.toml", "");
    host.engine.finish(call.execution, true);
    host.restart();

    assert!(host.question_on("ls").contains("removed"));
}

#[test]
fn a_damaged_record_of_earlier_rules_asks_until_it_is_accepted() {
    let mut host = with_looser_branches();
    for copy in fs::read_dir(host.user_file().with_file_name("last-good-rules")).unwrap() {
        fs::write(copy.unwrap().path().with_extension("json"), "{").unwrap();
    }
    assert!(host.question_on("touch a").contains("record of its earlier rules is damaged"));
    host.accept_rules();
    assert_eq!(host.screen_bash("touch a"), Screening::Pass);
}
