//! Functions: their signatures, attributes and addresses.

use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::conventions::attributes::{FUNCTION_CONTROLS, INTEGER_PASSING, POINTER_PASSING};
use spivot_common::conventions::space;
use spivot_common::conventions::vendors::amd;
use spivot_common::spirv::{Decoration, FunctionControl, FunctionParameterAttribute as Passing, Op, OperandKind};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Attr, AttributeSet, FunctionId, TypeId, TypeKind};

use super::ModuleLowerer;
use crate::builder::Int;
use crate::code;
use crate::code::{Id, Ids, Operand, Symbol, Ty};

impl ModuleLowerer<'_, '_> {
    /// The `OpFunction` of a definition or an import.
    pub fn function_id(&mut self, id: FunctionId) -> Result<Id> {
        if let Some(known) = self.builder.code.symbol(Symbol::Function(id)) {
            return Ok(known);
        }
        let function = &self.module.functions[id];
        let attributes = &self.module.attributes[function.attributes];
        let is_boundary = function.is_kernel() || function.is_declaration();
        let mut parameters = Vec::with_capacity(function.parameters.len());
        for (index, parameter) in function.parameters.iter().enumerate() {
            let set = attributes.parameter(index);
            let ty = self.passed_type(parameter.ty, is_boundary || set.has(Attr::ByVal))?;
            if ty == Ty::VOID {
                let (spelling, name) = (self.module.types.spell(parameter.ty), ir::display(&function.name));
                return Err(Error::unsupported(format!("SPIR-V cannot pass `{spelling}` to `{name}`")));
            }
            let lowered = self.builder.code.create(Op::FunctionParameter, ty, &[]);
            self.name(lowered, &parameter.name);
            self.keep_pointee(lowered, parameter);
            self.decorate_passing(lowered, parameter.ty, set)?;
            parameters.push(lowered);
        }
        self.fix_linked_pointees(function, &parameters);
        let result = self.passed_type(function.result, is_boundary)?;
        let control = Operand::Enum(OperandKind::FunctionControl, self.function_control(function).0);
        let lowered = self.builder.code.create_global(Op::Function, result, &[control]);
        self.decorate_extension(lowered, function.result, &attributes.result);
        if function.is_kernel() && !function.is_declaration() {
            self.name(lowered, &function.name);
        } else {
            self.name_and_link(lowered, &function.name, function.linkage, !function.is_declaration())?;
        }
        self.builder.code.add_function(code::Function { id: lowered, source: Some(id), parameters, body: Vec::new() });
        self.builder.code.add_symbol(Symbol::Function(id), lowered);
        Ok(lowered)
    }

    /// A typed pointer says what a parameter points to. Inference chooses where SPIR-V has no such type.
    fn keep_pointee(&mut self, lowered: Id, parameter: &ir::Parameter) {
        let types = &self.module.types;
        let is_object = |&ty: &TypeId| types.is_sized(ty) || matches!(types.kind(ty), TypeKind::Opaque(_));
        let is_typed = types.space(parameter.ty).is_some() && !self.allows(Extension::SPV_KHR_untyped_pointers);
        if let Some(Ok(pointee)) =
            parameter.pointee.filter(|ty| is_typed && is_object(ty)).map(|ty| self.memory_type(ty))
        {
            self.builder.code.fixed_pointees.push((lowered, pointee));
        }
    }

    /// What the host or another module passes keeps its storage class, even where this module widens it.
    fn passed_type(&mut self, ty: TypeId, is_boundary: bool) -> Result<Ty> {
        match *self.module.types.kind(ty) {
            TypeKind::Pointer(space) if is_boundary => {
                self.declared_storage(space).map(|one| self.builder.code.types.pointer(one))
            }
            _ => self.value_type(ty),
        }
    }

    fn function_control(&self, function: &ir::Function) -> FunctionControl {
        let attributes = &self.module.attributes[function.attributes].own;
        let stated = FUNCTION_CONTROLS.iter().filter(|row| attributes.has(row.0));
        let mut control: FunctionControl = stated.map(|row| row.1).collect();
        if !attributes.memory().writes() {
            control |= if attributes.memory().reads() { FunctionControl::Pure } else { FunctionControl::Const };
        }
        if !self.allows(Extension::SPV_EXT_optnone) && !self.allows(Extension::SPV_INTEL_optnone) {
            control -= FunctionControl::OptNoneEXT;
        }
        control
    }

    fn pass_as(&mut self, target: Id, passing: Passing) {
        let operand = Operand::Enum(OperandKind::FunctionParameterAttribute, passing.0);
        self.builder.code.decorate(target, Decoration::FuncParamAttr, &[operand]);
    }

