; Calls of one builtin may differ in their types, or only in their attributes. Each gets its own overload.
; SPV-NOT: OpFunctionCall
; IN: -9 4 2143289344 0
; OUT: 4 -1 4 1 0 1
target triple = "spir64-unknown-unknown"

declare i32 @max(i32, i32)
declare i32 @isnan(ptr)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %held = alloca <2 x i32>, align 8
  %given = load <4 x i32>, ptr addrspace(1) %in, align 4
  %a = extractelement <4 x i32> %given, i32 0
  %b = extractelement <4 x i32> %given, i32 1
  %narrow = call i32 @max(i32 %a, i32 %b)
  %long = sext i32 %a to i64
  %wide = call i64 @max(i64 %long, i64 -4294967295)
  %high = lshr i64 %wide, 32
  %upper = trunc i64 %high to i32
  %again = call i32 @max(i32 %b, i32 %a)
  ; As a float these bits are a NaN, and as a double a small number.
  %bits = shufflevector <4 x i32> %given, <4 x i32> poison, <2 x i32> <i32 2, i32 3>
  store <2 x i32> %bits, ptr %held, align 8
  %float = call i32 @isnan(ptr byval(float) %held)
  %double = call i32 @isnan(ptr byval(double) %held)
  %float.again = call i32 @isnan(ptr byval(float) %held)
  %r0 = insertvalue [6 x i32] poison, i32 %narrow, 0
  %r1 = insertvalue [6 x i32] %r0, i32 %upper, 1
  %r2 = insertvalue [6 x i32] %r1, i32 %again, 2
  %r3 = insertvalue [6 x i32] %r2, i32 %float, 3
  %r4 = insertvalue [6 x i32] %r3, i32 %double, 4
  %r5 = insertvalue [6 x i32] %r4, i32 %float.again, 5
  store [6 x i32] %r5, ptr addrspace(1) %out, align 4
  ret void
}
