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
        Kind::Float(width) => types.intern(Type::Float(width, None)),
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
pub fn resize(code: &mut Builder, value: Id, ty: Ty) -> Id {
    match code.known_bits(value) {
        _ if code.ty(value) == ty => value,
        Some(bits) => code.constant(ty, bits),
        None => code.op(Op::UConvert, ty, &[value]),
    }
}

/// `value op number`, with the number in every lane.
pub fn with_constant(code: &mut Builder, op: Op, value: Id, number: u64) -> Id {
    let number = code.constant(code.ty(value), number);
    code.binary(op, value, number)
}

/// Whether each lane is not zero or, with `by_sign`, is negative.
pub fn truth(code: &mut Builder, value: Id, by_sign: bool) -> Id {
    let (ty, width) = (code.ty(value), code.types.scalar_bits(code.ty(value)));
    let is_true = |bits: u64| if by_sign { bits >> (width - 1).min(63) != 0 } else { bits != 0 };
    let booleans = code.types.shaped_like(Ty::BOOL, ty);
    if ty == booleans {
        return value;
    }
    if let Some(bits) = code.known_bits(value) {
        return code.constant(booleans, is_true(bits).into());
    }
    if code[value].op == Op::Select
        && let &[Operand::Id(condition), Operand::Id(yes), Operand::Id(no)] = code.operands(value)
        && code.ty(condition) == booleans
        && code.known_bits(yes).is_some_and(is_true)
        && code.is_zero(no)
    {
        code.glue(value);
        return condition;
    }
    let zero = code.null(ty);
    code.test(if by_sign { Op::SLessThan } else { Op::INotEqual }, &[value, zero])
}

/// As many lanes as `ty` has, with zeros for those that the vector lacks.
pub fn first_lanes(code: &mut Builder, vector: Id, ty: Ty) -> Id {
    let mut operands = vec![vector.into(), code.null(code.ty(vector)).into()];
    operands.extend((0..code.types.lanes(ty)).map(Operand::Literal));
    code.emit(Op::VectorShuffle, ty, &operands)
}

pub fn to_generic(code: &mut Builder, pointer: Id) -> Id {
    let generic = code.types.pointer(StorageClass::Generic);
    match code[pointer].op {
        _ if code.ty(pointer) == generic => pointer,
        Op::ConstantNull => code.null(generic),
        _ => code.op(Op::PtrCastToGeneric, generic, &[pointer]),
    }
}

impl Site<'_, '_, '_> {
    /// Converts between integers of two widths, or between integers and booleans. A true lane of a vector is -1.
    pub(super) fn adapt(&mut self, value: Id, ty: Ty) -> Id {
        let code = self.code();
        let given = code.ty(value);
        if given == ty || ty == Ty::VOID {
            value
        } else if code.types.scalar(ty) == Ty::BOOL {
            truth(code, value, false)
        } else if code.types.scalar(given) == Ty::BOOL {
            let yes = code.constant(ty, if code.types.lanes(ty) == 1 { 1 } else { u64::MAX });
            let no = code.null(ty);
            let number = code.select(value, yes, no);
            self.undone_by(number, Op::INotEqual, &[no.into()], value)
        } else {
            let resized = resize(code, value, ty);
            if code.types.scalar_bits(ty) > code.types.scalar_bits(given) {
                self.undone_by(resized, Op::UConvert, &[], value);
            }
            resized
        }
    }
}
