//! Matches a function type against the notation of [`super::table`].
//!
//! A signature lists the result and then the parameters. `a+b` is a struct of two, and `!` marks an argument that must
//! be a constant number.
//!
//! | Word | Type |
//! |---|---|
//! | `void`, `i32`, `double`, `token`, `md`, `ptr`, `any` | That type; any pointer; anything |
//! | `Int`, `Float`, `Ptr`, `Any` | A scalar of the caller's choice, which the intrinsic's name spells out |
//! | `Ints`, `Floats`, `Ptrs` | The same, or a vector of them. With `:0`, as many lanes as the first choice has. |
//! | `Vector`, `IntVector`, ... | A vector of the caller's choice |
//! | `0`, `1` | The first or the second choice again |
//! | `bools:0`, `lane:0` | A boolean for each lane of the first choice; one of its lanes |
//! | `...` | Any further parameters |

use crate::ir::{Float, TypeId, TypeKind, Types};

/// The caller's choices, if the types fit. The result comes first in `given`.
pub fn choices(types: &Types, signature: &str, given: &[TypeId]) -> Option<Vec<TypeId>> {
    let (signature, is_open) = signature.strip_suffix(" ...").map_or((signature, false), |fixed| (fixed, true));
    let count = signature.split(' ').count();
    if given.len() < count || given.len() > count && !is_open {
        return None;
    }
    let mut words = Vec::new();
    for (word, &ty) in signature.split(' ').zip(given) {
        match (word.split_once('+'), types.kind(ty)) {
            (None, _) => words.push((word.trim_end_matches('!'), ty)),
            (Some((first, second)), TypeKind::Struct(pair)) if pair.members.len() == 2 => {
                words.extend([(first, pair.members[0]), (second, pair.members[1])]);
            }
            _ => return None,
        }
    }
    let is_choice = |word: &str| word.starts_with(|first: char| first.is_ascii_uppercase());
    let choices: Vec<_> = words.iter().filter(|(word, _)| is_choice(word)).map(|&(_, ty)| ty).collect();
    words.iter().all(|&(word, ty)| fits(types, word, ty, &choices)).then_some(choices)
}

/// The positions of the arguments that must be constant numbers.
pub fn immediates(signature: &str) -> impl Iterator<Item = usize> {
    signature.split(' ').skip(1).enumerate().filter(|(_, word)| word.ends_with('!')).map(|(index, _)| index)
}

fn fits(types: &Types, word: &str, ty: TypeId, choices: &[TypeId]) -> bool {
    use TypeKind as K;
    let choice = |number: &str| number.parse().ok().map(|number: usize| choices[number]);
    let (name, model) = word.split_once(':').map_or((word, None), |(name, number)| (name, choice(number)));
    if name == "lane" {
        return model.map(|model| types.scalar(model)) == Some(ty);
    }
    let is_vector = types.lanes(ty).is_some();
    let has_lanes = model.is_none_or(|model| types.lanes(model) == types.lanes(ty));
    has_lanes
        && match (name, types.scalar_kind(ty)) {
            ("Ints", K::Int(_)) | ("Floats", K::Float(_)) | ("Ptrs", K::Pointer(_)) | ("bools", K::Int(1)) => true,
            ("Int", K::Int(_)) | ("Float", K::Float(_)) | ("Ptr" | "ptr", K::Pointer(_)) => !is_vector,
            ("Vector", _) | ("IntVector", K::Int(_)) | ("BoolVector", K::Int(1)) => is_vector,
            ("FloatVector", K::Float(_)) | ("PtrVector", K::Pointer(_)) => is_vector,
            ("void", K::Void) | ("md", K::Metadata) | ("token", K::Token) | ("double", K::Float(Float::Double)) => {
                !is_vector
            }
            ("Any" | "any", _) => types.is_data(ty),
            (_, &K::Int(bits)) if name.strip_prefix('i').and_then(|width| width.parse().ok()) == Some(bits) => {
                !is_vector
            }
            _ => choice(name) == Some(ty),
        }
}
