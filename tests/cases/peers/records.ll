; Structs, a constant table and a switch mean the same to every translator.
; CROSS: llvm-spirv llc
; IN: 1 20
; OUT: 720 3
target triple = "spir64-unknown-unknown"

%record = type { i8, i32 }
@table = addrspace(2) constant [2 x %record] [%record { i8 2, i32 500 }, %record { i8 3, i32 700 }]

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %index = load i32, ptr addrspace(1) %in
  %in.1 = getelementptr i32, ptr addrspace(1) %in, i64 1
  %extra = load i32, ptr addrspace(1) %in.1
  %tag.at = getelementptr [2 x %record], ptr addrspace(2) @table, i32 0, i32 %index, i32 0
  %base.at = getelementptr [2 x %record], ptr addrspace(2) @table, i32 0, i32 %index, i32 1
  %tag = load i8, ptr addrspace(2) %tag.at
  %base = load i32, ptr addrspace(2) %base.at
  switch i8 %tag, label %done [ i8 3, label %add ]
add:
  %sum = add i32 %base, %extra
  br label %done
done:
  %result = phi i32 [ %base, %entry ], [ %sum, %add ]
  store i32 %result, ptr addrspace(1) %out
  %wide = zext i8 %tag to i32
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %wide, ptr addrspace(1) %out.1
  ret void
}
