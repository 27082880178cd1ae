//! Which debug information is written, and which function each subprogram describes.

use rustc_hash::FxHashSet;
use spivot_common::debug::layout::Set;
use spivot_llvm::ir::{COMPILE_UNITS, Function, Module};
use spivot_llvm::metadata::{Kind, Link, NodeId, Shortcuts};

use crate::{DebugInfo, Options};

pub struct Plan {
    pub set: Set,
    /// Whether expressions may have the operations that only NonSemantic.Shader.DebugInfo.200 defines.
    pub allows_extra_operations: bool,
    /// Whether to write what DPC++ writes and the validator refuses: any typedef, and methods among a class's members.
    pub is_intels_dialect: bool,
    pub units: Vec<NodeId>,
    pub dwarf_version: u32,
    /// The subprogram of each function, or `NONE` for one without debug information.
    pub subprograms: Vec<NodeId>,
}

impl Plan {
    /// `None` if the module has no debug information, or none is wanted.
    pub fn of(module: &Module, options: &Options) -> Option<Self> {
        let set = match options.debug_info {
            DebugInfo::None => return None,
            DebugInfo::OpenCl100 => Set::OpenCl100,
            DebugInfo::NonSemanticShader100 => Set::Shader100,
            DebugInfo::NonSemanticShader200 => Set::Shader200,
        };
        let listed = module.named(COMPILE_UNITS)?.iter().copied();
        let units: Vec<_> = listed.filter(|&unit| module.metadata[unit].kind == Kind::Unit).collect();
        (!units.is_empty()).then(|| Self {
            set,
            // The validator refuses them in OpenCL.DebugInfo.100.
            allows_extra_operations: set == Set::Shader200
                || set == Set::Shader100 && options.allow_extra_diexpressions,
            is_intels_dialect: set == Set::Shader200 && options.target.has_intels_dialect(),
            units,
            dwarf_version: module.flag("Dwarf Version").unwrap_or(0) as u32,
            subprograms: subprograms(module),
        })
    }
}

/// A function without a `!dbg` of its own may still have locations, which then tell its subprogram.
/// Only the first function that names a subprogram gets it.
fn subprograms(module: &Module) -> Vec<NodeId> {
    let graph = &module.metadata;
    let mut outermost_scopes = Shortcuts::new(|node| match node.kind {
        Kind::Location => Some(node[Link::Target].or(node[Link::Scope])),
        _ => node.around_block(),
    });
    let mut taken = FxHashSet::default();
    let subprogram = |function: &Function| {
        let located = function.body.locations.iter().map(|at| outermost_scopes.end(graph, at.inlined_at.or(at.scope)));
        let is_definition = |&node: &NodeId| graph[node].kind == Kind::Subprogram && graph[node].is_definition();
        let found = [function.subprogram].into_iter().chain(located).find(is_definition);
        found.filter(|&found| taken.insert(found)).unwrap_or_default()
    };
    module.functions.items().iter().map(subprogram).collect()
}
