//! Every intrinsic that has a translation. `docs/intrinsics.md` lists the rest.

use spivot_common::spirv::ClOp;
use spivot_llvm::inline::Text;
use spivot_llvm::ir::{Cast, FloatOp, IntOp};

use super::Intrinsic;
use super::float::FloatIntrinsic as F;
use super::hints::Hint as H;
use super::integer::IntegerIntrinsic as I;
use super::memory::MemoryIntrinsic as M;
use super::vector::{Reduction as R, VectorIntrinsic as V};

type Name = Text<39>;

const SIGNED: bool = true;
const UNSIGNED: bool = false;

const HINTS: &[(Name, H)] = &Name::rows([
    ("allow.runtime.check", H::Answer(1)),
    ("allow.ubsan.check", H::Answer(1)),
    ("arithmetic.fence", H::ArithmeticFence),
    ("assume", H::Assume),
    ("codeview.annotation", H::Nothing),
    ("dbg", H::Nothing),
    ("debugtrap", H::Nothing),
    ("donothing", H::Nothing),
    ("expect", H::Expect),
    ("experimental.convergence", H::Nothing),
    ("experimental.noalias.scope.decl", H::Nothing),
    ("experimental.widenable.condition", H::Answer(1)),
    ("fake.use", H::Nothing),
    ("get.rounding", H::Answer(1)),
    ("instrprof", H::Nothing),
    ("invariant.end", H::Nothing),
    ("invariant.start", H::Answer(0)),
    ("is.constant", H::Answer(0)),
    ("launder.invariant.group", H::Identity),
    ("lifetime.end", H::Lifetime { starts: false }),
    ("lifetime.start", H::Lifetime { starts: true }),
    ("objectsize", H::ObjectSize),
    ("pcmarker", H::Nothing),
    ("prefetch", H::Nothing),
    ("preserve.static.offset", H::Identity),
    ("pseudoprobe", H::Nothing),
    ("sideeffect", H::Nothing),
    ("ssa.copy", H::Identity),
    ("stackrestore", H::RestoreStack),
    ("stacksave", H::SaveStack),
    ("strip.invariant.group", H::Identity),
    ("trap", H::Trap),
    ("ubsantrap", H::Trap),
    ("va_copy", H::Variadic),
    ("va_end", H::Nothing),
    ("va_start", H::Variadic),
]);

const INTEGERS: &[(Name, I)] = &Name::rows([
    ("abs", I::Absolute),
    ("bitreverse", I::Reverse { group_bits: 1 }),
    ("bswap", I::Reverse { group_bits: 8 }),
    ("clmul", I::CarrylessMultiply),
    ("ctlz", I::LeadingZeros),
    ("ctpop", I::Population),
    ("cttz", I::TrailingZeros),
    ("fshl", I::FunnelShift { left: true }),
    ("fshr", I::FunnelShift { left: false }),
    ("masked.sdiv", I::Masked(IntOp::SDiv)),
    ("masked.srem", I::Masked(IntOp::SRem)),
    ("masked.udiv", I::Masked(IntOp::UDiv)),
    ("masked.urem", I::Masked(IntOp::URem)),
    ("pdep", I::MoveBits { deposits: true }),
    ("pext", I::MoveBits { deposits: false }),
    ("sadd.sat", I::Saturating(IntOp::Add, SIGNED)),
    ("sadd.with.overflow", I::WithOverflow(IntOp::Add, SIGNED)),
    ("scmp", I::Compare(SIGNED)),
    ("sdiv.fix", I::FixedPoint { op: IntOp::SDiv, signed: true, saturates: false }),
    ("sdiv.fix.sat", I::FixedPoint { op: IntOp::SDiv, signed: true, saturates: true }),
    ("smax", I::Extreme(ClOp::s_max)),
    ("smin", I::Extreme(ClOp::s_min)),
    ("smul.fix", I::FixedPoint { op: IntOp::Mul, signed: true, saturates: false }),
    ("smul.fix.sat", I::FixedPoint { op: IntOp::Mul, signed: true, saturates: true }),
    ("smul.with.overflow", I::WithOverflow(IntOp::Mul, SIGNED)),
    ("sshl.sat", I::Saturating(IntOp::Shl, SIGNED)),
    ("ssub.sat", I::Saturating(IntOp::Sub, SIGNED)),
    ("ssub.with.overflow", I::WithOverflow(IntOp::Sub, SIGNED)),
    ("uadd.sat", I::Saturating(IntOp::Add, UNSIGNED)),
    ("uadd.with.overflow", I::WithOverflow(IntOp::Add, UNSIGNED)),
    ("ucmp", I::Compare(UNSIGNED)),
    ("udiv.fix", I::FixedPoint { op: IntOp::UDiv, signed: false, saturates: false }),
    ("udiv.fix.sat", I::FixedPoint { op: IntOp::UDiv, signed: false, saturates: true }),
    ("umax", I::Extreme(ClOp::u_max)),
    ("umin", I::Extreme(ClOp::u_min)),
    ("umul.fix", I::FixedPoint { op: IntOp::Mul, signed: false, saturates: false }),
    ("umul.fix.sat", I::FixedPoint { op: IntOp::Mul, signed: false, saturates: true }),
    ("umul.with.overflow", I::WithOverflow(IntOp::Mul, UNSIGNED)),
    ("ushl.sat", I::Saturating(IntOp::Shl, UNSIGNED)),
    ("usub.sat", I::Saturating(IntOp::Sub, UNSIGNED)),
    ("usub.with.overflow", I::WithOverflow(IntOp::Sub, UNSIGNED)),
]);

