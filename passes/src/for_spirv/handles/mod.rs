//! Recovers the types of images, samplers, events, queues and pipes.
//!
//! LLVM 15 and 16 have these as opaque pointers. Mangled names, the names of clang's own helpers and kernels' metadata
//! still tell them, and so does a linked module of a later release. They spread from there along calls, phis and
//! private variables.
//!
//! ```text
//! declare i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))
//!   =>  declare i32 @_Z15get_image_width14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))
//! ```

mod spelled;

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::Result;
use spivot_llvm::ir::{
    self, AttributeSet, AttributesId, Cast, ConstantKind, FunctionId, Holder, InstId, Module, Opcode, Operation,
    TargetType, TypeId, TypeKind, Value,
};
use spivot_llvm::loading::used_as_pointer;

use self::spelled::{declared_handles, pointed_handle, returned_handle};
use super::settings::Settings;
use crate::manager::{Has, Survey, Unit, locate};

/// Something that has a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Typed {
    Value(FunctionId, Value),
    Result(FunctionId),
    /// What an `alloca` holds.
    Content(FunctionId, InstId),
    /// A constant where it is used, with its position among the operands.
    Operand(FunctionId, InstId, usize),
}

impl Typed {
    fn function(self) -> FunctionId {
        let (Self::Value(id, _) | Self::Result(id) | Self::Content(id, _) | Self::Operand(id, ..)) = self;
        id
    }
}

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let mut pending = spelled_seeds(unit.module());
    pending.extend(passed_seeds(unit.module(), &unit.survey()));
    if pending.is_empty() {
        return Ok(());
    }
    let module = unit.module_mut();
    let is_integer = |(typed, _): &(Typed, TargetType)| match *typed {
        Typed::Value(function, Value::Parameter(index)) => {
            module.functions[function].parameters[index as usize].ty == TypeId::I32
        }
        _ => false,
    };
    let links = links(module, pending.iter().any(is_integer));
    let mut found: FxHashMap<Typed, TypeId> = FxHashMap::default();
    // Only a kernel's metadata is sure to tell an image's access, so that spreads first. It stops at a builtin, whose
    // name may leave the access out, and which may then take images of every kind.
    let has_metadata = |function: &ir::Function| function.is_kernel() && !function.attachments.is_empty();
    let (of_kernels, others): (Vec<_>, Vec<_>) =
        pending.into_iter().partition(|&(typed, _)| has_metadata(&module.functions[typed.function()]));
    let mut spread = FxHashSet::default();
    for (mut pending, is_from_kernels) in [(of_kernels, true), (others, false)] {
        while let Some((typed, handle)) = pending.pop() {
            if let Entry::Vacant(unknown) = found.entry(typed) {
                if has_handle_type(module, typed) {
                    continue;
                }
                let ty = *unknown.insert(module.types.intern(TypeKind::Target(handle.clone())));
                retype(module, typed, ty)?;
            }
            if !(is_from_kernels && module.functions[typed.function()].is_declaration()) && spread.insert(typed) {
                pending.extend(links.get(&typed).into_iter().flatten().map(|&linked| (linked, handle.clone())));
            }
        }
    }
    check_uses(module, &found)?;
    renew_signatures(module);
    Ok(())
}

fn is_pointer(module: &Module, ty: TypeId) -> bool {
    module.types.space(ty).is_some()
}

fn handle_of(module: &Module, ty: TypeId) -> Option<TargetType> {
    if let TypeKind::Target(handle) = module.types.kind(ty) { Some(handle.clone()) } else { None }
}

fn has_handle_type(module: &Module, typed: Typed) -> bool {
    match typed {
        Typed::Value(function, value) => {
            handle_of(module, module.type_in(&module.functions[function], value)).is_some()
        }
        Typed::Result(function) => handle_of(module, module.functions[function].result).is_some(),
        _ => false,
    }
}

