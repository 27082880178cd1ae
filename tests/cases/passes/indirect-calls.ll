; Addresses become numbers, and a call compares them.
; PASS: indirect-calls
; AFTER: @table = {{.*}} inttoptr (i64 {{[0-9]+}} to ptr)
; AFTER: @test(
; AFTER-NOT: call spir_func void %
; AFTER-DAG: call spir_func void @first()
; AFTER-DAG: call spir_func void @second()
target triple = "spir64-unknown-unknown"

@table = internal addrspace(2) constant [2 x ptr] [ptr @first, ptr @second]

define internal spir_func void @first() {
  ret void
}

define internal spir_func void @second() {
  ret void
}

define spir_kernel void @test(i64 %which) {
  %slot = getelementptr ptr, ptr addrspace(2) @table, i64 %which
  %function = load ptr, ptr addrspace(2) %slot
  call spir_func void %function()
  ret void
}
