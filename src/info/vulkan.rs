//! What a Vulkan module's reflection tells its host, and which features of a device the module needs.

use std::collections::{BTreeSet, HashMap};

use spivot_common::consumer::vulkan::{FLOAT_MODES, FMA, Feature};
use spivot_common::conventions::reflection as r;
use spivot_common::spirv::binary::{Binary, Id, Instruction};
use spivot_common::spirv::{ExecutionMode, InstructionClass, Op, Scope, StorageClass};

use super::{Argument, Info, Placement, string};
use crate::Result;

/// Each instruction of the reflection, with its kind and the fields that its operands are. Those of an argument follow
/// the kernel and the argument's number.
const KINDS: [(u32, &str, &str); 22] = [
    (r::VALUE_PUSHED, "value", "argument offset size"),
    (r::VALUE_IN_UNIFORM, "value", "argument set binding offset size"),
    (r::BUFFER_PUSHED, "buffer", "argument offset size"),
    (r::BUFFER_IN_UNIFORM, "buffer", "argument set binding offset size"),
    (r::LOCAL_MEMORY, "local", "argument spec_id size"),
    (r::SAMPLED_IMAGE, "sampled_image", "argument set binding"),
    (r::STORAGE_IMAGE, "storage_image", "argument set binding"),
    (r::SAMPLER, "sampler", "argument set binding"),
    (r::STORAGE_TEXELS, "storage_texel_buffer", "argument set binding"),
    (r::UNIFORM_TEXELS, "uniform_texel_buffer", "argument set binding"),
    (r::CHANNEL_ORDER_PUSHED, "channel_order", "argument offset size"),
    (r::CHANNEL_TYPE_PUSHED, "channel_type", "argument offset size"),
    (r::CHANNEL_ORDER_IN_UNIFORM, "channel_order", "argument set binding offset size"),
    (r::CHANNEL_TYPE_IN_UNIFORM, "channel_type", "argument set binding offset size"),
    (r::SAMPLER_MASK, "sampler_mask", "argument offset size"),
    (r::WORK_GROUP_SIZE, "work_group_size", "spec_id"),
    (r::WORK_DIMENSIONS, "work_dimensions", "spec_id"),
    (r::GLOBAL_OFFSET, "global_offset", "offset size"),
    (r::CONSTANTS, "constants", "offset size data"),
    (r::VARIABLES, "variables", "offset size data"),
    (r::PRINT_BUFFER, "printf_buffer", "offset size value"),
    (r::LITERAL_SAMPLER, "literal_sampler", "set binding value"),
];

#[derive(Default)]
struct Survey<'a> {
    reflection: Id,
    /// The strings, constants and types, and the instructions of the reflection.
    definitions: HashMap<Id, Instruction<'a>>,
    types: HashMap<Id, Id>,
    /// The position of each kernel's entry point, by its name.
    kernels: HashMap<String, usize>,
    features: BTreeSet<Feature>,
}

/// Adds to what [`super::inspect`] has found.
pub fn complete(mut info: Info, module: &Binary) -> Result<Info> {
    let kernels = info.kernels.iter().enumerate().map(|(index, kernel)| (kernel.name.clone(), index)).collect();
    let mut survey = Survey { kernels, ..Survey::default() };
    for it in module.instructions() {
        survey.types.insert(it.id, it.ty);
        match it.op {
            Op::ExtInstImport if string(&it, 0)?.starts_with(r::SET) => survey.reflection = it.id,
            Op::ExtInst if it.operand(0)? == survey.reflection => survey.reflect(it, &mut info)?,
            Op::String | Op::Constant | Op::TypeInt | Op::TypeFloat | Op::TypePointer => {
                _ = survey.definitions.insert(it.id, it)
            }
            _ => survey.find_features(&it),
        }
    }
    let is_later = info.version.as_str() > "1.5";
    let features = survey.features.iter().map(|feature| feature.info().name.to_owned()).collect();
    Ok(Info { environment: Some(if is_later { "vulkan1.3" } else { "vulkan1.2" }.to_owned()), features, ..info })
}

impl<'a> Survey<'a> {
    fn operand(&self, id: Id, op: Op, index: usize) -> Option<u32> {
        self.definitions.get(&id).filter(|it| it.op == op)?.operands.get(index).copied()
    }

    fn text(&self, id: Option<u32>) -> Option<String> {
        string(self.definitions.get(&id?).filter(|it| it.op == Op::String)?, 0).ok().filter(|text| !text.is_empty())
    }

