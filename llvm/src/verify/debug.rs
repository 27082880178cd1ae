//! Debug information: that each link leads to a node of the right kind, and each location into its own function.

use rustc_hash::FxHashSet;

use crate::ir::{COMPILE_UNITS, Function, Module, Opcode};
use crate::metadata::dwarf::{CHECKSUMS, tag};
use crate::metadata::fields::Class;
use crate::metadata::{Graph, Kind, Link, Node, NodeId, Shortcuts};

const TYPES: &[Kind] = &[Kind::BasicType, Kind::DerivedType, Kind::CompositeType, Kind::FunctionType, Kind::StringType];
const OTHER_SCOPES: &[Kind] = &[
    Kind::File,
    Kind::Unit,
    Kind::Subprogram,
    Kind::Block,
    Kind::BlockFile,
    Kind::Namespace,
    Kind::Module,
    Kind::CommonBlock,
];
const TEXTS: [Link; 9] = [
    Link::Name,
    Link::LinkageName,
    Link::Directory,
    Link::Checksum,
    Link::Source,
    Link::Producer,
    Link::Macros,
    Link::IncludePath,
    Link::ApiNotes,
];

/// Maps each node that is a local scope or a location to the subprogram whose code it lies in.
pub struct Scopes(Vec<NodeId>);

impl Scopes {
    /// Checks all debug nodes. The error is the rule that one breaks.
    pub fn of(module: &Module) -> Result<Self, String> {
        let graph = &module.metadata;
        let units = module.named(COMPILE_UNITS).unwrap_or_default();
        let variables = module.variables.items().iter().flat_map(|variable| &variable.debug);
        if units.iter().any(|&unit| graph[unit].kind != Kind::Unit)
            || variables.into_iter().any(|&it| graph[it].kind != Kind::PlacedGlobal)
        {
            return Err("a list of units or of a variable's nodes holds something else".to_owned());
        }
        let mut attached = FxHashSet::default();
        for function in module.functions.items().iter().filter(|function| !function.subprogram.is_none()) {
            let node = &graph[function.subprogram];
            let is_own = !function.is_defined || node.is_definition() && attached.insert(function.subprogram);
            if node.kind != Kind::Subprogram || !is_own {
                return Err("a function's `!dbg` is no subprogram of its own".to_owned());
            }
        }

        let mut outermost = Shortcuts::new(|node| match node.kind {
            Kind::Location => Some(node[Link::Target].or(node[Link::Scope])),
            _ => node.around_block(),
        });
        let (mut functions, mut checked_lists) = (vec![NodeId::NONE; graph.bound()], FxHashSet::default());
        let units: FxHashSet<_> = units.iter().collect();
        for id in graph.ids() {
            let node = &graph[id];
            let is_local = node.is_local_scope() || node.kind == Kind::Location;
            if is_local {
                functions[id.index()] = outermost.end(graph, id);
            }
            let is_lost = is_local && graph[functions[id.index()]].kind != Kind::Subprogram;
            let is_unlisted = node.kind == Kind::Unit && !units.contains(&id);
            if is_lost
                || is_unlisted
                || !has_valid_links(graph, node)
                || !has_valid_lists(graph, node, &mut checked_lists)
            {
                let class = Class::of(node).map_or("node", |class| class.name);
                return Err(format!("a `{class}` lacks a field, or has one of the wrong kind"));
            }
        }
        Ok(Self(functions))
    }

    pub fn check_function(&self, module: &Module, function: &Function) -> Result<(), String> {
        let (graph, body) = (&module.metadata, &function.body);
        let fault = |rule: &str| Err(format!("in `{}`, {rule}", crate::ir::display(&function.name)));
        for location in &body.locations {
            let (scope, call) = (&graph[location.scope], &graph[location.inlined_at]);
            let outermost = self.0[location.inlined_at.or(location.scope).index()];
            if !scope.is_local_scope() || !location.inlined_at.is_none() && call.kind != Kind::Location {
                return fault("a location has no local scope");
            }
            if !function.subprogram.is_none() && outermost != function.subprogram {
                return fault("a location lies in another function");
            }
        }
        if module.named(COMPILE_UNITS).is_none() && body.locations.is_empty() {
            return Ok(());
        }
        for instruction in body.all() {
            let Opcode::DebugRecord { variable, expression } = instruction.opcode else { continue };
            let function_of = |scope: NodeId| self.0[scope.index()];
            let place = body.location(instruction).map(|location| function_of(location.scope));
            if graph[variable].kind != Kind::LocalVariable || graph[expression].kind != Kind::Expression {
                return fault("a debug record lacks its variable or its expression");
            }
            if place != Some(function_of(graph[variable][Link::Scope])) {
                return fault("a debug record does not lie where its variable does");
            }
        }
        Ok(())
    }
}

