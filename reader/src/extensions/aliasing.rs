//! The scopes of SPV_INTEL_memory_access_aliasing, as `!alias.scope` and `!noalias`.

use spivot_common::spirv::Op;
use spivot_common::spirv::binary::Id;
use spivot_common::{Error, Result};
use spivot_llvm::ir::Value;
use spivot_llvm::metadata::NodeId;

use crate::reader::Reader;

/// A load, store, copy or call that names at least one list of alias scopes.
pub fn memory_access<'a>(
    reader: &mut Reader<'a>,
    access: Value,
    alias_scopes: Option<Id>,
    no_alias: Option<Id>,
) -> Result<()> {
    for (kind, list) in [("alias.scope", alias_scopes), ("noalias", no_alias)] {
        if let Some(list) = list {
            let node = declaration(reader, list, Op::AliasScopeListDeclINTEL)?;
            reader.builder.attach(access, kind, node);
        }
    }
    Ok(())
}

/// A list holds scopes and a scope names a domain, so the recursion is three deep.
fn declaration<'a>(reader: &mut Reader<'a>, id: Id, op: Op) -> Result<NodeId> {
    let (b, inst) = (reader.builder, reader.definition(id)?);
    if inst.op != op {
        return Err(Error::invalid(format!("%{id} is not an {op:?}")));
    }
    if let Some(&known) = reader.extensions.alias_nodes.get(&id) {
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
    reader.extensions.alias_nodes.insert(id, node);
    Ok(node)
}
