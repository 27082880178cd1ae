//! The decorations of functions, their parameters, and global variables.

use spivot_common::Result;
use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::conventions::Metadata;
use spivot_common::conventions::vendors::{ATTRIBUTES, DSP_METADATA, METADATA, VOLATILE_ATTRIBUTE};
use spivot_common::spirv::{Decoration, FunctionParameterAttribute, Op};
use spivot_llvm::ir;
use spivot_llvm::ir::{Attachment, AttributeSet};
use spivot_llvm::metadata::NodeId;

use super::ModuleLowerer;
use super::arguments::Argument;
use crate::code::{Id, Symbol};

/// The operands of a function's attachment, or none.
fn attached<'a>(module: &'a ir::Module, function: &ir::Function, kind: &str) -> &'a [NodeId] {
    module.attached(function.attachments.iter().copied(), kind).map_or(&[], |node| module.tuple(node))
}

impl ModuleLowerer<'_, '_> {
    pub(super) fn decorate_symbols(&mut self) -> Result<()> {
        for (variable, source) in self.module.variables.iter() {
            if let Some(id) = self.builder.code.symbol(Symbol::Variable(variable)) {
                self.decorate_by_attributes(id, &self.module.attributes[source.attributes].own)?;
                self.decorate_by_metadata(id, &source.attachments)?;
            }
        }
        for index in 0..self.builder.code.functions.len() {
            let function = &self.builder.code.functions[index];
            if let Some(source) = function.source.map(|source| &self.module.functions[source]) {
                let (id, parameters) = (function.id, function.parameters.clone());
                self.decorate_function(id, &parameters, source)
                    .map_err(|error| error.in_function(ir::display(&source.name)))?;
            }
        }
        Ok(())
    }

    fn decorate_function(&mut self, id: Id, parameters: &[Id], source: &ir::Function) -> Result<()> {
        let (module, attributes) = (self.module, &self.module.attributes[source.attributes]);
        let first = |name| attached(module, source, name).first().map(|&node| Argument::of(module, node));

        self.decorate_by_attributes(id, &attributes.own)?;
        self.decorate_single_element_vector(id, &attributes.result)?;
        self.decorate_float_control(id, source)?;
        if let [Some(mode), propagates] = DSP_METADATA.map(first) {
            self.add_decoration(
                id,
                Decoration::MathOpDSPModeALTERA,
                &[mode, propagates.unwrap_or(Argument::Number(0))],
            )?;
        }
        if first("disable_loop_pipelining").and_then(Argument::word) == Some(1) {
            self.add_decoration(id, Decoration::PipelineEnableALTERA, &[Argument::Number(0)])?;
        }
        self.decorate_by_metadata(id, &source.attachments)?;
        self.decorate_parameters(parameters, source)
    }

    pub(super) fn decorate_parameters(&mut self, parameters: &[Id], source: &ir::Function) -> Result<()> {
        let (module, attributes) = (self.module, &self.module.attributes[source.attributes]);
        let lists =
            [Metadata::ArgumentBufferLocations, Metadata::ArgumentsRuntimeAligned, Metadata::ParameterDecorations]
                .map(|kind| attached(module, source, kind.name()));
        for (index, &parameter) in parameters.iter().enumerate() {
            self.decorate_by_attributes(parameter, attributes.parameter(index))?;
            let [location, aligned, decorations] = lists.map(|list| list.get(index).copied());
            let [location, aligned] = [location, aligned].map(|node| Argument::of(module, node?).word());
            if self.builder.code.types.storage(self.builder.ty(parameter)).is_some() {
                if let Some(location) = location.filter(|&location| location != u32::MAX) {
                    self.add_decoration(
                        parameter,
                        Decoration::BufferLocationALTERA,
                        &[Argument::Number(location.into())],
                    )?;
                }
                if aligned == Some(1) {
                    let attribute = Argument::Number(FunctionParameterAttribute::RuntimeAlignedALTERA.0.into());
                    self.add_decoration(parameter, Decoration::FuncParamAttr, &[attribute])?;
                }
            }
            decorations.map_or(Ok(()), |list| self.add_decorations(parameter, list))?;
        }
        Ok(())
    }

    fn decorate_by_attributes(&mut self, target: Id, attributes: &AttributeSet) -> Result<()> {
        let has_vector_compute = self.allows(Extension::SPV_INTEL_vector_compute);
        for attribute in attributes.all() {
            let ir::Attribute::Text(name, value) = attribute else { continue };
            match ATTRIBUTES.iter().find(|row| *row.0.as_bytes() == **name) {
                // A function that only returns means the same as ordinary code.
                Some(("VCFunction", _)) if !has_vector_compute && !self.only_returns(target) => {
                    return Err(needs_extension("explicit SIMD code", Extension::SPV_INTEL_vector_compute));
                }
                Some(&(_, decoration)) => self.add_decoration(target, decoration, &[Argument::Text(value)])?,
                None if **name == *VOLATILE_ATTRIBUTE.as_bytes() => {
                    self.add_decoration(target, Decoration::Volatile, &[])?
                }
                None => {}
            }
        }
        self.decorate_single_element_vector(target, attributes)
    }

    fn only_returns(&self, target: Id) -> bool {
        let code = &self.builder.code;
        let is_empty = |&id: &Id| matches!(code[id].op, Op::Label | Op::Return);
        code[target].op == Op::Function
            && matches!(&code.function(target).body[..], body @ [_, _] if body.iter().all(is_empty))
    }

    /// The attribute's value counts the pointers above the vector, which the decoration has no operand for.
    fn decorate_single_element_vector(&mut self, target: Id, attributes: &AttributeSet) -> Result<()> {
        match attributes.text("VCSingleElementVector") {
            Some(_) => self.add_decoration(target, Decoration::SingleElementVectorINTEL, &[]),
            None => Ok(()),
        }
    }

    fn decorate_by_metadata(&mut self, target: Id, attachments: &[Attachment]) -> Result<()> {
        for &attachment in attachments {
            let name = self.module.kind_name(attachment);
            if name == Metadata::Decorations.name() {
                self.add_decorations(target, attachment.node)?;
            } else if let Some(&(_, decoration)) = METADATA.iter().find(|row| row.0 == name) {
                self.add_decoration(
                    target,
                    decoration,
                    &Argument::all(self.module, self.module.tuple(attachment.node)),
                )?;
            }
        }
        Ok(())
    }
}
