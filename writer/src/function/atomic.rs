//! LLVM's atomic instructions.

use spivot_common::Result;
use spivot_common::spirv::{Op, Scope, StorageClass};
use spivot_llvm::ir::{Access, IntPredicate, Ordering, TypeId, TypeKind, Value};

use super::FunctionLowerer;
use crate::builder::{Atomic, MemoryOptions};
use crate::code::{Id, Ty};

const SCOPES: [(&[&str], Scope); 5] = [
    (&["", "all_svm_devices", "system"], Scope::CrossDevice),
    (&["device", "agent"], Scope::Device),
    (&["workgroup", "work_group", "block"], Scope::Workgroup),
    (&["subgroup", "sub_group", "wavefront"], Scope::Subgroup),
    (&["singlethread", "work_item"], Scope::Invocation),
];

impl FunctionLowerer<'_, '_> {
    pub fn atomic_site(&mut self, pointer: Value, access: Access) -> Result<Atomic> {
        let pointer = self.pointer(pointer)?;
        let pointer = self.builder.atomic_pointer(pointer);
        Ok(Atomic {
            pointer,
            scope: self.scope(access),
            semantics: self.builder.semantics(access.ordering),
            is_builtin: false,
        })
    }

    /// A scope that we do not know becomes the widest, which is always right.
    fn scope(&mut self, access: Access) -> Id {
        let name = self.module.sync_scopes[usize::from(access.scope)].trim_end_matches("one-as").trim_end_matches('-');
        let known = SCOPES.iter().find(|(names, _)| names.contains(&name));
        self.builder.u32(known.map_or(Scope::CrossDevice, |&(_, scope)| scope).0)
    }

    pub fn fence(&mut self, access: Access) {
        let operands = [self.scope(access), self.builder.semantics(access.ordering)];
        self.builder.op(Op::MemoryBarrier, Ty::VOID, &operands);
    }

    /// `load atomic`.
    pub fn lower_atomic_load(&mut self, ty: TypeId, pointer: Value, access: Access) -> Result<Id> {
        let raw = self.pointer(pointer)?;
        if self.builder.storage_of(raw) == StorageClass::UniformConstant {
            return self.load(ty, raw, MemoryOptions::aligned(1 << access.alignment_log2));
        }
        let (at, value_type) = (self.atomic_site(pointer, access)?, self.value_type(ty)?);
        self.builder.atomic_load(value_type, at)
    }

    /// `cmpxchg`.
    pub fn lower_compare_exchange(
        &mut self,
        ty: TypeId,
        [pointer, expected, desired]: [Value; 3],
        access: Access,
        failure: Ordering,
    ) -> Result<Id> {
        // SPIR-V wants the ordering on success to be at least as strong as that on failure.
        let ordering = match (access.ordering, failure) {
            (_, Ordering::SequentiallyConsistent) | (Ordering::Relaxed, _) => failure,
            (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
            (success, _) => success,
        };
        let (at, failure) =
            (self.atomic_site(pointer, Access { ordering, ..access })?, self.builder.semantics(failure));
        let value_type = self.type_of(expected);
        let (expected, desired) = (self.value(expected)?, self.value(desired)?);
        let found = self.builder.compare_exchange(at, failure, expected, desired)?;
        let int = self.int_of(value_type, 1);
        let is_pointer = matches!(self.module.types.kind(value_type), TypeKind::Pointer(_));
        let [left, right] =
            [found, expected].map(|one| if is_pointer { self.builder.scalar_to_int(one, int) } else { one });
        let succeeded = self.builder.int_compare(IntPredicate::Eq, int, left, right);
        self.builder.code.glue(succeeded);
        let pair = self.value_type(ty)?;
        Ok(self.builder.compose(pair, &[found, succeeded]))
    }
}
