; What AMD's back end and runtime need beside the instructions.
; AMD-TARGET: amdgcn-amd-amdhsa --processor gfx1030
; AMD-GPU-DAG: @llvm.global_ctors = {{.*}} ptr @start.body, ptr null
; AMD-GPU-DAG: c"four|  %%s|%u\00"
; AMD-GPU: define amdgpu_kernel void @test(ptr addrspace(3) align 128 %tile
; AMD-GPU: call i32 @llvm.amdgcn.readlane
; AMD-GPU: define internal void @start.body()
; AMD-GPU: "target-cpu"="gfx1030"
; AMD-GPU: !"amdhsa_code_object_version", i32 600
; OLD-TARGET: amdgcn-amd-amdhsa --builtins=cl2.0 --llvm 17
; OLD-GPU: !"amdgpu_code_object_version", i32 400
target triple = "spir64-unknown-unknown"

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
@format = private addrspace(2) constant [12 x i8] c"%s|%4.2s|%u\00"
@four = private addrspace(2) constant [5 x i8] c"four\00"
@percent = private addrspace(2) constant [4 x i8] c"%st\00"
@state = addrspace(1) global i32 0

declare spir_func i32 @printf(ptr addrspace(2), ...)
declare spir_func i32 @_Z17sub_group_shufflejj(i32, i32)

define spir_kernel void @start() {
  store i32 1, ptr addrspace(1) @state
  ret void
}

define spir_kernel void @test(ptr addrspace(3) %tile, i32 %lane) {
  %own = load i32, ptr addrspace(3) %tile
  %other = call spir_func i32 @_Z17sub_group_shufflejj(i32 %own, i32 %lane)
  call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, ptr addrspace(2) @four, ptr addrspace(2) @percent, i32 %other)
  ret void
}
