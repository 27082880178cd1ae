; SPIR 1.2 names an image without its access, so one builtin may take images of both kinds.
; RELEASE: 14
; SPV-DAG: [[READ:%[0-9]+]] = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
; SPV-DAG: [[WRITTEN:%[0-9]+]] = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
; SPV: %to = OpFunctionParameter [[WRITTEN]]
; SPV: %from = OpFunctionParameter [[READ]]
; SPV: OpImageQuerySizeLod {{.*}} %from
; SPV: OpImageQuerySizeLod
target triple = "spir64-unknown-unknown"

%opencl.image2d_t = type opaque

define spir_kernel void @widths(%opencl.image2d_t addrspace(1)* %to, %opencl.image2d_t addrspace(1)* %from) !kernel_arg_access_qual !0 !kernel_arg_base_type !1 {
  %slot = alloca %opencl.image2d_t addrspace(1)*
  store %opencl.image2d_t addrspace(1)* %to, %opencl.image2d_t addrspace(1)** %slot
  %copy = load %opencl.image2d_t addrspace(1)*, %opencl.image2d_t addrspace(1)** %slot
  %a = call spir_func i32 @_Z15get_image_width11ocl_image2d(%opencl.image2d_t addrspace(1)* %from)
  %b = call spir_func i32 @_Z15get_image_width11ocl_image2d(%opencl.image2d_t addrspace(1)* %copy)
  %x = insertelement <2 x i32> zeroinitializer, i32 %a, i32 0
  %at = insertelement <2 x i32> %x, i32 %b, i32 1
  call spir_func void @_Z12write_imagef11ocl_image2dDv2_iDv4_f(%opencl.image2d_t addrspace(1)* %copy, <2 x i32> %at, <4 x float> zeroinitializer)
  ret void
}

declare spir_func i32 @_Z15get_image_width11ocl_image2d(%opencl.image2d_t addrspace(1)*)
declare spir_func void @_Z12write_imagef11ocl_image2dDv2_iDv4_f(%opencl.image2d_t addrspace(1)*, <2 x i32>, <4 x float>)

!0 = !{!"write_only", !"read_only"}
!1 = !{!"image2d_t", !"image2d_t"}
