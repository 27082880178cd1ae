//! Gives atomics, fences and barriers scopes and orders that the environment has.
//!
//! A wider scope or a stronger order always keeps the meaning, and so do fences around a relaxed atomic. The widest
//! scope, which is LLVM's default, asks for no more devices than the host can share memory with. Local memory is seen
//! by one work-group only, so no wider scope matters for it. Anything else is refused.

use spivot_common::consumer::{Environment, Feature, OpenCl};
use spivot_common::registry::semantics::{ACQUIRE, ACQUIRE_RELEASE, ALL_MEMORY, ORDERS, RELEASE, SEQUENTIAL};
use spivot_common::spirv::{InstructionClass, MemorySemantics, Op, Scope, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::ir::Module;

use crate::code::{Code, Id, Ty};

/// Gives a refusal for each feature that is missing.
pub fn adapt_synchronization(module: &Module, code: &mut Code, environment: Environment) -> Vec<Error> {
    let mut missing: Vec<Error> = Vec::new();
    for index in 0..code.functions.len() {
        let (source, old) = (code.functions[index].source, std::mem::take(&mut code.functions[index].body));
        let mut adapter = Adapter { code, environment, body: Vec::with_capacity(old.len()) };
        for id in old {
            let place = adapter.code[id].place;
            adapter.code.place = place;
            let length = adapter.body.len();
            let Err(error) = adapter.instruction(id) else { continue };
            adapter.body.truncate(length);
            adapter.body.push(id);
            if missing.iter().all(|known| known.feature() != error.feature()) {
                missing.push(match source {
                    Some(source) => place.locate(error, module, &module.functions[source]),
                    None => error,
                });
            }
        }
        code.functions[index].body = adapter.body;
    }
    missing
}

struct Adapter<'c> {
    code: &'c mut Code,
    environment: Environment,
    body: Vec<Id>,
}

impl Adapter<'_> {
    fn instruction(&mut self, id: Id) -> Result<()> {
        match self.code[id].op {
            Op::ControlBarrier => self.barrier(id, 1, "a barrier"),
            Op::MemoryBarrier => self.barrier(id, 0, "a fence"),
            op if op.is_of(InstructionClass::Atomic) => self.atomic(id),
            _ => {
                self.body.push(id);
                Ok(())
            }
        }
    }

    fn is_opencl_1_2(&self) -> bool {
        self.environment.opencl == OpenCl::V1_2
    }

    /// Some drivers take only constants here, so a value that is computed becomes the strongest that it may be.
    fn operand(&self, id: Id, position: usize, strongest: u32) -> u32 {
        self.code.known_bits(self.code.id_operand(id, position)).map_or(strongest, |bits| bits as u32)
    }

    fn scope(&self, id: Id, position: usize) -> Scope {
        Scope(self.operand(id, position, Scope::CrossDevice.0))
    }

    fn semantics(&self, id: Id, position: usize) -> u32 {
        let images = if self.environment.has(Feature::ReadWriteImages) { MemorySemantics::ImageMemory.0 } else { 0 };
        self.operand(id, position, SEQUENTIAL | ALL_MEMORY | images)
    }

    fn set(&mut self, id: Id, position: usize, word: u32) {
        let constant = self.code.u32(word);
        self.code.operands_mut(id)[position] = constant.into();
    }

    fn memory_scope(&self, wanted: Scope, is_local: bool, what: &str) -> Result<Scope> {
        let has = |feature| self.environment.has(feature);
        Ok(match wanted {
            Scope::CrossDevice if has(Feature::AllDevicesScope) => wanted,
            Scope::CrossDevice | Scope::Device if has(Feature::DeviceScope) => Scope::Device,
            // OpenCL 1.2 knows no scopes. Its one fence commits accesses to memory, and is written with this scope.
            Scope::CrossDevice if self.is_opencl_1_2() => Scope::Workgroup,
            Scope::CrossDevice | Scope::Device if !is_local => {
                let (what, flag) = (format!("{what} across the device"), Feature::DeviceScope.name());
                let help = format!("pass --features +{flag} if the device has it, or give it the work-group's scope");
                return Err(self.environment.lacks(&what, Feature::DeviceScope).with_help(help));
            }
            Scope::Subgroup | Scope::Invocation if has(Feature::Subgroups) => Scope::Subgroup,
            _ => Scope::Workgroup,
        })
    }

    /// `scope` is the position of the memory scope, which the semantics follow.
    fn barrier(&mut self, id: Id, scope: usize, what: &str) -> Result<()> {
        let semantics = self.semantics(id, scope + 1);
        let is_local = semantics & (MemorySemantics::CrossWorkgroupMemory.0 | MemorySemantics::ImageMemory.0) == 0;
        let reach = self.memory_scope(self.scope(id, scope), is_local, what)?;
        let order = match semantics & ORDERS {
            _ if self.is_opencl_1_2() => SEQUENTIAL,
            order if order != SEQUENTIAL || self.environment.has(Feature::SequentialOrder) => order,
            // OpenCL defines a barrier as a release and an acquire.
            _ if self.code[id].op == Op::ControlBarrier => ACQUIRE_RELEASE,
            _ => return Err(self.environment.lacks("a sequentially consistent fence", Feature::SequentialOrder)),
        };
        self.set(id, scope, reach.0);
        self.set(id, scope + 1, semantics & !ORDERS | order);
        self.body.push(id);
        Ok(())
    }

    fn atomic(&mut self, id: Id) -> Result<()> {
        let positions = if matches!(self.code[id].op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak) {
            2..4
        } else {
            2..3
        };
        let storage = self.code.types.storage(self.code.ty(self.code.id_operand(id, 0)));
        let (wanted, is_local) = (self.scope(id, 1), storage == Some(StorageClass::Workgroup));
        // All atomics of OpenCL 1.2 work across the device.
        let scope =
            if self.is_opencl_1_2() { Scope::Device } else { self.memory_scope(wanted, is_local, "an atomic")? };
        self.set(id, 1, scope.0);

        // Only the work-group can see an atomic on local memory, and so synchronize with it.
        let wanted = if is_local && scope == Scope::Workgroup { scope } else { wanted };
        let semantics = positions.clone().fold(0, |all, position| all | self.semantics(id, position));
        let feature = if semantics & SEQUENTIAL != 0 { Feature::SequentialOrder } else { Feature::AcquireRelease };
        let needs_fences = semantics & ORDERS != 0 && !self.environment.has(feature);
        if needs_fences && feature == Feature::SequentialOrder && !self.is_opencl_1_2() {
            return Err(self.environment.lacks("a sequentially consistent atomic", feature));
        }
        for position in positions {
            self.set(id, position, if needs_fences { 0 } else { self.semantics(id, position) });
        }
        if needs_fences && semantics & ORDERS & !ACQUIRE != 0 {
            self.fence(wanted, semantics & !ORDERS | RELEASE)?;
        }
        self.body.push(id);
        if needs_fences && semantics & ORDERS & !RELEASE != 0 {
            self.fence(wanted, semantics & !ORDERS | ACQUIRE)?;
        }
        Ok(())
    }

    fn fence(&mut self, scope: Scope, semantics: u32) -> Result<()> {
        let operands = [scope.0, semantics | ALL_MEMORY].map(|word| self.code.u32(word).into());
        let fence = self.code.create(Op::MemoryBarrier, Ty::VOID, &operands);
        self.barrier(fence, 0, "the order of an atomic")
    }
}
