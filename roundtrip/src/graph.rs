//! A module as a graph of declarations, each with all that is said about it.

use std::collections::HashMap;

use spivot_common::Result;
use spivot_common::spirv::Op;
use spivot_common::spirv::limits::Budget;

use crate::decode::{Id, Instruction, Token};

/// A module-level instruction, or a whole function.
pub struct Node {
    pub head: Instruction,
    /// Decorations, execution modes, entry points and the source line; for a function, not those of its values.
    pub notes: Vec<Instruction>,
    /// The rest of a function.
    pub body: Vec<Instruction>,
}

/// What an id stands for.
#[derive(Clone, Copy)]
pub enum Definition {
    Node(usize),
    /// A parameter, block or value of a function.
    Local {
        function: usize,
    },
}

pub struct Graph {
    pub nodes: Vec<Node>,
    pub definitions: HashMap<Id, Definition>,
    /// The decorations of parameters and values.
    pub local_notes: HashMap<Id, Vec<Instruction>>,
}

impl Graph {
    pub fn new(instructions: Vec<Instruction>, budget: &Budget) -> Result<Self> {
        let mut graph = Self { nodes: Vec::new(), definitions: HashMap::new(), local_notes: HashMap::new() };
        let mut notes = Notes::default();
        let mut line = None;
        let mut in_function = false;
        for instruction in instructions {
            match instruction.op {
                Op::Name | Op::MemberName | Op::Nop | Op::TypeForwardPointer | Op::DecorationGroup => {}
                Op::FunctionEnd => (in_function, line) = (false, None),
                _ if in_function => graph.extend_function(instruction),
                Op::Line => line = Some(instruction),
                Op::NoLine => line = None,
                Op::GroupDecorate | Op::GroupMemberDecorate => notes.groups.push(instruction),
                _ if target_position(instruction.op).is_some() => notes.add(instruction),
                op if is_continuation(op) && !graph.nodes.is_empty() => {
                    let last = graph.nodes.len() - 1;
                    graph.nodes[last].head.operands.extend(instruction.operands);
                }
                op => {
                    in_function = op == Op::Function;
                    let has_position = in_function || op == Op::Variable || op == Op::UntypedVariableKHR;
                    graph.add_node(instruction, line.iter().filter(|_| has_position).cloned().collect());
                }
            }
        }
        for (target, notes) in notes.by_target(budget)? {
            match graph.definitions.get(&target) {
                Some(&Definition::Node(node)) => graph.nodes[node].notes.extend(notes),
                Some(Definition::Local { .. }) => drop(graph.local_notes.insert(target, notes)),
                None => notes.into_iter().for_each(|note| graph.add_node(note, Vec::new())),
            }
        }
        for node in graph.nodes.iter_mut() {
            order_locals(&mut node.body);
        }
        Ok(graph)
    }

    fn add_node(&mut self, head: Instruction, notes: Vec<Instruction>) {
        if let Some(id) = head.result {
            self.definitions.insert(id, Definition::Node(self.nodes.len()));
        }
        self.nodes.push(Node { head, notes, body: Vec::new() });
    }

    fn extend_function(&mut self, instruction: Instruction) {
        let function = self.nodes.len() - 1;
        if let Some(id) = instruction.result {
            self.definitions.insert(id, Definition::Local { function });
        }
        self.nodes[function].body.push(instruction);
    }

    pub fn notes_of(&self, instruction: &Instruction) -> &[Instruction] {
        instruction.result.and_then(|id| self.local_notes.get(&id)).map_or(&[], Vec::as_slice)
    }

    /// The node that defines an id, or whose body does.
    pub fn owner(&self, id: Id) -> Option<usize> {
        self.definitions.get(&id).map(|(&Definition::Node(node) | &Definition::Local { function: node })| node)
    }
}

/// Instructions about another id, each without that operand.
#[derive(Default)]
struct Notes {
    direct: HashMap<Id, Vec<Instruction>>,
    groups: Vec<Instruction>,
}

impl Notes {
    fn add(&mut self, mut note: Instruction) {
        let position = target_position(note.op).unwrap_or_default();
        if let Some(&Token::Id(target)) = note.operands.get(position) {
            note.operands.remove(position);
            self.direct.entry(target).or_default().push(note);
        }
    }

    /// Gives each target of a decoration group its own copy of the decorations.
    fn by_target(mut self, budget: &Budget) -> Result<HashMap<Id, Vec<Instruction>>> {
        let mut groups = HashMap::new();
        for group in self.groups.iter().filter_map(|it| it.ids().next()) {
            groups.entry(group).or_insert_with(|| self.direct.remove(&group).unwrap_or_default());
        }
        for application in &self.groups {
            let [Token::Id(group), targets @ ..] = &application.operands[..] else { continue };
            let of_members = application.op == Op::GroupMemberDecorate;
            for target in targets.chunks(1 + usize::from(of_members)) {
                let [Token::Id(id), member @ ..] = target else { continue };
                budget.spend(groups[group].iter().map(Instruction::size).sum())?;
                self.direct.entry(*id).or_default().extend(groups[group].iter().map(|note| Instruction {
                    op: if of_members { Op::MemberDecorate } else { note.op },
                    operands: [member, &note.operands].concat(),
                    ..note.clone()
                }));
            }
        }
        Ok(self.direct)
    }
}

/// Which operand is the id that an instruction is about, if it is about one.
fn target_position(op: Op) -> Option<usize> {
    match op {
        Op::Decorate | Op::DecorateId | Op::DecorateString | Op::MemberDecorate | Op::MemberDecorateString => Some(0),
        Op::ExecutionMode | Op::ExecutionModeId => Some(0),
        Op::EntryPoint => Some(1),
        _ => None,
    }
}

fn is_continuation(op: Op) -> bool {
    matches!(
        op,
        Op::SourceContinued
            | Op::TypeStructContinuedINTEL
            | Op::ConstantCompositeContinuedINTEL
            | Op::SpecConstantCompositeContinuedINTEL
    )
}

/// Puts a function's variables in the order of their first use, and the edges of a phi in that of their blocks.
fn order_locals(body: &mut [Instruction]) {
    let labels = body.iter().filter(|it| it.op == Op::Label).filter_map(|it| it.result);
    let blocks: HashMap<Id, usize> = labels.zip(0..).collect();
    for phi in body.iter_mut().filter(|it| it.op == Op::Phi) {
        phi.operands.as_chunks_mut::<2>().0.sort_by_key(|[_, parent]| parent.id().and_then(|id| blocks.get(&id)));
    }
    let is_variable = |it: &Instruction| it.op == Op::Variable || it.op == Op::UntypedVariableKHR;
    let variables = body.iter().filter(|it| is_variable(it)).filter_map(|it| it.result);
    let mut first_use: HashMap<Id, usize> = variables.map(|id| (id, usize::MAX)).collect();
    for (position, id) in body.iter().flat_map(Instruction::ids).enumerate() {
        first_use.entry(id).and_modify(|first| *first = position.min(*first));
    }
    for run in body.chunk_by_mut(|a, b| is_variable(a) && is_variable(b)) {
        run.sort_by_key(|variable| variable.result.and_then(|id| first_use.get(&id)));
    }
}
