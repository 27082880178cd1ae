//! An initializer may hold an address, which only the device knows. So kernels store it when they first run.
//!
//! ```text
//! @p = global ptr @x   =>   define void @vulkan.relocate() {      ; each kernel calls it first
//!                             ; unless @vulkan.relocated is set:
//!                             store ptr @x, ptr @p
//! ```
//!
//! Many work-items may do that at once. They store the same value into a constant. Another variable may have been
//! changed by one that was quicker, so there the address replaces only the placeholder.

use spivot_common::conventions::space::GLOBAL;
use spivot_common::registry::semantics::{ACQUIRE, RELEASE};
use spivot_common::spirv::{Op, Scope};
use spivot_common::{Error, Result};
use spivot_llvm::builder::MemoryAccess;
use spivot_llvm::ir::{Cast, ConstantId, InstId, IntPredicate, Linkage, TypeId, Value, Variable, VariableId, display};

use super::builtins::atomic;
use super::data::{UNSET_POINTER, content, is_constant, is_data};
use super::refusals::lacks;
use super::settings::Settings;
use crate::edit::{Emitter, add_internal_function, define};
use crate::manager::Unit;

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let (module, mut parts) = (unit.module(), Vec::new());
    for (id, variable) in module.variables.iter().filter(|(_, variable)| is_data(variable)) {
        parts.extend(content(module, variable)?.unknown.into_iter().map(|(offset, value)| (id, offset, value)));
    }
    if parts.is_empty() {
        return Ok(());
    }
    let kernels: Vec<_> = module.functions.handles().filter(|&id| module.functions[id].is_kernel()).collect();
    unit.edit(|b| {
        let relocate = add_internal_function(b, b"vulkan.relocate", b.function_type(TypeId::VOID, &[], false)?)?;
        define(b, relocate, |e| {
            let flag = Variable::new(b"vulkan.relocated", TypeId::I32, GLOBAL);
            let flag = Variable { linkage: Linkage::Internal, initializer: e.i32(0).constant(), ..flag };
            let flag = e.built(b.add_variable(flag));
            let state = atomic(e, Op::AtomicLoad, flag, Scope::Device, ACQUIRE, TypeId::I32, &[]);
            e.when(e.op_with(IntPredicate::Eq, state, 0), || {
                for &(variable, offset, value) in &parts {
                    store(e, variable, offset, value);
                }
                atomic(e, Op::AtomicStore, flag, Scope::Device, RELEASE, TypeId::VOID, &[e.i32(1)])
            });
            e.nothing()
        })?;
        for &(variable, ..) in &parts {
            b.module_mut().variables[variable].is_externally_initialized = true;
        }
        let address = b.module_mut().function_address(relocate);
        for kernel in kernels {
            b.edit(kernel, |_| {
                b.move_before(InstId(0));
                b.call(address.into(), &[]).map_err(Error::from)
            })?;
        }
        Ok(())
    })
}

fn store(e: &Emitter, variable: VariableId, offset: u64, value: ConstantId) -> Value {
    let start = e.b.module_mut().variable_address(variable);
    let (pointer, value) = (e.element(TypeId::I8, start.into(), e.constant(TypeId::I64, offset)), Value::from(value));
    let own = e.b.module().variables[variable].clone();
    let alignment =
        own.alignment.max(e.b.module().types[own.ty].alignment).max(4).min(1 << (offset | 8).trailing_zeros());
    if is_constant(&own) {
        return e.built(e.b.store(value, pointer, MemoryAccess { align: alignment as u32, volatile: false }));
    }
    if alignment < 8 || e.bits(e.ty(value)) != 64 || e.lanes(e.ty(value)).is_some() {
        return e
            .fail(lacks(&format!("an unaligned or partial address in the initializer of `{}`", display(&own.name))));
    }
    let values = [e.cast(Cast::PtrToInt, value, TypeId::I64), e.constant(TypeId::I64, UNSET_POINTER)];
    atomic(e, Op::AtomicCompareExchange, pointer, Scope::Device, 0, TypeId::I64, &values)
}
