//! Recognises the reader's own output, so that a module which is read and written again stays the same.
//!
//! An OpenCL C function rarely has just the operands of its instruction, so each direction adds a few instructions
//! around a call. We call those *glue*. `isnan`, for one, returns an `int`: the reader compares that with 0 to get the
//! instruction's boolean, and the writer selects 1 or 0 to get the function's `int`. Left alone, every round trip would
//! add these two instructions. Three things prevent that:
//!
//! - [`Readback`] remembers the writer's glue in a function, and removes an instruction that only undoes it.
//! - [`undo`] and [`unpadded`] look through the reader's glue in a call's arguments.
//! - What no argument can say, the reader leaves on the call as a [`spivot_common::conventions::CallNote`].
//!
//! None of it bears on results. IR from any other source merely finds nothing to remove.

use rustc_hash::FxHashMap;
use spivot_common::registry::recode::Step;
use spivot_common::spirv::Op;

use crate::builder::Builder;
use crate::code::{Code, Id, Ids, Operand, Operands, pseudo};

/// What the builtins of one function have left to fold.
#[derive(Debug, Default)]
pub struct Readback {
    /// Maps a glue value to the instruction and further operands that undo it, and to what that gives.
    pub undoings: FxHashMap<Id, (Op, Operands, Id)>,
    /// The size of each image that a block has asked for.
    pub sizes: FxHashMap<(Id, Id), Id>,
    /// Variables that the reader made to pass a value by pointer.
    pub temporaries: Vec<Id>,
}

type Replacements = FxHashMap<Id, Id>;

impl Readback {
    /// Simplifies a finished body.
    pub fn apply(self, builder: &mut Builder, body: &mut Vec<Id>) {
        if self.undoings.is_empty() && self.sizes.is_empty() && self.temporaries.is_empty() {
            return;
        }
        let mut replacements = Replacements::default();
        forward_temporaries(&mut builder.code, body, &self.temporaries, &mut replacements);
        body.retain(|&id| {
            replace_operands(builder, id, &replacements);
            let simpler = self.undone(&builder.code, id).or_else(|| rebuilt_size(builder, id));
            if let Some(simpler) = simpler {
                replacements.insert(id, simpler);
                builder.code.discard(id);
            }
            simpler.is_none()
        });
        for &id in body.iter() {
            if builder.code[id].op == Op::Phi {
                replace_operands(builder, id, &replacements);
            }
        }
    }

    fn undone(&self, code: &Code, id: Id) -> Option<Id> {
        let [Operand::Id(glue), rest @ ..] = code.operands(id) else { return None };
        let (op, expected, original) = self.undoings.get(code[*glue].is_glue.then_some(glue)?)?;
        (code[id].op == *op && rest == &expected[..] && code.ty(id) == code.ty(*original)).then_some(*original)
    }
}

fn replace_operands(builder: &mut Builder, id: Id, replacements: &Replacements) {
    if replacements.is_empty() {
        return;
    }
    for operand in builder.code.operands_mut(id) {
        while let Operand::Id(used) = *operand
            && let Some(&simpler) = replacements.get(&used)
        {
            *operand = simpler.into();
        }
    }
}

/// The size of an image, if `last` ends a chain of insertions that puts it together from its own lanes.
fn rebuilt_size(builder: &mut Builder, last: Id) -> Option<Id> {
    let ty = builder.ty(last);
    if builder.code[last].op != Op::CompositeInsert || !(2..=3).contains(&builder.code.types.lanes(ty)) {
        return None;
    }
    let (mut chain, mut lanes) = (vec![last], Vec::new());
    for lane in (0..builder.code.types.lanes(ty)).rev() {
        let link = chain[chain.len() - 1];
        match builder.code.operands(link) {
            &[Operand::Id(member), Operand::Id(rest), Operand::Literal(index)]
                if index == lane && builder.code[link].op == Op::CompositeInsert =>
            {
                lanes.insert(0, member);
                chain.push(rest);
            }
            _ => return None,
        }
    }
    let source = builder.code.uses(lanes[0]).next()?;
    let whole = matches!(builder.code[source].op, Op::ImageQuerySize | Op::ImageQuerySizeLod)
        .then(|| builder.taken_apart(ty, &lanes))??;
    for &link in &chain[1..chain.len() - 1] {
        builder.code.glue(link);
    }
    Some(whole)
}

/// Replaces each load of a temporary by the value that its block stored last, if that removes the temporary.
fn forward_temporaries(code: &mut Code, body: &mut Vec<Id>, temporaries: &[Id], replacements: &mut Replacements) {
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
    for id in body.extract_if(.., |id| removed.contains(id)) {
        code.discard(id);
    }
}

/// The value that these steps made `value` from.
pub fn undo(builder: &mut Builder, mut value: Id, steps: &[Step]) -> Option<Id> {
    let mut chain = Ids::new();
    for &step in steps.iter().rev() {
        let ((op, number), is_swapped) = (step.operation(), matches!(step, Step::LookUp(_)));
        if builder.code[value].op != op
            || builder.code.known_bits(builder.code.id_operand(value, usize::from(!is_swapped))) != Some(number.into())
        {
            return None;
        }
        chain.push(value);
        value = builder.code.id_operand(value, usize::from(is_swapped));
    }
    for link in chain {
        builder.code.glue(link);
    }
    Some(value)
}

/// The vector of three lanes that this one only pads to four, or else itself.
pub fn unpadded(builder: &mut Builder, vector: Id) -> Id {
    const PADDING: [Operand; 4] =
        [Operand::Literal(0), Operand::Literal(1), Operand::Literal(2), Operand::Literal(u32::MAX)];
    if builder.code[vector].op != Op::VectorShuffle || builder.code.operands(vector)[2..] != PADDING {
        return vector;
    }
    let source = builder.code.id_operand(vector, 0);
    if builder.code.types.lanes(builder.ty(source)) != 3 {
        return vector;
    }
    builder.code.glue(vector);
    source
}
