//! The one pass over all words.

use spivot_common::spirv::binary::{Binary, Id, Instruction, Instructions};
use spivot_common::spirv::{AddressingModel, Capability, ExecutionModel, MemoryModel, Op, Version};
use spivot_common::{Error, Result};

use super::{BlockSpan, FunctionSpan, Layout, Notes, is_terminator};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Module,
    /// The scan is in a function, before its first block or after a terminator.
    Function,
    Block,
}

struct Scanner<'a> {
    layout: Layout<'a>,
    place: Within,
    local_slots: u32,
    has_memory_model: bool,
    annotations: Vec<Instruction<'a>>,
    callees: Vec<Id>,
}

impl<'a> Layout<'a> {
    /// The lengths of the instructions need not be checked yet.
    pub fn new(binary: &'a Binary<'a>) -> Result<Self> {
        // A wrong length is the likelier cause of whatever else seems wrong.
        Self::scan(binary).or_else(|error| binary.instructions().check_lengths().and(Err(error)))
    }

    fn scan(binary: &'a Binary<'a>) -> Result<Self> {
        let version = binary.version();
        if !version.is_known() {
            let known = format!("{} to {}", Version::V1_0, Version::LATEST);
            return Err(Error::unsupported(format!("the module is SPIR-V {version}, but only {known} can be read")));
        }
        // An instruction that defines an id has at least two words.
        let dense_ids = (binary.bound() as usize).min(binary.words().len() / 2);
        let layout = Layout {
            binary,
            addressing: AddressingModel::Physical64,
            capabilities: Vec::new(),
            entry_points: Vec::new(),
            execution_modes: Vec::new(),
            sources: Vec::new(),
            globals: Vec::new(),
            extended: Vec::new(),
            functions: Vec::new(),
            function_indices: Vec::new(),
            blocks: Vec::new(),
            // The first stands for every id that has no definition.
            global_slots: 1,
            entries: vec![[0; 5]; dense_ids],
            sparse_entries: Default::default(),
            notes: vec![Notes::default()],
            decorations: Vec::new(),
            marks: Default::default(),
        };
        let mut scanner = Scanner {
            layout,
            place: Within::Module,
            local_slots: 0,
            has_memory_model: false,
            annotations: vec![],
            callees: vec![],
        };
        let mut rest = binary.instructions();
        while let Some(inst) = rest.next() {
            scanner.visit(&inst).map_err(|error| inst.locate(error))?;
            if scanner.place == Within::Block {
                rest = scanner.scan_block(rest)?;
            }
        }
        rest.check_lengths()?;
        scanner.finish()
    }
}

impl<'a> Scanner<'a> {
    /// Notes the result of an instruction, if it has one. `block` is what [`super::Entry::block`] gets.
    #[inline(always)]
    fn define(&mut self, inst: &Instruction<'a>, block: usize) -> Result<()> {
        if inst.id == 0 && !inst.op.results().1 {
            return Ok(());
        }
        let slots = if block == 0 { &mut self.layout.global_slots } else { &mut self.local_slots };
        let slot = std::mem::replace(slots, *slots + 1);
        let [definition @ .., _] = self.layout.entry_mut(inst.id)?;
        if let [earlier @ 1..=u32::MAX, ..] = *definition {
            return Err(defined_again(inst.id, earlier));
        }
        *definition = [inst.offset, inst.ty, block as u32, slot];
        Ok(())
    }

    /// Visits an instruction that is in no block.
    fn visit(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let is_in_module = self.place == Within::Module;
        self.define(inst, if is_in_module { 0 } else { self.layout.blocks.len() + 1 })?;
        if is_in_module { self.visit_in_module(inst) } else { self.visit_between_blocks(inst) }
    }

