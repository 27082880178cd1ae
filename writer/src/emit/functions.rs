//! Functions and their instructions.

use spivot_common::Result;
use spivot_common::spirv::grammar::set_bits;
use spivot_common::spirv::{Capability, LoopControl, Op};
use spivot_llvm::ir;

use super::{Emitter, Section, Words};
use crate::code::{Function, Id, Operand, Operands, Ty, Type, pseudo};
use crate::locate::locate;

impl Emitter<'_> {
    pub(super) fn emit_functions(&mut self) -> Result<()> {
        let functions = std::mem::take(&mut self.code.functions);
        let mut definitions: Vec<_> = functions.iter().filter(|function| !function.body.is_empty()).collect();
        definitions.sort_by_key(|function| function.body[0]);
        self.sections[Section::Definitions as usize]
            .reserve(5 * definitions.iter().map(|one| one.body.len()).sum::<usize>());
        for function in definitions {
            let name = function.source.map(|source| ir::display(&self.module.functions[source].name));
            self.emit_function(function)
                .map_err(|error| name.into_iter().fold(error, |error, name| error.in_function(name)))?;
        }
        for import in functions.iter().filter(|function| function.body.is_empty()) {
            if self.number(import.id).is_some() {
                self.emit_function(import)?;
            }
        }
        self.code.functions = functions;
        Ok(())
    }

    fn emit_function(&mut self, function: &Function) -> Result<()> {
        let section = if function.body.is_empty() { Section::Declarations } else { Section::Definitions };
        let types = [function.id].iter().chain(&function.parameters).map(|&one| self.code.ty(one)).collect();
        let signature = self.code.types.intern(Type::Function(types));
        let mut words = Words::new();
        self.encode(function.id, &mut words)?;
        words.push(self.ty(signature)?);
        self.write(section, Op::Function, &words)?;
        for &parameter in &function.parameters {
            self.encode(parameter, &mut words)?;
            self.write(section, Op::FunctionParameter, &words)?;
        }
        if !function.body.is_empty() {
            self.begin_function_debug(function)?;
        }
        for &id in &function.body {
            self.emit_instruction(id, &mut words).map_err(|error| match function.source {
                Some(source) => locate(error, self.module, &self.module.functions[source], self.code[id].place),
                None => error,
            })?;
        }
        self.write(section, Op::FunctionEnd, &[])
    }

    #[inline]
    fn emit_instruction(&mut self, id: Id, words: &mut Words) -> Result<()> {
        self.before_instruction_debug(id)?;
        match self.code[id].op {
            pseudo::DEBUG_RECORD => Ok(()),
            Op::LoopMerge => self.emit_loop_merge(id),
            _ => {
                let op = self.encode(id, words)?;
                self.write(Section::Definitions, op, words)
            }
        }
    }

    /// With those of its controls that cost nothing.
    fn emit_loop_merge(&mut self, id: Id) -> Result<()> {
        let all = Operands::from_slice(self.code.operands(id));
        let Operand::Enum(kind, controls) = all[2] else { unreachable!("a loop has controls") };
        let (mut kept, mut kept_parameters, mut parameters) = (0, Operands::new(), &all[3..]);
        for info in set_bits(controls).filter_map(|control| LoopControl(control).info()) {
            let own;
            (own, parameters) = parameters.split_at(info.parameters.len().min(parameters.len()));
            if self.needs.is_free(&info.needs, self.assumed_version) {
                kept |= info.value;
                kept_parameters.extend_from_slice(own);
            } else if let Some(since) = info.needs.since {
                self.missed_version = Some(self.missed_version.map_or(since, |missed| missed.min(since)));
            }
        }
        if kept == 0 {
            return Ok(());
        }
        let mut words = Words::new();
        self.push_operands(&mut words, &[all[0], all[1], Operand::Enum(kind, kept)])?;
        self.push_operands(&mut words, &kept_parameters)?;
        self.write(Section::Definitions, Op::LoopMerge, &words)
    }

    /// Replaces `words` by all that follow the opcode, and returns that.
    #[inline]
    pub(super) fn encode(&mut self, id: Id, words: &mut Words) -> Result<Op> {
        let inst = self.code[id];
        let is_untyped =
            |this: &Self| this.untyped_pointers && matches!(this.code.types[inst.ty], Type::Pointer(_, Ty::U8));
        let (op, skipped) = match inst.op {
            pseudo::OPENCL => (Op::ExtInst, 0),
            Op::Variable if is_untyped(self) => (Op::UntypedVariableKHR, 0),
            Op::PtrAccessChain if is_untyped(self) => (Op::UntypedPtrAccessChainKHR, 0),
            Op::InBoundsPtrAccessChain if is_untyped(self) => (Op::UntypedInBoundsPtrAccessChainKHR, 0),
            Op::Variable | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (inst.op, 1),
            op => (op, 0),
        };
        self.needs.instruction(op)?;
        let (has_type, has_result) =
            op.info().map_or((inst.ty != Ty::VOID, inst.ty != Ty::VOID), |info| (info.has_type, info.has_result));
        words.clear();
        if has_type {
            words.push(self.ty(inst.ty)?);
        }
        if has_result {
            words.push(0);
        }
        match inst.op {
            pseudo::OPENCL => words.push(self.instruction_set("OpenCL.std")?),
            Op::Variable => words.extend(self.code.types.storage(inst.ty).map(|storage| storage.0)),
            _ => {}
        }
        for position in skipped..self.code.operands(id).len() {
            words.push(self.operand(self.code.operands(id)[position])?);
        }
        if has_result {
            words[usize::from(has_type)] = self.number(id).unwrap_or_else(|| self.assign(id));
        }
        self.value_needs(id)?;
        Ok(op)
    }

    /// What the grammar does not say.
    #[inline]
    fn value_needs(&mut self, id: Id) -> Result<()> {
        use Capability as C;
        let (op, ty) = (self.code[id].op, self.code.ty(id));
        if self.code.types.scalar(ty) == Ty::F16 {
            self.needs.capability(C::Float16)?;
        }
        let by_width = |widths: [C; 3]| widths[(self.code.types.scalar_bits(ty) / 32).min(2) as usize];
        let capability = match op {
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT if self.code.types.lanes(ty) > 1 => {
                C::AtomicFloat16VectorNV
            }
            Op::AtomicFAddEXT => by_width([C::AtomicFloat16AddEXT, C::AtomicFloat32AddEXT, C::AtomicFloat64AddEXT]),
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                by_width([C::AtomicFloat16MinMaxEXT, C::AtomicFloat32MinMaxEXT, C::AtomicFloat64MinMaxEXT])
            }
            _ if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => {
                let moved = if op == Op::AtomicStore { self.code.ty(self.code.id_operand(id, 3)) } else { ty };
                if self.code.types.scalar_bits(moved) != 64 {
                    return Ok(());
                }
                C::Int64Atomics
            }
            _ => return Ok(()),
        };
        self.needs.capability(capability)
    }
}
