//! Decorations by their target, with groups resolved.

use rustc_hash::FxHashMap;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::limits::{self, Budget};
use spivot_common::spirv::{Decoration, Op};
use spivot_common::{Error, Result};

use super::Layout;

/// One decoration on one target.
#[derive(Clone, Copy, Debug)]
pub struct Decorated<'a> {
    pub target: Id,
    /// The member of a struct that is decorated, if it is one.
    pub member: Option<u32>,
    pub kind: Decoration,
    /// The words after the kind, unchecked.
    pub operands: &'a [u32],
    /// The offset of the instruction that states the decoration.
    pub offset: u32,
}

impl Decorated<'_> {
    pub fn operand(&self, index: usize) -> Result<u32> {
        self.operands.get(index).copied().ok_or_else(|| {
            Error::invalid(format!("{:?} has too few operands", self.kind)).at_word(self.offset as usize, "OpDecorate")
        })
    }
}

impl<'a> Layout<'a> {
    /// Those of the id and then those of its members, each in the module's order. One may be repeated.
    #[inline]
    pub fn decorations(&self, id: Id) -> &[Decorated<'a>] {
        let (start, end) = self.notes(id).decorations;
        &self.decorations[start as usize..end as usize]
    }

    /// The first decoration of this kind on the id itself.
    #[inline]
    pub fn decoration(&self, id: Id, kind: Decoration) -> Option<&Decorated<'a>> {
        self.decorations(id)
            .iter()
            .take_while(|decorated| decorated.member.is_none())
            .find(|decorated| decorated.kind == kind)
    }

    pub(super) fn index_decorations(&mut self, annotations: &[Instruction<'a>]) -> Result<()> {
        let (applications, statements): (Vec<_>, Vec<_>) =
            annotations.iter().partition(|inst| matches!(inst.op, Op::GroupDecorate | Op::GroupMemberDecorate));
        let mut all = statements.into_iter().map(stated).collect::<Result<Vec<_>>>()?;
        if !applications.is_empty() {
            self.apply_groups(&applications, &mut all)?;
        }
        all.sort_by_key(|decorated| (decorated.target, decorated.member.is_some()));
        let (binary, mut start) = (self.binary, 0);
        for run in all.chunk_by(|a, b| a.target == b.target) {
            let end = start + run.len() as u32;
            let own = run.partition_point(|decorated| decorated.member.is_none());
            let is_struct = || self.definition(run[0].target).is_ok_and(|inst| inst.op == Op::TypeStruct);
            let searched = if own < run.len() && is_struct() { own } else { run.len() };
            let notes = limits::DECORATIONS.check(searched as u64).and_then(|()| self.notes_mut(run[0].target));
            notes.map_err(|error| binary.instruction_at(run[0].offset).locate(error))?.decorations = (start, end);
            start = end;
        }
        self.decorations = all;
        Ok(())
    }

    fn apply_groups(&self, applications: &[&Instruction<'a>], all: &mut Vec<Decorated<'a>>) -> Result<()> {
        let mut groups: FxHashMap<Id, Vec<Decorated<'a>>> = FxHashMap::default();
        let is_group = |id| self.definition(id).is_ok_and(|inst| inst.op == Op::DecorationGroup);
        for decorated in all.extract_if(.., |decorated| is_group(decorated.target)) {
            groups.entry(decorated.target).or_default().push(decorated);
        }
        let budget = Budget::for_words(self.binary.words().len());
        for inst in applications {
            let ([group], targets) = inst.split()?;
            if !is_group(group) {
                return Err(inst.locate(Error::invalid(format!("%{group} is not a decoration group"))));
            }
            let members = groups.get(&group).map_or(&[][..], Vec::as_slice);
            budget.spend(members.len() as u64 * targets.len() as u64).map_err(|error| inst.locate(error))?;
            for place in targets.chunks(if inst.op == Op::GroupDecorate { 1 } else { 2 }) {
                let (target, member) = (place[0], place.get(1).copied());
                all.extend(members.iter().map(|&decorated| Decorated { target, member, ..decorated }));
            }
        }
        Ok(())
    }
}

fn stated<'a>(inst: &Instruction<'a>) -> Result<Decorated<'a>> {
    let (target, member, kind, operands) = if matches!(inst.op, Op::MemberDecorate | Op::MemberDecorateString) {
        let ([target, member, kind], operands) = inst.split()?;
        (target, Some(member), kind, operands)
    } else {
        let ([target, kind], operands) = inst.split()?;
        (target, None, kind, operands)
    };
    Ok(Decorated { target, member, kind: Decoration(kind), operands, offset: inst.offset })
}
