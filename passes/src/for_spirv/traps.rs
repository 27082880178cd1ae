//! A trap ends the work-item. Core SPIR-V has no instruction for that, so every function up to the kernel returns.
//!
//! A function that may trap takes the address of a flag, and sets it before it returns. Its callers test the flag.
//! Merely to drop a trap would leave the `unreachable` after it, and a driver would delete the check that leads there.
//!
//! ```text
//! define void @check() {              define void @check(ptr %trapped) {
//!   call void @llvm.trap()              store i8 1, ptr %trapped
//!   unreachable                  =>     ret void
//! }                                   }
//! call void @check()                  call void @check(ptr %flag)       ; and a return if the flag is set
//! ```
//!
//! Another module knows nothing of the flag, so such a function is not exported.

use spivot_common::Result;
use spivot_common::consumer::Extension;
use spivot_llvm::builder::{Builder, MemoryAccess};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    self, Attr, BlockId, Function, FunctionId, Global, InstId, IntPredicate, Module, Opcode, TypeId, Value,
};

use super::aborts::{Ending, ending_of};
use super::exports::{exported, withdraw};
use super::settings::Settings;
use crate::edit::{add_variable, append_parameter, callee_at, outline, pass_last};
use crate::manager::{Survey, Unit};

/// An import that never returns counts too, since a driver's own function may report a fault and then return.
fn is_trap(module: &Module, function: &Function, settings: &Settings) -> bool {
    let ending = ending_of(module, function, &settings.target);
    if ending.is_some() || function.is_intrinsic() {
        return ending == Some(Ending::Returns);
    }
    let never_returns = module.attributes[function.attributes].own.has(Attr::NoReturn);
    never_returns && function.is_declaration() && !ir::display(&function.name).contains("__spirv_")
}

/// Marks the functions that may reach a trap through direct calls.
pub fn trapping_functions(module: &Module, survey: &Survey, settings: &Settings) -> Table<FunctionId, bool> {
    survey.calls.reaching(survey.callers_of(module, |function| is_trap(module, function, settings)))
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let (module, survey) = (unit.module(), unit.survey());
    let is_trapping = trapping_functions(module, &survey, settings);
    if !is_trapping.items().contains(&true) {
        return Ok(());
    }
    let mut exports = exported(module);
    exports.retain(|&global| matches!(global, Global::Function(id) if is_trapping[id]));
    withdraw(unit, exports, "can trap", Extension::SPV_KHR_abort)?;

    // What the host or a pointer leads to must keep its signature.
    let (module, referenced) = (unit.module(), survey.referenced_functions(unit.module()));
    let is_entered =
        |id: FunctionId| module.functions[id].is_kernel() || referenced[id] || module.exports(Global::Function(id));
    let entered: Vec<_> = is_trapping
        .handles()
        .filter(|&id| is_trapping[id] && !survey.calls.callers[id].is_empty() && is_entered(id))
        .collect();
    if !entered.is_empty() {
        unit.edit(|b| outline(b, &entered))?;
    }
    let survey = unit.survey();
    let is_trapping = trapping_functions(unit.module(), &survey, settings);
    unit.edit(|b| rewrite(b, &survey, &is_trapping, settings))
}

fn rewrite(b: &Builder, survey: &Survey, is_trapping: &Table<FunctionId, bool>, settings: &Settings) -> Result<()> {
    let trapping: Vec<_> = is_trapping.handles().filter(|&id| is_trapping[id]).collect();
    let mut takes_flag = Table::filled(false, is_trapping.len());
    let space = b.module().types.layout().alloca_space;
    for &function in &trapping {
        let old = b.module().functions[function].attributes;
        let new = b.changed_attributes(old, |all| all.own = all.own.without(&[Attr::NoReturn, Attr::Memory]));
        b.module_mut().functions[function].attributes = new;
        if !survey.calls.callers[function].is_empty() {
            append_parameter(b, function, b.pointer_type(space), b"trapped")?;
            takes_flag[function] = true;
        }
    }
    for function in trapping {
        let last = b.module().functions[function].parameters.len().wrapping_sub(1) as u32;
        let given = takes_flag[function].then_some(Value::Parameter(last));
        let result = b.module().functions[function].result;
        b.edit(function, |instructions| -> Result<()> {
            let mut returns = Returns { b, given, flag: given, exit: b.append_block()? };
            b.move_to_end(returns.exit);
            b.ret((result != TypeId::VOID).then(|| b.const_null(result).or_else(|_| b.undef(result))).transpose()?)?;
            // Going from the back is the cheap way to split blocks.
            for id in instructions.iter().rev() {
                match callee_at(b, id) {
                    Some(callee) if takes_flag[callee] => returns.after_call(id, callee)?,
                    Some(callee) if is_trap(&b.module(), &b.module().functions[callee], settings) => {
                        let is_import =
                            ending_of(&b.module(), &b.module().functions[callee], &settings.target).is_none();
                        returns.at_trap(id, is_import)?;
                    }
                    // Without its optimiser, Intel's runtime ends the whole work-group at a kernel's second return.
                    _ if result == TypeId::VOID && b.instruction_at(id).opcode == Opcode::Return => {
                        b.move_before(id);
                        b.erase(id);
                        returns.leave()?;
                    }
                    _ => {}
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Adds the early returns to one function.
struct Returns<'b> {
    b: &'b Builder,
    /// The caller's flag. A function that the module does not call has none.
    given: Option<Value>,
    flag: Option<Value>,
    exit: BlockId,
}

impl Returns<'_> {
    fn at_trap(&mut self, id: InstId, is_import: bool) -> Result<()> {
        let b = self.b;
        b.split_after(id)?;
        if !is_import {
            b.erase(id);
        }
        if let Some(flag) = self.given {
            b.store(b.const_bits(TypeId::I8, 1)?, flag, MemoryAccess::default())?;
        }
        self.leave()
    }

    fn after_call(&mut self, id: InstId, callee: FunctionId) -> Result<()> {
        let (b, flag) = (self.b, self.flag()?);
        pass_last(b, id, callee, flag)?;
        let rest = b.split_after(id)?;
        if b.instruction_at(InstId(id.0 + 1)).opcode == Opcode::Unreachable {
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
        b.move_after_allocas(BlockId::ENTRY);
        b.store(b.const_bits(TypeId::I8, 0)?, flag, MemoryAccess::default())?;
        Ok(*self.flag.insert(flag))
    }

    fn leave(&self) -> Result<()> {
        self.b.branch(self.exit)?;
        Ok(())
    }
}
