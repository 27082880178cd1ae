; Pointers to bytes are special twice over: a composite may not hold a variable itself, and among untyped pointers some
; instructions still need a typed one.
; TYPED-OUT: 7 0x0201
; UNTYPED-WRITE: --ext=+SPV_KHR_untyped_pointers
; UNTYPED-SPV: OpExtension "SPV_KHR_untyped_pointers"
; UNTYPED-SPV: OpTypePointer CrossWorkgroup %uchar
; IN: 0x0201
target triple = "spir64-unknown-unknown"

@byte = internal addrspace(1) global i8 7
@holder = internal addrspace(1) global { ptr addrspace(1), i32 } { ptr addrspace(1) @byte, i32 1 }

declare spir_func <2 x i8> @_Z6vload2mPU3AS1Kh(i64, ptr addrspace(1))
declare spir_func void @_Z8prefetchPU3AS1Khm(ptr addrspace(1), i64)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %slot = alloca i8
  call void @llvm.lifetime.start(ptr %slot)
  %address = load ptr addrspace(1), ptr addrspace(1) @holder
  %seven = load i8, ptr addrspace(1) %address
  %seven32 = zext i8 %seven to i32
  store i32 %seven32, ptr addrspace(1) %out, align 4
  call spir_func void @_Z8prefetchPU3AS1Khm(ptr addrspace(1) %in, i64 2)
  %pair = call spir_func <2 x i8> @_Z6vload2mPU3AS1Kh(i64 0, ptr addrspace(1) %in)
  %short = bitcast <2 x i8> %pair to i16
  %short32 = zext i16 %short to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %short32, ptr addrspace(1) %out1, align 4
  ret void
}
