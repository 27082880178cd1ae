//! Hides from NVIDIA's back end that some bits are those of a float.
//!
//! From LLVM 21 on, floats and integers share PTX registers, so a store of a float's low bits names the float's own
//! register. `ptxas` before 13.2 then converts the number to an integer. It does not if a `mov` stands between.
//!
//! ```text
//! %bits = bitcast double %x to i64   =>   %own = bitcast double %x to i64
//!                                         %bits = call i64 asm "mov.b64 $0, $1;", "=l,l"(i64 %own)
//! ```
//!
//! A store with less than a float's alignment is split into such narrow stores, so it gets the `mov` too.

use spivot_common::Result;
use spivot_llvm::Release;
use spivot_llvm::ir::{Cast, Function, Instruction, Module, Operation, TypeKind, Value};

use super::builtins::Definer;
use super::settings::Settings;
use super::table::Driver;
use crate::manager::Unit;

const SHARED_REGISTERS: Release = Release(21);

/// Gives the floats whose bits the instruction may take apart. They are its first operand.
fn exposed(module: &Module, function: &Function, instruction: &Instruction) -> Option<Value> {
    let types = &module.types;
    let (value, piece_bits) = match instruction.operation() {
        Operation::Cast { cast: Cast::BitCast, value } => (value, 0),
        Operation::Store { value, access, .. } => (value, 8u64 << access.alignment_log2),
        _ => return None,
    };
    let ty = module.type_in(function, value);
    let is_float = matches!(types.scalar_kind(ty), TypeKind::Float(_)) && types.scalar_bits(ty) <= 64;
    (is_float && value.constant().is_none() && piece_bits < types.scalar_bits(ty).into()).then_some(value)
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let Some(target) = settings.gpu.filter(|gpu| gpu.driver != Driver::Hsa && settings.release >= SHARED_REGISTERS)
    else {
        return Ok(());
    };
    unit.edit(|b| {
        let (definer, functions) = (Definer { b, target, release: settings.release }, b.module().functions.handles());
        for function in functions {
            let module = b.module();
            let own = &module.functions[function];
            let sites: Vec<_> = own.body.iter().filter_map(|(id, it)| Some((id, exposed(&module, own, it)?))).collect();
            drop(module);
            if sites.is_empty() {
                continue;
            }
            b.edit(function, |_| -> Result<()> {
                for (id, value) in sites {
                    b.move_before(id);
                    let bits = definer.opaque_bits(value)?;
                    if b.type_of(id.into()) == b.type_of(bits) {
                        b.replace(id, bits);
                    } else {
                        b.update(id, |it| it.operands[0] = bits);
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    })
}
