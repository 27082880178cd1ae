use spivot_common::llvm::inspect::{Opcode as Source, OperationRecord};
use spivot_common::{Error, Result, llvm};

use super::Lifter;
use crate::debug::Place;
use crate::ir::{self, Access, AtomicOp, Cast, Flags, FloatOp, Inexpressible, IntOp, Opcode, Ordering, Value};

const FIRST_INT_PREDICATE: u32 = 32;

/// In the order of LLVM's numbers, as are the next two.
const INT_PREDICATES: [ir::IntPredicate; 10] = {
    use ir::IntPredicate::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};

const ORDERINGS: [Ordering; 8] = {
    use Ordering::*;
    [NotAtomic, Relaxed, Relaxed, Acquire, Acquire, Release, AcquireRelease, SequentiallyConsistent]
};

#[rustfmt::skip]
const ATOMIC_OPS: [AtomicOp; 21] = {
    use AtomicOp::*;
    [
        Exchange, Add, Sub, And, Nand, Or, Xor, SMax, SMin, UMax, UMin, FAdd, FSub, FMax, FMin, FMaximum, FMinimum,
        IncrementWrap, DecrementWrap, SubConditional, SubSaturating,
    ]
};

impl<'c> Lifter<'_, 'c> {
    pub(super) fn function_body(&mut self, function: llvm::Value<'c>, lifted: &mut ir::Function) -> Result<()> {
        let mut body = std::mem::take(&mut self.body);
        function.list_body(&mut body);
        let blocks = || body.split(Option::is_none).filter(|block| !block.is_empty());

        // Clearing takes as long as the largest function so far was.
        if self.locals.capacity() > 16 * body.len() {
            self.locals = Default::default();
        }
        self.locals.clear();
        self.locals.reserve(body.len());
        self.locals.extend(function.function_parameters().zip((0..).map(Value::Parameter)));
        let mut count = 0;
        for block in blocks() {
            let start = count;
            self.locals.extend(block[0].map(|label| (label, Value::Block(lifted.blocks.len() as u32))));
            for &instruction in block[1..].iter().flatten() {
                self.locals.insert(instruction, Value::Instruction(count));
                count += 1;
            }
            lifted.blocks.push(start..count);
        }

        lifted.instructions.reserve_exact(count as usize);
        let mut operands = Vec::with_capacity(16);
        for (position, &source) in (0..).zip(blocks().flat_map(|block| block[1..].iter().flatten())) {
            let record = source.describe_operation(&mut operands);
            let mut instruction = self.operation(&record, &operands)?;
            if instruction.flags.has(Flags::HAS_METADATA) {
                let attachments = self.attachments(source);
                if attachments.is_empty() {
                    instruction.flags.0 &= !Flags::HAS_METADATA.0;
                }
                lifted.instruction_attachments.extend(attachments.into_iter().map(|one| (position, one)));
            }
            if instruction.flags.has(Flags::HAS_DEBUG_INFO) {
                self.needs_whole_module()?;
                instruction.place = self.lift_instruction_debug(source);
            }
            lifted.instructions.push(instruction);
        }
        self.body = body;
        Ok(())
    }

    /// A constant, or a value of the function that is being lifted.
    #[inline]
    pub fn value(&mut self, value: llvm::Value<'c>) -> Result<Value> {
        match self.locals.get(&value) {
            Some(&local) => Ok(local),
            None => self.constant(value).map(Value::Constant),
        }
    }

    /// A value of the function that is being lifted, or a global variable. Nothing is lifted for it.
    pub fn known_value(&self, value: llvm::Value<'c>) -> Option<Value> {
        let is_variable =
            |&id: &ir::ConstantId| matches!(self.module.constants[id].kind, ir::ConstantKind::Variable(_));
        let variable = || self.constants.get(&value).copied().filter(is_variable).map(Value::Constant);
        self.locals.get(&value).copied().or_else(variable)
    }

    #[inline]
    pub(super) fn operation(
        &mut self,
        record: &OperationRecord<'c>,
        operands: &[llvm::Value<'c>],
    ) -> Result<ir::Instruction> {
        // Lifting a constant expression adds operands of its own, so these are gathered first.
        let mut lifted = smallvec::SmallVec::<[Value; 8]>::new();
        for &operand in operands {
            lifted.push(self.value(operand)?);
        }
        let start = self.module.operands.len() as u32;
        self.module.operands.extend_from_slice(&lifted);
        self.module.operands.extend(record.indices.get().iter().map(|&index| Value::Index(index)));
        Ok(ir::Instruction {
            operands: start..self.module.operands.len() as u32,
            opcode: self.opcode(record)?,
            ty: self.ty(record.ty)?,
            flags: Flags(record.flags as u16),
            place: Place::NONE,
        })
    }

    fn opcode(&mut self, record: &OperationRecord<'c>) -> Result<Opcode> {
        use Source::*;
        let alignment_log2 = record.alignment_log2;
        let ordering = |number: u8| ORDERINGS[usize::from(number)];
        let access = || Access { alignment_log2, ordering: ordering(record.ordering), scope: record.scope };
        let second_type = record.second_type.unwrap_or(record.ty);
        Ok(match record.opcode {
            LLVMRet => Opcode::Return,
            LLVMBr => Opcode::Branch,
            LLVMSwitch => Opcode::Switch,
            LLVMUnreachable => Opcode::Unreachable,
            LLVMPHI => Opcode::Phi,
            LLVMCall => {
                Opcode::Call { signature: self.ty(second_type)?, attributes: self.attribute_list(record.attributes)? }
            }
            LLVMAdd => Opcode::Int(IntOp::Add),
            LLVMSub => Opcode::Int(IntOp::Sub),
            LLVMMul => Opcode::Int(IntOp::Mul),
            LLVMUDiv => Opcode::Int(IntOp::UDiv),
            LLVMSDiv => Opcode::Int(IntOp::SDiv),
            LLVMURem => Opcode::Int(IntOp::URem),
            LLVMSRem => Opcode::Int(IntOp::SRem),
            LLVMShl => Opcode::Int(IntOp::Shl),
            LLVMLShr => Opcode::Int(IntOp::LShr),
            LLVMAShr => Opcode::Int(IntOp::AShr),
            LLVMAnd => Opcode::Int(IntOp::And),
            LLVMOr => Opcode::Int(IntOp::Or),
            LLVMXor => Opcode::Int(IntOp::Xor),
            LLVMFAdd => Opcode::Float(FloatOp::Add),
            LLVMFSub => Opcode::Float(FloatOp::Sub),
            LLVMFMul => Opcode::Float(FloatOp::Mul),
            LLVMFDiv => Opcode::Float(FloatOp::Div),
            LLVMFRem => Opcode::Float(FloatOp::Rem),
            LLVMFNeg => Opcode::FloatNegate,
            LLVMICmp => Opcode::IntCompare(INT_PREDICATES[(record.detail - FIRST_INT_PREDICATE) as usize]),
            LLVMFCmp => Opcode::FloatCompare(ir::FloatPredicate(record.detail as u8)),
            LLVMTrunc | LLVMZExt => Opcode::Cast(Cast::Resize { signed: false }),
            LLVMSExt => Opcode::Cast(Cast::Resize { signed: true }),
            LLVMFPToUI => Opcode::Cast(Cast::FloatToInt { signed: false }),
            LLVMFPToSI => Opcode::Cast(Cast::FloatToInt { signed: true }),
            LLVMUIToFP => Opcode::Cast(Cast::IntToFloat { signed: false }),
            LLVMSIToFP => Opcode::Cast(Cast::IntToFloat { signed: true }),
            LLVMFPTrunc | LLVMFPExt => Opcode::Cast(Cast::FloatResize),
            LLVMPtrToInt | LLVMPtrToAddr => Opcode::Cast(Cast::PointerToInt),
            LLVMIntToPtr => Opcode::Cast(Cast::IntToPointer),
            LLVMBitCast => Opcode::Cast(Cast::Bits),
            LLVMAddrSpaceCast => Opcode::Cast(Cast::AddressSpace),
            LLVMSelect => Opcode::Select,
            LLVMFreeze => Opcode::Freeze,
            LLVMAlloca => Opcode::Alloca { content: self.ty(second_type)?, alignment_log2 },
            LLVMLoad => Opcode::Load(access()),
            LLVMStore => Opcode::Store(access()),
            LLVMGetElementPtr => Opcode::ElementPointer { source: self.ty(second_type)? },
            LLVMFence => Opcode::Fence(access()),
            LLVMAtomicCmpXchg => {
                Opcode::CompareExchange { access: access(), failure: ordering(record.failure_ordering) }
            }
            LLVMAtomicRMW => match ATOMIC_OPS.get(record.detail as usize) {
                Some(&op) => Opcode::ReadModifyWrite(access(), op),
                None => return Err(Error::invalid("an `atomicrmw` has an unknown operation")),
            },
            LLVMExtractElement => Opcode::ExtractElement,
            LLVMInsertElement => Opcode::InsertElement,
            LLVMShuffleVector => Opcode::Shuffle,
            LLVMExtractValue => Opcode::ExtractValue,
            LLVMInsertValue => Opcode::InsertValue,
            LLVMIndirectBr | LLVMCallBr => Opcode::Unsupported(Inexpressible::IndirectBranch),
            LLVMVAArg => Opcode::Unsupported(Inexpressible::VariadicArgument),
            _ => Opcode::Unsupported(Inexpressible::Exception),
        })
    }
}
