#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};

/// An input is two bitcode files, one after the other.
fn halves(data: &[u8]) -> Option<[&[u8]; 2]> {
    let second = data.chunks(4).skip(1).position(|word| word == b"BC\xC0\xDE")?;
    Some(data.split_at(4 * (second + 1)).into())
}

fuzz_target!(|data: &[u8]| {
    if let Some(files) = halves(data) {
        spivot_fuzz::check_program(&files);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let Some(mut files) = halves(&data[..size]).map(|files| files.map(<[u8]>::to_vec)) else { return size };
    let chosen = &mut files[random.usize(..2)];
    if let Some(damaged) = spivot_fuzz::damage_bitcode(chosen, &mut random) {
        *chosen = damaged;
    }
    let joined = files.concat();
    if joined.len() > max_size {
        return size;
    }
    data[..joined.len()].copy_from_slice(&joined);
    joined.len()
});
