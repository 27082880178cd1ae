//! What a finished module demands of an OpenCL environment, and where.
//!
//! The rules are those of the OpenCL SPIR-V Environment specification. A demand that a type or a variable makes is
//! placed at the first instruction which uses it.

use rustc_hash::FxHashMap;

use super::{Demand, Extension, Feature, Requirement};
use crate::registry::semantics::{ORDERS, SEQUENTIAL};
use crate::spirv::binary::{Binary, Id, Instruction};
use crate::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, FunctionParameterAttribute,
    ImageOperands, InstructionClass, MemoryModel, Op, Scope, StorageClass,
};
use crate::{Error, Result};

/// The first demand of each kind, in the module's order. What is malformed demands nothing.
pub fn demands(module: &Binary) -> Vec<Demand> {
    let mut scan = Scan::default();
    for inst in module.instructions() {
        scan.word = inst.offset as usize;
        _ = scan.visit(inst);
    }
    scan.word = 0;
    scan.check_recursion();
    for inst in std::mem::take(&mut scan.declarations) {
        _ = scan.declare(inst);
    }
    scan.found.sort_by_key(|found| found.demand.place.location().function.is_none());
    scan.found.into_iter().map(|found| found.demand).collect()
}

struct Found {
    demand: Demand,
    /// A declaration has made it, and no function has used that yet.
    awaits_use: bool,
}

#[derive(Default)]
struct Scan<'a> {
    found: Vec<Found>,
    /// Each module-level id has a bit for each entry of `found` that its users share.
    carried: FxHashMap<Id, u128>,
    /// Capabilities and extensions, which are judged last, since an instruction is a better place to name.
    declarations: Vec<Instruction<'a>>,
    globals: FxHashMap<Id, Instruction<'a>>,
    /// The type of each value that is an image.
    images: FxHashMap<Id, Id>,
    /// The texts that `OpName`, `OpString` and entry points give to ids.
    names: FxHashMap<Id, &'a [u8]>,
    kernels: Vec<Id>,
    by_value: Vec<Id>,
    calls: FxHashMap<Id, Vec<Id>>,
    function: Id,
    word: usize,
    line: Option<[u32; 3]>,
}

impl<'a> Scan<'a> {
    fn visit(&mut self, inst: Instruction<'a>) -> Result<()> {
        match inst.op {
            Op::Capability | Op::Extension | Op::ExtInstImport => self.declarations.push(inst),
            Op::MemoryModel => self.models(inst.exactly()?),
            Op::EntryPoint => {
                if inst.operand(0)? != ExecutionModel::Kernel.0 {
                    self.demand(Requirement::Forbidden("has only kernels"), |_| "a shader".to_owned());
                }
                self.kernels.push(inst.operand(1)?);
                self.names.insert(inst.operand(1)?, inst.string(2)?.0);
            }
            Op::Name => _ = self.names.entry(inst.operand(0)?).or_insert(inst.string(1)?.0),
            Op::String => _ = self.names.insert(inst.id, inst.string(0)?.0),
            Op::Line => self.line = Some(inst.exactly()?),
            Op::NoLine | Op::Label => self.line = None,
            Op::ExecutionMode => self.mode(inst.split()?.0),
            Op::Decorate => self.decoration(inst.split()?.0),
            Op::FunctionEnd => (self.function, self.line) = (0, None),
            Op::Function => {
                self.function = inst.id;
                self.place_carried(inst.ty);
            }
            _ if self.function == 0 => self.global(inst)?,
            _ => self.instruction(inst)?,
        }
        Ok(())
    }

    fn name(&self, id: Id) -> String {
        self.names.get(&id).map_or_else(|| format!("%{id}"), |name| String::from_utf8_lossy(name).into_owned())
    }

    fn located(&self, what: &str) -> Error {
        let mut error = Error::unsupported(what);
        if let Some([file, line, column]) = self.line.filter(|&[_, line, _]| line != 0) {
            error = error.in_file(self.name(file)).at_line(line, column);
        }
        if self.function == 0 { error } else { error.in_function(self.name(self.function)) }
    }

