//! Copies an LLVM module into the writer's own IR. Nothing after this step knows LLVM's API.

mod annotations;
mod constants;
mod handles;
mod instructions;
mod streaming;
mod types;

use std::ffi::CStr;
use std::time::Instant;

use rustc_hash::FxHashMap;
use spivot_common::llvm::inspect::{AttachmentRecord, AttributeList, Linkage, Span};
use spivot_common::llvm::{self, Context, Verified};
use spivot_common::phases::Phases;
use spivot_common::{Error, Result, Warning};

use crate::ir::{self, ConstantKind, FunctionId, TypeKind, VariableId};
use crate::{Options, debug};

const SPIR_KERNEL_CONVENTION: u32 = 76;
const LAYOUT_32: &CStr = c"e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
const LAYOUT_64: &CStr = c"e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

pub struct Lifter<'m, 'c> {
    source: &'m llvm::Module<'c>,
    variables: Vec<llvm::Value<'c>>,
    functions: Vec<llvm::Value<'c>>,
    /// These three are a `Progress`.
    module: ir::Module,
    known_types: FxHashMap<TypeKind, ir::TypeId>,
    constant_depths: Vec<u32>,
    /// With how deep each is nested.
    types: FxHashMap<llvm::Type<'c>, (ir::TypeId, u32)>,
    constants: FxHashMap<llvm::Value<'c>, ir::ConstantId>,
    locals: FxHashMap<llvm::Value<'c>, ir::Value>,
    attributes: FxHashMap<AttributeList<'c>, ir::AttributesId>,
    metadata: FxHashMap<Option<llvm::Metadata<'c>>, ir::MetadataId>,
    unfilled_metadata: Vec<(llvm::Metadata<'c>, ir::MetadataId)>,
    /// Buffers to reuse.
    body: Vec<Option<llvm::Value<'c>>>,
    attachments: Vec<AttachmentRecord<'c>>,
    words: Vec<u64>,
    is_streaming: bool,
    pub debug: debug::Lifter<'m, 'c>,
}

/// What has been lifted so far, which lifters of one module pass between them.
#[derive(Default)]
struct Progress {
    module: ir::Module,
    known_types: FxHashMap<TypeKind, ir::TypeId>,
    constant_depths: Vec<u32>,
}

/// Parses, verifies and lifts text or bitcode.
pub fn load(input: &[u8], options: &Options, phases: &mut Phases, warnings: &mut Vec<Warning>) -> Result<ir::Module> {
    let start = Instant::now();
    if let Some(module) = streaming::lift(input, options) {
        phases.0.push(("parse, verify and lift", start.elapsed()));
        return Ok(module);
    }
    let context = Context::default();
    let source = phases.time("parse", || context.parse(input))?;
    if let Verified::BrokenDebugInfo(report) = phases.time("verify", || source.verify())? {
        warnings.push(Warning::new(format!("the debug information is invalid, and is dropped: {report}")));
        source.strip_debug_info();
    }
    let module = phases.time("lift", || {
        let mut lifter = Lifter::new(&source, options);
        lifter.begin()?;
        lifter.finish(|_| None)
    });
    if options.leak_memory {
        std::mem::forget(source);
        std::mem::forget(context);
    }
    module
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
    if source.is_big_endian() {
        return Err(Error::unsupported("the data layout is big-endian, and that of every SPIR target little-endian"));
    }
    if !source.has_data_layout() {
        source.assume_data_layout(if bits == 32 { LAYOUT_32 } else { LAYOUT_64 });
    }
    Ok(bits)
}

impl<'m, 'c> Lifter<'m, 'c> {
    fn new(source: &'m llvm::Module<'c>, options: &Options) -> Self {
        Self {
            source,
            variables: source.all_variables().collect(),
            functions: source.all_functions().collect(),
            module: Default::default(),
            known_types: Default::default(),
            constant_depths: Vec::new(),
            types: Default::default(),
            constants: Default::default(),
            locals: Default::default(),
            attributes: Default::default(),
            metadata: Default::default(),
            unfilled_metadata: Vec::new(),
            body: Vec::new(),
            attachments: Vec::with_capacity(8),
            words: Vec::with_capacity(4),
            is_streaming: false,
            debug: debug::Lifter::new(source, options),
        }
    }

    fn exchange(&mut self, progress: &mut Progress) {
        std::mem::swap(&mut self.module, &mut progress.module);
        std::mem::swap(&mut self.known_types, &mut progress.known_types);
        std::mem::swap(&mut self.constant_depths, &mut progress.constant_depths);
    }

    /// Lifts what functions refer to. The first constants are the addresses of the variables and the functions.
    fn begin(&mut self) -> Result<()> {
        if !self.source.module_assembly().trim_ascii().is_empty() {
            return Err(Error::unsupported("SPIR-V cannot express module-level assembly"));
        }
        let names = |spans: Vec<Span<'_, u8>>| spans.iter().map(|name| ir::display(name.get()).into_owned()).collect();
        self.module.triple = self.source.target_triple();
        self.module.pointer_bits = pointer_bits(self.source, &self.module.triple)?;
        self.module.metadata_kinds = names(self.source.metadata_kind_names());
        self.module.sync_scopes = names(self.source.sync_scope_names());
        self.module.attributes.push(ir::Attributes::default());
        for index in 0..self.variables.len() {
            self.name_global(self.variables[index], ConstantKind::Variable(VariableId(index as u32)))?;
        }
        for index in 0..self.functions.len() {
            self.name_global(self.functions[index], ConstantKind::Function(FunctionId(index as u32)))?;
        }
        for index in 0..self.variables.len() {
            let lifted = self.variable(self.variables[index])?;
            let id = self.module.variables.push(lifted);
            self.lift_variable_debug(self.variables[index], id);
        }
        Ok(())
    }

    /// In place of `begin`, which another lifter of the same module has run.
    fn adopt_globals(&mut self) -> Result<()> {
        pointer_bits(self.source, &self.source.target_triple())?;
        let globals = self.variables.iter().chain(&self.functions).copied();
        self.constants.extend(globals.zip((0..).map(ir::ConstantId)));
        Ok(())
    }

    /// Lifts the rest. `lifted` gives the functions that are lifted already, by their positions.
    fn finish(mut self, mut lifted: impl FnMut(usize) -> Option<ir::Function>) -> Result<ir::Module> {
        for (position, function) in std::mem::take(&mut self.functions).into_iter().enumerate() {
            let lifted = lifted(position).map_or_else(|| self.function(function), Ok);
            self.module.functions.push(lifted.map_err(|error| error.in_function(ir::display(function.name())))?);
        }
        for alias in self.source.all_aliases() {
            if linkage(alias.describe_global().linkage) != ir::Linkage::Internal {
                let target = self.constant(alias)?;
                self.module.exported_aliases.push((alias.name().into(), target));
            }
        }
        self.named_metadata();
        self.module.debug = self.finish_debug();
        self.fill_metadata()?;
        handles::recover(&mut self.module)?;
        Ok(self.module)
    }

    fn variable(&mut self, variable: llvm::Value<'c>) -> Result<ir::Variable> {
        if variable.is_thread_local() {
            let name = ir::display(variable.name());
            return Err(Error::unsupported(format!("SPIR-V cannot express the thread-local variable `{name}`"))
                .with_help("declare it in the kernel, and pass its address"));
        }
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
            // Two functions never share a node of an instruction, whichever lifters they fall to.
            self.fill_metadata()?;
            let outer = std::mem::take(&mut self.metadata);
            self.function_body(function, &mut lifted)?;
            self.fill_metadata()?;
            self.metadata = outer;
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
