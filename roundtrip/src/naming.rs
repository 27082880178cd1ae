//! Names for ids that depend on what a module says, never on its numbering or its order of declarations.
//!
//! A *value* (a plain type, a constant, a string) is named by its content, so equal ones merge. Anything else has an
//! identity, and is named when a walk from the kernels and linked symbols first reaches it. A name holds a hash of its
//! own declaration only, so that a change in one place does not rename the rest.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use spivot_common::spirv::Op;

use crate::decode::{Id, Instruction, Token};
use crate::graph::{Definition, Graph, Node};

/// A value whose text is no longer than this stands in place of a name.
const MAX_INLINE: usize = 56;
/// Each use of a symbol repeats its name, so the end of one that is longer than this gives way to a hash.
const MAX_SYMBOL: usize = 200;

/// How deep the comparison goes that orders declarations which nothing named reaches.
const MAX_ROUNDS: usize = 32;

pub struct Names<'a> {
    graph: &'a Graph,
    nodes: Vec<Option<String>>,
    locals: HashMap<Id, String>,
    uses_of_name: HashMap<String, usize>,
    visited: Vec<bool>,
    /// The nodes that the listing shows, in the order of the walk.
    pub listed: Vec<usize>,
    inline: Vec<bool>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl<'a> Names<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let count = graph.nodes.len();
        let mut names = Self {
            graph,
            nodes: vec![None; count],
            locals: graph.nodes.iter().flat_map(|node| local_names(&node.body)).collect(),
            uses_of_name: HashMap::new(),
            visited: vec![false; count],
            listed: Vec::new(),
            inline: vec![false; count],
        };
        names.name_values();
        let mut symbols: Vec<_> = (0..count).filter_map(|node| Some((names.symbol(node)?, node))).collect();
        symbols.sort_by_cached_key(|(symbol, node)| (symbol.clone(), names.declaration(*node, None)));
        for (symbol, node) in &symbols {
            names.nodes[*node] = Some(names.unique(format!("@{symbol}")));
        }
        for (_, node) in symbols.iter() {
            names.walk(*node);
        }
        for node in names.remaining() {
            names.walk(node);
        }
        names
    }

    pub fn of_node(&self, node: usize) -> &str {
        self.nodes[node].as_deref().unwrap_or("?")
    }

    pub fn of_local(&self, id: Id) -> &str {
        &self.locals[&id]
    }

    /// An instruction without its result, as seen from inside the node `within`.
    pub fn text(&self, instruction: &Instruction, within: Option<usize>) -> String {
        let mut words: Vec<String> = self.operands(instruction, within).collect();
        if instruction.op == Op::EntryPoint && words.len() > 2 {
            words[2..].sort_unstable();
            words.dedup();
        }
        words.insert(0, format!("{:?}", instruction.op));
        words.join(" ")
    }

    /// The texts of notes, whose order and repetition mean nothing.
    pub fn notes(&self, notes: &[Instruction], within: Option<usize>) -> Vec<String> {
        let mut texts: Vec<_> = notes.iter().map(|note| self.text(note, within)).collect();
        texts.sort_unstable();
        texts.dedup();
        texts
    }

    fn operands(&self, instruction: &Instruction, within: Option<usize>) -> impl Iterator<Item = String> {
        let result_type = instruction.result_type.map(|id| self.reference(id, within));
        result_type.into_iter().chain(instruction.operands.iter().map(move |operand| match operand {
            Token::Id(id) => self.reference(*id, within),
            Token::Text(text) => text.clone(),
        }))
    }

    fn reference(&self, id: Id, within: Option<usize>) -> String {
        match self.graph.definitions.get(&id) {
            Some(&Definition::Node(node)) => self.of_node(node).to_owned(),
            Some(&Definition::Local { function }) if within == Some(function) => self.of_local(id).to_owned(),
            Some(&Definition::Local { function }) => format!("{}/{}", self.of_node(function), self.of_local(id)),
            None => format!("%undefined.{id}"),
        }
    }

    fn declaration(&self, node: usize, within: Option<usize>) -> (String, Vec<String>) {
        let Node { head, notes, .. } = &self.graph.nodes[node];
        (self.text(head, within), self.notes(notes, within))
    }

    /// The name by which a driver or a linker knows a node.
    fn symbol(&self, node: usize) -> Option<String> {
        let names = self.graph.nodes[node].notes.iter().filter_map(|note| match (note.op, &note.operands[..]) {
            (Op::EntryPoint, [_, Token::Text(name), ..]) => Some(name),
            (Op::Decorate, [Token::Text(kind), Token::Text(name), ..]) if kind == "LinkageAttributes" => Some(name),
            _ => None,
        });
        let quoted = names.min()?;
        let bare = quoted.trim_matches('"');
        let is_plain = !bare.is_empty() && bare.chars().all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c));
        let name = if is_plain { bare } else { quoted };
        Some(match name.floor_char_boundary(MAX_SYMBOL) {
            end if end < name.len() => format!("{}...{:016x}", &name[..end], hash(name)),
            _ => name.to_owned(),
        })
    }

    fn unique(&mut self, name: String) -> String {
        let uses = self.uses_of_name.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}#{uses}") }
    }

    /// The nodes that a node refers to, in an order that does not depend on ids.
    fn successors(&self, node: usize) -> Vec<usize> {
        let Node { head, notes, body } = &self.graph.nodes[node];
        let mut ids: Vec<Id> = Vec::new();
        let own_notes = std::iter::once((head, &notes[..]));
        for (instruction, notes) in own_notes.chain(body.iter().map(|it| (it, self.graph.notes_of(it)))) {
            ids.extend(instruction.ids());
            // An interface is a set, so it cannot order the walk.
            let mut notes: Vec<_> =
                notes.iter().filter(|it| it.op != Op::EntryPoint && it.ids().next().is_some()).collect();
            notes.sort_by_cached_key(|note| self.text(note, Some(node)));
            ids.extend(notes.into_iter().flat_map(Instruction::ids));
        }
        ids.into_iter().filter_map(|id| self.graph.owner(id)).collect()
    }

    /// Names each value after its operands. What lies on a cycle, or refers to an identity, stays without a name.
    fn name_values(&mut self) {
        let mut by_content = HashMap::new();
        let mut seen = vec![false; self.nodes.len()];
        let mut stack: Vec<_> = (0..self.nodes.len()).map(|node| (node, false)).collect();
        while let Some((node, operands_done)) = stack.pop() {
            if !operands_done {
                if is_value(self.graph.nodes[node].head.op) && !std::mem::replace(&mut seen[node], true) {
                    stack.push((node, true));
                    stack.extend(self.successors(node).into_iter().map(|operand| (operand, false)));
                }
            } else if self.successors(node).into_iter().all(|operand| self.nodes[operand].is_some()) {
                self.nodes[node] = Some(self.value_name(node, &mut by_content));
            }
        }
    }

    fn value_name(&mut self, node: usize, by_content: &mut HashMap<(String, Vec<String>), String>) -> String {
        let Node { head, notes, .. } = &self.graph.nodes[node];
        let short = short_form(head, &self.operands(head, None).collect::<Vec<_>>());
        if notes.is_empty() && short.len() <= MAX_INLINE {
            self.inline[node] = true;
            return short;
        }
        let entry = by_content.entry(self.declaration(node, None));
        entry.or_insert_with_key(|content| self.unique(hashed_name(head, content))).clone()
    }

    fn walk(&mut self, root: usize) {
        let mut stack = vec![root];
        while let Some(node) = stack.pop() {
            if std::mem::replace(&mut self.visited[node], true) {
                continue;
            }
            let head = &self.graph.nodes[node].head;
            if self.nodes[node].is_none() && head.result.is_some() {
                self.nodes[node] = Some(self.unique(hashed_name(head, self.own_content(node))));
            }
            if !self.inline[node] {
                self.listed.push(node);
            }
            stack.extend(self.successors(node).into_iter().rev());
        }
    }

    /// A declaration's literals and inline values, which do not change when something that it refers to does.
    fn own_content(&self, node: usize) -> Vec<&str> {
        let head = &self.graph.nodes[node].head;
        let inline = |id| self.graph.owner(id).filter(|&it| self.inline[it]).map(|it| self.of_node(it));
        let operands = head.operands.iter().filter_map(|operand| match operand {
            Token::Id(id) => inline(*id),
            Token::Text(text) => Some(text.as_str()),
        });
        head.result_type.and_then(inline).into_iter().chain(operands).collect()
    }

    /// The nodes that no symbol reaches, in the order to walk from them: first those that nothing refers to.
    /// A type or constant that nothing uses means nothing, and is left out.
    fn remaining(&self) -> Vec<usize> {
        let matters = |node: usize| {
            let Node { head, notes, .. } = &self.graph.nodes[node];
            !is_value(head.op) || head.op == Op::String || (head.result_type.is_some() && !notes.is_empty())
        };
        let unvisited = (0..self.nodes.len()).filter(|&node| !self.visited[node]);
        let edges: HashMap<usize, Vec<usize>> = unvisited.map(|node| (node, self.successors(node))).collect();
        let mut colours: HashMap<usize, u64> = edges.keys().map(|&node| (node, self.content_hash(node))).collect();
        let mut classes = 0;
        for _ in 0..MAX_ROUNDS {
            let refined = |node, successors: &[usize]| {
                hash((colours[node], successors.iter().map(|it| colours.get(it)).collect::<Vec<_>>()))
            };
            colours = edges.iter().map(|(node, successors)| (*node, refined(node, successors))).collect();
            if std::mem::replace(&mut classes, colours.values().collect::<HashSet<_>>().len()) == classes {
                break;
            }
        }
        let mut roots: Vec<usize> =
            (0..self.nodes.len()).filter(|&node| !self.visited[node] && matters(node)).collect();
        let referred: HashSet<usize> =
            roots.iter().flat_map(|node| edges[node].iter().filter(move |it| *it != node)).copied().collect();
        roots.sort_by_key(|node| (referred.contains(node), colours[node]));
        roots
    }

    fn content_hash(&self, node: usize) -> u64 {
        let line = |it| (self.text(it, Some(node)), self.notes(self.graph.notes_of(it), Some(node)));
        hash((self.declaration(node, Some(node)), self.graph.nodes[node].body.iter().map(line).collect::<Vec<_>>()))
    }
}

