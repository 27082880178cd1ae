#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|module: &[u8]| {
    spivot_fuzz::check_module(module);
});

// Most changes of bytes break a module's framing, so three in four change whole words or instructions instead.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    match spivot_fuzz::damage_module(&data[..size], &mut random) {
        Some(damaged) if damaged.len() <= max_size && random.u8(..4) != 0 => {
            data[..damaged.len()].copy_from_slice(&damaged);
            damaged.len()
        }
        _ => fuzzer_mutate(data, size, max_size),
    }
});
