//! Annotations, and Intel's intrinsics that state their accuracy.

use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::conventions::vendors::{FPGA_REGISTER, MAX_ERROR_ATTRIBUTE};
use spivot_common::spirv::grammar::OPENCL_STD;
use spivot_common::spirv::{ClOp, Decoration, Op};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{FunctionId, Opcode, Value};

use crate::code::{Id, Ty};
use crate::function::FunctionLowerer;
use crate::module::{Argument, is_about_memory};

const ARITHMETIC: [(&str, Op); 4] = [("fadd", Op::FAdd), ("fsub", Op::FSub), ("fmul", Op::FMul), ("fdiv", Op::FDiv)];

/// What `llvm.fpbuiltin` has of OpenCL.std with operands of the result's type.
const MATH: &[&str] = &[
    "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh", "exp", "exp2",
    "exp10", "expm1", "log", "log2", "log10", "log1p", "sqrt", "rsqrt", "erf", "erfc", "atan2", "pow", "hypot",
];

/// The most ulp that OpenCL lets each operation be wrong by, in single precision and in double precision.
const ERRORS: [(&[&str], [f32; 2]); 10] = [
    (&["frem", "ldexp"], [0.0; 2]),
    (&["fadd", "fsub", "fmul"], [0.5; 2]),
    (&["fdiv"], [2.5, 0.5]),
    (&["sqrt"], [3.0, 0.5]),
    (&["rsqrt", "log1p"], [2.0; 2]),
    (&["exp", "exp2", "exp10", "expm1", "log", "log2", "log10"], [3.0; 2]),
    (&["sin", "cos", "sincos", "sinh", "cosh", "asin", "acos", "asinh", "acosh", "hypot"], [4.0; 2]),
    (&["tan", "tanh", "atan", "atanh"], [5.0; 2]),
    (&["atan2"], [6.0; 2]),
    (&["pow", "erf", "erfc"], [16.0; 2]),
];

pub fn is_extension_intrinsic(name: &str) -> bool {
    ["llvm.annotation", "llvm.ptr.annotation", "llvm.var.annotation"].iter().any(|prefix| name.starts_with(prefix))
        || float_builtin(name).is_some()
}

/// The operation of one of Intel's `llvm.fpbuiltin.*`, which are arithmetic and functions that state their accuracy.
fn float_builtin(name: &str) -> Option<&str> {
    let operation = name.strip_prefix("llvm.fpbuiltin.")?.split('.').next()?;
    let is_arithmetic = ARITHMETIC.iter().any(|row| row.0 == operation);
    (is_arithmetic || MATH.contains(&operation) || matches!(operation, "frem" | "ldexp" | "sincos"))
        .then_some(operation)
}

impl FunctionLowerer<'_, '_> {
    /// A call to a function that [`is_extension_intrinsic`].
    pub fn lower_extension_intrinsic(&mut self, callee: FunctionId, arguments: &[Value]) -> Result<Option<Id>> {
        let name = ir::display(&self.module.functions[callee].name);
        let has_result = self.value_type(self.current().ty)? != Ty::VOID;
        let result = match float_builtin(&name) {
            None => self.lower_annotation(arguments, has_result)?,
            Some(operation) => {
                let result = self.lower_float_builtin(operation, arguments)?;
                let result =
                    result.ok_or_else(|| Error::unsupported(format!("SPIR-V has no `{name}` for these operands")))?;
                self.state_accuracy(operation, result)?;
                result
            }
        };
        Ok(has_result.then_some(result))
    }

