//! One row of the registry: an OpenCL C function, a SPIR-V instruction, and how their operands correspond.

use spivot_llvm::inline::{List, Text};

use super::types::{Class, Enum, Generic, Pointee, Ty};
use crate::mangle::Primitive;
use crate::spirv::{ClOp, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Core(Op),
    Std(ClOp),
}

impl Instruction {
    /// Gives a number that no other instruction has.
    pub const fn number(self) -> u32 {
        match self {
            Self::Core(op) => op.0 as u32,
            Self::Std(op) => op.0 | 1 << 16,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// The OpenCL C name, perhaps with placeholders. Empty in a row that only says which types an instruction takes.
    pub name: Text<63>,
    pub instruction: Instruction,
    /// What `T` may be in valid SPIR-V.
    pub generic: Generic,
    /// The types for `T` that have an overload in OpenCL C.
    pub declared: Generic,
    pub result: Ty,
    /// The instruction's operands, in SPIR-V's order.
    pub operands: List<Source, 13>,
    pub form: Form,
    pub usage: Usage,
    pub(super) signs: Option<[u8; 2]>,
}

/// Where one operand of the instruction comes from. A `usize` counts the arguments of the OpenCL C call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Argument(usize, Ty),
    /// An argument that may be a scalar where the type is a vector.
    Splat(usize, Ty),
    /// A vector of this argument and those that follow.
    Gather(usize, Ty),
    /// The first two arguments: an image and a sampler.
    Sampled,
    /// The value that this pointer argument points to, which receives the value that was found.
    Expected(usize),
    Constant(Ty, u32),
    Scope(Scope),
    Semantics(Storage, Order),
    Literal(u32),
    /// A mask of image operands, to which an unsigned texel adds `ZeroExtend`. Absent if that leaves it empty.
    ImageOperands(u32),
    /// The name's `{scan}`, as a literal.
    Scan,
    /// The name's `{rounding}`, as a literal.
    Rounding,
    /// `T`'s lanes, as a literal.
    LaneCount,
    /// `T`'s size, as a constant.
    ByteCount,
    /// Any further operands that the grammar allows.
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The function works at this scope alone.
    Fixed(u32),
    /// The name's `{group}` or `{scope}`.
    Named,
    /// OpenCL C does not specify the scope, so the writer uses this one.
    Implied(u32),
    /// A `memory_scope` argument, and the scope if the call leaves it out.
    Argument(usize, u32),
}

/// The kinds of memory that an operation orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// All, for an atomic that is not relaxed.
    Pointer,
    /// The first argument, a `cl_mem_fence_flags`.
    Flags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// OpenCL C does not specify the order, so the writer uses these semantics.
    Implied(u32),
    /// A `memory_order` argument. Sequentially consistent if the call leaves it out.
    Argument(usize),
}

/// What a function does beyond its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// Returns whether the instruction's result equals the expected value.
    CompareExchange,
    /// Negates its second argument.
    Negated,
    /// Takes a 1 that the instruction implies, as its second argument.
    ByOne,
    /// Returns the instruction's result plus this.
    Offset(u32),
    /// Returns the storage bits of the instruction's result as fence flags.
    FenceFlags,
    /// Returns part of an image's size.
    Extent(Extent),
    /// The instruction depends on the two types.
    Convert,
    /// The argument is a constant with the bits of a `sampler_t`.
    Sampler,
    /// Takes any number of further arguments.
    Variadic,
    /// Builds an `ndrange_t` of this many dimensions.
    NdRange(u32),
    /// Takes a block, as a kernel and the block's literal, which the instruction follows with its size and alignment.
    Block(BlockCall),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Width, height or depth.
    Axis(u32),
    /// All of them: two lanes, or four with a 0.
    Dimensions,
    Layers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockCall {
    Query,
    RangeQuery,
    Enqueue { events: bool, local_sizes: bool },
}

/// Which direction uses a row, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Always,
    /// OpenCL C 1.x's way, for which 2.0 has a more general one.
    Legacy,
    /// The writer accepts this spelling and the reader has a better one.
    WriterOnly,
    /// The writer takes this spelling for another instruction that does the same.
    ReaderOnly,
}

/// Which operand of an instruction that takes a block is the block's kernel. Its literal, size and alignment follow.
pub fn block_position(op: Op) -> Option<usize> {
    match op {
        Op::GetKernelWorkGroupSize | Op::GetKernelPreferredWorkGroupSizeMultiple | Op::GetKernelMaxNumSubgroups => {
            Some(0)
        }
        Op::GetKernelNDrangeSubGroupCount
        | Op::GetKernelNDrangeMaxSubGroupSize
        | Op::GetKernelLocalSizeForSubgroupCount => Some(1),
        Op::EnqueueKernel => Some(6),
        _ => None,
    }
}

