//! Lays out the program's tables and variables in buffers, which the host fills and keeps.

use spivot_common::conventions::space::{CONSTANT, LOCAL};
use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{ConstantId, ConstantKind, Module, Variable, VariableId, display};

/// The reflection has a buffer's content as hexadecimal text, in one instruction.
const MOST_BYTES: u64 = 131_000;
/// A pointer has these bits until the first kernel has worked it out. No address has them.
pub const UNSET_POINTER: u64 = 0xBFFF_FFFF_FFFF_FFFF;

pub struct Buffer {
    pub is_constant: bool,
    pub bytes: Vec<u8>,
}

pub struct Data {
    pub buffers: Vec<Buffer>,
    /// The buffer and the offset of each variable that is not local.
    pub places: Table<VariableId, Option<(usize, u64)>>,
}

impl Data {
    pub(super) fn of(module: &Module) -> Result<Self> {
        let mut data = Self { buffers: Vec::new(), places: Table::filled(None, module.variables.len()) };
        for (id, variable) in module.variables.iter().filter(|(_, variable)| is_data(variable)) {
            let (bytes, is_constant) = (content(module, variable)?.bytes, is_constant(variable));
            let alignment = variable.alignment.max(module.types[variable.ty].alignment).max(4);
            let start = |buffer: &Buffer| (buffer.bytes.len() as u64).next_multiple_of(alignment);
            let last = data.buffers.iter().rposition(|buffer| buffer.is_constant == is_constant);
            let index = last.filter(|&last| start(&data.buffers[last]) + bytes.len() as u64 <= MOST_BYTES);
            let index = index.unwrap_or_else(|| {
                data.buffers.push(Buffer { is_constant, bytes: Vec::new() });
                data.buffers.len() - 1
            });
            let (offset, buffer) = (start(&data.buffers[index]), &mut data.buffers[index]);
            buffer.bytes.resize(offset as usize, 0);
            buffer.bytes.extend(bytes);
            data.places[id] = Some((index, offset));
        }
        Ok(data)
    }
}

pub fn is_data(variable: &Variable) -> bool {
    variable.space != LOCAL && !variable.name.starts_with(b"llvm.")
}

pub fn is_constant(variable: &Variable) -> bool {
    // `relocations` marks what it writes.
    (variable.is_constant || variable.space == CONSTANT) && !variable.is_externally_initialized
}

/// What a variable holds at first.
pub struct Content {
    /// They fill whole words, and at least one.
    bytes: Vec<u8>,
    /// The parts that are made of an address, each with its offset.
    pub unknown: Vec<(u64, ConstantId)>,
}

pub fn content(module: &Module, variable: &Variable) -> Result<Content> {
    let size = module.types[variable.ty].size.max(1).next_multiple_of(4);
    if size > MOST_BYTES {
        let name = display(&variable.name);
        let message = format!("`{name}` has {size} bytes, and a variable on Vulkan has at most {MOST_BYTES}");
        return Err(Error::limit(message).with_help("pass it to the kernel as a buffer"));
    }
    let mut content = Content { bytes: vec![0; size as usize], unknown: Vec::new() };
    let mut pending = Vec::from_iter(variable.initializer.map(|whole| (0, whole)));
    while let Some((offset, id)) = pending.pop() {
        let (constant, rest) = (&module.constants[id], &mut content.bytes[offset as usize..]);
        let mut fill = |bytes: &[u8]| {
            let length = bytes.len().min(module.types[constant.ty].size as usize);
            rest[..length].copy_from_slice(&bytes[..length]);
        };
        match &constant.kind {
            _ if module.types[constant.ty].size == 0 => {}
            ConstantKind::Null | ConstantKind::Undefined { .. } => {}
            ConstantKind::Bits(limbs) => fill(&limbs[0].to_le_bytes()),
            ConstantKind::Data(bytes) => fill(bytes),
            ConstantKind::Aggregate(members) => {
                for (index, &member) in (0..).zip(members) {
                    pending.push((offset + module.types.member(constant.ty, index).1, member));
                }
            }
            _ => {
                fill(&UNSET_POINTER.to_le_bytes());
                content.unknown.push((offset, id));
            }
        }
    }
    Ok(content)
}
