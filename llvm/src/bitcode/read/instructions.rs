//! The record of each instruction.
//!
//! Each of the commonest instructions has a function of its own, into which [`BodyDecoder::add`] is inlined. What is
//! left of the type rules there is only the rule of that instruction.

use super::super::codes::{
    ALLOCA_HAS_TYPE, ALLOCA_IS_SPECIAL, CALL_HAS_FAST_MATH, CALL_HAS_TYPE, ELEMENTWISE, TAIL_BITS, instruction as code,
};
use super::body::BodyDecoder;
use super::fields::{Fields, Gathered, Typed};
use super::missing;
use super::opcodes::{binary_opcode, cast_opcode, compare_opcode};
use crate::bitstream::{Record, unrotate_sign};
use crate::ir::{Access, AtomicOp, AttributesId, Convention, Flags, Opcode, TypeId, TypeKind, Value};
use crate::loading::operations::excuse;
use crate::rules::{ResultType, Rules};
use crate::{Error, Result};

/// What a record says besides its operands.
#[derive(Clone, Copy)]
struct Head {
    opcode: Opcode,
    /// The result's type, where the operands do not tell it.
    stated: TypeId,
    flags: Flags,
}

impl Head {
    #[inline(always)]
    fn new(opcode: Opcode, flags: Flags) -> Self {
        Self { opcode, stated: TypeId::VOID, flags }
    }

    fn plain(opcode: Opcode) -> Self {
        Self::new(opcode, Flags::empty())
    }
}

