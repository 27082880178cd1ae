//! The registry's view of values, and the conversions between an instruction's types and a function's.

use spivot_common::conventions::space;
use spivot_common::registry::recode::Step;
use spivot_common::registry::{Kind, OperandInfo, Shape, recode};
use spivot_common::spirv::binary::Id;
use spivot_common::spirv::{FPEncoding, Op};
use spivot_common::{Error, Result};
use spivot_llvm::builder::MemoryAccess;
use spivot_llvm::ir::{Cast, Float, IntPredicate, Opcode, TypeId, Value};

use super::Site;
use crate::function::FunctionReader;
use crate::module::{ModuleReader, TypeInfo, TypeKind, not_a};

pub fn shape_of<'a>(reader: &ModuleReader<'_, 'a>, ty: TypeInfo<'a>) -> Result<Shape> {
    let opaque = |id: Id| reader.definition(id).map(|inst| Kind::of_opaque(inst.op, inst.operands));
    let scalar = reader.scalar(ty)?;
    let kind = match scalar.kind {
        TypeKind::Void => Kind::Void,
        TypeKind::Bool => Kind::Bool,
        TypeKind::Int { bits } => Kind::Int(bits),
        TypeKind::Float { bits, encoding: None } => Kind::Float(bits),
        TypeKind::Float { encoding: Some(FPEncoding::BFloat16KHR), .. } => Kind::BFloat,
        TypeKind::Pointer { storage, .. } => Kind::Pointer(reader.address_space(storage)?),
        TypeKind::SampledImage { image } => opaque(image)?.image().map_or(Kind::Other, Kind::SampledImage),
        _ => opaque(scalar.id)?,
    };
    Ok(match ty.kind {
        TypeKind::Vector { count: 1, .. } => Kind::Other.scalar(),
        TypeKind::Vector { count, .. } => kind.vector(count),
        _ => kind.scalar(),
    })
}

pub fn info_of<'a>(reader: &FunctionReader<'_, 'a>, id: Id, value: Value) -> Result<OperandInfo> {
    let (b, ty) = (reader.builder, reader.module.type_of(id)?);
    let mut info = OperandInfo::of(shape_of(&reader.module, ty)?);
    match ty.kind {
        TypeKind::Pointer { pointee: Some(pointee), .. } => {
            info.pointee = Some(shape_of(&reader.module, reader.module.ty(pointee)?)?)
        }
        TypeKind::Int { .. } => info.constant = b.integer_of(value).and_then(|number| number.try_into().ok()),
        TypeKind::Float { .. } if is_null(reader, value) => info.constant = Some(0),
        _ => {}
    }
    Ok(info)
}

pub fn is_null<'a>(reader: &FunctionReader<'_, 'a>, value: Value) -> bool {
    value.constant().is_some_and(|constant| reader.builder.module().constants.is_zero(constant))
}

pub fn function<'a>(reader: &FunctionReader<'_, 'a>, id: Id) -> Result<Value> {
    reader.module.function_value(id).ok_or_else(|| not_a(id, "function"))
}

/// The type of a scalar, vector or pointer shape.
pub fn type_of<'a>(reader: &FunctionReader<'_, 'a>, shape: Shape) -> Result<TypeId> {
    let b = reader.builder;
    let scalar = match shape.kind {
        Kind::Void => TypeId::VOID,
        Kind::Bool => TypeId::BOOL,
        Kind::Int(width) => b.int_type(width)?,
        Kind::Float(16) => b.float_type(Float::Half),
        Kind::Float(32) => b.float_type(Float::Single),
        Kind::Float(64) => b.float_type(Float::Double),
        Kind::Pointer(space) => b.pointer_type(space),
        _ => return Err(Error::invalid(format!("a number is expected in place of {shape}"))),
    };
    Ok(if shape.lanes == 1 { scalar } else { b.vector_type(scalar, shape.lanes)? })
}

