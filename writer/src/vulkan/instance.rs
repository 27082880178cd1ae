//! What the bodies share: the whole module's variables, and those of one kernel.
//!
//! Local memory and descriptors belong to a kernel. So a function that uses them is written once for each kernel that
//! reaches it, and any other function only once.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use spivot_common::consumer::vulkan::Feature;
use spivot_common::conventions::space::LOCAL;
use spivot_common::spirv::{BuiltIn, Decoration, Op, StorageClass};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{FunctionId, Instruction, Opcode, TypeId, Value, VariableId};
use spivot_passes::for_vulkan::{Primitive, Program, Spaces};

use super::layout::Layout;
use super::numbers::{LONG, Lane, Scalar, WORD};
use super::words::{Id, Section, Words};

/// The address of the first byte of local memory. It is far from null, so a pointer just before it is no null either.
pub const LOCAL_START: u32 = 1 << 30;

/// What the host tells a kernel, or the entry point works out. It stores each in a variable, where any function finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Told {
    GlobalOffset(u32),
    /// The address of one buffer of the program's data.
    Data(usize),
    PrintBuffer,
    /// How many work-items this sub-group has.
    SubGroupSize,
    /// These three are about the argument of this number.
    ChannelOrder(usize),
    ChannelType(usize),
    SamplerMask(usize),
}

impl Told {
    pub fn ty(self) -> Scalar {
        if matches!(self, Self::Data(_) | Self::PrintBuffer) { LONG } else { WORD }
    }
}

/// A variable outside any function, which all kernels share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Global {
    Told(Told),
    Builtin(BuiltIn),
    /// An array of private memory, with its number and its words.
    Private(usize, u32),
    /// A sampler that has these bits in OpenCL C.
    Sampler(u32),
}

/// A specialization constant that the host sets for a launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Setting {
    WorkGroupSize(u32),
    Dimensions,
    /// The bytes of a kernel's first, second or later argument in local memory.
    LocalBytes(u32),
}

/// A function as it is written.
pub struct Instance {
    pub id: Id,
    /// What its own code uses.
    pub globals: BTreeSet<Global>,
}

pub struct Kernel {
    pub function: FunctionId,
    pub body: Id,
    /// What the kernel uses, with all that it calls.
    pub globals: BTreeSet<Global>,
    pub local: RefCell<LocalMemory>,
    /// The variables of each image and sampler argument, by the type that they are loaded as.
    pub descriptors: RefCell<BTreeMap<(usize, Id), Id>>,
}

/// One array holds all of a kernel's local memory: first the variables, and then the arguments.
#[derive(Default)]
pub struct LocalMemory {
    pub offsets: FxHashMap<VariableId, u32>,
    pub bytes: u32,
    /// The variables through which it is seen as integers of 32 and of 64 bits. They are declared with the entry point.
    pub views: [Option<Id>; 2],
}

impl Kernel {
    pub fn new(function: FunctionId) -> Self {
        Self { function, body: 0, globals: BTreeSet::new(), local: RefCell::default(), descriptors: RefCell::default() }
    }
}

pub struct Writer<'w> {
    pub program: &'w Program,
    pub words: &'w Words,
    /// Whether work-items talk to each other. Only then does the module need Vulkan's memory model.
    pub synchronizes: bool,
    /// Whether local memory is also seen as 64-bit integers, for atomics on them.
    pub has_two_views: bool,
    /// The bits of each literal sampler.
    pub samplers: BTreeSet<u32>,
    /// Whether each function uses local memory or descriptors, itself or through its callees.
    pub is_per_kernel: Table<FunctionId, bool>,
    /// Each function as it was last written.
    pub instances: Table<FunctionId, Option<Instance>>,
    /// The SpecIds from this one on are not the program's own.
    first_free_spec_id: u32,
    spec_constants: RefCell<FxHashMap<u32, Id>>,
    globals: RefCell<FxHashMap<Global, Id>>,
    layouts: RefCell<Table<TypeId, Option<Rc<Layout>>>>,
}

impl<'w> Writer<'w> {
    pub fn new(program: &'w Program, words: &'w Words) -> Self {
        let (module, (samplers, is_per_kernel, spec_constants, globals, layouts)) =
            (&program.module, Default::default());
        let mut writer = Self {
            program,
            words,
            synchronizes: false,
            has_two_views: false,
            samplers,
            is_per_kernel,
            instances: module.functions.handles().map(|_| None).collect(),
            first_free_spec_id: 0,
            spec_constants,
            globals,
            layouts,
        };
        let mut names_local = Table::default();
        for (id, constant) in module.constants.iter() {
            let is_local = module.types.space(constant.ty) == Some(LOCAL) && module.global_of(id.into()).is_some();
            names_local.push(is_local || constant.kind.parts().any(|part| names_local[part]));
        }
        let mut own = Vec::new();
        for (id, function) in module.functions.iter() {
            for instruction in function.body.all().iter().filter(|it| !it.opcode.is_debug_record()) {
                let has_local = instruction.operands.iter().any(|it| it.constant().is_some_and(|it| names_local[it]));
                if writer.survey(id, instruction) | has_local && own.last() != Some(&id) {
                    own.push(id);
                }
            }
        }
        writer.is_per_kernel = program.survey.calls.reaching(own);
        if writer.synchronizes {
            words.need(Feature::MemoryModel);
        }
        writer
    }

