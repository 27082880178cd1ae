//! Constants that are made of others.

use spivot_common::spirv::binary::Instruction;
use spivot_common::spirv::{InstructionClass, Op};
use spivot_common::{Error, Result};

use crate::builtins;
use crate::function::FunctionReader;
use crate::module::{Callee, declare};

impl<'a> FunctionReader<'_, 'a> {
    /// Translates a constant as the ordinary instruction that computes it. Outside a function, the builder folds that.
    pub fn compute_constant(&mut self, inst: &Instruction<'a>) -> Result<()> {
        if let (Some(number), Some(default)) = (self.module.open_spec_id(inst.id), self.module.simple_constant(inst)?) {
            let b = self.builder;
            let arguments = [b.const_i32(number), default];
            let callee =
                declare(&mut self.module, Callee::pure("__spirv_SpecConstant".into(), b.type_of(default)), &arguments)?;
            return self.define_alias(inst, b.call(callee, &arguments)?);
        }
        let op = match inst.op {
            Op::SpecConstantOp => return self.translate_operation(&operation_of(inst)?),
            Op::ConstantComposite | Op::SpecConstantComposite => Op::CompositeConstruct,
            op if is_replication(op) => Op::CompositeConstructReplicateEXT,
            Op::Variable | Op::UntypedVariableKHR if self.module.constant_handle(inst).is_some() => {
                return Err(Error::unsupported("a variable that holds a literal sampler can only be loaded"));
            }
            Op::Variable | Op::UntypedVariableKHR => return builtins::instruction(self, inst),
            op => op,
        };
        self.translate_operation(&Instruction { op, ..*inst })
    }
}

pub fn is_replication(op: Op) -> bool {
    matches!(op, Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT)
}

/// The instruction inside an `OpSpecConstantOp`.
pub fn operation_of<'a>(inst: &Instruction<'a>) -> Result<Instruction<'a>> {
    const CLASSES: [InstructionClass; 5] = {
        use InstructionClass::*;
        [Conversion, Arithmetic, Bit, RelationalAndLogical, Composite]
    };
    const CHAINS: [Op; 9] = [
        Op::AccessChain,
        Op::InBoundsAccessChain,
        Op::PtrAccessChain,
        Op::InBoundsPtrAccessChain,
        Op::UntypedAccessChainKHR,
        Op::UntypedInBoundsAccessChainKHR,
        Op::UntypedPtrAccessChainKHR,
        Op::UntypedInBoundsPtrAccessChainKHR,
        Op::CooperativeMatrixLengthKHR,
    ];
    let ([code], operands) = inst.split()?;
    let op = u16::try_from(code).ok().map(Op).filter(|op| {
        CHAINS.contains(op)
            || matches!(*op, Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff)
            || matches!(*op, Op::PtrCastToCrossWorkgroupALTERA | Op::CrossWorkgroupCastToPtrALTERA)
            || op.info().is_some_and(|info| info.has_type && CLASSES.contains(&info.class))
    });
    let op = op.ok_or_else(|| Error::invalid(format!("opcode {code} cannot compute a constant")))?;
    Ok(Instruction { op, operands, ..*inst })
}
