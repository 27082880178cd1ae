; A driver can bring a product to a sum through a phi, through memory or through a call.
; SPV: OpExecutionMode %by_phi ContractionOff
; SPV-NEXT: OpExecutionMode %by_memory ContractionOff
; SPV-NEXT: OpExecutionMode %by_call ContractionOff
; SPV-NEXT: OpExecutionMode %by_reduction ContractionOff
; SPV-NOT: ContractionOff
target triple = "spir64-unknown-unknown"

define spir_kernel void @by_phi(ptr addrspace(1) %out, float %x, i32 %n) {
entry:
  %scales = icmp eq i32 %n, 0
  br i1 %scales, label %scale, label %add
scale:
  %product = fmul float %x, %x
  br label %add
add:
  %term = phi float [ %x, %entry ], [ %product, %scale ]
  %sum = fadd contract float %term, %x
  store float %sum, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @by_memory(ptr addrspace(1) %out, float %x) {
  %product = fmul contract float %x, %x
  store float %product, ptr addrspace(1) %out
  %term = load float, ptr addrspace(1) %out
  %sum = fsub float %term, %x
  store float %sum, ptr addrspace(1) %out
  ret void
}

define internal spir_func float @square(float %x) {
  %product = fmul float %x, %x
  ret float %product
}

define spir_kernel void @by_call(ptr addrspace(1) %out, float %x) {
  %term = call spir_func float @square(float %x)
  %sum = fadd float %term, %x
  store float %sum, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @by_reduction(ptr addrspace(1) %out, <2 x float> %x) {
  %products = fmul <2 x float> %x, %x
  %sum = call float @llvm.vector.reduce.fadd.v2f32(float 1.0, <2 x float> %products)
  store float %sum, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @no_sum(ptr addrspace(1) %out, float %x) {
  %product = call spir_func float @square(float %x)
  store float %product, ptr addrspace(1) %out
  ret void
}
