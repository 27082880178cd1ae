; Bytes and shorts are updated through the word that holds them, and leave their neighbours alone.
; IN: 0x11f03344
; OUT: 240 13124 0 1 0x11fe0355
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %byte = getelementptr i8, ptr addrspace(1) %in, i64 2
  %added = atomicrmw add ptr addrspace(1) %byte, i8 32 seq_cst
  %added32 = zext i8 %added to i32
  store i32 %added32, ptr addrspace(1) %out, align 4
  %masked = atomicrmw and ptr addrspace(1) %in, i16 4095 monotonic
  %masked32 = zext i16 %masked to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %masked32, ptr addrspace(1) %out1, align 4
  %least = atomicrmw min ptr addrspace(1) %byte, i8 -2 acq_rel
  %missed = cmpxchg ptr addrspace(1) %in, i8 1, i8 2 seq_cst seq_cst
  %hit = cmpxchg ptr addrspace(1) %in, i8 68, i8 85 seq_cst seq_cst
  %first = extractvalue { i8, i1 } %missed, 1
  %second = extractvalue { i8, i1 } %hit, 1
  %first32 = zext i1 %first to i32
  %second32 = zext i1 %second to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %first32, ptr addrspace(1) %out2, align 4
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %second32, ptr addrspace(1) %out3, align 4
  %final = load i32, ptr addrspace(1) %in, align 4
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %final, ptr addrspace(1) %out4, align 4
  ret void
}
