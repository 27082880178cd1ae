; Invalid debug information is dropped, and troubles no pass that changes the module afterwards.
; WARNING: the debug information is invalid, and is dropped
; SPV: OpFunctionParameter %uchar
target triple = "spir64-unknown-unknown"

define spir_kernel void @flag(ptr addrspace(1) %out, i1 %flag) !dbg !3 {
  store i1 %flag, ptr addrspace(1) %out, !dbg !5
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "flag.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "flag", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocation(line: 3, scope: !1)
