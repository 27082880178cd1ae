//! LLVM's annotations.
//!
//! One is a UserSemantic decoration, unless it is a row of groups in braces and some of those name decorations that
//! the target has: `{5827:4}`, `{6442:"0,1"}` or `{numbanks:4}`. Then each other group is a UserSemantic of its own.

use spivot_common::Result;
use spivot_common::conventions::SpecialVariable;
use spivot_common::conventions::vendors::{ACCESS_ANNOTATION, ACCESS_FLAGS, ANNOTATIONS};
use spivot_common::spirv::{Decoration, OperandKind};
use spivot_llvm::ir::{ConstantId, ConstantKind, TypeKind, Value};

use super::ModuleLowerer;
use super::arguments::Argument;
use crate::code::{Id, Symbol};
use spivot_common::registry::builtin_of;

type Statement<'t> = (Decoration, Vec<Argument<'t>>);

impl ModuleLowerer<'_, '_> {
    pub(super) fn lower_global_annotations(&mut self) -> Result<()> {
        let module = self.module;
        for entry in SpecialVariable::Annotations.entries(module) {
            let fields: Vec<Value> = entry.iter().map(|&field| Value::Constant(field)).collect();
            let target = match fields.first().and_then(|&global| module.underlying_global(global)) {
                Some(&ConstantKind::Variable(variable)) => match builtin_of(self.module, variable) {
                    Some(builtin) => Some(self.builtin_variable(builtin)?),
                    None => self.builder.code.symbol(Symbol::Variable(variable)),
                },
                Some(&ConstantKind::Function(function)) => self.builder.code.symbol(Symbol::Function(function)),
                _ => None,
            };
            if let Some((target, text)) = target.zip(self.annotation_text(&fields)) {
                self.state(target, self.statements(&text))?;
            }
        }
        Ok(())
    }

    /// The text, and after a colon the annotation's own arguments: `name: 1, 2`.
    pub fn annotation_text(&self, fields: &[Value]) -> Option<Vec<u8>> {
        let module = self.module;
        let mut text = module.c_string(*fields.get(1)?)?.to_vec();
        let extras = fields.get(4).and_then(|&extras| match module.underlying_global(extras)? {
            &ConstantKind::Variable(variable) => module.variables[variable].initializer,
            _ => None,
        });
        let spell = |&member: &ConstantId| {
            let (value, is_bool) =
                (Value::Constant(member), matches!(module.types.kind(module.constants[member].ty), TypeKind::Int(1)));
            let number =
                if is_bool { module.integer(value).map(u64::cast_signed) } else { module.signed_integer(value) };
            number.map(|number| number.to_string().into_bytes()).or(module.c_string(value).map(<[u8]>::to_vec))
        };
        let extras: Vec<Vec<u8>> =
            match extras.map(|extras| &module.constants[extras]).map(|one| (&one.kind, module.types.kind(one.ty))) {
                Some((ConstantKind::Aggregate(members), _)) => members.iter().filter_map(spell).collect(),
                Some((ConstantKind::Null, TypeKind::Struct(structure))) => vec![b"0".to_vec(); structure.members.len()],
                _ => Vec::new(),
            };
        if !extras.is_empty() {
            text.extend([b": ", &extras.join(&b", "[..])[..]].concat());
        }
        Some(text)
    }

    pub fn statements<'t>(&self, text: &'t [u8]) -> Vec<Statement<'t>> {
        let verbatim = |text| (Decoration::UserSemantic, vec![Argument::Text(text)]);
        if let Some(accesses) = access_statements(text).filter(|_| self.can_decorate(ACCESS_FLAGS[0])) {
            return accesses.into_iter().chain([verbatim(text)]).collect();
        }
        let groups: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'}').collect();
        let known = |group: &&'t [u8]| statement(group).filter(|statement| self.can_decorate(statement.0));
        if groups.iter().all(|group| inside_braces(group).is_some())
            && groups.iter().any(|group| known(group).is_some())
        {
            return groups.iter().map(|group| known(group).unwrap_or_else(|| verbatim(group))).collect();
        }
        vec![verbatim(text)]
    }

    pub fn state(&mut self, target: Id, statements: Vec<Statement>) -> Result<()> {
        statements
            .into_iter()
            .try_for_each(|(decoration, arguments)| self.add_decoration(target, decoration, &arguments))
    }
}

/// Whether the decoration describes the memory that a pointer leads to, and not the accesses through that one pointer.
pub fn is_about_memory(decoration: Decoration) -> bool {
    decoration == Decoration::UserSemantic || ANNOTATIONS.iter().any(|row| row.1 == decoration)
}

fn inside_braces(group: &[u8]) -> Option<&str> {
    str::from_utf8(group).ok()?.strip_prefix('{')?.strip_suffix('}')
}

/// The decoration that one group names, if its operands are what the grammar asks for.
fn statement(group: &[u8]) -> Option<Statement<'_>> {
    let content = inside_braces(group)?;
    let (name, operands) = content.split_once(':').unwrap_or((content, ""));
    let named = ANNOTATIONS.iter().find(|row| row.0 == content || row.0 == name).map(|row| row.1);
    // Only the decorations of extensions count, so that `{42}` stays the user's own text.
    let numbered =
        || name.parse().ok().map(Decoration).filter(|one| one.info().is_some_and(|info| info.needs.since.is_none()));
    let decoration = named.or_else(numbered)?;
    let specs = decoration.info()?.parameters();
    let is_one_string = matches!(specs, [only] if only.kind == OperandKind::LiteralString);
    let pieces =
        operands.split(|letter| !is_one_string && matches!(letter, ',' | ':')).filter(|_| !operands.is_empty());
    let arguments: Vec<Argument> = pieces.map(|piece| Argument::Text(piece.trim_matches('"').as_bytes())).collect();
    let fits = |(index, argument): (usize, &Argument)| {
        specs.get(index).or(specs.last()).is_none_or(|spec| argument.fits(spec.kind))
    };
    (arguments.len() >= specs.len() && arguments.iter().enumerate().all(fits)).then_some((decoration, arguments))
}

/// `{params:FLAGS}{cache-size:BYTES}`. No size is given for the prefetcher.
fn access_statements(text: &[u8]) -> Option<Vec<Statement<'_>>> {
    let (flags, rest) = str::from_utf8(text).ok()?.strip_prefix(ACCESS_ANNOTATION)?.split_once('}')?;
    let flags: u32 = flags.parse().ok()?;
    let cache_size =
        rest.strip_prefix("{cache-size:").and_then(|rest| rest.split_once('}')?.0.parse().ok()).unwrap_or(0);
    let statement = |decoration| match decoration {
        Decoration::CacheSizeALTERA => (decoration, vec![Argument::Number(cache_size)]),
        Decoration::PrefetchALTERA => (decoration, vec![Argument::Number(0)]),
        _ => (decoration, Vec::new()),
    };
    Some(
        (0..)
            .zip(ACCESS_FLAGS)
            .filter(|(bit, _)| flags >> bit & 1 == 1)
            .map(|(_, decoration)| statement(decoration))
            .collect(),
    )
}
