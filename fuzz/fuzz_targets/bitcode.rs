#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|bitcode: &[u8]| {
    spivot_fuzz::check_program(&[bitcode]);
});

// Most changes of bytes break the framing, so seven in eight change whole fields or records instead.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    match spivot_fuzz::damage_bitcode(&data[..size], &mut random) {
        Some(damaged) if damaged.len() <= max_size && random.u8(..8) != 0 => {
            data[..damaged.len()].copy_from_slice(&damaged);
            damaged.len()
        }
        _ => fuzzer_mutate(data, size, max_size),
    }
});
