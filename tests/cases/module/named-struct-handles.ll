; Before LLVM 17, images and samplers were pointers to named structs. Their types come from the mangled names and the
; kernel's metadata, also through memory and through a function of the user's.
; SPV-DAG: [[IMAGE:%[0-9]+]] = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
; SPV-DAG: [[UNUSED:%[0-9]+]] = OpTypeImage %void 3D 0 0 0 0 Unknown WriteOnly
; SPV-DAG: [[SAMPLER:%[0-9]+]] = OpTypeSampler
; SPV: %passed = OpFunctionParameter [[IMAGE]]
; SPV: OpImageSampleExplicitLod
; SPV: %image = OpFunctionParameter [[IMAGE]]
; SPV: %sampler = OpFunctionParameter [[SAMPLER]]
; SPV: %unused = OpFunctionParameter [[UNUSED]]
target triple = "spir64-unknown-unknown"

declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(ptr addrspace(1), ptr addrspace(2), <2 x float>)

define internal spir_func <4 x float> @corner(ptr addrspace(1) %passed, ptr addrspace(2) %how) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %passed, ptr %slot
  %loaded = load ptr addrspace(1), ptr %slot
  %colour = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(ptr addrspace(1) %loaded, ptr addrspace(2) %how, <2 x float> zeroinitializer)
  ret <4 x float> %colour
}

define spir_kernel void @sample(ptr addrspace(1) %image, ptr addrspace(2) %sampler, ptr addrspace(1) %unused, ptr addrspace(1) %out) !kernel_arg_access_qual !0 !kernel_arg_base_type !1 !kernel_arg_type !1 {
  %colour = call spir_func <4 x float> @corner(ptr addrspace(1) %image, ptr addrspace(2) %sampler)
  store <4 x float> %colour, ptr addrspace(1) %out
  ret void
}

!0 = !{!"read_only", !"none", !"write_only", !"none"}
!1 = !{!"image2d_t", !"sampler_t", !"image3d_t", !"float4*"}
