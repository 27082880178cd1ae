//! Floating-point intrinsics, plain and constrained.

use spivot_common::consumer::Extension;
use spivot_common::spirv::{ClOp, Decoration, FPRoundingMode, Op, OperandKind};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Cast, Float, FloatOp, FloatPredicate, TypeId, Value};

use crate::builder::{Int, Real, Rounding};
use crate::code::{Id, Ids, Operand, Ty};
use crate::function::FunctionLowerer;

#[derive(Clone, Copy)]
pub enum FloatIntrinsic {
    OpenCl(ClOp),
    /// Changes the sign bit and no other.
    Sign(ClOp),
    /// The second operand is an integer.
    WithExponent(ClOp),
    /// The second result comes through a pointer.
    WithOutput(ClOp),
    Frexp,
    SinCosPi,
    FusedMultiplyAdd,
    MultiplyAdd,
    Extreme {
        is_maximum: bool,
        nan_wins: bool,
    },
    Canonicalize,
    IsInClass,
    RoundToInt(ClOp),
    /// A saturating conversion, and whether its result is signed.
    ToIntSaturating(bool),
    FromHalfBits,
    ToHalfBits,
    RoundedTruncation,
    Arithmetic(FloatOp),
    Compare,
    Convert(Cast),
}

const ROUNDINGS: [(&str, Rounding, Option<FPRoundingMode>); 5] = [
    ("round.tonearest", Rounding::NearestEven, Some(FPRoundingMode::RTE)),
    ("round.tonearestaway", Rounding::NearestAway, None),
    ("round.towardzero", Rounding::TowardZero, Some(FPRoundingMode::RTZ)),
    ("round.upward", Rounding::Upward, Some(FPRoundingMode::RTP)),
    ("round.downward", Rounding::Downward, Some(FPRoundingMode::RTN)),
];

