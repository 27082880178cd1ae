//! The spelling of types.

use super::{Printer, address_space, identifier, quoted};
use crate::ir::{Struct, TypeId, TypeKind, Types};

/// A message shows this many parts of a type.
const PARTS_IN_A_MESSAGE: usize = 64;

struct Speller<'t, Number> {
    types: &'t Types,
    /// The number by which a struct without a name is printed.
    number: Number,
    parts_left: usize,
}

impl Types {
    /// As LLVM's assembly language writes it, for messages. A very long spelling is cut.
    pub fn spell(&self, ty: TypeId) -> String {
        Speller { types: self, number: |ty: TypeId| ty.0 as usize, parts_left: PARTS_IN_A_MESSAGE }.ty(ty)
    }
}

impl Printer<'_> {
    fn speller(&self) -> Speller<'_, impl Fn(TypeId) -> usize> {
        Speller { types: &self.module.types, number: |ty| self.numbered_structs[&ty], parts_left: usize::MAX }
    }

    pub(super) fn ty(&self, ty: TypeId) -> String {
        self.speller().ty(ty)
    }

    pub(super) fn members(&self, structure: &Struct) -> String {
        self.speller().members(structure)
    }
}

impl<Number: Fn(TypeId) -> usize> Speller<'_, Number> {
    fn ty(&mut self, mut ty: TypeId) -> String {
        // Arrays may be nested thousands deep.
        let (mut opening, mut depth) = (String::new(), 0);
        while let (&TypeKind::Array(element, length), 1..) = (self.types.kind(ty), self.parts_left) {
            opening += &format!("[{length} x ");
            (ty, depth, self.parts_left) = (element, depth + 1, self.parts_left - 1);
        }
        opening + &self.other_than_array(ty) + &"]".repeat(depth)
    }

    fn other_than_array(&mut self, ty: TypeId) -> String {
        let Some(parts_left) = self.parts_left.checked_sub(1) else { return "...".to_owned() };
        self.parts_left = parts_left;
        match self.types.kind(ty) {
            TypeKind::Void => "void".to_owned(),
            TypeKind::Label => "label".to_owned(),
            TypeKind::Metadata => "metadata".to_owned(),
            TypeKind::Token => "token".to_owned(),
            TypeKind::Int(bits) => format!("i{bits}"),
            TypeKind::Float(float) => float.keyword().to_owned(),
            &TypeKind::Pointer(space) => format!("ptr{}", address_space(space)),
            &TypeKind::Vector(element, lanes) => format!("<{lanes} x {}>", self.ty(element)),
            TypeKind::Array(..) => self.ty(ty),
            TypeKind::Struct(structure) if structure.identity == 0 => self.members(structure),
            TypeKind::Struct(it) | TypeKind::Opaque(it) if it.name.is_empty() => format!("%{}", (self.number)(ty)),
            TypeKind::Struct(it) | TypeKind::Opaque(it) => format!("%{}", identifier(&it.name)),
            TypeKind::Function { result, parameters, variadic } => {
                let mut parameters = self.list(parameters);
                if *variadic {
                    parameters.push("...".to_owned());
                }
                format!("{} ({})", self.ty(*result), parameters.join(", "))
            }
            TypeKind::Target(target) => {
                let mut parameters = vec![quoted(target.name.as_bytes())];
                parameters
                    .extend(self.list(&target.types).into_iter().chain(target.integers.iter().map(u32::to_string)));
                format!("target({})", parameters.join(", "))
            }
        }
    }

    fn list(&mut self, types: &[TypeId]) -> Vec<String> {
        types.iter().take(self.parts_left.saturating_add(1)).map(|&ty| self.ty(ty)).collect()
    }

    fn members(&mut self, structure: &Struct) -> String {
        let members = self.list(&structure.members).join(", ");
        let braces = if members.is_empty() { "{}".to_owned() } else { format!("{{ {members} }}") };
        if structure.packed { format!("<{braces}>") } else { braces }
    }
}
