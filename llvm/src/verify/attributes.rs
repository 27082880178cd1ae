//! Whether attributes suit what they stand on.

use crate::ir::{
    Attr, Attribute, AttributeSet, AttributesId, EXCLUSIVE_ATTRIBUTES, MAX_PASSED_BYTES, Module, TypeId, TypeKind,
    Types,
};

/// Of a function or a call.
pub fn check(
    module: &Module,
    attributes: AttributesId,
    result: TypeId,
    parameters: impl Iterator<Item = TypeId>,
) -> Result<(), String> {
    let list = &module.attributes[attributes];
    for (set, ty) in [(&list.result, result)].into_iter().chain(list.parameters.iter().zip(parameters)) {
        if let Some(kind) =
            set.all().iter().find(|one| !has_valid_payload(&module.types, one, ty)).and_then(Attribute::kind)
        {
            return Err(format!("the attribute `{}` does not suit `{}`", kind.keyword(), module.types.spell(ty)));
        }
        check_pairs(set)?;
    }
    if result != TypeId::VOID && list.parameters.iter().any(|set| set.has(Attr::StructRet)) {
        return Err("a function that returns through `sret` must return void".to_owned());
    }
    check_pairs(&list.own)
}

fn check_pairs(set: &AttributeSet) -> Result<(), String> {
    if set.all().len() < 2 {
        return Ok(());
    }
    let present = set.all().iter().map_while(Attribute::kind).fold(0u128, |all, kind| all | 1 << kind as u32);
    let has = |kind: Attr| present >> kind as u32 & 1 != 0;
    match EXCLUSIVE_ATTRIBUTES.iter().find(|&&(first, second)| has(first) && has(second)) {
        Some((first, second)) => Err(format!("`{}` and `{}` exclude each other", first.keyword(), second.keyword())),
        None => Ok(()),
    }
}

/// A handle from a release that had it as a pointer keeps a pointer's hints, which nothing reads.
pub(crate) fn has_valid_payload(types: &Types, attribute: &Attribute, ty: TypeId) -> bool {
    match *attribute {
        Attribute::Type(Attr::ElementType, _) => types.space(ty).is_some(),
        Attribute::Type(_, pointee) => {
            types.space(ty).is_some() && types.is_sized(pointee) && types[pointee].size <= MAX_PASSED_BYTES
        }
        Attribute::Number(Attr::Align, bytes) => bytes.is_power_of_two() && bytes <= 1 << 32,
        Attribute::Flag(Attr::ZeroExt | Attr::SignExt) => matches!(types.scalar_kind(ty), TypeKind::Int(_)),
        _ => true,
    }
}