    fn visit_in_module(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let layout = &mut self.layout;
        match inst.op {
            Op::Nop | Op::Extension | Op::MemberName | Op::ModuleProcessed | Op::Line | Op::NoLine => {}
            Op::DecorationGroup | Op::TypeForwardPointer => {}
            Op::Capability => layout.capabilities.push(Capability(inst.operand(0)?)),
            Op::MemoryModel => {
                let [addressing, memory] = inst.exactly()?;
                if matches!(MemoryModel(memory), MemoryModel::GLSL450 | MemoryModel::Vulkan) {
                    return Err(shader(format!("its memory model is {:?}", MemoryModel(memory))));
                }
                layout.addressing = AddressingModel(addressing);
                if layout.addressing > AddressingModel::Physical64 {
                    return Err(Error::unsupported(format!(
                        "{:?} is no addressing model of OpenCL",
                        layout.addressing
                    )));
                }
                self.has_memory_model = true;
            }
            Op::EntryPoint => match ExecutionModel(inst.operand(0)?) {
                ExecutionModel::Kernel => layout.entry_points.push(*inst),
                model if model.info().is_some() => return Err(shader(format!("it has a {model:?} entry point"))),
                model => return Err(Error::invalid(format!("unknown execution model {model:?}"))),
            },
            Op::ExecutionMode | Op::ExecutionModeId => layout.execution_modes.push(*inst),
            Op::Source | Op::SourceContinued | Op::SourceExtension | Op::String => layout.sources.push(*inst),
            Op::Name => layout.notes_mut(inst.operand(0)?)?.name = (inst.offset + 2, inst.string(1)?.0.len() as u32),
            Op::Decorate | Op::DecorateId | Op::DecorateString | Op::GroupDecorate => self.annotations.push(*inst),
            Op::MemberDecorate | Op::MemberDecorateString | Op::GroupMemberDecorate => self.annotations.push(*inst),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => layout.extended.push(*inst),
            Op::Function => {
                let blocks = layout.blocks.len()..layout.blocks.len();
                let slots = self.local_slots..self.local_slots;
                layout.function_indices.resize(layout.global_slots as usize - 1, None);
                layout.function_indices.push(Some(layout.functions.len() as u32));
                layout.functions.push(FunctionSpan { header: *inst, parameters: Vec::new(), blocks, slots, calls: 0 });
                self.place = Within::Function;
            }
            _ => layout.globals.push(*inst),
        }
        Ok(())
    }

    fn visit_between_blocks(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let function = self.layout.functions.last_mut().expect("a function is open");
        match inst.op {
            Op::FunctionParameter if function.blocks.is_empty() => function.parameters.push(inst.id),
            Op::Label => {
                inst.exactly::<0>()?;
                function.blocks.end += 1;
                self.layout.blocks.push(BlockSpan { label: inst.id, start: inst.offset + 2, terminator: 0 });
                self.place = Within::Block;
            }
            Op::FunctionEnd => (self.place, function.slots.end) = (Within::Module, self.local_slots),
            Op::Nop | Op::Line | Op::NoLine | Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {}
            _ => return Err(Error::invalid("the instruction is in a function but not in a block")),
        }
        Ok(())
    }

    /// Scans up to and with the terminator, and gives what follows.
    #[inline(never)]
    fn scan_block(&mut self, mut rest: Instructions<'a>) -> Result<Instructions<'a>> {
        let (binary, block) = (self.layout.binary, self.layout.blocks.len());
        for inst in rest.by_ref() {
            // Only an error needs the instruction in memory, so it is decoded again for that.
            let located = move |error| binary.instruction_at(inst.offset).locate(error);
            self.define(&inst, block).map_err(located)?;
            match inst.op {
                Op::FunctionCall => self.callees.push(binary.instruction_at(inst.offset).operand(0)?),
                op if is_terminator(op) => {
                    self.layout.blocks[block - 1].terminator = inst.offset;
                    self.place = Within::Function;
                    break;
                }
                Op::Label | Op::Function | Op::FunctionParameter | Op::FunctionEnd => {
                    return Err(located(Error::invalid("the block before this instruction has no terminator")));
                }
                _ => {}
            }
        }
        Ok(rest)
    }

    fn finish(self) -> Result<Layout<'a>> {
        let mut layout = self.layout;
        if let Some(function) = layout.functions.last().filter(|_| self.place != Within::Module) {
            return Err(function.header.locate(Error::invalid("the module is cut short: this function has no end")));
        }
        if !self.has_memory_model {
            return Err(Error::invalid("the module has no OpMemoryModel"));
        }
        if layout.capabilities.contains(&Capability::Shader) && !layout.capabilities.contains(&Capability::Kernel) {
            return Err(shader("it has the Shader capability".into()));
        }
        for callee in self.callees {
            if let Ok(index) = layout.function_index(callee) {
                layout.functions[index].calls += 1;
            }
        }
        layout.index_decorations(&self.annotations)?;
        Ok(layout)
    }
}

#[cold]
fn defined_again(id: Id, offset: u32) -> Error {
    Error::invalid(format!("%{id} is already defined at word {offset}"))
}

fn shader(evidence: String) -> Error {
    Error::unsupported(format!("the module is a Vulkan or OpenGL shader, not an OpenCL kernel: {evidence}"))
        .with_help("spivot reads only modules for the OpenCL environment")
}
