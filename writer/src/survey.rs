//! One look at every instruction, which tells the passes where they have work, and lowering who calls and computes what.

use bitflags::bitflags;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    AtomicOp, ConstantId, ConstantKind, Flags, FloatOp, Function, FunctionId, Instruction, Module, Opcode, Ordering,
    Value,
};
use spivot_llvm::parallel;

bitflags! {
    /// The floating-point operations that a driver could fuse. A strict one is one that it may not.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Arithmetic: u8 {
        const PRODUCT = 1;
        const STRICT_PRODUCT = 2 | Self::PRODUCT.bits();
        const SUM = 4;
        const STRICT_SUM = 8 | Self::SUM.bits();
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
}

/// Each list names a function once, and in the module's order.
#[derive(Clone)]
pub struct Survey {
    pub callers: Table<FunctionId, Vec<FunctionId>>,
    /// What each function computes itself. A call of unknown code counts as everything.
    pub arithmetic: Table<FunctionId, Arithmetic>,
    /// Whether a constant is a function's address, or is made of one.
    pub holds_address: Table<ConstantId, bool>,
    /// Those with such a constant as an operand that is no callee.
    pub taking_addresses: Vec<FunctionId>,
    pub calling_indirectly: Vec<FunctionId>,
    pub freezing: Vec<FunctionId>,
    pub with_atomics: Vec<FunctionId>,
    pub with_va_arg: Vec<FunctionId>,
}

#[inline]
fn note(list: &mut Vec<FunctionId>, function: FunctionId) {
    if list.last() != Some(&function) {
        list.push(function);
    }
}

impl Survey {
    pub fn of(module: &Module) -> Self {
        Self::on_threads(module, 1)
    }

    /// With at most so many threads; 0 stands for all cores.
    pub fn on_threads(module: &Module, threads: usize) -> Self {
        let mut holds_address = Table::default();
        for (_, constant) in module.constants.iter() {
            let is_address = matches!(constant.kind, ConstantKind::Function(_));
            holds_address.push(is_address || constant.kind.parts().any(|part| holds_address[part]));
        }
        let empty = Self {
            callers: Table::filled(Vec::new(), module.functions.len()),
            arithmetic: Table::filled(Arithmetic::empty(), module.functions.len()),
            holds_address,
            taking_addresses: Vec::new(),
            calling_indirectly: Vec::new(),
            freezing: Vec::new(),
            with_atomics: Vec::new(),
            with_va_arg: Vec::new(),
        };
        let functions: Vec<_> = module.functions.iter().collect();
        let size = |(_, function): &(FunctionId, &Function)| function.body.instructions.len();
        let parts = parallel::map_runs(&functions, size, threads, |run| {
            let mut part = empty.clone();
            run.iter().for_each(|&(id, function)| part.visit(module, id, function));
            part
        });
        parts.into_iter().reduce(Self::followed_by).unwrap_or(empty)
    }

    /// Joins the surveys of two runs of functions.
    fn followed_by(mut self, later: Self) -> Self {
        for id in later.callers.handles() {
            self.callers[id].extend(&later.callers[id]);
            self.arithmetic[id] |= later.arithmetic[id];
        }
        self.taking_addresses.extend(later.taking_addresses);
        self.calling_indirectly.extend(later.calling_indirectly);
        self.freezing.extend(later.freezing);
        self.with_atomics.extend(later.with_atomics);
        self.with_va_arg.extend(later.with_va_arg);
        self
    }

    fn visit(&mut self, module: &Module, id: FunctionId, function: &Function) {
        for instruction in &function.body.instructions {
            let mut operands = &instruction.operands[..];
            match instruction.opcode {
                Opcode::Alloca { .. } | Opcode::DebugRecord { .. } => continue,
                Opcode::Float(_) => {
                    self.arithmetic[id] |= Arithmetic::of(instruction);
                    continue;
                }
                Opcode::Call { .. } => match module.direct_callee(operands[0]) {
                    Some(callee) => {
                        note(&mut self.callers[callee], id);
                        operands = &operands[1..];
                    }
                    None => {
                        self.arithmetic[id] = Arithmetic::all();
                        if !matches!(module.constant(operands[0]), Some(ConstantKind::Asm(_))) {
                            note(&mut self.calling_indirectly, id);
                        }
                    }
                },
                Opcode::Freeze => note(&mut self.freezing, id),
                Opcode::VariadicArgument => note(&mut self.with_va_arg, id),
                Opcode::Load(access) | Opcode::Store(access) if access.ordering == Ordering::NotAtomic => {}
                Opcode::Load(_) | Opcode::Store(_) | Opcode::CompareExchange { .. } | Opcode::ReadModifyWrite(..) => {
                    self.arithmetic[id] |= Arithmetic::of(instruction);
                    note(&mut self.with_atomics, id);
                }
                _ => {}
            }
            if operands.iter().any(|&operand| matches!(operand, Value::Constant(it) if self.holds_address[it])) {
                note(&mut self.taking_addresses, id);
            }
        }
    }

    /// The functions that call a declaration of this kind.
    pub fn callers_of(&self, module: &Module, is_wanted: impl Fn(&Function) -> bool) -> Vec<FunctionId> {
        let wanted = module.functions.iter().filter(|(_, function)| function.is_declaration() && is_wanted(function));
        let mut callers: Vec<_> = wanted.flat_map(|(id, _)| self.callers[id].iter().copied()).collect();
        callers.sort_unstable();
        callers.dedup();
        callers
    }
}
