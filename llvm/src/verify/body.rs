//! The shape of a function: its blocks, its phis, its calls, and that each definition dominates its uses.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Typing, attributes};
use crate::analysis::{Dominators, Edges};
use crate::handle::Table;
use crate::intrinsics::Intrinsic;
use crate::ir::{
    AttributesId, BlockId, Body, Call, ConstantId, ConstantKind, Function, InstId, Instruction, Module, Opcode, TypeId,
    Value,
};
use crate::rules::Rules;

struct Checker<'m> {
    module: &'m Module,
    function: &'m Function,
    body: &'m Body,
    /// Says of each function of the module which intrinsic it is.
    intrinsics: &'m [Option<(Intrinsic, bool)>],
    is_intrinsic: &'m Table<ConstantId, bool>,
    predecessors: Edges,
    dominators: Dominators,
    seen_calls: &'m mut SeenCalls,
}

/// The attributes and the signature of each valid call so far, and whether it is of an intrinsic.
pub type SeenCalls = FxHashSet<(AttributesId, TypeId, bool)>;

pub fn check(
    module: &Module,
    function: &Function,
    intrinsics: &[Option<(Intrinsic, bool)>],
    is_intrinsic: &Table<ConstantId, bool>,
    typing: Typing,
    seen_calls: &mut SeenCalls,
) -> Result<(), String> {
    let body = &function.body;
    let mut blocks = body.blocks.handles();
    let is_terminated = |block| body.block(block).last().is_some_and(|last| last.opcode.is_terminator());
    if body.blocks.is_empty() || !blocks.clone().all(is_terminated) {
        return Err("a block has no terminator".to_owned());
    }
    let is_no_target = |block| block == BlockId::ENTRY || body.blocks.get(block).is_none();
    let edges = body.edges();
    if edges.iter().any(|&(_, to)| is_no_target(to)) {
        return Err("a branch leads to the function's first block, or to none of its blocks".to_owned());
    }
    let predecessors = Edges::new(body.blocks.len(), edges.iter().map(|&(from, to)| (to, from)));
    let dominators = Dominators::new(&Edges::new(body.blocks.len(), edges.iter().copied()), &predecessors);
    let mut checker =
        Checker { module, function, body, intrinsics, is_intrinsic, predecessors, dominators, seen_calls };
    blocks.try_for_each(|block| checker.check_block(block, typing))
}