    /// Notes what an instruction means for the whole module, and tells whether it reaches what belongs to a kernel.
    fn survey(&mut self, function: FunctionId, instruction: &Instruction) -> bool {
        let Program { module, pointers, primitives, .. } = self.program;
        let is_local = |pointer: Value| {
            let ty = module.type_in(&module.functions[function], pointer);
            pointers.spaces(module, function, pointer, ty).contains(Spaces::LOCAL)
        };
        let operands = &instruction.operands;
        let number = || module.integer(operands[1]).unwrap_or(0) as u32;
        match (instruction.opcode, module.called_by(instruction).and_then(|callee| primitives[callee])) {
            (Opcode::Load(_) | Opcode::Store(_), _) => return is_local(operands[operands.len() - 1]),
            (_, Some(Primitive::Image { .. })) => return true,
            (_, Some(Primitive::Atomic(op))) => {
                let last = module.type_in(&module.functions[function], operands[operands.len() - 1]);
                let bits = module.types.scalar_bits(if op == Op::AtomicStore { last } else { instruction.ty });
                self.synchronizes = true;
                self.has_two_views |= bits == 64 && is_local(operands[1]);
                return is_local(operands[1]);
            }
            (_, Some(Primitive::EachLane(Op::ControlBarrier | Op::MemoryBarrier))) => self.synchronizes = true,
            (_, Some(Primitive::Sampler)) => self.samplers.extend([number()]),
            (_, Some(Primitive::SpecConstant)) => {
                self.first_free_spec_id = self.first_free_spec_id.max(number().saturating_add(1))
            }
            _ => {}
        }
        false
    }

    pub fn layout(&self, ty: TypeId) -> Rc<Layout> {
        let mut layouts = self.layouts.borrow_mut();
        let layout = layouts.grown(ty).get_or_insert_with(|| {
            Rc::new(Layout::of(&self.program.module.types, ty).unwrap_or_else(|error| {
                self.words.fail(error);
                Layout::default()
            }))
        });
        layout.clone()
    }

    pub fn global(&self, global: Global) -> Id {
        let w = self.words;
        *self.globals.borrow_mut().entry(global).or_insert_with(|| {
            let (class, content) = match global {
                Global::Told(told) => (StorageClass::Private, w.ty(told.ty())),
                Global::Builtin(builtin) => (StorageClass::Input, w.vector_type(w.ty(WORD), builtin_lanes(builtin))),
                Global::Private(_, words) => {
                    (StorageClass::Private, w.shared(Op::TypeArray, 0, &[w.ty(WORD), w.number(words)]))
                }
                Global::Sampler(_) => (StorageClass::UniformConstant, w.shared(Op::TypeSampler, 0, &[])),
            };
            let variable = w.variable(w.new_id(), class, content);
            if let Global::Builtin(builtin) = global {
                w.decorate(variable, Decoration::BuiltIn, &[builtin.0]);
            }
            variable
        })
    }

    pub fn spec_id(&self, setting: Setting) -> u32 {
        self.first_free_spec_id.wrapping_add(match setting {
            Setting::WorkGroupSize(axis) => axis,
            Setting::Dimensions => 3,
            Setting::LocalBytes(index) => 4 + index,
        })
    }

    pub fn has_setting(&self, setting: Setting) -> bool {
        self.spec_constants.borrow().contains_key(&self.spec_id(setting))
    }

    pub fn setting(&self, setting: Setting) -> Lane {
        self.spec_constant(self.spec_id(setting), Lane::word(if setting == Setting::Dimensions { 3 } else { 1 }))
    }

    pub fn spec_constant(&self, number: u32, default: Lane) -> Lane {
        let (w, bits) = (self.words, default.known().unwrap_or(0));
        let id = *self.spec_constants.borrow_mut().entry(number).or_insert_with(|| {
            let (op, length) = match default.ty {
                Scalar::Bool if bits == 0 => (Op::SpecConstantFalse, 0),
                Scalar::Bool => (Op::SpecConstantTrue, 0),
                ty => (Op::SpecConstant, ty.bits().div_ceil(32) as usize),
            };
            let id = w.define(Section::Globals, op, w.ty(default.ty), &[bits as u32, (bits >> 32) as u32][..length]);
            w.decorate(id, Decoration::SpecId, &[number]);
            id
        });
        Lane::new(default.ty, id)
    }
}

pub fn builtin_lanes(builtin: BuiltIn) -> usize {
    match builtin {
        BuiltIn::LocalInvocationId | BuiltIn::WorkgroupId | BuiltIn::NumWorkgroups => 3,
        _ if (BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask).contains(&builtin) => 4,
        _ => 1,
    }
}
