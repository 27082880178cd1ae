//! Strings for `printf`, which OpenCL wants in constant memory, and which HIP and SYCL keep in global memory.

use spivot_common::consumer::Extension;
use spivot_common::spirv::{Decoration, Op, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{self, ConstantKind, Opcode, Value};

use super::Site;
use crate::code::{Id, Ids, Operand, Ty};

const RELAXED: Extension = Extension::SPV_EXT_relaxed_printf_string_address_space;
/// Lists where else that extension lets a format lie.
const RELAXED_STORAGE: [StorageClass; 4] =
    [StorageClass::Function, StorageClass::CrossWorkgroup, StorageClass::Workgroup, StorageClass::Generic];

/// The text of a string that never changes, if the pointer is to its start.
fn literal(module: &ir::Module, mut pointer: Value) -> Option<&[u8]> {
    loop {
        match module.constant(pointer)? {
            &ConstantKind::Variable(variable) if module.variables[variable].is_constant => {
                return module.c_string(pointer);
            }
            ConstantKind::Expression(cast) if matches!(cast.opcode, Opcode::Cast(_)) => {
                pointer = cast.operands[0];
            }
            _ => return None,
        }
    }
}

impl Site<'_, '_, '_> {
    /// Without the extension that allows strings anywhere, literals are copied to constant memory.
    pub(super) fn printf_operands(&mut self, values: &[Id]) -> Result<Ids> {
        self.check_printed(values)?;
        let (module, mut values) = (self.lowerer.module, Ids::from_slice(values));
        if self.storage(values[0]) == Some(StorageClass::UniformConstant) {
            return Ok(values);
        }
        let format = self.sources.first().and_then(|&format| literal(module, format));
        let Some(format) = format.filter(|_| !self.target().allows(RELAXED)) else {
            if !self.storage(values[0]).is_some_and(|storage| RELAXED_STORAGE.contains(&storage)) {
                return Err(Error::unsupported("the format of `printf` is in memory that it cannot read")
                    .with_help("keep the format in private, global, constant, local or generic memory"));
            }
            self.need_extension("a `printf` format that is computed, and outside constant memory,", RELAXED)?;
            return Ok(values);
        };
        // A copy has another address.
        let copied = if format.windows(2).any(|pair| pair == b"%p") { 1 } else { values.len() };
        for (value, &source) in values[..copied].iter_mut().zip(self.sources) {
            if let Some(text) = literal(module, source) {
                let builder = self.builder();
                while !builder.code[*value].is_global {
                    builder.code.glue(*value);
                    *value = builder.code.id_operand(*value, 0);
                }
                *value = self.constant_string(text);
            }
        }
        values[0] = self.builder().pointer_to(values[0], Ty::U8);
        Ok(values)
    }

    fn constant_string(&mut self, text: &[u8]) -> Id {
        let builder = self.builder();
        let bytes: Vec<Id> = text.iter().chain(&[0]).map(|&byte| builder.constant(Ty::U8, byte.into())).collect();
        let (array, ty) = (
            builder.code.types.array(Ty::U8, bytes.len() as u64),
            builder.code.types.pointer(StorageClass::UniformConstant),
        );
        let content = builder.code.constant_composite(array, &bytes);
        let variable = builder.code.create_global(Op::Variable, ty, &[Operand::Type(array), content.into()]);
        builder.code.decorate(variable, Decoration::Constant, &[]);
        self.lowerer.builder.align(variable, 1);
        variable
    }
}
