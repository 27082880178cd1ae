//! Instructions and builtin variables that become calls.

mod calls;
mod carries;
mod convert;
mod enqueue;
mod friendly;
mod legacy;
mod opencl;
mod plain;
mod values;
mod variables;

use smallvec::SmallVec;
use spivot_common::conventions::{CallNote, Sampler};
use spivot_common::registry::minifloat::Conversion;
use spivot_common::registry::{Match, OperandInfo, Shape, Signature, block_position};
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::grammar::OPENCL_STD;
use spivot_common::spirv::{ClOp, Op, SamplerFilterMode};
use spivot_common::{Error, Result, registry};
use spivot_llvm::ir::Value;
pub use variables::{claims_variable, declare_unread_variables, intercept, leave_function};

use crate::Builtins;
use crate::function::{FunctionReader, Values};
use crate::module::{Callee, Plan, PlanKey};

/// Each instruction with the one whose name its call has. An access chain is a call only if it leads into a matrix.
const WITH_TYPE_OPERAND: [(Op, Op); 5] = [
    (Op::AbortKHR, Op::AbortKHR),
    (Op::UntypedAccessChainKHR, Op::AccessChain),
    (Op::UntypedInBoundsAccessChainKHR, Op::InBoundsAccessChain),
    (Op::UntypedPtrAccessChainKHR, Op::PtrAccessChain),
    (Op::UntypedInBoundsPtrAccessChainKHR, Op::InBoundsPtrAccessChain),
];

/// The translation of one instruction.
struct Site<'r, 'm, 'a> {
    reader: &'r mut FunctionReader<'m, 'a>,
    inst: Instruction<'a>,
    instruction: registry::Instruction,
    result: Shape,
    /// The next three have an entry for each operand. A literal has the id 0, and an `i32` as its value.
    ids: SmallVec<[Id; 8]>,
    values: Values,
    infos: SmallVec<[OperandInfo; 8]>,
    note: CallNote,
}

/// Translates what LLVM has no instruction for, and defines its result: OpenCL.std, rounded, saturated and 8-bit float
/// conversions, operations on cooperative matrices, `OpConstantSampler`, and any other opcode of the grammar.
pub fn instruction<'a>(reader: &mut FunctionReader<'_, 'a>, inst: &Instruction<'a>) -> Result<()> {
    if variables::compute(reader, inst)? {
        return Ok(());
    }
    let key = plain::key(reader, inst);
    if let Some(&callee) = key.as_ref().and_then(|key| reader.module.state.plain_callees.get(key)) {
        return plain::call(reader, inst, callee);
    }
    // OpenCL C has no function for the weak exchange, which SPIR-V defines to be the strong one.
    let is_weak = inst.op == Op::AtomicCompareExchangeWeak && reader.options.builtins != Builtins::Spirv;
    let mut site =
        Site::new(reader, &Instruction { op: if is_weak { Op::AtomicCompareExchange } else { inst.op }, ..*inst })?;
    let value = site.translate()?;
    if let Some((key, callee)) = key.zip(site.plain_callee(value)) {
        reader.module.state.plain_callees.insert(key, callee);
    }
    if inst.id == 0 { Ok(()) } else { reader.define(inst, value) }
}

