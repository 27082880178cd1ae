//! Execution modes, and the floating-point controls of vector compute.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::consumer::Extension;
use spivot_common::conventions::Metadata;
use spivot_common::conventions::vendors::{
    INTERFACES, MODE_ATTRIBUTES, MODE_METADATA, PRIMARY_SUB_GROUP_SIZE, float_control,
};
use spivot_common::spirv::{Decoration, ExecutionMode, FPDenormMode, FPFastMathMode, FPOperationMode, Op, Scope};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{FunctionId, Value};

use super::ModuleLowerer;
use super::arguments::Argument;
use crate::code::{Id, Operand, Type};

/// Those that change results or when a kernel runs, and that OpenCL does not give anyway. All others are hints.
const BINDING: &[ExecutionMode] = &[
    ExecutionMode::DenormPreserve,
    ExecutionMode::DenormFlushToZero,
    ExecutionMode::RoundingModeRTZ,
    ExecutionMode::RoundingModeRTPINTEL,
    ExecutionMode::RoundingModeRTNINTEL,
    ExecutionMode::FloatingPointModeALTINTEL,
    ExecutionMode::Initializer,
    ExecutionMode::Finalizer,
    ExecutionMode::SubgroupSize,
    ExecutionMode::NamedSubgroupSizeINTEL,
    ExecutionMode::SubgroupLaneMappingINTEL,
    ExecutionMode::SubgroupsPerWorkgroup,
    ExecutionMode::SubgroupsPerWorkgroupId,
    ExecutionMode::LocalSizeId,
];

/// What each value of `!RegisterAllocMode` tells Intel's compiler where there is no execution mode for it.
const THREADS_PER_UNIT: [&str; 3] = ["num-thread-per-eu 0", "num-thread-per-eu 8", "num-thread-per-eu 4"];

/// `Fast` is not among them, and `AllowTransform` needs the two flags that it extends.
fn are_default_fast_math_flags(word: u32) -> bool {
    use FPFastMathMode as M;
    let extended = (M::AllowContract | M::AllowReassoc).0;
    let known = (M::NotNaN | M::NotInf | M::NSZ | M::AllowRecip | M::AllowTransform).0 | extended;
    word & !known == 0 && (word & M::AllowTransform.0 == 0 || word & extended == extended)
}

impl ModuleLowerer<'_, '_> {
    pub(super) fn lower_execution_modes(&mut self) -> Result<()> {
        let module = self.module;
        let by_name: FxHashMap<&[u8], Id> =
            self.builder.code.entry_points.iter().map(|(id, name)| (&name[..], *id)).collect();
        let kernels = module.functions.iter().filter(|(_, function)| function.is_kernel());
        let kernels: Vec<(FunctionId, Id)> =
            kernels.filter_map(|(id, function)| Some((id, *by_name.get(&function.name[..])?))).collect();
        let within =
            |kernel: FunctionId| move |error: Error| error.in_function(ir::display(&module.functions[kernel].name));
        for &(kernel, entry_point) in &kernels {
            self.named_modes(entry_point, &module.functions[kernel]).map_err(within(kernel))?;
        }

        for &node in module.named(Metadata::ExecutionModes).unwrap_or_default() {
            let [function, number, operands @ ..] = module.tuple(node) else {
                return Err(Error::invalid("a node of !spirv.ExecutionMode lacks its kernel or its mode"));
            };
            // The optimiser leaves null where it has deleted a function.
            let kernel = module.metadata_constant(*function).and_then(|one| module.direct_callee(Value::Constant(one)));
            let Some(row) = kernel.and_then(|kernel| kernels.binary_search_by_key(&kernel.0, |row| row.0.0).ok())
            else {
                continue;
            };
            let number = Argument::of(module, *number).word();
            let number = number.ok_or_else(|| Error::invalid("a mode in !spirv.ExecutionMode is not a number"))?;
            let (kernel, entry_point) = kernels[row];
            self.add_mode(entry_point, ExecutionMode(number), &Argument::all(module, operands))
                .map_err(within(kernel))?;
        }
        self.name_primary_sub_group_sizes();
        self.check_sizes_for_matrices()
    }

