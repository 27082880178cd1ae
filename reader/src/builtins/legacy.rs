//! What OpenCL C 1.2 has no function for, said with those that it has.
//!
//! Its atomics are relaxed, so an order becomes a fence before or after the call. Its fences and barriers reach no
//! further than the work-group. What is lost by that gets a warning.

use spivot_common::Result;
use spivot_common::conventions::{CallNote, space};
use spivot_common::registry::recode::FENCE_FLAGS;
use spivot_common::registry::semantics::{ACQUIRE, ALL_MEMORY, ORDERS, RELEASE};
use spivot_common::registry::{Instruction, Kind, Match, OperandInfo, Shape, Signature, Usage};
use spivot_common::spirv::{ClOp, InstructionClass, Op, Scope};
use spivot_llvm::ir::{Cast, ConstantKind, IntPredicate, Opcode, TypeId, Value};

use super::Site;
use super::values::{recoded, type_of};
use crate::function::Values;
use crate::module::declare;

const WORKGROUP: u32 = Scope::Workgroup.0;

impl Site<'_, '_, '_> {
    /// `None` leaves the instruction to the registry.
    pub(super) fn legacy(&mut self) -> Result<Option<Value>> {
        use InstructionClass::{Atomic, DeviceSideEnqueue, Group, Pipe};
        let (op, b) = (self.inst.op, self.reader.builder);
        let is_of_work_group = self.infos.first().is_some_and(|scope| scope.constant == Some(WORKGROUP));
        let (value, is_later) = match op {
            _ if self.instruction == Instruction::Std(ClOp::ctz) && self.values.len() == 1 => {
                let (ty, arguments) = (self.result_type()?, [self.values[0], b.const_bool(false)]);
                (Some(self.reader.module.call_intrinsic("llvm.cttz", ty, &arguments)?), false)
            }
            Op::ControlBarrier if is_of_work_group => (self.legacy_barrier(1)?, true),
            Op::MemoryBarrier => (self.legacy_barrier(0)?, true),
            _ if op.is_of(Atomic) => (self.legacy_atomic()?, true),
            Op::GroupAsyncCopy | Op::GroupWaitEvents => (None, false),
            Op::GenericCastToPtrExplicit | Op::GenericPtrMemSemantics => (None, true),
            _ => (None, op.is_of(Pipe) || op.is_of(DeviceSideEnqueue) || (op.is_of(Group) && is_of_work_group)),
        };
        if is_later && value.is_none() {
            self.reader.module.warn_of_version(
                &self.inst,
                format!("OpenCL C 1.2 has no function for this {op:?}, so a later one is called"),
            );
        }
        Ok(value)
    }

    /// `scope` is the position of the memory scope, which the semantics follow.
    fn legacy_barrier(&mut self, scope: usize) -> Result<Option<Value>> {
        let reach = self.infos[scope].constant;
        if reach.is_none_or(|reach| reach < WORKGROUP) {
            self.weaken("a barrier or a fence orders memory only within the work-group");
        }
        if reach.is_some() {
            return self.planned().map(Some);
        }
        let mut infos = self.infos.clone();
        infos[scope].constant = Some(WORKGROUP);
        let flags = recoded(self.reader, self.values[scope + 1], FENCE_FLAGS.to_opencl)?;
        let found = self.legacy_overload(self.inst.op, Shape::VOID, &infos);
        found.map(|found| self.call_legacy(&found, &[flags], &[Shape::INT], CallNote::default())).transpose()
    }

    fn legacy_atomic(&mut self) -> Result<Option<Value>> {
        let (b, op) = (self.reader.builder, self.inst.op);
        let Some((pointer, space)) = self.shared_memory() else { return Ok(None) };
        let is_compare = op == Op::AtomicCompareExchange;
        let (settings, given) = (1..3 + usize::from(is_compare), &self.values[3 + usize::from(is_compare)..]);
        let (stand_in, shape, mut operands) = match op {
            Op::AtomicLoad => (Op::AtomicIAdd, self.result, Values::new()),
            Op::AtomicStore => (Op::AtomicExchange, self.infos[3].shape, given.into()),
            Op::AtomicFlagTestAndSet => (Op::AtomicExchange, Shape::INT, Values::from_slice(&[b.const_i32(1)])),
            Op::AtomicFlagClear => (Op::AtomicExchange, Shape::INT, Values::from_slice(&[b.const_i32(0)])),
            _ => (op, self.result, given.iter().rev().copied().collect()),
        };
        let as_bits = match (stand_in, shape.kind) {
            (Op::AtomicExchange, Kind::Float(32)) => shape,
            (Op::AtomicIAdd | Op::AtomicExchange, Kind::Float(bits)) => Kind::Int(bits).vector(shape.lanes),
            _ => shape,
        };

        let count = operands.len() + usize::from(op == Op::AtomicLoad);
        let address = OperandInfo { pointee: Some(as_bits), ..OperandInfo::of(Kind::Pointer(space).scalar()) };
        let relaxed = OperandInfo { constant: Some(0), ..OperandInfo::of(Shape::INT) };
        let infos = [vec![address], vec![relaxed; settings.len()], vec![OperandInfo::of(as_bits); count]].concat();
        let Some(found) = self.legacy_overload(stand_in, as_bits, &infos) else { return Ok(None) };
        let ty = type_of(self.reader, as_bits)?;
        operands.resize(count, b.const_null(ty)?);
        for operand in operands.iter_mut().filter(|operand| b.type_of(**operand) != ty) {
            *operand = b.cast(Cast::BitCast, *operand, ty)?;
        }
        operands.insert(0, pointer);

        // A value that is known only at run time counts as the strongest.
        let constants: Vec<_> = self.infos[settings].iter().map(|info| info.constant).collect();
        let orders = constants[1..].iter().fold(0, |all, bits| all | bits.unwrap_or(ORDERS) & ORDERS);
        match constants[0].unwrap_or(Scope::CrossDevice.0) {
            reach if reach < WORKGROUP && orders != 0 => {
                self.weaken("an atomic orders memory only within the work-group")
            }
            reach if reach == Scope::CrossDevice.0 => self.weaken("an atomic is atomic only within the device"),
            _ => {}
        }
        let exact = constants.into_iter().collect::<Option<Vec<_>>>();
        let fence = CallNote { fence: exact.is_some(), ..CallNote::default() };
        let constants = exact.filter(|it| it[0] != Scope::Device.0 || it[1..].iter().any(|&bits| bits != 0));
        let note = CallNote { constants: constants.unwrap_or_default(), ..CallNote::default() };
        let shapes: Vec<_> = [address.shape].into_iter().chain(vec![as_bits; count]).collect();

        self.fence_if(orders & !ACQUIRE != 0, &fence)?;
        let old = self.call_legacy(&found, &operands, &shapes, note)?;
        self.fence_if(orders & !RELEASE != 0, &fence)?;
        Ok(Some(match op {
            Op::AtomicFlagTestAndSet => b.binary(IntPredicate::Ne, old, b.const_i32(0))?,
            _ if self.inst.id != 0 && as_bits != shape => b.cast(Cast::BitCast, old, self.result_type()?)?,
            _ => old,
        }))
    }

    /// The first operand as a pointer to global or local memory, with its space. A generic one must show its origin.
    fn shared_memory(&self) -> Option<(Value, u32)> {
        let b = self.reader.builder;
        let (pointer, space) = self.without_generic(self.values[0], 0).ok()??;
        (matches!(space, space::GLOBAL | space::LOCAL) && b.type_of(pointer) == b.pointer_type(space))
            .then_some((pointer, space))
    }

    /// Computes an address again from the pointer that was cast to generic, if that lies within a few steps.
    fn without_generic(&self, pointer: Value, steps: u32) -> Result<Option<(Value, u32)>> {
        const MOST_STEPS: u32 = 8;
        let b = self.reader.builder;
        let space = b.module().types.space(b.type_of(pointer));
        if space != Some(space::GENERIC) || steps > MOST_STEPS {
            return Ok(space.filter(|&space| space != space::GENERIC).map(|space| (pointer, space)));
        }
        let made = b.instruction(pointer).or_else(|| match b.module().constant(pointer)? {
            ConstantKind::Expression(expression) => Some((**expression).clone()),
            _ => None,
        });
        let is_step = |opcode| matches!(opcode, Opcode::Cast(Cast::AddrSpaceCast) | Opcode::ElementPointer { .. });
        let Some(mut made) = made.filter(|made| is_step(made.opcode)) else { return Ok(None) };
        let Some((base, space)) = self.without_generic(made.operands[0], steps + 1)? else { return Ok(None) };
        made.operands[0] = base;
        let is_cast = matches!(made.opcode, Opcode::Cast(_));
        Ok(Some((if is_cast { base } else { b.add(made.opcode, TypeId::VOID, &made.operands)? }, space)))
    }

    fn fence_if(&mut self, is_needed: bool, note: &CallNote) -> Result<()> {
        let constant = |bits| OperandInfo { constant: Some(bits), ..OperandInfo::of(Shape::INT) };
        let infos = [constant(WORKGROUP), constant(ORDERS | ALL_MEMORY)];
        if is_needed && let Some(found) = self.legacy_overload(Op::MemoryBarrier, Shape::VOID, &infos) {
            let flags = recoded(self.reader, self.reader.builder.const_i32(ALL_MEMORY), FENCE_FLAGS.to_opencl)?;
            self.call_legacy(&found, &[flags], &[Shape::INT], note.clone())?;
        }
        Ok(())
    }

    fn legacy_overload(&self, op: Op, result: Shape, operands: &[OperandInfo]) -> Option<Match> {
        let signature = Signature { result, operands, ..self.signature() };
        let found = Match::for_opencl(Instruction::Core(op), signature, true)?;
        self.unless_defined(found).filter(|found| found.row.usage == Usage::Legacy)
    }

    fn call_legacy(&mut self, found: &Match, arguments: &[Value], shapes: &[Shape], note: CallNote) -> Result<Value> {
        let result = found.overload.opencl_shape(found.row.opencl_result()).unwrap_or(Shape::VOID);
        let own = std::mem::replace(&mut self.instruction, found.row.instruction);
        let callee = self.opencl_callee(found, shapes, result);
        self.instruction = own;
        let call = self.reader.builder.call(declare(&mut self.reader.module, callee?, arguments)?, arguments)?;
        if let Some(note) = note.attribute() {
            self.reader.builder.add_attribute(call, note);
        }
        Ok(call)
    }

    fn weaken(&mut self, what: &str) {
        self.reader.module.warn_of_version(&self.inst, format!("in OpenCL C 1.2, {what}"));
    }
}
