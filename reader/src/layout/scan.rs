//! The one pass over all words.

use spivot_common::spirv::binary::{Binary, Id, Instruction};
use spivot_common::spirv::{AddressingModel, Capability, ExecutionModel, MemoryModel, Op, Version, limits};
use spivot_common::{Error, Result};

use super::{BlockSpan, Entry, FunctionSpan, Layout, is_terminator};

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
    pub fn new(binary: &'a Binary<'a>) -> Result<Self> {
        let version = binary.version();
        if !version.is_known() {
            let known = format!("{} to {}", Version::V1_0, Version::LATEST);
            return Err(Error::unsupported(format!("the module is SPIR-V {version}, but only {known} can be read")));
        }
        let words = binary.words().len();
        let id_count = (binary.bound() as usize).min(words.max(limits::ID.most as usize + 1));
        let mut entries = Vec::with_capacity(id_count.min(words / 2) + 1);
        entries.push(Entry::default());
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
            blocks: Vec::new(),
            // The first stands for every id that has no definition.
            global_slots: 1,
            rows: vec![0; id_count],
            entries,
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
        for inst in binary.instructions() {
            scanner.visit(&inst).map_err(|error| inst.locate(error))?;
        }
        scanner.finish()
    }
}

impl<'a> Scanner<'a> {
    #[inline]
    fn visit(&mut self, inst: &Instruction<'a>) -> Result<()> {
        if inst.id != 0 || inst.op.info().is_some_and(|info| info.has_result) {
            let block = match self.place {
                Within::Module => 0,
                Within::Function => self.layout.blocks.len() + 1,
                Within::Block => self.layout.blocks.len(),
            };
            let slots = if block == 0 { &mut self.layout.global_slots } else { &mut self.local_slots };
            let slot = std::mem::replace(slots, *slots + 1);
            let entry = self.layout.entry_mut(inst.id)?;
            if entry.offset != 0 {
                return Err(Error::invalid(format!("%{} is already defined at word {}", inst.id, entry.offset)));
            }
            (entry.offset, entry.ty, entry.block, entry.slot) = (inst.offset, inst.ty, block as u32, slot);
        }
        match self.place {
            Within::Module => self.visit_in_module(inst),
            Within::Function => self.visit_between_blocks(inst),
            Within::Block => self.visit_in_block(inst),
        }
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
            Op::Name => layout.entry_mut(inst.operand(0)?)?.name = (inst.offset + 2, inst.string(1)?.0.len() as u32),
            Op::Decorate | Op::DecorateId | Op::DecorateString | Op::GroupDecorate => self.annotations.push(*inst),
            Op::MemberDecorate | Op::MemberDecorateString | Op::GroupMemberDecorate => self.annotations.push(*inst),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => layout.extended.push(*inst),
            Op::Function => {
                let blocks = layout.blocks.len()..layout.blocks.len();
                let slots = self.local_slots..self.local_slots;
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

    #[inline]
    fn visit_in_block(&mut self, inst: &Instruction<'a>) -> Result<()> {
        match inst.op {
            Op::FunctionCall => self.callees.push(inst.operand(0)?),
            op if is_terminator(op) => {
                self.layout.blocks.last_mut().expect("a block is open").terminator = inst.offset;
                self.place = Within::Function;
            }
            Op::Label | Op::Function | Op::FunctionParameter | Op::FunctionEnd => {
                return Err(Error::invalid("the block before this instruction has no terminator"));
            }
            _ => {}
        }
        Ok(())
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

fn shader(evidence: String) -> Error {
    Error::unsupported(format!("the module is a Vulkan or OpenGL shader, not an OpenCL kernel: {evidence}"))
        .with_help("spivot reads only modules for the OpenCL environment")
}
