//! Builtin variables. A lane of one becomes a call where it is used; for any other use a function makes its own copy.

use std::collections::BTreeMap;

use spivot_common::conventions::space;
use spivot_common::mangle::{Primitive, Symbol};
use spivot_common::registry::{Kind, Shape, Variable};
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{BuiltIn, Decoration, Op};
use spivot_common::{Result, Warning};
use spivot_llvm::builder::MemoryAccess;
use spivot_llvm::ir;
use spivot_llvm::ir::{IntOp, TypeId, Value};

use spivot_passes::from_spirv::BUILTIN_COPY;

use super::values::{adapt, gather, is_null, shape_of, type_of};
use crate::Builtins;
use crate::function::{FunctionReader, Values};
use crate::module::{Callee, ModuleReader, Part, View, declare, decorate, is_defined};

/// Whether a module-level variable is a builtin. Its id is then lazy: if a function needs its address,
/// [`super::instruction`] is called with the variable's own instruction, at the end of the entry block.
pub fn claims_variable<'a>(reader: &mut ModuleReader<'_, 'a>, variable: &Instruction<'a>) -> Result<bool> {
    let Some(decorated) = reader.decoration(variable.id, Decoration::BuiltIn) else { return Ok(false) };
    let ty = reader.variable(variable)?.ty;
    let part = Part { builtin: BuiltIn(decorated.operand(0)?), ty, shape: shape_of(reader, ty)?, view: View::Address };
    reader.state.builtin_variables.insert(variable.id, part);
    Ok(true)
}

/// Has the first look at every instruction in a function, and says whether it has translated it.
#[inline(always)]
pub fn intercept<'a>(reader: &mut FunctionReader<'_, 'a>, inst: &Instruction<'a>) -> Result<bool> {
    match (inst.op, inst.operands) {
        (Op::Load | Op::CompositeExtract | Op::VectorExtractDynamic | Op::Bitcast, &[base, ..])
        | (Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain, &[base, ..])
            if reader.is_lazy(base) && !reader.options.builtin_globals =>
        {
            part_of(reader, base).map_or(Ok(false), |part| use_part(reader, inst, part))
        }
        _ => Ok(false),
    }
}

fn part_of<'a>(reader: &FunctionReader<'_, 'a>, id: Id) -> Option<Part<'a>> {
    reader.builtin_parts.get(&id).or_else(|| reader.module.state.builtin_variables.get(&id)).copied()
}

fn use_part<'a>(reader: &mut FunctionReader<'_, 'a>, inst: &Instruction<'a>, part: Part<'a>) -> Result<bool> {
    let (b, ty, element) = (reader.builder, reader.module.llvm_type(inst.ty)?, reader.module.scalar(part.ty)?.llvm);
    let lane_of =
        |index: Id| reader.module.word(index).ok().filter(|&lane| lane < 3 && reader.layout.entry(index).block == 0);
    let is_zero = |index: Id| {
        reader.layout.entry(index).block == 0 && reader.value_so_far(index).is_some_and(|index| is_null(reader, index))
    };
    let lane = match (inst.op, part.view, &inst.operands[1..]) {
        (Op::Load, View::Address, _) if ty == part.ty.llvm && !part.has_dimensions() => {
            let value = linear_id(reader, part)?.map_or_else(|| read(reader, part, None), Ok)?;
            return reader.define(inst, value).map(|()| true);
        }
        _ if !part.has_dimensions() => return Ok(false),
        (Op::Load, View::Address, _) if ty == part.ty.llvm => return Ok(defer(reader, inst, part, Some(View::Loaded))),
        (Op::Bitcast, View::Address | View::LaneAddress(_), _)
            if reader.module.pointee(reader.module.ty(inst.ty)?).is_ok_and(|pointee| pointee.llvm == element) =>
        {
            let view = if part.view == View::Address { View::LaneAddress(0) } else { part.view };
            return Ok(defer(reader, inst, part, Some(view)));
        }
        (Op::AccessChain | Op::InBoundsAccessChain, View::Address, &[index]) => {
            return Ok(defer_lane(reader, inst, part, lane_of(index)));
        }
        (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, View::Address, &[whole, index]) if is_zero(whole) => {
            return Ok(defer_lane(reader, inst, part, lane_of(index)));
        }
        (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, View::LaneAddress(0), &[index]) => {
            return Ok(defer_lane(reader, inst, part, lane_of(index)));
        }
        (Op::Load, View::Address, _) if ty == element => b.const_i32(0),
        (Op::Load, View::LaneAddress(lane), _) | (Op::CompositeExtract, View::Loaded, &[lane @ ..3])
            if ty == element =>
        {
            b.const_i32(lane)
        }
        // OpenCL C's functions check the dimension, which the instruction does not.
        (Op::VectorExtractDynamic, View::Loaded, &[index]) if reader.options.builtins == Builtins::Spirv => {
            let index = reader.value(index)?;
            if b.type_of(index) != TypeId::I32 {
                return Ok(false);
            }
            index
        }
        _ => return Ok(false),
    };
    reader.unused_loads.remove(&inst.operands[0]);
    let value = read(reader, part, Some(lane))?;
    reader.define(inst, value).map(|()| true)
}

