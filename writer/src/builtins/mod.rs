//! Calls of builtins.
//!
//! A declaration's name is taken apart once ([`Declaration`]). Each call is a [`Site`]: `opencl` or `friendly` turns
//! its arguments into an instruction's operands, and `instruction` writes that instruction or what stands in for it.

mod bfloat;
mod convert;
mod declaration;
mod emulate;
mod enqueue;
mod friendly;
mod grammar;
mod group_types;
mod instruction;
mod matrix;
mod matrix_memory;
mod memory;
mod minifloat;
mod motion;
mod opencl;
mod operands;
mod passing;
mod printf;
mod structure;
mod tiles;
mod values;
mod work_items;

use std::cell::OnceCell;

use smallvec::SmallVec;
use spivot_common::consumer::Target;
use spivot_common::conventions::CallNote;
use spivot_common::registry::{Friendly, Match, Meaning, OperandInfo, Signature};
use spivot_common::spirv::Op;
use spivot_common::{Error, Result, registry};
use spivot_llvm::ir;
use spivot_llvm::ir::{FunctionId, Value};

use self::declaration::Declaration;
use self::passing::Passing;
use self::values::{info_of, shape_of};
use crate::builder::Builder;
use crate::code::{Id, Ids, Operand, Ty};
use crate::function::FunctionLowerer;
use crate::readback::Readback;

/// The lowering of one call.
struct Site<'s, 'f, 'm> {
    lowerer: &'s mut FunctionLowerer<'f, 'm>,
    identifier: &'s str,
    /// What the mangled name says of each parameter.
    declared: &'s [OperandInfo],
    /// A hidden parameter for the result is in neither.
    sources: &'m [Value],
    arguments: Ids,
    result: Ty,
    note: &'s CallNote,
}

/// A builtin that a module calls.
#[derive(Clone)]
pub struct Builtin {
    declaration: Declaration,
    /// Nearly all calls of a function pass their values in the same way, so that of the last one is kept.
    passing: Option<Passing>,
}

impl Builtin {
    pub fn of(function: &ir::Function) -> Option<Self> {
        Some(Self { declaration: Declaration::of(function)?, passing: None })
    }

    /// Lowers the present instruction. Gives `None` if the callee turns out to be the user's own function.
    pub fn call(&mut self, lowerer: &mut FunctionLowerer, callee: FunctionId) -> Result<Option<Id>> {
        let (declaration, call) = (&self.declaration, lowerer.current());
        let passing = match &mut self.passing {
            Some(last) if last.holds_for(call) => last,
            other => match Passing::of(lowerer, &declaration.identifier, callee, call) {
                Ok(passing) => other.insert(passing),
                Err(_) if declaration.may_be_users => return Ok(None),
                Err(error) => return Err(error),
            },
        };
        let (result_address, sources) = call.operands[1..].split_at(passing.has_result_address.into());
        let mut site = Site {
            lowerer,
            identifier: &declaration.identifier,
            declared: &declaration.parameters,
            sources,
            arguments: Ids::new(),
            result: passing.result,
            note: &passing.note,
        };
        for (index, (&source, &by_value)) in sources.iter().zip(&passing.by_value).enumerate() {
            let argument = site.argument(source, by_value, declaration.samplers.contains(&index))?;
            site.arguments.push(argument);
        }
        let Some(value) = site.lower(declaration, &passing.overload)? else { return Ok(None) };
        if let [address] = *result_address {
            let address = site.lowerer.pointer(address)?;
            site.store(address, value);
        }
        Ok(Some(value))
    }
}

impl<'m> Site<'_, '_, 'm> {
    fn builder(&mut self) -> &mut Builder<'m> {
        self.lowerer.builder
    }

    fn readback(&mut self) -> &mut Readback {
        &mut self.lowerer.function.readback
    }

    /// Notes that `op glue rest...` is `original`. Returns `glue`.
    fn undone_by(&mut self, glue: Id, op: Op, rest: &[Operand], original: Id) -> Id {
        if !self.builder().code[glue].is_global {
            self.builder().code.glue(glue);
            self.readback().undoings.insert(glue, (op, rest.into(), original));
        }
        glue
    }

    fn target(&self) -> &Target {
        self.lowerer.builder.target
    }

    fn size_width(&self) -> u32 {
        self.lowerer.module.types.pointer_bits
    }

    fn lower(&mut self, declaration: &Declaration, overload: &OnceCell<Option<Match>>) -> Result<Option<Id>> {
        match declaration.meaning {
            Meaning::OpenCl => match overload.get_or_init(|| self.overload()) {
                Some(found) => self.opencl(found),
                None if declaration.may_be_users => return Ok(None),
                None => Err(self.impossible()),
            },
            Meaning::WorkItem(builtin) => self.work_item(builtin, None, true),
            Meaning::Friendly(Friendly::Variable(builtin, lane)) => self.work_item(builtin, lane, false),
            Meaning::Friendly(Friendly::Instruction(instruction, postfixes)) => self.friendly(instruction, postfixes),
            Meaning::Estimation(estimation) => self.estimation(estimation),
            Meaning::Tile(tile) => return self.tile(tile),
            Meaning::Minifloat(conversion) => self.minifloat_conversion(conversion),
        }
        .map(Some)
    }

    fn overload(&self) -> Option<Match> {
        let (operands, result) = (&self.infos(), shape_of(&self.lowerer.builder.code.types, self.result));
        Match::of_call(self.identifier, Signature { result, operands, size_width: self.size_width() })
    }

    fn infos(&self) -> SmallVec<[OperandInfo; 8]> {
        let infos = self.arguments.iter().enumerate().map(|(index, &argument)| {
            let info = info_of(&self.lowerer.builder.code, argument);
            self.declared.get(index).map_or(info, |declared| OperandInfo {
                pointee: declared.pointee,
                unsigned: declared.unsigned,
                ..info
            })
        });
        infos.collect()
    }

    /// The error for types that fit no overload, with the signatures that would.
    fn impossible(&self) -> Error {
        let mut signatures = registry::signatures(self.identifier);
        signatures.truncate(8);
        self.expected(&signatures.join("\n     or "))
    }

    fn expected(&self, signatures: &str) -> Error {
        let given = self.infos().iter().map(|info| info.shape.to_string()).collect::<Vec<_>>().join(", ");
        let result = shape_of(&self.lowerer.builder.code.types, self.result);
        let message = format!("no overload of `{}` takes ({given}) and returns {result}", self.identifier);
        Error::invalid(message).with_help(format!("expected {signatures}"))
    }

    fn refused(&self, reason: &str) -> Error {
        Error::invalid(format!("this call of `{}` is impossible: {reason}", self.identifier))
    }
}
