//! Finds the lanes of each operand, and moves lanes about.

use spivot_common::Error;
use spivot_common::spirv::{Op, StorageClass};
use spivot_llvm::ir::{
    BlockId, ConstantId, ConstantKind, InstId, Instruction, Opcode, Operation, Path, TypeId, Value, VariableId,
    data_width, little_endian,
};

use super::{Body, Variables};
use crate::vulkan::instance::{LOCAL_START, Told};
use crate::vulkan::layout::scalar;
use crate::vulkan::numbers::{LONG, Lane, Lanes, Scalar, WORD};

/// No device has more local memory, by far.
const MOST_LOCAL_BYTES: u64 = 1 << 28;

impl Body<'_> {
    /// Declares the variables of the phis, and of the values that are used out of their scope.
    pub(super) fn add_variables(&mut self) {
        let (w, body) = (self.w, &self.function.body);
        let declare = |scalar| w.variable(w.new_id(), StorageClass::Function, w.ty(scalar));
        let variables = |id: InstId| self.writer.layout(body[id].ty).scalars.iter().map(|&it| declare(it)).collect();
        for (id, instruction) in body.iter() {
            let Some(home) = self.homes[id] else { continue };
            if instruction.opcode == Opcode::Phi {
                self.phis.insert(id, variables(id));
            }
            for (index, operand) in instruction.operands.iter().enumerate() {
                let Some((used, definer)) = operand.instruction().and_then(|used| Some((used, self.homes[used]?)))
                else {
                    continue;
                };
                let from = instruction
                    .operands
                    .get(index + 1)
                    .and_then(|it| it.block())
                    .filter(|_| instruction.opcode == Opcode::Phi);
                let is_address = matches!(body[used].opcode, Opcode::Alloca { .. });
                if !is_address && !self.structure.sees(from.unwrap_or(home), definer) {
                    self.spills.entry(used).or_insert_with(|| variables(used));
                }
            }
        }
        self.note = self.structure.reads_notes.then(|| declare(WORD));
    }

    pub(super) fn read(&self, variables: &Variables, ty: TypeId) -> Lanes {
        let load = |(&scalar, &variable)| Lane::new(scalar, self.w.value(Op::Load, self.w.ty(scalar), &[variable]));
        self.writer.layout(ty).scalars.iter().zip(variables).map(load).collect()
    }

    pub(super) fn assign(&self, variables: &Variables, lanes: &[Lane]) {
        for (&variable, &lane) in variables.iter().zip(lanes) {
            self.w.act(Op::Store, &[variable, self.w.id(lane)]);
        }
    }

    pub(super) fn define(&self, id: InstId, lanes: Lanes) {
        if let Some(variables) = self.spills.get(&id) {
            self.assign(variables, &lanes);
        }
        self.values.borrow_mut()[id] = lanes;
    }

    pub(super) fn lanes(&self, value: Value) -> Lanes {
        match value {
            Value::Parameter(index) => self.parameters[index as usize].clone(),
            Value::Constant(constant) => self.constant(constant),
            Value::Instruction(id) if let Opcode::Alloca { .. } = self.function.body[id].opcode => {
                Lanes::from_slice(&[Lane::constant(LONG, self.program.frames.address(self.id, value).unwrap_or(0))])
            }
            Value::Instruction(id) => match self.spills.get(&id) {
                Some(variables) if !self.structure.sees(self.block.get(), self.homes[id].unwrap_or(BlockId::ENTRY)) => {
                    self.read(variables, self.function.body[id].ty)
                }
                _ => self.values.borrow()[id].clone(),
            },
            Value::Block(_) | Value::Metadata(_) | Value::Index(_) => Lanes::new(),
        }
    }

    /// Gives the only lane of a scalar.
    pub(super) fn lane(&self, value: Value) -> Lane {
        self.lanes(value).first().copied().unwrap_or(Lane::word(0))
    }

    /// Gives the type of a scalar, or of a vector's lanes.
    pub(super) fn scalar(&self, ty: TypeId) -> Scalar {
        scalar(&self.module.types, self.module.types.scalar(ty)).unwrap_or(WORD)
    }

    pub(super) fn zeros(&self, ty: TypeId) -> Lanes {
        self.writer.layout(ty).scalars.iter().map(|&scalar| Lane::constant(scalar, 0)).collect()
    }

    fn constant(&self, id: ConstantId) -> Lanes {
        let ty = self.module.constants[id].ty;
        match &self.module.constants[id].kind {
            ConstantKind::Bits(limbs) => Lanes::from_slice(&[Lane::constant(self.scalar(ty), limbs[0])]),
            ConstantKind::Null | ConstantKind::Undefined { .. } => self.zeros(ty),
            ConstantKind::Aggregate(members) => members.iter().flat_map(|&member| self.constant(member)).collect(),
            ConstantKind::Data(bytes) => {
                let (lane, width) =
                    (self.scalar(self.module.types.member(ty, 0).0), data_width(&self.module.types, ty));
                bytes.chunks(width.unwrap_or(1)).map(|bits| Lane::constant(lane, little_endian(bits))).collect()
            }
            &ConstantKind::Variable(variable) => Lanes::from_slice(&[self.address(variable)]),
            ConstantKind::Expression(expression) => self.instruction(expression),
            _ => self.refuse("the address of a function", ty),
        }
    }

    fn address(&self, id: VariableId) -> Lane {
        if let Some((buffer, offset)) = self.program.data.places[id] {
            return self.w.with(Op::IAdd, self.told(Told::Data(buffer)), offset);
        }
        let (variable, local) = (&self.module.variables[id], &mut *self.kernel.local.borrow_mut());
        let offset = *local.offsets.entry(id).or_insert_with(|| {
            let ty = &self.module.types[variable.ty];
            let start = u64::from(local.bytes).next_multiple_of(variable.alignment.max(ty.alignment).max(4));
            if start + ty.size > MOST_LOCAL_BYTES {
                self.w.fail(Error::limit(format!("the local variables exceed the limit of {MOST_LOCAL_BYTES} bytes")));
                return 0;
            }
            local.bytes = (start + ty.size.max(1)) as u32;
            start as u32
        });
        Lane::word(LOCAL_START + offset)
    }

    /// Gives the position of an aggregate's member among its lanes.
    fn member_start(&self, mut ty: TypeId, path: Path) -> usize {
        let (types, mut start) = (&self.module.types, 0);
        let count = |ty| self.writer.layout(ty).scalars.len();
        for index in path.iter() {
            let member = types.member(ty, index.into()).0;
            start += match types[ty].offsets.is_empty() {
                true => index as usize * count(member),
                false => (0..index).map(|earlier| count(types.member(ty, earlier.into()).0)).sum(),
            };
            ty = member;
        }
        start
    }

    /// Writes an instruction that is no terminator and no phi, and gives its result.
    pub(super) fn instruction(&self, instruction: &Instruction) -> Lanes {
        let (w, ty) = (self.w, instruction.ty);
        if ty != TypeId::VOID && self.writer.layout(ty).scalars.is_empty() && instruction.as_call().is_none() {
            return Lanes::new();
        }
        match instruction.operation() {
            Operation::Load { pointer, access } => self.load(pointer, ty, access, instruction.flags),
            Operation::Store { pointer, value, access } => self.store(pointer, value, access, instruction.flags),
            Operation::ElementPointer { source, base, indices } => self.element_pointer(ty, source, base, indices),
            Operation::Call(call) => self.call(instruction, call),
            Operation::Alloca { .. } => Lanes::new(),
            Operation::Freeze(value) => self.lanes(value),
            Operation::Select { condition, yes, no } => {
                let (condition, pairs) = (self.lanes(condition), self.lanes(yes).into_iter().zip(self.lanes(no)));
                pairs
                    .zip(condition.iter().cycle())
                    .map(|((yes, no), &condition)| w.select(condition, yes, no))
                    .collect()
            }
            Operation::ExtractElement { vector, index } => {
                let (lanes, index) = (self.lanes(vector), w.resize(self.lane(index), 32, false));
                let pick = |other, (position, &lane)| w.select(w.equals(index, position), lane, other);
                Lanes::from_slice(&[(1..).zip(&lanes[1..]).fold(lanes[0], pick)])
            }
            Operation::InsertElement { vector, element, index } => {
                let (element, index) = (self.lane(element), w.resize(self.lane(index), 32, false));
                (0..)
                    .zip(self.lanes(vector))
                    .map(|(position, old)| w.select(w.equals(index, position), element, old))
                    .collect()
            }
            Operation::Shuffle { left, right, mask } => {
                let both: Lanes = self.lanes(left).into_iter().chain(self.lanes(right)).collect();
                let zero = Lane::constant(both[0].ty, 0);
                self.module.shuffle_mask(mask).map(|lane| both.get(lane as usize).copied().unwrap_or(zero)).collect()
            }
            Operation::ExtractValue { whole, path } => {
                let start = self.member_start(self.type_of(whole), path);
                self.lanes(whole).into_iter().skip(start).take(self.writer.layout(ty).scalars.len()).collect()
            }
            Operation::InsertValue { whole, member, path } => {
                let mut lanes = self.lanes(whole);
                for (lane, new) in lanes.iter_mut().skip(self.member_start(ty, path)).zip(self.lanes(member)) {
                    *lane = new;
                }
                lanes
            }
            _ => self.arithmetic(instruction),
        }
    }
}
