//! Parses bodies side by side. Each thread takes a run of them into tables of its own, and the runs are then merged in
//! their order, so the result does not depend on the number of threads.

use rustc_hash::FxHashMap;

use super::body::BYTES_PER_INSTRUCTION;
use super::calls::UNDECLARED;
use super::instructions::scope_number;
use super::outline::Extent;
use super::parser::{Names, Parser, Tables};
use crate::intrinsics::Intrinsic;
use crate::ir::{Body, ConstantKind, Function, FunctionId, Module, Name, TypeId, Types};
use crate::metadata::Node;
use crate::renaming::{Added, Renaming};
use crate::{Result, parallel};

/// A body that is not parsed yet.
pub struct Unparsed {
    pub function: FunctionId,
    pub extent: Extent,
    /// Where the header has the name of each parameter, if it has one.
    pub parameters: Vec<Option<usize>>,
}

/// The declarations that have been made for intrinsics which the text only calls.
pub type Declared = FxHashMap<(Name, TypeId), FunctionId>;

struct Run<'t> {
    tables: Tables<'t>,
    bodies: Vec<(FunctionId, Body)>,
}

pub fn load<'t>(
    names: &Names<'t>,
    tables: &mut Tables<'t>,
    declared: &mut Declared,
    bodies: &[Unparsed],
    threads: usize,
) -> Result<()> {
    let size = |body: &Unparsed| (body.extent.end - body.extent.start) / BYTES_PER_INSTRUCTION;
    let threads = parallel::threads_for(bodies.iter().map(size).sum(), threads);
    let (runs, budget) = (parallel::even_runs(bodies, size, threads), tables.budget);
    let Some(others) = runs.len().checked_sub(1) else { return Ok(()) };
    // The first run adds to the module's own types, and the others to copies.
    let (type_count, copies) = (tables.module.types.all().len(), vec![&tables.module.types; others]);
    let mut types: Vec<Types> = copies.into_iter().cloned().collect();
    types.insert(0, std::mem::take(&mut tables.module.types));
    let (functions, has_bytes) = (&tables.module.functions, tables.has_bytes);
    let parsed: Vec<Result<Run>> = parallel::map(runs.iter().zip(types), runs.len(), |(run, types)| {
        let mut own = Tables::new(Module { types, ..Module::default() }, budget);
        (own.nodes.deferred, own.has_bytes) = (Some(Default::default()), has_bytes);
        let (mut parser, mut bodies) = (Parser::new(names, &mut own, 0), Vec::with_capacity(run.len()));
        for Unparsed { function: id, extent, parameters } in *run {
            let body = parser
                .definition(*extent, |parser| parser.body(&functions[*id], parameters, extent.end - extent.start));
            bodies.push((*id, body.map_err(|error| error.in_function(&functions[*id].name))?));
        }
        Ok(Run { tables: own, bodies })
    });
    let mut merged = Vec::new();
    for run in parsed {
        let mut run = run?;
        let mut first_new_type = type_count;
        if merged.is_empty() {
            tables.module.types = std::mem::take(&mut run.tables.module.types);
            first_new_type = usize::MAX;
        }
        tables.budget.spend(budget.0 - run.tables.budget.0)?;
        merged.push((merge(names, tables, declared, run.tables, first_new_type)?, run.bodies));
    }
    let renamed = parallel::map(merged, runs.len(), |(renaming, mut bodies)| {
        for (_, body) in &mut bodies {
            renaming.body(body);
        }
        bodies
    });
    for (id, body) in renamed.into_iter().flatten() {
        tables.module.functions[id].body = body;
    }
    Ok(())
}

/// Adds what a run has made to the module's tables, and gives what each thing is called there.
fn merge<'t>(
    names: &Names<'t>,
    tables: &mut Tables<'t>,
    declared: &mut Declared,
    run: Tables<'t>,
    first_new_type: usize,
) -> Result<Renaming> {
    let kinds = run.module.metadata_kinds.iter().map(|name| tables.kind(name)).collect();
    let (from, module) = (&run.module, &mut tables.module);
    let mut renaming = Renaming {
        types: Added::after(first_new_type),
        attributes: Added::after(1),
        constants: Added::after(0),
        nodes: Added::after(1),
        kinds,
        scopes: from
            .sync_scopes
            .iter()
            .map(|name| scope_number(&mut module.sync_scopes, name))
            .collect::<Result<_>>()?,
    };
    for ty in from.types.all().items().get(first_new_type..).unwrap_or_default() {
        let kind = renaming.type_kind(ty.kind.clone());
        renaming.types.handles.push(module.types.intern(kind));
    }
    for list in &from.attributes.items()[1..] {
        let list = renaming.attribute_list(list);
        renaming.attributes.handles.push(module.attributes.push(list));
    }
    for (_, constant) in from.constants.iter() {
        let mut kind = renaming.constant_kind(constant.kind.clone());
        match &mut kind {
            ConstantKind::Function(id) if id.0 >= UNDECLARED => {
                let (name, signature) = &run.undeclared[(id.0 - UNDECLARED) as usize];
                let signature = renaming.types.renamed(*signature);
                *id = *declared.entry((name.clone(), signature)).or_insert_with(|| declare(module, name, signature));
            }
            ConstantKind::Expression(address) if address.location != 0 => {
                address.location += module.ranges.len() as u32
            }
            _ => {}
        }
        let id = module.constants.intern(renaming.types.renamed(constant.ty), kind);
        renaming.constants.handles.push(id);
    }
    module.ranges.extend_from_slice(&from.ranges);
    tables.has_bytes |= run.has_bytes;
    renaming.nodes.handles = Parser::new(names, tables, 0).settle(|parser| {
        let node = |(spelling, at): (&str, usize)| match spelling {
            "" => Ok(parser.tables.module.metadata.add(Node::default())),
            _ => parser.elsewhere(at, Parser::metadata),
        };
        run.nodes.deferred.unwrap_or_default().into_iter().map(node).collect()
    })?;
    Ok(renaming)
}

/// The call may have left the types out of the intrinsic's name.
fn declare(module: &mut Module, name: &[u8], signature: TypeId) -> FunctionId {
    let whole_name = Intrinsic::named(name).and_then(|known| known.overload_name(&module.types, signature));
    let function = Function::new(&module.types, whole_name.as_ref().map_or(name, String::as_bytes), signature);
    let space = module.types.layout().program_space;
    module.functions.push(Function { space, ..function.expect("a call has a function's type") })
}
