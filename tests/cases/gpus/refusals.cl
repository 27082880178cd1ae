// What a GPU cannot have is refused by name, and does not keep the other kernels from being read.
// IMAGE-TARGET: nvptx64-nvidia-nvcl --kernel=width
// IMAGE-REFUSED: `OpImageQuerySizeLod` cannot be read for nvptx64-nvidia-nvcl, whose libclc has no images
// IMAGE-REFUSED: width`
// IMAGE-REFUSED: --kernel NAME
// UNUSED-TARGET: amdgcn-amd-amdhsa --kernel=ignores
// UNUSED-REFUSED: `OpTypeImage` cannot be read for amdgcn-amd-amdhsa, whose libclc has no images
// PIPE-TARGET: amdgcn-amd-amdhsa --kernel=sends
// PIPE-REFUSED: `OpWritePipe` cannot be read for amdgcn-amd-amdhsa, whose libclc has no pipes
// NARROW-CLANG: --target=spir
// NARROW-TARGET: nvptx64-nvidia-cuda
// NARROW-REFUSED: the module has 32-bit pointers
// SIZE-TARGET: nvptx64-nvidia-cuda --kernel=wide
// SIZE-REFUSED: requires sub-groups of 64, and nvptx64-nvidia-cuda has those of 32
// UNKNOWN-TARGET: nvptx64-nvidia-cuda --kernel=other
// UNKNOWN-REFUSED: the module has no kernel `other`
// UNKNOWN-REFUSED: it has `width`, `ignores`
// CHOSEN-TARGET: amdgcn-amd-amdhsa --kernel=wide,plain
// CHOSEN-GPU-NOT: @limit
// CHOSEN-GPU: @steps =
// CHOSEN-GPU-NOT: @width
// CHOSEN-GPU: define amdgpu_kernel void @wide(
// CHOSEN-GPU: define amdgpu_kernel void @plain(
// CHOSEN-GPU: call i32 @llvm.amdgcn.wavefrontsize()
// CHOSEN-GPU: call void @llvm.trap()
// HANDLES-TARGET: amdgcn-amd-amdhsa --kernel=width --builtins=cl2.0
// HANDLES-GPU: declare i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(4))
global int limit = 9, steps[2] = {1, 2};

kernel void width(global int *out, read_only image2d_t image) { out[0] = min(get_image_width(image), limit); }
kernel void ignores(read_only image2d_t image) {}
kernel void sends(global int *out, write_only pipe int line) { write_pipe(line, out); }
kernel __attribute__((intel_reqd_sub_group_size(64))) void wide(global int *out) { out[0] = 1; }
kernel void plain(global int *out) { out[0] = steps[out[1]]; }
