//! Entry points, and the execution modes that OpenCL C has attributes for.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::consumer::Extension;
use spivot_common::conventions::kernels::{SCALARS, SIZE_MODES, SizeMode, VectorTypeHint, string_key};
use spivot_common::conventions::{CallNote, Metadata, SpecialVariable};
use spivot_common::spirv::Version;
use spivot_common::spirv::{Decoration, ExecutionMode, Op, SourceLanguage};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{FunctionId, TypeKind, Value};
use spivot_llvm::metadata::NodeId;

use super::ModuleLowerer;
use super::functions::without_nul;
use crate::code::{Id, Mode, Operand, Ty};
use spivot_passes::Survey;

const STRUCTORS: [(SpecialVariable, ExecutionMode); 2] = [
    (SpecialVariable::Constructors, ExecutionMode::Initializer),
    (SpecialVariable::Destructors, ExecutionMode::Finalizer),
];

impl ModuleLowerer<'_, '_> {
    pub(super) fn lower_kernels(&mut self, survey: &Survey) -> Result<()> {
        let (structors, allows_pointers) = (self.structors(), self.allows(Extension::SPV_INTEL_function_pointers));
        let arithmetic = self.arithmetic_of_functions(survey);
        let mut called = None;
        let may_be_called = |id| !survey.calls.callers[id].is_empty() || allows_pointers;
        let exports_kernels = self.exports_kernels();
        for (id, function) in self.module.functions.iter().filter(|(_, function)| !function.is_declaration()) {
            let roles = structors.get(&id).into_iter().flatten().copied();
            if function.is_kernel() || roles.clone().next().is_some() {
                let own = self.function_id(id)?;
                // SPIR-V lets nothing call or export an entry point.
                let note = CallNote::of(&self.module.attributes[function.attributes].own);
                let is_exported =
                    (exports_kernels || note.exported) && function.is_kernel() && !function.linkage.is_local();
                let is_entered = function.is_kernel()
                    && !is_exported
                    && !(may_be_called(id) && called.get_or_insert_with(|| self.called_functions()).contains(&own));
                let entry_point = if is_entered { own } else { self.forwarder(id)? };
                if is_exported {
                    self.link(own, &function.name, function.linkage, true)?;
                }
                let contracts = note.contracts && self.options.contraction != crate::Contraction::Off;
                let is_strict = arithmetic[id].forbids_contraction() && !contracts;
                for mode in roles {
                    if self.options.target.max_version < Version::V1_1 {
                        let what = format!("the constructor or destructor `{}`", ir::display(&function.name));
                        return Err(self.options.target.needs_version(&what, Version::V1_1));
                    }
                    self.execution_mode(entry_point, mode, &[]);
                }
                if is_strict {
                    self.execution_mode(entry_point, ExecutionMode::ContractionOff, &[]);
                }
                self.lower_kernel(function, entry_point)
                    .map_err(|error| error.in_function(ir::display(&function.name)))?;
            }
        }
        Ok(())
    }

    /// In OpenCL C and C++ for OpenCL, another module may call a kernel. From release 21 on, clang calls a copy of the
    /// kernel's body instead, which is an ordinary export. IR that was read from SPIR-V says it of each kernel.
    fn exports_kernels(&self) -> bool {
        matches!(self.builder.code.source.0, SourceLanguage::OpenCL_C | SourceLanguage::CPP_for_OpenCL)
            && self.module.named(Metadata::Source).is_none()
            && !self.module.functions.iter().any(|(_, function)| function.name.starts_with(b"__clang_ocl_kern_imp_"))
    }

    fn called_functions(&self) -> FxHashSet<Id> {
        let builder = &self.builder;
        let refers = |&id: &Id| matches!(builder.code[id].op, Op::FunctionCall | Op::ConstantFunctionPointerINTEL);
        (0..builder.code.len() as u32).map(Id).filter(refers).map(|id| builder.code.id_operand(id, 0)).collect()
    }

    fn structors(&self) -> FxHashMap<FunctionId, Vec<ExecutionMode>> {
        let module = self.module;
        let mut found: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (list, mode) in STRUCTORS {
            let functions =
                list.entries(module).filter_map(|entry| module.direct_callee(Value::Constant(*entry.get(1)?)));
            for function in functions {
                found.entry(function).or_default().push(mode);
            }
        }
        found
    }

