//! Instructions in functions. Those that LLVM has no instruction or intrinsic for go to `builtins`.

mod arithmetic;
mod calls;
mod composites;
mod constants;
mod control;
mod conversions;
mod loops;
mod matrices;
mod memory;
mod vendors;

use std::ops::Range;

use spivot_common::spirv::Op;
use spivot_common::spirv::binary::Instruction;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{TypeId, Value};

pub use self::constants::{is_replication, operation_of};
use crate::builtins;
use crate::function::FunctionReader;
use crate::layout::is_terminator;
use crate::module::{ExtendedSet, ModuleReader, Slot, TypeKind, not_a};

/// A reader for the function whose results have these slots.
pub fn reader<'m, 'a>(module: ModuleReader<'m, 'a>, slots: Range<u32>) -> FunctionReader<'m, 'a> {
    FunctionReader::new(module, slots, |reader, inst| reader.compute_constant(inst))
}

impl<'a> FunctionReader<'_, 'a> {
    /// Any but a debug instruction.
    #[inline(always)]
    pub fn translate_instruction(&mut self, inst: &Instruction<'a>) -> Result<()> {
        // A value of the function is not lazy, so no builtin claims an instruction that works on one.
        match (inst.op, inst.operands) {
            (Op::Load, &[pointer, ..]) if let Some(address) = self.near_value(pointer) => self.load_at(inst, address),
            (Op::Store, _) => self.store(inst),
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, &[base, _])
            | (Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR, &[_, base, _])
                if let Some(address) = self.near_value(base)
                    && !self.module.state.types.has_matrices =>
            {
                self.step(inst, address)
            }
            _ if builtins::intercept(self, inst)? => Ok(()),
            _ => self.translate_rarer(inst),
        }
    }

    #[inline(never)]
    fn translate_rarer(&mut self, inst: &Instruction<'a>) -> Result<()> {
        match inst.op {
            Op::Load => self.load(inst),
            Op::Variable | Op::UntypedVariableKHR => self.local_variable(inst),
            Op::VariableLengthArrayINTEL | Op::UntypedVariableLengthArrayINTEL => self.variable_length_array(inst),
            Op::CopyMemory | Op::CopyMemorySized => self.copy_memory(inst),
            Op::LifetimeStart => self.lifetime(inst, "llvm.lifetime.start"),
            Op::LifetimeStop => self.lifetime(inst, "llvm.lifetime.end"),
            Op::MaskedGatherINTEL | Op::MaskedScatterINTEL => self.masked_access(inst),
            Op::SaveMemoryINTEL => self.intrinsic::<0>(inst, "llvm.stacksave"),
            Op::RestoreMemoryINTEL => self.intrinsic::<1>(inst, "llvm.stackrestore"),
            Op::AssumeTrueKHR => self.intrinsic::<1>(inst, "llvm.assume"),
            Op::ExpectKHR => self.intrinsic::<2>(inst, "llvm.expect"),
            Op::ArithmeticFenceEXT => self.intrinsic::<1>(inst, "llvm.arithmetic.fence"),
            Op::FunctionCall => self.call_function(inst),
            Op::FunctionPointerCallINTEL => self.call_pointer(inst),
            Op::AsmCallINTEL => self.call_assembly(inst),
            Op::Phi => self.phi(inst),
            Op::LoopMerge | Op::LoopControlINTEL => self.loop_control(inst),
            op if is_terminator(op) => self.terminate(inst),
            Op::Undef => self.define_alias(inst, self.builder.undef(self.module.llvm_type(inst.ty)?)?),
            Op::PoisonKHR => self.define_alias(inst, self.builder.poison(self.module.llvm_type(inst.ty)?)?),
            Op::Nop | Op::SelectionMerge | Op::CompositeConstructContinuedINTEL => Ok(()),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self.extended_instruction(inst),
            _ => self.translate_operation(inst),
        }
    }

    /// An instruction that may also stand in a constant.
    #[inline]
    pub fn translate_operation(&mut self, inst: &Instruction<'a>) -> Result<()> {
        if self.module.state.types.has_matrices && self.works_on_matrix(inst) {
            return self.call_builtin(inst);
        }
        let b = self.builder;
        if let Some(op) = crate::function::binary_op(inst.op) {
            return self.binary(inst, op);
        }
        let value = match inst.op {
            Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR => return self.access_chain(inst),
            Op::Bitcast
            | Op::UConvert
            | Op::SConvert
            | Op::FConvert
            | Op::ConvertFToU
            | Op::ConvertFToS
            | Op::ConvertUToF
            | Op::ConvertSToF
            | Op::ConvertPtrToU
            | Op::ConvertUToPtr
            | Op::PtrCastToGeneric
            | Op::GenericCastToPtr
            | Op::PtrCastToCrossWorkgroupALTERA
            | Op::CrossWorkgroupCastToPtrALTERA
            | Op::CopyObject => return self.convert(inst),
            Op::CopyLogical => return self.copy_logical(inst),
            Op::Select => self.operands(inst).and_then(|[condition, yes, no]| Ok(b.select(condition, yes, no)?))?,
            Op::FNegate => b.fneg(self.operands::<1>(inst)?[0])?,
            Op::FreezeKHR => b.freeze(self.operands::<1>(inst)?[0])?,
            Op::SNegate | Op::Not | Op::LogicalNot => self.negate(inst)?,
            Op::SMod => self.signed_modulo(inst)?,
            Op::FMod => self.float_modulo(inst)?,
            Op::VectorTimesScalar => self.vector_times_scalar(inst)?,
            Op::MatrixTimesScalar
            | Op::VectorTimesMatrix
            | Op::MatrixTimesVector
            | Op::MatrixTimesMatrix
            | Op::OuterProduct
            | Op::Transpose => self.matrix_operation(inst)?,
            Op::BitCount => self.bit_count(inst)?,
            Op::BitReverse => return self.intrinsic::<1>(inst, "llvm.bitreverse"),
            Op::PtrDiff => self.pointer_difference(inst)?,
            Op::SizeOf => self.size_of_pointee(inst)?,
            Op::CompositeExtract => self.extract(inst)?,
            Op::CompositeInsert => self.insert(inst)?,
            Op::CompositeConstruct | Op::CompositeConstructReplicateEXT => self.construct(inst)?,
            Op::VectorShuffle => self.shuffle(inst)?,
            Op::VectorExtractDynamic => {
                self.operands(inst).and_then(|[vector, at]| Ok(b.extract_element(vector, at)?))?
            }
            Op::VectorInsertDynamic => {
                let [vector, element, index] = self.operands(inst)?;
                b.insert_element(vector, element, index)?
            }
            _ => return self.call_builtin(inst),
        };
        self.define(inst, value)
    }

    pub fn call_builtin(&mut self, inst: &Instruction<'a>) -> Result<()> {
        if inst.op.info().is_none() {
            return Err(Error::unsupported("unknown instruction"));
        }
        if !self.body.is_open() {
            return Err(Error::unsupported("LLVM cannot compute this instruction outside a function"));
        }
        match inst.op {
            // These are read where they are used.
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => Ok(()),
            Op::FPGARegALTERA if vendors::fpga_register(self, inst)? => Ok(()),
            _ => builtins::instruction(self, inst),
        }
    }

    /// LLVM can move a cooperative matrix, but only a builtin can look into one.
    #[cold]
    fn works_on_matrix(&self, inst: &Instruction<'a>) -> bool {
        let ty = match inst.op {
            Op::Select | Op::CopyObject | Op::FreezeKHR => return false,
            Op::CompositeExtract | Op::VectorExtractDynamic => inst.operand(0).and_then(|id| self.module.type_of(id)),
            _ => self.module.ty(inst.ty),
        };
        ty.is_ok_and(|ty| matches!(ty.kind, TypeKind::CooperativeMatrix { .. }))
    }

    fn extended_instruction(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let set = inst.operand(0)?;
        match self.slot(set) {
            Slot::Set(ExtendedSet::OpenCl) => self.call_builtin(inst),
            Slot::Set(ExtendedSet::Unknown) => {
                let name = String::from_utf8_lossy(self.module.definition(set)?.string(0)?.0);
                Err(Error::unsupported(format!("the extended instruction set `{name}` is not one of OpenCL's")))
            }
            _ => Err(not_a(set, "set of extended instructions")),
        }
    }

    /// The values of an instruction that has exactly `N` operands.
    #[inline]
    pub fn operands<const N: usize>(&mut self, inst: &Instruction<'a>) -> Result<[Value; N]> {
        let mut values = [None; N];
        for (value, id) in values.iter_mut().zip(inst.exactly::<N>()?) {
            *value = Some(self.value(id)?);
        }
        Ok(values.map(|value| value.expect("each was set")))
    }

    /// An instruction whose `N` operands are the arguments of an intrinsic.
    fn intrinsic<const N: usize>(&mut self, inst: &Instruction<'a>, name: &'static str) -> Result<()> {
        let arguments = self.operands::<N>(inst)?;
        if inst.id == 0 {
            return self.module.call_intrinsic(name, TypeId::VOID, &arguments).map(drop);
        }
        let call = self.module.call_intrinsic(name, self.module.llvm_type(inst.ty)?, &arguments)?;
        self.define(inst, call)
    }
}
