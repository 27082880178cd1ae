; The word on which a narrow atomic is emulated lies inside the variable. Other variables stay as they are.
; IR: @flag = {{.*}} global {{.*}} { i8 1, [3 x i8] zeroinitializer }, align 4
; IR: @counts = {{.*}} global { [3 x i16], [2 x i8] } {{undef|poison}}, align 4
; IR: @plain = {{.*}} global i8 1, align 1
; OUT: 3
target triple = "spir64-unknown-unknown"

@flag = internal addrspace(1) global i8 1, align 1
@counts = internal addrspace(3) global [3 x i16] undef, align 2
@plain = internal addrspace(1) global i8 1, align 1

define spir_kernel void @test(ptr addrspace(1) %out) {
  %old = atomicrmw or ptr addrspace(1) @flag, i8 2 monotonic
  store atomic i16 1, ptr addrspace(3) getelementptr (i16, ptr addrspace(3) @counts, i64 2) monotonic, align 2
  %new = load i8, ptr addrspace(1) @flag
  store i8 %new, ptr addrspace(1) @plain
  store i8 %new, ptr addrspace(1) %out
  ret void
}
