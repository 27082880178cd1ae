//! NVIDIA's back end leaves out the padding after a vector of three lanes when it prints an initializer, which
//! displaces all that follows. So in an initializer each such vector gets its fourth lane.
//!
//! ```text
//! @t = constant { <3 x i32>, i32 } { <1, 2, 3>, 4 }   =>   @t = constant { <4 x i32>, i32 } { <1, 2, 3, 3>, 4 }
//! ```

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_llvm::ir::{ConstantId, ConstantKind, Module, Struct, TypeId, TypeKind};

use super::settings::Settings;
use super::table::Driver;
use crate::manager::Unit;

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    if settings.gpu.is_none_or(|gpu| gpu.driver == Driver::Hsa) {
        return Ok(());
    }
    let mut filler = Filler { module: unit.adjust(), types: FxHashMap::default() };
    for id in filler.module.variables.handles() {
        let Some(initializer) = filler.module.variables[id].initializer else { continue };
        let filled = filler.constant(initializer);
        let (ty, variable) = (filler.module.constants[filled].ty, &mut filler.module.variables[id]);
        (variable.ty, variable.initializer) = (ty, Some(filled));
    }
    Ok(())
}

struct Filler<'m> {
    module: &'m mut Module,
    types: FxHashMap<TypeId, TypeId>,
}

impl Filler<'_> {
    /// Gives a type of the same layout.
    fn ty(&mut self, ty: TypeId) -> TypeId {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let kind = match self.module.types.kind(ty).clone() {
            TypeKind::Vector(lane, lanes) => TypeKind::Vector(lane, lanes.next_power_of_two()),
            TypeKind::Array(element, length) => TypeKind::Array(self.ty(element), length),
            TypeKind::Struct(structure) => match structure.members.iter().map(|&member| self.ty(member)).collect() {
                members if members == structure.members => TypeKind::Struct(structure),
                members => TypeKind::Struct(Struct { members, packed: structure.packed, ..Struct::default() }),
            },
            other => other,
        };
        let filled = self.module.types.intern(kind);
        self.types.insert(ty, filled);
        filled
    }

    fn constant(&mut self, constant: ConstantId) -> ConstantId {
        let (old, kind) = (self.module.constants[constant].ty, self.module.constants[constant].kind.clone());
        let ty = self.ty(old);
        match kind {
            _ if ty == old => constant,
            ConstantKind::Null | ConstantKind::Undefined { .. } => self.module.constants.intern(ty, kind),
            _ => self.aggregate(constant, ty).unwrap_or(constant),
        }
    }

    fn aggregate(&mut self, constant: ConstantId, ty: TypeId) -> Option<ConstantId> {
        let last = self.module.types.member_count(self.module.constants[constant].ty).checked_sub(1)?;
        let members = (0..self.module.types.member_count(ty)).map(|index| {
            let member = self.module.constants.member(&self.module.types, constant, index.min(last))?;
            Some(self.constant(member))
        });
        let members = members.collect::<Option<Vec<_>>>()?;
        self.module.constants.aggregate(&self.module.types, ty, &members)
    }
}
