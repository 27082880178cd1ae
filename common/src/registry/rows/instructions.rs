//! The types of instructions that only `__spirv_*` calls reach, and the overloads that SPIR-V has beyond OpenCL C's.

use super::super::image_operands::LOD;
use super::super::{Images, Opaque};
use super::words::*;

macro_rules! rows {
    ($($generic:expr, $result:expr, $operands:expr => $($op:ident)*;)*) => {
        &[$($(core("", Op::$op, $generic, $result, $operands),)*)*]
    };
}

/// Without an OpenCL C function there are no arguments to count.
const fn of(ty: Ty) -> Source {
    Argument(0, ty)
}

const VALUE: Source = of(T);
const INTEGERS: Ty = Ty::Some(INTEGER);
const COUNT: Ty = Ty::Some(INTEGER.scalar());
const ANYTHING: Ty = Ty::Some(ANY);
const NUMBERS: Ty = Ty::Some(NUMBER);
const SCOPE: Source = of(INT);
const POINTER: Source = of(Ty::Pointer(Pointee::VOID, Access::Read));
const IMAGE: Source = of(Ty::Image(Images::All));
const COORDINATE: Source = of(Ty::Coordinate(Class::Number));
const TEXEL: Ty = Ty::Some(NUMBER.lanes(&[1, 2, 3, 4]));
const SAMPLE: Ty = Ty::Some(NUMBER.lanes(&[4]));
const SAMPLER: Ty = Ty::Opaque(Opaque::Sampler);
const EVENT: Ty = Ty::Opaque(Opaque::Event);
const ELEMENTS: Source = of(Ty::Pointer(Pointee::T, Access::Read));
const PACKED: Source = of(Ty::Some(INTEGER.widths(&[32]).scalar()));
const VECTOR: Generic = INTEGER.lanes(VECTORS);

