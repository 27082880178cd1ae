//! Decides what pointers into address space 0 are in SPIR-V.
//!
//! They are private ones, unless the module also uses them for other memory: for a variable outside functions, which
//! SPIR-V cannot have in private memory, or as the flat pointers of a front end that knows no address spaces.
//!
//! ```text
//! @table = constant [2 x i32] ...
//! %x = load i32, ptr @table              ; Private: the table goes to constant memory.
//! call void @use(ptr @table)             ; Generic: `use` may also get the address of an alloca.
//! ```

use spivot_common::conventions::space::{GENERIC, INPUT, PRIVATE};
use spivot_common::conventions::vendors::asks_for_registers;
use spivot_common::registry::builtin_of;
use spivot_llvm::analysis::{Dominators, Effect};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Attr, Body, Cast, ConstantId, ConstantKind, Function, Instruction, Linkage, Module, Operation, TypeId, Value,
};

use crate::manager::{Has, Survey};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DefaultSpace {
    /// A read-only variable of the space lives in constant memory, and any other in global memory.
    Private,
    /// A read-only variable is cast to a generic pointer, and so all live in global memory.
    PrivateWithGlobalTables,
    /// Pointers are generic, except where they pass to or from the host or an import.
    Generic,
}

/// Where a pointer of the default space leads, if it is known not to be private memory.
#[derive(Clone, Copy, PartialEq)]
enum Elsewhere {
    Table,
    Variable,
}

struct Search<'m> {
    module: &'m Module,
    constants: Table<ConstantId, Option<Elsewhere>>,
    /// What the use of each constant demands.
    demands: Table<ConstantId, DefaultSpace>,
}

impl DefaultSpace {
    pub fn of(module: &Module, survey: &Survey) -> Self {
        let search = Search::new(module);
        let has_constants =
            search.constants.items().iter().any(Option::is_some) || search.demands.items().contains(&Self::Generic);
        let mut found = Self::Private;
        for (id, function) in module.functions.iter().filter(|(_, function)| function.is_defined) {
            if has_constants || survey.has[id].contains(Has::CAST_TO_DEFAULT_SPACE) {
                found = found.max(search.function(function));
            }
        }
        for variable in
            module.variables.items().iter().filter(|it| it.linkage != Linkage::Appending && !it.is_compiler_data())
        {
            if let Some(content) = variable.initializer {
                found = found.max(if search.constants[content].is_some() {
                    Self::Generic
                } else {
                    search.demands[content]
                });
            }
        }
        found
    }
}

impl<'m> Search<'m> {
    fn new(module: &'m Module) -> Self {
        let mut search = Self { module, constants: Table::default(), demands: Table::default() };
        let no_body = Body::default();
        for (_, constant) in module.constants.iter() {
            let inherited =
                constant.kind.parts().map(|part| search.demands[part]).max().unwrap_or(DefaultSpace::Private);
            let (own, demand) = match &constant.kind {
                &ConstantKind::Variable(id) => {
                    let variable = &module.variables[id];
                    let is_in_registers = asks_for_registers(module, variable);
                    let is_moved = variable.space == PRIVATE
                        && variable.linkage != Linkage::Appending
                        && (variable.is_constant || !is_in_registers)
                        && builtin_of(module, id).is_none();
                    let kind = if variable.is_constant { Elsewhere::Table } else { Elsewhere::Variable };
                    (is_moved.then_some(kind), inherited)
                }
                ConstantKind::Expression(expression) => {
                    let space_of = |value: Value| {
                        search.base_space(&no_body, value, |it| Some(module.constants[it.constant()?].ty))
                    };
                    search.step(expression, |value| search.constants[value.constant()?], space_of)
                }
                kind if kind.parts().any(|part| search.constants[part].is_some()) => (None, DefaultSpace::Generic),
                _ => (None, inherited),
            };
            search.constants.push(own);
            search.demands.push(demand.max(inherited));
        }
        search
    }

