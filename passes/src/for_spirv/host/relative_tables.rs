//! For code that may lie at any address, LLVM stores a table of addresses as their distances from the table. No
//! initializer of SPIR-V can hold those, so the table gets its addresses back.

use rustc_hash::FxHashMap;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{Cast, ConstantId, ConstantKind, Function, IntOp, Module, Opcode, TypeId, Value, Variable};

use crate::edit::{Emitter, expand_calls, members};
use crate::manager::Unit;

pub fn make_absolute(unit: &mut Unit) -> Result<()> {
    let mut tables = FxHashMap::default();
    let choose = |_: &Module, function: &Function| function.name.starts_with(b"llvm.load.relative.").then_some(());
    expand_calls(unit, choose, |e, ()| {
        let table = *tables.entry(e.argument(0)).or_insert_with(|| absolute_table(e));
        // An address has twice the bytes of a distance.
        e.load(e.result, e.element(TypeId::I8, table, e.op_with(IntOp::Shl, e.argument(1), 1)))
    })
}

fn absolute_table(e: &Emitter) -> Value {
    let old = e.b.variable_of(e.argument(0)).map(|id| e.b.module().variables[id].clone());
    let addresses = old.as_ref().and_then(|old| {
        let module = e.b.module();
        let distances = members(&module, old.initializer.filter(|_| old.is_constant)?);
        distances.iter().map(|&it| address_behind(&module, it, e.argument(0))).collect::<Option<Vec<_>>>()
    });
    let (Some(old), Some(addresses)) = (old, addresses) else {
        let help = "compile with -fno-pic, or with -Crelocation-model=static";
        return e.fail(Error::unsupported("its table is not known").with_help(help));
    };
    let ty = e.built_type(e.b.array_type(e.result, addresses.len() as u64));
    let initializer = e.built(e.b.const_aggregate(ty, &addresses)).constant();
    e.built(e.b.add_variable(Variable { ty, initializer, alignment: 8, debug: Vec::new(), ..old }))
}

/// Matches `trunc (sub (ptrtoint ADDRESS, ptrtoint TABLE))`.
fn address_behind(module: &Module, distance: ConstantId, table: Value) -> Option<Value> {
    let operands = |value: Value, opcode| match module.constant(value)? {
        ConstantKind::Expression(expression) if expression.opcode == opcode => Some(&expression.operands),
        _ => None,
    };
    let ends = operands(operands(distance.into(), Opcode::Cast(Cast::Trunc))?[0], Opcode::Int(IntOp::Sub))?;
    let [to, from] = [0, 1].map(|index| Some(operands(ends[index], Opcode::Cast(Cast::PtrToInt))?[0]));
    to.filter(|_| from == Some(table))
}
