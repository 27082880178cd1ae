; LLVM 23 has these. To LLVM 22 they are functions like any other, so it passes them on.
; RELEASE: 23
; IN: 0xabcd 0x0f0f 0
; OUT: 0x0c0d 0xbd 14 2
target triple = "spir64-unknown-unknown"

declare i32 @llvm.pdep.i32(i32, i32)
declare i32 @llvm.pext.i32(i32, i32)
declare <2 x i32> @llvm.masked.udiv.v2i32(<2 x i32>, <2 x i32>, <2 x i1>)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %words = load <3 x i32>, ptr addrspace(1) %in
  %value = extractelement <3 x i32> %words, i32 0
  %mask = extractelement <3 x i32> %words, i32 1
  %zero = extractelement <3 x i32> %words, i32 2
  %deposited = call i32 @llvm.pdep.i32(i32 %value, i32 %mask)
  %extracted = call i32 @llvm.pext.i32(i32 %value, i32 %mask)
  %divisors = insertelement <2 x i32> <i32 7, i32 poison>, i32 %zero, i32 1
  %quotients = call <2 x i32> @llvm.masked.udiv.v2i32(<2 x i32> <i32 100, i32 5>, <2 x i32> %divisors, <2 x i1> <i1 true, i1 false>)
  %quotient = extractelement <2 x i32> %quotients, i32 0
  %first = insertelement <4 x i32> <i32 0, i32 0, i32 0, i32 2>, i32 %deposited, i32 0
  %second = insertelement <4 x i32> %first, i32 %extracted, i32 1
  %third = insertelement <4 x i32> %second, i32 %quotient, i32 2
  store <4 x i32> %third, ptr addrspace(1) %out
  ret void
}
