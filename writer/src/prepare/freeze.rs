//! In LLVM an overflow gives poison, and `freeze` turns poison into some value. SPIR-V has no `freeze`, and makes such
//! an overflow undefined behaviour. So whatever reaches a `freeze` is changed to have a value for all operands.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::Result;
use spivot_llvm::build::Builder;
use spivot_llvm::ir::{Cast, ConstantId, ConstantKind, Flags, FunctionId, Instruction, IntOp, Module, Opcode, Value};

use crate::survey::Survey;

const PROMISES: Flags = Flags::NO_WRAP.union(Flags::NO_NANS).union(Flags::NO_INFINITIES).union(Flags::IN_BOUNDS);

/// An instruction, by its function and its position.
type Place = (FunctionId, u32);

/// Where a value comes from, if not from an operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Calls(FunctionId),
    Returns(FunctionId),
    /// The stores of one function through one base pointer.
    Stores(FunctionId, Value),
}

/// Follows values back from each `freeze`.
struct Search<'m> {
    module: &'m Module,
    survey: &'m Survey,
    /// Of the functions in `indexed`.
    sources: FxHashMap<Source, Vec<Place>>,
    indexed: FxHashSet<FunctionId>,
    seen: FxHashSet<(FunctionId, Value)>,
    followed: FxHashSet<Source>,
    /// Operands whose values are frozen, by their instruction and their index.
    pending: Vec<(Place, usize)>,
}

impl Search<'_> {
    fn index(&mut self, function: FunctionId) {
        if !self.indexed.insert(function) {
            return;
        }
        let body = &self.module.functions[function].body;
        for (position, instruction) in (0..).zip(&body.instructions) {
            let source = match (instruction.opcode, &instruction.operands[..]) {
                (Opcode::Call { .. }, &[callee, ..]) => self.module.direct_callee(callee).map(Source::Calls),
                (Opcode::Return, [_]) => Some(Source::Returns(function)),
                (Opcode::Store(_), &[_, to]) => Some(Source::Stores(function, self.module.base_of(body, to).0)),
                _ => None,
            };
            source.into_iter().for_each(|source| self.sources.entry(source).or_default().push((function, position)));
        }
    }

    fn follow(&mut self, source: Source, operand: usize) {
        match source {
            Source::Calls(callee) => self.survey.callers[callee].iter().for_each(|&caller| self.index(caller)),
            Source::Returns(_) | Source::Stores(..) if !self.followed.insert(source) => return,
            Source::Returns(function) | Source::Stores(function, _) => self.index(function),
        }
        self.pending.extend(self.sources.get(&source).into_iter().flatten().map(|&place| (place, operand)));
    }

    /// The instructions whose results reach a `freeze`, and the operands that are such constants.
    fn run(mut self) -> (Vec<Place>, Vec<(Place, usize)>) {
        let (module, mut instructions, mut constants) = (self.module, Vec::new(), Vec::new());
        while let Some((user @ (function, position), index)) = self.pending.pop() {
            let body = &module.functions[function].body;
            match body.instructions[position as usize].operands.get(index).copied() {
                Some(Value::Constant(_)) => constants.push((user, index)),
                Some(value) if !self.seen.insert((function, value)) => {}
                Some(Value::Parameter(index)) => self.follow(Source::Calls(function), index as usize + 1),
                Some(Value::Instruction(position)) => {
                    let Instruction { opcode, ref operands, .. } = body.instructions[position as usize];
                    instructions.push((function, position));
                    let callee =
                        matches!(opcode, Opcode::Call { .. }).then(|| module.direct_callee(operands[0])).flatten();
                    match (opcode, callee.filter(|&callee| module.functions[callee].is_defined)) {
                        (_, Some(callee)) => self.follow(Source::Returns(callee), 0),
                        (Opcode::Load(_), _) => {
                            self.follow(Source::Stores(function, module.base_of(body, operands[0]).0), 0)
                        }
                        _ => self.pending.extend((0..operands.len()).map(|index| ((function, position), index))),
                    }
                }
                _ => {}
            }
        }
        instructions.sort_unstable();
        (instructions, constants)
    }
}

