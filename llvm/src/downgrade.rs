//! Turns a module into the form that one release of LLVM has for it. Only encoding or printing may follow.

use crate::handle_types::pointer_space;
use crate::intrinsics::Intrinsic;
use crate::intrinsics::table::ALIGNED_BY_OPERAND;
use crate::ir::{
    AtomicOp, Attr, Attribute, AttributeSet, AttributesId, COMPILE_UNITS, Cast, ConstantKind, Flags, Function,
    FunctionId, Instruction, MemoryEffects, Module, OLD_MEMORY_ATTRIBUTES, Opcode, TypeId, TypeKind, Value, display,
};
use crate::layout::DataLayout;
use crate::metadata::dwarf::{op, steps};
use crate::metadata::{Graph, Kind, Link, Node, Shortcuts};
use crate::{Error, Feature, Release, Result};

/// The functions whose calls stand for `#dbg_value` and `#dbg_declare`.
pub const DEBUG_FUNCTIONS: [&str; 2] = ["llvm.dbg.value", "llvm.dbg.declare"];

/// The first release that has each operation of `atomicrmw`, if that is later than 15.
const LATER_ATOMICS: [(AtomicOp, u32); 8] = [
    (AtomicOp::IncrementWrap, 16),
    (AtomicOp::DecrementWrap, 16),
    (AtomicOp::SubConditional, 20),
    (AtomicOp::SubSaturating, 20),
    (AtomicOp::FMaximum, 21),
    (AtomicOp::FMinimum, 21),
    (AtomicOp::FMaximumNumber, 23),
    (AtomicOp::FMinimumNumber, 23),
];

/// How the calls of an intrinsic differ in an older release.
#[derive(Clone, Copy)]
enum Change {
    /// `llvm.lifetime.*` takes the size first.
    AddSize,
    /// The alignment follows this pointer.
    AddAlignment(usize),
    /// The strings of an annotation are pointers into address space 0.
    PlainStrings,
}

/// With `handles_as_pointers`, images and their kin are pointers even where the release has types for them.
pub fn downgrade(module: &mut Module, release: Release, handles_as_pointers: bool) -> Result<()> {
    let changes = module.functions.handles().map(|id| downgrade_declaration(module, id, release));
    let changes: Vec<_> = changes.collect::<Result<_>>()?;
    let has_debug_info = module.named(COMPILE_UNITS).is_some();
    if release != Release::CURRENT || has_debug_info {
        for id in module.functions.handles() {
            let mut body = std::mem::take(&mut module.functions[id].body);
            let outcome =
                body.all_mut().iter_mut().try_for_each(|it| downgrade_instruction(module, it, &changes, release));
            outcome.map_err(|error| error.in_function(&module.functions[id].name))?;
            module.functions[id].body = body;
        }
    }
    if has_debug_info {
        downgrade_debug_info(module, release);
    }
    if release < Release::CURRENT {
        for list in module.attributes.items_mut() {
            let sets = [&mut list.own, &mut list.result].into_iter().chain(&mut list.parameters);
            for set in sets {
                *set = downgrade_attributes(set, release);
            }
        }
    }
    if !release.has(Feature::GlobalSpaceInLayout) && module.triple.starts_with("spir") {
        let layout = DataLayout::parse(module.types.layout().text.trim_end_matches("-G1"))?;
        module.types.set_layout(layout);
    }
    if release.has(Feature::TargetTypes) && !handles_as_pointers {
        Ok(())
    } else {
        replace_target_types(module, release)
    }
}

fn lacks(release: Release, what: &str) -> Error {
    Error::unsupported(format!("{release} has no {what}")).with_help("read the module for a newer release of LLVM")
}

