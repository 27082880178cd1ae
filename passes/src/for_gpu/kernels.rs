//! How kernels are called: their convention, their arguments and their bounds.
//!
//! ```text
//! define spir_kernel void @k(ptr addrspace(3) %tile)   =>   define ptx_kernel void @k(i32 %offset) {
//!                                                             %tile = getelementptr i8, @shared, i32 %offset
//! ```

use spivot_common::conventions::Metadata;
use spivot_common::conventions::space::{CONSTANT, GENERIC, GLOBAL, LOCAL, PRIVATE};
use spivot_common::conventions::vendors::amd;
use spivot_common::{Error, Result};
use spivot_llvm::Release;
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{
    Attr, Attribute, AttributesId, Body, Cast, Convention, FunctionId, InstId, Instruction, Linkage, MODULE_FLAGS,
    Module, Opcode, Operation, TypeId, TypeKind, Value, Variable, display,
};

use super::builtins::{Definer, code_object_flag};
use super::settings::Settings;
use super::table::{ByValue, Driver, Gpu, LocalMemory};
use crate::link::drop_unreachable;
use crate::manager::Unit;

const DYNAMIC_SHARED_MEMORY: &[u8] = b"__spivot_dynamic_shared_memory";
/// That of `double16`.
const LARGEST_ALIGNMENT: u64 = 128;
/// Attributes that describe the machine which the module was compiled for, and not the one that it is read for.
const FOREIGN_ATTRIBUTES: [&[u8]; 2] = [b"target-cpu", b"target-features"];
/// The first release whose NVPTX back end takes bounds from attributes, and not from `!nvvm.annotations`.
const NVVM_ATTRIBUTES: Release = Release(21);

/// The module must still be in SPIR's address spaces.
pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let Some(target) = settings.gpu else { return Ok(()) };
    unit.edit(|b| adapt_kernels(&Definer { b, target, release: settings.release }))?;
    for variable in unit.module_mut().variables.items_mut().iter_mut().filter(|it| *it.name == *amd::PREDICATES) {
        variable.linkage = Linkage::Internal;
    }
    drop_unreachable(unit.module_mut())?;
    set_conventions(unit.module_mut(), target);
    set_processor(unit.module_mut(), settings.processor.as_deref());
    Ok(())
}

fn adapt_kernels(definer: &Definer) -> Result<()> {
    let &Definer { b, target, release } = definer;
    let (flag, version) = code_object_flag(release);
    if target.driver == Driver::Hsa && b.module().flag(flag).is_none() {
        // The first number makes a link with another version an error.
        b.add_named_metadata(
            MODULE_FLAGS,
            &[b.md_node(&[b.md_i32(1), b.md_string(flag.as_bytes()), b.md_i32(version)])],
        );
    }
    let functions = b.module().functions.handles();
    for id in functions.filter(|&id| b.module().functions[id].is_kernel()) {
        let kernel = Kernel { b, target, id };
        let adapted =
            kernel.arguments().and_then(|()| kernel.bounds(release)).and_then(|()| kernel.sub_group_size(definer));
        adapted.map_err(|error| error.in_function(display(&b.module().functions[id].name)))?;
    }
    Ok(())
}

fn set_conventions(module: &mut Module, target: &Gpu) {
    target.triple.clone_into(&mut module.triple);
    for function in module.functions.items_mut() {
        function.convention = if function.is_kernel() { target.kernel_convention } else { Convention::C };
        for instruction in function.body.all_mut() {
            if let Opcode::Call { convention, .. } = &mut instruction.opcode {
                *convention = Convention::C;
            }
        }
    }
    for list in module.attributes.items_mut() {
        let is_foreign =
            |it: &&Attribute| matches!(it, Attribute::Text(key, _) if FOREIGN_ATTRIBUTES.contains(&&**key));
        list.own = list.own.all().iter().filter(|it| !is_foreign(it)).cloned().collect();
    }
    // The host can find these by name, and change them.
    for variable in module.variables.items_mut().iter_mut().filter(|it| !it.name.starts_with(b"llvm.")) {
        variable.is_externally_initialized |=
            variable.space == GLOBAL && !variable.linkage.is_local() && variable.initializer.is_some();
    }
}

fn set_processor(module: &mut Module, processor: Option<&str>) {
    let Some(processor) = processor else { return };
    for function in module.functions.items_mut().iter_mut().filter(|function| function.is_defined) {
        let mut list = module.attributes[function.attributes].clone();
        list.own =
            list.own.all().iter().cloned().chain([Attribute::text(b"target-cpu", processor.as_bytes())]).collect();
        function.attributes = module.attributes.push(list);
    }
}