pub fn rewrite(b: &Builder, survey: &Survey) -> Result<()> {
    let (instructions, constants) = {
        let module = &*b.module();
        let freezes = |&function: &FunctionId| {
            let all = (0..).zip(&module.functions[function].body.instructions);
            all.filter(|(_, it)| it.opcode == Opcode::Freeze).map(move |(position, _)| ((function, position), 0))
        };
        let pending = survey.freezing.iter().flat_map(freezes).collect();
        let (sources, indexed, seen, followed) = Default::default();
        Search { module, survey, sources, indexed, seen, followed, pending }.run()
    };
    let mut settled = FxHashMap::default();
    for ((function, position), index) in constants {
        let module = &mut *b.module_mut();
        if let Value::Constant(old) = module.functions[function].body.instructions[position as usize].operands[index] {
            let new = Value::Constant(settle(module, old, &mut settled));
            module.functions[function].body.instructions[position as usize].operands[index] = new;
        }
    }
    for places in instructions.chunk_by(|left, right| left.0 == right.0) {
        let (function, mut partial) = (places[0].0, Vec::new());
        for &(_, position) in places {
            let module = &mut *b.module_mut();
            module.functions[function].body.instructions[position as usize].flags -= PROMISES;
            partial.extend(gap_of(module, function, position).map(|gap| (position, gap)));
        }
        if !partial.is_empty() {
            b.edit(function, |_| partial.into_iter().try_for_each(|(position, gap)| close(b, position, gap)))?;
        }
    }
    Ok(())
}

/// The constant with zeros for its undefined parts.
fn settle(module: &mut Module, constant: ConstantId, known: &mut FxHashMap<ConstantId, ConstantId>) -> ConstantId {
    let ty = module.constants[constant].ty;
    match &module.constants[constant].kind {
        ConstantKind::Undefined { .. } if !matches!(module.types.kind(ty), spivot_llvm::ir::TypeKind::Target(_)) => {
            module.constants.null(&module.types, ty)
        }
        ConstantKind::Aggregate(members) if !known.contains_key(&constant) => {
            let members: Vec<_> = members.clone().iter().map(|&member| settle(module, member, known)).collect();
            let settled = module.constants.aggregate(&module.types, ty, &members).unwrap_or(constant);
            *known.entry(constant).or_insert(settled)
        }
        _ => known.get(&constant).copied().unwrap_or(constant),
    }
}

/// Operands for which an instruction has no value in SPIR-V.
#[derive(Clone, Copy)]
enum Gap {
    /// The operand at this index must stay below this bound.
    Beyond(usize, u64),
    /// A float may not fit the integer. This intrinsic saturates.
    Overflow(&'static [u8]),
}

fn gap_of(module: &Module, function: FunctionId, position: u32) -> Option<Gap> {
    let (function, types) = (&module.functions[function], &module.types);
    let instruction = &function.body.instructions[position as usize];
    let type_at = |index: usize| module.type_in(function, instruction.operands[index]);
    let (index, bound) = match instruction.opcode {
        Opcode::Cast(Cast::FPToSI) => return Some(Gap::Overflow(b"llvm.fptosi.sat")),
        Opcode::Cast(Cast::FPToUI) => return Some(Gap::Overflow(b"llvm.fptoui.sat")),
        Opcode::Int(IntOp::Shl | IntOp::LShr | IntOp::AShr) => (1, types.scalar_bits(instruction.ty).into()),
        Opcode::ExtractElement => (1, types.member_count(type_at(0))),
        Opcode::InsertElement => (2, types.member_count(type_at(0))),
        _ => return None,
    };
    let (operand, bits) = (instruction.operands[index], types.scalar_bits(type_at(index)));
    let can_reach = bits <= 64 && u128::from(bound) >> bits == 0;
    (can_reach && module.integer(operand).is_none_or(|known| known >= bound)).then_some(Gap::Beyond(index, bound))
}

fn close(b: &Builder, position: u32, gap: Gap) -> Result<()> {
    let Instruction { ty, operands, .. } = b.instruction_at(position);
    b.move_before(position);
    match gap {
        Gap::Beyond(index, bound) => {
            let (op, number) = if bound.is_power_of_two() { (IntOp::And, bound - 1) } else { (IntOp::URem, bound) };
            let bounded = b.binary(op, operands[index], b.const_bits(b.type_of(operands[index]), number)?)?;
            b.update(position, |instruction| instruction.operands[index] = bounded);
        }
        Gap::Overflow(intrinsic) => {
            let signature = b.function_type(ty, &[b.type_of(operands[0])], false)?;
            b.replace(position, b.call(b.intrinsic(intrinsic, signature)?, &operands)?);
        }
    }
    Ok(())
}
