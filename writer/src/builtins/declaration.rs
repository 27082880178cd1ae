//! What the name of a declared function says.

use spivot_common::mangle::Type;
use spivot_common::registry::{Meaning, Name, Opaque, OperandInfo, Shape};
use spivot_llvm::ir;

#[derive(Clone)]
pub struct Declaration {
    pub identifier: String,
    pub meaning: Meaning,
    /// The signedness and pointee of each mangled parameter.
    pub parameters: Vec<OperandInfo>,
    /// The parameters that are mangled as samplers. SPIR 1.2 passes those as integers.
    pub samplers: Vec<usize>,
    /// If no overload fits, it is more likely a function of the user's than a mistake.
    pub may_be_users: bool,
}

impl Declaration {
    pub fn of(function: &ir::Function) -> Option<Self> {
        let meaning = Meaning::of(function)?;
        let name = Name::of(str::from_utf8(&function.name).ok()?);
        let identifier = name.identifier;
        let types = name.parameters();
        let info = |ty: &Type| {
            let pointee = ty.pointee().and_then(Shape::of_mangled).filter(|&pointee| pointee != Shape::VOID);
            OperandInfo { pointee, unsigned: ty.is_unsigned(), ..OperandInfo::of(Shape::VOID) }
        };
        let is_word = !name.is_mangled && !identifier.contains('_');
        Some(Self {
            identifier: identifier.to_owned(),
            meaning,
            parameters: types.iter().map(info).collect(),
            samplers: (0..types.len())
                .filter(|&index| types[index].name() == Some(Opaque::Sampler.names().0))
                .collect(),
            may_be_users: matches!(meaning, Meaning::OpenCl) && (is_word || types.iter().any(is_users_class)),
        })
    }
}

fn is_users_class(ty: &Type) -> bool {
    let class = ty.pointee().unwrap_or(ty.unqualified());
    let is_opencls = |name: &str| ["ocl_", "memory_", "__spirv_"].iter().any(|prefix| name.starts_with(prefix));
    matches!(class, Type::Named(_)) && !class.name().is_some_and(is_opencls)
}
