//! Calls by OpenCL C names: the row says which argument each operand becomes.

use smallvec::SmallVec;
use spivot_common::conventions::space;
use spivot_common::registry::recode::{FENCE_FLAGS, ORDER, Recoding, SCOPE};
use spivot_common::registry::{
    Extent, Form, Kind, Match, Opaque, Order, Scope, Shape, Source, Storage, recode, semantics,
};
use spivot_common::{Error, Result};
use spivot_llvm::builder::MemoryAccess;
use spivot_llvm::ir::{IntOp, Value};

use super::Site;
use super::calls;
use super::values::{adapt, gather, recoded, to_generic, type_of};
use crate::function::Values;
use crate::module::{Callee, is_defined};

const GENERIC: Shape = Kind::Pointer(space::GENERIC).scalar();

/// The arguments of a call, with their positions.
type Arguments = SmallVec<[(usize, Value, Shape); 8]>;

impl<'a> Site<'_, '_, 'a> {
    pub(super) fn opencl(&mut self, found: &Match, cached: &mut Option<Value>) -> Result<Value> {
        let (b, row) = (self.reader.builder, found.row);
        if let Form::Extent(_) = row.form {
            return self.image_size(found);
        }
        let expected = (row.form == Form::CompareExchange).then(|| self.by_pointer(self.values[5])).transpose()?;
        let mut arguments = self.arguments(found, expected)?;
        arguments.sort_by_key(|&(position, ..)| position);
        let (values, shapes): (Values, SmallVec<[_; 8]>) =
            arguments.into_iter().map(|(_, value, shape)| (value, shape)).unzip();
        let result = found.overload.opencl_shape(row.opencl_result()).unwrap_or(self.result);
        let call = self.call(cached, &values, |site| site.opencl_callee(found, &shapes, result))?;
        let value = match (row.form, expected) {
            (_, Some(expected)) => return Ok(b.load(self.result_type()?, expected, MemoryAccess::default())?),
            (Form::Offset(offset), _) => b.binary(IntOp::Sub, call, b.const_i32(offset))?,
            (Form::FenceFlags, _) => b.binary(IntOp::Shl, call, b.const_i32(8))?,
            _ => call,
        };
        adapt(self.reader, value, result, self.result)
    }

    pub(super) fn opencl_callee(&self, found: &Match, arguments: &[Shape], result: Shape) -> Result<Callee> {
        let symbol = found.symbol(arguments, calls::scheme(self.reader));
        let symbol = symbol.ok_or_else(|| Error::invalid("the operands have no types of OpenCL C"))?;
        let ty = if result == self.result { self.result_type()? } else { type_of(self.reader, result)? };
        let mut callee = Callee::new(symbol, ty, self.effects());
        let parameters = found.row.parameters().into_iter().zip(arguments);
        callee.attributes.parameters =
            parameters.map(|(parameter, &shape)| shape.extension(found.is_unsigned(parameter.ty))).collect();
        callee.attributes.result = result.extension(found.returns_unsigned());
        callee.is_variadic = found.row.form == Form::Variadic;
        callee.is_ambiguous = found.needs_mangling();
        Ok(callee)
    }

    /// The overload, unless the module defines a function of its name: a library that implements it by the instruction.
    pub(super) fn unless_defined(&self, found: Match) -> Option<Match> {
        if found.row.is_mangled() && !self.reader.module.state.defines_mangled_symbol {
            return Some(found);
        }
        let shapes: Vec<_> = self.infos.iter().map(|info| info.shape).collect();
        let symbol = found.symbol(&shapes, calls::scheme(self.reader));
        (!symbol.is_some_and(|symbol| is_defined(&self.reader.module, &symbol))).then_some(found)
    }

