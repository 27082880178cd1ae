//! Constants that have no constants as operands. A specialization constant becomes its value.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{Decoration, Op};
use spivot_common::{Error, ErrorKind, Result};
use spivot_llvm::ir::{TypeId, Value};

use super::{ModuleReader, TypeKind, not_a};

impl<'a> ModuleReader<'_, 'a> {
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

    /// Gives the SpecId of a constant that is to stay open to specialization.
    pub fn open_spec_id(&self, id: Id) -> Option<u32> {
        if self.options.keeps_spec_constants { self.spec_id(id) } else { None }
    }

    fn spec_id(&self, id: Id) -> Option<u32> {
        self.decoration(id, Decoration::SpecId)?.operands.first().copied()
    }

    /// Of several overrides, the last counts.
    fn specialization(&self, inst: &Instruction<'a>) -> Option<u64> {
        let is_special = matches!(inst.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse);
        let wanted = self.spec_id(inst.id).filter(|_| is_special)?;
        self.state
            .predicates
            .iter()
            .chain(&self.options.spec_constants)
            .rev()
            .find(|(id, _)| *id == wanted)
            .map(|&(_, bits)| bits)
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
}
