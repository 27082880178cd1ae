; Bitcasts between vectors of booleans, odd lanes and wide integers keep the order of the bits.
; IN: 0x12345678 0x9abcdef0 0x0fedcba9
; OUT: 240 0 -1 0x13345679 0x9abddef0 0xfedcca9
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %bytes = load <8 x i8>, ptr addrspace(1) %in, align 4
  %high = icmp slt <8 x i8> %bytes, zeroinitializer
  %mask = bitcast <8 x i1> %high to i8
  %mask32 = zext i8 %mask to i32
  store i32 %mask32, ptr addrspace(1) %out, align 4
  %flags = bitcast i8 %mask to <2 x i4>
  %flags32 = sext <2 x i4> %flags to <2 x i32>
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store <2 x i32> %flags32, ptr addrspace(1) %out1, align 4
  %whole = load i96, ptr addrspace(1) %in, align 4
  %quarters = bitcast i96 %whole to <4 x i24>
  %next = add <4 x i24> %quarters, splat (i24 1)
  %words = bitcast <4 x i24> %next to <3 x i32>
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store <3 x i32> %words, ptr addrspace(1) %out3, align 4
  ret void
}
