//! Gives each `__spirv_*` call code that needs nothing but the target's libclc.
//!
//! That code is a small function, made once for each overload and each choice of scopes and orders, and always inlined.
//! If it is only one instruction, such as an `atomicrmw` or a call of libclc, that takes the place of the call.
//!
//! ```text
//! call i32 @__spirv_AtomicIAdd(ptr addrspace(1) %p, i32 1, i32 0, i32 %x)
//!   =>  atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
//! ```

mod amdgcn;
mod arithmetic;
mod atomics;
mod collectives;
mod conversions;
mod emit;
mod library;
mod machine;
mod math;
mod memory;
mod nvptx;
mod printf;
mod sites;
mod sub_groups;
mod work_items;

use rustc_hash::FxHashMap;
use spivot_common::registry::{Friendly, Instruction as Builtin, Name};
use spivot_common::spirv::{ClOp, Op, Scope};
use spivot_common::{Error, Result};
use spivot_llvm::Release;
use spivot_llvm::builder::{AttributeRequest, Builder, FunctionSpec};
use spivot_llvm::ir::{
    Attr, Attribute, Convention, Flags, FunctionId, InstId, Instruction, IntPredicate, Linkage, Opcode, TypeId, Value,
    display,
};

pub use self::amdgcn::code_object_flag;
use self::emit::{Destination, Emitter};
use self::machine::Machine;
use self::sites::{Argument, Meanings, Site};
use super::refusals::{check_handles, lacks};
use super::settings::Settings;
use super::table::{Driver, Gpu};
use crate::manager::{Unit, locate};

const CONVERGENT: Attribute = Attribute::Flag(Attr::Convergent);

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let Some(target) = settings.gpu.filter(|_| !settings.keeps_builtins) else { return Ok(()) };
    unit.edit(|b| Definer { b, target, release: settings.release }.define_all())?;
    check_handles(unit.module(), target)
}

pub struct Definer<'d> {
    pub b: &'d Builder,
    pub target: &'d Gpu,
    pub release: Release,
}

