//! Copies an LLVM module into the writer's own IR. Nothing after this step knows LLVM's API.

mod annotations;
mod constants;
mod handles;
mod instructions;
mod types;

use std::ffi::CStr;

use rustc_hash::FxHashMap;
use spivot_common::llvm::inspect::{AttachmentRecord, AttributeList, Linkage, Span};
use spivot_common::{Error, Result, llvm};

use crate::ir::{self, ConstantKind, FunctionId, TypeKind, VariableId};
use crate::{Options, debug};

const SPIR_KERNEL_CONVENTION: u32 = 76;
const LAYOUT_32: &CStr = c"e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
const LAYOUT_64: &CStr = c"e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

pub struct Lifter<'m, 'c> {
    source: &'m llvm::Module<'c>,
    module: ir::Module,
    /// With how deep each is nested.
    types: FxHashMap<llvm::Type<'c>, (ir::TypeId, u32)>,
    constants: FxHashMap<llvm::Value<'c>, ir::ConstantId>,
    constant_depths: Vec<u32>,
    locals: FxHashMap<llvm::Value<'c>, ir::Value>,
    attributes: FxHashMap<AttributeList<'c>, ir::AttributesId>,
    metadata: FxHashMap<Option<llvm::Metadata<'c>>, ir::MetadataId>,
    unfilled_metadata: Vec<(llvm::Metadata<'c>, ir::MetadataId)>,
    /// Buffers to reuse.
    body: Vec<Option<llvm::Value<'c>>>,
    attachments: Vec<AttachmentRecord<'c>>,
    words: Vec<u64>,
    pub debug: debug::Lifter<'m, 'c>,
}

pub fn lift(source: &llvm::Module<'_>, options: &Options) -> Result<ir::Module> {
    let triple = source.target_triple();
    let pointer_bits = pointer_bits(source, &triple)?;
    if !source.module_assembly().trim_ascii().is_empty() {
        return Err(Error::unsupported("SPIR-V cannot express module-level assembly"));
    }
    let names = |spans: Vec<Span<'_, u8>>| spans.iter().map(|name| ir::display(name.get()).into_owned()).collect();
    let mut lifter = Lifter {
        source,
        module: ir::Module {
            triple,
            pointer_bits,
            metadata_kinds: names(source.metadata_kind_names()),
            sync_scopes: names(source.sync_scope_names()),
            ..Default::default()
        },
        types: Default::default(),
        constants: Default::default(),
        constant_depths: Vec::new(),
        locals: Default::default(),
        attributes: Default::default(),
        metadata: Default::default(),
        unfilled_metadata: Vec::new(),
        body: Vec::new(),
        attachments: Vec::with_capacity(8),
        words: Vec::with_capacity(4),
        debug: debug::Lifter::new(source, options),
    };
    lifter.module.attributes.push(ir::Attributes::default());
    lifter.globals()?;
    lifter.named_metadata();
    lifter.module.debug = lifter.finish_debug();
    lifter.fill_metadata()?;
    handles::recover(&mut lifter.module)?;
    Ok(lifter.module)
}

/// A module with no data layout gets that of its triple, and one with no triple the width of its data layout.
fn pointer_bits(source: &llvm::Module<'_>, triple: &str) -> Result<u32> {
    let architecture = triple.split('-').next().unwrap_or_default();
    let bits = match architecture.split_once("v1.").map_or(architecture, |(base, _)| base) {
        "spir" | "spirv32" => 32,
        "spir64" | "spirv64" => 64,
        "" => source.pointer_bits(),
        _ => {
            return Err(Error::unsupported(format!("the target triple `{triple}` is not one for OpenCL SPIR-V"))
                .with_help("compile for spir64, spirv64, spir or spirv32"));
        }
    };
    if !source.has_data_layout() {
        source.assume_data_layout(if bits == 32 { LAYOUT_32 } else { LAYOUT_64 });
    }
    Ok(bits)
}

impl<'c> Lifter<'_, 'c> {
    fn globals(&mut self) -> Result<()> {
        let variables: Vec<_> = self.source.all_variables().collect();
        let functions: Vec<_> = self.source.all_functions().collect();
        for (index, &variable) in (0..).zip(&variables) {
            self.name_global(variable, ConstantKind::Variable(VariableId(index)))?;
        }
        for (index, &function) in (0..).zip(&functions) {
            self.name_global(function, ConstantKind::Function(FunctionId(index)))?;
        }
        for variable in variables {
            let lifted = self.variable(variable)?;
            let id = self.module.variables.push(lifted);
            self.lift_variable_debug(variable, id);
        }
        for function in functions {
            let lifted = self.function(function).map_err(|error| error.in_function(ir::display(function.name())))?;
            self.module.functions.push(lifted);
        }
        for alias in self.source.all_aliases() {
            if linkage(alias.describe_global().linkage) != ir::Linkage::Internal {
                let target = self.constant(alias)?;
                self.module.exported_aliases.push((alias.name().into(), target));
            }
        }
        Ok(())
    }

    fn variable(&mut self, variable: llvm::Value<'c>) -> Result<ir::Variable> {
        let record = variable.describe_global();
        Ok(ir::Variable {
            name: variable.name().into(),
            ty: self.ty(record.ty)?,
            space: record.space,
            linkage: linkage(record.linkage),
            initializer: record.initializer.map(|initializer| self.constant(initializer)).transpose()?,
            is_constant: record.is_constant,
            alignment: record.alignment,
            is_compiler_data: record.section.get() == b"llvm.metadata",
            attributes: self.attribute_list(record.attributes)?,
            attachments: self.attachments(variable),
        })
    }

    fn function(&mut self, function: llvm::Value<'c>) -> Result<ir::Function> {
        let record = function.describe_global();
        let signature = self.ty(record.ty)?;
        let TypeKind::Function { result, parameters, .. } = self.module.kind(signature) else {
            return Err(Error::invalid("a function has a type that is no function type"));
        };
        let (result, named) = (*result, parameters.iter().zip(function.function_parameters()));
        let mut lifted = ir::Function {
            name: function.name().into(),
            signature,
            result,
            parameters: named.map(|(&ty, parameter)| ir::Parameter { name: parameter.name().into(), ty }).collect(),
            linkage: linkage(record.linkage),
            is_kernel: record.calling_convention == SPIR_KERNEL_CONVENTION,
            is_intrinsic: function.is_intrinsic(),
            reads_memory: record.reads_memory,
            writes_memory: record.writes_memory,
            attributes: self.attribute_list(record.attributes)?,
            attachments: self.attachments(function),
            instructions: Vec::new(),
            blocks: Vec::new(),
            instruction_attachments: Vec::new(),
        };
        self.lift_function_debug(function);
        if !record.is_declaration {
            self.function_body(function, &mut lifted)?;
        }
        Ok(lifted)
    }
}

fn linkage(linkage: Linkage) -> ir::Linkage {
    use Linkage::*;
    match linkage {
        LLVMInternalLinkage | LLVMPrivateLinkage => ir::Linkage::Internal,
        LLVMLinkOnceODRLinkage | LLVMWeakODRLinkage => ir::Linkage::LinkOnceOdr,
        LLVMLinkOnceAnyLinkage | LLVMWeakAnyLinkage | LLVMCommonLinkage => ir::Linkage::Weak,
        LLVMAvailableExternallyLinkage => ir::Linkage::AvailableExternally,
        LLVMAppendingLinkage => ir::Linkage::Appending,
        _ => ir::Linkage::External,
    }
}
