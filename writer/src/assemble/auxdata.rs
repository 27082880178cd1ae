//! Keeps the attributes and metadata of functions and global variables in NonSemantic.AuxData.

use std::borrow::Cow;

use spivot_common::debug::auxdata::{
    FUNCTION_ATTRIBUTE, FUNCTION_METADATA, SET_NAME, VARIABLE_ATTRIBUTE, VARIABLE_METADATA, is_translated,
};
use spivot_common::spirv::Op;
use spivot_common::{Result, Warning};
use spivot_llvm::ir;
use spivot_llvm::ir::{Attachment, Attr, Attribute, AttributesId, TypeKind};
use spivot_llvm::metadata::{Kind, NodeId};
use spivot_llvm::print::spell_attribute;

use crate::Options;
use crate::code::{Id, Ty};
use crate::emitter::{Emitter, Section};

/// The reader gives these to every function.
const IMPLIED: [Attr; 2] = [Attr::NoUnwind, Attr::Convergent];

/// Each name and value. One of LLVM's own, such as `memory(read)`, is all name.
fn spelt(module: &ir::Module, attributes: AttributesId) -> impl Iterator<Item = (Cow<'_, [u8]>, &[u8])> {
    module.attributes[attributes].own.all().iter().filter_map(|attribute| match attribute {
        Attribute::Text(name, value) => Some((Cow::Borrowed(&name[..]), &value[..])),
        Attribute::Flag(kind) if IMPLIED.contains(kind) => None,
        _ => Some((spell_attribute(attribute).into_bytes().into(), &b""[..])),
    })
}

enum Item<'a> {
    Text(&'a [u8]),
    Integer { bits: u32, value: u64 },
}

/// `None` if the set cannot hold one of the node's operands.
fn items(module: &ir::Module, node: NodeId) -> Option<Vec<Item<'_>>> {
    let item = |&operand: &NodeId| match module.metadata_constant(operand) {
        None => module.metadata_string(operand).filter(|text| is_string(text)).map(Item::Text),
        Some(constant) => match *module.types.kind(module.constants[constant].ty) {
            TypeKind::Int(bits @ (1 | 8 | 16 | 32 | 64)) => {
                Some(Item::Integer { bits, value: module.metadata_integer(operand)? })
            }
            _ => None,
        },
    };
    (module.metadata[node].kind == Kind::List).then(|| module.tuple(node).iter().map(item).collect())?
}

fn is_string(text: &[u8]) -> bool {
    !text.contains(&0) && str::from_utf8(text).is_ok()
}

fn untranslated<'a>(module: &'a ir::Module, attachments: &'a [Attachment]) -> impl Iterator<Item = (&'a str, NodeId)> {
    attachments.iter().map(|&it| (module.kind_name(it), it.node)).filter(|(kind, _)| !is_translated(kind))
}

/// The warning for what the set cannot hold.
pub fn lost(module: &ir::Module, options: &Options) -> Option<Warning> {
    if !options.preserve_auxdata {
        return None;
    }
    let functions = module.functions.items().iter().map(|it| (&it.name, &it.attachments, it.attributes));
    let variables = module.variables.items().iter().map(|it| (&it.name, &it.attachments, it.attributes));
    let lost = functions.chain(variables).flat_map(|(owner, attachments, attributes)| {
        let metadata = untranslated(module, attachments).filter(|&(_, node)| items(module, node).is_none());
        let attributes = spelt(module, attributes).filter(|(name, value)| !is_string(name) || !is_string(value));
        let names = metadata
            .map(|(kind, _)| format!("!{kind}"))
            .chain(attributes.map(|(name, _)| ir::display(&name).into_owned()));
        names.map(|name| format!("`{name}` of `{}`", ir::display(owner)))
    });
    let lost: Vec<_> = lost.collect();
    let first = lost.first()?;
    let others = if lost.len() == 1 { String::new() } else { format!(", and {} more,", lost.len() - 1) };
    Some(Warning::new(format!("{first}{others} cannot be kept: auxiliary data holds only UTF-8 strings and integers")))
}

impl Emitter<'_> {
    /// Follows the functions, since it may not refer forward.
    pub(super) fn emit_auxdata(&mut self) -> Result<()> {
        if !self.options.preserve_auxdata {
            return Ok(());
        }
        let module = self.module;
        for (variable, id) in self.code.global_variables(module) {
            let numbers = [VARIABLE_ATTRIBUTE, VARIABLE_METADATA];
            self.describe(id, numbers, module.variables[variable].attributes, &module.variables[variable].attachments)?;
        }
        let functions: Vec<_> =
            self.code.functions.iter().filter_map(|function| Some((function.source?, function.id))).collect();
        for (function, id) in
            functions.into_iter().filter(|&(function, _)| !module.functions[function].name.starts_with(b"llvm."))
        {
            let numbers = [FUNCTION_ATTRIBUTE, FUNCTION_METADATA];
            self.describe(id, numbers, module.functions[function].attributes, &module.functions[function].attachments)?;
        }
        Ok(())
    }

    fn describe(
        &mut self,
        id: Id,
        numbers: [u32; 2],
        attributes: AttributesId,
        attachments: &[Attachment],
    ) -> Result<()> {
        let (Some(target), module) = (self.number(id), self.module) else { return Ok(()) };
        for (name, value) in spelt(module, attributes).filter(|(name, value)| is_string(name) && is_string(value)) {
            self.annotate(numbers[0], target, &name, (!value.is_empty()).then_some(Item::Text(value)))?;
        }
        for (kind, node) in untranslated(module, attachments) {
            if let Some(items) = items(module, node) {
                self.annotate(numbers[1], target, kind.as_bytes(), items)?;
            }
        }
        Ok(())
    }

    fn annotate<'i>(
        &mut self,
        number: u32,
        target: u32,
        name: &[u8],
        items: impl IntoIterator<Item = Item<'i>>,
    ) -> Result<()> {
        self.needs.non_semantic_instructions();
        let mut words =
            vec![self.ty(Ty::VOID)?, self.fresh(), self.instruction_set(SET_NAME)?, number, target, self.string(name)?];
        for item in items {
            words.push(match item {
                Item::Text(text) => self.string(text)?,
                Item::Integer { bits, value } => {
                    let ty = self.code.types.int(bits);
                    let constant = self.code.constant(ty, value);
                    self.id(constant)?
                }
            });
        }
        self.write(Section::Trailing, Op::ExtInst, &words)
    }
}
