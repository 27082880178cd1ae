//! An `alloca` in a loop gives new memory in each turn, where SPIR-V has one variable for all. Only a program that keeps
//! the address from one turn to the next can tell.

use spivot_common::Error;
use spivot_common::target::Extension;
use spivot_llvm::ir;
use spivot_llvm::ir::{Opcode, Value};

use super::{FunctionLowerer, block_order};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Escape {
    /// A phi carries the address into the next iteration of a loop.
    Carried,
    /// The address is stored, so a later iteration might load it.
    Stored,
}

impl FunctionLowerer<'_, '_> {
    /// Whether the `alloca` that is being lowered needs new memory each time that it runs.
    pub fn outlives_its_iteration(&mut self) -> bool {
        let (function, position) = (self.source(), self.function.position);
        if function.body.blocks[0].contains(&position) {
            return false;
        }
        let all = self.function.repeated_allocas.get_or_insert_with(|| escapes(function));
        match all.binary_search_by_key(&position, |&(alloca, _)| alloca).map(|found| all[found].1) {
            Ok(Escape::Stored) if !self.allows(Extension::SPV_INTEL_variable_length_array) => {
                let help = "if each turn needs its own, pass --ext=+SPV_INTEL_variable_length_array";
                self.globals().warn(
                    Error::unsupported("all turns of a loop share an `alloca` whose address is stored").with_help(help),
                );
                false
            }
            found => found.is_ok(),
        }
    }
}

/// By the positions of their `alloca`s.
fn escapes(function: &ir::Function) -> Vec<(u32, Escape)> {
    let order = block_order(function);
    let mut block_ranks = vec![0; function.body.blocks.len()];
    (0..).zip(&order).for_each(|(rank, &block)| block_ranks[block as usize] = rank);

    // A block can run again only if it or a later one branches to it or an earlier one.
    let mut can_repeat = vec![false; order.len()];
    let mut earliest_target = usize::MAX;
    for (rank, &block) in order.iter().enumerate().rev() {
        earliest_target =
            function.body.successors(block).map(|next| block_ranks[next as usize]).fold(earliest_target, usize::min);
        can_repeat[rank] = earliest_target <= rank;
    }

    // For each address, the rank of the block that allocates it, and the position of the `alloca`.
    let mut origins: Vec<Option<(usize, u32)>> = vec![None; function.body.instructions.len()];
    let origin_of = |origins: &[Option<(usize, u32)>], value: &Value| match *value {
        Value::Instruction(position) => origins[position as usize],
        _ => None,
    };
    let instructions = || {
        let positions = order
            .iter()
            .enumerate()
            .flat_map(|(rank, &block)| function.body.blocks[block as usize].clone().map(move |at| (rank, at)));
        positions.map(|(rank, position)| (rank, position, &function.body.instructions[position as usize]))
    };
    for (rank, position, instruction) in instructions() {
        origins[position as usize] = match instruction.opcode {
            Opcode::Alloca { .. } => can_repeat[rank].then_some((rank, position)),
            Opcode::ElementPointer { .. } | Opcode::Cast(_) | Opcode::Select | Opcode::Phi => {
                instruction.operands.iter().filter_map(|operand| origin_of(&origins, operand)).max()
            }
            _ => None,
        };
    }
    let mut found = Vec::new();
    for (rank, _, instruction) in instructions() {
        let operands = &instruction.operands[..];
        match instruction.opcode {
            Opcode::Phi => {
                let later =
                    operands.iter().filter_map(|operand| origin_of(&origins, operand)).filter(|&(own, _)| own >= rank);
                found.extend(later.map(|(_, alloca)| (alloca, Escape::Carried)));
            }
            Opcode::Store(_) => {
                found.extend(origin_of(&origins, &operands[0]).map(|(_, alloca)| (alloca, Escape::Stored)))
            }
            _ => {}
        }
    }
    found.sort_unstable();
    found.dedup_by_key(|&mut (alloca, _)| alloca);
    found
}
