; Both runtimes crash on an array whose only count is a variable, so a dimension of 1 follows it.
; SPV: [[LENGTH:%[0-9]+]] = {{.*}} DebugLocalVariable
; SPV: DebugTypeArray {{%[0-9]+}} [[LENGTH]] %uint_1
; IR: !DISubrange(count: !
; IR-NOT: !DISubrange(count: 1)
; OUT: 1
; RUNTIME: intel pocl
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) !dbg !4 {
    #dbg_value(i32 1, !6, !DIExpression(), !9)
    #dbg_declare(ptr addrspace(1) %out, !7, !DIExpression(), !9)
  store i32 1, ptr addrspace(1) %out, align 4, !dbg !9
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "length.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "unsigned", size: 32, encoding: DW_ATE_unsigned)
!4 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{null})
!6 = !DILocalVariable(name: "length", scope: !4, type: !3, flags: DIFlagArtificial)
!7 = !DILocalVariable(name: "items", scope: !4, file: !1, line: 2, type: !8)
!8 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{!DISubrange(count: !6)})
!9 = !DILocation(line: 3, column: 1, scope: !4)
