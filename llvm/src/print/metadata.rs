//! The spelling of metadata. Nodes are numbered as they are first named, each followed by those that it leads to.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Printer, put, quoted};
use crate::bitstream::unrotate_sign;
use crate::ir::ConstantId;
use crate::metadata::dwarf::{op, steps};
use crate::metadata::fields::Form;
use crate::metadata::record::{NAMED_LANGUAGE, Record, SECOND_BIT, VALUE_AT, WIDTH_AT};
use crate::metadata::{Kind, Location, NodeId};
use crate::spelling::debug::Names;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Numbered {
    Node(NodeId),
    Location(Location),
}

#[derive(Default)]
pub struct Numbers(IndexSet<Numbered, FxBuildHasher>);

/// A name after its `!`.
pub fn name(name: &str) -> String {
    let spell = |(index, byte): (usize, u8)| match byte {
        _ if byte.is_ascii_alphabetic() || b"-$._".contains(&byte) || index > 0 && byte.is_ascii_digit() => {
            char::from(byte).to_string()
        }
        _ => format!("\\{byte:02X}"),
    };
    name.bytes().enumerate().map(spell).collect()
}

fn expression(words: &[u64]) -> String {
    let step = |step: &[u64]| {
        let mut parts = vec![Names::Operations.spell(step[0])];
        parts.extend(step[1..].iter().map(u64::to_string));
        if let [op::CONVERT, _, encoding] = *step {
            parts[2] = Names::Encodings.spell(encoding);
        }
        parts.join(", ")
    };
    format!("!DIExpression({})", steps(words).map(step).collect::<Vec<_>>().join(", "))
}

/// Spells the value of an enumerator.
fn wide_value(record: &Record) -> String {
    let [low, high] = [VALUE_AT, VALUE_AT + 1].map(|at| u128::from(unrotate_sign(record.word(at))));
    let unused = 128 - record.word(WIDTH_AT).clamp(1, 128);
    let bits = (high << 64 | low) << unused;
    if record.word(0) & SECOND_BIT != 0 { (bits >> unused).to_string() } else { (bits as i128 >> unused).to_string() }
}

impl Printer<'_> {
    /// The nodes of variables and of named metadata come first.
    pub(super) fn number_module_nodes(&mut self) {
        let module = self.module;
        let variables = module
            .variables
            .items()
            .iter()
            .flat_map(|it| it.debug.iter().chain(it.attachments.iter().map(|it| &it.node)));
        for &node in variables.chain(module.named_metadata.iter().flat_map(|(_, nodes)| nodes)) {
            self.number_node(Numbered::Node(node));
        }
    }

    fn number_node(&mut self, root: Numbered) -> usize {
        let (graph, mut pending) = (&self.module.metadata, vec![root]);
        while let Some(next) = pending.pop() {
            if !self.nodes.0.insert(next) {
                continue;
            }
            let references: Vec<_> = match next {
                Numbered::Node(node) => graph.references(node).collect(),
                Numbered::Location(location) => vec![location.scope, location.inlined_at],
            };
            let has_number = |node: &NodeId| {
                !node.is_none() && !matches!(graph[*node].kind, Kind::Text | Kind::Constant | Kind::Expression)
            };
            pending.extend(references.into_iter().rev().filter(has_number).map(Numbered::Node));
        }
        self.nodes.0.get_index_of(&root).unwrap_or(0)
    }

    pub(super) fn location_reference(&mut self, location: Location) {
        let number = self.number_node(Numbered::Location(location));
        put!(self, "!{number}");
    }

    pub(super) fn node_reference(&mut self, id: NodeId) {
        let graph = &self.module.metadata;
        match graph[id].kind {
            _ if id.is_none() => self.out += "null",
            Kind::Text => put!(self, "!{}", quoted(graph.text(id))),
            Kind::Constant => self.typed_constant(ConstantId(graph[id].number)),
            Kind::Expression => self.out += &expression(graph.expression(id)),
            _ => {
                let number = self.number_node(Numbered::Node(id));
                put!(self, "!{number}");
            }
        }
    }

    fn tuple(&mut self, items: &[NodeId]) {
        self.out += "!{";
        for (index, &item) in items.iter().enumerate() {
            self.out += if index == 0 { "" } else { ", " };
            self.node_reference(item);
        }
        self.out += "}\n";
    }

    pub(super) fn metadata(&mut self) {
        let (module, graph) = (self.module, &self.module.metadata);
        self.out.push('\n');
        for (key, nodes) in &module.named_metadata {
            put!(self, "!{} = ", name(key));
            self.tuple(nodes);
        }
        self.out.push('\n');
        for number in 0..self.nodes.0.len() {
            let (id, record) = match self.nodes.0[number] {
                Numbered::Node(id) => (id, graph.record(id)),
                Numbered::Location(location) => (NodeId::NONE, Some(Record::of_location(location))),
            };
            put!(self, "!{number} = {}", if graph[id].is_distinct { "distinct " } else { "" });
            match record {
                Some(record) => self.debug_node(&record),
                None => self.tuple(graph.list(id)),
            }
        }
    }

    fn debug_node(&mut self, record: &Record) {
        put!(self, "!{}(", record.class.name);
        let start = self.out.len();
        for row in record.class.rows {
            let word = match row.form {
                Form::SecondBit => record.word(0) & SECOND_BIT,
                _ => record.words.get(row.at).copied().unwrap_or(row.default),
            };
            let is_named_language = row.form == Form::Named(Names::Languages) && word & NAMED_LANGUAGE != 0;
            let is_node = record.class.is_reference(row, record.word(0));
            let is_zero =
                row.form == Form::Extent && is_node && self.module.metadata.integer(NodeId(word as u32)) == Some(0);
            if (word == row.default || is_zero) && !row.is_always {
                continue;
            }
            let name = if is_named_language { "sourceLanguageName" } else { &row.name };
            put!(self, "{}{name}: ", if self.out.len() == start { "" } else { ", " });
            let text = match row.form {
                _ if is_named_language => Names::Dwarf6Languages.spell(word - NAMED_LANGUAGE),
                _ if is_node => {
                    self.reference_in_field(row.form, NodeId(word as u32));
                    continue;
                }
                Form::Boolean | Form::SecondBit => (word != 0).to_string(),
                Form::Signed => (word as i32).to_string(),
                Form::Successor => (word - 1).to_string(),
                Form::Named(names) | Form::Set(names) => names.spell(word),
                Form::Wide => wide_value(record),
                _ => word.to_string(),
            };
            self.out += &text;
        }
        self.out += ")\n";
    }

    fn reference_in_field(&mut self, form: Form, node: NodeId) {
        let graph = &self.module.metadata;
        match (form, graph.integer(node)) {
            (Form::Text, _) => self.out += &quoted(graph.text(node)),
            (Form::Bound, Some(bound)) => put!(self, "{bound}"),
            (Form::Extent, Some(bits)) => put!(self, "{}", bits as u64),
            _ => self.node_reference(node),
        }
    }
}
