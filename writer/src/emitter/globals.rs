//! Types, constants and variables.

use spivot_common::spirv::{Capability, Decoration, InstructionClass, Op, OperandKind};
use spivot_common::{Error, Result, spirv};
use spivot_llvm::ir;

use super::{Emitter, Section, Words, with_text};
use crate::code::{Id, Operand, TYPED_BYTES, Ty, Type};

/// Global instructions that stand for themselves. Any other is an operation of `OpSpecConstantOp`.
fn is_declaration(op: Op) -> bool {
    op.info().is_some_and(|info| info.class == InstructionClass::ConstantCreation || !info.has_type)
        || matches!(op, Op::Undef | Op::PoisonKHR | Op::Variable | Op::AsmINTEL | Op::ConstantFunctionPointerINTEL)
}

impl Emitter<'_> {
    /// Each after all that it refers to, so that no later recursion passes through a variable.
    pub fn emit_roots(&mut self) -> Result<()> {
        let mut is_open = spivot_llvm::handle::Table::<Id, bool>::filled(false, self.code.len());
        let mut pending: Vec<(Id, bool)> = self.code.roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((id, is_ready)) = pending.pop() {
            if is_ready {
                self.id(id)?;
            } else if self.number(id).is_none() && !self.code.is_plain_constant(id) {
                if std::mem::replace(&mut is_open[id], true) {
                    return Err(self.cycle(&pending));
                }
                pending.push((id, true));
                pending.extend(self.code.uses(id).map(|used| (used, false)));
            }
        }
        Ok(())
    }

    fn cycle(&self, pending: &[(Id, bool)]) -> Error {
        let variable = pending.iter().rev().find(|&&(id, is_ready)| is_ready && self.code[id].op == Op::Variable);
        let name = self.code.names.iter().find(|(named, _)| Some(named) == variable.map(|(id, _)| id));
        let name = name.map(|(_, name)| ir::display(name)).unwrap_or_default();
        Error::unsupported(format!(
            "the initializer of `{name}` depends on its own address, which SPIR-V cannot express"
        ))
        .with_help("store the address when the program starts, or link the data by indices")
    }

    pub fn emit_global(&mut self, id: Id) -> Result<u32> {
        let (op, mut words) = self.words_of(id)?;
        if matches!(op, Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL) {
            self.write(Section::Decorations, op, &words)?;
        } else if is_declaration(self.code[id].op) {
            self.write(Section::Globals, op, &words)?;
        } else {
            words.insert(2, op.0.into());
            self.write(Section::Globals, Op::SpecConstantOp, &words)?;
        }
        Ok(self.numbers[id])
    }

    #[inline]
    pub fn ty(&mut self, ty: Ty) -> Result<u32> {
        match self.type_numbers.get(ty) {
            Some(&number) if number != 0 => Ok(number),
            _ => self.emit_type(ty),
        }
    }

    fn emit_type(&mut self, ty: Ty) -> Result<u32> {
        let types = |types: &[Ty]| types.iter().map(|&ty| Operand::Type(ty)).collect();
        let storage_class = |storage: spirv::StorageClass| Operand::Enum(OperandKind::StorageClass, storage.0);
        let definition = self.code.types[ty].clone();
        let (op, operands): (Op, Vec<Operand>) = match definition {
            Type::Void => (Op::TypeVoid, vec![]),
            Type::Bool => (Op::TypeBool, vec![]),
            Type::Int(bits) => (Op::TypeInt, vec![Operand::Literal(bits), Operand::Literal(0)]),
            Type::Float(bits, encoding) => {
                let encoding = encoding.map(|encoding| Operand::Enum(OperandKind::FPEncoding, encoding.0));
                (Op::TypeFloat, [Operand::Literal(bits)].into_iter().chain(encoding).collect())
            }
            Type::Vector(scalar, lanes) => (Op::TypeVector, vec![Operand::Type(scalar), Operand::Literal(lanes)]),
            Type::Array(element, length) => {
                let length = self.code.constant(if length >> 31 == 0 { Ty::U32 } else { Ty::U64 }, length);
                (Op::TypeArray, vec![Operand::Type(element), length.into()])
            }
            Type::SpecializedArray(element, length) => (Op::TypeArray, vec![Operand::Type(element), length.into()]),
            Type::Struct { ref members, .. } => (Op::TypeStruct, types(members)),
            Type::Pointer(storage, Ty::U8) if self.untyped_pointers => {
                (Op::TypeUntypedPointerKHR, vec![storage_class(storage)])
            }
            Type::Pointer(storage, TYPED_BYTES) => {
                (Op::TypePointer, vec![storage_class(storage), Operand::Type(Ty::U8)])
            }
            Type::Pointer(storage, pointee) => (Op::TypePointer, vec![storage_class(storage), Operand::Type(pointee)]),
            Type::Function(ref signature) => (Op::TypeFunction, types(signature)),
            Type::Other(op, ref operands) => (op, operands.to_vec()),
        };
        let mut words = Words::from_elem(0, 1);
        self.push_operands(&mut words, &operands)?;
        self.needs.instruction(op)?;
        self.type_needs(&definition)?;
        let number = self.fresh();
        (words[0], *self.type_numbers.grown(ty)) = (number, number);
        self.write(Section::Globals, op, &words)?;
        if let Type::Struct { name, packed, .. } = definition {
            if packed {
                self.write(Section::Decorations, Op::Decorate, &[number, Decoration::CPacked.0])?;
            }
            self.emit_name(number, &name)?;
        }
        Ok(number)
    }

    pub fn emit_name(&mut self, number: u32, name: &[u8]) -> Result<()> {
        const LONGEST_NAME: usize = 4 * (spirv::MAX_INSTRUCTION_WORDS - 3);
        if name.is_empty() {
            return Ok(());
        }
        self.write(Section::Names, Op::Name, &with_text(&[number], &name[..name.len().min(LONGEST_NAME)]))
    }

    /// Records what a type needs beyond what the grammar lists for its instruction.
    fn type_needs(&mut self, ty: &Type) -> Result<()> {
        use Capability as C;
        if matches!(*ty, Type::Vector(lane, _) if self.code.types.storage(lane).is_some()) {
            self.needs.capability(C::MaskedGatherScatterINTEL)?;
        }
        let choice: &[C] = match ty {
            Type::Int(32) => return Ok(()),
            Type::Int(4) => &[C::Int4TypeINTEL, C::ArbitraryPrecisionIntegersALTERA],
            Type::Int(8) => &[C::Int8],
            Type::Int(16) => &[C::Int16],
            Type::Int(64) => &[C::Int64],
            Type::Int(_) => &[C::ArbitraryPrecisionIntegersALTERA],
            Type::Float(16, None) => &[C::Float16Buffer],
            Type::Float(64, None) => &[C::Float64],
            Type::Vector(_, 8 | 16) => &[C::Vector16],
            Type::Vector(_, 5..) => &[C::LongVectorEXT, C::VectorAnyINTEL],
            Type::Other(Op::TypeSampler, _) => &[C::ImageBasic],
            Type::Other(Op::TypeImage, operands) => {
                let read_write = Operand::Enum(OperandKind::AccessQualifier, spirv::AccessQualifier::ReadWrite.0);
                if operands.contains(&read_write) {
                    self.needs.capability(C::ImageReadWrite)?;
                }
                &[C::ImageBasic]
            }
            Type::Other(Op::TypeCooperativeMatrixKHR, operands) => {
                let Operand::Type(component) = operands[0] else { return Ok(()) };
                match self.code.types[component] {
                    Type::Int(4) => &[C::Int4CooperativeMatrixINTEL],
                    Type::Float(4, Some(spirv::FPEncoding::Float4E2M1INTEL)) => &[C::Float4E2M1CooperativeMatrixINTEL],
                    Type::Float(8, _) => &[C::Float8CooperativeMatrixEXT],
                    Type::Float(16, Some(_)) => &[C::BFloat16CooperativeMatrixKHR],
                    _ => return Ok(()),
                }
            }
            _ => return Ok(()),
        };
        self.needs.any_capability(choice)
    }
}