fn spelled_seeds(module: &Module) -> Vec<(Typed, TargetType)> {
    let mut seeds = Vec::new();
    for (id, function) in module.functions.iter() {
        let gives_pointer = is_pointer(module, function.result);
        if !gives_pointer && !function.parameters.iter().any(|parameter| is_pointer(module, parameter.ty)) {
            continue;
        }
        let name = ir::display(&function.name);
        let handles = declared_handles(module, function, &name);
        if gives_pointer
            && function.is_declaration()
            && let Some(handle) = returned_handle(&name, &handles)
        {
            seeds.push((Typed::Result(id), handle));
        }
        for ((index, parameter), handle) in
            (0..).zip(&function.parameters).zip(handles.into_iter().chain(std::iter::repeat(None)))
        {
            let Some(handle) = handle.or_else(|| pointed_handle(&module.types, parameter)) else { continue };
            // SPIR 1.2 has samplers as integers.
            let is_number = function.is_kernel() && parameter.ty == TypeId::I32 && handle.name == "spirv.Sampler";
            if is_pointer(module, parameter.ty) || is_number {
                seeds.push((Typed::Value(id, Value::Parameter(index)), handle));
            }
        }
    }
    seeds
}

/// Finds the calls between modules of different releases, which pass a pointer where the other side has a handle.
fn passed_seeds(module: &Module, survey: &Survey) -> Vec<(Typed, TargetType)> {
    let mut seeds = Vec::new();
    for id in survey.with(Has::MISMATCHED_CALL) {
        let function = &module.functions[id];
        for (position, instruction) in function.body.iter() {
            let (Some(call), Some(callee)) = (instruction.as_call(), module.called_by(instruction)) else { continue };
            let declared = &module.functions[callee];
            let mut sides =
                vec![[(Typed::Value(id, position.into()), instruction.ty), (Typed::Result(callee), declared.result)]];
            for (index, (&argument, parameter)) in call.arguments.iter().zip(&declared.parameters).enumerate() {
                let own = if argument.constant().is_some() {
                    Typed::Operand(id, position, index + 1)
                } else {
                    Typed::Value(id, argument)
                };
                let other = Typed::Value(callee, Value::Parameter(index as u32));
                sides.push([(own, module.type_in(function, argument)), (other, parameter.ty)]);
            }
            for [one, other] in sides.into_iter().flat_map(|[one, other]| [[one, other], [other, one]]) {
                if let Some(handle) = handle_of(module, other.1).filter(|_| is_pointer(module, one.1)) {
                    seeds.push((one.0, handle));
                }
            }
        }
    }
    seeds
}

/// Gives for all that may be a handle what must have the same type.
fn links(module: &Module, with_integers: bool) -> FxHashMap<Typed, Vec<Typed>> {
    let may_be_handle = |ty| is_pointer(module, ty) || with_integers && ty == TypeId::I32;
    let mut links: FxHashMap<Typed, Vec<Typed>> = FxHashMap::default();
    let mut link = |left: Option<Typed>, right: Option<Typed>| {
        if let (Some(left), Some(right)) = (left, right) {
            links.entry(left).or_default().push(right);
            links.entry(right).or_default().push(left);
        }
    };
    for (id, function) in module.functions.iter() {
        for (position, instruction) in function.body.iter() {
            let own = may_be_handle(instruction.ty).then_some(Typed::Value(id, position.into()));
            let operand = |index: usize| {
                let value = instruction
                    .operands
                    .get(index)
                    .copied()
                    .filter(|&it| may_be_handle(module.type_in(function, it)))?;
                Some(if value.constant().is_some() {
                    Typed::Operand(id, position, index)
                } else {
                    Typed::Value(id, value)
                })
            };
            let content = |pointer: Value| match function.body[pointer.instruction()?].opcode {
                Opcode::Alloca { content, .. } if may_be_handle(content) => {
                    Some(Typed::Content(id, pointer.instruction()?))
                }
                _ => None,
            };
            match instruction.operation() {
                Operation::Phi(_)
                | Operation::Select { .. }
                | Operation::Freeze(_)
                | Operation::Cast { cast: Cast::BitCast, .. } => {
                    for index in 0..instruction.operands.len() {
                        link(own, operand(index));
                    }
                }
                Operation::Load { pointer, .. } => link(own, content(pointer)),
                Operation::Store { pointer, .. } => link(operand(0), content(pointer)),
                Operation::Return(_) => link(operand(0), Some(Typed::Result(id))),
                Operation::Call(call) => {
                    let Some(callee) = module.direct_callee(call.callee) else { continue };
                    link(own, Some(Typed::Result(callee)));
                    let declaration = &module.functions[callee];
                    for (index, parameter) in (0..).zip(&declaration.parameters) {
                        // A builtin takes a sampler as a number too.
                        if !declaration.is_declaration() || is_pointer(module, parameter.ty) {
                            link(operand(index as usize + 1), Some(Typed::Value(callee, Value::Parameter(index))));
                        }
                    }
                }
                _ => {}
            }
        }
    }
    links
}

