; Initializers with odd types, padding and pointer arithmetic.
; IN: 1
; OUT: 40 20 -2 5 0 1
target triple = "spir64-unknown-unknown"

@table = internal addrspace(1) constant [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@inside = internal addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @table, i64 8)
@record = internal addrspace(2) constant { i1, i24, <3 x i16>, i72 } { i1 true, i24 -2, <3 x i16> <i16 1, i16 2, i16 3>, i72 18446744073709551621 }
@other = internal alias i32, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @table, i64 1)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %index = load i32, ptr addrspace(1) %in, align 4
  %pointer = load ptr addrspace(1), ptr addrspace(1) @inside
  %last.at = getelementptr i32, ptr addrspace(1) %pointer, i32 %index
  %last = load i32, ptr addrspace(1) %last.at
  store i32 %last, ptr addrspace(1) %out, align 4
  %aliased = load i32, ptr addrspace(1) @other
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %aliased, ptr addrspace(1) %out1, align 4
  %whole = load volatile { i1, i24, <3 x i16>, i72 }, ptr addrspace(2) @record
  %narrow = extractvalue { i1, i24, <3 x i16>, i72 } %whole, 1
  %narrow32 = sext i24 %narrow to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %narrow32, ptr addrspace(1) %out2, align 4
  %wide = extractvalue { i1, i24, <3 x i16>, i72 } %whole, 3
  %wide96 = zext i72 %wide to i96
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i96 %wide96, ptr addrspace(1) %out3, align 4
  ret void
}
