//! Entry points with their execution modes, and what the module says of its source.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::spirv::{Decoration, ExecutionMode, Op, SourceLanguage};
use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{self, ConstantKind, Flags, Float, FloatOp, FunctionId, Opcode, TypeKind, Value};
use spivot_llvm::metadata::NodeId;

use super::Lowerer;
use super::functions::without_nul;
use crate::Contraction;
use crate::code::{Id, Mode, Operand, Ty};

/// Metadata whose numbers are a mode's operands. Those left out are 1.
const NUMBERED_MODES: [(&str, ExecutionMode); 3] = [
    ("reqd_work_group_size", ExecutionMode::LocalSize),
    ("work_group_size_hint", ExecutionMode::LocalSizeHint),
    ("intel_reqd_sub_group_size", ExecutionMode::SubgroupSize),
];

/// OpenCL C's scalar types, in the order of `VecTypeHint`'s numbers.
const SCALARS: [(&str, Ty); 7] = [
    ("char", Ty::U8),
    ("short", Ty::U16),
    ("int", Ty::U32),
    ("long", Ty::U64),
    ("half", Ty::F16),
    ("float", Ty::F32),
    ("double", Ty::F64),
];

const STRUCTORS: [(&str, ExecutionMode); 2] =
    [("llvm.global_ctors", ExecutionMode::Initializer), ("llvm.global_dtors", ExecutionMode::Finalizer)];

