//! The record of each instruction.

use super::super::codes::{
    ALLOCA_HAS_TYPE, ALLOCA_IS_SPECIAL, CALL_HAS_FAST_MATH, CALL_HAS_TYPE, ELEMENTWISE, TAIL_BITS, instruction as code,
};
use super::body::{BodyDecoder, FORWARD};
use super::opcodes::{binary_opcode, cast_opcode, compare_opcode};
use super::{alignment_log2, missing};
use crate::bitstream::Record;
use crate::bitstream::unrotate_sign;
use crate::ir::{
    Access, AtomicOp, AttributesId, BlockId, Convention, Flags, InstId, Instruction, Opcode, Ordering, TypeId,
    TypeKind, Value,
};
use crate::loading::operations::excuse;
use crate::rules::Rules;
use crate::{Error, Result};

/// The fields of a record that are still to be read.
struct Fields<'r>(&'r [u64]);

impl Fields<'_> {
    #[inline]
    fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(|| Error::malformed("an instruction is cut short"))
    }

    #[inline]
    fn optional(&mut self) -> u64 {
        self.0.split_off_first().map_or(0, |&field| field)
    }

    #[inline]
    fn flag(&mut self, flag: Flags) -> Result<Flags> {
        Ok(if self.next()? & 1 != 0 { flag } else { Flags::empty() })
    }

    /// Reads the flags of an operation, which a record leaves out if there are none.
    #[inline]
    fn flags(&mut self, opcode: Opcode) -> Flags {
        Flags::from_bitcode(opcode, self.optional())
    }

    fn fast_math(&mut self) -> Flags {
        self.flags(Opcode::FloatNegate)
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.next().and_then(|code| Ordering::from_code(code).ok_or_else(|| Error::unknown("an ordering", code)))
    }
}

