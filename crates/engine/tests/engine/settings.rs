//! Config: what is refused, and what earns a notice.

use serde_json::{Value, json};
use warrant_dsh::enable_auto_tier;
use warrant_engine::{Answer, Preset, Settings};

use crate::host::{Host, ROUTINE, UNKNOWN};

#[test]
fn bad_config_names_the_key() {
    let cases = [
        (json!([]), "config"),
        (json!({ "routineRule": true }), "routineRule"),
        (json!({ "routineRules": "no" }), "routineRules"),
        (json!({ "model": " " }), "model"),
        (json!({ "timeoutMs": 0 }), "timeoutMs"),
        (json!({ "timeoutMs": 2_147_483_648u32 }), "timeoutMs"),
        (json!({ "sessionMemoryTtlMs": -1 }), "sessionMemoryTtlMs"),
        (json!({ "maxUserMessageChars": 1.5 }), "maxUserMessageChars"),
        (json!({ "relaxedRules": "a" }), "relaxedRules"),
        (json!({ "dangerPatterns": ["a", 1] }), "dangerPatterns[1]"),
    ];
    for (config, key) in cases {
        assert_eq!(Settings::parse(&config).unwrap_err().key, key);
    }
}

#[test]
fn bad_config_leaves_the_old_one_in_force() {
    let mut host = Host::with(json!({ "routineRules": false }));
    assert!(enable_auto_tier(&mut host.engine, &json!({ "extraDangerPatterns": ["("] }), &[]).is_err());
    assert_eq!(host.play(ROUTINE, Answer::Rejected), "classifier-approved");
}

#[test]
fn memory_can_be_turned_off() {
    let mut host = Host::with(json!({ "sessionMemory": false }));
    host.play(UNKNOWN, Answer::Rejected);
    assert_eq!(host.play(UNKNOWN, Answer::Rejected), "classifier-approved");
}

#[test]
fn the_preset_auto_means_ours_unless_the_table_defines_it() {
    let config = json!({ "presetName": "auto" });
    let mut host = Host::with(config.clone());
    assert!(host.engine.take_warnings()[0].contains("`sandboxed-auto` is used"));
    assert_eq!(host.play(ROUTINE, Answer::Rejected), "routine");

    enable_auto_tier(&mut host.engine, &config, &["auto".to_owned()]).unwrap();
    assert!(host.engine.take_warnings().is_empty());
    host.session.preset = Preset::Named("auto".to_owned());
    assert_eq!(host.play(ROUTINE, Answer::Rejected), "routine");
}

#[test]
fn keys_that_may_not_do_what_was_meant_earn_a_notice() {
    let notices = |config: Value| Host::with(config).engine.take_warnings().concat();

    assert!(notices(json!({ "dangerPatterns": [] })).contains("relaxedRules"));
    assert!(notices(json!({ "presetName": "typo" })).contains("no session is in the Auto tier"));
    assert_eq!(notices(json!({ "dangerPatterns": null, "provider": null })), "");
}
