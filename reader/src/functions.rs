//! Function declarations and their attributes.

use spivot_common::spirv::binary::Id;
use spivot_common::spirv::{Decoration, FunctionControl, FunctionParameterAttribute as Parameter, Op};
use spivot_common::{Error, Result};
use spivot_llvm::build::{AttributeRequest, FunctionSpec};
use spivot_llvm::ir::{Attr, Attribute, Convention, Linkage, MemoryEffects, TypeId, Value};

use crate::extensions;
use crate::layout::FunctionSpan;
use crate::reader::{Reader, Slot};
use crate::types::{CODE_ADDRESS_SPACE, TypeInfo, TypeKind, not_a};

/// Khronos's translator and LLVM's back end, some releases of which write `Const` for functions that read memory.
const GENERATORS_WITH_LOOSE_CONST: [u32; 2] = [6, 43];

/// What becomes of a function of the module.
pub struct Function<'a> {
    pub name: &'a [u8],
    pub linkage: Linkage,
    pub is_kernel: bool,
    pub address_taken: bool,
    /// The function that stands in for this one, which is then not translated: the body of a kernel for its
    /// wrapper, or the definition of a name for its import.
    pub replaced_by: Option<usize>,
    /// Of the LLVM function, which imports of one name share.
    pub signature: Option<TypeId>,
}

impl<'a> Reader<'a> {
    /// Names every function and gives it its linkage, as if none were a kernel.
    pub fn list_functions(&mut self) -> Result<()> {
        let layout = self.layout;
        for span in &layout.functions {
            let (id, defined) = (span.header.id, !span.blocks.is_empty());
            let (name, linkage) = match self.link(id).map_err(|error| span.header.locate(error))? {
                Some(link) => (link.name, link.linkage(defined)),
                None if defined => (self.internal_name(id), Linkage::Internal),
                None => (self.name(id).unwrap_or_default(), Linkage::External),
            };
            let function =
                Function { name, linkage, is_kernel: false, address_taken: false, replaced_by: None, signature: None };
            self.functions.push(function);
        }
        for inst in layout.globals.iter().filter(|inst| inst.op == Op::ConstantFunctionPointerINTEL) {
            let index = layout.function_index(inst.operand(0)?).map_err(|error| inst.locate(error))?;
            self.functions[index].address_taken = true;
        }
        Ok(())
    }

    /// Lets the definition of a name, or else its first import, stand in for all its imports.
    pub fn merge_imports(&mut self) -> Result<()> {
        let spans = &self.layout.functions;
        let mut owners = rustc_hash::FxHashMap::default();
        for defined in [true, false] {
            for (index, span) in spans.iter().enumerate().filter(|(_, span)| span.blocks.is_empty() != defined) {
                let Function { name, linkage, replaced_by, .. } = self.functions[index];
                if linkage != Linkage::Internal && replaced_by.is_none() && !name.is_empty() {
                    self.claim_symbol(name, defined).map_err(|error| span.header.locate(error))?;
                    let owner = *owners.entry(name).or_insert(index);
                    self.functions[index].replaced_by = (owner != index).then_some(owner);
                }
            }
        }
        Ok(())
    }

    pub fn declare_functions(&mut self) -> Result<()> {
        let spans = &self.layout.functions;
        for span in spans {
            self.require(span.header.id)?;
        }
        for (index, span) in spans.iter().enumerate() {
            if self.functions[index].replaced_by.is_none() {
                self.describe_function(index).map_err(|error| span.header.locate(error))?;
            }
        }
        Ok(())
    }

    pub fn declare_function_at(&mut self, index: usize) -> Result<()> {
        let span = &self.layout.functions[index];
        self.require(span.header.operand(1)?)?;
        let signature = self.signature(span)?.llvm;
        let (value, signature) = match self.functions[index].replaced_by {
            Some(other) => {
                let id = self.layout.functions[other].header.id;
                self.require(id)?;
                (self.value(id)?, self.functions[other].signature)
            }
            None => (self.add_function(index, signature)?, Some(signature)),
        };
        self.functions[index].signature = signature;
        self.set_slot(span.header.id, Slot::Value(value));
        Ok(())
    }

    fn add_function(&mut self, index: usize, signature: TypeId) -> Result<Value> {
        let Function { name, linkage, is_kernel, address_taken, .. } = self.functions[index];
        let space = if address_taken && self.options.function_pointer_address_space { CODE_ADDRESS_SPACE } else { 0 };
        let convention = if is_kernel { Convention::SPIR_KERNEL } else { Convention::SPIR_FUNCTION };
        let spec = FunctionSpec { name, signature, linkage, space, convention };
        let is_import = self.layout.functions[index].blocks.is_empty();
        if let Some(intrinsic) = crate::intrinsics::imported_name(name).filter(|_| is_import) {
            self.request_verifier();
            return Ok(self.builder.intrinsic(&intrinsic, signature)?);
        }
        self.add_named_function(&spec)
    }

    /// Adds a function whose name, unless it is internal, must be its own.
    pub fn add_named_function(&self, spec: &FunctionSpec) -> Result<Value> {
        let clash = |what| Err(Error::invalid(format!("`{}` {what}", String::from_utf8_lossy(spec.name))));
        if spec.name.starts_with(b"llvm.") {
            return clash("has a body, but its name is reserved for intrinsics");
        }
        if spec.linkage != Linkage::Internal && self.builder.find_global(spec.name).is_some() {
            return clash("names two different things");
        }
        Ok(self.builder.add_function(spec)?)
    }

