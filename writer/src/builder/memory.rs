//! Private variables, and loads and stores of SPIR-V's own types.

use spivot_common::spirv::{ClOp, Decoration, MemoryAccess, Op, OperandKind, StorageClass};

use super::Builder;
use crate::code::{Id, Operand, Ty};

#[derive(Clone, Copy)]
pub struct MemoryOptions {
    pub alignment: u64,
    /// Volatile and Nontemporal.
    pub access: MemoryAccess,
}

impl MemoryOptions {
    pub fn aligned(alignment: u64) -> Self {
        Self { alignment, access: MemoryAccess::None }
    }

    pub fn at_offset(self, bytes: u64) -> Self {
        Self { alignment: 1 << (self.alignment | bytes).trailing_zeros(), ..self }
    }

    #[inline(always)]
    pub fn operands(self) -> [Operand; 2] {
        let mask = self.access | MemoryAccess::Aligned;
        [Operand::Enum(OperandKind::MemoryAccess, mask.0), Operand::Literal(self.alignment.min(1 << 31) as u32)]
    }
}

impl Builder<'_> {
    /// A private variable of the function that is being lowered.
    pub fn variable(&mut self, content: Ty) -> Id {
        let ty = self.code.types.pointer(StorageClass::Function);
        let variable = self.code.create(Op::Variable, ty, &[Operand::Type(content)]);
        self.variables.push(variable);
        variable
    }

    pub fn align(&mut self, pointer: Id, alignment: u64) {
        self.code.decorate(pointer, Decoration::Alignment, &[Operand::Literal(alignment.min(1 << 31) as u32)]);
    }

    /// Loads a value of a type that SPIR-V has, with one instruction.
    #[inline(always)]
    pub fn load_direct(&mut self, ty: Ty, pointer: Id, options: MemoryOptions) -> Id {
        let [mask, alignment] = options.operands();
        self.emit_in_body(Op::Load, ty, &[pointer.into(), mask, alignment])
    }

    pub fn store_direct(&mut self, pointer: Id, value: Id, options: MemoryOptions) {
        let [mask, alignment] = options.operands();
        self.emit_in_body(Op::Store, Ty::VOID, &[pointer.into(), value.into(), mask, alignment]);
    }

    pub fn call_with_output(&mut self, op: ClOp, value: Id, output: Ty) -> [Id; 2] {
        let types = &self.code.types;
        let alignment = u64::from(types.scalar_bits(output) / 8 * types.lanes(output).next_power_of_two());
        let variable = self.variable(output);
        self.align(variable, alignment);
        let result = self.opencl(op, self.code.ty(value), &[value, variable]);
        [result, self.load_direct(output, variable, MemoryOptions::aligned(alignment))]
    }
}