fn downgrade_declaration(module: &mut Module, id: FunctionId, release: Release) -> Result<Option<Change>> {
    let function = &mut module.functions[id];
    let Some(intrinsic) = Intrinsic::named(&function.name) else { return Ok(None) };
    if intrinsic.since > release {
        return Err(lacks(release, &format!("intrinsic `{}`", display(&function.name))));
    }
    let mut parameters: Vec<_> = function.parameters.iter().map(|parameter| parameter.ty).collect();
    let masked = ALIGNED_BY_OPERAND.iter().find(|row| row.0 == intrinsic.name).map(|row| row.1);
    let change = match (intrinsic.name, masked) {
        (_, Some(pointer)) if !release.has(Feature::MaskedAlignmentAttribute) => {
            parameters.insert(pointer + 1, TypeId::I32);
            Change::AddAlignment(pointer)
        }
        ("lifetime.start" | "lifetime.end", _) if !release.has(Feature::LifetimeWithoutSize) => {
            parameters.insert(0, TypeId::I64);
            Change::AddSize
        }
        ("annotation" | "ptr.annotation" | "var.annotation", _) if !release.has(Feature::OverloadedAnnotations) => {
            let (strings, plain) = (parameters[1], module.types.intern(TypeKind::Pointer(0)));
            for ty in parameters[1..].iter_mut().filter(|ty| **ty == strings) {
                *ty = plain;
            }
            let parts = if intrinsic.name == "ptr.annotation" { 4 } else { 3 };
            function.name =
                function.name.split(|&byte| byte == b'.').take(parts).collect::<Vec<_>>().join(&b'.').into();
            Change::PlainStrings
        }
        (name @ ("stacksave" | "stackrestore"), _) if !release.has(Feature::OverloadedStackIntrinsics) => {
            function.name = format!("llvm.{name}").into_bytes().into();
            return Ok(None);
        }
        _ => return Ok(None),
    };
    let kind = TypeKind::Function { result: function.result, parameters: parameters.into(), variadic: false };
    let signature = module.types.intern(kind);
    let changed = Function::new(&module.types, &function.name, signature);
    if let Some(changed) = changed {
        *function = Function { is_on_demand: function.is_on_demand, ..changed };
    }
    Ok(Some(change))
}

fn downgrade_instruction(
    module: &mut Module,
    instruction: &mut Instruction,
    changes: &[Option<Change>],
    release: Release,
) -> Result<()> {
    match instruction.opcode {
        Opcode::Call { attributes, convention, .. } => {
            let callee = module.direct_callee(instruction.operands[0]);
            let Some((callee, change)) = callee.and_then(|it| Some((it, changes[it.0 as usize]?))) else {
                return Ok(());
            };
            let signature = module.functions[callee].signature;
            instruction.opcode = Opcode::Call { signature, attributes: AttributesId::NONE, convention };
            change_arguments(module, instruction, change, attributes);
        }
        Opcode::ReadModifyWrite(_, op) if LATER_ATOMICS.iter().any(|row| row.0 == op && row.1 > release.0) => {
            return Err(lacks(release, &format!("`atomicrmw {}`", op.keyword())));
        }
        Opcode::DebugRecord { expression, ref variable } => {
            let words = module.metadata.expression(expression);
            if !release.has(Feature::DebugComparisons) && steps(words).any(|step| (op::EQ..=op::NE).contains(&step[0]))
            {
                let fragment = steps(words).find(|step| step[0] == op::FRAGMENT).unwrap_or_default().to_vec();
                let expression = module.metadata.add_expression(&fragment);
                instruction.opcode = Opcode::DebugRecord { variable: *variable, expression };
                instruction.operands.clear();
            }
            if instruction.operands.is_empty() {
                instruction.operands.push(Value::Constant(module.constants.poison(TypeId::I32)));
                instruction.flags.remove(Flags::DECLARES);
            }
        }
        _ => {}
    }
    Ok(())
}

