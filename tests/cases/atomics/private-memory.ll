; OpenCL has no atomics on private memory, and needs none.
; SPV-NOT: OpAtomic
; OUT: 1 7 9
; RUNTIME: intel pocl
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) {
  %cells = alloca [2 x i16]
  %generic = addrspacecast ptr %cells to ptr addrspace(4)
  %cell = getelementptr i16, ptr addrspace(4) %generic, i64 1
  store atomic i16 1, ptr addrspace(4) %cell seq_cst, align 2
  %first = atomicrmw add ptr addrspace(4) %cell, i16 6 monotonic
  %failed = cmpxchg ptr addrspace(4) %cell, i16 0, i16 8 monotonic monotonic
  %pair = cmpxchg ptr addrspace(4) %cell, i16 7, i16 9 monotonic monotonic
  %second = extractvalue { i16, i1 } %pair, 0
  %third = load atomic i16, ptr addrspace(4) %cell acquire, align 2
  %a = insertelement <3 x i16> poison, i16 %first, i32 0
  %b = insertelement <3 x i16> %a, i16 %second, i32 1
  %c = insertelement <3 x i16> %b, i16 %third, i32 2
  %words = zext <3 x i16> %c to <3 x i32>
  store <3 x i32> %words, ptr addrspace(1) %out, align 4
  ret void
}
