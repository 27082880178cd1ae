//! The module's own records: its target, variables, functions and aliases.

use super::super::codes::{ALIAS_SYMBOL, FUNCTION_SYMBOL, SymbolFields, VARIABLE_SYMBOL, module};
use super::constants::Pending;
use super::{Decoder, alignment_log2, missing};
use crate::bitstream::Record;
use crate::ir::{
    Alias, Comdat, ComdatId, ComdatKind, ConstantKind, Convention, DllStorage, Function, Linkage, Symbol, TypeKind,
    UnnamedAddress, Variable, VariableId, Visibility,
};
use crate::layout::{DataLayout, SPIR_32, SPIR_64};
use crate::{Error, Result};

/// Initializers and the targets of aliases that are known only by the numbers of their values so far.
#[derive(Default)]
pub struct Unresolved {
    initializers: Vec<(VariableId, u64)>,
    aliases: Vec<(Alias, u64)>,
}

fn linkage(code: u64) -> Result<Linkage> {
    Linkage::from_code(code).ok_or_else(|| Error::unknown("a linkage", code))
}

impl<'b> Decoder<'b> {
    pub(super) fn module_record(&mut self, record: &Record) -> Result<()> {
        match record.code {
            module::VERSION if record.field(0)? != 2 => {
                return Err(Error::unknown("a module version", record.field(0)?));
            }
            module::TRIPLE => self.module.triple = record.string_from(0),
            module::DATA_LAYOUT => {
                self.budget.spend(self.module.types.all().items().iter().map(|ty| 1 + ty.offsets.len()).sum())?;
                self.module.types.set_layout(DataLayout::parse(&record.string_from(0))?);
            }
            module::ASSEMBLY => self.module.has_assembly |= !record.bytes_from(0).trim_ascii().is_empty(),
            module::SECTION => self.sections.push(record.bytes_from(0).into()),
            module::VARIABLE => self.variable(record)?,
            module::FUNCTION => self.function(record)?,
            module::ALIAS => {
                let (name, ty, target) =
                    (self.global_name(record)?.into(), self.types.get(record.field(2)?)?, record.field(4)?);
                let symbol = self.symbol(record, &ALIAS_SYMBOL)?;
                let alias =
                    Alias { name, ty, linkage: linkage(record.field(5)?)?, symbol, target: crate::ir::ConstantId(0) };
                self.unresolved.aliases.push((alias, self.values.slots.len() as u64));
                let ty = self.module.types.add(TypeKind::Pointer(record.field(3)? as u32))?;
                self.values.slots.push(Pending::Alias(ty, target));
            }
            module::IFUNC => {
                let ty = self.module.types.add(TypeKind::Pointer(record.field(3)? as u32))?;
                self.values.slots.push(Pending::Known(self.module.constants.intern(ty, ConstantKind::Unsupported)));
            }
            module::COMDAT => {
                let (name, code) = (self.global_name(record)?.into(), record.field(2)?);
                let kind = ComdatKind::from_code(code).ok_or_else(|| Error::unknown("a comdat", code))?;
                self.module.comdats.push(Comdat { name, kind });
            }
            module::VERSION | module::GC_NAME | module::NAMES_OFFSET | module::SOURCE_FILE => {}
            module::HASH | module::ASSEMBLY_PROPERTY | module::GUIDS => {}
            code => return Err(Error::unknown("a record of the module", code.into())),
        }
        Ok(())
    }

