//! Global variables with their initializers, which are constants in the layout of memory.

use spivot_common::spirv::{MAX_INSTRUCTION_WORDS, Op, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{ConstantId, ConstantKind, Linkage, TypeKind, Value, VariableId, little_endian};

use super::FunctionLowerer;
use super::builtin_variables::BuiltinAddress;
use crate::code::{Id, Operand, Symbol, Ty, Type};
use crate::module::{Field, padded};
use spivot_common::registry::builtin_of;

/// What one instruction holds beside its opcode, type and result.
const MAX_CONSTITUENTS: usize = MAX_INSTRUCTION_WORDS - 3;

impl FunctionLowerer<'_, '_> {
    /// Those that the program can see. The compiler's own data follows only if the program uses it.
    pub fn lower_variables(&mut self) -> Result<()> {
        let mut declared = Vec::new();
        for (id, variable) in self.module.variables.iter() {
            if let Some(builtin) = builtin_of(self.module, id) {
                let declaration = self.globals().builtin_variable(builtin)?;
                self.builder.code.roots.push(declaration);
            } else if variable.linkage != Linkage::Appending
                && !variable.is_compiler_data()
                && (variable.initializer.is_some() || !variable.name.starts_with(b"llvm."))
            {
                declared.push((id, self.globals().declare_variable(id).map_err(|error| in_variable(error, variable))?));
            }
        }
        for (id, declaration) in declared {
            self.initialize(id, declaration).map_err(|error| in_variable(error, &self.module.variables[id]))?;
            self.builder.code.roots.push(declaration);
        }
        Ok(())
    }

    pub fn variable_address(&mut self, variable: VariableId) -> Result<Id> {
        if let Some(known) = self.builder.code.symbol(Symbol::Variable(variable)) {
            return Ok(known);
        }
        if builtin_of(self.module, variable).is_some() {
            return self.pointer_into_builtin_copy(BuiltinAddress { variable, offset: 0 });
        }
        let declaration = self.globals().declare_variable(variable)?;
        self.initialize(variable, declaration)?;
        Ok(declaration)
    }

    fn initialize(&mut self, id: VariableId, declaration: Id) -> Result<()> {
        let variable = &self.module.variables[id];
        let is_own = |_: &_| variable.linkage != Linkage::AvailableExternally;
        let Some(initializer) = variable.initializer.filter(is_own) else { return Ok(()) };
        let outer = std::mem::replace(&mut self.builder.in_initializer, true);
        let content = self.memory_constant(initializer);
        self.builder.in_initializer = outer;
        let content = match content? {
            content if self.builder.code[content].op != Op::Undef => content,
            _ if self.builder.storage_of(declaration) == StorageClass::Workgroup => return Ok(()),
            undefined => self.builder.null(self.builder.ty(undefined)),
        };
        if self.builder.code[content].op != Op::Undef {
            let ty = self.builder.ty(content);
            self.builder.code.set_operands(declaration, &[Operand::Type(ty), content.into()]);
        }
        Ok(())
    }

    /// An initializer. Its type has the layout of `memory_type`, but splits an array that one instruction cannot hold.
    pub fn memory_constant(&mut self, constant: ConstantId) -> Result<Id> {
        if let Some(&known) = self.state.initializers.get(&constant) {
            return Ok(known);
        }
        let id = self.new_memory_constant(constant)?;
        if self.module.constants[constant].depth > 0 && self.builder.in_initializer {
            self.state.initializers.insert(constant, id);
        }
        Ok(id)
    }

    fn new_memory_constant(&mut self, constant: ConstantId) -> Result<Id> {
        let module = self.module;
        let (ty, kind) = (module.constants[constant].ty, &module.constants[constant].kind);
        let representation = self.representation(ty)?;
        let memory = representation.memory;
        let mut members = match (kind, module.types.kind(ty)) {
            (ConstantKind::Null, _) => return Ok(self.builder.null(memory)),
            (ConstantKind::Undefined { .. }, _) => return Ok(self.builder.code.undef(memory)),
            (_, TypeKind::Array(..) | TypeKind::Struct(_)) => self.memory_members(constant)?,
            _ if representation.is_regular => return self.value(Value::Constant(constant)),
            (_, TypeKind::Vector(..)) if representation.is_indexable => self.memory_members(constant)?,
            _ => return self.words_constant(constant, memory),
        };
        match module.types.kind(ty) {
            TypeKind::Struct(_) if !representation.is_indexable => {
                let slot = |slot| match slot {
                    Field::Member(index) => members[index],
                    Field::Padding(bytes) => {
                        let padding = self.builder.code.types.array(Ty::U8, bytes);
                        self.builder.null(padding)
                    }
                };
                members = padded(&module.types, ty).map(slot).collect();
            }
            TypeKind::Vector(..) => {
                let zero = self.builder.null(self.builder.ty(members[0]));
                members.resize(self.builder.code.types.member_count(memory) as usize, zero);
            }
            _ => {}
        }
        Ok(self.memory_composite(memory, &members))
    }

    fn memory_members(&mut self, constant: ConstantId) -> Result<Vec<Id>> {
        let module = self.module;
        match &module.constants[constant].kind {
            ConstantKind::Aggregate(members) => members.iter().map(|&member| self.memory_constant(member)).collect(),
            ConstantKind::Data(bytes) => self.data_elements(module.constants[constant].ty, bytes),
            _ => Err(not_plain()),
        }
    }

    fn memory_composite(&mut self, ty: Ty, members: &[Id]) -> Id {
        let types = &mut self.builder.code.types;
        if let (&Type::Array(element, _), true) = (&types[ty], members.len() > MAX_CONSTITUENTS) {
            let chunk = |chunk: &[Id]| {
                let ty = self.builder.code.types.array(element, chunk.len() as u64);
                self.memory_composite(ty, chunk)
            };
            let chunks: Vec<_> = members.chunks(MAX_CONSTITUENTS).map(chunk).collect();
            return self.struct_constant(&chunks, false);
        }
        if (0..)
            .zip(members)
            .all(|(index, &member)| self.builder.ty(member) == self.builder.code.types.member(ty, index))
        {
            return self.builder.code.constant_composite(ty, members);
        }
        self.struct_constant(members, matches!(self.builder.code.types[ty], Type::Struct { packed: true, .. }))
    }

    fn struct_constant(&mut self, members: &[Id], packed: bool) -> Id {
        let member_types = members.iter().map(|&member| self.builder.ty(member)).collect();
        let ty = self.builder.code.types.intern(Type::Struct { name: Box::default(), members: member_types, packed });
        self.builder.code.constant_composite(ty, members)
    }

    /// An irregular integer, or a vector of them, as the words that hold its bits.
    fn words_constant(&mut self, constant: ConstantId, memory: Ty) -> Result<Id> {
        let module = self.module;
        let ty = module.constants[constant].ty;
        let lanes = match &module.constants[constant].kind {
            ConstantKind::Aggregate(lanes) => lanes,
            _ => std::slice::from_ref(&constant),
        };
        let lane_bits = module.types.scalar_bits(ty) as usize;
        let mut bytes = vec![0u8; module.types[ty].size as usize];
        for (index, &lane) in lanes.iter().enumerate() {
            match &module.constants[lane].kind {
                ConstantKind::Bits(limbs) => {
                    for bit in (0..lane_bits).filter(|bit| limbs[bit / 64] >> (bit % 64) & 1 != 0) {
                        let at = index * lane_bits + bit;
                        bytes[at / 8] |= 1 << (at % 8);
                    }
                }
                ConstantKind::Undefined { .. } => {}
                _ => return Err(not_plain()),
            }
        }
        let word = self.builder.code.types.member(memory, 0);
        let words = bytes.chunks(self.builder.code.types.scalar_bits(word) as usize / 8);
        let words: Vec<_> = words.map(|bytes| self.builder.constant(word, little_endian(bytes))).collect();
        Ok(if word == memory { words[0] } else { self.builder.code.constant_composite(memory, &words) })
    }
}

fn not_plain() -> Error {
    Error::unsupported("an initializer computes a value of a type that SPIR-V lacks from an address")
}

fn in_variable(error: Error, variable: &ir::Variable) -> Error {
    let located =
        Error::new(error.kind(), format!("in the variable `{}`: {}", ir::display(&variable.name), error.message()));
    error.help().into_iter().fold(located, Error::with_help)
}