    fn reflect(&mut self, it: Instruction<'a>, info: &mut Info) -> Result<()> {
        self.definitions.insert(it.id, it);
        let ([_, instruction], operands) = it.split()?;
        if instruction == r::KERNEL {
            let [name, attributes] = [1, 4].map(|index| self.text(operands.get(index).copied()).unwrap_or_default());
            let size = attributes.split_once("reqd_sub_group_size(").and_then(|(_, rest)| rest.split(')').next());
            if let Some((size, &kernel)) = size.zip(self.kernels.get(&name)) {
                info.kernels[kernel].execution_modes.push(format!("SubgroupSize {size}"));
                self.features.insert(Feature::SizeControl);
            }
        }
        let number = |id: Id| self.operand(id, Op::Constant, 0);
        let kernel = || self.kernels.get(&self.text(self.operand(*operands.first()?, Op::ExtInst, 3))?).copied();
        if let (r::REQUIRED_SIZE, Some(kernel)) = (instruction, kernel()) {
            let sizes: Vec<_> =
                operands[1..].iter().filter_map(|&id| number(id)).map(|size| size.to_string()).collect();
            info.kernels[kernel].execution_modes.push(format!("LocalSize {}", sizes.join(" ")));
        }
        let Some(&(_, kind, fields)) = KINDS.iter().find(|row| row.0 == instruction) else { return Ok(()) };
        let (mut place, is_argument) =
            (Placement { kind: kind.to_owned(), ..Placement::default() }, fields.starts_with("argument"));
        let mut rest = operands.iter().copied().skip(usize::from(is_argument));
        for (field, id) in fields.split(' ').zip(rest.by_ref()) {
            match field {
                "set" => place.set = number(id),
                "binding" => place.binding = number(id),
                "offset" => place.offset = number(id),
                "size" => place.size = number(id),
                "spec_id" => place.spec_id = number(id),
                "data" => place.data = bytes(&self.text(Some(id)).unwrap_or_default()),
                _ => place.value = number(id),
            }
        }
        let Some(kernel) = kernel().filter(|_| is_argument).map(|kernel| &mut info.kernels[kernel]) else {
            info.resources.push(place);
            return Ok(());
        };
        if kind.starts_with("channel") || kind == "sampler_mask" {
            kernel.resources.push(place);
            return Ok(());
        }
        let about = rest.next().unwrap_or(0);
        let [name, type_name] = [2, 3].map(|index| self.text(self.operand(about, Op::ExtInst, index)));
        let position =
            kernel.arguments.partition_point(|it| it.placement.as_ref().is_some_and(|it| it.value < place.value));
        kernel.arguments.insert(
            position,
            Argument { name, type_name: type_name.unwrap_or(kind.to_owned()), placement: Some(place) },
        );
        Ok(())
    }

    /// Gives the width of a type of numbers, and whether they are floats.
    fn width(&self, ty: Id) -> Option<(u32, bool)> {
        self.operand(ty, Op::TypeInt, 0)
            .map(|bits| (bits, false))
            .or(self.operand(ty, Op::TypeFloat, 0).map(|bits| (bits, true)))
    }

    /// A capability tells its feature, unless several share it. Those show in the instructions that use them.
    fn find_features(&mut self, it: &Instruction) {
        let first = it.operands.first().copied().unwrap_or(0);
        let found = match (it.op, it.operands) {
            (Op::Capability, _) => {
                let mut owners =
                    Feature::ALL.iter().filter(|feature| feature.info().capability.is_some_and(|it| it.0 == first));
                owners.next().copied().filter(|_| owners.next().is_none())
            }
            (Op::ExecutionMode, &[_, mode]) if mode == ExecutionMode::MaximallyReconvergesKHR.0 => {
                Some(Feature::Reconvergence)
            }
            (Op::ExecutionMode, &[_, mode, bits]) => {
                FLOAT_MODES.iter().find(|row| row.0.0 == mode).map(|row| Feature::for_width(row.1, bits))
            }
            (Op::FmaKHR, _) => self.width(it.ty).map(|(bits, _)| Feature::for_width(FMA, bits)),
            (Op::ReadClockKHR, _) if self.operand(first, Op::Constant, 0) == Some(Scope::Device.0) => {
                Some(Feature::DeviceClock)
            }
            (Op::ReadClockKHR, _) => Some(Feature::SubGroupClock),
            (op, _) if op.is_of(InstructionClass::Atomic) => {
                let pointer = self.types.get(&first).copied().unwrap_or(0);
                let is_local = self.operand(pointer, Op::TypePointer, 0) == Some(StorageClass::Workgroup.0);
                let is_long =
                    self.operand(pointer, Op::TypePointer, 1).and_then(|ty| self.width(ty)) == Some((64, false));
                is_long.then_some(if is_local { Feature::LocalInt64Atomics } else { Feature::GlobalInt64Atomics })
            }
            (op, operands) if op.is_of(InstructionClass::NonUniform) => {
                let types = [it.ty].into_iter().chain(operands.get(1).and_then(|value| self.types.get(value)).copied());
                let is_extended =
                    types.filter_map(|ty| self.width(ty)).any(|width| matches!(width, (64, false) | (16, true)));
                is_extended.then_some(Feature::SubGroupTypes)
            }
            _ => None,
        };
        self.features.extend(found);
    }
}

fn bytes(hexadecimal: &str) -> Vec<u8> {
    let byte = |digits: &[u8]| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    hexadecimal.as_bytes().chunks(2).filter_map(byte).collect()
}
