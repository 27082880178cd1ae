//! A call by a `__spirv_*` name: its arguments are the instruction's operands.

use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::registry::{Instruction, Match, Postfixes, Signature, block_position, convert, image_operands};
use spivot_common::spirv::{Decoration, InstructionClass, Op};
use spivot_common::{Error, Result};

use super::Site;
use super::values::shape_of;
use crate::code::{Id, Ids, Operand, Symbol, Ty, Type};

impl Site<'_, '_, '_> {
    pub(super) fn friendly(&mut self, instruction: Instruction, postfixes: Postfixes) -> Result<Id> {
        if let Instruction::Core(op) = instruction {
            if let Some(value) = self.on_matrices(op)? {
                return Ok(value);
            }
            if op == Op::GenericCastToPtr && postfixes.storage.is_some() {
                // SYCL passes the storage class too, as it does to the explicit cast.
                self.arguments.truncate(1);
            }
            self.check_structure(op)?;
            self.check_tile(op)?;
            match op {
                Op::AbortKHR => return self.abort(),
                Op::ConvertPtrToU if let Some(index) = self.surface_index()? => return Ok(index),
                Op::SpecConstant => return self.specialization_constant(),
                Op::SpecConstantComposite | Op::CompositeConstruct => return self.composite(op),
                Op::ImageRead | Op::ImageWrite | Op::ImageSampleExplicitLod => self.mark_unsigned_texel(op, postfixes),
                Op::GenericCastToPtrExplicit if self.arguments.len() == 1 => {
                    let storage = postfixes.storage.ok_or_else(|| self.impossible())?;
                    let storage = self.builder().u32(storage);
                    self.arguments.push(storage);
                }
                Op::BuildNDRange => return self.friendly_range(postfixes.dimensions),
                _ if convert::numbers(op).is_some() => return self.friendly_conversion(op, postfixes),
                _ if block_position(op).is_some() => return self.friendly_block_call(op),
                _ if op.info().is_some_and(|info| info.class == InstructionClass::ConstantCreation) => {
                    return self.constant(op);
                }
                _ => {}
            }
        }
        let mut operands = self.arguments.clone();
        if !Match::is_checked(instruction) || self.updates_halves(instruction) {
            self.point_as_mangled(&mut operands);
            return self.instruction(instruction, self.result, &operands);
        }
        let infos = self.infos();
        let result = shape_of(&self.lowerer.builder.code.types, self.result);
        let signature = Signature { result, operands: &infos, size_width: self.size_width() };
        let found = Match::of_instruction(instruction, signature).ok_or_else(|| self.impossible())?;
        for ((operand, source), info) in operands.iter_mut().zip(&found.row.operands).zip(infos) {
            if let Some(wanted) = source.ty().filter(|&ty| !found.overload.admits(ty, info.shape))
                && let Some(ty) = self.type_in(&found, wanted)
            {
                *operand = self.adapt(*operand, ty);
            }
        }
        self.point(&found, &mut operands);
        let is_exact = found.overload.admits(found.row.result, result);
        let ty = self.type_in(&found, found.row.result).filter(|_| !is_exact).unwrap_or(self.result);
        let value = self.instruction(instruction, ty, &operands)?;
        Ok(self.adapt(value, self.result))
    }

    fn abort(&mut self) -> Result<Id> {
        match self.arguments[..] {
            [message]
                if self.result == Ty::VOID
                    && self.storage(message).is_none()
                    && self.lowerer.builder.code[message].op != Op::Function =>
            {
                Ok(self.builder().abort(message))
            }
            _ => Err(self.expected("void (message), where the message is no pointer")),
        }
    }

    /// Explicit SIMD code gets the index of an image or a sampler by the instruction that is meant for pointers.
    fn surface_index(&mut self) -> Result<Option<Id>> {
        let (&[surface], ty, code) = (&self.arguments[..], self.result, &self.lowerer.builder.code) else {
            return Ok(None);
        };
        let surfaces = [Op::TypeImage, Op::TypeSampler, Op::TypeBufferSurfaceINTEL];
        let is_surface = matches!(code.types[code.ty(surface)], Type::Other(op, _) if surfaces.contains(&op));
        if !is_surface || !code.types.is_int(ty) || code.types.lanes(ty) != 1 {
            return Ok(None);
        }
        if !self.target().allows(Extension::SPV_INTEL_vector_compute) {
            return Err(needs_extension("the index of an image or a sampler", Extension::SPV_INTEL_vector_compute));
        }
        Ok(Some(self.builder().op(Op::ConvertPtrToU, ty, &[surface])))
    }

    /// The one kind of vector that has atomic operations.
    fn updates_halves(&self, instruction: Instruction) -> bool {
        let builder = &self.lowerer.builder;
        let &[pointer, _, _, value] = &self.arguments[..] else { return false };
        matches!(instruction, Instruction::Core(Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT))
            && matches!(builder.code.types[self.result], Type::Vector(Ty::F16, 2 | 4))
            && self.storage(pointer).is_some()
            && builder.ty(value) == self.result
    }

    /// Only the name says whether a texel is unsigned.
    fn mark_unsigned_texel(&mut self, op: Op, postfixes: Postfixes) {
        let (mask_position, unsigned) = match op {
            Op::ImageWrite => (3, self.declared.get(2).is_some_and(|texel| texel.unsigned)),
            _ => (2, postfixes.unsigned_result),
        };
        let given =
            self.arguments.get(mask_position).map_or(Some(0), |&mask| self.lowerer.builder.code.known_bits(mask));
        let extensions = image_operands::ZERO_EXTEND | image_operands::SIGN_EXTEND;
        if let Some(mask) =
            given.filter(|&mask| unsigned && mask as u32 & extensions == 0 && self.arguments.len() >= mask_position)
        {
            let mask = self.builder().u32(mask as u32 | image_operands::ZERO_EXTEND);
            self.arguments.drain(mask_position..self.arguments.len().min(mask_position + 1));
            self.arguments.insert(mask_position, mask);
        }
    }

    fn specialization_constant(&mut self) -> Result<Id> {
        let (ty, builder) = (self.result, &mut self.lowerer.builder);
        let constants: Vec<_> = self.arguments.iter().map(|&argument| builder.code.known_bits(argument)).collect();
        let (&[Some(number), Some(bits)], 1.., 1) =
            (&constants[..], builder.code.types.scalar_bits(ty), builder.code.types.lanes(ty))
        else {
            return Err(self.expected("T __spirv_SpecConstant(constant int id, constant T value); T: scalar"));
        };
        let default = builder.constant(ty, bits);
        let symbol = Symbol::Specialization { number: number as u32, default };
        let value = builder.code.symbol(symbol).unwrap_or_else(|| {
            let op = match builder.code[default].op {
                Op::ConstantTrue => Op::SpecConstantTrue,
                Op::ConstantFalse => Op::SpecConstantFalse,
                _ => Op::SpecConstant,
            };
            let words = builder.code.operands(default).to_vec();
            let value = builder.code.create_global(op, ty, &words);
            builder.code.decorate(value, Decoration::SpecId, &[Operand::Literal(number as u32)]);
            builder.code.roots.push(value);
            builder.code.add_symbol(symbol, value);
            value
        });
        Ok(value)
    }

    fn composite(&mut self, op: Op) -> Result<Id> {
        let (ty, members, builder) = (self.result, &self.arguments, &mut self.lowerer.builder);
        let fits = |(index, &member): (u32, &Id)| builder.ty(member) == builder.code.types.member(ty, index);
        if members.is_empty()
            || builder.code.types.member_count(ty) != members.len() as u64
            || !(0..).zip(members).all(fits)
        {
            return Err(self.expected("a composite, from one argument for each of its members"));
        }
        if op == Op::SpecConstantComposite && members.iter().all(|&member| builder.code[member].is_global) {
            return Ok(builder.code.constant_composite(ty, members));
        }
        Ok(builder.compose(ty, members))
    }

    /// The instructions that declare a constant from literals.
    fn constant(&mut self, op: Op) -> Result<Id> {
        if op != Op::ConstantSampler && op != Op::ConstantPipeStorage || self.result == Ty::VOID {
            return Err(Error::unsupported(format!("{op:?} cannot be called")).with_help("use an LLVM constant"));
        }
        let arguments: Ids = self.arguments.clone();
        let operands = self.by_grammar(Instruction::Core(op), &arguments)?;
        Ok(self.lowerer.builder.code.intern(op, self.result, &operands))
    }
}