    /// Gives the position of the first demand of this kind.
    fn demand(&mut self, requirement: impl Into<Requirement>, what: impl FnOnce(&Self) -> String) -> usize {
        let requirement = requirement.into();
        self.found.iter().position(|found| found.demand.requirement == requirement).unwrap_or_else(|| {
            let place = self.located(&what(self));
            self.found
                .push(Found { demand: Demand { requirement, place, word: self.word }, awaits_use: self.function == 0 });
            self.found.len() - 1
        })
    }

    /// A demand of a declaration, which all that is made of it shares.
    fn carry(&mut self, id: Id, feature: Feature, what: impl FnOnce(&Self) -> String) {
        let known = self.found.len();
        let index = self.demand(feature, what);
        // Only the first variable is named in the demand, so only its use is the place.
        if index == known || feature != Feature::GlobalVariables {
            *self.carried.entry(id).or_default() |= 1u128.checked_shl(index as u32).unwrap_or(0);
        }
    }

    fn place_carried(&mut self, id: Id) {
        let carried = self.carried.get(&id).copied().unwrap_or(0);
        for index in (0..u128::BITS - carried.leading_zeros()).filter(|index| carried >> index & 1 != 0) {
            let index = index as usize;
            if std::mem::take(&mut self.found[index].awaits_use) {
                self.found[index].demand.place = self.located(self.found[index].demand.place.message());
                self.found[index].demand.word = self.word;
            }
        }
    }

    fn declare(&mut self, inst: Instruction) -> Result<()> {
        if inst.op == Op::Capability {
            let capability = Capability(inst.operand(0)?);
            self.demand(Requirement::Capability(capability), |_| format!("the capability {capability:?}"));
            return Ok(());
        }
        let name = String::from_utf8_lossy(inst.string(0)?.0);
        let requirement = match &*name {
            _ if inst.op == Op::Extension => match Extension::from_name(&name) {
                Some(extension) => Requirement::Extension(extension),
                None => return Ok(()),
            },
            "OpenCL.DebugInfo.100" => Feature::DebugInfo.into(),
            name if name == "OpenCL.std" || name.starts_with("NonSemantic.") => return Ok(()),
            _ => Requirement::Forbidden("has no such instruction set"),
        };
        self.demand(requirement, |_| format!("the use of {name}"));
        Ok(())
    }

    fn models(&mut self, [addressing, memory]: [u32; 2]) {
        let (addressing, memory) = (AddressingModel(addressing), MemoryModel(memory));
        let is_physical = matches!(addressing, AddressingModel::Physical32 | AddressingModel::Physical64);
        if !is_physical || memory != MemoryModel::OpenCL {
            let rule = Requirement::Forbidden("has physical addresses and a memory model of its own");
            self.demand(rule, |_| format!("the memory model {addressing:?} {memory:?}"));
        }
    }

    fn mode(&mut self, [kernel, mode]: [u32; 2]) {
        if matches!(ExecutionMode(mode), ExecutionMode::Initializer | ExecutionMode::Finalizer) {
            self.demand(Requirement::OpenCl22, |scan| format!("the constructor or destructor `{}`", scan.name(kernel)));
        }
    }

    fn decoration(&mut self, [target, decoration, value]: [u32; 3]) {
        const OF_SUBGROUPS: [BuiltIn; 6] = [
            BuiltIn::SubgroupSize,
            BuiltIn::SubgroupMaxSize,
            BuiltIn::NumSubgroups,
            BuiltIn::NumEnqueuedSubgroups,
            BuiltIn::SubgroupId,
            BuiltIn::SubgroupLocalInvocationId,
        ];
        const MASKS: std::ops::RangeInclusive<BuiltIn> = BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask;
        let what = |_: &Self| format!("the builtin variable {:?}", BuiltIn(value));
        match Decoration(decoration) {
            Decoration::BuiltIn if OF_SUBGROUPS.contains(&BuiltIn(value)) => {
                self.carry(target, Feature::Subgroups, what)
            }
            Decoration::BuiltIn if MASKS.contains(&BuiltIn(value)) => self.carry(target, Feature::SubgroupBallot, what),
            Decoration::FuncParamAttr if value == FunctionParameterAttribute::ByVal.0 => {
                let position = self.by_value.partition_point(|&known| known < target);
                self.by_value.insert(position, target);
            }
            _ => {}
        }
    }