impl Definer<'_> {
    pub fn define_all(&self) -> Result<()> {
        let (b, mut known) = (self.b, FxHashMap::default());
        let (meanings, functions) = (sites::meanings(&b.module()), b.module().functions.handles());
        for id in functions {
            let instructions = b.module().functions[id].body.instructions.handles();
            for position in instructions {
                let Some(site) = self.site(&meanings, id, position) else { continue };
                if !known.contains_key(&site) {
                    let code = self.define(&site, &meanings).map_err(|error| self.locate(error, id, position))?;
                    known.insert(site.clone(), code);
                }
                replace(&mut b.module_mut().functions[id].body.instructions[position], &site, &known[&site]);
            }
        }
        if self.target.driver == Driver::Hsa && b.find_global(b"printf").is_some() {
            let e =
                Emitter::new(b, Destination { target: self.target, release: self.release }, Vec::new(), TypeId::VOID);
            amdgcn::define_printf_allocator(&e);
            e.finish()?;
        }
        Ok(())
    }

    /// A call that traps unless sub-groups have this size.
    pub fn sub_group_size_check(&self, size: u64) -> Result<Instruction> {
        self.function("sub_group_size", TypeId::VOID, &[], |e| {
            let differs = e.op_with(IntPredicate::Ne, self.machine().width(e), size);
            e.when(differs, || e.intrinsic("trap", TypeId::VOID, &[]));
            e.nothing()
        })
    }

    /// Gives the bits of floats, in a way that NVIDIA's back end cannot see through. The code goes to the cursor.
    pub fn opaque_bits(&self, floats: Value) -> Result<Value> {
        let e =
            Emitter::new(self.b, Destination { target: self.target, release: self.release }, Vec::new(), TypeId::VOID);
        let bits = e.each_lane(e.bitcast(floats, e.integers_like(e.ty(floats))), |lane| nvptx::moved(&e, lane));
        e.finish().map(|()| bits)
    }

    fn machine(&self) -> &'static dyn Machine {
        if self.target.driver == Driver::Hsa { &amdgcn::Amdgcn } else { &nvptx::Nvptx }
    }

    fn site(&self, meanings: &Meanings, id: FunctionId, position: InstId) -> Option<Site> {
        let module = self.b.module();
        Site::of(&module, meanings, &module.functions[id], &module.functions[id].body.instructions[position])
    }

    fn locate(&self, error: Error, id: FunctionId, position: InstId) -> Error {
        let module = self.b.module();
        let function = &module.functions[id];
        locate(error, &module, function, function.body[position].location)
    }

    fn define(&self, site: &Site, meanings: &Meanings) -> Result<Instruction> {
        let remainder = Friendly::Instruction(Builtin::Std(ClOp::fmod), Default::default());
        let meaning = site.callee.map_or(Some(remainder), |callee| meanings[&callee]);
        let symbol = site.callee.map(|callee| display(&self.b.module().functions[callee].name).into_owned());
        let (symbol, m) = (Name::of(symbol.as_deref().unwrap_or_default()), self.machine());
        let name = match meaning {
            Some(Friendly::Variable(builtin, _)) => format!("{builtin:?}"),
            Some(Friendly::Instruction(Builtin::Core(op), _)) => {
                format!("Op{}", op.info().map_or("", |info| info.name()))
            }
            Some(Friendly::Instruction(Builtin::Std(op), _)) => format!("{op:?}"),
            None => symbol.identifier.to_owned(),
        };
        self.function(&name, site.result, &site.operands, |e| {
            let value = meaning.and_then(|meaning| match meaning {
                Friendly::Variable(builtin, axis) => work_items::variable(e, m, builtin, axis),
                Friendly::Instruction(Builtin::Std(ClOp::printf), _) => (!e.arguments.is_empty()).then(|| m.print(e)),
                Friendly::Instruction(Builtin::Std(op), _) => math::instruction(e, m, op),
                Friendly::Instruction(Builtin::Core(Op::ReadClockKHR), _) => {
                    Some(e.bitcast(m.clock(e, Scope(e.known(0)?)), e.result))
                }
                Friendly::Instruction(Builtin::Core(op), postfixes) => atomics::instruction(e, m, op)
                    .or_else(|| arithmetic::instruction(e, op))
                    .or_else(|| library::conversion(e, op, postfixes))
                    .or_else(|| conversions::instruction(e, op, postfixes))
                    .or_else(|| memory::instruction(e, m, op, &symbol.parameters()))
                    .or_else(|| collectives::instruction(e, m, op))
                    .or_else(|| sub_groups::non_uniform(e, m, op))
                    .or_else(|| sub_groups::without_scope(e, m, op)),
            });
            value.unwrap_or_else(|| e.fail(lacks(self.target, &format!("`{name}`"))))
        })
    }

    /// Gives the instruction that does what `code` writes. Its parameters stand for the operands that are passed.
    fn function(
        &self,
        name: &str,
        result: TypeId,
        operands: &[Argument],
        code: impl FnOnce(&Emitter) -> Value,
    ) -> Result<Instruction> {
        let (b, mut parameters) = (self.b, Vec::new());
        let arguments = operands.iter().map(|&operand| match operand {
            Argument::Constant(value) => value,
            Argument::Passed(ty) => {
                parameters.push(ty);
                Value::Parameter(parameters.len() as u32 - 1)
            }
        });
        let e =
            Emitter::new(b, Destination { target: self.target, release: self.release }, arguments.collect(), result);
        let (name, signature) = (format!("spivot.{name}"), b.function_type(result, &parameters, false)?);
        let spec = FunctionSpec {
            name: name.as_bytes(),
            signature,
            linkage: Linkage::Internal,
            space: 0,
            convention: Convention::C,
        };
        let address = b.add_function(&spec)?;
        let function = [Attribute::Flag(Attr::AlwaysInline), Attribute::Flag(Attr::NoUnwind), CONVERGENT].into();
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
