//! How a call of a builtin passes its arguments and its result.

use std::cell::OnceCell;

use spivot_common::Result;
use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::conventions::CallNote;
use spivot_common::registry::Match;
use spivot_llvm::ir;
use spivot_llvm::ir::{Attr, AttributesId, Float, FunctionId, TypeId, TypeKind};

use crate::code::Ty;
use crate::function::FunctionLowerer;

/// What follows from the types and the attributes of a call.
#[derive(Clone)]
pub struct Passing {
    /// The call's signature and attributes, unless the signature is variadic and so does not tell all types.
    key: Option<(TypeId, AttributesId)>,
    /// Whether a hidden first argument takes the result.
    pub has_result_address: bool,
    pub result: Ty,
    /// For each of the other arguments, the type of the number that it passes in memory.
    pub by_value: Vec<Option<TypeId>>,
    pub note: CallNote,
    /// The search for it needs the lowered arguments, and so comes later.
    pub overload: OnceCell<Option<Match>>,
}

impl Passing {
    /// Fails if the builtin `name` cannot take one of the types.
    #[cold]
    pub fn of(lowerer: &mut FunctionLowerer, name: &str, callee: FunctionId, call: &ir::Instruction) -> Result<Self> {
        let module = lowerer.module;
        let ir::Call { signature, attributes, arguments, .. } = call.as_call().expect("it is a call");
        let lists = [attributes, module.functions[callee].attributes].map(|id| &module.attributes[id]);
        let pointee =
            |index, kind| lists.iter().find_map(|all| all.parameter(index).ty(kind)).map(|ty| unwrapped(module, ty));
        let returned = pointee(0, Attr::StructRet).filter(|_| !arguments.is_empty());
        let (first, result) = (usize::from(returned.is_some()), returned.unwrap_or(call.ty));
        for &argument in &arguments[first..] {
            check_native(lowerer, lowerer.type_of(argument), name)?;
        }
        check_native(lowerer, result, name)?;
        let by_value = |index| pointee(index, Attr::ByVal).filter(|&ty| module.types.scalar_bits(ty) != 0);
        let is_variadic = module.types.signature(signature).is_some_and(|it| it.2);
        Ok(Self {
            key: (!is_variadic).then_some((signature, attributes)),
            has_result_address: returned.is_some(),
            result: lowerer.value_type(result)?,
            by_value: (first..arguments.len()).map(by_value).collect(),
            note: CallNote::of(&lists[0].own),
            overload: OnceCell::new(),
        })
    }

    pub fn holds_for(&self, call: &ir::Instruction) -> bool {
        call.as_call().is_some_and(|call| self.key == Some((call.signature, call.attributes)))
    }
}

/// A builtin takes SPIR-V's own types: none that is held in another.
fn check_native(lowerer: &mut FunctionLowerer, ty: TypeId, name: &str) -> Result<()> {
    let (module, lowered) = (lowerer.module, lowerer.value_type(ty)?);
    let types = &lowerer.builder.code.types;
    let missing = match *module.types.kind(module.types.scalar(ty)) {
        _ if module.types.lanes(ty).is_some_and(|lanes| lanes != types.lanes(lowered)) => {
            Extension::SPV_EXT_long_vector
        }
        TypeKind::Int(4) if types.scalar_bits(lowered) != 4 => Extension::SPV_INTEL_int4,
        TypeKind::Int(bits) if types.scalar_bits(lowered) != bits => Extension::SPV_INTEL_arbitrary_precision_integers,
        TypeKind::Float(Float::BFloat) if !types.is_float(lowered) => Extension::SPV_KHR_bfloat16,
        _ => return Ok(()),
    };
    Err(needs_extension(&format!("`{name}` on `{}`", module.types.spell(ty)), missing))
}

/// What a class with a single member wraps, as SYCL's `half` and `vec` do.
fn unwrapped(module: &ir::Module, mut ty: TypeId) -> TypeId {
    while let TypeKind::Struct(class) = module.types.kind(ty)
        && let [member] = class.members[..]
    {
        ty = member;
    }
    ty
}
