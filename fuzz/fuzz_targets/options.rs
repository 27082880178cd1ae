#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    spivot_fuzz::check_options(text);
});
