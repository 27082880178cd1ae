//! The operations of a shader that LLVM has no instruction for. Each is a call of a declared function.

use spivot_common::conventions::Sampler;
use spivot_common::mangle;
use spivot_common::registry::{Friendly, Instruction};
use spivot_common::spirv::{BuiltIn, Op};
use spivot_llvm::ir::{Function, TypeId, Value};

use crate::edit::Emitter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// An instruction of SPIR-V, once for each lane of its result. A scalar operand serves every lane.
    EachLane(Op),
    /// An instruction of SPIR-V that takes or gives a ballot, which is a vector.
    Whole(Op),
    /// An instruction of GLSL.std.450, once for each lane.
    Glsl(u32),
    /// An atomic instruction of SPIR-V. Its pointer never leads to private memory.
    Atomic(Op),
    /// One 32-bit lane of a builtin variable, which has the meaning that OpenCL gives it.
    Input(BuiltIn),
    /// It gives the [`Tag`] of a pointer.
    TagOf,
    /// It gives the address of the buffer that `printf` fills.
    PrintBuffer,
    /// An instruction on images, as the reader spells it.
    Image { op: Op, is_unsigned: bool },
    /// It gives the sampler that has these bits in OpenCL C.
    Sampler,
    /// It takes a SpecId and a default value.
    SpecConstant,
}

/// The two highest bits of a 64-bit pointer. In an address of the device they are both 0 or both 1.
#[derive(Clone, Copy)]
pub enum Tag {
    Private = 1,
    Local = 2,
}

impl Tag {
    pub const SHIFT: u32 = 62;

    pub fn bits(self) -> u64 {
        (self as u64) << Self::SHIFT
    }
}

/// The numbers of the instructions of GLSL.std.450.
pub mod glsl {
    pub const ROUND_EVEN: u32 = 2;
    pub const TRUNC: u32 = 3;
    pub const ABS: u32 = 4;
    pub const FLOOR: u32 = 8;
    pub const CEIL: u32 = 9;
    pub const SIN: u32 = 13;
    pub const COS: u32 = 14;
    pub const TAN: u32 = 15;
    pub const EXP: u32 = 27;
    pub const LOG: u32 = 28;
    pub const EXP2: u32 = 29;
    pub const LOG2: u32 = 30;
    pub const SQRT: u32 = 31;
    pub const INVERSE_SQRT: u32 = 32;
    pub const FMA: u32 = 50;
    pub const LOWEST_BIT: u32 = 73;
    pub const HIGHEST_BIT: u32 = 75;
    pub const MIN_NUMBER: u32 = 79;
    pub const MAX_NUMBER: u32 = 80;
}

const IMAGE_INSTRUCTIONS: [Op; 10] = [
    Op::SampledImage,
    Op::ImageSampleExplicitLod,
    Op::ImageRead,
    Op::ImageWrite,
    Op::ImageQuerySize,
    Op::ImageQuerySizeLod,
    Op::ImageQueryOrder,
    Op::ImageQueryFormat,
    Op::ImageQueryLevels,
    Op::ImageQuerySamples,
];

impl Primitive {
    pub fn of(function: &Function) -> Option<Self> {
        let name = str::from_utf8(&function.name).ok().filter(|_| function.is_declaration())?;
        let Some(own) = name.strip_prefix("vulkan.") else { return Self::of_builtin(mangle::identifier(name)) };
        let mut parts = own.split('.');
        let (kind, number): (_, u32) = (parts.next()?, parts.next()?.parse().ok()?);
        let op = Op(number as u16);
        Some(match kind {
            "each" => Self::EachLane(op),
            "whole" => Self::Whole(op),
            "glsl" => Self::Glsl(number),
            "atomic" => Self::Atomic(op),
            "input" => Self::Input(BuiltIn(number)),
            "tag" => Self::TagOf,
            "print" => Self::PrintBuffer,
            _ => return None,
        })
    }

    fn of_builtin(identifier: &str) -> Option<Self> {
        if identifier == Sampler::INITIALIZER {
            return Some(Self::Sampler);
        }
        let Friendly::Instruction(Instruction::Core(op), postfixes) = Friendly::of(identifier)? else { return None };
        match op {
            Op::SpecConstant => Some(Self::SpecConstant),
            _ if IMAGE_INSTRUCTIONS.contains(&op) => Some(Self::Image { op, is_unsigned: postfixes.unsigned_result }),
            _ => None,
        }
    }

    pub(super) fn call(self, e: &Emitter, result: TypeId, arguments: &[Value]) -> Value {
        let (kind, number) = match self {
            Self::EachLane(op) => ("each", op.0.into()),
            Self::Whole(op) => ("whole", op.0.into()),
            Self::Glsl(number) => ("glsl", number),
            Self::Atomic(op) => ("atomic", op.0.into()),
            Self::Input(builtin) => ("input", builtin.0),
            Self::TagOf => ("tag", 0),
            Self::PrintBuffer => ("print", 0),
            Self::Image { .. } | Self::Sampler | Self::SpecConstant => unreachable!("only the reader makes these"),
        };
        e.builtin(&format!("vulkan.{kind}.{number}"), result, arguments)
    }
}

/// Calls an instruction of GLSL.std.450 whose result has the type of its first operand.
pub(super) fn call_glsl(e: &Emitter, number: u32, arguments: &[Value]) -> Value {
    Primitive::Glsl(number).call(e, e.ty(arguments[0]), arguments)
}
