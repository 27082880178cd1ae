//! The scopes of SPV_INTEL_memory_access_aliasing, as `!alias.scope` and `!noalias`.

use spivot_common::conventions::attributes::ALIAS_LISTS;
use spivot_common::spirv::binary::Id;
use spivot_common::spirv::{Capability, Op};
use spivot_common::{Error, Result};
use spivot_llvm::ir::Value;
use spivot_llvm::metadata::NodeId;

use super::ModuleReader;

/// A load, store, copy or call that names at least one list of alias scopes.
pub fn memory_access<'a>(
    reader: &mut ModuleReader<'_, 'a>,
    access: Value,
    alias_scopes: Option<Id>,
    no_alias: Option<Id>,
) -> Result<()> {
    for ((kind, ..), list) in ALIAS_LISTS.into_iter().zip([alias_scopes, no_alias]) {
        if let Some(list) = list {
            let node = declaration(reader, list, Op::AliasScopeListDeclINTEL)?;
            reader.builder.attach(access, kind, node);
        }
    }
    Ok(())
}

/// Makes the nodes that functions share. A malformed declaration is an error only where it is used.
pub fn declare_alias_lists(reader: &mut ModuleReader) {
    let is_declaration =
        |op| matches!(op, Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL);
    // Some producers declare them inside functions.
    let layout = reader.layout;
    let blocks =
        if layout.capabilities.contains(&Capability::MemoryAccessAliasingINTEL) { &layout.blocks[..] } else { &[] };
    let all = layout.globals.iter().copied().chain(blocks.iter().flat_map(|&block| layout.instructions(block)));
    for inst in all.filter(|inst| is_declaration(inst.op)) {
        _ = declaration(reader, inst.id, inst.op);
    }
}

/// A list holds scopes and a scope names a domain, so the recursion is three deep.
fn declaration<'a>(reader: &mut ModuleReader<'_, 'a>, id: Id, op: Op) -> Result<NodeId> {
    let (b, inst) = (reader.builder, reader.definition(id)?);
    if inst.op != op {
        return Err(Error::invalid(format!("%{id} is not an {op:?}")));
    }
    if let Some(&known) = reader.state.alias_nodes.get(&id) {
        return Ok(known);
    }
    let node = match op {
        Op::AliasDomainDeclINTEL => b.md_self_node(&[]),
        Op::AliasScopeDeclINTEL => b.md_self_node(&[declaration(reader, inst.operand(0)?, Op::AliasDomainDeclINTEL)?]),
        _ => {
            let scopes = inst.operands.iter().map(|&scope| declaration(reader, scope, Op::AliasScopeDeclINTEL));
            b.md_node(&scopes.collect::<Result<Vec<_>>>()?)
        }
    };
    reader.state.alias_nodes.insert(id, node);
    Ok(node)
}
