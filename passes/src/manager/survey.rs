//! One look at every instruction, which tells the passes where they have work, and lowering who calls and computes
//! what.

use bitflags::bitflags;
use spivot_llvm::analysis::CallGraph;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    AtomicOp, BlockId, Cast, ConstantId, ConstantKind, Flags, FloatOp, Function, FunctionId, Instruction, IntPredicate,
    Module, Opcode, Ordering, Value,
};
use spivot_llvm::parallel;

bitflags! {
    /// The floating-point operations that a driver could fuse. A strict one is one that it may not.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Arithmetic: u8 {
        const PRODUCT = 1;
        const STRICT_PRODUCT = 2 | Self::PRODUCT.bits();
        const SUM = 4;
        const STRICT_SUM = 8 | Self::SUM.bits();
    }
}

bitflags! {
    /// What a function has that some pass looks for.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Has: u16 {
        /// An operand, other than a callee, is made of a function's address.
        const FUNCTION_ADDRESS = 1;
        const INDIRECT_CALL = 1 << 1;
        /// A direct call has another signature than its callee.
        const MISMATCHED_CALL = 1 << 2;
        const FREEZE = 1 << 3;
        const ATOMIC = 1 << 4;
        const VA_ARG = 1 << 5;
        /// An `alloca` stands outside the first block.
        const LATE_ALLOCA = 1 << 6;
        /// An instruction casts a pointer to address space 0.
        const CAST_TO_DEFAULT_SPACE = 1 << 7;
        /// An `icmp` is `sle` or `sge`.
        const SIGNED_AT_MOST = 1 << 8;
    }
}

impl Arithmetic {
    fn of(instruction: &Instruction) -> Self {
        let may_fuse = instruction.flags.contains(Flags::ALLOW_CONTRACTION);
        match instruction.opcode {
            Opcode::Float(FloatOp::Mul) if may_fuse => Self::PRODUCT,
            Opcode::Float(FloatOp::Mul) => Self::STRICT_PRODUCT,
            Opcode::Float(FloatOp::Add | FloatOp::Sub) if may_fuse => Self::SUM,
            Opcode::Float(FloatOp::Add | FloatOp::Sub)
            | Opcode::ReadModifyWrite(_, AtomicOp::FAdd | AtomicOp::FSub) => Self::STRICT_SUM,
            _ => Self::empty(),
        }
    }

    pub fn forbids_contraction(self) -> bool {
        self.contains(Self::STRICT_PRODUCT | Self::SUM) || self.contains(Self::PRODUCT | Self::STRICT_SUM)
    }
}

pub struct Survey {
    pub calls: CallGraph,
    /// What each function computes itself. A call of unknown code counts as everything.
    pub arithmetic: Table<FunctionId, Arithmetic>,
    pub(crate) has: Table<FunctionId, Has>,
    /// Whether a constant is a function's address, or is made of one. Later constants are not listed.
    holds_function: Table<ConstantId, bool>,
}

/// The findings of one thread, for a run of neighbouring functions.
struct Part<'a> {
    module: &'a Module,
    holds_function: &'a Table<ConstantId, bool>,
    found: Vec<(Has, Arithmetic)>,
    calls: Vec<(FunctionId, FunctionId)>,
    /// Those of the present function.
    callees: Vec<FunctionId>,
}

impl Survey {
    /// Uses at most so many threads; 0 stands for all cores.
    pub fn of(module: &Module, threads: usize) -> Self {
        let mut holds_function = Table::with_capacity(module.constants.len());
        for (_, constant) in module.constants.iter() {
            let is_address = matches!(constant.kind, ConstantKind::Function(_));
            holds_function.push(is_address || constant.kind.parts().any(|part| holds_function[part]));
        }
        let functions: Vec<_> = module.functions.iter().collect();
        let size = |(_, function): &(FunctionId, &Function)| function.body.instructions.len();
        let threads = parallel::threads_for_a_glance(module.instruction_count(), threads);
        let parts = parallel::map_runs(&functions, size, threads, |run| {
            let (found, calls, callees) = (Vec::with_capacity(run.len()), Vec::new(), Vec::new());
            let mut part = Part { module, holds_function: &holds_function, found, calls, callees };
            for &(id, function) in run {
                part.visit(id, function);
            }
            (part.found, part.calls)
        });
        let found = parts.iter().flat_map(|part| &part.0);
        let calls: Vec<_> = parts.iter().flat_map(|part| part.1.iter().copied()).collect();
        Self {
            calls: CallGraph::new(module.functions.len(), &calls),
            arithmetic: found.clone().map(|row| row.1).collect(),
            has: found.map(|row| row.0).collect(),
            holds_function,
        }
    }