fn defer_lane<'a>(
    reader: &mut FunctionReader<'_, 'a>,
    inst: &Instruction<'a>,
    part: Part<'a>,
    lane: Option<u32>,
) -> bool {
    defer(reader, inst, part, lane.map(View::LaneAddress))
}

fn defer<'a>(reader: &mut FunctionReader<'_, 'a>, inst: &Instruction<'a>, part: Part<'a>, view: Option<View>) -> bool {
    if let Some(view) = view {
        reader.builtin_parts.insert(inst.id, Part { view, ..part });
        if view == View::Loaded {
            reader.unused_loads.insert(inst.id);
        }
        reader.define_lazy(inst);
    }
    view.is_some()
}

/// Computes a builtin variable's address or its whole value. Tells whether the instruction is either.
pub fn compute<'a>(reader: &mut FunctionReader<'_, 'a>, inst: &Instruction<'a>) -> Result<bool> {
    if !matches!(inst.op, Op::Load | Op::Variable | Op::UntypedVariableKHR) {
        return Ok(false);
    }
    let Some(part) = part_of(reader, inst.id) else { return Ok(false) };
    let b = reader.builder;
    let value = if inst.op == Op::Load {
        whole(reader, part)?
    } else if reader.options.builtin_globals {
        let storage = reader.module.variable(inst)?.storage;
        global(&reader.module, part, reader.module.address_space(storage)?)?
    } else {
        let copy = b.alloca(part.ty.llvm, None, 0)?;
        b.store(whole(reader, part)?, copy, MemoryAccess::default())?;
        b.attach(copy, BUILTIN_COPY, b.md_node(&[]));
        reader.module.state.has_stand_ins = true;
        let pointer = reader.module.llvm_type(inst.ty)?;
        if pointer == b.type_of(copy) { copy } else { b.cast(ir::Cast::AddrSpaceCast, copy, pointer)? }
    };
    reader.define_alias(inst, value).map(|()| true)
}

/// Makes the calls of the loads that nothing has used, so that the function still reads the same variables.
pub fn leave_function(reader: &mut FunctionReader) -> Result<()> {
    std::mem::take(&mut reader.unused_loads).into_iter().try_for_each(|load| reader.value(load).map(drop))
}

/// Declares the variables that no call stands for, and those with annotations, which a call cannot carry.
pub fn declare_unread_variables(reader: &mut ModuleReader) -> Result<()> {
    let is_annotated = |id| reader.decoration(id, Decoration::UserSemantic).is_some();
    let is_needed =
        |&(&id, part): &(&Id, &Part)| !reader.state.read_builtins.contains(&part.builtin) || is_annotated(id);
    let needed: BTreeMap<_, _> =
        reader.state.builtin_variables.iter().filter(is_needed).map(|(&id, &part)| (id, part)).collect();
    for (id, part) in needed {
        let global = global(reader, part, space::INPUT)?;
        decorate(reader, id, global, None)?;
    }
    Ok(())
}

fn friendly_name(builtin: BuiltIn) -> String {
    let first_name = builtin.info().and_then(|info| info.aliases().next());
    first_name.map_or_else(|| format!("__spirv_BuiltIn{builtin:?}"), |name| format!("__spirv_BuiltIn{name}"))
}

fn global<'a>(reader: &ModuleReader<'_, 'a>, part: Part<'a>, address_space: u32) -> Result<Value> {
    let (b, name) = (reader.builder, friendly_name(part.builtin));
    let variable =
        ir::Variable { is_constant: true, ..ir::Variable::new(name.as_bytes(), part.ty.llvm, address_space) };
    Ok(b.find_global(name.as_bytes()).map_or_else(|| b.add_variable(variable), Ok)?)
}