const FLOATS: &[(Name, F)] = &Name::rows([
    ("acos", F::OpenCl(ClOp::acos)),
    ("asin", F::OpenCl(ClOp::asin)),
    ("atan", F::OpenCl(ClOp::atan)),
    ("atan2", F::OpenCl(ClOp::atan2)),
    ("canonicalize", F::Canonicalize),
    ("ceil", F::OpenCl(ClOp::ceil)),
    ("convert.from.fp16", F::FromHalfBits),
    ("convert.to.fp16", F::ToHalfBits),
    ("copysign", F::Sign(ClOp::copysign)),
    ("cos", F::OpenCl(ClOp::cos)),
    ("cosh", F::OpenCl(ClOp::cosh)),
    ("exp", F::OpenCl(ClOp::exp)),
    ("exp10", F::OpenCl(ClOp::exp10)),
    ("exp2", F::OpenCl(ClOp::exp2)),
    ("fabs", F::Sign(ClOp::fabs)),
    ("floor", F::OpenCl(ClOp::floor)),
    ("fma", F::FusedMultiplyAdd),
    ("fmuladd", F::MultiplyAdd),
    ("fptosi.sat", F::ToIntSaturating(SIGNED)),
    ("fptoui.sat", F::ToIntSaturating(UNSIGNED)),
    ("fptrunc.round", F::RoundedTruncation),
    ("frexp", F::Frexp),
    ("is.fpclass", F::IsInClass),
    ("ldexp", F::WithExponent(ClOp::ldexp)),
    ("llrint", F::RoundToInt(ClOp::rint)),
    ("llround", F::RoundToInt(ClOp::round)),
    ("log", F::OpenCl(ClOp::log)),
    ("log10", F::OpenCl(ClOp::log10)),
    ("log2", F::OpenCl(ClOp::log2)),
    ("lrint", F::RoundToInt(ClOp::rint)),
    ("lround", F::RoundToInt(ClOp::round)),
    ("maximum", F::Extreme { is_maximum: true, nan_wins: true }),
    ("maximumnum", F::Extreme { is_maximum: true, nan_wins: false }),
    ("maxnum", F::OpenCl(ClOp::fmax)),
    ("minimum", F::Extreme { is_maximum: false, nan_wins: true }),
    ("minimumnum", F::Extreme { is_maximum: false, nan_wins: false }),
    ("minnum", F::OpenCl(ClOp::fmin)),
    ("modf", F::WithOutput(ClOp::modf)),
    ("nearbyint", F::OpenCl(ClOp::rint)),
    ("pow", F::OpenCl(ClOp::pow)),
    ("powi", F::WithExponent(ClOp::pown)),
    ("rint", F::OpenCl(ClOp::rint)),
    ("round", F::OpenCl(ClOp::round)),
    ("roundeven", F::OpenCl(ClOp::rint)),
    ("sin", F::OpenCl(ClOp::sin)),
    ("sincos", F::WithOutput(ClOp::sincos)),
    ("sincospi", F::SinCosPi),
    ("sinh", F::OpenCl(ClOp::sinh)),
    ("sqrt", F::OpenCl(ClOp::sqrt)),
    ("tan", F::OpenCl(ClOp::tan)),
    ("tanh", F::OpenCl(ClOp::tanh)),
    ("trunc", F::OpenCl(ClOp::trunc)),
]);

