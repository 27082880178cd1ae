; What a HIP or SYCL compiler hands over: a float atomic, a multiply-add, attributes and a source line.
target triple = "spirv64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %total, float %x) #0 !dbg !3 !kernel_arg_type !6 !kernel_arg_type_qual !7 {
  %y = call float @llvm.fmuladd.f32(float %x, float %x, float 1.0), !dbg !5
  %old = atomicrmw fadd ptr addrspace(1) %total, float %y monotonic, !dbg !5
  ret void, !dbg !5
}

attributes #0 = { "vendor-hint"="wide" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "offload.hip", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocation(line: 2, column: 3, scope: !3)
!6 = !{!"weight_t*", !"weight_t"}
!7 = !{!"volatile", !""}
