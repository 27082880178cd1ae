; The error names the source line.
; ERROR: SPIR-V cannot express exceptions
; ERROR: throw.cpp:7:3, in function `careful`
; ERROR: -fno-exceptions
target triple = "spir64-unknown-unknown"

declare void @risky()
declare i32 @personality(...)

define void @careful() personality ptr @personality !dbg !3 {
  invoke void @risky() to label %fine unwind label %caught, !dbg !5
caught:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
fine:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "throw.cpp", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "careful", file: !1, line: 5, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 7, column: 3, scope: !3)
