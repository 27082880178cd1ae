; Normal, subnormal and zero lanes. The differential tester has no answer for this type, since the host's is wrong.
; IN: 0xf9df5384 0x80000001 0x3c007bff 0x01808c00
; OUT: 6 16 -23 0 16 1 -11 -15
; OUT: 0xb9df3b84 0x80003800 0x38003bff 0x3a00b800
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %values = load <8 x half>, ptr addrspace(1) %in, align 4
  %parts = call { <8 x half>, <8 x i32> } @llvm.frexp.v8f16.v8i32(<8 x half> %values)
  %exponents = extractvalue { <8 x half>, <8 x i32> } %parts, 1
  store <8 x i32> %exponents, ptr addrspace(1) %out, align 4
  %fractions = extractvalue { <8 x half>, <8 x i32> } %parts, 0
  %fractions.at = getelementptr i32, ptr addrspace(1) %out, i64 8
  store <8 x half> %fractions, ptr addrspace(1) %fractions.at, align 4
  ret void
}
