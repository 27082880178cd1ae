; Attributes and metadata that SPIR-V has no instruction for.
; KEPT-WRITE: --preserve-auxdata --max-version 1.0
; KEPT-SPV: OpExtInstImport "NonSemantic.AuxData"
; KEPT-IR: @counter = {{.*}}!absolute_symbol [[RANGE:![0-9]+]] [[OF_VARIABLE:#[0-9]+]]
; KEPT-IR: define spir_kernel void @test({{.*}}) [[OF_FUNCTION:#[0-9]+]] {{.*}}!origin [[ORIGIN:![0-9]+]]
; KEPT-IR-DAG: attributes [[OF_VARIABLE]] = { "bank"="2" }
; KEPT-IR-DAG: attributes [[OF_FUNCTION]] = { convergent norecurse nounwind memory(argmem: write) alignstack=8 "flag" "sycl-module-id"="a.cpp" }
; KEPT-IR-DAG: [[RANGE]] = !{i64 0, i64 16}
; KEPT-IR-DAG: [[ORIGIN]] = !{!"generated", i32 5, i1 true}
; KEPT-WARNING: `!nested` of `test`

; DEFAULT-SPV-NOT: AuxData
; DEFAULT-IR-NOT: sycl-module-id
target triple = "spir64-unknown-unknown"

@counter = external addrspace(1) global i32, !absolute_symbol !0 #1

define spir_kernel void @test(ptr addrspace(1) %out) #0 !origin !1 !nested !2 {
  store i32 1, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { norecurse memory(argmem: write) alignstack=8 "flag" "sycl-module-id"="a.cpp" }
attributes #1 = { "bank"="2" }

!0 = !{i64 0, i64 16}
!1 = !{!"generated", i32 5, i1 true}
!2 = !{!1}
