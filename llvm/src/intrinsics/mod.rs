//! LLVM's intrinsics: their names, their signatures and the rules for their calls.

mod signature;
pub(crate) mod table;

use crate::Release;
use crate::ir::{ConstantKind, Module, TypeId, TypeKind, Types, Value};

const CONSTRAINED: &str = "experimental.constrained.";

/// An intrinsic whose signature is known.
#[derive(Clone, Copy, Debug)]
pub struct Intrinsic {
    /// The name without `llvm.`, `experimental.constrained.` and the type suffixes.
    pub name: &'static str,
    pub is_constrained: bool,
    pub since: Release,
    signature: &'static str,
}

/// Whether a function's name, after `llvm.`, is this one followed by nothing but types.
pub fn is_named(given: &str, name: &str) -> bool {
    let is_type = |suffix: &str| {
        let letters = suffix.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
        let is_numbered = ["i", "f", "bf", "p", "v", "nxv", "a", "ppcf"]
            .contains(&&suffix[..suffix.len() - letters.len()])
            && letters.starts_with(|digit: char| digit.is_ascii_digit());
        is_numbered || ["s_", "sl_", "tspirv"].iter().any(|prefix| suffix.starts_with(prefix))
    };
    given.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.strip_prefix('.').is_some_and(is_type))
}

impl Intrinsic {
    /// Finds the intrinsic from a function's whole name, with `llvm.` and the type suffixes.
    pub fn named(name: &[u8]) -> Option<Self> {
        let name = str::from_utf8(name.strip_prefix(b"llvm.")?).ok()?;
        let (name, is_constrained) = name.strip_prefix(CONSTRAINED).map_or((name, false), |name| (name, true));
        let stem = name.split('.').next()?;
        let rows = table::ROWS.iter().chain(if is_constrained { table::CONSTRAINED_ROWS } else { &[] });
        let mut rows = rows.filter(|row| row.2.contains(stem) && (!is_constrained || row.0.contains("Floats")));
        rows.find_map(|&(signature, since, names)| {
            let name = names.split(' ').find(|known| is_named(name, known))?;
            Some(Self { name, is_constrained, since: Release(since), signature })
        })
    }

    pub fn all_names() -> impl Iterator<Item = &'static str> {
        table::ROWS.iter().flat_map(|row| row.2.split(' '))
    }

    /// The types that the name spells out, if the intrinsic can have this function type.
    fn choices(self, types: &Types, signature: TypeId) -> Option<Vec<TypeId>> {
        let (result, parameters, _) = types.signature(signature)?;
        let mut given: Vec<_> = [result].into_iter().chain(parameters.iter().copied()).collect();
        while self.is_constrained && given.len() > self.signature.split(' ').count() {
            given.pop_if(|last| *last == TypeId::METADATA)?;
        }
        signature::choices(types, self.signature, &given).filter(|_| self.has_shape(types, result, parameters))
    }

    pub fn admits(self, types: &Types, signature: TypeId) -> bool {
        self.choices(types, signature).is_some()
    }

    /// The name of the overload that has this function type, if there is one.
    pub fn overload_name(self, types: &Types, signature: TypeId) -> Option<String> {
        let suffixes: String =
            self.choices(types, signature)?.iter().map(|&ty| format!(".{}", suffix(types, ty))).collect();
        Some(format!("llvm.{}{}{suffixes}", if self.is_constrained { CONSTRAINED } else { "" }, self.name))
    }

    /// Checks the rules on lanes and members that the table's notation cannot express.
    fn has_shape(self, types: &Types, result: TypeId, parameters: &[TypeId]) -> bool {
        let lanes = |ty| u64::from(types.lanes(ty).unwrap_or(0));
        let is_alike = |left, right| types.scalar(left) == types.scalar(right);
        let splits = |whole, parts: &[TypeId]| {
            let factor = self.name.bytes().last().map_or(0, |digit| u64::from(digit - b'0'));
            let is_part = |&part: &TypeId| is_alike(part, whole) && lanes(part) * factor == lanes(whole);
            parts.len() as u64 == factor && parts.iter().all(is_part)
        };
        match (self.name, parameters) {
            ("bswap", _) => types.scalar_bits(result).is_multiple_of(16),
            ("scmp" | "ucmp", _) => types.scalar_bits(result) >= 2,
            ("stepvector", _) => types.scalar_bits(result) >= 8,
            ("vector.insert", &[_, part, _]) => is_alike(part, result) && lanes(part) <= lanes(result),
            ("vector.extract", &[whole, _]) => is_alike(whole, result) && lanes(result) <= lanes(whole),
            ("experimental.vector.match", &[values, needles, _]) => is_alike(values, needles),
            ("vector.partial.reduce.add" | "vector.partial.reduce.fadd", &[_, input]) => {
                is_alike(input, result) && lanes(input).is_multiple_of(lanes(result))
            }
            ("matrix.multiply", &[left, right, ..]) => {
                is_alike(left, result) && is_alike(right, result) && types.space(types.scalar(result)).is_none()
            }
            (name, _) if name.starts_with("vector.interleave") => splits(result, parameters),
            (name, &[whole]) if name.starts_with("vector.deinterleave") => {
                matches!(types.kind(result), TypeKind::Struct(parts) if splits(whole, &parts.members))
            }
            _ => true,
        }
    }

    /// Checks the constant arguments of a call. The intrinsic must admit the signature.
    pub(crate) fn accepts(self, module: &Module, signature: TypeId, arguments: &[Value]) -> bool {
        let is_number = |index: usize| matches!(module.constant(arguments[index]), Some(ConstantKind::Bits(_)));
        let Some((result, parameters, _)) = module.types.signature(signature) else { return false };
        if self.signature.contains('!') && !signature::immediates(self.signature).all(is_number) {
            return false;
        }
        let number = |index: usize| module.integer(arguments[index]).unwrap_or(0);
        let has_size = |ty, rows, columns| module.types.member_count(ty) == number(rows) * number(columns);
        match self.name {
            "matrix.transpose" => has_size(result, 1, 2),
            "matrix.multiply" => {
                has_size(parameters[0], 2, 3) && has_size(parameters[1], 3, 4) && has_size(result, 2, 4)
            }
            "matrix.column.major.load" => has_size(result, 3, 4),
            "matrix.column.major.store" => has_size(parameters[0], 4, 5),
            name if self.signature == "Ints 0 0 i32!" => {
                number(2) + u64::from(name.starts_with('s')) <= module.types.scalar_bits(result).into()
            }
            _ => true,
        }
    }
}

/// How the name of an overloaded intrinsic spells a type.
pub(crate) fn suffix(types: &Types, ty: TypeId) -> String {
    use crate::ir::Float;
    match *types.kind(ty) {
        TypeKind::Int(bits) => format!("i{bits}"),
        TypeKind::Float(Float::BFloat) => "bf16".to_owned(),
        TypeKind::Float(Float::DoubleDouble) => "ppcf128".to_owned(),
        TypeKind::Float(float) => format!("f{}", float.bits()),
        TypeKind::Pointer(space) => format!("p{space}"),
        TypeKind::Vector(element, lanes) => format!("v{lanes}{}", suffix(types, element)),
        // LLVM corrects the suffix when it loads the module, so this one only has to differ from all others.
        _ => format!("s_{}", ty.0),
    }
}
