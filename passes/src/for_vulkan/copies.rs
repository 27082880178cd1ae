//! A shader cannot copy or fill memory of any size, so each such call becomes loads and stores.
//!
//! ```text
//! call void @llvm.memcpy(ptr align 4 %to, ptr align 4 %from, i64 16)   =>   %words = load <4 x i32>, ptr %from
//!                                                                           store <4 x i32> %words, ptr %to
//! ```
//!
//! A long copy is a loop over words, and then one over the last bytes.

use spivot_common::Result;
use spivot_llvm::analysis::Effect;
use spivot_llvm::builder::{Builder, MemoryAccess};
use spivot_llvm::ir::{Attr, Flags, Function, InstId, IntOp, Module, TypeId, Value};

use super::settings::Settings;
use crate::edit::{Emitter, change_calls};
use crate::manager::Unit;

/// Constant offsets let a driver keep private memory in registers, so a copy up to this size is no loop.
const MOST_UNROLLED: u64 = 256;

/// The writer has turned each `llvm.memmove` into a loop already.
fn is_copy(module: &Module, function: &Function) -> bool {
    matches!(Effect::of(&module.types, function), Some(Effect::Copies | Effect::Fills))
        && !function.name.starts_with(b"llvm.memmove")
}

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    change_calls(unit, is_copy, replace)
}

fn replace(b: &Builder, id: InstId) -> Result<()> {
    let instruction = b.instruction_at(id);
    let call = instruction.as_call().expect("only a call has a callee");
    let e = Emitter::new(b, (), call.arguments.to_vec(), TypeId::VOID);
    let alignment = |side| b.module().attributes[call.attributes].parameter(side).number(Attr::Align).unwrap_or(1);
    let is_volatile = e.known(3) != Some(0) || instruction.flags.contains(Flags::VOLATILE);
    let copy = Copy { e: &e, alignments: [0, 1].map(|side| alignment(side).min(16)), is_volatile };
    if let Some(size) = b.integer_of(e.argument(2)).filter(|&size| size <= MOST_UNROLLED) {
        b.move_before(id);
        for (start, lane, count) in [(0, TypeId::I32, size / 4), (size & !3, TypeId::I8, size % 4)] {
            if count != 0 {
                let offset = e.constant(TypeId::I64, start);
                copy.piece(e.vector_type(lane, count as u32), offset, 1 << (start | 16).trailing_zeros());
            }
        }
    } else {
        let rest = b.split_before(id)?;
        let size = e.resize(e.argument(2), TypeId::I64);
        let (zero, words_end) = (e.constant(TypeId::I64, 0), e.op_with(IntOp::And, size, !3));
        for (start, end, ty, step) in [(zero, words_end, TypeId::I32, 4), (words_end, size, TypeId::I8, 1)] {
            if step == 4 || b.integer_of(e.argument(2)).is_none_or(|size| size % 4 != 0) {
                e.fold([start, end, e.constant(TypeId::I64, step)], e.nothing(), |offset, nothing| {
                    copy.piece(ty, offset, step);
                    nothing
                });
            }
        }
        b.branch(rest)?;
    }
    b.erase(id);
    e.finish()
}

struct Copy<'c> {
    e: &'c Emitter<'c>,
    /// The alignments of the destination and of the source.
    alignments: [u64; 2],
    is_volatile: bool,
}

impl Copy<'_> {
    /// The offset is a multiple of `grain`.
    fn piece(&self, ty: TypeId, offset: Value, grain: u64) {
        let (e, source) = (self.e, self.e.argument(1));
        let access =
            |side: usize| MemoryAccess { align: self.alignments[side].min(grain) as u32, volatile: self.is_volatile };
        let value = if e.ty(source) == TypeId::I8 {
            let lane = e.op_with(IntOp::Mul, e.resize(source, e.scalar(ty)), 0x0101_0101);
            e.gather(ty, |_| lane)
        } else {
            e.built(e.b.load(ty, e.element(TypeId::I8, source, offset), access(1)))
        };
        e.built(e.b.store(value, e.element(TypeId::I8, e.argument(0), offset), access(0)));
    }
}
