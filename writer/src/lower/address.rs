//! Pointer arithmetic, and moving pointers between storage classes.

use spivot_common::spirv::{Op, StorageClass};
use spivot_common::target::Extension;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{IntOp, TypeId, TypeKind, Value};

use super::{Int, Lowerer};
use crate::code::{Id, Ids, Operand, Operands, Ty};

impl Lowerer<'_> {
    pub fn size_int(&self) -> Int {
        Int::scalar(self.module.types.pointer_bits)
    }

    pub fn storage_of(&self, pointer: Id) -> StorageClass {
        self.code.types.storage(self.code.ty(pointer)).expect("the value is a pointer")
    }

    /// `getelementptr`.
    pub(super) fn element_pointer(
        &mut self,
        source: TypeId,
        ty: TypeId,
        operands: &[Value],
        in_bounds: bool,
    ) -> Result<Id> {
        let indices = &operands[1..];
        if self.module.types.lanes(ty).is_some() {
            return self
                .lanewise(ty, operands, |this, ids, _| this.index(source, ids[0], indices, &ids[1..], in_bounds));
        }
        let (base, ids) = (self.pointer(operands[0])?, self.values(indices)?);
        self.index(source, base, indices, &ids, in_bounds)
    }

    /// An access chain where SPIR-V's type has the members of LLVM's, else an offset in bytes.
    fn index(&mut self, source: TypeId, base: Id, indices: &[Value], ids: &[Id], in_bounds: bool) -> Result<Id> {
        let mut is_indexable = true;
        let mut steps = Ids::new();
        let mut reached = source;
        for (depth, (&index, &id)) in indices.iter().zip(ids).enumerate() {
            let int = self.int_of(self.type_of(index), 1);
            steps.push(if int.is_standard() { id } else { self.signed_size(int, id) });
            if depth > 0 {
                is_indexable &= self.representation(reached)?.is_indexable;
                reached = self.module.types.member(reached, self.code.known_bits(id).unwrap_or(0)).0;
            }
        }
        if steps.is_empty() {
            return Ok(base);
        }
        if is_indexable {
            let pointee = self.memory_type(source)?;
            return Ok(self.access_chain(pointee, base, &steps, in_bounds));
        }

        let size = self.size_int();
        let (mut known, mut variable) = (0u64, None);
        let mut reached = source;
        for (depth, &step) in steps.iter().enumerate() {
            let step_int = Int::scalar(self.code.types.scalar_bits(self.code.ty(step)));
            let step = self.signed_size(step_int, step);
            let constant = self.code.known_bits(step);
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
                let bytes = self.int_op_with(IntOp::Mul, size, step, stride as i64);
                variable = Some(variable.map_or(bytes, |earlier| self.int_op(IntOp::Add, size, earlier, bytes)));
            }
        }
        let offset = match variable {
            Some(variable) => self.int_op_with(IntOp::Add, size, variable, known as i64),
            None => self.int_constant(size, known as i64),
        };
        Ok(self.access_chain(Ty::U8, base, &[offset], in_bounds))
    }

    fn signed_size(&mut self, int: Int, index: Id) -> Id {
        let size = self.size_int();
        match self.code.known_bits(index).filter(|_| int.bits <= 64) {
            Some(bits) => self.int_constant(size, (bits << (64 - int.bits)) as i64 >> (64 - int.bits)),
            None => self.int_resize(int, size.bits, true, index),
        }
    }

    /// The first index steps over whole `pointee`s.
    pub fn access_chain(&mut self, pointee: Ty, base: Id, indices: &[Id], in_bounds: bool) -> Id {
        // An untyped chain may not step over pointers, so it steps over integers of their size.
        let is_refused = self.code.types.storage(pointee).is_some() && self.allows(Extension::SPV_KHR_untyped_pointers);
        let pointee = if is_refused { self.size_type } else { pointee };
        let mut operands = Operands::from_slice(&[Operand::Type(pointee), base.into()]);
        operands.extend(indices.iter().map(|&index| Operand::Id(index)));
        let op = if in_bounds { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain };
        self.code.emit(op, self.code.ty(base), &operands)
    }

    pub fn byte_offset(&mut self, base: Id, bytes: u64) -> Id {
        if bytes == 0 {
            return base;
        }
        let offset = self.code.constant(self.size_type, bytes);
        self.access_chain(Ty::U8, base, &[offset], true)
    }

    /// Gives a pointer the storage class of the pointer type `ty`, where the IR has no cast because it knows one
    /// address space only. Other values are right already.
    #[inline]
    pub fn coerce(&mut self, value: Id, ty: Ty) -> Result<Id> {
        let types = &self.code.types;
        let (Some(from), Some(to)) = (types.storage(self.code.ty(value)), types.storage(ty)) else { return Ok(value) };
        if from == to || from == StorageClass::Generic || to == StorageClass::Generic {
            return Ok(self.cast_pointer(value, ty));
        }
        self.must_widen = Some(to);
        Err(Error::unsupported(format!("a pointer into {from:?} storage is used as one into {to:?} storage"))
            .with_help("put the variable in address space 1 (global), and pass generic pointers"))
    }

    /// `addrspacecast`.
    pub fn cast_pointer(&mut self, pointer: Id, ty: Ty) -> Id {
        use StorageClass as S;
        let is_usm = |storage| matches!(storage, S::DeviceOnlyALTERA | S::HostOnlyALTERA);
        let is_outside_generic = |storage| matches!(storage, S::UniformConstant | S::CodeSectionINTEL);
        let from = self.storage_of(pointer);
        let Some(to) = self.code.types.storage(ty).filter(|&to| to != from) else { return pointer };
        let via = match (from, to) {
            _ if self.code[pointer].op == Op::Undef => return self.code.undef(ty),
            (S::CrossWorkgroup, _) if is_usm(to) => {
                return self.code.op(Op::CrossWorkgroupCastToPtrALTERA, ty, &[pointer]);
            }
            (_, S::CrossWorkgroup) if is_usm(from) => {
                return self.code.op(Op::PtrCastToCrossWorkgroupALTERA, ty, &[pointer]);
            }
            _ if is_usm(from) || is_usm(to) => S::CrossWorkgroup,
            // No instruction casts constant pointers. Constant memory is a part of global memory, with its addresses.
            (S::Generic, S::UniformConstant) | (S::UniformConstant, S::Generic) => S::CrossWorkgroup,
            _ if is_outside_generic(from) || is_outside_generic(to) => {
                let address = self.pointer_to_int(self.module.types.pointer_bits, pointer);
                return self.code.op(Op::ConvertUToPtr, ty, &[address]);
            }
            (_, S::Generic) => return self.code.op(Op::PtrCastToGeneric, ty, &[pointer]),
            (S::Generic, _) => return self.code.op(Op::GenericCastToPtr, ty, &[pointer]),
            _ => S::Generic,
        };
        let via = self.code.types.pointer(via);
        let halfway = self.cast_pointer(pointer, via);
        self.cast_pointer(halfway, ty)
    }
}
