; A data layout may give a vector another size than SPIR-V does.
; IN: 4 1
; OUT: 14 13 14 15 0 30 31
target datalayout = "e-i64:64-v96:32-v64:128-G1"
target triple = "spir64-unknown-unknown"

@table = internal addrspace(2) constant [2 x <3 x i32>] [<3 x i32> <i32 10, i32 11, i32 12>, <3 x i32> <i32 13, i32 14, i32 15>]
@pairs = internal addrspace(2) constant [2 x <2 x i32>] [<2 x i32> <i32 20, i32 21>, <2 x i32> <i32 30, i32 31>]

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %indexes = load <2 x i32>, ptr addrspace(1) %in, align 4
  %word = extractelement <2 x i32> %indexes, i32 0
  %row = extractelement <2 x i32> %indexes, i32 1
  %p = getelementptr i32, ptr addrspace(2) @table, i32 %word
  %x = load i32, ptr addrspace(2) %p
  store i32 %x, ptr addrspace(1) %out
  %q = getelementptr <3 x i32>, ptr addrspace(2) @table, i32 %row
  %v = load <3 x i32>, ptr addrspace(2) %q
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store <3 x i32> %v, ptr addrspace(1) %second
  %r = getelementptr i32, ptr addrspace(2) @pairs, i32 %word
  %w = load <2 x i32>, ptr addrspace(2) %r, align 4
  %sixth = getelementptr i32, ptr addrspace(1) %out, i32 5
  store <2 x i32> %w, ptr addrspace(1) %sixth, align 4
  ret void
}
