//! The values, types and blocks that the fields of an instruction's record name.

use super::body::{BodyDecoder, FORWARD};
use super::fields::{Fields, Typed};
use super::{alignment_log2, missing};
use crate::Result;
use crate::ir::{Access, BlockId, InstId, TypeId, Value};

impl BodyDecoder<'_, '_, '_> {
    /// Turns an operand's distance from the next result into the number of its value.
    #[inline(always)]
    pub(super) fn relative(&self, distance: u64) -> u32 {
        ((self.first_local + self.locals.len()) as u32).wrapping_sub(distance as u32)
    }

    #[inline(always)]
    pub(super) fn known(&self, number: u64) -> Option<Typed> {
        match number.checked_sub(self.first_local as u64) {
            Some(local) => self.locals.get(local as usize).copied(),
            None => self.module_value(number),
        }
    }

    fn module_value(&self, number: u64) -> Option<Typed> {
        self.decoder.values.constant(number).map(|it| (Value::Constant(it), self.decoder.module.constants[it].ty))
    }

    #[cold]
    pub(super) fn later(&mut self, number: u32, ty: Option<TypeId>) -> Value {
        self.forward.push((number, ty));
        Value::Instruction(InstId(number | FORWARD))
    }

    /// Gives the operand with this number, which must have this type.
    #[inline(always)]
    pub(super) fn numbered(&mut self, number: u32, ty: TypeId) -> Typed {
        match self.known(number.into()) {
            Some(known) => known,
            None => (self.later(number, Some(ty)), ty),
        }
    }

    #[inline(always)]
    pub(super) fn value(&mut self, fields: &mut Fields, ty: TypeId) -> Result<Typed> {
        Ok(self.numbered(self.relative(fields.next()?), ty))
    }

    /// Reads an operand whose type follows it if it comes later.
    #[inline(always)]
    pub(super) fn typed_value(&mut self, fields: &mut Fields) -> Result<Typed> {
        let number = self.relative(fields.next()?);
        if let Some(known) = self.known(number.into()) {
            return Ok(known);
        }
        let ty = self.ty(fields)?;
        Ok((self.later(number, Some(ty)), ty))
    }

    #[inline(always)]
    pub(super) fn ty(&self, fields: &mut Fields) -> Result<TypeId> {
        self.decoder.types.get(fields.next()?)
    }

    pub(super) fn block(&self, number: u64) -> Result<BlockId> {
        u32::try_from(number).ok().filter(|_| number < self.block_count).map(BlockId).ok_or_else(|| missing("a block"))
    }

    pub(super) fn target(&self, number: u64) -> Result<Typed> {
        Ok((Value::Block(self.block(number)?), TypeId::LABEL))
    }

    /// An access that states no alignment has that of its type.
    #[inline(always)]
    pub(super) fn aligned(&self, field: u64, ty: TypeId) -> Result<Access> {
        Ok(match alignment_log2(field)? {
            Some(alignment_log2) => Access { alignment_log2, ..Access::plain(1) },
            None => Access::plain(self.types[ty].alignment.max(1)),
        })
    }

    /// Reads an ordering and a scope.
    #[inline(always)]
    pub(super) fn ordered(&self, access: Access, fields: &mut Fields) -> Result<Access> {
        let (ordering, scope) = (fields.ordering()?, fields.next()?);
        let scope =
            u8::try_from(scope).ok().filter(|&scope| usize::from(scope) < self.decoder.module.sync_scopes.len());
        Ok(Access { ordering, scope: scope.ok_or_else(|| missing("a scope"))?, ..access })
    }
}
