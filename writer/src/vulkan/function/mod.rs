//! Writes the bodies of functions.

mod arithmetic;
mod calls;
mod flow;
mod images;
mod memory;
mod values;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spivot_common::spirv::Op;
use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{BlockId, Flags, Function, FunctionId, InstId, Module, Opcode, TypeId, Value, display};
use spivot_passes::for_vulkan::{Program, Structure};

pub use self::images::Image;
use super::instance::{Global, Instance, Kernel, Told, Writer};
use super::numbers::{Lane, Lanes};
use super::words::{Id, Words};

const MOST_PARAMETERS: usize = 255;

type Variables = SmallVec<[Id; 4]>;

struct Body<'b> {
    writer: &'b Writer<'b>,
    program: &'b Program,
    module: &'b Module,
    w: &'b Words,
    kernel: &'b Kernel,
    id: FunctionId,
    function: &'b Function,
    structure: &'b Structure,
    /// The block that holds each instruction that is needed.
    homes: Table<InstId, Option<BlockId>>,
    block: Cell<BlockId>,
    parameters: Vec<Lanes>,
    values: RefCell<Table<InstId, Lanes>>,
    /// The variables of the values that are used out of their scope.
    spills: FxHashMap<InstId, Variables>,
    /// The variables in which each phi gets its value.
    phis: FxHashMap<InstId, Variables>,
    /// The variable that holds the number of the next block, if any step reads it.
    note: Option<Id>,
    globals: RefCell<BTreeSet<Global>>,
    /// The numbers that each image holds, by its handle.
    texels: OnceCell<FxHashMap<u64, images::Texel>>,
}

/// Writes a kernel's body, after the functions that it calls.
pub fn write_all(writer: &mut Writer, kernel: &mut Kernel) -> Result<()> {
    let program = writer.program;
    let (mut pending, mut seen) = (vec![(kernel.function, false)], FxHashSet::default());
    while let Some((id, has_callees)) = pending.pop() {
        if !has_callees {
            if program.module.functions[id].is_defined && seen.insert(id) {
                pending.push((id, true));
                pending.extend(program.survey.calls.callees[id].iter().map(|&callee| (callee, false)));
            }
            continue;
        }
        if writer.is_per_kernel[id] || writer.instances[id].is_none() {
            let instance = write(writer, kernel, id);
            writer.instances[id] = Some(instance.map_err(|error| error.in_function(user_of(program, id)))?);
        }
        let instance = writer.instances[id].as_ref().expect("it has been written");
        kernel.globals.extend(&instance.globals);
        kernel.body = instance.id;
    }
    Ok(())
}

/// Names a function for a message. The code of a builtin goes by the function of the source that calls it.
fn user_of(program: &Program, mut id: FunctionId) -> String {
    let name = |id: FunctionId| display(&program.module.functions[id].name).into_owned();
    while let Some(&caller) = program.survey.calls.callers[id].first()
        && (name(id).is_empty() || ["spivot.", "vulkan.", "__clc_"].iter().any(|mark| name(id).contains(mark)))
    {
        id = caller;
    }
    name(id)
}

fn write(writer: &Writer, kernel: &Kernel, id: FunctionId) -> Result<Instance> {
    let (program, w) = (writer.program, writer.words);
    let function = &program.module.functions[id];
    let structure = Structure::of(&function.body)?;
    let layouts: Vec<_> = function.parameters.iter().map(|parameter| writer.layout(parameter.ty)).collect();
    let (own, result) = (w.new_id(), result_type(writer, function.result));
    w.name(own, &function.name);
    let mut body = Body {
        writer,
        program,
        module: &program.module,
        w,
        kernel,
        id,
        function,
        structure: &structure,
        homes: needed(function, &structure),
        block: Cell::new(BlockId::ENTRY),
        parameters: Vec::new(),
        values: RefCell::new(Table::filled(Lanes::new(), function.body.instructions.len())),
        spills: FxHashMap::default(),
        phis: FxHashMap::default(),
        note: None,
        globals: RefCell::default(),
        texels: OnceCell::new(),
    };
    let scalars: Vec<_> = layouts.iter().flat_map(|layout| layout.scalars.iter().copied()).collect();
    let types: Vec<_> = scalars.iter().map(|&scalar| w.ty(scalar)).collect();
    let mut given = if types.len() <= MOST_PARAMETERS {
        let ids = w.open_function(own, result, &types);
        scalars.iter().zip(ids).map(|(&ty, id)| Lane::new(ty, id)).collect()
    } else {
        w.unpack(w.open_function(own, result, &[struct_type(w, &types)])[0], &scalars)
    }
    .into_iter();
    body.parameters = layouts.iter().map(|layout| given.by_ref().take(layout.scalars.len()).collect()).collect();
    body.add_variables();
    w.check()?;
    body.steps(&structure.steps, None)?;
    w.end_block(Op::Unreachable, &[]);
    w.close_function();
    w.check()?;
    Ok(Instance { id: own, globals: body.globals.into_inner() })
}