impl BodyDecoder<'_, '_, '_> {
    /// Turns an operand's distance from the next result into the number of its value.
    #[inline]
    pub(super) fn relative(&self, distance: u64) -> u32 {
        ((self.decoder.values.slots.len() + self.locals.len()) as u32).wrapping_sub(distance as u32)
    }

    #[inline]
    pub(super) fn known(&self, number: u64) -> Option<(Value, TypeId)> {
        match number.checked_sub(self.decoder.values.slots.len() as u64) {
            Some(local) => self.locals.get(local as usize).copied(),
            None => self
                .decoder
                .values
                .constant(number)
                .map(|it| (Value::Constant(it), self.decoder.module.constants[it].ty)),
        }
    }

    pub(super) fn later(&mut self, number: u32, ty: Option<TypeId>) -> Value {
        self.forward.push((number, ty));
        Value::Instruction(InstId(number | FORWARD))
    }

    #[inline]
    fn push(&mut self, value: Value, ty: TypeId) -> TypeId {
        self.operands.push(value);
        self.operand_types.push(ty);
        ty
    }

    /// Adds the operand with this number, which must have this type.
    #[inline]
    fn push_number(&mut self, number: u32, ty: TypeId) {
        let (value, ty) = self.known(number.into()).unwrap_or_else(|| (self.later(number, Some(ty)), ty));
        self.push(value, ty);
    }

    #[inline]
    fn value(&mut self, fields: &mut Fields, ty: TypeId) -> Result<()> {
        fields.next().map(|distance| self.push_number(self.relative(distance), ty))
    }

    /// An operand whose type follows it if it comes later. Gives its type.
    #[inline(always)]
    fn typed_value(&mut self, fields: &mut Fields) -> Result<TypeId> {
        let number = self.relative(fields.next()?);
        let (value, ty) = match self.known(number.into()) {
            Some(known) => known,
            None => self.ty(fields).map(|ty| (self.later(number, Some(ty)), ty))?,
        };
        Ok(self.push(value, ty))
    }

    #[inline]
    fn ty(&self, fields: &mut Fields) -> Result<TypeId> {
        self.decoder.types.get(fields.next()?)
    }

    fn block(&self, number: u64) -> Result<BlockId> {
        u32::try_from(number).ok().filter(|_| number < self.block_count).map(BlockId).ok_or_else(|| missing("a block"))
    }

    fn target(&mut self, number: u64) -> Result<()> {
        self.push(Value::Block(self.block(number)?), TypeId::LABEL);
        Ok(())
    }

    /// An access that states no alignment has that of its type.
    #[inline]
    fn aligned(&self, field: u64, ty: TypeId) -> Result<Access> {
        Ok(Access::plain(alignment_log2(field)?.map_or(self.types[ty].alignment.max(1), |log2| 1 << log2)))
    }

    /// Reads an ordering and a scope.
    fn ordered(&self, access: Access, fields: &mut Fields) -> Result<Access> {
        let (ordering, scope) = (fields.ordering()?, fields.next()?);
        let scope =
            u8::try_from(scope).ok().filter(|&scope| usize::from(scope) < self.decoder.module.sync_scopes.len());
        Ok(Access { ordering, scope: scope.ok_or_else(|| missing("a scope"))?, ..access })
    }

    /// Decodes an instruction. Gives `None` if the module lacks the type of its result.
    #[inline]
    pub(super) fn instruction(&mut self, record: &Record) -> Result<Option<Instruction>> {
        self.operand_types.clear();
        let (fields, mut stated, mut flags) = (&mut Fields(&record.fields), TypeId::VOID, Flags::empty());
        let opcode = match record.code {
            code::LOAD | code::ATOMIC_LOAD => {
                self.typed_value(fields)?;
                stated = self.ty(fields)?;
                let access = self.aligned(fields.next()?, stated)?;
                flags = fields.flag(Flags::VOLATILE)?;
                Opcode::Load(if record.code == code::LOAD { access } else { self.ordered(access, fields)? })
            }
            code::STORE | code::ATOMIC_STORE => {
                self.typed_value(fields)?;
                let ty = self.typed_value(fields)?;
                self.reorder(|operands| operands.swap(0, 1), |types| types.swap(0, 1));
                let access = self.aligned(fields.next()?, ty)?;
                flags = fields.flag(Flags::VOLATILE)?;
                Opcode::Store(if record.code == code::STORE { access } else { self.ordered(access, fields)? })
            }
            code::BINARY => {
                let ty = self.typed_value(fields)?;
                self.value(fields, ty)?;
                let opcode = binary_opcode(self.types, fields.next()?, ty)?;
                flags = fields.flags(opcode);
                opcode
            }
            code::CAST => {
                let from = self.typed_value(fields)?;
                stated = self.ty(fields)?;
                let (opcode, mark) = cast_opcode(self.types, fields.next()?, from, stated)?;
                flags = mark | fields.flags(opcode);
                opcode
            }
            code::GEP => {
                let (bits, opcode) = (fields.next()?, Opcode::ElementPointer { source: self.ty(fields)? });
                flags = Flags::from_bitcode(opcode, bits);
                while !fields.0.is_empty() {
                    self.typed_value(fields)?;
                }
                opcode
            }
            code::CALL => self.call(fields, &mut flags)?,
            code::ALLOCA => self.alloca(fields, &mut stated)?,
            code::RESUME | code::LANDING_PAD..=code::CATCH_SWITCH => {
                return self.unwinding(record.code, fields).map(Some);
            }
            _ => self.rarer(record.code, fields, &mut stated, &mut flags)?,
        };
        if !fields.0.is_empty() {
            return Err(Error::malformed(format!("`{}` has more fields than it should", opcode.keyword())));
        }

        let rules =
            Rules { types: self.types, constants: &self.decoder.module.constants, returned: self.function.result };
        let result = rules.check(opcode, stated, &self.operands, &self.operand_types);
        let result = result.or_else(|rule| {
            excuse(self.types, opcode, stated, &self.operand_types, rule, self.decoder.types.has_bytes)
        })?;
        let flags = self.decoder.detail.flags(self.types, opcode, flags);
        let ty = result.find(self.types).or_else(|| self.may_add_types.then(|| result.intern(self.types.to_mut())));
        Ok(ty.map(|ty| Instruction { opcode, ty, flags, location: 0, operands: std::mem::take(&mut self.operands) }))
    }

    #[inline]
    fn reorder(&mut self, operands: impl FnOnce(&mut [Value]), types: impl FnOnce(&mut [TypeId])) {
        operands(&mut self.operands);
        types(&mut self.operand_types);
    }

    fn call(&mut self, fields: &mut Fields, flags: &mut Flags) -> Result<Opcode> {
        let (attributes, bits) = (self.decoder.attribute_list(fields.next()?)?, fields.next()?);
        if bits & CALL_HAS_FAST_MATH != 0 {
            *flags = fields.fast_math();
        }
        if let Some(&(tail, _)) = TAIL_BITS.iter().find(|row| bits & row.1 == row.1) {
            *flags |= tail;
        }
        self.callee_and_arguments(fields, attributes, bits >> 1, bits & CALL_HAS_TYPE != 0)
    }

    fn invoke(&mut self, fields: &mut Fields) -> Result<Opcode> {
        const HAS_TYPE: u64 = 1 << 13;
        self.decoder.detail.omit_exceptions()?;
        let (attributes, bits) = (self.decoder.attribute_list(fields.next()?)?, fields.next()?);
        let (normal, _) = (self.block(fields.next()?)?, fields.next()?);
        (self.continuation, self.unwinds) = (Some(normal), true);
        self.callee_and_arguments(fields, attributes, bits, bits & HAS_TYPE != 0)
    }

    /// Gives what stands for an instruction that only an exception reaches, until its block is removed.
    fn unwinding(&mut self, record: u32, fields: &mut Fields) -> Result<Instruction> {
        self.decoder.detail.omit_exceptions()?;
        self.unwinds = true;
        let token = || self.types.find(&TypeKind::Token).ok_or_else(|| missing("a token"));
        Ok(match record {
            code::LANDING_PAD => Instruction::new(Opcode::Phi, self.ty(fields)?, &[]),
            code::CATCH_PAD | code::CLEANUP_PAD => Instruction::new(Opcode::Phi, token()?, &[]),
            code::CATCH_SWITCH => Instruction::new(Opcode::Unreachable, token()?, &[]),
            _ => Instruction::new(Opcode::Unreachable, TypeId::VOID, &[]),
        })
    }

    /// Decodes an operand bundle of the call that follows.
    pub(super) fn bundle(&mut self, record: &Record) -> Result<()> {
        const IS_METADATA: u64 = 0x8000_0000;
        let fields = &mut Fields(&record.fields);
        let tag = self.decoder.bundle_tags.get(fields.next()? as usize).ok_or_else(|| missing("a bundle's tag"))?;
        while let Some(&next) = fields.0.first() {
            if next == IS_METADATA {
                return Err(self.decoder.detail.lacks("metadata in an operand bundle"));
            }
            self.typed_value(fields)?;
        }
        self.bundles.push((tag.clone(), std::mem::take(&mut self.operands).into_vec()));
        Ok(())
    }

    #[inline]
    fn callee_and_arguments(
        &mut self,
        fields: &mut Fields,
        attributes: AttributesId,
        convention: u64,
        has_type: bool,
    ) -> Result<Opcode> {
        let signature = self.ty(fields)?;
        let declared = self.decoder.module.types.signature(signature).filter(|_| has_type);
        let (_, parameters, _) = declared.ok_or_else(|| Error::malformed("a call has no function type"))?;
        self.typed_value(fields)?;
        for &ty in parameters {
            if ty == TypeId::METADATA {
                let node = self.metadata.node(self.relative(fields.next()?).into())?;
                self.push(Value::Metadata(node), ty);
            } else {
                self.value(fields, ty)?;
            }
        }
        while !fields.0.is_empty() {
            self.typed_value(fields)?;
        }
        Ok(Opcode::Call { signature, attributes, convention: Convention(convention as u16 & Convention::LAST.0) })
    }

    fn alloca(&mut self, fields: &mut Fields, stated: &mut TypeId) -> Result<Opcode> {
        let (content, count_type) = (self.ty(fields)?, self.ty(fields)?);
        self.push_number(fields.next()? as u32, count_type);
        let bits = fields.next()?;
        if bits & ALLOCA_HAS_TYPE == 0 {
            return Err(Error::malformed("an `alloca` does not state its type"));
        }
        if bits & ALLOCA_IS_SPECIAL != 0 {
            self.decoder.detail.omit("an `alloca` with `inalloca` or `swifterror`")?;
        }
        let space = fields.next().map_or(self.types.layout().alloca_space, |space| space as u32);
        let pointer = TypeKind::Pointer(space);
        *stated = self.types.find(&pointer).ok_or_else(|| missing("an address space"))?;
        let alignment_log2 = self.aligned(bits & 31 | (bits >> 8 & 7) << 5, content)?.alignment_log2;
        Ok(Opcode::Alloca { content, alignment_log2 })
    }

    fn rarer(&mut self, record: u32, fields: &mut Fields, stated: &mut TypeId, flags: &mut Flags) -> Result<Opcode> {
        Ok(match record {
            code::RETURN | code::UNREACHABLE | code::BRANCH | code::SWITCH => self.terminator(record, fields)?,
            code::FENCE | code::COMPARE_EXCHANGE | code::READ_MODIFY_WRITE => self.atomic(record, fields, flags)?,
            code::PHI => {
                *stated = self.ty(fields)?;
                while fields.0.len() >= 2 {
                    self.push_number(self.relative(unrotate_sign(fields.next()?)), *stated);
                    self.target(fields.next()?)?;
                }
                *flags = fields.fast_math();
                Opcode::Phi
            }
            code::COMPARE => {
                let ty = self.typed_value(fields)?;
                self.value(fields, ty)?;
                let opcode = compare_opcode(fields.next()?)?;
                *flags = fields.flags(opcode);
                opcode
            }
            code::SELECT => {
                let ty = self.typed_value(fields)?;
                self.value(fields, ty)?;
                self.typed_value(fields)?;
                self.reorder(|operands| operands.rotate_right(1), |types| types.rotate_right(1));
                *flags = fields.fast_math();
                Opcode::Select
            }
            code::EXTRACT_ELEMENT => {
                self.typed_value(fields)?;
                self.typed_value(fields)?;
                Opcode::ExtractElement
            }
            code::INSERT_ELEMENT | code::SHUFFLE => {
                let (vector, is_shuffle) = (self.typed_value(fields)?, record == code::SHUFFLE);
                self.value(fields, if is_shuffle { vector } else { self.types.scalar(vector) })?;
                self.typed_value(fields)?;
                if is_shuffle { Opcode::Shuffle } else { Opcode::InsertElement }
            }
            code::EXTRACT_VALUE | code::INSERT_VALUE => {
                self.typed_value(fields)?;
                if record == code::INSERT_VALUE {
                    self.typed_value(fields)?;
                }
                for &index in std::mem::take(&mut fields.0) {
                    self.push(Value::Index(index.try_into().unwrap_or(u32::MAX)), TypeId::VOID);
                }
                if record == code::INSERT_VALUE { Opcode::InsertValue } else { Opcode::ExtractValue }
            }
            code::UNARY => {
                self.typed_value(fields)?;
                if let operation @ 1.. = fields.next()? {
                    return Err(Error::unknown("an operation", operation));
                }
                *flags = fields.fast_math();
                Opcode::FloatNegate
            }
            code::FREEZE => self.typed_value(fields).map(|_| Opcode::Freeze)?,
            code::VA_ARG => {
                let list = self.ty(fields)?;
                self.value(fields, list)?;
                *stated = self.ty(fields)?;
                Opcode::VariadicArgument
            }
            code::INVOKE => self.invoke(fields)?,
            code::INDIRECT_BRANCH | code::CALL_BRANCH => return Err(self.decoder.detail.lacks_computed_goto()),
            _ => return Err(Error::unknown("an instruction", record.into())),
        })
    }

    fn terminator(&mut self, record: u32, fields: &mut Fields) -> Result<Opcode> {
        Ok(match (record, fields.0.len()) {
            (code::UNREACHABLE, _) => Opcode::Unreachable,
            (code::RETURN, 0) => Opcode::Return,
            (code::RETURN, _) => self.typed_value(fields).map(|_| Opcode::Return)?,
            (code::BRANCH, 1) => self.target(fields.next()?).map(|()| Opcode::Branch)?,
            (code::BRANCH, _) => {
                let targets = [fields.next()?, fields.next()?];
                self.value(fields, TypeId::BOOL)?;
                targets.into_iter().try_for_each(|target| self.target(target)).map(|()| Opcode::Branch)?
            }
            _ => {
                let ty = self.ty(fields)?;
                self.value(fields, ty)?;
                self.target(fields.next()?)?;
                while !fields.0.is_empty() {
                    self.push_number(fields.next()? as u32, ty);
                    self.target(fields.next()?)?;
                }
                Opcode::Switch
            }
        })
    }

    fn atomic(&mut self, record: u32, fields: &mut Fields, flags: &mut Flags) -> Result<Opcode> {
        if record == code::FENCE {
            return self.ordered(Access::plain(1), fields).map(Opcode::Fence);
        }
        self.typed_value(fields)?;
        let ty = self.typed_value(fields)?;
        let operation = if record == code::COMPARE_EXCHANGE {
            self.value(fields, ty).map(|()| None)
        } else {
            fields.next().map(Some)
        }?;
        *flags = fields.flag(Flags::VOLATILE)?;
        let ordered = self.ordered(Access::plain(1), fields)?;
        let mut failure = None;
        if operation.is_none() {
            failure = Some(fields.ordering()?);
            flags.set(Flags::WEAK, fields.optional() != 0);
        }
        flags.set(Flags::ELEMENTWISE, operation.unwrap_or(0) & ELEMENTWISE != 0);
        let access = Access { alignment_log2: self.aligned(fields.optional(), ty)?.alignment_log2, ..ordered };
        Ok(match (failure, operation.unwrap_or(0) & !ELEMENTWISE) {
            (Some(failure), _) => Opcode::CompareExchange { access, failure },
            (None, code) => Opcode::ReadModifyWrite(
                access,
                AtomicOp::from_code(code).ok_or_else(|| Error::unknown("an `atomicrmw`", code))?,
            ),
        })
    }
}
