#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| warrant_fuzz::rules::check(input));