fn change_arguments(module: &mut Module, call: &mut Instruction, change: Change, attributes: AttributesId) {
    let (types, constants) = (&mut module.types, &mut module.constants);
    match change {
        // -1 stands for the whole variable.
        Change::AddSize => call.operands.insert(1, Value::Constant(constants.number(types, TypeId::I64, &[u64::MAX]))),
        Change::AddAlignment(pointer) => {
            let alignment = module.attributes[attributes].parameter(pointer).number(Attr::Align).unwrap_or(1);
            call.operands.insert(pointer + 2, Value::Constant(constants.number(types, TypeId::I32, &[alignment])));
        }
        Change::PlainStrings => {
            let plain = types.intern(TypeKind::Pointer(0));
            for operand in &mut call.operands[2..] {
                let is_elsewhere = |&string: &_| types.space(constants[string].ty).is_some_and(|space| space != 0);
                let Some(string) = operand.constant().filter(is_elsewhere) else { continue };
                let cast = Instruction::new(Opcode::Cast(Cast::AddrSpaceCast), plain, &[*operand]);
                let kind = if constants.is_zero(string) {
                    ConstantKind::Null
                } else {
                    ConstantKind::Expression(Box::new(cast))
                };
                *operand = Value::Constant(constants.intern(plain, kind));
            }
        }
    }
}

fn downgrade_attributes(set: &AttributeSet, release: Release) -> AttributeSet {
    let mut kept = Vec::new();
    for attribute in set.all() {
        match *attribute {
            Attribute::Number(Attr::Memory, _) if Attr::Memory.since() > release => {
                kept.extend(old_memory_attributes(set.memory()))
            }
            Attribute::Number(Attr::Memory, _) if !release.has(Feature::ErrnoMemory) => {
                kept.push(Attribute::memory(set.memory().without_errno()));
            }
            Attribute::Number(Attr::Captures, 0) if Attr::Captures.since() > release => {
                kept.push(Attribute::Flag(Attr::NoCapture))
            }
            _ if attribute.kind().is_some_and(|kind| kind.since() > release) => {}
            _ => kept.push(attribute.clone()),
        }
    }
    kept.into_iter().collect()
}

/// The narrowest kind of access and the narrowest place that hold all the effects.
fn old_memory_attributes(effects: MemoryEffects) -> impl Iterator<Item = Attribute> {
    let narrowest = |rows: &[(Attr, MemoryEffects)]| rows.iter().find(|row| effects.is_within(row.1)).map(|row| row.0);
    let (accesses, places) = OLD_MEMORY_ATTRIBUTES.split_at(3);
    narrowest(accesses)
        .into_iter()
        .chain(narrowest(places).filter(|_| effects != MemoryEffects::NONE))
        .map(Attribute::Flag)
}

fn downgrade_debug_info(module: &mut Module, release: Release) {
    if !release.has(Feature::DebugRecords) {
        let kind =
            TypeKind::Function { result: TypeId::VOID, parameters: [TypeId::METADATA; 3].into(), variadic: false };
        let signature = module.types.intern(kind);
        module
            .functions
            .items_mut()
            .iter_mut()
            .filter(|it| it.name.starts_with(b"llvm.dbg."))
            .for_each(|it| it.is_on_demand = true);
        for name in DEBUG_FUNCTIONS {
            Function::new(&module.types, name.as_bytes(), signature)
                .into_iter()
                .for_each(|it| _ = module.functions.push(it));
        }
    }
    let graph = &mut module.metadata;
    if !release.has(Feature::LocalImports) {
        let unit =
            |graph: &Graph, function, local| (graph[local].kind == Kind::Import).then(|| graph[function][Link::Unit]);
        graph.move_items((Kind::Subprogram, Link::Elements), (Kind::Unit, Link::Imports), unit);
    }
    if release.has(Feature::LocalStatics) {
        let mut functions = Shortcuts::new(Node::around_block);
        let function =
            |graph: &Graph, _, placed| Some(functions.end(graph, graph[graph[placed][Link::Target]][Link::Scope]));
        graph.move_items((Kind::Unit, Link::Globals), (Kind::Subprogram, Link::Elements), function);
    }
}

fn replace_target_types(module: &mut Module, release: Release) -> Result<()> {
    for ty in module.types.all().handles() {
        if let TypeKind::Target(target) = module.types.kind(ty) {
            let space =
                pointer_space(target).ok_or_else(|| lacks(release, &format!("type `{}`", module.types.spell(ty))))?;
            module.types.replace_by_pointer(ty, space);
        }
    }
    Ok(())
}
