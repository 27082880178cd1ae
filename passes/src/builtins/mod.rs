//! Gives each `__spirv_*` call code, for a target that has no such instruction. The files here have the builtins that
//! are the same on every target. They need nothing but libclc.
//!
//! That code is a small function, made once for each overload and each choice of scopes and orders. If it is only one
//! instruction, such as an `atomicrmw` or a call of libclc, that takes the place of the call.
//!
//! ```text
//! call i1 @__spirv_IsNan(float %x)   =>   fcmp uno float %x, %x
//! ```

pub mod arithmetic;
mod combining;
pub mod conversions;
pub mod formats;
pub mod library;
pub mod math;
pub mod memory;
mod sites;

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_common::registry::{Friendly, Instruction as Builtin, Name};
use spivot_common::spirv::ClOp;
use spivot_llvm::builder::{AttributeRequest, Builder, FunctionSpec};
use spivot_llvm::ir::{
    Attr, Attribute, Convention, Flags, FunctionId, InstId, Instruction, Linkage, Module, Opcode, TypeId, Value,
    display,
};

pub use self::combining::Combining;

use self::sites::{Argument, Meanings, Site};
use crate::edit::Emitter;
use crate::manager::locate;

/// The name of each function that stands for a builtin starts so.
pub const PREFIX: &str = "spivot.";

/// The context of an emitter that may call libclc.
pub trait Library: Copy {
    /// Whether its libclc has the math functions for `half`.
    fn has_halves(self) -> bool;
}

/// The builtin that needs code.
pub struct Wanted<'w> {
    /// It is `None` for a function of the reader's that is no instruction of SPIR-V.
    pub meaning: Option<Friendly>,
    /// What messages call it.
    pub name: &'w str,
    pub symbol: Name<'w>,
    /// Whether the call has the flag `afn`.
    pub is_approximate: bool,
}

#[derive(Clone, Copy)]
pub struct Definer<'d, Context> {
    pub b: &'d Builder,
    pub context: Context,
}

impl<'d, Context: Copy> Definer<'d, Context> {
    /// Replaces the calls of all builtins but those that `is_kept` accepts. `code` writes one and gives its result.
    pub fn define_all(
        self,
        is_kept: impl Fn(&Module, FunctionId) -> bool,
        code: impl Fn(&Emitter<'d, Context>, &Wanted) -> Value,
    ) -> Result<()> {
        let (b, mut known) = (self.b, FxHashMap::default());
        let (mut meanings, functions) = (sites::meanings(&b.module()), b.module().functions.handles());
        meanings.retain(|&callee, _| !is_kept(&b.module(), callee));
        for id in functions {
            let instructions = b.module().functions[id].body.instructions.handles();
            for position in instructions {
                let Some(site) = self.site(&meanings, id, position) else { continue };
                if !known.contains_key(&site) {
                    let defined = self.define(&site, &meanings, &code).map_err(|error| {
                        let module = b.module();
                        locate(error, &module, &module.functions[id], module.functions[id].body[position].location)
                    })?;
                    known.insert(site.clone(), defined);
                }
                replace(&mut b.module_mut().functions[id].body.instructions[position], &site, &known[&site]);
            }
        }
        Ok(())
    }

    /// Gives an emitter that writes at the builder's cursor.
    pub fn emitter(self) -> Emitter<'d, Context> {
        Emitter::new(self.b, self.context, Vec::new(), TypeId::VOID)
    }

    fn site(self, meanings: &Meanings, id: FunctionId, position: InstId) -> Option<Site> {
        let module = self.b.module();
        Site::of(&module, meanings, &module.functions[id], &module.functions[id].body.instructions[position])
    }

    fn define(
        self,
        site: &Site,
        meanings: &Meanings,
        code: impl Fn(&Emitter<'d, Context>, &Wanted) -> Value,
    ) -> Result<Instruction> {
        let remainder = Friendly::Instruction(Builtin::Std(ClOp::fmod), Default::default());
        let meaning = site.callee.map_or(Some(remainder), |callee| meanings[&callee]);
        let symbol = site.callee.map(|callee| display(&self.b.module().functions[callee].name).into_owned());
        let symbol = Name::of(symbol.as_deref().unwrap_or_default());
        let name = match meaning {
            Some(Friendly::Variable(builtin, _)) => format!("{builtin:?}"),
            Some(Friendly::Instruction(Builtin::Core(op), _)) => format!("{op:?}"),
            Some(Friendly::Instruction(Builtin::Std(op), _)) => format!("{op:?}"),
            None => symbol.identifier.to_owned(),
        };
        let wanted = Wanted { meaning, name: &name, symbol, is_approximate: site.is_approximate };
        self.function(&name, site.result, &site.operands, |e| code(e, &wanted))
    }

    /// Gives the instruction that does what `code` writes. Its parameters stand for the operands that are passed.
    pub fn function(
        self,
        name: &str,
        result: TypeId,
        operands: &[Argument],
        code: impl FnOnce(&Emitter<'d, Context>) -> Value,
    ) -> Result<Instruction> {
        let (b, mut parameters) = (self.b, Vec::new());
        let arguments = operands.iter().map(|&operand| match operand {
            Argument::Constant(value) => value,
            Argument::Passed(ty) => {
                parameters.push(ty);
                Value::Parameter(parameters.len() as u32 - 1)
            }
        });
        let e = Emitter::new(b, self.context, arguments.collect(), result);
        let (name, signature) = (format!("{PREFIX}{name}"), b.function_type(result, &parameters, false)?);
        let spec = FunctionSpec {
            name: name.as_bytes(),
            signature,
            linkage: Linkage::Internal,
            space: 0,
            convention: Convention::C,
        };
        let address = b.add_function(&spec)?;
        let function = [Attr::AlwaysInline, Attr::NoUnwind, Attr::Convergent].map(Attribute::Flag).into();
        b.add_attributes(address, &AttributeRequest { function, ..AttributeRequest::default() });
        let id = b.function_of(address).expect("it is a function");

        b.open_function(id, 0);
        b.move_to_end(b.append_block()?);
        let returned = Some(code(&e)).filter(|_| result != TypeId::VOID);
        e.built(b.ret(returned));
        b.close_function();
        e.finish()?;

        let function = &b.module().functions[id];
        if let [only, _] = function.body.all()
            && only.ty == result
            && returned.is_none_or(|value| value == Value::Instruction(InstId(0)))
        {
            return Ok(only.clone());
        }
        let operands: Vec<_> =
            [address].into_iter().chain((0..parameters.len() as u32).map(Value::Parameter)).collect();
        let call = Opcode::Call { signature, attributes: function.attributes, convention: Convention::C };
        Ok(Instruction::new(call, result, &operands))
    }
}

fn replace(instruction: &mut Instruction, site: &Site, code: &Instruction) {
    let given = sites::arguments(instruction).iter().zip(&site.operands);
    let passed: Vec<_> =
        given.filter(|(_, operand)| matches!(operand, Argument::Passed(_))).map(|(&value, _)| value).collect();
    let operand =
        |&operand: &Value| if let Value::Parameter(index) = operand { passed[index as usize] } else { operand };
    let kept = if matches!(code.opcode, Opcode::Call { .. }) {
        Flags::FAST | Flags::HAS_METADATA
    } else {
        Flags::HAS_METADATA
    };
    *instruction = Instruction {
        operands: code.operands.iter().map(operand).collect(),
        flags: code.flags | instruction.flags & kept,
        location: instruction.location,
        ..*code
    };
}
