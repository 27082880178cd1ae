//! Entry points and their execution modes.
//!
//! LLVM cannot call a kernel, and gives a function one name. So a function becomes the kernel only if it has one entry
//! point and no other role; else each entry point becomes a small kernel that calls it.

mod arguments;

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{ExecutionMode, Op};
use spivot_common::{Error, Result};
use spivot_llvm::build::FunctionSpec;
use spivot_llvm::ir::{Convention, Float, Linkage, Value};
use spivot_llvm::metadata::NodeId;

use crate::extensions;
use crate::reader::{ExtendedSet, Reader, Slot};

pub struct Kernel<'a> {
    entry_point: Instruction<'a>,
    name: &'a [u8],
    /// The index of the function that the entry point names.
    function: usize,
}

impl<'a> Reader<'a> {
    /// Decides what each function becomes.
    pub fn plan_functions(&mut self) -> Result<Vec<Kernel<'a>>> {
        self.list_functions()?;
        let layout = self.layout;
        let mut kernels = Vec::new();
        let mut entry_points = vec![0u32; layout.functions.len()];
        for &entry_point in &layout.entry_points {
            let function = layout.function_index(entry_point.operand(1)?).map_err(|error| entry_point.locate(error))?;
            kernels.push(Kernel { entry_point, name: entry_point.string(2)?.0, function });
            entry_points[function] += 1;
        }
        // A kernel's name is its own: a function that is exported under it is only the kernel's body.
        let names: FxHashSet<&[u8]> = kernels.iter().map(|kernel| kernel.name).collect();
        let mut exported_as_kernel = vec![false; layout.functions.len()];
        for (index, function) in self.functions.iter_mut().enumerate() {
            let is_export = function.linkage != Linkage::Internal && !layout.functions[index].blocks.is_empty();
            if is_export && names.contains(function.name) {
                (function.linkage, exported_as_kernel[index]) = (Linkage::Internal, true);
            }
        }
        for kernel in &kernels {
            let span = &layout.functions[kernel.function];
            let is_exported = self.functions[kernel.function].linkage != Linkage::Internal && !span.blocks.is_empty();
            if entry_points[kernel.function] > 1 || span.calls > 0 || is_exported {
                continue;
            }
            let body = self.wrapped_function(kernel.function).filter(|&body| {
                let is_private = layout.functions[body].calls == 1 && entry_points[body] == 0;
                is_private && exported_as_kernel[body] && self.functions[body].name == kernel.name
            });
            self.functions[kernel.function].replaced_by = body;
            let function = &mut self.functions[body.unwrap_or(kernel.function)];
            (function.name, function.linkage, function.is_kernel) = (kernel.name, Linkage::External, true);
        }
        self.merge_imports()?;
        Ok(kernels)
    }

    /// The function to which this one only passes its parameters, as the entry points of Khronos's translator do.
    fn wrapped_function(&self, wrapper: usize) -> Option<usize> {
        let span = &self.layout.functions[wrapper];
        let [block] = self.layout.blocks[span.blocks.clone()] else { return None };
        let is_debug = |inst: &Instruction<'a>| match (inst.op, inst.operands) {
            (Op::ExtInst, &[set, ..]) => matches!(self.slot(set), Slot::Set(ExtendedSet::NonSemantic)),
            _ => matches!(inst.op, Op::Line | Op::NoLine),
        };
        let mut code = self.layout.instructions(block).filter(|inst| !is_debug(inst));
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
        for kernel in kernels {
            let value = self.translate_kernel(kernel, &spellings).map_err(|error| kernel.entry_point.locate(error))?;
            by_function.entry(self.layout.functions[kernel.function].header.id).or_default().push(value);
        }
        let mut without_contraction = FxHashSet::default();
        for inst in &self.layout.execution_modes {
            let [id, mode] = inst.split()?.0;
            self.layout.function_index(id).map_err(|error| inst.locate(error))?;
            let itself = [self.value(id)?];
            for &kernel in by_function.get(&id).map_or(&itself[..], Vec::as_slice) {
                if ExecutionMode(mode) != ExecutionMode::ContractionOff || without_contraction.insert(kernel) {
                    self.execution_mode(kernel, inst).map_err(|error| inst.locate(error))?;
                }
            }
        }
        if kernels.is_empty() || without_contraction.len() < kernels.len() {
            self.builder.add_named_metadata("opencl.enable.FP_CONTRACT", &[]);
        }
        Ok(())
    }

    fn translate_kernel(&mut self, kernel: &Kernel<'a>, spellings: &arguments::Spellings<'a>) -> Result<Value> {
        let (b, span) = (self.builder, &self.layout.functions[kernel.function]);
        let body = self.functions[kernel.function].replaced_by.unwrap_or(kernel.function);
        let mut value = self.value(span.header.id)?;
        self.budget.spend(span.parameters.len() as u64)?;
        if !self.functions[body].is_kernel {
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
            b.function_of(value).into_iter().for_each(|kernel| b.open_function(kernel, 2));
            b.move_to_end(b.append_block()?);
            b.call(callee, &(0..span.parameters.len() as u32).map(Value::Parameter).collect::<Vec<_>>())?;
            b.ret(None)?;
            b.close_function();
        } else if body != kernel.function {
            // Some decorations are on the wrapper alone.
            let mut attributes = self.attributes(span)?;
            attributes.function.clear();
            b.add_attributes(value, &attributes);
            extensions::decorate_parameters(self, &span.parameters, value)?;
            extensions::decorate(self, span.header.id, value)?;
        }
        self.describe_arguments(value, kernel.name, [span, &self.layout.functions[body]], spellings)?;
        Ok(value)
    }

    fn execution_mode(&mut self, kernel: Value, inst: &Instruction<'a>) -> Result<()> {
        self.budget.spend(inst.operands.len() as u64)?;
        let ([_, mode], operands) = inst.split()?;
        let (kind, count) = match ExecutionMode(mode) {
            ExecutionMode::LocalSize | ExecutionMode::LocalSizeId => ("reqd_work_group_size", 3),
            ExecutionMode::LocalSizeHint | ExecutionMode::LocalSizeHintId => ("work_group_size_hint", 3),
            ExecutionMode::SubgroupSize => ("intel_reqd_sub_group_size", 1),
            ExecutionMode::VecTypeHint => {
                self.builder.attach(kernel, "vec_type_hint", self.vector_type_hint(inst.operand(2)?)?);
                return Ok(());
            }
            _ => return extensions::execution_mode(self, kernel, inst),
        };
        if operands.len() != count {
            return Err(Error::invalid(format!("{:?} takes {count} operands", ExecutionMode(mode))));
        }
        let by_id = matches!(ExecutionMode(mode), ExecutionMode::LocalSizeId | ExecutionMode::LocalSizeHintId);
        let numbers = operands.iter().map(|&word| if by_id { self.word(word) } else { Ok(word) });
        self.builder.attach(kernel, kind, self.builder.md_numbers(&numbers.collect::<Result<Vec<_>>>()?));
        Ok(())
    }

    /// The word has the number of components in its upper half, and their type in its lower.
    fn vector_type_hint(&self, word: u32) -> Result<NodeId> {
        let b = self.builder;
        let scalar = match word & 0xFFFF {
            integer @ 0..=3 => b.int_type(8 << integer)?,
            4 => b.float_type(Float::Half),
            5 => b.float_type(Float::Single),
            6 => b.float_type(Float::Double),
            other => return Err(Error::invalid(format!("VecTypeHint names the unknown type {other}"))),
        };
        let ty = if word >> 16 == 0 { scalar } else { b.vector_type(scalar, word >> 16)? };
        Ok(b.md_node(&[b.md_constant(b.undef(ty)?)?, b.md_i32(1)]))
    }
}
