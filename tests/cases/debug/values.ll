; Values that are not plain SPIR-V values: split ones, constants, addresses, and those that do not exist yet.
; IN: 6 7
; OUT: 13
; RUNTIME: intel pocl
; A constant that only a record names asks nothing of the device.
; SPV-NOT: OpCapability {{Float64|Int16}}

; IR-DAG: #dbg_value(i32 -2, [[SHORT:![0-9]+]], !DIExpression(),
; IR-DAG: #dbg_value(i32 0, [[DOUBLE:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32),
; IR-DAG: #dbg_value(i32 1073217536, [[DOUBLE]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; IR-DAG: #dbg_value(ptr addrspace(1) %{{.*}}, [[ELEMENT:![0-9]+]], !DIExpression(DW_OP_deref),
; IR-DAG: #dbg_value(i32 poison, [[EARLY:![0-9]+]], !DIExpression(),
; IR-DAG: #dbg_value(i64 %{{.*}}, [[WIDE:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 64),
; IR-DAG: #dbg_value(i64 %{{.*}}, [[WIDE]], !DIExpression(DW_OP_LLVM_fragment, 64, 64),
; IR-DAG: #dbg_value(i32 poison, [[BRANCH:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32),
; IR-DAG: [[SHORT]] = !DILocalVariable(name: "small"
; IR-DAG: [[DOUBLE]] = !DILocalVariable(name: "real"
; IR-DAG: [[ELEMENT]] = !DILocalVariable(name: "element"
; IR-DAG: [[EARLY]] = !DILocalVariable(name: "early"
; IR-DAG: [[WIDE]] = !DILocalVariable(name: "wide"
; IR-DAG: [[BRANCH]] = !DILocalVariable(name: "branch"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !4 {
  %second = getelementptr inbounds i32, ptr addrspace(1) %in, i64 1
    #dbg_value(i16 -2, !10, !DIExpression(), !9)
    #dbg_value(double 1.5, !11, !DIExpression(), !9)
    #dbg_declare(ptr addrspace(1) %second, !12, !DIExpression(), !9)
    #dbg_value(i32 %a, !13, !DIExpression(), !9)
  %a = load i32, ptr addrspace(1) %in, align 4
  %b = load i32, ptr addrspace(1) %second, align 4
  %wide.a = zext i32 %a to i128
  %wide.b = zext i32 %b to i128
  %high.a = shl i128 %wide.a, 62
  %high.b = shl i128 %wide.b, 62
  %sum = add i128 %high.a, %high.b
    #dbg_value(i128 %sum, !14, !DIExpression(), !9)
  %back = lshr i128 %sum, 62
  %result = trunc i128 %back to i32
  %is.zero = icmp eq i32 %result, 0
  br i1 %is.zero, label %sometimes, label %end

sometimes:
  %other = load volatile i32, ptr addrspace(1) %out, align 4
  br label %end

end:
    #dbg_value(i32 %other, !15, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !9)
  store i32 %result, ptr addrspace(1) %out, align 4, !dbg !9
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "values.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{null})
!6 = !DIBasicType(name: "short", size: 16, encoding: DW_ATE_signed)
!7 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!8 = !DIBasicType(name: "__int128", size: 128, encoding: DW_ATE_signed)
!9 = !DILocation(line: 4, column: 3, scope: !4)
!10 = !DILocalVariable(name: "small", scope: !4, type: !6)
!11 = !DILocalVariable(name: "real", scope: !4, type: !7)
!12 = !DILocalVariable(name: "element", scope: !4, type: !3)
!13 = !DILocalVariable(name: "early", scope: !4, type: !3)
!14 = !DILocalVariable(name: "wide", scope: !4, type: !8)
!15 = !DILocalVariable(name: "branch", scope: !4, type: !7)
