//! `getelementptr`.

use spivot_common::Result;
use spivot_llvm::ir::{IntOp, TypeId, TypeKind, Value};

use super::FunctionLowerer;
use crate::builder::Int;
use crate::code::{Id, Ids, Ty};

impl FunctionLowerer<'_, '_> {
    #[inline(never)]
    pub fn element_pointer(
        &mut self,
        source: TypeId,
        ty: TypeId,
        base: Value,
        indices: &[Value],
        in_bounds: bool,
    ) -> Result<Id> {
        if self.module.types.lanes(ty).is_some() {
            return self.element_pointers(source, ty, base, indices, in_bounds);
        }
        let base = self.pointer(base)?;
        // Most have one index, for which the compiler removes the loops.
        if let [index] = *indices {
            let step = if let Value::Constant(it) = index { self.constant(it) } else { self.pointer(index) }?;
            return self.index(source, base, &[index], &mut [step], in_bounds);
        }
        let mut steps = Ids::new();
        for &index in indices {
            steps.push(self.pointer(index)?);
        }
        self.index(source, base, indices, &mut steps, in_bounds)
    }

    /// Lowers one whose result is a vector.
    #[cold]
    fn element_pointers(
        &mut self,
        source: TypeId,
        ty: TypeId,
        base: Value,
        indices: &[Value],
        in_bounds: bool,
    ) -> Result<Id> {
        self.lanewise(ty, &[&[base], indices].concat(), |this, ids, _| {
            this.index(source, ids[0], indices, &mut Ids::from_slice(&ids[1..]), in_bounds)
        })
    }

    /// Gives an access chain where SPIR-V's type has the members of LLVM's, and else an offset in bytes. `steps` are
    /// what the indices have become.
    #[inline(always)]
    fn index(&mut self, source: TypeId, base: Id, indices: &[Value], steps: &mut [Id], in_bounds: bool) -> Result<Id> {
        let (mut reached, mut is_indexable) = (source, true);
        for (depth, (&index, step)) in indices.iter().zip(&mut *steps).enumerate() {
            let (id, ty) = (*step, self.type_of(index));
            if !matches!(ty, TypeId::I32 | TypeId::I64) && !self.int_of(ty, 1).is_standard() {
                *step = self.builder.signed_size(self.int_of(ty, 1), id);
            }
            if depth > 0 {
                is_indexable &= self.representation(reached)?.is_indexable;
                reached = self.module.types.member(reached, self.builder.code.known_bits(id).unwrap_or(0)).0;
            }
        }
        if steps.is_empty() {
            Ok(base)
        } else if is_indexable {
            let pointee = self.representation(source)?.memory;
            Ok(self.builder.access_chain(pointee, base, steps, in_bounds))
        } else {
            Ok(self.offset_in_bytes(source, base, steps, in_bounds))
        }
    }

    #[cold]
    fn offset_in_bytes(&mut self, source: TypeId, base: Id, steps: &[Id], in_bounds: bool) -> Id {
        let size = self.builder.size_int();
        let (mut known, mut variable) = (0u64, None);
        let mut reached = source;
        for (depth, &step) in steps.iter().enumerate() {
            let step_int = Int::scalar(self.builder.code.types.scalar_bits(self.builder.ty(step)));
            let step = self.builder.signed_size(step_int, step);
            let constant = self.builder.code.known_bits(step);
            let is_member = depth > 0 && matches!(self.module.types.kind(reached), TypeKind::Struct(_));
            let (next, stride) = match constant {
                _ if depth == 0 => (source, self.module.types[source].size),
                Some(member) if is_member => self.module.types.member(reached, member),
                _ => self.module.types.member(reached, 1),
            };
            reached = next;
            if let Some(count) = constant {
                known = known.wrapping_add(if is_member { stride } else { stride.wrapping_mul(count) });
            } else {
                let bytes = self.builder.int_op_with(IntOp::Mul, size, step, stride as i64);
                variable =
                    Some(variable.map_or(bytes, |earlier| self.builder.int_op(IntOp::Add, size, earlier, bytes)));
            }
        }
        let offset = match variable {
            Some(variable) => self.builder.int_op_with(IntOp::Add, size, variable, known as i64),
            None => self.builder.int_constant(size, known as i64),
        };
        self.builder.access_chain(Ty::U8, base, &[offset], in_bounds)
    }
}
