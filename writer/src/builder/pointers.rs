//! Pointer arithmetic, and moving pointers between storage classes.

use spivot_common::consumer::Extension;
use spivot_common::spirv::{Op, StorageClass};
use spivot_llvm::ir::IntOp;

use super::{Builder, Int};
use crate::code::{Id, Operand, Ty, pseudo};

impl Builder<'_> {
    /// Makes an operand that must point to `pointee`. Loads, stores, atomics, access chains, calls, phis, selects,
    /// comparisons and casts need none.
    pub fn pointer_to(&mut self, pointer: Id, pointee: Ty) -> Id {
        self.emit(pseudo::POINTER_TO, self.ty(pointer), &[pointer.into(), Operand::Type(pointee)])
    }

    /// The pointer that this one is a generic cast of, or else itself.
    pub fn before_generic_cast(&mut self, pointer: Id) -> Id {
        if self.code[pointer].op != Op::PtrCastToGeneric {
            return pointer;
        }
        if !self.code[pointer].is_global {
            self.code.glue(pointer);
        }
        self.code.id_operand(pointer, 0)
    }

    pub fn size_int(&self) -> Int {
        Int::scalar(self.pointer_bits)
    }

    #[inline(always)]
    pub fn storage_of(&self, pointer: Id) -> StorageClass {
        self.code.types.storage(self.code.ty(pointer)).expect("the value is a pointer")
    }

    pub fn signed_size(&mut self, int: Int, index: Id) -> Id {
        let size = self.size_int();
        match self.code.known_bits(index).filter(|_| int.bits <= 64) {
            Some(bits) => self.int_constant(size, (bits << (64 - int.bits)) as i64 >> (64 - int.bits)),
            None => self.int_resize(int, size.bits, true, index),
        }
    }

    /// The first index steps over whole `pointee`s.
    #[inline(always)]
    pub fn access_chain(&mut self, pointee: Ty, base: Id, indices: &[Id], in_bounds: bool) -> Id {
        // An untyped chain may not step over pointers, so it steps over integers of their size.
        let is_refused = self.code.types.storage(pointee).is_some() && self.allows(Extension::SPV_KHR_untyped_pointers);
        let pointee = if is_refused { self.size_type } else { pointee };
        let op = if in_bounds { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain };
        let (ty, pointee) = (self.code.ty(base), Operand::Type(pointee));
        match *indices {
            [index] if !self.in_initializer => self.emit_in_body(op, ty, &[pointee, base.into(), index.into()]),
            _ => self.emit_with_ids(op, ty, &[pointee, base.into()], indices),
        }
    }

    pub fn byte_offset(&mut self, base: Id, bytes: u64) -> Id {
        if bytes == 0 {
            return base;
        }
        let offset = self.code.constant(self.size_type, bytes);
        self.access_chain(Ty::U8, base, &[offset], true)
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
            // Mesa misreads a cast of null.
            _ if self.code[pointer].op == Op::ConstantNull => return self.code.null(ty),
            (S::CrossWorkgroup, _) if is_usm(to) => {
                return self.op(Op::CrossWorkgroupCastToPtrALTERA, ty, &[pointer]);
            }
            (_, S::CrossWorkgroup) if is_usm(from) => {
                return self.op(Op::PtrCastToCrossWorkgroupALTERA, ty, &[pointer]);
            }
            _ if is_usm(from) || is_usm(to) => S::CrossWorkgroup,
            // No instruction casts constant pointers. Constant memory is a part of global memory, with its addresses.
            (S::Generic, S::UniformConstant) | (S::UniformConstant, S::Generic) => S::CrossWorkgroup,
            _ if is_outside_generic(from) || is_outside_generic(to) => {
                let address = self.pointer_to_int(self.pointer_bits, pointer);
                return self.op(Op::ConvertUToPtr, ty, &[address]);
            }
            (_, S::Generic) => return self.op(Op::PtrCastToGeneric, ty, &[pointer]),
            (S::Generic, _) => return self.op(Op::GenericCastToPtr, ty, &[pointer]),
            _ => S::Generic,
        };
        let via = self.code.types.pointer(via);
        let halfway = self.cast_pointer(pointer, via);
        self.cast_pointer(halfway, ty)
    }

    /// A store to constant memory can never run, and may not appear.
    #[inline(always)]
    pub fn writable(&mut self, pointer: Id) -> Id {
        if self.storage_of(pointer) != StorageClass::UniformConstant {
            return pointer;
        }
        let global = self.code.types.pointer(StorageClass::CrossWorkgroup);
        self.cast_pointer(pointer, global)
    }

    /// The same address under a new id, so that its decorations reach no other access.
    pub fn distinct_pointer(&mut self, pointer: Id) -> Id {
        let zero = self.code.u32(0);
        self.access_chain(Ty::U8, pointer, &[zero], false)
    }

    /// Masks by adding an offset, so that the pointer still points into its object.
    pub fn mask_pointer(&mut self, pointer: Id, int: Int, mask: Id) -> Id {
        let address = self.pointer_to_int(int.bits, pointer);
        let masked = self.int_op(IntOp::And, int, address, mask);
        let offset = self.int_op(IntOp::Sub, int, masked, address);
        self.access_chain(Ty::U8, pointer, &[offset], false)
    }
}