pub const ROWS: &[Row] = rows! {
    INTEGER, T, UNARY => SNegate Not;
    INTEGER, T, BINARY => IAdd ISub IMul UDiv SDiv UMod SRem SMod BitwiseOr BitwiseXor BitwiseAnd;
    INTEGER, T, &[VALUE, of(Ty::SignedT)] => ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic;
    INTEGER, T, UNARY => BitCount;
    INTEGER, Ty::Test, BINARY => IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual;
    INTEGER, Ty::Test, BINARY => ULessThan SLessThan ULessThanEqual SLessThanEqual;
    INTEGER, ANYTHING, BINARY => IAddCarry ISubBorrow UMulExtended SMulExtended;
    INTEGER, T, &[VALUE, of(COUNT), of(COUNT)] => BitFieldSExtract BitFieldUExtract;
    INTEGER, T, &[VALUE, VALUE, of(COUNT), of(COUNT)] => BitFieldInsert;
    INTEGER, T, &[VALUE, VALUE, VALUE, of(INT)] => BitwiseFunctionINTEL;
    VECTOR, COUNT, BINARY => SDot UDot SUDot;
    VECTOR, COUNT, &[VALUE, VALUE, of(COUNT)] => SDotAccSat UDotAccSat SUDotAccSat;
    ANY, COUNT, &[PACKED, PACKED, Literal(0)] => SDot UDot SUDot;
    ANY, COUNT, &[PACKED, PACKED, of(COUNT), Literal(0)] => SDotAccSat UDotAccSat SUDotAccSat;
    FLOAT, T, UNARY => FNegate ArithmeticFenceEXT FSigmoidINTEL;
    FLOAT32, T, UNARY => RoundFToTF32INTEL;
    FLOAT, T, BINARY => FAdd FSub FMul FDiv FRem FMod;
    FLOAT, T, TERNARY => FmaKHR;
    FLOAT.lanes(VECTORS), T, &[VALUE, of(Ty::Element)] => VectorTimesScalar;
    FLOAT, Ty::Test, BINARY => LessOrGreater FUnordEqual FUnordLessThan FUnordGreaterThan;
    FLOAT, Ty::Test, BINARY => FUnordLessThanEqual FUnordGreaterThanEqual;
    BOOLEAN, T, UNARY => LogicalNot;
    BOOLEAN, T, BINARY => LogicalEqual LogicalNotEqual LogicalOr LogicalAnd;
    ANY, T, &[of(Ty::Test), VALUE, VALUE] => Select;
    ANY, T, UNARY => CopyObject;
    ANY, T, BINARY => ExpectKHR;
    ANY, VOID, &[of(BOOL)] => AssumeTrueKHR;
    ANY, Ty::Element, &[VALUE, of(COUNT)] => VectorExtractDynamic;
    ANY, T, &[VALUE, of(Ty::Element), of(COUNT)] => VectorInsertDynamic;
    ANY, BOOL, &[POINTER, POINTER] => PtrEqual PtrNotEqual;
    ANY, COUNT, &[POINTER, POINTER] => PtrDiff;
    ANY, COUNT, &[POINTER] => ConvertPtrToU;
    ANY, Ty::Pointer(Pointee::VOID, Access::Read), &[of(COUNT)] => ConvertUToPtr;
    ANY, T, &[ELEMENTS, Rest] => Load;
    ANY, VOID, &[of(Ty::Pointer(Pointee::T, Access::Write)), VALUE, Rest] => Store;
    ANY, EVENT, &[SCOPE, ELEMENTS, ELEMENTS, of(SIZE), of(SIZE), of(EVENT)] => GroupAsyncCopy;
    NUMBER.scalar(), T, &[of(Ty::Pointer(Pointee::T, Access::Atomic)), SCOPE, SCOPE, SCOPE, VALUE, VALUE] => AtomicCompareExchangeWeak;
    ANY, Ty::SampledImage, &[of(Ty::Image(Images::Levelled)), of(SAMPLER)] => SampledImage;
    ANY, Ty::Image(Images::All), &[of(Ty::SampledImage)] => Image;
    ANY, SAMPLE, &[of(Ty::SampledImage), COORDINATE, ImageOperands(LOD), of(NUMBERS)] => ImageSampleExplicitLod;
    ANY, TEXEL, &[IMAGE, COORDINATE, Rest] => ImageRead;
    ANY, VOID, &[IMAGE, COORDINATE, of(TEXEL), Rest] => ImageWrite;
    ANY, Ty::Extents, &[IMAGE, of(COUNT)] => ImageQuerySizeLod;
    ANY, Ty::Extents, &[IMAGE] => ImageQuerySize;
    ANY, T, &[SCOPE, VALUE, of(INTEGERS)] => GroupBroadcast;
    ANY, T, &[SCOPE, VALUE] => GroupNonUniformBroadcastFirst;
    ANY, T, &[SCOPE, VALUE, of(COUNT)] => GroupNonUniformBroadcast GroupNonUniformShuffle GroupNonUniformShuffleXor;
    ANY, T, &[SCOPE, VALUE, of(COUNT)] => GroupNonUniformShuffleUp GroupNonUniformShuffleDown GroupNonUniformRotateKHR;
    ANY, T, &[SCOPE, VALUE, of(COUNT)] => GroupNonUniformQuadBroadcast GroupNonUniformQuadSwap;
    BOOLEAN, BOOL, &[SCOPE, VALUE] => GroupNonUniformAllEqual;
    BOOLEAN, T, &[SCOPE, Scan, VALUE, Rest] => GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor;
    NUMBER, T, &[POINTER] => SubgroupBlockReadINTEL;
    NUMBER, VOID, &[POINTER, VALUE] => SubgroupBlockWriteINTEL;
    NUMBER, T, &[IMAGE, of(INT2)] => SubgroupImageBlockReadINTEL;
    NUMBER, VOID, &[IMAGE, of(INT2), VALUE] => SubgroupImageBlockWriteINTEL;
    ANY, VOID, &[POINTER, of(INT), Rest] => SubgroupBlockPrefetchINTEL;
};
