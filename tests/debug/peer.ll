; Fortran's modules, strings and allocatable arrays, for Khronos's translator to write in the 200 set.
target triple = "spir64-unknown-unknown"

define spir_func void @solve(ptr %field, i64 %length) !dbg !4 {
    #dbg_declare(ptr %field, !7, !DIExpression(), !9)
    #dbg_value(i64 %length, !8, !DIExpression(DW_OP_constu, 2, DW_OP_shl, DW_OP_stack_value), !9)
    #dbg_declare(ptr %field, !10, !DIExpression(), !9)
  ret void, !dbg !9
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_Fortran95, file: !1, emissionKind: FullDebug, imports: !{!16})
!1 = !DIFile(filename: "solve.f90", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "real", size: 32, encoding: DW_ATE_float)
!4 = distinct !DISubprogram(name: "solve", scope: !1, file: !1, line: 3, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{null})
!6 = !DIBasicType(name: "integer", size: 64, encoding: DW_ATE_signed)
!7 = !DILocalVariable(name: "field", scope: !4, file: !1, line: 4, type: !11)
!8 = !DILocalVariable(name: "length", scope: !4, file: !1, line: 5, type: !6)
!9 = !DILocation(line: 7, column: 1, scope: !4)
!10 = !DILocalVariable(name: "title", scope: !4, file: !1, line: 6, type: !DIStringType(name: "character(*)", stringLength: !8))
!11 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{!12, !13}, dataLocation: !14, allocated: !14)
!12 = !DISubrange(lowerBound: -2, upperBound: !8)
!13 = !DISubrange(lowerBound: 1, upperBound: !15, stride: !15)
!14 = !DIExpression(DW_OP_push_object_address, DW_OP_deref)
!15 = !DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, 48, DW_OP_deref)
!16 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !DIModule(scope: !0, name: "physics", file: !1, line: 1), file: !1, line: 2)