impl Checker<'_> {
    fn check_block(&mut self, block: BlockId, typing: Typing) -> Result<(), String> {
        let (body, span) = (self.body, self.body.blocks[block]);
        let located = |instruction: &Instruction, rule: &str| format!("in `{}`, {rule}", instruction.opcode.keyword());
        // The first block dominates all others, and defines most of what they use from outside.
        let entry_end = body.blocks[BlockId::ENTRY].end.min(span.start);
        let after_phis = InstId(span.start.0 + body.phis(block).count() as u32);
        for (id, instruction) in body.iter_block(block) {
            if typing == Typing::Checked {
                self.check_type(instruction).map_err(|rule| located(instruction, rule))?;
            }
            let mut operands = &instruction.operands[..];
            match instruction.opcode {
                Opcode::Phi if id < after_phis => {
                    self.check_phi(block, instruction).map_err(|rule| located(instruction, rule))?;
                    continue;
                }
                Opcode::Phi => return Err(located(instruction, "a phi must come first in its block")),
                Opcode::DebugRecord { .. } => continue,
                opcode if opcode.is_terminator() && id != span.last() => {
                    return Err(located(instruction, "a terminator stands inside a block"));
                }
                // A callee may be an intrinsic.
                Opcode::Call { .. } if let [Value::Constant(_), arguments @ ..] = operands => operands = arguments,
                _ => {}
            }
            for &operand in operands {
                if let Value::Instruction(used) = operand {
                    let is_near = used < entry_end || (span.start..id).contains(&used);
                    if !is_near && !self.dominates(used, block) {
                        return Err(located(instruction, "an operand is not defined on every path to its use"));
                    }
                } else if matches!(operand, Value::Constant(it) if self.is_intrinsic[it]) {
                    return Err(located(instruction, super::NO_ADDRESS));
                }
            }
            if let Some(call) = instruction.as_call() {
                self.check_call(call, instruction.ty)?;
            }
        }
        Ok(())
    }

    /// Tells whether an instruction runs before another block does.
    #[inline(never)]
    fn dominates(&self, id: InstId, block: BlockId) -> bool {
        let own = self.body.block_of(id);
        own != block && self.dominators.dominates(own, block) || !self.dominators.is_reachable(block)
    }

    #[inline(never)]
    fn check_type(&self, instruction: &Instruction) -> Result<(), &'static str> {
        let (module, function) = (self.module, self.function);
        let given: SmallVec<[_; 8]> =
            instruction.operands.iter().map(|&operand| module.type_in(function, operand)).collect();
        let rules = Rules { types: &module.types, constants: &module.constants, returned: function.result };
        match rules.check(instruction.opcode, instruction.ty, &instruction.operands, &given)?.find(&module.types) {
            Some(ty) if ty == instruction.ty => Ok(()),
            _ => Err("the result's type does not follow from the operands"),
        }
    }

    #[inline(never)]
    fn check_phi(&self, block: BlockId, phi: &Instruction) -> Result<(), &'static str> {
        let edge = |pair: &[Value]| if let &[value, Value::Block(from)] = pair { Some((from, value)) } else { None };
        let mut edges: SmallVec<[_; 4]> = phi.operands.chunks(2).filter_map(edge).collect();
        edges.sort_by_key(|&(from, _)| from);
        if !edges.iter().map(|edge| &edge.0).eq(&self.predecessors[block]) {
            return Err("there must be one value for each edge that leads to the block");
        }
        if edges.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            return Err("two edges from one block must have one value");
        }
        let is_available = |&(from, value): &(BlockId, Value)| match value {
            Value::Instruction(used) => self.dominators.dominates(self.body.block_of(used), from),
            _ => true,
        };
        if edges.iter().all(is_available) { Ok(()) } else { Err("a value is not defined on every path to its edge") }
    }

    #[inline(never)]
    fn check_call(&mut self, call: Call, result: TypeId) -> Result<(), String> {
        let (module, Call { signature, attributes, arguments, .. }) = (self.module, call);
        let callee = module.direct_callee(call.callee).filter(|&callee| module.functions[callee].is_intrinsic());
        // A signature that is not variadic gives the types of all arguments, so its second call needs fewer checks.
        let is_variadic = module.types.signature(signature).is_some_and(|it| it.2);
        let is_repeated = !is_variadic && !self.seen_calls.insert((attributes, signature, callee.is_some()));
        let holds = match (callee, module.constant(call.callee)) {
            (Some(callee), _) => {
                module.functions[callee].signature == signature
                    && self.intrinsics[callee.0 as usize].is_none_or(|(known, has_valid_types)| {
                        has_valid_types && known.accepts(module, signature, arguments)
                    })
            }
            (None, Some(ConstantKind::Asm(assembly))) if assembly.signature != signature => false,
            _ if is_repeated => true,
            _ => {
                (result == TypeId::VOID || module.types.is_data(result))
                    && arguments.iter().all(|&argument| module.types.is_data(module.type_in(self.function, argument)))
            }
        };
        if !holds {
            let name = callee.map(|callee| format!(" of `{}`", crate::ir::display(&module.functions[callee].name)));
            return Err(format!("a call{} has arguments that its callee cannot take", name.unwrap_or_default()));
        }
        if attributes == AttributesId::NONE || is_repeated {
            return Ok(());
        }
        attributes::check(module, attributes, result, arguments.iter().map(|&it| module.type_in(self.function, it)))
    }
}
