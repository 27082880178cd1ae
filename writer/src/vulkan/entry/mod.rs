//! Writes a kernel's entry point, which fetches what the host has given and then calls the body.

mod arguments;

use std::collections::BTreeSet;

use spivot_common::Result;
use spivot_common::consumer::vulkan::{FLOAT_MODES, Feature};
use spivot_common::conventions::{Metadata, reflection};
use spivot_common::spirv::{Decoration, ExecutionMode, ExecutionModel, GroupOperation, Op, Scope, StorageClass};
use spivot_llvm::ir::{Function, TypeId, Value};

use self::arguments::{Argument, Arguments};
use super::function;
use super::host::{Host, bind, reflect};
use super::instance::{Global, Kernel, LOCAL_START, Setting, Told, Writer};
use super::numbers::{LONG, Lane, Lanes, Scalar, WORD};
use super::words::{Id, Section, Words};
use crate::code::string_words;

struct Entry<'e> {
    writer: &'e Writer<'e>,
    w: &'e Words,
    kernel: &'e Kernel,
    function: &'e Function,
    /// The variables outside functions that it uses, with all that it calls.
    interface: BTreeSet<Id>,
}

/// Push constants or a uniform buffer, as words.
struct Block {
    variable: Id,
    class: StorageClass,
    /// The offset of each member.
    offsets: Vec<u32>,
}

pub fn write(writer: &Writer, host: &Host, kernel: &Kernel) -> Result<()> {
    let (w, function) = (writer.words, &writer.program.module.functions[kernel.function]);
    let interface = kernel.globals.iter().map(|&global| writer.global(global)).collect();
    let (mut entry, arguments) =
        (Entry { writer, w, kernel, function, interface }, Arguments::of(writer, host, kernel)?);
    let id = w.new_id();
    w.open_function(id, w.void(), &[]);
    let lanes = entry.fetch(&arguments, host.set);
    w.value(Op::FunctionCall, w.void(), &[&[kernel.body], &function::arguments(w, &lanes)[..]].concat());
    w.end_block(Op::Return, &[]);
    w.close_function();

    let (name, interface): (Vec<_>, Vec<_>) =
        (string_words(&function.name).collect(), entry.interface.iter().copied().collect());
    w.push(Section::EntryPoints, Op::EntryPoint, &[&[ExecutionModel::GLCompute.0, id], &name, &interface]);
    entry.modes(id);
    arguments.reflect(writer, function, entry.describe(id), host.set);
    w.check()
}