    /// Gives the address space of what a pointer is derived from, or `None` for a builtin variable and for null.
    fn base_space(&self, body: &Body, pointer: Value, type_of: impl Fn(Value) -> Option<TypeId>) -> Option<u32> {
        let (module, base) = (self.module, self.module.base_of(body, pointer).0);
        match module.constant(base) {
            Some(&ConstantKind::Variable(id)) if builtin_of(module, id).is_some() => None,
            Some(ConstantKind::Null | ConstantKind::Undefined { .. } | ConstantKind::Function(_)) => None,
            _ => module.types.space(module.types.scalar(type_of(base)?)),
        }
    }

    fn function(&self, function: &Function) -> DefaultSpace {
        let (body, mut found) = (&function.body, DefaultSpace::Private);
        let (dominators, mut values) = (Dominators::of(body), Table::filled(None, body.instructions.len()));
        for &block in dominators.order.iter().filter(|&&block| dominators.is_reachable(block)) {
            for (id, instruction) in body.iter_block(block).filter(|(_, it)| !it.opcode.is_debug_record()) {
                let place = |value: Value| match value {
                    Value::Instruction(id) => values[id],
                    _ => self.constants[value.constant()?],
                };
                let space_of = |value| self.base_space(body, value, |it| Some(self.module.type_in(function, it)));
                let (own, demand) = self.step(instruction, place, space_of);
                let constants = instruction.operands.iter().filter_map(|operand| operand.constant());
                found = constants.map(|constant| self.demands[constant]).fold(found.max(demand), Ord::max);
                values[id] = own;
            }
        }
        // A phi may use a later instruction.
        let mut incoming = body.blocks.handles().flat_map(|block| body.phis(block)).flat_map(|(_, phi)| &phi.operands);
        if incoming.any(|value| value.instruction().is_some_and(|id| values[id].is_some())) {
            DefaultSpace::Generic
        } else {
            found
        }
    }

    /// Gives where the result leads, and what the instruction demands. An access takes a pointer into any memory.
    fn step(
        &self,
        instruction: &Instruction,
        place: impl Fn(Value) -> Option<Elsewhere>,
        space_of: impl Fn(Value) -> Option<u32>,
    ) -> (Option<Elsewhere>, DefaultSpace) {
        let (module, space) = (self.module, self.module.types.space(self.module.types.scalar(instruction.ty)));
        let is_passed = |value: Value| place(value).is_some();
        let needs_generic = match instruction.operation() {
            Operation::ElementPointer { base, .. } if module.types.lanes(instruction.ty).is_none() => {
                return (place(base), DefaultSpace::Private);
            }
            Operation::Cast { cast: Cast::AddrSpaceCast, value } if space == Some(GENERIC) => {
                let is_table = place(value) == Some(Elsewhere::Table);
                return (None, if is_table { DefaultSpace::PrivateWithGlobalTables } else { DefaultSpace::Private });
            }
            Operation::Cast { cast: Cast::AddrSpaceCast, value } => {
                space == Some(PRIVATE)
                    && space_of(value).is_some_and(|from| from != PRIVATE && from != GENERIC && from < INPUT)
            }
            Operation::Load { .. } => false,
            Operation::Store { value, .. } | Operation::ReadModifyWrite { value, .. } => is_passed(value),
            Operation::CompareExchange { expected, desired, .. } => is_passed(expected) || is_passed(desired),
            Operation::Call(call) if call.arguments.iter().copied().any(is_passed) => {
                let callee = module.direct_callee(call.callee).map(|callee| &module.functions[callee]);
                let only_accesses = matches!(
                    callee.and_then(|callee| Effect::of(&module.types, callee)),
                    Some(Effect::Copies | Effect::Fills | Effect::Lifetime | Effect::Hint)
                );
                let is_copied = |index| {
                    callee.is_some_and(|it| {
                        it.is_defined && module.attributes[it.attributes].parameter(index).has(Attr::ByVal)
                    })
                };
                !only_accesses
                    && call.arguments.iter().enumerate().any(|(index, &it)| is_passed(it) && !is_copied(index))
            }
            _ => instruction.operands.iter().copied().any(is_passed),
        };
        (None, if needs_generic { DefaultSpace::Generic } else { DefaultSpace::Private })
    }
}
