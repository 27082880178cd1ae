//! Device-side enqueue.
//!
//! Drivers take an `ndrange_t` and the sizes of local memory by pointer, as clang passes them and every other producer
//! writes them, although the specification speaks of values.

use spivot_common::Result;
use spivot_common::registry::{BlockCall, Instruction, block_position};
use spivot_common::spirv::{Op, StorageClass};

use super::Site;
use super::values::to_generic;
use crate::code::{Id, Ids, Ty, Type};

impl Site<'_, '_, '_> {
    /// The parameters are the global size; that and the local size; or the offset and both sizes.
    pub(super) fn opencl_range(&mut self, dimensions: u32) -> Result<Id> {
        let size = self.lowerer.builder.size_type;
        let ty = if dimensions == 1 { size } else { self.builder().code.types.array(size, dimensions.into()) };
        let given = self.arguments.clone().into_iter();
        let mut sizes: Ids =
            given.map(|given| if dimensions == 1 { self.adapt(given, ty) } else { self.load(given, ty) }).collect();
        if sizes.len() == 3 {
            sizes.rotate_left(1);
        }
        sizes.resize(3, self.builder().null(ty));
        self.arguments = sizes;
        self.friendly_range(None)
    }

    pub(super) fn friendly_range(&mut self, dimensions: Option<u32>) -> Result<Id> {
        let (size, given) = (self.lowerer.builder.size_type, self.arguments.clone());
        let array = self.builder().code.types.array(size, dimensions.unwrap_or(1).into());
        let is_pointer =
            |site: &Self, sizes: Id| site.lowerer.builder.code.types.storage(site.lowerer.builder.ty(sizes)).is_some();
        self.arguments = given
            .into_iter()
            .map(|sizes| if is_pointer(self, sizes) { self.load(sizes, array) } else { sizes })
            .collect();
        let builder = &self.lowerer.builder;
        let is_size = |ty| builder.code.types.is_int(builder.code.types.member(ty, 0));
        match self.arguments[..] {
            [global, local, offset]
                if [local, offset].iter().all(|&other| builder.ty(other) == builder.ty(global))
                    && matches!(builder.code.types[builder.ty(global)], Type::Int(_) | Type::Array(_, 2 | 3))
                    && is_size(builder.ty(global))
                    && matches!(builder.code.types[self.result], Type::Struct { .. }) =>
            {
                self.core(Op::BuildNDRange, self.result, &[global, local, offset])
            }
            _ => Err(self.expected("an `ndrange_t`, from three `size_t`s or arrays of them")),
        }
    }

    pub(super) fn opencl_block_call(&mut self, instruction: Instruction, call: BlockCall) -> Result<Id> {
        let given = self.arguments.clone();
        let kernel = match call {
            BlockCall::Query => 0,
            BlockCall::RangeQuery => 1,
            BlockCall::Enqueue { events: false, .. } => 3,
            BlockCall::Enqueue { events: true, .. } => 6,
        };
        let mut operands = Ids::from_slice(&given[..kernel]);
        if let BlockCall::Enqueue { events: false, .. } = call {
            let builder = self.builder();
            let generic = builder.code.types.pointer(StorageClass::Generic);
            operands.extend([builder.u32(0), builder.null(generic), builder.null(generic)]);
        }
        operands.extend([given[kernel], given[kernel + 1]]);
        let layout = self.block_layout(kernel + 1);
        operands.extend(layout);
        if let &[count, sizes] = &given[kernel + 2..] {
            let count = self.builder().code.known_bits(count).filter(|&count| (1..256).contains(&count));
            let count = count.ok_or_else(|| self.refused("the number of local sizes must be a small constant"))?;
            let size = self.lowerer.builder.size_type;
            operands.push(sizes);
            for index in 1..count {
                let index = self.builder().constant(size, index);
                operands.push(self.offset(sizes, size, index));
            }
        }
        self.arguments = operands;
        let Instruction::Core(op) = instruction else { return Err(self.impossible()) };
        self.friendly_block_call(op)
    }

    /// The size and alignment of a block's literal, which begins with those two numbers.
    fn block_layout(&mut self, literal: usize) -> [Id; 2] {
        if let Some(layout) = self.layout_behind(literal) {
            return layout.map(|number| self.builder().constant(Ty::U32, number));
        }
        [0, 1].map(|field| {
            let field = self.builder().u32(field);
            let address = self.offset(self.arguments[literal], Ty::U32, field);
            self.load(address, Ty::U32)
        })
    }

    pub(super) fn friendly_block_call(&mut self, op: Op) -> Result<Id> {
        let (mut operands, size) = (self.arguments.clone(), self.lowerer.builder.size_type);
        let builder = &mut self.lowerer.builder;
        let kernel = block_position(op)
            .filter(|&kernel| operands.len() >= kernel + 4 && builder.code[operands[kernel]].op == Op::Function);
        let is_pointer = |index: usize| builder.code.types.storage(builder.ty(operands[index])).is_some();
        let has_events = op != Op::EnqueueKernel || kernel.is_some() && is_pointer(4) && is_pointer(5);
        let Some(kernel) = kernel.filter(|&kernel| is_pointer(kernel + 1) && has_events) else {
            return Err(
                self.refused("it takes a block as a kernel, named directly, and a pointer to the block's literal")
            );
        };
        let mut point = |index: usize, pointee| {
            let generic = to_generic(builder, operands[index]);
            let pointee = if pointee == Op::TypeInt { Ty::U8 } else { builder.code.types.other(pointee, &[]) };
            operands[index] = builder.pointer_to(generic, pointee);
        };
        point(kernel + 1, Op::TypeInt);
        if op == Op::EnqueueKernel {
            point(4, Op::TypeDeviceEvent);
            point(5, Op::TypeDeviceEvent);
        }
        for local_size in &mut operands[kernel + 4..] {
            if builder.code.types.storage(builder.ty(*local_size)).is_some() {
                *local_size = builder.pointer_to(*local_size, size);
            }
        }
        let value = self.core(op, Ty::U32, &operands)?;
        Ok(self.adapt(value, self.result))
    }
}
