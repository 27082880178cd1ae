//! A trap ends the work-item. Core SPIR-V has no instruction for that, so every function up to the kernel returns.
//!
//! A function that may trap takes the address of a flag, and sets it before it returns. Its callers test the flag.
//! Merely to drop a trap would leave the `unreachable` after it, and a driver would delete the check that leads there.

use spivot_common::{Error, Result, Warning};
use spivot_llvm::build::{Block, Builder, MemoryAccess};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{self, Attr, Function, FunctionId, IntPredicate, Module, Opcode, TypeId, Value};

use super::aborts::{Ending, ending_of};
use super::addresses::referenced_functions;
use super::outline::{add_variable, append_parameter, callee_at, outline, pass_last};
use crate::Options;
use crate::survey::Survey;

/// An import that never returns counts too: another module may have had its trap turned into a return.
fn is_trap(module: &Module, function: &Function, options: &Options) -> bool {
    let ending = ending_of(function, &options.target);
    if ending.is_some() || function.is_intrinsic() {
        return ending == Some(Ending::Returns);
    }
    let never_returns = module.attributes[function.attributes].own.has(Attr::NoReturn);
    never_returns && function.is_declaration() && !ir::display(&function.name).contains("__spirv_")
}

pub fn has_work(module: &Module, survey: &Survey, options: &Options) -> bool {
    !survey.callers_of(module, |function| is_trap(module, function, options)).is_empty()
}

fn trapping_functions(module: &Module, survey: &Survey, options: &Options) -> Vec<FunctionId> {
    let mut traps = Table::filled(false, module.functions.len());
    let mut pending = survey.callers_of(module, |function| is_trap(module, function, options));
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut traps[function], true) {
            pending.extend(&survey.callers[function]);
        }
    }
    module.functions.handles().filter(|&function| traps[function]).collect()
}

pub fn rewrite(b: &Builder, survey: &Survey, options: &Options, warnings: &mut Vec<Warning>) -> Result<()> {
    let mut entered_from_outside = trapping_functions(&b.module(), survey, options);
    {
        let (module, referenced) = (b.module(), referenced_functions(&b.module(), survey));
        let is_exported =
            |id: FunctionId| !module.functions[id].linkage.is_local() && !module.functions[id].is_kernel();
        let may_return = |id: FunctionId| !module.attributes[module.functions[id].attributes].own.has(Attr::NoReturn);
        // Beside kernels, an exported function is nearly always a helper that merely lacks `static`.
        let is_library = !module.functions.items().iter().any(|function| function.is_kernel() && function.is_defined);
        warnings.extend(entered_from_outside.iter().find(|&&id| is_library && is_exported(id) && may_return(id)).map(
            |&id| {
                Error::unsupported("a trap cannot end a caller in another module, to which the function returns")
                    .with_help("link the modules as LLVM IR, or pass --ext=+SPV_KHR_abort")
                    .in_function(ir::display(&module.functions[id].name))
                    .into_warning()
            },
        ));
        entered_from_outside.retain(|&id| {
            !survey.callers[id].is_empty() && (is_exported(id) || module.functions[id].is_kernel() || referenced[id])
        });
    }
    outline(b, &entered_from_outside)?;

    let survey = Survey::of(&b.module());
    let trapping = trapping_functions(&b.module(), &survey, options);
    let mut takes_flag = Table::filled(false, b.module().functions.len());
    let space = b.module().types.layout().alloca_space;
    for &function in &trapping {
        let old = b.module().functions[function].attributes;
        let new = b.changed_attributes(old, |all| all.own = all.own.without(&[Attr::NoReturn, Attr::Memory]));
        b.module_mut().functions[function].attributes = new;
        if !survey.callers[function].is_empty() {
            append_parameter(b, function, b.pointer_type(space), b"trapped")?;
            takes_flag[function] = true;
        }
    }
    trapping.into_iter().try_for_each(|function| {
        let last = b.module().functions[function].parameters.len().wrapping_sub(1) as u32;
        let given = takes_flag[function].then_some(Value::Parameter(last));
        let result = b.module().functions[function].result;
        b.edit(function, |positions| {
            let mut returns = Returns { b, given, flag: given, exit: b.append_block()? };
            b.move_to_end(returns.exit);
            b.ret((result != TypeId::VOID).then(|| b.const_null(result).or_else(|_| b.undef(result))).transpose()?)?;
            // From the back, which is the cheap way to split blocks.
            positions.rev().try_for_each(|position| match callee_at(b, position) {
                Some(callee) if takes_flag[callee] => returns.after_call(position, callee),
                Some(callee) if is_trap(&b.module(), &b.module().functions[callee], options) => {
                    let is_import = ending_of(&b.module().functions[callee], &options.target).is_none();
                    returns.at_trap(position, is_import)
                }
                // Without its optimiser, Intel's runtime ends the whole work-group at a kernel's second return.
                _ if result == TypeId::VOID && b.instruction_at(position).opcode == Opcode::Return => {
                    b.move_before(position);
                    b.erase(position);
                    returns.leave()
                }
                _ => Ok(()),
            })
        })
    })
}

/// Adds the early returns to one function.
struct Returns<'b> {
    b: &'b Builder,
    /// The caller's flag. A function that the module does not call has none.
    given: Option<Value>,
    flag: Option<Value>,
    exit: Block,
}

impl Returns<'_> {
    fn at_trap(&mut self, position: u32, is_import: bool) -> Result<()> {
        let b = self.b;
        b.split_after(position)?;
        if !is_import {
            b.erase(position);
        }
        if let Some(flag) = self.given {
            b.store(b.const_bits(TypeId::I8, 1)?, flag, MemoryAccess::default())?;
        }
        self.leave()
    }

    fn after_call(&mut self, position: u32, callee: FunctionId) -> Result<()> {
        let (b, flag) = (self.b, self.flag()?);
        pass_last(b, position, callee, flag)?;
        let rest = b.split_after(position)?;
        if b.instruction_at(position + 1).opcode == Opcode::Unreachable {
            return self.leave();
        }
        let state = b.load(TypeId::I8, flag, MemoryAccess::default())?;
        let has_trapped = b.binary(IntPredicate::Ne, state, b.const_bits(TypeId::I8, 0)?)?;
        b.branch_if(has_trapped, self.exit, rest)?;
        Ok(())
    }

    fn flag(&mut self) -> Result<Value> {
        let b = self.b;
        if let Some(flag) = self.flag {
            return Ok(flag);
        }
        let flag = add_variable(b, TypeId::I8, 1)?;
        b.move_after_allocas(0);
        b.store(b.const_bits(TypeId::I8, 0)?, flag, MemoryAccess::default())?;
        Ok(*self.flag.insert(flag))
    }

    fn leave(&self) -> Result<()> {
        self.b.branch(self.exit)?;
        Ok(())
    }
}