fn has_valid_links(graph: &Graph, node: &Node) -> bool {
    if matches!(node.kind, Kind::Other | Kind::Text | Kind::List | Kind::Expression | Kind::Constant) {
        return true;
    }
    let is = |link, kinds: &[Kind]| kinds.contains(&graph[node[link]].kind);
    let may_be = |link: Link, kinds: &[Kind]| node[link].is_none() || is(link, kinds);
    let is_common_part_valid = TEXTS.into_iter().all(|link| may_be(link, &[Kind::Text]))
        && may_be(Link::File, &[Kind::File])
        && may_be(Link::Type, TYPES)
        && (may_be(Link::Scope, TYPES) || is(Link::Scope, OTHER_SCOPES));
    let is_local = graph[node[Link::Scope]].is_local_scope();
    is_common_part_valid
        && match node.kind {
            Kind::File => {
                CHECKSUMS.get((node.number as usize).wrapping_sub(1)).map_or(node.number == 0, |&(_, digits)| {
                    let checksum = graph.text(node[Link::Checksum]);
                    checksum.len() == digits && checksum.iter().all(u8::is_ascii_hexdigit)
                })
            }
            Kind::Unit => is(Link::File, &[Kind::File]),
            Kind::CompositeType if node.tag == tag::ARRAY => is(Link::Type, TYPES),
            Kind::DerivedType if node.tag == tag::MEMBER_POINTER => may_be(Link::Target, TYPES),
            Kind::Subprogram => {
                let is_declared =
                    may_be(Link::Target, &[Kind::Subprogram]) && !graph[node[Link::Target]].is_definition();
                let has_unit =
                    if node.is_definition() { is(Link::Unit, &[Kind::Unit]) } else { node[Link::Unit].is_none() };
                may_be(Link::Type, &[Kind::FunctionType]) && is_declared && has_unit
            }
            Kind::Block | Kind::BlockFile => is_local,
            Kind::Location => is_local && may_be(Link::Target, &[Kind::Location]),
            Kind::LocalVariable => is_local && !is(Link::Type, &[Kind::FunctionType]),
            Kind::GlobalVariable => {
                may_be(Link::Target, &[Kind::DerivedType]) && (is(Link::Type, TYPES) || !node.is_definition())
            }
            Kind::PlacedGlobal => is(Link::Target, &[Kind::GlobalVariable]) && may_be(Link::Value, &[Kind::Expression]),
            _ => true,
        }
}

/// A list that many nodes share is checked once for each purpose.
fn has_valid_lists(graph: &Graph, node: &Node, checked: &mut FxHashSet<(NodeId, Kind, u8)>) -> bool {
    let lists = [Link::Elements, Link::TemplateParameters, Link::RetainedTypes, Link::Globals, Link::Imports];
    lists.into_iter().filter(|&link| !node[link].is_none()).all(|link| {
        let fits = |&item: &NodeId| {
            let kind = graph[item].kind;
            match (link, node.kind) {
                (Link::TemplateParameters, _) | (_, Kind::TemplateParameter) => kind == Kind::TemplateParameter,
                (Link::RetainedTypes, _) => {
                    TYPES.contains(&kind) || kind == Kind::Subprogram && !graph[item].is_definition()
                }
                (Link::Globals, _) => kind == Kind::PlacedGlobal,
                (Link::Imports, _) => kind == Kind::Import,
                (_, Kind::Unit) => graph[item].is(Kind::CompositeType, tag::ENUMERATION),
                (_, Kind::FunctionType) => item.is_none() || TYPES.contains(&kind),
                _ => true,
            }
        };
        let list = node[link];
        graph[list].kind == Kind::List
            && (!checked.insert((list, node.kind, link as u8)) || graph.list(list).iter().all(fits))
    })
}
