//! Gives the intrinsics, the casts and the debug information of other releases the form of the IR.

use super::Detail;
use super::operations::steps_of_byte_cast;
use crate::Result;
use crate::handle::Span;
use crate::intrinsics::table::{ALIGNED_BY_OPERAND, GROWN, RENAMED};
use crate::intrinsics::{is_named, suffix};
use crate::ir::{
    Attr, Attribute, AttributesId, Cast, Flags, Function, FunctionId, InstId, Instruction, Linkage, Module, Opcode,
    Parameter, TypeId, TypeKind, Value,
};
use crate::layout::{DataLayout, SPIR_32, SPIR_64};
use crate::metadata::{Graph, Kind, Link};
use crate::verify::{Typing, Verified, verify};

#[derive(Clone, Copy)]
enum Change {
    /// The size that `llvm.lifetime.*` had goes.
    DropSize,
    /// The operand after this pointer becomes its attribute.
    MoveAlignment(usize),
    /// The alignment that `llvm.memcpy` and its kin had as their fourth operand goes.
    DropAlignment,
    /// Operands that later releases have added are zero.
    Pad,
    /// `llvm.vector.splice` becomes one of these two, by the sign of its offset.
    Splice { left: FunctionId, right: FunctionId },
}

/// Completes a module whose bodies are loaded, but for those of some functions, which become declarations.
pub fn finish(
    module: &mut Module,
    detail: Detail,
    unloaded: impl Iterator<Item = FunctionId>,
    has_bytes: bool,
) -> Result<()> {
    for id in unloaded {
        (module.functions[id].is_defined, module.functions[id].linkage) = (false, Linkage::External);
    }
    if detail.is_everything() {
        return keep_as_stated(module);
    }
    intrinsics(module);
    if has_bytes {
        for id in module.functions.handles() {
            split_byte_casts(module, id);
        }
    }
    if module.types.layout().text.is_empty() {
        let is_narrow = ["spir-", "spirv32"].iter().any(|start| format!("{}-", module.triple).starts_with(start));
        module.types.set_layout(DataLayout::parse(if is_narrow { SPIR_32 } else { SPIR_64 })?);
    }
    Ok(())
}

/// Old intrinsics stay as they are, since LLVM upgrades them when it loads the result.
fn keep_as_stated(module: &mut Module) -> Result<()> {
    for function in module.functions.items_mut() {
        function.is_on_demand = function.name.starts_with(b"llvm.dbg.");
        let is_lost =
            |operand: &Value| matches!(*operand, Value::Metadata(node) if module.metadata[node].kind == Kind::Other);
        if function.body.all().iter().flat_map(|instruction| &instruction.operands).any(is_lost) {
            return Err(Detail::Everything.lacks("a local value as metadata").in_function(&function.name));
        }
    }
    Ok(())
}

/// Verifies a module that is loaded with all its detail.
pub fn verify_as_stated(module: &Module) -> Result<Verified> {
    let mut upgraded = module.clone();
    intrinsics(&mut upgraded);
    for id in module.metadata.ids() {
        if let Some(record) = module.metadata.record(id) {
            upgraded.metadata[id] = record.node().0;
        }
    }
    for function in upgraded.functions.items_mut() {
        function.body.retain(|_, instruction| !instruction.flags.contains(Flags::LABELS));
    }
    local_statics(&mut upgraded.metadata);
    verify(&upgraded, Typing::Trusted, 0)
}

/// Makes two casts of each `bitcast` between pointers and a vector of bytes.
fn split_byte_casts(module: &mut Module, id: FunctionId) {
    let mut blocks = Vec::new();
    for span in module.functions[id].body.blocks.items().to_vec() {
        let mut order: Vec<InstId> = Vec::new();
        for position in Span::iter(span) {
            let (function, types) = (&module.functions[id], &module.types);
            let cast = function.body[position].clone();
            if cast.opcode == Opcode::Cast(Cast::BitCast)
                && let Some((bits, lanes, casts)) =
                    steps_of_byte_cast(types, module.type_in(function, cast.operands[0]), cast.ty)
            {
                let integer = module.types.intern(TypeKind::Int(bits));
                let ty = lanes.map_or(integer, |lanes| module.types.intern(TypeKind::Vector(integer, lanes)));
                let body = &mut module.functions[id].body;
                let first = body.instructions.push(Instruction { opcode: Opcode::Cast(casts[0]), ty, ..cast });
                (body[position].opcode, body[position].operands[0]) = (Opcode::Cast(casts[1]), first.into());
                order.push(first);
            }
            order.push(position);
        }
        blocks.push(order);
    }
    module.functions[id].body.rearrange(blocks);
}

/// See [`crate::Feature::LocalStatics`].
pub fn local_statics(graph: &mut Graph) {
    let unit =
        |graph: &Graph, function, local| (graph[local].kind == Kind::PlacedGlobal).then(|| graph[function][Link::Unit]);
    graph.move_items((Kind::Subprogram, Link::Elements), (Kind::Unit, Link::Globals), unit);
}