    /// The function's type, checked against its parameters.
    pub fn signature(&self, span: &FunctionSpan<'a>) -> Result<TypeInfo<'a>> {
        let ty = self.ty(span.header.operand(1)?)?;
        let TypeKind::Function { parameters, .. } = ty.kind else { return Err(not_a(ty.id, "function type")) };
        let agrees = |(&declared, &id): (&Id, &Id)| {
            self.llvm_type(declared).is_ok_and(|ty| self.llvm_type(self.layout.entry(id).ty) == Ok(ty))
        };
        // Released translators leave out the parameters of some declarations.
        let omitted = span.blocks.is_empty() && span.parameters.is_empty();
        if !omitted
            && (parameters.len() != span.parameters.len() || !parameters.iter().zip(&span.parameters).all(agrees))
        {
            return Err(Error::invalid(format!("the parameters do not match the function type %{}", ty.id)));
        }
        Ok(ty)
    }

    fn describe_function(&mut self, index: usize) -> Result<()> {
        let span = &self.layout.functions[index];
        let function = self.value(span.header.id)?;
        let (name, mut attributes) = (self.builder.name_of(function), self.attributes(span)?);
        // LLVM gives an intrinsic its attributes when it loads the module. The writer needs only an import's effects.
        if name.starts_with(b"llvm.") {
            attributes.function.retain(|attribute| attribute.kind() == Some(Attr::Memory));
            attributes = AttributeRequest { function: attributes.function, ..AttributeRequest::default() };
        }
        self.builder.add_attributes(function, &attributes);
        self.describe_parameters(span, function)?;
        extensions::decorate(self, span.header.id, function)
    }

    /// Names and decorates the parameters of `function`, which has those of `span`.
    pub fn describe_parameters(&mut self, span: &FunctionSpan<'a>, function: Value) -> Result<()> {
        for (index, &id) in span.parameters.iter().enumerate() {
            if let Some(name) = self.name(id) {
                self.builder.name_parameter(function, index, name);
            }
        }
        extensions::decorate_parameters(self, &span.parameters, function)
    }

    /// Any function may reach a barrier, so all are convergent until an optimiser proves otherwise.
    pub fn attributes(&mut self, span: &FunctionSpan<'a>) -> Result<AttributeRequest> {
        let loose = GENERATORS_WITH_LOOSE_CONST.contains(&(self.layout.binary.generator() >> 16));
        let controls = [
            (FunctionControl::OptNoneEXT, Attribute::Flag(Attr::OptNone)),
            (FunctionControl::DontInline, Attribute::Flag(Attr::NoInline)),
            (FunctionControl::Inline, Attribute::Flag(Attr::AlwaysInline)),
            (FunctionControl::Pure, Attribute::memory(MemoryEffects::READ)),
            (
                FunctionControl::Const,
                if loose { Attribute::memory(MemoryEffects::READ) } else { Attribute::memory(MemoryEffects::NONE) },
            ),
        ];
        let control = FunctionControl(span.header.operand(0)?);
        let mut function = vec![Attribute::Flag(Attr::NoUnwind), Attribute::Flag(Attr::Convergent)];
        function.extend(controls.into_iter().filter(|(bit, _)| control.contains(*bit)).map(|(_, attribute)| attribute));
        let parameters = span.parameters.iter().map(|&id| self.parameter_attributes(id)).collect::<Result<_>>()?;
        let mut result = self.parameter_attributes(span.header.id)?;
        result.retain(|attribute| !matches!(attribute, Attribute::Number(Attr::Align, _)));
        Ok(AttributeRequest { function, result, parameters })
    }

    /// Of a parameter, or of a function's result.
    fn parameter_attributes(&mut self, id: Id) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        if self.decorations(id).is_empty() {
            return Ok(attributes);
        }
        for decorated in self.decorations(id) {
            match decorated.kind {
                Decoration::FuncParamAttr => attributes.extend(self.parameter_attribute(decorated.operand(0)?, id)?),
                Decoration::Restrict => attributes.push(Attribute::Flag(Attr::NoAlias)),
                _ => {}
            }
        }
        attributes.push(Attribute::Number(Attr::Align, self.alignment(id)?.into()));
        let bytes = self.decorated_number(id, Decoration::MaxByteOffset, Decoration::MaxByteOffsetId)?;
        attributes.extend(bytes.map(|bytes| Attribute::Number(Attr::Dereferenceable, bytes.into())));
        Ok(attributes)
    }

    /// What a `FunctionParameterAttribute` means for the value with this id.
    pub fn parameter_attribute(&self, word: u32, id: Id) -> Result<Option<Attribute>> {
        let pointee = || -> Result<TypeId> {
            let pointee = self.pointee(self.type_of(id)?)?;
            match self.size_of(pointee)? >> 32 {
                0 => Ok(pointee.llvm),
                _ => Err(Error::limit(format!("the size of the argument %{id} exceeds the limit of 4 GiB"))),
            }
        };
        Ok(Some(match Parameter(word) {
            Parameter::Zext => Attribute::Flag(Attr::ZeroExt),
            Parameter::Sext => Attribute::Flag(Attr::SignExt),
            Parameter::ByVal => Attribute::Type(Attr::ByVal, pointee()?),
            Parameter::Sret => return Ok(pointee().ok().map(|ty| Attribute::Type(Attr::StructRet, ty))),
            Parameter::NoAlias => Attribute::Flag(Attr::NoAlias),
            Parameter::NoCapture => Attribute::NO_CAPTURE,
            Parameter::NoWrite => Attribute::Flag(Attr::ReadOnly),
            Parameter::NoReadWrite => Attribute::Flag(Attr::ReadNone),
            _ => return Ok(None),
        }))
    }

    /// The LLVM function that has the body of the function with this id; `None` for a wrapper that was dropped.
    pub fn function_value(&self, id: Id) -> Option<Value> {
        let index = self.layout.function_index(id).ok()?;
        self.value_so_far(id).filter(|_| self.functions[index].replaced_by.is_none())
    }
}
