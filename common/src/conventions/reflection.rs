//! The instructions of `NonSemantic.ClspvReflection`, with which a Vulkan module tells its host how to launch it.
//!
//! Every operand is the id of a constant, of a string or of another such instruction.

/// The instruction set's name. A revision follows it.
pub const SET: &str = "NonSemantic.ClspvReflection.";
pub const REVISION: u32 = 5;

pub const KERNEL: u32 = 1;
pub const ARGUMENT_INFO: u32 = 2;
pub const VALUE_IN_UNIFORM: u32 = 6;
pub const VALUE_PUSHED: u32 = 7;
pub const SAMPLED_IMAGE: u32 = 8;
pub const STORAGE_IMAGE: u32 = 9;
pub const SAMPLER: u32 = 10;
pub const LOCAL_MEMORY: u32 = 11;
pub const WORK_GROUP_SIZE: u32 = 12;
pub const WORK_DIMENSIONS: u32 = 14;
pub const GLOBAL_OFFSET: u32 = 15;
pub const LITERAL_SAMPLER: u32 = 23;
pub const REQUIRED_SIZE: u32 = 24;
pub const BUFFER_PUSHED: u32 = 26;
pub const BUFFER_IN_UNIFORM: u32 = 27;
pub const CHANNEL_ORDER_PUSHED: u32 = 30;
pub const CHANNEL_TYPE_PUSHED: u32 = 31;
pub const CHANNEL_ORDER_IN_UNIFORM: u32 = 32;
pub const CHANNEL_TYPE_IN_UNIFORM: u32 = 33;
pub const STORAGE_TEXELS: u32 = 34;
pub const UNIFORM_TEXELS: u32 = 35;
pub const CONSTANTS: u32 = 36;
pub const VARIABLES: u32 = 37;
pub const PRINT_FORMAT: u32 = 38;
pub const PRINT_BUFFER: u32 = 40;
pub const SAMPLER_MASK: u32 = 41;

/// The flag of a [`KERNEL`] that may print.
pub const MAY_PRINT: u32 = 1;
