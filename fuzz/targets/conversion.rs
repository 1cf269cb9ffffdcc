//! Whole conversion, in both directions.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| dpe_bdt_fuzz::converts(bytes));
