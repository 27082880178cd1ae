; ON-WRITE: --ext=+SPV_INTEL_inline_assembly
; ON-SPV: OpExtension "SPV_INTEL_inline_assembly"
; ON-SPV: OpDecorate [[ASM:%[0-9]+]] SideEffectsINTEL
; ON-SPV: [[ASM]] = OpAsmINTEL %uint {{.*}} "mov $0, $1" "=r,r"
; ON-SPV: OpAsmCallINTEL %uint [[ASM]]
; ON-IR: call i32 asm sideeffect "mov $0, $1", "=r,r"(i32
; ON-IR: call {{.*}} asm "split $0, $1, $2", "=r,=r,*m"(ptr addrspace(1) elementtype(i32)
; OFF-ERROR: needs the extension SPV_INTEL_inline_assembly
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, i32 %number) {
  %moved = call i32 asm sideeffect "mov $0, $1", "=r,r"(i32 %number)
  store i32 %moved, ptr addrspace(1) %out
  %halves = call { i16, i16 } asm "split $0, $1, $2", "=r,=r,*m"(ptr addrspace(1) elementtype(i32) %out)
  %low = extractvalue { i16, i16 } %halves, 0
  store i16 %low, ptr addrspace(1) %out
  ret void
}