    fn global(&mut self, inst: Instruction<'a>) -> Result<()> {
        if inst.id == 0 || matches!(inst.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) {
            return Ok(());
        }
        self.globals.insert(inst.id, inst);
        let mut carry = |holds: bool, feature, what: &str| {
            if holds {
                self.carry(inst.id, feature, |_| what.to_owned());
            }
        };
        match (inst.op, inst.operands) {
            (Op::TypeInt, &[bits, _]) => carry(bits == 64, Feature::Int64, "a 64-bit integer"),
            (Op::TypeFloat, &[bits]) => carry(bits == 64, Feature::Fp64, "`double`"),
            (Op::TypePointer | Op::TypeUntypedPointerKHR, &[storage, ..]) => {
                carry(storage == StorageClass::Generic.0, Feature::GenericSpace, "a generic pointer");
            }
            (Op::TypeImage, &[_, _, depth, _, multisampled, _, _, ref access @ ..]) => {
                carry(true, Feature::Images, "an image");
                carry(access == [2], Feature::ReadWriteImages, "a `read_write` image");
                carry(depth == 1, Feature::DepthImages, "a depth image");
                carry(multisampled == 1, Feature::MultisampledImages, "a multisampled image");
            }
            (Op::TypeSampler, _) => carry(true, Feature::Images, "a sampler"),
            (Op::TypePipe | Op::TypeReserveId, _) => carry(true, Feature::Pipes, "a pipe"),
            (Op::TypeQueue | Op::TypeDeviceEvent, _) => carry(true, Feature::DeviceEnqueue, "a queue or its event"),
            (Op::Variable | Op::UntypedVariableKHR, &[storage, ..]) if storage == StorageClass::CrossWorkgroup.0 => {
                let what = |scan: &Self| format!("the variable `{}` in global memory", scan.name(inst.id));
                self.carry(inst.id, Feature::GlobalVariables, what);
            }
            _ => {}
        }
        let carried = used_ids(&inst)?.filter_map(|id| self.carried.get(&id)).fold(0, |all, bits| all | bits);
        if carried != 0 {
            *self.carried.entry(inst.id).or_default() |= carried;
        }
        Ok(())
    }

    fn global_of(&self, id: Id) -> (Op, &'a [u32]) {
        self.globals.get(&id).map_or((Op::Nop, &[]), |inst| (inst.op, inst.operands))
    }

    /// The low word of a constant.
    fn constant(&self, id: Id) -> Option<u32> {
        match self.global_of(id) {
            (Op::Constant, &[word, ..]) => Some(word),
            (op, _) => (op == Op::ConstantNull).then_some(0),
        }
    }

    /// What the type, or each lane of it, is declared with.
    fn scalar(&self, ty: Id) -> (Op, &'a [u32]) {
        if let (Op::TypeVector, &[lane, _]) = self.global_of(ty) { self.global_of(lane) } else { self.global_of(ty) }
    }