fn intrinsics(module: &mut Module) {
    let mut changes = Vec::new();
    for id in module.functions.handles() {
        let old = module.functions[id].signature;
        changes.push(upgrade_declaration(module, id).map(|change| (old, change)));
    }
    if changes.iter().all(Option::is_none) {
        return;
    }
    for id in module.functions.handles() {
        let mut body = std::mem::take(&mut module.functions[id].body);
        for call in body.all_mut() {
            if let Opcode::Call { signature, .. } = call.opcode
                && let Some(callee) = module.direct_callee(call.operands[0])
                && let Some((_, change)) = changes[callee.0 as usize].filter(|&(old, _)| old == signature)
            {
                upgrade_call(module, call, module.functions[callee].signature, change);
            }
        }
        module.functions[id].body = body;
    }
}

fn upgrade_declaration(module: &mut Module, id: FunctionId) -> Option<Change> {
    let function = &mut module.functions[id];
    let mut name =
        str::from_utf8(function.name.strip_prefix(b"llvm.").filter(|_| !function.is_defined)?).ok()?.to_owned();
    if let Some((old, new)) = RENAMED.iter().find(|row| is_named(&name, row.0)) {
        name = name.replacen(old, new, 1);
        function.name = format!("llvm.{name}").into_bytes().into();
    }
    // A call of a variadic function may have more operands than any change expects.
    module.types.signature(function.signature).filter(|it| !it.2)?;
    let types: Vec<_> = function.parameters.iter().map(|parameter| parameter.ty).collect();
    let masked = ALIGNED_BY_OPERAND.iter().find(|row| is_named(&name, row.0)).map(|row| row.1);
    let mut parameters = function.parameters.clone();
    let change = match masked {
        Some(pointer) if types.len() == 4 && types[pointer + 1] == TypeId::I32 => {
            parameters.remove(pointer + 1);
            Change::MoveAlignment(pointer)
        }
        _ if name.starts_with("lifetime.") && types.len() == 2 => {
            parameters.remove(0);
            Change::DropSize
        }
        _ if types.len() == 5 && ["memcpy", "memmove", "memset"].iter().any(|known| is_named(&name, known)) => {
            parameters.remove(3);
            Change::DropAlignment
        }
        _ if let Some(&(_, old, new)) =
            GROWN.iter().find(|row| is_named(&name, row.0) && (row.1..row.2).contains(&types.len())) =>
        {
            let ty = if old == 4 { types[1] } else { TypeId::BOOL };
            parameters.resize(new, Parameter { name: Default::default(), ty, pointee: None });
            Change::Pad
        }
        _ if is_named(&name, "vector.splice") && types.len() == 3 && types[2] == TypeId::I32 => {
            let (old, ty) = (function.clone(), suffix(&module.types, function.result));
            let [left, right] = ["left", "right"].map(|side| {
                module.functions.push(Function {
                    name: format!("llvm.vector.splice.{side}.{ty}").into_bytes().into(),
                    ..old.clone()
                })
            });
            return Some(Change::Splice { left, right });
        }
        _ => return None,
    };
    function.parameters = parameters;
    let parameters = function.parameters.iter().map(|parameter| parameter.ty).collect();
    function.signature =
        module.types.intern(TypeKind::Function { result: function.result, parameters, variadic: false });
    function.attributes = AttributesId::NONE;
    Some(change)
}

fn upgrade_call(module: &mut Module, call: &mut Instruction, new_signature: TypeId, change: Change) {
    let Opcode::Call { signature, attributes, .. } = &mut call.opcode else { return };
    (*signature, *attributes) = (new_signature, AttributesId::NONE);
    match change {
        Change::DropSize => _ = call.operands.remove(1),
        Change::DropAlignment => _ = call.operands.remove(4),
        Change::Pad => {
            let (_, parameters, _) = module.types.signature(new_signature).expect("it is a function's type");
            for &ty in &parameters[(call.operands.len() - 1).min(parameters.len())..] {
                call.operands.push(module.constants.null(&module.types, ty).into());
            }
        }
        Change::MoveAlignment(pointer) => {
            let alignment = module.integer(call.operands.remove(pointer + 2)).filter(|&bytes| bytes != 0);
            let mut list = crate::ir::Attributes::default();
            *list.parameter_mut(pointer) =
                alignment.map(|bytes| Attribute::Number(Attr::Align, bytes)).into_iter().collect();
            *attributes = module.attributes.push(list);
        }
        Change::Splice { left, right } => {
            let Some(offset) = module.signed_integer(call.operands[3]) else { return };
            call.operands[0] = Value::Constant(module.function_address(if offset < 0 { right } else { left }));
            call.operands[3] =
                Value::Constant(module.constants.number(&module.types, TypeId::I32, &[offset.unsigned_abs()]));
        }
    }
}
