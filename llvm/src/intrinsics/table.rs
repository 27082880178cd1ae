//! The signature of each intrinsic that a translation looks into. [`super::signature`] explains the notation.

/// A signature, the first release that has the intrinsics, and their names without `llvm.` and type suffixes.
pub type Row = (&'static str, u32, &'static str);

/// A search goes through the rows in order, so the commonest come first.
#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // Floats
    ("Floats 0", 14, "canonicalize ceil cos exp exp2 fabs floor log log10 log2 nearbyint rint round roundeven sin sqrt trunc"),
    ("Floats 0", 18, "exp10"),
    ("Floats 0", 19, "acos asin atan cosh sinh tan tanh"),
    ("Floats 0 0", 14, "copysign maximum maxnum minimum minnum pow"),
    ("Floats 0 0", 20, "atan2 maximumnum minimumnum"),
    ("Floats 0 0 0", 14, "fma fmuladd"),
    ("Floats 0 Int", 14, "powi"),
    ("Floats 0 Ints:0", 17, "ldexp"),
    ("Floats+Ints:0 0", 17, "frexp"),
    ("Floats+0 0", 20, "sincos"),
    ("Floats+0 0", 21, "modf sincospi"),
    ("Ints Floats:0", 14, "fptosi.sat fptoui.sat llrint llround lrint lround"),
    ("bools:0 Floats i32!", 15, "is.fpclass"),
    ("Floats Floats:0 md", 15, "fptrunc.round"),
    ("Float i16", 14, "convert.from.fp16"),
    ("i16 Float", 14, "convert.to.fp16"),

    // Integers
    ("Ints 0", 14, "bitreverse bswap ctpop"),
    ("Ints 0 i1!", 14, "abs ctlz cttz"),
    ("Ints 0 0", 14, "smax smin umax umin sadd.sat ssub.sat sshl.sat uadd.sat usub.sat ushl.sat"),
    ("Ints 0 0", 22, "clmul"),
    ("Ints 0 0", 23, "pdep pext"),
    ("Ints 0 0 0", 14, "fshl fshr"),
    ("Ints 0 0 bools:0", 23, "masked.sdiv masked.srem masked.udiv masked.urem"),
    ("Ints 0 0 i32!", 14, "smul.fix smul.fix.sat umul.fix umul.fix.sat sdiv.fix sdiv.fix.sat udiv.fix udiv.fix.sat"),
    ("Ints+bools:0 0 0", 14, "sadd.with.overflow ssub.with.overflow smul.with.overflow"),
    ("Ints+bools:0 0 0", 14, "uadd.with.overflow usub.with.overflow umul.with.overflow"),
    ("Ints Ints:0 1", 19, "scmp ucmp"),

    // Hints
    ("void", 14, "trap debugtrap donothing sideeffect"),
    ("void i8!", 14, "ubsantrap"),
    ("void i1", 14, "assume"),
    ("void ...", 14, "codeview.annotation experimental.noalias.scope.decl pcmarker pseudoprobe dbg.declare dbg.value dbg.label"),
    ("void ...", 14, "instrprof.cover instrprof.increment instrprof.increment.step instrprof.value.profile"),
    ("void ...", 17, "instrprof.timestamp instrprof.callsite instrprof.mcdc.parameters instrprof.mcdc.tvbitmap.update"),
    ("void ...", 20, "fake.use"),
    ("token", 17, "experimental.convergence.anchor experimental.convergence.entry experimental.convergence.loop"),
    ("i1", 14, "experimental.widenable.condition"),
    ("i1 md", 19, "allow.runtime.check"),
    ("i1 i8!", 19, "allow.ubsan.check"),
    ("i1 Any", 14, "is.constant"),
    ("i32", 16, "get.rounding"),
    ("Ints 0 0", 14, "expect"),
    ("Ints 0 0 double!", 14, "expect.with.probability"),
    ("Floats 0", 14, "arithmetic.fence"),
    ("Any 0", 14, "ssa.copy"),
    ("Ptr 0", 14, "launder.invariant.group strip.invariant.group"),
    ("ptr ptr", 18, "preserve.static.offset"),
    ("ptr i64! Ptr", 14, "invariant.start"),
    ("void ptr i64! Ptr", 14, "invariant.end"),
    ("void Ptr", 14, "lifetime.start lifetime.end stackrestore va_start va_end"),
    ("void Ptr 0", 14, "va_copy"),
    ("Ptr", 14, "stacksave"),
    ("Int Ptr i1! i1! i1!", 14, "objectsize"),
    ("void Ptr i32! i32! i32!", 14, "prefetch"),
    ("Int 0 Ptr 1 i32", 14, "annotation"),
    ("Ptr 0 Ptr 1 i32 1", 14, "ptr.annotation"),
    ("void Ptr Ptr 1 i32 1", 14, "var.annotation"),

    // Memory
    ("void Ptr Ptr Int i1!", 14, "memcpy memcpy.inline memmove"),
    ("void Ptr i8 Int i1!", 14, "memset"),
    ("void Ptr i8 Int i1!", 15, "memset.inline"),
    ("void Ptr Any Int i1!", 20, "experimental.memset.pattern"),
    ("Ptrs 0 Ints:0", 14, "ptrmask"),
    ("Vector Ptr bools:0 0", 14, "masked.load"),
    ("void Vector Ptr bools:0", 14, "masked.store"),
    ("Vector ptr bools:0 0", 14, "masked.expandload"),
    ("void Vector ptr bools:0", 14, "masked.compressstore"),
    ("Vector Ptrs:0 bools:0 0", 14, "masked.gather"),
    ("void Vector Ptrs:0 bools:0", 14, "masked.scatter"),
    ("void PtrVector Int bools:0", 19, "experimental.vector.histogram.add"),
    ("void PtrVector Int bools:0", 21, "experimental.vector.histogram.uadd.sat experimental.vector.histogram.umax"),
    ("void PtrVector Int bools:0", 21, "experimental.vector.histogram.umin"),
    ("Vector ptr Int i1! i32! i32!", 14, "matrix.column.major.load"),
    ("void Vector ptr Int i1! i32! i32!", 14, "matrix.column.major.store"),

    // Vectors
    ("lane:0 IntVector", 14, "vector.reduce.add vector.reduce.and vector.reduce.mul vector.reduce.or vector.reduce.xor"),
    ("lane:0 IntVector", 14, "vector.reduce.smax vector.reduce.smin vector.reduce.umax vector.reduce.umin"),
    ("lane:0 FloatVector", 14, "vector.reduce.fmax vector.reduce.fmin"),
    ("lane:0 FloatVector", 17, "vector.reduce.fmaximum vector.reduce.fminimum"),
    ("lane:0 lane:0 FloatVector", 14, "vector.reduce.fadd vector.reduce.fmul"),
    ("IntVector 0 IntVector", 22, "vector.partial.reduce.add"),
    ("FloatVector 0 FloatVector", 22, "vector.partial.reduce.fadd"),
    ("Vector 0", 19, "vector.reverse"),
    ("Vector 0 0 i32", 22, "vector.splice.left vector.splice.right"),
    ("Vector 0 Vector i64!", 15, "vector.insert"),
    ("Vector Vector i64!", 15, "vector.extract"),
    ("Vector ...", 19, "vector.interleave2"),
    ("Vector ...", 21, "vector.interleave3 vector.interleave4 vector.interleave5 vector.interleave6"),
    ("Vector ...", 21, "vector.interleave7 vector.interleave8"),
    ("any Vector", 19, "vector.deinterleave2"),
    ("any Vector", 21, "vector.deinterleave3 vector.deinterleave4 vector.deinterleave5 vector.deinterleave6"),
    ("any Vector", 21, "vector.deinterleave7 vector.deinterleave8"),
    ("IntVector", 20, "stepvector"),
    ("BoolVector Int 1", 14, "get.active.lane.mask"),
    ("Int IntVector i1!", 18, "experimental.cttz.elts"),
    ("Vector 0 bools:0 0", 19, "experimental.vector.compress"),
    ("lane:0 Vector bools:0 lane:0", 20, "experimental.vector.extract.last.active"),
    ("bools:0 IntVector IntVector bools:0", 20, "experimental.vector.match"),
    ("Vector 0 i32! i32!", 14, "matrix.transpose"),
    ("Vector Vector Vector i32! i32! i32!", 14, "matrix.multiply"),
];

