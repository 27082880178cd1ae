//! SPIR-V's universal limits: the sizes that every consumer accepts. Many accept more, so passing one is a warning.

use spivot_common::spirv::Op;
use spivot_common::{Error, Warning};

use crate::code::Type;
use crate::emitter::Emitter;

pub fn exceeded(emitter: &Emitter) -> impl Iterator<Item = Warning> + use<> {
    let (code, mut members) = (&*emitter.code, 0);
    for (_, ty) in code.types.iter() {
        if let Type::Struct { members: all, .. } = ty {
            members = members.max(all.len());
        }
    }
    let parameters = code.functions.iter().map(|function| function.parameters.len()).max().unwrap_or(0);
    let variables = code.roots.iter().filter(|&&id| code[id].op == Op::Variable).count();
    let sizes = [
        ("members in a struct", members, 16_383),
        ("parameters of a function", parameters, 255),
        ("cases in a switch", emitter.most_cases, 16_383),
        ("global variables", variables, 65_535),
        ("ids", emitter.bound() as usize, 4_194_303),
    ];
    sizes.into_iter().filter(|&(_, size, limit)| size > limit).map(|(what, size, limit)| {
        Error::limit(format!("the module has {size} {what}, more than the {limit} that every driver accepts"))
            .with_help("spirv-val refuses it too, unless one of its --max- flags raises the limit")
            .into_warning()
    })
}
