//! The module's own records: its target, variables, functions and aliases.

use super::super::codes::{ALIAS_SYMBOL, FUNCTION_SYMBOL, SymbolFields, VARIABLE_SYMBOL, module};
use super::constants::Pending;
use super::{Decoder, alignment_log2, missing};
use crate::bitstream::Record;
use crate::ir::{
    Alias, Comdat, ComdatId, ComdatKind, ConstantId, ConstantKind, Convention, DllStorage, Function, Linkage, Name,
    Symbol, ThreadLocal, TypeKind, UnnamedAddress, Variable, VariableId, Visibility,
};
use crate::layout::DataLayout;
use crate::loading::Detail;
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
            module::ASSEMBLY => self.module.assembly = record.bytes_from(0).into(),
            module::SOURCE_FILE if self.detail.is_everything() => self.module.source_file = record.bytes_from(0).into(),
            module::SECTION => self.sections.push(record.bytes_from(0).into()),
            module::VARIABLE => self.variable(record)?,
            module::FUNCTION => self.function(record)?,
            module::ALIAS => self.alias(record)?,
            module::IFUNC => {
                self.detail.omit("`ifunc`")?;
                let ty = self.module.types.add(TypeKind::Pointer(record.field(3)? as u32))?;
                self.values.slots.push(Pending::Known(self.module.constants.intern(ty, ConstantKind::Unsupported)));
            }
            module::COMDAT => {
                let (name, code) = (self.global_name(record)?.into(), record.field(2)?);
                let kind = ComdatKind::from_code(code).ok_or_else(|| Error::unknown("a comdat", code))?;
                self.module.comdats.push(Comdat { name, kind });
            }
            module::VERSION | module::GC_NAME | module::NAMES_OFFSET | module::SOURCE_FILE => {}
            module::HASH | module::GUIDS => {}
            module::ASSEMBLY_PROPERTY => self.detail.omit("the properties of module-level assembly")?,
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

    /// Each row has the position of a field that the IR has no place for, and says what it is.
    fn omit_fields(&self, record: &Record, fields: &[(usize, &str)]) -> Result<()> {
        fields.iter().filter(|row| record.optional(row.0) != 0).try_for_each(|row| self.detail.omit(row.1))
    }

    fn section(&mut self, number: u64) -> Result<Name> {
        let section = self.sections.get(number as usize).ok_or_else(|| missing("a section"))?.clone();
        self.budget.spend(section.len()).map(|()| section)
    }

    fn alias(&mut self, record: &Record) -> Result<()> {
        self.omit_fields(record, &[(8, "a thread-local alias"), (12, "`partition`")])?;
        let (name, ty, target) =
            (self.global_name(record)?.into(), self.types.get(record.field(2)?)?, record.field(4)?);
        let (linkage, symbol) = (linkage(record.field(5)?)?, self.symbol(record, &ALIAS_SYMBOL)?);
        let (pointer, position) =
            (self.module.types.add(TypeKind::Pointer(record.field(3)? as u32))?, self.unresolved.aliases.len());
        self.unresolved.aliases.push((Alias { name, ty, linkage, symbol, target: ConstantId(0) }, target));
        self.values.slots.push(match self.detail {
            Detail::Meaning => Pending::Alias(pointer, target),
            Detail::Everything => {
                Pending::Known(self.module.constants.intern(pointer, ConstantKind::Alias(position as u32)))
            }
        });
        Ok(())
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
        self.omit_fields(record, &[(17, "`partition`"), (18, "the marks of sanitizers"), (19, "`code_model`")])?;
        let variable = Variable {
            is_constant: bits & IS_CONSTANT != 0,
            linkage: linkage(record.field(5)?)?,
            alignment: alignment_log2(record.field(6)?)?.map_or(0, |log2| 1 << log2),
            section: self.section(record.field(7)?)?,
            thread_local: ThreadLocal::from_code(record.optional(9)).unwrap_or(ThreadLocal::GeneralDynamic),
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

        if self.detail.is_everything() {
            let further =
                [(10, "`gc`"), (12, "`prologue`"), (15, "`prefix`"), (20, "`partition`"), (21, "`prefalign`")];
            self.omit_fields(record, &further)?;
            if record.optional(16) != 0 {
                self.detail.omit_exceptions()?;
            }
            function.alignment = alignment_log2(record.optional(7))?.map_or(0, |log2| 1 << log2);
            function.section = self.section(record.optional(8))?;
        }
        let is_defined = function.is_defined;
        let id = self.module.functions.push(function);
        if is_defined {
            self.definitions.push(id);
        }
        self.values.slots.push(Pending::Known(self.module.function_address(id)));
        Ok(())
    }

    /// Runs at the end of the module's block.
    pub(super) fn resolve_globals(&mut self) -> Result<()> {
        self.settle_constants()?;
        let Unresolved { initializers, aliases } = std::mem::take(&mut self.unresolved);
        for (variable, value) in initializers {
            self.module.variables[variable].initializer = Some(self.constant(value)?);
        }
        for (alias, value) in aliases {
            self.module.aliases.push(Alias { target: self.constant(value)?, ..alias });
        }
        self.module.types.add(TypeKind::Pointer(self.module.types.layout().alloca_space))?;
        Ok(())
    }
}
