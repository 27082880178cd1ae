//! The words of one instruction.

use spivot_common::Result;
use spivot_common::spirv::{Capability, Op, StorageClass};

use super::{Emitter, Words, first_word};
use crate::code::{Id, Inst, Operand, Ty, Type, pseudo};

const OPENCL_STD: &str = "OpenCL.std";

/// How an instruction of the code is laid out in SPIR-V.
pub(super) struct Form {
    pub op: Op,
    pub has_type: bool,
    pub has_result: bool,
    /// Whether a word that is no operand in the code follows the result: an instruction set or a storage class.
    has_prefix: bool,
    /// Typed pointers make the first operand of a variable or an access chain needless.
    pub skipped: usize,
}

impl Form {
    #[inline]
    pub fn length(&self, operands: usize) -> usize {
        1 + usize::from(self.has_type) + usize::from(self.has_result) + usize::from(self.has_prefix) + operands
            - self.skipped
    }
}

impl Emitter<'_> {
    #[inline(always)]
    pub(super) fn form(&self, inst: &Inst) -> Form {
        let (op, skipped) = match inst.op {
            pseudo::OPENCL => (Op::ExtInst, 0),
            Op::Variable if self.is_untyped_pointer(inst.ty) => (Op::UntypedVariableKHR, 0),
            Op::PtrAccessChain if self.is_untyped_pointer(inst.ty) => (Op::UntypedPtrAccessChainKHR, 0),
            Op::InBoundsPtrAccessChain if self.is_untyped_pointer(inst.ty) => (Op::UntypedInBoundsPtrAccessChainKHR, 0),
            Op::Variable | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (inst.op, 1),
            op => (op, 0),
        };
        let (has_type, has_result) = op.results();
        Form { op, has_type, has_result, has_prefix: matches!(inst.op, pseudo::OPENCL | Op::Variable), skipped }
    }

    /// Numbers an instruction and all that it uses, and notes what it needs. Returns its length in words.
    #[inline]
    pub fn number_instruction(&mut self, id: Id) -> Result<usize> {
        let inst = self.code[id];
        let form = self.form(&inst);
        self.needs.instruction(form.op)?;
        if form.has_type {
            self.ty(inst.ty)?;
        }
        if inst.op == pseudo::OPENCL {
            self.instruction_set(OPENCL_STD)?;
        }
        if inst.op == Op::Switch {
            self.most_cases = self.most_cases.max(self.code.uses(id).count() - 2);
        }
        let count = self.code.operands(id).len();
        for position in form.skipped..count {
            self.operand(self.code.operands(id)[position])?;
        }
        if form.has_result && self.number(id).is_none() {
            self.assign(id);
        }
        self.value_needs(id)?;
        let length = form.length(count);
        first_word(form.op, length).map(|_| length)
    }

    /// Gives each word of an instruction that has been numbered.
    #[inline]
    pub fn encode(&self, id: Id, mut push: impl FnMut(u32)) {
        let (inst, operands) = (&self.code[id], self.code.operands(id));
        let form = self.form(inst);
        push((form.length(operands.len()) as u32) << 16 | u32::from(form.op.0));
        if form.has_type {
            push(self.type_numbers[inst.ty]);
        }
        if form.has_result {
            push(self.numbers[id]);
        }
        if form.has_prefix {
            let set = || self.instruction_sets.iter().find(|row| row.0 == OPENCL_STD).map_or(0, |row| row.1);
            push(match self.code.types.storage(inst.ty).filter(|_| inst.op == Op::Variable) {
                // Intel's dialect for a variable in registers: its address is an ordinary private pointer.
                Some(StorageClass::Function) if inst.is_global => StorageClass::Private.0,
                Some(storage) => storage.0,
                None => set(),
            });
        }
        for &operand in &operands[form.skipped..] {
            push(match operand {
                Operand::Id(id) => self.numbers[id],
                Operand::Type(ty) => self.type_numbers[ty],
                Operand::Literal(word) | Operand::Enum(_, word) => word,
            });
        }
    }

    /// Numbers an instruction, and gives its opcode and the words that follow it.
    pub fn words_of(&mut self, id: Id) -> Result<(Op, Words)> {
        let mut words = Words::with_capacity(self.number_instruction(id)?);
        self.encode(id, |word| words.push(word));
        Ok((Op(words.remove(0) as u16), words))
    }
    /// Records what an instruction needs beyond what the grammar lists for it.
    #[inline]
    fn value_needs(&mut self, id: Id) -> Result<()> {
        use Capability as C;
        let (op, ty) = (self.code[id].op, self.code.ty(id));
        if self.code.types.scalar(ty) == Ty::F16 {
            self.needs.capability(C::Float16)?;
        }
        let is_bfloat = |ty: Ty| matches!(self.code.types[ty], Type::Float(16, Some(_)));
        let by_width = |widths: [C; 3]| widths[(self.code.types.scalar_bits(ty) / 32).min(2) as usize];
        let capability = match op {
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT if self.code.types.lanes(ty) > 1 => {
                C::AtomicFloat16VectorNV
            }
            Op::AtomicFAddEXT if is_bfloat(ty) => C::AtomicBFloat16AddINTEL,
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT if is_bfloat(ty) => C::AtomicBFloat16MinMaxINTEL,
            Op::AtomicFAddEXT => by_width([C::AtomicFloat16AddEXT, C::AtomicFloat32AddEXT, C::AtomicFloat64AddEXT]),
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                by_width([C::AtomicFloat16MinMaxEXT, C::AtomicFloat32MinMaxEXT, C::AtomicFloat64MinMaxEXT])
            }
            _ if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => {
                let moved = if op == Op::AtomicStore { self.code.ty(self.code.id_operand(id, 3)) } else { ty };
                match self.code.types.scalar_bits(moved) {
                    64 => C::Int64Atomics,
                    16 if is_bfloat(moved) => C::AtomicBFloat16LoadStoreINTEL,
                    16 if op <= Op::AtomicCompareExchangeWeak => C::AtomicInt16CompareExchangeINTEL,
                    16 => C::Int16AtomicsINTEL,
                    _ => return Ok(()),
                }
            }
            _ => return Ok(()),
        };
        self.needs.capability(capability)
    }
}
