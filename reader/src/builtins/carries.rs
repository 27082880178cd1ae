//! Arithmetic with a result of twice the width. OpenCL C has no function for it, but LLVM can say it.

use spivot_common::Result;
use spivot_common::registry::{Instruction, Match, Signature};
use spivot_common::spirv::{ClOp, Op};
use spivot_llvm::ir::{Cast, IntOp, IntPredicate, Value};

use super::Site;
use crate::module::declare;

impl<'a> Site<'_, '_, 'a> {
    pub(super) fn carry(&mut self) -> Result<Value> {
        let (b, left, right) = (self.reader.builder, self.values[0], self.values[1]);
        let below = |left, right| b.cast(Cast::ZExt, b.binary(IntPredicate::Ult, left, right)?, b.type_of(left));
        let (low, high) = match self.inst.op {
            Op::IAddCarry => b.binary(IntOp::Add, left, right).and_then(|sum| Ok((sum, below(sum, left)?)))?,
            Op::ISubBorrow => (b.binary(IntOp::Sub, left, right)?, below(left, right)?),
            op => {
                let high = Instruction::Std(if op == Op::UMulExtended { ClOp::u_mul_hi } else { ClOp::s_mul_hi });
                let shape = self.infos[0].shape;
                let Some(found) = Match::for_opencl(high, Signature { result: shape, ..self.signature() }, false)
                else {
                    return self.planned();
                };
                let callee = self.opencl_callee(&found, &[shape; 2], shape)?;
                let function = declare(&mut self.reader.module, callee, &self.values)?;
                (b.binary(IntOp::Mul, left, right)?, b.call(function, &self.values)?)
            }
        };
        Ok(b.insert_value(b.insert_value(b.poison(self.result_type()?)?, low, &[0])?, high, &[1])?)
    }
}
