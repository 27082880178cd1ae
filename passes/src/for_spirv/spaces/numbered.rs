//! Takes addresses out of the initializers of tables. A driver that has no global variables may lay constant memory
//! out before it knows any address, as Mesa does.
//!
//! Where every load from a table is known, the table holds a number for each address, and a load picks the address by
//! that number. An address that is made of a number, as in a virtual table, is just that number in any table.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use spivot_common::conventions::space;
use spivot_llvm::ir::{Cast, ConstantId, ConstantKind, Module, Opcode, TypeId, TypeKind, Variable};

use super::constants::aggregate;
use super::flow::Flow;
use super::pointer::{ObjectId, Target};

/// Each load from the table costs a `select` for each address.
const MOST_ADDRESSES: usize = 256;

/// The old module's constants that each table stands for, by the numbers from 1. Null is 0.
pub type Numbered = FxHashMap<ObjectId, IndexSet<ConstantId>>;

pub fn address_type(module: &mut Module) -> TypeId {
    module.types.intern(TypeKind::Int(module.types.pointer_bits))
}

/// Tells whether it is a read-only variable that holds an address.
pub fn is_table_of_addresses(module: &Module, variable: &Variable) -> bool {
    (variable.is_constant || variable.space == space::CONSTANT) && !addresses_in(module, variable).is_empty()
}

fn addresses_in(module: &Module, variable: &Variable) -> IndexSet<ConstantId> {
    let mut parts: IndexSet<_> = variable.initializer.into_iter().collect();
    let mut next = 0;
    while let Some(&part) = parts.get_index(next) {
        if let ConstantKind::Aggregate(members) = &module.constants[part].kind {
            parts.extend(members);
        }
        next += 1;
    }
    parts.retain(|&part| is_address(module, part));
    parts
}

fn is_address(module: &Module, constant: ConstantId) -> bool {
    let constant = &module.constants[constant];
    module.types.space(constant.ty).is_some()
        && !matches!(constant.kind, ConstantKind::Null | ConstantKind::Undefined { .. })
}

/// Runs when the variables have moved.
pub fn number_addresses(old: &Module, new: &mut Module, flow: &Flow) -> Numbered {
    let mut numbered = Numbered::default();
    for (id, variable) in old.variables.iter().filter(|(_, variable)| !variable.is_compiler_data()) {
        let (addresses, is_table) = (addresses_in(old, variable), new.variables[id].space == space::CONSTANT);
        if !is_table || addresses.is_empty() {
            continue;
        }
        let is_private = variable.linkage.is_local() && addresses.len() <= MOST_ADDRESSES;
        let content = match flow.variables[id].target {
            Target::Object(object, _) if is_private && flow.memory.is_only_loaded(object) => {
                let number = |_: &Module, address| addresses.get_index_of(&address).map(|index| index as u64 + 1);
                let content = variable.initializer.and_then(|it| replaced(new, it, &number, &mut FxHashMap::default()));
                numbered.extend(content.map(|_| (object, addresses)));
                content
            }
            _ => new.variables[id].initializer.and_then(|it| replaced(new, it, &own_number, &mut FxHashMap::default())),
        };
        if let Some(content) = content {
            (new.variables[id].ty, new.variables[id].initializer) = (new.constants[content].ty, Some(content));
        }
    }
    numbered
}

/// The number that an address is cast from.
fn own_number(module: &Module, mut address: ConstantId) -> Option<u64> {
    loop {
        let ConstantKind::Expression(cast) = &module.constants[address].kind else { return None };
        match cast.opcode {
            Opcode::Cast(Cast::IntToPtr) => return module.integer(cast.operands[0]),
            Opcode::Cast(_) => address = cast.operands[0].constant()?,
            _ => return None,
        }
    }
}

/// The constant with an integer in place of each address that has a number.
fn replaced(
    new: &mut Module,
    constant: ConstantId,
    number: &dyn Fn(&Module, ConstantId) -> Option<u64>,
    known: &mut FxHashMap<ConstantId, Option<ConstantId>>,
) -> Option<ConstantId> {
    if let Some(&replacement) = known.get(&constant) {
        return replacement;
    }
    let is_pointer = new.types.space(new.constants[constant].ty).is_some();
    let replacement = match (&new.constants[constant].kind, is_pointer) {
        (ConstantKind::Aggregate(members), _) => {
            let members = members.clone().into_iter().map(|member| replaced(new, member, number, known));
            members.collect::<Option<Vec<_>>>().and_then(|members| aggregate(new, constant, &members))
        }
        (_, true) if let Some(bits) = if is_address(new, constant) { number(new, constant) } else { Some(0) } => {
            let ty = address_type(new);
            Some(new.constants.number(&new.types, ty, &[bits]))
        }
        _ => Some(constant),
    };
    known.insert(constant, replacement);
    replacement
}