    /// LLVM does not know these intrinsics, so nothing has checked their types.
    fn lower_float_builtin(&mut self, name: &str, arguments: &[Value]) -> Result<Option<Id>> {
        let (ids, result) = (self.values(arguments)?, self.value_type(self.current().ty)?);
        let Some(ty) =
            ids.first().map(|&first| self.builder.ty(first)).filter(|&ty| self.builder.code.types.is_float(ty))
        else {
            return Ok(None);
        };
        let exponent = self.builder.code.types.shaped_like(Ty::U32, ty);
        let is_uniform = result == ty && ids.iter().all(|&id| self.builder.ty(id) == ty);
        let is_pointer = |&id: &Id| self.builder.code.types.storage(self.builder.ty(id)).is_some();
        Ok(Some(match (name, ARITHMETIC.iter().find(|row| row.0 == name), &ids[..]) {
            (_, Some(&(_, op)), [_, _]) if is_uniform => self.builder.op(op, ty, &ids),
            ("frem", _, [_, _]) if is_uniform => self.builder.opencl(ClOp::fmod, ty, &ids),
            ("ldexp", _, &[_, power]) if result == ty && self.builder.ty(power) == exponent => {
                self.builder.opencl(ClOp::ldexp, ty, &ids)
            }
            ("sincos", _, &[angle, sine, cosine]) if result == Ty::VOID && ids[1..].iter().all(is_pointer) => {
                let cosine = self.builder.pointer_to(cosine, ty);
                let value = self.builder.opencl(ClOp::sincos, ty, &[angle, cosine]);
                self.builder.op(Op::Store, Ty::VOID, &[sine, value]);
                value
            }
            _ => match OPENCL_STD.named(name).filter(|info| info.operands().len() == ids.len()) {
                Some(info) if is_uniform && MATH.contains(&name) => self.builder.opencl(ClOp(info.number), ty, &ids),
                _ => return Ok(None),
            },
        }))
    }

    fn state_accuracy(&mut self, operation: &str, result: Id) -> Result<()> {
        let Opcode::Call { attributes, .. } = self.current().opcode else { return Ok(()) };
        let Some(bound) = self.module.attributes[attributes].own.text(MAX_ERROR_ATTRIBUTE) else { return Ok(()) };
        if !self.allows(Extension::SPV_INTEL_fp_max_error) {
            let is_double = self.builder.code.types.scalar(self.builder.ty(result)) == Ty::F64;
            let own = ERRORS.iter().find(|row| row.0.contains(&operation)).map(|row| row.1[usize::from(is_double)]);
            let stated = Argument::Text(bound).float();
            if own.zip(stated).is_none_or(|(own, stated)| own > stated) {
                let what =
                    format!("`{operation}` within {} ulp, which is more than OpenCL promises,", ir::display(bound));
                return Err(needs_extension(&what, Extension::SPV_INTEL_fp_max_error));
            }
            // A driver may be slower without the bound, but is never less exact.
            self.globals().warn(needs_extension("a stated accuracy is dropped: it", Extension::SPV_INTEL_fp_max_error));
        }
        self.globals().add_decoration(result, Decoration::FPMaxErrorDecorationINTEL, &[Argument::Text(bound)])
    }

    /// `llvm.var.annotation`, `llvm.ptr.annotation` or `llvm.annotation`. Gives the annotated value.
    fn lower_annotation(&mut self, arguments: &[Value], has_result: bool) -> Result<Id> {
        let mut value = self.pointer(arguments[0])?;
        let Some(text) = self.globals().annotation_text(arguments) else { return Ok(value) };
        if has_result && text == FPGA_REGISTER.as_bytes() {
            let is_allowed = Op::FPGARegALTERA.info().is_some_and(|info| self.builder.target.meets(&info.needs));
            return Ok(if is_allowed {
                self.builder.op(Op::FPGARegALTERA, self.builder.ty(value), &[value])
            } else {
                value
            });
        }
        if self.builder.code.types.storage(self.builder.ty(value)).is_none() {
            return Ok(value);
        }
        let statements = self.globals().statements(&text);
        if has_result && !statements.iter().all(|statement| is_about_memory(statement.0)) {
            value = self.builder.distinct_pointer(value);
        }
        self.globals().state(value, statements)?;
        Ok(value)
    }
}
