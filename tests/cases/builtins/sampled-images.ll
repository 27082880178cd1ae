; A sampled image that the optimiser has hoisted is made again beside its use, and one that is stored is a copy.
; SPV: [[FIRST:%[0-9]+]] = OpSampledImage
; SPV-NEXT: OpCopyObject {{%.*}} [[FIRST]]
; SPV: OpLabel
; SPV-NEXT: [[AGAIN:%[0-9]+]] = OpSampledImage
; SPV-NEXT: OpImageSampleExplicitLod %v4float [[AGAIN]]
target triple = "spir64-unknown-unknown"

%image = type target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)
%sampled = type target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0)

declare %sampled @__spirv_SampledImage(%image, target("spirv.Sampler"))
declare <4 x float> @__spirv_ImageSampleExplicitLod_Rfloat4(%sampled, <2 x float>, i32, float)

define spir_kernel void @corner(%image %image, target("spirv.Sampler") %how, ptr addrspace(1) %out) {
  %slot = alloca %sampled
  %both = call %sampled @__spirv_SampledImage(%image %image, target("spirv.Sampler") %how)
  store %sampled %both, ptr %slot
  br label %later
later:
  %colour = call <4 x float> @__spirv_ImageSampleExplicitLod_Rfloat4(%sampled %both, <2 x float> zeroinitializer, i32 2, float 0.0)
  store <4 x float> %colour, ptr addrspace(1) %out
  ret void
}
