//! The counterpart of each type.

use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Struct, TypeId, TypeKind, Types};

use crate::for_gpu::spaces::Spaces;

#[derive(Clone, Copy)]
pub struct Counterparts {
    pub value: TypeId,
    /// The type that it has in memory, or as a member of an aggregate.
    pub stored: TypeId,
}

/// Also gives the types their new data layout.
pub fn counterparts(types: &mut Types, spaces: &Spaces) -> Result<Table<TypeId, Counterparts>> {
    let old = types.all().clone();
    types.set_layout(spaces.layout.clone());
    let mut all = Table::<TypeId, Counterparts>::default();
    for (id, ty) in old.iter() {
        let both = |kind: TypeKind| [kind.clone(), kind];
        let [value, stored] = match &ty.kind {
            &TypeKind::Pointer(space) => [spaces.of_value(space), spaces.of_stored(space)].map(TypeKind::Pointer),
            &TypeKind::Vector(lane, lanes) => [all[lane].value, all[lane].stored].map(|it| TypeKind::Vector(it, lanes)),
            &TypeKind::Array(element, length) => both(TypeKind::Array(all[element].stored, length)),
            TypeKind::Struct(structure) => {
                let members: Box<[_]> = structure.members.iter().map(|&member| all[member].stored).collect();
                let is_same = structure.identity == 0 || members == structure.members;
                let identity = if is_same { structure.identity } else { types.new_identity() };
                both(TypeKind::Struct(Struct { members, identity, ..structure.clone() }))
            }
            &TypeKind::Function { result, ref parameters, variadic } => {
                let parameters = parameters.iter().map(|&parameter| all[parameter].value).collect();
                both(TypeKind::Function { result: all[result].value, parameters, variadic })
            }
            TypeKind::Target(handle) if let Some(space) = spaces.of_handle(handle) => both(TypeKind::Pointer(space)),
            other => both(other.clone()),
        }
        .map(|kind| types.intern(kind));
        let (size, offsets) = (types[stored].size, &types[stored].offsets);
        if matches!(ty.kind, TypeKind::Struct(_)) && (size != ty.size || *offsets != ty.offsets) {
            let message = format!("the target lays out `{}` in another way than SPIR-V does", types.spell(id));
            return Err(Error::unsupported(message).with_help("align its members explicitly, or pack it"));
        }
        all.push(Counterparts { value, stored });
    }
    Ok(all)
}
