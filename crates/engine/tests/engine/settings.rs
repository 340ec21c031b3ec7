//! Config: what is refused, and what earns a notice.

use serde_json::{Value, json};
use warrant_dsh::enable_auto_tier;
use warrant_engine::task::{Enforce, GuardRules};
use warrant_engine::{Answer, Preset, Readiness, Row, Settings};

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
fn a_fault_is_worded_for_the_user_and_does_not_repeat_the_value() {
    let of_settings = |config: Value| Settings::parse(&config).unwrap_err().to_string();
    let of_guard = |config: Value| GuardRules::parse(&config, Enforce::Always).unwrap_err().to_string();

    assert_eq!(of_settings(json!({ "routineRules": "a, expected b" })), "routineRules: must be true or false");
    assert_eq!(of_settings(json!({ "relaxedRules": "secret" })), "relaxedRules: must be a list of strings");
    assert_eq!(of_settings(json!({ "relaxedRules": [null] })), "relaxedRules[0]: must be a string");
    assert_eq!(of_guard(json!({ "enforce": "secret" })), "enforce: must be `always` or `when-tasked`");
    assert_eq!(of_guard(json!({ "enforce": 7 })), "enforce: must be a string");
    assert_eq!(of_guard(json!({ "enforce:always": null })), "enforce:always: is not a known key");
}

#[test]
fn null_is_the_default() {
    let settings = Settings::parse(&json!({ "presetName": null, "checkSandboxed": null, "timeoutMs": null }));
    assert_eq!(format!("{:?}", settings.unwrap()), format!("{:?}", Settings::default()));
}

#[test]
fn a_row_that_is_on_and_not_loaded_holds_agents_and_keeps_its_config() {
    let mut host = Host::new();
    let mut follow = |loaded: &[Row], enabled: &[Row]| {
        let Readiness { tier, tasks } = host.engine.follow_rows(loaded, enabled).unwrap();
        (tier, tasks, host.play(ROUTINE, Answer::Rejected) == "routine")
    };

    assert_eq!(follow(&[], &[Row::AutoTier]), (false, true, true));
    for row in [Row::Authority, Row::Guard, Row::Approvals] {
        assert_eq!(follow(&[Row::AutoTier], &[Row::AutoTier, row]), (true, false, true));
        assert_eq!(follow(&[Row::AutoTier, row], &[Row::AutoTier, row]), (true, true, true));
    }
    assert_eq!(follow(&[], &[]), (true, true, false));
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
    assert!(host.warnings.take()[0].contains("`sandboxed-auto` is used"));
    assert_eq!(host.play(ROUTINE, Answer::Rejected), "routine");

    enable_auto_tier(&mut host.engine, &config, &["auto".to_owned()]).unwrap();
    assert!(host.warnings.take().is_empty());
    host.session.preset = Preset::Named("auto".to_owned());
    assert_eq!(host.play(ROUTINE, Answer::Rejected), "routine");
}

#[test]
fn keys_that_may_not_do_what_was_meant_earn_a_notice() {
    let notices = |config: Value| Host::with(config).warnings.take().concat();

    assert!(notices(json!({ "dangerPatterns": [] })).contains("relaxedRules"));
    assert!(notices(json!({ "presetName": "typo" })).contains("no session is in the Auto tier"));
    assert_eq!(notices(json!({ "dangerPatterns": null, "provider": null })), "");
}