    fn global_name(&mut self, record: &Record) -> Result<&'b [u8]> {
        let (start, length) = (record.field(0)? as usize, record.field(1)? as usize);
        let name = self.strings.get(start..).and_then(|rest| rest.get(..length)).ok_or_else(|| missing("a name"))?;
        self.budget.spend(length).map(|()| name)
    }

    fn symbol(&self, record: &Record, fields: &SymbolFields) -> Result<Symbol> {
        let field = |index: usize| record.optional(index);
        let comdat = fields.comdat.and_then(|index| field(index).checked_sub(1));
        if comdat.is_some_and(|number| number >= self.module.comdats.len() as u64) {
            return Err(missing("a comdat"));
        }
        Ok(Symbol {
            visibility: Visibility::from_code(field(fields.visibility)).unwrap_or(Visibility::Default),
            unnamed_address: UnnamedAddress::from_code(field(fields.unnamed_address)).unwrap_or(UnnamedAddress::No),
            dll_storage: DllStorage::from_code(field(fields.dll_storage)).unwrap_or(DllStorage::None),
            is_dso_local: field(fields.dso_local) != 0,
            comdat: comdat.map(|number| ComdatId(number as u32)),
        })
    }

    fn variable(&mut self, record: &Record) -> Result<()> {
        const IS_CONSTANT: u64 = 1;
        const HAS_TYPE: u64 = 2;
        let (ty, bits) = (self.types.get(record.field(2)?)?, record.field(3)?);
        if bits & HAS_TYPE == 0 {
            return Err(Error::malformed("a variable does not state its type"));
        }
        let space = (bits >> 2) as u32;
        self.module.types.add(TypeKind::Pointer(space))?;
        let section = self.sections.get(record.field(7)? as usize).ok_or_else(|| missing("a section"))?.clone();
        self.budget.spend(section.len())?;
        let variable = Variable {
            is_constant: bits & IS_CONSTANT != 0,
            linkage: linkage(record.field(5)?)?,
            alignment: alignment_log2(record.field(6)?)?.map_or(0, |log2| 1 << log2),
            section,
            is_thread_local: record.optional(9) != 0,
            symbol: self.symbol(record, &VARIABLE_SYMBOL)?,
            is_externally_initialized: record.optional(11) != 0,
            attributes: self.attribute_list(record.optional(14))?,
            ..Variable::new(self.global_name(record)?, ty, space)
        };
        let id = self.module.variables.push(variable);
        self.unresolved.initializers.extend(record.field(4)?.checked_sub(1).map(|value| (id, value)));
        self.values.slots.push(Pending::Known(self.module.variable_address(id)));
        Ok(())
    }

    fn function(&mut self, record: &Record) -> Result<()> {
        let (name, signature) = (self.global_name(record)?, record.field(2)?);
        let function = Function::new(&self.module.types, name, self.types.get(signature)?);
        let mut function =
            function.ok_or_else(|| Error::malformed("a function has a type that is no function type"))?;
        self.budget.spend(function.parameters.len())?;
        for (index, parameter) in function.parameters.iter_mut().enumerate() {
            let is_pointer = self.module.types.space(parameter.ty).is_some();
            parameter.pointee = self.types.pointee(signature, index).filter(|_| is_pointer);
        }
        function.convention = Convention(record.field(3)? as u16 & 0x3FF);
        function.is_defined = record.field(4)? == 0;
        function.linkage = linkage(record.field(5)?)?;
        function.symbol = self.symbol(record, &FUNCTION_SYMBOL)?;
        function.attributes = self.attribute_list(record.field(6)?)?;
        function.space = record.fields.get(18).map_or(self.module.types.layout().program_space, |&space| space as u32);
        self.module.types.add(TypeKind::Pointer(function.space))?;

        let is_defined = function.is_defined;
        let id = self.module.functions.push(function);
        if is_defined {
            self.definitions.push(id);
        }
        self.values.slots.push(Pending::Known(self.module.function_address(id)));
        Ok(())
    }

    /// Runs at the end of the module's block. A module for SPIR with no data layout gets that of its triple.
    pub(super) fn resolve_globals(&mut self) -> Result<()> {
        self.settle_constants()?;
        let Unresolved { initializers, aliases } = std::mem::take(&mut self.unresolved);
        for (variable, value) in initializers {
            self.module.variables[variable].initializer = Some(self.constant(value)?);
        }
        for (alias, value) in aliases {
            self.module.aliases.push(Alias { target: self.constant(value)?, ..alias });
        }
        if self.module.types.layout().text.is_empty() {
            let is_narrow =
                ["spir-", "spirv32"].iter().any(|start| format!("{}-", self.module.triple).starts_with(start));
            self.module.types.set_layout(DataLayout::parse(if is_narrow { SPIR_32 } else { SPIR_64 })?);
        }
        self.module.types.add(TypeKind::Pointer(self.module.types.layout().alloca_space))?;
        Ok(())
    }
}