    fn arguments(&mut self, found: &Match, expected: Option<Value>) -> Result<Arguments> {
        let b = self.reader.builder;
        let mut arguments = Arguments::new();
        for (index, &operand) in found.row.operands.iter().enumerate().take(self.values.len()) {
            let (value, given) = (self.values[index], self.infos[index].shape);
            let mut add = |position, value, shape| arguments.push((position, value, shape));
            match operand {
                Source::Argument(position, ty) | Source::Splat(position, ty) => {
                    let shape = found.parameter_shape(ty, given);
                    add(position, adapt(self.reader, value, given, shape)?, shape);
                }
                Source::Gather(first, _) => {
                    for lane in 0..given.lanes {
                        add(first + lane as usize, b.extract_element(value, b.const_i32(lane))?, given.kind.scalar());
                    }
                }
                Source::Sampled => {
                    let parts = self.image_and_sampler()?.zip(given.kind.image());
                    let ([image, sampler], kind) =
                        parts.ok_or_else(|| Error::invalid("the operand is no sampled image"))?;
                    add(0, image, Kind::Image(kind).scalar());
                    add(1, sampler, Kind::Opaque(Opaque::Sampler).scalar());
                }
                Source::Expected(position) => {
                    add(position, to_generic(self.reader, expected.unwrap_or(value))?, GENERIC)
                }
                Source::Scope(Scope::Argument(position, _)) => {
                    add(position, recoded(self.reader, value, SCOPE.to_opencl)?, Shape::INT)
                }
                Source::Semantics(storage, order) => {
                    if storage == Storage::Flags {
                        add(0, recoded(self.reader, value, FENCE_FLAGS.to_opencl)?, Shape::INT);
                    }
                    if let Order::Argument(position) = order {
                        add(position, recoded(self.reader, value, ORDER.to_opencl)?, Shape::INT);
                    }
                }
                Source::Rest => {
                    (index..self.values.len()).for_each(|index| add(index, self.values[index], self.infos[index].shape))
                }
                _ => {}
            }
        }
        if found.row.form == Form::ByOne {
            arguments.push((1, b.const_bits(self.result_type()?, 1)?, self.result));
            self.note.step = true;
        }
        self.note_unsaid_constants(found);
        Ok(arguments)
    }

    /// Keeps the scopes and semantics on the call if the writer would make other ones of its arguments.
    fn note_unsaid_constants(&mut self, found: &Match) {
        let there_and_back =
            |recoding: Recoding, bits| recode::evaluate(recoding.to_spirv, recode::evaluate(recoding.to_opencl, bits));
        let (mut constants, mut differs) = (Vec::new(), false);
        for (&operand, info) in found.row.operands.iter().zip(&self.infos) {
            let (Source::Scope(_) | Source::Semantics(..)) = operand else { continue };
            let Some(bits) = info.constant else { return };
            let rewritten = match operand {
                Source::Scope(Scope::Implied(scope)) => scope,
                Source::Scope(Scope::Argument(..)) => there_and_back(SCOPE, bits),
                Source::Semantics(storage, order) => {
                    let order = if let Order::Implied(order) = order { order } else { there_and_back(ORDER, bits) };
                    if storage == Storage::Flags {
                        order | there_and_back(FENCE_FLAGS, bits)
                    } else {
                        semantics::of_atomic(order)
                    }
                }
                _ => bits,
            };
            differs |= rewritten != bits;
            constants.push(bits);
        }
        if differs {
            self.note.constants = constants;
        }
    }

    /// OpenCL C asks for each extent by itself.
    fn image_size(&mut self, any: &Match) -> Result<Value> {
        let (image, shape) = (self.values[0], self.infos[0].shape);
        let dimensions = shape.kind.image().map_or(0, |image| image.dimensions());
        let mut lanes = Values::new();
        for lane in 0..self.result.lanes {
            let extent = if lane < dimensions { Extent::Axis(lane) } else { Extent::Layers };
            let found = any.sibling(|row| row.form == Form::Extent(extent));
            let result = found.overload.opencl_shape(found.row.opencl_result()).unwrap_or(Shape::INT);
            let call = self.call(&mut None, &[image], |site| site.opencl_callee(&found, &[shape], result))?;
            lanes.push(adapt(self.reader, call, result, self.result.kind.scalar())?);
        }
        if let [only] = lanes[..] { Ok(only) } else { gather(self.reader, self.result_type()?, &lanes) }
    }
}
