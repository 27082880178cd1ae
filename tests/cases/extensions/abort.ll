; The call ends its block, whatever follows it.
; NATIVE-WRITE: --ext=+SPV_KHR_abort
; NATIVE-SPV: OpExtension "SPV_KHR_abort"
; NATIVE-SPV: OpAbortKHR %uint %code
; NATIVE-SPV: OpAbortKHR %uint %uint_4294967295
; NATIVE-IR: call spir_func void @_Z16__spirv_AbortKHRi(i32 %code)
; NATIVE-IR-NEXT: unreachable
; ALL-WRITE: --ext=+all
; ALL-SPV-COUNT-1: OpAbortKHR
; ALL-SPV-NOT: OpAbortKHR
; OFF-IN: 3
; OFF-OUT: 1 0
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @check(i32 %code) noinline {
  %is_bad = icmp ne i32 %code, 0
  br i1 %is_bad, label %bad, label %done
bad:
  call spir_func void @_Z16__spirv_AbortKHRj(i32 %code)
  %more = add i32 %code, 1
  br label %done
done:
  %result = phi i32 [ 2, %0 ], [ %more, %bad ]
  ret i32 %result
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 1, ptr addrspace(1) %out
  store i32 0, ptr addrspace(1) %second
  %code = load i32, ptr addrspace(1) %in
  %result = call spir_func i32 @check(i32 %code)
  store i32 %result, ptr addrspace(1) %second
  call void @llvm.trap()
  unreachable
}

declare spir_func void @_Z16__spirv_AbortKHRj(i32)