    /// A matrix that a work-group shares is divided among its work-items, so their number must be known.
    fn check_sizes_for_matrices(&self) -> Result<()> {
        let builder = &self.builder;
        let is_of_work_group = |(_, ty): (_, &Type)| matches!(ty, Type::Other(Op::TypeCooperativeMatrixKHR, operands) if matches!(operands[1], Operand::Id(scope) if builder.code.known_bits(scope) == Some(Scope::Workgroup.0.into())));
        if !self.allows(Extension::SPV_KHR_cooperative_matrix) || !builder.code.types.iter().any(is_of_work_group) {
            return Ok(());
        }
        let sizes = builder
            .code
            .modes
            .iter()
            .filter(|one| matches!(one.mode, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId));
        let sized: FxHashSet<Id> = sizes.map(|one| one.entry_point).collect();
        builder.code.entry_points.iter().find(|(id, _)| !sized.contains(id)).map_or(Ok(()), |(_, name)| {
            Err(Error::invalid(
                "the module has a cooperative matrix of a work-group, and this kernel has no fixed size",
            )
            .with_help("give every kernel a `reqd_work_group_size`")
            .in_function(ir::display(name)))
        })
    }

    fn name_primary_sub_group_sizes(&mut self) {
        if self.builder.target.asks_for(Extension::SPV_INTEL_subgroup_requirements) {
            let primary = [Operand::Literal(PRIMARY_SUB_GROUP_SIZE)];
            for mode in self
                .builder
                .code
                .modes
                .iter_mut()
                .filter(|one| one.mode == ExecutionMode::SubgroupSize && *one.operands == primary)
            {
                (mode.mode, mode.operands[0]) = (ExecutionMode::NamedSubgroupSizeINTEL, Operand::Literal(0));
            }
        }
    }

    fn add_mode(&mut self, entry_point: Id, mode: ExecutionMode, arguments: &[Argument]) -> Result<()> {
        if let (ExecutionMode::FPFastMathDefault, [ty, flags, ..]) = (mode, arguments) {
            if !matches!(*ty, Argument::Type(ty) if matches!(self.module.types.kind(ty), ir::TypeKind::Float(_))) {
                return Err(Error::invalid("the execution mode FPFastMathDefault needs a floating-point type"));
            }
            // Without the extension, the flags are on the instructions already.
            let is_held_in_integers = matches!(*ty, Argument::Type(ty) if { let ty = self.value_type(ty)?; !self.builder.code.types.is_float(ty) });
            if !self.state.fast_math.states_all || is_held_in_integers {
                return Ok(());
            }
            if !flags.word().is_some_and(are_default_fast_math_flags) {
                return Err(Error::invalid("the execution mode FPFastMathDefault has impossible flags"));
            }
        }
        match mode.info() {
            Some(info) if self.builder.target.meets(&info.needs) => {
                if let Some(operands) = self.operands_for(info, arguments)? {
                    self.execution_mode(entry_point, mode, &operands);
                }
            }
            Some(info) if BINDING.contains(&mode) => {
                return Err(self.builder.target.unmet(&format!("the execution mode {}", info.name()), &info.needs));
            }
            Some(_) => {}
            None => {
                return Err(Error::unsupported(format!("the execution mode {} is unknown", mode.0))
                    .with_help("remove it from the IR if the program's results do not depend on it"));
            }
        }
        Ok(())
    }

