//! What a link starts from, and what of it other modules may still name afterwards.

use rustc_hash::FxHashSet;
use spivot_common::conventions::Metadata;
use spivot_common::spirv::Decoration;
use spivot_common::{Error, ErrorKind, Result};
use spivot_llvm::ir::{Convention, FunctionId, Global, Linkage, Module, Opcode, display};

use super::host::is_for_host;
use super::member::Member;
use super::symbols::{Definition, Owner, Symbols};
use super::{Options, lists};

/// The attributes with which SYCL marks what its runtime looks up by name.
const HOST_ATTRIBUTES: [&str; 2] = ["sycl-unique-id", "referenced-indirectly"];

/// Tells whether the host may find a variable or a function by its name, though it is no kernel.
pub fn is_seen_by_host(module: &Module, global: Global) -> bool {
    let (attributes, attachments, is_set_by_host) = match global {
        Global::Variable(id) => {
            let variable = &module.variables[id];
            (variable.attributes, &variable.attachments, variable.is_externally_initialized)
        }
        Global::Function(id) => (module.functions[id].attributes, &module.functions[id].attachments, false),
    };
    let is_host_access = |&decoration: &_| {
        let number = module.tuple(decoration).first().and_then(|&number| module.metadata_integer(number));
        [Decoration::HostAccessINTEL, Decoration::DraftHostAccessINTEL]
            .iter()
            .any(|known| number == Some(known.0.into()))
    };
    let decorations = module.attached(attachments.iter().copied(), Metadata::Decorations);
    is_set_by_host
        || HOST_ATTRIBUTES.iter().any(|key| module.attributes[attributes].own.text(key).is_some())
        || decorations.is_some_and(|list| module.tuple(list).iter().any(is_host_access))
}

/// Gives the definitions that the host may reach, other than kernels.
pub fn seen_by_host(module: &Module) -> Vec<Global> {
    let mut found: Vec<_> = module.globals().filter(|&global| is_seen_by_host(module, global)).collect();
    // In code for the host, such a mark is meant for the system's loader.
    if !is_for_host(module) {
        found.extend(lists::marked_as_used(module).filter(|global| matches!(global, Global::Variable(_))));
    }
    found.retain(|&global| module.defines(global));
    found
}

/// Adds the roots to each member's search. For a whole program, gives the kernels that stay, each with its member.
/// The named ones are in the order of their names.
pub fn add(members: &mut [Member], symbols: &Symbols, options: &Options) -> Result<Vec<(usize, FunctionId)>> {
    let mut kernels = Vec::new();
    for name in &options.kernels {
        kernels.push(named_kernel(members, symbols, name)?);
    }
    for (index, member) in members.iter_mut().enumerate().filter(|(_, member)| !member.input.is_library) {
        let module = member.module();
        let is_own = |&global: &Global| module.defines(global) && symbols.other_owner(index, module, global).is_none();
        let mut roots: Vec<_> = if options.whole_program { seen_by_host(module) } else { module.globals().collect() };
        roots.retain(|global| is_own(global) && module.linkage_of(*global) != Linkage::Appending);
        if options.kernels.is_empty() {
            let all = module.functions.handles().filter(|&id| module.functions[id].is_kernel());
            kernels.extend(all.filter(|&id| is_own(&Global::Function(id))).map(|id| (index, id)));
        }
        for root in roots {
            member.reach.add(root);
        }
    }
    if options.whole_program && kernels.is_empty() {
        return Err(Error::invalid("the program has no kernel, so nothing of it would stay")
            .with_help("name a function with --kernel, or leave out --whole-program"));
    }
    for &(member, id) in &kernels {
        members[member].add(Definition::Global(Global::Function(id)));
    }
    Ok(kernels)
}

fn named_kernel(members: &[Member], symbols: &Symbols, name: &str) -> Result<(usize, FunctionId)> {
    if let Some(Owner { member, definition }) = symbols.owner(name.as_bytes()) {
        let module = members[member].module();
        let function = match definition {
            Definition::Global(Global::Function(id)) => Some(id),
            Definition::Global(Global::Variable(_)) => None,
            Definition::Alias(index) => module.direct_callee(module.aliases[index].target.into()),
        };
        let is_own = |&id: &FunctionId| symbols.other_owner(member, module, Global::Function(id)).is_none();
        if let Some(id) = function.filter(is_own) {
            return Ok((member, id));
        }
    }
    let mut kernels = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let module = member.module();
        for (id, function) in module.functions.iter().filter(|(_, it)| it.is_kernel() && it.is_defined) {
            if *function.name == *name.as_bytes() && symbols.other_owner(index, module, Global::Function(id)).is_none()
            {
                return Ok((index, id));
            }
            kernels.push(format!("`{}`", display(&function.name)));
        }
    }
    let help = if kernels.is_empty() {
        "it has no kernels, and exports no function of that name".to_owned()
    } else {
        format!("it has {}", kernels.join(", "))
    };
    Err(Error::new(ErrorKind::InvalidOption, format!("the program has no kernel `{name}`")).with_help(help))
}

/// Makes internal all that the host cannot reach. Any other kernel is left only if it is called, and is then a
/// function.
pub fn close(module: &mut Module, kernels: &[FunctionId]) {
    let kept: FxHashSet<_> = kernels.iter().copied().collect();
    let seen: FxHashSet<_> = seen_by_host(module).into_iter().collect();
    module.aliases.clear();
    for global in module.globals() {
        let is_shared = module.exports(global) || module.linkage_of(global) == Linkage::AvailableExternally;
        if is_shared && !seen.contains(&global) {
            module.set_linkage(global, Linkage::Internal);
        }
    }
    let mut demoted = FxHashSet::default();
    for (id, function) in module.functions.iter_mut() {
        // The kernel of a block is launched by the kernel that enqueues it.
        if function.is_kernel() && !kept.contains(&id) && !display(&function.name).contains("_block_invoke") {
            (function.convention, function.attachments) = (Convention::SPIR_FUNCTION, Vec::new());
            demoted.insert(id);
        }
    }
    if demoted.is_empty() {
        return;
    }
    for call in module.functions.items_mut().iter_mut().flat_map(|function| function.body.all_mut()) {
        if let Opcode::Call { convention: convention @ Convention::SPIR_KERNEL, .. } = &mut call.opcode {
            *convention = Convention::SPIR_FUNCTION;
        }
    }
    let mut named = std::mem::take(&mut module.named_metadata);
    for (_, modes) in named.iter_mut().filter(|(name, _)| name == Metadata::ExecutionModes.name()) {
        let function = |mode| module.direct_callee(module.metadata_constant(*module.tuple(mode).first()?)?.into());
        modes.retain(|&mode| function(mode).is_none_or(|id| !demoted.contains(&id)));
    }
    module.named_metadata = named;
}
