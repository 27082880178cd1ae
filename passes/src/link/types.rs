//! Gives the types of one module their counterparts in the merged one.

use rustc_hash::FxHashMap;
use spivot_llvm::builder::UniqueNames;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Name, Struct, TypeId, TypeKind, Types};

/// The named structs of the merged module.
#[derive(Default)]
pub struct Structs {
    /// Each struct by its shape, in which the name has no number, with the part that it first came from.
    by_shape: FxHashMap<TypeKind, (TypeId, usize)>,
    names: UniqueNames<()>,
}

pub struct TypeMap {
    part: usize,
    counterparts: Table<TypeId, Option<TypeId>>,
    /// A type that the two data layouts lay out differently.
    pub mismatch: Option<TypeId>,
}

/// LLVM tells structs of one name apart by a number after a dot.
fn without_number(name: &[u8]) -> Name {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    name[..name.len() - digits].strip_suffix(b".").filter(|_| digits > 0).unwrap_or(name).into()
}

impl TypeMap {
    pub fn new(from: &Types, part: usize) -> Self {
        Self { part, counterparts: Table::filled(None, from.all().len()), mismatch: None }
    }

    #[inline]
    pub fn get(&mut self, from: &Types, to: &mut Types, structs: &mut Structs, ty: TypeId) -> TypeId {
        self.counterparts[ty].unwrap_or_else(|| self.add(from, to, structs, ty))
    }

    fn add(&mut self, from: &Types, to: &mut Types, structs: &mut Structs, root: TypeId) -> TypeId {
        let mut pending = vec![(root, false)];
        while let Some((ty, has_parts)) = pending.pop() {
            if self.counterparts[ty].is_some() {
                continue;
            }
            if !has_parts {
                pending.push((ty, true));
                pending.extend(from.kind(ty).parts().map(|part| (part, false)));
                continue;
            }
            let mut kind = from.kind(ty).clone();
            for part in kind.parts_mut() {
                *part = self.counterparts[*part].expect("the parts come first");
            }
            let new = self.intern(to, structs, kind);
            if (from[ty].size, &from[ty].offsets) != (to[new].size, &to[new].offsets) {
                self.mismatch.get_or_insert(ty);
            }
            self.counterparts[ty] = Some(new);
        }
        self.counterparts[root].expect("the root comes last")
    }

    /// A named struct becomes the one of an earlier part that has the same name and members.
    fn intern(&self, to: &mut Types, structs: &mut Structs, mut kind: TypeKind) -> TypeId {
        let mut shape = kind.clone();
        let (TypeKind::Struct(named @ Struct { identity: 1.., .. }) | TypeKind::Opaque(named)) = &mut shape else {
            return to.intern(kind);
        };
        (named.name, named.identity) = (without_number(&named.name), 0);
        if let Some(&(known, _)) = structs.by_shape.get(&shape).filter(|&&(_, part)| part != self.part) {
            return known;
        }
        if let TypeKind::Struct(named) | TypeKind::Opaque(named) = &mut kind {
            (named.name, named.identity) = (structs.names.claim(&named.name, ".", ()), to.new_identity());
        }
        let new = to.intern(kind);
        structs.by_shape.entry(shape).or_insert((new, self.part));
        new
    }
}
