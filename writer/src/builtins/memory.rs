//! What builtins need of the rest of lowering: arguments, memory and atomics.

use spivot_common::Result;
use spivot_common::conventions::{READ_MODIFY_WRITES, Sampler, llvm_side};
use spivot_common::spirv::{BuiltIn, Op};
use spivot_llvm::ir::{AtomicOp, Cast, ConstantKind, Opcode, TypeId, Value};

use super::Site;
use crate::builder::{Atomic, MemoryOptions};
use crate::code::{Id, Ty};

const FUNCTION_TAKERS: [&str; 5] =
    ["__enqueue_kernel", "__get_kernel_", "__spirv_EnqueueKernel", "__spirv_GetKernel", "__spirv_TaskSequenceCreate"];

impl Site<'_, '_, '_> {
    /// `by_value` is the type of a number that clang passes in memory.
    pub(super) fn argument(&mut self, source: Value, by_value: Option<TypeId>, is_sampler: bool) -> Result<Id> {
        let module = self.lowerer.module;
        if let Some(function) = module.direct_callee(source).filter(|_| self.takes_function()) {
            return self.lowerer.globals().function_id(function);
        }
        let wants_constant = is_sampler || self.identifier == Sampler::INITIALIZER;
        let value = self.lowerer.value(if wants_constant { self.initializer_behind(source) } else { source })?;
        match by_value {
            Some(ty) => self.lowerer.load(ty, value, MemoryOptions::aligned(module.types[ty].alignment)),
            None if is_sampler && self.builder().ty(value) == Ty::U32 => self.sampler(value),
            None => Ok(value),
        }
    }

    /// For any other builtin, a function's address is a pointer like others.
    fn takes_function(&self) -> bool {
        FUNCTION_TAKERS.iter().any(|prefix| self.identifier.starts_with(prefix))
    }

    /// The initializer of the constant variable that a value is loaded from, or else the value.
    fn initializer_behind(&self, value: Value) -> Value {
        let module = self.lowerer.module;
        let load = self.lowerer.definition(value).filter(|load| matches!(load.opcode, Opcode::Load(_)));
        match load.and_then(|load| module.constant(load.operands[0])) {
            Some(&ConstantKind::Variable(variable)) if module.variables[variable].is_constant => {
                let initializer = module.variables[variable].initializer.map(Value::Constant);
                initializer.filter(|&constant| module.integer(constant).is_some()).unwrap_or(value)
            }
            _ => value,
        }
    }

    /// The size and alignment of the variable that an argument points to, through casts.
    pub(super) fn layout_behind(&self, argument: usize) -> Option<[u64; 2]> {
        let (module, mut pointer) = (self.lowerer.module, *self.sources.get(argument)?);
        let (content, alignment) = loop {
            if let Some(&ConstantKind::Variable(variable)) = module.constant(pointer) {
                break (module.variables[variable].ty, module.variables[variable].alignment);
            }
            let definition = self.lowerer.definition(pointer)?;
            match definition.opcode {
                Opcode::Alloca { content, alignment_log2 } => break (content, 1 << alignment_log2),
                Opcode::Cast(Cast::AddrSpaceCast | Cast::BitCast) => pointer = definition.operands[0],
                _ => return None,
            }
        };
        Some([module.types[content].size, alignment.max(module.types[content].alignment)])
    }

    fn natural(&self, ty: Ty) -> MemoryOptions {
        let types = &self.lowerer.builder.code.types;
        let bits = types.scalar_bits(ty).max(types.scalar_bits(types.member(ty, 0)));
        MemoryOptions::aligned(
            u64::from(if bits == 0 { self.size_width() } else { bits }).div_ceil(8).next_power_of_two().min(8),
        )
    }

    pub(super) fn load(&mut self, pointer: Id, ty: Ty) -> Id {
        self.note_temporary(pointer);
        self.lowerer.builder.load_direct(ty, pointer, self.natural(ty))
    }

    /// Returns the value.
    pub(super) fn store(&mut self, pointer: Id, value: Id) -> Id {
        self.note_temporary(pointer);
        let options = self.natural(self.lowerer.builder.ty(value));
        self.lowerer.builder.store_direct(pointer, value, options);
        value
    }

    fn note_temporary(&mut self, pointer: Id) {
        let builder = &self.lowerer.builder;
        let variable = if builder.code[pointer].op == Op::PtrCastToGeneric {
            builder.code.id_operand(pointer, 0)
        } else {
            pointer
        };
        if self.note.temporaries && builder.code[variable].op == Op::Variable && !builder.code[variable].is_global {
            self.readback().temporaries.push(variable);
        }
    }

    /// The address `count` elements further on.
    pub(super) fn offset(&mut self, pointer: Id, element: Ty, count: Id) -> Id {
        self.lowerer.builder.access_chain(element, pointer, &[count], true)
    }

    pub(super) fn builtin_variable(&mut self, builtin: BuiltIn) -> Result<Id> {
        if let Some(info) = builtin.info().filter(|info| !self.target().could_meet(&info.needs)) {
            return Err(self.target().unmet(&format!("`{}`", self.identifier), &info.needs));
        }
        self.lowerer.load_builtin(builtin)
    }

    /// An atomic instruction, or a loop where the target has none for the type.
    pub(super) fn atomic(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Result<Id> {
        let &[pointer, scope, semantics, ref rest @ ..] = operands else { return Err(self.impossible()) };
        let at = Atomic { pointer: self.lowerer.builder.atomic_pointer(pointer), scope, semantics, is_builtin: true };
        let update = llvm_side(READ_MODIFY_WRITES, op);
        let is_private = self.lowerer.builder.is_private(at.pointer);
        match (op, rest, update) {
            (Op::AtomicLoad, [], _) => self.lowerer.builder.atomic_load(ty, at),
            (Op::AtomicStore, &[value], _) => self.lowerer.builder.atomic_store(at, value).map(|()| value),
            (_, &[failure, desired, expected], _) => {
                self.lowerer.builder.compare_exchange(at, failure, expected, desired)
            }
            (_, &[value], Some(update)) => self.lowerer.builder.read_modify_write(update, at, value),
            (Op::AtomicFlagClear, [], _) if is_private => {
                let clear = self.builder().u32(0);
                self.lowerer.builder.atomic_store(at, clear).map(|()| clear)
            }
            (Op::AtomicFlagTestAndSet, [], _) if is_private => {
                let [clear, set] = [0, 1].map(|state| self.builder().u32(state));
                let old = self.lowerer.builder.read_modify_write(AtomicOp::Exchange, at, set)?;
                Ok(self.builder().test(Op::INotEqual, &[old, clear]))
            }
            (_, [], Some(update)) if is_private || ty != Ty::U32 && ty != Ty::U64 => {
                let one = self.builder().constant(ty, 1);
                self.lowerer.builder.read_modify_write(update, at, one)
            }
            _ => Ok(self.builder().op(op, ty, &[at.pointer, scope, semantics])),
        }
    }
}
