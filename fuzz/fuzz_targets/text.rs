#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|text: &[u8]| {
    spivot_fuzz::check_program(&[text]);
    spivot_fuzz::check_remangling(text);
});

// Most changes of bytes end in a syntax error, so every second change moves whole tokens instead.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let damaged = spivot_fuzz::damage_tokens(&data[..size], &mut random);
    if damaged.len() > max_size || random.bool() {
        return fuzzer_mutate(data, size, max_size);
    }
    data[..damaged.len()].copy_from_slice(&damaged);
    damaged.len()
});
