//! Recovers the types of images, samplers, events, queues and pipes.
//!
//! LLVM 15 and 16 have these as opaque pointers, and so has any text once LLVM has parsed it. Mangled names, the names
//! of clang's own helpers and kernels' metadata still tell them, and they spread from there along calls, phis and
//! private variables.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spivot_common::conventions::kernels::ACCESSES;
use spivot_common::conventions::{Metadata, Sampler};
use spivot_common::mangle::Symbol;
use spivot_common::{Error, Result, mangle};
use spivot_llvm::handle_types::{ACCESS_SUFFIXES, of_opencl_name, of_spirv_name};
use spivot_llvm::ir;
use spivot_llvm::ir::{Cast, ConstantKind, FunctionId, Module, Opcode, TargetType, TypeId, TypeKind, Types, Value};

use crate::code::Place;

/// Functions that give a handle, by a part of their names.
const RESULTS: [(&str, &str); 7] = [
    (Sampler::INITIALIZER, "sampler"),
    ("async_work_group_", "event"),
    ("__spirv_GroupAsyncCopy", "event"),
    ("get_default_queue", "queue"),
    ("create_user_event", "clkevent"),
    ("reserve_read_pipe", "reserveid"),
    ("reserve_write_pipe", "reserveid"),
];

/// Of `ocl_image2d_ro`, `sampler_t`, `__spirv_Image__void_1_0_0_0_0_0_0` and their kin.
fn handle_named(name: &str) -> Option<TargetType> {
    match name.strip_prefix("__spirv_").map(|name| name.split_once("__").unwrap_or((name, ""))) {
        Some(("SampledImage", image)) if image.starts_with("image") => of_opencl_name(image).map(sampled),
        Some((
            name @ ("Image" | "SampledImage" | "Sampler" | "Event" | "DeviceEvent" | "Queue" | "ReserveId" | "Pipe"),
            parameters,
        )) => {
            // These have no element type but `void`, which every table of types has.
            of_spirv_name(&mut Types::default(), name, parameters)
                .filter(|it| it.types.iter().all(|&ty| ty == TypeId::VOID))
        }
        Some(_) => None,
        None => of_opencl_name(name.trim_start_matches("ocl_")),
    }
}

fn sampled(image: TargetType) -> TargetType {
    TargetType { name: "spirv.SampledImage".to_owned(), ..image }
}

/// What a function's name and metadata say of each parameter.
fn declared_handles(module: &Module, function: &ir::Function, name: &str) -> Vec<Option<TargetType>> {
    let strings = |kind| {
        let nodes =
            module.attached(function.attachments.iter().copied(), kind).map_or(&[][..], |node| module.tuple(node));
        nodes.iter().map(|&node| ir::display(module.metadata_string(node).unwrap_or_default()))
    };
    if strings(Metadata::ArgumentBaseTypes).next().is_some() {
        let padded = |kind| strings(kind).chain(std::iter::repeat(Cow::Borrowed("")));
        let arguments = strings(Metadata::ArgumentBaseTypes)
            .zip(padded(Metadata::ArgumentAccesses))
            .zip(padded(Metadata::ArgumentQualifiers));
        let handle = |((ty, access), qualifiers): ((Cow<'_, str>, Cow<'_, str>), Cow<'_, str>)| {
            let suffix = ACCESSES.iter().position(|known| *known == access).map_or("", |known| ACCESS_SUFFIXES[known]);
            let base = if qualifiers.contains("pipe") { "pipe" } else { ty.strip_suffix("_t")? };
            handle_named(&format!("{base}{suffix}"))
        };
        return arguments.map(handle).collect();
    }
    if name.starts_with("__") && name.contains("_pipe") {
        let writes = name.contains("write") || name.ends_with("_wo");
        let is_reserved = name.contains("commit") || name.ends_with("_4");
        return vec![
            handle_named(if writes { "pipe_wo" } else { "pipe_ro" }),
            handle_named("reserveid").filter(|_| is_reserved),
        ];
    }
    if name.starts_with("__enqueue_kernel") {
        return vec![handle_named("queue")];
    }
    let may_name_one = name.starts_with("_Z") && (name.contains("ocl_") || name.contains("__spirv_"));
    let parameters = may_name_one
        .then(|| if name.contains("__spirv_") { Symbol::parse(name) } else { Symbol::parse_opencl(name) })
        .flatten()
        .map(|symbol| symbol.resolved_parameters());
    let handle = |ty: &mangle::Type| match ty.unqualified().pointee() {
        Some(pointee) => handle_named(pointee.unqualified().name().filter(|name| name.starts_with("__spirv_"))?),
        None => handle_named(
            ty.unqualified().name().filter(|name| name.starts_with("ocl_") || name.starts_with("__spirv_"))?,
        ),
    };
    // A struct's result or parts would shift the parameters against their names.
    parameters.filter(|all| all.len() == function.parameters.len()).unwrap_or_default().iter().map(handle).collect()
}