impl Lowerer<'_> {
    pub(super) fn lower_source_language(&mut self) {
        let module = self.module;
        let pair = |name| match *module.tuple(*module.named(name)?.first()?) {
            [first, second, ..] => {
                Some((module.metadata_integer(first)? as u32, module.metadata_integer(second)? as u32))
            }
            _ => None,
        };
        let numbered = |(major, minor): (u32, u32)| major.wrapping_mul(100_000).wrapping_add(minor.wrapping_mul(1000));
        let cxx_numbered =
            |version: (u32, u32)| if version.0 > 2000 { version.0.wrapping_mul(100) } else { numbered(version) };
        let stated = pair("spirv.Source").map(|(language, version)| (SourceLanguage(language), version));
        self.code.source = stated
            .filter(|(language, _)| language.info().is_some())
            .or_else(|| {
                pair("opencl.cxx.version").map(|version| (SourceLanguage::CPP_for_OpenCL, cxx_numbered(version)))
            })
            .or_else(|| pair("opencl.ocl.version").map(|version| (SourceLanguage::OpenCL_C, numbered(version))))
            .unwrap_or_default();

        let lists = module.named("opencl.used.extensions").unwrap_or_default().iter();
        let names = lists.flat_map(|&list| module.tuple(list)).filter_map(|&name| module.metadata_string(name));
        self.code.source_extensions = names.map(Into::into).collect();
        self.code.source_extensions.sort();
        self.code.source_extensions.dedup();
    }

    pub(super) fn lower_kernels(&mut self) -> Result<()> {
        let structors = self.structors();
        let forbidding = self.functions_that_forbid_contraction();
        let called = self.called_functions();
        for (id, function) in self.module.functions.iter().filter(|(_, function)| !function.is_declaration()) {
            let roles = structors.get(&id).into_iter().flatten().copied();
            if function.is_kernel() || roles.clone().next().is_some() {
                let own = self.declared(id)?;
                // SPIR-V lets nothing call or export an entry point.
                let is_entered = function.is_kernel() && !called.contains(&self.code.functions[own].id);
                let position = if is_entered { own } else { self.forwarder(id)? };
                let entry_point = self.code.functions[position].id;
                for mode in roles.chain(forbidding[id].then_some(ExecutionMode::ContractionOff)) {
                    self.execution_mode(entry_point, mode, &[]);
                }
                self.lower_kernel(function, position)
                    .map_err(|error| error.in_function(ir::display(&function.name)))?;
            }
        }
        Ok(())
    }

    fn called_functions(&self) -> FxHashSet<Id> {
        let code = &self.code;
        let refers = |&id: &Id| matches!(code[id].op, Op::FunctionCall | Op::ConstantFunctionPointerINTEL);
        (0..code.len() as u32).map(Id).filter(refers).map(|id| code.id_operand(id, 0)).collect()
    }

    fn structors(&self) -> FxHashMap<FunctionId, Vec<ExecutionMode>> {
        let module = self.module;
        let members = |constant| match &module.constants[constant].kind {
            ConstantKind::Aggregate(members) => &members[..],
            _ => &[],
        };
        let mut found: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (name, mode) in STRUCTORS {
            let list = module.variables.iter().find(|(_, variable)| *variable.name == *name.as_bytes());
            let entries = list.and_then(|(_, list)| list.initializer).map_or(&[][..], members);
            let functions =
                entries.iter().filter_map(|&entry| module.direct_callee(Value::Constant(*members(entry).get(1)?)));
            functions.for_each(|function| found.entry(function).or_default().push(mode));
        }
        found
    }

    pub fn execution_mode(&mut self, entry_point: Id, mode: ExecutionMode, operands: &[Operand]) {
        self.code.modes.push(Mode { entry_point, mode, operands: operands.into() });
    }

    /// `position` is the entry point's in `code.functions`.
    fn lower_kernel(&mut self, kernel: &ir::Function, position: usize) -> Result<()> {
        let (module, entry_point) = (self.module, self.code.functions[position].id);
        if self.code.ty(entry_point) != Ty::VOID {
            return Err(Error::invalid("a kernel must return void"));
        }
        if kernel.name.is_empty() {
            return Err(Error::unsupported("a kernel has no name, by which a host could find it"));
        }
        self.code.entry_points.push((entry_point, without_nul(&kernel.name, "a kernel's name")?.into()));
        let attached = |kind| module.attached(kernel.attachments.iter().copied(), kind).map(|node| module.tuple(node));
        for (kind, mode) in NUMBERED_MODES {
            let Some(numbers) = attached(kind) else { continue };
            let number = |index: usize| match numbers.get(index) {
                None => Ok(Operand::Literal(1)),
                Some(&node) => module
                    .metadata_integer(node)
                    .filter(|&number| number as u32 != 0 || mode != ExecutionMode::LocalSize)
                    .map(|number| Operand::Literal(number as u32))
                    .ok_or_else(|| Error::invalid(format!("`!{kind}` must hold positive integers"))),
            };
            let count = mode.info().map_or(0, |info| info.parameters.len());
            self.execution_mode(entry_point, mode, &(0..count).map(number).collect::<Result<Vec<_>>>()?);
        }
        if let Some(hint) = attached("vec_type_hint").and_then(|hint| self.vector_type_hint(hint)) {
            self.execution_mode(entry_point, ExecutionMode::VecTypeHint, &[Operand::Literal(hint)]);
        }

        let strings = |kind| {
            attached(kind).unwrap_or_default().iter().map(|&node| module.metadata_string(node).unwrap_or_default())
        };
        let parameters = self.code.functions[position].parameters.clone();
        for (&parameter, name) in parameters.iter().zip(strings("kernel_arg_name")) {
            self.name(parameter, name);
        }
        for (&parameter, qualifiers) in parameters.iter().zip(strings("kernel_arg_type_qual")) {
            if qualifiers.split(|&byte| byte == b' ').any(|qualifier| qualifier == b"volatile") {
                self.code.decorate(parameter, Decoration::Volatile, &[]);
            }
        }
        for (&parameter, spelling) in parameters.iter().zip(strings("kernel_arg_base_type")) {
            if let Some(pointee) = self.spelled_pointee(&ir::display(spelling)) {
                self.code.pointee_hints.push((parameter, pointee));
            }
        }
        for kind in ["kernel_arg_type", "kernel_arg_type_qual"] {
            if self.options.kernel_argument_type_strings && attached(kind).is_some() {
                let list = strings(kind).flat_map(|text| [text, b","]);
                let parts = [kind.as_bytes(), b".", &kernel.name, b"."].into_iter().chain(list);
                self.code.strings.push(parts.flatten().copied().collect());
            }
        }
        Ok(())
    }

    fn vector_type_hint(&self, hint: &[NodeId]) -> Option<u32> {
        let ty = self.module.constants[self.module.metadata_constant(*hint.first()?)?].ty;
        let scalar = match *self.module.types.kind(self.module.types.scalar(ty)) {
            TypeKind::Int(bits @ (8 | 16 | 32 | 64)) => bits.ilog2() - 3,
            TypeKind::Float(float) if float != Float::BFloat => float.bits().ilog2(),
            _ => return None,
        };
        Some(self.module.types.lanes(ty).unwrap_or(0) << 16 | scalar)
    }

    /// Of `uint*`, `float4*` or `float __attribute__((ext_vector_type(4)))*`.
    fn spelled_pointee(&mut self, spelling: &str) -> Option<Ty> {
        let pointee = spelling.strip_suffix('*')?.replace(" __attribute__((ext_vector_type(", "").replace(")))", "");
        let name = pointee.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let &(_, scalar) = SCALARS.iter().find(|(known, _)| *known == name.trim_start_matches('u'))?;
        let lanes = if name == pointee { 1 } else { pointee[name.len()..].parse().ok()? };
        matches!(lanes, 1..=4 | 8 | 16).then(|| self.code.types.vector(scalar, lanes))
    }

    /// Front ends mark what may be fused, with `llvm.fmuladd` or the `contract` flag; SPIR-V marks the kernels in which
    /// nothing may. So a kernel is marked if it reaches an unmarked product that is added, or code that we cannot see.
    fn functions_that_forbid_contraction(&self) -> Table<FunctionId, bool> {
        let module = self.module;
        let is_off = self.options.contraction == Contraction::Off;
        let mut forbids = Table::filled(is_off, module.functions.len());
        if self.options.contraction != Contraction::On || module.named("opencl.enable.FP_CONTRACT").is_some() {
            return forbids;
        }
        let mut callers: Table<FunctionId, Vec<FunctionId>> = Table::filled(Vec::new(), module.functions.len());
        let mut pending = Vec::new();
        for (id, function) in module.functions.iter() {
            let is_strict = |instruction: &ir::Instruction| !instruction.flags.contains(Flags::ALLOW_CONTRACTION);
            let mut is_forbidding = self.is_import(id);
            for instruction in &function.body.instructions {
                match instruction.opcode {
                    Opcode::Float(FloatOp::Add | FloatOp::Sub) => {
                        is_forbidding |= instruction.operands.iter().any(|&operand| {
                            let Value::Instruction(position) = operand else { return false };
                            let product = &function.body.instructions[position as usize];
                            matches!(product.opcode, Opcode::Float(FloatOp::Mul))
                                && (is_strict(product) || is_strict(instruction))
                        });
                    }
                    Opcode::Call { .. } => match module.direct_callee(instruction.operands[0]) {
                        Some(callee) if callers[callee].last() != Some(&id) => callers[callee].push(id),
                        Some(_) => {}
                        None => is_forbidding = true,
                    },
                    _ => {}
                }
            }
            pending.extend(is_forbidding.then_some(id));
        }
        while let Some(function) = pending.pop() {
            if !std::mem::replace(&mut forbids[function], true) {
                pending.append(&mut callers[function]);
            }
        }
        forbids
    }
}