    fn decorate_extension(&mut self, target: Id, ty: TypeId, attributes: &AttributeSet) {
        if matches!(*self.module.types.kind(ty), TypeKind::Int(bits) if bits == 1 || Int::scalar(bits).is_standard()) {
            for (_, passing) in INTEGER_PASSING.iter().copied().filter(|&(kind, _)| attributes.has(kind)) {
                self.pass_as(target, passing);
            }
        }
    }

    fn decorate_passing(&mut self, parameter: Id, ty: TypeId, attributes: &AttributeSet) -> Result<()> {
        if !matches!(self.module.types.kind(ty), TypeKind::Pointer(_)) {
            self.decorate_extension(parameter, ty, attributes);
            return Ok(());
        }
        // A HIP kernel finds a struct that is passed by value in constant memory, which AMD's flavour marks so.
        let is_hip_argument =
            amd::is_target(&self.module.triple) && self.module.types.space(ty) == Some(space::CONSTANT);
        let rows = POINTER_PASSING.iter().copied().chain(is_hip_argument.then_some((Attr::ByRef, Passing::ByVal)));
        for (kind, passing) in rows.filter(|&(kind, _)| attributes.has(kind)) {
            self.pass_as(parameter, passing);
            if let Some(pointee) = attributes.ty(kind) {
                let pointee = self.memory_type(pointee)?;
                self.builder.code.fixed_pointees.push((parameter, pointee));
            }
        }
        if attributes.number(Attr::Captures) == Some(0) {
            self.pass_as(parameter, Passing::NoCapture);
        }
        if let Some(alignment) = attributes.number(Attr::Align) {
            self.builder.align(parameter, alignment);
        }
        if let Some(bytes) = attributes.number(Attr::Dereferenceable).and_then(|bytes| u32::try_from(bytes).ok()) {
            self.builder.code.hint(parameter, Decoration::MaxByteOffset, &[Operand::Literal(bytes)]);
        }
        Ok(())
    }

    pub fn function_address(&mut self, function: FunctionId, ty: TypeId) -> Result<Id> {
        let ty = self.value_type(ty)?;
        let name = ir::display(&self.module.functions[function].name);
        if self.allows(Extension::SPV_INTEL_function_pointers) {
            let function = self.function_id(function)?;
            return Ok(self.builder.code.intern(Op::ConstantFunctionPointerINTEL, ty, &[function.into()]));
        }
        // OpenCL C calls a block directly, and never reads the address that its literal holds.
        if name.contains("_block_invoke") {
            return Ok(self.builder.null(ty));
        }
        Err(needs_extension(&format!("taking the address of `{name}`"), Extension::SPV_INTEL_function_pointers))
    }

    /// A new function that only calls `function`, and passes parameters as it does.
    pub(super) fn forwarder(&mut self, function: FunctionId) -> Result<Id> {
        let (callee, source) = (self.function_id(function)?, &self.module.functions[function]);
        let result = self.builder.ty(callee);
        let mut parameters = Vec::new();
        for (index, original) in self.builder.code.function(callee).parameters.clone().into_iter().enumerate() {
            let ty = self.builder.ty(original);
            let parameter = self.builder.code.create(Op::FunctionParameter, ty, &[]);
            self.name(parameter, &source.parameters[index].name);
            self.keep_pointee(parameter, &source.parameters[index]);
            let attributes = self.module.attributes[source.attributes].parameter(index);
            self.decorate_passing(parameter, source.parameters[index].ty, attributes)?;
            parameters.push(parameter);
        }
        self.decorate_parameters(&parameters, source)?;
        let id =
            self.builder.code.create_global(Op::Function, result, &[Operand::Enum(OperandKind::FunctionControl, 0)]);
        let entry = self.builder.code.label();
        self.builder.start_block(entry);
        let operands: Ids = [callee].into_iter().chain(parameters.iter().copied()).collect();
        let value = self.builder.op(Op::FunctionCall, result, &operands);
        self.builder.return_value((result != Ty::VOID).then_some(value));
        let body = std::mem::take(&mut self.builder.body);
        self.builder.code.add_function(code::Function { id, source: None, parameters, body });
        Ok(id)
    }
}

pub fn without_nul<'t>(text: &'t [u8], what: &str) -> Result<&'t [u8]> {
    if text.contains(&0) {
        let shown = text.escape_ascii();
        return Err(Error::unsupported(format!("SPIR-V cannot hold a NUL in {what}: `{shown}`")));
    }
    Ok(text)
}
