; A virtual call chooses only among the functions of its slot, so `area` calling `side` is no recursion. The pure
; virtual placeholder and a table that nothing uses cost no import.
; IN: 1 5
; OUT: 25 20
; RUNTIME: intel pocl
; SPV-NOT: __cxa_pure_virtual
; SPV-NOT: elsewhere
target triple = "spir64-unknown-unknown"

@_ZTV5Shape = internal addrspace(1) constant { [4 x ptr addrspace(4)] } { [4 x ptr addrspace(4)] [ptr addrspace(4) null, ptr addrspace(4) null,
  ptr addrspace(4) addrspacecast (ptr @area to ptr addrspace(4)), ptr addrspace(4) addrspacecast (ptr @__cxa_pure_virtual to ptr addrspace(4))] }
@_ZTV6Square = internal addrspace(1) constant { [4 x ptr addrspace(4)] } { [4 x ptr addrspace(4)] [ptr addrspace(4) null, ptr addrspace(4) null,
  ptr addrspace(4) addrspacecast (ptr @area to ptr addrspace(4)), ptr addrspace(4) addrspacecast (ptr @side to ptr addrspace(4))] }
@_ZTV4Ring = internal addrspace(1) constant { [4 x ptr addrspace(4)] } { [4 x ptr addrspace(4)] [ptr addrspace(4) null, ptr addrspace(4) null,
  ptr addrspace(4) addrspacecast (ptr @outline to ptr addrspace(4)), ptr addrspace(4) addrspacecast (ptr @side to ptr addrspace(4))] }
@unused = internal addrspace(1) constant ptr @elsewhere

declare spir_func void @__cxa_pure_virtual()
declare spir_func i32 @elsewhere(ptr)

define internal spir_func i32 @side(ptr %this) {
  %at = getelementptr i8, ptr %this, i64 8
  %side = load i32, ptr %at
  ret i32 %side
}

define internal spir_func i32 @outline(ptr %this) {
  %side = call spir_func i32 @side(ptr %this)
  %all = mul i32 %side, 4
  ret i32 %all
}

define internal spir_func i32 @area(ptr %this) {
  %table = load ptr addrspace(1), ptr %this
  %slot = getelementptr i8, ptr addrspace(1) %table, i64 8
  %function = load ptr addrspace(4), ptr addrspace(1) %slot
  %side = call spir_func addrspace(4) i32 %function(ptr %this)
  %area = mul i32 %side, %side
  ret i32 %area
}

define internal spir_func i32 @measure(i1 %is_square, i32 %side) noinline {
  %this = alloca { ptr addrspace(1), i32 }
  store ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @_ZTV5Shape, i64 16), ptr %this
  %own = select i1 %is_square, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @_ZTV6Square, i64 16),
                               ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @_ZTV4Ring, i64 16)
  store ptr addrspace(1) %own, ptr %this
  %at = getelementptr i8, ptr %this, i64 8
  store i32 %side, ptr %at
  %table = load ptr addrspace(1), ptr %this
  %function = load ptr addrspace(4), ptr addrspace(1) %table
  %result = call spir_func addrspace(4) i32 %function(ptr %this)
  ret i32 %result
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %words = load <2 x i32>, ptr addrspace(1) %in
  %kind = extractelement <2 x i32> %words, i32 0
  %side = extractelement <2 x i32> %words, i32 1
  %is_square = icmp eq i32 %kind, 1
  %is_ring = icmp ne i32 %kind, 1
  %first = call spir_func i32 @measure(i1 %is_square, i32 %side)
  %second = call spir_func i32 @measure(i1 %is_ring, i32 %side)
  store i32 %first, ptr addrspace(1) %out
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %second, ptr addrspace(1) %next
  ret void
}