    pub fn execution_mode(&mut self, entry_point: Id, mode: ExecutionMode, operands: &[Operand]) {
        self.builder.code.modes.push(Mode { entry_point, mode, operands: operands.into() });
    }

    fn lower_kernel(&mut self, kernel: &ir::Function, entry_point: Id) -> Result<()> {
        let module = self.module;
        if self.builder.ty(entry_point) != Ty::VOID {
            return Err(Error::invalid("a kernel must return void"));
        }
        if kernel.name.is_empty() {
            return Err(Error::unsupported("a kernel has no name, by which a host could find it"));
        }
        self.builder.code.entry_points.push((entry_point, without_nul(&kernel.name, "a kernel's name")?.into()));
        let attached = |kind| module.attached(kernel.attachments.iter().copied(), kind).map(|node| module.tuple(node));
        for SizeMode { metadata: kind, mode, count, .. } in SIZE_MODES {
            let Some(numbers) = attached(kind) else { continue };
            let number = |index: usize| match numbers.get(index) {
                None => Ok(Operand::Literal(1)),
                Some(&node) => module
                    .metadata_integer(node)
                    .filter(|&number| number as u32 != 0 || mode != ExecutionMode::LocalSize)
                    .map(|number| Operand::Literal(number as u32))
                    .ok_or_else(|| Error::invalid(format!("`!{}` must hold positive integers", kind.name()))),
            };
            self.execution_mode(entry_point, mode, &(0..count).map(number).collect::<Result<Vec<_>>>()?);
        }
        if let Some(hint) = attached(Metadata::VectorTypeHint).and_then(|hint| self.vector_type_hint(hint)) {
            self.execution_mode(entry_point, ExecutionMode::VecTypeHint, &[Operand::Literal(hint)]);
        }

        let strings = |kind| {
            attached(kind).unwrap_or_default().iter().map(|&node| module.metadata_string(node).unwrap_or_default())
        };
        let parameters = self.builder.code.function(entry_point).parameters.clone();
        for (&parameter, name) in parameters.iter().zip(strings(Metadata::ArgumentNames)) {
            self.name(parameter, name);
        }
        for (&parameter, qualifiers) in parameters.iter().zip(strings(Metadata::ArgumentQualifiers)) {
            if qualifiers.split(|&byte| byte == b' ').any(|qualifier| qualifier == b"volatile") {
                self.builder.code.decorate(parameter, Decoration::Volatile, &[]);
            }
        }
        for (&parameter, spelling) in parameters.iter().zip(strings(Metadata::ArgumentBaseTypes)) {
            if let Some(pointee) = self.spelled_pointee(&ir::display(spelling)) {
                self.builder.code.pointee_hints.push((parameter, pointee));
            }
        }
        for kind in [Metadata::ArgumentTypes, Metadata::ArgumentQualifiers] {
            if self.options.kernel_argument_type_strings && attached(kind).is_some() {
                let list = strings(kind).flat_map(|text| [text, b","]);
                let start = string_key(kind, &kernel.name).into_iter().chain([b'.']);
                self.builder.code.strings.push(start.chain(list.flatten().copied()).collect());
            }
        }
        Ok(())
    }

    fn vector_type_hint(&self, hint: &[NodeId]) -> Option<u32> {
        let ty = self.module.constants[self.module.metadata_constant(*hint.first()?)?].ty;
        VectorTypeHint { scalar: self.module.types.scalar_kind(ty), lanes: self.module.types.lanes(ty) }.word()
    }

    /// Gives the pointee of `uint*`, `float4*` or `float __attribute__((ext_vector_type(4)))*`.
    fn spelled_pointee(&mut self, spelling: &str) -> Option<Ty> {
        let pointee = spelling.strip_suffix('*')?;
        let (name, lanes) = match pointee.strip_suffix(")))") {
            Some(attributed) => attributed.split_once(" __attribute__((ext_vector_type(")?,
            None => pointee.split_at(pointee.trim_end_matches(|letter: char| letter.is_ascii_digit()).len()),
        };
        let scalar = match SCALARS.iter().find(|(known, _)| *known == name.trim_start_matches('u'))?.1 {
            TypeKind::Int(bits) => self.builder.code.types.int(bits),
            TypeKind::Float(float) => self.builder.float_type(float),
            _ => return None,
        };
        let lanes = if lanes.is_empty() { 1 } else { lanes.parse().ok()? };
        matches!(lanes, 1..=4 | 8 | 16).then(|| self.builder.code.types.vector(scalar, lanes))
    }
}