    fn instruction(&mut self, inst: Instruction<'a>) -> Result<()> {
        let (op, what) = (inst.op, |_: &Self| format!("{:?}", inst.op));
        if self.found.iter().any(|found| found.awaits_use) {
            for id in used_ids(&inst)? {
                self.place_carried(id);
            }
        }
        if self.global_of(inst.ty).0 == Op::TypeImage {
            self.images.insert(inst.id, inst.ty);
        }
        if self.scalar(inst.ty) == (Op::TypeFloat, &[16]) {
            self.demand(Feature::Fp16, |_| "a value of type `half`".to_owned());
        }
        let Some(info) = op.info() else { return Ok(()) };
        match (op, info.class) {
            (Op::FunctionParameter, _) => self.parameter(inst),
            (Op::FunctionCall, _) => self.calls.entry(self.function).or_default().push(inst.operand(0)?),
            (Op::ControlBarrier, _) => {
                let [execution, memory, semantics] = inst.exactly()?;
                self.execution_scope(inst, execution);
                self.memory_rules(inst, memory, &[semantics]);
            }
            (Op::MemoryBarrier, _) => self.memory_rules(inst, inst.operand(0)?, &[inst.operand(1)?]),
            (Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak, _) => {
                let [_, scope, equal, unequal] = inst.split()?.0;
                self.memory_rules(inst, scope, &[equal, unequal]);
            }
            (_, InstructionClass::Atomic) => self.memory_rules(inst, inst.operand(1)?, &[inst.operand(2)?]),
            (_, InstructionClass::Image) => self.image_rules(inst),
            (_, InstructionClass::Group | InstructionClass::NonUniform)
                if info.operands().first().is_some_and(|first| first.name() == "Execution") =>
            {
                self.execution_scope(inst, inst.operand(0)?);
            }
            _ => {}
        }
        if let [capability] = info.needs.capabilities() {
            self.demand(Requirement::Capability(*capability), what);
        }
        if info.class == InstructionClass::Atomic && self.scalar(inst.ty) == (Op::TypeInt, &[64, 0]) {
            self.demand(Feature::Int64Atomics, |_| format!("{op:?} on 64 bits"));
        }
        Ok(())
    }

    fn parameter(&mut self, inst: Instruction) {
        use StorageClass as S;
        let is_allowed = match self.global_of(inst.ty) {
            (Op::TypePointer | Op::TypeUntypedPointerKHR, &[storage, ..]) => match S(storage) {
                S::Function => self.by_value.binary_search(&inst.id).is_ok(),
                storage => !matches!(storage, S::Generic | S::Input | S::Private),
            },
            (Op::TypeArray | Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeSampledImage, _) => {
                false
            }
            _ => self.scalar(inst.ty).0 != Op::TypeBool,
        };
        if !is_allowed && self.kernels.contains(&self.function) {
            let rule = Requirement::Forbidden("lets no host pass a value of that type");
            self.demand(rule, |scan| format!("the kernel's argument `{}`", scan.name(inst.id)));
        }
    }

    fn execution_scope(&mut self, inst: Instruction, scope: Id) {
        let scope = self.constant(scope).map_or(Scope::Workgroup, Scope);
        let what = |_: &Self| format!("{:?} across a {scope:?}", inst.op);
        let requirement = match (inst.op, scope) {
            (Op::ControlBarrier | Op::GroupAsyncCopy | Op::GroupWaitEvents, Scope::Workgroup) => return,
            (Op::GroupAsyncCopy | Op::GroupWaitEvents, _) => Requirement::Forbidden("copies only for a work-group"),
            (_, Scope::Workgroup) => Feature::WorkGroupFunctions.into(),
            (_, Scope::Subgroup) => Feature::Subgroups.into(),
            _ => Requirement::Forbidden("has only work-groups and subgroups"),
        };
        self.demand(requirement, what);
        let (is_vector, is_narrow) =
            (self.global_of(inst.ty).0 == Op::TypeVector, matches!(self.scalar(inst.ty), (Op::TypeInt, &[..32, _])));
        let what = |_: &Self| format!("{:?} on a vector or a narrow integer", inst.op);
        if let Some(requirement) = Requirement::of_group_type(inst.op, scope, is_vector, is_narrow) {
            self.demand(requirement, what);
        }
    }

