//! Calls by SPIR-V friendly names: the arguments are the instruction's operands.

use spivot_common::Result;
use spivot_common::conventions::space;
use spivot_common::mangle::{Expression, Primitive, Qualifiers, Space, Symbol, Type};
use spivot_common::registry::{
    Instruction, Kind, Match, Postfixes, Scheme, Shape, block_position, friendly_name, friendly_opaque_name,
};
use spivot_common::spirv::{ClOp, Op};
use spivot_llvm::ir::Value;

use super::values::{adapt, shape_of, type_of};
use super::{Site, calls};
use crate::function::{FunctionReader, Values};
use crate::module::{Callee, TypeInfo, TypeKind};

/// How many pointers deep a name spells a type out. Pointers may form a cycle.
const POINTER_DEPTH: u32 = 4;

/// These give unsigned integers in OpenCL C, and their friendly names say signed ones.
const BLOCK_READS: [Op; 3] =
    [Op::SubgroupBlockReadINTEL, Op::SubgroupImageBlockReadINTEL, Op::SubgroupImageMediaBlockReadINTEL];

/// A vector of booleans is passed as one of bytes, since OpenCL C has none.
fn passed_as(shape: Shape) -> Shape {
    if shape.kind == Kind::Bool && shape.lanes > 1 { Kind::Int(8).vector(shape.lanes) } else { shape }
}

impl<'a> Site<'_, '_, 'a> {
    pub(super) fn friendly(&mut self, cached: &mut Option<Value>) -> Result<Value> {
        let has_bytes = Match::has_booleans_as_bytes(self.instruction);
        let shape = |shape| if has_bytes { passed_as(shape) } else { shape };
        let passed = self
            .values
            .iter()
            .zip(&self.infos)
            .map(|(&value, info)| adapt(self.reader, value, info.shape, shape(info.shape)));
        let (arguments, result) = (passed.collect::<Result<Values>>()?, shape(self.result));
        let call = self.call(cached, &arguments, |site| {
            let found = Match::of_instruction(site.instruction, site.signature());
            let parameters = (0..site.ids.len()).map(|index| match site.infos[index].shape {
                given if shape(given) != given => Ok(shape(given).mangled(false).unwrap_or(Primitive::Void.into())),
                _ => {
                    let is_handle =
                        (Op::ConvertHandleToImageINTEL..=Op::ConvertHandleToSampledImageINTEL).contains(&site.inst.op);
                    let is_unsigned = is_handle || found.is_some_and(|it| it.has_unsigned_operand(index));
                    let ty = site.mangled_operand(index, is_unsigned)?;
                    Ok(if found.is_some_and(|it| it.has_constant_pointee(index)) { to_constant(ty) } else { ty })
                }
            });
            let parameters = parameters.collect::<Result<_>>()?;
            let storage = site
                .infos
                .get(1)
                .and_then(|info| info.constant)
                .filter(|_| site.inst.op == Op::GenericCastToPtrExplicit);
            let unsigned_result = found.is_some_and(|found| found.returns_unsigned())
                && !BLOCK_READS.contains(&site.inst.op)
                || matches!(site.inst.op, Op::UDot | Op::UDotAccSat);
            let mut callee =
                site.friendly_callee(Postfixes { unsigned_result, storage, ..Postfixes::default() }, parameters)?;
            if result != site.result {
                callee.result = type_of(site.reader, result)?;
            }
            let names_pointee = found.is_none_or(|found| found.row.is_typed_by_pointee());
            callee.is_ambiguous = names_pointee && site.infos.iter().any(|info| info.pointee.is_some());
            Ok(callee)
        })?;
        adapt(self.reader, call, result, self.result)
    }

    pub(super) fn friendly_callee(&self, postfixes: Postfixes, mut parameters: Vec<Type>) -> Result<Callee> {
        let result = match self.result.opencl_name(postfixes.unsigned_result) {
            None if self.instruction.names_its_result() => Some(
                mangled(self.reader, self.reader.module.ty(self.inst.ty)?, postfixes.unsigned_result, 0)?.to_string(),
            ),
            name => name,
        };
        let is_variadic = self.instruction == Instruction::Std(ClOp::printf);
        if is_variadic {
            let space = if let Kind::Pointer(space) = self.infos[0].shape.kind { space } else { space::CONSTANT };
            let qualifiers = Qualifiers { constant: true, ..in_space(self.reader, space) };
            parameters = vec![Type::from(Primitive::Char).qualified(qualifiers).pointer(), Primitive::Ellipsis.into()];
        }
        let symbol = Symbol::function(&friendly_name(self.instruction, result.as_deref(), postfixes), parameters);
        Ok(Callee { is_variadic, ..Callee::new(symbol.to_string(), self.result_type()?, self.effects()) })
    }

