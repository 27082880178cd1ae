; OpenCL has group instructions for scalars, and those of work-groups only from 32 bits on.
; WRITE: --env opencl3.1 --features __opencl_c_work_group_collective_functions
; SPV: Version: 1.3
; SPV-COUNT-2: OpGroupNonUniformShuffleXor %uint
; SPV-COUNT-2: OpGroupIAdd %uint
; SPV: OpGroupSMin %uint
; IN: 5 7
; OUT: 5 7 5 7 127
target triple = "spir64-unknown-unknown"

declare spir_func <2 x i32> @_Z33__spirv_GroupNonUniformShuffleXoriDv2_ij(i32, <2 x i32>, i32)
declare spir_func <2 x i32> @_Z17__spirv_GroupIAddiiDv2_i(i32, i32, <2 x i32>)
declare spir_func i8 @_Z17__spirv_GroupSMiniic(i32, i32, i8)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %pair = load <2 x i32>, ptr addrspace(1) %in
  %same = call spir_func <2 x i32> @_Z33__spirv_GroupNonUniformShuffleXoriDv2_ij(i32 3, <2 x i32> %pair, i32 0)
  store <2 x i32> %same, ptr addrspace(1) %out
  %sums = call spir_func <2 x i32> @_Z17__spirv_GroupIAddiiDv2_i(i32 3, i32 0, <2 x i32> %pair)
  %second = getelementptr i32, ptr addrspace(1) %out, i64 2
  store <2 x i32> %sums, ptr addrspace(1) %second
  %byte = load i8, ptr addrspace(1) %in
  %before = call spir_func i8 @_Z17__spirv_GroupSMiniic(i32 2, i32 2, i8 %byte)
  %wide = sext i8 %before to i32
  %last = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %wide, ptr addrspace(1) %last
  ret void
}