/// Gives the operands of a call that passes these lanes. They go in one struct if SPIR-V does not allow so many.
pub fn arguments(w: &Words, lanes: &[Lane]) -> SmallVec<[Id; 8]> {
    if lanes.len() <= MOST_PARAMETERS { w.ids(lanes) } else { [in_struct(w, lanes)].into_iter().collect() }
}

fn in_struct(w: &Words, lanes: &[Lane]) -> Id {
    let types: Vec<_> = lanes.iter().map(|lane| w.ty(lane.ty)).collect();
    w.value(Op::CompositeConstruct, struct_type(w, &types), &w.ids(lanes))
}

fn struct_type(w: &Words, members: &[Id]) -> Id {
    const MOST_MEMBERS: usize = 16383;
    if members.len() > MOST_MEMBERS {
        w.fail(Error::limit(format!(
            "a function passes more than {MOST_MEMBERS} scalars, which is the limit on Vulkan"
        )));
    }
    w.shared(Op::TypeStruct, 0, members)
}

/// A function gives several lanes as a struct.
fn result_type(writer: &Writer, ty: TypeId) -> Id {
    let w = writer.words;
    match writer.layout(ty).scalars[..] {
        [] => w.void(),
        [only] => w.ty(only),
        ref all => struct_type(w, &all.iter().map(|&scalar| w.ty(scalar)).collect::<Vec<_>>()),
    }
}

/// Finds the instructions that have an effect, and those that they use.
fn needed(function: &Function, structure: &Structure) -> Table<InstId, Option<BlockId>> {
    let (body, mut pending) = (&function.body, Vec::new());
    let mut blocks = Table::filled(None, body.instructions.len());
    for block in body.blocks.handles().filter(|&block| structure.is_reachable(block)) {
        for (id, instruction) in body.iter_block(block) {
            blocks[id] = Some(block);
            let acts = matches!(instruction.opcode, Opcode::Store(_) | Opcode::Call { .. } | Opcode::Fence(_))
                || matches!(instruction.opcode, Opcode::ReadModifyWrite(..) | Opcode::CompareExchange { .. });
            if acts || instruction.opcode.is_terminator() || instruction.flags.contains(Flags::VOLATILE) {
                pending.push(id);
            }
        }
    }
    let mut homes = Table::filled(None, body.instructions.len());
    while let Some(id) = pending.pop() {
        if let Some(block) = blocks[id].take() {
            homes[id] = Some(block);
            pending.extend(body[id].operands.iter().filter_map(|operand| operand.instruction()));
        }
    }
    homes
}

impl Body<'_> {
    fn type_of(&self, value: Value) -> TypeId {
        self.module.type_in(self.function, value)
    }

    fn global(&self, global: Global) -> Id {
        self.globals.borrow_mut().insert(global);
        self.writer.global(global)
    }

    fn told(&self, told: Told) -> Lane {
        Lane::new(told.ty(), self.w.value(Op::Load, self.w.ty(told.ty()), &[self.global(Global::Told(told))]))
    }

    /// Refuses something, and gives a value of the type to go on with.
    fn refuse(&self, what: &str, ty: TypeId) -> Lanes {
        self.w.fail(Error::unsupported(format!("{what} cannot run on Vulkan")));
        self.zeros(ty)
    }
}