    pub(super) fn mangled_operand(&self, index: usize, unsigned: bool) -> Result<Type> {
        match self.ids[index] {
            0 => Ok(if unsigned { Primitive::UnsignedInt } else { Primitive::Int }.into()),
            _ if block_position(self.inst.op) == Some(index) => {
                let block = Type::Function(vec![Primitive::Void.into(); 2]);
                Ok(Type::Vendor("block_pointer".to_owned(), Vec::new(), Box::new(block)))
            }
            id if self.inst.op == Op::CooperativeMatrixLengthKHR
                && let Ok(ty) = self.reader.module.ty(id) =>
            {
                mangled(self.reader, ty, false, 0)
            }
            id => mangled(self.reader, self.reader.module.type_of(id)?, unsigned, 0),
        }
    }
}

fn to_constant(ty: Type) -> Type {
    let Type::Pointer(pointee) = ty else { return ty };
    let qualifiers = Qualifiers { constant: true, ..pointee.qualifiers() };
    pointee.qualified(qualifiers).pointer()
}

pub fn in_space(reader: &FunctionReader, number: u32) -> Qualifiers {
    let space = match calls::scheme(reader) {
        Scheme::Numbered => Some(Space::Numbered(number)).filter(|_| number != space::PRIVATE),
        named => Some(named.space(number)),
    };
    Qualifiers { space, ..Qualifiers::default() }
}

/// An opaque type is mangled as the pointer to a struct that it was before LLVM had target types.
fn mangled<'a>(reader: &FunctionReader<'_, 'a>, ty: TypeInfo<'a>, unsigned: bool, depth: u32) -> Result<Type> {
    let inner = |id| mangled(reader, reader.module.ty(id)?, unsigned, depth + 1);
    let pointer = |pointee: Type, space| Ok(pointee.qualified(in_space(reader, space)).pointer());
    let inst = reader.module.definition(ty.id)?;
    let opaque = |parameters: &[String], space| {
        let name = inst.op.info().map_or("", |info| info.name()).trim_start_matches("Type");
        pointer(Type::named(&friendly_opaque_name(name, parameters)), space)
    };
    let element = |id, unsigned| {
        shape_of(&reader.module, reader.module.ty(id)?)
            .map(|shape| shape.opencl_name(unsigned).unwrap_or("void".to_owned()))
    };
    let image = |words: &[u32]| -> Result<Vec<String>> {
        let numbers = words[1..].iter().chain(&[0]).take(7).map(u32::to_string);
        Ok(std::iter::once(element(words[0], false)?).chain(numbers).collect())
    };
    match ty.kind {
        _ if depth > POINTER_DEPTH => Ok(Primitive::Void.into()),
        TypeKind::Void | TypeKind::Bool | TypeKind::Int { .. } | TypeKind::Float { .. } => {
            let kind = match (ty.kind, shape_of(&reader.module, ty)?.kind) {
                (TypeKind::Float { bits, .. }, Kind::Other) => Kind::Int(bits),
                (_, kind) => kind,
            };
            let odd =
                || Type::BitInt { signed: !unsigned, width: Expression::Number(kind.width().unwrap_or(0).into()) };
            Ok(kind.primitive(unsigned).map_or_else(odd, Type::from))
        }
        TypeKind::Vector { element, count } => Ok(Type::Vector(count, Box::new(inner(element)?))),
        TypeKind::Array { element, count } => {
            Ok(Type::Array(Some(Expression::Number(count)), Box::new(inner(element)?)))
        }
        TypeKind::Pointer { storage, pointee } => {
            pointer(pointee.map_or(Ok(Primitive::Void.into()), inner)?, reader.module.address_space(storage)?)
        }
        TypeKind::Struct { .. } | TypeKind::Opaque { .. } | TypeKind::Function { .. } => {
            let name = str::from_utf8(reader.module.name(ty.id).unwrap_or_default())
                .unwrap_or_default()
                .trim_start_matches("struct.");
            let is_identifier = name.starts_with(char::is_alphabetic)
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            Ok(Type::named(if is_identifier { name } else { "structtype" }))
        }
        TypeKind::Image(_) => opaque(&image(inst.operands)?, space::GLOBAL),
        TypeKind::SampledImage { image: id } => opaque(&image(reader.module.definition(id)?.operands)?, space::GLOBAL),
        TypeKind::Pipe { access } => opaque(&[access.0.to_string()], space::GLOBAL),
        TypeKind::CooperativeMatrix { element: id } => {
            let numbers = inst.operands[1..].iter().map(|&id| reader.module.word(id).map(|number| number.to_string()));
            opaque(&std::iter::once(element(id, unsigned)).chain(numbers).collect::<Result<Vec<_>>>()?, space::GLOBAL)
        }
        TypeKind::Handle(Op::TypeSampler) => opaque(&[], space::CONSTANT),
        TypeKind::Handle(_) => opaque(&[], space::PRIVATE),
    }
}
