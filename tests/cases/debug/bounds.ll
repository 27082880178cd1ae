; Arrays whose length is a variable, a pair of bounds or unknown; and one whose length lies in its own function.
; OPENCL-SPV: DebugTypeArray
; SHADER-WRITE: --debug-info=nonsemantic-shader-200

; IR-DAG: [[N:![0-9]+]] = !DILocalVariable(name: "n",
; IR-DAG: [[BY_N:![0-9]+]] = !DISubrange(count: [[N]])
; IR-DAG: [[RANGES:![0-9]+]] = !{[[BY_N]]}
; IR-DAG: [[VARIABLE:![0-9]+]] = !DICompositeType(tag: DW_TAG_array_type, baseType: {{![0-9]+}}, elements: [[RANGES]])
; IR-DAG: name: "variable", {{.*}}type: [[VARIABLE]])
; IR-DAG: !DICompositeType(tag: DW_TAG_array_type, {{.*}}size: 256,
; IR-DAG: !DISubrange(count: -1)
target triple = "spir64-unknown-unknown"

define spir_func void @f(i64 %n) !dbg !4 {
    #dbg_value(i64 %n, !7, !DIExpression(), !DILocation(line: 1, scope: !4))
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_Fortran95, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "bounds.f90", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "real", size: 32, encoding: DW_ATE_float)
!4 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!7, !8, !9, !10})
!5 = !DISubroutineType(types: !{null, !6, !DICompositeType(tag: DW_TAG_array_type, baseType: !6, elements: !{!DISubrange(count: !7)})})
!6 = !DIBasicType(name: "size", size: 64, encoding: DW_ATE_unsigned)
!7 = !DILocalVariable(name: "n", arg: 1, scope: !4, type: !6)
!8 = !DILocalVariable(name: "variable", scope: !4, type: !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{!DISubrange(count: !7)}))
!9 = !DILocalVariable(name: "bounded", scope: !4, type: !DICompositeType(tag: DW_TAG_array_type, baseType: !3, size: 256, elements: !{!DISubrange(lowerBound: -2, upperBound: 5)}))
!10 = !DILocalVariable(name: "assumed", scope: !4, type: !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{!DISubrange(upperBound: !DIExpression(DW_OP_push_object_address, DW_OP_deref))}))
