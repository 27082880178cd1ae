; This holds what front ends seldom write, and what only the remangler keeps.
; IN: 6
; OUT: 3 255 7 98 9
source_filename = "rare \22syntax\22.c"
target triple = "spir64-unknown-unknown" /* a comment */ $group = comdat largest

%0 = type <{ i8, %"later one" }>
%"later one" = type { i32 }
@0 = private unnamed_addr addrspace(2) constant %0 <{ i8 u0xFF, %"later one" { i32 7 } }>, align 1
@text = linkonce_odr hidden addrspace(2) constant [3 x i8] c"a\62\\", section "strings", comdat($group), !note !0
@inner = internal alias i8, getelementptr inbounds nuw (i8, ptr addrspace(2) @text, i64 1)
@table = internal addrspace(1) global ptr addrspace(2) getelementptr inbounds inrange(-1, 2) (i8, ptr addrspace(2) @text, i64 1)

define internal fastcc range(i32 0, 100) i32 @half(i32, ptr initializes((0, 4), (8, 12)) captures(ret: address) %unused, float nofpclass(nan pinf) %f) nounwind memory(read, target_mem0: none) section "code" align 16 {
  %5 = udiv exact i32 %0, 2
  br label %"the end"
"the end":
  ret i32 %5
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %slot = alloca [3 x i32]
  %x = load i32, ptr addrspace(1) %in, !range !1, !noundef !{}
  call void @llvm.assume(i1 true) [ "align"(ptr addrspace(1) %in, i64 4), "nonnull"(ptr %slot) ]
  %h = notail call fastcc i32 @half(i32 %x, ptr %slot, float 1.0)
  %y = tail call i32 @llvm.smax(i32 %h, i32 -1)
  store i32 %y, ptr addrspace(1) %out
  %byte = load i8, ptr addrspace(2) @0
  %wide = zext i8 %byte to i32
  %seven = load i32, ptr addrspace(2) getelementptr (%0, ptr addrspace(2) @0, i32 0, i32 1, i32 0), align 1
  %letter = load i8, ptr addrspace(2) @inner
  %code = zext nneg i8 %letter to i32
  %small = icmp samesign ult i32 %y, 9
  %odd = or disjoint i32 8, 1
  %narrow = trunc nuw nsw i32 %odd to i8
  %last = select i1 %small, i32 %odd, i32 0
  %v0 = insertelement <4 x i32> poison, i32 %wide, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %seven, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %code, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %last, i32 3
  %rest = getelementptr nusw i32, ptr addrspace(1) %out, i64 1
  store <4 x i32> %v3, ptr addrspace(1) %rest, align 4
  %pair = cmpxchg weak volatile ptr addrspace(1) %in, i32 0, i32 1 syncscope("workgroup") monotonic monotonic
  ret void
}

!0 = !{!0, !2, !{i32 1}, null, !"\00", ptr addrspace(2) @text}
!1 = !{i32 0, i32 100}
!2 = !{i32 1}
