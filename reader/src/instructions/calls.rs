//! Calls of functions, of pointers and of inline assembly.

use spivot_common::spirv::binary::{Instruction, split_string};
use spivot_common::spirv::{Decoration, Op};
use spivot_common::{Error, Result};
use spivot_llvm::builder::AttributeRequest;
use spivot_llvm::ir::{Asm, Attr, Attribute, Convention};

use crate::function::FunctionReader;
use crate::module::not_a;

impl<'a> FunctionReader<'_, 'a> {
    pub(super) fn call_function(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let b = self.builder;
        let ([callee], ids) = inst.split()?;
        let index = self.layout.function_index(callee)?;
        let span = &self.layout.functions[index];
        let signature = self.module.llvm_type(span.header.operand(1)?)?;
        let call = b.call_as(signature, Convention::SPIR_FUNCTION, self.value(callee)?, &self.values(ids)?)?;
        if self.module.state.functions[index].signature != Some(signature) {
            b.add_attributes(call, &self.module.attributes(span)?);
        }
        self.define(inst, call)
    }

    pub(super) fn call_pointer(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let b = self.builder;
        let ([pointer], ids) = inst.split()?;
        let arguments = self.values(ids)?;
        let types: Vec<_> = arguments.iter().map(|&argument| b.type_of(argument)).collect();
        let call = b.call_as(
            b.function_type(self.module.llvm_type(inst.ty)?, &types, false)?,
            Convention::SPIR_FUNCTION,
            self.value(pointer)?,
            &arguments,
        )?;
        let mut parameters = vec![Vec::new(); ids.len()];
        for decorated in self
            .module
            .decorations(inst.id)
            .iter()
            .filter(|decorated| decorated.kind == Decoration::ArgumentAttributeINTEL)
        {
            let index = decorated.operand(0)? as usize;
            let &id = ids.get(index).ok_or_else(|| Error::invalid(format!("the call has no argument {index}")))?;
            parameters[index].extend(self.module.parameter_attribute(decorated.operand(1)?, id)?);
        }
        b.add_attributes(call, &AttributeRequest { parameters, ..AttributeRequest::default() });
        self.define(inst, call)
    }

    pub(super) fn call_assembly(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let b = self.builder;
        let ([id], arguments) = inst.split()?;
        let definition = self.module.definition(id)?;
        if definition.op != Op::AsmINTEL {
            return Err(not_a(id, "piece of inline assembly"));
        }
        self.module.state.budget.spend(definition.operands.len() as u64 / 16)?;
        let (code, rest) = definition.string(2)?;
        let side_effects = self.module.decoration(id, Decoration::SideEffectsINTEL).is_some();
        let signature = self.module.llvm_type(definition.operand(0)?)?;
        let constraints = split_string(rest)?.0;
        let assembly =
            b.inline_assembly(Asm { signature, text: code.into(), constraints: constraints.into(), side_effects })?;
        self.module.request_verifier();
        let call = b.call(assembly, &self.values(arguments)?)?;
        let mut parameters = vec![Vec::new(); arguments.len()];
        for ((attributes, &id), is_indirect) in parameters.iter_mut().zip(arguments).zip(indirection(constraints)) {
            if is_indirect {
                attributes.push(Attribute::Type(Attr::ElementType, self.module.pointee_of(id)?.llvm));
            }
        }
        b.add_attributes(call, &AttributeRequest { parameters, ..AttributeRequest::default() });
        self.define(inst, call)
    }
}

/// For each argument of inline assembly, whether it is the address of the operand.
fn indirection(constraints: &[u8]) -> impl Iterator<Item = bool> {
    constraints.split(|&byte| byte == b',').filter_map(|constraint| match constraint {
        [b'=', b'*', ..] | [b'*', ..] => Some(true),
        [b'=' | b'~' | b'!', ..] => None,
        _ => Some(false),
    })
}