/// These exist only after `experimental.constrained.`, where those of floats may stand too. Metadata follows their
/// parameters.
pub const CONSTRAINED_ROWS: &[Row] = &[
    ("Floats 0 0", 14, "fadd fdiv fmul frem fsub"),
    ("bools:0 Floats 0 md", 14, "fcmp fcmps"),
    ("Floats Floats:0", 14, "fpext fptrunc"),
    ("Ints Floats:0", 14, "fptosi fptoui"),
    ("Floats Ints:0", 14, "sitofp uitofp"),
];

/// Each earlier name, and today's.
pub const RENAMED: &[(&str, &str)] = &[
    ("experimental.stepvector", "stepvector"),
    ("experimental.vector.deinterleave2", "vector.deinterleave2"),
    ("experimental.vector.extract", "vector.extract"),
    ("experimental.vector.insert", "vector.insert"),
    ("experimental.vector.interleave2", "vector.interleave2"),
    ("experimental.vector.partial.reduce.add", "vector.partial.reduce.add"),
    ("experimental.vector.reverse", "vector.reverse"),
    ("experimental.vector.splice", "vector.splice"),
    ("flt.rounds", "get.rounding"),
];

/// Each intrinsic that old text has with fewer operands, with the fewest that it had and with those it has today.
pub const GROWN: [(&str, usize, usize); 5] =
    [("ctlz", 1, 2), ("cttz", 1, 2), ("objectsize", 2, 4), ("ptr.annotation", 4, 5), ("var.annotation", 4, 5)];

/// The masked intrinsics that had their alignment as an operand, with the position of the pointer that it followed.
pub const ALIGNED_BY_OPERAND: [(&str, usize); 4] =
    [("masked.load", 0), ("masked.gather", 0), ("masked.store", 1), ("masked.scatter", 1)];
