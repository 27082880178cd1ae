//! Joins modules by LLVM's rules of linkage, and keeps only what is needed of them.
//!
//! ```text
//! a.bc: define void @test() { call void @put() ... }      define void @test() { call void @put() ... }
//!       declare void @put()                          =>   define void @put() { ... }
//! b.bc: define void @put() { ... }
//!       define void @unused() { ... }
//! ```
//!
//! `symbols` chooses the definition of each name. `search` goes from the roots through all modules, and decodes a body
//! when it is reached. `merge` then copies what was reached into one module, with `transfer` for each part.

mod host;
mod kernels;
mod lists;
mod member;
mod merge;
mod roots;
mod search;
mod symbols;
mod transfer;
mod types;

use spivot_common::{Result, Warning};
use spivot_llvm::analysis::Reach;
use spivot_llvm::ir::{Global, Module, Name};

pub use self::host::{is_for_host, only_ends};
pub use self::member::{Input, Source};
use self::member::{Member, Part};
pub use self::roots::is_seen_by_host;
pub use self::symbols::KERNEL_COPY_PREFIX;
use self::symbols::{Candidate, Symbols};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Nothing will be linked later, so only kernels and what the host may reach stay.
    pub whole_program: bool,
    /// The only kernels to keep, if any are named. A plain function that is named becomes one. It needs `whole_program`.
    pub kernels: Vec<String>,
    /// The most threads to use; 0 stands for all cores.
    pub threads: usize,
}

pub struct Linked {
    /// The verifier has not run on it yet.
    pub module: Module,
    /// The name of each function that has a body, with the position of its input.
    pub origins: Vec<(Name, usize)>,
}

/// The first input gives the triple and the data layout.
pub fn link(mut inputs: Vec<Input>, options: &Options, warnings: &mut Vec<Warning>) -> Result<Linked> {
    if inputs.len() == 1 && !options.whole_program {
        return Ok(Linked { module: inputs.remove(0).whole(options.threads, warnings)?, origins: Vec::new() });
    }
    let mut members: Vec<_> = inputs.into_iter().map(Member::new).collect();
    let mut candidates = Vec::new();
    for Member { input, .. } in &members {
        candidates.push(Candidate { name: &input.name, module: input.source.module(), is_library: input.is_library });
    }
    let symbols = Symbols::of(&candidates)?;
    let kernels = roots::add(&mut members, &symbols, options)?;
    search::run(&mut members, &symbols, options.threads)?;
    let parts = members.into_iter().enumerate().map(|(index, member)| member.finish(index, &symbols, warnings));
    let mut merged = merge::merge(parts.collect::<Result<_>>()?)?;
    if options.whole_program {
        let (mut kept, mut plain) = (Vec::new(), Vec::new());
        for (index, (member, id)) in kernels.into_iter().enumerate() {
            let Some(id) = merged.functions[member][id] else { continue };
            let function = &merged.module.functions[id];
            match options.kernels.get(index) {
                Some(name) if options.kernels[..index].contains(name) => {}
                Some(name) if !function.is_kernel() || *function.name != *name.as_bytes() => plain.push((&**name, id)),
                _ => kept.push(id),
            }
        }
        roots::close(&mut merged.module, &kept);
        kernels::add(&mut merged.module, &plain, warnings)?;
    }
    let origins = merged.origins.iter().map(|&(id, input)| (merged.module.functions[id].name.clone(), input)).collect();
    Ok(Linked { module: merged.module, origins })
}

/// Drops all that these roots and the module's constructors do not reach.
pub fn keep_reached(module: &mut Module, roots: impl IntoIterator<Item = Global>) -> Result<()> {
    let mut reach = Reach::of(module, roots);
    let mut lists = lists::entries_that_run(module, &mut reach, |_| true);
    reach.finish(module);
    lists.extend(lists::remarks(module, &mut reach));
    reach.finish(module);
    *module = merge::merge(vec![Part::alone(std::mem::take(module), reach, lists)])?.module;
    Ok(())
}

/// Drops all that neither the host nor another module can reach.
pub fn drop_unreachable(module: &mut Module) -> Result<()> {
    let is_kernel = |global| matches!(global, Global::Function(id) if module.functions[id].convention.is_kernel());
    let mut roots: Vec<_> =
        module.globals().filter(|&it| module.exports(it) || module.defines(it) && is_kernel(it)).collect();
    roots.extend(module.aliases.iter().filter_map(|alias| module.global_of(alias.target.into())));
    roots.extend(roots::seen_by_host(module));
    keep_reached(module, roots)
}