impl<'a> FunctionLowerer<'_, 'a> {
    pub(super) fn lower_float_intrinsic(
        &mut self,
        intrinsic: FloatIntrinsic,
        ty: TypeId,
        arguments: &[Value],
    ) -> Result<Id> {
        use FloatIntrinsic::*;
        let first = self.type_of(arguments[0]);
        match intrinsic {
            RoundedTruncation => return self.lower_constrained(Convert(Cast::FPTrunc), ty, arguments),
            Convert(cast) => return self.lower_cast(cast, arguments[0], ty),
            Frexp | WithOutput(_) | SinCosPi => {
                let second = self.module.types.member(ty, 1).0;
                return self.lanewise_pair(ty, arguments, true, |this, ids, lanes| {
                    Ok(this.two_results(intrinsic, this.real_of(first, lanes), this.int_of(second, lanes), ids[0]))
                });
            }
            _ => {}
        }
        let operands = if matches!(intrinsic, Compare) { &arguments[..2] } else { arguments };
        self.lanewise(ty, operands, |this, ids, lanes| {
            let half = Real { float: Float::Half, lanes };
            let real = if matches!(intrinsic, FromHalfBits) { half } else { this.real_of(first, lanes) };
            let result_bits = this.module.types.scalar_bits(ty);
            Ok(match intrinsic {
                Sign(_) if real.float == Float::BFloat => this.builder.with_sign_bit(real, ids[0], ids.get(1).copied()),
                OpenCl(op) | Sign(op) => this.builder.opencl_math(op, real, ids),
                Arithmetic(op) => this.builder.float_op(op, real, ids[0], ids[1]),
                WithExponent(op) => {
                    let exponent = this.exponent(arguments[1], ids[1], lanes);
                    this.builder
                        .float_math(real, &ids[..1], |builder, ids, ty| builder.opencl(op, ty, &[ids[0], exponent]))
                }
                FusedMultiplyAdd if real.float == Float::BFloat => this.builder.bfloat_fma(real, ids),
                FusedMultiplyAdd if this.allows(Extension::SPV_KHR_fma) => {
                    this.builder.op(Op::FmaKHR, this.builder.ty(ids[0]), ids)
                }
                FusedMultiplyAdd => this.builder.opencl_math(ClOp::fma, real, ids),
                MultiplyAdd if this.options.split_fmuladd || real.float == Float::BFloat => {
                    let product = this.builder.float_op(FloatOp::Mul, real, ids[0], ids[1]);
                    this.builder.float_op(FloatOp::Add, real, product, ids[2])
                }
                MultiplyAdd => this.builder.opencl_math(ClOp::mad, real, ids),
                Extreme { is_maximum, nan_wins } => {
                    this.builder.float_extreme(is_maximum, nan_wins, real, ids[0], ids[1])
                }
                Canonicalize => {
                    let one = this.builder.power_of_two(real, 0, false);
                    this.builder.float_op(FloatOp::Mul, real, ids[0], one)
                }
                IsInClass => this.builder.is_in_class(real, ids[0], this.module.integer(arguments[1]).unwrap_or(0)),
                RoundToInt(op) => {
                    let rounded = this.builder.opencl_math(op, real, ids);
                    this.builder.float_to_int(real, result_bits, true, rounded)
                }
                ToIntSaturating(signed) => this.builder.float_to_int_saturating(real, result_bits, signed, ids[0]),
                FromHalfBits => {
                    let value = this.builder.float_from_bits(half, ids[0]);
                    this.builder.float_resize(half, this.real_of(ty, lanes).float, value)
                }
                ToHalfBits => {
                    let value = this.builder.float_resize(real, Float::Half, ids[0]);
                    this.builder.float_bits(half, value)
                }
                Compare => {
                    let name = this.metadata_argument(arguments[2]);
                    let predicate = name.and_then(|name| FloatPredicate::from_keyword(&ir::display(name)));
                    let predicate =
                        predicate.ok_or_else(|| Error::invalid("a constrained comparison has no predicate"))?;
                    this.builder.float_compare(predicate, real, ids[0], ids[1])
                }
                RoundedTruncation | Convert(_) | Frexp | WithOutput(_) | SinCosPi => unreachable!("lowered above"),
            })
        })
    }

    fn metadata_argument(&self, argument: Value) -> Option<&'a [u8]> {
        match argument {
            Value::Metadata(node) => self.module.metadata_string(node),
            _ => None,
        }
    }

    /// OpenCL has no floating-point exceptions, and its dynamic rounding mode is always to the nearest even.
    pub(super) fn lower_constrained(
        &mut self,
        intrinsic: FloatIntrinsic,
        ty: TypeId,
        arguments: &[Value],
    ) -> Result<Id> {
        let mut modes = arguments.iter().filter_map(|&argument| self.metadata_argument(argument));
        let rounding = modes.find(|mode| mode.starts_with(b"round.") && *mode != b"round.dynamic");
        let count = arguments.iter().take_while(|&&argument| self.metadata_argument(argument).is_none()).count();
        let operands = if matches!(intrinsic, FloatIntrinsic::Compare) { arguments } else { &arguments[..count] };
        let row = ROUNDINGS.iter().find(|row| Some(row.0.as_bytes()) == rounding);
        if let (FloatIntrinsic::Convert(cast), Some(&(_, rounding, _))) = (intrinsic, row)
            && rounding != Rounding::NearestEven
            && self.real_of(ty, 1).float == Float::BFloat
            && self.module.types.scalar_bits(self.type_of(operands[0])) <= 128
        {
            return self.convert_to_bfloat(cast, ty, operands[0], rounding);
        }
        let start = self.builder.body.len();
        let result = self.lower_float_intrinsic(intrinsic, ty, operands)?;
        let Some(rounding) = rounding else { return Ok(result) };

        let mode = row.and_then(|row| row.2);
        let is_conversion =
            |&id: &Id| matches!(self.builder.code[id].op, Op::FConvert | Op::ConvertSToF | Op::ConvertUToF);
        let conversions: Ids = self.builder.body[start..].iter().copied().filter(is_conversion).collect();
        let rounds_once = matches!(intrinsic, FloatIntrinsic::Convert(_))
            && self.real_of(ty, 1).float != Float::BFloat
            && self.module.types.scalar_bits(self.type_of(operands[0])) <= 64;
        let divides =
            matches!(intrinsic, FloatIntrinsic::Arithmetic(FloatOp::Div) | FloatIntrinsic::OpenCl(ClOp::sqrt))
                && self.real_of(ty, 1).float != Float::BFloat;
        let is_default = mode == Some(FPRoundingMode::RTE)
            && !self.builder.target.asks_for(Extension::SPV_INTEL_rounded_divide_sqrt);
        match mode {
            Some(mode) if rounds_once => self.state_rounding(&conversions, mode),
            Some(mode) if divides && !is_default => {
                self.builder.need_rounded_division()?;
                let divisions: Ids = self.builder.body[start..]
                    .iter()
                    .copied()
                    .filter(|&id| self.builder.is_division_or_root(id))
                    .collect();
                self.state_rounding(&divisions, mode);
            }
            Some(FPRoundingMode::RTE) => {}
            _ if matches!(intrinsic, FloatIntrinsic::Arithmetic(FloatOp::Rem)) => {}
            _ => {
                return Err(Error::unsupported(format!(
                    "SPIR-V cannot do this operation with `{}`",
                    ir::display(rounding)
                ))
                .with_help(
                    "only conversions take a rounding mode, and divisions and square roots of half, float and double",
                ));
            }
        }
        Ok(result)
    }

    fn convert_to_bfloat(&mut self, cast: Cast, ty: TypeId, source: Value, rounding: Rounding) -> Result<Id> {
        let from = self.type_of(source);
        self.lanewise(ty, &[source], |this, ids, lanes| {
            let to = this.real_of(ty, lanes);
            let single = match cast {
                Cast::SIToFP | Cast::UIToFP => {
                    this.builder.int_to_computed(this.int_of(from, lanes), to, cast == Cast::SIToFP, ids[0])
                }
                _ => this.builder.float_to_computed(this.real_of(from, lanes), to, ids[0]),
            };
            Ok(this.builder.round_to_bfloat(to, single, rounding))
        })
    }

    fn state_rounding(&mut self, results: &[Id], mode: FPRoundingMode) {
        for &result in results {
            self.builder.code.decorate(
                result,
                Decoration::FPRoundingMode,
                &[Operand::Enum(OperandKind::FPRoundingMode, mode.0)],
            );
        }
    }

    /// Gives the exponent as an `int` for each lane. A wider one is clamped, which no result can tell.
    fn exponent(&mut self, source: Value, mut exponent: Id, lanes: u32) -> Id {
        let ty = self.type_of(source);
        let int = self.int_of(ty, if self.module.types.lanes(ty).is_some() { lanes } else { 1 });
        if int.bits > 32 {
            let [smallest, largest] = [i32::MIN, i32::MAX].map(|bound| self.builder.int_constant(int, bound.into()));
            exponent = self.builder.int_extreme(ClOp::s_max, int, exponent, smallest);
            exponent = self.builder.int_extreme(ClOp::s_min, int, exponent, largest);
        }
        let exponent = self.builder.int_resize(int, 32, true, exponent);
        if int.lanes == lanes { exponent } else { self.builder.splat(exponent, lanes) }
    }

    fn two_results(&mut self, intrinsic: FloatIntrinsic, real: Real, exponent: Int, value: Id) -> [Id; 2] {
        let value = self.builder.computable(real, value);
        let ty = self.builder.ty(value);
        let [first, second] = match intrinsic {
            FloatIntrinsic::WithOutput(op) => self.builder.call_with_output(op, value, ty),
            FloatIntrinsic::Frexp => {
                let output = self.builder.code.types.vector(Ty::U32, real.lanes);
                let [fraction, power] = self.builder.call_with_output(ClOp::frexp, value, output);
                let power = self.builder.int_resize(exponent.with_bits(32), exponent.bits, true, power);
                return [self.builder.round_computed(real, fraction), power];
            }
            _ => [ClOp::sinpi, ClOp::cospi].map(|op| self.builder.opencl(op, ty, &[value])),
        };
        [first, second].map(|result| self.builder.round_computed(real, result))
    }
}
