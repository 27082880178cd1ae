//! Debug information: nodes, locations and records.

use super::Builder;
use crate::ir::{COMPILE_UNITS, ConstantKind, Flags, Instruction, MODULE_FLAGS, Opcode, TypeId, TypeKind, Value};
use crate::metadata::dwarf::tag;
use crate::metadata::{Graph, Kind, Location, Node, NodeId};

/// How a module flag merges when modules are linked.
const WARNING_FLAG: u32 = 2;
const MAXIMUM_FLAG: u32 = 7;
const DEBUG_INFO_VERSION: u32 = 3;

/// Copies the nodes of a graph into the module, as the graph grows.
///
/// Each link must lead to a node of the kind that LLVM expects there. Only a unit, a class or a function definition
/// may have one that leads to a later node.
#[derive(Clone)]
pub struct DebugCopier {
    copies: Vec<NodeId>,
}

impl Default for DebugCopier {
    fn default() -> Self {
        Self { copies: vec![NodeId::NONE] }
    }
}

fn is_distinct(node: &Node) -> bool {
    match node.kind {
        Kind::CompositeType => node.tag != tag::ARRAY,
        Kind::Subprogram => node.is_definition(),
        kind => matches!(kind, Kind::Unit | Kind::Block | Kind::GlobalVariable | Kind::Location),
    }
}

impl DebugCopier {
    /// Copies the nodes that were added since the last call. A new unit joins the module's list.
    pub fn catch_up(&mut self, builder: &Builder, graph: &Graph) {
        let new = (self.copies.len() as u32..graph.bound() as u32).map(NodeId);
        for id in new.clone() {
            let node = &graph[id];
            let copy = match node.kind {
                Kind::Other => NodeId::NONE,
                Kind::Text => builder.md_string(graph.text(id)),
                Kind::List => builder.md_node(&graph.list(id).iter().map(|&item| self.copy(item)).collect::<Vec<_>>()),
                Kind::Expression => builder.state().intern_expression(graph.expression(id)),
                Kind::Constant => {
                    let constant =
                        builder.int_type(node.size as u32).and_then(|ty| builder.const_bits(ty, node.offset));
                    constant.and_then(|constant| builder.md_constant(constant)).unwrap_or_default()
                }
                _ => {
                    builder.state().intern_node(Node { is_distinct: is_distinct(node), ..self.with_copied_links(node) })
                }
            };
            if node.kind == Kind::Unit {
                builder.add_named_metadata(COMPILE_UNITS, &[copy]);
            }
            self.copies.push(copy);
        }
        for id in new.filter(|&id| is_distinct(&graph[id])) {
            builder.state().module.metadata[self.copy(id)].links = self.with_copied_links(&graph[id]).links;
        }
    }

    fn with_copied_links(&self, node: &Node) -> Node {
        Node { links: node.links.map(|link| self.copy(link)), ..*node }
    }

    /// The module's node for one of the graph.
    pub fn copy(&self, id: NodeId) -> NodeId {
        self.copies.get(id.index()).copied().unwrap_or_default()
    }

    /// `None` if it has no scope.
    pub fn location(&self, location: Location) -> Option<Location> {
        let (scope, inlined_at) = (self.copy(location.scope), self.copy(location.inlined_at));
        // LLVM has 16 bits for a column, and takes a larger one as unknown.
        let column = if location.column > u16::MAX.into() { 0 } else { location.column };
        (!scope.is_none()).then_some(Location { scope, inlined_at, column, ..location })
    }
}

impl Builder {
    /// Gives a function its subprogram, or a global variable a placed global. Any other pair is ignored.
    pub fn attach_debug(&self, global: Value, node: NodeId) {
        let module = &mut self.state().module;
        match (module.constant(global), module.metadata[node].kind) {
            (Some(&ConstantKind::Function(function)), Kind::Subprogram) => module.functions[function].subprogram = node,
            (Some(&ConstantKind::Variable(variable)), Kind::PlacedGlobal) => {
                module.variables[variable].debug.push(node)
            }
            _ => {}
        }
    }

    /// Puts a record at the cursor. No value means that it was optimised out, and only an address can be declared.
    pub fn debug_record(
        &self,
        variable: NodeId,
        expression: NodeId,
        location: Location,
        value: Option<Value>,
        declares: bool,
    ) {
        let is_address = |&value: &Value| {
            matches!(self.module().types.kind(self.type_of(value)), TypeKind::Pointer(_) | TypeKind::Int(_))
        };
        let value = value.filter(|value| !declares || is_address(value));
        let flags = if declares && value.is_some() { Flags::DECLARES } else { Flags::empty() };
        let (position, opcode) = (self.position(), Opcode::DebugRecord { variable, expression });
        if self.block().is_some() {
            self.set_debug_location(Some(location));
            self.state()
                .draft
                .insert(Instruction { flags, ..Instruction::new(opcode, TypeId::VOID, value.as_slice()) });
            self.move_to(position);
        }
    }

    /// Marks the module as one with debug information, when all its functions are closed. A DWARF version of 0 is left
    /// out.
    pub fn finish_debug_info(&self, dwarf_version: u32) {
        let flags =
            [(MAXIMUM_FLAG, "Dwarf Version", dwarf_version), (WARNING_FLAG, "Debug Info Version", DEBUG_INFO_VERSION)];
        for (merging, name, version) in flags.into_iter().filter(|flag| flag.2 != 0) {
            let flag = self.md_node(&[self.md_i32(merging), self.md_string(name.as_bytes()), self.md_i32(version)]);
            self.add_named_metadata(MODULE_FLAGS, &[flag]);
        }

        // LLVM wants a location on each call between two functions that have debug information.
        let module = &mut self.state().module;
        for id in module.functions.handles() {
            let (scope, mut body) = (module.functions[id].subprogram, std::mem::take(&mut module.functions[id].body));
            let is_described = |callee| !module.functions[callee].subprogram.is_none() && !scope.is_none();
            for call in body.instructions.items_mut().iter_mut().filter(|it| it.as_call().is_some() && it.location == 0)
            {
                if module.direct_callee(call.operands[0]).is_some_and(is_described) {
                    body.locations.push(Location { scope, ..Location::default() });
                    call.location = body.locations.len() as u32;
                }
            }
            module.functions[id].body = body;
        }
    }
}
