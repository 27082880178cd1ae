//! Constants, with specialization constants folded to their values.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{Decoration, Op};
use spivot_common::{Error, ErrorKind, Result};
use spivot_llvm::ir::{Cast, TypeId, Value};

use crate::reader::{Reader, Slot};
use crate::types::{TypeKind, not_a};
use crate::{builtins, limits};

impl<'a> Reader<'a> {
    /// Every override must name a constant of the module.
    pub fn check_specializations(&self) -> Result<()> {
        if self.options.spec_constants.is_empty() {
            return Ok(());
        }
        let known: FxHashSet<u32> = self.layout.globals.iter().filter_map(|inst| self.spec_id(inst.id)).collect();
        match self.options.spec_constants.iter().find(|(id, _)| !known.contains(id)) {
            None => Ok(()),
            Some((id, _)) => {
                let message = format!("the module has no specialization constant with the id {id}");
                Err(Error::new(ErrorKind::InvalidOption, message).with_help("`spivot info` lists those that it has"))
            }
        }
    }

    fn spec_id(&self, id: Id) -> Option<u32> {
        self.decoration(id, Decoration::SpecId)?.operands.first().copied()
    }

    /// Of several overrides, the last counts.
    fn specialization(&self, inst: &Instruction<'a>) -> Option<u64> {
        let is_special = matches!(inst.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse);
        let wanted = self.spec_id(inst.id).filter(|_| is_special)?;
        self.options.spec_constants.iter().rev().find(|(id, _)| *id == wanted).map(|&(_, bits)| bits)
    }

    /// A constant that has no constants as operands. `None` for any other instruction.
    pub fn simple_constant(&self, inst: &Instruction<'a>) -> Result<Option<Value>> {
        let b = self.builder;
        let boolean = |default| b.const_bool(self.specialization(inst).map_or(default, |bits| bits != 0));
        Ok(Some(match inst.op {
            Op::ConstantTrue | Op::SpecConstantTrue => boolean(true),
            Op::ConstantFalse | Op::SpecConstantFalse => boolean(false),
            Op::Constant | Op::SpecConstant => {
                let ty = self.ty(inst.ty)?;
                let (TypeKind::Int { bits } | TypeKind::Float { bits, .. }) = ty.kind else {
                    return Err(not_a(inst.ty, "numerical type"));
                };
                if inst.operands.len() != bits.div_ceil(32) as usize {
                    return Err(Error::invalid(format!("the literal does not have the {bits} bits of its type")));
                }
                match self.specialization(inst) {
                    Some(bits) => b.const_bits(ty.llvm, bits)?,
                    None => self.literal(ty.llvm, inst.operands)?,
                }
            }
            Op::ConstantNull => b.const_null(self.llvm_type(inst.ty)?)?,
            Op::Undef => b.undef(self.llvm_type(inst.ty)?)?,
            Op::PoisonKHR => b.poison(self.llvm_type(inst.ty)?)?,
            _ => return Ok(None),
        }))
    }

    /// A number from its words, of which the least significant comes first.
    pub fn literal(&self, ty: TypeId, words: &[u32]) -> Result<Value> {
        let limb = |pair: &[u32]| u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32;
        Ok(self.builder.const_limbs(ty, &words.chunks(2).map(limb).collect::<SmallVec<[u64; 2]>>())?)
    }

    /// Declares a constant that is made of others: as an LLVM constant where there is one, and else lazily.
    pub fn declare_compound(&mut self, inst: &Instruction<'a>, operands: &[Id]) -> Result<()> {
        let is_matrix = matches!(self.ty(inst.ty)?.kind, TypeKind::CooperativeMatrix { .. });
        if is_matrix || operands.iter().any(|&id| self.is_lazy(id)) {
            self.define_lazy(inst);
            return Ok(());
        }
        let (mut elements, mut depth) = (1u64, 1u64);
        for &id in operands {
            let (its_elements, its_depth) = match self.slot(id) {
                Slot::Compound { elements, depth, .. } => (elements.into(), depth.into()),
                _ => (1u64, 0u64),
            };
            (elements, depth) = (elements + its_elements, depth.max(its_depth + 1));
        }
        let made = self.elements_made(inst)?;
        self.budget.spend(made)?;
        elements = if is_replication(inst.op) { elements.saturating_mul(made) } else { elements + made };
        limits::CONSTANT_ELEMENTS.check(elements)?;
        limits::NESTING.check(depth)?;

        match self.compute_constant(inst) {
            // An operation on addresses, say. If it is ill-typed instead, its first use will tell.
            Err(error) if inst.op == Op::SpecConstantOp && error.kind() != ErrorKind::Limit => self.define_lazy(inst),
            Err(error) => return Err(error),
            Ok(()) => match self.slot(inst.id) {
                Slot::Value(value) if self.builder.integer_of(value).is_none() => {
                    self.set_slot(inst.id, Slot::Compound { value, elements: elements as u32, depth: depth as u16 });
                }
                _ => {}
            },
        }
        Ok(())
    }

    /// How many elements LLVM spells out to evaluate the constant, beyond those that the instruction lists.
    fn elements_made(&self, inst: &Instruction<'a>) -> Result<u64> {
        let mut ty = self.ty(inst.ty)?;
        if is_replication(inst.op) {
            return self.length(ty);
        }
        if inst.op != Op::SpecConstantOp {
            return Ok(0);
        }
        let operation = operation_of(inst)?;
        if operation.op != Op::CompositeInsert {
            // A wide integer counts once for each of its limbs.
            let lanes = if let TypeKind::Vector { count, .. } = ty.kind { count } else { 1 };
            let limbs = if let TypeKind::Int { bits } = self.scalar(ty)?.kind { bits.div_ceil(64) } else { 1 };
            return Ok(u64::from(lanes) * u64::from(limbs));
        }
        let mut made = 0u64;
        for &index in operation.split::<2>()?.1 {
            made = made.saturating_add(self.length(ty)?);
            ty = self.constituent(ty, index.into())?;
        }
        Ok(made)
    }

    /// Translates a constant as the ordinary instruction that computes it. Outside a function, the builder folds that.
    pub fn compute_constant(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let op = match inst.op {
            Op::SpecConstantOp => return self.translate_operation(&operation_of(inst)?),
            Op::ConstantComposite | Op::SpecConstantComposite => Op::CompositeConstruct,
            op if is_replication(op) => Op::CompositeConstructReplicateEXT,
            Op::Variable | Op::UntypedVariableKHR => return builtins::instruction(self, inst),
            op => op,
        };
        self.translate_operation(&Instruction { op, ..*inst })
    }

    pub fn function_pointer(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let [id] = inst.exactly()?;
        self.layout.function_index(id)?;
        let (function, ty) = (self.value(id)?, self.llvm_type(inst.ty)?);
        if self.builder.type_of(function) == ty {
            return self.define_alias(inst, function);
        }
        self.define(inst, self.builder.cast(Cast::AddrSpaceCast, function, ty)?)
    }
}

fn is_replication(op: Op) -> bool {
    matches!(op, Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT)
}

/// The instruction inside an `OpSpecConstantOp`.
fn operation_of<'a>(inst: &Instruction<'a>) -> Result<Instruction<'a>> {
    const CLASSES: [&str; 5] = ["Conversion", "Arithmetic", "Bit", "Relational_and_Logical", "Composite"];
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
