//! What one builtin is called in each language.

use spivot_common::mangle::{self, Primitive, Qualifiers, Space, Symbol, Type};
use spivot_common::registry;

use super::{Language, RemangleOptions};

/// The most C++ names that one OpenCL C name may stand for. Their number doubles with each ambiguous parameter.
pub const MAX_SPELLINGS: usize = 4096;

const GENERIC: Space = Space::Numbered(4);
const PRIVATE: Space = Space::Numbered(0);

/// The names of a symbol in the other language, or `None` if there are too many. A symbol that is no builtin, or
/// that the other language cannot name, has just its own name.
pub fn translate(name: &str, options: &RemangleOptions) -> Option<Vec<String>> {
    let names = match options.to {
        _ if !is_builtin(name) => Vec::new(),
        Language::OpenCl => Symbol::parse(name).map(|symbol| to_opencl(symbol, options)).into_iter().collect(),
        Language::Sycl => match parse_library_name(name) {
            Some(symbol) => to_sycl(&symbol, options)?,
            None => Vec::new(),
        },
    };
    Some(if names.is_empty() { vec![name.to_owned()] } else { names })
}

fn is_builtin(name: &str) -> bool {
    mangle::split(name).is_some_and(|(identifier, _)| {
        identifier.starts_with("__spirv_") || identifier.starts_with("__clc_") || registry::is_opencl_name(identifier)
    })
}

/// Templates and namespaces exist only in C++, so a library spells such names by the rules of C++.
fn is_opencl_c(symbol: &Symbol) -> bool {
    let mut plain = symbol.path.len() == 1;
    symbol.clone().rewrite(&mut |ty| plain &= !matches!(ty, Type::Named(path) if path.len() > 1));
    plain
}

fn parse_library_name(name: &str) -> Option<Symbol> {
    Symbol::parse_opencl(name).filter(is_opencl_c).or_else(|| Symbol::parse(name))
}

fn opencl_primitive(primitive: Primitive, options: &RemangleOptions) -> Primitive {
    match primitive {
        Primitive::LongLong => Primitive::Long,
        Primitive::UnsignedLongLong => Primitive::UnsignedLong,
        Primitive::Long if options.narrow_long => Primitive::Int,
        Primitive::UnsignedLong if options.narrow_long => Primitive::UnsignedInt,
        Primitive::SignedChar => Primitive::Char,
        Primitive::Char if options.unsigned_char => Primitive::UnsignedChar,
        Primitive::Float16 => Primitive::Half,
        same => same,
    }
}

/// The data that a pointer or reference refers to.
fn referent(ty: &mut Type) -> Option<&mut Type> {
    match ty {
        Type::Pointer(inner) | Type::Reference(inner) | Type::RvalueReference(inner) => {
            Some(&mut **inner).filter(|inner| !matches!(inner.unqualified(), Type::Function(_)))
        }
        _ => None,
    }
}

fn written_space(ty: &Type) -> Option<Space> {
    ty.qualifiers().space.filter(|space| *space != Space::Unwritten)
}

fn in_space(ty: &Type, space: Option<Space>) -> Type {
    ty.clone().qualified(Qualifiers { space, ..ty.qualifiers() })
}

fn to_opencl(mut symbol: Symbol, options: &RemangleOptions) -> String {
    let unwritten = is_opencl_c(&symbol).then_some(Space::Unwritten);
    symbol.rewrite(&mut |ty| {
        if let Type::Primitive(primitive) = ty {
            *primitive = opencl_primitive(*primitive, options);
        } else if let Some(referent) = referent(ty) {
            let space = match (written_space(referent), options.private_default) {
                (None, true) => Some(GENERIC),
                (None, false) | (Some(PRIVATE), true) => unwritten,
                (written, _) => written,
            };
            *referent = in_space(referent, space);
        }
    });
    symbol.to_string()
}

/// The C++ types that become this one, where its parts are C++ types already. The type itself comes first.
fn sycl_spellings(ty: &Type, options: &RemangleOptions) -> Vec<Type> {
    if let Type::Primitive(primitive) = *ty {
        let sources = Primitive::ALL.iter().filter(|source| opencl_primitive(**source, options) == primitive);
        let mut sources: Vec<Primitive> = sources.copied().collect();
        sources.sort_by_key(|source| *source != primitive);
        return sources.into_iter().map(Type::Primitive).collect();
    }
    let mut changed = ty.clone();
    let spaces = match (referent(&mut changed).map(|referent| written_space(referent)), options.private_default) {
        (None, _) => return vec![changed],
        (Some(None), true) => vec![Some(PRIVATE)],
        (Some(Some(GENERIC)), true) => vec![Some(GENERIC), None],
        (Some(Some(PRIVATE)), true) => Vec::new(),
        (Some(written), _) => vec![written],
    };
    let spell = |space| {
        if let Some(referent) = referent(&mut changed) {
            *referent = in_space(referent, space);
        }
        changed.clone()
    };
    spaces.into_iter().map(spell).collect()
}

/// Every combination of spellings: the digits of a number choose one for each type in turn.
fn to_sycl(symbol: &Symbol, options: &RemangleOptions) -> Option<Vec<String>> {
    let mut count = 1_usize;
    symbol.clone().rewrite(&mut |ty| count = count.saturating_mul(sycl_spellings(ty, options).len()));
    let spell = |mut number: usize| {
        let mut symbol = symbol.clone();
        symbol.rewrite(&mut |ty| {
            let mut spellings = sycl_spellings(ty, options);
            let choice = number % spellings.len();
            number /= spellings.len();
            *ty = spellings.swap_remove(choice);
        });
        symbol.to_string()
    };
    (count <= MAX_SPELLINGS).then(|| (0..count).map(spell).collect())
}
