//! Where the host puts each argument of a kernel.

use std::collections::BTreeMap;

use spivot_common::conventions::space::LOCAL;
use spivot_common::conventions::{Metadata, reflection};
use spivot_common::spirv::{Dim, Op};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{Attr, Function, Module, TypeKind};

use crate::vulkan::function::Image;
use crate::vulkan::host::{Host, reflect};
use crate::vulkan::instance::{Global, Kernel, Setting, Told, Writer};
use crate::vulkan::words::Id;

/// Every device has uniform buffers of this size, less the word that a struct has no member for.
const MOST_BYTES: u64 = 16380;

#[derive(Clone, Copy)]
pub enum Argument {
    /// It has so many bytes at this offset. A buffer is its address.
    Bytes { offset: u32, size: u32, is_buffer: bool },
    /// It is the kernel's first, second or later argument in local memory, and has this alignment.
    Local { index: u32, alignment: u32 },
    /// It has this binding, and is of the kind that this instruction of the reflection stands for.
    Descriptor { binding: u32, kind: u32 },
}

pub struct Arguments {
    pub all: Vec<Argument>,
    /// Where the push constants have what the host tells this kernel.
    pub told: BTreeMap<Told, u32>,
    /// The binding of the uniform buffer that has the arguments, if they do not fit in the push constants.
    pub uniform: Option<u32>,
}

impl Arguments {
    pub fn of(writer: &Writer, host: &Host, kernel: &Kernel) -> Result<Self> {
        let (module, room) = (&writer.program.module, writer.words.device.push_bytes);
        let (mut told, mut pushed) = (BTreeMap::new(), host.bytes);
        for global in &kernel.globals {
            match *global {
                Global::Told(own @ (Told::ChannelOrder(_) | Told::ChannelType(_) | Told::SamplerMask(_))) => {
                    told.insert(own, pushed);
                    pushed += 4;
                }
                Global::Told(shared) => told.extend(host.offsets.get_key_value(&shared)),
                _ => {}
            }
        }
        if pushed > room {
            return Err(Error::limit(format!(
                "the kernel's tables and images need more than {room} bytes of push constants"
            )));
        }
        let function = &module.functions[kernel.function];
        let (all, end, _) = lay_out(module, function, pushed);
        if end <= room.into() {
            return Ok(Self { all, told, uniform: None });
        }
        let (all, end, bindings) = lay_out(module, function, 0);
        if end > MOST_BYTES {
            return Err(Error::limit(format!("the arguments have {end} bytes, and Vulkan takes at most {MOST_BYTES}"))
                .with_help("pass the large ones in a buffer"));
        }
        Ok(Self { all, told, uniform: Some(bindings) })
    }

    /// Tells the host of them. `kernel` is the instruction that stands for the kernel.
    pub fn reflect(&self, writer: &Writer, function: &Function, kernel: Id, set: u32) {
        let (w, module) = (writer.words, &writer.program.module);
        let listed = |kind: Metadata, index: usize| {
            let node = module.attached(function.attachments.iter().copied(), kind);
            node.and_then(|node| module.metadata_string(*module.tuple(node).get(index)?)).unwrap_or_default()
        };
        for (index, &argument) in self.all.iter().enumerate() {
            let texts =
                [Metadata::ArgumentNames, Metadata::ArgumentTypes].map(|kind| w.text(Op::String, listed(kind, index)));
            let info = reflect(w, reflection::ARGUMENT_INFO, &texts, &[], &[]);
            let (instruction, numbers) = match (argument, self.uniform) {
                (Argument::Bytes { offset, size, is_buffer }, None) => {
                    (if is_buffer { reflection::BUFFER_PUSHED } else { reflection::VALUE_PUSHED }, vec![offset, size])
                }
                (Argument::Bytes { offset, size, is_buffer }, Some(binding)) => {
                    let instruction =
                        if is_buffer { reflection::BUFFER_IN_UNIFORM } else { reflection::VALUE_IN_UNIFORM };
                    (instruction, vec![set, binding, offset, size])
                }
                (Argument::Local { index, .. }, _) => {
                    (reflection::LOCAL_MEMORY, vec![writer.spec_id(Setting::LocalBytes(index)), 1])
                }
                (Argument::Descriptor { binding, kind }, _) => (kind, vec![set, binding]),
            };
            reflect(w, instruction, &[kernel, w.number(index as u32)], &numbers, &[info]);
        }
        for (&told, &offset) in &self.told {
            let (instruction, index) = match told {
                Told::ChannelOrder(index) => (reflection::CHANNEL_ORDER_PUSHED, index),
                Told::ChannelType(index) => (reflection::CHANNEL_TYPE_PUSHED, index),
                Told::SamplerMask(index) => (reflection::SAMPLER_MASK, index),
                _ => continue,
            };
            reflect(w, instruction, &[kernel], &[index as u32, offset, 4], &[]);
        }
    }
}

/// Puts the bytes of the arguments from an offset on. It also gives where they end, and how many bindings are taken.
fn lay_out(module: &Module, function: &Function, start: u32) -> (Vec<Argument>, u64, u32) {
    let (types, mut all) = (&module.types, Vec::new());
    let (mut end, mut bindings, mut locals) = (u64::from(start), 0, 0);
    for (position, parameter) in function.parameters.iter().enumerate() {
        let attributes = module.attributes[function.attributes].parameter(position);
        all.push(match types.kind(parameter.ty) {
            TypeKind::Target(_) => {
                let kind =
                    match Image::of(types, parameter.ty).map(|image| (image.dim == Dim::Buffer, image.is_storage)) {
                        None => reflection::SAMPLER,
                        Some((false, false)) => reflection::SAMPLED_IMAGE,
                        Some((false, true)) => reflection::STORAGE_IMAGE,
                        Some((true, false)) => reflection::UNIFORM_TEXELS,
                        Some((true, true)) => reflection::STORAGE_TEXELS,
                    };
                bindings += 1;
                Argument::Descriptor { binding: bindings - 1, kind }
            }
            TypeKind::Pointer(LOCAL) => {
                locals += 1;
                Argument::Local {
                    index: locals - 1,
                    alignment: attributes.number(Attr::Align).unwrap_or(0).clamp(16, 1 << 16) as u32,
                }
            }
            _ => {
                let copied = attributes.ty(Attr::ByVal);
                let ty = &types[copied.unwrap_or(parameter.ty)];
                let offset = end.next_multiple_of(ty.alignment.clamp(4, 8));
                end = (offset + ty.size).next_multiple_of(4).min(u32::MAX.into());
                let is_buffer = copied.is_none() && types.space(parameter.ty).is_some();
                Argument::Bytes { offset: offset as u32, size: ty.size as u32, is_buffer }
            }
        });
    }
    (all, end, bindings)
}
