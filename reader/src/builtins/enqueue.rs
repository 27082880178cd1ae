//! Device-side enqueue.

use spivot_common::Result;
use spivot_common::conventions::space;
use spivot_common::mangle::Type;
use spivot_common::registry::{BlockCall, Form, Kind, Match, Postfixes, block_position};
use spivot_common::spirv::Op;
use spivot_llvm::builder::MemoryAccess;
use spivot_llvm::ir::{Cast, Opcode, Value};

use super::Site;
use super::friendly::in_space;
use super::values::{is_null, to_generic};
use crate::function::Values;
use crate::module::TypeKind;

impl<'a> Site<'_, '_, 'a> {
    /// The operands are the global size, the local size and the offset. OpenCL C leaves out the last ones if they are
    /// 0.
    pub(super) fn range(&mut self) -> Result<Value> {
        let size = Kind::Int(self.reader.module.pointer_bits()).scalar();
        let dimensions = match self.reader.module.type_of(self.ids[0])?.kind {
            TypeKind::Array { count: count @ 2..=3, .. } => count as u32,
            _ => 1,
        };
        let mut sizes = self.values.clone();
        if self.in_opencl() {
            sizes.truncate(
                1 + sizes[1..].iter().rposition(|&size| !is_null(self.reader, size)).map_or(0, |last| last + 1),
            );
            let offset_first = usize::from(sizes.len() == 3);
            sizes.rotate_right(offset_first);
        }
        if dimensions > 1 {
            sizes = sizes.into_iter().map(|sizes| self.by_pointer(sizes)).collect::<Result<_>>()?;
        }
        let shapes = vec![
            if dimensions > 1 { Kind::Pointer(space::PRIVATE).scalar() } else { self.infos[0].shape };
            sizes.len()
        ];
        let found = Match::picked(self.reader.module.pointer_bits(), |row| {
            row.form == Form::NdRange(dimensions) && row.operands.len() == shapes.len()
        });
        self.call(&mut None, &sizes, |site| match found.filter(|_| site.in_opencl()) {
            Some(found) => site.opencl_callee(&found, &shapes, site.result),
            None => {
                let in_memory = |size: Type| size.qualified(in_space(site.reader, space::PRIVATE)).pointer();
                let parameter = size.mangled(false).map(|size| if dimensions > 1 { in_memory(size) } else { size });
                let postfixes = Postfixes { dimensions: Some(dimensions), ..Postfixes::default() };
                site.friendly_callee(postfixes, parameter.into_iter().cycle().take(3).collect())
            }
        })
    }

    pub(super) fn block_call(&mut self) -> Result<Value> {
        let (b, kernel) = (self.reader.builder, block_position(self.inst.op).unwrap_or(0));
        let call = match self.inst.op {
            Op::EnqueueKernel => {
                let events = !self.values[3..6].iter().all(|&value| is_null(self.reader, value));
                BlockCall::Enqueue { events, local_sizes: self.values.len() > kernel + 4 }
            }
            _ if kernel == 1 => BlockCall::RangeQuery,
            _ => BlockCall::Query,
        };
        let found = Match::picked(self.reader.module.pointer_bits(), |row| {
            row.instruction == self.instruction && row.form == Form::Block(call)
        });
        let Some(found) = found else { return self.planned() };

        let leading = if let BlockCall::Enqueue { events: false, .. } = call { 3 } else { kernel };
        let mut arguments = Values::from_slice(&self.values[..leading]);
        if let Some(range) = leading.min(3).checked_sub(1).filter(|&range| self.infos[range].shape.kind == Kind::Other)
        {
            arguments[range] = self.by_pointer(arguments[range])?;
        }
        let position = b.position();
        b.move_outside();
        let invoke = to_generic(self.reader, self.values[kernel]);
        b.move_to(position);
        arguments.extend([invoke?, to_generic(self.reader, self.values[kernel + 1])?]);
        if let BlockCall::Enqueue { local_sizes: true, .. } = call {
            arguments.extend([b.const_i32((self.values.len() - kernel - 4) as u32), self.local_sizes(kernel + 4)?]);
        }
        self.call(&mut None, &arguments, |site| site.opencl_callee(&found, &[], site.result))
    }

    /// An array of the operands from `first` on. Producers pass the addresses of its elements, or else their values.
    fn local_sizes(&mut self, first: usize) -> Result<Value> {
        let (b, size, sizes) =
            (self.reader.builder, self.reader.module.size_type(), Values::from_slice(&self.values[first..]));
        if let Kind::Pointer(_) = self.infos[first].shape.kind {
            let is_offset = |&&address: &&Value| {
                b.instruction(address)
                    .is_some_and(|it| matches!(it.opcode, Opcode::ElementPointer { .. } | Opcode::Cast(_)))
            };
            for &address in sizes[1..].iter().filter(is_offset) {
                b.drop_if_unused(address);
            }
            return Ok(sizes[0]);
        }
        let array = self.temporary(b.array_type(size, sizes.len() as u64)?)?;
        for (index, value) in (0..).zip(sizes) {
            let address = b.gep(size, array, &[b.const_i32(index)], true)?;
            b.store(self.reader.resize(value, size, Cast::ZExt)?, address, MemoryAccess::default())?;
        }
        Ok(array)
    }
}
