; What a format cannot say becomes "optimised out", for just the part of the variable that it described.
; IN: 6 7
; OUT: 42
; RUNTIME: intel pocl

; IR: #dbg_value(i32 [[A:%[0-9a-z]+]], {{.*}}, !DIExpression(DW_OP_constu, 5, DW_OP_minus, DW_OP_stack_value),
; IR-NEXT: #dbg_value(i32 [[A]], {{.*}}, !DIExpression(DW_OP_constu, 9, DW_OP_plus, DW_OP_stack_value),
; IR-NEXT: #dbg_value(i32 poison, {{.*}}, !DIExpression(),

; OPENCL-WRITE: --allow-extra-diexpressions
; OPENCL-IR: #dbg_value(i32 poison, {{.*}}, !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; SHADER-WRITE: --debug-info=nonsemantic-shader-100
; SHADER-IR: #dbg_value(i32 poison, {{.*}}, !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; EXTRA-WRITE: --debug-info=nonsemantic-shader-100 --allow-extra-diexpressions
; EXTRA-IR: !DIExpression(DW_OP_constu, 3, DW_OP_mul, DW_OP_stack_value, DW_OP_LLVM_fragment, 32, 32),
; EXTENDED-WRITE: --debug-info=nonsemantic-shader-200
; EXTENDED-IR: !DIExpression(DW_OP_constu, 3, DW_OP_mul, DW_OP_stack_value, DW_OP_LLVM_fragment, 32, 32),
; EXTENDED-IR-NEXT: !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_stack_value),
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !4 {
  %a = load i32, ptr addrspace(1) %in, align 4
  %second = getelementptr inbounds i32, ptr addrspace(1) %in, i64 1
  %b = load i32, ptr addrspace(1) %second, align 4
    #dbg_value(i32 %a, !7, !DIExpression(DW_OP_constu, 5, DW_OP_minus, DW_OP_stack_value), !9)
    #dbg_value(!DIArgList(i32 9, i32 %a), !7, !DIExpression(DW_OP_LLVM_arg, 1, DW_OP_LLVM_arg, 0, DW_OP_plus, DW_OP_stack_value), !9)
    #dbg_value(!DIArgList(i32 %a, i32 %b), !7, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !9)
    #dbg_value(i32 %b, !8, !DIExpression(DW_OP_constu, 3, DW_OP_mul, DW_OP_stack_value, DW_OP_LLVM_fragment, 32, 32), !9)
    #dbg_value(i32 %b, !8, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_stack_value), !9)
  %product = mul i32 %a, %b, !dbg !9
  store i32 %product, ptr addrspace(1) %out, align 4
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "expressions.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{null})
!6 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!7 = !DILocalVariable(name: "narrow", scope: !4, file: !1, line: 2, type: !3)
!8 = !DILocalVariable(name: "wide", scope: !4, file: !1, line: 3, type: !6)
!9 = !DILocation(line: 4, column: 3, scope: !4)