fn whole<'a>(reader: &mut FunctionReader<'_, 'a>, part: Part<'a>) -> Result<Value> {
    if !part.has_dimensions() {
        return linear_id(reader, part)?.map_or_else(|| read(reader, part, None), Ok);
    }
    let lanes =
        (0..3).map(|lane| read(reader, part, Some(reader.builder.const_i32(lane)))).collect::<Result<Values>>()?;
    gather(reader, part.ty.llvm, &lanes)
}

/// A work-item's linear id, computed from its three ids where the vocabulary has no function for it.
fn linear_id<'a>(reader: &mut FunctionReader<'_, 'a>, part: Part<'a>) -> Result<Option<Value>> {
    let (ids, sizes, offsets) = match part.builtin {
        _ if reader.options.builtins != Builtins::OpenCl12 => return Ok(None),
        BuiltIn::GlobalLinearId => (BuiltIn::GlobalInvocationId, BuiltIn::GlobalSize, Some(BuiltIn::GlobalOffset)),
        BuiltIn::LocalInvocationIndex => (BuiltIn::LocalInvocationId, BuiltIn::WorkgroupSize, None),
        _ => return Ok(None),
    };
    reader.module.state.read_builtins.insert(part.builtin);
    let (b, shape) = (reader.builder, part.shape.kind.vector(3));
    let mut lane = |builtin, lane| read(reader, Part { builtin, shape, ..part }, Some(b.const_i32(lane)));
    let mut linear = None;
    for dimension in (0..3).rev() {
        let mut id = lane(ids, dimension)?;
        if let Some(offsets) = offsets {
            id = b.binary(IntOp::Sub, id, lane(offsets, dimension)?)?;
        }
        if let Some(outer) = linear {
            id = b.binary(IntOp::Add, b.binary(IntOp::Mul, outer, lane(sizes, dimension)?)?, id)?;
        }
        linear = Some(id);
    }
    Ok(linear)
}

/// Calls the variable's function.
fn read<'a>(reader: &mut FunctionReader<'_, 'a>, mut part: Part<'a>, dimension: Option<Value>) -> Result<Value> {
    // All work-groups of OpenCL 1.2 have the size that was enqueued.
    if part.builtin == BuiltIn::EnqueuedWorkgroupSize && reader.options.builtins == Builtins::OpenCl12 {
        reader.module.state.read_builtins.insert(std::mem::replace(&mut part.builtin, BuiltIn::WorkgroupSize));
        let message =
            "OpenCL C 1.2 has no `get_enqueued_local_size`: `get_local_size` is the same only in uniform work-groups";
        reader.module.state.warn(Warning::new(message));
    }
    let of_lane = |shape: Shape| if dimension.is_some() { shape.kind.scalar() } else { shape };
    let is_alike = |shape: &Shape| shape.lanes == part.shape.lanes && matches!(part.shape.kind, Kind::Int(_));
    let variable =
        Variable::of(part.builtin).filter(|variable| is_alike(&variable.shape(reader.module.pointer_bits())));
    let returned = of_lane(variable.map_or(part.shape, |variable| variable.shape(reader.module.pointer_bits())));
    let function = match reader.module.state.builtin_readers.get(&(part.builtin, returned)) {
        Some(&function) => function,
        None => {
            let symbol = |name: &str, index: Primitive| {
                Symbol::function(name, dimension.map(|_| index.into()).into_iter().collect()).to_string()
            };
            let opencl = variable
                .filter(|_| reader.options.builtins != Builtins::Spirv)
                .map(|variable| symbol(variable.name, Primitive::UnsignedInt));
            let opencl = opencl.filter(|symbol| !is_defined(&reader.module, symbol));
            let symbol = opencl.unwrap_or_else(|| symbol(&friendly_name(part.builtin), Primitive::Int));
            let callee = Callee::pure(symbol, type_of(reader, returned)?);
            declare(&mut reader.module, callee, dimension.as_slice())?
        }
    };
    reader.module.state.builtin_readers.insert((part.builtin, returned), function);
    reader.module.state.read_builtins.insert(part.builtin);
    adapt(reader, reader.builder.call(function, dimension.as_slice())?, returned, of_lane(part.shape))
}