    pub(crate) fn holds_function(&self, constant: ConstantId) -> bool {
        self.holds_function.get(constant) == Some(&true)
    }

    /// Gives the functions that have this, in the module's order.
    pub(crate) fn with(&self, wanted: Has) -> Vec<FunctionId> {
        self.has.iter().filter(|(_, has)| has.intersects(wanted)).map(|(id, _)| id).collect()
    }

    /// Gives the functions that call a declaration of this kind, in the module's order.
    pub(crate) fn callers_of(&self, module: &Module, is_wanted: impl Fn(&Function) -> bool) -> Vec<FunctionId> {
        let mut callers = Vec::new();
        for (id, function) in module.functions.iter() {
            if function.is_declaration() && !self.calls.callers[id].is_empty() && is_wanted(function) {
                callers.extend(&self.calls.callers[id]);
            }
        }
        callers.sort_unstable();
        callers.dedup();
        callers
    }

    /// Marks the functions to which anything but a direct call refers.
    pub(crate) fn referenced_functions(&self, module: &Module) -> Table<FunctionId, bool> {
        let mut is_used = Table::filled(false, module.constants.len());
        for instruction in self.with(Has::FUNCTION_ADDRESS).into_iter().flat_map(|id| module.functions[id].body.all()) {
            let operands = instruction.as_call().map_or(&instruction.operands[..], |call| call.arguments);
            for constant in operands.iter().filter_map(|operand| operand.constant()) {
                is_used[constant] = true;
            }
        }
        let initializers = module.variables.items().iter().filter_map(|variable| variable.initializer);
        for constant in initializers.chain(module.aliases.iter().map(|alias| alias.target)) {
            is_used[constant] = true;
        }
        let mut referenced = Table::filled(false, module.functions.len());
        for (id, constant) in module.constants.iter().rev() {
            if !is_used[id] {
                continue;
            }
            if let ConstantKind::Function(function) = constant.kind {
                referenced[function] = true;
            }
            for part in constant.kind.parts() {
                is_used[part] = true;
            }
        }
        referenced
    }
}

impl Part<'_> {
    fn visit(&mut self, id: FunctionId, function: &Function) {
        let (module, body) = (self.module, &function.body);
        let (mut has, mut arithmetic, callees) = (Has::empty(), Arithmetic::empty(), &mut self.callees);
        for (position, instruction) in body.iter() {
            let mut operands = &instruction.operands[..];
            match instruction.opcode {
                Opcode::DebugRecord { .. } => continue,
                Opcode::Alloca { .. } => {
                    if position >= body.blocks[BlockId::ENTRY].end {
                        has |= Has::LATE_ALLOCA;
                    }
                    continue;
                }
                Opcode::Float(_) => {
                    arithmetic |= Arithmetic::of(instruction);
                    continue;
                }
                Opcode::Call { signature, .. } => match module.direct_callee(operands[0]) {
                    Some(callee) => {
                        callees.push(callee);
                        operands = &operands[1..];
                        if signature != module.functions[callee].signature {
                            has |= Has::MISMATCHED_CALL;
                        }
                    }
                    None => {
                        arithmetic = Arithmetic::all();
                        if !matches!(module.constant(operands[0]), Some(ConstantKind::Asm(_))) {
                            has |= Has::INDIRECT_CALL;
                        }
                    }
                },
                Opcode::Cast(Cast::AddrSpaceCast)
                    if module.types.space(module.types.scalar(instruction.ty)) == Some(0) =>
                {
                    has |= Has::CAST_TO_DEFAULT_SPACE;
                }
                Opcode::IntCompare(IntPredicate::Sle | IntPredicate::Sge) => has |= Has::SIGNED_AT_MOST,
                Opcode::Freeze => has |= Has::FREEZE,
                Opcode::VariadicArgument => has |= Has::VA_ARG,
                Opcode::Load(access) | Opcode::Store(access) if access.ordering == Ordering::NotAtomic => {}
                Opcode::Load(_) | Opcode::Store(_) | Opcode::CompareExchange { .. } | Opcode::ReadModifyWrite(..) => {
                    arithmetic |= Arithmetic::of(instruction);
                    has |= Has::ATOMIC;
                }
                _ => {}
            }
            if operands.iter().any(|&operand| matches!(operand, Value::Constant(it) if self.holds_function[it])) {
                has |= Has::FUNCTION_ADDRESS;
            }
        }
        callees.sort_unstable();
        callees.dedup();
        self.calls.extend(callees.drain(..).map(|callee| (id, callee)));
        self.found.push((has, arithmetic));
    }
}
