//! Metadata on instructions, and the intrinsics that only extensions have.

use spivot_common::spirv::grammar::OPENCL_STD;
use spivot_common::spirv::{ClOp, Decoration, Op};
use spivot_common::target::{Extension, needs_extension};
use spivot_common::{Error, Result, spellings};
use spivot_llvm::ir::{self, FunctionId, Opcode, Value};
use spivot_llvm::metadata::NodeId;

use super::arguments::Argument;
use crate::code::{Id, Ty};
use crate::lower::Lowerer;

const ARITHMETIC: [(&str, Op); 4] = [("fadd", Op::FAdd), ("fsub", Op::FSub), ("fmul", Op::FMul), ("fdiv", Op::FDiv)];
/// What `llvm.fpbuiltin` has of OpenCL.std with operands of the result's type.
const MATH: &[&str] = &[
    "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh", "exp", "exp2",
    "exp10", "expm1", "log", "log2", "log10", "log1p", "sqrt", "rsqrt", "erf", "erfc", "atan2", "pow", "hypot",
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

impl Lowerer<'_> {
    /// Runs after an instruction that has metadata. Its code starts at this place in the body.
    pub fn extend_instruction(&mut self, start: usize) -> Result<()> {
        if self.allows(Extension::SPV_INTEL_memory_access_aliasing) {
            self.mark_alias_scopes(start);
        }
        if let Some(list) = self.current_attachment("spirv.DecorationCacheControlINTEL") {
            self.control_caches(start, list)?;
        }
        let Some(result) = self.lowered_already(Value::Instruction(self.function.position)) else { return Ok(()) };
        if let Some(bound) = self.current_attachment("fpmath").filter(|_| self.code.body[start..].contains(&result)) {
            self.add_decoration(result, Decoration::FPMaxErrorDecorationINTEL, &[Argument::of(self.module, bound)])?;
        }
        self.current_attachment(spellings::DECORATIONS).map_or(Ok(()), |list| self.add_decorations(result, list))
    }

    /// The same address under a new id, so that its decorations reach no other access.
    pub(super) fn distinct_pointer(&mut self, pointer: Id) -> Id {
        let zero = self.code.u32(0);
        self.access_chain(Ty::U8, pointer, &[zero], false)
    }

    /// Each node is a decoration, and then the number of the operand that it is for.
    fn control_caches(&mut self, start: usize, list: NodeId) -> Result<()> {
        if !self.allows(Extension::SPV_INTEL_cache_controls) {
            return Ok(());
        }
        let (module, instruction) = (self.module, self.current());
        let operands = &instruction.operands[usize::from(matches!(instruction.opcode, Opcode::Call { .. }))..];
        let mut copies: Vec<(Id, Id)> = Vec::new();
        for &node in module.tuple(list) {
            let arguments = Argument::all(module, module.tuple(node));
            let wrong =
                || Error::invalid("a cache control is not a decoration followed by the number of a pointer operand");
            let [number, parameters @ .., operand] = &arguments[..] else { return Err(wrong()) };
            let operand = operand.word().and_then(|index| operands.get(index as usize)).ok_or_else(wrong)?;
            let Some(pointer) = self.lowered_already(*operand) else { continue };
            self.code.types.storage(self.code.ty(pointer)).ok_or_else(wrong)?;
            let copy = copies.iter().find(|copy| copy.0 == pointer).map(|copy| copy.1);
            let copy = copy.unwrap_or_else(|| self.reroute(start, pointer));
            copies.push((pointer, copy));
            self.add_decoration(copy, Decoration(number.word().ok_or_else(wrong)?), parameters)?;
        }
        Ok(())
    }

    /// Makes the code from `start` on use a copy of the pointer.
    fn reroute(&mut self, start: usize, pointer: Id) -> Id {
        let tail = self.code.body.split_off(start);
        let copy = self.distinct_pointer(pointer);
        for &inst in &tail {
            self.code
                .operands_mut(inst)
                .iter_mut()
                .filter(|one| **one == pointer.into())
                .for_each(|one| *one = copy.into());
        }
        self.code.body.extend(tail);
        copy
    }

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
                self.state_accuracy(result)?;
                result
            }
        };
        Ok(has_result.then_some(result))
    }

    /// LLVM does not know these intrinsics, so nothing has checked their types.
    fn lower_float_builtin(&mut self, name: &str, arguments: &[Value]) -> Result<Option<Id>> {
        let (ids, result) = (self.values(arguments)?, self.value_type(self.current().ty)?);
        let Some(ty) = ids.first().map(|&first| self.code.ty(first)).filter(|&ty| self.code.types.is_float(ty)) else {
            return Ok(None);
        };
        let exponent = self.code.types.shaped_like(Ty::U32, ty);
        let is_uniform = result == ty && ids.iter().all(|&id| self.code.ty(id) == ty);
        let is_pointer = |&id: &Id| self.code.types.storage(self.code.ty(id)).is_some();
        Ok(Some(match (name, ARITHMETIC.iter().find(|row| row.0 == name), &ids[..]) {
            (_, Some(&(_, op)), [_, _]) if is_uniform => self.code.op(op, ty, &ids),
            ("frem", _, [_, _]) if is_uniform => self.code.opencl(ClOp::fmod, ty, &ids),
            ("ldexp", _, &[_, power]) if result == ty && self.code.ty(power) == exponent => {
                self.code.opencl(ClOp::ldexp, ty, &ids)
            }
            ("sincos", _, &[angle, sine, cosine]) if result == Ty::VOID && ids[1..].iter().all(is_pointer) => {
                let cosine = self.code.pointer_to(cosine, ty);
                let value = self.code.opencl(ClOp::sincos, ty, &[angle, cosine]);
                self.code.op(Op::Store, Ty::VOID, &[sine, value]);
                value
            }
            _ => match OPENCL_STD.named(name).filter(|info| info.operands.len() == ids.len()) {
                Some(info) if is_uniform && MATH.contains(&name) => self.code.opencl(ClOp(info.number), ty, &ids),
                _ => return Ok(None),
            },
        }))
    }

    fn state_accuracy(&mut self, result: Id) -> Result<()> {
        let Opcode::Call { attributes, .. } = self.current().opcode else { return Ok(()) };
        let Some(bound) = self.module.attributes[attributes].own.text("fpbuiltin-max-error") else { return Ok(()) };
        if !self.allows(Extension::SPV_INTEL_fp_max_error) {
            self.warn(needs_extension("a stated accuracy is dropped: it", Extension::SPV_INTEL_fp_max_error));
        }
        self.add_decoration(result, Decoration::FPMaxErrorDecorationINTEL, &[Argument::Text(bound)])
    }
}
