//! A call by an OpenCL C name: the row says where each operand comes from.

use spivot_common::conventions::Sampler;
use spivot_common::registry::recode::{Recoding, Step};
use spivot_common::registry::{
    Extent, Form, Instruction, Match, Order, Scope, Source, Storage, image_operands, recode, semantics,
};
use spivot_common::spirv::{Op, OperandKind};
use spivot_common::{Error, Result, registry};

use super::Site;
use super::values::{first_lanes, image_of, truth, ty_of, with_constant};
use crate::builder::Builder;
use crate::code::{Id, Ids, Operand, Ty};
use crate::readback::{undo, unpadded};

impl Site<'_, '_, '_> {
    pub(super) fn opencl(&mut self, found: &Match) -> Result<Id> {
        let row = found.row;
        match row.form {
            _ if self.note.fence && row.instruction == Instruction::Core(Op::MemoryBarrier) => {
                return Ok(self.arguments[0]);
            }
            Form::Convert => return self.opencl_conversion(found),
            Form::Sampler => return self.sampler(self.arguments[0]),
            Form::NdRange(dimensions) => return self.opencl_range(dimensions),
            Form::Block(call) => return self.opencl_block_call(row.instruction, call),
            Form::Extent(extent) => return self.extent(found, extent),
            _ => {}
        }
        let mut operands = self.operands(found)?;
        let mut instruction = row.instruction;
        if row.form == Form::Negated {
            operands[3] = self.builder().negate(operands[3]);
        }
        if self.note.step
            && operands.get(3).is_some_and(|&amount| self.lowerer.builder.code.known_bits(amount) == Some(1))
        {
            let steps = [(Op::AtomicIAdd, Op::AtomicIIncrement), (Op::AtomicISub, Op::AtomicIDecrement)];
            if let Some((_, step)) = steps.into_iter().find(|&(op, _)| instruction == Instruction::Core(op)) {
                instruction = Instruction::Core(step);
                operands.pop();
            }
        }
        let ty = self.type_in(found, row.result).unwrap_or(self.result);
        self.point(found, &mut operands);
        let value = self.instruction(instruction, ty, &operands)?;
        let value = match row.form {
            Form::CompareExchange => self.exchanged(value, operands[5]),
            Form::Offset(offset) => self.undoable(value, Op::IAdd, Op::ISub, offset),
            Form::FenceFlags => self.undoable(value, Op::ShiftRightLogical, Op::ShiftLeftLogical, 8),
            _ if row.result == registry::Ty::Sample && ty != self.result => {
                let (depth, others) = (self.builder().extract(value, 0), self.builder().code.undef(ty));
                self.undone_by(depth, Op::CompositeInsert, &[others.into(), Operand::Literal(0)], value)
            }
            _ => value,
        };
        Ok(self.adapt(value, self.result))
    }

    /// The SPIR-V type that `ty` has in this overload, if it is a scalar, a vector or an event.
    pub(super) fn type_in(&mut self, found: &Match, ty: registry::Ty) -> Option<Ty> {
        ty_of(&mut self.builder().code.types, found.overload.shape(ty)?)
    }

    fn operands(&mut self, found: &Match) -> Result<Ids> {
        let mut operands = Ids::new();
        let mut exact = self.note.constants.iter().copied();
        for &source in &found.row.operands {
            let t = found.overload.t;
            let literal = match source {
                Source::Scope(_) | Source::Semantics(..) if exact.len() > 0 => exact.next(),
                Source::Scope(Scope::Implied(scope)) => Some(self.target().implied_scope(scope)),
                Source::Scope(Scope::Fixed(word)) | Source::Literal(word) => Some(word),
                Source::Scope(Scope::Named) => found.parts.scope,
                Source::Scan => found.parts.scan,
                Source::Rounding => found.parts.rounding,
                Source::LaneCount => t.map(|t| t.lanes),
                Source::ByteCount => t.and_then(|t| Some(t.lanes * t.kind.width()? / 8)),
                Source::ImageOperands(mask) if found.unsigned => Some(mask | image_operands::ZERO_EXTEND),
                Source::ImageOperands(mask) => Some(mask),
                _ => None,
            };
            match (source, literal) {
                (_, Some(word)) => operands.push(self.builder().u32(word)),
                (Source::Rest, _) => operands.extend_from_slice(&self.arguments[operands.len()..]),
                _ => operands.push(self.operand(found, source)?),
            }
        }
        // The sampler joins its image last, right before the use, which is where a sampled image of the IR is put too.
        if found.row.operands.first() == Some(&Source::Sampled) {
            let (image, sampler, builder) = (operands[0], self.arguments[1], self.builder());
            let image_type = builder.ty(image);
            let ty = builder.code.types.other(Op::TypeSampledImage, &[Operand::Type(image_type)]);
            operands[0] = builder.op(Op::SampledImage, ty, &[image, sampler]);
        }
        Ok(operands)
    }

    fn operand(&mut self, found: &Match, source: Source) -> Result<Id> {
        let ty = source.ty().and_then(|ty| self.type_in(found, ty));
        Ok(match (source, ty) {
            (Source::Argument(index, registry::Ty::Signs), _) => {
                truth(self.lowerer.builder, self.arguments[index], true)
            }
            (Source::Argument(index, registry::Ty::Coordinate(_)), _) => {
                unpadded(self.lowerer.builder, self.arguments[index])
            }
            (Source::Argument(index, registry::Ty::Gradient), Some(ty)) => {
                let (gradient, builder) = (self.arguments[index], self.builder());
                let gradient = unpadded(builder, gradient);
                if builder.ty(gradient) == ty { gradient } else { first_lanes(builder, gradient, ty) }
            }
            (Source::Argument(index, _), None) => self.arguments[index],
            (Source::Argument(index, registry::Ty::Texel), _) => self.arguments[index],
            (Source::Argument(index, _), Some(ty)) => self.adapt(self.arguments[index], ty),
            (Source::Splat(index, _), Some(ty)) => {
                let (argument, builder) = (self.arguments[index], self.builder());
                if builder.ty(argument) == ty {
                    argument
                } else {
                    builder.splat(argument, builder.code.types.lanes(ty))
                }
            }
            (Source::Gather(first, _), Some(ty)) => {
                let scalar = self.builder().code.types.scalar(ty);
                let lanes: Ids =
                    (first..self.arguments.len()).map(|index| self.adapt(self.arguments[index], scalar)).collect();
                self.builder().compose(ty, &lanes)
            }
            (Source::Constant(_, bits), Some(ty)) => self.builder().constant(ty, bits.into()),
            (Source::Expected(index), Some(ty)) => self.load(self.arguments[index], ty),
            (Source::Sampled, _) => self.arguments[0],
            (Source::Scope(Scope::Argument(index, default)), _) => match self.word(index) {
                Some(scope) => recoded(self.builder(), scope, recode::SCOPE).id(),
                None => self.builder().u32(default),
            },
            (Source::Semantics(storage, order), _) => self.semantics(storage, order),
            _ => return Err(self.impossible()),
        })
    }

    /// An argument as a 32-bit integer, if the call has it.
    fn word(&mut self, index: usize) -> Option<Id> {
        let argument = *self.arguments.get(index)?;
        Some(self.adapt(argument, Ty::U32))
    }

    fn semantics(&mut self, storage: Storage, order: Order) -> Id {
        // This comes before any return, so that the reader's steps for the flags go with those for the order.
        let flags = if storage == Storage::Flags { self.word(0) } else { None };
        let flags = flags.map(|flags| recoded(self.builder(), flags, recode::FENCE_FLAGS));
        let order = match order {
            Order::Implied(bits) => self.builder().u32(bits),
            Order::Argument(index) => match self.word(index) {
                Some(order) => match recoded(self.builder(), order, recode::ORDER) {
                    Recoded::Computed(order) => order,
                    Recoded::Original(semantics) => return semantics,
                },
                None => self.builder().u32(semantics::SEQUENTIAL),
            },
        };
        let builder = self.builder();
        let storage = match flags {
            Some(Recoded::Computed(flags)) => flags,
            Some(Recoded::Original(semantics)) => return semantics,
            None if builder.code.is_zero(order) => order,
            None => builder.u32(semantics::ALL_MEMORY),
        };
        match (builder.code.known_bits(order), builder.code.known_bits(storage)) {
            (Some(order), Some(storage)) => builder.constant(Ty::U32, order | storage),
            _ => builder.binary(Op::BitwiseOr, order, storage),
        }
    }

    fn undoable(&mut self, value: Id, op: Op, inverse: Op, number: u32) -> Id {
        let glue = with_constant(self.builder(), op, value, number.into());
        let number = self.builder().u32(number);
        self.undone_by(glue, inverse, &[number.into()], value)
    }

    /// Tells whether a compare-exchange has found what it expected, bit for bit, and if not stores what it found.
    fn exchanged(&mut self, found: Id, expected: Id) -> Id {
        let (object, destination, builder) = (self.arguments[0], self.arguments[1], self.builder());
        let width = builder.code.types.scalar_bits(builder.ty(found));
        let bits = builder.code.types.int(width);
        let sides = [found, expected].map(|side| builder.bitcast(side, bits));
        let equal = builder.test(Op::IEqual, &sides);
        // Nothing can tell that a private variable got the value that it had, so that store needs no branch.
        let is_unseen = builder.is_private(destination) && !builder.is_private(object);
        let skipping = (!is_unseen).then(|| {
            let failed = builder.test(Op::INotEqual, &sides);
            builder.begin_when(failed)
        });
        self.store(destination, found);
        if let Some(skipping) = skipping {
            self.builder().end_when(skipping, None);
        }
        self.builder().code.glue(equal)
    }

    fn extent(&mut self, found: &Match, extent: Extent) -> Result<Id> {
        let image = self.arguments[0];
        let shape = image_of(&self.builder().code, image).ok_or_else(|| self.impossible())?;
        let key = (self.builder().current_block(), image);
        let size = match self.readback().sizes.get(&key) {
            Some(&size) => size,
            None => {
                let (operands, ty) =
                    (self.operands(found)?, self.builder().code.types.vector(Ty::U32, shape.extents()));
                self.instruction(found.row.instruction, ty, &operands)?
            }
        };
        self.readback().sizes.insert(key, size);
        let (result, builder) = (self.result, self.builder());
        let part = match extent {
            Extent::Axis(_) if shape.extents() == 1 => size,
            Extent::Axis(axis) => builder.extract(size, axis),
            Extent::Layers => builder.extract(size, shape.dimensions()),
            Extent::Dimensions if shape.extents() == 2 || result == Ty::VOID => size,
            Extent::Dimensions => first_lanes(builder, size, result),
        };
        Ok(self.adapt(part, result))
    }

    /// The sampler that the bits of a `sampler_t` initializer describe.
    pub(super) fn sampler(&mut self, bits: Id) -> Result<Id> {
        let Some(bits) = self.builder().code.known_bits(bits).map(|bits| bits as u32) else {
            return Err(Error::unsupported("a sampler's initializer must be a constant")
                .with_help("choose between whole calls, or pass the sampler to the kernel"));
        };
        let Sampler { addressing, is_normalized, is_linear } = Sampler::from_bits(bits);
        if OperandKind::SamplerAddressingMode.enumerant(addressing).is_none() {
            return Err(Error::invalid(format!("the sampler {bits:#x} has no known addressing mode")));
        }
        let operands = [
            Operand::Enum(OperandKind::SamplerAddressingMode, addressing),
            Operand::Literal(is_normalized.into()),
            Operand::Enum(OperandKind::SamplerFilterMode, is_linear.into()),
        ];
        let ty = self.builder().code.types.other(Op::TypeSampler, &[]);
        Ok(self.builder().code.intern(Op::ConstantSampler, ty, &operands))
    }
}

enum Recoded {
    Computed(Id),
    /// The whole SPIR-V operand that the reader has derived the number from.
    Original(Id),
}

impl Recoded {
    fn id(self) -> Id {
        let (Self::Computed(id) | Self::Original(id)) = self;
        id
    }
}

/// Takes an OpenCL C number to SPIR-V's.
fn recoded(builder: &mut Builder, value: Id, recoding: Recoding) -> Recoded {
    if let Some(bits) = builder.code.known_bits(value) {
        return Recoded::Computed(builder.u32(recode::evaluate(recoding.to_spirv, bits as u32)));
    }
    if let Some(original) = undo(builder, value, recoding.to_opencl) {
        return Recoded::Original(original);
    }
    Recoded::Computed(recoding.to_spirv.iter().fold(value, |value, &step| {
        let (op, number) = step.operation();
        let number = builder.u32(number);
        if matches!(step, Step::LookUp(_)) {
            builder.binary(op, number, value)
        } else {
            builder.binary(op, value, number)
        }
    }))
}
