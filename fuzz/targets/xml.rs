//! The XML reader and writer.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| dpe_bdt_fuzz::rewraps(bytes, dpe_bdt::Target::Dpe));
