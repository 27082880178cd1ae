; A part of a float's bits is stored, by a cast and by a store without alignment. `ptxas` before 13.2 would convert it.
; IN: 0x11223344 0x40000000
; OUT: 0x11223344 0x11223344 0x40100000 0x3344
; NVIDIA-TARGET: nvptx64-nvidia-cuda
; NVIDIA-PTX: add.rn.f64 [[SUM:%rd[0-9]+]],
; NVIDIA-PTX-NOT: st.{{.*}}, [[SUM]];
; OLD-TARGET: nvptx64-nvidia-cuda --builtins=cl2.0 --llvm 20
; OLD-GPU-NOT: asm
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load double, ptr addrspace(1) %in
  %sum = fadd double %x, %x
  %words = bitcast double %sum to <2 x i32>
  %low = extractelement <2 x i32> %words, i32 0
  store i32 %low, ptr addrspace(1) %out
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store double %sum, ptr addrspace(1) %second, align 4
  %single = load float, ptr addrspace(1) %in
  %twice = fadd float %single, %single
  %bits = bitcast float %twice to i32
  %short = trunc i32 %bits to i16
  %last = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i16 %short, ptr addrspace(1) %last
  ret void
}
