// AMD's private and local pointers have 32 bits, and their null is not 0. In memory they are generic ones, so that
// the struct keeps its layout.
// CLANG: -O0
// RUN-OUT: 24 1 1 7 9 1 1 1 0
// AMD-TARGET: amdgcn-amd-amdhsa
// AMD-GPU: %struct.Links = type { ptr, i32, ptr }
// AMD-GPU: alloca %struct.Links, align 8, addrspace(5)
// AMD-GPU: call i1 @llvm.amdgcn.is.shared(ptr
// NVIDIA-TARGET: nvptx64-nvidia-nvcl
// NVIDIA-GPU: %struct.Links = type { ptr addrspace(3), i32, ptr }
// NVIDIA-GPU: call i1 @llvm.nvvm.isspacep.shared(ptr
struct Links {
  local uint *shared;
  uint number;
  private uint *own;
};

kernel void test(global uint *out) {
  local uint shared;
  uint own = 9;
  shared = 7;
  struct Links none = {0}, links = {&shared, 5, &own};
  out[0] = sizeof links;
  out[1] = !none.shared && !none.own;
  out[2] = links.shared && links.own;
  out[3] = *links.shared;
  out[4] = *links.own;
  uint *anywhere[] = {out, &shared, &own};
  out[5] = to_global(anywhere[0]) == out;
  out[6] = to_local(anywhere[1]) == &shared;
  out[7] = to_private(anywhere[2]) == &own;
    // A CPU has one memory, and there all six casts to a wrong space succeed. On a GPU none does.
  uint wrong = 0;
  for (int i = 0; i < 3; i++)
    wrong += !!to_global(anywhere[i]) + !!to_local(anywhere[i]) + !!to_private(anywhere[i]) - 1;
  out[8] = wrong % 6;
}
