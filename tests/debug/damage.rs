//! A damaged debug instruction costs debug information, and never the module.

use spivot::ReadOptions;
use spivot_common::spirv::Op;
use spivot_common::spirv::binary::Binary;
use spivot_testing::llvm;

use crate::{FORMATS, Folder, case};

const MUTANTS: usize = 250;

/// The positions of the instruction numbers and operands of all extended instructions and lines, and the ids that
/// make plausible operands.
fn targets(module: &[u8]) -> (Vec<usize>, Vec<u32>) {
    let binary = Binary::parse(module).unwrap();
    let (mut positions, mut ids) = (Vec::new(), Vec::new());
    for instruction in binary.instructions() {
        let start = instruction.offset as usize;
        match instruction.op {
            Op::ExtInst => {
                positions.extend(start + 4..start + 3 + instruction.operands.len());
                ids.extend([instruction.id; 4]);
            }
            Op::Line => positions.extend(start + 1..start + 4),
            _ => ids.push(instruction.id),
        }
    }
    (positions, ids)
}

#[test]
fn any_operand_may_be_anything() {
    let folder = Folder::new();
    let mut modules = Vec::new();
    for (name, level) in [("classes.clcpp", "-O0"), ("types.cl", "-O2"), ("lines-and-inlining.cl", "-O2")] {
        let ir = folder.compile("clang-22", &case(name), level);
        modules.extend(FORMATS.map(|format| folder.write(&ir, format)));
    }
    let source = folder.save("peer.clcpp", include_bytes!("peer.clcpp"));
    modules.extend(["ocl-100", "nonsemantic-shader-200"].map(|format| folder.write_with_peer(&source, "-O0", format)));
    let source = folder.save("peer.ll", include_bytes!("peer.ll"));
    modules.push(folder.write_with_peer(&source, "", "nonsemantic-shader-200"));

    let mut random = fastrand::Rng::with_seed(5);
    for (index, module) in modules.iter().enumerate() {
        let (positions, ids) = targets(module);
        for mutant in 0..MUTANTS {
            let mut damaged = module.clone();
            for _ in 0..random.usize(1..12) {
                let word = [ids[random.usize(..ids.len())], random.u32(..40), random.u32(..)]
                    [random.usize(..8).saturating_sub(5)];
                damaged[4 * positions[random.usize(..positions.len())]..][..4].copy_from_slice(&word.to_le_bytes());
            }
            let what = format!("mutant {mutant} of module {index}");
            let ir = spivot::read(&damaged, &ReadOptions::new()).unwrap_or_else(|error| panic!("{what}: {error}"));
            if let Err(report) = llvm::Module::parse(ir.bytes()).unwrap().verify() {
                panic!("{what}: {report}");
            }
            // What passes the verifier must also give a valid module.
            if mutant % 16 == 0 {
                folder.write(ir.bytes(), FORMATS[mutant % 3]);
            }
        }
    }
}
