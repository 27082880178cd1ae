; A promise goes if its value reaches a freeze as a float, through a copy of bytes, or through a callee's parameter.
; PASS: freeze
; AFTER: @put(
; AFTER: = add i32
; AFTER: = mul i32
; AFTER: = sub nsw i32
target triple = "spir64-unknown-unknown"

define internal spir_func void @put(ptr %to, i32 %x) {
  %sum = add nsw i32 %x, 1
  store i32 %sum, ptr %to
  ret void
}

define spir_kernel void @test(ptr addrspace(3) %out, i32 %x) {
  %first = alloca i32
  %second = alloca float
  %third = alloca i32
  %product = mul nsw i32 %x, %x
  %as_float = bitcast i32 %product to float
  %one = freeze float %as_float
  call spir_func void @put(ptr %first, i32 %x)
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 4, i1 false)
  %loaded = load float, ptr %second
  %other = freeze float %loaded
  %unfrozen = sub nsw i32 %x, 1
  store i32 %unfrozen, ptr %third
  ret void
}