impl<'r, 'm, 'a> Site<'r, 'm, 'a> {
    fn new(reader: &'r mut FunctionReader<'m, 'a>, inst: &Instruction<'a>) -> Result<Self> {
        let (instruction, operands) = match inst.op {
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                let number = inst.operand(1)?;
                let info = OPENCL_STD
                    .get(number)
                    .ok_or_else(|| Error::invalid(format!("OpenCL.std has no instruction {number}")))?;
                (registry::Instruction::Std(ClOp(number)), inst.decode_as(2, info.operands())?)
            }
            // These start with a type, which a call need not say.
            op if let Some(&(_, called)) = WITH_TYPE_OPERAND.iter().find(|row| row.0 == op) => {
                (registry::Instruction::Core(called), inst.decode(1)?.split_off(1))
            }
            op if op.info().is_some_and(registry::is_callable) => (registry::Instruction::Core(op), inst.decode(1)?),
            _ => return Err(Error::unsupported("an OpenCL module cannot have this instruction in a function")),
        };
        if inst.id != 0 && inst.ty == 0 {
            return Err(Error::unsupported("this instruction has no translation"));
        }
        let result =
            if inst.ty == 0 { Shape::VOID } else { values::shape_of(&reader.module, reader.module.ty(inst.ty)?)? };
        let (ids, values, infos) = Default::default();
        let mut site = Self { reader, inst: *inst, instruction, result, ids, values, infos, note: CallNote::default() };
        for operand in operands {
            if operand.is_id() {
                site.add_value(operand.word())?;
            } else {
                for &word in operand.words.iter() {
                    site.add_literal(word);
                }
            }
        }
        Ok(site)
    }

    fn add_literal(&mut self, word: u32) {
        self.ids.push(0);
        self.values.push(self.reader.builder.const_i32(word));
        self.infos.push(OperandInfo::literal(word));
    }

    fn add_value(&mut self, id: Id) -> Result<()> {
        let reader = &mut *self.reader;
        let (value, info) = match self.inst.op {
            // DPC++ gives a matrix in place of its type.
            Op::CooperativeMatrixLengthKHR if reader.module.ty(id).is_ok() => {
                (reader.builder.poison(reader.module.llvm_type(id)?)?, OperandInfo::of(registry::Kind::Other.scalar()))
            }
            op if block_position(op) == Some(self.ids.len()) => {
                (values::function(reader, id)?, OperandInfo::of(registry::Kind::Pointer(0).scalar()))
            }
            _ => {
                let value = reader.value(id)?;
                (value, values::info_of(reader, id, value)?)
            }
        };
        self.ids.push(id);
        self.values.push(value);
        self.infos.push(info);
        Ok(())
    }

    fn in_opencl(&self) -> bool {
        self.reader.options.builtins != Builtins::Spirv
    }

    fn signature(&self) -> Signature<'_> {
        Signature { result: self.result, operands: &self.infos, size_width: self.reader.module.pointer_bits() }
    }

    fn translate(&mut self) -> Result<Value> {
        if self.reader.options.builtins == Builtins::OpenCl12
            && let Some(value) = self.legacy()?
        {
            return Ok(value);
        }
        match self.inst.op {
            Op::ConstantSampler => self.sampler(),
            Op::BuildNDRange => self.range(),
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended if self.in_opencl() => self.carry(),
            Op::Image if self.in_opencl() => {
                self.image_and_sampler()?.map_or_else(|| self.planned(), |[image, _]| Ok(image))
            }
            Op::SampledImage if self.in_opencl() => {
                let sampled = self.planned()?;
                self.reader.builder.drop_if_unused(sampled);
                Ok(sampled)
            }
            op if registry::convert::numbers(op).is_some() => self.conversion(op),
            op if Conversion::is_only_name_of(op) => self
                .minifloat_conversion(op)?
                .ok_or_else(|| Error::unsupported("no function converts between these formats")),
            op if self.in_opencl() && block_position(op).is_some() => self.block_call(),
            _ => self.planned(),
        }
    }

    fn key(&self) -> PlanKey {
        let constants_matter = matches!(self.instruction, registry::Instruction::Core(_));
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let mut key = PlanKey::from_slice(&[pair(self.instruction.number(), self.inst.ty)]);
        for (&id, info) in self.ids.iter().zip(&self.infos) {
            let constant = info.constant.filter(|_| constants_matter || id == 0);
            let ty = if self.inst.op == Op::CooperativeMatrixLengthKHR { id } else { self.reader.layout.entry(id).ty };
            key.push(pair(ty, constant.is_some().into()));
            if let Some(constant) = constant {
                key.push(constant.into());
            }
        }
        key
    }

    /// Calls what the registry has for the instruction. Like instructions share the search and the declaration.
    fn planned(&mut self) -> Result<Value> {
        if self.inst.op == Op::ImageSampleExplicitLod && self.in_opencl() && self.image_and_sampler()?.is_none() {
            return self.friendly(&mut None);
        }
        self.with_plan(Self::opencl_overload, |site, plan| match plan.opencl {
            Some(found) => site.opencl(&found, &mut plan.callee),
            None => site.friendly(&mut plan.callee),
        })
    }

    /// Lets `call` work by the plan of like instructions. For the first of them, `search` gives the plan its overload.
    fn with_plan(
        &mut self,
        search: fn(&Self) -> Option<Match>,
        call: impl FnOnce(&mut Self, &mut Plan) -> Result<Value>,
    ) -> Result<Value> {
        let key = self.key();
        let known = self.reader.module.state.plans.get(&key).copied();
        let mut plan = known.unwrap_or_else(|| Plan { opencl: search(self), callee: None });
        let value = call(self, &mut plan)?;
        if known.is_none() {
            self.reader.module.state.plans.insert(key, plan);
        }
        Ok(value)
    }

    fn opencl_overload(&self) -> Option<Match> {
        let legacy = self.reader.options.builtins == Builtins::OpenCl12;
        self.unless_defined(self.in_opencl().then(|| Match::for_opencl(self.instruction, self.signature(), legacy))??)
    }

    /// What the first operand was made from, if it is the result of an `OpSampledImage`.
    fn image_and_sampler(&mut self) -> Result<Option<[Value; 2]>> {
        let made = self.reader.module.definition(self.ids[0])?;
        (made.op == Op::SampledImage).then(|| self.reader.operands(&made)).transpose()
    }

    fn sampler(&mut self) -> Result<Value> {
        let [addressing, normalized, filter] = self.inst.exactly()?;
        let is_linear = SamplerFilterMode(filter) == SamplerFilterMode::Linear;
        let bits =
            self.reader.builder.const_i32(Sampler { addressing, is_normalized: normalized & 1 != 0, is_linear }.bits());
        let describe = |site: &mut Self| Ok(Callee::pure(Sampler::INITIALIZER.to_owned(), site.result_type()?));
        self.with_plan(|_| None, |site, plan| site.call(&mut plan.callee, &[bits], describe))
    }
}
