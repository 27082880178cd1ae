//! Calls that stand for instructions which build, take apart or cast values. A row cannot say their types.

use spivot_common::registry::minifloat::Conversion;
use spivot_common::spirv::{Op, StorageClass};
use spivot_common::{Error, Result};

use super::Site;
use crate::code::{Id, Ty, Type};

/// The instructions that a call cannot say enough about, with what to write instead.
const UNCALLABLE: [(&[Op], &str); 7] = [
    (&[Op::CopyMemory], "call `llvm.memcpy`"),
    (&[Op::CopyLogical], "use `extractvalue` and `insertvalue`"),
    (&[Op::ImageFetch, Op::ImageTexelPointer], "a kernel reads an image with `__spirv_ImageRead`"),
    (&[Op::ConstantFunctionPointerINTEL, Op::FunctionPointerCallINTEL], "use the function's address"),
    (&[Op::AsmTargetINTEL, Op::AsmINTEL, Op::AsmCallINTEL], "use inline assembly"),
    (&[Op::AliasDomainDeclINTEL, Op::AliasScopeDeclINTEL, Op::AliasScopeListDeclINTEL], "use `!alias.scope` metadata"),
    (&[Op::CompositeConstructContinuedINTEL], "use `insertvalue`"),
];

const NAMED_SPACES: [StorageClass; 3] = [StorageClass::Function, StorageClass::Workgroup, StorageClass::CrossWorkgroup];

impl Site<'_, '_, '_> {
    pub(super) fn check_structure(&self, op: Op) -> Result<()> {
        if let Some((_, instead)) = UNCALLABLE.iter().find(|(ops, _)| ops.contains(&op)) {
            return Err(Error::unsupported(format!("{op:?} cannot be called")).with_help(*instead));
        }
        if Conversion::is_only_name_of(op) {
            return Err(Error::unsupported(format!("{op:?} cannot be called by this name, which lacks the formats"))
                .with_help("call a function such as `__builtin_spirv_ClampConvertFP16ToE4M3INTEL`"));
        }
        let (builder, result) = (&self.lowerer.builder, self.result);
        let types = &builder.code.types;
        let bits = |ty: Ty| if types.scalar(ty) == Ty::BOOL { 0 } else { types.scalar_bits(ty) * types.lanes(ty) };
        let is_vector = |ty: Ty| types.lanes(ty) > 1;
        let is_a = |ty: Ty, wanted: Op| matches!(types[ty], Type::Other(op, _) if op == wanted);
        let casts = |named: Ty, generic: Ty| {
            types.storage(named).is_some_and(|storage| NAMED_SPACES.contains(&storage))
                && types.storage(generic) == Some(StorageClass::Generic)
        };
        let given: Vec<_> = self.arguments.iter().map(|&argument| builder.ty(argument)).collect();
        let (fits, expected) = match op {
            Op::Bitcast => (
                matches!(given[..], [from] if from != result && bits(from) == bits(result) && bits(from) != 0
                    || from == result && (bits(from) != 0 || types.storage(from).is_some())),
                "numbers of the same size",
            ),
            Op::PtrCastToGeneric => (
                matches!(given[..], [from] if casts(from, result)),
                "generic pointer (private, local or global pointer)",
            ),
            Op::GenericCastToPtr => (
                matches!(given[..], [from] if casts(result, from)),
                "private, local or global pointer (generic pointer)",
            ),
            Op::CopyMemorySized => (
                matches!(given[..], [to, from, size, ..]
                    if types.storage(to).is_some_and(|to| to != StorageClass::UniformConstant)
                        && types.storage(from).is_some()
                        && matches!(types[size], Type::Int(_))
                        && !builder.code.is_zero(self.arguments[2])),
                "void (pointer, pointer, integer other than 0)",
            ),
            Op::VectorShuffle => {
                let picks = |lanes: u32, &lane: &Id| {
                    builder.code.known_bits(lane).is_some_and(|lane| lane < lanes.into() || lane == u32::MAX.into())
                };
                let fits = matches!(given[..], [left, right, ref picked @ ..]
                    if [left, right, result].iter().all(|&ty| is_vector(ty) && types.scalar(ty) == types.scalar(result))
                        && picked.len() == types.lanes(result) as usize
                        && self.arguments[2..].iter().all(|lane| picks(types.lanes(left) + types.lanes(right), lane)));
                (fits, "vector (vector, vector, a constant int for each lane)")
            }
            Op::CompositeExtract => (self.member_at(0) == Some(result), "member (composite, constant int, ...)"),
            Op::CompositeInsert => (
                given.get(1) == Some(&result) && self.member_at(1) == Some(given[0]),
                "composite (member, composite, constant int, ...)",
            ),
            Op::VectorExtractDynamic | Op::VectorInsertDynamic | Op::Dot => {
                (given.first().is_some_and(|&ty| is_vector(ty)), "a vector")
            }
            Op::ConstantSampler => (is_a(result, Op::TypeSampler), "a sampler"),
            Op::ConstantPipeStorage => (is_a(result, Op::TypePipeStorage), "a pipe's storage"),
            Op::CreatePipeFromPipeStorage => (is_a(result, Op::TypePipe), "a pipe"),
            Op::NamedBarrierInitialize => {
                (is_a(result, Op::TypeNamedBarrier) && given == [Ty::U32], "named barrier (int)")
            }
            Op::MemoryNamedBarrier => {
                (given.first().is_some_and(|&ty| is_a(ty, Op::TypeNamedBarrier)), "void (named barrier, int, int)")
            }
            Op::ExpectKHR => (types.is_int(result) || types.scalar(result) == Ty::BOOL, "integers or booleans"),
            _ if (Op::GroupNonUniformBroadcast..=Op::GroupNonUniformBroadcastFirst).contains(&op)
                || (Op::GroupNonUniformShuffle..=Op::GroupNonUniformShuffleDown).contains(&op)
                || op == Op::GroupNonUniformRotateKHR =>
            {
                (types.scalar_bits(result) != 0, "numbers or booleans")
            }
            Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap => (
                types.scalar_bits(result) != 0
                    && self.arguments.get(2).is_some_and(|&lane| builder.code[lane].is_global),
                "numbers or booleans, and a constant last operand",
            ),
            _ => return Ok(()),
        };
        if fits { Ok(()) } else { Err(self.expected(expected)) }
    }

    /// The type that the constants after an argument reach in it.
    fn member_at(&self, composite: usize) -> Option<Ty> {
        let builder = &self.lowerer.builder;
        let (&whole, path) = self.arguments.get(composite..)?.split_first().filter(|(_, path)| !path.is_empty())?;
        path.iter().try_fold(builder.ty(whole), |ty, &index| match builder.code.types[ty] {
            Type::Other(Op::TypeCooperativeMatrixKHR, _) => Some(super::convert::component(&builder.code.types, ty)),
            _ => {
                let index =
                    builder.code.known_bits(index).filter(|&index| index < builder.code.types.member_count(ty))?;
                Some(builder.code.types.member(ty, index as u32))
            }
        })
    }
}