/// Something that has a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Value(FunctionId, Value),
    Result(FunctionId),
    /// What the `alloca` at this position holds.
    Content(FunctionId, u32),
    /// A constant where it is used: the position of the instruction, and that of the operand.
    Operand(FunctionId, u32, usize),
}

pub fn recover(module: &mut Module) -> Result<()> {
    let mut pending = seeds(module);
    if pending.is_empty() {
        return Ok(());
    }
    let is_integer = |(slot, _): &(Slot, TargetType)| match *slot {
        Slot::Value(function, Value::Parameter(index)) => {
            is_int(module, module.functions[function].parameters[index as usize].ty)
        }
        _ => false,
    };
    let links = links(module, pending.iter().any(is_integer));
    let mut found: FxHashMap<Slot, TypeId> = FxHashMap::default();
    while let Some((slot, handle)) = pending.pop() {
        if found.contains_key(&slot) {
            continue;
        }
        let ty = module.types.intern(TypeKind::Target(handle.clone()));
        found.insert(slot, ty);
        retype(module, slot, ty)?;
        pending.extend(links.get(&slot).into_iter().flatten().map(|&linked| (linked, handle.clone())));
    }
    check_uses(module, &found)
}

fn is_pointer(module: &Module, ty: TypeId) -> bool {
    matches!(module.types.kind(ty), TypeKind::Pointer(_))
}

/// SPIR 1.2 has samplers as these.
fn is_int(module: &Module, ty: TypeId) -> bool {
    matches!(module.types.kind(ty), TypeKind::Int(32))
}

fn seeds(module: &Module) -> Vec<(Slot, TargetType)> {
    let mut seeds = Vec::new();
    for (id, function) in module.functions.iter() {
        let gives_pointer = is_pointer(module, function.result);
        if !gives_pointer && !function.parameters.iter().any(|parameter| is_pointer(module, parameter.ty)) {
            continue;
        }
        let name = ir::display(&function.name);
        let handles = declared_handles(module, function, &name);
        let identifier = mangle::identifier(&name);
        let result = match RESULTS.iter().find(|(part, _)| identifier.contains(part)) {
            Some((_, handle)) => handle_named(handle),
            None if identifier == "__spirv_SampledImage" => handles.first().cloned().flatten().map(sampled),
            None => None,
        };
        seeds.extend(
            result.filter(|_| gives_pointer && function.is_declaration()).map(|handle| (Slot::Result(id), handle)),
        );
        for ((index, parameter), handle) in (0..).zip(&function.parameters).zip(handles) {
            let is_number = function.is_kernel() && is_int(module, parameter.ty);
            let handle =
                handle.filter(|handle| is_pointer(module, parameter.ty) || is_number && handle.name == "spirv.Sampler");
            seeds.extend(handle.map(|handle| (Slot::Value(id, Value::Parameter(index)), handle)));
        }
    }
    seeds
}

