use spivot_common::llvm::inspect::ConstantKind as Source;
use spivot_common::{Error, Result, llvm};

use super::Lifter;
use crate::handle::Handle;
use crate::ir::{self, ConstantId, ConstantKind};

/// Bounds every recursion over a constant.
const MAX_CONSTANT_DEPTH: u32 = 300;

impl<'c> Lifter<'_, 'c> {
    pub(super) fn name_global(&mut self, global: llvm::Value<'c>, kind: ConstantKind) -> Result<()> {
        self.add_constant(global, global.describe_constant().ty, kind, 0).map(drop)
    }

    #[inline]
    pub fn constant(&mut self, value: llvm::Value<'c>) -> Result<ConstantId> {
        match self.constants.get(&value) {
            Some(&known) => Ok(known),
            None => self.nested_constant(value, 0),
        }
    }

    fn nested_constant(&mut self, value: llvm::Value<'c>, enclosing: u32) -> Result<ConstantId> {
        let known = self.constants.get(&value).copied();
        if enclosing + known.map_or(0, |known| self.constant_depths[known.index()]) > MAX_CONSTANT_DEPTH {
            let message = format!("a constant is nested deeper than the limit of {MAX_CONSTANT_DEPTH} levels");
            return Err(Error::limit(message));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let mut depth = 0;
        let mut child = |lifter: &mut Self, value| {
            let child = lifter.nested_constant(value, enclosing + 1)?;
            depth = depth.max(lifter.constant_depths[child.index()] + 1);
            Ok(child)
        };
        let record = value.describe_constant();
        let kind = match record.kind {
            Source::Bits => {
                value.constant_bits(&mut self.words);
                ConstantKind::Bits(self.words.as_slice().into())
            }
            Source::Null => ConstantKind::Null,
            Source::Undefined => ConstantKind::Undefined,
            Source::Aggregate => {
                ConstantKind::Aggregate(value.aggregate_elements().map(|one| child(self, one)).collect::<Result<_>>()?)
            }
            Source::Data => ConstantKind::Data(record.data.get().into()),
            Source::Alias => {
                let target = child(self, value.aliasee())?;
                self.constants.insert(value, target);
                return Ok(target);
            }
            Source::Expression => {
                let mut operands = Vec::new();
                let operation = value.describe_operation(&mut operands);
                for &operand in &operands {
                    child(self, operand)?;
                }
                ConstantKind::Expression(Box::new(self.operation(&operation, &operands)?))
            }
            Source::Asm => ConstantKind::Asm(Box::new(ir::Asm {
                signature: self.ty(record.signature.unwrap_or(record.ty))?,
                text: record.data.get().into(),
                constraints: record.constraints.get().into(),
                side_effects: record.side_effects,
            })),
            Source::Metadata => ConstantKind::Metadata(self.metadata_node(Some(value.wrapped_metadata()))),
            Source::Other => {
                // It may be an intrinsic that LLVM has declared while it upgraded a function.
                self.needs_whole_module()?;
                ConstantKind::Unsupported
            }
        };
        self.add_constant(value, record.ty, kind, depth)
    }

    fn add_constant(
        &mut self,
        value: llvm::Value<'c>,
        ty: llvm::Type<'c>,
        kind: ConstantKind,
        depth: u32,
    ) -> Result<ConstantId> {
        let ty = self.ty(ty)?;
        let id = self.module.constants.push(ir::Constant { ty, kind });
        self.constant_depths.push(depth);
        self.constants.insert(value, id);
        Ok(id)
    }
}
