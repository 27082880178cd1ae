//! Calls: to functions, imports, intrinsics, function pointers and inline assembly.

use smallvec::SmallVec;
use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::conventions::vendors::amd;
use spivot_common::spirv::{Decoration, FunctionParameterAttribute as Passing, Op, StorageClass};
use spivot_common::{Error, ErrorKind, Result, mangle};
use spivot_llvm::handle::Table;
use spivot_llvm::ir;
use spivot_llvm::ir::{Attr, ConstantKind, FunctionId, TypeId, TypeKind, Value};

use crate::builder::MemoryOptions;
use crate::builtins::Builtin;
use crate::code::{Id, Operand, Ty, Type};
use crate::function::{FunctionLowerer, variadic_arguments};
use crate::intrinsics;
use crate::intrinsics::Intrinsic;
use crate::module::without_nul;
use spivot_passes::for_spirv::undefined_names;

/// What a call to a function becomes.
#[derive(Clone)]
enum Callee {
    Function,
    /// It may still turn out to be an import, if no overload fits.
    Builtin(Box<Builtin>),
    Intrinsic(Intrinsic),
    /// An annotation, or an intrinsic of a vendor.
    Extension,
}

/// What each function has turned out to be at its first call.
#[derive(Clone, Default)]
pub struct Callees(Table<FunctionId, Option<Callee>>);

impl Callees {
    pub fn new(module: &ir::Module) -> Self {
        Self(Table::filled(None, module.functions.len()))
    }
}

