//! SPIR's address spaces, and the storage classes that they stand for.

use crate::spirv::StorageClass;

pub const PRIVATE: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const CONSTANT: u32 = 2;
pub const LOCAL: u32 = 3;
pub const GENERIC: u32 = 4;
/// The part of global memory that only the device reaches.
pub const DEVICE: u32 = 5;
/// The part of global memory that lies on the host.
pub const HOST: u32 = 6;
/// The space of builtin variables.
pub const INPUT: u32 = 7;
/// The space of functions whose address is taken.
pub const CODE: u32 = 9;

pub const STORAGE_CLASSES: &[(u32, StorageClass)] = &[
    (PRIVATE, StorageClass::Function),
    (GLOBAL, StorageClass::CrossWorkgroup),
    (CONSTANT, StorageClass::UniformConstant),
    (LOCAL, StorageClass::Workgroup),
    (GENERIC, StorageClass::Generic),
    (DEVICE, StorageClass::DeviceOnlyALTERA),
    (HOST, StorageClass::HostOnlyALTERA),
    (INPUT, StorageClass::Input),
    (8, StorageClass::Output),
    (CODE, StorageClass::CodeSectionINTEL),
    (10, StorageClass::Private),
];

/// What source code calls the spaces, by number.
pub const NAMES: [&str; 7] = ["private", "global", "constant", "local", "generic", "device", "host"];

/// The space in which a builtin takes a pointer. One that source code cannot name counts as private.
pub fn of(storage: StorageClass) -> u32 {
    super::llvm_side(STORAGE_CLASSES, storage).filter(|&space| space <= HOST).unwrap_or(PRIVATE)
}
