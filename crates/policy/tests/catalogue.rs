//! Runs the examples in the catalogue.

use warrant_policy::Risk;

const KINDS: [(&str, Risk); 3] =
    [("routine", Risk::Routine), ("unknown", Risk::Unknown), ("dangerous", Risk::Dangerous)];

#[test]
fn every_entry_has_examples_and_each_gets_its_risk() {
    let mut faults = Vec::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/catalogue")).unwrap() {
        let file = file.unwrap();
        let mut entries: toml::Table = std::fs::read_to_string(file.path()).unwrap().parse().unwrap();
        let is_pwsh = entries.remove("dialect").is_some();
        entries.retain(|name, _| name != "flag-sets" && name != "registry");
        for (name, entry) in entries {
            let place = format!("{} [\"{name}\"]", file.file_name().display());
            if KINDS.iter().all(|(key, _)| entry.get(key).is_none()) {
                faults.push(format!("{place} has no examples"));
            }
            for (key, risk) in KINDS {
                let examples = entry.get(key).into_iter().flat_map(|list| list.as_array().unwrap());
                let misses =
                    examples.filter_map(|example| crate::support::miss(example.as_str().unwrap(), is_pwsh, &[risk]));
                faults.extend(misses.map(|miss| format!("{place}: {miss}")));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