    fn named_modes(&mut self, entry_point: Id, kernel: &ir::Function) -> Result<()> {
        let module = self.module;
        for &attachment in &kernel.attachments {
            let (name, nodes) = (module.kind_name(attachment), module.tuple(attachment.node));
            if let Some(&(_, mode)) = MODE_METADATA.iter().find(|row| row.0 == name) {
                let mut arguments = Argument::all(module, nodes);
                arguments.resize(3, Argument::Number(1));
                self.add_mode(entry_point, mode, &arguments)?;
            } else if name == Metadata::PortableSubGroupSize.name() {
                self.add_mode(entry_point, ExecutionMode::SubgroupSize, &Argument::all(module, nodes))?;
            } else if name == Metadata::Interface.name() {
                let has = |word: &str| nodes.iter().any(|&node| module.metadata_string(node) == Some(word.as_bytes()));
                for &([_, option], mode) in INTERFACES.iter().filter(|row| has(row.0[0])) {
                    self.add_mode(entry_point, mode, &[Argument::Number(has(option).into())])?;
                }
            } else if let ("RegisterAllocMode", &[node]) = (name, nodes) {
                self.register_limit(entry_point, Argument::of(module, node), !module.tuple(node).is_empty())?;
            }
        }
        for &(name, mode) in MODE_ATTRIBUTES {
            if let Some(attribute) = module.attributes[kernel.attributes].own.text(name) {
                self.add_mode(entry_point, mode, &[Argument::Text(attribute)])?;
            }
        }
        for setting in self.float_settings(kernel)? {
            for (mode, ..) in setting.choices {
                self.add_mode(entry_point, mode, &[Argument::Number(setting.width.into())])?;
            }
        }
        Ok(())
    }

    fn register_limit(&mut self, entry_point: Id, limit: Argument, is_id: bool) -> Result<()> {
        if self.allows(Extension::SPV_INTEL_maximum_registers) {
            let mode = match limit {
                Argument::Text(_) => ExecutionMode::NamedMaximumRegistersINTEL,
                _ if is_id => ExecutionMode::MaximumRegistersIdINTEL,
                _ => ExecutionMode::MaximumRegistersINTEL,
            };
            return self.add_mode(entry_point, mode, &[limit]);
        }
        let text = limit.word().filter(|_| !is_id).and_then(|mode| THREADS_PER_UNIT.get(mode as usize));
        text.map_or(Ok(()), |text| {
            self.add_decoration(entry_point, Decoration::UserSemantic, &[Argument::Text(text.as_bytes())])
        })
    }

    /// A kernel has execution modes instead.
    pub(super) fn decorate_float_control(&mut self, target: Id, function: &ir::Function) -> Result<()> {
        if function.is_kernel() {
            return Ok(());
        }
        for setting in self.float_settings(function)? {
            for (_, decoration, choice) in setting.choices {
                self.add_decoration(
                    target,
                    decoration,
                    &[setting.width, choice].map(|word| Argument::Number(word.into())),
                )?;
            }
        }
        Ok(())
    }

    fn float_settings(&self, function: &ir::Function) -> Result<Vec<FloatSetting>> {
        let attribute = self.module.attributes[function.attributes].own.text(float_control::ATTRIBUTE);
        let Some(attribute) = attribute.filter(|_| self.allows(Extension::SPV_INTEL_vector_compute)) else {
            return Ok(Vec::new());
        };
        let register = Argument::Text(attribute).word();
        let register =
            register.ok_or_else(|| Error::invalid(format!("`{}` is not a number", float_control::ATTRIBUTE)))?;
        let rounding = float_control::ROUNDINGS[(register >> float_control::ROUNDING_SHIFT & 3) as usize];
        let operation = match register & float_control::ALTERNATIVE {
            0 => (ExecutionMode::FloatingPointModeIEEEINTEL, FPOperationMode::IEEE.0),
            _ => (ExecutionMode::FloatingPointModeALTINTEL, FPOperationMode::ALT.0),
        };
        let setting = |(width, keeps): (u32, u32)| {
            let subnormals = match register & keeps {
                0 => (ExecutionMode::DenormFlushToZero, FPDenormMode::FlushToZero.0),
                _ => (ExecutionMode::DenormPreserve, FPDenormMode::Preserve.0),
            };
            let choices = [
                (rounding.0, Decoration::FunctionRoundingModeINTEL, rounding.1),
                (subnormals.0, Decoration::FunctionDenormModeINTEL, subnormals.1),
                (operation.0, Decoration::FunctionFloatingPointModeINTEL, operation.1),
            ];
            FloatSetting { width, choices }
        };
        Ok(float_control::KEEP_SUBNORMALS.map(setting).into())
    }
}

/// What `VCFloatControl` says of one width.
struct FloatSetting {
    width: u32,
    /// Each as a kernel's mode, and as a function's decoration with its last operand.
    choices: [(ExecutionMode, Decoration, u32); 3],
}
