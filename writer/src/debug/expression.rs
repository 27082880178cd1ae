//! Rewrites DWARF expressions in the operations that the chosen set has.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spivot_common::debug::expression::{MAX_WORDS, Operation, is_sound, op, operations, split_fragment};
use spivot_llvm::metadata::{Graph, NodeId};

/// A rewritten expression, without its fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Steps(u32);

impl Steps {
    pub const EMPTY: Self = Self(0);
}

/// The expressions that have been rewritten so far.
pub struct Rewriter {
    allows_extra_operations: bool,
    all: IndexSet<Vec<u64>, FxBuildHasher>,
    /// What has become of each expression that has one value.
    known: FxHashMap<NodeId, Option<Steps>>,
}

impl Rewriter {
    pub fn new(allows_extra_operations: bool) -> Self {
        Self { allows_extra_operations, all: IndexSet::from_iter([Vec::new()]), known: FxHashMap::default() }
    }

    /// `None` if the set cannot express it.
    pub fn rewrite(&mut self, graph: &Graph, expression: NodeId, arguments: &[Argument]) -> Option<Steps> {
        let mut rewritten = || {
            let words =
                rewrite(split_fragment(graph.expression(expression)).0, arguments, self.allows_extra_operations)?;
            Some(Steps(self.all.insert_full(words).0 as u32))
        };
        if let [_] = arguments { *self.known.entry(expression).or_insert_with(rewritten) } else { rewritten() }
    }

    pub fn words(&self, steps: Steps) -> &[u64] {
        &self.all[steps.0 as usize]
    }
}

/// One of a record's values, as its expression sees it.
#[derive(Clone, Copy)]
pub enum Argument {
    /// The one value that SPIR-V lets a record have.
    TheValue,
    Constant(u64),
}

/// `words` have no fragment. `None` if the set cannot say them.
///
/// `arguments` are the values of a `DIArgList`. Its constants move into the expression.
fn rewrite(words: &[u64], arguments: &[Argument], allow_extra: bool) -> Option<Vec<u64>> {
    let mut rewritten = Vec::with_capacity(words.len());
    let (mut uses, mut names_arguments) = (0, false);
    for operation in operations(words) {
        match operation? {
            (literal @ op::LIT0..=op::LIT31, _) => rewritten.extend([op::CONSTU, literal - op::LIT0]),
            (op::CONSTU | op::CONSTS, &[value]) => rewritten.extend(constant(value)),
            (op::ARG, &[index]) => {
                names_arguments = true;
                match *arguments.get(usize::try_from(index).ok()?)? {
                    Argument::Constant(value) => rewritten.extend(constant(value)),
                    Argument::TheValue => {
                        uses += 1;
                        rewritten.extend([op::ARG, 0]);
                    }
                }
            }
            (code, operands) => rewritten.extend([code].iter().chain(operands)),
        }
    }
    if uses == 1 && rewritten[0] == op::ARG {
        // Without an argument, an expression starts with the value on its stack.
        rewritten.drain(..2);
    } else if names_arguments && uses == 0 {
        return None;
    }
    let is_sayable = |(code, operands): (u64, &[u64])| {
        let fits = |&operand: &u64| {
            if code == op::CONSTS { i32::try_from(operand as i64).is_ok() } else { u32::try_from(operand).is_ok() }
        };
        Operation::of_dwarf(code).is_some_and(|it| allow_extra || it.is_standard()) && operands.iter().all(fits)
    };
    (rewritten.len() <= MAX_WORDS && is_sound(&rewritten) && operations(&rewritten).flatten().all(is_sayable))
        .then_some(rewritten)
}

fn constant(value: u64) -> [u64; 2] {
    [if (value as i64) < 0 { op::CONSTS } else { op::CONSTU }, value]
}

#[cfg(test)]
mod tests {
    use super::Argument::{Constant, TheValue};
    use super::*;

    const PLUS: u64 = 0x22;

    #[test]
    fn a_list_with_one_value_needs_no_extra_operation() {
        let words = [op::ARG, 1, op::ARG, 0, PLUS, op::STACK_VALUE];
        assert_eq!(rewrite(&words, &[Constant(7), TheValue], false), Some(vec![op::CONSTU, 7, PLUS, op::STACK_VALUE]));
    }

    #[test]
    fn a_value_that_is_used_twice_needs_them() {
        let words = [op::ARG, 0, op::ARG, 1, PLUS, op::STACK_VALUE];
        assert_eq!(rewrite(&words, &[TheValue, TheValue], false), None);
        assert_eq!(
            rewrite(&words, &[TheValue, TheValue], true),
            Some(vec![op::ARG, 0, op::ARG, 0, PLUS, op::STACK_VALUE])
        );
    }

    #[test]
    fn an_operand_is_never_cut_to_a_word() {
        assert_eq!(rewrite(&[op::CONSTU, 1 << 32, PLUS], &[TheValue], true), None);
        assert_eq!(rewrite(&[op::CONSTU, u64::MAX, PLUS], &[TheValue], true), Some(vec![op::CONSTS, u64::MAX, PLUS]));
    }
}
