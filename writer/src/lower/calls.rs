//! Calls: to functions, imports, intrinsics, function pointers and inline assembly.

use spivot_common::spirv::Op;
use spivot_common::target::{Extension, needs_extension};
use spivot_common::{Error, ErrorKind, Result};
use spivot_llvm::ir::{self, ConstantKind, FunctionId, TypeId, TypeKind, Value};

use super::Lowerer;
use super::instructions::variadic_arguments;
use super::intrinsics::{self, Intrinsic};
use crate::code::{Id, Ids, Ty};

/// What a call to a function becomes.
#[derive(Clone, Copy)]
pub enum Callee {
    Function,
    /// A builtin, or else an import.
    Declared,
    Intrinsic(Intrinsic),
    /// An intrinsic that `extensions` lowers.
    Extension,
}

impl<'a> Lowerer<'a> {
    /// `None` for a call that gives nothing.
    pub(super) fn lower_call(&mut self, call: &'a ir::Instruction, signature: TypeId) -> Result<Option<Id>> {
        let operands = &call.operands[..];
        let (callee, arguments) = (operands[0], &operands[1..]);
        let Some(function) = self.module.direct_callee(callee) else {
            return self.call_indirectly(call.ty, signature, callee, arguments).map(Some);
        };
        match self.callee(function)? {
            Callee::Function
                if signature != self.module.functions[function].signature
                    && self.allows(Extension::SPV_INTEL_function_pointers) =>
            {
                self.call_indirectly(call.ty, signature, callee, arguments).map(Some)
            }
            Callee::Function => self.call_function(function, call.ty, arguments).map(Some),
            Callee::Declared => match self.call_builtin(function, call)? {
                Some(value) => Ok(Some(value)),
                None => self.call_function(function, call.ty, arguments).map(Some),
            },
            Callee::Extension => self.lower_extension_intrinsic(function, arguments),
            Callee::Intrinsic(intrinsic) => self.lower_intrinsic(intrinsic, call.ty, arguments),
        }
    }

    fn callee(&mut self, id: FunctionId) -> Result<Callee> {
        if let Some(known) = self.callees[id] {
            return Ok(known);
        }
        let function = &self.module.functions[id];
        let name = ir::display(&function.name);
        let callee = if !function.is_declaration() {
            Callee::Function
        } else if crate::extensions::is_extension_intrinsic(&name) {
            Callee::Extension
        } else if name.starts_with("llvm.") {
            match intrinsics::named(&function.name) {
                Some(intrinsic) => Callee::Intrinsic(intrinsic),
                None => self.unknown_intrinsic(&name)?,
            }
        } else {
            Callee::Declared
        };
        self.callees[id] = Some(callee);
        Ok(callee)
    }

    fn unknown_intrinsic(&self, name: &str) -> Result<Callee> {
        let is_for_amd = self.module.triple.split('-').nth(1) == Some("amd");
        if is_for_amd || self.options.unknown_intrinsic_prefixes.iter().any(|prefix| name.starts_with(prefix)) {
            return Ok(Callee::Function);
        }
        Err(Error::new(ErrorKind::UnknownIntrinsic, format!("unknown intrinsic `{name}`"))
            .with_help(format!("pass --allow-unknown-intrinsics={name} to import it as an external function")))
    }

    /// An ordinary call. Opaque pointers let a call's types differ from its callee's.
    pub fn call_function(&mut self, id: FunctionId, result: TypeId, arguments: &[Value]) -> Result<Id> {
        let function = &self.module.functions[id];
        let is_variadic =
            matches!(self.module.types.kind(function.signature), TypeKind::Function { variadic: true, .. });
        let has_extra = arguments.len() > function.parameters.len();
        // A definition that reads its variadic arguments is refused itself.
        if has_extra && is_variadic && function.is_declaration() {
            return Err(variadic_arguments());
        }
        let position = self.declared(id)?;
        let callee = self.code.functions[position].id;
        let mut operands = Ids::from_elem(callee, 1);
        for (index, parameter) in function.parameters.iter().enumerate() {
            let ty = self.code.ty(self.code.functions[position].parameters[index]);
            operands.push(match arguments.get(index) {
                Some(&argument) => {
                    let value = self.pointer(argument)?;
                    self.pass(value, self.type_of(argument), parameter.ty, ty, id)?
                }
                None => self.code.undef(ty),
            });
        }
        let value = self.code.op(Op::FunctionCall, self.code.ty(callee), &operands);
        match self.value_type(result)? {
            Ty::VOID => Ok(value),
            _ if self.code.ty(callee) == Ty::VOID => self.undefined(result),
            _ if function.result == result => Ok(value),
            ty => self.pass(value, function.result, result, ty, id),
        }
    }

    fn pass(&mut self, value: Id, from: TypeId, to: TypeId, ty: Ty, callee: FunctionId) -> Result<Id> {
        let is_pointer = |ty| matches!(self.module.types.kind(ty), TypeKind::Pointer(_));
        if from == to || self.code.ty(value) == ty {
            self.coerce(value, ty)
        } else if is_pointer(from) && is_pointer(to) {
            Ok(self.cast_pointer(value, ty))
        } else if [from, to].iter().all(|&one| matches!(self.module.types.kind(one), TypeKind::Int(_))) {
            Ok(self.int_resize(self.int_of(from, 1), self.module.types.scalar_bits(to), false, value))
        } else if self.total_bits(from) == self.total_bits(to) && self.total_bits(to) != 0 {
            let words = self.value_to_words(value, from)?;
            let value = self.value_from_words(&words, to)?;
            self.coerce(value, ty)
        } else {
            let (from, to) = (self.module.types.spell(from), self.module.types.spell(to));
            let name = ir::display(&self.module.functions[callee].name);
            Err(Error::unsupported(format!("a call to `{name}` passes `{from}` as `{to}`"))
                .with_help("declare the function with the types that it is called with"))
        }
    }

    fn call_indirectly(&mut self, result: TypeId, signature: TypeId, callee: Value, arguments: &[Value]) -> Result<Id> {
        let (what, extension, op) = match self.module.constant(callee) {
            Some(ConstantKind::Asm(_)) => ("inline assembly", Extension::SPV_INTEL_inline_assembly, Op::AsmCallINTEL),
            _ => ("an indirect call", Extension::SPV_INTEL_function_pointers, Op::FunctionPointerCallINTEL),
        };
        if !self.allows(extension) {
            return Err(needs_extension(what, extension));
        }
        if matches!(self.module.types.kind(signature), TypeKind::Function { parameters, .. } if parameters.len() != arguments.len())
        {
            return Err(variadic_arguments());
        }
        let target = match self.module.constant(callee) {
            Some(ConstantKind::Asm(assembly)) => self.assembly(assembly)?,
            _ => {
                let (pointer, signature) = (self.value(callee)?, self.value_type(signature)?);
                self.code.pointer_to(pointer, signature)
            }
        };
        let mut operands = self.values(arguments)?;
        operands.insert(0, target);
        let ty = self.value_type(result)?;
        Ok(self.code.op(op, ty, &operands))
    }

    /// Of the call that is being lowered.
    pub(super) fn argument_attributes(&self, index: usize) -> Option<&'a ir::AttributeSet> {
        let ir::Opcode::Call { attributes, .. } = self.current().opcode else { return None };
        Some(self.module.attributes[attributes].parameter(index))
    }

    /// Whether a call goes to a function that another module defines.
    pub(super) fn is_import(&self, function: FunctionId) -> bool {
        self.module.functions[function].is_declaration() && self.functions[function].is_some()
    }
}