/// Converts between booleans and integers, integers of two widths, address spaces, or numbers of lanes.
/// A true lane of a vector is -1.
pub fn adapt<'a>(reader: &FunctionReader<'_, 'a>, value: Value, from: Shape, to: Shape) -> Result<Value> {
    let b = reader.builder;
    if from == to {
        return Ok(value);
    }
    if from.lanes != to.lanes {
        let poison = b.poison(type_of(reader, if from.lanes == 1 { from.kind.vector(to.lanes) } else { from })?)?;
        let mask: Vec<_> = (0..to.lanes).map(|lane| if lane < from.lanes { lane } else { u32::MAX }).collect();
        let resized = match (from.lanes, to.lanes) {
            (1, _) => b.insert_element(poison, value, b.const_i32(0))?,
            (_, 1) => b.extract_element(value, b.const_i32(0))?,
            _ => b.shuffle(value, poison, &mask)?,
        };
        return adapt(reader, resized, from.kind.vector(to.lanes), to);
    }
    let ty = type_of(reader, to)?;
    Ok(match (from.kind, to.kind, b.integer_of(value)) {
        (Kind::Pointer(_), Kind::Pointer(_), _) => b.cast(Cast::AddrSpaceCast, value, ty)?,
        (_, Kind::Bool, _) => b.binary(IntPredicate::Ne, value, b.const_null(b.type_of(value))?)?,
        (_, _, Some(number)) => b.const_bits(ty, number)?,
        (Kind::Bool, ..) if to.lanes > 1 => b.cast(Cast::SExt, value, ty)?,
        _ => reader.resize(value, ty, Cast::ZExt)?,
    })
}

pub fn to_generic<'a>(reader: &FunctionReader<'_, 'a>, pointer: Value) -> Result<Value> {
    let (b, generic) = (reader.builder, reader.builder.pointer_type(space::GENERIC));
    Ok(if b.type_of(pointer) == generic { pointer } else { b.cast(Cast::AddrSpaceCast, pointer, generic)? })
}

/// Applies the steps to a 32-bit value.
pub fn recoded<'a>(reader: &FunctionReader<'_, 'a>, value: Value, steps: &[Step]) -> Result<Value> {
    let b = reader.builder;
    if let Some(number) = b.integer_of(value) {
        return Ok(b.const_i32(recode::evaluate(steps, number as u32)));
    }
    steps.iter().try_fold(reader.resize(value, TypeId::I32, Cast::ZExt)?, |value, step| {
        let (op, number) = step.operation();
        let (op, number) = (binary_op(op), b.const_i32(number));
        Ok(if matches!(step, Step::LookUp(_)) { b.binary(op, number, value) } else { b.binary(op, value, number) }?)
    })
}

fn binary_op(op: Op) -> Opcode {
    crate::function::binary_op(op).expect("each step of a recoding is a binary operation")
}

/// A vector of these lanes.
pub fn gather<'a>(reader: &FunctionReader<'_, 'a>, ty: TypeId, lanes: &[Value]) -> Result<Value> {
    let b = reader.builder;
    Ok((0..)
        .zip(lanes)
        .try_fold(b.poison(ty)?, |whole, (index, &lane)| b.insert_element(whole, lane, b.const_i32(index)))?)
}

impl<'a> Site<'_, '_, 'a> {
    pub(super) fn result_type(&self) -> Result<TypeId> {
        if self.inst.ty == 0 { Ok(TypeId::VOID) } else { self.reader.module.llvm_type(self.inst.ty) }
    }

    /// A variable through which a value is passed.
    pub(super) fn temporary(&mut self, ty: TypeId) -> Result<Value> {
        let b = self.reader.builder;
        let position = b.position();
        b.move_after_allocas(spivot_llvm::ir::BlockId::ENTRY);
        let variable = b.alloca(ty, None, 0);
        b.move_to(position);
        self.note.temporaries = true;
        Ok(variable?)
    }

    /// The address of a copy of the value.
    pub(super) fn by_pointer(&mut self, value: Value) -> Result<Value> {
        let b = self.reader.builder;
        let variable = self.temporary(b.type_of(value))?;
        b.store(value, variable, MemoryAccess::default())?;
        Ok(variable)
    }
}
