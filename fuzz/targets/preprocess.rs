#![no_main]

lanewright_fuzz::text_fuzzer!(lanewright_fuzz::preprocess);