/// For each slot that may be a handle, those that must have the same type.
fn links(module: &Module, with_integers: bool) -> FxHashMap<Slot, Vec<Slot>> {
    let may_be_handle = |ty| is_pointer(module, ty) || with_integers && is_int(module, ty);
    let mut links: FxHashMap<Slot, Vec<Slot>> = FxHashMap::default();
    for (id, function) in module.functions.iter() {
        for (position, instruction) in (0..).zip(&function.body.instructions) {
            let operands = &instruction.operands[..];
            let own = may_be_handle(instruction.ty).then_some(Slot::Value(id, Value::Instruction(position)));
            let operand = |index: usize| {
                let (ty, slot) = match *operands.get(index)? {
                    Value::Constant(constant) => (module.constants[constant].ty, Slot::Operand(id, position, index)),
                    value @ Value::Parameter(index) => (function.parameters[index as usize].ty, Slot::Value(id, value)),
                    value @ Value::Instruction(other) => {
                        (function.body.instructions[other as usize].ty, Slot::Value(id, value))
                    }
                    Value::Block(_) | Value::Index(_) | Value::Metadata(_) => return None,
                };
                may_be_handle(ty).then_some(slot)
            };
            let content = |index: usize| match operands[index] {
                Value::Instruction(variable) => match function.body.instructions[variable as usize].opcode {
                    Opcode::Alloca { content, .. } if may_be_handle(content) => Some(Slot::Content(id, variable)),
                    _ => None,
                },
                _ => None,
            };
            let mut link = |left: Option<Slot>, right: Option<Slot>| {
                for (from, to) in left.zip(right).into_iter().flat_map(|(left, right)| [(left, right), (right, left)]) {
                    links.entry(from).or_default().push(to);
                }
            };
            match instruction.opcode {
                Opcode::Phi | Opcode::Select | Opcode::Freeze | Opcode::Cast(Cast::BitCast) => {
                    (0..operands.len()).for_each(|index| link(own, operand(index)));
                }
                Opcode::Load(_) => link(own, content(0)),
                Opcode::Store(_) => link(operand(0), content(1)),
                Opcode::Return => link(operand(0), Some(Slot::Result(id))),
                Opcode::Call { .. } => {
                    let Some(callee) = module.direct_callee(operands[0]) else { continue };
                    link(own, Some(Slot::Result(callee)));
                    let declaration = &module.functions[callee];
                    for (index, parameter) in (0..).zip(&declaration.parameters) {
                        // A builtin takes a sampler as a number too.
                        if !declaration.is_declaration() || is_pointer(module, parameter.ty) {
                            link(operand(index as usize + 1), Some(Slot::Value(callee, Value::Parameter(index))));
                        }
                    }
                }
                _ => {}
            }
        }
    }
    links
}

fn retype(module: &mut Module, slot: Slot, ty: TypeId) -> Result<()> {
    match slot {
        Slot::Value(function, Value::Parameter(index)) => module.functions[function].parameters[index as usize].ty = ty,
        Slot::Value(function, Value::Instruction(position)) => {
            module.functions[function].body.instructions[position as usize].ty = ty
        }
        Slot::Value(..) => {}
        Slot::Result(function) => module.functions[function].result = ty,
        Slot::Content(function, position) => {
            if let Opcode::Alloca { content, .. } =
                &mut module.functions[function].body.instructions[position as usize].opcode
            {
                *content = ty;
            }
        }
        Slot::Operand(function, position, index) => {
            let operand = module.functions[function].body.instructions[position as usize].operands[index];
            let kind = match module.constant(operand) {
                Some(kind @ (ConstantKind::Null | ConstantKind::Undefined { .. })) => kind.clone(),
                _ => return Err(not_a_pointer(module, ty)),
            };
            let retyped = Value::Constant(module.constants.intern(ty, kind));
            module.functions[function].body.instructions[position as usize].operands[index] = retyped;
        }
    }
    Ok(())
}

/// A handle can be passed, chosen, loaded and stored, and no more.
fn check_uses(module: &Module, found: &FxHashMap<Slot, TypeId>) -> Result<()> {
    for (id, function) in module.functions.iter() {
        for (position, instruction) in (0..).zip(&function.body.instructions) {
            let (own, operands) = ([Value::Instruction(position)], &instruction.operands[..]);
            let pointers = match instruction.opcode {
                Opcode::Phi
                | Opcode::Select
                | Opcode::Freeze
                | Opcode::Cast(Cast::BitCast)
                | Opcode::Return
                | Opcode::DebugRecord { .. }
                | Opcode::Call { .. } => continue,
                Opcode::Load(_) => [operands, &[]],
                Opcode::Store(_) => [&operands[1..], &[]],
                _ => [operands, &own],
            };
            if let Some(&ty) = pointers.into_iter().flatten().find_map(|&value| found.get(&Slot::Value(id, value))) {
                return Err(Place(instruction.location).locate(not_a_pointer(module, ty), module, function));
            }
        }
    }
    Ok(())
}

fn not_a_pointer(module: &Module, ty: TypeId) -> Error {
    Error::unsupported(format!(
        "a `{}` is used as a pointer or a number, which SPIR-V cannot express",
        module.types.spell(ty)
    ))
}
