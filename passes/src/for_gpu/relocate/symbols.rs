//! The signatures of functions, and the names that spell address spaces: those of builtins and intrinsics.

use rustc_hash::FxHashMap;
use spivot_common::conventions::space::{CONSTANT, PRIVATE};
use spivot_common::mangle::{self, Qualifiers, Space, Symbol, Type};
use spivot_common::registry;
use spivot_llvm::intrinsics::Intrinsic;
use spivot_llvm::ir::{Function, Name, TypeId, TypeKind};

use super::Relocation;
use crate::for_gpu::spaces::Spaces;

/// The intrinsics whose pointers are those of allocas.
const ON_STACK: [&str; 3] = ["llvm.lifetime.", "llvm.stacksave", "llvm.stackrestore"];
/// The intrinsics that give a pointer to constant memory, whatever a module declares.
const GIVE_CONSTANTS: [&str; 4] = [
    "llvm.amdgcn.dispatch.ptr",
    "llvm.amdgcn.implicitarg.ptr",
    "llvm.amdgcn.kernarg.segment.ptr",
    "llvm.amdgcn.queue.ptr",
];

impl Relocation<'_> {
    /// Declarations that get one name become one. Gives the old types of each function's parameters.
    pub(super) fn declarations(&mut self) -> Vec<Vec<TypeId>> {
        let mut owners = FxHashMap::default();
        let mut old_parameters = Vec::new();
        for (id, function) in self.module.functions.iter().filter(|(_, function)| function.is_defined) {
            owners.insert(function.name.clone(), id);
        }
        for id in self.module.functions.handles() {
            let old_signature = self.module.functions[id].signature;
            let signature = self.signature(&self.module.functions[id].name.clone(), old_signature);
            let (function, types) = (&mut self.module.functions[id], &self.module.types);
            old_parameters.push(function.parameters.iter().map(|parameter| parameter.ty).collect());
            let (result, parameters, _) = types.signature(signature).expect("a function's type stays one");
            for (parameter, &ty) in function.parameters.iter_mut().zip(parameters) {
                parameter.ty = ty;
            }
            (function.signature, function.result) = (signature, result);
            function.space = self.spaces.of_function(function.space);

            let mut owner = id;
            if function.is_declaration() && !function.name.is_empty() {
                let intrinsic = Intrinsic::named(&function.name).and_then(|it| it.overload_name(types, signature));
                let name = intrinsic.or_else(|| renamed(function, self.spaces));
                if let Some(name) = name {
                    function.name = name.into_bytes().into();
                }
                owner = *owners.entry(function.name.clone()).or_insert(id);
            }
            if owner != id {
                (function.name, function.is_on_demand) = (Name::default(), true);
            }
            self.functions.push((owner, old_signature));
        }
        old_parameters
    }

    fn signature(&mut self, name: &[u8], old: TypeId) -> TypeId {
        let (signature, types) = (self.types[old].value, &mut self.module.types);
        let is_among = |names: &[&str]| names.iter().any(|known| name.starts_with(known.as_bytes()));
        let space = match () {
            () if is_among(&ON_STACK) => self.spaces.layout.alloca_space,
            () if is_among(&GIVE_CONSTANTS) && self.spaces.is_for_gpu() => self.spaces.of_value(CONSTANT),
            () => return signature,
        };
        let (pointer, mut kind) = (types.intern(TypeKind::Pointer(space)), types.kind(signature).clone());
        if let TypeKind::Function { result, parameters, .. } = &mut kind {
            for ty in parameters.iter_mut().chain([result]).filter(|ty| types.space(**ty).is_some()) {
                *ty = pointer;
            }
        }
        types.intern(kind)
    }
}

/// The new name of a builtin, or of an intrinsic of some target.
fn renamed(function: &Function, spaces: &Spaces) -> Option<String> {
    let name = str::from_utf8(&function.name).ok()?;
    if function.is_intrinsic() {
        let part = |part: &str| match part.strip_prefix('p').and_then(|number| number.parse().ok()) {
            Some(space) => format!("p{}", spaces.of_value(space)),
            None => part.to_owned(),
        };
        return Some(name.split('.').map(part).collect::<Vec<_>>().join("."));
    }
    // The default space leaves no letters. In OpenCL C it counts as a qualifier all the same.
    let (mut symbol, default) = match mangle::split(name)?.0 {
        identifier if identifier.starts_with("__spirv_") => (Symbol::parse(name)?, None),
        identifier if registry::is_opencl_name(identifier) => (Symbol::parse_opencl(name)?, Some(Space::Unwritten)),
        _ => return None,
    };
    symbol.rewrite(&mut |ty| {
        let (Type::Pointer(pointee) | Type::Reference(pointee)) = ty else { return };
        let qualifiers = pointee.qualifiers();
        let number = spaces.of_value(match qualifiers.space {
            Some(Space::Numbered(number)) => number,
            Some(Space::Unwritten) | None => PRIVATE,
            Some(Space::OpenCl(_) | Space::Sycl(_)) => return,
        });
        let space = if number == 0 { default } else { Some(Space::Numbered(number)) };
        **pointee = pointee.clone().qualified(Qualifiers { space, ..qualifiers });
    });
    Some(symbol.to_string())
}
