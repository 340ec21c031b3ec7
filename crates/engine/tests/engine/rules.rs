//! The user's and the project's rules files, through both gates.

use std::fs;
use std::path::PathBuf;

use warrant_engine::{Answer, Author, Call, Engine, Folders, Preset, RuleFile, Screening, Step, Unreadable};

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

    fn restart(&mut self) {
        let home = self.home.path().canonicalize().unwrap().display().to_string();
        let folders = Folders { dsh_home: format!("{home}/.dsh"), home, temp: Vec::new() };
        self.engine = Engine::new(folders, Box::new(self.machine.clone())).unwrap();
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
    let step @ Step::Ask(ticket) = host.request(&call, &question) else { panic!("the person was not asked") };
    let card = host.engine.card(ticket).unwrap();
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

    host.save_rules("[[rule]\n");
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
    host.session.workspace += "/sub";
    assert_eq!(host.play("ls", Answer::Rejected), "routine");
}

#[test]
fn a_call_that_cannot_be_read_may_match() {
    let mut host = Host::new();
    host.save_rules(rule("deny", "ls"));
    host.session.preset = Preset::Named("workspace-write".to_owned());
    let call = Call { arguments: Err(Unreadable::TooLarge), ..host.bash("") };

    assert!(matches!(host.screen(&call), Screening::Ask(question) if question.contains("may match")));
}

#[test]
fn a_file_is_read_or_refused_by_name() {
    let host = Host::new();
    let problems = || RuleFile::read(&host.user_file(), Author::User, "/home/dev").unwrap().problems.join("; ");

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
