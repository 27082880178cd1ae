//! Images, samplers, events, queues and pipes. Before LLVM 17 these were pointers, at first to named structs.

use crate::ir::{Float, TargetType, TypeId, TypeKind, Types};

/// OpenCL C's names without `_t` and underscores, and SPIR-V's.
const PLAIN: [(&str, &str); 5] = [
    ("sampler", "Sampler"),
    ("event", "Event"),
    ("clkevent", "DeviceEvent"),
    ("queue", "Queue"),
    ("reserveid", "ReserveId"),
];
/// SPIR-V's numbers for the access qualifiers index this.
pub const ACCESS_SUFFIXES: [&str; 3] = ["_ro", "_wo", "_rw"];
const BUFFER_DIMENSION: u32 = 5;

const GLOBAL_SPACE: u32 = 1;
/// The types whose pointers lie outside global memory.
const SPACES: [(&str, u32); 6] = [
    ("spirv.Sampler", 2),
    ("spirv.Event", 0),
    ("spirv.DeviceEvent", 0),
    ("spirv.Queue", 0),
    ("spirv.ReserveId", 0),
    ("spirv.NamedBarrier", 3),
];

/// The address space of the pointer that stands for a target type in an older release.
pub fn pointer_space(target: &TargetType) -> Option<u32> {
    let listed = SPACES.iter().find(|row| row.0 == target.name).map(|row| row.1);
    let default = if target.name.starts_with("spirv.Avc") { 0 } else { GLOBAL_SPACE };
    target.name.starts_with("spirv.").then(|| listed.unwrap_or(default))
}

fn target(name: &str, types: &[TypeId], integers: &[u32]) -> TargetType {
    TargetType { name: format!("spirv.{name}"), types: types.into(), integers: integers.into() }
}

/// The type that a struct's name stands for: `opencl.image2d_ro_t`, or `spirv.Image._void_1_0_0_0_0_0_0`.
pub(crate) fn of_struct(types: &mut Types, name: &[u8]) -> Option<TargetType> {
    const LONGEST_NAME: usize = 256;
    let name = str::from_utf8(Some(name).filter(|name| name.len() <= LONGEST_NAME)?).ok()?;
    // A linker numbers the structs that it finds twice.
    let name = name.rsplit_once('.').filter(|(_, last)| last.parse::<u32>().is_ok()).map_or(name, |(name, _)| name);
    match name.split_once('.')? {
        // SPIR 1.2 and 2.0 leave the access out, and only a kernel's metadata tells it.
        ("opencl", name) if lacks_access(name) => None,
        ("opencl", name) => of_opencl_name(name),
        ("spirv", name) => {
            let (name, parameters) = name.split_once("._").unwrap_or((name, ""));
            of_spirv_name(types, name, parameters)
        }
        _ => None,
    }
}

fn lacks_access(name: &str) -> bool {
    (name.starts_with("image") || name.starts_with("pipe"))
        && !ACCESS_SUFFIXES.iter().any(|suffix| name.contains(suffix))
}

/// Gives the type of a name such as `image2d_ro_t`, `pipe_wo` or `clk_event_t`.
pub fn of_opencl_name(name: &str) -> Option<TargetType> {
    let name = name.trim_end_matches("_t");
    let access = ACCESS_SUFFIXES.iter().position(|suffix| name.ends_with(suffix)).unwrap_or(0) as u32;
    if name.starts_with("pipe_") {
        return Some(target("Pipe", &[], &[access]));
    }
    if let Some(shape) = name.strip_prefix("image") {
        let dimensions = ["1d", "2d", "3d"].iter().position(|&known| shape.starts_with(known))? as u32;
        let has = |part| u32::from(shape.contains(part));
        let dimension = if has("buffer") == 1 { BUFFER_DIMENSION } else { dimensions };
        return Some(target(
            "Image",
            &[TypeId::VOID],
            &[dimension, has("depth"), has("array"), has("msaa"), 0, 0, access],
        ));
    }
    if let Some(kind) = name.strip_prefix("intel_sub_group_avc_") {
        let capitalized = |word: &str| Some(word.get(..1)?.to_uppercase() + &word[1..]);
        let kind: String = kind.split('_').map(capitalized).collect::<Option<_>>()?;
        return Some(target(&format!("Avc{kind}INTEL"), &[], &[]));
    }
    let name = name.replace('_', "");
    PLAIN.iter().find(|row| row.0 == name).map(|row| target(row.1, &[], &[]))
}

/// `name` is that of the instruction without `OpType`, and `parameters` are joined by underscores: `void_1_0`.
pub fn of_spirv_name(types: &mut Types, name: &str, parameters: &str) -> Option<TargetType> {
    let mut parameters = parameters.split('_').filter(|parameter| !parameter.is_empty()).peekable();
    let element = match parameters.next_if(|first| first.parse::<u32>().is_err()).map(|it| it.trim_start_matches('u')) {
        None => None,
        Some("void") => Some(TypeId::VOID),
        Some("char") => Some(TypeId::I8),
        Some("short") => Some(TypeId::I16),
        Some("int") => Some(TypeId::I32),
        Some("long") => Some(TypeId::I64),
        Some(name) => {
            let floats = [Float::Half, Float::BFloat, Float::Single, Float::Double];
            let float = floats.into_iter().find(|float| name.trim_end_matches("16") == float.keyword())?;
            Some(types.intern(TypeKind::Float(float)))
        }
    };
    let integers: Vec<u32> = parameters.map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let is_name =
        name.starts_with(|first: char| first.is_ascii_uppercase()) && name.bytes().all(|it| it.is_ascii_alphanumeric());
    // SPIR-V's constant samplers and pipes' storage are structs with members, and no handles.
    (is_name && !name.starts_with("Constant")).then(|| target(name, element.as_slice(), &integers))
}
