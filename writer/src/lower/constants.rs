//! Constants, as values and as the content of memory.

use spivot_common::spirv::{MAX_INSTRUCTION_WORDS, Op};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{
    self, Attr, Cast, ConstantId, ConstantKind, IntOp, Opcode, TypeId, TypeKind, Value, little_endian,
};

use super::integer::Holding;
use super::types::{Slot, padded};
use super::{Int, Lowerer};
use crate::code::{Id, Operand, Ty, Type};

/// What one instruction holds beside its opcode, type and result.
const MAX_CONSTITUENTS: usize = MAX_INSTRUCTION_WORDS - 3;

impl Lowerer<'_> {
    /// In a function, a constant expression becomes instructions wherever it is used.
    #[inline]
    pub(super) fn constant(&mut self, constant: ConstantId) -> Result<Id> {
        match self.constants[constant] {
            Some(known) if self.code.in_initializer || self.code.is_plain_constant(known) => Ok(known),
            _ => self.new_constant(constant),
        }
    }

    fn new_constant(&mut self, constant: ConstantId) -> Result<Id> {
        let module = self.module;
        let ty = module.constants[constant].ty;
        let id = match &module.constants[constant].kind {
            &ConstantKind::Variable(variable) => return self.variable_address(variable),
            &ConstantKind::Function(function) => self.function_address(function, ty)?,
            ConstantKind::Expression(expression) if self.code.in_initializer && !self.is_specializable(expression) => {
                let keyword = expression.opcode.keyword();
                return Err(Error::unsupported(format!("SPIR-V cannot compute this `{keyword}` in an initializer")));
            }
            ConstantKind::Expression(expression) => self.lower_expression(expression)?,
            ConstantKind::Bits(limbs) => self.scalar_constant(ty, limbs)?,
            ConstantKind::Undefined { .. } => self.undefined(ty)?,
            ConstantKind::Null => {
                let value_type = self.value_type(ty)?;
                self.code.null(value_type)
            }
            ConstantKind::Aggregate(members) => {
                let members = members.iter().map(|&member| self.value(Value::Constant(member)));
                let members: Vec<_> = members.collect::<Result<_>>()?;
                self.join_members(&members, ty)?
            }
            ConstantKind::Data(bytes) => {
                let members = self.data_elements(ty, bytes)?;
                self.join_members(&members, ty)?
            }
            ConstantKind::Asm(_) | ConstantKind::Unsupported => {
                return Err(Error::unsupported(
                    "SPIR-V cannot express the address of a block, or a constant of its kind",
                ));
            }
        };
        if self.code[id].is_global {
            self.constants[constant] = Some(id);
        }
        Ok(id)
    }

    /// Whether `OpSpecConstantOp` can compute it. Old releases allow nearly every instruction in a constant.
    fn is_specializable(&self, expression: &ir::Instruction) -> bool {
        let types = &self.module.types;
        let is_narrow_integer =
            |ty| !matches!(types.scalar_kind(ty), TypeKind::Float(_)) && (1..=64).contains(&types.scalar_bits(ty));
        match expression.opcode {
            Opcode::Int(IntOp::Add | IntOp::Sub | IntOp::Xor)
            | Opcode::ElementPointer { .. }
            | Opcode::Cast(Cast::BitCast) => true,
            _ => {
                is_narrow_integer(expression.ty)
                    && expression.operands.iter().all(|&operand| is_narrow_integer(self.type_of(operand)))
            }
        }
    }

    /// Whether it holds no address.
    pub(super) fn is_plain(&self, constant: ConstantId) -> bool {
        match &self.module.constants[constant].kind {
            ConstantKind::Bits(_) | ConstantKind::Null | ConstantKind::Undefined { .. } | ConstantKind::Data(_) => true,
            ConstantKind::Aggregate(members) => members.iter().all(|&member| self.is_plain(member)),
            _ => false,
        }
    }

    /// An integer that must be zero-extended cannot be left undefined.
    pub(super) fn undefined(&mut self, ty: TypeId) -> Result<Id> {
        let value_type = self.value_type(ty)?;
        let is_extended = match *self.module.types.kind(self.module.types.scalar(ty)) {
            TypeKind::Int(bits) => matches!(self.holding(Int::scalar(bits)), Holding::Narrow(_) | Holding::Limbs),
            _ => false,
        };
        Ok(if is_extended { self.code.null(value_type) } else { self.code.undef(value_type) })
    }

    fn scalar_constant(&mut self, ty: TypeId, limbs: &[u64]) -> Result<Id> {
        let value_type = self.value_type(ty)?;
        Ok(match *self.module.types.kind(ty) {
            TypeKind::Int(bits) => self.int_from_fn(Int::scalar(bits), |index| limbs[index]),
            _ => self.code.constant(value_type, limbs[0]),
        })
    }

    fn data_elements(&mut self, ty: TypeId, bytes: &[u8]) -> Result<Vec<Id>> {
        let (element, _) = self.module.types.member(ty, 0);
        let element_type = self.value_type(element)?;
        let elements = bytes.chunks(self.module.types.scalar_bits(element) as usize / 8);
        Ok(elements.map(|bytes| self.code.constant(element_type, little_endian(bytes))).collect())
    }

    fn join_members(&mut self, members: &[Id], ty: TypeId) -> Result<Id> {
        if self.module.types.lanes(ty).is_some() {
            return self.join_lanes(members, ty);
        }
        let value_type = self.value_type(ty)?;
        Ok(self.code.compose(value_type, members))
    }

    /// `freeze`. SPIR-V has no poison, so only an explicit `undef` needs settling.
    pub(super) fn freeze(&mut self, value: Value) -> Result<Id> {
        let (id, ty) = (self.value(value)?, self.type_of(value));
        let id = self.settle(id);
        Ok(match *self.module.types.kind(self.module.types.scalar(ty)) {
            TypeKind::Int(bits) if self.code.types.is_int(self.code.ty(id)) => self.keep_low(bits, id),
            _ => id,
        })
    }

    fn settle(&mut self, id: Id) -> Id {
        let ty = self.code.ty(id);
        match self.code[id].op {
            Op::Undef => self.code.null(ty),
            Op::ConstantComposite => {
                let members: Vec<_> = self.code.members(id).into_iter().map(|member| self.settle(member)).collect();
                self.code.constant_composite(ty, &members)
            }
            _ => id,
        }
    }

    /// An initializer. Its type has the layout of `memory_type`, but splits an array that one instruction cannot hold.
    pub(super) fn memory_constant(&mut self, constant: ConstantId) -> Result<Id> {
        let module = self.module;
        let (ty, kind) = (module.constants[constant].ty, &module.constants[constant].kind);
        let representation = self.representation(ty)?;
        let memory = representation.memory;
        let mut members = match (kind, module.types.kind(ty)) {
            (ConstantKind::Null, _) => return Ok(self.code.null(memory)),
            (ConstantKind::Undefined { .. }, _) => return Ok(self.code.undef(memory)),
            (_, TypeKind::Array(..) | TypeKind::Struct(_)) => self.memory_members(constant)?,
            _ if representation.is_regular => return self.value(Value::Constant(constant)),
            (_, TypeKind::Vector(..)) if representation.is_indexable => self.memory_members(constant)?,
            _ => return self.words_constant(constant, memory),
        };
        match module.types.kind(ty) {
            TypeKind::Struct(_) if !representation.is_indexable => {
                let slot = |slot| match slot {
                    Slot::Member(index) => members[index],
                    Slot::Padding(bytes) => {
                        let padding = self.code.types.array(Ty::U8, bytes);
                        self.code.null(padding)
                    }
                };
                members = padded(&module.types, ty).map(slot).collect();
            }
            TypeKind::Vector(..) => {
                let zero = self.code.null(self.code.ty(members[0]));
                members.resize(self.code.types.member_count(memory) as usize, zero);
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
        let types = &mut self.code.types;
        if let (&Type::Array(element, _), true) = (&types[ty], members.len() > MAX_CONSTITUENTS) {
            let chunk = |chunk: &[Id]| {
                let ty = self.code.types.array(element, chunk.len() as u64);
                self.memory_composite(ty, chunk)
            };
            let chunks: Vec<_> = members.chunks(MAX_CONSTITUENTS).map(chunk).collect();
            return self.struct_constant(&chunks, false);
        }
        if (0..).zip(members).all(|(index, &member)| self.code.ty(member) == self.code.types.member(ty, index)) {
            return self.code.constant_composite(ty, members);
        }
        self.struct_constant(members, matches!(self.code.types[ty], Type::Struct { packed: true, .. }))
    }

    fn struct_constant(&mut self, members: &[Id], packed: bool) -> Id {
        let member_types = members.iter().map(|&member| self.code.ty(member)).collect();
        let ty = self.code.types.intern(Type::Struct { name: Box::default(), members: member_types, packed });
        self.code.constant_composite(ty, members)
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
        let word = self.code.types.member(memory, 0);
        let words = bytes.chunks(self.code.types.scalar_bits(word) as usize / 8);
        let words: Vec<_> = words.map(|bytes| self.code.constant(word, little_endian(bytes))).collect();
        Ok(if word == memory { words[0] } else { self.code.constant_composite(memory, &words) })
    }

    /// An inline assembly's declaration.
    pub(super) fn assembly(&mut self, assembly: &ir::Asm) -> Result<Id> {
        let signature = self.value_type(assembly.signature)?;
        let Type::Function(mut types) = self.code.types[signature].clone() else { return Err(not_plain()) };
        let result = types[0];
        for (index, ty) in types[1..].iter_mut().enumerate() {
            let element = self.argument_attributes(index).and_then(|attributes| attributes.ty(Attr::ElementType));
            if let (Some(storage), Some(element)) = (self.code.types.storage(*ty), element) {
                let element = self.memory_type(element)?;
                *ty = self.code.types.intern(Type::Pointer(storage, element));
            }
        }
        let signature = self.code.types.intern(Type::Function(types));
        let triple: Vec<_> = crate::code::string_operands(self.module.triple.as_bytes()).collect();
        let target = self.code.intern(Op::AsmTargetINTEL, Ty::VOID, &triple);
        let mut operands = vec![Operand::Type(signature), target.into()];
        for text in [&assembly.text, &assembly.constraints] {
            operands.extend(crate::code::string_operands(super::functions::without_nul(text, "an assembly text")?));
        }
        let id = self.code.create_global(Op::AsmINTEL, result, &operands);
        if assembly.side_effects {
            self.code.decorate(id, spivot_common::spirv::Decoration::SideEffectsINTEL, &[]);
        }
        Ok(id)
    }
}

fn not_plain() -> Error {
    Error::unsupported("an initializer computes a value of a type that SPIR-V lacks from an address")
}
