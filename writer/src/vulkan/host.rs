//! Tells the host what all kernels of the module share, in clspv's reflection.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use spivot_common::conventions::reflection;
use spivot_common::spirv::{BuiltIn, Decoration, Op};
use spivot_passes::for_vulkan::{PRINT_BUFFER_BYTES, print_formats};

use super::instance::{Global, Kernel, Setting, Told, Writer};
use super::numbers::WORD;
use super::words::{Id, Section, Words};

pub struct Host {
    /// Where the push constants have what the host tells every kernel.
    pub offsets: BTreeMap<Told, u32>,
    /// A kernel's own push constants start here.
    pub bytes: u32,
    /// The descriptor set of a kernel's own arguments. Literal samplers have the first, if there are any.
    pub set: u32,
}

/// Writes an instruction of the reflection, whose operands are some ids, then numbers, and then ids again.
pub fn reflect(w: &Words, instruction: u32, first: &[Id], numbers: &[u32], last: &[Id]) -> Id {
    let set = w.text(Op::ExtInstImport, format!("{}{}", reflection::SET, reflection::REVISION).as_bytes());
    let numbers: Vec<_> = numbers.iter().map(|&number| w.number(number)).collect();
    w.define(Section::Reflection, Op::ExtInst, w.void(), &[&[set, instruction], first, &numbers, last].concat())
}

impl Host {
    pub fn new(writer: &Writer, kernels: &[Kernel]) -> Self {
        let (w, mut host) = (writer.words, Self { offsets: BTreeMap::new(), bytes: 0, set: 0 });
        let sizes = [0, 1, 2].map(Setting::WorkGroupSize);
        let lanes = w.ids(&sizes.map(|size| writer.setting(size)));
        let whole = w.define(Section::Globals, Op::SpecConstantComposite, w.vector_type(w.ty(WORD), 3), &lanes);
        w.decorate(whole, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize.0]);
        reflect(w, reflection::WORK_GROUP_SIZE, &[], &sizes.map(|size| writer.spec_id(size)), &[]);
        if writer.has_setting(Setting::Dimensions) {
            reflect(w, reflection::WORK_DIMENSIONS, &[], &[writer.spec_id(Setting::Dimensions)], &[]);
        }

        let mut samplers = 0;
        for &global in kernels.iter().flat_map(|kernel| &kernel.globals).collect::<BTreeSet<_>>() {
            match global {
                Global::Told(told @ Told::GlobalOffset(axis)) => {
                    if host.bytes == 0 {
                        reflect(w, reflection::GLOBAL_OFFSET, &[], &[0, 12], &[]);
                    }
                    host.offsets.insert(told, 4 * axis);
                    host.bytes = 12;
                }
                Global::Told(told @ Told::Data(index)) => {
                    let (buffer, mut text) = (&writer.program.data.buffers[index], String::new());
                    for byte in &buffer.bytes {
                        _ = write!(text, "{byte:02x}");
                    }
                    let instruction = if buffer.is_constant { reflection::CONSTANTS } else { reflection::VARIABLES };
                    reflect(w, instruction, &[], &[host.add_address(told), 8], &[w.text(Op::String, text.as_bytes())]);
                }
                Global::Told(told @ Told::PrintBuffer) => {
                    reflect(w, reflection::PRINT_BUFFER, &[], &[host.add_address(told), 8, PRINT_BUFFER_BYTES], &[]);
                    for (number, (text, sizes)) in (0..).zip(print_formats(&writer.program.module)) {
                        reflect(
                            w,
                            reflection::PRINT_FORMAT,
                            &[w.number(number), w.text(Op::String, text)],
                            &sizes,
                            &[],
                        );
                    }
                }
                Global::Sampler(bits) => {
                    bind(w, writer.global(global), 0, samplers);
                    reflect(w, reflection::LITERAL_SAMPLER, &[], &[0, samplers, bits], &[]);
                    (samplers, host.set) = (samplers + 1, 1);
                }
                _ => {}
            }
        }
        host
    }

    fn add_address(&mut self, told: Told) -> u32 {
        let offset = self.bytes.next_multiple_of(8);
        self.offsets.insert(told, offset);
        self.bytes = offset + 8;
        offset
    }
}

pub fn bind(w: &Words, variable: Id, set: u32, binding: u32) {
    w.decorate(variable, Decoration::DescriptorSet, &[set]);
    w.decorate(variable, Decoration::Binding, &[binding]);
}
