//! Takes out the glue that the reader puts around a call, where it only undoes the glue that the writer has added.
//!
//! `isnan` returns an `int`: the reader compares that with 0, and the writer selects 1 or 0. Without this pass every
//! round trip would add two instructions.

use rustc_hash::FxHashMap;
use spivot_common::spirv::Op;

use super::Site;
use crate::code::{Code, Id, Operand, Operands, pseudo};

/// What the builtins of one function have left to fold.
#[derive(Debug, Default)]
pub struct Folds {
    /// For a glue value: the instruction and further operands that undo it, and what that gives.
    undoings: FxHashMap<Id, (Op, Operands, Id)>,
    /// The size of each image that a block has asked for.
    pub(super) sizes: FxHashMap<(Id, Id), Id>,
    /// Variables that the reader made to pass a value by pointer.
    pub(super) temporaries: Vec<Id>,
}

impl Site<'_, '_> {
    /// Notes that `op glue rest...` is `original`. Returns `glue`.
    pub(super) fn undone_by(&mut self, glue: Id, op: Op, rest: &[Operand], original: Id) -> Id {
        if !self.code()[glue].is_global {
            self.code().glue(glue);
            self.folds().undoings.insert(glue, (op, rest.into(), original));
        }
        glue
    }
}

type Replacements = FxHashMap<Id, Id>;

impl Folds {
    /// Folds a finished body, and forgets it.
    pub fn apply(&mut self, code: &mut Code, body: &mut Vec<Id>) {
        if self.undoings.is_empty() && self.sizes.is_empty() && self.temporaries.is_empty() {
            return;
        }
        let folds = std::mem::take(self);
        let mut replacements = Replacements::default();
        forward_temporaries(code, body, &folds.temporaries, &mut replacements);
        body.retain(|&id| {
            replace_operands(code, id, &replacements);
            let simpler = folds.undone(code, id).or_else(|| rebuilt_size(code, id));
            replacements.extend(simpler.map(|simpler| (id, simpler)));
            simpler.is_none()
        });
        for &id in body.iter() {
            if code[id].op == Op::Phi {
                replace_operands(code, id, &replacements);
            }
        }
    }

    fn undone(&self, code: &Code, id: Id) -> Option<Id> {
        let [Operand::Id(glue), rest @ ..] = code.operands(id) else { return None };
        let (op, expected, original) = self.undoings.get(code[*glue].is_glue.then_some(glue)?)?;
        (code[id].op == *op && rest == &expected[..] && code.ty(id) == code.ty(*original)).then_some(*original)
    }
}

fn replace_operands(code: &mut Code, id: Id, replacements: &Replacements) {
    if replacements.is_empty() {
        return;
    }
    for operand in code.operands_mut(id) {
        while let Operand::Id(used) = *operand
            && let Some(&simpler) = replacements.get(&used)
        {
            *operand = simpler.into();
        }
    }
}

/// The size of an image, if `last` ends a chain of insertions that puts it together from its own lanes.
fn rebuilt_size(code: &mut Code, last: Id) -> Option<Id> {
    let ty = code.ty(last);
    if code[last].op != Op::CompositeInsert || !(2..=3).contains(&code.types.lanes(ty)) {
        return None;
    }
    let (mut chain, mut lanes) = (vec![last], Vec::new());
    for lane in (0..code.types.lanes(ty)).rev() {
        let link = chain[chain.len() - 1];
        match code.operands(link) {
            &[Operand::Id(member), Operand::Id(rest), Operand::Literal(index)]
                if index == lane && code[link].op == Op::CompositeInsert =>
            {
                lanes.insert(0, member);
                chain.push(rest);
            }
            _ => return None,
        }
    }
    let source = code.uses(lanes[0]).next()?;
    let whole = matches!(code[source].op, Op::ImageQuerySize | Op::ImageQuerySizeLod)
        .then(|| code.taken_apart(ty, &lanes))??;
    for &link in &chain[1..chain.len() - 1] {
        code.glue(link);
    }
    Some(whole)
}

/// Replaces each load of a temporary by the value that its block stored last, if that removes the temporary.
fn forward_temporaries(code: &Code, body: &mut Vec<Id>, temporaries: &[Id], replacements: &mut Replacements) {
    #[derive(Default)]
    struct Temporary {
        escapes: bool,
        /// The block, and the value.
        stored: Option<(Id, Id)>,
        loads: Vec<(Id, Id)>,
        instructions: Vec<Id>,
    }

    if temporaries.is_empty() {
        return;
    }
    let mut states: Vec<_> = temporaries
        .iter()
        .map(|&variable| Temporary { instructions: vec![variable], ..Temporary::default() })
        .collect();
    let mut pointers: FxHashMap<Id, usize> = temporaries.iter().copied().zip(0..).collect();
    let mut block = body[0];
    for &id in body.iter().filter(|&&id| code[id].op != pseudo::DEBUG_RECORD) {
        if code[id].op == Op::Label {
            block = id;
        }
        for (position, used) in code.uses(id).enumerate() {
            let Some(&index) = pointers.get(&used) else { continue };
            let state = &mut states[index];
            let current = state.stored.filter(|&(owner, value)| owner == block && code.ty(value) == code.ty(id));
            match (code[id].op, current) {
                (Op::PtrCastToGeneric | pseudo::POINTER_TO, _) => _ = pointers.insert(id, index),
                (Op::Store, _) if position == 0 => state.stored = Some((block, code.id_operand(id, 1))),
                (Op::Load, Some((_, value))) => state.loads.push((id, value)),
                _ => state.escapes = true,
            }
            state.instructions.push(id);
        }
    }
    let forwarded = states.iter().filter(|state| !state.escapes && state.stored.is_some());
    replacements.extend(forwarded.clone().flat_map(|state| state.loads.iter().copied()));
    let removed: rustc_hash::FxHashSet<Id> = forwarded.flat_map(|state| state.instructions.iter().copied()).collect();
    body.retain(|id| !removed.contains(id));
}
