//! The words of one instruction.

use smallvec::SmallVec;
use spivot_common::Result;
use spivot_common::spirv::{Capability, Op, StorageClass};

use super::form::Form;
use super::{Emitter, Words, first_word};
use crate::code::{Id, Inst, Operand, Ty, Type, pseudo};

impl Emitter<'_> {
    #[inline(always)]
    pub(super) fn form(&self, inst: &Inst) -> &'static Form {
        Form::of(inst.op, self.is_untyped_pointer(inst.ty))
    }

    /// Calls `visit` with an instruction, its form and its operands. The commonest shapes get a copy of `visit` each.
    /// Their operands are listed anew, so that the compiler knows their kinds there.
    #[inline(always)]
    pub(super) fn with_form<T>(&self, id: Id, visit: impl FnOnce(Inst, &Form, &[Operand]) -> T) -> T {
        use Operand::{Enum, Id, Literal, Type};
        let (inst, operands) = (self.code[id], self.code.operands(id));
        if !self.untyped_pointers {
            let form = |op| Form::of(op, false);
            match (inst.op, operands) {
                (Op::Load, &[Id(pointer), Enum(kind, mask), Literal(alignment)]) => {
                    return visit(inst, form(Op::Load), &[Id(pointer), Enum(kind, mask), Literal(alignment)]);
                }
                (Op::Store, &[Id(pointer), Id(value), Enum(kind, mask), Literal(alignment)]) => {
                    let operands = [Id(pointer), Id(value), Enum(kind, mask), Literal(alignment)];
                    return visit(inst, form(Op::Store), &operands);
                }
                (Op::InBoundsPtrAccessChain, &[Type(source), Id(base), Id(index)]) => {
                    return visit(inst, form(Op::InBoundsPtrAccessChain), &[Type(source), Id(base), Id(index)]);
                }
                _ => {}
            }
        }
        visit(inst, self.form(&inst), operands)
    }

    /// Numbers an instruction and all that it uses, and notes what it needs. Returns its length in words.
    #[inline]
    pub fn number_instruction(&mut self, id: Id) -> Result<usize> {
        let inst = self.code[id];
        let form = self.form(&inst);
        self.needs.instruction(form.op(inst.op))?;
        if form.has_type {
            self.ty(inst.ty)?;
        }
        if inst.op == pseudo::OPENCL && self.opencl_std == 0 {
            self.opencl_std = self.instruction_set("OpenCL.std")?;
        }
        if inst.op == Op::Switch {
            self.most_cases = self.most_cases.max(self.code.uses(id).count() - 2);
        }
        let count = self.code.operands(id).len();
        for position in form.skipped.into()..count {
            self.operand(self.code.operands(id)[position])?;
        }
        if form.has_result && self.number(id).is_none() {
            self.assign(id);
        }
        self.value_needs(id)?;
        let length = form.length(count);
        first_word(form.op(inst.op), length).map(|_| length)
    }

    /// Writes an instruction that has been numbered to the start of `out`. Gives its length in words.
    #[inline(always)]
    pub fn encode(&self, id: Id, out: &mut [[u8; 4]]) -> usize {
        self.with_form(
            id,
            #[inline(always)]
            |inst, form, operands| self.encode_in_form(id, inst, form, operands, out),
        )
    }

    #[inline(always)]
    fn encode_in_form(&self, id: Id, inst: Inst, form: &Form, operands: &[Operand], out: &mut [[u8; 4]]) -> usize {
        let (operands, head) = (&operands[form.skipped.into()..], usize::from(form.head));
        let out = &mut out[..head + operands.len()];
        out[0] = ((out.len() as u32) << 16 | u32::from(form.op(inst.op).0)).to_le_bytes();
        if let (true, [_, ty, result, ..]) = (form.has_type, &mut *out) {
            (*ty, *result) = (self.type_numbers[inst.ty].to_le_bytes(), self.numbers[id].to_le_bytes());
        } else if form.has_result {
            out[1] = self.numbers[id].to_le_bytes();
        }
        if form.has_prefix {
            out[head - 1] = self.prefix(&self.code[id]).to_le_bytes();
        }
        for (word, &operand) in out[head..].iter_mut().zip(operands) {
            *word = self.word_of(operand).to_le_bytes();
        }
        out.len()
    }

    /// Gives the length in words that [`Self::encode`] would.
    pub fn length_of(&self, id: Id) -> usize {
        self.form(&self.code[id]).length(self.code.operands(id).len())
    }

    #[inline(always)]
    fn word_of(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Id(id) => self.numbers[id],
            Operand::Type(ty) => self.type_numbers[ty],
            Operand::Literal(word) | Operand::Enum(_, word) => word,
        }
    }

    /// Gives the instruction set or the storage class that follows an instruction's result.
    #[inline(never)]
    fn prefix(&self, inst: &Inst) -> u32 {
        match self.code.types.storage(inst.ty).filter(|_| inst.op == Op::Variable) {
            // Intel's dialect for a variable in registers: its address is an ordinary private pointer.
            Some(StorageClass::Function) if inst.is_global => StorageClass::Private.0,
            Some(storage) => storage.0,
            None => self.opencl_std,
        }
    }

    /// Numbers an instruction, and gives its opcode and the words that follow it.
    pub fn words_of(&mut self, id: Id) -> Result<(Op, Words)> {
        let mut words = SmallVec::<[[u8; 4]; 16]>::from_elem([0; 4], self.number_instruction(id)?);
        self.encode_in_form(id, self.code[id], self.form(&self.code[id]), self.code.operands(id), &mut words);
        Ok((Op(u32::from_le_bytes(words[0]) as u16), words[1..].iter().map(|&word| u32::from_le_bytes(word)).collect()))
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
