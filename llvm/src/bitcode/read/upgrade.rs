//! Gives the intrinsics and the debug information of other releases the form of the IR.

use crate::intrinsics::table::{ALIGNED_BY_OPERAND, RENAMED};
use crate::intrinsics::{is_named, suffix};
use crate::ir::{
    Attr, Attribute, AttributesId, Function, FunctionId, Instruction, Module, Opcode, TypeId, TypeKind, Value,
};
use crate::metadata::{Graph, Kind, Link};

#[derive(Clone, Copy)]
enum Change {
    /// The size that `llvm.lifetime.*` had goes.
    DropSize,
    /// The operand after this pointer becomes its attribute.
    MoveAlignment(usize),
    /// `llvm.vector.splice` becomes one of these two, by the sign of its offset.
    Splice { left: FunctionId, right: FunctionId },
}

/// See [`crate::Feature::LocalStatics`].
pub fn local_statics(graph: &mut Graph) {
    let unit =
        |graph: &Graph, function, local| (graph[local].kind == Kind::PlacedGlobal).then(|| graph[function][Link::Unit]);
    graph.move_items((Kind::Subprogram, Link::Elements), (Kind::Unit, Link::Globals), unit);
}

pub fn intrinsics(module: &mut Module) {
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
    let types: Vec<_> = function.parameters.iter().map(|parameter| parameter.ty).collect();
    let masked = ALIGNED_BY_OPERAND.iter().find(|row| is_named(&name, row.0)).map(|row| row.1);
    let (change, dropped) = match masked {
        Some(pointer) if types.len() == 4 && types[pointer + 1] == TypeId::I32 => {
            (Change::MoveAlignment(pointer), pointer + 1)
        }
        _ if name.starts_with("lifetime.") && types.len() == 2 => (Change::DropSize, 0),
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
    function.parameters.remove(dropped);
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
