//! The GPUs that a module can be read for.

use spivot_common::conventions::space::{CODE, CONSTANT, DEVICE, GENERIC, GLOBAL, HOST, LOCAL, PRIVATE};
use spivot_llvm::Release;
use spivot_llvm::ir::Convention;

/// All that sets one target apart, short of its intrinsics.
#[derive(Debug)]
pub struct Gpu {
    pub triple: &'static str,
    pub(super) driver: Driver,
    /// The parts of the data layout, each with the first and the last release that has it.
    layout: &'static [(&'static str, u32, u32)],
    pub(super) kernel_convention: Convention,
    /// The target's number for each of SPIR's address spaces.
    pub(super) spaces: &'static [(u32, u32)],
    /// The target's address space for the pointer that stands for an image.
    pub(super) image_space: u32,
    /// LLVM's name for each scope of SPIR-V, from `CrossDevice` to `Invocation`.
    pub(super) scopes: [&'static str; 5],
    pub(super) by_value: ByValue,
    pub(super) local_memory: LocalMemory,
    pub(super) sub_group_sizes: &'static [u64],
    /// Whether its libclc has the math functions for `half`.
    pub(super) has_half_library: bool,
}

/// What launches the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    NvidiaOpenCl,
    Cuda,
    Hsa,
}

/// How a kernel takes a struct or an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByValue {
    /// As `byval` in private memory, where the kernel may change it.
    Private,
    /// It is passed as `byref` in constant memory. The kernel works on a copy.
    Constant,
}

/// How a kernel takes local memory whose size the host chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalMemory {
    Pointer,
    /// It is passed as a 32-bit offset into the dynamic shared memory of the launch.
    Offset,
}

const FIRST: u32 = 0;
const LAST: u32 = u32::MAX;

const NVIDIA_OPENCL: Gpu = Gpu {
    triple: "nvptx64-nvidia-nvcl",
    driver: Driver::NvidiaOpenCl,
    layout: &[
        ("e", FIRST, LAST),
        ("p6:32:32", 21, LAST),
        ("i64:64-i128:128", FIRST, LAST),
        ("i256:256", 22, LAST),
        ("v16:16-v32:32-n16:32:64", FIRST, LAST),
    ],
    kernel_convention: Convention::PTX_KERNEL,
    spaces: &[(PRIVATE, 0), (GLOBAL, 1), (CONSTANT, 4), (LOCAL, 3), (GENERIC, 0), (DEVICE, 1), (HOST, 1), (CODE, 0)],
    image_space: 1,
    scopes: ["", "device", "block", "block", "block"],
    by_value: ByValue::Private,
    local_memory: LocalMemory::Pointer,
    sub_group_sizes: &[32],
    has_half_library: false,
};

const CUDA: Gpu = Gpu {
    triple: "nvptx64-nvidia-cuda",
    driver: Driver::Cuda,
    // CUDA cannot pass a buffer in a constant bank, so constant memory is global memory.
    spaces: &[(PRIVATE, 0), (GLOBAL, 1), (CONSTANT, 1), (LOCAL, 3), (GENERIC, 0), (DEVICE, 1), (HOST, 1), (CODE, 0)],
    local_memory: LocalMemory::Offset,
    ..NVIDIA_OPENCL
};

const AMD: Gpu = Gpu {
    triple: "amdgcn-amd-amdhsa",
    driver: Driver::Hsa,
    layout: &[
        ("e", FIRST, LAST),
        ("m:e", 22, LAST),
        ("p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32", FIRST, LAST),
        ("p7:160:256:256:32", 17, LAST),
        ("p8:128:128", 17, 20),
        ("p8:128:128:128:48", 21, LAST),
        ("p9:192:256:256:32", 18, LAST),
        ("i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048", FIRST, LAST),
        ("n32:64-S32-A5-G1", FIRST, LAST),
        ("ni:7", FIRST, 16),
        ("ni:7:8", 17, 17),
        ("ni:7:8:9", 18, LAST),
    ],
    kernel_convention: Convention::AMDGPU_KERNEL,
    spaces: &[(PRIVATE, 5), (GLOBAL, 1), (CONSTANT, 4), (LOCAL, 3), (GENERIC, 0), (DEVICE, 1), (HOST, 1), (CODE, 0)],
    image_space: 4,
    scopes: ["", "agent", "workgroup", "wavefront", "singlethread"],
    by_value: ByValue::Constant,
    local_memory: LocalMemory::Pointer,
    sub_group_sizes: &[32, 64],
    has_half_library: true,
};

impl Gpu {
    pub const ALL: &[Self] = &[NVIDIA_OPENCL, CUDA, AMD];

    pub(super) fn layout(&self, release: Release) -> String {
        let parts = self.layout.iter().filter(|&&(_, first, last)| (first..=last).contains(&release.0));
        parts.map(|part| part.0).collect::<Vec<_>>().join("-")
    }
}
