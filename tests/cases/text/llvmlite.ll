; llvmlite quotes every name, pads its floats, and has the fields of debug information from before LLVM 8.
; RELEASE: 14
; SPV: DebugFunction
; IN: 3.0
; OUT: 7.0
; ModuleID = "kernel"
target triple = "spir64-unknown-unknown"
target datalayout = ""

define spir_kernel void @"test"(float addrspace(1)* %".1", float addrspace(1)* %".2") !dbg !4
{
entry:
  %"x" = load float, float addrspace(1)* %".2", !dbg !5
  %".4" = fmul float %"x", 0x4000000000000000
  br label %"B0.endif"
B0.endif:
  %".6" = phi  float [%".4", %"entry"]
  %".7" = fadd float %".6",              0x0
  %".8" = call float @"llvm.fabs.f32"(float 0xbff0000000000000), !dbg !5
  %".9" = fadd float %".7", %".8"
  store float %".9", float addrspace(1)* %".1"
  ret void
}

declare float @"llvm.fabs.f32"(float %".1")

!llvm.dbg.cu = !{ !1 }
!llvm.module.flags = !{ !6 }
!0 = !DIFile(directory: ".", filename: "kernel.py")
!1 = distinct !DICompileUnit(emissionKind: FullDebug, file: !0, isOptimized: true, language: DW_LANG_C_plus_plus, producer: "Numba", runtimeVersion: 0)
!2 = !{ null }
!3 = !DISubroutineType(types: !2)
!4 = distinct !DISubprogram(file: !0, isDefinition: true, isLocal: false, isOptimized: true, line: 1, name: "test", scope: !0, scopeLine: 1, type: !3, unit: !1)
!5 = !DILocation(column: 1, line: 2, scope: !4)
!6 = !{ i32 2, !"Debug Info Version", i32 3 }
