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
mod printf;
mod structure;
mod tiles;
mod values;
mod work_items;

use smallvec::SmallVec;
use spivot_common::consumer::{Extension, Target, needs_extension};
use spivot_common::conventions::CallNote;
use spivot_common::registry::{Friendly, Match, Meaning, OperandInfo, Signature};
use spivot_common::spirv::Op;
use spivot_common::{Error, Result, registry};
use spivot_llvm::ir;
use spivot_llvm::ir::{Attr, Float, FunctionId, Opcode, TypeId, TypeKind, Value};

pub use self::declaration::Declaration;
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
    note: CallNote,
}

/// Lowers a call of a builtin. Gives `None` if the callee turns out to be the user's own function.
pub fn call<'m>(
    lowerer: &mut FunctionLowerer<'_, 'm>,
    declaration: &Declaration,
    callee: FunctionId,
    call: &'m ir::Instruction,
) -> Result<Option<Id>> {
    let module = lowerer.module;
    let (function, arguments) = (&module.functions[callee], &call.operands[1..]);
    let Opcode::Call { attributes, .. } = call.opcode else { return Ok(None) };
    let [attributes, declared] = [attributes, function.attributes].map(|id| &module.attributes[id]);
    let pointee = |index, kind| [attributes, declared].into_iter().find_map(|all| all.parameter(index).ty(kind));
    let returned = pointee(0, Attr::StructRet).filter(|_| !arguments.is_empty());
    let first = usize::from(returned.is_some());
    let (sources, result) = (&arguments[first..], returned.map_or(call.ty, |ty| unwrapped(module, ty)));

    let types = sources.iter().map(|&source| lowerer.type_of(source)).chain([result]).collect::<SmallVec<[_; 8]>>();
    if let Err(error) = types.into_iter().try_for_each(|ty| check_native(lowerer, ty, &declaration.identifier)) {
        return if declaration.may_be_users { Ok(None) } else { Err(error) };
    }
    let mut site = Site {
        identifier: &declaration.identifier,
        declared: &declaration.parameters,
        sources,
        arguments: Ids::new(),
        result: lowerer.value_type(result)?,
        note: CallNote::of(&attributes.own),
        lowerer,
    };
    for (index, &source) in sources.iter().enumerate() {
        let by_value = pointee(first + index, Attr::ByVal).map(|ty| unwrapped(module, ty));
        let by_value = by_value.filter(|&ty| module.types.scalar_bits(ty) != 0);
        let argument = site.argument(source, by_value, declaration.samplers.contains(&index))?;
        site.arguments.push(argument);
    }
    let Some(value) = site.lower(declaration)? else { return Ok(None) };
    if returned.is_some() {
        let address = site.lowerer.pointer(arguments[0])?;
        site.store(address, value);
    }
    Ok(Some(value))
}

/// A builtin takes SPIR-V's own types: none that is held in another.
fn check_native(lowerer: &mut FunctionLowerer, ty: TypeId, name: &str) -> Result<()> {
    let (module, lowered) = (lowerer.module, lowerer.value_type(ty)?);
    let types = &lowerer.builder.code.types;
    let missing = match *module.types.kind(module.types.scalar(ty)) {
        _ if module.types.lanes(ty).is_some_and(|lanes| lanes != types.lanes(lowered)) => {
            Extension::SPV_EXT_long_vector
        }
        TypeKind::Int(4) if types.scalar_bits(lowered) != 4 => Extension::SPV_INTEL_int4,
        TypeKind::Int(bits) if types.scalar_bits(lowered) != bits => Extension::SPV_INTEL_arbitrary_precision_integers,
        TypeKind::Float(Float::BFloat) if !types.is_float(lowered) => Extension::SPV_KHR_bfloat16,
        _ => return Ok(()),
    };
    Err(needs_extension(&format!("`{name}` on `{}`", module.types.spell(ty)), missing))
}

/// What a class with a single member wraps, as SYCL's `half` and `vec` do.
fn unwrapped(module: &ir::Module, mut ty: TypeId) -> TypeId {
    while let TypeKind::Struct(class) = module.types.kind(ty)
        && let [member] = class.members[..]
    {
        ty = member;
    }
    ty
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

    fn lower(&mut self, declaration: &Declaration) -> Result<Option<Id>> {
        match declaration.meaning {
            Meaning::OpenCl => match self.overload(declaration) {
                Some(found) => self.opencl(&found),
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

    fn overload(&self, declaration: &Declaration) -> Option<Match> {
        let builder = &self.lowerer.builder;
        let types = self.arguments.iter().map(|&argument| builder.ty(argument)).chain([self.result]).collect();
        declaration.overload(types, || {
            let (operands, result) = (&self.infos(), shape_of(&builder.code.types, self.result));
            Match::of_call(self.identifier, Signature { result, operands, size_width: self.size_width() })
        })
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