fn retype(module: &mut Module, typed: Typed, ty: TypeId) -> Result<()> {
    match typed {
        Typed::Value(function, Value::Parameter(index)) => {
            module.functions[function].parameters[index as usize].ty = ty
        }
        Typed::Value(function, Value::Instruction(id)) => module.functions[function].body[id].ty = ty,
        Typed::Value(..) => {}
        Typed::Result(function) => module.functions[function].result = ty,
        Typed::Content(function, id) => {
            if let Opcode::Alloca { content, .. } = &mut module.functions[function].body[id].opcode {
                *content = ty;
            }
        }
        Typed::Operand(function, id, index) => {
            let kind = match module.constant(module.functions[function].body[id].operands[index]) {
                Some(kind @ (ConstantKind::Null | ConstantKind::Undefined { .. })) => kind.clone(),
                _ => return Err(used_as_pointer(&module.types, ty).into()),
            };
            module.functions[function].body[id].operands[index] = module.constants.intern(ty, kind).into();
        }
    }
    Ok(())
}

/// A handle can be passed, chosen, loaded and stored, and no more.
fn check_uses(module: &Module, found: &FxHashMap<Typed, TypeId>) -> Result<()> {
    for (id, function) in module.functions.iter() {
        for (position, instruction) in function.body.iter() {
            let handle = |value: Value| found.get(&Typed::Value(id, value));
            let misused = match instruction.operation() {
                Operation::Phi(_)
                | Operation::Select { .. }
                | Operation::Freeze(_)
                | Operation::Cast { cast: Cast::BitCast, .. } => None,
                Operation::Return(_) | Operation::DebugRecord { .. } => None,
                Operation::Call(ir::Call { callee: pointer, .. })
                | Operation::Load { pointer, .. }
                | Operation::Store { pointer, .. } => handle(pointer),
                _ => instruction.operands.iter().copied().chain([position.into()]).find_map(handle),
            };
            if let Some(&ty) = misused {
                return Err(locate(used_as_pointer(&module.types, ty).into(), module, function, instruction.location));
            }
        }
    }
    Ok(())
}

/// Makes the signatures of functions and of calls follow their parameters and arguments, without a pointer's hints.
fn renew_signatures(module: &mut Module) {
    let mut cleaned = FxHashMap::default();
    let mut renew =
        |module: &mut Module, old: TypeId, attributes: AttributesId, result: TypeId, passed: Vec<TypeId>| {
            let (_, fixed, variadic) = module.types.signature(old).expect("it is a function's type");
            let signature =
                module.types.intern(TypeKind::Function { result, parameters: passed[..fixed.len()].into(), variadic });
            if signature == old {
                return (old, attributes);
            }
            let attributes = *cleaned.entry((signature, attributes)).or_insert_with(|| {
                let mut list = module.attributes[attributes].clone();
                for (set, &ty) in
                    [&mut list.result].into_iter().chain(&mut list.parameters).zip([result].iter().chain(&passed))
                {
                    if handle_of(module, ty).is_some() {
                        let suits = |attribute: &&ir::Attribute| {
                            attribute.kind().is_none_or(|kind| kind.holder() == Holder::Value)
                        };
                        *set = set.all().iter().filter(suits).cloned().collect::<AttributeSet>();
                    }
                }
                module.attributes.push(list)
            });
            (signature, attributes)
        };
    for id in module.functions.handles() {
        let function = &module.functions[id];
        let parameters = function.parameters.iter().map(|parameter| parameter.ty).collect();
        let renewed = renew(module, function.signature, function.attributes, function.result, parameters);
        (module.functions[id].signature, module.functions[id].attributes) = renewed;
        for position in module.functions[id].body.instructions.handles() {
            let (function, result) = (&module.functions[id], module.functions[id].body[position].ty);
            let Some(call) = function.body[position].as_call() else { continue };
            let arguments = call.arguments.iter().map(|&argument| module.type_in(function, argument)).collect();
            let renewed = renew(module, call.signature, call.attributes, result, arguments);
            if let Opcode::Call { signature, attributes, .. } = &mut module.functions[id].body[position].opcode {
                (*signature, *attributes) = renewed;
            }
        }
    }
}