impl BodyDecoder<'_, '_, '_> {
    /// Decodes an instruction and appends it, or else what a record adds to one. Gives false if the module lacks the
    /// type of a result.
    #[inline(always)]
    pub(super) fn record(&mut self, record: &Record, operands: &mut Gathered) -> Result<bool> {
        let fields = Fields(&record.fields);
        match record.code {
            code::LOAD => self.load::<false>(fields),
            code::STORE => self.store::<false>(fields),
            code::GEP => self.element_pointer(fields, operands),
            code::BINARY => self.binary(fields),
            code::CAST => self.cast(fields),
            code::COMPARE => self.compare(fields),
            code::EXTRACT_ELEMENT => self.extract_element(fields),
            code::INSERT_ELEMENT | code::SHUFFLE | code::SELECT => self.ternary(record.code, fields),
            code::ATOMIC_LOAD => self.atomic_load(fields),
            code::ATOMIC_STORE => self.store::<true>(fields),
            code::RESUME | code::LANDING_PAD..=code::CATCH_SWITCH => self.unwinding(record.code, fields).map(|()| true),
            code::LOCATION | code::SAME_LOCATION => self.locate(record).map(|()| true),
            code::DEBUG_VALUE..=code::DEBUG_DECLARE_VALUE => self.debug_record(record).map(|()| true),
            code::OPERAND_BUNDLE if self.decoder.detail.is_everything() => self.bundle(record).map(|()| true),
            code::OPERAND_BUNDLE | code::BLOCK_ADDRESS_USERS => Ok(true),
            code => self.rarer(code, fields, operands),
        }
    }

    /// Checks an instruction with a fixed number of operands, and appends it. `rest` is what its record has left.
    #[inline(always)]
    fn add<const N: usize>(&mut self, head: Head, operands: [Typed; N], rest: Fields) -> Result<bool> {
        // The rules get a list of their own, so that the operands reach the instruction from registers.
        let values = || operands.map(|(value, _)| value);
        let Some(ty) = self.result_of(head, &values(), &operands.map(|(_, ty)| ty), rest)? else { return Ok(false) };
        self.append(head.opcode, ty, head.flags, &values());
        Ok(true)
    }

    /// Checks an instruction, and gives its result's type if the module has it.
    #[inline(always)]
    fn result_of(&mut self, head: Head, operands: &[Value], given: &[TypeId], rest: Fields) -> Result<Option<TypeId>> {
        let (Head { opcode, stated, .. }, types) = (head, &**self.types);
        if !rest.0.is_empty() {
            return Err(too_long(opcode));
        }
        let rules = Rules { types, constants: &self.decoder.module.constants, returned: self.function.result };
        let result = match rules.check(opcode, stated, operands, given) {
            Ok(result) => result,
            Err(rule) => excuse(types, opcode, stated, given, rule, self.decoder.types.has_bytes)?,
        };
        Ok(result.find(types).or_else(|| self.new_type(result)))
    }

    /// Works like [`Self::add`] for any number of operands.
    #[inline(always)]
    fn add_gathered(&mut self, head: Head, operands: &Gathered, rest: Fields) -> Result<bool> {
        let Some(ty) = self.result_of(head, &operands.values, &operands.types, rest)? else { return Ok(false) };
        self.append(head.opcode, ty, head.flags, &operands.values);
        Ok(true)
    }

    #[cold]
    fn new_type(&mut self, result: ResultType) -> Option<TypeId> {
        self.may_add_types.then(|| result.intern(self.types.to_mut()))
    }

    /// Reads what the records of loads and stores end with.
    #[inline(always)]
    fn access(&self, fields: &mut Fields, ty: TypeId, is_atomic: bool) -> Result<(Access, Flags)> {
        let (access, flags) = (self.aligned(fields.next()?, ty)?, fields.flag(Flags::VOLATILE)?);
        Ok((if is_atomic { self.ordered(access, fields)? } else { access }, flags))
    }

    #[inline(always)]
    fn load<const IS_ATOMIC: bool>(&mut self, mut fields: Fields) -> Result<bool> {
        let (pointer, stated) = (self.typed_value(&mut fields)?, self.ty(&mut fields)?);
        let (access, flags) = self.access(&mut fields, stated, IS_ATOMIC)?;
        self.add(Head { opcode: Opcode::Load(access), stated, flags }, [pointer], fields)
    }

    #[inline(never)]
    fn atomic_load(&mut self, fields: Fields) -> Result<bool> {
        self.load::<true>(fields)
    }

    #[inline(never)]
    fn store<const IS_ATOMIC: bool>(&mut self, mut fields: Fields) -> Result<bool> {
        let (pointer, value) = (self.typed_value(&mut fields)?, self.typed_value(&mut fields)?);
        let (access, flags) = self.access(&mut fields, value.1, IS_ATOMIC)?;
        self.add(Head::new(Opcode::Store(access), flags), [value, pointer], fields)
    }

    #[inline(never)]
    fn binary(&mut self, mut fields: Fields) -> Result<bool> {
        let left = self.typed_value(&mut fields)?;
        let right = self.value(&mut fields, left.1)?;
        let opcode = binary_opcode(self.types, fields.next()?, left.1)?;
        self.add(Head::new(opcode, fields.flags(opcode)), [left, right], fields)
    }

    #[inline(never)]
    fn cast(&mut self, mut fields: Fields) -> Result<bool> {
        let ((value, from), stated) = (self.typed_value(&mut fields)?, self.ty(&mut fields)?);
        let (opcode, mark) = cast_opcode(self.types, fields.next()?, from, stated)?;
        self.add(Head { opcode, stated, flags: mark | fields.flags(opcode) }, [(value, from)], fields)
    }

    #[inline(never)]
    fn compare(&mut self, mut fields: Fields) -> Result<bool> {
        let left = self.typed_value(&mut fields)?;
        let right = self.value(&mut fields, left.1)?;
        let opcode = compare_opcode(fields.next()?)?;
        self.add(Head::new(opcode, fields.flags(opcode)), [left, right], fields)
    }

    #[inline(never)]
    fn extract_element(&mut self, mut fields: Fields) -> Result<bool> {
        let operands = [self.typed_value(&mut fields)?, self.typed_value(&mut fields)?];
        self.add(Head::plain(Opcode::ExtractElement), operands, fields)
    }

    /// Decodes a record whose second operand takes its type from the first.
    #[inline(never)]
    fn ternary(&mut self, record: u32, mut fields: Fields) -> Result<bool> {
        let first = self.typed_value(&mut fields)?;
        let ty = if record == code::INSERT_ELEMENT { self.types.scalar(first.1) } else { first.1 };
        let (second, third) = (self.value(&mut fields, ty)?, self.typed_value(&mut fields)?);
        let (head, operands) = match record {
            code::SELECT => (Head::new(Opcode::Select, fields.fast_math()), [third, first, second]),
            code::SHUFFLE => (Head::plain(Opcode::Shuffle), [first, second, third]),
            _ => (Head::plain(Opcode::InsertElement), [first, second, third]),
        };
        self.add(head, operands, fields)
    }

    #[inline(never)]
    fn element_pointer(&mut self, mut fields: Fields, operands: &mut Gathered) -> Result<bool> {
        let (bits, opcode) = (fields.next()?, Opcode::ElementPointer { source: self.ty(&mut fields)? });
        let (head, base) = (Head::new(opcode, Flags::from_bitcode(opcode, bits)), self.typed_value(&mut fields)?);
        // Most have one index, and so need no list.
        if fields.0.len() == 1 {
            let index = self.typed_value(&mut fields)?;
            return self.add(head, [base, index], fields);
        }
        operands.clear();
        operands.push(base);
        while !fields.0.is_empty() {
            operands.push(self.typed_value(&mut fields)?);
        }
        self.add_gathered(head, operands, fields)
    }

    #[inline(never)]
    fn rarer(&mut self, record: u32, mut fields: Fields, operands: &mut Gathered) -> Result<bool> {
        operands.clear();
        let head = match record {
            code::CALL => self.call(&mut fields, operands),
            code::INVOKE => self.invoke(&mut fields, operands),
            code::ALLOCA => self.alloca(&mut fields, operands),
            code::RETURN | code::UNREACHABLE | code::BRANCH | code::SWITCH => {
                self.terminator(record, &mut fields, operands).map(Head::plain)
            }
            code::FENCE | code::COMPARE_EXCHANGE | code::READ_MODIFY_WRITE => {
                self.atomic(record, &mut fields, operands)
            }
            _ => self.computation(record, &mut fields, operands),
        }?;
        let is_added = self.add_gathered(head, operands, fields)?;
        if is_added && matches!(head.opcode, Opcode::Call { .. }) {
            self.complete_call();
        }
        Ok(is_added)
    }

    /// Reads an operand that brings its type, adds it to the list and gives the type.
    fn gather_typed(&mut self, fields: &mut Fields, operands: &mut Gathered) -> Result<TypeId> {
        Ok(operands.push(self.typed_value(fields)?))
    }

    /// Reads an operand of this type, and adds it to the list.
    fn gather(&mut self, fields: &mut Fields, ty: TypeId, operands: &mut Gathered) -> Result<()> {
        operands.push(self.value(fields, ty)?);
        Ok(())
    }

    fn call(&mut self, fields: &mut Fields, operands: &mut Gathered) -> Result<Head> {
        let (attributes, bits) = (self.decoder.attribute_list(fields.next()?)?, fields.next()?);
        let mut flags = if bits & CALL_HAS_FAST_MATH != 0 { fields.fast_math() } else { Flags::empty() };
        if let Some(&(tail, _)) = TAIL_BITS.iter().find(|row| bits & row.1 == row.1) {
            flags |= tail;
        }
        let opcode = self.callee_and_arguments(fields, operands, attributes, bits >> 1, bits & CALL_HAS_TYPE != 0)?;
        Ok(Head::new(opcode, flags))
    }

    fn invoke(&mut self, fields: &mut Fields, operands: &mut Gathered) -> Result<Head> {
        const HAS_TYPE: u64 = 1 << 13;
        self.decoder.detail.omit_exceptions()?;
        let (attributes, bits) = (self.decoder.attribute_list(fields.next()?)?, fields.next()?);
        let (normal, _) = (self.block(fields.next()?)?, fields.next()?);
        (self.continuation, self.unwinds) = (Some(normal), true);
        self.callee_and_arguments(fields, operands, attributes, bits, bits & HAS_TYPE != 0).map(Head::plain)
    }

    /// Appends what stands for an instruction that only an exception reaches, until its block is removed.
    #[cold]
    fn unwinding(&mut self, record: u32, mut fields: Fields) -> Result<()> {
        self.decoder.detail.omit_exceptions()?;
        self.unwinds = true;
        let token = || self.types.find(&TypeKind::Token).ok_or_else(|| missing("a token"));
        let (opcode, ty) = match record {
            code::LANDING_PAD => (Opcode::Phi, self.ty(&mut fields)?),
            code::CATCH_PAD | code::CLEANUP_PAD => (Opcode::Phi, token()?),
            code::CATCH_SWITCH => (Opcode::Unreachable, token()?),
            _ => (Opcode::Unreachable, TypeId::VOID),
        };
        self.append(opcode, ty, Flags::empty(), &[]);
        Ok(())
    }

    /// Decodes an operand bundle of the call that follows.
    fn bundle(&mut self, record: &Record) -> Result<()> {
        const IS_METADATA: u64 = 0x8000_0000;
        let (fields, mut operands) = (&mut Fields(&record.fields), Gathered::default());
        let tag = self.decoder.bundle_tags.get(fields.next()? as usize).ok_or_else(|| missing("a bundle's tag"))?;
        while let Some(&next) = fields.0.first() {
            if next == IS_METADATA {
                return Err(self.decoder.detail.lacks("metadata in an operand bundle"));
            }
            self.gather_typed(fields, &mut operands)?;
        }
        self.bundles.push((tag.clone(), operands.values));
        Ok(())
    }

    fn callee_and_arguments(
        &mut self,
        fields: &mut Fields,
        operands: &mut Gathered,
        attributes: AttributesId,
        convention: u64,
        has_type: bool,
    ) -> Result<Opcode> {
        let signature = self.ty(fields)?;
        let declared = self.decoder.module.types.signature(signature).filter(|_| has_type);
        let (_, parameters, _) = declared.ok_or_else(|| Error::malformed("a call has no function type"))?;
        self.gather_typed(fields, operands)?;
        for &ty in parameters {
            operands.push(match ty {
                TypeId::METADATA => (Value::Metadata(self.metadata.node(self.relative(fields.next()?).into())?), ty),
                _ => self.value(fields, ty)?,
            });
        }
        while !fields.0.is_empty() {
            self.gather_typed(fields, operands)?;
        }
        Ok(Opcode::Call { signature, attributes, convention: Convention(convention as u16 & Convention::LAST.0) })
    }

    fn alloca(&mut self, fields: &mut Fields, operands: &mut Gathered) -> Result<Head> {
        let (content, count_type) = (self.ty(fields)?, self.ty(fields)?);
        operands.push(self.numbered(fields.next()? as u32, count_type));
        let bits = fields.next()?;
        if bits & ALLOCA_HAS_TYPE == 0 {
            return Err(Error::malformed("an `alloca` does not state its type"));
        }
        if bits & ALLOCA_IS_SPECIAL != 0 {
            self.decoder.detail.omit("an `alloca` with `inalloca` or `swifterror`")?;
        }
        let space = fields.0.split_off_first().map_or(self.types.layout().alloca_space, |&space| space as u32);
        let stated = self.types.find(&TypeKind::Pointer(space)).ok_or_else(|| missing("an address space"))?;
        let alignment_log2 = self.aligned(bits & 31 | (bits >> 8 & 7) << 5, content)?.alignment_log2;
        Ok(Head { stated, ..Head::plain(Opcode::Alloca { content, alignment_log2 }) })
    }

    fn computation(&mut self, record: u32, fields: &mut Fields, operands: &mut Gathered) -> Result<Head> {
        Ok(match record {
            code::PHI => {
                let stated = self.ty(fields)?;
                while fields.0.len() >= 2 {
                    operands.push(self.numbered(self.relative(unrotate_sign(fields.next()?)), stated));
                    operands.push(self.target(fields.next()?)?);
                }
                Head { opcode: Opcode::Phi, stated, flags: fields.fast_math() }
            }
            code::EXTRACT_VALUE | code::INSERT_VALUE => {
                self.gather_typed(fields, operands)?;
                if record == code::INSERT_VALUE {
                    self.gather_typed(fields, operands)?;
                }
                for &index in std::mem::take(&mut fields.0) {
                    operands.push((Value::Index(index.try_into().unwrap_or(u32::MAX)), TypeId::VOID));
                }
                Head::plain(if record == code::INSERT_VALUE { Opcode::InsertValue } else { Opcode::ExtractValue })
            }
            code::UNARY => {
                self.gather_typed(fields, operands)?;
                if let operation @ 1.. = fields.next()? {
                    return Err(Error::unknown("an operation", operation));
                }
                Head::new(Opcode::FloatNegate, fields.fast_math())
            }
            code::FREEZE => self.gather_typed(fields, operands).map(|_| Head::plain(Opcode::Freeze))?,
            code::VA_ARG => {
                let list = self.ty(fields)?;
                self.gather(fields, list, operands)?;
                Head { stated: self.ty(fields)?, ..Head::plain(Opcode::VariadicArgument) }
            }
            code::INDIRECT_BRANCH | code::CALL_BRANCH => return Err(self.decoder.detail.lacks_computed_goto()),
            _ => return Err(Error::unknown("an instruction", record.into())),
        })
    }

    fn terminator(&mut self, record: u32, fields: &mut Fields, operands: &mut Gathered) -> Result<Opcode> {
        Ok(match (record, fields.0.len()) {
            (code::UNREACHABLE, _) => Opcode::Unreachable,
            (code::RETURN, 0) => Opcode::Return,
            (code::RETURN, _) => self.gather_typed(fields, operands).map(|_| Opcode::Return)?,
            (code::BRANCH, 1) => {
                operands.push(self.target(fields.next()?)?);
                Opcode::Branch
            }
            (code::BRANCH, _) => {
                let targets = [fields.next()?, fields.next()?];
                self.gather(fields, TypeId::BOOL, operands)?;
                for target in targets {
                    operands.push(self.target(target)?);
                }
                Opcode::Branch
            }
            _ => {
                let ty = self.ty(fields)?;
                self.gather(fields, ty, operands)?;
                operands.push(self.target(fields.next()?)?);
                while !fields.0.is_empty() {
                    operands.push(self.numbered(fields.next()? as u32, ty));
                    operands.push(self.target(fields.next()?)?);
                }
                Opcode::Switch
            }
        })
    }

    fn atomic(&mut self, record: u32, fields: &mut Fields, operands: &mut Gathered) -> Result<Head> {
        if record == code::FENCE {
            return Ok(Head::plain(Opcode::Fence(self.ordered(Access::plain(1), fields)?)));
        }
        self.gather_typed(fields, operands)?;
        let ty = self.gather_typed(fields, operands)?;
        let operation = if record == code::COMPARE_EXCHANGE {
            self.gather(fields, ty, operands).map(|()| None)
        } else {
            fields.next().map(Some)
        }?;
        let mut flags = fields.flag(Flags::VOLATILE)?;
        let ordered = self.ordered(Access::plain(1), fields)?;
        let mut failure = None;
        if operation.is_none() {
            failure = Some(fields.ordering()?);
            flags.set(Flags::WEAK, fields.optional() != 0);
        }
        flags.set(Flags::ELEMENTWISE, operation.unwrap_or(0) & ELEMENTWISE != 0);
        let access = Access { alignment_log2: self.aligned(fields.optional(), ty)?.alignment_log2, ..ordered };
        let opcode = match (failure, operation.unwrap_or(0) & !ELEMENTWISE) {
            (Some(failure), _) => Opcode::CompareExchange { access, failure },
            (None, code) => Opcode::ReadModifyWrite(
                access,
                AtomicOp::from_code(code).ok_or_else(|| Error::unknown("an `atomicrmw`", code))?,
            ),
        };
        Ok(Head::new(opcode, flags))
    }
}

#[cold]
fn too_long(opcode: Opcode) -> Error {
    Error::malformed(format!("`{}` has more fields than it should", opcode.keyword()))
}
