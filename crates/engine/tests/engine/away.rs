//! The time limit on a card, what a webhook is told, and the audit's retention. Nothing is sent.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use warrant_engine::{Answer, Post, Preset, Step, Store};

use crate::host::{DANGEROUS, Host, ROUTINE};

const URL: &str = "https://hooks.example/private-topic";
const DAY_MS: i64 = 86_400_000;

fn host_with(config: Value) -> Host {
    let mut host = Host::new();
    host.engine.configure_away(&config).unwrap();
    host
}

fn waiting_post(host: &mut Host, command: &str) -> Post {
    let (_, Step::Ask { ticket }) = host.begin(command) else { panic!("not asked") };
    host.engine.waiting_post(ticket, &host.session).unwrap()
}

fn json_of(post: &Post) -> Value {
    serde_json::from_str(&post.body).unwrap()
}

#[test]
fn a_card_waits_15_minutes_in_the_auto_tier_unless_the_config_says_otherwise() {
    for (timeout, expected) in [(None, [Some(900_000), None]), (Some(0), [None, None]), (Some(5), [Some(5), Some(5)])] {
        let mut host = host_with(json!({ "askTimeoutMs": timeout }));
        let found = ["sandboxed-auto", "workspace-write"].map(|preset| {
            host.session.preset = Preset::Named(preset.to_owned());
            host.engine.ask_timeout_ms(&host.session)
        });
        assert_eq!(found, expected);
    }
}

#[test]
fn bad_config_names_its_key_and_never_the_address() {
    for (notify, key) in [
        (json!("hooks.example/private-topic"), "notify.url"),
        (json!("https://me:private@hooks.example/"), "notify.url"),
        (json!([URL]), "notify"),
        (json!({ format!("url:{URL}"): null }), "notify"),
        (json!({ "format": "ntfy" }), "notify.url"),
        (json!({ "url": URL, "format": URL }), "notify.format"),
        (json!({ "url": URL, "commands": URL }), "notify.commands"),
    ] {
        let fault = Host::new().engine.configure_away(&json!({ "notify": notify })).unwrap_err();
        assert!(fault.key == key && !fault.to_string().contains("private"), "{fault}");
    }
}

#[test]
fn a_post_holds_no_command_text_unless_asked_to_and_then_no_secret() {
    let command = format!("TOKEN=hunter2hunter2 rm -rf ~/thesis # {URL}");
    for format in ["json", "ntfy", "slack", "feishu"] {
        for commands in [false, true] {
            let mut host = host_with(json!({ "notify": { "url": URL, "format": format, "commands": commands } }));
            let post = waiting_post(&mut host, &command);
            let all = format!("{post:?}{:?}", host.records());

            assert_eq!(post.body.contains("thesis"), commands, "{}", post.body);
            assert!(post.body.contains("delete.outside") && post.body.contains("15 min"), "{}", post.body);
            assert!(!all.contains("hunter2") && !all.contains("private-topic"), "{all}");
        }
    }
}

#[test]
fn a_services_address_picks_its_format_and_markup_stays_text() {
    let command = "rm -rf ~/a # <!channel> & <at user_id=\"all\">\n*x*";
    let post = |url: &str| waiting_post(&mut host_with(json!({ "notify": { "url": url, "commands": true } })), command);

    let slack = json_of(&post("https://hooks.slack.com/services/T/B/x"));
    assert!(
        slack["text"].as_str().unwrap().contains(r#"&lt;!channel&gt; &amp; &lt;at user_id="all"&gt;\n*x*"#),
        "{slack}"
    );
    assert_eq!(slack["mrkdwn"], false);

    let feishu = json_of(&post("https://open.feishu.cn/open-apis/bot/v2/hook/x"));
    let paragraph = &feishu["content"]["post"]["zh_cn"]["content"][1][0];
    assert_eq!([&feishu["msg_type"], &paragraph["tag"]], ["post", "text"]);
    assert!(paragraph["text"].as_str().unwrap().contains("!channel") && !feishu.to_string().contains('<'), "{feishu}");

    let ntfy = post("https://ntfy.sh/topic");
    assert_eq!(ntfy.headers["Title"], "dsh-warrant: a call waits for your approval");
    assert!(ntfy.headers["Content-Type"].starts_with("text/plain") && ntfy.body.starts_with("Workspace: project\n"));
}

#[test]
fn a_turns_refusals_are_posted_once_and_include_its_child_agents() {
    let mut host = host_with(json!({ "notify": URL }));
    host.play(ROUTINE, Answer::Rejected);
    assert!(host.engine.close_turn(&host.session).is_none());

    host.play(DANGEROUS, Answer::TimedOut);
    let root = host.session.clone();
    (host.session.id, host.session.child, host.session.can_ask) = ("child".to_owned(), true, false);
    for call in [host.bash("npm publish"), host.bash("npm publish")] {
        _ = host.screen(&call);
    }
    assert!(host.engine.close_turn(&host.session).is_none());

    let post = json_of(&host.engine.close_turn(&root).unwrap());
    let outcomes: Vec<_> = post["calls"].as_array().unwrap().iter().map(|call| &call["outcome"]).collect();
    assert_eq!((&post["event"], &post["count"]), (&json!("refused"), &json!(3)));
    assert_eq!(outcomes, ["timed-out", "denied"]);
    assert!(host.engine.close_turn(&root).is_none());
}

#[test]
fn old_records_go_in_the_background_and_the_chain_verifies() {
    let mut host = host_with(json!({ "auditMaxDays": 30 }));
    for day in [0, 5, 20] {
        host.machine.now.set(day * DAY_MS);
        host.play(ROUTINE, Answer::Rejected);
    }
    host.machine.now.set(40 * DAY_MS);
    host.engine.tend_audit();

    let deadline = Instant::now() + Duration::from_secs(30);
    while host.records().len() != 2 && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(host.decisions(), ["allowed by rule", "pruned by rule"]);
    assert!(Store::at(&host.home.path().join(".dsh")).verify(None).unwrap().is_sound());
}
