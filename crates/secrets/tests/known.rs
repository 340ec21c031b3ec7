//! The search for known values.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use warrant_secrets::{Known, Secret};

fn secret(file: &str, name: &str, value: &str) -> Secret {
    Secret { file: file.to_owned(), name: name.to_owned(), value: value.to_owned() }
}

#[test]
fn a_value_becomes_a_marker_that_names_it() {
    let known = Known::new([
        secret(".env", "A", "pässwörd-1"),
        secret(".env", "B", "pässwörd-1-and-more"),
        secret(".env", "C", "short"),
    ]);
    assert_eq!(known.mask("密pässwörd-1, pässwörd-1-and-more, short"), "密[secret:A], [secret:B], short");
    assert_eq!(known.marker_in("[secret:other] x=[secret:B]").as_deref(), Some("[secret:B]"));
    assert_eq!(known.marker_in("[secret:C]"), None);
}

#[test]
fn a_value_is_shown_if_any_of_its_files_is() {
    let known =
        Known::new([secret("a", "A", "shared-value"), secret("b", "B", "shared-value"), secret("a", "C", "only-in-a")]);
    assert_eq!(known.mask_unless("shared-value only-in-a", |file| file == "b"), "shared-value [secret:C]");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// With two letters, values repeat and overlap.
    #[test]
    fn it_finds_what_a_plain_search_does(values in prop::collection::btree_set("[ab]{8,11}", 1..40), text in "[ab]{0,200}") {
        let known = Known::new(values.iter().map(|value| secret("", "X", value)));
        let mut found: Vec<_> = known.find(text.as_bytes()).into_iter().map(|(range, it)| (range.start, &it.value)).collect();
        found.sort();
        let starts = (0..text.len()).flat_map(|at| values.iter().map(move |value| (at, value)));
        prop_assert_eq!(found, starts.filter(|(at, value)| text.split_at(*at).1.starts_with(*value)).collect::<Vec<_>>());
        let masked = known.mask(&text);
        prop_assert!(!values.iter().any(|value| masked.contains(value)));
    }
}
