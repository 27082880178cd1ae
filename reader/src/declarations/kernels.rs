//! Entry points and their execution modes.
//!
//! LLVM cannot call a kernel, and gives a function one name. So a function becomes the kernel only if it has one entry
//! point and no other role; else each entry point becomes a small kernel that calls it.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::conventions::kernels::{SIZE_MODES, SizeMode, VectorTypeHint};
use spivot_common::conventions::{CallNote, Metadata};
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{ExecutionMode, Op};
use spivot_common::{Error, Result};
use spivot_llvm::builder::FunctionSpec;
use spivot_llvm::ir::{Convention, Linkage, Value};
use spivot_llvm::metadata::NodeId;

use super::kernel_arguments::Spellings;
use super::structors::STRUCTORS;
use crate::module::{ModuleReader, decorate, decorate_parameters, execution_mode};

pub struct Kernel<'a> {
    entry_point: Instruction<'a>,
    name: &'a [u8],
    /// The index of the function that the entry point names.
    function: usize,
    /// Whether a function is exported under the kernel's name.
    exported: bool,
}

impl<'a> ModuleReader<'_, 'a> {
    /// Decides what each function becomes.
    pub fn plan_functions(&mut self) -> Result<Vec<Kernel<'a>>> {
        self.list_functions()?;
        let layout = self.layout;
        let mut kernels = Vec::new();
        let mut entry_points = vec![0u32; layout.functions.len()];
        for &entry_point in &layout.entry_points {
            let function = layout.function_index(entry_point.operand(1)?).map_err(|error| entry_point.locate(error))?;
            kernels.push(Kernel { entry_point, name: entry_point.string(2)?.0, function, exported: false });
            entry_points[function] += 1;
        }
        // A kernel's name is its own: a function that is exported under it is only the kernel's body.
        let names: FxHashSet<&[u8]> = kernels.iter().map(|kernel| kernel.name).collect();
        let mut exported_as_kernel = vec![false; layout.functions.len()];
        let mut exported_names = FxHashSet::default();
        for (index, function) in self.state.functions.iter_mut().enumerate() {
            let is_export = function.linkage != Linkage::Internal && !layout.functions[index].blocks.is_empty();
            if is_export && names.contains(function.name) {
                (function.linkage, exported_as_kernel[index]) = (Linkage::Internal, true);
                exported_names.insert(function.name);
            }
        }
        for kernel in &mut kernels {
            kernel.exported = exported_names.contains(kernel.name);
            let span = &layout.functions[kernel.function];
            let is_exported =
                self.state.functions[kernel.function].linkage != Linkage::Internal && !span.blocks.is_empty();
            if entry_points[kernel.function] > 1 || span.calls > 0 || is_exported {
                continue;
            }
            let body = self.wrapped_function(kernel.function).filter(|&body| {
                let is_private = layout.functions[body].calls == 1 && entry_points[body] == 0;
                is_private && exported_as_kernel[body] && self.state.functions[body].name == kernel.name
            });
            self.state.functions[kernel.function].replaced_by = body;
            let function = &mut self.state.functions[body.unwrap_or(kernel.function)];
            (function.name, function.linkage, function.is_kernel) = (kernel.name, Linkage::External, true);
        }
        self.merge_imports()?;
        Ok(kernels)
    }

    /// The function to which this one only passes its parameters, as the entry points of Khronos's translator do.
    fn wrapped_function(&self, wrapper: usize) -> Option<usize> {
        let span = &self.layout.functions[wrapper];
        let [block] = self.layout.blocks[span.blocks.clone()] else { return None };
        let mut code = self.layout.instructions(block).filter(|inst| !self.is_debug_instruction(inst));
        let (call, end) = (code.next()?, code.next()?);
        let ([callee], arguments) = call.split().ok()?;
        let callee = self.layout.function_index(callee).ok()?;
        let same_type = self.layout.functions[callee].header.operands.get(1) == span.header.operands.get(1);
        (call.op == Op::FunctionCall && end.op == Op::Return && arguments == span.parameters && same_type)
            .then_some(callee)
    }

    pub fn translate_kernels(&mut self, kernels: &[Kernel<'a>]) -> Result<()> {
        let spellings = self.argument_spellings();
        let mut by_function: FxHashMap<Id, Vec<Value>> = FxHashMap::default();
        let mut values = Vec::with_capacity(kernels.len());
        for kernel in kernels {
            let value = self.translate_kernel(kernel, &spellings).map_err(|error| kernel.entry_point.locate(error))?;
            by_function.entry(self.layout.functions[kernel.function].header.id).or_default().push(value);
            values.push(value);
        }
        let mut modes = FxHashSet::default();
        for inst in &self.layout.execution_modes {
            let [id, mode] = inst.split()?.0;
            self.layout.function_index(id).map_err(|error| inst.locate(error))?;
            let itself = [self.outside().value(id)?];
            for &kernel in by_function.get(&id).map_or(&itself[..], Vec::as_slice) {
                let mode = ExecutionMode(mode);
                let is_repeated = !modes.insert((kernel, mode)) && mode == ExecutionMode::ContractionOff;
                let is_listed = STRUCTORS.iter().any(|&(of_list, list)| of_list == mode && self.can_list(list, kernel));
                if !is_repeated && !is_listed {
                    self.execution_mode(kernel, inst).map_err(|error| inst.locate(error))?;
                }
            }
        }
        for (mode, list) in STRUCTORS {
            let is_listed = |&kernel: &Value| modes.contains(&(kernel, mode)) && self.can_list(list, kernel);
            self.list_structors(list, &values.iter().copied().filter(is_listed).collect::<Vec<_>>())?;
        }
        // With default flags, each instruction says itself whether it may be fused.
        let limits = [ExecutionMode::ContractionOff, ExecutionMode::FPFastMathDefault];
        let contracts = |&kernel: &Value| !limits.iter().any(|&mode| modes.contains(&(kernel, mode)));
        let all_contract = !values.is_empty() && values.iter().all(contracts);
        if all_contract {
            self.builder.add_named_metadata(Metadata::AllowsContraction, &[]);
        }
        for (&Kernel { exported, .. }, value) in kernels.iter().zip(&values) {
            let note = CallNote { contracts: !all_contract && contracts(value), exported, ..CallNote::default() };
            if let Some(note) = note.attribute() {
                self.builder.add_attribute(*value, note);
            }
        }
        Ok(())
    }

    fn translate_kernel(&mut self, kernel: &Kernel<'a>, spellings: &Spellings<'a>) -> Result<Value> {
        let (b, span) = (self.builder, &self.layout.functions[kernel.function]);
        let body = self.state.functions[kernel.function].replaced_by.unwrap_or(kernel.function);
        let mut value = self.outside().value(span.header.id)?;
        self.state.budget.spend(span.parameters.len() as u64)?;
        if !self.state.functions[body].is_kernel {
            let (callee, signature) = (value, self.signature(span)?.llvm);
            let spec = FunctionSpec {
                name: kernel.name,
                signature,
                linkage: Linkage::External,
                space: 0,
                convention: Convention::SPIR_KERNEL,
            };
            value = self.add_named_function(&spec)?;
            b.add_attributes(value, &self.attributes(span)?);
            self.describe_parameters(span, value)?;
            if let Some(kernel) = b.function_of(value) {
                b.open_function(kernel, 2);
            }
            b.move_to_end(b.append_block()?);
            b.call(callee, &(0..span.parameters.len() as u32).map(Value::Parameter).collect::<Vec<_>>())?;
            b.ret(None)?;
            b.close_function();
        } else if body != kernel.function {
            // Some decorations are on the wrapper alone.
            let mut attributes = self.attributes(span)?;
            attributes.function.clear();
            b.add_attributes(value, &attributes);
            decorate_parameters(self, &span.parameters, value)?;
            decorate(self, span.header.id, value, None)?;
        }
        self.describe_arguments(value, kernel.name, [span, &self.layout.functions[body]], spellings)?;
        Ok(value)
    }

    fn execution_mode(&mut self, kernel: Value, inst: &Instruction<'a>) -> Result<()> {
        self.state.budget.spend(inst.operands.len() as u64)?;
        let ([_, mode], operands) = inst.split()?;
        let mode = ExecutionMode(mode);
        if mode == ExecutionMode::VecTypeHint {
            self.builder.attach(kernel, Metadata::VectorTypeHint, self.vector_type_hint(inst.operand(2)?)?);
            return Ok(());
        }
        let Some(&SizeMode { metadata, by_ids, count, .. }) =
            SIZE_MODES.iter().find(|it| it.mode == mode || it.by_ids == Some(mode))
        else {
            return execution_mode(self, kernel, inst);
        };
        if operands.len() != count {
            return Err(Error::invalid(format!("{mode:?} takes {count} operands")));
        }
        let by_id = by_ids == Some(mode);
        let numbers = operands.iter().map(|&word| if by_id { self.word(word) } else { Ok(word) });
        self.builder.attach(kernel, metadata, self.builder.md_numbers(&numbers.collect::<Result<Vec<_>>>()?));
        Ok(())
    }

    fn vector_type_hint(&self, word: u32) -> Result<NodeId> {
        let b = self.builder;
        let hint = VectorTypeHint::from_word(word)
            .ok_or_else(|| Error::invalid(format!("VecTypeHint names the unknown type {}", word & 0xFFFF)))?;
        let scalar = b.module_mut().types.intern(hint.scalar.clone());
        let ty = hint.lanes.map_or(Ok(scalar), |lanes| b.vector_type(scalar, lanes))?;
        Ok(b.md_node(&[b.md_constant(b.undef(ty)?)?, b.md_i32(1)]))
    }
}
