//! Every builtin, stated once.
//!
//! A [`Row`] relates an OpenCL C function to a SPIR-V instruction, and a [`Variable`] relates one to a builtin
//! variable. The writer goes from a call to the row with [`Match::of_call`], and the reader from an instruction to the
//! row with [`Match::for_opencl`]. The `__spirv_*` names need no rows: they follow from the grammar ([`Friendly`]), and
//! rows only check their types.

pub mod backend;
pub mod convert;
mod describe;
mod friendly;
mod matching;
mod meaning;
pub mod minifloat;
pub mod motion;
mod pattern;
pub mod recode;
mod row;
mod rows;
mod shape;
mod spelling;
pub mod tiles;
mod types;
mod variables;

pub use describe::{manual, signatures};
pub use friendly::{Friendly, Postfixes, friendly_name, friendly_opaque_name, is_callable};
pub use matching::{Match, OperandInfo, Signature};
pub use meaning::{Meaning, builtin_of};
pub use pattern::NameParts;
pub use row::{
    BlockCall, Extent, Form, Instruction, Order, Parameter, Role, Row, Scope, Source, Storage, Usage, block_position,
};
pub use shape::{Image, Kind, Opaque, Shape};
pub use spelling::{Name, Scheme};
pub use types::{Access, Class, Generic, Images, Overload, Pointee, Ty};
pub use variables::{Variable, VariableType};

/// Whether OpenCL C has a builtin function of this name.
pub fn is_opencl_name(identifier: &str) -> bool {
    Variable::named(identifier).is_some() || matching::rows_named(identifier).next().is_some()
}

/// The orders among SPIR-V's memory semantics.
pub mod semantics {
    use crate::spirv::MemorySemantics;

    pub const RELAXED: u32 = 0;
    pub const ACQUIRE: u32 = MemorySemantics::Acquire.0;
    pub const RELEASE: u32 = MemorySemantics::Release.0;
    pub const ACQUIRE_RELEASE: u32 = MemorySemantics::AcquireRelease.0;
    pub const SEQUENTIAL: u32 = MemorySemantics::SequentiallyConsistent.0;
    pub const ORDERS: u32 = ACQUIRE | RELEASE | ACQUIRE_RELEASE | SEQUENTIAL;

    /// An atomic with an order orders all memory, whatever it points to.
    pub const fn of_atomic(order: u32) -> u32 {
        if order == RELAXED { order } else { order | ALL_MEMORY }
    }

    pub const ALL_MEMORY: u32 = MemorySemantics::WorkgroupMemory.0 | MemorySemantics::CrossWorkgroupMemory.0;

    /// Semantics that a kernel may have, and that are at least as strong: one order, and no memory of shaders.
    pub fn for_kernel(bits: u32) -> u32 {
        use MemorySemantics as M;
        let order = match bits & ORDERS {
            orders if orders.count_ones() <= 1 => orders,
            orders if orders & SEQUENTIAL != 0 => SEQUENTIAL,
            _ => ACQUIRE_RELEASE,
        };
        let buffers = if bits & M::UniformMemory.0 != 0 { M::CrossWorkgroupMemory.0 } else { 0 };
        order | buffers | bits & (ALL_MEMORY | M::SubgroupMemory.0 | M::ImageMemory.0)
    }
}

/// The image operands that OpenCL C can say.
pub mod image_operands {
    use crate::spirv::ImageOperands;

    pub const LOD: u32 = ImageOperands::Lod.0;
    pub const GRAD: u32 = ImageOperands::Grad.0;
    pub const SAMPLE: u32 = ImageOperands::Sample.0;
    pub const ZERO_EXTEND: u32 = ImageOperands::ZeroExtend.0;
    pub const SIGN_EXTEND: u32 = ImageOperands::SignExtend.0;
    /// Those that have no operands of their own and do not pick an overload.
    pub const FLAGS: u32 = ZERO_EXTEND | SIGN_EXTEND | ImageOperands::Nontemporal.0;
}
