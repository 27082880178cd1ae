//! The handles that the names and the metadata of functions spell out.

use spivot_common::conventions::kernels::ACCESSES;
use spivot_common::conventions::{Metadata, Sampler};
use spivot_common::mangle::{self, Symbol};
use spivot_llvm::handle_types::{ACCESS_SUFFIXES, of_opencl_name, of_spirv_name};
use spivot_llvm::ir::{self, Module, TargetType, TypeId, TypeKind, Types};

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

/// Gives the handle for `ocl_image2d_ro`, `sampler_t`, `__spirv_Image__void_1_0_0_0_0_0_0` and their kin.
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

/// Gives the image that a typed pointer leads to, if the struct's name has left its access out.
pub fn pointed_handle(types: &Types, parameter: &ir::Parameter) -> Option<TargetType> {
    let TypeKind::Opaque(opaque) = types.kind(parameter.pointee?) else { return None };
    of_opencl_name(ir::display(&opaque.name).strip_prefix("opencl.")?.split('.').next()?)
}

/// Gives what a function's name and metadata say of each parameter.
pub fn declared_handles(module: &Module, function: &ir::Function, name: &str) -> Vec<Option<TargetType>> {
    let strings = |kind| {
        let nodes =
            module.attached(function.attachments.iter().copied(), kind).map_or(&[][..], |node| module.tuple(node));
        nodes.iter().map(|&node| module.metadata_string(node).unwrap_or_default())
    };
    if strings(Metadata::ArgumentBaseTypes).next().is_some() {
        let (mut accesses, mut qualifiers) =
            (strings(Metadata::ArgumentAccesses), strings(Metadata::ArgumentQualifiers));
        let handle = |(ty, parameter): (&[u8], &ir::Parameter)| {
            let (access, qualifiers) = (accesses.next().unwrap_or_default(), qualifiers.next().unwrap_or_default());
            if matches!(module.types.kind(parameter.ty), TypeKind::Target(_)) {
                return None;
            }
            let base =
                if qualifiers.windows(4).any(|word| word == b"pipe") { b"pipe" } else { ty.strip_suffix(b"_t")? };
            let access = ACCESSES.iter().position(|known| known.as_bytes() == access);
            handle_named(&format!("{}{}", ir::display(base), access.map_or("", |known| ACCESS_SUFFIXES[known])))
        };
        return strings(Metadata::ArgumentBaseTypes).zip(&function.parameters).map(handle).collect();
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

/// Gives the handle that a builtin of this name returns, if it takes these.
pub fn returned_handle(name: &str, parameters: &[Option<TargetType>]) -> Option<TargetType> {
    let identifier = mangle::identifier(name);
    match RESULTS.iter().find(|(part, _)| identifier.contains(part)) {
        Some((_, handle)) => handle_named(handle),
        None if identifier == "__spirv_SampledImage" => parameters.first().cloned().flatten().map(sampled),
        None => None,
    }
}