    /// A scope or an order that is known only at run time may be any that the device has.
    fn memory_rules(&mut self, inst: Instruction, scope: Id, semantics: &[Id]) {
        let (op, is_atomic) = (inst.op, inst.op.is_of(InstructionClass::Atomic));
        let scope = self.constant(scope).map(Scope);
        let of_scope = match scope {
            Some(Scope::CrossDevice) => Some(Feature::AllDevicesScope.into()),
            Some(Scope::Device) if is_atomic => Some(Requirement::OpenCl12Or(Feature::DeviceScope)),
            Some(Scope::Device) => Some(Feature::DeviceScope.into()),
            Some(Scope::Workgroup) if !is_atomic => None,
            Some(Scope::Subgroup) if !is_atomic => Some(Feature::Subgroups.into()),
            Some(Scope::Subgroup) => {
                self.demand(Feature::Subgroups, |_| format!("{op:?} at the scope Subgroup"));
                Some(Requirement::OpenCl20)
            }
            Some(Scope::Invocation) if is_atomic => Some(Requirement::Forbidden("has no atomics at that scope")),
            _ => Some(Requirement::OpenCl20),
        };
        if let Some(requirement) = of_scope {
            let name = |scope: Scope| format!("the scope {scope:?}");
            self.demand(requirement, |_| format!("{op:?} at {}", scope.map_or("a computed scope".into(), name)));
        }
        for &id in semantics {
            let (requirement, order) = match (self.constant(id).map(|bits| bits & ORDERS), is_atomic) {
                (Some(0), true) => continue,
                (Some(SEQUENTIAL), true) => (Feature::SequentialOrder.into(), "sequential consistency"),
                (Some(SEQUENTIAL), false) => {
                    (Requirement::OpenCl12Or(Feature::SequentialOrder), "sequential consistency")
                }
                (Some(_), true) => (Feature::AcquireRelease.into(), "an order"),
                (Some(_), false) => (Requirement::OpenCl20, "less than sequential consistency"),
                (None, _) => (Requirement::OpenCl20, "a computed order"),
            };
            self.demand(requirement, |_| format!("{op:?} with {order}"));
        }
    }

    fn image_rules(&mut self, inst: Instruction) {
        let has_level = |mask: u32| mask & (ImageOperands::Lod.0 | ImageOperands::Grad.0) != 0;
        let what = |_: &Self| format!("{:?} with a mipmap level", inst.op);
        match (inst.op, inst.operands) {
            (Op::ImageRead | Op::ImageSampleExplicitLod, &[_, _, mask, level, ..])
                if has_level(mask) && self.constant(level) != Some(0) =>
            {
                self.demand(Feature::Mipmaps, what);
            }
            (Op::ImageQuerySizeLod, &[_, level]) if self.constant(level) != Some(0) => {
                self.demand(Feature::Mipmaps, what);
            }
            (Op::ImageQueryLevels, _) => _ = self.demand(Feature::Mipmaps, what),
            (Op::ImageWrite, &[image, _, _, ref rest @ ..]) => {
                if rest.first().is_some_and(|&mask| has_level(mask)) {
                    self.demand(Feature::MipmapWrites, what);
                }
                if self.images.get(&image).is_some_and(|&ty| self.global_of(ty).1.get(1) == Some(&Dim::Dim3D.0)) {
                    self.demand(Feature::Image3dWrites, |_| "a write to a 3D image".to_owned());
                }
            }
            _ => {}
        }
    }

    /// A walk from the kernels that meets a function which it is still in has found a cycle.
    fn check_recursion(&mut self) {
        let mut is_open: FxHashMap<Id, bool> = FxHashMap::default();
        let mut steps: Vec<(Id, bool)> = self.kernels.iter().map(|&kernel| (kernel, true)).collect();
        while let Some((function, enters)) = steps.pop() {
            match (enters, is_open.get(&function)) {
                (false, _) => _ = is_open.insert(function, false),
                (true, Some(false)) => {}
                (true, Some(true)) => {
                    self.function = function;
                    self.demand(Requirement::RECURSION, |_| "recursion".to_owned());
                    self.function = 0;
                    return;
                }
                (true, None) => {
                    is_open.insert(function, true);
                    steps.push((function, false));
                    steps.extend(self.calls.get(&function).into_iter().flatten().map(|&callee| (callee, true)));
                }
            }
        }
    }
}

/// The instruction's type and operands. Some arguments of extended instructions are literals, so those are left out.
fn used_ids(inst: &Instruction) -> Result<impl Iterator<Item = Id>> {
    let operands = if matches!(inst.op, Op::ExtInst | Op::Switch) { Vec::new() } else { inst.decode(1)? };
    Ok(operands.into_iter().filter(|operand| operand.is_id()).map(|operand| operand.word()).chain([inst.ty]))
}