pub(super) const VOID: Ty = Ty::Fixed(Primitive::Void, 1);

impl Row {
    pub(super) const fn new(
        name: &'static str,
        instruction: Instruction,
        generic: Generic,
        result: Ty,
        operands: &'static [Source],
    ) -> Self {
        let declared = Generic::of(Class::Any);
        Self {
            name: Text::new(name),
            instruction,
            generic,
            declared,
            result,
            operands: List::new(operands, Source::Rest),
            form: Form::Plain,
            usage: Usage::Always,
            signs: None,
        }
    }

    pub(super) const fn taking(self, operands: &[Source]) -> Self {
        Self { operands: List::new(operands, Source::Rest), ..self }
    }

    pub(super) const fn declared(self, declared: Generic) -> Self {
        Self { declared, ..self }
    }

    pub(super) const fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub(super) const fn usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    pub(super) const fn signs(self, signs: &str) -> Self {
        Self { signs: signs.as_bytes().first_chunk().copied(), ..self }
    }

    /// Gives `s` or `u` for the first two arguments if their signedness picks this row, where `T` alone does not.
    pub fn sign_letters(&self) -> &[u8] {
        self.signs.as_slice().as_flattened()
    }

    /// Clang calls these by their plain names.
    pub fn is_mangled(&self) -> bool {
        !self.name.starts_with("__") && !self.name.starts_with("{__?}") && self.name != "printf"
    }

    /// The OpenCL C parameters, in order.
    pub fn parameters(&self) -> Vec<Parameter> {
        let mut parameters: Vec<(usize, Parameter)> = Vec::new();
        let mut add = |index: usize, ty, role| parameters.push((index, Parameter { ty, role }));
        for operand in &self.operands {
            match *operand {
                Source::Argument(index, ty) => add(index, ty, Role::Plain),
                Source::Splat(index, ty) => add(index, ty, Role::Splat),
                Source::Gather(first, Ty::Size(lanes)) => {
                    for index in first..first + lanes as usize {
                        add(index, Ty::Size(1), Role::Plain);
                    }
                }
                Source::Sampled => {
                    add(0, Ty::Image(super::Images::Levelled), Role::Plain);
                    add(1, Ty::Opaque(super::Opaque::Sampler), Role::Plain);
                }
                Source::Expected(index) => add(index, Ty::Pointer(Pointee::T, super::Access::Write), Role::Plain),
                Source::Scope(Scope::Argument(index, _)) => add(index, Ty::Enum(Enum::Scope), Role::Optional),
                Source::Semantics(storage, order) => {
                    if storage == Storage::Flags {
                        add(0, Ty::Fixed(Primitive::UnsignedInt, 1), Role::Plain);
                    }
                    if let Order::Argument(index) = order {
                        add(index, Ty::Enum(Enum::Order), Role::Optional);
                    }
                }
                _ => {}
            }
        }
        if self.form == Form::ByOne {
            add(1, Ty::T, Role::Plain);
        }
        parameters.sort_by_key(|(index, _)| *index);
        parameters.into_iter().map(|(_, parameter)| parameter).collect()
    }

    /// The type that the OpenCL C function returns, where it is not the instruction's.
    pub fn opencl_result(&self) -> Ty {
        match self.form {
            Form::CompareExchange => Ty::Fixed(Primitive::Bool, 1),
            Form::Extent(Extent::Axis(_)) => Ty::Fixed(Primitive::Int, 1),
            Form::Extent(Extent::Layers) => Ty::Size(1),
            Form::Extent(Extent::Dimensions) => Ty::Dimensions,
            _ => self.result,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: Ty,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Splat,
    /// The call may end before it.
    Optional,
}

impl Source {
    /// The operand's type in SPIR-V; `None` for a literal.
    pub fn ty(self) -> Option<Ty> {
        match self {
            Self::Argument(_, ty) | Self::Splat(_, ty) | Self::Gather(_, ty) | Self::Constant(ty, _) => Some(ty),
            Self::Sampled => Some(Ty::SampledImage),
            Self::Expected(_) => Some(Ty::T),
            Self::Scope(_) | Self::Semantics(..) | Self::ByteCount => Some(Ty::Fixed(Primitive::Int, 1)),
            Self::Literal(_) | Self::ImageOperands(_) | Self::Scan | Self::Rounding | Self::LaneCount | Self::Rest => {
                None
            }
        }
    }
}
