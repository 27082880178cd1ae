; Aggregates in phi and select, with empty and zero-length members.
; IN: 1 5
; OUT: 5 -3 1
target triple = "spir64-unknown-unknown"

%pair = type { i32, {}, [0 x i64], [2 x i16], i1 }

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %flag = load i32, ptr addrspace(1) %in, align 4
  %value.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %value = load i32, ptr addrspace(1) %value.at, align 4
  %condition = icmp ne i32 %flag, 0
  %first = insertvalue %pair zeroinitializer, i32 %value, 0
  %second = insertvalue %pair %first, i16 -3, 3, 1
  %chosen = select i1 %condition, %pair %second, %pair zeroinitializer
  br i1 %condition, label %change, label %join
change:
  %changed = insertvalue %pair %chosen, i1 true, 4
  br label %join
join:
  %joined = phi %pair [ %changed, %change ], [ %first, %entry ]
  %slot = alloca %pair
  store volatile %pair %joined, ptr %slot
  %loaded = load volatile %pair, ptr %slot
  %a = extractvalue %pair %loaded, 0
  store i32 %a, ptr addrspace(1) %out, align 4
  %b = extractvalue %pair %loaded, 3, 1
  %b32 = sext i16 %b to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %b32, ptr addrspace(1) %out1, align 4
  %c = extractvalue %pair %loaded, 4
  %c32 = zext i1 %c to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %c32, ptr addrspace(1) %out2, align 4
  ret void
}