/// These exist only after `experimental.constrained.`, where the rows above may stand too.
const CONSTRAINED_INSTRUCTIONS: &[(Name, F)] = &Name::rows([
    ("fadd", F::Arithmetic(FloatOp::Add)),
    ("fcmp", F::Compare),
    ("fcmps", F::Compare),
    ("fdiv", F::Arithmetic(FloatOp::Div)),
    ("fmul", F::Arithmetic(FloatOp::Mul)),
    ("fpext", F::Convert(Cast::FPExt)),
    ("fptosi", F::Convert(Cast::FPToSI)),
    ("fptoui", F::Convert(Cast::FPToUI)),
    ("fptrunc", F::Convert(Cast::FPTrunc)),
    ("frem", F::Arithmetic(FloatOp::Rem)),
    ("fsub", F::Arithmetic(FloatOp::Sub)),
    ("sitofp", F::Convert(Cast::SIToFP)),
    ("uitofp", F::Convert(Cast::UIToFP)),
]);

const MEMORY: &[(Name, M)] = &Name::rows([
    ("experimental.memset.pattern", M::FillWithPattern),
    ("experimental.vector.histogram.add", M::Histogram(None)),
    ("experimental.vector.histogram.uadd.sat", M::Histogram(Some(I::Saturating(IntOp::Add, UNSIGNED)))),
    ("experimental.vector.histogram.umax", M::Histogram(Some(I::Extreme(ClOp::u_max)))),
    ("experimental.vector.histogram.umin", M::Histogram(Some(I::Extreme(ClOp::u_min)))),
    ("masked.compressstore", M::MaskedStore { compresses: true }),
    ("masked.expandload", M::MaskedLoad { expands: true }),
    ("masked.gather", M::MaskedLoad { expands: false }),
    ("masked.load", M::MaskedLoad { expands: false }),
    ("masked.scatter", M::MaskedStore { compresses: false }),
    ("masked.store", M::MaskedStore { compresses: false }),
    ("matrix.column.major.load", M::LoadMatrix),
    ("matrix.column.major.store", M::StoreMatrix),
    ("memcpy", M::Copy),
    ("memmove", M::Move),
    ("memset", M::Fill),
    ("ptrmask", M::MaskPointer),
]);

