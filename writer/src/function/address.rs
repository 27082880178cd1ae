//! `getelementptr`.

use spivot_common::Result;
use spivot_llvm::ir::{IntOp, TypeId, TypeKind, Value};

use super::FunctionLowerer;
use crate::builder::Int;
use crate::code::{Id, Ids, Ty};

impl FunctionLowerer<'_, '_> {
    pub fn element_pointer(
        &mut self,
        source: TypeId,
        ty: TypeId,
        base: Value,
        indices: &[Value],
        in_bounds: bool,
    ) -> Result<Id> {
        if self.module.types.lanes(ty).is_some() {
            let operands = [&[base], indices].concat();
            return self
                .lanewise(ty, &operands, |this, ids, _| this.index(source, ids[0], indices, &ids[1..], in_bounds));
        }
        let (base, mut ids) = (self.pointer(base)?, Ids::new());
        for &index in indices {
            ids.push(self.pointer(index)?);
        }
        self.index(source, base, indices, &ids, in_bounds)
    }

    /// An access chain where SPIR-V's type has the members of LLVM's, else an offset in bytes.
    fn index(&mut self, source: TypeId, base: Id, indices: &[Value], ids: &[Id], in_bounds: bool) -> Result<Id> {
        let mut is_indexable = true;
        let mut steps = Ids::new();
        let mut reached = source;
        for (depth, (&index, &id)) in indices.iter().zip(ids).enumerate() {
            let int = self.int_of(self.type_of(index), 1);
            steps.push(if int.is_standard() { id } else { self.builder.signed_size(int, id) });
            if depth > 0 {
                is_indexable &= self.representation(reached)?.is_indexable;
                reached = self.module.types.member(reached, self.builder.code.known_bits(id).unwrap_or(0)).0;
            }
        }
        if steps.is_empty() {
            return Ok(base);
        }
        if is_indexable {
            let pointee = self.memory_type(source)?;
            return Ok(self.builder.access_chain(pointee, base, &steps, in_bounds));
        }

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
        Ok(self.builder.access_chain(Ty::U8, base, &[offset], in_bounds))
    }
}
