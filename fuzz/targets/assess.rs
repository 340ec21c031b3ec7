#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|input: &[u8]| -> Corpus {
    if warrant_fuzz::is_quick(warrant_fuzz::assess::check, input) { Corpus::Keep } else { Corpus::Reject }
});
