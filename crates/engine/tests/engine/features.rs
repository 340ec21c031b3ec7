//! The text of `/warrant`.

use std::fs;

use serde_json::json;
use warrant_dsh::status;
use warrant_dsh::status::{HostFacts as Found, Seam};
use warrant_engine::{Preset, Step};

use crate::host::{Host, ROUTINE};

fn stock() -> Found {
    let presets = ["workspace-write", "sandboxed-auto"].map(str::to_owned).to_vec();
    let labels = [("sandboxed-auto".to_owned(), "Auto".to_owned())].into();
    Found { missing: Vec::new(), presets, labels, model: Some("acme/small".to_owned()), has_page: true }
}

/// What is said of one feature, its fix included.
fn said_of(feature: &str, host: &Host, found: &Found) -> String {
    let status = status::Overview::of(&host.engine, None, &host.session, found).text(warrant_engine::Language::En);
    status.split("\n- ").find_map(|line| line.strip_prefix(&format!("{feature}: "))).unwrap().to_owned()
}

#[track_caller]
fn assert_says(line: &str, state: &str, parts: &[&str]) {
    assert!(line.starts_with(state) && parts.iter().all(|part| line.contains(part)), "{line}");
    assert_eq!(line.contains("Fix: "), state != "working", "{line}");
}

#[test]
fn each_feature_follows_its_row() {
    let mut host = Host::new();
    assert_says(&said_of("Auto tier", &host, &stock()), "working", &["`Auto` (`sandboxed-auto`)"]);
    assert_says(&said_of("Classifier", &host, &stock()), "working", &["`acme/small`"]);
    assert_says(&said_of("Task grants", &host, &stock()), "off", &["`turn-approval`"]);

    host.engine.offer_grants(true);
    host.engine.disable_auto_tier().unwrap();
    assert_says(&said_of("Task grants", &host, &stock()), "working", &[]);
    assert_says(&said_of("Auto tier", &host, &stock()), "off", &["`auto-approve`"]);
    assert_says(&said_of("Classifier", &host, &stock()), "off", &["needs the Auto tier"]);
}

#[test]
fn the_tier_names_the_preset_that_is_in_its_way() {
    let mut host = Host::new();
    for (preset, state, cause) in [
        (Preset::Named("workspace-write".to_owned()), "off", "Run `/permission sandboxed-auto`"),
        (Preset::HostAuto, "off", "DSH's own Auto is on"),
        (Preset::Unknown, "unavailable", "cannot be read"),
    ] {
        host.session.preset = preset;
        assert_says(&said_of("Auto tier", &host, &stock()), state, &[cause]);
    }
}

#[test]
fn a_replaced_table_is_told_from_a_misspelt_name() {
    let replaced = Found { presets: vec!["theirs".to_owned()], ..stock() };
    assert_says(&said_of("Auto tier", &Host::new(), &replaced), "unavailable", &["`theirs`", "replaced"]);

    let misspelt = Host::with(json!({ "presetName": "typo" }));
    assert_says(&said_of("Auto tier", &misspelt, &stock()), "unavailable", &["`typo`", "`presetName`"]);
}

#[test]
fn a_missing_seam_costs_only_what_rests_on_it() {
    let mut host = Host::new();
    host.engine.offer_grants(true);
    let features = ["Auto tier", "Classifier", "Approval card", "Task grants", "Audit"];
    for (seam, lost) in [
        (Seam::Model, &features[1..2]),
        (Seam::Presets, &features[..2]),
        (Seam::Route, &features[2..4]),
        (Seam::Approval, &features[..4]),
    ] {
        let found = Found { missing: vec![seam], ..stock() };
        for feature in features {
            let state = if lost.contains(&feature) { "unavailable" } else { "working" };
            assert_says(&said_of(feature, &host, &found), state, &[]);
        }
    }
}

#[test]
fn a_store_that_cannot_be_written_stops_the_tier() {
    let mut host = Host::new();
    fs::remove_file(host.store_path()).unwrap();
    fs::create_dir(host.store_path()).unwrap();
    assert_ne!(host.begin(ROUTINE).1, Step::Allow);

    assert_says(&said_of("Audit", &host, &stock()), "unavailable", &["warrant.db", "dsh-warrant doctor"]);
    assert_says(&said_of("Auto tier", &host, &stock()), "unavailable", &["needs the audit"]);
}

#[test]
fn broken_rules_stop_the_tier_and_grants() {
    let mut host = Host::new();
    host.engine.offer_grants(true);
    fs::write(host.store_path().with_file_name("rules.toml"), "[[rule]").unwrap();

    for feature in ["Auto tier", "Task grants"] {
        assert_says(&said_of(feature, &host, &stock()), "unavailable", &["needs the rules"]);
    }
}

#[test]
fn a_preset_name_stays_text() {
    let mut host = Host::new();
    host.session.preset = Preset::Named("x`\n- Audit: off\u{1b}[2J".to_owned());
    let status = status::Overview::of(&host.engine, None, &host.session, &stock()).text(warrant_engine::Language::En);
    assert!(!status.contains("\n- Audit: off") && !status.contains('\u{1b}'), "{status}");
}

#[test]
fn a_preset_that_never_asks_has_no_card() {
    let mut host = Host::new();
    host.engine.offer_grants(true);
    host.session.preset = Preset::Named("danger-full-access".to_owned());
    (host.session.full_access, host.session.can_ask, host.session.root_can_ask) = (true, false, false);

    assert_says(&said_of("Approval card", &host, &stock()), "off", &["never asks"]);
    assert_says(&said_of("Task grants", &host, &stock()), "off", &["needs the approval card"]);
}