fn is_value(op: Op) -> bool {
    op.info().is_some_and(|info| info.name().starts_with("Type") || info.name().starts_with("Constant"))
        || matches!(op, Op::Undef | Op::String | Op::ExtInstImport | Op::SpecConstantOp | Op::SpecConstantComposite)
}

fn hashed_name(head: &Instruction, content: impl Hash) -> String {
    format!("%{}.{:06x}", head.stem(), hash(content) >> 40)
}

/// A value as an expression: `u32`, `7:u32`, `Pointer(CrossWorkgroup f32)`.
fn short_form(head: &Instruction, operands: &[String]) -> String {
    match (head.op, operands) {
        (Op::TypeInt, [width, signed]) if signed == "0" => format!("u{width}"),
        (Op::TypeFloat, [width]) => format!("f{width}"),
        (Op::Constant, [of_type, value]) => format!("{value}:{of_type}"),
        (Op::String, [text]) => text.clone(),
        (_, []) => head.stem(),
        _ => format!("{}({})", head.stem(), operands.join(" ")),
    }
}

/// `%b2` for a block and `%b2.Load.3` for its third load, so that one more instruction renames few others.
fn local_names(body: &[Instruction]) -> impl Iterator<Item = (Id, String)> {
    let mut block = 0;
    let mut counts: HashMap<Op, usize> = HashMap::new();
    body.iter().filter_map(move |instruction| {
        let id = instruction.result?;
        if instruction.op == Op::Label {
            block += 1;
            counts.clear();
            return Some((id, format!("%b{block}")));
        }
        let count = counts.entry(instruction.op).or_default();
        *count += 1;
        Some((
            id,
            match instruction.op {
                Op::FunctionParameter if block == 0 => format!("%arg{count}"),
                op => format!("%b{block}.{}.{count}", op.info().map_or("", |info| info.name())),
            },
        ))
    })
}