struct Kernel<'k> {
    b: &'k Builder,
    target: &'k Gpu,
    id: FunctionId,
}

impl Kernel<'_> {
    fn address(&self) -> Value {
        Value::Constant(self.b.module_mut().function_address(self.id))
    }

    fn arguments(&self) -> Result<()> {
        let function =
            |module: &Module| (module.functions[self.id].parameters.clone(), module.functions[self.id].attributes);
        let (parameters, attributes) = function(&self.b.module());
        for (index, parameter) in parameters.iter().enumerate() {
            let Some(space) = self.b.module().types.space(parameter.ty) else { continue };
            let own = self.b.module().attributes[attributes].parameter(index).clone();
            match own.ty(Attr::ByVal).or(own.ty(Attr::ByRef)) {
                Some(ty) => self.by_value(index, ty, space, own.number(Attr::Align).unwrap_or(1))?,
                None if space == LOCAL && self.target.local_memory == LocalMemory::Offset => self.by_offset(index)?,
                // The driver places the memory at the stated alignment, and the pointer does not say what it is for.
                None if space == LOCAL && own.number(Attr::Align).is_none() => {
                    let aligned = Attribute::Number(Attr::Align, LARGEST_ALIGNMENT);
                    self.b.add_parameter_attribute(self.address(), index, aligned);
                }
                None => {}
            }
        }
        Ok(())
    }

    fn by_value(&self, index: usize, ty: TypeId, space: u32, stated_alignment: u64) -> Result<()> {
        let b = self.b;
        let (size, alignment) = (b.module().types[ty].size, b.module().types[ty].alignment.max(stated_alignment));
        let (passed_in, kind) = match self.target.by_value {
            ByValue::Private => (PRIVATE, Attr::ByVal),
            ByValue::Constant => (CONSTANT, Attr::ByRef),
        };
        let (passed, argument) = (b.pointer_type(passed_in), Value::Parameter(index as u32));
        let mut code = Vec::new();
        if space != passed_in {
            if ![PRIVATE, GENERIC].contains(&space) {
                let triple = self.target.triple;
                return Err(Error::unsupported(format!(
                    "{triple} cannot pass argument {index} by value outside private memory"
                )));
            }
            let private = b.pointer_type(PRIVATE);
            let alloca = Opcode::Alloca { content: ty, alignment_log2: alignment.trailing_zeros() as u8 };
            code.push(Instruction::new(alloca, private, &[b.const_i32(1)]));
            let signature = b.function_type(TypeId::VOID, &[private, passed, TypeId::I64, TypeId::BOOL], false)?;
            let (memcpy, size) = (b.intrinsic(b"llvm.memcpy", signature)?, b.const_bits(TypeId::I64, size)?);
            code.push(call(
                signature,
                TypeId::VOID,
                &[memcpy, Value::Instruction(InstId(0)), argument, size, b.const_bool(false)],
            ));
            if space == GENERIC {
                code.push(Instruction::new(
                    Opcode::Cast(Cast::AddrSpaceCast),
                    b.pointer_type(GENERIC),
                    &[Value::Instruction(InstId(0))],
                ));
            }
        }
        self.replace_parameter(
            index,
            passed,
            &[Attribute::Type(kind, ty), Attribute::Number(Attr::Align, alignment)],
            code,
        );
        Ok(())
    }

    fn by_offset(&self, index: usize) -> Result<()> {
        let b = self.b;
        let unsized_array = Variable::new(DYNAMIC_SHARED_MEMORY, b.array_type(TypeId::I8, 0)?, LOCAL);
        let declare = || b.add_variable(Variable { alignment: LARGEST_ALIGNMENT, ..unsized_array });
        let operands = [b.find_global(DYNAMIC_SHARED_MEMORY).map_or_else(declare, Ok)?, Value::Parameter(index as u32)];
        let address = Instruction::new(Opcode::ElementPointer { source: TypeId::I8 }, b.pointer_type(LOCAL), &operands);
        self.replace_parameter(index, TypeId::I32, &[], vec![address]);
        Ok(())
    }

    /// The last result of `code`, if there is any, takes the place of the parameter in the body.
    fn replace_parameter(&self, index: usize, ty: TypeId, attributes: &[Attribute], code: Vec<Instruction>) {
        let module = &mut *self.b.module_mut();
        let function = &mut module.functions[self.id];
        function.parameters[index].ty = ty;
        let parameters = function.parameters.iter().map(|parameter| parameter.ty).collect();
        function.signature =
            module.types.intern(TypeKind::Function { result: TypeId::VOID, parameters, variadic: false });
        let mut list = module.attributes[function.attributes].clone();
        *list.parameter_mut(index) = attributes.iter().cloned().collect();
        function.attributes = module.attributes.push(list);

        if let Some(result) = code.iter().rposition(|instruction| instruction.ty != TypeId::VOID) {
            let replacement = Value::Instruction(InstId((function.body.instructions.len() + result) as u32));
            let operands = function.body.all_mut().iter_mut().flat_map(|instruction| &mut instruction.operands);
            for operand in operands.filter(|operand| **operand == Value::Parameter(index as u32)) {
                *operand = replacement;
            }
            prepend(&mut function.body, code);
        }
    }

    fn numbers(&self, kind: &str) -> Option<Vec<u64>> {
        let module = self.b.module();
        let node = module.attached(module.functions[self.id].attachments.iter().copied(), kind)?;
        module.tuple(node).iter().map(|&item| module.metadata_integer(item)).collect()
    }

    /// Tells the back end how large a work-group can be, which decides how many registers it may use.
    fn bounds(&self, release: Release) -> Result<()> {
        let (b, required) = (self.b, self.numbers(Metadata::WorkGroupSize.name()));
        let Some(sizes) = required.clone().or_else(|| self.numbers("max_work_group_size")) else { return Ok(()) };
        let set = |key: &str, value: String| {
            let module = b.module();
            let is_set = module.attributes[module.functions[self.id].attributes].own.text(key).is_some();
            drop(module);
            if !is_set {
                b.add_attribute(self.address(), Attribute::text(key.as_bytes(), value.as_bytes()));
            }
        };
        let bound = if required.is_some() { "reqntid" } else { "maxntid" };
        if self.target.driver == Driver::Hsa {
            let most = sizes.iter().fold(1, |product: u64, &size| product.saturating_mul(size));
            set("amdgpu-flat-work-group-size", format!("{},{most}", if required.is_some() { most } else { 1 }));
        } else if release >= NVVM_ATTRIBUTES {
            set(&format!("nvvm.{bound}"), sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(","));
        } else {
            for (axis, size) in ['x', 'y', 'z'].into_iter().zip(sizes) {
                let entry = [
                    b.md_constant(self.address())?,
                    b.md_string(format!("{bound}{axis}").as_bytes()),
                    b.md_i32(size as u32),
                ];
                b.add_named_metadata("nvvm.annotations", &[b.md_node(&entry)]);
            }
        }
        Ok(())
    }

    /// Where the back end's flags choose among several sizes, the kernel traps if they have chosen another.
    fn sub_group_size(&self, definer: &Definer) -> Result<()> {
        let (b, Gpu { triple, sub_group_sizes, .. }) = (self.b, self.target);
        let required = self.numbers(Metadata::SubGroupSize.name()).or_else(|| self.numbers("reqd_sub_group_size"));
        let Some(&[size]) = required.as_deref() else { return Ok(()) };
        if !sub_group_sizes.contains(&size) {
            let sizes: Vec<_> = sub_group_sizes.iter().map(u64::to_string).collect();
            let message =
                format!("the kernel requires sub-groups of {size}, and {triple} has those of {}", sizes.join(" or "));
            return Err(Error::unsupported(message).with_help(super::refusals::LEAVE_OUT));
        }
        if sub_group_sizes.len() > 1 {
            let check = definer.sub_group_size_check(size)?;
            prepend(&mut b.module_mut().functions[self.id].body, vec![check]);
        }
        Ok(())
    }
}

fn call(signature: TypeId, result: TypeId, operands: &[Value]) -> Instruction {
    Instruction::new(
        Opcode::Call { signature, attributes: AttributesId::NONE, convention: Convention::C },
        result,
        operands,
    )
}

/// Puts code after the allocas that start a body. Its instructions name each other by their positions in `code`.
fn prepend(body: &mut Body, mut code: Vec<Instruction>) {
    let first = body.instructions.len() as u32;
    for operand in code.iter_mut().flat_map(|instruction| &mut instruction.operands) {
        if let Value::Instruction(position) = operand {
            position.0 += first;
        }
    }
    let is_static = |it: &&Instruction| matches!(it.operation(), Operation::Alloca { count: Value::Constant(_), .. });
    let allocas = body.all().iter().take_while(is_static).count();
    let added: Vec<_> = code.into_iter().map(|instruction| body.instructions.push(instruction)).collect();
    let mut blocks: Vec<Vec<InstId>> = body.blocks.items().iter().map(|block| block.iter().collect()).collect();
    if let Some(entry) = blocks.first_mut() {
        entry.splice(allocas..allocas, added);
    }
    body.rearrange(blocks);
}
