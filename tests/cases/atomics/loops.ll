; Operations that SPIR-V has no instruction for.
; IN: 6 1.5
; OUT: 0 9 5 -5 0x3fc00000 0x40800000
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a = atomicrmw uinc_wrap ptr addrspace(1) %in, i32 6 monotonic
  %b = atomicrmw udec_wrap ptr addrspace(1) %in, i32 9 monotonic
  %c = atomicrmw usub_sat ptr addrspace(1) %in, i32 4 monotonic
  %d = atomicrmw nand ptr addrspace(1) %in, i32 12 monotonic
  %e = load atomic i32, ptr addrspace(1) %in acquire, align 4
  store i32 %b, ptr addrspace(1) %out, align 4
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %c, ptr addrspace(1) %out1, align 4
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %d, ptr addrspace(1) %out2, align 4
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %e, ptr addrspace(1) %out3, align 4
  %real = getelementptr float, ptr addrspace(1) %in, i64 1
  %f = atomicrmw fmaximum ptr addrspace(1) %real, float 4.0 monotonic
  %g = atomicrmw xchg ptr addrspace(1) %real, float 0.0 monotonic
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store float %f, ptr addrspace(1) %out4, align 4
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store float %g, ptr addrspace(1) %out5, align 4
  ret void
}
