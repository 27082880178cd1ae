//! Decodes a `DebugExpression`.

use spivot_common::debug::expression::{Fragment, MAX_WORDS, Operation, SPIRV_LIT0, is_sound, names_value, op};
use spivot_common::debug::layout::{Field, Op};
use spivot_common::spirv::binary::Id;

use super::section::{Entry, Section};

#[derive(Default)]
pub struct Expression {
    /// `None` if LLVM cannot evaluate it.
    pub body: Option<Vec<u64>>,
    pub fragment: Option<Fragment>,
}

impl Expression {
    /// `None` if the id is no expression.
    pub fn decode(section: &Section, id: Id) -> Option<Self> {
        let entry = section.entry(id).filter(|entry| entry.op == Op::Expression)?;
        let operation = |&id| section.entry(id).filter(|entry| entry.op == Op::Operation);
        let mut words = Vec::new();
        let (mut ids, mut fragment) = (entry.list, None);
        if let Some((last, rest)) = ids.split_last()
            && operation(last).and_then(|last| push(section, last, &mut words)).is_some()
            && let [op::FRAGMENT, offset, size] = words[..]
        {
            (ids, fragment) = (rest, Some(Fragment { offset, size }));
        }
        words.clear();
        let is_known =
            ids.len() <= MAX_WORDS && ids.iter().try_for_each(|id| push(section, operation(id)?, &mut words)).is_some();
        Some(Self { body: (is_known && is_sound(&words)).then_some(words), fragment })
    }

    /// Its words, if it needs no value and describes more than a fragment.
    pub fn whole(self) -> Option<Vec<u64>> {
        self.body.filter(|body| self.fragment.is_none() && !body.is_empty() && !names_value(body))
    }
}

fn push(section: &Section, entry: &Entry, words: &mut Vec<u64>) -> Option<()> {
    if let Some(literal @ 0..32) = entry[Field::Choice].checked_sub(SPIRV_LIT0) {
        words.extend([op::CONSTU, literal.into()]);
        return Some(());
    }
    let operation = Operation::of_spirv(entry[Field::Choice]).filter(|it| it.operands == entry.list.len())?;
    words.push(operation.dwarf);
    for &word in entry.list {
        let (bits, width) = if entry.set.is_non_semantic() { section.constant(word)? } else { (word.into(), 32) };
        words.push(if operation.dwarf == op::CONSTS && width == 32 { bits as i32 as u64 } else { bits });
    }
    Some(())
}
