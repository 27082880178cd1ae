//! The shape of a function: its blocks, its phis, its calls, and that each definition dominates its uses.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Typing, attributes};
use crate::analysis::{Dominators, Edges};
use crate::handle::Span;
use crate::intrinsics::Intrinsic;
use crate::ir::{
    AttributesId, BlockId, Body, Call, ConstantKind, Function, InstId, Instruction, Module, Opcode, TypeId, Value,
};
use crate::rules::Rules;

struct Checker<'m> {
    module: &'m Module,
    function: &'m Function,
    body: &'m Body,
    /// Says of each function of the module which intrinsic it is.
    intrinsics: &'m [Option<(Intrinsic, bool)>],
    predecessors: Edges,
    dominators: Dominators,
    checked_attributes: FxHashSet<(AttributesId, TypeId)>,
}

pub fn check(
    module: &Module,
    function: &Function,
    intrinsics: &[Option<(Intrinsic, bool)>],
    typing: Typing,
) -> Result<(), String> {
    let body = &function.body;
    let mut blocks = body.blocks.handles();
    let is_terminated = |block| body.block(block).last().is_some_and(|last| last.opcode.is_terminator());
    if body.blocks.is_empty() || !blocks.clone().all(is_terminated) {
        return Err("a block has no terminator".to_owned());
    }
    let is_no_target = |block| block == BlockId::ENTRY || body.blocks.get(block).is_none();
    if blocks.clone().flat_map(|block| body.successors(block)).any(is_no_target) {
        return Err("a branch leads to the function's first block, or to none of its blocks".to_owned());
    }
    let predecessors = body.predecessor_lists();
    let dominators = Dominators::new(&body.successor_lists(), &predecessors);
    let checked_attributes = FxHashSet::default();
    let mut checker = Checker { module, function, body, intrinsics, predecessors, dominators, checked_attributes };
    blocks.try_for_each(|block| checker.check_block(block, typing))
}

impl Checker<'_> {
    fn check_block(&mut self, block: BlockId, typing: Typing) -> Result<(), String> {
        let (body, mut may_be_phi) = (self.body, true);
        let span = body.blocks[block];
        for (id, instruction) in body.iter_block(block) {
            let located = |rule: &str| format!("in `{}`, {rule}", instruction.opcode.keyword());
            if typing == Typing::Checked {
                self.check_type(instruction).map_err(located)?;
            }
            may_be_phi &= matches!(instruction.opcode, Opcode::Phi);
            match instruction.opcode {
                Opcode::Phi if may_be_phi => self.check_phi(block, instruction).map_err(located)?,
                Opcode::Phi => return Err(located("a phi must come first in its block")),
                Opcode::DebugRecord { .. } => {}
                opcode if opcode.is_terminator() && id != span.last() => {
                    return Err(located("a terminator stands inside a block"));
                }
                opcode => {
                    for (index, &operand) in instruction.operands.iter().enumerate() {
                        let is_callee = || index == 0 && matches!(opcode, Opcode::Call { .. });
                        match operand {
                            Value::Instruction(used)
                                if !(Span { end: id, ..span }).contains(used) && !self.dominates(used, block) =>
                            {
                                return Err(located("an operand is not defined on every path to its use"));
                            }
                            Value::Constant(it) if super::is_intrinsic(self.module, it) && !is_callee() => {
                                return Err(located(super::NO_ADDRESS));
                            }
                            _ => {}
                        }
                    }
                    if let Some(call) = instruction.as_call() {
                        self.check_call(call, instruction.ty)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Tells whether an instruction runs before another block does.
    #[inline]
    fn dominates(&self, id: InstId, block: BlockId) -> bool {
        let own = if id < self.body.blocks[BlockId::ENTRY].end { BlockId::ENTRY } else { self.body.block_of(id) };
        own != block && self.dominators.dominates(own, block) || !self.dominators.is_reachable(block)
    }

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

    fn check_call(&mut self, call: Call, result: TypeId) -> Result<(), String> {
        let (module, Call { signature, attributes, arguments, .. }) = (self.module, call);
        let callee = module.direct_callee(call.callee).filter(|&callee| module.functions[callee].is_intrinsic());
        let holds = match (callee, module.constant(call.callee)) {
            (Some(callee), _) => {
                module.functions[callee].signature == signature
                    && self.intrinsics[callee.0 as usize].is_none_or(|(known, has_valid_types)| {
                        has_valid_types && known.accepts(module, signature, arguments)
                    })
            }
            (None, Some(ConstantKind::Asm(assembly))) if assembly.signature != signature => false,
            _ => {
                (result == TypeId::VOID || module.types.is_data(result))
                    && arguments.iter().all(|&argument| module.types.is_data(module.type_in(self.function, argument)))
            }
        };
        if !holds {
            let name = callee.map(|callee| format!(" of `{}`", crate::ir::display(&module.functions[callee].name)));
            return Err(format!("a call{} has arguments that its callee cannot take", name.unwrap_or_default()));
        }
        let is_variadic = module.types.signature(signature).is_some_and(|it| it.2);
        if attributes == AttributesId::NONE || !is_variadic && !self.checked_attributes.insert((attributes, signature))
        {
            return Ok(());
        }
        attributes::check(module, attributes, result, arguments.iter().map(|&it| module.type_in(self.function, it)))
    }
}