impl<'a> FunctionLowerer<'_, 'a> {
    /// Gives `None` for a call that has no value.
    pub(super) fn lower_call(
        &mut self,
        call: ir::Call<'a>,
        result: TypeId,
        callees: &mut Callees,
    ) -> Result<Option<Id>> {
        let ir::Call { callee, arguments, signature, .. } = call;
        let Some(function) = self.module.direct_callee(callee) else {
            return self.call_indirectly(result, signature, callee, arguments).map(Some);
        };
        let known = match &mut callees.0[function] {
            Some(known) => known,
            unknown => unknown.insert(self.callee(function)?),
        };
        match known {
            Callee::Function
                if signature != self.module.functions[function].signature
                    && self.module.functions[function].is_defined
                    && self.allows(Extension::SPV_INTEL_function_pointers) =>
            {
                self.call_indirectly(result, signature, callee, arguments).map(Some)
            }
            Callee::Function => self.call_function(function, result, arguments).map(Some),
            Callee::Builtin(builtin) => match builtin.call(self, function)? {
                Some(value) => Ok(Some(value)),
                None => self.call_function(function, result, arguments).map(Some),
            },
            Callee::Extension => self.lower_extension_intrinsic(function, arguments),
            Callee::Intrinsic(intrinsic) => self.lower_intrinsic(*intrinsic, result, arguments),
        }
    }

    fn callee(&mut self, id: FunctionId) -> Result<Callee> {
        let function = &self.module.functions[id];
        let name = ir::display(&function.name);
        Ok(if !function.is_declaration() {
            Callee::Function
        } else if intrinsics::is_extension_intrinsic(&name) {
            Callee::Extension
        } else if name.starts_with("llvm.") {
            match intrinsics::named(&function.name) {
                Some(intrinsic) => Callee::Intrinsic(intrinsic),
                None => self.unknown_intrinsic(&name)?,
            }
        } else if let Some(builtin) = Builtin::of(function) {
            Callee::Builtin(Box::new(builtin))
        } else {
            let identifier = mangle::identifier(&name);
            if identifier.starts_with("__spirv_") || identifier.starts_with("__builtin_spirv_") {
                let warning = Error::unsupported(format!("`{identifier}` is no known instruction, and is imported"));
                self.globals().warn(warning.with_help("the driver or another module must define it"));
            }
            Callee::Function
        })
    }

    fn unknown_intrinsic(&self, name: &str) -> Result<Callee> {
        if amd::is_target(&self.module.triple)
            || self.options.unknown_intrinsic_prefixes.iter().any(|prefix| name.starts_with(prefix))
        {
            return Ok(Callee::Function);
        }
        Err(Error::new(ErrorKind::UnknownIntrinsic, format!("unknown intrinsic `{name}`"))
            .with_help(format!("pass --allow-unknown-intrinsics={name} to import it as an external function")))
    }

    /// An ordinary call. Opaque pointers let a call's types differ from its callee's.
    fn call_function(&mut self, id: FunctionId, result: TypeId, arguments: &[Value]) -> Result<Id> {
        let function = &self.module.functions[id];
        let is_variadic =
            matches!(self.module.types.kind(function.signature), TypeKind::Function { variadic: true, .. });
        let has_extra = arguments.len() > function.parameters.len();
        // A definition that is still variadic reads none of those arguments, or is refused itself.
        if has_extra && is_variadic && function.is_declaration() {
            return Err(variadic_arguments());
        }
        // Only lowering can tell that no builtin of this name takes these arguments.
        if self.options.whole_program && function.is_declaration() && Builtin::of(function).is_some() {
            let place = self.globals().locate(Error::invalid(""));
            return Err(undefined_names(&[(&function.name, &place)]));
        }
        let callee = self.globals().function_id(id)?;
        // Each argument takes the place of its parameter.
        let mut operands = SmallVec::<[Id; 16]>::from_elem(callee, 1);
        operands.extend_from_slice(&self.builder.code.function(callee).parameters);
        for (index, (operand, parameter)) in operands[1..].iter_mut().zip(&function.parameters).enumerate() {
            let ty = self.builder.ty(*operand);
            let Some(&argument) = arguments.get(index) else {
                *operand = self.builder.code.undef(ty);
                continue;
            };
            *operand = self.pointer(argument)?;
            if self.builder.ty(*operand) != ty {
                let attributes = self.module.attributes[function.attributes].parameter(index);
                let value = self.private_copy(*operand, attributes, ty)?;
                *operand = self.pass(value, self.type_of(argument), parameter.ty, ty, id)?;
            }
        }
        let value = self.builder.op(Op::FunctionCall, self.builder.ty(callee), &operands);
        match self.value_type(result)? {
            Ty::VOID => Ok(value),
            _ if self.builder.ty(callee) == Ty::VOID => self.undefined(result),
            _ if function.result == result => Ok(value),
            ty => self.pass(value, function.result, result, ty, id),
        }
    }

    /// SPIR-V passes by value from private memory only, so what lies elsewhere is copied there first.
    fn private_copy(&mut self, pointer: Id, attributes: &ir::AttributeSet, wanted: Ty) -> Result<Id> {
        let [from, to] = [self.builder.ty(pointer), wanted].map(|ty| self.builder.code.types.storage(ty));
        let is_elsewhere = from.is_some() && from != to && to == Some(StorageClass::Function);
        let Some(content) = attributes.ty(Attr::ByVal).filter(|_| is_elsewhere) else { return Ok(pointer) };
        let (ir::Type { size, alignment, .. }, memory) = (&self.module.types[content], self.memory_type(content)?);
        let copy = self.builder.variable(memory);
        self.builder.align(copy, attributes.number(Attr::Align).unwrap_or(1).max(*alignment));
        if *size != 0 {
            let size = self.builder.constant(self.builder.size_type, *size);
            let [mask, alignment] = MemoryOptions::aligned(1).operands();
            self.builder.emit(
                Op::CopyMemorySized,
                Ty::VOID,
                &[copy.into(), pointer.into(), size.into(), mask, alignment],
            );
        }
        Ok(copy)
    }

    fn pass(&mut self, value: Id, from: TypeId, to: TypeId, ty: Ty, callee: FunctionId) -> Result<Id> {
        let is_pointer = |ty| matches!(self.module.types.kind(ty), TypeKind::Pointer(_));
        if from == to || self.builder.ty(value) == ty {
            self.coerce(value, ty)
        } else if is_pointer(from) && is_pointer(to) {
            Ok(self.builder.cast_pointer(value, ty))
        } else if [from, to].iter().all(|&one| matches!(self.module.types.kind(one), TypeKind::Int(_))) {
            Ok(self.builder.int_resize(self.int_of(from, 1), self.module.types.scalar_bits(to), false, value))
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
            _ => (
                "an indirect call of a function that may be in another module",
                Extension::SPV_INTEL_function_pointers,
                Op::FunctionPointerCallINTEL,
            ),
        };
        if !self.allows(extension) {
            return Err(needs_extension(what, extension));
        }
        if matches!(self.module.types.kind(signature), TypeKind::Function { parameters, .. } if parameters.len() != arguments.len())
        {
            return Err(variadic_arguments());
        }
        // Intel's drivers take from the call which of its arguments are copied.
        let states_copies = op == Op::FunctionPointerCallINTEL && self.builder.target.has_intels_dialect();
        let target = match self.module.constant(callee) {
            Some(ConstantKind::Asm(assembly)) => self.assembly(assembly)?,
            _ => {
                let signature = if states_copies {
                    self.signature_with(Attr::ByVal, signature)?
                } else {
                    self.value_type(signature)?
                };
                let pointer = self.value(callee)?;
                self.builder.pointer_to(pointer, signature)
            }
        };
        let mut operands = self.values(arguments)?;
        operands.insert(0, target);
        let ty = self.value_type(result)?;
        let call = self.builder.op(op, ty, &operands);
        for index in 0..arguments.len() {
            if states_copies && self.argument_attributes(index).is_some_and(|attributes| attributes.has(Attr::ByVal)) {
                let operands = [Operand::Literal(index as u32), Operand::Enum(Passing::KIND, Passing::ByVal.0)];
                self.builder.code.decorate(call, Decoration::ArgumentAttributeINTEL, &operands);
            }
        }
        Ok(call)
    }

    /// A function type whose pointers point to what this attribute of the call's arguments says.
    fn signature_with(&mut self, pointee: Attr, signature: TypeId) -> Result<Ty> {
        let signature = self.value_type(signature)?;
        let Type::Function(mut types) = self.builder.code.types[signature].clone() else {
            unreachable!("a call has a function type")
        };
        for (index, ty) in types[1..].iter_mut().enumerate() {
            let element = self.argument_attributes(index).and_then(|attributes| attributes.ty(pointee));
            if let (Some(storage), Some(element)) = (self.builder.code.types.storage(*ty), element) {
                let element = self.memory_type(element)?;
                *ty = self.builder.code.types.intern(Type::Pointer(storage, element));
            }
        }
        Ok(self.builder.code.types.intern(Type::Function(types)))
    }

    /// An inline assembly's declaration.
    pub(super) fn assembly(&mut self, assembly: &ir::Asm) -> Result<Id> {
        let signature = self.signature_with(Attr::ElementType, assembly.signature)?;
        let Type::Function(ref types) = self.builder.code.types[signature] else {
            unreachable!("assembly has a function type")
        };
        let result = types[0];
        let triple: Vec<_> = crate::code::string_operands(self.module.triple.as_bytes()).collect();
        let target = self.builder.code.intern(Op::AsmTargetINTEL, Ty::VOID, &triple);
        let mut operands = vec![Operand::Type(signature), target.into()];
        for text in [&assembly.text, &assembly.constraints] {
            operands.extend(crate::code::string_operands(without_nul(text, "an assembly text")?));
        }
        let id = self.builder.code.create_global(Op::AsmINTEL, result, &operands);
        if assembly.side_effects {
            self.builder.code.decorate(id, spivot_common::spirv::Decoration::SideEffectsINTEL, &[]);
        }
        Ok(id)
    }
}
