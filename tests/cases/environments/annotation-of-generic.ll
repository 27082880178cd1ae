; The strings of an annotation may move to different spaces, and the intrinsic takes them in one.
; WRITE: --env=opencl1.2 --ext=+SPV_INTEL_fpga_buffer_location
; PASS: address-spaces
; AFTER: @llvm.ptr.annotation{{.*}}ptr addrspace(1) addrspacecast (ptr addrspace(2) @file
target triple = "spir64-unknown-unknown"

@text = private addrspace(1) constant [9 x i8] c"{5921:1}\00", section "llvm.metadata"
@file = private addrspace(1) constant [4 x i8] c"a.c\00"

define spir_kernel void @test(ptr addrspace(1) %out) {
  %any = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %noted = call ptr addrspace(4) @llvm.ptr.annotation.p4.p1(ptr addrspace(4) %any, ptr addrspace(1) @text, ptr addrspace(1) @file, i32 1, ptr addrspace(1) null)
  store i32 1, ptr addrspace(4) %noted
  ret void
}
