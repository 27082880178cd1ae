//! The registry's view of lowered values, and the conversions between a call's types and an instruction's.

use spivot_common::conventions::space;
use spivot_common::registry::{Image, Kind, Opaque, OperandInfo, Shape};
use spivot_common::spirv::{FPEncoding, Op, StorageClass};

use super::Site;
use crate::builder::Builder;
use crate::code::{Code, Id, Operand, Ty, Type, Types};

pub fn shape_of(types: &Types, ty: Ty) -> Shape {
    let kind = match types[types.scalar(ty)] {
        Type::Void => Kind::Void,
        Type::Bool => Kind::Bool,
        Type::Int(width) => Kind::Int(width),
        Type::Float(width, None) => Kind::Float(width),
        Type::Float(_, Some(FPEncoding::BFloat16KHR)) => Kind::BFloat,
        Type::Pointer(storage, _) => Kind::Pointer(space::of(storage)),
        Type::Other(Op::TypeSampledImage, ref operands) => match operands[..] {
            [Operand::Type(image)] => shape_of(types, image).kind.image().map_or(Kind::Other, Kind::SampledImage),
            _ => Kind::Other,
        },
        Type::Other(op, ref operands) => {
            let words = operands.iter().map(|operand| match *operand {
                Operand::Literal(word) | Operand::Enum(_, word) => word,
                _ => 0,
            });
            Kind::of_opaque(op, &words.collect::<Vec<_>>())
        }
        _ => Kind::Other,
    };
    kind.vector(types.lanes(ty))
}

/// The type of a scalar or vector shape.
pub fn ty_of(types: &mut Types, shape: Shape) -> Option<Ty> {
    let scalar = match shape.kind {
        Kind::Void => Ty::VOID,
        Kind::Bool => Ty::BOOL,
        Kind::Int(width) => types.int(width),
        Kind::Float(width) => types.float(width),
        Kind::BFloat => types.intern(Type::Float(16, Some(FPEncoding::BFloat16KHR))),
        Kind::Opaque(Opaque::Event) => types.other(Op::TypeEvent, &[]),
        Kind::Opaque(Opaque::DeviceEvent) => types.other(Op::TypeDeviceEvent, &[]),
        _ => return None,
    };
    Some(types.vector(scalar, shape.lanes))
}

pub fn info_of(code: &Code, value: Id) -> OperandInfo {
    if code[value].op == Op::Function {
        return OperandInfo::of(Kind::Pointer(space::PRIVATE).scalar());
    }
    let constant = code.known_bits(value).map(|bits| bits as u32);
    OperandInfo { constant, ..OperandInfo::of(shape_of(&code.types, code.ty(value))) }
}

pub fn image_of(code: &Code, value: Id) -> Option<Image> {
    shape_of(&code.types, code.ty(value)).kind.image()
}

/// Extends with zeros, or truncates.
pub fn resize(builder: &mut Builder, value: Id, ty: Ty) -> Id {
    match builder.code.known_bits(value) {
        _ if builder.ty(value) == ty => value,
        Some(bits) => builder.constant(ty, bits),
        None => builder.op(Op::UConvert, ty, &[value]),
    }
}

/// `value op number`, with the number in every lane.
pub fn with_constant(builder: &mut Builder, op: Op, value: Id, number: u64) -> Id {
    let number = builder.constant(builder.ty(value), number);
    builder.binary(op, value, number)
}

/// Whether each lane is not zero or, with `by_sign`, is negative.
pub fn truth(builder: &mut Builder, value: Id, by_sign: bool) -> Id {
    let (ty, width) = (builder.ty(value), builder.code.types.scalar_bits(builder.ty(value)));
    let is_true = |bits: u64| if by_sign { bits >> (width - 1).min(63) != 0 } else { bits != 0 };
    let booleans = builder.code.types.shaped_like(Ty::BOOL, ty);
    if ty == booleans {
        return value;
    }
    if let Some(bits) = builder.code.known_bits(value) {
        return builder.constant(booleans, is_true(bits).into());
    }
    if builder.code[value].op == Op::Select
        && let &[Operand::Id(condition), Operand::Id(yes), Operand::Id(no)] = builder.code.operands(value)
        && builder.ty(condition) == booleans
        && builder.code.known_bits(yes).is_some_and(is_true)
        && builder.code.is_zero(no)
    {
        builder.code.glue(value);
        return condition;
    }
    let zero = builder.null(ty);
    builder.test(if by_sign { Op::SLessThan } else { Op::INotEqual }, &[value, zero])
}

/// As many lanes as `ty` has, with zeros for those that the vector lacks.
pub fn first_lanes(builder: &mut Builder, vector: Id, ty: Ty) -> Id {
    let mut operands = vec![vector.into(), builder.null(builder.ty(vector)).into()];
    operands.extend((0..builder.code.types.lanes(ty)).map(Operand::Literal));
    builder.emit(Op::VectorShuffle, ty, &operands)
}

pub fn to_generic(builder: &mut Builder, pointer: Id) -> Id {
    let generic = builder.code.types.pointer(StorageClass::Generic);
    match builder.code[pointer].op {
        _ if builder.ty(pointer) == generic => pointer,
        Op::ConstantNull => builder.null(generic),
        _ => builder.op(Op::PtrCastToGeneric, generic, &[pointer]),
    }
}

impl Site<'_, '_, '_> {
    /// Converts between integers of two widths, or between integers and booleans. A true lane of a vector is -1.
    pub(super) fn adapt(&mut self, value: Id, ty: Ty) -> Id {
        let builder = self.builder();
        let given = builder.ty(value);
        if given == ty || ty == Ty::VOID {
            value
        } else if builder.code.types.scalar(ty) == Ty::BOOL {
            truth(builder, value, false)
        } else if builder.code.types.scalar(given) == Ty::BOOL {
            let yes = builder.constant(ty, if builder.code.types.lanes(ty) == 1 { 1 } else { u64::MAX });
            let no = builder.null(ty);
            let number = builder.select(value, yes, no);
            self.undone_by(number, Op::INotEqual, &[no.into()], value)
        } else {
            let resized = resize(builder, value, ty);
            if builder.code.types.scalar_bits(ty) > builder.code.types.scalar_bits(given) {
                self.undone_by(resized, Op::UConvert, &[], value);
            }
            resized
        }
    }
}