impl Entry<'_> {
    /// Stores what the kernel is told, and gives the lanes of its arguments.
    fn fetch(&mut self, arguments: &Arguments, set: u32) -> Vec<Lane> {
        let (w, writer) = (self.w, self.writer);
        let mut ranges =
            [arguments.told.iter().map(|(told, &offset)| (offset, told.ty().bits() / 8)).collect(), Vec::new()];
        for argument in &arguments.all {
            if let &Argument::Bytes { offset, size, .. } = argument {
                ranges[usize::from(arguments.uniform.is_some())].push((offset, size));
            }
        }
        let pushed = self.block(StorageClass::PushConstant, &ranges[0]);
        let uniform = self.block(StorageClass::Uniform, &ranges[1]);
        if let Some(binding) = arguments.uniform.filter(|_| !uniform.offsets.is_empty()) {
            bind(w, uniform.variable, set, binding);
        }
        for &global in &self.kernel.globals {
            let Global::Told(told) = global else { continue };
            let value = match arguments.told.get(&told) {
                Some(&offset) => w.regroup(&pushed.words(w, offset, told.ty().bits() / 8), told.ty(), 1)[0],
                None => self.sub_group_size(),
            };
            w.act(Op::Store, &[writer.global(global), w.id(value)]);
        }

        let (mut lanes, mut local_end) = (Vec::new(), Lane::word(self.kernel.local.borrow().bytes));
        for (index, (&argument, parameter)) in arguments.all.iter().zip(&self.function.parameters).enumerate() {
            match argument {
                Argument::Bytes { offset, size, .. } => {
                    let words = if arguments.uniform.is_some() { &uniform } else { &pushed }.words(w, offset, size);
                    lanes.extend(self.value(index, parameter.ty, &words));
                }
                Argument::Local { index, alignment } => {
                    let start = self.rounded_up(local_end, alignment);
                    local_end = self.specialized(Op::IAdd, start, writer.setting(Setting::LocalBytes(index)));
                    lanes.push(w.with(Op::IAdd, start, LOCAL_START.into()));
                }
                Argument::Descriptor { binding, .. } => {
                    for (_, &variable) in self.kernel.descriptors.borrow().range((index, 0)..(index + 1, 0)) {
                        bind(w, variable, set, binding);
                        self.interface.insert(variable);
                    }
                    lanes.push(Lane::word(index as u32));
                }
            }
        }
        self.declare_local_memory(local_end);
        lanes
    }

    /// Declares a block with the words of these ranges of bytes, unless there are none.
    fn block(&mut self, class: StorageClass, ranges: &[(u32, u32)]) -> Block {
        let w = self.w;
        let mut offsets: Vec<_> = ranges.iter().flat_map(|&(start, size)| (start..start + size).step_by(4)).collect();
        offsets.sort_unstable();
        let variable = w.new_id();
        if !offsets.is_empty() {
            self.interface.insert(w.variable(variable, class, w.block_type(w.ty(WORD), &offsets)));
        }
        Block { variable, class, offsets }
    }

    /// Makes an argument of its words. One that is passed by value is copied to private memory.
    fn value(&mut self, index: usize, ty: TypeId, words: &[Lane]) -> Lanes {
        let (w, program, parameter) = (self.w, self.writer.program, Value::Parameter(index as u32));
        if let Some(address) = program.frames.address(self.kernel.function, parameter)
            && let Some((number, length)) = program.frames.array(&program.pointers, self.kernel.function, parameter)
        {
            let (array, pointer) = (
                self.writer.global(Global::Private(number, length)),
                w.pointer_type(StorageClass::Private, w.ty(WORD)),
            );
            self.interface.insert(array);
            for (position, &word) in (address as u32 / 4..).zip(words) {
                w.act(Op::Store, &[w.value(Op::AccessChain, pointer, &[array, w.number(position)]), w.id(word)]);
            }
            return Lanes::from_slice(&[Lane::constant(LONG, address)]);
        }
        let mut lanes = Lanes::new();
        for run in &self.writer.layout(ty).runs {
            let (first, skipped) = (run.offset as usize / 4, run.offset as usize % 4);
            let length = skipped + run.count * run.stored.bits() as usize / 8;
            let own = &words[first..first + length.div_ceil(4)];
            let pieces =
                if skipped == 0 { own.into() } else { Lanes::from(&w.regroup(own, Scalar::Int(8), length)[skipped..]) };
            let stored = w.regroup(&pieces, run.stored, run.count);
            lanes.extend(
                stored.iter().map(|&lane| if run.held == run.stored { lane } else { w.of_bits(lane, run.held) }),
            );
        }
        lanes
    }

    /// All work-items run the entry point together, so each sub-group can count its own.
    fn sub_group_size(&self) -> Lane {
        let w = self.w;
        w.need(Feature::SubGroups);
        w.need(Feature::Ballot);
        let (scope, all) = (w.number(Scope::Subgroup.0), w.id(Lane::constant(Scalar::Bool, 1)));
        let ballot = w.value(Op::GroupNonUniformBallot, w.vector_type(w.ty(WORD), 4), &[scope, all]);
        Lane::new(
            WORD,
            w.value(Op::GroupNonUniformBallotBitCount, w.ty(WORD), &[scope, GroupOperation::Reduce.0, ballot]),
        )
    }

    /// Computes a word when the pipeline is made.
    fn specialized(&self, op: Op, left: Lane, right: Lane) -> Lane {
        match (op, left.known().zip(right.known())) {
            (Op::UDiv, Some((left, right))) => Lane::constant(WORD, left / right),
            (_, Some(_)) => self.w.binary(op, left, right),
            (_, None) => {
                let operands = [op.0.into(), self.w.id(left), self.w.id(right)];
                Lane::new(WORD, self.w.define(Section::Globals, Op::SpecConstantOp, self.w.ty(WORD), &operands))
            }
        }
    }

    fn rounded_up(&self, bytes: Lane, unit: u32) -> Lane {
        self.specialized(
            Op::BitwiseAnd,
            self.specialized(Op::IAdd, bytes, Lane::word(unit - 1)),
            Lane::word(!(unit - 1)),
        )
    }

    fn declare_local_memory(&mut self, bytes: Lane) {
        let (w, views) = (self.w, self.kernel.local.borrow().views);
        let bytes = self.rounded_up(if bytes.known() == Some(0) { Lane::word(1) } else { bytes }, 8);
        for (view, element) in views.into_iter().zip([WORD, LONG]) {
            let (Some(view), stride) = (view, element.bits() / 8) else { continue };
            let length = w.id(self.specialized(Op::UDiv, bytes, Lane::word(stride)));
            let mut content = w.own_type(Op::TypeArray, &[w.ty(element), length]);
            if self.writer.has_two_views {
                w.need(Feature::LocalLayout);
                w.decorate(content, Decoration::ArrayStride, &[stride]);
                w.decorate(view, Decoration::Aliased, &[]);
                content = w.block_type(content, &[0]);
            }
            self.interface.insert(w.variable(view, StorageClass::Workgroup, content));
        }
    }

    /// Asks for IEEE 754's arithmetic in each width of float that the module has.
    fn modes(&self, id: Id) {
        let w = self.w;
        for (index, bits) in [16, 32, 64].into_iter().enumerate().filter(|&(_, bits)| w.has(Op::TypeFloat, &[bits])) {
            for (mode, features) in FLOAT_MODES {
                if mode != ExecutionMode::DenormPreserve || w.device.has(features[index]) {
                    w.need(features[index]);
                    w.push(Section::Modes, Op::ExecutionMode, &[&[id, mode.0, bits]]);
                }
            }
        }
        let exchanges =
            [Feature::Vote, Feature::Arithmetic, Feature::Ballot, Feature::Shuffle].into_iter().any(|it| w.uses(it));
        if exchanges && w.device.has(Feature::Reconvergence) {
            w.need(Feature::Reconvergence);
            w.push(Section::Modes, Op::ExecutionMode, &[&[id, ExecutionMode::MaximallyReconvergesKHR.0]]);
        }
    }

    /// Gives the instruction of the reflection that stands for the kernel.
    fn describe(&self, id: Id) -> Id {
        let (w, module, function) = (self.w, &self.writer.program.module, self.function);
        let numbers = |kind: Metadata| {
            let node = module.attached(function.attachments.iter().copied(), kind);
            let items = node.map_or(&[][..], |node| module.tuple(node));
            items.iter().filter_map(|&item| module.metadata_integer(item)).map(|it| it as u32).collect::<Vec<_>>()
        };
        if !numbers(Metadata::SubGroupSize).is_empty() {
            w.need(Feature::SizeControl);
        }
        let mut attributes = Vec::new();
        for kind in
            [Metadata::WorkGroupSize, Metadata::SubGroupSize].into_iter().filter(|&kind| !numbers(kind).is_empty())
        {
            attributes.push(format!(
                "{}({})",
                kind.name(),
                numbers(kind).iter().map(u32::to_string).collect::<Vec<_>>().join(",")
            ));
        }
        let flags =
            if self.kernel.globals.contains(&Global::Told(Told::PrintBuffer)) { reflection::MAY_PRINT } else { 0 };
        let (name, attributes) =
            (w.text(Op::String, &function.name), w.text(Op::String, attributes.join(" ").as_bytes()));
        let kernel =
            reflect(w, reflection::KERNEL, &[id, name], &[function.parameters.len() as u32, flags], &[attributes]);
        if let size @ [_, _, _] = &numbers(Metadata::WorkGroupSize)[..] {
            reflect(w, reflection::REQUIRED_SIZE, &[kernel], size, &[]);
        }
        kernel
    }
}

impl Block {
    fn words(&self, w: &Words, offset: u32, size: u32) -> Lanes {
        let (first, ty) = (self.offsets.partition_point(|&earlier| earlier < offset) as u32, w.ty(WORD));
        let pointer =
            |member| w.value(Op::AccessChain, w.pointer_type(self.class, ty), &[self.variable, w.number(member)]);
        (first..first + size.div_ceil(4))
            .map(|member| Lane::new(WORD, w.value(Op::Load, ty, &[pointer(member)])))
            .collect()
    }
}
