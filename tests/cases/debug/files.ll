; A line from an included file, embedded source text, a second unit, and a name that is not UTF-8.
; OPENCL-SPV: OpLine
; SHADER-WRITE: --debug-info=nonsemantic-shader-100
; IR: store {{.*}}, !dbg [[INCLUDED:![0-9]+]]
; IR-DAG: [[INCLUDED]] = !DILocation(line: 900, column: 70, scope: [[BLOCK:![0-9]+]])
; IR-DAG: [[BLOCK]] = !DILexicalBlockFile(scope: {{.*}}, file: [[BODY:![0-9]+]],
; IR-DAG: [[BODY]] = !DIFile(filename: "body.inc", directory: "/usr/include", source: "short\0A")
; IR-DAG: !DIFile(filename: "main.cl", directory: "C:\\src", checksumkind: CSK_SHA1, checksum: "0123456789abcdef0123456789abcdef01234567")
; IR-DAG: [[SECOND:![0-9]+]] = distinct !DICompileUnit({{.*}}producer: "second"
; IR-DAG: name: "caf\EF\BF\BD", {{.*}}unit: [[SECOND]]
target triple = "spir64-unknown-unknown"

define spir_func void @first(ptr %out) !dbg !4 {
  store i32 1, ptr %out, align 4, !dbg !DILocation(line: 900, column: 70, scope: !DILexicalBlockFile(scope: !4, file: !3, discriminator: 0))
  ret void
}

define spir_func void @second(ptr %out) !dbg !7 {
  call spir_func void @first(ptr %out), !dbg !DILocation(line: 0, scope: !7)
  ret void
}

!llvm.dbg.cu = !{!0, !6}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "first", emissionKind: FullDebug)
!1 = !DIFile(filename: "main.cl", directory: "C:\\src", checksumkind: CSK_SHA1, checksum: "0123456789abcdef0123456789abcdef01234567")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIFile(filename: "/usr/include/body.inc", directory: "/ignored", source: "short\0A")
!4 = distinct !DISubprogram(name: "first", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{null})
!6 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !8, producer: "second", emissionKind: FullDebug)
!7 = distinct !DISubprogram(name: "caf\E9", file: !8, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !6)
!8 = !DIFile(filename: "other.cl", directory: "")
