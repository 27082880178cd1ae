//! SPIR-V wants each `OpSampledImage` in the block of the image instruction that uses it, and nothing else to use it.
//! The optimiser hoists such calls out of loops, and unoptimised code stores their results.

use spivot_common::spirv::{InstructionClass, Op};
use spivot_common::{Error, Result};

use crate::code::{Code, Id, Operand, Operands, Type, pseudo};

fn is_sampled_image(code: &Code, id: Id) -> bool {
    matches!(code.types[code.ty(id)], Type::Other(Op::TypeSampledImage, _))
}

/// Repeats the instruction just before each use, and hands a copy to any use that is not an image's.
pub(super) fn place(code: &mut Code, body: &mut Vec<Id>) -> Result<()> {
    for id in std::mem::replace(body, Vec::with_capacity(body.len() + body.len() / 8)) {
        let op = code[id].op;
        if op != Op::Phi && !code.uses(id).any(|used| code[used].op == Op::SampledImage) {
            body.push(id);
            continue;
        }
        if op == Op::Phi && is_sampled_image(code, id) {
            return Err(Error::unsupported("SPIR-V cannot choose between sampled images")
                .with_help("choose the image and the sampler, and combine them after that"));
        }
        for position in 0..if op == pseudo::DEBUG_RECORD { 0 } else { code.operands(id).len() } {
            let Operand::Id(mut used) = code.operands(id)[position] else { continue };
            if code[used].op != Op::SampledImage {
                continue;
            }
            let ty = code.ty(used);
            code.place = code[id].place;
            code.glue(used);
            used = code.create(Op::SampledImage, ty, &Operands::from_slice(code.operands(used)));
            body.push(used);
            if op.info().is_none_or(|info| info.class != InstructionClass::Image) {
                used = code.create(Op::CopyObject, ty, &[used.into()]);
                body.push(used);
            }
            code.operands_mut(id)[position] = used.into();
        }
        body.push(id);
    }
    Ok(())
}
