//! A quick, fixed set of the differential tester's programs.

use clap::Parser;
use libtest_mimic::{Failed, Trial};

const SETS: [(&str, &str); 9] = [
    ("whole_program", "--seed 3000 --programs 50 --split spivot"),
    ("written_apart", "--seed 4000 --programs 20 --split spirv-link"),
    ("environment", "--seed 5000 --programs 30 -- --env=opencl1.2 --features=+cl_khr_fp16,+cl_khr_int64_base_atomics"),
    ("plain", "--seed 0 --programs 100"),
    ("reoptimised", "--seed 500 --programs 50 --reoptimise"),
    ("optimised", "--seed 1000 --programs 100 --optimise"),
    ("vulkan", "--seed 6000 --programs 50 --batch 10 --runtime lavapipe -- --env=vulkan1.3"),
    ("vulkan_optimised", "--seed 7000 --programs 50 --batch 10 --runtime lavapipe --optimise -- --env=vulkan1.3"),
    // Constructors need more than SPIR-V 1.0.
    ("old_version", "--seed 2000 --programs 50 -- --spirv-max-version=1.1"),
];

fn check(flags: &str) -> Result<(), Failed> {
    let translator = ["--translator", env!("CARGO_BIN_EXE_spivot"), "--translator", "llvm-spirv"];
    let words = ["differential"].into_iter().chain(translator).chain(flags.split(' '));
    let passed = spivot_differential::run(&spivot_differential::Arguments::try_parse_from(words)?)?;
    if passed { Ok(()) } else { Err("some programs compute wrong words; the lines above name them".into()) }
}

fn main() {
    spivot_testing::opencl::serve_if_child();
    let trials = SETS.map(|(name, flags)| Trial::test(name, move || check(flags)));
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials.into()).exit();
}
