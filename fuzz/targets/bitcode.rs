#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lanewright_fuzz::bitcode(bytes));
