//! Function declarations and their attributes.

use spivot_common::conventions::space;
use spivot_common::spirv::Op;
use spivot_common::{Error, Result};
use spivot_llvm::builder::{AttributeRequest, FunctionSpec};
use spivot_llvm::ir::{Attr, Convention, Linkage, TypeId, Value};

use crate::layout::FunctionSpan;
use crate::module::{Function, ModuleReader, Slot, decorate, decorate_parameters, imported_name};

impl<'a> ModuleReader<'_, 'a> {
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
            self.state.functions.push(function);
        }
        for inst in layout.globals.iter().filter(|inst| inst.op == Op::ConstantFunctionPointerINTEL) {
            let index = layout.function_index(inst.operand(0)?).map_err(|error| inst.locate(error))?;
            self.state.functions[index].address_taken = true;
        }
        Ok(())
    }

    /// Lets the definition of a name, or else its first import, stand in for all its imports.
    pub fn merge_imports(&mut self) -> Result<()> {
        let spans = &self.layout.functions;
        let mut owners = rustc_hash::FxHashMap::default();
        for defined in [true, false] {
            for (index, span) in spans.iter().enumerate().filter(|(_, span)| span.blocks.is_empty() != defined) {
                let Function { name, linkage, replaced_by, .. } = self.state.functions[index];
                if linkage != Linkage::Internal && replaced_by.is_none() && !name.is_empty() {
                    self.claim_symbol(name, defined).map_err(|error| span.header.locate(error))?;
                    let owner = *owners.entry(name).or_insert(index);
                    self.state.functions[index].replaced_by = (owner != index).then_some(owner);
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
            if self.state.functions[index].replaced_by.is_none() {
                self.describe_function(index).map_err(|error| span.header.locate(error))?;
            }
        }
        Ok(())
    }

    pub fn declare_function_at(&mut self, index: usize) -> Result<()> {
        let span = &self.layout.functions[index];
        self.require(span.header.operand(1)?)?;
        let signature = self.signature(span)?.llvm;
        let (value, signature) = match self.state.functions[index].replaced_by {
            Some(other) => {
                let id = self.layout.functions[other].header.id;
                self.require(id)?;
                (self.outside().value(id)?, self.state.functions[other].signature)
            }
            None => (self.add_function(index, signature)?, Some(signature)),
        };
        self.state.functions[index].signature = signature;
        self.set_global_slot(span.header.id, Slot::Value(value));
        Ok(())
    }

    fn add_function(&mut self, index: usize, signature: TypeId) -> Result<Value> {
        let Function { name, linkage, is_kernel, address_taken, .. } = self.state.functions[index];
        let space = if address_taken && self.options.function_pointer_address_space { space::CODE } else { 0 };
        let convention = if is_kernel { Convention::SPIR_KERNEL } else { Convention::SPIR_FUNCTION };
        let spec = FunctionSpec { name, signature, linkage, space, convention };
        let is_import = self.layout.functions[index].blocks.is_empty();
        if let Some(intrinsic) = imported_name(name).filter(|_| is_import) {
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

    fn describe_function(&mut self, index: usize) -> Result<()> {
        let span = &self.layout.functions[index];
        let function = self.outside().value(span.header.id)?;
        let (name, mut attributes) = (self.builder.name_of(function), self.attributes(span)?);
        // LLVM gives an intrinsic its attributes when it loads the module. The writer needs only an import's effects.
        if name.starts_with(b"llvm.") {
            attributes.function.retain(|attribute| attribute.kind() == Some(Attr::Memory));
            attributes = AttributeRequest { function: attributes.function, ..AttributeRequest::default() };
        }
        self.builder.add_attributes(function, &attributes);
        self.describe_parameters(span, function)?;
        decorate(self, span.header.id, function, None)
    }

    /// Names and decorates the parameters of `function`, which has those of `span`.
    pub fn describe_parameters(&mut self, span: &FunctionSpan<'a>, function: Value) -> Result<()> {
        for (index, &id) in span.parameters.iter().enumerate() {
            if let Some(name) = self.name(id) {
                self.builder.name_parameter(function, index, name);
            }
        }
        decorate_parameters(self, &span.parameters, function)
    }
}
