//! Prints a module under its canonical names.

use spivot_common::spirv::Op;

use crate::graph::{Graph, Node};
use crate::naming::Names;

/// The header's lines and the declarations, each sorted, then the functions in the order that they are reached.
pub fn print(version: &str, graph: &Graph) -> String {
    let names = Names::new(graph);
    let (mut header, mut declarations, mut functions) = (Vec::new(), Vec::new(), Vec::new());
    for &node in &names.listed {
        let head = &graph.nodes[node].head;
        let section = match head.op {
            Op::Function => &mut functions,
            _ if head.result.is_none() => &mut header,
            _ => &mut declarations,
        };
        section.push(print_node(graph, &names, node));
    }
    let strings = graph.nodes.iter().filter(|node| node.head.op == Op::String);
    header.extend(strings.map(|node| names.text(&node.head, None) + "\n"));
    for section in [&mut header, &mut declarations] {
        section.sort_unstable();
        section.dedup();
    }
    format!("Version {version}\n{}\n{}\n{}", header.concat(), declarations.concat(), functions.join("\n"))
}

fn print_node(graph: &Graph, names: &Names, node: usize) -> String {
    let Node { head, notes, body } = &graph.nodes[node];
    let mut text = String::new();
    let mut print = |indent: &str, name: Option<&str>, instruction, notes| {
        text.push_str(indent);
        text.extend(name.into_iter().flat_map(|name| [name, " = "]));
        text.extend([&names.text(instruction, Some(node)), "\n"]);
        for note in names.notes(notes, Some(node)) {
            text.extend([indent, "    ! ", &note, "\n"]);
        }
    };
    print("", head.result.map(|_| names.of_node(node)), head, notes);
    for instruction in body {
        let indent = if instruction.op == Op::Label { " " } else { "  " };
        print(indent, instruction.result.map(|id| names.of_local(id)), instruction, graph.notes_of(instruction));
    }
    text
}