const VECTORS: &[(Name, V)] = &Name::rows([
    ("experimental.cttz.elts", V::TrailingZeroLanes),
    ("experimental.vector.compress", V::Compress),
    ("experimental.vector.extract.last.active", V::LastActive),
    ("experimental.vector.match", V::Match),
    ("get.active.lane.mask", V::ActiveLaneMask),
    ("matrix.multiply", V::MatrixMultiply),
    ("matrix.transpose", V::MatrixTranspose),
    ("stepvector", V::Steps),
    ("vector.deinterleave", V::Deinterleave),
    ("vector.extract", V::Extract),
    ("vector.insert", V::Insert),
    ("vector.interleave", V::Interleave),
    ("vector.partial.reduce.add", V::PartialReduce(R::Int(IntOp::Add))),
    ("vector.partial.reduce.fadd", V::PartialReduce(R::Float(FloatOp::Add))),
    ("vector.reduce.add", V::Reduce(R::Int(IntOp::Add))),
    ("vector.reduce.and", V::Reduce(R::Int(IntOp::And))),
    ("vector.reduce.fadd", V::Reduce(R::Float(FloatOp::Add))),
    ("vector.reduce.fmax", V::Reduce(R::FloatNumber(ClOp::fmax))),
    ("vector.reduce.fmaximum", V::Reduce(R::FloatExtreme { is_maximum: true })),
    ("vector.reduce.fmin", V::Reduce(R::FloatNumber(ClOp::fmin))),
    ("vector.reduce.fminimum", V::Reduce(R::FloatExtreme { is_maximum: false })),
    ("vector.reduce.fmul", V::Reduce(R::Float(FloatOp::Mul))),
    ("vector.reduce.mul", V::Reduce(R::Int(IntOp::Mul))),
    ("vector.reduce.or", V::Reduce(R::Int(IntOp::Or))),
    ("vector.reduce.smax", V::Reduce(R::IntExtreme(ClOp::s_max))),
    ("vector.reduce.smin", V::Reduce(R::IntExtreme(ClOp::s_min))),
    ("vector.reduce.umax", V::Reduce(R::IntExtreme(ClOp::u_max))),
    ("vector.reduce.umin", V::Reduce(R::IntExtreme(ClOp::u_min))),
    ("vector.reduce.xor", V::Reduce(R::Int(IntOp::Xor))),
    ("vector.reverse", V::Reverse),
    ("vector.splice.left", V::Splice { left: true }),
    ("vector.splice.right", V::Splice { left: false }),
]);

/// The row with the longest name that the intrinsic's starts with. A variant may follow, or a factor as in
/// `interleave2`.
fn find<T: Copy>(rows: &[(Name, T)], name: &str) -> Option<T> {
    let is_whole = |rest: &[u8]| matches!(rest, [] | [b'.', ..] | [b'2'..=b'8']);
    let fitting = rows.iter().filter(|(known, _)| name.as_bytes().strip_prefix(known.as_bytes()).is_some_and(is_whole));
    fitting.max_by_key(|(known, _)| known.as_bytes().len()).map(|&(_, row)| row)
}

/// Finds an intrinsic by the name of a function. The verifier has checked the signature of each that this finds.
pub fn named(name: &[u8]) -> Option<Intrinsic> {
    let spivot_llvm::intrinsics::Intrinsic { name, is_constrained, .. } =
        spivot_llvm::intrinsics::Intrinsic::named(name)?;
    if is_constrained {
        return find(CONSTRAINED_INSTRUCTIONS, name).or_else(|| find(FLOATS, name)).map(Intrinsic::Constrained);
    }
    (find(MEMORY, name).map(Intrinsic::Memory))
        .or_else(|| find(HINTS, name).map(Intrinsic::Hint))
        .or_else(|| find(INTEGERS, name).map(Intrinsic::Integer))
        .or_else(|| find(FLOATS, name).map(Intrinsic::Float))
        .or_else(|| find(VECTORS, name).map(Intrinsic::Vector))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_known_intrinsic_has_a_translation() {
        let is_missing =
            |name: &&str| !name.ends_with("annotation") && named(format!("llvm.{name}").as_bytes()).is_none();
        assert_eq!(spivot_llvm::intrinsics::Intrinsic::all_names().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn the_manual_names_every_row() {
        let manual = include_str!("../../../docs/intrinsics.md");
        let (translated, _) = manual.split_once("## Without a translation").unwrap();
        let listed: Vec<_> = translated.split('`').skip(1).step_by(2).collect();
        let covers = |entry: &&str, name: &str| match entry.strip_suffix('*') {
            Some(prefix) => format!("{name}.").starts_with(prefix),
            None => *entry == name,
        };
        let hints = HINTS.iter().filter(|row| !matches!(row.1, H::Variadic)).map(|row| &*row.0);
        let names = hints
            .chain(INTEGERS.iter().map(|row| &*row.0))
            .chain(FLOATS.iter().map(|row| &*row.0))
            .chain(MEMORY.iter().map(|row| &*row.0))
            .chain(VECTORS.iter().map(|row| &*row.0));
        let missing: Vec<_> = names.filter(|name| !listed.iter().any(|entry| covers(entry, name))).collect();
        assert_eq!(missing, [""; 0]);
    }
}
