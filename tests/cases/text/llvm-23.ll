; RELEASE: 23
; IN: 1 2 3 4
; OUT: 1 2 3 4 11 22 33 44 0x3DCCCCCD 0x7F800000 0x2E66 11
target datalayout = "e-ve-i64:64-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
  %old = atomicrmw elementwise add ptr addrspace(1) %in, <4 x i32> <i32 10, i32 20, i32 30, i32 40> monotonic, align 16
  store <4 x i32> %old, ptr addrspace(1) %out, align 4
  %bytes = bitcast ptr addrspace(1) %in to <8 x b8>
  %again = bitcast <8 x b8> %bytes to ptr addrspace(1)
  %new = load <4 x i32>, ptr addrspace(1) %again, align 4
  %second = getelementptr i32, ptr addrspace(1) %out, i64 4
  store <4 x i32> %new, ptr addrspace(1) %second, align 4
  ; Under `ve` a vector is aligned like its lanes, so this lies after 32 bytes.
  %floats = getelementptr { [8 x i32], <3 x float> }, ptr addrspace(1) %out, i64 0, i32 1
  store <2 x float> <float f0x3DCCCCCD, float +inf>, ptr addrspace(1) %floats, align 4
  %half = getelementptr i32, ptr addrspace(1) %out, i64 10
  store <2 x half> <half 9.997550e-02, half 0.0>, ptr addrspace(1) %half, align 4
  %last = getelementptr { [11 x i32], <4 x i32> }, ptr addrspace(1) %out, i64 0, i32 1
  %first = extractelement <4 x i32> %new, i32 0
  store i32 %first, ptr addrspace(1) %last, align 4
  ret void
}

attributes #0 = { memory(readwrite, target_mem: none) denormal_fpenv(ieee) }
