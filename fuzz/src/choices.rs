//! The options that an input is tried with. They follow from the input's bytes, so a fault can be repeated.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use spivot::{Builtins, DebugInfo, Mangling, ReadOptions, Result, WriteOptions};

/// Rules out the drafts that an ordinary module can reach, since spirv-val does not know them.
const WITHOUT_DRAFTS: &str = "-SPV_INTEL_sigmoid,-SPV_INTEL_bfloat16_arithmetic";
const ENVIRONMENTS: [&str; 4] = ["opencl1.2", "opencl2.0", "opencl2.2", "opencl3.0"];
const TARGETS: [&str; 3] = ["nvptx64-nvidia-nvcl", "nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa"];
const SPACE_MAPS: [&str; 4] = ["0:5,4:0", "1:7", "4:0,1:0,2:0,3:0", "0:1,1:2,2:3,3:4,4:0"];

fn random_for(input: &(impl Hash + ?Sized)) -> Rng {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    Rng::with_seed(hasher.finish())
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn read_options(module: &[u8]) -> Result<ReadOptions> {
    let random = &mut random_for(module);
    let mut options = ReadOptions::new()
        .function_pointer_address_space(random.bool())
        .kernel_argument_names(random.bool())
        .kernel_argument_type_strings(random.bool())
        .handles_as_pointers(random.u8(..4) == 0)
        .llvm(pick(random, &[15, 16, 17, 18, 19, 20, 21, 22, 22, 22]))?;
    if random.u8(..8) == 0 {
        options = options.kernel("test");
    }
    match random.u8(..4) {
        0 => return options.target(pick(random, &TARGETS)),
        1 => options = options.address_space_map(pick(random, &SPACE_MAPS))?,
        _ => {}
    }
    Ok(options
        .builtins(pick(random, &[Builtins::Spirv, Builtins::OpenCl20, Builtins::OpenCl12]))
        .mangling(pick(random, &[Mangling::Spir, Mangling::Named, Mangling::None]))
        .builtin_globals(random.bool()))
}

pub fn write_options(inputs: &[&[u8]]) -> Result<WriteOptions> {
    let random = &mut random_for(inputs);
    let mut options = WriteOptions::new()
        .extensions(pick(random, &["", "+all", "+all,+SPV_KHR_untyped_pointers"]))?
        .extensions(WITHOUT_DRAFTS)?
        .debug_info(pick(random, &[DebugInfo::OpenCl100, DebugInfo::NonSemanticShader100]))
        .preserve_auxdata(random.u8(..5) == 0);
    if random.u8(..3) == 0 {
        options = options.environment(pick(random, &ENVIRONMENTS))?;
    }
    Ok(match random.u8(..8) {
        0 => options.kernel("test"),
        1 => options.whole_program(true),
        _ => options,
    })
}
